package mach

// Zeroed returns n zero elements, in the storage of s if they fit.
func Zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}

// Resized returns n elements of any value, in the storage of s if they fit.
func Resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// Emptied returns an empty map. A large one is dropped, as clearing costs its capacity ever after.
func Emptied[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 256 {
		return map[K]V{}
	}
	clear(m)
	return m
}

// AlignUp rounds n up to a multiple of alignment, a power of two.
func AlignUp(n, alignment int64) int64 { return (n + alignment - 1) &^ (alignment - 1) }
