package typecheck

import (
	"math/big"
	"math/bits"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The collections are structs of the core, and their methods are written there. This file has
// what no library could say: how their types are spelled, and the forms that only they have.

// entryValueField is the field of a map's entry that follows the key.
const entryValueField = 1

// largestBound keeps the size of a bounded collection, and of its hash table, computable.
const largestBound = 1 << 30

// markCollections tells the core's collections from other structs, and gives them the names that programs use.
func (c *Checker) markCollections() {
	c.coreEntity("_Array").typeDecl.origin.Collection = types.GrowableArray
	for name, kind := range map[string]types.Collection{"List": types.List, "Set": types.Set, "Map": types.Map} {
		public := *c.coreEntity("_" + name)
		public.name = strings.ToLower(name)
		public.typeDecl.origin.Name, public.typeDecl.origin.Collection = public.name, kind
		c.core.scope[public.name] = &public
	}
}

func (c *Checker) growableArray(element *types.Type) *types.Type {
	return c.coreType("_Array", element, c.Types.Count(0))
}

// collectionType resolves the brackets after `list`, `set` or `map`.
func (e *env) collectionType(decl *typeDecl, group *ast.Brackets) *types.Type {
	needed := len(decl.params) - 1
	if n := len(group.Arguments); n != needed && n != needed+1 {
		e.errorf(diag.WrongTypeArguments, group.Span, "`%s` takes %s, and perhaps a capacity", decl.origin.Name, count(needed, "type argument"))
		return e.Types.Invalid
	}
	var arguments []*types.Type
	for _, argument := range group.Arguments[:needed] {
		arguments = append(arguments, e.valueType(argument))
	}
	if decl.origin.Collection != types.List {
		if part := unhashablePart(arguments[0]); part != nil {
			e.rejectKey(arguments[0], part, group.Arguments[0].Extent())
			return e.Types.Invalid
		}
	}
	bound := e.Types.Count(0)
	if len(group.Arguments) > needed {
		bound = e.bound(group.Arguments[needed])
	}
	return e.typeInstance(decl, append(arguments, bound))
}

func (e *env) bound(expr ast.Expr) *types.Type {
	n := e.constantInteger(expr, "the capacity of a collection")
	if n == nil {
		return e.Types.Invalid
	}
	if n.Sign() <= 0 || n.Cmp(big.NewInt(largestBound)) > 0 {
		e.errorf(diag.InvalidType, expr.Extent(), "the capacity of a collection is from 1 to %d, not %s", largestBound, n)
		return e.Types.Invalid
	}
	return e.Types.Count(n.Int64())
}

// unhashablePart returns what keeps a type from being a key, or nil. A type parameter is judged in each instance.
func unhashablePart(t *types.Type) *types.Type {
	return t.FindPart(func(part *types.Type) bool {
		switch carrier := part.Carrier(); carrier.Kind {
		case types.String, types.Invalid, types.Parameter, types.Array, types.Union:
			return false
		case types.Struct:
			return carrier.HasFree() || carrier.Shape().Overlaid
		default:
			return carrier.Stored() == nil
		}
	})
}

// rejectKey reports a key that is not hashable. The definition of a generic type's instance is otherwise
// silent, so there the error goes to where the instance is first written.
func (e *env) rejectKey(key, part *types.Type, span source.Span) {
	if e.owner == nil || len(e.owner.params) == 0 || e.isOpaque() || !e.defining[e.self()] {
		e.reportUnhashable(key, part, span)
		return
	}
	written, isWritten := e.firstWritten[e.self()]
	if !isWritten {
		written = span
	}
	e.fileEnv(e.file).reportUnhashable(key, part, written).NoteAt(span, "`%s` uses it as a key here", e.self())
}

func (e *env) reportUnhashable(key, part *types.Type, span source.Span) *diag.Diagnostic {
	d := e.errorf(diag.InvalidType, span, "`%s` is not hashable, so it cannot be a key", key)
	if part != key {
		d.Note("it contains `%s`", part)
	}
	return d.Note("a key is made of integers, `bool`, characters, strings and enums")
}

// storeInline turns the fields of a collection into those of a bounded one.
func (c *Checker) storeInline(bound int64, fields []types.Field) {
	u := c.Types
	if fields[types.ItemsField].Type == u.Invalid {
		return
	}
	fields[types.ItemsField].Type = u.Array(fields[types.ItemsField].Type.Element, bound)
	fields[types.CapacityField].Type = u.Array(u.Byte, 0)
	if len(fields) > types.SlotsField { // a power of two that leaves a quarter of the slots empty
		fields[types.SlotsField].Type = u.Array(u.Uint32, 1<<bits.Len64(uint64(bound+bound/3)))
	}
}

// emptyCollection is `list[T] {}` and its like.
func (b *body) emptyCollection(t *types.Type, expr *ast.Init) typed.Node {
	if len(expr.Items) > 0 {
		b.errorf(diag.InvalidLiteral, expr.Span, "the braces of `%s` are always empty", t).
			Note("literals of collections are not implemented yet").Helpf("add the elements one by one afterwards")
		return b.invalidOf(t, expr.Span)
	}
	return b.enforce(&typed.Zero{Base: at(expr.Span, t.Carrier())}, t, expr.Span)
}

// wholeSlice borrows all the elements of a collection.
func (b *body) wholeSlice(place typed.Node, mutable bool, span source.Span) *typed.Borrow {
	if mutable {
		b.requireMutable(place, span, "mutably borrow")
		b.requireUnconstrained(place, span)
	}
	b.checkAligned(place, span)
	return &typed.Borrow{Base: at(span, b.Types.Slice(typeOf(place).Item(), mutable)), Place: place}
}

// lookUp is the place `m[key]`.
func (b *body) lookUp(table typed.Node, expr *ast.Brackets) typed.Node {
	t, span := typeOf(table).Carrier(), bracketAt(expr)
	keyType := t.Arguments[0]
	key := b.expr(expr.Arguments[0], keyType)
	if typeOf(key) != keyType || keyType.IsCopyable() {
		key = b.coerce(key, keyType)
	}
	if isInvalid(key) || t.Item() == b.Types.Invalid {
		return b.invalid(expr.Span, table, key)
	}
	b.checkAligned(table, expr.Span)
	entry := &typed.Element{
		Base: at(expr.Span, t.Item()), Place: table, Index: b.borrow(key, forReading), At: span,
		Locate:  b.instantiate(b.coreEntity("_Locate").funcs[0], []*types.Type{t, keyType}, b.instance, span).Func,
		Failure: b.check(typed.ReasonBounds, "KeyError", "NotFound", span),
	}
	return field(entry, entryValueField, expr.Span)
}

// assignTarget resolves the left side of an assignment. Where the statement is `m[key] = value`,
// which inserts, it returns all of that instead.
func (b *body) assignTarget(statement *ast.Assign) (operand, typed.Node) {
	expr, isIndexed := unparenthesised(statement.Target).(*ast.Brackets)
	if !isIndexed || statement.Operator != ast.NoOperator || len(expr.Arguments) != 1 || isSlicing(expr) {
		return b.resolve(statement.Target, nil), nil
	}
	op := b.resolve(expr.Operand, nil)
	if op.kind != valueOperand && op.kind != propertyOperand {
		return b.bracketsOn(op, expr), nil
	}
	table := through(b.unwrapped(b.evaluated(op, nil)))
	if typeOf(table).Collection() != types.Map {
		return valueOf(b.index(table, expr)), nil
	}
	t := typeOf(table).Carrier()
	arguments := []typed.Node{b.initializer(expr.Arguments[0], t.Arguments[0]), b.assigned(statement, t.Arguments[1])}
	return operand{}, b.fallible(b.callMember(table, "_Put", arguments, statement.Span), "inserting in a map can fail")
}

// callMember calls a method of a collection that is neither generic nor overloaded.
func (b *body) callMember(receiver typed.Node, name string, arguments []typed.Node, span source.Span) typed.Node {
	t := typeOf(receiver).Carrier()
	return b.invoke(b.calleeOf(b.declOf(t).members[name].funcs[0], t.Arguments).plain(b.Checker), receiver, arguments, span)
}

// collectionCall checks the calls of methods that take more than a signature can say, and otherwise returns nil.
func (b *body) collectionCall(op operand, call *ast.Call) typed.Node {
	if op.node == nil || len(call.Arguments) != 1 || !typeOf(op.node).IsCollection() || len(op.callees) != 1 || !op.callees[0].decl.file.module.library {
		return nil
	}
	t := typeOf(op.node).Carrier()
	_, isSpread := call.Arguments[0].(*ast.Spread)
	segment, isRange := call.Arguments[0].(*ast.Range)
	switch {
	case op.label == "Append" && isRange && t.Collection() == types.GrowableArray:
		values, ok := b.rangeSegment(segment, t.Item())
		if !ok {
			return b.invalid(call.Span)
		}
		first := integer(0, t.Item(), segment.Span)
		if len(values) > 0 {
			first = values[0]
		}
		return b.callMember(op.node, "_AppendRange", []typed.Node{first, integer(int64(len(values)), b.Types.Uint, segment.Span)}, call.Span)
	case op.label == "Remove" && !isSpread && t.Arguments[0].IsCopyable():
		// The argument is copied, so it may be one of the collection's own elements.
		wanted := b.expr(call.Arguments[0], t.Arguments[0])
		if typeOf(wanted) != t.Arguments[0] {
			wanted = through(wanted)
		}
		return b.callMember(op.node, "Remove", []typed.Node{b.borrow(b.coerce(wanted, t.Arguments[0]), forReading)}, call.Span)
	}
	return nil
}

// repeated is `fill(value, count)`.
func (b *body) repeated(call *ast.Call, want *types.Type) typed.Node {
	var result typed.Node
	if want.Is(types.String) {
		fragment := b.inferred(call.Arguments[0])
		if kind := typeOf(fragment).Kind; kind != types.String && kind != types.Rune && kind != types.Char && !isInvalid(fragment) {
			return b.fail(diag.TypeMismatch, spanOf(fragment), "a text is filled with a `string`, a `rune` or a `char`, not `%s`", typeOf(fragment))
		}
		result = b.callFilling("_FilledText", fragment, call)
	} else if element := b.initializer(call.Arguments[0], want.Item()); want.Item().IsCopyable() {
		result = b.callFilling("_FilledArray", element, call)
	} else {
		return b.fail(diag.NotCopyable, call.Span, "`fill` copies its value, and `%s` is move-only", want.Item())
	}
	if isInvalid(result) {
		return result
	}
	return b.enforce(b.fallible(result, "`fill` with a count can fail"), want, call.Span)
}

func (b *body) callFilling(name string, value typed.Node, call *ast.Call) typed.Node {
	times := b.initializer(call.Arguments[1], b.Types.Uint)
	if isInvalid(value) {
		return b.invalid(call.Span, value, times)
	}
	return b.callCore(name, call.Span, []*types.Type{typeOf(value)}, value, times)
}
