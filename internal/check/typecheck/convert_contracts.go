package typecheck

import (
	"math"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/contract"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// enforce makes a value of t from one of its carrier, checking t's contracts in order.
func (b *body) enforce(value typed.Node, t *types.Type, span source.Span) typed.Node {
	return b.enforceAfter(value, t, 0, span)
}

// enforceAfter is enforce where the first `met` contracts are known to hold.
func (b *body) enforceAfter(value typed.Node, t *types.Type, met int, span source.Span) typed.Node {
	contracts := b.contractsOf(t)[met:]
	if len(contracts) == 0 || isInvalid(value) {
		return retype(value, t)
	}
	carrier := t.Carrier()
	if constant, ok := value.(*typed.Constant); ok && contracts.Broken(&constant.Value, carrier) == nil {
		b.provenCheck("ConversionError")
		return retype(value, t)
	}
	if array, ok := value.(*typed.Array); ok && contracts.ForbidsRepeats(carrier) && repeatsConstant(array) {
		return b.fail(diag.BrokenContract, span, "`%s` is `unique`, and this repeats an element", t)
	}
	declare, held := b.hold(retype(value, carrier))
	steps := []typed.Node{declare}
	for _, c := range contracts {
		for _, condition := range b.contractTests(c, held, span) {
			failure := b.failure(typed.ReasonContract, span, func() typed.Node { return b.violation(c, span) })
			steps = append(steps, b.require(condition, failure, span))
		}
	}
	return sequence(span, steps, retype(take(held), t))
}

func repeatsConstant(array *typed.Array) bool {
	seen := map[string]bool{}
	for _, element := range array.Elements {
		if value := constantOf(element); value != nil && !math.IsNaN(value.Float) {
			key := fold.Key(value, typeOf(element))
			if seen[key] {
				return true
			}
			seen[key] = true
		}
	}
	return false
}

// violation builds ConversionError.Contract(ContractError.Violation { ... }).
func (b *body) violation(c contract.Contract, span source.Span) typed.Node {
	detail := b.coreType("ContractError")
	fields := &typed.Struct{Base: at(span, detail.Variants()[0].Payload), Fields: []typed.FieldValue{
		{Index: 0, Value: b.coreValue("ContractKind", string(c.Kind), nil, span)},
		{Index: 1, Value: integer(int64(c.Index), b.Types.Uint, span)},
	}}
	return b.coreValue("ConversionError", "Contract", &typed.Variant{Base: at(span, detail), Payload: fields}, span)
}

// contractTests returns the conditions that together say that the value in held meets c.
func (b *body) contractTests(c contract.Contract, held typed.Node, span source.Span) []typed.Node {
	carrier := typeOf(held)
	against := func(relation ast.Operator, value *typed.Value) typed.Node {
		return b.compare(relation, held, constantNode(value, carrier, span), span)
	}
	var tests []typed.Node
	switch c.Kind {
	case contract.Range:
		if c.Low != nil {
			tests = append(tests, against(ast.GreaterEqual, c.Low))
		}
		if c.High != nil {
			tests = append(tests, against(ast.UpperRelation(c.Exclusive), c.High))
		}
	case contract.In:
		var listed typed.Node
		for _, entry := range c.Entries {
			listed = b.logical(ast.Or, listed, against(ast.Equal, entry))
		}
		for _, entry := range c.Composites {
			listed = b.logical(ast.Or, listed, b.compare(ast.Equal, held, b.global(b.statics[entry], span), span))
		}
		tests = append(tests, listed)
	case contract.Odd, contract.Even, contract.MultipleOf:
		tests = append(tests, b.divisibilityTest(c, held, span))
	case contract.Finite:
		if carrier.Kind == types.Float {
			tests = append(tests, against(ast.Greater, &typed.Value{Float: math.Inf(-1)}), against(ast.Less, &typed.Value{Float: math.Inf(1)}))
		}
	case contract.Unique:
		tests = append(tests, b.callCore("_AreUnique", span, []*types.Type{carrier.Item()}, b.sharedSlice(held)))
	default:
		if carrier.Kind == types.String {
			length := b.textSize(held, span)
			if !c.Length.CountsBytes {
				length = b.callCore("_RuneCount", span, nil, b.textView(held))
			}
			tests = append(tests, b.compare(c.Length.Relation, length, bigInteger(c.Number, b.Types.Uint, span), span))
		} else if carrier.IsCollection() {
			tests = append(tests, b.compare(c.Length.Relation, b.length(held, span), bigInteger(c.Number, b.Types.Uint, span), span))
		}
	}
	return tests
}

func (b *body) divisibilityTest(c contract.Contract, held typed.Node, span source.Span) typed.Node {
	carrier := typeOf(held)
	divisor, relation := c.Number, ast.Equal
	if c.Kind != contract.MultipleOf {
		divisor = big.NewInt(2)
	}
	if c.Kind == contract.Odd {
		relation = ast.NotEqual
	}
	if !fold.Fits(divisor, carrier) { // the magnitude of the type's minimum
		divisor = new(big.Int).Neg(divisor)
	}
	remainder := intrinsic(typed.Remainder, carrier, span, take(held), bigInteger(divisor, carrier, span))
	return b.compare(relation, remainder, integer(0, carrier, span), span)
}
