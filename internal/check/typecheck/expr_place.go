package typecheck

import (
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// root is where a walk from a place toward its owner ends.
type root struct {
	node     typed.Node // a variable, a static, the environment or a temporary; or a reference that ends the walk
	indirect bool       // the walk passed an exclusive reference
	shared   bool       // it ended at a shared reference
}

// rootOf walks to what decides whether a place can be changed.
func rootOf(place typed.Node) root {
	indirect := false
	for {
		var inner typed.Node
		switch step := place.(type) {
		case *typed.Field:
			place = step.Place
			continue
		case *typed.Element:
			inner = step.Place
		case *typed.Referent:
			inner = step.Place
		default:
			return root{node: place, indirect: indirect}
		}
		if t := typeOf(inner).Carrier(); t.Kind != types.Array && !t.IsCollection() && !isGuardsReference(inner) {
			if !t.Mutable {
				return root{node: inner, indirect: true, shared: t.Kind != types.RawPointer}
			}
			indirect = true
		}
		place = inner
	}
}

// isSelf reports whether a node is the reference through which a method reaches its receiver.
func (b *body) isSelf(node typed.Node) bool {
	use, ok := node.(*typed.Variable)
	return ok && use.Local == b.receiver && b.kind != initFunc && !b.owner.selfByValue
}

// requireMutable checks that a place may be changed. Changing `self` or a capture decides the body's mode.
func (b *body) requireMutable(place typed.Node, span source.Span, action string) {
	b.requireAccess(rootOf(place), span, action)
	b.requireLendable(place, span)
	for whole := enclosingPlace(place); whole != nil; whole = enclosingPlace(whole) {
		b.requireUnconstrained(whole, span)
	}
}

// enclosingPlace returns the struct, array or collection that a place is stored in, or nil.
func enclosingPlace(place typed.Node) typed.Node {
	switch step := place.(type) {
	case *typed.Field:
		return step.Place
	case *typed.Element:
		if t := typeOf(step.Place); t.Is(types.Array) || t.IsCollection() {
			return step.Place
		}
	}
	return nil
}

// requireUnconstrained rejects a change to a part of a value that has contracts.
func (b *body) requireUnconstrained(whole typed.Node, span source.Span) {
	if t := typeOf(whole); len(b.contractsOf(t)) > 0 {
		b.errorf(diag.NotMutable, span, "`%s` has contracts, so it cannot be changed in place", t).Helpf("build a new value and convert it")
	}
}

// requireExclusive checks that the reference, slice or view in a place may be used to change what it refers to.
func (b *body) requireExclusive(holder typed.Node, span source.Span, action string) {
	from := root{node: holder, shared: true}
	if typeOf(holder).Carrier().Mutable {
		from = rootOf(holder)
		from.indirect = true
	}
	b.requireAccess(from, span, action)
}

// requireAccess checks that what a root leads to may be changed. The action completes "cannot ... this".
func (b *body) requireAccess(from root, span source.Span, action string) {
	switch {
	case isInvalid(from.node):
		return
	case b.isSelf(from.node):
		b.instance.mutates = true
		return
	case from.shared:
		d := b.errorf(diag.NotMutable, span, "cannot %s this: it is reached through a shared `ref`", action)
		if use, ok := from.node.(*typed.Variable); ok && use.Local.Name != "" {
			d.NoteAt(use.Local.Span, "`%s` would have to be a `ref mut`", use.Local.Name)
		}
		return
	}
	switch node := from.node.(type) {
	case *typed.Environment:
		b.closure.mutates = true
	case *typed.Variable:
		if node.Type.Kind == types.RawPointer && !from.indirect {
			b.forgetNonNull(node.Local, span)
		}
		if !from.indirect && !node.Local.Mutable {
			b.reportImmutable(node.Local.Name, node.Local.Span, span, action)
		}
	case *typed.Global:
		if !from.indirect && (!node.Static.Mutable || node.Type.Primitive() == types.ThreadKey) {
			b.reportImmutable(node.Static.Name, node.Static.Span, span, action)
		}
	default:
		if !from.indirect && b.propertyResults[node] {
			b.errorf(diag.NotMutable, span, "cannot %s the result of a property: it is only a copy", action)
		}
	}
}

func (b *body) reportImmutable(name string, declared, span source.Span, action string) {
	d := b.errorf(diag.NotMutable, span, "cannot %s `%s`: it is immutable", action, name).
		NoteAt(declared, "`%s` is declared here", name).Helpf("only a variable declared with `let mut` can change")
	if file := b.Files.File(declared.Start); file == b.file.syntax.Source && strings.HasSuffix(file.Text[:file.Offset(declared.Start)], "let ") {
		d.Insert(diag.ExplicitSafe, "declare `"+name+"` with `let mut`", declared.Start, "mut ")
	}
}

// peek returns the constant that a node is or holds, or nil.
func (b *body) peek(node typed.Node) *typed.Value {
	switch node := node.(type) {
	case *typed.Variable:
		if !node.Local.Mutable {
			if v := b.variableOf(node.Local); v != nil {
				return v.constant
			}
		}
	case *typed.Global:
		if b.inPredicate() { // which has its own arithmetic
			return nil
		}
		return b.knownValue(b.statics[node.Static])
	}
	return constantOf(node)
}

// value uses a node as a value, which copies a place.
func (b *body) value(node typed.Node) typed.Node {
	if !typed.IsPlace(node) {
		return node
	}
	t, span := typeOf(node), spanOf(node)
	if known := b.peek(node); known != nil {
		return constantNode(known, t, span)
	}
	switch {
	case b.isPack(t) && !b.inLibrary():
		return b.fail(diag.MisplacedExpression, span, "a variadic parameter can only be indexed, iterated or spread")
	case t.IsIncomplete():
		return b.fail(diag.InvalidForeign, span, "`%s` is incomplete, so it has no values", t)
	case !t.IsCopyable():
		d := b.errorf(diag.NotCopyable, span, "`%s` is move-only, so this cannot be copied", t)
		if t.Is(types.Function) && t.Carrier().Signature.Capability == ast.MutableCall {
			d.Note("copying a value whose written type is `mut fn` is not implemented yet")
		}
		if b.immovable(node) == "" {
			d.Helpf("move it with `<-`, or borrow it with `ref`")
		} else {
			d.Helpf("borrow it with `ref`")
		}
		return b.invalidOf(t, span)
	}
	if b.constantOf != nil {
		if global, ok := rootOf(node).node.(*typed.Global); ok && global.Static.Mutable {
			global.Initial = true
		}
	}
	return &typed.Copy{Base: at(span, t), Place: node}
}

// immovable says why nothing can be moved out of a place, or returns "".
func (b *body) immovable(place typed.Node) string {
	if isRegisterField(place) {
		return "it is some bits of a register"
	}
	for isPart := false; ; isPart = true {
		switch step := place.(type) {
		case *typed.Field:
			if t := ownerOfFree(typeOf(step.Place)); t != nil {
				return "`" + t.String() + "` has a `free`, so its fields stay with it"
			}
			place = step.Place
		case *typed.Element:
			return "it is an element"
		case *typed.Global:
			return "it is a static"
		case *typed.Referent:
			if isPart && b.isSelf(step.Place) {
				return ""
			}
			if isPart && isGuardsReference(step.Place) {
				return "moving a field out through a guard is not implemented yet"
			}
			return "it is reached through a reference"
		case *typed.Variable:
			if !isPart && step.Local.UnderConstruction {
				return "it is the value that `init` builds"
			}
			return ""
		default:
			return ""
		}
	}
}

// move takes the value out of a place.
func (b *body) move(place typed.Node, span source.Span) typed.Node {
	if !typed.IsPlace(place) {
		return place
	}
	if reason := b.immovable(place); reason != "" {
		b.errorf(diag.NotMovable, span, "cannot move this: %s", reason)
		return b.invalidOf(typeOf(place), span)
	}
	if b.isPack(typeOf(place)) {
		return b.value(place)
	}
	b.noteMove(place)
	return &typed.Move{Base: at(span, typeOf(place)), Place: place}
}

// noteMove records what giving up a movable place means for the body's mode and its constants.
func (b *body) noteMove(place typed.Node) {
	switch from := rootOf(place).node.(type) {
	case *typed.Environment:
		b.closure.note(place, false)
	case *typed.Variable:
		if b.isSelf(from) {
			b.instance.mutates, b.instance.takes = true, true
		} else if v := b.variableOf(from.Local); v != nil {
			v.constant, v.target = nil, nil // later uses must be seen by the ownership analysis
		}
	}
}

// consumed moves a place where that is possible, and otherwise copies it.
func (b *body) consumed(node typed.Node) typed.Node {
	if typed.IsPlace(node) && (b.immovable(node) != "" || b.isSelf(rootOf(node).node) && typeOf(node).IsCopyable()) {
		return b.value(node)
	}
	return b.move(node, spanOf(node))
}

// explicitMove checks the operand of `<-`.
func (b *body) explicitMove(expr ast.Expr, want *types.Type, span source.Span, temporaryAllowed bool) typed.Node {
	node := b.expr(expr, want)
	if !typed.IsPlace(node) && !isInvalid(node) && (!temporaryAllowed || b.propertyResults[node]) && !readsOutcome(node) {
		b.errorf(diag.NotAPlace, span, "`<-` moves from a variable or a field").Helpf("a temporary needs no `<-`")
	}
	return b.move(node, span)
}

func (b *body) dereference(expr *ast.Unary) typed.Node {
	node := b.unwrapped(b.expr(expr.Operand, nil))
	switch {
	case isInvalid(node):
		return b.invalid(expr.Span, node)
	case !typeOf(node).Is(types.Reference):
		return b.fail(diag.UndefinedOperator, expr.Span, "`*` needs a plain reference, not `%s`", typeOf(node))
	}
	return referent(node, expr.Span)
}

// reference checks `ref place` and `ref mut place`.
func (b *body) reference(expr *ast.Unary) typed.Node {
	if brackets, ok := unparenthesised(expr.Operand).(*ast.Brackets); ok && isSlicing(brackets) {
		return b.slicing(brackets, expr.Operator, false)
	}
	node := b.expr(expr.Operand, nil)
	if isInvalid(node) {
		return b.invalid(expr.Span, node)
	}
	if _, isBorrow := node.(*typed.Borrow); isBorrow || !typed.IsPlace(node) && !typeOf(node).IsReference() {
		b.errorf(diag.NotAPlace, expr.Span, "only a variable, a field or an element can be borrowed").Helpf("bind the value to a variable first")
		return b.invalid(expr.Span, node)
	}
	// Where a type parameter stands for a reference, that reference is the thing borrowed.
	switch t := typeOf(node); {
	case t.Kind == types.Parameter:
		b.borrowsParameter[expr.Span] = true
	case referentOrSelf(t).Kind == types.Struct && referentOrSelf(t).Collection() == types.GrowableArray && !b.borrowsParameter[expr.Span] && !b.inLibrary():
		return b.wholeSlice(through(node), expr.Operator == ast.RefMut, expr.Span)
	case !t.IsReference() || b.borrowsParameter[expr.Span]:
	case t.Kind == types.Reference:
		node = referent(node, spanOf(node))
	default:
		return b.reborrow(node, expr.Operator == ast.RefMut, expr.Span)
	}
	return b.borrowChecked(node, expr.Operator == ast.RefMut, expr.Span)
}

func (b *body) borrowChecked(place typed.Node, mutable bool, span source.Span) *typed.Borrow {
	if mutable {
		b.requireMutable(place, span, "mutably borrow")
	}
	b.checkAligned(place, span)
	result := b.borrow(place, mutable)
	result.Span = span
	return result
}

// reborrow borrows what a slice or a view refers to.
func (b *body) reborrow(holder typed.Node, mutable bool, span source.Span) *typed.Borrow {
	if mutable {
		b.requireExclusive(holder, span, "mutably borrow")
	}
	t := b.Types.Reference(typeOf(holder).Carrier().Element, mutable)
	if typeOf(holder).Is(types.Slice) {
		t = b.Types.Slice(typeOf(holder).Carrier().Element, mutable)
	}
	return &typed.Borrow{Base: at(span, t), Place: holder}
}

func (b *body) checkAligned(place typed.Node, span source.Span) {
	if isMisaligned(place) {
		b.errorf(diag.InvalidLayout, span, "`pack` may misalign this field, so it cannot be borrowed").Helpf("copy it to a variable first")
	}
}

// aligned copies a place that is only read, if it cannot be borrowed where it is.
func (b *body) aligned(node typed.Node) typed.Node {
	if isMisaligned(node) {
		return b.value(node)
	}
	return node
}

// isMisaligned reports whether `pack` may have put a place at an address that does not suit its type.
func isMisaligned(place typed.Node) bool {
	for part := place; part != nil; part = enclosingPlace(part) {
		if step, ok := part.(*typed.Field); ok {
			owner := typeOf(step.Place).Carrier().Shape()
			if owner.Pack > 0 && owner.FieldAlignment(owner.Fields[step.Index]) < typeOf(place).Layout().Alignment {
				return true
			}
		}
	}
	return false
}
