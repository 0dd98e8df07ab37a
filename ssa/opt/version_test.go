package opt

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// newCountedModule writes one loop over narrow counters, whose checks are on sums and multiples of them.
func newCountedModule(seed uint64) (*ssa.Module, ssa.Type) {
	g := &dense{random: rand.New(rand.NewPCG(seed, 9)), caution: 4}
	g.module = ssa.NewModule(choose(g, 4, 8))
	g.module.Files = []string{"counted.sec"}
	g.t = choose(g, ssa.I8, ssa.I8, ssa.I8, ssa.I16, ssa.I32, ssa.I64)
	g.Builder = ssa.NewBuilder(g.module, g.module.Declare(ssa.Definition{Name: "main", Exported: true, Signature: ssa.Signature{
		Params: []ssa.Param{{Type: g.t}, {Type: g.t}, {Type: g.t}}, Results: []ssa.Type{g.t},
	}}))
	g.At(0, 1000, 1)
	g.variables = []ssa.Var{g.Declare(g.t), g.Declare(g.t)}
	sum, counter := g.Declare(g.t), g.variables[0]
	g.Set(sum, g.constant())
	g.Set(counter, choose(g, g.Param(0), g.Int(g.t, 0)))
	g.Set(g.variables[1], g.fixed())
	head, exit := g.NewBlock(), g.NewBlock()
	op, up, place := choose(g, ssa.OpLessS, ssa.OpLessU, ssa.OpLessEqS, ssa.OpLessEqU, ssa.OpNe), !g.oneIn(3), g.random.IntN(3)
	test := func(at int) {
		if at != place {
			return
		}
		a, b, next := g.Get(counter), g.Param(1), g.NewBlock()
		if g.oneIn(6) {
			a, b = g.linear(1), choose(g, b, g.linear(1))
		}
		if !up {
			a, b = b, a
		}
		g.Branch(g.Binary(op, a, b), next, exit)
		g.SetBlock(next)
	}
	g.Jump(head)
	g.SetBlock(head)
	test(0)
	for range 1 + g.random.IntN(2) {
		value, wide := g.linear(2), choose(g, g.t, g.t, ssa.I8, ssa.I64)
		a, b := g.Resize(wide, value, g.oneIn(2)), g.Resize(wide, choose(g, g.Param(2), g.Param(2), g.linear(1)), g.oneIn(2))
		if g.oneIn(4) {
			a, b = b, a
		}
		if !g.oneIn(4) {
			g.check(g.Binary(ssa.OpLessS+ssa.Op(g.random.IntN(4)), a, b))
		}
		g.Set(sum, g.Binary(ssa.OpXor, g.Binary(ssa.OpMul, g.Get(sum), g.Int(g.t, 3)), value))
	}
	test(1)
	g.Set(counter, g.arithmetic(ssa.OpAddCheckedS+ssa.Op(g.random.IntN(2))+2*ssa.Op(bit(!up)), g.Get(counter), g.Int(g.t, choose[int64](g, 1, 1, 1, 2, 3))))
	g.Set(g.variables[1], g.Binary(ssa.OpAdd, g.Get(g.variables[1]), g.Int(g.t, choose[int64](g, 1, -1, 5, -64))))
	test(2)
	g.Jump(head)
	g.SetBlock(exit)
	g.Return(g.Get(sum))
	g.Finish()
	return g.module, g.t
}

func (g *dense) fixed() ssa.Value { return choose(g, g.Param(0), g.Param(2), g.constant()) }

// linear returns a sum of multiples of the counters.
func (g *dense) linear(depth int) ssa.Value {
	if depth == 0 || g.oneIn(4) {
		return g.variable()
	}
	a := g.linear(depth - 1)
	switch g.random.IntN(6) {
	case 0:
		return g.arithmetic(choose(g, ssa.OpMulCheckedS, ssa.OpMulCheckedU), a, g.Int(g.t, choose[int64](g, 2, 3, 100, -2)))
	case 1:
		return g.arithmetic(choose(g, ssa.OpSubCheckedS, ssa.OpSubCheckedU), g.fixed(), a)
	}
	return g.arithmetic(ssa.OpAddCheckedS+ssa.Op(g.random.IntN(4)), a, choose(g, g.fixed(), g.fixed(), g.variable()))
}

func TestVersionedLoopsKeepTheirPanics(t *testing.T) {
	programs, versioned := 10**seeds, uint64(0)
	for seed := range programs {
		before, number := newCountedModule(seed)
		after, _ := newCountedModule(seed)
		if err := Run(after, Options{Level: platform.OptimizeSpeed, Verify: true}); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, before)
		}
		w := worker{f: after.Symbols[0].Func}
		loops := w.needLoops()
		if len(loops.All) < 2 || !slices.ContainsFunc(loops.Order, func(b ssa.Block) bool { return loops.Of(b) != nil && w.f.Blocks[b].Cold }) {
			continue
		}
		versioned++
		random := rand.New(rand.NewPCG(seed, 10))
		for range 60 {
			start := edgeNumber(random, number)
			args := []interp.Value{
				interp.Int(number, start), interp.Int(number, start+random.Int64N(41)-20),
				interp.Int(number, edgeNumber(random, number)+random.Int64N(3)*random.Int64N(20)),
			}
			if want, valid := trace(before, 3000, args); valid {
				if got, _ := trace(after, 30000, args); got != want {
					t.Fatalf("seed %d: main%v gives\n%s\nand not\n%s\n%s\n%s", seed, args, got, want, before, after)
				}
			}
		}
	}
	if 3*versioned < programs {
		t.Errorf("only %d of %d loops have two versions", versioned, programs)
	}
}
