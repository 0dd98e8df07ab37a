package regalloc

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
)

// Location is a machine register, a spill slot, or, as a source only, a constant.
type Location int32

// InRegister returns the location of a machine register.
func InRegister(p mach.Phys) Location { return Location(p) }

// InSpill returns the location of a spill slot.
func InSpill(slot int32) Location { return Location(mach.PhysCount + slot) }

// ConstantOf returns the source that makes a constant register afresh.
func ConstantOf(r mach.Reg) Location { return Location(-r) }

func (l Location) isRegister() bool { return l >= 0 && l < mach.PhysCount }

func (l Location) ref() mach.Ref { return mach.NewRef(mach.RefSpill, int32(l-mach.PhysCount)) }

type move struct {
	from, to Location
	kind     mach.Kind
	done     bool
}

// Resolver orders parallel moves. It needs no reserved register: where none is free it breaks a
// cycle through a slot, and borrows a register to go from memory to memory.
type Resolver struct {
	f       *mach.Func
	moves   []move
	readers []int32 // by location: the moves that have yet to read it
	writer  []int32 // by location: one more than the index of the move that writes it
	touched mach.RegSet
	spare   [2]Location // slots for a cycle and for a borrowed register, once they are needed

	out      []mach.Instr
	findFree func() mach.RegSet
}

// Reset prepares for the moves of a function.
func (r *Resolver) Reset(f *mach.Func) { r.f, r.spare = f, [2]Location{} }

// Add adds a move to the next Resolve. No two may have one destination.
func (r *Resolver) Add(from, to Location, kind mach.Kind) {
	for _, location := range [...]Location{from, to} {
		if location.isRegister() {
			r.touched |= mach.Phys(location).Set()
		}
	}
	if from != to {
		r.moves = append(r.moves, move{from: from, to: to, kind: kind})
	}
}

// Resolve appends instructions that act as if all moves happened at once. If it needs a temporary,
// it calls findFree for the registers that hold nothing afterwards.
func (r *Resolver) Resolve(out []mach.Instr, findFree func() mach.RegSet) []mach.Instr {
	r.out, r.findFree = out, findFree
	if len(r.moves) == 1 {
		r.emit(r.moves[0])
	} else if len(r.moves) > 1 {
		r.order()
	}
	r.moves, r.touched = r.moves[:0], 0
	return r.out
}

func (r *Resolver) order() {
	for len(r.readers) < mach.PhysCount+len(r.f.Frame.Spills) {
		r.readers, r.writer = append(r.readers, 0), append(r.writer, 0)
	}
	for i, m := range r.moves {
		r.writer[m.to] = int32(i + 1)
		if m.from >= 0 {
			r.readers[m.from]++
		}
	}
	for i := range r.moves {
		r.follow(i)
	}
	// Only cycles are left. Putting one source aside opens each into a chain.
	for i := range r.moves {
		if m := &r.moves[i]; !m.done {
			temporary := r.freeRegister(m.kind)
			if temporary < 0 {
				temporary = r.spareSlot(0)
			} else {
				r.touched |= mach.Phys(temporary).Set()
			}
			r.emit(move{from: m.from, to: temporary, kind: m.kind})
			m.done, r.writer[m.to] = true, 0
			r.readers[m.from]--
			r.follow(int(r.writer[m.from] - 1))
			r.emit(move{from: temporary, to: m.to, kind: m.kind})
			if temporary.isRegister() {
				r.touched &^= mach.Phys(temporary).Set()
			}
		}
	}
}

// follow makes a move if nothing still reads its destination, and then the one that this frees.
func (r *Resolver) follow(index int) {
	for index >= 0 && !r.moves[index].done && r.readers[r.moves[index].to] == 0 {
		m := &r.moves[index]
		r.emit(*m)
		m.done, r.writer[m.to] = true, 0
		if m.from < 0 {
			return
		}
		r.readers[m.from]--
		index = int(r.writer[m.from] - 1)
	}
}

func (r *Resolver) freeRegister(kind mach.Kind) Location {
	free := r.findFree() &^ r.touched
	for _, p := range r.f.Target.Allocatable[kind.Class()] {
		if free.Has(p) {
			return InRegister(p)
		}
	}
	return -1
}

func (r *Resolver) spareSlot(index int) Location {
	if frame := &r.f.Frame; r.spare[index] == 0 {
		r.spare[index] = InSpill(int32(len(frame.Spills)))
		frame.Spills = append(frame.Spills, mach.Spill{Size: 8})
	}
	return r.spare[index]
}

func (r *Resolver) emit(m move) {
	f := r.f
	instr := mach.Instr{Size: f.Target.SizeOf(m.kind)}
	def, use := mach.DefFixed(0, mach.Phys(m.to)), mach.UseFixed(0, mach.Phys(m.from))
	switch {
	case m.to.isRegister() && m.from.isRegister():
		instr.Op = mach.OpMove
		instr = f.NewInstr(instr, def, use)
	case m.to.isRegister() && m.from < 0:
		def.Reg = mach.Reg(-m.from)
		instr = f.NewInstr(f.Constants[f.Regs[def.Reg].Constant], def)
	case m.to.isRegister():
		instr.Op, instr.Ref = mach.OpLoadFrame, m.from.ref()
		instr = f.NewInstr(instr, def)
	case m.from.isRegister():
		instr.Op, instr.Ref = mach.OpStoreFrame, m.to.ref()
		instr = f.NewInstr(instr, use)
	default:
		r.emitThroughRegister(m)
		return
	}
	r.out = append(r.out, instr)
}

func (r *Resolver) emitThroughRegister(m move) {
	through := r.freeRegister(m.kind)
	borrowed, whole := through < 0, [...]mach.Kind{mach.Word, mach.Double}[m.kind.Class()]
	if borrowed {
		through = InRegister(r.f.Target.Allocatable[m.kind.Class()][0])
		r.emit(move{from: through, to: r.spareSlot(1), kind: whole})
	}
	r.emit(move{from: m.from, to: through, kind: m.kind})
	r.emit(move{from: through, to: m.to, kind: m.kind})
	if borrowed {
		r.emit(move{from: r.spareSlot(1), to: through, kind: whole})
	}
}
