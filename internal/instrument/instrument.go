// Package instrument adds counters to IR that has not been optimised, so that every back end and
// every build profile counts the same events. The counting itself is Sec, in the library module Module.
package instrument

import (
	"encoding/binary"
	"slices"

	"github.com/secc-lang/secc/internal/descriptor"
	"github.com/secc-lang/secc/internal/profile"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Module is the import path of the library module that an instrumented program needs.
const Module = "internal/profile"

// The helpers of that module, and the empty function of core that runs as the program ends.
const (
	allocateHelper ssa.Helper = "secc.counted_allocate" // (site ptr, size word) ptr
	freeHelper     ssa.Helper = "secc.counted_free"     // (block ptr, size word)
	writeHelper    ssa.Helper = "secc.write_profile"    // (sites ptr, count word, isHeap i1)
	exitHelper     ssa.Helper = "secc.at_exit"
)

// Helpers returns those that a module must define for Apply.
func Helpers(kind platform.Instrumentation) []ssa.Helper {
	switch kind {
	case platform.CountCalls:
		return []ssa.Helper{exitHelper, writeHelper, ssa.HelperCount}
	case platform.CountHeap:
		return []ssa.Helper{exitHelper, writeHelper, allocateHelper, freeHelper}
	}
	return nil
}

// countersBytes is the size of the five counters with which a site starts. Its label follows.
const countersBytes = 40

type instrumenter struct {
	module  *ssa.Module
	isUsers func(file string) bool
	table   ssa.Symbol
	sites   []descriptor.Site
	numbers map[descriptor.Site]int
}

// Apply instruments the functions whose file is the user's.
func Apply(m *ssa.Module, kind platform.Instrumentation, isUsers func(file string) bool) {
	in := &instrumenter{module: m, isUsers: isUsers, numbers: map[descriptor.Site]int{}}
	in.table = m.Declare(ssa.Definition{Name: "profile:sites", Kind: ssa.DataSymbol})
	if kind == platform.CountHeap {
		in.countHeap()
	} else {
		in.countCalls()
	}
	in.defineTable()
	b := ssa.NewBuilder(m, in.helper(exitHelper))
	b.Call(in.helper(writeHelper), b.SymbolAddress(in.table), b.Word(int64(len(in.sites))), b.Bool(kind == platform.CountHeap))
	b.Return()
	b.Finish()
}

func (in *instrumenter) helper(name ssa.Helper) ssa.Symbol {
	symbol, _ := in.module.Lookup(string(name))
	return symbol
}

// isUsersFunction is false for the library, and for the glue that has no source.
func (in *instrumenter) isUsersFunction(f *ssa.Func) bool {
	return f != nil && f.Pos != 0 && in.isUsers(in.module.FileName(f.Positions[f.Pos].File))
}

func (in *instrumenter) siteBytes() int64 { return countersBytes + 2*int64(in.module.WordBytes) }

func (in *instrumenter) number(site descriptor.Site) int64 {
	if _, known := in.numbers[site]; !known {
		in.numbers[site], in.sites = len(in.sites), append(in.sites, site)
	}
	return int64(in.numbers[site])
}

func (in *instrumenter) defineTable() {
	m := in.module
	labels := m.Declare(ssa.Definition{Name: "profile:labels", Kind: ssa.DataSymbol})
	table := &ssa.Data{Size: max(int64(len(in.sites)), 1) * in.siteBytes(), Alignment: 8, Writable: true}
	table.Bytes = make([]byte, table.Size)
	var text []byte
	for i, site := range in.sites {
		label, at := profile.Label(site), int64(i)*in.siteBytes()+countersBytes
		table.Addresses = append(table.Addresses, ssa.Address{Offset: at, Symbol: labels, Addend: int64(len(text))})
		binary.LittleEndian.PutUint32(table.Bytes[at+int64(m.WordBytes):], uint32(len(label)))
		text = append(text, label...)
	}
	m.Symbols[in.table].Data, m.Symbols[labels].Data = table, &ssa.Data{Size: int64(len(text)) + 1, Alignment: 1, Bytes: text}
}

// editor adds instructions before the one in hand.
type editor struct {
	*instrumenter
	f   *ssa.Func
	at  ssa.Instr
	out []ssa.Value
}

// edit calls visit for each instruction that follows the parameters.
func (in *instrumenter) edit(f *ssa.Func, visit func(e *editor, v ssa.Value)) {
	e := &editor{instrumenter: in, f: f}
	for block := range f.Blocks {
		e.out = e.out[:0]
		for _, v := range f.Blocks[block].Instrs {
			e.at = f.Instrs[v]
			if e.at.Op != ssa.OpParam {
				visit(e, v)
			}
			e.out = append(e.out, v)
		}
		f.Blocks[block].Instrs = slices.Clone(e.out)
	}
}

func (e *editor) add(op ssa.Op, t ssa.Type, aux int64, args ...ssa.Value) ssa.Value {
	v := e.f.NewInstr(ssa.Instr{Op: op, Type: t, Aux: aux, Pos: e.at.Pos, Block: e.at.Block}, args...)
	e.out = append(e.out, v)
	return v
}

func (e *editor) address(symbol ssa.Symbol) ssa.Value {
	return e.add(ssa.OpSymbolAddress, ssa.Ptr, int64(symbol))
}

// site returns the address of the counters for a place in the function.
func (e *editor) site(kind descriptor.SiteKind, pos ssa.Pos) ssa.Value {
	position := e.f.Positions[pos]
	number := e.number(descriptor.Site{
		Kind: kind, Function: e.module.Symbols[e.f.Symbol].Name,
		Place: descriptor.Place{File: e.module.FileName(position.File), Line: int(position.Line), Column: int(position.Column)},
	})
	return e.add(ssa.OpPtrAdd, ssa.Ptr, 0, e.address(e.table), e.add(ssa.OpConst, e.module.Word(), number*e.siteBytes()))
}

// countCalls counts each entry, and gives their sites to the calls that the front end has put in loops.
func (in *instrumenter) countCalls() {
	count := int64(in.helper(ssa.HelperCount))
	for _, symbol := range in.module.Symbols {
		f, hasEntered := symbol.Func, false
		if !in.isUsersFunction(f) {
			continue
		}
		in.edit(f, func(e *editor, v ssa.Value) {
			if !hasEntered {
				hasEntered = true
				e.add(ssa.OpCall, ssa.Void, count, e.site(descriptor.CallSite, f.Pos))
			}
			if e.at.Op == ssa.OpCall && e.at.Aux == count {
				f.SetArgs(v, e.site(descriptor.LoopSite, e.at.Pos))
			}
		})
	}
}
