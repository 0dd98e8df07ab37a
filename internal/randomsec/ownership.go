package randomsec

import "slices"

// This file makes what moves and borrows: ownership statements, `match` and closures.
// A variable that may have been moved is named again only once `is available` has shown that it was not.

func (g *generator) isMovable(v *variable) bool {
	return v.passing == byValue && !v.pinned && v.loops == g.loops && !v.kind.isScalar() && v.kind.class != opaque && !slices.Contains(g.frozen, v)
}

// offering makes a statement without blocks, in which one variable may be moved.
func (g *generator) offering(generate func() *node) *node {
	if g.oneIn(2) {
		g.offer = g.variableThat(g.isMovable)
	}
	n := generate()
	g.offer = nil
	return n
}

// given is an operand that passes to a new owner, so it can be the variable on offer or one of its fields.
func (g *generator) given(k *kind, depth int) *node {
	v := g.offer
	if v == nil || v.spent || g.isPure {
		return g.operand(k, depth)
	}
	at := use(v)
	if i := slices.Index(v.kind.parts, k); i >= 0 && v.kind.class == structure && !v.kind.hasFree && !k.isScalar() {
		at = &node{form: field, kind: k, number: i, children: []*node{at}}
	}
	if at.kind != k {
		return g.operand(k, depth)
	}
	v.spent = true
	return operation(move, k, "", at)
}

// ownershipStatement moves or discards a variable, or deals with one that may be gone. It returns nil if there is none.
func (g *generator) ownershipStatement(depth int) *node {
	for _, i := range g.Perm(len(g.scope)) {
		if v := g.scope[i]; v.spent && !slices.Contains(g.hidden, v) && g.oneIn(2) {
			return g.revival(v, depth)
		}
	}
	v := g.variableThat(g.isMovable)
	if v == nil {
		return nil
	}
	v.spent = true
	var n *node
	switch target := g.place(v.kind, true, 1); {
	case g.oneIn(4):
		n = statementOf(discard, use(v))
	case target != nil:
		n = statementOf(assign, target, operation(move, v.kind, "", use(v)))
	default:
		return g.declaration(v.kind, operation(move, v.kind, "", use(v)))
	}
	if g.oneIn(2) {
		return n
	}
	return statementOf(branch, g.expression(g.truth, 1), statementOf(block, n), statementOf(block))
}

// revival uses a variable if it still has its value, or else gives it a new one.
func (g *generator) revival(v *variable, depth int) *node {
	n := statementOf(branch, operation(available, g.truth, "", use(v)), statementOf(block, observation(v)), statementOf(block))
	if v.mutable && g.oneIn(2) {
		n.children[2].children = []*node{statementOf(assign, use(v), g.operand(v.kind, 1))}
		v.spent, v.loops = false, g.loops
	} else if depth > 0 {
		v.spent, v.loops = false, g.loops
		n.children[1].children = append(n.children[1].children, g.block(depth))
		v.spent = true
	}
	return n
}

// match returns nil if the program has no union.
func (g *generator) match(depth int) *node {
	k := g.kindThat(func(k *kind) bool { return k.class == union })
	if k == nil {
		return nil
	}
	hidden, frozen := g.hidden, g.frozen
	defer func() { g.hidden, g.frozen = hidden, frozen }()
	subject, mode := g.matchSubject(k)
	n, order := statementOf(matchOn, subject), g.Perm(len(k.parts))
	covered := pick(g, len(order), len(order), 1+g.IntN(len(order)))
	for _, variant := range order[:covered] {
		if g.oneIn(4) {
			n.children = append(n.children, g.arm(k, variant, mode, true, depth))
		}
		n.children = append(n.children, g.arm(k, variant, mode, false, depth))
	}
	if covered < len(order) {
		n.children = append(n.children, &node{form: arm, number: anyVariant, children: []*node{g.block(depth)}})
	}
	return n
}

// matchSubject also says how the arms bind the payloads.
func (g *generator) matchSubject(k *kind) (*node, passing) {
	if v := g.variableThat(func(v *variable) bool { return v.kind == k && k.isMoveOnly() && g.isMovable(v) }); v != nil && g.oneIn(2) {
		v.spent, g.hidden = true, append(g.hidden, v)
		return use(v), byValue
	}
	mode := pick(g, shared, exclusive)
	if at := g.place(k, mode == exclusive, 1); at != nil && !at.root().isStatic && !g.oneIn(3) {
		if g.frozen = append(g.frozen, at.root()); mode == exclusive {
			g.hidden = append(g.hidden, at.root())
		}
		return at, mode
	}
	if change := g.kindThat(func(c *kind) bool { return c.removed == k }); change != nil {
		if at := g.place(change, true, 1); at != nil {
			return g.removal(at), byValue
		}
	}
	subject := g.expression(k, 1)
	if subject.isPlace() { // no guard may change it
		g.frozen = append(g.frozen, subject.root())
	}
	return subject, byValue
}

func (g *generator) arm(k *kind, variant int, mode passing, isGuarded bool, depth int) *node {
	a := &node{form: arm, number: variant}
	var binders []*variable
	if payload := k.parts[variant]; !payload.isNothing() && !g.oneIn(5) {
		a.variable = &variable{name: g.name("b"), kind: payload, passing: mode, mutable: mode == exclusive || mode == byValue && g.oneIn(3), loops: g.loops}
		binders = append(binders, a.variable)
	}
	if isGuarded {
		g.scope = append(g.scope, binders...)
		a.children = append(a.children, g.purely(func() *node { return g.expression(g.truth, 2) }))
		g.scope = g.scope[:len(g.scope)-len(binders)]
	}
	body := g.block(min(depth, 2), binders...)
	if a.variable != nil && !a.variable.spent {
		body.children = append(body.children, observation(a.variable))
	}
	a.children = append(a.children, body)
	return a
}

// closure declares a lambda and calls it, or returns nil if the program has no callable kind.
// One that borrows has its own type, and is called only here, so that its loans end.
func (g *generator) closure() *node {
	k := g.kindThat(func(k *kind) bool { return k.class == callable })
	if k == nil {
		return nil
	}
	hidden, borrows := g.hidden, g.oneIn(3)
	n := &node{form: lambda, kind: k, function: g.functionOfKind(k)}
	for range pick(g, 0, 1, 2, 3, 5) {
		g.capture(n, borrows)
	}
	outer := g.point
	g.begin(n.function, 3)
	g.fill(n.function.body, 1+g.IntN(2), 1)
	g.finish(n.function)
	if g.point = outer; !borrows {
		g.hidden = hidden
	}
	declared := g.declaration(k, n)
	v, b := declared.variable, statementOf(block, declared)
	v.pinned, g.hidden = borrows, append(g.hidden, v)
	for range 1 + g.IntN(2) {
		if g.affords(k.cost) {
			b.children = append(b.children, statementOf(observe, g.apply(use(v), 1)))
		}
	}
	if g.hidden = hidden; borrows {
		g.scope = g.scope[:len(g.scope)-1]
	} else if target := g.place(k, true, 1); target != nil && target.root() != v && g.oneIn(2) {
		v.spent, b.children = true, append(b.children, statementOf(assign, target, operation(move, k, "", use(v))))
	}
	return b
}

// capture adds a variable to a lambda, and hides it. Only a `mut fn`, which is never copied, holds what has a destructor.
func (g *generator) capture(n *node, borrows bool) {
	changes := n.kind.isMutFn
	outer := g.variableThat(func(v *variable) bool {
		canHold := !v.kind.isMoveOnly() || borrows || changes && g.isMovable(v)
		if borrows && v.kind.holdsClosure() { // the borrow check takes a copy of it to hold all that the lambda borrows
			return false
		}
		return canHold && v.passing == byValue && v.kind.class != opaque && !v.isFuel
	})
	if outer == nil {
		return
	}
	inner, source := &variable{name: outer.name, kind: outer.kind, mutable: changes, isCapture: true, pinned: true}, use(outer)
	switch {
	case borrows && (outer.kind.isMoveOnly() || !g.oneIn(4)):
		inner.mutable = changes && outer.mutable && !slices.Contains(g.frozen, outer)
		inner.passing = map[bool]passing{false: shared, true: exclusive}[inner.mutable]
		source = &node{form: borrow, kind: outer.kind, passing: inner.passing, children: []*node{source}}
	case outer.kind.isMoveOnly():
		outer.spent, source = true, operation(move, outer.kind, "", source)
	}
	n.children, n.function.captures, g.hidden = append(n.children, source), append(n.function.captures, inner), append(g.hidden, outer)
}

func (g *generator) apply(callee *node, depth int) *node {
	k := callee.kind
	g.current.cost += g.passes * k.cost
	n := operation(apply, k.last(), "", callee)
	for _, parameter := range k.parts[:len(k.parts)-1] {
		n.children = append(n.children, g.given(parameter, depth))
	}
	return n
}

// application is a statement that calls a function value, or nil.
func (g *generator) application() *node {
	k := g.kindThat(func(k *kind) bool { return k.class == callable && g.affords(k.cost) })
	if k == nil {
		return nil
	}
	callee, hidden := g.place(k, k.isMutFn, 1), g.hidden
	if callee == nil {
		return nil
	}
	g.hidden = append(g.hidden, callee.root())
	n := statementOf(observe, g.apply(callee, 2))
	g.hidden = hidden
	return n
}

// sharedApplication calls a function value that the call cannot change, or is nil.
func (g *generator) sharedApplication(result *kind, depth int) *node {
	k := g.kindThat(func(k *kind) bool {
		return k.class == callable && !k.isMutFn && k.last() == result && g.affords(k.cost)
	})
	if k == nil {
		return nil
	}
	return g.apply(g.expression(k, depth), depth)
}
