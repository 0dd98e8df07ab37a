package randomsec

import (
	"cmp"
	"math/big"
	"slices"
)

// fill adds statements to a block. Their variables stay in scope, and most are observed at the end.
func (g *generator) fill(b *node, count, depth int) {
	first := len(g.scope)
	for range count {
		b.children = append(b.children, g.statement(depth))
	}
	for _, v := range g.scope[first:] {
		if !v.spent && !g.oneIn(4) {
			b.children = append(b.children, observation(v))
		}
	}
}

func (g *generator) block(depth int, binders ...*variable) *node {
	b, outer := &node{form: block}, len(g.scope)
	spent := slices.DeleteFunc(slices.Clone(g.scope), func(v *variable) bool { return !v.spent })
	g.scope = append(g.scope, binders...)
	g.fill(b, 1+g.IntN(g.scaled(4)-g.scaled(1)), depth-1)
	g.scope = g.scope[:outer]
	for _, v := range spent {
		v.spent = true // the block may have given it a value, but need not run
	}
	return b
}

func (g *generator) declaration(k *kind, first *node) *node {
	v := &variable{name: g.name("v"), kind: k, loops: g.loops}
	v.mutable = first.form == literal || first.form == compound || k.isMoveOnly() || !g.oneIn(3)
	g.scope = append(g.scope, v)
	return &node{form: declare, variable: v, children: []*node{first}}
}

func (g *generator) statement(depth int) *node {
	g.room--
	g.current.cost += g.passes
	if g.oneIn(2) {
		if n := g.specialStatement(depth); n != nil {
			return n
		}
	}
	switch choice := g.IntN(24); {
	case choice < 14 || depth <= 0 || g.room <= 0:
		return g.offering(g.simpleStatement)
	case choice < 17:
		condition, otherwise := g.expression(g.truth, 3), &node{form: block}
		if g.oneIn(2) {
			otherwise = g.block(depth)
		}
		return &node{form: branch, children: []*node{condition, g.block(depth), otherwise}}
	case choice < 21:
		return g.loop(depth)
	case choice < 22:
		return g.choice(depth)
	case choice < 23 && g.loops == 0 && !g.inCleanup:
		return g.cleanup()
	case g.options.Small && !g.oneIn(4):
		return g.loop(depth)
	default:
		return g.crowd()
	}
}

// specialStatement returns nil unless the program has what the statement that it picks needs.
func (g *generator) specialStatement(depth int) *node {
	nests, f := depth > 0 && g.room > 0, g.current
	for _, choice := range g.Perm(8)[:3] {
		var n *node
		switch {
		case choice < 2:
			n = g.offering(g.collectionStatement)
		case choice == 2:
			n = g.offering(g.application)
		case choice == 3:
			n = g.ownershipStatement(depth)
		case choice == 4 && nests:
			n = g.closure()
		case choice == 5 && nests:
			n = g.match(depth)
		case choice == 6 && len(f.parameters) > 0 && f.parameters[0].isFuel && f.recursions < 2 && g.loops == 0 && !g.inCleanup:
			n = g.recursion()
		case choice == 7:
			if k := g.kindThat((*kind).isMoveOnly); k != nil {
				n = g.offering(func() *node { return g.declaration(k, g.given(k, 2)) })
			}
		}
		if n != nil {
			return n
		}
	}
	return nil
}

func (g *generator) simpleStatement() *node {
	k := g.anyKind()
	if g.current.isGeneric && g.oneIn(3) {
		k = g.parameter
	}
	switch choice := g.IntN(14); {
	case choice < 3:
		return g.declaration(k, g.given(k, 3))
	case choice < 9:
	case choice < 10:
		return g.observed(g.expression(k, 3))
	case choice < 11 && !k.isMoveOnly():
		return g.rotation(k)
	case choice < 12 && !g.inCleanup && (g.loops > 0 || g.current.kind != nil):
		return g.exit()
	default:
		if callee := g.affordable(nil); callee != nil {
			return g.callStatement(callee)
		}
	}
	return g.assignment(k)
}

// cleanup makes a `defer`. It names nothing whose life, or whose loan, it would lengthen.
func (g *generator) cleanup() *node {
	hidden := g.hidden
	for _, v := range g.scope {
		if v.kind.isMoveOnly() || v.passing != byValue && !slices.Contains(g.current.parameters, v) || v.spent {
			g.hidden = append(g.hidden, v)
		} else {
			v.pinned = true
		}
	}
	g.inCleanup = true
	n := statementOf(postpone, g.block(1))
	g.inCleanup, g.hidden = false, hidden
	return n
}

func (g *generator) assignment(k *kind) *node {
	n := &node{form: assign}
	target := g.place(k, true, 2)
	second := g.given(k, 3)
	switch {
	case target == nil:
		return g.declaration(k, second)
	case k.class == text && second.form != move && g.oneIn(2):
		n.spelling = "+"
	case k.class == float && g.oneIn(2):
		n.spelling = pick(g, "+", "-", "*", "/")
	case k.class == integer && g.oneIn(2):
		n.spelling = pick(g, "+", "+", "-", "*", "/", "%", "&", "|", "^", "^", "<<", ">>")
		second = g.right(n.spelling, k, 2)
	}
	n.children = []*node{target, second}
	return n
}

// rotation passes values round among variables, which in a loop makes a cycle of moves.
func (g *generator) rotation(k *kind) *node {
	at := g.place(k, true, 0)
	saved := g.declaration(k, at)
	b := &node{form: block, children: []*node{saved}}
	for range 1 + g.IntN(3) {
		next := g.place(k, true, 0)
		b.children, at = append(b.children, &node{form: assign, children: []*node{clone(at), next}}), next
	}
	b.children = append(b.children, &node{form: assign, children: []*node{clone(at), use(saved.variable)}})
	return b
}

// crowd declares more values than there are registers.
func (g *generator) crowd() *node {
	b := &node{form: block}
	for range 6 + g.IntN(20) {
		k := pick(g, g.scalars...)
		b.children = append(b.children, g.declaration(k, g.expression(k, 1)))
	}
	g.room -= 4
	g.current.cost += g.passes * len(b.children)
	return b
}

func (g *generator) exit() *node {
	n := &node{form: leave, spelling: pick(g, "break", "continue"), children: []*node{g.expression(g.truth, 2)}}
	if result := g.current.kind; g.loops == 0 || result != nil && g.oneIn(4) {
		n.spelling, n.children = "return", append(n.children, g.given(result, 2))
	}
	return n
}

func (g *generator) loop(depth int) *node {
	const mostPasses = 64
	if g.passes > mostPasses {
		return g.assignment(g.anyKind())
	}
	passes, loops, hidden, frozen := g.passes, g.loops, g.hidden, g.frozen
	defer func() { g.passes, g.loops, g.hidden, g.frozen = passes, loops, hidden, frozen }()
	count, source := 1+g.IntN(9), g.variableThat(func(v *variable) bool { return v.kind.class == array || v.kind.class == slice || v.kind.isSequence() })
	var n *node
	var binders []*variable
	switch {
	case source != nil && g.oneIn(2):
		item := &variable{name: g.name("e"), kind: source.kind.parts[0], pinned: true}
		if item.kind.isMoveOnly() {
			item.passing = shared
		}
		if g.frozen = append(g.frozen, source); source.mutable && !slices.Contains(frozen, source) && g.oneIn(2) {
			item.passing, item.mutable, g.hidden = exclusive, true, append(g.hidden, source)
		}
		n = &node{form: elementLoop, variable: item, position: &variable{name: g.name("i"), kind: g.signedWord}, children: []*node{use(source)}}
		count, binders = cmp.Or(source.kind.length, 4), []*variable{n.position, item}
	case g.oneIn(3):
		g.passes *= count
		n = &node{form: whileLoop, variable: &variable{name: g.name("n")}, number: count, children: []*node{g.expression(g.truth, 2)}}
	default:
		n = g.rangeHeader(count)
		binders = []*variable{n.variable}
	}
	g.passes, g.loops = passes*count, loops+1
	n.children = append(n.children, g.block(depth, binders...))
	return n
}

// rangeHeader makes a range of about count values, which often ends at a limit of its kind.
func (g *generator) rangeHeader(count int) *node {
	k, step := pick(g, g.integers...), pick(g, 1, 1, 1, 2, 3)
	length := big.NewInt(int64(count * step))
	low := pick(g, new(big.Int), new(big.Int), k.low, new(big.Int).Sub(k.high, length))
	start := &node{form: literal, kind: k, value: value{integer: low}}
	end := &node{form: literal, kind: k, value: value{integer: new(big.Int).Add(low, length)}}
	if g.oneIn(2) {
		extent := &node{form: infix, kind: k, spelling: "&", children: []*node{g.expression(k, 1), small(k, count*step)}}
		end = &node{form: infix, kind: k, spelling: "+", children: []*node{extent, clone(start)}}
	}
	if k.isSigned() && g.oneIn(3) {
		start, end, step = end, start, -step
	}
	binder := &variable{name: g.name("i"), kind: k}
	return &node{form: rangeLoop, variable: binder, number: step, inclusive: g.oneIn(2), children: []*node{start, end}}
}

func (g *generator) choice(depth int) *node {
	k, gap := pick(g, g.integers...), pick(g, 1, 1, 2, 9)
	subject := g.expression(k, 2)
	if !g.oneIn(4) {
		subject = &node{form: infix, kind: k, spelling: "%", children: []*node{subject, small(k, 8*gap)}}
	}
	n, next := &node{form: switchOn, children: []*node{subject}}, g.IntN(3)
	if k.isSigned() {
		next -= g.IntN(4 * gap)
	}
	for range 1 + g.IntN(g.scaled(8)) {
		c := &node{form: clause, number: next, end: next + pick(g, 0, 0, 0, 2), fallsThrough: g.oneIn(6), children: []*node{g.block(1)}}
		n.children, next = append(n.children, c), c.end+1+g.IntN(gap)
	}
	n.children = append(n.children, g.block(depth))
	return n
}

// callStatement calls a function and observes the result. It first declares what the call borrows.
func (g *generator) callStatement(f *function) *node {
	b, hidden := &node{form: block}, g.hidden
	borrows := make([]*node, len(f.parameters))
	for i, parameter := range f.parameters {
		if parameter.passing == byValue {
			continue
		}
		fits := func(k *kind) bool {
			return k == parameter.kind || parameter.kind.class == slice && k.class == array && k.parts[0] == parameter.kind.parts[0]
		}
		v := g.variableThat(func(v *variable) bool {
			return v.kind.class != slice && fits(v.kind) && v.mutable && !slices.Contains(g.frozen, v)
		})
		if v == nil {
			kinds := slices.Concat(g.scalars, g.program.aggregates)
			k := kinds[slices.IndexFunc(kinds, fits)]
			b.children = append(b.children, g.declaration(k, g.expression(k, 1)))
			v = g.scope[len(g.scope)-1]
			v.mutable = true
		}
		borrows[i] = &node{form: borrow, kind: parameter.kind, passing: parameter.passing, children: []*node{use(v)}}
		if parameter.kind.class == slice {
			borrows[i].number = g.IntN(v.kind.length) / 2
			borrows[i].end = v.kind.length - g.IntN(v.kind.length-borrows[i].number)/2
		}
		g.hidden = append(g.hidden, v)
	}
	b.children = append(b.children, g.observed(g.call(f, nil, borrows, 2)))
	g.hidden = hidden
	return b
}
