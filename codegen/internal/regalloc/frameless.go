package regalloc

import "github.com/secc-lang/secc/codegen/internal/mach"

// keepEarlyPathsFrameless withholds the callee-saved registers in the blocks that could run before
// the prologue. Frame layout decides in the end, by what those blocks have come to use.
func (a *Allocator) keepEarlyPathsFrameless() {
	f := a.f
	prologues := mach.EntryFrequency
	a.withheld = 0
	if f.Frame.Calls && f.MarkFrameless(mach.UsesStack) {
		a.withheld, a.early = f.Convention.CalleeSaved&a.owned, mach.Zeroed(a.early, len(a.blockAt)/32+1)
		for _, id := range f.Layout {
			if block := &f.Blocks[id]; block.Frameless {
				a.early.toggle(2*a.start[id], 2*a.end[id])
				if len(block.Succs) == 0 {
					prologues -= block.Frequency
				}
			}
		}
	}
	a.saveCost = 3 * max(prologues, 1)
	if a.f.Target.SavesFreely {
		a.saveCost = 0
	}
}

// splitAtPrologue parts the frameless segments of a bundle from the others, if it has both.
func (a *Allocator) splitAtPrologue(id int32) bool {
	s, b := &a.splitter, &a.bundles[id]
	if !a.f.Blocks[a.blockOf(b.segments[0].from)].Frameless {
		return false
	}
	a.cutIntoPieces(b)
	s.inside, s.other = s.inside[:0], s.other[:0]
	for i := range s.pieces {
		if p := &s.pieces[i]; a.f.Blocks[p.block].Frameless {
			s.inside = appendSegment(s.inside, p.segment)
		} else {
			s.other = appendSegment(s.other, p.segment)
		}
	}
	if len(s.other) == 0 {
		return false
	}
	a.enqueue(a.newBundle(s.inside, stageOutside))
	a.enqueue(a.newBundle(s.other, stageWhole))
	return true
}
