package randomsec

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// mostSteps ends a run that shrinking has made too long.
const mostSteps = 400_000

// The hash that a program keeps of what it observes.
const (
	hashFactor = 0x01000193
	nanBits    = 0x7FF8_0000_0000_0000
)

// A signal says why control leaves a node early.
type signal uint8

const (
	proceeding signal = iota
	breaking
	continuing
	returning
	throwing    // to the nearest `try` of the frame
	propagating // out of a fallible function
	panicking
	exhausted
)

type frame struct {
	locals    map[*variable]*value
	regions   int // how many `try` expressions are open
	result    value
	postponed []*node
}

// A machine runs a program's tree.
type machine struct {
	frame
	statics map[*variable]*value
	hash    uint32
	output  strings.Builder
	steps   int

	signal  signal
	failure failure
	culprit *node

	// With repair set, a check that would panic is made harmless there and then. That changes
	// nothing that has run, as the check has not failed before.
	repair   func(*kind) *node
	repaired []*node
}

func (m *machine) run(p *Program) {
	m.statics = map[*variable]*value{}
	for _, static := range p.statics {
		first := m.evaluate(static.children[0])
		m.statics[static.variable] = &first
	}
	m.invoke(p.main, map[*variable]*value{})
}

func (m *machine) invoke(f *function, locals map[*variable]*value) value {
	caller := m.frame
	m.frame = frame{locals: locals}
	if m.execute(f.body); m.signal == proceeding && f.result != nil {
		m.result = m.evaluate(f.result)
	}
	ending := m.signal
	for _, block := range slices.Backward(m.postponed) {
		if ending < panicking {
			m.signal = proceeding
			m.execute(block)
			ending = max(ending, m.signal)
		}
	}
	switch m.signal = ending; ending {
	case returning:
		m.signal = proceeding
	case propagating:
		m.signal = throwing
	}
	result := m.result
	m.frame = caller
	return result
}

// check deals with the outcome of a node's own operation.
func (m *machine) check(n *node, result value, failed failure) value {
	switch {
	case failed == "":
	case m.regions > 0:
		m.signal = throwing
	case m.repair == nil:
		m.signal, m.failure, m.culprit = panicking, failed, n
	default:
		n.recovery, m.repaired = m.repair(n.kind), append(m.repaired, n)
		return n.recovery.value
	}
	return result
}

// evaluate runs any node. The value means nothing unless the signal is still proceeding.
func (m *machine) evaluate(n *node) value {
	if m.steps++; m.steps > mostSteps {
		m.signal = exhausted
	}
	if m.signal != proceeding {
		return value{}
	}
	if n.recovery == nil && !n.propagates {
		return m.compute(n)
	}
	m.regions++
	result := m.compute(n)
	m.regions--
	switch {
	case m.signal != throwing:
	case n.recovery == nil:
		m.signal = propagating
	default:
		m.signal = proceeding
		return m.evaluate(n.recovery)
	}
	return result
}

func (m *machine) compute(n *node) value {
	switch {
	case n.form >= block:
		m.statement(n)
		return value{}
	case n.form == literal:
		return n.value
	case n.form <= element:
		if place := m.place(n); place != nil {
			return place.clone()
		}
		return value{}
	case n.form == call:
		return m.call(n)
	case n.spelling == "&&" || n.spelling == "||":
		if left := m.evaluate(n.children[0]); left.truth == (n.spelling == "||") {
			return left
		}
		return m.evaluate(n.children[1])
	}
	operands := make([]value, len(n.children), len(n.children)+1)
	for i, child := range n.children {
		operands[i] = m.evaluate(child)
	}
	if m.signal != proceeding || n.form == compound {
		return value{variant: n.number, parts: operands}
	}
	operands, first := append(operands, value{}), n.children[0].kind
	var result value
	var failed failure
	switch n.form {
	case prefix:
		result, failed = operateOnOne(n.spelling, first, operands[0])
	case infix:
		result, failed = operate(n.spelling, first, operands[0], operands[1])
	case member:
		result = callMember(n.spelling, first, operands[0], operands[1])
	default:
		result, failed = convertValue(n.spelling, first, n.kind, operands[0])
	}
	return m.check(n, result, failed)
}

// place returns nil if control leaves.
func (m *machine) place(n *node) *value {
	switch {
	case n.form == named && n.variable.isStatic:
		return m.statics[n.variable]
	case n.form == named:
		return m.locals[n.variable]
	}
	outer := m.place(n.children[0])
	switch {
	case outer == nil:
		return nil
	case n.form == field:
		return &outer.parts[n.number]
	case n.form == borrow && n.kind.class == slice:
		return &value{parts: outer.parts[n.number:n.end]}
	case n.form == borrow:
		return outer
	}
	index, length := m.evaluate(n.children[1]).integer, big.NewInt(int64(len(outer.parts)))
	if m.signal != proceeding {
		return nil
	}
	if !n.masked && (index.Sign() < 0 || index.Cmp(length) >= 0) {
		if m.repair == nil || m.regions > 0 {
			m.check(n, value{}, outOfBounds)
			return nil
		}
		n.masked, m.repaired = true, append(m.repaired, n)
	}
	return &outer.parts[int(lowWord(index, 0)&0xFFFF)%len(outer.parts)]
}

// lowWord returns 32 bits of a number in two's complement.
func lowWord(n *big.Int, from int) uint32 {
	word := new(big.Int).Rsh(n, uint(from))
	return uint32(word.And(word, big.NewInt(math.MaxUint32)).Uint64())
}

func (m *machine) call(n *node) value {
	locals := map[*variable]*value{}
	for i, argument := range n.children {
		if parameter := n.function.parameters[i]; argument.form != borrow {
			copied := m.evaluate(argument)
			locals[parameter] = &copied
		} else {
			locals[parameter] = m.place(argument)
		}
		if m.signal != proceeding {
			return value{}
		}
	}
	return m.invoke(n.function, locals)
}

func (m *machine) execute(n *node) { m.evaluate(n) }

func (m *machine) statement(n *node) {
	switch n.form {
	case block:
		for _, statement := range n.children {
			m.execute(statement)
		}
	case assign:
		m.assign(n)
	case report:
		m.output.WriteString(strconv.FormatUint(uint64(m.hash), 10) + "\n")
	case postpone:
		m.postponed = append(m.postponed, n.children[0])
	case whileLoop:
		for passes := 0; passes < n.number && m.evaluate(n.children[0]).truth && m.pass(n); passes++ {
		}
	case elementLoop:
		m.elementLoop(n)
	default:
		if first := m.evaluate(n.children[0]); m.signal == proceeding {
			m.dependent(n, first)
		}
	}
}

// dependent runs the rest of a statement whose first child has been evaluated.
func (m *machine) dependent(n *node, first value) {
	switch n.form {
	case declare:
		m.locals[n.variable] = &first
	case observe:
		m.observe(n.children[0].kind, first)
	case branch:
		if first.truth {
			m.execute(n.children[1])
		} else {
			m.execute(n.children[2])
		}
	case rangeLoop:
		m.rangeLoop(n, first.integer)
	case switchOn:
		m.switchOn(n, first.integer)
	case matchOn:
		taken := n.children[1+first.variant]
		m.locals[taken.variable] = &first.parts[0]
		m.execute(taken.children[0])
	case leave:
		if first.truth && len(n.children) > 1 {
			m.result = m.evaluate(n.children[1])
		}
		if first.truth && m.signal == proceeding {
			m.signal = map[string]signal{"break": breaking, "continue": continuing, "return": returning}[n.spelling]
		}
	}
}

func (m *machine) assign(n *node) {
	k, target := n.children[0].kind, m.place(n.children[0])
	if target == nil {
		return
	}
	old := *target // the right side may change it
	fresh := m.evaluate(n.children[1])
	var failed failure
	if m.signal == proceeding && n.spelling != "" {
		fresh, failed = operate(n.spelling, k, old, fresh)
	}
	if m.check(n, fresh, failed); m.signal == proceeding && failed == "" {
		target.store(k, fresh)
	}
}

// pass runs the body of a loop, and reports whether the loop goes on.
func (m *machine) pass(loop *node) bool {
	if m.signal != proceeding {
		return false
	}
	m.execute(loop.children[len(loop.children)-1])
	ending := m.signal
	if ending == breaking || ending == continuing {
		m.signal = proceeding
	}
	return ending == proceeding || ending == continuing
}

func (m *machine) rangeLoop(n *node, at *big.Int) {
	end, step := m.evaluate(n.children[1]).integer, big.NewInt(int64(n.number))
	for ; m.signal == proceeding; at = new(big.Int).Add(at, step) {
		if side := at.Cmp(end); side == step.Sign() || side == 0 && !n.inclusive {
			return
		}
		if m.locals[n.variable] = (&value{integer: at}); !m.pass(n) {
			return
		}
	}
}

func (m *machine) elementLoop(n *node) {
	elements := m.place(n.children[0])
	for i := 0; elements != nil && i < len(elements.parts); i++ {
		position, item := whole(i), &elements.parts[i]
		if n.variable.passing == byValue {
			copied := item.clone()
			item = &copied
		}
		if m.locals[n.position], m.locals[n.variable] = &position, item; !m.pass(n) {
			return
		}
	}
}

func (m *machine) switchOn(n *node, subject *big.Int) {
	running := false
	for _, c := range n.children[1 : len(n.children)-1] {
		running = running || subject.IsInt64() && int64(c.number) <= subject.Int64() && subject.Int64() <= int64(c.end)
		if running {
			if m.execute(c.children[0]); !c.fallsThrough {
				return
			}
		}
	}
	m.execute(n.children[len(n.children)-1])
}

func (m *machine) mix(word uint32) { m.hash = (m.hash^word)*hashFactor + 1 }

// observe does as the functions that observer prints.
func (m *machine) observe(k *kind, v value) {
	switch k.class {
	case boolean:
		m.mix(map[bool]uint32{false: 2, true: 3}[v.truth])
	case integer:
		for from := 0; from < k.bits; from += 32 {
			m.mix(lowWord(v.integer, from))
		}
	case float:
		bits := math.Float64bits(v.float)
		if math.IsNaN(v.float) {
			bits = nanBits
		}
		m.mix(uint32(bits))
		m.mix(uint32(bits >> 32))
	default:
		if k.class == union {
			m.mix(uint32(v.variant))
		}
		for i := range v.parts {
			m.observe(k.part(&v, i), v.parts[i])
		}
	}
}
