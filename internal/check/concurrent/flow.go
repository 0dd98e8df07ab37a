package concurrent

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// A path leads from a value to a handle, a guard or an endpoint that it owns.
type path struct {
	steps     []mir.Step
	primitive types.Primitive
}

// mostPaths bounds the parts that are followed in one variable.
const mostPaths = 64

// pathsIn leaves out what is in an array, a collection or a type with a `free`: those resolve their handles themselves.
func (p *Program) pathsIn(t *types.Type) []path {
	if !t.RunsOwnFree() {
		return nil
	}
	paths, known := p.tracked[t]
	if known {
		return paths
	}
	p.tracked[t] = nil
	add := func(kind mir.StepKind, index int, part *types.Type) {
		for _, inner := range p.pathsIn(part) {
			if len(paths) < mostPaths {
				paths = append(paths, path{slices.Insert(slices.Clone(inner.steps), 0, mir.Step{Kind: kind, Index: int64(index), Type: part}), inner.primitive})
			}
		}
	}
	switch carrier := t.Carrier(); {
	case carrier.Primitive() != types.NoPrimitive:
		paths = []path{{primitive: carrier.Primitive()}}
	case mir.RunsFree(t):
	case carrier.Kind == types.Union:
		for i, variant := range carrier.Variants() {
			if variant.Payload != nil {
				add(mir.Payload, i, variant.Payload)
			}
		}
	default:
		for i, field := range carrier.Fields() {
			add(mir.Field, i, field.Type)
		}
	}
	p.tracked[t] = paths
	return paths
}

// condition is the set of what may be true of a part, on some path. A part that is not there has none.
type condition uint8

const (
	unjoined   condition = 1 << iota
	unresolved           // and its owner answers for that
	joined
	emptied // its move-only value has been taken

	fresh = unjoined | unresolved
)

type fact struct {
	condition condition
	origin    *mir.Assign // the call that made it, if that is the same on every path
}

func (f fact) join(other fact) fact {
	if f.origin != other.origin {
		f.origin = nil
	}
	f.condition |= other.condition
	return f
}

// A part is a path in one local.
type part struct {
	path
	local mir.LocalID
}

// A state has the facts of the parts that are there, in their order. Few are at any one point.
type state []held

type held struct {
	index int
	fact
}

// A flow follows the parts of one function's locals.
type flow struct {
	*Program
	body   *mir.Body
	report *reporter // nil until the facts are solved

	parts       []part
	first       []int                       // by local: the index of its first part
	facts       []fact                      // by part, at the current point
	filled      []int                       // at least the parts that are there
	definitions map[mir.LocalID]*mir.Assign // of temporaries
}

func (p *Program) follow(body *mir.Body, r *reporter) {
	f := &flow{Program: p, body: body, first: make([]int, len(body.Locals)+1), definitions: map[mir.LocalID]*mir.Assign{}}
	for id, local := range body.Locals {
		for _, found := range p.pathsIn(local.Type) {
			f.parts = append(f.parts, part{found, mir.LocalID(id)})
		}
		f.first[id+1] = len(f.parts)
	}
	if len(f.parts) == 0 {
		return
	}
	for statement := range mir.Statements(body.Written) {
		if assign, ok := statement.(*mir.Assign); ok && assign.Place.IsWhole() && !body.Locals[assign.Place.Local].IsNamed() {
			f.definitions[assign.Place.Local] = assign
		}
	}
	f.facts = make([]fact, len(f.parts))
	order := mir.ReversePostorder(body.Written)
	entries := f.solve(order)
	f.report = r
	for _, id := range order {
		f.run(id, entries[id])
	}
}

// solve returns the state at the start of each block.
func (f *flow) solve(order []mir.BlockID) []state {
	entries := make([]state, len(f.body.Written))
	for i := f.first[mir.Receiver]; i < f.first[len(f.body.Func.Params)+1]; i++ {
		entries[0] = append(entries[0], held{i, fact{condition: fresh}})
	}
	for changed := true; changed; {
		changed = false
		for _, id := range order {
			f.run(id, entries[id])
			terminator := f.body.Written[id].Terminator
			for way, successor := range terminator.Successors() {
				for _, index := range f.present() {
					if !f.rulesOut(terminator, way, index) && entries[successor].join(held{index, f.facts[index]}) {
						changed = true
					}
				}
			}
		}
	}
	return entries
}

// join adds what one more path knows of a part, and reports whether that is news.
func (s *state) join(more held) bool {
	at, isThere := slices.BinarySearchFunc(*s, more.index, func(h held, index int) int { return h.index - index })
	if !isThere {
		*s = slices.Insert(*s, at, more)
		return true
	}
	known := (*s)[at].fact
	(*s)[at].fact = known.join(more.fact)
	return (*s)[at].fact != known
}

func (f *flow) set(index int, known fact) {
	f.facts[index], f.filled = known, append(f.filled, index)
}

// present returns the parts that are there, in their order.
func (f *flow) present() []int {
	f.filled = slices.DeleteFunc(f.filled, func(index int) bool { return f.facts[index].condition == 0 })
	slices.Sort(f.filled)
	f.filled = slices.Compact(f.filled)
	return f.filled
}

// rulesOut reports whether one way out of a block shows that a part is not there.
func (f *flow) rulesOut(terminator mir.Terminator, way, index int) bool {
	if test, ok := terminator.(*mir.IfOwned); ok {
		return way == 1 && len(test.Place.Steps) == len(f.parts[index].steps) && f.isIn(index, &test.Place)
	}
	choice, ok := terminator.(*mir.Switch)
	if !ok {
		return false
	}
	tag, ok := f.valueOf(&choice.Subject).(*mir.Tag)
	if !ok || !f.isIn(index, &tag.Place) || len(f.parts[index].steps) == len(tag.Place.Steps) {
		return false
	}
	variant := f.parts[index].steps[len(tag.Place.Steps)].Index
	own := slices.IndexFunc(choice.Cases, func(c mir.Case) bool { return c.Value.Int64() == variant })
	return way != own && (own >= 0 || way < len(choice.Cases))
}

// valueOf returns what the temporary that an operand reads was made from, or nil.
func (f *flow) valueOf(operand *mir.Operand) mir.Value {
	if definition := f.definitions[operand.Place.Local]; definition != nil && operand.IsWhole() {
		value := definition.Value
		if use, isUse := value.(*mir.Use); isUse && !use.Operand.Type().RunsOwnFree() {
			return f.valueOf(&use.Operand)
		}
		return value
	}
	return nil
}

// isIn reports whether a part lies in a place, or is that place.
func (f *flow) isIn(index int, place *mir.Place) bool {
	own := &f.parts[index]
	return place.Static == nil && own.local == place.Local && len(place.Steps) <= len(own.steps) && sameSteps(own.steps[:len(place.Steps)], place.Steps)
}

func sameSteps(a, b []mir.Step) bool {
	return slices.EqualFunc(a, b, func(x, y mir.Step) bool { return x.Kind == y.Kind && x.Index == y.Index })
}

// within returns the indices of the parts in a place.
func (f *flow) within(place *mir.Place) (indices []int) {
	for i := f.first[place.Local]; i < f.first[place.Local+1]; i++ {
		if f.isIn(i, place) {
			indices = append(indices, i)
		}
	}
	return indices
}

// lent returns the fact of the part that an argument borrows, or nil if that is not followed.
func (f *flow) lent(argument *mir.Operand) *fact {
	if borrow, ok := f.valueOf(argument).(*mir.Borrow); ok {
		if indices := f.within(&borrow.Place); len(indices) == 1 {
			return &f.facts[indices[0]]
		}
	}
	return nil
}

func (f *flow) run(id mir.BlockID, entry state) {
	for _, index := range f.filled {
		f.facts[index] = fact{}
	}
	f.filled = f.filled[:0]
	for _, known := range entry {
		f.set(known.index, known.fact)
	}
	statements := f.body.Written[id].Statements
	for i, statement := range statements {
		if f.report != nil {
			f.checkRaces(statement)
		}
		switch s := statement.(type) {
		case *mir.Assign:
			f.assign(s)
		case *mir.Drop:
			next, _ := statements[min(i+1, len(statements)-1)].(*mir.Assign)
			f.destroy(&s.Place, s.Span, next != nil && next.Span == s.Span)
		case *mir.Discard:
			f.destroy(&s.Place, s.Span, true)
		case *mir.Abandon:
			f.destroy(&mir.Place{Local: s.Local}, s.Span, false)
		case *mir.Excuse:
			f.excuse(s.OnlyTemporaries)
		}
	}
	if f.report != nil {
		f.checkTest(f.body.Written[id].Terminator)
	}
}

func (f *flow) assign(assign *mir.Assign) {
	targets := f.within(&assign.Place)
	given := make([]fact, len(targets))
	for i, index := range targets {
		given[i] = f.arriving(assign, f.parts[index].steps[len(assign.Place.Steps):])
	}
	f.call(assign)
	mir.Visitor(func(place *mir.Place, access mir.Access, _ source.Span) {
		if access == mir.Moves {
			f.vacate(place)
		}
	}).Value(assign)
	for i, index := range targets {
		f.set(index, given[i])
	}
}

// vacate forgets a place. Taking a payload takes all of its union.
func (f *flow) vacate(place *mir.Place) {
	whole := *place
	if i := slices.IndexFunc(place.Steps, func(s mir.Step) bool { return s.Kind == mir.Payload }); i >= 0 && i == len(place.Steps)-1 {
		whole.Steps = place.Steps[:i]
	}
	for _, index := range f.within(&whole) {
		f.facts[index] = fact{}
	}
}

// arriving returns the fact of the part that steps lead to in an assigned value.
func (f *flow) arriving(assign *mir.Assign, steps []mir.Step) fact {
	var from *mir.Operand
	switch v := assign.Value.(type) {
	case *mir.Use:
		from = &v.Operand
	case *mir.Aggregate:
		if len(steps) == 0 || int(steps[0].Index) >= len(v.Parts) {
			return fact{}
		}
		from, steps = &v.Parts[steps[0].Index], steps[1:]
	case *mir.Variant:
		if len(steps) == 0 || steps[0].Index != int64(v.Index) {
			return fact{}
		}
		from, steps = v.Payload, steps[1:]
	case *mir.Zero:
		return fact{}
	default:
		return f.made(assign)
	}
	place := from.Place
	place.Steps = slices.Concat(place.Steps, steps)
	if indices := f.within(&place); len(indices) == 1 {
		return f.facts[indices[0]]
	}
	return fact{condition: fresh}
}
