package randomsec

import (
	"math/big"
	"slices"
	"sort"
)

// This file makes the uses of collections, and runs them. A collection is never a static, and
// only the outermost operation of a statement changes one, so its borrows cannot conflict.

// collection is a temporary with a few items.
func (g *generator) collection(k *kind, depth int) *node {
	n := g.constant(k)
	for range pick(g, 0, 1, 2, 3, 5) / max(1, 1-depth) {
		n = operation(gather, k, "", n, g.item(k, depth))
		if k.class == table {
			n.children = append(n.children, g.given(k.last(), depth))
		}
	}
	return n
}

// item is an element or a key that passes to a collection.
func (g *generator) item(k *kind, depth int) *node {
	if k.parts[0].isMoveOnly() || g.oneIn(3) {
		return g.given(k.parts[0], depth)
	}
	return g.key(k, depth)
}

// key is an element or a key that is only read, and that the collection often has.
func (g *generator) key(k *kind, depth int) *node {
	if g.oneIn(3) {
		return g.purely(func() *node { return g.operand(k.parts[0], depth) })
	}
	return clone(pick(g, k.keys...))
}

// position is an index or a key.
func (g *generator) position(k *kind) *node {
	switch {
	case k.class == table:
		return g.key(k, 1)
	case g.oneIn(2):
		return small(g.word, g.IntN(2))
	case g.oneIn(4):
		return g.expression(pick(g, g.integers...), 1)
	default:
		return g.lowBits(3)
	}
}

// lookup reads an element, or is nil. It gives no Option, which a `try` around it would unwrap.
func (g *generator) lookup(element *kind, depth int) *node {
	k := g.kindThat(func(k *kind) bool { return k.isCollection() && k.class != set && k.last() == element })
	if k == nil || element.isMoveOnly() || element.isOption {
		return nil
	}
	if at := g.place(k, false, depth); at != nil {
		return operation(lookup, element, "", at, g.position(k))
	}
	return nil
}

func (g *generator) membership(at *node, depth int) *node {
	if !at.kind.parts[0].isComparable() || at.kind.class == growable && at.kind.parts[0].isOption {
		return operation(method, g.truth, "IsEmpty", at)
	}
	if at.kind.class == growable { // the operands come in the other order, so neither may fail
		if at.form != named {
			return operation(method, g.truth, "IsEmpty", at)
		}
		return operation(method, g.truth, "in", at, g.key(at.kind, depth))
	}
	return operation(method, g.truth, map[class]string{list: "Contains", set: "Contains", table: "ContainsKey"}[at.kind.class], at, g.key(at.kind, depth))
}

func (g *generator) removal(at *node) *node {
	k := at.kind
	switch k.class {
	case set:
		return operation(method, g.truth, "Remove", at, g.key(k, 1))
	case table:
		return operation(method, k.removed, "Remove", at, g.position(k))
	default:
		return operation(method, k.removed, "RemoveAt", at, g.position(k))
	}
}

// collectionStatement changes a collection, or is nil if the program has none.
func (g *generator) collectionStatement() *node {
	k := g.kindThat((*kind).isCollection)
	if k == nil {
		return nil
	}
	at := g.place(k, true, 1)
	if at == nil {
		return g.declaration(k, g.given(k, 1))
	}
	switch choice := g.IntN(16); {
	case choice < 3:
		return statementOf(observe, g.removal(at))
	case choice < 4:
		return statementOf(perform, operation(method, nil, "Clear", at))
	case choice < 7 && k.class == list:
		return g.listStatement(at)
	case choice < 9 && g.passes <= 8 && k.parts[0].class == integer:
		return g.flood(at)
	case choice < 11 && k.isSequence():
		return &node{form: storeAt, recovery: statementOf(block), children: []*node{at, g.position(k), g.given(k.last(), 2)}}
	default:
		return g.insertion(at, g.item(k, 2))
	}
}

func (g *generator) insertion(at, item *node) *node {
	switch k := at.kind; k.class {
	case set:
		n := operation(method, g.truth, "Add", at, item)
		n.recovery = g.constant(g.truth)
		return statementOf(observe, n)
	case table:
		if item.form == move { // a key is only read
			item = clone(k.keys[0])
		}
		return &node{form: storeAt, recovery: statementOf(block), children: []*node{at, item, g.given(k.last(), 2)}}
	default:
		return &node{form: perform, recovery: statementOf(block), children: []*node{operation(method, nil, "Append", at, item)}}
	}
}

// flood inserts enough numbers to make a collection grow several times, and may remove some again.
func (g *generator) flood(at *node) *node {
	const count = 40
	g.offer = nil // a loop moves nothing from outside
	k := at.kind.parts[0]
	counter := &variable{name: g.name("i"), kind: k}
	loop := func(step int, body *node) *node {
		return &node{form: rangeLoop, variable: counter, number: step, children: []*node{small(k, 0), small(k, g.IntN(count)), statementOf(block, body)}}
	}
	g.passes *= count
	b := statementOf(block, loop(1, g.insertion(at, use(counter))))
	g.current.cost += g.passes
	if g.passes /= count; g.oneIn(2) {
		removal := g.removal(clone(at))
		removal.children[1] = use(counter)
		b.children = append(b.children, loop(1+g.IntN(3), statementOf(observe, removal)))
	}
	return b
}

func (g *generator) listStatement(at *node) *node {
	switch element := at.kind.parts[0]; {
	case (element.class == integer || element.class == text) && g.oneIn(2):
		return statementOf(perform, operation(method, nil, "Sort", at))
	case element.isComparable() && g.oneIn(3):
		return statementOf(observe, operation(method, g.truth, "Remove", at, g.key(at.kind, 1)))
	case g.oneIn(3):
		return statementOf(perform, operation(method, nil, "Reverse", at))
	default:
		n := operation(method, g.truth, "Insert", at, g.position(at.kind), g.item(at.kind, 2))
		n.recovery = g.constant(g.truth)
		return statementOf(observe, n)
	}
}

// find returns the first element, or the entry, that equals a key; or else -1.
func find(k *kind, c *value, key value) int {
	return slices.IndexFunc(c.parts, func(part value) bool {
		if k.class == table {
			part = part.parts[0]
		}
		return equal(k.parts[0], part, key)
	})
}

// locate returns the element that an index or a key selects, or -1.
func locate(k *kind, c *value, position value) int {
	if !k.isSequence() {
		return find(k, c, position)
	}
	return below(len(c.parts), position.integer)
}

// below returns an index if it is from zero up to a limit, and otherwise -1.
func below(limit int, index *big.Int) int {
	if index.Sign() < 0 || index.Cmp(big.NewInt(int64(limit))) >= 0 {
		return -1
	}
	return int(index.Int64())
}

// stored returns an element of a sequence, or a value of a map.
func stored(k *kind, c *value, i int) *value {
	if k.class == table {
		return &c.parts[i].parts[1]
	}
	return &c.parts[i]
}

// put appends, adds or stores. Only a map has a second value.
func (m *machine) put(k *kind, c *value, first, second value) (added value, failed failure) {
	if !k.isSequence() {
		if i := find(k, c, first); i >= 0 {
			if k.class == table {
				*stored(k, c, i) = second
			}
			return value{}, ""
		}
	}
	if k.class == table {
		first = value{parts: []value{first, second}}
	}
	return m.insert(k, c, len(c.parts), first)
}

func (m *machine) insert(k *kind, c *value, i int, item value) (added value, failed failure) {
	if i >= 0 && (k.length == 0 || len(c.parts) < k.length) {
		c.parts = slices.Insert(c.parts, i, item)
		return value{truth: true}, ""
	}
	if m.destroy(k.last(), &item); i >= 0 {
		failed = full
	}
	return value{}, failed
}

// storeAt always stands under a `try`.
func (m *machine) storeAt(n *node) {
	k, c, position := n.children[0].kind, m.place(n.children[0]), m.evaluate(n.children[1])
	if m.signal != proceeding {
		return
	}
	i := locate(k, c, position)
	if k.isSequence() && i < 0 {
		m.check(n, value{}, outOfBounds)
	}
	switch fresh := m.evaluate(n.children[2]); {
	case m.signal != proceeding:
	case k.isSequence():
		m.destroy(k.last(), &c.parts[i])
		c.parts[i] = fresh
	default:
		m.put(k, c, position, fresh)
	}
}

func (m *machine) useCollection(n *node) value {
	k, c := n.children[0].kind, m.place(n.children[0])
	arguments := m.operands(n.children[1:])
	if m.signal != proceeding {
		return value{}
	}
	if n.form == method {
		result, failed := m.callMethod(n, c, append(arguments, value{}))
		return m.check(n, result, failed)
	}
	if i := locate(k, c, arguments[0]); i >= 0 {
		return stored(k, c, i).clone()
	}
	return m.check(n, value{}, outOfBounds)
}

func (m *machine) callMethod(n *node, c *value, arguments []value) (result value, failed failure) {
	switch k := n.children[0].kind; n.spelling {
	case "Len":
		result = whole(len(c.parts))
	case "IsEmpty":
		result.truth = len(c.parts) == 0
	case "in", "Contains", "ContainsKey":
		result.truth = find(k, c, arguments[0]) >= 0
	case "Append", "Add":
		return m.put(k, c, arguments[0], value{})
	case "Insert":
		return m.insert(k, c, below(len(c.parts)+1, arguments[0].integer), arguments[1])
	case "Clear":
		m.destroy(k, c)
		c.parts = nil
	case "Reverse":
		slices.Reverse(c.parts)
	case "Sort":
		sort.Slice(c.parts, func(i, j int) bool { return less(k.parts[0], c.parts[i], c.parts[j]) })
	default:
		result = remove(k, c, arguments[0], n.kind.isOption)
	}
	return result, ""
}

// remove takes out what a position selects and hands it over, or else an equal element and says whether there was one.
func remove(k *kind, c *value, which value, handsOver bool) value {
	search := find
	if handsOver {
		search = locate
	}
	i := search(k, c, which)
	if i < 0 {
		return value{parts: []value{{}}}
	}
	taken := *stored(k, c, i)
	c.parts = slices.Delete(c.parts, i, i+1)
	return value{truth: true, variant: 1, parts: []value{taken}}
}

// observeUnordered adds up a hash of each entry, as their order is not specified.
func (m *machine) observeUnordered(k *kind, c value) {
	before, sum := m.hash, uint32(0)
	for i, entry := range c.parts {
		if m.hash = 1; k.class == table {
			m.observe(k.parts[0], entry.parts[0])
		}
		m.observe(k.last(), *stored(k, &c, i))
		sum += m.hash
	}
	m.hash = before
	m.mix(sum)
	m.mix(uint32(len(c.parts)))
}
