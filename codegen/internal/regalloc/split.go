package regalloc

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// piece is the part of a segment in one block.
type piece struct {
	segment
	block         mach.BlockID
	loop          int32
	enters, exits bool // it reaches the start and the end of the block

	// The rest depends on the register being tried.
	wanted  bool // the register is free from the start to the first use
	offered bool // it is free from the last use to the end
	clear   bool // it is free throughout, and there is no use
	held    bool // the value is in it at the start
}

func (p *piece) heldAtEnd() bool { return p.offered || p.clear && p.held }

type splitter struct {
	pieces        []piece
	entry, exit   []int32 // by block: one more than the index of the piece that reaches its start, and its end
	pending       []int32
	inside, other []segment
	budget        int // bounds the work of splitting by the size of the function
}

// hugeBudget is the work from which on only the heaviest bundles are split. A function that needs
// more no longer fits the processor's caches, and each step costs several times as much.
const hugeBudget = 5_000_000

func (s *splitter) reset(a *Allocator) {
	s.entry, s.exit = mach.Zeroed(s.entry, len(a.f.Blocks)), mach.Zeroed(s.exit, len(a.f.Blocks))
	s.pieces, s.budget = s.pieces[:0], 100_000+min(200*len(a.blockAt), hugeBudget+10*len(a.blockAt))
}

func (a *Allocator) cutIntoPieces(b *bundle) {
	s := &a.splitter
	for i := range s.pieces {
		s.entry[s.pieces[i].block], s.exit[s.pieces[i].block] = 0, 0
	}
	s.pieces = s.pieces[:0]
	for _, whole := range b.segments {
		for from, next := whole.from, whole.firstUse; from < whole.to; {
			id := a.blockOf(from)
			to, first := min(whole.to, 2*a.end[id]), next
			for next < whole.lastUse && a.uses[next].at < to {
				next++
			}
			p := piece{segment: segment{span{from, to}, whole.reg, first, next}, block: id, loop: a.f.Blocks[id].Loop}
			p.enters, p.exits = from == 2*a.start[id], to == 2*a.end[id]
			s.pieces, from = append(s.pieces, p), to
			if p.enters {
				s.entry[id] = int32(len(s.pieces))
			}
			if p.exits {
				s.exit[id] = int32(len(s.pieces))
			}
		}
	}
	s.budget -= len(s.pieces)
}

// splitAroundLoops gives each outermost loop that uses a bundle a bundle of its own, which then
// competes with only that loop's frequencies. It reports whether there was such a loop.
func (a *Allocator) splitAroundLoops(id int32) bool {
	f, s := a.f, &a.splitter
	if len(f.Loops) == 1 || s.budget < 0 {
		return false
	}
	a.cutIntoPieces(&a.bundles[id])
	common := s.pieces[0].loop
	for i := range s.pieces {
		common = f.CommonLoop(common, s.pieces[i].loop)
	}
	s.pending = s.pending[:0]
	for i := range s.pieces {
		p := &s.pieces[i]
		for p.loop != common && f.Loops[p.loop].Parent != common {
			p.loop = f.Loops[p.loop].Parent
		}
		if p.loop != common && slices.ContainsFunc(a.uses[p.firstUse:p.lastUse], func(u use) bool { return !u.free }) {
			s.pending = append(s.pending, p.loop)
		}
	}
	if len(s.pending) == 0 {
		return false
	}
	slices.Sort(s.pending)
	for i := range s.pieces {
		if _, used := slices.BinarySearch(s.pending, s.pieces[i].loop); !used {
			s.pieces[i].loop = common
		}
	}
	slices.SortStableFunc(s.pieces, func(x, y piece) int { return int(x.loop - y.loop) })
	s.inside = s.inside[:0]
	for i := range s.pieces {
		p := &s.pieces[i]
		s.inside = appendSegment(s.inside, p.segment)
		if i+1 == len(s.pieces) || s.pieces[i+1].loop != p.loop {
			next := stageWhole
			if p.loop == common {
				next = stageOutside
			}
			a.enqueue(a.newBundle(s.inside, next))
			s.inside = s.inside[:0]
		}
	}
	return true
}

// splitAroundConflicts puts a bundle in the register that saves most, wherever that is free and
// worth loading. It reports whether any register saves anything.
func (a *Allocator) splitAroundConflicts(id int32) bool {
	s, b := &a.splitter, &a.bundles[id]
	if s.budget < 0 {
		return false
	}
	a.cutIntoPieces(b)
	h := a.preferencesOf(b)
	best, bestGain := mach.NoPhys, mach.Frequency(0)
	for _, p := range a.order[a.classOf(b.segments[0].reg)] {
		gain := a.tryRegister(p)
		if at := slices.Index(h.registers[:h.count], p); at >= 0 && gain > 0 {
			gain += min(h.gains[at], gain) / 2
		}
		if a.unpaid.Has(p) {
			gain -= a.saveCost
		}
		if gain > bestGain {
			best, bestGain = p, gain
		}
	}
	if best == mach.NoPhys {
		return false
	}
	a.tryRegister(best)
	s.inside, s.other = s.inside[:0], s.other[:0]
	for i := range s.pieces {
		a.divide(&s.pieces[i], best)
	}
	if len(s.inside) == 0 {
		return false
	}
	next := b.stage + 1
	a.assign(a.newBundle(s.inside, next), best)
	if len(s.other) > 0 {
		a.enqueue(a.newBundle(s.other, next))
	}
	return true
}

// runs calls visit for each stretch of a piece that goes from use to use with p free throughout.
// Its first use is at index first, and keeping it in p saves gain.
func (a *Allocator) runs(piece *piece, p mach.Phys, visit func(run span, first int32, gain mach.Frequency)) {
	run, first, gain := span{}, int32(-1), mach.Frequency(0)
	for i := piece.firstUse; i < piece.lastUse; i++ {
		u := &a.uses[i]
		if u.free {
			continue
		}
		around := instructionAround(u.at, piece.span)
		if first >= 0 && a.isFree(p, piece.reg, run.to, around.to) {
			run.to, gain = around.to, gain+a.useCost(u)
			continue
		}
		if first >= 0 {
			visit(run, first, gain)
		}
		first = -1
		if a.isFree(p, piece.reg, around.from, around.to) {
			run, first, gain = around, i, a.useCost(u)
		}
	}
	if first >= 0 {
		visit(run, first, gain)
	}
}

// tryRegister decides where the pieces would be in p, and returns what that would save.
func (a *Allocator) tryRegister(p mach.Phys) (gain mach.Frequency) {
	s := &a.splitter
	s.pending = s.pending[:0]
	for i := range s.pieces {
		piece := &s.pieces[i]
		s.budget -= 1 + int(piece.lastUse-piece.firstUse)
		piece.wanted, piece.offered, piece.clear = false, false, true
		reload := 2 * a.f.Blocks[piece.block].Frequency
		a.runs(piece, p, func(run span, first int32, saved mach.Frequency) {
			if piece.clear && piece.enters && a.isFree(p, piece.reg, piece.from, run.from) {
				piece.wanted = true
			} else if !a.uses[first].writes() {
				saved = max(saved-reload, 0)
			}
			piece.clear, gain = false, gain+saved
			piece.offered = piece.exits && a.isFree(p, piece.reg, run.to, piece.to)
		})
		piece.clear = piece.clear && piece.exits && a.isFree(p, piece.reg, piece.from, piece.to)
		if piece.clear && !piece.enters {
			piece.clear, piece.offered = false, true
		}
		piece.held = piece.wanted
		if piece.held {
			s.pending = append(s.pending, int32(i))
		}
	}
	if gain == 0 {
		return 0
	}
	a.holdOnTheWayToUses()
	return gain - a.releaseWhereCheaper()
}

// holdOnTheWayToUses holds the value in every clear piece that leads to one that wants it.
func (a *Allocator) holdOnTheWayToUses() {
	s := &a.splitter
	for len(s.pending) > 0 {
		piece := &s.pieces[s.pending[len(s.pending)-1]]
		s.pending = s.pending[:len(s.pending)-1]
		for _, pred := range a.f.Blocks[piece.block].Preds {
			if at := s.exit[pred.From] - 1; at >= 0 && s.pieces[at].clear && !s.pieces[at].held {
				s.pieces[at].held, s.pending = true, append(s.pending, at)
			}
		}
	}
}

// releaseWhereCheaper lets a block start with the value in memory if reloading it later costs no
// more than on the way in. It returns the cost of the reloads that are left.
func (a *Allocator) releaseWhereCheaper() (cost mach.Frequency) {
	const maxSweeps = 4
	s := &a.splitter
	for sweep, changed := 0, true; changed && sweep < maxSweeps; sweep++ {
		changed, cost = false, 0
		for i := range s.pieces {
			piece := &s.pieces[i]
			later := a.f.Blocks[piece.block].Frequency
			if piece.held {
				if !piece.wanted {
					later = a.heldAfter(piece)
				}
				if onEntry := a.reloadsInto(piece); onEntry < later {
					cost += 2 * onEntry
					continue
				}
				piece.held, changed = false, true
			}
			if piece.wanted {
				cost += 2 * later
			}
		}
	}
	return cost
}

// reloadsInto returns how often a piece is entered with the value in memory.
func (a *Allocator) reloadsInto(piece *piece) (frequency mach.Frequency) {
	s := &a.splitter
	for _, pred := range a.f.Blocks[piece.block].Preds {
		if at := s.exit[pred.From] - 1; at >= 0 && !s.pieces[at].heldAtEnd() {
			frequency += a.f.Edge(pred).Frequency
		}
	}
	return frequency
}

// heldAfter returns how often a piece is left for one that holds the value.
func (a *Allocator) heldAfter(piece *piece) (frequency mach.Frequency) {
	s := &a.splitter
	for _, edge := range a.f.Blocks[piece.block].Succs {
		if at := s.entry[edge.To] - 1; at >= 0 && s.pieces[at].held {
			frequency += edge.Frequency
		}
	}
	return frequency
}

// divide adds the parts of a piece that are in p to splitter.inside, and the others to splitter.other.
func (a *Allocator) divide(piece *piece, p mach.Phys) {
	s, done := &a.splitter, piece.from
	hold := func(from, to point) {
		if done < from {
			s.other = appendSegment(s.other, a.cut(piece.segment, done, from))
		}
		if from < to {
			s.inside = appendSegment(s.inside, a.cut(piece.segment, from, to))
		}
		done = to
	}
	a.runs(piece, p, func(run span, _ int32, _ mach.Frequency) {
		if done == piece.from && piece.held {
			run.from = piece.from
		}
		hold(run.from, run.to)
	})
	if piece.clear && piece.held || piece.offered && a.goesOn(piece) {
		hold(done, piece.to)
	}
	hold(piece.to, piece.to)
}

// goesOn reports whether a piece is left for one that holds the value, or for another bundle.
func (a *Allocator) goesOn(piece *piece) bool {
	s := &a.splitter
	return slices.ContainsFunc(a.f.Blocks[piece.block].Succs, func(edge mach.Edge) bool {
		at := s.entry[edge.To] - 1
		if at >= 0 {
			return s.pieces[at].held
		}
		return a.liveAt(piece.reg, 2*a.start[edge.To]) || slices.Contains(a.f.Arguments(&edge), piece.reg)
	})
}
