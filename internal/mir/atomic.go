package mir

import (
	"slices"

	"github.com/secc-lang/secc/internal/typed"
)

// AtomicBits returns the width of the memory that an atomic intrinsic accesses, and 0 for a fence or any other.
func (i *Intrinsic) AtomicBits() int {
	if !i.Operation.IsAtomic() || i.Operation == typed.Fence {
		return 0
	}
	return 8 * int(i.Arguments[0].Type().Carrier().Element.Layout().Size)
}

// NeedsExclusion reports whether the intrinsic is an atomic access that a processor lacks, given the widths
// that it has atomic instructions for. The run time then masks interrupts, or takes a lock.
func (i *Intrinsic) NeedsExclusion(wordBytes int, widths []int) bool {
	bits := i.AtomicBits()
	if bits == 0 || bits <= 8*wordBytes && (i.Operation == typed.AtomicLoad || i.Operation == typed.AtomicStore) {
		return false
	}
	return !slices.ContainsFunc(widths, func(width int) bool { return width >= bits })
}
