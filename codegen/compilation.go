package codegen

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// compilation is one call of Compile. It goes in rounds, as compiled code may call for helpers and
// thunks that its SSA did not name. Workers only read the module's symbols; between rounds, what
// they asked for is added in the order of symbols, so that no number depends on timing.
type compilation struct {
	module  *ssa.Module
	plan    *platform.Plan
	backend *backend.Backend
	options Options
	legal   *legalize.Program
	key     memo.Key // of the plan, if results are reused

	units   []unit       // by symbol
	found   []ssa.Symbol // reached, and not yet compiled
	made    map[mach.External]ssa.Symbol
	workers []*worker
}

type unit struct {
	code      emit.Output
	externals []mach.External
	made      []ssa.Symbol // for each of externals that the code refers to
	reached   bool
	thunk     bool
	err       error
}

func (c *compilation) compileReached() error {
	c.units, c.made = make([]unit, len(c.module.Symbols)), map[mach.External]ssa.Symbol{}
	c.workers = make([]*worker, max(c.options.Workers, 1))
	for symbol := range c.module.Symbols {
		if definition := &c.module.Symbols[symbol]; definition.Exported && (definition.Func != nil || definition.Data != nil) {
			c.reach(ssa.Symbol(symbol))
		}
	}
	for len(c.found) > 0 {
		round := c.closeOverReferences()
		c.compileAll(round)
		slices.Sort(round)
		for _, symbol := range round {
			if err := c.units[symbol].err; err != nil {
				return err
			}
			c.resolveReferences(symbol)
		}
	}
	return nil
}

func (c *compilation) reach(symbol ssa.Symbol) {
	if !c.units[symbol].reached {
		c.units[symbol].reached, c.found = true, append(c.found, symbol)
	}
}

// closeOverReferences reaches all that the symbols found so far lead to, and returns the functions.
func (c *compilation) closeOverReferences() (functions []ssa.Symbol) {
	for next := 0; next < len(c.found); next++ {
		definition := &c.module.Symbols[c.found[next]]
		if definition.Data != nil {
			for _, address := range definition.Data.Addresses {
				c.reach(address.Symbol)
			}
		}
		if f := definition.Func; f != nil {
			functions = append(functions, c.found[next])
			for _, block := range f.Blocks {
				for _, v := range block.Instrs {
					if instr := &f.Instrs[v]; instr.Op == ssa.OpCall || instr.Op == ssa.OpSymbolAddress {
						c.reach(ssa.Symbol(instr.Aux))
					}
				}
			}
		}
	}
	c.found = c.found[:0]
	return functions
}

// compileAll starts with the largest functions, so that the workers finish together.
func (c *compilation) compileAll(functions []ssa.Symbol) {
	size := func(symbol ssa.Symbol) int { return len(c.module.Symbols[symbol].Func.Instrs) }
	slices.SortFunc(functions, func(a, b ssa.Symbol) int { return cmp.Compare(size(b), size(a)) })
	var next atomic.Int32
	var group sync.WaitGroup
	for i := range min(len(c.workers), len(functions)) {
		group.Go(func() {
			for index := int(next.Add(1)) - 1; index < len(functions); index = int(next.Add(1)) - 1 {
				if c.workers[i] == nil {
					c.workers[i] = c.newWorker()
				}
				if err := c.workers[i].reusing(functions[index]); err != nil {
					c.units[functions[index]].err, c.workers[i] = err, nil
				}
			}
		})
	}
	group.Wait()
}

// resolveReferences reaches what a function's code refers to.
func (c *compilation) resolveReferences(symbol ssa.Symbol) {
	externals, relocations := c.units[symbol].externals, c.units[symbol].code.Relocations
	made := make([]ssa.Symbol, len(externals))
	for _, relocation := range relocations {
		switch ref := mach.Ref(relocation.Symbol); {
		case relocation.Symbol == obj.NoSymbol:
		case ref.Kind() == mach.RefSymbol:
			c.reach(ssa.Symbol(ref.Index()))
		case ref.Kind() == mach.RefExternal:
			made[ref.Index()] = c.external(externals[ref.Index()])
			c.reach(made[ref.Index()])
		}
	}
	c.units[symbol].made = made
}
