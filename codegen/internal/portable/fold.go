package portable

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// This is instruction scheduling for a target that evaluates trees. A statement whose value has one
// use moves down into that use, if nothing that it passes could tell. Blocks are walked backwards,
// and arguments from right to left, so whatever will be evaluated earlier is still a statement.

const (
	farthestMove = 32 // statements
	deepestTree  = 12
)

type folder struct {
	*translator
	inOrder bool
	earlier []Statement // those before the statement in hand
}

func (t *translator) foldValues(inOrder bool) {
	f := folder{translator: t, inOrder: inOrder}
	for i := range t.f.Blocks {
		block := &t.f.Blocks[i]
		f.earlier = block.Statements
		f.foldArguments(block.Exit, 1)
		var kept []Statement
		for len(f.earlier) > 0 {
			last := f.earlier[len(f.earlier)-1]
			f.earlier = f.earlier[:len(f.earlier)-1]
			last.Value = f.fold(last.Value, 0)
			kept = append(kept, last)
		}
		slices.Reverse(kept)
		block.Statements = kept
	}
}

// fold returns e, or the definition of the value that it reads, with all that can move into it.
func (f *folder) fold(e *Expression, depth int) *Expression {
	if e.Op == OpLocal && f.uses[e.value] == 1 && depth < deepestTree {
		if at := f.movableDefinition(e.value); at >= 0 {
			e = f.earlier[at].Value
			f.earlier = slices.Delete(f.earlier, at, at+1)
		}
	}
	f.foldArguments(e, depth+1)
	return e
}

func (f *folder) foldArguments(e *Expression, depth int) {
	for i := len(e.Args) - 1; i >= 0; i-- {
		e.Args[i] = f.fold(e.Args[i], depth)
	}
}

// movableDefinition returns the index of the statement that computes v, or -1 if it has to stay.
func (f *folder) movableDefinition(v ssa.Value) int {
	start := max(len(f.earlier)-farthestMove, 0)
	at := slices.IndexFunc(f.earlier[start:], func(s Statement) bool { return s.Value.value == v && s.Value.Op != OpLocal })
	if at < 0 {
		return -1
	}
	moved := f.earlier[start+at].Value
	if mayNest := f.inOrder && (moved.Op.IsCall() || moved.Op.HasReason()); moved.hasEffect() && !mayNest {
		return -1
	}
	if slices.ContainsFunc(f.earlier[start+at+1:], func(passed Statement) bool { return conflicts(moved, passed) }) {
		return -1
	}
	return start + at
}

func (e *Expression) hasEffect() bool { return (&ssa.Instr{Op: e.Op, Flags: e.Flags}).HasEffect() }

// conflicts reports whether the order of two statements matters. Neither has been folded into yet.
func conflicts(moved *Expression, passed Statement) bool {
	other := passed.Value
	return moved.hasEffect() && (other.hasEffect() || other.Op.ReadsMemory()) || moved.Op.ReadsMemory() && other.hasEffect() ||
		slices.ContainsFunc(moved.Args, func(arg *Expression) bool { return arg.Op == OpLocal && slices.Contains(passed.Results, arg.local()) })
}
