package randomsec

import (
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
	return f.kind.holdsClosure() || slices.ContainsFunc(f.parameters, func(v *variable) bool { return v.kind.holdsClosure() })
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

// observed observes any expression. A temporary that no function can borrow becomes a variable.
func (g *generator) observed(n *node) *node {
	if n.kind.class == callable || n.kind.class == growable {
		declared := g.declaration(n.kind, n)
		return statementOf(block, declared, observation(declared.variable))
	}
	return statementOf(observe, n)
}
