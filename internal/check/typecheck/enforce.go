package typecheck

import (
	"math"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// enforce makes a value of t from one of its carrier, checking t's contracts in order.
// The first `met` of them are known to hold.
func (b *body) enforce(value typed.Node, t *types.Type, met int, span source.Span) typed.Node {
	contracts := b.contractsOf(t)[met:]
	if len(contracts) == 0 || isInvalid(value) {
		return retype(value, t)
	}
	carrier := t.Carrier()
	if constant, ok := value.(*typed.Constant); ok && brokenContract(contracts, &constant.Value, carrier) == nil {
		b.provenCheck("ConversionError")
		return retype(value, t)
	}
	if array, ok := value.(*typed.Array); ok && repeatsElements(contracts, carrier) && repeatsConstant(array) {
		return b.fail(diag.BrokenContract, span, "`%s` is `unique`, and this repeats an element", t)
	}
	declare, held := b.hold(retype(value, carrier))
	steps := []typed.Node{declare}
	for _, c := range contracts {
		for _, condition := range b.contractTests(c, held, span) {
			failure := b.failure(typed.ReasonContract, span, func() typed.Node { return b.violation(c, span) })
			steps = append(steps, &typed.Require{Base: b.void(span), Condition: condition, Failure: failure})
		}
	}
	return sequence(span, steps, retype(take(held), t))
}

func repeatsConstant(array *typed.Array) bool {
	seen := map[string]bool{}
	for _, element := range array.Elements {
		if value := constantOf(element); value != nil && !math.IsNaN(value.Float) {
			key := valueKey(value, typeOf(element))
			if seen[key] {
				return true
			}
			seen[key] = true
		}
	}
	return false
}

// violation builds ConversionError.Contract(ContractError.Violation { ... }).
func (b *body) violation(c contract, span source.Span) typed.Node {
	detail := b.coreType("ContractError")
	fields := &typed.Struct{Base: at(span, detail.Variants()[0].Payload), Fields: []typed.FieldValue{
		{Index: 0, Value: b.coreValue("ContractKind", string(c.kind), nil, span)},
		{Index: 1, Value: integer(int64(c.index), b.Types.Uint, span)},
	}}
	return b.coreValue("ConversionError", "Contract", &typed.Variant{Base: at(span, detail), Payload: fields}, span)
}

// contractTests returns the conditions that together say that the value in held meets c.
func (b *body) contractTests(c contract, held typed.Node, span source.Span) []typed.Node {
	carrier := typeOf(held)
	against := func(relation ast.Operator, value *typed.Value) typed.Node {
		return b.compare(relation, held, &typed.Constant{Base: at(span, carrier), Value: *value}, span)
	}
	var tests []typed.Node
	switch c.kind {
	case rangeContract:
		if c.low != nil {
			tests = append(tests, against(ast.GreaterEqual, c.low))
		}
		if c.high != nil {
			tests = append(tests, against(upperRelation(c.exclusive), c.high))
		}
	case inContract:
		var listed typed.Node
		for _, entry := range c.entries {
			listed = b.logical(ast.Or, listed, against(ast.Equal, entry))
		}
		for _, entry := range c.composites {
			listed = b.logical(ast.Or, listed, b.compare(ast.Equal, held, b.global(entry, span), span))
		}
		tests = append(tests, listed)
	case oddContract, evenContract, multipleOfContract:
		tests = append(tests, b.divisibilityTest(c, held, span))
	case finiteContract:
		if carrier.Kind == types.Float {
			tests = append(tests, against(ast.Greater, &typed.Value{Float: math.Inf(-1)}), against(ast.Less, &typed.Value{Float: math.Inf(1)}))
		}
	case uniqueContract:
		tests = append(tests, b.callCore("_AreUnique", span, []*types.Type{carrier.Item()}, b.sharedSlice(held)))
	default:
		if carrier.Kind == types.String {
			length := b.textSize(held, span)
			if !c.length.bytes {
				length = b.callCore("_RuneCount", span, nil, b.textView(held))
			}
			tests = append(tests, b.compare(c.length.relation, length, bigInteger(c.number, b.Types.Uint, span), span))
		} else if carrier.IsCollection() {
			tests = append(tests, b.compare(c.length.relation, b.length(held, span), bigInteger(c.number, b.Types.Uint, span), span))
		}
	}
	return tests
}

func (b *body) divisibilityTest(c contract, held typed.Node, span source.Span) typed.Node {
	carrier := typeOf(held)
	divisor, relation := c.number, ast.Equal
	if c.kind != multipleOfContract {
		divisor = big.NewInt(2)
	}
	if c.kind == oddContract {
		relation = ast.NotEqual
	}
	if !fits(divisor, carrier) { // the magnitude of the type's minimum
		divisor = new(big.Int).Neg(divisor)
	}
	remainder := intrinsic(typed.Remainder, carrier, span, take(held), bigInteger(divisor, carrier, span))
	return b.compare(relation, remainder, integer(0, carrier, span), span)
}

func upperRelation(exclusive bool) ast.Operator {
	if exclusive {
		return ast.Less
	}
	return ast.LessEqual
}
