package ownership_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// misuse is in a trace where a token that is gone was used.
const misuse = "misuse"

// A cell holds any value. A token is its number, from 1, which is 0 once it is gone.
type cell struct {
	token, number int
	parts         []*cell
	target        *cell
}

func (c *cell) part(i int) *cell {
	for len(c.parts) <= i {
		c.parts = append(c.parts, &cell{})
	}
	return c.parts[i]
}

func (c *cell) take() cell {
	taken := cell{token: c.token, number: c.number, target: c.target}
	c.token = 0
	for _, part := range c.parts {
		inner := part.take()
		taken.parts = append(taken.parts, &inner)
	}
	return taken
}

func (c *cell) isWhole(t *types.Type) bool {
	switch t.Origin.Name {
	case "Pair":
		return c.part(0).token != 0 && c.part(1).token != 0
	case "Maybe":
		return c.number == types.None || c.part(0).token != 0
	default:
		return c.token != 0
	}
}

func truth(holds bool) cell {
	if holds {
		return cell{number: 1}
	}
	return cell{}
}

// A world is what the generated functions call, and the trace of what they did.
type world struct {
	*rand.Rand
	tokens, coins int
	trace         []string
}

func newWorld(run uint64) world { return world{Rand: rand.New(rand.NewPCG(run, 2))} }

func (w *world) flip() bool {
	w.coins++
	return w.coins < 40 && w.IntN(3) > 0
}

func (w *world) destroy(c *cell) {
	if c.token != 0 {
		w.trace, c.token = append(w.trace, fmt.Sprint("free ", c.token)), 0
	}
	for _, part := range slices.Backward(c.parts) {
		w.destroy(part)
	}
}

func (w *world) require(c *cell, t *types.Type) {
	if t.NeedsCleanup() && !c.isWhole(t) {
		w.trace = append(w.trace, misuse)
	}
}

func (w *world) call(name string, arguments []cell) cell {
	switch name {
	case "make":
		w.tokens++
		return cell{token: w.tokens}
	case "maybe":
		if w.flip() {
			return cell{number: types.Some, parts: []*cell{new(w.call("make", nil))}}
		}
		return cell{number: types.None}
	case "look":
		if arguments[0].target.token == 0 {
			w.trace = append(w.trace, misuse)
		}
		w.trace = append(w.trace, fmt.Sprint("look ", arguments[0].target.token))
	case "swallow":
		w.trace = append(w.trace, name)
		for i := range arguments {
			w.destroy(&arguments[i])
		}
	}
	return truth(w.flip())
}

// A graphMachine runs a body that is ready for lowering.
type graphMachine struct {
	world
	locals []cell
}

func runGraph(body *mir.Body, run uint64) []string {
	m := &graphMachine{world: newWorld(run), locals: make([]cell, len(body.Locals))}
	m.locals[1] = m.call("make", nil)
	for block := &body.Blocks[0]; ; {
		for _, statement := range block.Statements {
			switch s := statement.(type) {
			case *mir.Assign:
				value := m.value(s.Value)
				*m.place(&s.Place) = value
			case *mir.Drop:
				m.require(m.place(&s.Place), s.Place.Type)
				m.destroy(m.place(&s.Place))
			case *mir.Dead:
				m.locals[s.Local] = cell{}
			case *mir.Live, *mir.Iterate:
			default:
				panic(s)
			}
		}
		switch t := block.Terminator.(type) {
		case *mir.Jump:
			block = &body.Blocks[t.Target]
		case *mir.Branch:
			block = &body.Blocks[[...]mir.BlockID{t.Else, t.Then}[m.operand(&t.Condition).number]]
		case *mir.Switch:
			block = &body.Blocks[t.Default]
			for _, c := range t.Cases {
				if int(c.Value.Int64()) == m.operand(&t.Subject).number {
					block = &body.Blocks[c.Target]
				}
			}
		case *mir.Return:
			return m.trace
		default:
			return append(m.trace, fmt.Sprintf("%T", t))
		}
	}
}

func (m *graphMachine) place(place *mir.Place) *cell {
	c := &m.locals[place.Local]
	for _, step := range place.Steps {
		if step.Kind == mir.Referent {
			c = c.target
		} else {
			c = c.part(int(step.Index))
		}
	}
	return c
}

func (m *graphMachine) operand(operand *mir.Operand) cell {
	if operand.Kind == mir.Constant {
		return cell{number: int(operand.Value.Integer.Int64())}
	}
	m.require(m.place(&operand.Place), operand.Type())
	return m.place(&operand.Place).take()
}

func (m *graphMachine) value(value mir.Value) (result cell) {
	switch v := value.(type) {
	case *mir.Use:
		return m.operand(&v.Operand)
	case *mir.Borrow:
		return cell{target: m.place(&v.Place)}
	case *mir.Tag:
		return cell{number: m.place(&v.Place).number}
	case *mir.StackAllocate:
		return cell{target: &cell{}}
	case *mir.Binary:
		return truth(m.operand(&v.Left).target == m.operand(&v.Right).target)
	case *mir.Aggregate:
		for i := range v.Parts {
			*result.part(i) = m.operand(&v.Parts[i])
		}
		return result
	case *mir.Call:
		var arguments []cell
		for i := range v.Arguments {
			arguments = append(arguments, m.operand(&v.Arguments[i]))
		}
		return m.call(v.Func.Name, arguments)
	default:
		panic(v)
	}
}

// A treeMachine runs a typed function by the letter of the rules: there is one list of
// registrations, and every variable knows at run time what it still owns.
type treeMachine struct {
	world
	variables  map[*typed.Local]*cell
	registered []registration
	named      map[*cell]bool
	leaving    typed.Node // the Return, Break, Continue or Throw that is under way
}

type registration struct {
	value     *cell
	block     *typed.Block
	variables map[*typed.Local]*cell
}

func runTree(fn *typed.Func, run uint64) []string {
	m := &treeMachine{world: newWorld(run), variables: map[*typed.Local]*cell{}, named: map[*cell]bool{}}
	m.variables[fn.Params[0]] = m.register(m.call("make", nil))
	m.statements(fn.Body)
	for _, r := range slices.Backward(slices.Clone(m.registered)) {
		if r.block == nil {
			m.destroy(r.value)
			continue
		}
		m.variables, m.leaving = r.variables, nil
		m.evaluate(r.block)
	}
	return m.trace
}

func (m *treeMachine) register(value cell) *cell {
	m.registered = append(m.registered, registration{value: &value})
	return &value
}

func (m *treeMachine) close(depth int) {
	if _, isReturn := m.leaving.(*typed.Return); isReturn {
		return
	}
	for i := len(m.registered) - 1; i >= depth; i-- {
		if r := m.registered[i]; r.block == nil && !m.named[r.value] {
			m.destroy(r.value)
		}
	}
}

func (m *treeMachine) full(node typed.Node) cell {
	defer m.close(len(m.registered))
	return m.evaluate(node)
}

func (m *treeMachine) statements(block *typed.Block) {
	for _, statement := range block.Statements {
		switch s := statement.(type) {
		case *typed.Declare:
			m.variables[s.Local] = m.register(m.full(s.Value))
		case *typed.If:
			m.branch(s, m.full(s.Condition))
		default:
			m.full(s)
		}
		if m.leaving != nil {
			return
		}
	}
}

func (m *treeMachine) branch(node *typed.If, condition cell) cell {
	if condition.number != 0 {
		return m.evaluate(node.Then)
	}
	return m.evaluate(node.Else)
}

func (m *treeMachine) place(node typed.Node) *cell {
	switch n := node.(type) {
	case *typed.Variable:
		return m.variables[n.Local]
	case *typed.Field:
		return m.place(n.Place).part(n.Index)
	default:
		return m.register(m.evaluate(node))
	}
}

// together evaluates operands that are moved only once all are ready.
func (m *treeMachine) together(nodes []typed.Node) (values []cell) {
	var places []*cell
	for _, node := range nodes {
		if move, ok := node.(*typed.Move); ok {
			node = move.Place
		}
		if places = append(places, m.place(node)); m.leaving != nil {
			return nil
		}
	}
	for i, place := range places {
		m.require(place, nodes[i].Info().Type)
		values = append(values, place.take())
	}
	return values
}

func (m *treeMachine) evaluate(node typed.Node) (result cell) {
	switch n := node.(type) {
	case *typed.Move:
		return m.together([]typed.Node{n})[0]
	case *typed.Borrow:
		result.target = m.place(n.Place)
	case *typed.Call:
		if arguments := m.together(n.Arguments); m.leaving == nil {
			return m.call(n.Func.Name, arguments)
		}
	case *typed.Struct:
		for i, value := range m.together([]typed.Node{n.Fields[0].Value, n.Fields[1].Value}) {
			*result.part(n.Fields[i].Index) = value
		}
	case *typed.Available:
		return truth(m.place(n.Place).isWhole(n.Place.Info().Type))
	case *typed.Binary:
		if result = m.evaluate(n.Left); (result.number != 0) == (n.Operator == ast.And) {
			return m.evaluate(n.Right)
		}
	case *typed.If:
		return m.branch(n, m.evaluate(n.Condition))
	default:
		m.execute(node)
	}
	return result
}

func (m *treeMachine) execute(node typed.Node) {
	depth := len(m.registered)
	switch n := node.(type) {
	case *typed.Block:
		m.statements(n)
		m.close(depth)
	case *typed.Discard:
		m.destroy(m.place(n.Place))
	case *typed.Assign:
		value := m.evaluate(n.Value)
		m.destroy(m.place(n.Place))
		*m.place(n.Place) = value
	case *typed.While:
		m.while(n)
	case *typed.Try:
		if m.evaluate(n.Body); m.leaving != nil {
			m.close(depth)
			m.leaving = nil
			m.evaluate(n.Handler)
		}
	case *typed.Match:
		subject, arm := m.place(n.Place), &n.Arms[0]
		binding := arm.Pattern.Bindings[0].Local
		m.variables[binding] = subject.part(0)
		if subject.number == types.Some && (arm.Guard == nil || m.full(arm.Guard).number != 0) {
			m.variables[binding] = m.register(subject.part(0).take())
			m.evaluate(arm.Body)
		} else {
			m.evaluate(n.Arms[1].Body)
		}
	case *typed.Defer:
		r := registration{block: n.Body, variables: map[*typed.Local]*cell{}}
		eachVariable(n.Body, func(local *typed.Local) {
			r.variables[local] = m.variables[local]
			m.named[m.variables[local]] = true
		})
		m.registered = append(m.registered, r)
	case *typed.Return, *typed.Break, *typed.Continue, *typed.Throw:
		m.leaving = n
	}
}

func (m *treeMachine) while(loop *typed.While) {
	for m.full(loop.Condition).number != 0 {
		m.evaluate(loop.Body)
		switch m.leaving.(type) {
		case *typed.Return:
			return
		case *typed.Break:
			m.leaving = nil
			return
		}
		m.leaving = nil
	}
}

// eachVariable finds the variables that a node names.
func eachVariable(node typed.Node, see func(*typed.Local)) {
	var parts []typed.Node
	switch n := node.(type) {
	case *typed.Variable:
		see(n.Local)
	case *typed.Field:
		parts = append(parts, n.Place)
	case *typed.Move:
		parts = append(parts, n.Place)
	case *typed.Borrow:
		parts = append(parts, n.Place)
	case *typed.Available:
		parts = append(parts, n.Place)
	case *typed.Discard:
		parts = append(parts, n.Place)
	case *typed.Declare:
		parts = append(parts, n.Value)
	case *typed.Assign:
		parts = append(parts, n.Place, n.Value)
	case *typed.Call:
		parts = n.Arguments
	case *typed.Block:
		parts = n.Statements
	case *typed.Struct:
		parts = append(parts, n.Fields[0].Value, n.Fields[1].Value)
	case *typed.Binary:
		parts = append(parts, n.Left, n.Right)
	case *typed.If:
		parts = append(parts, n.Condition, n.Then, n.Else)
	case *typed.While:
		parts = append(parts, n.Body)
	case *typed.Try:
		parts = append(parts, n.Body, n.Handler)
	case *typed.Match:
		parts = append(parts, n.Arms[0].Body, n.Arms[1].Body)
	}
	for _, part := range parts {
		eachVariable(part, see)
	}
}
