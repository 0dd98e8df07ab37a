package regalloc

import (
	"slices"
	"sort"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// point is a place in the layout. Each instruction has an index, and so has the entry of each
// block. Instruction i reads at 2i and writes at 2i+1. Just before 2i is its gap, where values may
// change places in one parallel move.
type point = int32

type numbering struct {
	start, end []int32        // by block: the index of its entry, and the one after its terminator
	blockAt    []mach.BlockID // by index
	callsUpTo  []mach.Frequency
}

func (a *Allocator) number() {
	f := a.f
	a.start, a.end = mach.Resized(a.start, len(f.Blocks)), mach.Resized(a.end, len(f.Blocks))
	a.blockAt = a.blockAt[:0]
	for _, id := range f.Layout {
		a.start[id] = int32(len(a.blockAt))
		for range len(f.Blocks[id].Instrs) + 1 {
			a.blockAt = append(a.blockAt, id)
		}
		a.end[id] = int32(len(a.blockAt))
	}
}

func (a *Allocator) blockOf(p point) mach.BlockID { return a.blockAt[p/2] }

func (a *Allocator) frequencyAt(p point) mach.Frequency { return a.f.Blocks[a.blockOf(p)].Frequency }

func (a *Allocator) instrAt(p point) *mach.Instr {
	id := a.blockOf(p)
	return &a.f.Blocks[id].Instrs[p/2-a.start[id]-1]
}

// span is the points from one up to, but not including, another.
type span struct{ from, to point }

type useKind uint8

const (
	readsRegister  useKind = iota
	writesRegister         // a def
	readsEither            // a register or the spill slot
	readsByMove            // in a gap or on an edge; its point is the last one before
	writesByMove           // a fixed def, in the gap after; its point is the first one after
	writesAtEntry          // a block's parameter
	writesConstant         // a def that is dropped if the value is not in a register there
)

// use is a def or a use of a register.
type use struct {
	at      point
	partner mach.Reg // would save a move by being in the same register
	kind    useKind
	hint    mach.Phys
	free    bool // it costs nothing if the value is in memory
}

func (u *use) needsRegister() bool { return u.kind <= writesRegister }

func (u *use) writes() bool { return u.kind == writesRegister || u.kind >= writesByMove }

type regInfo struct {
	firstUse, useCount   int32 // in Allocator.uses, in order; the def is among them
	firstSpan, spanCount int32
	defined              point
	defKind              useKind
	defPhys              mach.Phys // of a fixed def

	web                      mach.Reg  // the registers of a web never overlap, and share a spill slot
	recent                   mach.Phys // the last register that a part of it was given
	home                     mach.Phys // the register that holds it all its life, or NoPhys
	firstPlaced, placedCount int32
	storedAtDef, needsSlot   bool
}

func (a *Allocator) usesOf(r mach.Reg) []use {
	return a.uses[a.regs[r].firstUse:][:a.regs[r].useCount]
}

func (a *Allocator) spansOf(r mach.Reg) []span {
	return a.spans[a.regs[r].firstSpan:][:a.regs[r].spanCount]
}

func (a *Allocator) liveAt(r mach.Reg, p point) bool {
	spans := a.spansOf(r)
	i := sort.Search(len(spans), func(i int) bool { return spans[i].to > p })
	return i < len(spans) && spans[i].from <= p
}

type livenessWalk struct {
	stamp   []mach.Reg // by block: the register that reach is for
	reach   []point    // by block: where the register stops being live
	starts  []int32
	pending []mach.BlockID
}

func (a *Allocator) computeLiveness() {
	a.collectUses()
	walk := &a.walk
	walk.stamp, walk.reach = mach.Zeroed(walk.stamp, len(a.f.Blocks)), mach.Resized(walk.reach, len(a.f.Blocks))
	a.spans = a.spans[:0]
	for r := mach.Reg(1); int(r) < len(a.regs); r++ {
		info := &a.regs[r]
		info.web, info.recent, info.home = r, mach.NoPhys, mach.NoPhys
		info.firstSpan = int32(len(a.spans))
		if info.useCount > 0 {
			a.findSpans(r)
		}
		info.spanCount = int32(len(a.spans)) - info.firstSpan
	}
}

// collectUses counts the uses of each register, and then lists them.
func (a *Allocator) collectUses() {
	f := a.f
	a.regs = mach.Zeroed(a.regs, len(f.Regs))
	for _, id := range f.Layout {
		block := &f.Blocks[id]
		for _, r := range block.Params {
			a.regs[r].useCount++
		}
		for i := range block.Instrs {
			for _, operand := range f.Operands(&block.Instrs[i]) {
				a.regs[operand.Reg].useCount++
			}
		}
		for i := range block.Succs {
			for _, r := range f.Arguments(&block.Succs[i]) {
				a.regs[r].useCount++
			}
		}
	}
	total := int32(0)
	for r := range a.regs {
		info := &a.regs[r]
		info.firstUse, info.useCount, total = total, 0, total+info.useCount
	}
	a.uses = mach.Resized(a.uses, int(total))
	for _, id := range f.Layout {
		block := &f.Blocks[id]
		for _, r := range block.Params {
			a.addUse(r, use{at: 2 * a.start[id], kind: writesAtEntry, hint: mach.NoPhys, free: true})
		}
		for i := range block.Instrs {
			a.addUsesOf(&block.Instrs[i], 2*(a.start[id]+1+int32(i)))
		}
		for i := range block.Succs {
			params := f.Blocks[block.Succs[i].To].Params
			for index, r := range f.Arguments(&block.Succs[i]) {
				a.addUse(r, use{at: 2*a.end[id] - 1, kind: readsByMove, hint: mach.NoPhys, partner: params[index]})
			}
		}
	}
}

func (a *Allocator) addUsesOf(instr *mach.Instr, at point) {
	operands := a.f.Operands(instr)
	paired := len(operands) >= 2 && operands[0].Role == mach.RoleDef &&
		(operands[0].Constraint == mach.Tied || a.f.Target.Ops[instr.Op].Traits&mach.PrefersTie != 0)
	for i, operand := range operands {
		u := use{at: at, hint: mach.NoPhys}
		if paired && i < 2 {
			u.partner = operands[1-i].Reg
		}
		switch {
		case operand.Constraint == mach.FixedReg && operand.Role == mach.RoleUse:
			u.at, u.kind, u.hint = at-1, readsByMove, operand.Phys
		case operand.Constraint == mach.FixedReg:
			u.at, u.kind, u.hint = at+2, writesByMove, operand.Phys
		case operand.Role == mach.RoleUse && operand.Constraint == mach.Tied:
			u.at, u.kind = at-1, readsByMove
		case operand.Role == mach.RoleUse && readsTied(operands, i):
			continue
		case operand.Role == mach.RoleUse:
			if operand.Constraint == mach.RegOrSlot && !a.isConstant(operand.Reg) {
				u.kind = readsEither
			}
		case a.isConstant(operand.Reg):
			u.at, u.kind, u.free = at+1, writesConstant, true
		default:
			u.kind = writesRegister
			if operand.Role == mach.RoleDef && operand.Constraint != mach.Tied {
				u.at++
			}
		}
		a.addUse(operand.Reg, u)
	}
}

// readsTied reports whether a use finds its value in the register of a tied def.
func readsTied(operands []mach.Operand, index int) bool {
	return operands[0].Constraint == mach.Tied && operands[index].Reg == operands[1].Reg
}

func (a *Allocator) addUse(r mach.Reg, u use) {
	if a.f.Regs[r].Floating {
		return
	}
	info := &a.regs[r]
	if u.writes() {
		info.defined, info.defKind, info.defPhys = u.at, u.kind, u.hint
	}
	at := info.firstUse + info.useCount
	for ; at > info.firstUse && a.uses[at-1].at > u.at; at-- {
		a.uses[at] = a.uses[at-1]
	}
	a.uses[at] = u
	info.useCount++
}

// findSpans walks back from each use of r to its def. A fixed def that only the next gap reads
// has no span at all.
func (a *Allocator) findSpans(r mach.Reg) {
	info, walk, uses := &a.regs[r], &a.walk, a.usesOf(r)
	home, least := a.blockOf(info.defined), info.defined|1+1
	if info.defKind == writesByMove {
		least = info.defined
	}
	last := &uses[len(uses)-1]
	if a.blockOf(uses[0].at) == home && a.blockOf(last.at) == home {
		for i := len(uses) - 1; i >= 0 && i >= len(uses)-2; i-- {
			if !uses[i].writes() {
				least = max(least, uses[i].at+1)
			}
		}
		if least > info.defined {
			a.spans = append(a.spans, span{info.defined, least})
		}
		return
	}
	walk.stamp[home], walk.reach[home] = r, least
	walk.starts = append(walk.starts[:0], a.start[home])
	for i := range uses {
		if !uses[i].writes() {
			a.reachTo(r, a.blockOf(uses[i].at), uses[i].at+1)
		}
	}
	for len(walk.pending) > 0 {
		id := walk.pending[len(walk.pending)-1]
		walk.pending = walk.pending[:len(walk.pending)-1]
		for _, pred := range a.f.Blocks[id].Preds {
			a.reachTo(r, pred.From, 2*a.end[pred.From])
		}
	}
	a.sortStarts(r)
	for _, start := range walk.starts {
		id := a.blockAt[start]
		next := span{2 * start, walk.reach[id]}
		if id == home {
			next.from = info.defined
		}
		if count := len(a.spans); count > int(info.firstSpan) && a.spans[count-1].to == next.from {
			a.spans[count-1].to = next.to
		} else {
			a.spans = append(a.spans, next)
		}
	}
}

// sortStarts orders the blocks in which r is live. If those are many, the layout is quicker to read.
func (a *Allocator) sortStarts(r mach.Reg) {
	walk := &a.walk
	if 16*len(walk.starts) < len(a.f.Layout) {
		slices.Sort(walk.starts)
		return
	}
	walk.starts = walk.starts[:0]
	for _, id := range a.f.Layout {
		if walk.stamp[id] == r {
			walk.starts = append(walk.starts, a.start[id])
		}
	}
}

func (a *Allocator) reachTo(r mach.Reg, id mach.BlockID, to point) {
	walk := &a.walk
	if walk.stamp[id] == r {
		walk.reach[id] = max(walk.reach[id], to)
		return
	}
	walk.stamp[id], walk.reach[id] = r, to
	walk.starts, walk.pending = append(walk.starts, a.start[id]), append(walk.pending, id)
}
