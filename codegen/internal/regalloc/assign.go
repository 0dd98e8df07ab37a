package regalloc

import (
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// maxEvictions is how often a bundle is evicted before it stops evicting others.
const maxEvictions = 3

func (a *Allocator) assignAll() error {
	a.fillQueue()
	a.splitter.reset(a)
	for {
		id, more := a.queue.pop()
		if !more {
			return nil
		}
		b := &a.bundles[id]
		if b.cost == 0 && a.isConstant(b.segments[0].reg) {
			continue
		}
		p := a.choose(b)
		switch {
		case p != mach.NoPhys && (!a.unpaid.Has(p) || a.worthSaving(b)):
			a.assign(id, p)
		case b.stage == stageMinimal:
			if a.evictFor(id) {
				continue
			}
			// An instruction on an early path needs the frame after all.
			a.withheld = 0
			if !a.evictFor(id) {
				return fmt.Errorf("%w: %s", errOverconstrained, a.f.Describe(a.instrAt(b.segments[0].from)))
			}
		case b.stage == stageWhole && a.splitAtPrologue(id):
		case b.cost == 0:
		case b.stage >= stageRegion:
			if b.stage == stageLast || !a.splitAroundConflicts(id) {
				a.spill(id)
			}
		case p == mach.NoPhys && b.evictions < maxEvictions && a.evictFor(id):
		case p == mach.NoPhys && b.stage == stageWhole && a.splitAroundLoops(id):
		default:
			b.stage = stageRegion
			a.enqueue(id)
		}
	}
}

func (a *Allocator) fillQueue() {
	q := &a.queue
	*q = queue{long: q.long[:0], waiting: q.waiting[:0], local: q.local[:0]}
	add := func(r mach.Reg) {
		id := int32(a.regs[r].web)
		b := &a.bundles[id]
		if len(b.segments) == 0 || b.length > 0 {
			return
		}
		a.weigh(b)
		if a.blockOf(b.segments[0].from) == a.blockOf(b.segments[len(b.segments)-1].to-1) {
			q.local = append(q.local, id)
		} else {
			a.enqueue(id)
		}
	}
	for _, id := range a.f.Layout {
		block := &a.f.Blocks[id]
		for _, r := range block.Params {
			add(r)
		}
		for i := range block.Instrs {
			for _, operand := range a.f.Operands(&block.Instrs[i]) {
				if operand.Role != mach.RoleUse {
					add(operand.Reg)
				}
			}
		}
	}
}

func (a *Allocator) enqueue(id int32) {
	switch b := &a.bundles[id]; {
	case b.stage >= stageRegion && b.stage != stageMinimal:
		a.queue.waiting.push(entry{b.weight, id})
	case a.f.Target.SavesFreely:
		a.queue.long.push(entry{a.countMentions(b), id})
	default:
		a.queue.long.push(entry{int64(b.length), id})
	}
}

// countMentions counts the instructions, other than moves, that are shorter if b has a cheap register.
func (a *Allocator) countMentions(b *bundle) (count int64) {
	for _, s := range b.segments {
		for i := s.firstUse; i < s.lastUse; i++ {
			if u := &a.uses[i]; !u.free && u.kind != readsByMove && u.hint == mach.NoPhys {
				count++
			}
		}
	}
	return count
}

// worthSaving reports whether b should be the first to use a callee-saved register. It should not
// if it is cheaper to keep it in memory, throughout or just around the calls that it crosses.
func (a *Allocator) worthSaving(b *bundle) bool {
	if b.stage == stageMinimal {
		return true
	}
	crossed := mach.Frequency(0)
	for _, s := range b.segments {
		crossed += a.callsUpTo[s.to/2] - a.callsUpTo[s.from/2]
	}
	if crossed == 0 {
		return b.cost > 0
	}
	return min(b.cost, 4*crossed) > a.saveCost
}

// preferences is the registers that would save a bundle moves, and how many.
type preferences struct {
	registers [6]mach.Phys
	gains     [6]mach.Frequency
	count     int
}

func (h *preferences) add(p mach.Phys, gain mach.Frequency) {
	if p == mach.NoPhys {
		return
	}
	at := 0
	for at < h.count && h.registers[at] != p {
		at++
	}
	if at == len(h.registers) {
		return
	}
	h.count = max(h.count, at+1)
	gain += h.gains[at]
	for ; at > 0 && h.gains[at-1] < gain; at-- {
		h.registers[at], h.gains[at] = h.registers[at-1], h.gains[at-1]
	}
	h.registers[at], h.gains[at] = p, gain
}

func (a *Allocator) preferencesOf(b *bundle) (h preferences) {
	first := b.segments[0].reg
	class := a.classOf(first)
	for _, s := range b.segments {
		for i := s.firstUse; i < s.lastUse; i++ {
			u := &a.uses[i]
			if u.hint != mach.NoPhys {
				h.add(u.hint, a.frequencyAt(u.at))
			} else if u.partner != 0 && a.classOf(u.partner) == class {
				h.add(a.likelyPlace(u.partner), a.frequencyAt(u.at))
			}
		}
	}
	h.add(a.regs[first].recent, 1)
	h.add(a.regs[a.regs[first].web].recent, 1)
	return h
}

// likelyPlace returns the register that r has, or else the one that its def or last use asks for.
func (a *Allocator) likelyPlace(r mach.Reg) mach.Phys {
	uses := a.usesOf(r)
	if recent := a.regs[r].recent; recent != mach.NoPhys || len(uses) == 0 {
		return recent
	}
	return min(uses[0].hint, uses[len(uses)-1].hint)
}

// choose returns the best register that is free for all of b, or NoPhys.
func (a *Allocator) choose(b *bundle) mach.Phys {
	h := a.preferencesOf(b)
	for _, p := range h.registers[:h.count] {
		if !a.unpaid.Has(p) && a.fits(b, p) {
			return p
		}
	}
	best := mach.NoPhys
	for _, p := range a.order[a.classOf(b.segments[0].reg)] {
		if unpaid := a.unpaid.Has(p); (!unpaid || best == mach.NoPhys) && a.fits(b, p) {
			best = p
			if !unpaid || a.f.Target.SavesFreely {
				break
			}
		}
	}
	return best
}

// evictFor gives a bundle the register whose present holders are cheapest, if all are lighter than it.
func (a *Allocator) evictFor(id int32) bool {
	b := &a.bundles[id]
	best, bestWeight := mach.NoPhys, b.weight
	for _, p := range a.order[a.classOf(b.segments[0].reg)] {
		heaviest := int64(0)
		lighter := a.conflicts(b, p, func(other int32) bool {
			heaviest = max(heaviest, a.bundles[other].weight)
			return heaviest < bestWeight
		})
		if lighter && !a.anyReserved(b, p) {
			best, bestWeight = p, heaviest
		}
	}
	if best == mach.NoPhys {
		return false
	}
	a.conflicts(b, best, func(other int32) bool {
		victim := &a.bundles[other]
		a.unassign(victim)
		victim.evictions++
		a.enqueue(other)
		return true
	})
	a.assign(id, best)
	return true
}

func (a *Allocator) anyReserved(b *bundle, p mach.Phys) bool {
	for _, s := range b.segments {
		if a.reserved(p, s.reg, s.from, s.to) {
			return true
		}
	}
	return false
}

// spill leaves a bundle in memory, but for the instructions that need it in a register.
func (a *Allocator) spill(id int32) {
	for _, s := range a.bundles[id].segments {
		done := point(0)
		for i := s.firstUse; i < s.lastUse; i++ {
			if u := &a.uses[i]; u.needsRegister() && u.at >= done {
				around := instructionAround(u.at, s.span)
				a.enqueue(a.newBundle([]segment{a.cut(s, around.from, around.to)}, stageMinimal))
				done = around.to
			}
		}
	}
}

// instructionAround returns the points of the instruction at a point, as far as they are within a span.
func instructionAround(at point, within span) span {
	return span{max(at&^1, within.from), min(at|1+1, within.to)}
}
