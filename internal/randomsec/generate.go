package randomsec

import (
	"cmp"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
)

// Options say which program to make.
type Options struct {
	Seed     uint64
	WordBits int  // the width of int and uint
	Wide     bool // use integers of 128 and 256 bits too
	Small    bool // make less than half as much code
	// PanicOdds lets one program in so many panic. With zero, none does.
	PanicOdds int
}

// mostCost bounds the work of a function, roughly in statements that are run.
const mostCost = 1500

type generator struct {
	*rand.Rand
	options Options
	program *Program
	names   int

	truth, word, signedWord *kind
	allIntegers             []*kind
	// A program uses only some of the kinds, so that its values meet often.
	integers, floats, scalars []*kind
	text, nothing, parameter  *kind // text is nil in a program without strings

	functions []*function
	point
}

// A point is where in a function the generator has got to.
type point struct {
	current *function
	scope   []*variable
	// A hidden variable is borrowed, and cannot be named; a frozen one cannot be changed.
	hidden, frozen []*variable
	passes         int       // how often the current point may run in one call
	loops          int       // how many are open
	offer          *variable // the current statement may move from it, and not otherwise name it
	isPure         bool      // calls are ruled out, so that nothing changes a static that is borrowed
	inCleanup      bool
	room           int // how many more statements the function may get
}

// Generate makes a program, which depends only on the options.
func Generate(options Options) *Program {
	random := rand.New(rand.NewPCG(options.Seed, 0x5EC))
	for {
		g := &generator{Rand: random, options: options, program: &Program{}}
		g.chooseKinds()
		for _, k := range slices.Concat(g.scalars, g.program.aggregates) {
			if !k.isMoveOnly() {
				v := &variable{name: g.globalName("g"), kind: k, mutable: true, isStatic: true}
				g.program.statics = append(g.program.statics, &node{form: declare, variable: v, children: []*node{g.constant(k)}})
			}
		}
		for range 1 + g.IntN(g.scaled(4)) {
			g.functions = append(g.functions, g.function())
		}
		if g.program.main = g.main(); g.tame() {
			return g.program
		}
	}
}

// scaled halves a measure of size for a small program.
func (g *generator) scaled(n int) int {
	if g.options.Small {
		return n / 2
	}
	return n
}

// tame makes every check that fails harmless, and then in some programs lets one panic after all.
// It fails if the program runs for too long.
func (g *generator) tame() bool {
	m := machine{repair: func(k *kind) *node {
		if k == nil {
			return &node{form: block}
		}
		return g.constant(k)
	}}
	if m.run(g.program); len(m.repaired) > 0 && g.options.PanicOdds > 0 && g.oneIn(g.options.PanicOdds) {
		late := m.repaired[max(g.IntN(len(m.repaired)), g.IntN(len(m.repaired)))]
		late.recovery, late.masked = nil, false
	}
	return m.steps < mostSteps/2
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) name(stem string) string {
	g.names++
	return numbered(stem, g.names)
}

// globalName differs from the names of every other seed's program, so that programs can be joined.
func (g *generator) globalName(stem string) string {
	return g.name(stem) + "s" + strconv.FormatUint(g.options.Seed, 10) + "x"
}

func (g *generator) begin(f *function, room int) {
	g.point = point{current: f, room: room, passes: 1, scope: slices.Concat(f.captures, f.parameters)}
}

func (g *generator) function() *function {
	const recursiveBudget = mostCost / 10
	f := &function{name: g.globalName("F"), kind: g.anyKind(), budget: mostCost}
	if g.oneIn(4) {
		f.budget, f.parameters = recursiveBudget, []*variable{{name: "fuel", kind: g.word, isFuel: true, pinned: true}}
	}
	if f.isGeneric = g.oneIn(4); f.isGeneric {
		for range 1 + g.IntN(2) {
			f.parameters = append(f.parameters, &variable{name: g.name("p"), kind: g.parameter, mutable: true})
		}
		f.kind = pick(g, f.kind, g.parameter)
	} else {
		f.fallible, f.noInline = g.oneIn(4), g.oneIn(3)
	}
	for range max(1, g.scaled(pick(g, 1, 2, 3, 4, 6, 9, 14))) {
		f.parameters = append(f.parameters, g.anyParameter())
	}
	// Through a function value, a call is taken to store its borrows in any closure that it can reach.
	f.noInline = f.noInline && (!f.borrows() || !f.passesClosures())
	g.begin(f, g.scaled(4+g.IntN(20)))
	f.body = &node{form: block}
	g.fill(f.body, g.scaled(2+g.IntN(6)), 3)
	if f.parameters[0].isFuel && f.recursions == 0 {
		f.body.children = append(f.body.children, g.recursion())
	}
	g.finish(f)
	f.cost *= 1 + f.recursions*f.recursions*mostFuel
	return f
}

func (g *generator) anyParameter() *variable {
	v := &variable{name: g.name("p"), kind: g.anyKind(), mutable: g.oneIn(2)}
	if g.oneIn(6) && v.kind.class != growable && v.kind.class != callable { // a `ref` before these means something else
		v.passing = pick(g, shared, exclusive)
		if v.mutable = v.passing == exclusive; v.kind.class == array && !g.oneIn(3) {
			v.kind = &kind{class: slice, name: v.kind.parts[0].name + "[]", parts: v.kind.parts, length: v.kind.length}
		}
	}
	return v
}

// finish observes some of what a function was given, and makes its result.
func (g *generator) finish(f *function) {
	for _, v := range slices.Concat(f.captures, f.parameters) {
		if v.kind.class != slice && !v.spent && g.oneIn(2) {
			f.body.children = append(f.body.children, observation(v))
		}
	}
	f.result = g.offering(func() *node { return g.given(f.kind, 2) })
}

// mostFuel is how deep a function may call itself.
const mostFuel = 3

// recursion calls the current function if it has fuel left, perhaps as a tail call.
func (g *generator) recursion() *node {
	f := g.current
	f.recursions++
	cost, hasFuel := f.cost, operation(infix, g.truth, ">", use(f.parameters[0]), small(g.word, 0))
	defer func() { f.cost = cost }() // all the levels are counted at the end
	if !f.borrows() && g.oneIn(3) {
		tail := g.offering(func() *node { return g.call(f, f.kind, nil, 2) })
		return &node{form: leave, spelling: "return", children: []*node{hasFuel, tail}}
	}
	outer := len(g.scope)
	again := g.offering(func() *node { return g.callStatement(f) })
	g.scope = g.scope[:outer]
	return statementOf(branch, hasFuel, again, statementOf(block))
}

func (f *function) passesClosures() bool {
	holdsOne := func(k *kind) bool { return k.contains(func(part *kind) bool { return part.class == callable }) }
	return holdsOne(f.kind) || slices.ContainsFunc(f.parameters, func(v *variable) bool { return holdsOne(v.kind) })
}

func (f *function) borrows() bool {
	return slices.ContainsFunc(f.parameters, func(v *variable) bool { return v.passing != byValue })
}

func (g *generator) main() *function {
	f := &function{name: g.globalName("Run"), body: &node{form: block}, budget: mostCost}
	g.begin(f, g.scaled(20))
	for _, callee := range g.functions {
		g.fill(f.body, 1+g.IntN(3), 2)
		for range 1 + g.IntN(g.scaled(2)) {
			f.body.children = append(f.body.children, g.offering(func() *node { return g.callStatement(callee) }))
		}
		f.body.children = append(f.body.children, &node{form: report})
	}
	for _, static := range g.program.statics {
		f.body.children = append(f.body.children, observation(static.variable))
	}
	// The last report comes after the function's cleanup.
	caller := statementOf(block, statementOf(perform, &node{form: call, function: f}), statementOf(report))
	return &function{name: g.globalName("Run"), body: caller}
}

func use(v *variable) *node { return &node{form: named, kind: v.kind, variable: v} }

func observation(v *variable) *node { return &node{form: observe, children: []*node{use(v)}} }

// observed observes any expression. A temporary that no function can borrow becomes a variable.
func (g *generator) observed(n *node) *node {
	if n.kind.class == callable || n.kind.class == growable {
		declared := g.declaration(n.kind, n)
		return statementOf(block, declared, observation(declared.variable))
	}
	return statementOf(observe, n)
}

func small(k *kind, n int) *node { return &node{form: literal, kind: k, value: whole(n)} }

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

func clone(n *node) *node {
	copied := *n
	copied.children = slices.Clone(n.children)
	for i, child := range copied.children {
		copied.children[i] = clone(child)
	}
	return &copied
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
