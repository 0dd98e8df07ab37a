package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/contract"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func (e *env) hasDefault(t *types.Type) bool { return e.defaultValue(t, source.Span{}) != nil }

// requireDefault is defaultValue, with an error that says why the default is needed.
func (e *env) requireDefault(t *types.Type, span source.Span, need string) typed.Node {
	if value := e.defaultValue(t, span); value != nil {
		return value
	}
	e.errorf(diag.NoDefaultValue, span, "%s, and `%s` has no default value", need, t)
	return &typed.Invalid{Base: at(span, t)}
}

// defaultValue returns the default of a type, or nil if it has none.
func (e *env) defaultValue(t *types.Type, span source.Span) typed.Node {
	base := at(span, t)
	switch t.Kind {
	case types.Invalid:
		return &typed.Invalid{Base: base}
	case types.Bool, types.Integer, types.Char, types.Rune, types.RawPointer, types.Register:
		return &typed.Constant{Base: base, Value: typed.Value{Integer: new(big.Int)}}
	case types.Float, types.String:
		return &typed.Constant{Base: base}
	case types.Decimal:
		return constantNode(fold.Decimal(new(big.Int), 0), t, span)
	case types.Enum:
		return e.enumDefault(t, span)
	case types.Named:
		if isCBool(t) {
			return integer(0, t, span)
		}
		if e.isQuantity(t) {
			return retype(e.defaultValue(t.Carrier(), span), t)
		}
		return e.namedDefault(t, span)
	case types.Array, types.Struct, types.Union:
		if t.IsExtern() {
			return nil
		}
		if e.zeroDefaults[t] || t.IsCollection() {
			return &typed.Zero{Base: base}
		}
		e.checkContainment(t)
		value := e.compositeDefault(t, span)
		e.zeroDefaults[t] = isZero(value)
		return value
	default:
		return nil
	}
}

func isZero(node typed.Node) bool {
	switch node := node.(type) {
	case *typed.Zero:
		return true
	case *typed.Constant:
		return node.IsZero()
	case *typed.Retype:
		return isZero(node.Operand)
	}
	return false
}

func (e *env) compositeDefault(t *types.Type, span source.Span) typed.Node {
	base := at(span, t)
	switch t.Kind {
	case types.Array:
		element := e.defaultValue(t.Element, span)
		if t.Length == 0 || isZero(element) {
			return &typed.Zero{Base: base}
		}
		if element == nil {
			return nil
		}
		return &typed.Repeat{Base: base, Element: element}
	case types.Union:
		return e.unionDefault(t, span)
	default:
	}
	defer e.openDefault(t, span)()
	result, zero := &typed.Struct{Base: base}, true
	for i := range t.Fields() {
		value := e.fieldDefault(t, i, span)
		if value == nil {
			return nil
		}
		zero = zero && isZero(value)
		result.Fields = append(result.Fields, typed.FieldValue{Index: i, Value: value})
	}
	if zero {
		return &typed.Zero{Base: base}
	}
	return result
}

// fieldDefault is the value that a field has when a literal leaves it out, or nil.
func (e *env) fieldDefault(t *types.Type, index int, span source.Span) typed.Node {
	if e.isSealed(t) {
		return nil
	}
	if decl := e.declOf(t); decl != nil && index >= decl.declaredFields {
		return e.initialValue(e.staticOf(decl.extraFields[index-decl.declaredFields], t.Arguments), span)
	}
	if field := t.Fields()[index]; field.Name == "Storage" && isCoreDecl(e.declOf(t), "ThreadConfig") {
		return &typed.Variant{Base: at(span, field.Type), Index: types.Err}
	}
	return e.defaultValue(t.Fields()[index].Type, span)
}

func (e *env) unionDefault(t *types.Type, span source.Span) typed.Node {
	decl := e.declOf(t)
	if decl == nil || len(t.Variants()) == 0 {
		return nil
	}
	for i, variant := range decl.syntax.Definition.(*ast.UnionDef).Variants {
		if !variant.Default {
			continue
		}
		result := &typed.Variant{Base: at(span, t), Index: i}
		if payload := t.Variants()[i].Payload; payload != nil {
			result.Payload = e.defaultValue(payload, span)
			if result.Payload == nil {
				return nil
			}
		}
		if i == 0 && (result.Payload == nil || isZero(result.Payload)) {
			return &typed.Zero{Base: result.Base}
		}
		return result
	}
	return nil
}

func (e *env) enumDefault(t *types.Type, span source.Span) typed.Node {
	index := 0
	for i, member := range e.declOf(t).syntax.Definition.(*ast.EnumDef).Members {
		if member.Default {
			index = i
		}
	}
	return e.enumMember(t, index, span)
}

func (e *env) enumMember(t *types.Type, index int, span source.Span) typed.Node {
	members := t.Carrier().Shape().Members
	if pending := e.enums[t.Carrier()]; index >= len(members) || pending != nil && !pending.resolve(index) {
		return &typed.Invalid{Base: at(span, t)}
	}
	return bigInteger(members[index].Value, t, span)
}

func (e *env) namedDefault(t *types.Type, span source.Span) typed.Node {
	carrier, contracts := t.Carrier(), e.contractsOf(t)
	if written := e.writtenDefault(t); written != nil {
		return e.initialValue(written, span)
	}
	constant := func(value *typed.Value) typed.Node { return constantNode(value, t, span) }
	if info := e.named[t]; info != nil {
		for _, c := range contracts[info.own:] {
			if len(c.Composites) > 0 {
				return retype(e.initialValue(e.statics[c.Composites[0]], span), t)
			}
			if c.Kind == contract.In {
				return constant(c.Entries[0])
			}
		}
	}
	if carrier == e.Types.Invalid {
		return &typed.Invalid{Base: at(span, t)}
	}
	if carrier.IsCollection() && !contracts.AdmitsEmpty() {
		return nil
	}
	inherited := e.defaultValue(t.Shape().Base, span)
	if inherited != nil && constantOf(inherited) == nil && isConstantType(carrier) && len(contracts) > len(e.contractsOf(t.Shape().Base)) {
		inherited = e.defaultOfMoveOnly(t.Shape().Base, span)
	}
	if known, ok := inherited.(*typed.Constant); ok {
		if contracts.Broken(&known.Value, carrier) == nil {
			return constant(&known.Value)
		}
	} else if inherited != nil && !contracts.ForbidsRepeats(carrier) {
		return retype(inherited, t)
	}
	if isNumber(carrier) {
		if nearest := contracts.NearestToZero(carrier); len(nearest) == 1 {
			return constant(nearest[0])
		}
	}
	return nil
}

// writtenDefault returns the constant that holds a named type's `default`, if it has one.
func (e *env) writtenDefault(t *types.Type) *static {
	decl, info := e.declOf(t), e.named[t]
	expr := decl.syntax.Definition.(*ast.NamedDef).Default
	if expr == nil || info == nil {
		return nil
	}
	if info.written == nil {
		info.written = e.typeEnv(decl, t.Arguments).newStatic(ast.Name{Span: expr.Extent(), Text: t.String() + ".default"}, false)
		info.written.Type, info.written.value, info.written.converts = t, expr, true
	}
	return info.written
}

// defaultOfMoveOnly returns the `default` of a move-only named type as a constant of its carrier, or nil if it is not one.
func (e *env) defaultOfMoveOnly(t *types.Type, span source.Span) typed.Node {
	for ; t.Kind == types.Named && e.declOf(t) != nil; t = t.Shape().Base {
		if written := e.writtenDefault(t); written != nil {
			if value := written.env.silent().constant(written.value, e.plainQuantity(t), nil); value != nil {
				return constantNode(value, t.Carrier(), span)
			}
			break
		}
	}
	return nil
}

func (e *env) checkDefault(t *types.Type) {
	if written := e.writtenDefault(t); written != nil {
		e.evaluate(written)
	}
}
