package regalloc

import (
	"cmp"
	"slices"
	"sort"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// placement says that a register is in a machine register for a span. Elsewhere it is in memory.
type placement struct {
	span
	phys mach.Phys
}

// pendingMove takes a register from one place to another; NoPhys is memory. It lies in the gap
// before an instruction, or, if index is a block's entry, on the edge from its predecessor pred.
type pendingMove struct {
	index, pred int32
	reg         mach.Reg
	from, to    mach.Phys
}

func (a *Allocator) rewrite() {
	a.collectPlacements()
	a.findFree = func() mach.RegSet { return a.freeAt(a.at) }
	a.pending = a.pending[:0]
	for r := range a.regs {
		if info := &a.regs[r]; info.spanCount > 0 && info.home == mach.NoPhys {
			a.connectParts(mach.Reg(r))
		}
	}
	a.assignSlots()
	slices.SortFunc(a.pending, func(x, y pendingMove) int {
		return cmp.Or(int(x.index-y.index), int(x.pred-y.pred), int(x.reg-y.reg), int(x.to)-int(y.to))
	})
	// Edges come second, as their code goes inside blocks that are already rewritten.
	moves := a.pending
	for _, id := range a.f.Layout {
		moves = a.rewriteBlock(id, moves)
	}
	moves = a.pending
	for _, id := range a.f.Layout {
		moves = a.rewriteEdges(id, moves)
	}
	a.layOutSplitEdges()
}

func (a *Allocator) collectPlacements() {
	for i := range a.bundles {
		if b := &a.bundles[i]; b.phys != mach.NoPhys {
			for _, s := range b.segments {
				if i < len(a.regs) {
					a.regs[s.reg].home = b.phys
				} else {
					a.regs[s.reg].placedCount++
				}
			}
		}
	}
	total := int32(0)
	for r := range a.regs {
		info := &a.regs[r]
		info.firstPlaced, info.placedCount, total = total, 0, total+info.placedCount
	}
	a.placements = mach.Resized(a.placements, int(total))
	for _, b := range a.bundles[len(a.regs):] {
		if b.phys == mach.NoPhys {
			continue
		}
		for _, s := range b.segments {
			info := &a.regs[s.reg]
			a.placements[info.firstPlaced+info.placedCount] = placement{s.span, b.phys}
			info.placedCount++
		}
	}
}

func (a *Allocator) placementsOf(r mach.Reg) []placement {
	return a.placements[a.regs[r].firstPlaced:][:a.regs[r].placedCount]
}

// physAt returns where r is at a point.
func (a *Allocator) physAt(r mach.Reg, at point) mach.Phys {
	if info := &a.regs[r]; info.placedCount == 0 {
		return info.home
	}
	placed := a.placementsOf(r)
	if i := sort.Search(len(placed), func(i int) bool { return placed[i].to > at }); i < len(placed) && placed[i].from <= at {
		return placed[i].phys
	}
	return mach.NoPhys
}

// physBefore returns where r is on the way into the gap at a point.
func (a *Allocator) physBefore(r mach.Reg, gap point) mach.Phys {
	if info := &a.regs[r]; info.defined == gap && info.defKind == writesByMove {
		return info.defPhys
	}
	return a.physAt(r, gap-1)
}

// connectParts adds the moves between the places of a register that has no one home. Its value
// never changes, so one store after the def can replace all those where it leaves a register.
func (a *Allocator) connectParts(r mach.Reg) {
	info, placed := &a.regs[r], a.placementsOf(r)
	slices.SortFunc(placed, func(x, y placement) int { return int(x.from - y.from) })
	a.changes = a.changes[:0]
	stores := a.findChangesInBlocks(r) + a.findChangesOnEdges(r)

	length := point(0)
	for _, s := range a.spansOf(r) {
		length += s.to - s.from
	}
	for _, s := range placed {
		length -= s.to - s.from
	}
	info.needsSlot = length > 0 && !a.isConstant(r)
	if first := a.physAt(r, info.defined); info.needsSlot && (first == mach.NoPhys ||
		a.frequencyAt(info.defined) <= stores && !a.f.Blocks[a.blockOf(info.defined)].Frameless) {
		info.storedAtDef = true
		if info.defKind == writesByMove && first != mach.NoPhys {
			a.pending = append(a.pending, pendingMove{index: info.defined / 2, reg: r, from: info.defPhys, to: mach.NoPhys})
		} else if first != mach.NoPhys {
			a.pending = append(a.pending, pendingMove{index: info.defined/2 + 1, reg: r, from: first, to: mach.NoPhys})
		}
	}
	for _, change := range a.changes {
		if change.to != mach.NoPhys || info.needsSlot && !info.storedAtDef {
			a.pending = append(a.pending, change)
		}
	}
}

// findChangesInBlocks returns how often the changes that it adds would store.
func (a *Allocator) findChangesInBlocks(r mach.Reg) (stores mach.Frequency) {
	reloaded := mach.BlockID(-1) // the block in which the slot is known to be up to date
	inBlock := func(at point) bool {
		return at != a.regs[r].defined && at < 2*point(len(a.blockAt)) && at&1 == 0 && at/2 != a.start[a.blockOf(at)] && a.liveAt(r, at)
	}
	for _, s := range a.placementsOf(r) {
		if from := a.physAt(r, s.from-1); from != s.phys && inBlock(s.from) {
			a.changes = append(a.changes, pendingMove{index: s.from / 2, reg: r, from: from, to: s.phys})
			if from == mach.NoPhys {
				reloaded = a.blockOf(s.from)
			}
		}
		if inBlock(s.to) && a.physAt(r, s.to) == mach.NoPhys && a.blockOf(s.to) != reloaded {
			a.changes = append(a.changes, pendingMove{index: s.to / 2, reg: r, from: s.phys, to: mach.NoPhys})
			stores += a.frequencyAt(s.to)
		}
	}
	return stores
}

func (a *Allocator) findChangesOnEdges(r mach.Reg) (stores mach.Frequency) {
	if a.regs[r].placedCount == 0 {
		return 0
	}
	for _, s := range a.spansOf(r) {
		for at := s.from; at < s.to; at = 2 * a.end[a.blockOf(at)] {
			id := a.blockOf(at)
			if at != 2*a.start[id] || at == a.regs[r].defined {
				continue
			}
			to := a.physAt(r, at)
			for index, pred := range a.f.Blocks[id].Preds {
				if from := a.physAt(r, 2*a.end[pred.From]-1); from != to {
					a.changes = append(a.changes, pendingMove{at / 2, int32(index), r, from, to})
					if to == mach.NoPhys {
						stores += a.f.Edge(pred).Frequency
					}
				}
			}
		}
	}
	return stores
}

func (a *Allocator) addMove(r mach.Reg, from, to mach.Phys) {
	a.resolver.Add(a.locate(r, from), a.locate(r, to), a.f.Regs[r].Kind)
}

// takeMoves hands the resolver those at the front of moves that lie at one place, and returns the rest.
func (a *Allocator) takeMoves(moves []pendingMove, index, pred int32) []pendingMove {
	for len(moves) > 0 && moves[0].index < index {
		moves = moves[1:]
	}
	for ; len(moves) > 0 && moves[0].index == index && moves[0].pred == pred; moves = moves[1:] {
		a.addMove(moves[0].reg, moves[0].from, moves[0].to)
	}
	return moves
}

func (a *Allocator) rewriteBlock(id mach.BlockID, moves []pendingMove) []pendingMove {
	f, block := a.f, &a.f.Blocks[id]
	a.instrs = append(a.instrs[:0], block.Instrs...)
	out := block.Instrs[:0]
	for i := range a.instrs {
		instr, index := &a.instrs[i], a.start[id]+1+int32(i)
		a.at = 2 * index
		moves = a.takeMoves(moves, index, 0)
		if i > 0 {
			a.moveFixedDefs(&a.instrs[i-1])
		}
		kept := a.placeOperands(f.Operands(instr))
		out = a.resolver.Resolve(out, a.findFree)
		if kept {
			out = append(out, *instr)
		}
	}
	block.Instrs = out
	return moves
}

func (a *Allocator) moveFixedDefs(previous *mach.Instr) {
	for _, operand := range a.f.Operands(previous) {
		if operand.Constraint == mach.FixedReg && operand.Role == mach.RoleDef && a.regs[operand.Reg].spanCount > 0 {
			a.addMove(operand.Reg, operand.Phys, a.physAt(operand.Reg, a.at))
		}
	}
}

// placeOperands fills in the operands of the instruction at a.at, and reports whether it is needed.
func (a *Allocator) placeOperands(operands []mach.Operand) bool {
	for i := range operands {
		operand := &operands[i]
		r := operand.Reg
		switch {
		case operand.Constraint == mach.FixedReg:
			// The value's own move may already lead there.
			if operand.Role == mach.RoleUse && (a.physAt(r, a.at) != operand.Phys || !a.liveAt(r, a.at)) {
				a.addMove(r, a.physBefore(r, a.at), operand.Phys)
			}
		case operand.Role != mach.RoleUse:
			operand.Phys = a.physAt(r, a.at+1)
			if operand.Phys == mach.NoPhys {
				return false
			}
		case readsTied(operands, i):
			operand.Phys = operands[0].Phys
			if i == 1 {
				a.addMove(r, a.physBefore(r, a.at), operand.Phys)
			}
		default:
			operand.Phys = a.physAt(r, a.at)
		}
	}
	return true
}

func (a *Allocator) rewriteEdges(id mach.BlockID, moves []pendingMove) []pendingMove {
	f := a.f
	a.at = 2 * a.start[id]
	for index, pred := range f.Blocks[id].Preds {
		moves = a.takeMoves(moves, a.start[id], int32(index))
		for i, argument := range f.Arguments(f.Edge(pred)) {
			param := f.Blocks[id].Params[i]
			to := a.locate(param, a.physAt(param, a.at))
			if !a.regs[argument].storedAtDef || a.locate(argument, mach.NoPhys) != to {
				a.resolver.Add(a.locate(argument, a.physAt(argument, 2*a.end[pred.From]-1)), to, f.Regs[param].Kind)
			}
		}
		a.instrs = a.resolver.Resolve(a.instrs[:0], a.findFree)
		a.placeOnEdge(id, index, a.instrs)
	}
	return moves
}
