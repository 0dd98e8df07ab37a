package ownership

import (
	"github.com/secc-lang/secc/internal/mir"
)

// A status is the set of conditions that a part may be in. For a pin, owned means that it may hold.
type status uint8

const (
	owned status = 1 << iota
	gone
	empty

	statusBits   = 4
	statusMask   = 1<<statusBits - 1
	statusesWord = 64 / statusBits
)

// A state has a status for each part, and then for each pin. Paths join by or.
type state []uint64

func (s state) get(index int32) status {
	return status(s[index/statusesWord] >> (index % statusesWord * statusBits) & statusMask)
}

func (s state) set(index int32, value status) {
	word, shift := &s[index/statusesWord], index%statusesWord*statusBits
	*word = *word&^(statusMask<<shift) | uint64(value)<<shift
}

// of returns the conditions that a part, or any part inside it, may be in.
func (s state) of(p *part) (all status) {
	for index := p.index; index < p.end; index++ {
		all |= s.get(index)
	}
	return all
}

func (s state) fill(p *part, value status) {
	for index := p.index; index < p.end; index++ {
		s.set(index, value)
	}
}

// mayBeWhole reports whether each part inside p may be owned.
func (s state) mayBeWhole(p *part) bool {
	for index := p.index; index < p.end; index++ {
		if s.get(index)&owned == 0 {
			return false
		}
	}
	return true
}

// know makes a part owned, on a path where that is certain.
func (s state) know(p *part) {
	s.fill(p, owned)
	for outer := p.parent; outer != nil; outer = outer.parent {
		s.set(outer.index, owned)
	}
}

func (a *analysis) pinIndex(id int32) int32 { return int32(len(a.parts)) + id }

func (a *analysis) entryOf(block mir.BlockID) state {
	return a.entries[int(block)*a.words:][:a.words]
}

// solve finds the state at the start of each block.
func (a *analysis) solve() {
	count := len(a.body.Blocks)
	a.words = (len(a.parts) + len(a.pins) + statusesWord - 1) / statusesWord
	a.entries = make([]uint64, (count+2)*a.words)
	a.reached = make([]bool, count)
	current, refined := a.entryOf(mir.BlockID(count)), a.entryOf(mir.BlockID(count+1))
	for _, p := range a.parts {
		if a.body.IsParameter(p.place.Local) {
			a.entryOf(0).set(p.index, owned)
		} else {
			a.entryOf(0).set(p.index, gone)
		}
	}
	stale, waiting := make([]bool, count), 1
	a.reached[0], stale[0] = true, true
	flow := func(from state, to mir.BlockID) {
		entry, grew := a.entryOf(to), !a.reached[to]
		for i, word := range from {
			grew = grew || word&^entry[i] != 0
			entry[i] |= word
		}
		if grew && !stale[to] {
			a.reached[to], stale[to] = true, true
			waiting++
		}
	}
	for waiting > 0 {
		for _, block := range a.order {
			if !stale[block] {
				continue
			}
			stale[block] = false
			waiting--
			copy(current, a.entryOf(block))
			events := a.eventsOf(block)
			for i := range events {
				a.apply(current, &events[i])
			}
			if test, isTest := a.body.Blocks[block].Terminator.(*mir.IfOwned); isTest {
				a.flowTest(test, current, refined, flow)
				continue
			}
			for _, successor := range a.body.Blocks[block].Terminator.Successors() {
				flow(current, successor)
			}
		}
	}
}

// outcomes returns which ways a test can go.
func (a *analysis) outcomes(test *mir.IfOwned, s state) (p *part, mayBeOwned, mayNotBe bool) {
	p, _ = a.find(&test.Place)
	switch {
	case p == nil:
		return nil, true, false
	case test.Union:
		return p, s.of(p) != empty, s.of(p)&empty != 0
	default:
		return p, s.mayBeWhole(p), s.of(p) != owned
	}
}

func (a *analysis) flowTest(test *mir.IfOwned, current, refined state, flow func(state, mir.BlockID)) {
	p, mayBeOwned, mayNotBe := a.outcomes(test, current)
	if mayBeOwned {
		copy(refined, current)
		switch {
		case p == nil:
		case test.Union:
			refined.fill(p, current.of(p)&^empty)
		default:
			refined.know(p)
		}
		flow(refined, test.Owned)
	}
	if mayNotBe {
		switch {
		case test.Union:
			current.fill(p, empty)
		case p.fields == nil:
			current.fill(p, current.of(p)&^owned)
		}
		flow(current, test.Else)
	}
}

func (a *analysis) apply(s state, e *event) {
	switch e.kind {
	case moved, discarded:
		s.fill(e.part, gone)
	case dropped:
		if e.renew == nil || e.renew.Active {
			s.fill(e.part, gone)
		}
	case written:
		s.know(e.part)
	case vacated:
		if !a.isUnderConstruction(e.part.place.Local) {
			s.fill(e.part, empty)
			return
		}
		s.fill(e.part, gone)
		if isBuiltByFields(e.part.place.Type) {
			s.set(e.part.index, owned)
		}
	case restarted:
		for _, id := range e.part.pins {
			s.set(a.pinIndex(id), 0)
		}
	case registered:
		s.set(a.pinIndex(e.pin), owned)
	case resumed:
		s.know(e.part)
	case retired:
		s.set(a.pinIndex(e.pin), 0)
	case used, renewed, unmatched, tested:
	}
}

// replay calls see with the state before each event of a block, and returns the state at its end.
func (a *analysis) replay(block mir.BlockID, see func(s state, index int32)) state {
	s := a.entryOf(mir.BlockID(len(a.reached)))
	copy(s, a.entryOf(block))
	for index := a.starts[block]; index < a.starts[block+1]; index++ {
		see(s, index)
		a.apply(s, &a.events[index])
	}
	return s
}

// activateRenewals finds the assignments to variables that are certain to hold nothing. No
// RenewedDrop comes before one of them, so that is settled; but the states after it are not.
func (a *analysis) activateRenewals() (found bool) {
	for _, block := range a.order {
		for _, e := range a.eventsOf(block) {
			if e.kind != renewed || !a.reached[block] {
				continue
			}
			a.replay(block, func(s state, index int32) {
				if e := &a.events[index]; e.kind == renewed && s.of(e.part)&owned == 0 {
					e.renew.Active, found = true, true
				}
			})
			break
		}
	}
	return found
}
