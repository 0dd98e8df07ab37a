// Package contract decides what the contracts of a named type allow: whether a constant meets them,
// whether any value can, and which number is the nearest to zero. It reports nothing.
package contract

import (
	"math"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Kind is spelled as the member of the core's ContractKind.
type Kind string

// The kinds, but for those that have a LengthRule.
const (
	Range      Kind = "Range"
	In         Kind = "In"
	Odd        Kind = "Odd"
	Even       Kind = "Even"
	MultipleOf Kind = "MultipleOf"
	Finite     Kind = "Finite"
	Unique     Kind = "Unique"
)

// LengthRule is how a contract compares a length with its Number.
type LengthRule struct {
	Kind        Kind
	Relation    ast.Operator
	CountsBytes bool
}

// LengthRules has the rule of each word that bounds a length.
var LengthRules = map[string]LengthRule{
	"minLen":       {Kind: "MinLen", Relation: ast.GreaterEqual},
	"maxLen":       {Kind: "MaxLen", Relation: ast.LessEqual},
	"exactLen":     {Kind: "ExactLen", Relation: ast.Equal},
	"notEmpty":     {Kind: "NotEmpty", Relation: ast.GreaterEqual},
	"minByteLen":   {Kind: "MinByteLen", Relation: ast.GreaterEqual, CountsBytes: true},
	"maxByteLen":   {Kind: "MaxByteLen", Relation: ast.LessEqual, CountsBytes: true},
	"exactByteLen": {Kind: "ExactByteLen", Relation: ast.Equal, CountsBytes: true},
}

// Contract is one contract, with its arguments evaluated.
type Contract struct {
	Kind  Kind
	Span  source.Span
	Index int // in its own declaration

	Low, High *typed.Value // of a Range; either may be nil
	Exclusive bool

	Entries    []*typed.Value  // of an In; AddEntry adds one
	Composites []*typed.Static // its entries, if they are arrays, structs or unions
	listed     map[string]bool // the fold.Key of each of the Entries

	Number *big.Int // of a MultipleOf, or a length
	Length *LengthRule
}

// AddEntry adds a value to an In.
func (c *Contract) AddEntry(entry *typed.Value, carrier *types.Type) {
	if c.listed == nil {
		c.listed = map[string]bool{}
	}
	c.Entries = append(c.Entries, entry)
	c.listed[fold.Key(entry, carrier)] = !math.IsNaN(entry.Float)
}

// Holds tests a constant of the carrier.
func (c *Contract) Holds(value *typed.Value, carrier *types.Type) bool {
	switch c.Kind {
	case Range:
		return (c.Low == nil || fold.Compare(ast.GreaterEqual, value, c.Low, carrier)) &&
			(c.High == nil || fold.Compare(ast.UpperRelation(c.Exclusive), value, c.High, carrier))
	case In:
		return c.listed[fold.Key(value, carrier)]
	case Odd, Even:
		return (value.Integer.Bit(0) == 1) == (c.Kind == Odd)
	case MultipleOf:
		return new(big.Int).Rem(value.Integer, c.Number).Sign() == 0
	case Finite:
		return !math.IsInf(value.Float, 0) && !math.IsNaN(value.Float)
	default:
		length := len(value.Text)
		if !c.Length.CountsBytes {
			length = utf8.RuneCountInString(value.Text)
		}
		return c.admitsLength(length)
	}
}

func (c *Contract) admitsLength(length int) bool {
	return fold.Holds(c.Length.Relation, big.NewInt(int64(length)).Cmp(c.Number))
}

// List is the contracts of one type, those of its base first.
type List []Contract

// Broken returns the first contract that a constant of the carrier breaks, or nil.
func (l List) Broken(value *typed.Value, carrier *types.Type) *Contract {
	for i := range l {
		if !l[i].Holds(value, carrier) {
			return &l[i]
		}
	}
	return nil
}

// AdmitsEmpty reports whether a collection may have no elements.
func (l List) AdmitsEmpty() bool {
	return !slices.ContainsFunc(l, func(c Contract) bool { return c.Length != nil && !c.admitsLength(0) })
}

// ForbidsRepeats reports whether the carrier is an array of several elements that must all differ.
func (l List) ForbidsRepeats(carrier *types.Type) bool {
	return carrier.Length > 1 && slices.ContainsFunc(l, func(c Contract) bool { return c.Kind == Unique })
}

// IsSatisfiable reports whether the bounds on numbers and lengths leave any value of the carrier.
func (l List) IsSatisfiable(carrier *types.Type) bool {
	switch carrier.Kind {
	case types.Integer, types.Float, types.Decimal:
		return len(l.NearestToZero(carrier)) > 0
	case types.String, types.Array, types.Struct:
		return l.leavesLength(carrier)
	default:
		return true
	}
}

func (l List) leavesLength(carrier *types.Type) bool {
	type bounds struct{ least, most float64 }
	items, bytes := bounds{most: math.Inf(1)}, bounds{most: math.Inf(1)}
	if carrier.Kind == types.Array {
		items.least, items.most = float64(carrier.Length), float64(carrier.Length)
	} else if carrier.IsCollection() && carrier.Bound() > 0 {
		items.most = float64(carrier.Bound())
	}
	for _, c := range l {
		if c.Length == nil {
			continue
		}
		bounded := &items
		if c.Length.CountsBytes {
			bounded = &bytes
		}
		n, _ := c.Number.Float64()
		if c.Length.Relation != ast.LessEqual {
			bounded.least = max(bounded.least, n)
		}
		if c.Length.Relation != ast.GreaterEqual {
			bounded.most = min(bounded.most, n)
		}
	}
	return items.least <= items.most && max(items.least, bytes.least) <= min(bytes.most, utf8.UTFMax*items.most)
}
