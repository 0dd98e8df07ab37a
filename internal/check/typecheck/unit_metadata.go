package typecheck

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// axis is a base dimension. The fixed ones have no owner; the others belong to a module or a unit.
type axis struct{ name, owner string }

// dimension gives the exponent of each axis, where that is not zero.
type dimension map[axis]int

// String shows the axes without their owners.
func (d dimension) String() string { return d.spell(func(a axis) string { return a.name }) }

// key is the same text for equal dimensions only.
func (d dimension) key() string {
	return d.spell(func(a axis) string { return a.owner + ":" + a.name })
}

func (d dimension) spell(name func(axis) string) string {
	var parts []string
	for _, a := range slices.SortedFunc(maps.Keys(d), func(a, b axis) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.owner, b.owner))
	}) {
		parts = append(parts, name(a)+"^"+strconv.Itoa(d[a]))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// enumTag is a member of an enum. The zero tag is an unknown Kind or no Origin.
type enumTag struct {
	enum  *types.Type
	index int
}

func (t enumTag) name() string {
	if t.enum == nil {
		return ""
	}
	return t.enum.Carrier().Shape().Members[t.index].Name
}

// unitFacts is the metadata of a unit. A value v stands for v*scale + offset in the canonical unit.
type unitFacts struct {
	dimension     dimension
	scale, offset *big.Rat
	kind, origin  enumTag
	isUnknown     bool // its dimension is
	isDerived     bool // it is compound or a difference, and so suits any Kind
	keys          map[string]typed.Node
	tags          map[string]enumTag
	numbers       map[string]*big.Rat
}

func newUnitFacts() *unitFacts {
	return &unitFacts{
		dimension: dimension{}, scale: big.NewRat(1, 1), offset: new(big.Rat),
		keys: map[string]typed.Node{}, tags: map[string]enumTag{}, numbers: map[string]*big.Rat{},
	}
}

func (f *unitFacts) isPoint() bool       { return f.origin.enum != nil }
func (f *unitFacts) isLogarithmic() bool { return f.tags["Transform"].name() == "Logarithmic" }
func (f *unitFacts) isLinear() bool      { return !f.isPoint() && !f.isLogarithmic() }

// role says why a unit is not linear.
func (f *unitFacts) role() string {
	if f.isLogarithmic() {
		return "logarithmic"
	}
	return "a point on a scale"
}

const (
	predeclaredUnitNames = "m kg s A K mol cd ms us ns ps fs min h day week"
	fixedAxes            = "length mass time electric_current thermodynamic_temperature amount_of_substance luminous_intensity information"
	unitKeys             = "Dimension Scale Kind Transform Offset Origin LongName Symbol BaseUnit System Status LogBase LogFactor Reference"
)

// predeclaredUnit returns one of the core's units, or nil.
func (c *Checker) predeclaredUnit(name string) *unit {
	key := unitName{c.core, name}
	if u := c.units.declared[key]; u != nil {
		return u
	}
	row, ok := map[string]struct{ longName, axis, scale string }{
		"m": {"metre", "length", "1"}, "kg": {"kilogram", "mass", "1"}, "s": {"second", "time", "1"},
		"A": {"ampere", "electric_current", "1"}, "K": {"kelvin", "thermodynamic_temperature", "1"},
		"mol": {"mole", "amount_of_substance", "1"}, "cd": {"candela", "luminous_intensity", "1"},
		"ms": {"millisecond", "time", "1e-3"}, "us": {"microsecond", "time", "1e-6"}, "ns": {"nanosecond", "time", "1e-9"},
		"ps": {"picosecond", "time", "1e-12"}, "fs": {"femtosecond", "time", "1e-15"},
		"min": {"minute", "time", "60"}, "h": {"hour", "time", "3600"}, "day": {"day", "time", "86400"}, "week": {"week", "time", "604800"},
	}[name]
	if !ok {
		return nil
	}
	e, facts := c.fileEnv(c.core.files[0]), newUnitFacts()
	facts.dimension[axis{name: row.axis}] = 1
	facts.scale.SetString(row.scale)
	facts.kind = c.legacyTag("UnitKind", row.axis)
	facts.tags["Kind"] = facts.kind
	if facts.scale.Num().BitLen() == 1 {
		facts.tags["System"] = c.legacyTag("UnitSystem", "SI")
	}
	facts.keys["LongName"], facts.keys["Symbol"] = e.text(row.longName, source.Span{}), e.text(name, source.Span{})
	facts.keys["BaseUnit"] = e.boolean(isOne(facts.scale), source.Span{})
	u := c.newUnit(name)
	u.facts, u.state = facts, finished
	c.units.declared[key] = u
	return u
}

// legacyTag finds the member of a core enum that a bare word means; it is the zero tag if there is none.
func (c *Checker) legacyTag(enum, word string) enumTag {
	word = strings.ReplaceAll(word, "_", "")
	if strings.EqualFold(word, "temperature") {
		word = "ThermodynamicTemperature"
	}
	t := c.coreType(enum)
	if i := slices.IndexFunc(t.Shape().Members, func(m types.Member) bool { return strings.EqualFold(m.Name, word) }); i >= 0 {
		return enumTag{t, i}
	}
	return enumTag{}
}

func (u *unit) category() string {
	if u.syntax == nil {
		return "physical"
	}
	return cmp.Or(u.syntax.Category.Text, "other")
}

// factsOf works out the metadata of a unit on first use.
func (c *Checker) factsOf(u *unit) *unitFacts {
	switch u.state {
	case notStarted:
	case inProgress:
		u.env.errorf(diag.NotConstant, u.syntax.Name.Span, "the metadata of `<%s>` needs that unit itself", u.name)
		return u.facts
	default:
		return u.facts
	}
	u.state, u.facts = inProgress, newUnitFacts()
	switch u.category() {
	case "ratio":
	case "information":
		u.facts.dimension[axis{name: "information"}] = 1
	default:
		u.facts.dimension[axis{u.name, "unit " + u.env.file.module.path}] = 1
		u.facts.isUnknown = u.category() == "physical"
	}
	if u.impl != nil {
		c.fileEnv(u.functions.file).readMetadata(u)
	}
	u.state = finished
	return u.facts
}

func (e *env) readMetadata(u *unit) {
	facts, seen := u.facts, map[string]source.Span{}
	for _, member := range u.impl.Members {
		item, ok := member.(*ast.Metadata)
		if !ok {
			continue
		}
		if earlier, repeated := seen[item.Name.Text]; repeated {
			e.reportDuplicate(item.Name, earlier)
			continue
		}
		seen[item.Name.Text] = item.Name.Span
		e.readKey(facts, item.Item)
	}
	facts.scale, facts.offset = cmp.Or(facts.numbers["Scale"], facts.scale), cmp.Or(facts.numbers["Offset"], facts.offset)
	if facts.scale.Sign() == 0 {
		e.errorf(diag.InvalidUnit, seen["Scale"], "a `Scale` cannot be 0")
		facts.scale = big.NewRat(1, 1)
	}
	if kind := facts.tags["Kind"]; kind != e.legacyTag("UnitKind", "Unknown") {
		facts.kind = kind
	}
	if origin := facts.tags["Origin"]; origin != e.legacyTag("UnitOrigin", "None") {
		facts.origin = origin
	}
	if facts.tags["Transform"].name() == "Affine" {
		for _, key := range []string{"Scale", "Offset", "Origin"} {
			if !seen[key].IsValid() {
				e.errorf(diag.InvalidUnit, seen["Transform"], "an `Affine` unit needs its `%s`", key)
			}
		}
	}
}

// enumOfKey returns the core enum that a key takes, and whether any other will do as well.
func enumOfKey(key string) (enum string, isOpen bool) {
	switch key {
	case "Kind", "Origin", "System":
		return "Unit" + key, true
	case "Transform", "Status":
		return "Unit" + key, false
	}
	return "", false
}

func (e *env) readKey(facts *unitFacts, item ast.Item) {
	switch key := item.Name.Text; key {
	case "Dimension":
		if d := e.writtenDimension(item.Value); d != nil {
			facts.dimension, facts.isUnknown = d, false
		}
	case "Scale", "Offset", "LogBase", "LogFactor", "Reference":
		if value := e.exactFraction(item.Value); value != nil {
			facts.numbers[key] = value
		}
	case "LongName", "Symbol", "BaseUnit":
		t := e.Types.String
		if key == "BaseUnit" {
			t = e.Types.Bool
		}
		facts.keys[key] = &typed.Invalid{Base: at(item.Name.Span, e.Types.Invalid)}
		if value := e.constant(item.Value, t, nil); value != nil {
			facts.keys[key] = constantNode(value, t, item.Name.Span)
		}
	case "Kind", "Origin", "System", "Transform", "Status":
		facts.tags[key] = e.writtenTag(item)
	case "Name", "Category":
		e.errorf(diag.InvalidUnit, item.Name.Span, "`%s` comes from the `unit` declaration, and cannot be set", key)
	default:
		suggest(e.errorf(diag.InvalidUnit, item.Name.Span, "a unit has no key `%s`", key), key, strings.Fields(unitKeys))
	}
}

func (e *env) writtenTag(item ast.Item) enumTag {
	enum, isOpen := enumOfKey(item.Name.Text)
	if word, isBare := item.Value.(*ast.Name); isBare {
		if tag := e.legacyTag(enum, word.Text); tag.enum != nil {
			return tag
		}
	}
	value, t := e.typedConstant(item.Value, nil, nil)
	if value != nil && t.Is(types.Enum) && (isOpen || t == e.coreType(enum)) {
		if i := slices.IndexFunc(t.Carrier().Shape().Members, func(m types.Member) bool { return m.Value.Cmp(value.Integer) == 0 }); i >= 0 {
			return enumTag{t, i}
		}
	}
	if t != e.Types.Invalid {
		e.errorf(diag.InvalidUnit, item.Value.Extent(), "`%s` takes a member of `%s`", item.Name.Text, enum)
	}
	return enumTag{}
}

// writtenDimension reads `[axis^n, ...]`; it is nil after an error.
func (e *env) writtenDimension(expr ast.Expr) dimension {
	reject := func(at ast.Expr, problem string) dimension {
		e.errorf(diag.InvalidUnit, at.Extent(), "%s", problem).Helpf("write it as in `Dimension: [length^1, time^-2]`")
		return nil
	}
	list, ok := expr.(*ast.Array)
	if !ok {
		return reject(expr, "a `Dimension` is a list of axes")
	}
	result := dimension{}
	for _, element := range list.Elements {
		power, ok := element.(*ast.Binary)
		if !ok || power.Operator != ast.BitXor {
			return reject(element, "each axis has its exponent")
		}
		name, isName := power.Left.(*ast.Name)
		number, negative := signedNumber(power.Right)
		if !isName || number == nil || numberClass(number) != wholeLiteral {
			return reject(element, "an axis is a name, and its exponent a whole number")
		}
		if number.Digits.Sign() == 0 || number.Digits.Cmp(big.NewInt(largestUnitExponent)) > 0 {
			return reject(element, "the size of an exponent is from 1 to "+strconv.Itoa(largestUnitExponent))
		}
		a := axis{name: name.Text}
		if !slices.Contains(strings.Fields(fixedAxes), a.name) {
			a.owner = "module " + e.file.module.path
		}
		if result[a] != 0 {
			return reject(element, "this axis is in the list twice")
		}
		result[a] = int(number.Digits.Int64())
		if negative {
			result[a] = -result[a]
		}
	}
	return result
}

// exactFraction evaluates a constant in which `/` does not round; it is nil after an error.
func (e *env) exactFraction(expr ast.Expr) *big.Rat {
	const mostBits = 1024
	value := e.unboundedFraction(unparenthesised(expr))
	if value != nil && max(value.Num().BitLen(), value.Denom().BitLen()) > mostBits {
		e.errorf(diag.InvalidUnit, expr.Extent(), "this number has too many digits")
		return nil
	}
	return value
}

func (e *env) unboundedFraction(expr ast.Expr) *big.Rat {
	switch expr := expr.(type) {
	case *ast.Number:
		if numberClass(expr) < characterLiteral {
			return fold.Literal(expr)
		}
	case *ast.Unary:
		if expr.Operator == ast.Subtract {
			if operand := e.exactFraction(expr.Operand); operand != nil {
				return operand.Neg(operand)
			}
			return nil
		}
	case *ast.Binary:
		if expr.Operator >= ast.Add && expr.Operator <= ast.Divide {
			return e.fractionOperation(expr)
		}
	}
	if e.literalOf(expr).isExactWhole() {
		if whole := e.exactInteger(expr, e.Types.Int); whole != nil {
			return new(big.Rat).SetInt(whole)
		}
		return nil
	}
	value, t := e.typedConstant(expr, nil, nil)
	if value != nil && isNumber(t) && fold.Fraction(value) != nil {
		return fold.Fraction(value)
	}
	if t != e.Types.Invalid {
		e.errorf(diag.InvalidUnit, expr.Extent(), "a finite number is needed here")
	}
	return nil
}

func (e *env) fractionOperation(expr *ast.Binary) *big.Rat {
	left, right := e.exactFraction(expr.Left), e.exactFraction(expr.Right)
	switch {
	case left == nil || right == nil:
		return nil
	case expr.Operator == ast.Add:
		return left.Add(left, right)
	case expr.Operator == ast.Subtract:
		return left.Sub(left, right)
	case expr.Operator == ast.Multiply:
		return left.Mul(left, right)
	case right.Sign() == 0:
		e.errorf(diag.ConstantFailure, expr.OperatorAt, "division by zero")
		return nil
	}
	return left.Quo(left, right)
}

// checkUnits checks the user's unit declarations.
func (c *Checker) checkUnits() {
	for _, u := range c.units.user {
		c.carrierOf(u)
		c.factsOf(u)
		for _, decl := range u.conversions() {
			signature, own := c.signatureOf(decl), c.measureOf(factor{u, 1})
			if !signature.HasErrors() && (len(decl.params) > 0 || len(signature.Parameters) != 1 ||
				c.unitOf(signature.Parameters[0].Type) == nil || c.units.quantities[signature.Result] != own) {
				c.Diagnostics.Errorf(diag.InvalidUnit, decl.name.Span, "a conversion function takes one quantity and returns a `%s`", own)
			}
		}
	}
}

// conversions returns the functions that have the unit's own name.
func (u *unit) conversions() []*funcDecl {
	if u == nil || u.syntax == nil || u.functions.members[u.syntax.Name.Text] == nil {
		return nil
	}
	return u.functions.members[u.syntax.Name.Text].funcs
}

func (e *env) warnIfRetired(u *unit, span source.Span) {
	if u.state == inProgress || e.owner == u.functions {
		return
	}
	if status := e.factsOf(u).tags["Status"].name(); status != "" && status != "Active" {
		e.warningf(diag.RetiredUnit, span, "the unit `%s` is %s", u.name, strings.ToLower(status))
	}
}

// unitMember resolves `<u>.Name`.
func (b *body) unitMember(syntax *ast.Unit, name ast.Name, span source.Span) operand {
	m, ok := b.writtenMeasure(syntax)
	if !ok {
		return valueOf(b.invalid(span))
	}
	var u *unit
	if m != nil {
		u = m.named()
	}
	if u != nil && u.functions != nil && u.functions.members[name.Text] != nil {
		b.requireVisible(u.functions.members[name.Text], name.Span)
		return b.entity(u.functions.members[name.Text], nil, span)
	}
	isKey := slices.Contains(strings.Fields(unitKeys+" Name Category"), name.Text)
	switch {
	case !isKey:
		return b.typeMember(b.typeOperand(typeName{typ: b.quantityType(b.defaultCarrier(m), m)}, syntax.Span), name, span)
	case u == nil && name.Text != "Dimension" && name.Text != "Scale":
		return valueOf(b.fail(diag.InvalidUnit, span, "a compound unit has a `Dimension` and a `Scale`, but no `%s`", name.Text))
	}
	if value := b.unitKey(u, b.measureFacts(m), name.Text, span); value != nil {
		return valueOf(value)
	}
	return valueOf(b.fail(diag.InvalidUnit, span, "`%s` declares no `%s`", m, name.Text))
}

// unitKey returns the value of a key, or nil if it is absent and has no default.
func (b *body) unitKey(u *unit, facts *unitFacts, key string, span source.Span) typed.Node {
	if enum, _ := enumOfKey(key); enum != "" {
		tag := cmp.Or(facts.tags[key], enumTag{enum: b.coreType(enum)})
		return b.enumMember(tag.enum, tag.index, span)
	}
	number := facts.numbers[key]
	switch key {
	case "Name":
		return b.text(u.name[strings.LastIndexByte(u.name, '.')+1:], span)
	case "Category":
		tag := b.legacyTag("UnitCategory", u.category())
		return b.enumMember(tag.enum, tag.index, span)
	case "Dimension":
		return &typed.Struct{Base: at(span, b.coreType("UnitDimension")), Fields: []typed.FieldValue{
			{Index: 0, Value: b.text(facts.dimension.key(), span)}, {Index: 1, Value: integer(int64(len(facts.dimension)), b.Types.Uint, span)},
		}}
	case "Scale":
		number = facts.scale
	case "Offset":
		number = facts.offset
	}
	switch declared := facts.keys[key]; {
	case number != nil:
		return constantNode(fold.NearestDecimal(number, b.Types.Decimal), b.Types.Decimal, span)
	case declared != nil && constantOf(declared) == nil:
		return b.invalid(span)
	case declared != nil:
		return constantNode(constantOf(declared), typeOf(declared), span)
	case key == "BaseUnit":
		return b.boolean(false, span)
	}
	return nil
}
