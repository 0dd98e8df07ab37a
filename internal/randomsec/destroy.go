package randomsec

import "slices"

// A cleanup is what a function has registered: a `defer` block, or else an owner of a value.
type cleanup struct {
	postponed *node
	kind      *kind
	owner     *value
}

func (f *frame) bind(v *variable, at *value) {
	if f.locals[v] = at; v.passing == byValue {
		f.own(v.kind, at)
	}
}

func (f *frame) own(k *kind, at *value) {
	if k.isLoud() {
		f.cleanups = append(f.cleanups, cleanup{kind: k, owner: at})
	}
}

func (m *machine) scoped(body *node) {
	outer := len(m.cleanups)
	m.execute(body)
	m.leaveScope(outer)
}

// leaveScope destroys the values that a scope has registered, and keeps its `defer` blocks.
// If the function is being left, they all wait, to run in one sequence.
func (m *machine) leaveScope(outer int) {
	if m.signal >= returning {
		return
	}
	for i := len(m.cleanups) - 1; i >= outer; i-- {
		if c := m.cleanups[i]; c.postponed == nil {
			m.destroy(c.kind, c.owner)
			m.cleanups = slices.Delete(m.cleanups, i, i+1)
		}
	}
}

// destroy does what the destructors within a value do.
func (m *machine) destroy(k *kind, v *value) {
	if v.gone || v.referent != nil || !k.isLoud() {
		return
	}
	if k.hasFree {
		m.mix(freeMark)
		m.observe(k.parts[0], v.parts[0])
	}
	for i := range slices.Backward(v.parts) {
		m.destroy(k.part(v, i), &v.parts[i])
	}
}

// operands evaluates arguments or parts. Moves wait until all are ready; if one fails, the finished ones are destroyed.
func (m *machine) operands(nodes []*node) []value {
	values := make([]value, len(nodes), len(nodes)+1)
	for i, n := range nodes {
		switch n.form {
		case move:
			values[i].gone = true
		case borrow:
			values[i].referent = m.place(n)
		default:
			values[i] = m.evaluate(n)
		}
		if m.signal != proceeding {
			for done := i - 1; done >= 0; done-- {
				m.destroy(nodes[done].kind, &values[done])
			}
			return values
		}
	}
	for i, n := range nodes {
		if n.form == move {
			values[i] = m.take(n)
		}
	}
	return values
}

func (m *machine) take(n *node) value {
	at := m.place(n.children[0])
	taken := at.clone()
	at.gone = true
	return taken
}

// target looks through a borrowed argument or capture.
func (v *value) target() *value {
	if v.referent != nil {
		return v.referent
	}
	return v
}

func (v value) isWhole() bool {
	return !v.gone && !slices.ContainsFunc(v.parts, func(part value) bool { return part.gone })
}
