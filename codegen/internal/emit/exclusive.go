package emit

import (
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/ssa"
)

// Exclusives holds a target's steps of an atomic change by a load that reserves memory, and a store
// that fails once the reservation is lost. No step may touch other memory.
type Exclusives struct {
	Load func()
	// Compare leaves if the loaded value is not the expected one.
	Compare func(leave asm.Label)
	// Combine computes the value to store, where that is not an argument.
	Combine func()
	Store   func(retry asm.Label)
}

// ExclusiveLoop emits the steps that an atomic operation needs.
func (e *Emitter) ExclusiveLoop(op ssa.Op, steps Exclusives) {
	retry, done := e.Buffer.NewLabel(), e.Buffer.NewLabel()
	e.Bind(retry)
	steps.Load()
	switch {
	case op == ssa.OpAtomicCompareSwap:
		steps.Compare(done)
	case op.Combines():
		steps.Combine()
	}
	steps.Store(retry)
	if op == ssa.OpAtomicCompareSwap {
		e.Bind(done)
	}
}
