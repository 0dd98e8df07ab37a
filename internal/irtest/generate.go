package irtest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// Config says what a random program may contain.
type Config struct {
	WordBytes  int      // by default 8
	Widest     ssa.Type // the widest integer type; by default I64
	Statements int      // about how many there are in a function; by default 40
	NoFloats   bool
	Managed    bool // use the heap and closure operations, which opt must expand before code generation

	// Exclude, if set, rules out arithmetic and conversions by operation and by integer type, or
	// by float type if there is no integer.
	Exclude func(ssa.Op, ssa.Type) bool
}

// Generate returns a random program and some runs of it. It always ends, by returning or by a panic,
// and no outcome depends on anything that the IR leaves open. Each run calls the exported function
// `main`, which takes four words and returns one: a hash of what it computed.
func Generate(t testing.TB, seed uint64, config Config) *Case {
	t.Helper()
	g := newGenerator(seed, config)
	for i := range g.random.IntN(5) {
		g.function(fmt.Sprintf("f%d", i), g.signature())
	}
	word := g.module.Word()
	main := g.function("main", ssa.Signature{Params: slices.Repeat([]ssa.Param{{Type: word}}, 4), Results: []ssa.Type{word}})
	g.module.Symbols[main].Exported = true
	c := &Case{Name: fmt.Sprintf("seed%d", seed), Text: g.module.String()}
	if err := ssa.Verify(g.module); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	for range 4 {
		run := Run{Function: "main", Args: []interp.Value{g.sample(word), g.sample(word), g.sample(word), g.sample(word)}}
		var err error
		if run.Want, err = run.Interpret(g.module); err != nil {
			t.Fatalf("%s: %s: %v", c.Name, run, err)
		}
		c.Runs = append(c.Runs, run)
	}
	return c
}

// Every pointer that a program keeps points to a region of this size and alignment, fully written.
const (
	regionBytes     = 64
	regionAlignment = 16
)

type generator struct {
	Config
	random   *rand.Rand
	module   *ssa.Module
	integers []ssa.Type // without I1
	numbers  []ssa.Type // with I1 and floats
	edges    [ssa.Tuple][]interp.Value
	callees  []callee
	global   ssa.Symbol
	table    ssa.Symbol // read-only
	line     int32
}

type callee struct {
	symbol ssa.Symbol
	cost   int // the most statements that a call runs
}

func newGenerator(seed uint64, config Config) *generator {
	g := &generator{Config: config, random: rand.New(rand.NewPCG(seed, 0x5ecc))}
	g.WordBytes, g.Widest, g.Statements = cmp.Or(g.WordBytes, 8), cmp.Or(g.Widest, ssa.I64), cmp.Or(g.Statements, 40)
	g.module = ssa.NewModule(g.WordBytes)
	g.module.Files = []string{"random.sec"}
	for t := ssa.I8; t <= g.Widest; t++ {
		g.integers = append(g.integers, t)
	}
	g.integers = append(g.integers, ssa.I32, g.module.Word())
	g.numbers = append(slices.Clone(g.integers), ssa.I1)
	if !g.NoFloats {
		g.numbers = append(g.numbers, ssa.F32, ssa.F64)
	}
	bytes := make([]byte, regionBytes)
	for i := range bytes {
		bytes[i] = byte(g.random.Uint32())
	}
	g.table = g.module.Declare(ssa.Definition{Name: "table", Kind: ssa.DataSymbol, Data: &ssa.Data{Size: regionBytes, Alignment: regionAlignment, Bytes: bytes}})
	g.global = g.module.Declare(ssa.Definition{Name: "global", Kind: ssa.DataSymbol, Data: &ssa.Data{Size: regionBytes, Alignment: regionAlignment, Writable: true}})
	return g
}

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *generator) sample(t ssa.Type) interp.Value {
	if g.oneIn(2) {
		return RandomValue(g.random, t)
	}
	if g.edges[t] == nil {
		g.edges[t] = EdgeValues(t)
	}
	return pick(g, g.edges[t]...)
}

func (g *generator) signature() (signature ssa.Signature) {
	for range g.random.IntN(pick(g, 3, 6, 20)) {
		t := pick(g, g.numbers...)
		if g.oneIn(6) {
			t = ssa.Ptr
		}
		signature.Params = append(signature.Params, ssa.Param{Type: t})
	}
	for range pick(g, 0, 1, 1, 1, 2, 2, 3, 9) {
		signature.Results = append(signature.Results, pick(g, g.numbers...))
	}
	return signature
}

// body is the state of the function that is being generated.
type body struct {
	*generator
	*ssa.Builder
	values    []ssa.Value // those that dominate the current block
	variables []ssa.Var
	types     []ssa.Type // of the variables
	hash      ssa.Var
	loops     []loop
	depth     int
	remaining int // statements still to write
	repeats   int // how often the current block may run
	cost      int
}

type loop struct{ head, exit ssa.Block }

func (g *generator) function(name string, signature ssa.Signature) ssa.Symbol {
	symbol := g.module.Declare(ssa.Definition{Name: name, Signature: signature})
	b := &body{generator: g, Builder: ssa.NewBuilder(g.module, symbol), remaining: g.Statements, repeats: 1}
	b.Func.Inlining = pick(g, ssa.InlineIfProfitable, ssa.InlineNever)
	b.Func.Pos = b.nextLine()
	for i := range signature.Params {
		b.values = append(b.values, b.Param(i))
	}
	b.hash = b.Declare(g.module.Word())
	b.Set(b.hash, b.Word(0))
	global := b.SymbolAddress(g.global)
	b.values = append(b.values, global)
	if name == "main" {
		b.initialise(global)
	} else if g.oneIn(3) {
		b.remaining /= 8
	}
	for range g.random.IntN(3) {
		b.values = append(b.values, b.initialise(b.SlotAddress(b.NewSlot(regionBytes, regionAlignment))))
	}
	// Variables stay live to the end, so many of them make for high register pressure.
	for range pick(g, 1, 3, 6, 12, 28) {
		t := pick(g, g.numbers...)
		if g.oneIn(10) {
			t = ssa.Ptr
		}
		b.variables, b.types = append(b.variables, b.Declare(t)), append(b.types, t)
		b.Set(b.variables[len(b.variables)-1], b.expression(t))
	}
	for b.remaining > 0 {
		b.statement()
	}
	b.leave(b.variables)
	b.Finish()
	g.callees = append(g.callees, callee{symbol, b.cost})
	return symbol
}

func (b *body) nextLine() ssa.Pos {
	b.line++
	return b.At(0, b.line, 1)
}

// observe makes a value count toward the function's hash.
func (b *body) observe(v ssa.Value) {
	word := b.module.Word()
	switch t := b.Type(v); {
	case t == ssa.Ptr:
		v = b.Load(word, v, int64(b.random.IntN(regionBytes/8)*8), 0)
	case t.IsFloat():
		v = b.Convert(ssa.OpBitcast, ssa.IntegerType(t.Bits()), b.withoutNaN(v))
	}
	for t := b.Type(v); t > word; t-- {
		high := b.Convert(ssa.OpTruncate, t-1, b.Binary(ssa.OpShrU, v, b.Int(t, int64(t.Bits()/2))))
		v = b.Binary(ssa.OpAdd, b.Convert(ssa.OpTruncate, t-1, v), b.Binary(ssa.OpMul, high, b.Int(t-1, 7)))
	}
	b.Set(b.hash, b.Binary(ssa.OpAdd, b.Binary(ssa.OpMul, b.Get(b.hash), b.Word(31)), b.Resize(word, v, b.oneIn(2))))
}

// leave returns from the function, after adding its hash to the one in the global region.
func (b *body) leave(observed []ssa.Var) {
	for _, v := range observed {
		b.observe(b.Get(v))
	}
	definition, global := b.module.Symbols[b.Func.Symbol], b.SymbolAddress(b.global)
	if definition.Name == "main" {
		for offset := 0; offset < regionBytes; offset += b.WordBytes {
			b.observe(b.Load(b.module.Word(), global, int64(offset), 0))
		}
		b.Return(b.Get(b.hash))
		return
	}
	b.observe(b.Load(b.module.Word(), global, 0, 0))
	b.Store(global, 0, b.Get(b.hash), 0)
	var results []ssa.Value
	for _, t := range definition.Signature.Results {
		results = append(results, b.operand(t))
	}
	b.Return(results...)
}

func (b *body) statement() {
	b.remaining--
	b.cost += b.repeats
	b.nextLine()
	switch choice := b.random.IntN(100); {
	case choice < 25:
		i := b.random.IntN(len(b.variables))
		b.Set(b.variables[i], b.expression(b.types[i]))
	case choice < 55:
		b.keep(b.expression(pick(b.generator, b.numbers...)))
	case choice < 68:
		b.memoryStatement()
	case choice < 76:
		b.call()
	case choice < 78:
		b.Check(b.Unary(ssa.OpNot, b.rarely()), b.reason())
	case choice < 80:
		v := b.operand(pick(b.generator, b.numbers...))
		b.DebugValue(b.NewVariable(ssa.Variable{Name: "v", TypeName: b.Type(v).String(), Pos: b.Pos()}), v)
	case b.depth >= 4:
	case choice < 88:
		b.conditional()
	case choice < 91:
		b.switchStatement()
	case choice < 96:
		b.loop()
	default:
		b.earlyExit()
	}
}

func (b *body) keep(v ssa.Value) {
	b.values = append(b.values, v)
	if !b.oneIn(4) {
		b.observe(v)
	}
}

func (b *body) reason() ssa.Reason { return ssa.Reason(1 + b.random.IntN(9)) }

// rarely returns a condition that is seldom true, so that most runs get to the end.
func (b *body) rarely() ssa.Value {
	return b.Binary(ssa.OpEq, b.Binary(ssa.OpAnd, b.Get(b.hash), b.Word(127)), b.Word(1+b.random.Int64N(127)))
}

// nested fills a block with statements, and goes on to another.
func (b *body) nested(block, next ssa.Block, most int) {
	visible := len(b.values)
	b.SetBlock(block)
	b.depth++
	for range b.random.IntN(most + 1) {
		b.statement()
	}
	b.depth--
	b.values = b.values[:visible]
	b.Jump(next)
	b.SetBlock(next)
}

func (b *body) conditional() {
	then, join := b.NewBlock(), b.NewBlock()
	otherwise := join
	if b.oneIn(2) {
		otherwise = b.NewBlock()
	}
	b.Branch(b.expression(ssa.I1), then, otherwise)
	b.nested(then, join, 4)
	if otherwise != join {
		b.nested(otherwise, join, 4)
	}
}

func (b *body) switchStatement() {
	t, join := pick(b.generator, b.integers...), b.NewBlock()
	targets := []ssa.Block{join}
	for range 1 + b.random.IntN(5) {
		targets = append(targets, b.NewBlock())
	}
	value, first, stride := b.operand(t), pick(b.generator, 0, 0, 1, -4, b.sample(t).Int64()), pick[int64](b.generator, 1, 1, 1, 37, 1<<33+1)
	if !b.oneIn(4) {
		index := b.Binary(ssa.OpAnd, value, b.Int(t, 15))
		value = b.Binary(ssa.OpAdd, b.Binary(ssa.OpMul, index, b.Int(t, stride)), b.Int(t, first))
	}
	var arms []ssa.Arm
	for i := range 1 + b.random.Int64N(14) {
		arms = append(arms, ssa.Arm{Value: first + i*stride, Target: pick(b.generator, targets...)})
	}
	b.Switch(value, pick(b.generator, targets...), arms)
	for i := 1; i < len(targets); i++ {
		b.nested(targets[i], pick(b.generator, join, join, append(targets, join)[i+1]), 2)
	}
	b.SetBlock(join)
}

const (
	mostTrips   = 7
	mostRepeats = 400
	mostCost    = 4000
)

// loop counts up or down. The count moves before the body, so every way back to the head is safe.
func (b *body) loop() {
	if b.repeats*mostTrips > mostRepeats {
		return
	}
	t := pick(b.generator, b.integers...)
	zero, trips := b.Int(t, 0), b.Int(t, b.random.Int64N(mostTrips+1))
	if b.oneIn(2) {
		trips = b.Binary(ssa.OpAnd, b.operand(t), b.Int(t, mostTrips))
	}
	counter, up := b.Declare(t), !b.oneIn(3)
	head, inside, exit := b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Set(counter, trips)
	if up {
		b.Set(counter, zero)
	}
	b.Jump(head)
	b.SetBlock(head)
	index, test := b.Get(counter), pick(b.generator, ssa.OpLessS, ssa.OpLessU, ssa.OpNe)
	low, high, wrapping, checked := zero, index, ssa.OpSub, pick(b.generator, ssa.OpSubCheckedS, ssa.OpSubCheckedU)
	if up {
		low, high, wrapping, checked = index, trips, ssa.OpAdd, pick(b.generator, ssa.OpAddCheckedS, ssa.OpAddCheckedU)
	}
	b.Branch(b.Binary(test, low, high), inside, exit)
	b.SetBlock(inside)
	if b.oneIn(2) && b.allowed(checked, t) {
		b.Set(counter, b.Checked(checked, index, b.Int(t, 1), b.reason()))
	} else {
		b.Set(counter, b.Binary(wrapping, index, b.Int(t, 1)))
	}
	if b.oneIn(3) {
		b.Check(b.Binary(ssa.OpLessU, index, b.Int(t, pick[int64](b.generator, mostTrips, mostTrips+1, 100))), b.reason())
	}
	b.values, b.loops, b.repeats = append(b.values, index), append(b.loops, loop{head, exit}), b.repeats*mostTrips
	b.nested(inside, head, 7)
	b.loops, b.repeats = b.loops[:len(b.loops)-1], b.repeats/mostTrips
	b.SetBlock(exit)
}

// earlyExit may break out of a loop, continue one, return or panic.
func (b *body) earlyExit() {
	next := b.NewBlock()
	if len(b.loops) > 0 && !b.oneIn(4) {
		target := pick(b.generator, b.loops...)
		b.Branch(b.expression(ssa.I1), pick(b.generator, target.head, target.exit), next)
		b.SetBlock(next)
		return
	}
	out, visible := b.NewBlock(), len(b.values)
	b.Branch(b.rarely(), out, next)
	b.SetBlock(out)
	switch b.random.IntN(4) {
	case 0:
		b.MarkCold(out)
		b.Panic(b.reason())
	case 1:
		b.PanicMessage(b.reason(), b.SymbolAddress(b.table), b.Word(3))
	default:
		b.leave(b.variables[:1])
	}
	b.values = b.values[:visible]
	b.SetBlock(next)
}

func (b *body) call() {
	if len(b.callees) == 0 {
		return
	}
	target := pick(b.generator, b.callees...)
	if b.cost+target.cost*b.repeats > mostCost {
		return
	}
	b.cost += target.cost * b.repeats
	signature := b.module.Symbols[target.symbol].Signature
	var args, results []ssa.Value
	for _, param := range signature.Params {
		args = append(args, b.operand(param.Type))
	}
	switch {
	case b.oneIn(5):
		results = b.CallIndirect(signature, b.SymbolAddress(target.symbol), args...)
	case b.Managed && b.oneIn(4):
		results = b.callAsClosure(target.symbol, args)
	default:
		results = b.Call(target.symbol, args...)
	}
	for _, result := range results {
		if !b.oneIn(5) {
			b.keep(result)
		}
	}
}

// callAsClosure calls a function through a new closure, whose own function just passes the arguments on.
func (b *body) callAsClosure(target ssa.Symbol, args []ssa.Value) []ssa.Value {
	m, word := b.module, int64(b.WordBytes)
	signature := m.Symbols[target].Signature
	signature.Params = append([]ssa.Param{{Type: ssa.Ptr}}, signature.Params...)
	name := fmt.Sprintf("closure%d", len(m.Symbols))
	forwarder := ssa.NewBuilder(m, m.Declare(ssa.Definition{Name: name, Signature: signature}))
	passed := make([]ssa.Value, len(args))
	for i := range passed {
		passed[i] = forwarder.Param(i + 1)
	}
	forwarder.Return(forwarder.Call(target, passed...)...)
	descriptor := &ssa.Data{Size: word, Alignment: word, Addresses: []ssa.Address{{Symbol: forwarder.Finish().Symbol}}}
	closure := b.SlotAddress(b.NewSlot(word, word))
	b.MakeClosure(closure, m.Declare(ssa.Definition{Name: name + ".descriptor", Kind: ssa.DataSymbol, Data: descriptor}))
	return b.CallClosure(signature, closure, args...)
}
