package ssa_test

import (
	"math/rand/v2"
	"testing"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

func newBuilder() *ssa.Builder {
	m := ssa.NewModule(8)
	signature := ssa.Signature{Params: []ssa.Param{{Type: ssa.I64}}, Results: []ssa.Type{ssa.I64}}
	return ssa.NewBuilder(m, m.Declare(ssa.Definition{Name: "f", Signature: signature}))
}

func finishAndRun(t *testing.T, b *ssa.Builder, argument int64) int64 {
	t.Helper()
	b.Finish()
	if err := ssa.Verify(b.Module); err != nil {
		t.Fatal(err)
	}
	results, err := interp.New(b.Module, interp.Options{}).Call(0, interp.Int(ssa.I64, argument))
	if err != nil {
		t.Fatal(err)
	}
	return results[0].Int64()
}

// buildTangle writes a random graph of blocks, irreducible and partly unreachable, each in two
// sittings. Variable 0 counts down the steps.
func buildTangle(b *ssa.Builder, seed uint64, get func(int) ssa.Value, set func(int, ssa.Value)) {
	random := rand.New(rand.NewPCG(seed, 0))
	blocks, exit := make([]ssa.Block, 2+random.IntN(20)), b.NewBlock()
	for i := range blocks {
		blocks[i] = b.NewBlock()
	}
	anyBlock := func() ssa.Block { return blocks[random.IntN(len(blocks))] }
	for i := range tangleVariables {
		set(i, b.Word(int64(100+i)))
	}
	b.Jump(blocks[0])
	for sitting := range 2 {
		for _, block := range blocks {
			b.SetBlock(block)
			for range random.IntN(3) {
				value := get(random.IntN(tangleVariables))
				if random.IntN(3) > 0 {
					value = b.Binary(ssa.OpAdd, b.Binary(ssa.OpMul, value, b.Word(3)), get(random.IntN(tangleVariables)))
				}
				set(1+random.IntN(tangleVariables-1), value)
			}
			if sitting == 1 {
				next := b.NewBlock()
				set(0, b.Binary(ssa.OpSub, get(0), b.Word(1)))
				b.Branch(b.Binary(ssa.OpEq, get(0), b.Word(0)), exit, next)
				b.SetBlock(next)
				b.Switch(b.Binary(ssa.OpRemU, get(0), b.Word(3)), anyBlock(), []ssa.Arm{{Value: 2, Target: anyBlock()}, {Value: 1, Target: anyBlock()}}[:random.IntN(3)])
				set(1, b.Word(0))
				b.Jump(anyBlock())
			}
		}
	}
	b.SetBlock(exit)
	sum := b.Word(0)
	for i := range tangleVariables {
		sum = b.Binary(ssa.OpAdd, b.Binary(ssa.OpMul, sum, b.Word(31)), get(i))
	}
	b.Return(sum)
}

const tangleVariables = 6

func TestVariablesActLikeMemory(t *testing.T) {
	for seed := range uint64(400) {
		b := newBuilder()
		for range tangleVariables {
			b.Declare(ssa.I64)
		}
		buildTangle(b, seed, func(i int) ssa.Value { return b.Get(ssa.Var(i)) }, func(i int, v ssa.Value) { b.Set(ssa.Var(i), v) })
		got := finishAndRun(t, b, 0)

		b = newBuilder()
		frame := b.SlotAddress(b.NewSlot(8*tangleVariables, 8))
		buildTangle(b, seed, func(i int) ssa.Value { return b.Load(ssa.I64, frame, int64(8*i), 0) },
			func(i int, v ssa.Value) { b.Store(frame, int64(8*i), v, 0) })
		if want := finishAndRun(t, b, 0); got != want {
			t.Fatalf("seed %d: got %d, want %d", seed, got, want)
		}
	}
}

// Each of many variables lives to the end of a long function with many ways to one exit, which
// would take quadratic time or space if variables were followed block by block.
func TestLongFunction(t *testing.T) {
	const count = 30000
	b := newBuilder()
	exit, variables := b.NewBlock(), make([]ssa.Var, count)
	for i := range variables {
		then, join, next := b.NewBlock(), b.NewBlock(), b.NewBlock()
		variables[i] = b.Declare(ssa.I64)
		b.Set(variables[i], b.Word(0))
		b.Branch(b.Binary(ssa.OpLessS, b.Word(int64(i)), b.Param(0)), then, join)
		b.SetBlock(then)
		b.Set(variables[i], b.Word(2))
		b.Jump(join)
		b.SetBlock(join)
		b.Branch(b.Bool(false), exit, next)
		b.SetBlock(next)
	}
	sum := b.Word(0)
	for _, v := range variables {
		sum = b.Binary(ssa.OpAdd, sum, b.Get(v))
	}
	b.Return(sum)
	b.SetBlock(exit)
	b.Return(b.Get(b.Declare(ssa.I64)))
	if got := finishAndRun(t, b, 1000); got != 2000 {
		t.Errorf("got %d", got)
	}
}
