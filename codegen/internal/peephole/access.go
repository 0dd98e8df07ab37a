package peephole

// Rewrites for machines that load and store pairs, and update a base. They take plain accesses: those
// that are not volatile, and whose places are the data and then, unless Ref is in the frame, a base.

import "github.com/secc-lang/secc/codegen/internal/mach"

// JoinAccesses turns the last two instructions, which are plain accesses, into the operation load or
// store if they are alike and adjacent in memory. Its places are the lower data, the higher, and any base.
func (w *Window) JoinAccesses(load, store mach.Op, reaches func(offset int32) bool) bool {
	f, first, second := w.Func, w.At(1), w.At(0)
	if first.Op != second.Op || first.Size != second.Size || first.Ref != second.Ref {
		return false
	}
	var room [2][2]mach.Phys
	low, high := f.AppendPlaces(room[0][:0], first), f.AppendPlaces(room[1][:0], second)
	loads, based := f.Effects(first)&mach.Reads != 0, !first.Ref.InFrame()
	if f.Target.ClassOf(low[0]) != f.Target.ClassOf(high[0]) || loads && low[0] == high[0] ||
		based && (low[1] != high[1] || loads && low[0] == low[1]) {
		return false
	}
	pair := *first
	if second.Offset < first.Offset {
		first, second = second, first
	}
	if int64(second.Offset)-int64(first.Offset) != int64(pair.Size) || !reaches(first.Offset) {
		return false
	}
	if pair.Op, pair.Offset, pair.Zeros = store, first.Offset, first.Zeros|second.Zeros<<1; loads {
		pair.Op = load
	}
	var operands [3]mach.Operand
	count := copy(operands[:], f.Operands(first)[:1-first.Zeros])
	count += copy(operands[count:], f.Operands(second))
	*w.At(1) = f.NewInstr(pair, operands[:count]...)
	w.Remove(0)
	return true
}

// PostIndex moves the current instruction, which adds step to its operand 1, into the last access
// through that pointer, if nothing between can tell. The access gets the Form form, the step as its
// Offset, and the updated pointer as its last operand.
func (w *Window) PostIndex(step int32, form uint8, isPlain func(w *Window, back int) bool) bool {
	const reach = 6
	f, o := w.Func, w.Operands(0)
	pointer := o[0].Phys
	for back := 1; pointer == o[1].Phys && back <= reach && f.Effects(w.At(back))&mach.Barrier == 0; back++ {
		access := w.At(back)
		if reads, writes := f.Registers(access); !(reads | writes).Has(pointer) {
			continue
		}
		if !isPlain(w, back) || access.Ref != 0 || access.Offset != 0 {
			return false
		}
		data := w.Operands(back)[:1-access.Zeros]
		if len(data) > 0 && data[0].Phys == pointer {
			return false
		}
		updated := *access
		updated.Form, updated.Offset = form, step
		*access = f.NewInstr(updated, append(data[:len(data):len(data)], o[1], o[0])...)
		w.Remove(0)
		return true
	}
	return false
}
