package ownership

import (
	"math/big"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Few matches lack arms, so no sets of variants are kept. For each missing state a search goes
// back from the match, looking for a path on which nothing rules it out.

const mostPatternsListed = 6

func (a *analysis) checkCovered(covers *mir.Covers, block mir.BlockID, statement int) {
	var possible []string
	if a.uncovered == nil {
		a.uncovered = map[holder][]*big.Int{}
	}
	for _, missing := range covers.Match.Missing {
		search := stateSearch{analysis: a, t: a.body.Locals[covers.Local].Type, seen: map[holder]bool{}}
		if search.isUnbounded(missing.Step) || search.from(holder{block, covers.Local}, statement) {
			if len(possible) == mostPatternsListed {
				possible = append(possible, "and more")
				break
			}
			possible = append(possible, "`"+missing.Pattern+"`")
			a.uncovered[holder{block, covers.Local}] = append(a.uncovered[holder{block, covers.Local}], search.wanted)
		}
	}
	if len(possible) > 0 {
		a.errorf(diag.UncoveredState, covers.Match.Keyword, "this `match` does not cover %s", strings.Join(possible, ", ")).
			Helpf("add an arm for each, or a final `_ =>` arm")
	}
}

// A holder is a local, at the end of a block, that has the value that will be matched.
type holder struct {
	block mir.BlockID
	local mir.LocalID
}

type stateSearch struct {
	*analysis
	t      *types.Type
	wanted *big.Int // the tag or the enum value; nil for any that no member names
	seen   map[holder]bool
	queue  []holder
}

// isUnbounded starts the search for a step's state, unless it is one that is never ruled out.
func (s *stateSearch) isUnbounded(step typed.Step) bool {
	switch {
	case s.t.Is(types.Enum):
		s.wanted = step.Value
	case s.t.Is(types.Union) && step.Kind == typed.IsVariant:
		s.wanted = big.NewInt(int64(step.Variant))
	default:
		return true
	}
	return false
}

func (s *stateSearch) is(value *big.Int) bool {
	if s.wanted != nil {
		return value.Cmp(s.wanted) == 0
	}
	return !slices.ContainsFunc(s.t.Carrier().Shape().Members, func(m types.Member) bool { return m.Value.Cmp(value) == 0 })
}

// from reports whether the state can be there before a statement.
func (s *stateSearch) from(at holder, statement int) bool {
	for found := s.scan(at, statement); !found; s.queue = s.queue[1:] {
		if len(s.queue) == 0 {
			return false
		}
		found = s.scan(s.queue[0], len(s.body.Blocks[s.queue[0].block].Statements))
	}
	return true
}

func isWhole(place *mir.Place, local mir.LocalID) bool {
	return place.IsWhole() && place.Local == local
}

// scan looks back from a statement for what gave the local its value, and else queues the predecessors.
func (s *stateSearch) scan(at holder, end int) bool {
	for _, statement := range slices.Backward(s.body.Blocks[at.block].Statements[:end]) {
		if vacant, ok := statement.(*mir.Vacant); ok && vacant.Local == at.local {
			return false
		}
		assign, ok := statement.(*mir.Assign)
		if !ok {
			continue
		}
		if borrow, ok := assign.Value.(*mir.Borrow); ok && isWhole(&borrow.Place, at.local) && mir.BorrowAccess(assign.Place.Type) != mir.Shares {
			return true
		}
		if !isWhole(&assign.Place, at.local) {
			continue
		}
		switch v := assign.Value.(type) {
		case *mir.Variant:
			return s.is(big.NewInt(int64(v.Index)))
		case *mir.Zero:
			return s.is(new(big.Int))
		case *mir.Use:
			source := &v.Operand.Place
			if v.Operand.Kind == mir.Constant {
				return v.Operand.Value.Integer == nil || s.is(v.Operand.Value.Integer)
			}
			if !source.IsWhole() || s.isNamed(source.Local) || !source.Type.Is(s.t.Carrier().Kind) {
				return true
			}
			at.local = source.Local
		default:
			return true
		}
	}
	for _, block := range s.predecessorsOf(at.block) {
		if next := (holder{block, at.local}); !s.seen[next] && s.allows(next, at.block) {
			s.seen[next] = true
			s.queue = append(s.queue, next)
		}
	}
	return at.block == 0
}

// allows reports whether the state can take the edge from a holder's block to another.
func (s *stateSearch) allows(from holder, to mir.BlockID) bool {
	// A state that a faulty match lacks goes on by any of its arms, so that it does not hide a later error.
	if slices.ContainsFunc(s.uncovered[from], func(lacked *big.Int) bool { return lacked != nil && s.is(lacked) }) {
		return true
	}
	block := &s.body.Blocks[from.block]
	reads := func(operand *mir.Operand) bool {
		return operand.Kind != mir.Constant && isWhole(&operand.Place, from.local)
	}
	switch t := block.Terminator.(type) {
	case *mir.Switch:
		if tag, isTag := computed(block, &t.Subject).(*mir.Tag); !reads(&t.Subject) && (!isTag || !isWhole(&tag.Place, from.local)) {
			return true
		}
		for _, c := range t.Cases {
			if s.is(c.Value) && (s.wanted != nil || c.Target == to) {
				return c.Target == to
			}
		}
		return t.Default == to
	case *mir.Branch:
		comparison, ok := computed(block, &t.Condition).(*mir.Binary)
		if !ok || t.Then == t.Else || comparison.Operator != ast.Equal && comparison.Operator != ast.NotEqual {
			return true
		}
		variable, known := &comparison.Left, &comparison.Right
		if variable.Kind == mir.Constant {
			variable, known = known, variable
		}
		if !reads(variable) || known.Kind != mir.Constant || known.Value.Integer == nil {
			return true
		}
		if (comparison.Operator == ast.Equal) == (to == t.Then) {
			return s.is(known.Value.Integer)
		}
		return s.wanted == nil || !s.is(known.Value.Integer)
	default:
		return true
	}
}

// computed returns the value that a block's last statement gives an operand, or nil.
func computed(block *mir.Block, operand *mir.Operand) mir.Value {
	if count := len(block.Statements); count > 0 && operand.IsWhole() {
		if assign, ok := block.Statements[count-1].(*mir.Assign); ok && isWhole(&assign.Place, operand.Place.Local) {
			return assign.Value
		}
	}
	return nil
}
