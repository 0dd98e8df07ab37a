package typecheck

import (
	"math"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// literalClass says which types an untyped expression can be shaped to. Of two, the later one prevails.
type literalClass uint8

const (
	notLiteral literalClass = iota
	wholeLiteral
	fractionLiteral
	signedLiteral
	unsignedLiteral
	floatLiteral
	decimalLiteral
	characterLiteral // 'a'
	charLiteral      // 65t
	runeLiteral      // 65r
)

// literal describes an expression that has no type of its own. It is not pure if a shift in it has a typed count.
type literal struct {
	class literalClass
	pure  bool
}

// isExactWhole reports whether the expression is a whole number that exactInteger can compute.
func (l literal) isExactWhole() bool { return l.class == wholeLiteral && l.pure }

// widestShift keeps exact arithmetic on literals from exhausting memory.
const widestShift = 1 << 12

// The values of meetContracts.
const ignoringContracts, meetingContracts = false, true

func (e *env) literalOf(expr ast.Expr) literal {
	switch expr := e.substituted(expr).(type) {
	case *ast.Number:
		return literal{class: numberClass(expr), pure: true}
	case *ast.Character:
		return literal{class: characterLiteral, pure: true}
	case *ast.Paren:
		return e.literalOf(expr.Operand)
	case *ast.Unary:
		if expr.Operator == ast.Add || expr.Operator == ast.Subtract || expr.Operator == ast.Complement {
			if operand := e.literalOf(expr.Operand); operand.class < characterLiteral {
				return operand
			}
		}
	case *ast.Binary:
		if expr.Operator.IsArithmetic() {
			return e.binaryLiteral(expr)
		}
	case *ast.CompilerCall:
		if len(expr.Path) == 2 && expr.Path[1].Text == "Bits" && e.inLibrary() {
			return literal{class: wholeLiteral, pure: true}
		}
	}
	return literal{}
}

func (e *env) binaryLiteral(expr *ast.Binary) literal {
	right := e.literalOf(expr.Right)
	if right.class == notLiteral && !expr.Operator.IsShift() {
		return literal{}
	}
	// Each operator of a long chain asks about all that lies to its left.
	_, isChain := expr.Left.(*ast.Binary)
	if known, ok := e.literals[expr]; ok {
		return known
	}
	result := e.literalOf(expr.Left)
	switch {
	case result.class == notLiteral || max(result.class, right.class) >= characterLiteral:
		result = literal{}
	case expr.Operator.IsShift():
		result.pure = result.pure && right.pure
	default:
		result = literal{class: max(result.class, right.class), pure: result.pure && right.pure}
	}
	if isChain {
		e.literals[expr] = result
	}
	return result
}

func numberClass(number *ast.Number) literalClass {
	switch number.Suffix {
	case 'i':
		return signedLiteral
	case 'u':
		return unsignedLiteral
	case 'g':
		return floatLiteral
	case 'm':
		return decimalLiteral
	case 't':
		return charLiteral
	case 'r':
		return runeLiteral
	}
	if number.Real {
		return fractionLiteral
	}
	return wholeLiteral
}

func (c literalClass) suits(t *types.Type) bool {
	switch carrier := t.Carrier(); carrier.Kind {
	case types.Integer:
		isCChar := carrier.Foreign && carrier.Bits == 8
		return c == wholeLiteral || c == characterLiteral && isCChar || c == signedLiteral && carrier.Signed || c == unsignedLiteral && !carrier.Signed
	case types.Float:
		return c == wholeLiteral || c == fractionLiteral || c == floatLiteral
	case types.Decimal:
		return c == wholeLiteral || c == fractionLiteral || c == decimalLiteral
	case types.Char:
		return c == characterLiteral || c == charLiteral
	case types.Rune:
		return c == characterLiteral || c == runeLiteral
	default:
		return false
	}
}

// defaultType is the type that a literal has where nothing is expected of it.
func (c literalClass) defaultType(u *types.Universe) *types.Type {
	return [...]*types.Type{
		notLiteral: u.Invalid, wholeLiteral: u.Int, fractionLiteral: u.Decimal,
		signedLiteral: u.Int, unsignedLiteral: u.Uint, floatLiteral: u.Float, decimalLiteral: u.Decimal,
		characterLiteral: u.Rune, charLiteral: u.Char, runeLiteral: u.Rune,
	}[c]
}

// literal shapes an untyped expression to the wanted type if it can be, and otherwise to its default.
// An operand of an operator need not meet contracts.
func (b *body) literal(expr ast.Expr, info literal, want *types.Type, meetContracts bool) typed.Node {
	t := info.class.defaultType(b.Types)
	if want != nil && want.Is(types.Invalid) {
		return b.invalid(expr.Extent())
	}
	if want != nil && info.class.suits(referentOrSelf(want)) {
		t = referentOrSelf(want)
	}
	node := b.shape(expr, info, t.Carrier())
	value := constantOf(node)
	switch {
	case isInvalid(node):
		return node
	case !meetContracts:
	case value == nil:
		return b.enforce(node, t, expr.Extent())
	case !b.checkContracts(value, t, expr.Extent()):
		return b.invalid(expr.Extent())
	}
	return retype(node, t)
}

func (b *body) shape(expr ast.Expr, info literal, t *types.Type) typed.Node {
	span := expr.Extent()
	if t.Stored() != nil && info.pure {
		value := b.exactInteger(expr, t)
		switch {
		case value == nil:
			return b.invalid(span)
		case !fold.Fits(value, t):
			low, high := t.Bounds()
			return b.fail(diag.LiteralDoesNotFit, span, "%s does not fit `%s`, which holds %s to %s", fold.Abbreviate(value), t, low, high)
		}
		if _, isOperation := unparenthesised(expr).(*ast.Binary); isOperation {
			b.provenCheck("ArithmeticError")
		}
		return bigInteger(value, t, span)
	}
	if number, negative := b.signedParameter(expr); number != nil && t.Kind == types.Float {
		return b.shapeFloat(number, negative, t, span)
	} else if number != nil && t.Kind == types.Decimal {
		return b.shapeDecimal(number, negative, t, span)
	}
	return b.compound(b.substituted(unparenthesised(expr)), t)
}

func (b *body) shapeFloat(number *ast.Number, negative bool, t *types.Type, span source.Span) typed.Node {
	exact := fold.Literal(number)
	value, _ := exact.Float64()
	if t.Bits == 32 {
		narrow, _ := exact.Float32()
		value = float64(narrow)
	}
	if math.IsInf(value, 0) {
		return b.fail(diag.LiteralDoesNotFit, span, "this number is too large for `%s`", t)
	}
	if negative {
		value = -value
	}
	return &typed.Constant{Base: at(span, t), Value: typed.Value{Float: value}}
}

// shapeSimple gives a string or bool literal the named type that is wanted of it.
func (b *body) shapeSimple(node typed.Node, want *types.Type) typed.Node {
	if want == nil || referentOrSelf(want).Carrier() != typeOf(node) {
		return node
	}
	if !b.checkContracts(constantOf(node), referentOrSelf(want), spanOf(node)) {
		return b.invalid(spanOf(node))
	}
	return retype(node, referentOrSelf(want))
}

// exactInteger computes a pure literal expression without bounds; it is nil after an error.
// Only `~` depends on the type.
func (e *env) exactInteger(expr ast.Expr, t *types.Type) *big.Int {
	switch expr := e.substituted(unparenthesised(expr)).(type) {
	case *ast.Number:
		if !numberClass(expr).suits(t) {
			e.errorf(diag.TypeMismatch, expr.Span, "this literal cannot be a `%s`", t)
			return nil
		}
		return expr.Digits
	case *ast.Character:
		return big.NewInt(int64(expr.Value))
	case *ast.CompilerCall:
		return big.NewInt(int64(e.enclosing.typeOrTypeOf(expr.Arguments[0]).Carrier().Bits))
	case *ast.Unary:
		if operand := e.exactInteger(expr.Operand, t); operand != nil {
			return fold.Unary(expr.Operator, operand, t)
		}
	case *ast.Binary:
		return e.exactBinary(expr, t)
	}
	return nil
}

func (e *env) exactBinary(expr *ast.Binary, t *types.Type) *big.Int {
	rightType := t
	if expr.Operator.IsShift() {
		rightType = e.Types.Int
		if e.literalOf(expr.Right).class == unsignedLiteral {
			rightType = e.Types.Uint
		}
	}
	left, right := e.exactInteger(expr.Left, t), e.exactInteger(expr.Right, rightType)
	switch {
	case left == nil || right == nil:
	case expr.Operator.IsDivision() && right.Sign() == 0:
		e.errorf(diag.ConstantFailure, expr.OperatorAt, "division by zero")
	case expr.Operator.IsShift() && (right.Sign() < 0 || right.Cmp(big.NewInt(widestShift)) > 0):
		e.errorf(diag.ConstantFailure, expr.OperatorAt, "cannot shift by %s", fold.Abbreviate(right))
	case left.BitLen()+right.BitLen() > 16*widestShift:
		e.errorf(diag.LiteralDoesNotFit, expr.Span, "this number is too large")
	default:
		return fold.Integers(expr.Operator, left, right)
	}
	return nil
}

// defaultTypeOf returns the type that an untyped expression has without context, or nil if it has none.
func (b *body) defaultTypeOf(expr ast.Expr) *types.Type {
	if class := b.literalOf(expr).class; class != notLiteral {
		return class.defaultType(b.Types)
	}
	if literal, ok := quantityLiteralOf(expr); ok {
		return b.silent().literalType(literal, nil)
	}
	if payload := somePayload(expr); payload != nil {
		if t := b.defaultTypeOf(payload); t != nil {
			return b.coreType("Option", t)
		}
	}
	switch expr := b.substituted(unparenthesised(expr)).(type) {
	case *ast.String:
		return b.Types.String
	case *ast.Bool:
		return b.Types.Bool
	case *ast.Array:
		if len(expr.Elements) == 0 {
			return nil
		}
		if t := b.defaultTypeOf(expr.Elements[0]); t != nil {
			return b.Types.Array(t, int64(len(expr.Elements)))
		}
	}
	return nil
}
