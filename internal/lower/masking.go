package lower

import (
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/ssa"
)

// changesHeap reports whether a function is the allocator or keeps a string's count, in a program where that needs masking.
func (u *unit) changesHeap(function *typed.Func) bool {
	if !u.program.MasksHeap {
		return false
	}
	helper := u.helperNames[function]
	return helper == ssa.HelperAllocate || helper == ssa.HelperFree ||
		function == u.program.Core("_RetainText") || function == u.program.Core("_ReleaseText")
}

// maskHandlers holds interrupts off if a handler can use the heap too, and returns what restores
// them. Otherwise it emits nothing, and returns 0.
func (f *function) maskHandlers() ssa.Value {
	if !f.program.MasksHeap || f.evaluating {
		return 0
	}
	return f.callEntity(functionEntity(f.program.Core("_MaskInterrupts")))[0]
}

func (f *function) unmaskHandlers(mask ssa.Value) {
	if mask != 0 {
		f.callEntity(functionEntity(f.program.Core("_RestoreInterrupts")), mask)
	}
}
