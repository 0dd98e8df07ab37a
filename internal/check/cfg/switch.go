package cfg

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// widestCaseRange is the most values of one range that become cases of their own.
const widestCaseRange = 32

func isDefault(clause *typed.Clause) bool { return clause.Condition == nil && len(clause.Ranges) == 0 }

func (b *builder) switchStatement(node *typed.Switch) {
	var done, fallen target
	var starts []mir.BlockID
	if node.Subject != nil {
		starts = b.dispatchValues(node, &done)
	}
	for i := range node.Clauses {
		clause := &node.Clauses[i]
		var hit, missed target
		switch {
		case node.Subject != nil:
			b.current = starts[i]
		case clause.Condition != nil:
			b.fullCondition(clause.Condition, &hit, &missed)
			b.arrive(&hit)
		}
		b.arrive(&fallen)
		b.block(nil, clause.Body)
		if clause.FallsThrough {
			b.jump(&fallen)
		} else {
			b.jump(&done)
		}
		b.arrive(&missed)
	}
	if node.Exhaustive {
		b.terminate(&mir.Unreachable{})
	}
	b.arrive(&fallen)
	b.arrive(&done)
}

// wideRange is a range that is tested by comparing.
type wideRange struct {
	typed.Range
	clause int
}

// dispatchValues selects a clause by the subject, and returns the block where each starts, or nowhere.
func (b *builder) dispatchValues(node *typed.Switch, done *target) []mir.BlockID {
	starts := slices.Repeat([]mir.BlockID{nowhere}, len(node.Clauses))
	subject := b.simple(b.operand(node.Subject))
	if !b.reachable() {
		return starts
	}
	start := func(clause int) mir.BlockID {
		if starts[clause] == nowhere {
			starts[clause] = b.newBlock()
		}
		return starts[clause]
	}
	cases, wide := splitRanges(node.Clauses, start)
	otherwise := slices.IndexFunc(node.Clauses, func(clause typed.Clause) bool { return isDefault(&clause) })
	if otherwise < 0 && node.Exhaustive && len(wide) > 0 {
		otherwise, wide = wide[len(wide)-1].clause, wide[:len(wide)-1]
	}
	if len(cases) > 0 {
		rest := b.newBlock()
		b.terminate(&mir.Switch{Subject: subject, Cases: cases, Default: rest})
		b.current = rest
	}
	for _, r := range wide {
		b.testRange(subject, r.Range, start(r.clause), node.Subject.Info().Span)
	}
	switch {
	case otherwise >= 0:
		b.terminate(&mir.Jump{Target: start(otherwise)})
	case node.Exhaustive:
		b.terminate(&mir.Unreachable{})
	default:
		b.jump(done)
	}
	return starts
}

// splitRanges gives each value to the first clause that has it.
func splitRanges(clauses []typed.Clause, start func(int) mir.BlockID) (cases []mir.Case, wide []wideRange) {
	taken := map[valueKey]bool{}
	var width big.Int
	for i, clause := range clauses {
		for _, r := range clause.Ranges {
			if width.Sub(r.High, r.Low).Cmp(number(widestCaseRange)) >= 0 {
				wide = append(wide, wideRange{r, i})
				continue
			}
			for k := int64(0); width.Sign() >= 0 && k <= width.Int64(); k++ {
				value := r.Low
				if k > 0 {
					value = new(big.Int).Add(r.Low, number(k))
				}
				contains := func(w wideRange) bool { return w.Low.Cmp(value) <= 0 && value.Cmp(w.High) <= 0 }
				if key := keyOf(value); !taken[key] && !slices.ContainsFunc(wide, contains) {
					taken[key] = true
					cases = append(cases, mir.Case{Value: value, Target: start(i)})
				}
			}
		}
	}
	return cases, wide
}

// valueKey identifies an integer in a map.
type valueKey struct {
	small int64
	large string
}

func keyOf(value *big.Int) valueKey {
	if value.IsInt64() {
		return valueKey{small: value.Int64()}
	}
	return valueKey{large: value.Text(16)}
}

// testRange goes to inside if the subject is in a range, and otherwise carries on.
func (b *builder) testRange(subject mir.Operand, r typed.Range, inside mir.BlockID, span source.Span) {
	stored := subject.Type().Stored()
	if stored == nil {
		return
	}
	var outside target
	least, greatest := stored.Limits()
	if r.Low.Cmp(least) > 0 {
		b.proceedIf(b.compare(ast.GreaterEqual, subject, constant(subject.Type(), r.Low), span), &outside)
	}
	if r.High.Cmp(greatest) < 0 {
		b.proceedIf(b.compare(ast.LessEqual, subject, constant(subject.Type(), r.High), span), &outside)
	}
	b.terminate(&mir.Jump{Target: inside})
	b.arrive(&outside)
}
