package isel

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// A step adds a constant to a phi, and is that phi's next value. If the old value is still wanted
// after it, the two need different registers, and the loop gains a move and a jump. So a step is put
// off until its first use, and the addresses that follow it are computed from the new value.

// StepOrderer holds the storage that one worker reuses. The zero value is ready.
type StepOrderer struct {
	f       *ssa.Func
	word    ssa.Type
	values  []stepInfo
	out     []ssa.Value // the block in hand
	waiting []ssa.Value // its steps
	notes   []ssa.Value // its debug values, which go last so that they hurry no step
}

type stepInfo struct {
	isStep, waits bool
	stepped       ssa.Value // of a phi: its step, once that has been placed
	// An address that was moved to the new value is base + offset.
	base   ssa.Value
	offset int64
}

// Run rewrites the blocks of f that have a step.
func (o *StepOrderer) Run(f *ssa.Func, word ssa.Type) {
	o.f, o.word, o.values = f, word, mach.Zeroed(o.values, len(f.Instrs))
	for id := range f.Blocks {
		for _, phi := range f.Blocks[id].Instrs {
			if f.Instrs[phi].Op != ssa.OpPhi {
				break
			}
			for _, v := range f.Args(phi) {
				if from, _, ok := o.asSum(v); ok && from == phi {
					o.values[v].isStep = true
				}
			}
		}
	}
	for id := range f.Blocks {
		if slices.ContainsFunc(f.Blocks[id].Instrs, func(v ssa.Value) bool { return o.values[v].isStep }) {
			o.orderBlock(ssa.Block(id))
		}
	}
}

// asSum sees v as another value plus a small constant.
func (o *StepOrderer) asSum(v ssa.Value) (x ssa.Value, constant int64, ok bool) {
	if op := o.f.Instrs[v].Op; op != ssa.OpAdd && op != ssa.OpPtrAdd {
		return 0, 0, false
	}
	second := &o.f.Instrs[o.f.Arg(v, 1)]
	return o.f.Arg(v, 0), second.Aux, second.Op == ssa.OpConst && IsOffset(second.Aux)
}

func (o *StepOrderer) orderBlock(id ssa.Block) {
	f := o.f
	o.out, o.waiting, o.notes = o.out[:0], o.waiting[:0], o.notes[:0]
	for _, v := range f.Blocks[id].Instrs {
		if f.Instrs[v].Op == ssa.OpDebugValue {
			o.notes = append(o.notes, v)
			continue
		}
		if o.values[v].isStep {
			o.values[v].waits, o.waiting = true, append(o.waiting, v)
			continue
		}
		if v == f.Terminator(id) || f.Instrs[v].Type == ssa.Tuple { // nothing may part a tuple from its results
			o.placeAll(o.waiting)
		} else if f.Instrs[v].Op != ssa.OpPhi {
			o.placeAll(f.Args(v))
			o.rebase(v)
		}
		o.out = append(o.out, v)
	}
	o.out = slices.Insert(o.out, len(o.out)-1, o.notes...)
	f.Blocks[id].Instrs = append(f.Blocks[id].Instrs[:0], o.out...)
}

// placeAll places those of the values that are waiting steps.
func (o *StepOrderer) placeAll(values []ssa.Value) {
	for _, v := range values {
		if o.values[v].waits {
			o.values[v].waits, o.values[o.f.Arg(v, 0)].stepped, o.out = false, v, append(o.out, v)
		}
	}
}

// rebase makes v independent of the value before a step, if v makes or uses an address that it indexes.
func (o *StepOrderer) rebase(v ssa.Value) {
	f, instr := o.f, o.f.Instrs[v]
	if instr.Op != ssa.OpLoad && instr.Op != ssa.OpStore && instr.Op != ssa.OpPtrAdd {
		return
	}
	moved := o.values[f.Arg(v, 0)]
	_, constant, isSum := o.asSum(v)
	switch {
	case moved.base != 0 && isSum:
		o.moveAddress(v, moved.base, moved.offset+constant)
	case instr.Op == ssa.OpPtrAdd:
		o.rebaseIndex(v)
	case moved.base != 0 && IsOffset(instr.Aux):
		f.Args(v)[0], f.Instrs[v].Aux = moved.base, instr.Aux+moved.offset
	}
}

func (o *StepOrderer) rebaseIndex(v ssa.Value) {
	const maxShift = 6
	f := o.f
	index, shift := f.Arg(v, 1), int64(0)
	if f.Instrs[index].Op == ssa.OpShl && f.Instrs[f.Arg(index, 1)].Op == ssa.OpConst {
		index, shift = f.Arg(index, 0), f.Instrs[f.Arg(index, 1)].Aux
	}
	step := o.values[index].stepped
	if step == 0 || f.Instrs[step].Block != f.Instrs[v].Block || shift < 0 || shift > maxShift {
		return
	}
	_, amount, _ := o.asSum(step)
	if shift > 0 {
		step = o.add(v, ssa.OpShl, o.word, 0, step, f.Arg(f.Arg(v, 1), 1))
	}
	o.moveAddress(v, o.add(v, ssa.OpPtrAdd, ssa.Ptr, 0, f.Arg(v, 0), step), -amount<<shift)
}

func (o *StepOrderer) moveAddress(v, base ssa.Value, offset int64) {
	if IsOffset(offset) {
		o.f.SetArgs(v, base, o.add(v, ssa.OpConst, o.word, offset))
		o.values[v].base, o.values[v].offset = base, offset
	}
}

// add places a new instruction on behalf of user.
func (o *StepOrderer) add(user ssa.Value, op ssa.Op, t ssa.Type, aux int64, args ...ssa.Value) ssa.Value {
	like := o.f.Instrs[user]
	v := o.f.NewInstr(ssa.Instr{Op: op, Type: t, Aux: aux, Pos: like.Pos, Block: like.Block}, args...)
	o.values, o.out = append(o.values, stepInfo{}), append(o.out, v)
	return v
}
