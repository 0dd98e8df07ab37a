// Package peephole runs a target's rules over allocated code, after a few that suit every target.
package peephole

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// Rule looks at the current instruction and those before it, and reports whether it changed
// anything. If so the rules run again, so a change must make the code simpler. It must not make a
// register live before the instructions that it looked at.
type Rule func(w *Window) bool

// Rules lists the rules for each operation of the current instruction.
type Rules [][]Rule

// Window is the part of a block that has been seen so far. A worker keeps one.
type Window struct {
	Func *mach.Func

	seen      []mach.Instr
	live      mach.RegSet // after the last of seen
	liveAfter []mach.RegSet
	liveness  mach.PhysLiveness
}

// At returns the instruction that is back places before the current one. Before the start of the
// block that is an OpNop with the Barrier effect.
func (w *Window) At(back int) *mach.Instr {
	if back >= len(w.seen) {
		return &mach.Instr{Effects: mach.Barrier}
	}
	return &w.seen[len(w.seen)-1-back]
}

// Operands returns the operands of At(back).
func (w *Window) Operands(back int) []mach.Operand { return w.Func.Operands(w.At(back)) }

// Dead reports whether nothing reads what p holds after the current instruction.
func (w *Window) Dead(p mach.Phys) bool { return !w.live.Has(p) }

// Remove drops At(back).
func (w *Window) Remove(back int) {
	at := len(w.seen) - 1 - back
	w.seen = slices.Delete(w.seen, at, at+1)
}

// Run rewrites f.
func (w *Window) Run(f *mach.Func, rules Rules) {
	w.Func = f
	w.liveness.Compute(f)
	for _, id := range f.Layout {
		block := &f.Blocks[id]
		w.liveAfter = mach.Resized(w.liveAfter, len(block.Instrs))
		live := w.liveness.Out(f, id)
		for i := len(block.Instrs) - 1; i >= 0; i-- {
			w.liveAfter[i] = live
			reads, writes := f.Registers(&block.Instrs[i])
			live = live&^writes | reads
		}
		w.seen = block.Instrs[:0]
		for i, instr := range block.Instrs {
			w.seen, w.live = append(w.seen, instr), w.liveAfter[i]
			for changed := true; changed && len(w.seen) > 0; {
				changed = w.applyShared() || w.apply(rules)
			}
		}
		block.Instrs = w.seen
	}
}

func (w *Window) apply(rules Rules) bool {
	if op := w.At(0).Op; int(op) < len(rules) {
		for _, rule := range rules[op] {
			if rule(w) {
				return true
			}
		}
	}
	return false
}
