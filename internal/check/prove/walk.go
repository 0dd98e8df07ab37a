package prove

import (
	"math"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type analysis struct {
	state // at the current point
	body  *mir.Body
	facts *Facts
	work  budget

	order   []mir.BlockID
	rank    []int32 // of each block in order
	entries []state
	changes

	values  []definition
	zero    value
	parts   map[part]value
	statics map[*typed.Static]value
	bounds  map[*types.Type]*fact
	lengths *fact // on any target; asLength narrows one to this target
}

func newAnalysis(body *mir.Body) *analysis {
	count := len(body.Blocks)
	a := &analysis{
		body:    body,
		facts:   &Facts{reachable: make([]bool, count), mayFail: map[*mir.Check]bool{}},
		work:    budget(1<<21 + 128*min(count+len(body.Locals), 1<<20)),
		order:   mir.ReversePostorder(body.Blocks),
		rank:    make([]int32, count),
		entries: make([]state, count),
		values:  make([]definition, 1, 2*len(body.Locals)+2),
		parts:   map[part]value{},
		statics: map[*typed.Static]value{},
		bounds:  map[*types.Type]*fact{},
	}
	for rank, block := range a.order {
		a.rank[block] = int32(rank)
	}
	a.findChanges()
	a.zero = a.number(point(zero))
	a.lengths = &fact{interval: interval{zero, big.NewInt(math.MaxInt64)}}
	for i := range body.Func.Params {
		a.local(mir.LocalID(i + 1))
	}
	a.entries[0], a.facts.reachable[0] = a.state, true
	return a
}

func (a *analysis) block(id mir.BlockID) {
	a.state, a.entries[id] = a.entries[id], state{}
	a.enterLoop(id)
	block := &a.body.Blocks[id]
	for _, statement := range block.Statements {
		if !a.statement(statement) {
			return
		}
	}
	switch t := block.Terminator.(type) {
	case *mir.Branch:
		condition := a.operand(&t.Condition)
		a.follow(id, t.Then, func() bool { return a.assumeTruth(condition, true, 0) })
		a.follow(id, t.Else, func() bool { return a.assumeTruth(condition, false, 0) })
	case *mir.Switch:
		a.dispatch(id, t)
	case *mir.Guard:
		arguments := a.operands(t.Check.Arguments)
		a.follow(id, t.Fail, func() bool { return a.mayFail(&t.Check, arguments) })
		a.follow(id, t.Pass, func() bool { return a.passes(&t.Check, arguments) })
	default:
		for _, target := range t.Successors() {
			a.follow(id, target, func() bool { return true })
		}
	}
}

// follow takes an edge, unless what it implies is contradictory.
func (a *analysis) follow(from, to mir.BlockID, implies func() bool) {
	before := a.state
	switch {
	case !implies():
	case !a.facts.reachable[to]:
		a.facts.reachable[to], a.entries[to] = true, a.state
	case a.rank[to] <= a.rank[from]: // enterLoop has allowed for it
	case isBareExit(&a.body.Blocks[to]):
		a.entries[to] = state{}
	default:
		a.entries[to] = a.join(a.entries[to], a.state)
	}
	a.state = before
}

// isBareExit reports whether a block only returns. Many edges lead there, and it needs no facts.
func isBareExit(block *mir.Block) bool {
	_, returns := block.Terminator.(*mir.Return)
	return returns && len(block.Statements) == 0
}

func (a *analysis) dispatch(from mir.BlockID, t *mir.Switch) {
	subject := a.operand(&t.Subject)
	cases := make([]*big.Int, len(t.Cases))
	for i, c := range t.Cases {
		cases[i] = c.Value
		a.follow(from, c.Target, func() bool { return a.assume(subject, equal, a.number(point(c.Value)), 0) })
	}
	slices.SortFunc(cases, (*big.Int).Cmp)
	rest := *a.fact(subject)
	for _, n := range cases {
		rest.interval, rest.nonZero = rest.without(n), rest.nonZero || n.Sign() == 0
	}
	for _, n := range slices.Backward(cases) {
		rest.interval = rest.without(n)
	}
	a.follow(from, t.Default, func() bool { return a.learn(subject, rest) })
}

// statement reports whether control can get past a statement.
func (a *analysis) statement(statement mir.Statement) bool {
	switch s := statement.(type) {
	case *mir.Assign:
		result := a.evaluate(s)
		a.changedBy(s, a.forget)
		if s.Place.IsWhole() && result != 0 {
			a.locals = a.locals.with(int32(s.Place.Local), result)
		}
	case *mir.Require:
		// One that always fails leaves the state as it is: the rest of its block still has to be judged.
		arguments, before := a.operands(s.Check.Arguments), a.state
		if a.mayFail(&s.Check, arguments) && !a.passes(&s.Check, arguments) {
			a.state = before
		}
	case *mir.Assume:
		if holds := orderOf(s.Operator); holds != 0 && isNumber(s.Left.Type()) && isNumber(s.Right.Type()) {
			return a.assume(a.operand(&s.Left), holds, a.operand(&s.Right), 0)
		}
	case *mir.Asm:
		a.changedBy(s, a.forget)
	}
	return true
}

func isBroken(check *mir.Check) bool {
	return slices.ContainsFunc(check.Arguments, func(o mir.Operand) bool { return !isNumber(o.Type()) })
}

// mayFail decides a check. One on a value with errors counts as proven, so as to cause no more.
func (a *analysis) mayFail(check *mir.Check, arguments [2]value) bool {
	if isBroken(check) || a.proves(check, arguments[0], arguments[1]) {
		return false
	}
	a.facts.mayFail[check] = true
	return true
}

func (a *analysis) proves(check *mir.Check, x, y value) bool {
	f := a.fact(x)
	switch check.Kind {
	case mir.Holds, mir.NonZero:
		return !f.mayBeZero()
	case mir.Within:
		return f.within(interval{check.Low, check.High})
	case mir.Below:
		return f.low.Sign() >= 0 && a.compare(x, y)&^below == 0
	case mir.AtMost:
		return f.low.Sign() >= 0 && a.compare(x, y)&above == 0
	default:
		result, known := a.exactly(check.Operator, x, y)
		return known && result.within(limits(check.Arguments[0].Type()))
	}
}

// passes adds that a check has passed.
func (a *analysis) passes(check *mir.Check, arguments [2]value) bool {
	if isBroken(check) {
		return true
	}
	x, y := arguments[0], arguments[1]
	switch check.Kind {
	case mir.Holds, mir.NonZero:
		return a.assume(x, below|above, a.zero, 0)
	case mir.Within:
		return a.narrow(x, interval{check.Low, check.High})
	case mir.Below:
		return a.assume(x, above|equal, a.zero, 0) && a.assume(x, below, y, 0)
	case mir.AtMost:
		return a.assume(x, above|equal, a.zero, 0) && a.assume(x, below|equal, y, 0)
	default:
		return true
	}
}

// exactly bounds the result of an operator, as if it could not overflow.
func (a *analysis) exactly(operator ast.Operator, x, y value) (interval, bool) {
	result, known := arithmetic(operator, a.fact(x).interval, a.fact(y).interval)
	if operator == ast.Subtract {
		switch a.compare(x, y) {
		case above:
			result.low = greater(result.low, one)
		case above | equal, equal:
			result.low = greater(result.low, zero)
		}
	}
	return result, known && !result.isEmpty()
}
