package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Findings is what the check has learnt besides errors.
type Findings struct {
	*Promises
	*checker
	open map[*function]bool // nil until it is needed
	held map[*typed.Static][]*loan
}

// FollowsCallbacks reports whether a caller has had to read the summary of any function, whatever its signature.
func (f *Findings) FollowsCallbacks() bool { return f.followsCallbacks }

// IsClosed reports whether the check of a function, and of those whose summaries it reads, has
// neither used nor added to what is known of the whole program.
func (f *Findings) IsClosed(fn *typed.Func) bool {
	if f.open == nil {
		f.findOpen()
	}
	return f.functions[fn] != nil && !f.open[f.functions[fn]]
}

func (f *Findings) findOpen() {
	f.open = map[*function]bool{}
	var pending []*function
	mark := func(next *function) {
		if !f.open[next] {
			f.open[next], pending = true, append(pending, next)
		}
	}
	isIndirect := map[*types.Type]bool{}
	hasTargets := func(local mir.Local) bool {
		found, known := isIndirect[local.Type]
		if !known {
			found = anyPart(local.Type, (*types.Type).IsReference, standsForTargets)
			isIndirect[local.Type] = found
		}
		return found
	}
	for _, next := range f.reached {
		if next.usesProgram || next.involvesStatics() || next.body != nil && slices.ContainsFunc(next.body.Locals, hasTargets) {
			mark(next)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, caller := range pending[0].callers {
			mark(caller)
		}
	}
}

// standsForTargets reports whether what a value does depends on the functions that the program makes such values of.
func standsForTargets(t *types.Type) bool {
	signature, _ := t.CSignature()
	return t.Kind == types.Function || t.Kind == types.Closure || t.Kind == types.Interface || signature != nil
}

// onBehalfOf runs a step for a function, and notes whether it has to do with statics or taints.
func (c *checker) onBehalfOf(f *function, step func()) {
	before := c.aliasing.taints + c.statics.questions
	step()
	f.usesProgram = f.usesProgram || c.aliasing.taints+c.statics.questions != before
}
