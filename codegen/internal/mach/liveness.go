package mach

import "slices"

// Registers returns the machine registers that an allocated instruction reads and writes.
func (f *Func) Registers(instr *Instr) (reads, writes RegSet) {
	writes = f.Clobbers(instr)
	for _, operand := range f.Operands(instr) {
		if operand.Role == RoleUse {
			reads |= operand.Phys.Set()
		} else {
			writes |= operand.Phys.Set()
		}
	}
	return reads, writes
}

// AppendPlaces appends the register at each place of an allocated instruction: NoPhys for its Zeros,
// and its operands in the others.
func (f *Func) AppendPlaces(places []Phys, instr *Instr) []Phys {
	operands := f.Operands(instr)
	for zeros := instr.Zeros; zeros != 0 || len(operands) > 0; zeros >>= 1 {
		if zeros&1 != 0 {
			places = append(places, NoPhys)
		} else {
			places, operands = append(places, operands[0].Phys), operands[1:]
		}
	}
	return places
}

// PhysLiveness knows which machine registers are live between the blocks of an allocated function.
type PhysLiveness struct {
	in, written []RegSet
	pending     []BlockID
	queued      []bool
}

// Compute analyses f, reusing the storage of l.
func (l *PhysLiveness) Compute(f *Func) {
	l.in, l.written = Zeroed(l.in, len(f.Blocks)), Zeroed(l.written, len(f.Blocks))
	l.queued = Resized(l.queued, len(f.Blocks))
	for _, id := range f.Layout {
		instrs := f.Blocks[id].Instrs
		for i := range slices.Backward(instrs) {
			reads, writes := f.Registers(&instrs[i])
			l.in[id] = l.in[id]&^writes | reads
			l.written[id] |= writes
		}
		l.queued[id] = true
	}
	l.pending = append(l.pending[:0], f.Layout...)
	for len(l.pending) > 0 {
		id := l.pending[len(l.pending)-1]
		l.pending, l.queued[id] = l.pending[:len(l.pending)-1], false
		for _, pred := range f.Blocks[id].Preds {
			more := l.in[id] &^ l.written[pred.From] &^ l.in[pred.From]
			l.in[pred.From] |= more
			if more != 0 && !l.queued[pred.From] {
				l.pending, l.queued[pred.From] = append(l.pending, pred.From), true
			}
		}
	}
}

// Out returns the registers that are live at the end of a block.
func (l *PhysLiveness) Out(f *Func, id BlockID) (live RegSet) {
	for _, edge := range f.Blocks[id].Succs {
		live |= l.in[edge.To]
	}
	return live
}
