// Package regalloc gives every operand of a function a machine register, and removes its phis.
//
// Allocate works on bundles: live ranges, with holes, that were merged because a phi or a
// two-address instruction joins them. Long bundles choose first. One that finds no register evicts
// lighter ones, or is split around loops, then around the places where its best register is taken,
// and at last lives in memory between its uses. Fixed registers never constrain a bundle: they are
// reserved at their instruction, filled by the parallel move before it, and serve as hints.
//
// UseStack keeps every value in a stack slot. Check verifies the result of either.
package regalloc

import (
	"errors"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// Allocator holds the storage that one worker reuses. The zero value is ready.
type Allocator struct {
	f *mach.Func

	order      [mach.ClassCount][]mach.Phys
	owned      mach.RegSet
	unpaid     mach.RegSet // callee-saved, and not used so far
	withheld   mach.RegSet // not given out at the points of early
	early      pointSet
	saveCost   mach.Frequency // of the first use of one of those
	numbering                 // of points
	regs       []regInfo
	uses       []use
	spans      []span
	walk       livenessWalk
	copies     []copyHint
	bundles    []bundle
	segments   []segment // the arena of all bundles
	occupancy  [mach.PhysCount]occupancy
	queue      queue
	splitter   splitter
	placements []placement
	slots      slotPool
	pending    []pendingMove
	changes    []pendingMove
	resolver   Resolver
	at         point // being rewritten
	findFree   func() mach.RegSet
	instrs     []mach.Instr
	splits     []splitEdge
}

var errOverconstrained = errors.New("an instruction needs more registers than there are")

// Allocate puts as many values in registers as it can.
func (a *Allocator) Allocate(f *mach.Func) error {
	a.begin(f)
	a.commute()
	a.makeBundles()
	a.reserveFixed()
	a.keepEarlyPathsFrameless()
	if err := a.assignAll(); err != nil {
		return err
	}
	a.rewrite()
	return nil
}

func (a *Allocator) begin(f *mach.Func) {
	a.f, a.owned = f, 0
	for class := range a.order {
		a.order[class] = a.order[class][:0]
		for _, p := range f.Target.Allocatable[class] {
			if p != f.Target.FramePointer || !f.Frame.HasPointer {
				a.order[class] = append(a.order[class], p)
				a.owned |= p.Set()
			}
		}
	}
	a.unpaid = f.Convention.CalleeSaved & a.owned
	a.splits = a.splits[:0]
	a.resolver.Reset(f)
	a.number()
	a.computeLiveness()
}

func (a *Allocator) classOf(r mach.Reg) mach.Class { return a.f.Regs[r].Kind.Class() }

func (a *Allocator) isConstant(r mach.Reg) bool { return a.f.Regs[r].Constant != 0 }
