package cfg

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// An operand that reads a place does so only in the statement that consumes it. That saves a copy,
// and is right as long as nothing evaluated in between can change the place.

// effects is what evaluating a node may change.
type effects uint8

const (
	changesMemory effects = 1 << iota // statics, and whatever references and raw pointers reach
	changesLocals

	changesAnything = changesMemory | changesLocals
)

// effectsOf looks at a bounded number of nodes, so that nested expressions stay linear.
func effectsOf(node typed.Node) effects {
	scan := effectScan{budget: 48}
	scan.node(node)
	return scan.found
}

type effectScan struct {
	budget int
	found  effects
}

func (s *effectScan) nodes(nodes ...typed.Node) {
	for _, node := range nodes {
		if s.found == changesAnything {
			return
		}
		s.node(node)
	}
}

func (s *effectScan) node(node typed.Node) {
	s.budget--
	if s.budget < 0 {
		s.found = changesAnything
		return
	}
	switch n := node.(type) {
	case nil, *typed.Constant, *typed.Zero, *typed.Variable, *typed.Global, *typed.Environment:
	case *typed.Copy:
		s.node(n.Place)
	case *typed.Field:
		s.node(n.Place)
	case *typed.Referent:
		s.node(n.Place)
	case *typed.Length:
		s.node(n.Place)
	case *typed.Element:
		s.nodes(n.Place, n.Index)
	case *typed.Binary:
		s.nodes(n.Left, n.Right)
	case *typed.Unary:
		s.node(n.Operand)
	case *typed.Retype:
		s.node(n.Operand)
	case *typed.RequireWithin:
		s.node(n.Operand)
	case *typed.Variant:
		s.node(n.Payload)
	case *typed.Struct:
		for _, field := range n.Fields {
			s.nodes(field.Value)
		}
	case *typed.Borrow:
		s.borrow(n)
		s.node(n.Place)
	case *typed.Subslice:
		s.borrow(n)
		s.nodes(n.Place, n.Low, n.High)
	case *typed.Intrinsic:
		if n.Operation > typed.Bitcast {
			s.found |= changesMemory
		}
		s.nodes(n.Arguments...)
	case *typed.Call:
		s.found |= changesMemory
		s.nodes(n.Arguments...)
	default:
		s.found = changesAnything
	}
}

func (s *effectScan) borrow(node typed.Node) {
	if mir.BorrowAccess(node.Info().Type) != mir.Shares {
		s.found = changesAnything
	}
}

// survives reports whether the value in a place is the same after code with the given effects.
func (b *builder) survives(place *mir.Place, later effects) bool {
	switch {
	case later == 0:
		return true
	case place.Static != nil:
		return !place.Static.Mutable && b.indirection(place) < 0 && isPlain(place.Type)
	case b.indirection(place) >= 0:
		return false
	}
	local := b.body.Locals[place.Local].Source
	if local == nil {
		return len(place.Steps) == 0 && !b.locals[place.Local].exposed
	}
	return later == changesMemory && (!local.Mutable && local.Name != "" || !b.locals[place.Local].exposed && b.knowsPast())
}

// knowsPast reports whether all the code that can run before the current point has been built.
func (b *builder) knowsPast() bool { return b.records == nil && !b.cleanup.IsValid() }

// operand evaluates a value that the next statement consumes.
func (b *builder) operand(node typed.Node) mir.Operand {
	operand := b.pending(node)
	b.handOver(&operand)
	return operand
}

// pending evaluates a value that may yet be abandoned.
func (b *builder) pending(node typed.Node) mir.Operand {
	base := node.Info()
	switch n := node.(type) {
	case *typed.Constant:
		return mir.Operand{Place: mir.Place{Type: n.Type}, Value: &n.Value, Span: n.Span}
	case *typed.Copy:
		if !typed.IsPlace(n.Place) {
			return b.pending(n.Place)
		}
		return copyOf(b.place(n.Place), n.Span)
	case *typed.Move:
		if !typed.IsPlace(n.Place) {
			return b.pending(n.Place)
		}
		place := b.place(n.Place)
		b.taken(&place, n.Place)
		return moveOf(place, n.Span)
	}
	if !isPlain(base.Type) {
		return moveOf(b.temporary(node), base.Span)
	}
	place := b.whole(b.newLocal(base.Type))
	b.evaluate(&place, node)
	return copyOf(place, base.Span)
}

// handOver notes that the next statement consumes an operand.
func (b *builder) handOver(operand *mir.Operand) {
	place := &operand.Place
	if operand.Kind != mir.Move || !place.IsWhole() || b.body.Locals[place.Local].Source != nil {
		return
	}
	b.consume(place.Local)
}

// spill reads an operand now, into a temporary.
func (b *builder) spill(operand mir.Operand) mir.Operand {
	if isPlain(operand.Type()) {
		return b.compute(operand.Type(), &mir.Use{Operand: operand}, operand.Span)
	}
	s := b.start(b.newLocal(operand.Type()))
	b.set(b.whole(s.local), operand)
	b.register(s)
	return moveOf(b.whole(s.local), operand.Span)
}

// simple makes a scalar fit to be read more than once: a constant, or a copy of a whole local.
func (b *builder) simple(operand mir.Operand) mir.Operand {
	if operand.Kind == mir.Constant || operand.Kind == mir.Copy && operand.Place.IsWhole() {
		return operand
	}
	return b.snapshot(operand)
}

// fixed makes a scalar fit to be read at any later time.
func (b *builder) fixed(operand mir.Operand) mir.Operand {
	if operand.Kind == mir.Constant || operand.Kind == mir.Copy && b.isFixed(&operand.Place) && b.body.Locals[operand.Place.Local].Source == nil {
		return operand
	}
	return b.snapshot(operand)
}

// snapshot copies the bits of a scalar to a temporary that is never destroyed. Only a type
// with a `free` can tell, and a temporary of such a type stays with its own cleanup.
func (b *builder) snapshot(operand mir.Operand) mir.Operand {
	if operand.Kind == mir.Move && operand.Type().NeedsCleanup() {
		operand = copyOf(b.spill(operand).Place, operand.Span)
	}
	return b.compute(operand.Type(), &mir.Use{Operand: operand}, operand.Span)
}

// pair evaluates the two operands of an operator.
func (b *builder) pair(first, second typed.Node) (left, right mir.Operand) {
	left = b.scalar(first)
	if left.Kind == mir.Copy && !b.survives(&left.Place, effectsOf(second)) {
		left = b.snapshot(left)
	}
	return left, b.scalar(second)
}

// scalar evaluates a value that is only looked at.
func (b *builder) scalar(node typed.Node) mir.Operand {
	operand := b.operand(node)
	if operand.Kind == mir.Move {
		return b.snapshot(operand)
	}
	return operand
}

// operands evaluates, from left to right, values that the next statement consumes together.
// A place that is moved stays where it is until then, and is reserved.
func (b *builder) operands(nodes []typed.Node) []mir.Operand {
	// Effects only accumulate toward the front, so the last node with each one tells it all.
	lastMemory, lastLocals := 0, 0
	for i := len(nodes) - 1; i > 0 && lastLocals == 0; i-- {
		found := effectsOf(nodes[i])
		if found != 0 {
			lastMemory = max(lastMemory, i)
		}
		if found&changesLocals != 0 {
			lastLocals = i
		}
	}
	operands := make([]mir.Operand, len(nodes))
	outer := len(b.reserved)
	for i, node := range nodes {
		var later effects
		if i < lastLocals {
			later = changesAnything
		} else if i < lastMemory {
			later = changesMemory
		}
		operand := &operands[i]
		*operand = b.pending(node)
		switch {
		case operand.Kind == mir.Copy && !b.survives(&operand.Place, later):
			*operand = b.spill(*operand)
		case operand.Kind == mir.Move && operand.Place.Static == nil && b.body.Locals[operand.Place.Local].Source != nil:
			b.reserved = append(b.reserved, operand)
			b.locals[operand.Place.Local].reserved++
		}
	}
	for _, operand := range b.reserved[outer:] {
		b.locals[operand.Place.Local].reserved--
	}
	b.reserved = b.reserved[:outer]
	for i := range operands {
		b.handOver(&operands[i])
	}
	return operands
}

// optional evaluates an operand that may be absent.
func (b *builder) optional(node typed.Node) *mir.Operand {
	if node == nil {
		return nil
	}
	if !hasValue(node.Info().Type) {
		b.evaluate(nil, node)
		return nil
	}
	operand := b.operand(node)
	return &operand
}
