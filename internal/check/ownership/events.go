package ownership

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
)

type eventKind uint8

const (
	used      eventKind = iota
	moved               // by an operand
	discarded           // by a Discard
	dropped             // by a Drop, an active RenewedDrop or an Abandon
	written
	vacated    // by a Vacant
	renewed    // by a Renew
	restarted  // a local with pins starts again
	registered // this and the next two concern one pin
	resumed
	retired
	unmatched
	tested // by the block's IfOwned
)

// An event is what a statement does to one part. The analysis looks at nothing else.
type event struct {
	kind      eventKind
	statement int32 // its index in the block; one past the last for the terminator
	pin       int32
	part      *part
	place     *mir.Place // as the statement has it
	span      source.Span
	renew     *mir.Renew // if it is set, a drop happens only if that is active

	// pieces are what a drop or a discard has to destroy, or what a test has to ask.
	pieces []piece
	// wasOwned says that some flag of the part may be set when the event happens.
	wasOwned bool
}

// A piece is a part that is owned, or if isFlagged, one that may be.
type piece struct {
	part      *part
	isFlagged bool
}

func (a *analysis) eventsOf(block mir.BlockID) []event {
	return a.events[a.starts[block]:a.starts[block+1]]
}

func (a *analysis) findEvents() {
	pinsOf := a.findPins()
	a.starts = make([]int32, len(a.body.Blocks)+1)
	a.events = make([]event, 0, 4*len(a.parts))
	var at int32
	add := func(kind eventKind, p *part, span source.Span) *event {
		a.events = append(a.events, event{kind: kind, statement: at, part: p, span: span})
		return &a.events[len(a.events)-1]
	}
	visit := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
		if p, rest := a.find(place); p != nil {
			if kind, matters := a.kindOf(place, access, p, rest); matters {
				add(kind, p, span).place = place
			}
		}
	})
	addLocal := func(kind eventKind, local mir.LocalID, span source.Span) {
		if root := a.roots[local]; root != nil && (kind != restarted || len(root.pins) > 0) {
			add(kind, root, span)
		}
	}
	addPins := func(kind eventKind, deferral *mir.Deferral) {
		for _, id := range pinsOf[deferral] {
			add(kind, a.pins[id].part, a.pins[id].span).pin = id
		}
	}
	isLinked := make([]bool, len(a.body.Blocks))
	for _, id := range a.order {
		isLinked[id] = true
	}
	for id := range a.body.Blocks {
		block := &a.body.Blocks[id]
		if !isLinked[id] {
			*block = mir.Block{Terminator: &mir.Unreachable{}}
		}
		for i, statement := range block.Statements {
			at = int32(i)
			switch s := statement.(type) {
			case *mir.Live:
				addLocal(restarted, s.Local, source.Span{})
			case *mir.Vacant:
				addLocal(vacated, s.Local, source.Span{})
			case *mir.Abandon:
				addLocal(dropped, s.Local, s.Span)
			case *mir.Unmatched:
				addLocal(unmatched, s.Local, s.Keyword)
			case *mir.Renew:
				add(renewed, a.roots[s.Local], source.Span{}).renew = s
			case *mir.RenewedDrop:
				add(dropped, a.roots[s.Renew.Local], s.Drop.Span).renew = s.Renew
			case *mir.Register:
				addPins(registered, s.Deferral)
			case *mir.Resume:
				addPins(resumed, s.Deferral)
			case *mir.Retire:
				addPins(retired, s.Deferral)
			default:
				visit.Statement(statement)
			}
		}
		at = int32(len(block.Statements))
		visit.Terminator(block.Terminator)
		a.starts[id+1] = int32(len(a.events))
	}
}

// kindOf classifies an access that goes on from a part by the steps in rest.
func (a *analysis) kindOf(place *mir.Place, access mir.Access, p *part, rest []mir.Step) (kind eventKind, matters bool) {
	isExact := len(rest) == 0
	takesAll := p != a.receiver && (isExact || rest[0].Kind == mir.Payload || rest[0].Kind == mir.ErrorValue)
	switch {
	case access == mir.TestsOwned:
		return tested, true
	case access == mir.Destroys:
		return dropped, isExact
	case access == mir.Writes && isExact:
		return written, true
	case access == mir.Moves && takesAll:
		return moved, true
	case access == mir.Discards && takesAll:
		return discarded, true
	default:
		return used, !place.Trusted && a.isNamed(place.Local)
	}
}

func (a *analysis) findPins() (pinsOf map[*mir.Deferral][]int32) {
	for _, block := range a.order {
		for _, statement := range a.body.Blocks[block].Statements {
			register, ok := statement.(*mir.Register)
			if !ok {
				continue
			}
			var own []int32
			for i := range register.Deferral.Named {
				named := &register.Deferral.Named[i]
				p, _ := a.find(&named.Place)
				if p == nil || slices.ContainsFunc(own, func(id int32) bool { return a.pins[id].part == p }) {
					continue
				}
				id, root := int32(len(a.pins)), a.roots[named.Place.Local]
				a.pins = append(a.pins, pin{register.Deferral, p, named.Span})
				own, root.pins = append(own, id), append(root.pins, id)
			}
			if pinsOf == nil {
				pinsOf = map[*mir.Deferral][]int32{}
			}
			pinsOf[register.Deferral] = own
		}
	}
	return pinsOf
}
