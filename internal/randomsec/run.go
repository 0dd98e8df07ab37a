package randomsec

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// mostSteps, for each statement of the outermost function, ends a run that is too long,
// and mostText one in which a string doubles again and again.
const (
	mostSteps = 100_000
	mostText  = 4000
)

// The hash that a program keeps of what it observes.
const (
	hashFactor = 0x01000193
	freeMark   = 0xF4EE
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
	locals   map[*variable]*value
	regions  int // how many `try` expressions are open
	result   value
	cleanups []cleanup
	instance *kind // what the type parameter stands for
}

// A machine runs a program's tree.
type machine struct {
	frame
	statics          map[*variable]*value
	hash             uint32
	output           strings.Builder
	steps, mostSteps int

	signal  signal
	failure failure
	culprit *node

	// With repair set, a check that would panic is made harmless there and then. That changes
	// nothing that has run, as the check has not failed before.
	repair   func(*kind) *node
	repaired []*node
}

func (m *machine) run(p *Program) {
	m.statics, m.mostSteps = map[*variable]*value{}, mostSteps*len(p.main.body.children)
	for _, static := range p.statics {
		first := m.evaluate(static.children[0])
		m.statics[static.variable] = &first
	}
	m.invoke(p.main, frame{locals: map[*variable]*value{}})
}

func (m *machine) invoke(f *function, callee frame) value {
	caller := m.frame
	m.frame = callee
	if m.execute(f.body); m.signal == proceeding && f.result != nil {
		m.result = m.evaluate(f.result)
	}
	ending := m.signal
	for len(m.cleanups) > 0 && ending < panicking {
		last := m.cleanups[len(m.cleanups)-1]
		m.cleanups, m.signal = m.cleanups[:len(m.cleanups)-1], proceeding
		if last.postponed != nil {
			m.scoped(last.postponed)
		} else {
			m.destroy(last.kind, last.owner)
		}
		ending = max(ending, m.signal)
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
	case len(result.text) > mostText:
		m.signal, m.steps = exhausted, m.mostSteps
	case failed == "":
	case m.regions > 0:
		m.signal = throwing
	case m.repair == nil:
		m.signal, m.failure, m.culprit = panicking, failed, n
	default:
		n.recovery, m.repaired = m.repair(n.kind), append(m.repaired, n)
		return m.evaluate(n.recovery)
	}
	return result
}

// evaluate runs any node. The value means nothing unless the signal is still proceeding.
func (m *machine) evaluate(n *node) value {
	if m.steps++; m.steps > m.mostSteps {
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
	case n.form == call || n.form == apply:
		return m.call(n)
	case n.form == move:
		return m.take(n)
	case n.form == available:
		return value{truth: m.place(n.children[0]).isWhole()}
	case n.form == method || n.form == lookup:
		return m.useCollection(n)
	case n.spelling == "&&" || n.spelling == "||":
		if left := m.evaluate(n.children[0]); left.truth == (n.spelling == "||") {
			return left
		}
		return m.evaluate(n.children[1])
	}
	operands := m.operands(n.children)
	if m.signal != proceeding || n.form == compound || n.form == lambda {
		return value{variant: n.number, parts: operands, function: n.function}
	}
	return m.combine(n, operands)
}

func (m *machine) combine(n *node, operands []value) value {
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
	case isVariant:
		result.truth = operands[0].variant == n.number
	case substring:
		result, failed = cut(operands[0].text, operands[1].integer, operands[2].integer)
	case interpolation:
		result = interpolate(n.children, operands)
	case gather:
		result = operands[0]
		m.put(n.kind, &result, operands[1], operands[2])
	case choose:
		if !operands[0].truth {
			slices.Reverse(operands[1:3])
		}
		result = operands[1]
		m.destroy(n.kind, &operands[2])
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
	f, arguments, callee := n.function, n.children, frame{locals: map[*variable]*value{}, instance: m.actual(n.instance)}
	if n.form == apply {
		var closure *value
		if arguments = arguments[1:]; n.children[0].kind.isMutFn {
			closure = m.place(n.children[0])
		} else {
			closure = new(m.evaluate(n.children[0]))
		}
		if m.signal != proceeding {
			return value{}
		}
		f = closure.function
		for i, v := range f.captures {
			callee.locals[v] = closure.parts[i].target()
		}
	}
	values := m.operands(arguments)
	if m.signal != proceeding {
		return value{}
	}
	for i, v := range f.parameters {
		callee.bind(v, values[i].target())
	}
	return m.invoke(f, callee)
}

func (m *machine) actual(k *kind) *kind {
	if k != nil && k.class == opaque {
		return m.instance
	}
	return k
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
		m.cleanups = append(m.cleanups, cleanup{postponed: n.children[0]})
	case discard:
		at := m.place(n.children[0])
		m.destroy(n.children[0].kind, at)
		at.gone = true
	case storeAt:
		m.storeAt(n)
	case matchOn:
		m.match(n)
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
		m.bind(n.variable, &first)
	case observe:
		if m.observe(n.children[0].kind, first); !n.children[0].isPlace() {
			m.destroy(n.children[0].kind, &first)
		}
	case branch:
		if first.truth {
			m.scoped(n.children[1])
		} else {
			m.scoped(n.children[2])
		}
	case rangeLoop:
		m.rangeLoop(n, first.integer)
	case switchOn:
		m.switchOn(n, first.integer)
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
		m.destroy(k, target)
		target.store(k, fresh)
	}
}

// pass runs the body of a loop, and reports whether the loop goes on.
func (m *machine) pass(loop *node) bool {
	if m.signal != proceeding {
		return false
	}
	m.scoped(loop.lastChild())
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
			if m.scoped(c.children[0]); !c.fallsThrough {
				return
			}
		}
	}
	m.scoped(n.lastChild())
}

func (m *machine) match(n *node) {
	defer m.leaveScope(len(m.cleanups))
	var subject *value
	if first := n.children[0]; first.isPlace() {
		subject = m.place(first)
	} else if subject = new(m.evaluate(first)); m.signal == proceeding {
		m.own(first.kind, subject)
	}
	for _, a := range n.children[1:] {
		if m.signal != proceeding || a.number != anyVariant && a.number != subject.variant {
			continue
		}
		binder := a.variable
		if binder != nil {
			m.locals[binder] = &subject.parts[0]
		}
		if len(a.children) > 1 && (!m.evaluate(a.children[0]).truth || m.signal != proceeding) {
			continue
		}
		if binder != nil && binder.passing == byValue {
			m.bind(binder, new(subject.parts[0].clone()))
			subject.gone = binder.kind.isMoveOnly()
		}
		m.execute(a.lastChild())
		return
	}
}

func (m *machine) mix(word uint32) { m.hash = (m.hash^word)*hashFactor + 1 }

// observe does as the functions that observer prints.
func (m *machine) observe(k *kind, v value) {
	m.steps++
	switch k = m.actual(k); k.class {
	case callable:
	case text:
		for _, r := range v.text {
			m.mix(uint32(r))
		}
		m.mix(uint32(len(v.text)))
	case set, table:
		m.observeUnordered(k, v)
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
		if k.isSequence() {
			m.mix(uint32(len(v.parts)))
		}
	}
}
