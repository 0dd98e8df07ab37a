package typecheck

import (
	"math"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// contractKind is spelled as the member of the core's ContractKind.
type contractKind string

const (
	rangeContract      contractKind = "Range"
	inContract         contractKind = "In"
	oddContract        contractKind = "Odd"
	evenContract       contractKind = "Even"
	multipleOfContract contractKind = "MultipleOf"
	finiteContract     contractKind = "Finite"
	notEmptyContract   contractKind = "NotEmpty"
	uniqueContract     contractKind = "Unique"
)

// lengthRule is a contract that compares a length with its argument.
type lengthRule struct {
	kind     contractKind
	relation ast.Operator
	bytes    bool
}

var lengthRules = map[string]lengthRule{
	"minLen":       {"MinLen", ast.GreaterEqual, false},
	"maxLen":       {"MaxLen", ast.LessEqual, false},
	"exactLen":     {"ExactLen", ast.Equal, false},
	"notEmpty":     {notEmptyContract, ast.GreaterEqual, false},
	"minByteLen":   {"MinByteLen", ast.GreaterEqual, true},
	"maxByteLen":   {"MaxByteLen", ast.LessEqual, true},
	"exactByteLen": {"ExactByteLen", ast.Equal, true},
}

type contract struct {
	kind       contractKind
	span       source.Span
	index      int // in its own declaration
	low, high  *typed.Value
	exclusive  bool
	entries    []*typed.Value
	composites []*static // the entries, if they are arrays, structs or unions
	number     *big.Int  // of multipleOf, or a length
	length     *lengthRule
}

// namedType is what a named type has besides its shape.
type namedType struct {
	contracts []contract // those of the base first
	own       int        // where its own start
	written   *static    // its `default`
}

func (c *Checker) contractsOf(t *types.Type) []contract {
	if t.Kind != types.Named {
		return nil
	}
	t.Shape()
	if info := c.named[t]; info != nil {
		return info.contracts
	}
	return nil
}

func (e *env) defineNamed(t *types.Type, definition *ast.NamedDef, shape *types.Shape) {
	base := e.valueType(definition.Base)
	// Carrier ends at a base that is not known yet, so a cycle shows as a chain that comes back.
	for link := base; link != nil && link.Kind == types.Named; link = link.Shape().Base {
		if link == t {
			e.errorf(diag.RecursiveType, t.Origin.Span, "`%s` is defined in terms of itself", t.Origin.Name)
			base = e.Types.Invalid
			break
		}
	}
	shape.Base = base
	info := &namedType{contracts: slices.Clone(e.contractsOf(base))}
	info.own = len(info.contracts)
	for i, syntax := range definition.Contracts {
		if next, ok := e.contract(syntax, e.plainQuantity(base)); ok {
			next.index = i
			info.contracts = append(info.contracts, next)
		}
	}
	if len(info.contracts) > info.own && !e.checkSatisfiable(info, base.Carrier()) {
		info.contracts = info.contracts[:info.own]
	}
	e.named[t] = info
	if base.Is(types.Integer) {
		shape.Low, shape.High = integerBounds(info.contracts, base.Carrier())
	}
}

// contract reads one contract on a carrier, which has its unit if it is a quantity.
func (e *env) contract(syntax ast.Contract, carrier *types.Type) (contract, bool) {
	word := syntax.Word.Text
	result := contract{span: syntax.Span}
	kind := carrier.Carrier().Kind
	switch {
	case kind == types.Invalid:
		return result, false
	case word == "regex":
		e.notImplemented(syntax.Span, "the `regex` contract is")
		return result, false
	case word == "range" && isNumber(carrier):
		return e.rangeContract(syntax, carrier)
	case word == "in" && isConstantType(carrier):
		return e.listContract(syntax, carrier)
	case word == "in" && carrier.HasEquality() && carrier.IsCopyable() && !carrier.HoldsReference() && kind != types.RawPointer:
		return e.compositeListContract(syntax, carrier)
	case word == "odd" && kind == types.Integer:
		result.kind = oddContract
	case word == "even" && kind == types.Integer:
		result.kind = evenContract
	case word == "finite" && (kind == types.Float || kind == types.Decimal):
		result.kind = finiteContract
	case word == "unique" && kind != types.Slice && carrier.Item() != nil && carrier.Collection() != types.Map && carrier.Item().HasEquality():
		result.kind = uniqueContract
	case word == "multipleOf" && kind == types.Integer:
		return e.multipleContract(syntax, carrier)
	default:
		if rule, ok := lengthRules[word]; ok && (kind == types.String || (kind == types.Array || carrier.IsCollection()) && !rule.bytes) {
			return e.lengthContract(syntax, rule)
		}
		e.errorf(diag.InvalidContract, syntax.Span, "`%s` is not a contract for `%s`", word, carrier)
		return result, false
	}
	return result, true
}

func (e *env) rangeContract(syntax ast.Contract, carrier *types.Type) (contract, bool) {
	bounds := syntax.Arguments[0].(*ast.Range)
	result := contract{kind: rangeContract, span: syntax.Span, exclusive: bounds.Exclusive}
	if bounds.Low == nil && bounds.High == nil {
		e.errorf(diag.InvalidContract, syntax.Span, "a `range` needs at least one bound")
		return result, false
	}
	if bounds.Low != nil {
		result.low = e.constant(bounds.Low, carrier, nil)
	}
	if bounds.High != nil {
		result.high = e.constant(bounds.High, carrier, nil)
	}
	return result, (bounds.Low == nil || result.low != nil) && (bounds.High == nil || result.high != nil)
}

func (e *env) listContract(syntax ast.Contract, carrier *types.Type) (contract, bool) {
	result := contract{kind: inContract, span: syntax.Span}
	if len(syntax.Arguments) == 0 {
		e.errorf(diag.InvalidContract, syntax.Span, "an `in` list cannot be empty")
	}
	for _, argument := range syntax.Arguments {
		entry := e.constant(argument, carrier, nil)
		if entry == nil {
			return result, false
		}
		if result.holds(entry, carrier) {
			e.errorf(diag.InvalidContract, argument.Extent(), "this entry is in the list twice")
		}
		result.entries = append(result.entries, entry)
	}
	return result, len(result.entries) > 0
}

func (e *env) compositeListContract(syntax ast.Contract, carrier *types.Type) (contract, bool) {
	result := contract{kind: inContract, span: syntax.Span}
	seen := map[string]bool{}
	for _, argument := range syntax.Arguments {
		entry := e.newStatic(ast.Name{Span: argument.Extent(), Text: "this entry"}, false)
		entry.Type, entry.value, entry.Symbol = carrier, argument, "entry"
		if seen[e.spell(argument)] {
			e.errorf(diag.InvalidContract, argument.Extent(), "this entry is in the list twice")
		}
		seen[e.spell(argument)] = true
		result.composites, e.deferred = append(result.composites, entry), append(e.deferred, entry)
	}
	return result, len(result.composites) > 0
}

func (e *env) multipleContract(syntax ast.Contract, carrier *types.Type) (contract, bool) {
	value := e.constant(syntax.Arguments[0], carrier, nil)
	if value == nil {
		return contract{}, false
	}
	if value.Integer.Sign() == 0 {
		e.errorf(diag.InvalidContract, syntax.Span, "`multipleOf` cannot be 0")
		return contract{}, false
	}
	return contract{kind: multipleOfContract, span: syntax.Span, number: new(big.Int).Abs(value.Integer)}, true
}

func (e *env) lengthContract(syntax ast.Contract, rule lengthRule) (contract, bool) {
	result := contract{kind: rule.kind, span: syntax.Span, length: &rule, number: big.NewInt(1)}
	if len(syntax.Arguments) > 0 {
		value := e.constant(syntax.Arguments[0], e.Types.Uint, nil)
		if value == nil {
			return result, false
		}
		result.number = value.Integer
	}
	return result, true
}

// holds tests a constant of the carrier.
func (c contract) holds(value *typed.Value, carrier *types.Type) bool {
	switch c.kind {
	case rangeContract:
		below := ast.LessEqual
		if c.exclusive {
			below = ast.Less
		}
		return (c.low == nil || compareValues(ast.GreaterEqual, value, c.low, carrier)) &&
			(c.high == nil || compareValues(below, value, c.high, carrier))
	case inContract:
		return slices.ContainsFunc(c.entries, func(entry *typed.Value) bool { return compareValues(ast.Equal, value, entry, carrier) })
	case oddContract, evenContract:
		return (value.Integer.Bit(0) == 1) == (c.kind == oddContract)
	case multipleOfContract:
		return new(big.Int).Rem(value.Integer, c.number).Sign() == 0
	case finiteContract:
		return !math.IsInf(value.Float, 0) && !math.IsNaN(value.Float)
	default:
		length := len(value.Text)
		if !c.length.bytes {
			length = utf8.RuneCountInString(value.Text)
		}
		return holdsRelation(c.length.relation, big.NewInt(int64(length)).Cmp(c.number))
	}
}

func brokenContract(contracts []contract, value *typed.Value, carrier *types.Type) *contract {
	for i := range contracts {
		if !contracts[i].holds(value, carrier) {
			return &contracts[i]
		}
	}
	return nil
}

// checkContracts rejects a constant that t does not allow.
func (e *env) checkContracts(value *typed.Value, t *types.Type, span source.Span) bool {
	broken := brokenContract(e.contractsOf(t), value, t.Carrier())
	if broken != nil {
		e.errorf(diag.BrokenContract, span, "%s is not a value of `%s`", spellValue(value, t), t).
			NoteAt(broken.span, "it breaks this contract")
	}
	return broken == nil
}

func (e *env) checkSatisfiable(info *namedType, carrier *types.Type) bool {
	contracts := info.contracts
	satisfiable := true
	for _, list := range contracts[info.own:] {
		for _, entry := range list.entries {
			if broken := brokenContract(contracts, entry, carrier); broken != nil {
				e.errorf(diag.InvalidContract, list.span, "the entry %s breaks another contract", spellValue(entry, carrier)).
					NoteAt(broken.span, "it breaks this one")
				return false
			}
		}
	}
	switch carrier.Kind {
	case types.Integer, types.Float, types.Decimal:
		satisfiable = len(nearestToZero(contracts, carrier)) > 0
	case types.String, types.Array, types.Struct:
		satisfiable = lengthsSatisfiable(contracts, carrier)
	default:
	}
	if !satisfiable {
		e.errorf(diag.InvalidContract, contracts[info.own].span.To(contracts[len(contracts)-1].span), "no value satisfies all the contracts")
	}
	return satisfiable
}

func lengthsSatisfiable(contracts []contract, carrier *types.Type) bool {
	// Index 0 bounds the length, and index 1 the bytes; a scalar takes one to four bytes.
	least := [2]float64{}
	most := [2]float64{math.Inf(1), math.Inf(1)}
	if carrier.Kind == types.Array {
		least[0], most[0] = float64(carrier.Length), float64(carrier.Length)
	} else if carrier.IsCollection() && carrier.Bound() > 0 {
		most[0] = float64(carrier.Bound())
	}
	for _, c := range contracts {
		if c.length == nil {
			continue
		}
		unit := 0
		if c.length.bytes {
			unit = 1
		}
		n, _ := c.number.Float64()
		if c.length.relation != ast.LessEqual {
			least[unit] = max(least[unit], n)
		}
		if c.length.relation != ast.GreaterEqual {
			most[unit] = min(most[unit], n)
		}
	}
	return least[0] <= most[0] && max(least[0], least[1]) <= min(most[1], 4*most[0])
}

// integerBounds returns the interval that the `range` and `in` contracts leave.
func integerBounds(contracts []contract, carrier *types.Type) (low, high *big.Int) {
	low, high = carrier.Limits()
	for _, c := range contracts {
		from, to := c.low, c.high
		if c.kind == inContract {
			order := func(a, b *typed.Value) int { return a.Integer.Cmp(b.Integer) }
			from, to = slices.MinFunc(c.entries, order), slices.MaxFunc(c.entries, order)
		}
		if from != nil && from.Integer.Cmp(low) > 0 {
			low = from.Integer
		}
		if to != nil && c.exclusive {
			to = &typed.Value{Integer: new(big.Int).Sub(to.Integer, big.NewInt(1))}
		}
		if to != nil && to.Integer.Cmp(high) < 0 {
			high = to.Integer
		}
	}
	return low, high
}

// nearestToZero returns the valid numbers of least magnitude: none, one, or two of opposite signs.
func nearestToZero(contracts []contract, carrier *types.Type) []*typed.Value {
	var candidates []*typed.Value
	for _, c := range contracts {
		candidates = append(candidates, c.entries...)
	}
	switch carrier.Kind {
	case types.Integer:
		candidates = append(candidates, integerCandidates(contracts, carrier)...)
	case types.Decimal:
		candidates = append(candidates, decimalCandidates(contracts, carrier)...)
	default:
		candidates = append(candidates, floatCandidates(contracts, carrier)...)
	}
	var best []*typed.Value
	for _, candidate := range candidates {
		if brokenContract(contracts, candidate, carrier) != nil {
			continue
		}
		switch order := compareMagnitudes(candidate, best); {
		case order < 0:
			best = []*typed.Value{candidate}
		case order == 0 && !compareValues(ast.Equal, candidate, best[0], carrier):
			best = append(best[:1], candidate)
		}
	}
	return best
}

func compareMagnitudes(value *typed.Value, best []*typed.Value) int {
	switch {
	case len(best) == 0:
		return -1
	case value.Integer != nil:
		return value.Integer.CmpAbs(best[0].Integer)
	case value.Decimal != nil:
		return compareDecimals(decimalMagnitude(value.Decimal), decimalMagnitude(best[0].Decimal))
	}
	return big.NewFloat(math.Abs(value.Float)).Cmp(big.NewFloat(math.Abs(best[0].Float)))
}

// integerCandidates lists the multiples of the contracts' common stride around the bound nearest to zero.
func integerCandidates(contracts []contract, carrier *types.Type) []*typed.Value {
	low, high := integerBounds(contracts, carrier)
	stride := big.NewInt(1)
	for _, c := range contracts {
		if c.kind == multipleOfContract {
			divisor := new(big.Int).GCD(nil, nil, stride, c.number)
			stride.Mul(stride, divisor.Quo(c.number, divisor))
		}
	}
	centre := new(big.Int)
	if low.Sign() > 0 {
		centre.Quo(low, stride)
	} else if high.Sign() < 0 {
		centre.Quo(high, stride)
	}
	var candidates []*typed.Value
	for offset := int64(-2); offset <= 2; offset++ {
		n := new(big.Int).Add(centre, big.NewInt(offset))
		if n.Mul(n, stride); fits(n, carrier) {
			candidates = append(candidates, &typed.Value{Integer: n})
		}
	}
	return candidates
}

func floatCandidates(contracts []contract, carrier *types.Type) []*typed.Value {
	candidates := []*typed.Value{{}}
	for _, c := range contracts {
		if c.low != nil {
			candidates = append(candidates, c.low)
		}
		if c.high == nil {
			continue
		}
		before := math.Nextafter(c.high.Float, math.Inf(-1))
		if carrier.Bits == 32 {
			before = float64(math.Nextafter32(float32(c.high.Float), float32(math.Inf(-1))))
		}
		candidates = append(candidates, c.high, &typed.Value{Float: before})
	}
	return candidates
}
