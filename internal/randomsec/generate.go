package randomsec

import (
	"math/big"
	"math/rand/v2"
	"slices"
)

// Options say which program to make.
type Options struct {
	Seed     uint64
	WordBits int  // the width of int and uint
	Wide     bool // use integers of 128 and 256 bits too
}

// mostCost bounds the work of a function, roughly in statements that are run.
const mostCost = 1500

type generator struct {
	*rand.Rand
	program *Program
	names   int

	truth, word, signedWord *kind
	allIntegers             []*kind
	// A program uses only some of the kinds, so that its values meet often.
	integers, floats, scalars []*kind

	functions []*function
	current   *function
	result    *kind
	scope     []*variable
	// A hidden variable is borrowed, and cannot be named; a frozen one cannot be changed.
	hidden, frozen []*variable
	passes         int // how often the current point may run in one call
	inLoop         bool
	inCleanup      bool
	room           int // how many more statements the function may get
}

// Generate makes a program, which depends only on the options.
func Generate(options Options) *Program {
	g := &generator{Rand: rand.New(rand.NewPCG(options.Seed, 0x5EC)), program: &Program{}}
	g.chooseKinds(options)
	for _, k := range slices.Concat(g.scalars, g.program.aggregates) {
		v := &variable{name: g.name("g"), kind: k, mutable: true, isStatic: true}
		g.program.statics = append(g.program.statics, &node{form: declare, variable: v, children: []*node{g.constant(k)}})
	}
	for range 1 + g.IntN(4) {
		g.functions = append(g.functions, g.function())
	}
	g.program.main = g.main()
	g.tame()
	return g.program
}

// tame makes every check that fails harmless, and then in some programs lets one panic after all.
func (g *generator) tame() {
	m := machine{repair: func(k *kind) *node {
		if k == nil {
			return &node{form: block}
		}
		return g.constant(k)
	}}
	if m.run(g.program); len(m.repaired) > 0 && g.oneIn(5) {
		late := m.repaired[max(g.IntN(len(m.repaired)), g.IntN(len(m.repaired)))]
		late.recovery, late.masked = nil, false
	}
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) name(stem string) string {
	g.names++
	return numbered(stem, g.names)
}

func (g *generator) chooseKinds(options Options) {
	g.truth = &kind{class: boolean, name: "bool", size: 1}
	g.word, g.signedWord = integerKind("uint", options.WordBits, false), integerKind("int", options.WordBits, true)
	g.allIntegers = []*kind{g.word, g.signedWord}
	for bits := 8; bits <= 64 || options.Wide && bits <= 256; bits *= 2 {
		g.allIntegers = append(g.allIntegers, integerKind(numbered("int", bits), bits, true), integerKind(numbered("uint", bits), bits, false))
	}
	for _, i := range g.Perm(len(g.allIntegers))[:1+g.IntN(5)] {
		g.integers = append(g.integers, g.allIntegers[i])
	}
	for _, bits := range [...]int{32, 64} {
		if g.oneIn(3) {
			g.floats = append(g.floats, &kind{class: float, name: numbered("float", bits), bits: bits, size: 1})
		}
	}
	g.scalars = slices.Concat(g.integers, g.floats, []*kind{g.truth})
	for range g.IntN(6) {
		g.addAggregate()
	}
}

func (g *generator) addAggregate() {
	const largest = 40
	k := &kind{class: pick(g, array, array, structure, structure, union)}
	if k.class == array {
		part := g.anyKind()
		if k.length = pick(g, 1, 2, 3, 4, 5, 8, 9, 16, 33); part.class == array {
			part = pick(g, g.scalars...)
		}
		k.name, k.parts, k.size = numbered(part.name+"[", k.length)+"]", []*kind{part}, k.length*part.size
	} else {
		k.name = g.name("T") + "x"
		for range 1 + g.IntN(5) {
			part := g.anyKind()
			k.parts, k.size = append(k.parts, part), k.size+part.size
		}
	}
	if k.size <= largest && !slices.ContainsFunc(g.program.aggregates, func(other *kind) bool { return other.name == k.name }) {
		g.program.aggregates = append(g.program.aggregates, k)
	}
}

func (g *generator) anyKind() *kind {
	switch {
	case len(g.program.aggregates) > 0 && g.oneIn(4):
		return pick(g, g.program.aggregates...)
	case g.oneIn(3):
		return pick(g, g.integers...)
	default:
		return pick(g, g.scalars...)
	}
}

func (g *generator) begin(f *function, result *kind, room int) {
	g.current, g.result, g.room, g.passes, g.scope = f, result, room, 1, slices.Clone(f.parameters)
}

func (g *generator) function() *function {
	f := &function{name: g.name("F"), fallible: g.oneIn(4), noInline: g.oneIn(3)}
	for range pick(g, 1, 2, 3, 4, 6, 9, 14) {
		v := &variable{name: g.name("p"), kind: g.anyKind()}
		if g.oneIn(6) {
			v.passing = pick(g, shared, exclusive)
			if v.mutable = v.passing == exclusive; v.kind.class == array && !g.oneIn(3) {
				v.kind = &kind{class: slice, name: v.kind.parts[0].name + "[]", parts: v.kind.parts, length: v.kind.length}
			}
		}
		f.parameters = append(f.parameters, v)
	}
	g.begin(f, g.anyKind(), 4+g.IntN(20))
	f.body = &node{form: block}
	g.fill(f.body, 2+g.IntN(6), 3)
	for _, v := range f.parameters {
		if v.kind.class != slice && g.oneIn(2) {
			f.body.children = append(f.body.children, observation(v))
		}
	}
	f.result = g.expression(g.result, 2)
	return f
}

func (g *generator) main() *function {
	f := &function{name: "main", body: &node{form: block}}
	g.begin(f, nil, 20)
	for _, callee := range g.functions {
		g.fill(f.body, 1+g.IntN(3), 2)
		for range 1 + g.IntN(2) {
			f.body.children = append(f.body.children, g.callStatement(callee))
		}
		f.body.children = append(f.body.children, &node{form: report})
	}
	for _, static := range g.program.statics {
		f.body.children = append(f.body.children, observation(static.variable))
	}
	f.body.children = append(f.body.children, &node{form: report})
	return f
}

func use(v *variable) *node { return &node{form: named, kind: v.kind, variable: v} }

func observation(v *variable) *node { return &node{form: observe, children: []*node{use(v)}} }

func small(k *kind, n int) *node { return &node{form: literal, kind: k, value: whole(n)} }

// fill adds statements to a block. Their variables stay in scope, and most are observed at the end.
func (g *generator) fill(b *node, count, depth int) {
	first := len(g.scope)
	for range count {
		b.children = append(b.children, g.statement(depth))
	}
	for _, v := range g.scope[first:] {
		if !g.oneIn(4) {
			b.children = append(b.children, observation(v))
		}
	}
}

func (g *generator) block(depth int, binders ...*variable) *node {
	b, outer := &node{form: block}, len(g.scope)
	g.scope = append(g.scope, binders...)
	g.fill(b, 1+g.IntN(3), depth-1)
	g.scope = g.scope[:outer]
	return b
}

func (g *generator) declaration(k *kind, first *node) *node {
	v := &variable{name: g.name("v"), kind: k, mutable: first.form == literal || first.form == compound || !g.oneIn(3)}
	g.scope = append(g.scope, v)
	return &node{form: declare, variable: v, children: []*node{first}}
}

func (g *generator) statement(depth int) *node {
	g.room--
	g.current.cost += g.passes
	choice := g.IntN(24)
	if depth <= 0 || g.room <= 0 {
		choice = g.IntN(14)
	}
	switch k := g.anyKind(); {
	case choice < 3:
		return g.declaration(k, g.operand(k, 3))
	case choice < 9:
		return g.assignment(k)
	case choice < 10:
		return &node{form: observe, children: []*node{g.expression(k, 3)}}
	case choice < 11:
		return g.rotation(k)
	case choice < 12 && !g.inCleanup && (g.inLoop || g.result != nil):
		return g.exit()
	case choice < 14:
		if callee := g.affordable(nil); callee != nil {
			return g.callStatement(callee)
		}
		return g.assignment(k)
	case choice < 17:
		otherwise := &node{form: block}
		if g.oneIn(2) {
			otherwise = g.block(depth)
		}
		return &node{form: branch, children: []*node{g.expression(g.truth, 3), g.block(depth), otherwise}}
	case choice < 21:
		return g.loop(depth)
	case choice < 22:
		return g.choice(depth)
	case choice < 23 && g.passes == 1 && !g.inLoop && !g.inCleanup:
		g.inCleanup = true
		defer func() { g.inCleanup = false }()
		return &node{form: postpone, children: []*node{g.block(1)}}
	default:
		return g.crowd()
	}
}

func (g *generator) assignment(k *kind) *node {
	n := &node{form: assign}
	target, second := g.place(k, true, 2), g.operand(k, 3)
	switch {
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
	if !g.inLoop || g.result != nil && g.oneIn(4) {
		n.spelling, n.children = "return", append(n.children, g.operand(g.result, 2))
	}
	return n
}

func (g *generator) loop(depth int) *node {
	const mostPasses = 64
	if g.passes > mostPasses {
		return g.assignment(g.anyKind())
	}
	passes, inLoop, hidden, frozen := g.passes, g.inLoop, g.hidden, g.frozen
	defer func() { g.passes, g.inLoop, g.hidden, g.frozen = passes, inLoop, hidden, frozen }()
	count, source := 1+g.IntN(9), g.variableThat(func(v *variable) bool { return v.kind.class == array || v.kind.class == slice })
	var n *node
	var binders []*variable
	switch {
	case source != nil && g.oneIn(2):
		item := &variable{name: g.name("e"), kind: source.kind.parts[0]}
		if g.frozen = append(g.frozen, source); source.mutable && !slices.Contains(frozen, source) && g.oneIn(2) {
			item.passing, item.mutable, g.hidden = exclusive, true, append(g.hidden, source)
		}
		n = &node{form: elementLoop, variable: item, position: &variable{name: g.name("i"), kind: g.signedWord}, children: []*node{use(source)}}
		count, binders = source.kind.length, []*variable{n.position, item}
	case g.oneIn(3):
		g.passes *= count
		n = &node{form: whileLoop, variable: &variable{name: g.name("n")}, number: count, children: []*node{g.expression(g.truth, 2)}}
	default:
		n = g.rangeHeader(count)
		binders = []*variable{n.variable}
	}
	g.passes, g.inLoop = passes*count, true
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
	if i := slices.IndexFunc(g.program.aggregates, func(k *kind) bool { return k.class == union }); i >= 0 && !g.oneIn(3) {
		k := g.program.aggregates[i]
		n := &node{form: matchOn, children: []*node{g.expression(k, 1)}}
		for _, payload := range k.parts {
			v := &variable{name: g.name("b"), kind: payload}
			body := g.block(depth, v)
			body.children = append(body.children, observation(v))
			n.children = append(n.children, &node{form: arm, variable: v, children: []*node{body}})
		}
		return n
	}
	k, gap := pick(g, g.integers...), pick(g, 1, 1, 2, 9)
	subject := g.expression(k, 2)
	if !g.oneIn(4) {
		subject = &node{form: infix, kind: k, spelling: "%", children: []*node{subject, small(k, 8*gap)}}
	}
	n, next := &node{form: switchOn, children: []*node{subject}}, g.IntN(3)
	if k.isSigned() {
		next -= g.IntN(4 * gap)
	}
	for range 1 + g.IntN(8) {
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
	b.children = append(b.children, &node{form: observe, children: []*node{g.call(f, borrows, 2)}})
	g.hidden = hidden
	return b
}
