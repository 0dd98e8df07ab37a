package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

// enumDefinition gives the members of an enum their values, each on first use, as they may name one another.
type enumDefinition struct {
	*env
	syntax    []ast.EnumMember
	shape     *types.Shape
	valueType *types.Type
	exprs     []ast.Expr // a member without one repeats the one before
	states    []progress
	indices   map[string]*big.Int
}

func (e *env) defineEnum(t *types.Type, definition *ast.EnumDef, shape *types.Shape) {
	count := len(definition.Members)
	d := &enumDefinition{
		env: e, syntax: definition.Members, shape: shape, valueType: e.enumBase(definition, shape),
		exprs: make([]ast.Expr, count), states: make([]progress, count), indices: map[string]*big.Int{},
	}
	shape.Members = make([]types.Member, count)
	defaults := 0
	for i, member := range definition.Members {
		shape.Members[i] = types.Member{Name: member.Name.Text, Value: big.NewInt(int64(i))}
		d.exprs[i] = member.Value
		if member.Value == nil && i > 0 {
			d.exprs[i] = d.exprs[i-1]
		}
		if member.Default {
			defaults++
			if defaults > 1 {
				e.errorf(diag.InvalidDeclaration, member.Name.Span, "only one member can be the default")
			}
		}
	}
	e.enums[t] = d
	for i := range count {
		d.resolve(i)
	}
	delete(e.enums, t)
}

// resolve reports whether a member has its value, which it lacks only if that needs itself.
func (d *enumDefinition) resolve(index int) bool {
	member, syntax := &d.shape.Members[index], d.syntax[index]
	if d.states[index] == inProgress {
		d.errorf(diag.NotConstant, syntax.Name.Span, "`%s` needs its own value", member.Name)
		return false
	}
	if d.states[index] == finished {
		return true
	}
	d.states[index] = inProgress
	switch {
	case !d.shape.IsText:
		d.numberMember(member, syntax, d.exprs[index], d.valueType, d.shape)
	case syntax.Value == nil:
		d.errorf(diag.InvalidDeclaration, syntax.Name.Span, "each member of a string enum needs a value")
	default:
		if value := d.constant(syntax.Value, d.valueType, nil); value != nil {
			if d.indices[value.Text] == nil {
				d.indices[value.Text] = big.NewInt(int64(len(d.indices)))
			}
			member.Text, member.Value = value.Text, d.indices[value.Text]
		}
	}
	d.states[index] = finished
	return true
}

// numberMember gives a member its value. On entry that is its position.
func (e *env) numberMember(member *types.Member, syntax ast.EnumMember, expr ast.Expr, base *types.Type, shape *types.Shape) {
	if base == e.Types.Invalid {
		return
	}
	position := member.Value
	if expr != nil {
		// A repeated expression fails at the member that repeats it.
		home := e
		if syntax.Value == nil {
			home = e.silent()
		}
		value := home.constant(expr, base, position)
		if value == nil && syntax.Value == nil && e.silent().constant(expr, base, new(big.Int).Sub(position, big.NewInt(1))) != nil {
			e.errorf(diag.LiteralDoesNotFit, syntax.Name.Span, "`%s` repeats `%s`, which does not fit `%s` here", member.Name, e.spell(expr), base)
		}
		if value == nil {
			return
		}
		member.Value = value.Integer
	}
	if !fold.Fits(member.Value, base) || shape.OpenBits > 0 && member.Value.BitLen() > shape.OpenBits {
		e.errorf(diag.LiteralDoesNotFit, syntax.Name.Span, "the value %s of `%s` does not fit the enum's base", member.Value, member.Name)
		member.Value = new(big.Int)
	}
}

// enumBase sets how an enum is stored, and returns the type of its members' values.
func (e *env) enumBase(definition *ast.EnumDef, shape *types.Shape) *types.Type {
	u := e.Types
	shape.Base = u.Int
	if e.owner.origin.Extern {
		shape.Base, shape.OpenBits = e.cScalar("int"), 32
		if definition.Base != nil {
			e.errorf(diag.InvalidForeign, definition.Base.Extent(), "a C enum is always a `c::int`")
		}
		return shape.Base
	}
	if definition.Base == nil {
		return u.Int
	}
	if width, isBits := bitWidthSyntax(definition.Base); isBits {
		shape.OpenBits = e.bitWidth(width, 256)
		if shape.OpenBits == 0 {
			return u.Invalid
		}
		shape.Base = u.Integer(shape.OpenBits, false)
		return shape.Base
	}
	base := e.valueType(definition.Base)
	switch base.Kind {
	case types.Integer:
		shape.Base = base
	case types.String:
		shape.Base, shape.IsText = u.Integer(big.NewInt(int64(len(definition.Members)-1)).BitLen(), false), true
	case types.Invalid:
	case types.Parameter:
		e.notImplemented(definition.Base.Extent(), "an enum base that depends on a type parameter is")
		return u.Invalid
	default:
		e.errorf(diag.InvalidType, definition.Base.Extent(), "the base of an enum is an integer type, `string` or `bit[N]`")
		return u.Invalid
	}
	return base
}

// bitWidth evaluates the N of `bit[N]`; it is 0 after an error.
func (e *env) bitWidth(expr ast.Expr, most int) int {
	if expr == nil {
		return 1
	}
	width := e.constantInteger(expr, "a width in bits")
	switch {
	case width == nil:
	case width.Sign() <= 0 || width.Cmp(big.NewInt(int64(most))) > 0:
		e.errorf(diag.InvalidType, expr.Extent(), "the width must be from 1 to %d, not %s", most, width)
	default:
		return int(width.Int64())
	}
	return 0
}
