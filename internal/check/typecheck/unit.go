package typecheck

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// A quantity is a named type that the checker declares for each carrier and measure,
// so no later stage knows of units.

// largestUnitExponent keeps the scales of compound units cheap to compute.
const largestUnitExponent = 99

// unitTable holds the units and the quantity types of one program.
type unitTable struct {
	declared   map[unitName]*unit
	user       []*unit
	measures   map[string]*measure
	quantities map[*types.Type]*measure
	serials    int
}

// unitName is a unit's name in a module, after the names of the types that it is nested in.
type unitName struct {
	module *module
	name   string
}

func newUnitTable() unitTable {
	return unitTable{declared: map[unitName]*unit{}, measures: map[string]*measure{}, quantities: map[*types.Type]*measure{}}
}

// unit is a named unit.
type unit struct {
	name   string
	serial int
	syntax *ast.UnitDecl // nil if it is predeclared or a difference
	env    *env

	impl      *ast.Impl
	functions *typeDecl // the members of its impl

	carrier    *types.Type
	state      progress
	facts      *unitFacts
	difference *unit // of two of its points
}

// factor is a named unit with its exponent.
type factor struct {
	*unit
	exponent int
}

// measure is a product of named units. Measures are interned, and nil is that of a plain number.
type measure struct {
	factors []factor
	types   map[*types.Type]*types.Type // by carrier
}

func (c *Checker) newUnit(name string) *unit {
	c.units.serials++
	return &unit{name: name, serial: c.units.serials}
}

func (e *env) collectUnit(syntax *ast.UnitDecl) {
	e.checkAttributes(syntax.Attributes, e.placement(0))
	u := e.newUnit(nestedName(e.owner, syntax.Name.Text))
	u.syntax, u.env = syntax, e
	u.functions = &typeDecl{
		file: e.file, members: map[string]*entity{}, origin: &types.Origin{Name: "<" + u.name + ">", Module: e.file.module.path},
		builtin: func([]*types.Type) *types.Type { return e.quantityType(e.carrierOf(u), e.measureOf(factor{u, 1})) },
	}
	e.checkReserved(syntax.Name)
	key := unitName{e.file.module, u.name}
	if earlier := e.units.declared[key]; earlier != nil {
		e.reportDuplicate(syntax.Name, earlier.syntax.Name.Span)
		return
	}
	e.units.declared[key], e.units.user = u, append(e.units.user, u)
}

func nestedName(owner *typeDecl, name string) string {
	if owner == nil {
		return name
	}
	return owner.origin.Name + "." + name
}

func (e *env) collectUnitImpl(impl *ast.Impl, target *ast.Unit) {
	var u *unit
	if target.Operand == nil && len(target.Factors) == 1 && target.Factors[0].Exponent == 1 {
		u = e.ownUnit(target.Factors[0].Path)
	}
	switch {
	case u == nil:
		e.errorf(diag.InvalidUnit, target.Span, "an `impl` must be for one unit that this module declares")
		return
	case u.impl != nil:
		e.errorf(diag.DuplicateName, target.Span, "`<%s>` already has an `impl`", u.name).NoteAt(u.impl.Target.Extent(), "the first one is here")
		return
	}
	u.impl, u.functions.file = impl, e.file
	inner := e.typeEnv(u.functions, nil)
	for _, member := range impl.Members {
		switch member := member.(type) {
		case *ast.Metadata:
		case *ast.Func:
			if member.Kind == ast.PlainFunc {
				static := *member
				static.Static = true
				inner.collectFunc(&static)
				continue
			}
			e.errorf(diag.InvalidUnit, member.Name.Span, "a unit has no `%s`", member.Name.Text)
		default:
			e.errorf(diag.InvalidUnit, member.Extent(), "the `impl` of a unit holds only metadata and functions")
		}
	}
}

// ownUnit finds a unit of the enclosing types or of this module.
func (e *env) ownUnit(path []ast.Name) *unit {
	for owner := e.owner; ; owner = owner.outer {
		if u := e.units.declared[unitName{e.file.module, nestedName(owner, joinNames(path, "."))}]; u != nil || owner == nil {
			return u
		}
	}
}

// lookupUnit resolves the name of a unit; it is nil after an error.
func (e *env) lookupUnit(path []ast.Name) *unit {
	name, span := joinNames(path, "."), path[0].To(path[len(path)-1].Span)
	u := e.ownUnit(path)
	if qualifier := e.file.scope[path[0].Text]; u == nil && len(path) > 1 && qualifier != nil && qualifier.kind == moduleEntity {
		u = e.units.declared[unitName{qualifier.module, joinNames(path[1:], ".")}]
	}
	if u != nil {
		e.requireVisible(&entity{name: u.syntax.Name.Text, span: u.syntax.Name.Span, file: u.env.file, owner: u.env.owner}, span)
		e.warnIfRetired(u, span)
		return u
	}
	u = e.predeclaredUnit(name)
	if u != nil {
		return u
	}
	if slices.Contains(strings.Fields("as zs ys rs qs fortnight month year decade century millennium"), name) {
		e.notImplemented(span, "the core's time units below `fs` and above `week` are")
		return nil
	}
	names := strings.Fields(predeclaredUnitNames)
	for _, other := range e.units.user {
		if other.env.file.module == e.file.module {
			names = append(names, other.name)
		}
	}
	d := e.errorf(diag.UnknownName, span, "there is no unit `%s`", name)
	if near, ok := diag.Suggest(name, names); ok && len(name) > 2 {
		d.Helpf("did you mean `%s`?", near)
	} else if len(path) == 1 {
		d.Helpf("declare it: `unit %s physical`", name)
	}
	return nil
}

// carrierOf returns the carrier that a unit has where none is written.
func (c *Checker) carrierOf(u *unit) *types.Type {
	if u.carrier == nil {
		u.carrier = c.Types.Decimal // also what a carrier that names the unit itself sees
		if u.syntax != nil && u.syntax.Carrier != nil {
			u.carrier = u.env.carrierType(u.syntax.Carrier)
		}
	}
	return u.carrier
}

func (e *env) carrierType(expr ast.Expr) *types.Type {
	t := e.anyType(expr)
	if t != e.Types.Invalid && (!isNumber(t) || t.Kind == types.Named || t.Foreign) {
		e.errorf(diag.InvalidUnit, expr.Extent(), "only a built-in number type can have a unit, and `%s` is none", t)
		return e.Types.Invalid
	}
	return t
}

// measureOf multiplies factors out.
func (c *Checker) measureOf(factors ...factor) *measure {
	slices.SortFunc(factors, func(a, b factor) int { return cmp.Or(strings.Compare(a.name, b.name), a.serial-b.serial) })
	var merged []factor
	for _, f := range factors {
		if last := len(merged) - 1; last >= 0 && merged[last].unit == f.unit {
			merged[last].exponent += f.exponent
		} else {
			merged = append(merged, f)
		}
	}
	merged = slices.DeleteFunc(merged, func(f factor) bool { return f.exponent == 0 })
	if len(merged) == 0 {
		return nil
	}
	var key []byte
	for _, f := range merged {
		key = fmt.Appendf(key, "%d^%d ", f.serial, f.exponent)
	}
	m := c.units.measures[string(key)]
	if m == nil {
		m = &measure{factors: merged, types: map[*types.Type]*types.Type{}}
		c.units.measures[string(key)] = m
	}
	return m
}

// powers returns the factors of a measure, raised to 1 or -1.
func (m *measure) powers(sign int) []factor {
	var factors []factor
	if m != nil {
		for _, f := range m.factors {
			factors = append(factors, factor{f.unit, sign * f.exponent})
		}
	}
	return factors
}

// named returns the one unit that a measure is, or nil if it is compound.
func (m *measure) named() *unit {
	if len(m.factors) == 1 && m.factors[0].exponent == 1 {
		return m.factors[0].unit
	}
	return nil
}

func (m *measure) String() string {
	var above, below []string
	for _, f := range m.powers(1) {
		text := f.name
		if size := max(f.exponent, -f.exponent); size > 1 {
			text += "^" + strconv.Itoa(size)
		}
		if f.exponent > 0 {
			above = append(above, text)
		} else {
			below = append(below, text)
		}
	}
	return "<" + strings.Join(slices.Insert(below, 0, cmp.Or(strings.Join(above, "*"), "1")), "/") + ">"
}

func (c *Checker) quantityType(carrier *types.Type, m *measure) *types.Type {
	if m == nil || carrier == c.Types.Invalid {
		return carrier
	}
	t := m.types[carrier]
	if t == nil {
		t = c.Types.Synthetic(types.Named, carrier.String()+m.String(), types.Shape{Base: carrier})
		m.types[carrier], c.units.quantities[t] = t, m
	}
	return t
}

// unitOf returns the measure of a quantity or of a type named after one, and otherwise nil.
func (c *Checker) unitOf(t *types.Type) *measure {
	for ; t != nil && t.Kind == types.Named; t = t.Shape().Base {
		if m := c.units.quantities[t]; m != nil {
			return m
		}
	}
	return nil
}

func (c *Checker) isQuantity(t *types.Type) bool { return c.units.quantities[t] != nil }

// plainQuantity is the carrier of t, with its unit if it has one.
func (c *Checker) plainQuantity(t *types.Type) *types.Type {
	return c.quantityType(t.Carrier(), c.unitOf(t))
}

// writtenMeasure resolves what stands between `<` and `>`.
func (e *env) writtenMeasure(syntax *ast.Unit) (*measure, bool) {
	factors := make([]factor, len(syntax.Factors))
	for i, written := range syntax.Factors {
		factors[i] = (factor{e.lookupUnit(written.Path), written.Exponent})
		if factors[i].unit == nil {
			return nil, false
		}
	}
	m := e.measureOf(factors...)
	return m, e.checkCompound(m, syntax.Span)
}

// checkCompound rejects a product of units that cannot be multiplied.
func (e *env) checkCompound(m *measure, span source.Span) bool {
	if m == nil || m.named() != nil {
		return true
	}
	for _, f := range m.factors {
		switch facts := e.factsOf(f.unit); {
		case !facts.isLinear():
			e.errorf(diag.InvalidUnit, span, "`<%s>` is %s, so it cannot be part of a compound unit", f.name, facts.role())
		case max(f.exponent, -f.exponent) > largestUnitExponent:
			e.errorf(diag.InvalidUnit, span, "the exponent of `<%s>` is beyond %d", f.name, largestUnitExponent)
		default:
			continue
		}
		return false
	}
	return true
}

func (c *Checker) defaultCarrier(m *measure) *types.Type {
	if m != nil && m.named() != nil {
		return c.carrierOf(m.named())
	}
	return c.Types.Decimal
}

// writtenQuantity resolves `<u>` and `C<u>` as types.
func (e *env) writtenQuantity(syntax *ast.Unit) *types.Type {
	m, ok := e.writtenMeasure(syntax)
	switch {
	case !ok:
		return e.Types.Invalid
	case syntax.Operand == nil:
		return e.quantityType(e.defaultCarrier(m), m)
	}
	return e.quantityType(e.carrierType(syntax.Operand), m)
}

// measureFacts returns what is known of a named unit, or what follows for a compound one.
func (c *Checker) measureFacts(m *measure) *unitFacts {
	if m != nil && m.named() != nil {
		return c.factsOf(m.named())
	}
	facts := newUnitFacts()
	facts.isDerived = true
	for _, f := range m.powers(1) {
		part := c.factsOf(f.unit)
		facts.isUnknown = facts.isUnknown || part.isUnknown
		for axis, exponent := range part.dimension {
			facts.dimension[axis] += exponent * f.exponent
			if facts.dimension[axis] == 0 {
				delete(facts.dimension, axis)
			}
		}
		size := big.NewInt(int64(max(f.exponent, -f.exponent)))
		power := new(big.Rat).SetFrac(new(big.Int).Exp(part.scale.Num(), size, nil), new(big.Int).Exp(part.scale.Denom(), size, nil))
		if f.exponent < 0 {
			power.Inv(power)
		}
		facts.scale.Mul(facts.scale, power)
	}
	return facts
}

// differenceOf returns the measure of the distance between two points.
func (c *Checker) differenceOf(point *measure) *measure {
	u := point.named()
	if u.difference == nil {
		facts := newUnitFacts()
		own := c.factsOf(u)
		facts.dimension, facts.isUnknown, facts.scale, facts.isDerived = own.dimension, own.isUnknown, own.scale, true
		u.difference = c.newUnit(u.name + " difference")
		u.difference.facts, u.difference.state = facts, finished
	}
	return c.measureOf(factor{u.difference, 1})
}
