package codegen

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/ssa"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first random program")
	seedCount = flag.Uint64("seeds", 10, "how many random programs to run on each target")
)

// starve takes away the registers that no convention needs, so that the allocator must split and spill.
func starve(b *backend.Backend) {
	const spared = 5
	needed := b.Target.Callee.Set()
	for i := range b.Target.Conventions {
		convention := &b.Target.Conventions[i]
		for _, list := range []*[mach.ClassCount][]mach.Phys{&convention.Arguments, &convention.Results} {
			list[mach.Float] = list[mach.Float][:min(len(list[mach.Float]), 2)]
			list[mach.Integer] = list[mach.Integer][:min(len(list[mach.Integer]), 3)]
			needed |= mach.SetOf(list[mach.Integer]...) | mach.SetOf(list[mach.Float]...)
		}
	}
	for class, registers := range b.Target.Allocatable {
		if len(registers) == 0 {
			continue
		}
		kept := needed | mach.SetOf(registers[:spared]...) | mach.SetOf(registers[len(registers)-2:]...)
		b.Target.Allocatable[class] = slices.DeleteFunc(slices.Clone(registers), func(p mach.Phys) bool { return !kept.Has(p) })
	}
}

func TestRandomPrograms(t *testing.T) {
	forEachProcessor(t, otherProcessors, func(t *testing.T, m machine) {
		starved, optimizing := m, m
		starved.adjust, optimizing.optimize = starve, true
		for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
			if m.processor != "" && seed%3 != 0 {
				continue
			}
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				config := irtest.Config{WordBytes: m.wordBytes(), Statements: 20 + int(seed%5)*20}
				if seed%7 == 6 {
					config.Widest, config.Statements = ssa.I256, 20
					config.Exclude = func(op ssa.Op, t ssa.Type) bool {
						return t > ssa.I64 && t.IsInteger() && (op >= ssa.OpDivS && op <= ssa.OpRemU || op >= ssa.OpIntToFloatS && op <= ssa.OpFloatToIntU)
					}
				}
				c := irtest.Generate(t, seed, config)
				m.check(t, c, []string{allSubsets[seed%7], "all"})
				starved.optimize, starved.small, optimizing.small = seed%2 == 0, seed%3 == 0, seed%4 == 1
				starved.check(t, c, []string{"all"})
				if !starved.optimize {
					optimizing.check(t, c, []string{"all"})
				}
			})
		}
	})
}

func TestWorkersDoNotChangeTheBytes(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		c := irtest.Generate(t, 1, irtest.Config{WordBytes: m.wordBytes()})
		for _, passes := range noneAndAll {
			var listing bytes.Buffer
			alone := testtool.Must(obj.Write(m.compile(t, m.withDriver(t, c), passes, Options{Workers: 1})))(t)
			together := testtool.Must(obj.Write(m.compile(t, m.withDriver(t, c), passes, Options{Workers: 8, Verify: true, Listing: &listing})))(t)
			if !bytes.Equal(alone, together) {
				t.Errorf("with %s, the objects of 1 and 8 workers differ", passes)
			}
		}
	})
}

// BenchmarkCompile reports the time for each SSA instruction.
func BenchmarkCompile(b *testing.B) {
	m := machine{platform: "linux-amd64", word: ssa.I64}
	c := irtest.Generate(b, 3, irtest.Config{Statements: 100})
	for _, passes := range noneAndAll {
		b.Run(passes, func(b *testing.B) {
			plan, instrs := m.plan(b, passes), 0
			target := testtool.Must(backendFor(plan))(b)
			shared := &compilation{plan: plan, backend: target}
			var w *worker
			for b.Loop() {
				b.StopTimer()
				shared.module = c.Module(b)
				shared.legal = testtool.Must(legalize.Prepare(shared.module, &target.Legal))(b)
				shared.units = make([]unit, len(shared.module.Symbols))
				if w == nil {
					w = shared.newWorker()
				}
				b.StartTimer()
				for symbol, definition := range shared.module.Symbols {
					if definition.Func != nil {
						instrs += len(definition.Func.Instrs)
						if err := w.compile(ssa.Symbol(symbol)); err != nil {
							b.Fatal(err)
						}
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(instrs), "ns/instr")
		})
	}
}
