package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// maxFacts bounds what is remembered about memory at one point, which keeps the pass linear.
const maxFacts = 32

// forwarder replaces loads by what memory is known to hold, drops stores that change nothing,
// lets loads and copies read from the source of an earlier copy, and finds the code of closures.
type forwarder struct {
	*worker
	facts   []memoryFact
	known   []int32   // the facts that hold now, oldest first
	atEnd   [][]int32 // by block, once it has been visited
	arena   []int32
	changed bool
}

// memoryFact says that a location still holds what an instruction found or put there.
type memoryFact struct {
	location
	kind      ssa.Op    // OpStore for a value, OpCopyBytes or OpFillBytes
	value     ssa.Value // the second argument of that operation
	alignment int64     // of a copy
	source    location  // of a copy
}

func forwardMemory(w *worker) bool {
	if !w.contains(func(op ssa.Op) bool { return op == ssa.OpLoad || op == ssa.OpCopyBytes || op == ssa.OpCallClosure }) {
		return false
	}
	m := &w.forwarder
	m.worker, m.changed = w, false
	m.facts, m.arena, m.atEnd = m.facts[:0], make([]int32, 0, 256), reset(m.atEnd, len(w.f.Blocks))
	w.analyzePointers()
	w.gatherAccesses(w.writesMemory)
	for _, block := range w.loops.Order {
		m.enter(block)
		w.rebuild(block, m.visit)
		m.arena = append(m.arena[len(m.arena):], m.known...)
		if cap(m.arena) < 2*maxFacts {
			m.arena = slices.Grow(m.arena, 1024)
		}
		m.atEnd[block] = m.arena
	}
	return m.changed
}

// enter finds the facts that hold on every way into block.
func (m *forwarder) enter(block ssa.Block) {
	m.known = m.known[:0]
	loop, first := m.loops.Of(block), true
	isHeader := loop != nil && loop.Header == block
	preds := m.preds(block)
	for _, pred := range preds {
		switch {
		case isHeader && m.loops.Contains(loop, pred):
		case first:
			m.known, first = append(m.known, m.atEnd[pred]...), false
		default:
			m.known = slices.DeleteFunc(m.known, func(fact int32) bool { return !slices.Contains(m.atEnd[pred], fact) })
		}
	}
	if isHeader {
		writes := m.accesses.in(loop.Blocks)
		m.keep(func(l *location) bool { return !m.anyMayWrite(writes, l) })
	} else if len(preds) > 1 && len(preds) <= 4 {
		for _, fact := range m.atEnd[preds[0]] {
			if m.facts[fact].kind == ssa.OpStore && !slices.Contains(m.known, fact) {
				m.merge(block, m.facts[fact])
			}
		}
	}
}

// merge makes a phi of the values that one location holds at the end of each predecessor.
func (m *forwarder) merge(block ssa.Block, merged memoryFact) {
	args, t := m.values[:0], m.typeOf(merged.value)
	for _, pred := range m.preds(block) {
		i := slices.IndexFunc(m.atEnd[pred], func(fact int32) bool {
			other := &m.facts[fact]
			return other.anchor == merged.anchor && other.offset == merged.offset && other.kind == ssa.OpStore && m.typeOf(other.value) == t
		})
		if i < 0 {
			return
		}
		other := &m.facts[m.atEnd[pred][i]]
		merged.low, merged.high = min(merged.low, other.low), max(merged.high, other.high)
		args = append(args, other.value)
	}
	m.values = args
	if slices.ContainsFunc(args, func(arg ssa.Value) bool { return arg != args[0] }) {
		merged.value = m.addPhi(block, t, args...)
	}
	m.learn(merged)
}

func (m *forwarder) keep(unchanged func(*location) bool) {
	m.known = slices.DeleteFunc(m.known, func(index int32) bool {
		fact := &m.facts[index]
		return !unchanged(&fact.location) || fact.kind == ssa.OpCopyBytes && !unchanged(&fact.source)
	})
}

func (m *forwarder) learn(fact memoryFact) {
	if !fact.isExact() {
		return
	}
	if len(m.known) == maxFacts {
		m.known = slices.Delete(m.known, 0, 1)
	}
	m.known = append(m.known, int32(appendIndex(&m.facts, fact)))
}

// find returns the latest fact that covers a location, or nil.
func (m *forwarder) find(l *location) *memoryFact {
	for _, index := range slices.Backward(m.known) {
		if fact := &m.facts[index]; fact.covers(l) {
			return fact
		}
	}
	return nil
}

func (m *forwarder) visit(e emitter, v ssa.Value) {
	op := m.op(v)
	if !m.writesMemory(v) {
		if op == ssa.OpLoad {
			m.visitLoad(e, v)
		}
		return
	}
	if op == ssa.OpCallClosure {
		m.visitClosureCall(e, v)
		return
	} else if op == ssa.OpCopyBytes && !m.isBarrier(v) {
		m.shortenCopy(e, v)
	} else if op == ssa.OpCall {
		m.passOriginals(v)
	}
	a := m.accessOf(v)
	if op == ssa.OpStore && !a.opaque {
		if fact := m.find(&a.target); fact != nil && fact.kind == op && fact.value == m.arg(v, 1) {
			m.remove(v)
			m.changed = true
			return
		}
	}
	m.keep(func(l *location) bool { return !m.mayWrite(&a, l) })
	switch op = m.op(v); {
	case a.opaque:
	case op == ssa.OpStore, op == ssa.OpFillBytes && m.op(m.arg(v, 1)) == ssa.OpConst:
		m.learn(memoryFact{location: a.target, kind: op, value: m.arg(v, 1)})
	case op == ssa.OpCopyBytes:
		m.learnCopy(v, a.target)
	}
}

func (m *forwarder) visitClosureCall(e emitter, v ssa.Value) {
	first, a := m.locate(m.arg(v, 0), 0, m.sizeOf(ssa.Ptr)), m.accessOf(v)
	fact := m.find(&first)
	m.keep(func(l *location) bool { return !m.mayWrite(&a, l) })
	if fact != nil && fact.kind == ssa.OpStore && m.readOnlyData(fact.value) != nil {
		m.callThrough(e, v, fact.value)
		m.changed = true
	}
}

func (m *forwarder) learnCopy(v ssa.Value, target location) {
	source := m.region(v, 1)
	var carried [4]memoryFact // values outlive the copy's own fact, which any write at either end destroys
	count := 0
	for _, index := range m.known {
		if fact := &m.facts[index]; fact.kind == ssa.OpStore && source.covers(&fact.location) && count < len(carried) {
			carried[count] = memoryFact{location: m.locate(m.arg(v, 0), fact.offset-source.offset, fact.size), kind: fact.kind, value: fact.value}
			count++
		}
	}
	m.learn(memoryFact{location: target, kind: ssa.OpCopyBytes, value: m.arg(v, 1), alignment: max(m.f.Instrs[v].Aux, 1), source: source})
	for _, fact := range carried[:count] {
		m.learn(fact)
	}
}

func (m *forwarder) visitLoad(e emitter, v ssa.Value) {
	t := m.typeOf(v)
	l := m.target(v)
	for range 4 {
		fact := m.find(&l)
		if fact == nil {
			break
		}
		m.changed = true
		offset := l.offset - fact.offset
		switch fact.kind {
		case ssa.OpStore:
			m.replace(v, e.extract(fact.value, offset, t))
			return
		case ssa.OpFillBytes:
			m.replace(v, m.splat(t, m.f.Instrs[fact.value].Aux))
			return
		}
		instr := &m.f.Instrs[v]
		instr.Aux, instr.Flags = offset, alignmentFlags(fact.alignment|offset, l.size)
		m.f.Args(v)[0] = fact.value
		m.forgetExtent(v)
		l = m.target(v)
	}
	m.learn(memoryFact{location: l, kind: ssa.OpStore, value: v})
}

// shortenCopy turns a copy of a copy into one from the first source, and a copy of a fill into a fill.
func (m *forwarder) shortenCopy(e emitter, v ssa.Value) {
	source, target := m.region(v, 1), m.region(v, 0)
	fact := m.find(&source)
	switch {
	case fact == nil || fact.kind == ssa.OpStore:
		return
	case fact.kind == ssa.OpFillBytes:
		m.f.Instrs[v].Op, m.f.Args(v)[1] = ssa.OpFillBytes, fact.value
	case m.mayOverlap(&target, &fact.source):
		return
	default:
		offset := source.offset - fact.offset
		pointer := e.offset(fact.value, offset)
		known := max(m.f.Instrs[v].Aux, 1) | fact.alignment | offset
		m.f.Instrs[v].Aux, m.f.Args(v)[1] = known&-known, pointer
	}
	m.changed = true
}

// passOriginals gives a callee that only reads an argument the original of the copy made for it.
func (m *forwarder) passOriginals(call ssa.Value) {
	for i, use := range m.summaries[m.f.Instrs[call].Aux].params {
		arg := m.arg(call, i)
		if use&(written|captured|called) != 0 || m.op(arg) != ssa.OpSlotAddress {
			continue
		}
		slot := m.f.Slots[m.f.Instrs[arg].Aux]
		whole := m.locate(arg, 0, slot.Size)
		fact := m.find(&whole)
		if fact == nil || fact.kind != ssa.OpCopyBytes || fact.alignment < slot.Alignment {
			continue
		}
		if !m.callMay(call, written, &fact.source) && !m.callMay(call, written, &whole) {
			m.f.Args(call)[i], m.changed = fact.value, true
		}
	}
}
