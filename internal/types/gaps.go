package types

import (
	"cmp"
	"slices"
)

// Gap is a run of bytes in a struct.
type Gap struct{ Offset, Size int64 }

// Gaps returns the bytes that `byteOffset` leaves between the fields of a struct, where alignment
// alone would not. C has to declare them as an array of bytes, which calling conventions then see.
func (t *Type) Gaps() (gaps []Gap) {
	shape, end := t.Shape(), int64(0)
	if shape.Overlaid {
		return nil
	}
	for _, i := range t.FieldsByOffset() {
		offset := t.Layout().Offsets[i]
		if offset > alignUp(end, shape.FieldAlignment(shape.Fields[i])) {
			gaps = append(gaps, Gap{end, offset - end})
		}
		end = max(end, offset+shape.Fields[i].Type.Layout().Size)
	}
	return gaps
}

// FieldsByOffset returns the indexes of a struct's fields in the order in which C declares them.
func (t *Type) FieldsByOffset() []int {
	order, offsets := make([]int, len(t.Fields())), t.Layout().Offsets
	for i := range order {
		order[i] = i
	}
	if !t.Shape().Overlaid {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })
	}
	return order
}
