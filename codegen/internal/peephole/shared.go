package peephole

import "github.com/secc-lang/secc/codegen/internal/mach"

// reach is how far back the shared rules look.
const reach = 8

func (w *Window) applyShared() bool {
	switch w.At(0).Op {
	case mach.OpMove:
		return w.dropDead() || w.dropRepeatedMove() || w.loadInPlace()
	case mach.OpConstant, mach.OpAddress:
		return w.dropDead()
	case mach.OpLoadFrame:
		return w.dropDead() || w.forwardSpill()
	}
	return false
}

func (w *Window) dropDead() bool {
	if !w.Dead(w.Operands(0)[0].Phys) {
		return false
	}
	w.Remove(0)
	return true
}

// dropRepeatedMove removes a move between two registers that an earlier move left equal.
func (w *Window) dropRepeatedMove() bool {
	move, operands := w.At(0), w.Operands(0)
	pair := mach.SetOf(operands[0].Phys, operands[1].Phys)
	if pair.Len() == 1 {
		w.Remove(0)
		return true
	}
	for back := 1; back < min(reach, len(w.seen)); back++ {
		earlier := w.At(back)
		reads, writes := w.Func.Registers(earlier)
		if earlier.Op == mach.OpMove && earlier.Size >= move.Size && reads|writes == pair {
			w.Remove(0)
			return true
		}
		if writes&pair != 0 {
			break
		}
	}
	return false
}

// loadInPlace makes a reload or a constant write the register that it is only moved to.
func (w *Window) loadInPlace() bool {
	to, from := w.Operands(0)[0].Phys, w.Operands(0)[1].Phys
	if !w.Dead(from) || w.Func.Target.ClassOf(to) != w.Func.Target.ClassOf(from) {
		return false
	}
	for back := 1; back < min(reach, len(w.seen)); back++ {
		earlier := w.At(back)
		reads, writes := w.Func.Registers(earlier)
		if op := earlier.Op; writes == from.Set() && (op == mach.OpLoadFrame || op == mach.OpConstant || op == mach.OpAddress) {
			w.Operands(back)[0].Phys = to
			w.Remove(0)
			return true
		}
		if (reads|writes)&mach.SetOf(to, from) != 0 || w.Func.Effects(earlier)&mach.Barrier != 0 {
			break
		}
	}
	return false
}

// forwardSpill turns a reload into a move, when a register still holds what the slot does.
func (w *Window) forwardSpill() bool {
	load := w.At(0)
	if load.Ref.Kind() != mach.RefSpill {
		return false
	}
	var written mach.RegSet
	for back := 1; back < min(reach, len(w.seen)); back++ {
		earlier := w.At(back)
		if earlier.Ref == load.Ref {
			if earlier.Op != mach.OpLoadFrame && earlier.Op != mach.OpStoreFrame || earlier.Size != load.Size {
				return false
			}
			holder, to := w.Operands(back)[0].Phys, w.Operands(0)[0].Phys
			if written.Has(holder) {
				return false
			}
			*load = w.Func.NewInstr(mach.Instr{Op: mach.OpMove, Size: load.Size, Pos: load.Pos},
				mach.DefFixed(0, to), mach.UseFixed(0, holder))
			return true
		}
		_, writes := w.Func.Registers(earlier)
		written |= writes
	}
	return false
}
