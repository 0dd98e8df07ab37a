package instrument

import (
	"slices"

	"github.com/secc-lang/secc/internal/descriptor"
	"github.com/secc-lang/secc/ssa"
)

// The library does the allocating, but a reader wants to see their own line. So the user's code
// notes its place in a static before each call that can allocate, and a block is charged to the
// latest note. A function puts the old note back as it returns, since the library may have called it.

func (in *instrumenter) countHeap() {
	m := in.module
	in.number(descriptor.Site{Kind: descriptor.HeapSite, Function: "(run time)"})
	current := m.Declare(ssa.Definition{Name: "profile:site", Kind: ssa.DataSymbol, Data: &ssa.Data{
		Size: int64(m.WordBytes), Alignment: int64(m.WordBytes), Writable: true, Addresses: []ssa.Address{{Symbol: in.table}},
	}})
	allocates, allocate, free := in.findAllocators(), in.helper(allocateHelper), in.helper(freeHelper)
	for symbol := range ssa.Symbol(len(m.Symbols)) {
		f := m.Symbols[symbol].Func
		if in.isUsersFunction(f) {
			in.noteSites(f, current, allocates)
		}
		if f == nil || symbol == allocate || symbol == free {
			continue
		}
		in.edit(f, func(e *editor, v ssa.Value) {
			switch e.at.Op {
			case ssa.OpHeapAlloc:
				f.SetArgs(v, e.add(ssa.OpLoad, ssa.Ptr, 0, e.address(current)), f.Arg(v, 0))
				f.Instrs[v].Op, f.Instrs[v].Aux = ssa.OpCall, int64(allocate)
			case ssa.OpHeapFree:
				f.Instrs[v].Op, f.Instrs[v].Aux = ssa.OpCall, int64(free)
			}
		})
	}
}

// mayAllocate takes the worst of a call whose target is not known.
func mayAllocate(instr ssa.Instr, allocates []bool) bool {
	return instr.Op == ssa.OpHeapAlloc || instr.Op.IsCall() && (instr.Op != ssa.OpCall || allocates[instr.Aux])
}

// findAllocators marks the functions that are not the user's, and can allocate without calling one that is.
func (in *instrumenter) findAllocators() []bool {
	symbols := in.module.Symbols
	allocates, callers := make([]bool, len(symbols)), make([][]ssa.Symbol, len(symbols))
	var found []ssa.Symbol
	for _, symbol := range symbols {
		f := symbol.Func
		if f == nil || in.isUsersFunction(f) {
			continue
		}
		for _, instr := range f.Instrs {
			if instr.Op == ssa.OpCall {
				callers[instr.Aux] = append(callers[instr.Aux], f.Symbol)
			} else if mayAllocate(instr, allocates) {
				found = append(found, f.Symbol)
			}
		}
	}
	for ; len(found) > 0; found = found[1:] {
		if symbol := found[0]; !allocates[symbol] {
			allocates[symbol], found = true, append(found, callers[symbol]...)
		}
	}
	return allocates
}

func (in *instrumenter) noteSites(f *ssa.Func, current ssa.Symbol, allocates []bool) {
	if !slices.ContainsFunc(f.Instrs, func(instr ssa.Instr) bool { return mayAllocate(instr, allocates) }) {
		return
	}
	var callers ssa.Value
	in.edit(f, func(e *editor, _ ssa.Value) {
		if callers == 0 {
			callers = e.add(ssa.OpLoad, ssa.Ptr, 0, e.address(current))
		}
		switch {
		case e.at.Op == ssa.OpReturn:
			e.add(ssa.OpStore, ssa.Void, 0, e.address(current), callers)
		case mayAllocate(e.at, allocates):
			e.add(ssa.OpStore, ssa.Void, 0, e.address(current), e.site(descriptor.HeapSite, e.at.Pos))
		}
	})
}
