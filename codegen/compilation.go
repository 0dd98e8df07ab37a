package codegen

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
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

// external returns the symbol for an external, which it adds to the module the first time.
func (c *compilation) external(external mach.External) ssa.Symbol {
	if external.Kind == mach.ExternalThunk && c.plan.HasPanicCodes() {
		external = mach.External{Kind: mach.ExternalThunk}
	}
	if symbol, known := c.made[external]; known {
		return symbol
	}
	m := c.module
	definition := ssa.Definition{Name: external.SymbolName(), Kind: ssa.DataSymbol}
	switch external.Kind {
	case mach.ExternalHelper:
		definition.Kind, definition.Signature = ssa.FunctionSymbol, ssa.Helper(external.Name).Signature(m.Word())
	case mach.ExternalThunk:
		definition.Kind, definition.Signature = ssa.FunctionSymbol, ssa.Signature{Params: []ssa.Param{{Type: ssa.I32}}, NoReturn: true}
	case mach.ExternalFile:
		var name string
		if int(external.File) < len(m.Files) {
			name = m.Files[external.File]
		}
		if c.plan.PanicsNameFunctions() && !strings.Contains(name, "\x00") {
			name = ssa.FileAndFunction(name, "") // the run time reads both
		}
		definition.Data = &ssa.Data{Size: int64(len(name)) + 1, Alignment: 1, Bytes: []byte(name)}
	case mach.ExternalLiteral:
		bytes := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, external.Bits[0]), external.Bits[1])
		definition.Data = &ssa.Data{Size: int64(external.Size), Alignment: int64(external.Size), Bytes: bytes[:external.Size]}
	}
	for external.Kind != mach.ExternalHelper && c.isTaken(definition.Name) {
		definition.Name = fmt.Sprintf("%s.%d", definition.Name, len(m.Symbols))
	}
	symbol := m.Declare(definition)
	if c.made[external] = symbol; int(symbol) == len(c.units) {
		c.units = append(c.units, unit{thunk: external.Kind == mach.ExternalThunk})
	}
	switch {
	case external.Kind != mach.ExternalThunk:
	case c.plan.HasPanicCodes():
		c.buildCodeThunk(symbol)
	default:
		c.buildThunk(symbol, external)
	}
	return symbol
}

func (c *compilation) isTaken(name string) bool {
	_, taken := c.module.Lookup(name)
	return taken
}

// buildThunk writes the function that unpacks the argument of a panic stub.
func (c *compilation) buildThunk(symbol ssa.Symbol, thunk mach.External) {
	file := c.external(mach.External{Kind: mach.ExternalFile, File: thunk.File})
	helper := c.external(mach.External{Kind: mach.ExternalHelper, Name: string(ssa.HelperPanic)})
	b, columnBits := ssa.NewBuilder(c.module, symbol), isel.ColumnBits(&c.backend.Target)
	argument := b.Param(0)
	if shift := c.backend.Target.StubShift; shift > 0 {
		argument = b.Binary(ssa.OpShrU, argument, b.Int(ssa.I32, int64(shift)))
	}
	unpack := func(op ssa.Op, operand int64, high int32) ssa.Value {
		low := b.Binary(op, argument, b.Int(ssa.I32, operand))
		if high == 0 {
			return low
		}
		return b.Binary(ssa.OpAdd, low, b.Int(ssa.I32, int64(high)))
	}
	line, column := unpack(ssa.OpShrU, int64(columnBits), thunk.Line), unpack(ssa.OpAnd, 1<<columnBits-1, thunk.Column)
	b.Call(helper, b.Int(ssa.I32, int64(thunk.Reason)), b.SymbolAddress(file), line, column)
	if !b.Terminated() {
		b.Unreachable()
	}
	c.module.Symbols[symbol].Func = b.Finish()
}
