package opt

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// dense writes small programs over very few variables, constants and bytes. So their values are
// often related, their checks often fail, and their accesses often overlap: all that a wrong
// inference needs in order to show.
type dense struct {
	*ssa.Builder
	random    *rand.Rand
	module    *ssa.Module
	t         ssa.Type
	variables []ssa.Var
	regions   []ssa.Value
	writable  int // the regions from here on are read-only
	exits     []ssa.Block
	print     ssa.Symbol
	callee    ssa.Symbol
	global    ssa.Symbol
	depth     int
	line      int32
	caution   int // the higher, the fewer checks
	memory    int // the share of statements that touch memory, in tenths
}

const denseRegion = 32

func choose[T any](g *dense, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *dense) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func newDenseModule(seed uint64) (*ssa.Module, ssa.Type) {
	g := &dense{random: rand.New(rand.NewPCG(seed, 7))}
	g.module = ssa.NewModule(choose(g, 4, 8))
	g.module.Files = []string{"dense.sec"}
	g.t = choose(g, ssa.I8, ssa.I8, ssa.I32, g.module.Word(), g.module.Word(), ssa.I64)
	g.caution, g.memory = choose(g, 2, 4, 12), choose(g, 0, 2, 6)
	g.print = g.module.Declare(ssa.Definition{Name: "print", Signature: ssa.Signature{Params: []ssa.Param{{Type: ssa.I64}}}})
	g.global = g.module.Declare(ssa.Definition{Name: "global", Kind: ssa.DataSymbol, Data: &ssa.Data{Size: denseRegion, Alignment: 8, Writable: true}})
	numbers := []ssa.Param{{Type: g.t}, {Type: g.t}, {Type: g.t}}
	pointers := []ssa.Param{{Type: ssa.Ptr}, {Type: ssa.Ptr, Access: ssa.Exclusive}, {Type: ssa.Ptr, Access: ssa.Frozen}}
	g.callee = g.function(ssa.Definition{Name: "callee", Signature: ssa.Signature{Params: append(numbers, pointers...), Results: []ssa.Type{g.t}}})
	g.function(ssa.Definition{Name: "main", Exported: true, Signature: ssa.Signature{Params: numbers, Results: []ssa.Type{g.t}}})
	return g.module, g.t
}

func (g *dense) function(definition ssa.Definition) ssa.Symbol {
	symbol := g.module.Declare(definition)
	g.Builder, g.variables = ssa.NewBuilder(g.module, symbol), nil
	g.Func.Inlining = choose(g, ssa.InlineIfProfitable, ssa.InlineNever)
	g.At(0, 1000, 1)
	for i := range 4 {
		g.variables = append(g.variables, g.Declare(g.t))
		if g.Set(g.variables[i], g.constant()); i < 3 {
			g.Set(g.variables[i], g.Param(i))
		}
	}
	g.regions = []ssa.Value{g.SymbolAddress(g.global)}
	for range 2 {
		slot := g.SlotAddress(g.NewSlot(denseRegion, 8))
		g.FillBytes(slot, g.Int(ssa.I8, g.random.Int64N(3)), g.Word(denseRegion), 8)
		g.regions = append(g.regions, slot)
	}
	if g.writable = len(g.regions); !definition.Exported {
		g.regions, g.writable = append(g.regions, g.Param(3), g.Param(4), g.Param(5)), g.writable+2
	}
	g.statements(choose(g, 2, 5, 9))
	for _, region := range g.regions[:g.writable] {
		for offset := int64(0); offset < denseRegion && g.memory > 0; offset += 8 {
			if g.oneIn(3) {
				g.Call(g.print, g.Load(ssa.I64, region, offset, 0))
			}
		}
	}
	g.Return(g.Binary(ssa.OpXor, g.variable(), g.variable()))
	g.Finish()
	return symbol
}

func (g *dense) variable() ssa.Value { return g.Get(choose(g, g.variables...)) }

func edgeNumber(random *rand.Rand, t ssa.Type) int64 {
	switch random.IntN(10) {
	case 0:
		return -1 - random.Int64N(3)
	case 1:
		return maxSigned(t) - 2 + random.Int64N(5)
	}
	return random.Int64N(9)
}

func (g *dense) constant() ssa.Value { return g.Int(g.t, edgeNumber(g.random, g.t)) }

func (g *dense) operand() ssa.Value {
	switch g.random.IntN(8) {
	case 0, 1:
		return g.constant()
	case 2, 3:
		return g.expression()
	}
	return g.variable()
}

func (g *dense) check(condition ssa.Value) {
	g.line++
	g.At(0, g.line, 1)
	g.Check(condition, ssa.Reason(g.line))
}

func (g *dense) arithmetic(op ssa.Op, a, b ssa.Value) ssa.Value {
	if !isChecked(op) || !g.oneIn(g.caution/2) {
		return g.Binary(unchecked(op), a, b)
	}
	g.line++
	g.At(0, g.line, 1)
	return g.Checked(op, a, b, ssa.Reason(g.line))
}

func (g *dense) expression() ssa.Value {
	a := g.operand()
	switch g.random.IntN(14) {
	case 0:
		return g.Binary(choose(g, ssa.OpAnd, ssa.OpOr, ssa.OpXor), a, g.operand())
	case 1:
		return g.Binary(choose(g, ssa.OpShl, ssa.OpShrS, ssa.OpShrU), a, g.Int(g.t, choose(g, 1, 2, 4, int64(g.t.Bits()-1))))
	case 2:
		b := g.operand()
		g.check(g.Binary(ssa.OpLessS, g.Int(g.t, 0), b))
		return g.Binary(choose(g, ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU), a, b)
	case 3:
		other := g.Resize(choose(g, ssa.I8, ssa.I16, ssa.I32, ssa.I64), a, g.oneIn(2))
		return g.Resize(g.t, g.Binary(ssa.OpAdd, other, g.Int(g.Type(other), choose[int64](g, 0, 0, 1, -1))), g.oneIn(2))
	case 4:
		return g.Select(g.condition(), a, g.operand())
	case 5:
		return g.Unary(choose(g, ssa.OpNeg, ssa.OpNot, ssa.OpCountOnes), a)
	case 6, 7, 8:
		return g.arithmetic(ssa.OpAddCheckedS+ssa.Op(g.random.IntN(6)), a, g.variable())
	}
	return g.arithmetic(ssa.OpAddCheckedS+ssa.Op(g.random.IntN(6)), a, g.constant())
}

func (g *dense) condition() ssa.Value {
	switch g.random.IntN(16) {
	case 0:
		return g.Binary(choose(g, ssa.OpAnd, ssa.OpOr), g.condition(), g.Unary(ssa.OpNot, g.condition()))
	case 1:
		return g.Binary(ssa.OpAddOverflowsS+ssa.Op(g.random.IntN(6)), g.variable(), g.operand())
	}
	return g.Binary(ssa.OpEq+ssa.Op(g.random.IntN(6)), g.operand(), g.operand())
}

func (g *dense) statements(most int) {
	g.depth++
	for range 1 + g.random.IntN(most) {
		switch choice := g.random.IntN(12); {
		case g.random.IntN(10) < g.memory:
			g.access()
		case choice < 3:
			g.Set(choose(g, g.variables...), g.expression())
		case choice < 4:
			v := choose(g, g.variables...)
			g.Set(v, g.arithmetic(ssa.OpAddCheckedS+ssa.Op(g.random.IntN(4)), g.Get(v), g.Int(g.t, 1)))
		case choice < 5 && g.oneIn(g.caution/2):
			g.check(g.condition())
		case choice < 6:
			g.Call(g.print, g.Resize(ssa.I64, choose(g, g.condition, g.operand)(), false))
		case g.depth > 3:
		case choice < 8:
			g.conditional()
		case choice < 9 && len(g.exits) > 0:
			next := g.NewBlock()
			g.Branch(g.condition(), choose(g, g.exits...), next)
			g.SetBlock(next)
		case choice < 10:
			g.chain()
		default:
			g.loop()
		}
	}
	g.depth--
}

func (g *dense) conditional() {
	then, otherwise, join := g.NewBlock(), g.NewBlock(), g.NewBlock()
	g.Branch(g.condition(), then, otherwise)
	for _, arm := range []ssa.Block{then, otherwise} {
		if g.SetBlock(arm); g.oneIn(3) {
			g.Set(g.variables[0], g.constant())
		} else if arm == then || g.oneIn(2) {
			g.statements(2)
		}
		g.Jump(join)
	}
	g.SetBlock(join)
}

// chain compares one value with a series of constants.
func (g *dense) chain() {
	subject, join := g.variable(), g.NewBlock()
	for range g.random.IntN(6) {
		arm, next := g.NewBlock(), g.NewBlock()
		g.Branch(g.Binary(ssa.OpEq, subject, g.constant()), arm, next)
		g.SetBlock(arm)
		g.Set(choose(g, g.variables...), g.constant())
		g.Jump(join)
		g.SetBlock(next)
	}
	g.Jump(join)
	g.SetBlock(join)
}

func (g *dense) loop() {
	head, body, step, exit := g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock()
	counter, end, shape := choose(g, g.variables...), g.operand(), g.random.IntN(5)
	if !g.oneIn(4) {
		counter = g.Declare(g.t)
		g.Set(counter, choose(g, g.operand(), g.Int(g.t, 0)))
	}
	less, up := choose(g, ssa.OpLessS, ssa.OpLessU, ssa.OpLessU, ssa.OpLessEqU, ssa.OpLessEqS, ssa.OpNe), !g.oneIn(4)
	test := func(op ssa.Op, next ssa.Block) {
		if up {
			g.Branch(g.Binary(op, g.Get(counter), end), next, exit)
		} else {
			g.Branch(g.Binary(op, end, g.Get(counter)), next, exit)
		}
		g.SetBlock(next)
	}
	if shape < 2 {
		test(less, g.NewBlock())
	}
	if shape == 4 && g.oneIn(4) {
		g.Branch(g.condition(), head, body) // a second way into the cycle
	} else {
		g.Jump(head)
	}
	if g.SetBlock(head); shape < 2 {
		g.Jump(body)
		g.SetBlock(body)
	} else {
		test(less, body)
	}
	g.variables, g.exits = append(g.variables, counter), append(g.exits, exit, step)
	if g.oneIn(3) {
		g.sweep(g.Get(counter))
	} else {
		g.statements(4)
	}
	g.variables, g.exits = g.variables[:len(g.variables)-1], g.exits[:len(g.exits)-2]
	g.Jump(step)
	if g.SetBlock(step); shape == 0 {
		test(ssa.OpNe, g.NewBlock())
	}
	op := ssa.OpAddCheckedS + ssa.Op(g.random.IntN(2)) + 2*ssa.Op(bit(!up))
	if g.Set(counter, g.arithmetic(op, g.Get(counter), g.Int(g.t, choose[int64](g, 1, 1, 1, 2, 3)))); shape == 1 {
		test(less, g.NewBlock())
	}
	g.Jump(head)
	g.SetBlock(exit)
}

// sweep writes the body of a loop that fills, copies or sums an array. A run in which the index
// goes outside it is not valid, and is not compared.
func (g *dense) sweep(index ssa.Value) {
	t := choose(g, ssa.I8, ssa.I8, ssa.I16)
	element := func(regions int, stride int64) ssa.Value {
		offset := g.Binary(ssa.OpMul, g.Resize(g.module.Word(), index, false), g.Word(stride*int64(t.Bits()/8)))
		return g.Binary(ssa.OpPtrAdd, choose(g, g.regions[:regions]...), offset)
	}
	value := g.Int(t, choose[int64](g, 0, 1, -1))
	if g.oneIn(2) {
		value = g.Load(t, element(len(g.regions), choose[int64](g, 1, 1, 3)), 0, 0)
	}
	if g.oneIn(3) {
		g.Set(g.variables[1], g.Binary(ssa.OpAdd, g.Get(g.variables[1]), g.Resize(g.t, value, false)))
	} else {
		g.Store(element(g.writable, 1), choose[int64](g, 0, 2), value, 0)
	}
}

// address returns a place for size bytes in one of the first regions.
func (g *dense) address(regions int, size int64) (ssa.Value, int64) {
	region := choose(g, g.regions[:regions]...)
	if g.oneIn(12) {
		region = g.Select(g.condition(), region, choose(g, g.regions[:regions]...))
	}
	if !g.oneIn(3) {
		return region, g.random.Int64N(denseRegion/size/2) * size
	}
	stride := size * choose[int64](g, 1, 2)
	count := 1 + g.random.Int64N(denseRegion/stride)
	index := g.operand()
	if g.oneIn(g.caution / 2) {
		g.check(g.Binary(ssa.OpLessU, index, g.Int(g.t, count)))
	} else {
		index = g.Binary(ssa.OpRemU, index, g.Int(g.t, count))
	}
	offset := g.Binary(ssa.OpMul, g.Resize(g.module.Word(), index, false), g.Word(stride))
	return g.Binary(ssa.OpPtrAdd, region, offset), g.random.Int64N((denseRegion-(count-1)*stride)/size) * size
}

func (g *dense) access() {
	t := choose(g, g.t, g.t, g.t, ssa.I8, ssa.I16, ssa.I32, ssa.I64)
	size := int64(t.Bits() / 8)
	switch choice := g.random.IntN(14); {
	case choice < 4:
		pointer, offset := g.address(len(g.regions), size)
		g.Set(choose(g, g.variables...), g.Resize(g.t, g.Load(t, pointer, offset, 0), g.oneIn(2)))
	case choice < 7:
		pointer, offset := g.address(g.writable, size)
		g.Store(pointer, offset, g.Resize(t, g.operand(), g.oneIn(2)), 0)
	case choice < 10:
		pointer, offset := g.address(g.writable, size)
		g.Store(pointer, offset, g.Binary(ssa.OpAdd, g.Load(t, pointer, offset, 0), g.Resize(t, g.operand(), false)), 0)
	case choice < 12:
		size = choose[int64](g, 2, 4, 8, 16)
		g.CopyBytes(g.Offset(g.address(g.writable, size)), g.Offset(g.address(len(g.regions), size)), g.Word(size), min(size, choose[int64](g, 1, 8)))
	case choice < 13:
		g.FillBytes(g.Offset(g.regions[g.random.IntN(g.writable)], g.random.Int64N(8)), g.Int(ssa.I8, g.random.Int64N(3)), g.Word(g.random.Int64N(24)), 1)
	case g.callee != 0:
		first := 1 + g.random.IntN(2)
		result := g.Call(g.callee, g.operand(), g.operand(), g.operand(), g.regions[0], g.regions[first], g.regions[3-first])
		g.Set(choose(g, g.variables...), result[0])
	}
}

// trace returns all that a call of main shows: its output, and its result or its panic. Any other end makes the run invalid.
func trace(m *ssa.Module, steps int64, args []interp.Value) (text string, valid bool) {
	var out strings.Builder
	machine := interp.New(m, interp.Options{MaxSteps: steps, External: func(_ ssa.Symbol, args []interp.Value) ([]interp.Value, error) {
		fmt.Fprint(&out, args[0].Int64(), " ")
		return nil, nil
	}})
	main, _ := m.Lookup("main")
	results, err := machine.Call(main, args...)
	var stop *interp.Error
	if errors.As(err, &stop) {
		fmt.Fprint(&out, "stop ", stop.Kind, " reason ", stop.Reason, " at ", stop.Stack)
		return out.String(), stop.Kind == interp.Panicked
	}
	return out.String() + fmt.Sprint(results), true
}

func TestDensePrograms(t *testing.T) {
	for group := range *seeds {
		t.Run(fmt.Sprint(group), func(t *testing.T) {
			t.Parallel()
			for seed := 20 * group; seed < 20*(group+1); seed++ {
				checkDenseProgram(t, seed)
			}
		})
	}
}

func checkDenseProgram(t *testing.T, seed uint64) {
	before, number := newDenseModule(seed)
	after, _ := newDenseModule(seed)
	if err := Run(after, Options{Level: levels[seed%8/7], Verify: true}); err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, before)
	}
	random := rand.New(rand.NewPCG(seed, 8))
	for range 24 {
		var args []interp.Value
		for range 3 {
			args = append(args, interp.Int(number, edgeNumber(random, number)))
		}
		if want, valid := trace(before, 4000, args); valid {
			if got, _ := trace(after, 40000, args); got != want {
				t.Fatalf("seed %d: main%v gives\n%s\nand not\n%s\n%s\n%s", seed, args, got, want, before, after)
			}
		}
	}
}
