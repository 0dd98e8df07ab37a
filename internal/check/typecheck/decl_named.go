package typecheck

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/contract"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// namedType is what a named type has besides its shape.
type namedType struct {
	contracts contract.List // those of the base first
	own       int           // where its own start
	written   *static       // its `default`
}

func (c *Checker) contractsOf(t *types.Type) contract.List {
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
		if next, ok := e.readContract(syntax, e.plainQuantity(base)); ok {
			next.Index = i
			info.contracts = append(info.contracts, next)
		}
	}
	if len(info.contracts) > info.own && !e.checkSatisfiable(info, base.Carrier()) {
		info.contracts = info.contracts[:info.own]
	}
	e.named[t] = info
	if base.Is(types.Integer) {
		shape.Low, shape.High = info.contracts.IntegerBounds(base.Carrier())
	}
}

// readContract reads one contract on a carrier, which has its unit if it is a quantity.
func (e *env) readContract(syntax ast.Contract, carrier *types.Type) (contract.Contract, bool) {
	word := syntax.Word.Text
	result := contract.Contract{Span: syntax.Span}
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
		result.Kind = contract.Odd
	case word == "even" && kind == types.Integer:
		result.Kind = contract.Even
	case word == "finite" && (kind == types.Float || kind == types.Decimal):
		result.Kind = contract.Finite
	case word == "unique" && kind != types.Slice && carrier.Item() != nil && carrier.Collection() != types.Map && carrier.Item().HasEquality():
		result.Kind = contract.Unique
	case word == "multipleOf" && kind == types.Integer:
		return e.multipleContract(syntax, carrier)
	default:
		if rule, ok := contract.LengthRules[word]; ok && (kind == types.String || (kind == types.Array || carrier.IsCollection()) && !rule.CountsBytes) {
			return e.lengthContract(syntax, rule)
		}
		e.errorf(diag.InvalidContract, syntax.Span, "`%s` is not a contract for `%s`", word, carrier)
		return result, false
	}
	return result, true
}

func (e *env) rangeContract(syntax ast.Contract, carrier *types.Type) (contract.Contract, bool) {
	bounds := syntax.Arguments[0].(*ast.Range)
	result := contract.Contract{Kind: contract.Range, Span: syntax.Span, Exclusive: bounds.Exclusive}
	if bounds.Low == nil && bounds.High == nil {
		e.errorf(diag.InvalidContract, syntax.Span, "a `range` needs at least one bound")
		return result, false
	}
	if bounds.Low != nil {
		result.Low = e.constant(bounds.Low, carrier, nil)
	}
	if bounds.High != nil {
		result.High = e.constant(bounds.High, carrier, nil)
	}
	return result, (bounds.Low == nil || result.Low != nil) && (bounds.High == nil || result.High != nil)
}

func (e *env) listContract(syntax ast.Contract, carrier *types.Type) (contract.Contract, bool) {
	result := contract.Contract{Kind: contract.In, Span: syntax.Span}
	if len(syntax.Arguments) == 0 {
		e.errorf(diag.InvalidContract, syntax.Span, "an `in` list cannot be empty")
	}
	for _, argument := range syntax.Arguments {
		entry := e.constant(argument, carrier, nil)
		if entry == nil {
			return result, false
		}
		if result.Holds(entry, carrier) {
			e.errorf(diag.InvalidContract, argument.Extent(), "this entry is in the list twice")
		}
		result.AddEntry(entry, carrier)
	}
	return result, len(result.Entries) > 0
}

func (e *env) compositeListContract(syntax ast.Contract, carrier *types.Type) (contract.Contract, bool) {
	result := contract.Contract{Kind: contract.In, Span: syntax.Span}
	seen := map[string]bool{}
	for _, argument := range syntax.Arguments {
		entry := e.newStatic(ast.Name{Span: argument.Extent(), Text: "this entry"}, false)
		entry.Type, entry.value, entry.Symbol = carrier, argument, "entry"
		if seen[e.spell(argument)] {
			e.errorf(diag.InvalidContract, argument.Extent(), "this entry is in the list twice")
		}
		seen[e.spell(argument)] = true
		result.Composites, e.deferred = append(result.Composites, entry.Static), append(e.deferred, entry)
	}
	return result, len(result.Composites) > 0
}

func (e *env) multipleContract(syntax ast.Contract, carrier *types.Type) (contract.Contract, bool) {
	value := e.constant(syntax.Arguments[0], carrier, nil)
	if value == nil {
		return contract.Contract{}, false
	}
	if value.Integer.Sign() == 0 {
		e.errorf(diag.InvalidContract, syntax.Span, "`multipleOf` cannot be 0")
		return contract.Contract{}, false
	}
	return contract.Contract{Kind: contract.MultipleOf, Span: syntax.Span, Number: new(big.Int).Abs(value.Integer)}, true
}

func (e *env) lengthContract(syntax ast.Contract, rule contract.LengthRule) (contract.Contract, bool) {
	result := contract.Contract{Kind: rule.Kind, Span: syntax.Span, Length: &rule, Number: big.NewInt(1)}
	if len(syntax.Arguments) > 0 {
		value := e.constant(syntax.Arguments[0], e.Types.Uint, nil)
		if value == nil {
			return result, false
		}
		result.Number = value.Integer
	}
	return result, true
}

// checkContracts rejects a constant that t does not allow.
func (e *env) checkContracts(value *typed.Value, t *types.Type, span source.Span) bool {
	broken := e.contractsOf(t).Broken(value, t.Carrier())
	if broken != nil {
		e.errorf(diag.BrokenContract, span, "%s is not a value of `%s`", fold.Spell(value, t), t).
			NoteAt(broken.Span, "it breaks this contract")
	}
	return broken == nil
}

func (e *env) checkSatisfiable(info *namedType, carrier *types.Type) bool {
	contracts := info.contracts
	for _, list := range contracts[info.own:] {
		for _, entry := range list.Entries {
			if broken := contracts.Broken(entry, carrier); broken != nil {
				e.errorf(diag.InvalidContract, list.Span, "the entry %s breaks another contract", fold.Spell(entry, carrier)).
					NoteAt(broken.Span, "it breaks this one")
				return false
			}
		}
	}
	if !contracts.IsSatisfiable(carrier) {
		e.errorf(diag.InvalidContract, contracts[info.own].Span.To(contracts[len(contracts)-1].Span), "no value satisfies all the contracts")
		return false
	}
	return true
}
