package typecheck

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Predicates are evaluated on their syntax, as the typed tree has already fitted numbers to the target.

type factKind uint8

const (
	pendingFact factKind = iota
	truthFact
	numberFact
	memberFact
	structFact
)

// A fact is the value of an expression in a predicate.
type fact struct {
	kind   factKind
	number *big.Int    // 0 or 1 for a truth
	typ    *types.Type // if it is known

	literal *ast.Init // of a struct, and where that is written
	home    *env

	reason string // why it is pending, and where
	at     source.Span
}

func truth(holds bool) fact {
	if holds {
		return fact{kind: truthFact, number: big.NewInt(1)}
	}
	return fact{kind: truthFact, number: new(big.Int)}
}

func (f fact) holds() bool { return f.number.Sign() != 0 }

func pending(where ast.Node, format string, args ...any) fact {
	return fact{reason: fmt.Sprintf(format, args...), at: where.Extent()}
}

func (f fact) String() string {
	switch f.kind {
	case truthFact:
		return fmt.Sprint(f.holds())
	case numberFact:
		return f.number.String()
	case memberFact:
		members := f.typ.Carrier().Shape().Members
		return f.typ.String() + "." + members[slices.IndexFunc(members, func(m types.Member) bool { return m.Value.Cmp(f.number) == 0 })].Name
	default:
		return "pending"
	}
}

// namedFact is a value that a predicate can rest on, with those that it rests on itself.
type namedFact struct {
	fact
	name   string
	module *module // nil for a parameter
	uses   []*namedFact
}

// dependencies spells all that a fact rests on, as one module would name it.
func (n *namedFact) dependencies(from *module) map[string]string {
	values, seen := map[string]string{}, map[*namedFact]bool{n: true}
	for queue := []*namedFact{n}; len(queue) > 0; queue = queue[1:] {
		for _, used := range queue[0].uses {
			if seen[used] {
				continue
			}
			name := used.name
			seen[used], queue = true, append(queue, used)
			if used.module != nil && used.module != from {
				name = used.module.name + "." + name
			}
			if used.kind != structFact {
				values[name] = used.String()
			}
		}
	}
	return values
}

type decider struct {
	*Checker
	predicate *predicate
	isReached func(*typed.Static) bool
	known     map[*static]*namedFact
	user      *namedFact // the one being evaluated
}

// widestFact bounds the bits of a number, so that deciding always ends soon.
const widestFact = 1 << 16

// named evaluates an immutable static or a predicate, once.
func (d *decider) named(s *static) *namedFact {
	if n := d.known[s]; n != nil {
		return n
	}
	n := &namedFact{name: s.Name, module: s.env.file.module, fact: pending(s.Span, "`%s` depends on itself", s.Name)}
	d.known[s] = n
	if d.hardware.predicateOf[s.Static] == nil {
		d.checkInitializer(s)
	}
	switch {
	case s.failed:
		n.fact = pending(s.Span, "`%s` has errors", s.Name)
	case s.Mutable:
		n.fact = pending(s.Span, "`%s` is mutable", s.Name)
	case s.env.owner != nil || s.value == nil:
		n.fact = pending(s.Span, "`%s` is not a module-level value", s.Name)
	case s.Type.Is(types.Struct) && d.isReached(s.Static):
		n.fact = pending(s.Span, "run-time code reaches the struct `%s`", s.Name)
	default:
		d.define(n, s.env, s.value, s.Type)
	}
	return n
}

func (d *decider) define(n *namedFact, home *env, expr ast.Expr, t *types.Type) {
	outer := d.user
	d.user = n
	n.fact = d.evaluate(home, expr)
	d.user = outer
	if n.kind == numberFact && !t.Is(types.Integer) {
		n.fact = pending(expr, "`%s` is a `%s`, and not an integer", n.name, t)
	}
	n.typ = t
}

func (d *decider) use(n *namedFact) *namedFact {
	d.user.uses = append(d.user.uses, n)
	return n
}

func (d *decider) evaluate(e *env, expr ast.Expr) fact {
	if literal := e.substituted(expr); literal != expr {
		return d.use(&namedFact{name: d.spell(expr), fact: d.evaluate(e, literal)}).fact
	}
	switch expr := expr.(type) {
	case *ast.Paren:
		return d.evaluate(e, expr.Operand)
	case *ast.Bool:
		return truth(expr.Value)
	case *ast.Number:
		if class := numberClass(expr); !expr.Real && expr.Exponent == 0 && (class == wholeLiteral || class.defaultType(d.Types).Kind == types.Integer) {
			return fact{kind: numberFact, number: expr.Digits}
		}
	case *ast.Name, *ast.Member:
		return d.path(e, expr)
	case *ast.Unary:
		return d.unary(e, expr)
	case *ast.Binary:
		return d.binary(e, expr)
	case *ast.Match:
		return d.match(e, expr)
	case *ast.Init:
		return fact{kind: structFact, literal: expr, home: e}
	case *ast.Call:
		return pending(expr, "`%s` is a call or a conversion", d.spell(expr))
	}
	return d.outside(expr)
}

func (d *decider) outside(expr ast.Expr) fact {
	return pending(expr, "`%s` is outside what predicates decide", d.spell(expr))
}

// path evaluates a name, an enum's member or a field.
func (d *decider) path(e *env, expr ast.Expr) fact {
	node := d.predicate.conditionBody(e).expr(expr, nil)
	if value, t := constantOf(node), typeOf(node); value != nil && t.Is(types.Enum) {
		return fact{kind: memberFact, number: value.Integer, typ: t}
	}
	if n := d.place(node); n != nil {
		return n.fact
	}
	return d.outside(expr)
}

// place evaluates a static or a field of one. It is nil for any other node.
func (d *decider) place(node typed.Node) *namedFact {
	switch node := node.(type) {
	case *typed.Global:
		return d.use(d.named(d.statics[node.Static]))
	case *typed.Field:
		whole := d.place(node.Place)
		switch {
		case whole == nil || whole.kind == pendingFact:
			return whole
		case whole.kind != structFact || !typeOf(node.Place).Is(types.Struct):
			return nil
		}
		return d.use(d.field(whole, typeOf(node.Place), node.Index))
	}
	return nil
}

func (d *decider) field(whole *namedFact, t *types.Type, index int) *namedFact {
	stored := t.Fields()[index]
	n := &namedFact{name: whole.name + "." + stored.Name, module: whole.module, fact: d.outside(whole.literal)}
	items := whole.literal.Items
	if at := slices.IndexFunc(items, func(item ast.Item) bool { return item.Name.Text == stored.Name }); at >= 0 {
		d.define(n, whole.home, items[at].Value, stored.Type)
		return n
	}
	value := constantOf(whole.home.fieldDefault(t.Carrier(), index, whole.literal.Span))
	kind := map[types.Kind]factKind{types.Bool: truthFact, types.Integer: numberFact, types.Enum: memberFact}[stored.Type.Carrier().Kind]
	isSpread := slices.ContainsFunc(items, func(item ast.Item) bool { return item.Name.Text == "" })
	if value != nil && kind != pendingFact && !isSpread {
		n.fact = fact{kind: kind, number: value.Integer, typ: stored.Type}
	}
	return n
}

// fixedWidth returns why arithmetic on some numbers is not mathematical, if it is not.
func (d *decider) fixedWidth(expr ast.Expr, operands ...fact) (fact, bool) {
	for _, operand := range operands {
		if t := operand.typ; t != nil && t.Carrier() != d.Types.Int && t.Carrier() != d.Types.Uint {
			return pending(expr, "`%s` is arithmetic in the fixed width of `%s`", d.spell(expr), t), true
		}
	}
	return fact{}, false
}

func (d *decider) unary(e *env, expr *ast.Unary) fact {
	switch operand := d.evaluate(e, expr.Operand); {
	case operand.kind == pendingFact:
		return operand
	case operand.kind == truthFact && expr.Operator == ast.Not:
		return truth(!operand.holds())
	case operand.kind == numberFact && (expr.Operator == ast.Add || expr.Operator == ast.Subtract):
		if refusal, isFixed := d.fixedWidth(expr, operand); isFixed {
			return refusal
		}
		return fact{kind: numberFact, number: fold.Unary(expr.Operator, operand.number, nil)}
	}
	return d.outside(expr)
}

func (d *decider) binary(e *env, expr *ast.Binary) fact {
	operator, left := expr.Operator, d.evaluate(e, expr.Left)
	if bounds, isRange := expr.Right.(*ast.Range); isRange && (operator == ast.In || operator == ast.NotIn) {
		return d.within(e, expr, left, bounds)
	}
	right := d.evaluate(e, expr.Right) // even where it is not needed, for the list of dependencies
	isLogical := operator == ast.And || operator == ast.Or
	switch {
	case left.kind == pendingFact, isLogical && left.kind == truthFact && left.holds() == (operator == ast.Or):
		return left
	case right.kind == pendingFact, isLogical && left.kind == truthFact && right.kind == truthFact:
		return right
	case left.kind != right.kind || left.kind == structFact:
	case operator.IsEquality(), operator >= ast.Less && operator <= ast.GreaterEqual && left.kind == numberFact:
		return truth(fold.Holds(operator, left.number.Cmp(right.number)))
	case operator.IsArithmetic() && left.kind == numberFact:
		return d.arithmetic(expr, left, right)
	}
	return d.outside(expr)
}

func (d *decider) within(e *env, expr *ast.Binary, subject fact, bounds *ast.Range) fact {
	isInside := true
	for i, bound := range []ast.Expr{bounds.Low, bounds.High} {
		if bound == nil {
			continue
		}
		switch limit := d.evaluate(e, bound); {
		case subject.kind == pendingFact:
			return subject
		case limit.kind == pendingFact:
			return limit
		case subject.kind != numberFact || limit.kind != numberFact:
			return d.outside(expr)
		default:
			isInside = isInside && fold.Holds([]ast.Operator{ast.GreaterEqual, ast.UpperRelation(bounds.Exclusive)}[i], subject.number.Cmp(limit.number))
		}
	}
	return truth(isInside == (expr.Operator == ast.In))
}

func (d *decider) arithmetic(expr *ast.Binary, left, right fact) fact {
	if refusal, isFixed := d.fixedWidth(expr, left, right); isFixed {
		return refusal
	}
	switch {
	case expr.Operator.IsDivision() && right.number.Sign() == 0:
		return pending(expr, "`%s` divides by zero", d.spell(expr))
	case expr.Operator.IsShift() && (right.number.Sign() < 0 || right.number.Cmp(big.NewInt(widestFact)) > 0):
		return pending(expr, "`%s` shifts by %s", d.spell(expr), fold.Abbreviate(right.number))
	}
	result := fold.Integers(expr.Operator, left.number, right.number)
	if result.BitLen() > widestFact {
		return pending(expr, "a number in it has more than %d bits", widestFact)
	}
	return fact{kind: numberFact, number: result}
}

func (d *decider) match(e *env, expr *ast.Match) fact {
	subject := d.evaluate(e, expr.Subject)
	if subject.kind == pendingFact {
		return subject
	}
	for _, arm := range expr.Arms {
		result, isValue := arm.Body.(*ast.ExprStmt)
		pattern := arm.Pattern
		isMember := subject.kind == memberFact && pattern.Kind == ast.VariantPattern && pattern.Form == ast.NoPayload
		if !isMember && pattern.Kind != ast.WildcardPattern {
			break
		}
		isHit := truth(!isMember || slices.ContainsFunc(subject.typ.Carrier().Shape().Members, func(m types.Member) bool {
			return m.Name == pattern.Path[len(pattern.Path)-1].Text && m.Value.Cmp(subject.number) == 0
		}))
		if isHit.holds() && arm.Guard != nil {
			isHit = d.evaluate(e, arm.Guard)
		}
		switch {
		case isHit.kind != truthFact:
			return isHit
		case isHit.holds() && isValue:
			return d.evaluate(e, result.Value)
		case isHit.holds():
			return pending(arm, "this arm is not a single expression")
		}
	}
	return d.outside(expr)
}
