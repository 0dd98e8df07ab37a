package ssa

// element returns table[index], or the zero value if there is none.
func element[T any, I ~int | ~int32 | ~int64 | ~uint16](table []T, index I) (found T) {
	if inRange(table, index) {
		found = table[index]
	}
	return found
}

func inRange[T any, I ~int | ~int32 | ~int64 | ~uint16](table []T, index I) bool {
	return int64(index) >= 0 && int64(index) < int64(len(table))
}
