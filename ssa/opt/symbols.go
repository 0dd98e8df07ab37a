package opt

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/cycles"
	"github.com/secc-lang/secc/ssa"
)

// helperPrefix starts the name of every ssa.Helper. Back ends call those unannounced.
const helperPrefix = "secc."

const (
	noReferrer    ssa.Symbol = -1
	manyReferrers ssa.Symbol = -2
)

// symbolGraph says which symbols mention which. It holds only those that the roots reach.
type symbolGraph struct {
	module   *ssa.Module
	mentions [][]ssa.Symbol
	// referrer is the symbol that holds the only mention of each, or one of the two constants above.
	referrer []ssa.Symbol
	// groups are the strongly connected components, each after those that it mentions.
	groups  [][]ssa.Symbol
	groupOf []int32
}

func isRoot(definition *ssa.Definition) bool {
	return definition.Exported || strings.HasPrefix(definition.Name, helperPrefix)
}

// pruneSymbols undefines the symbols that no root reaches, and returns the graph of the rest.
func pruneSymbols(m *ssa.Module) *symbolGraph {
	n := len(m.Symbols)
	g := &symbolGraph{module: m, mentions: make([][]ssa.Symbol, n), referrer: make([]ssa.Symbol, n), groupOf: make([]int32, n)}
	marks := make([]cycles.Mark, n)
	search := cycles.Search[ssa.Symbol]{Mark: func(s ssa.Symbol) *cycles.Mark { return &marks[s] }, Successors: g.scan, Found: g.addGroup}
	for i := range n {
		g.referrer[i], g.groupOf[i] = noReferrer, -1
	}
	for i := range m.Symbols {
		if isRoot(&m.Symbols[i]) {
			g.referrer[i] = manyReferrers
			search.From(ssa.Symbol(i))
		}
	}
	for i := range m.Symbols {
		if g.groupOf[i] < 0 {
			m.Symbols[i].Func, m.Symbols[i].Data = nil, nil
		}
	}
	return g
}

// scan records and returns what a symbol mentions.
func (g *symbolGraph) scan(symbol ssa.Symbol) []ssa.Symbol {
	mention := func(other ssa.Symbol) {
		g.mentions[symbol] = append(g.mentions[symbol], other)
		if g.referrer[other] == noReferrer {
			g.referrer[other] = symbol
		} else {
			g.referrer[other] = manyReferrers
		}
	}
	definition := &g.module.Symbols[symbol]
	if definition.Data != nil {
		for _, address := range definition.Data.Addresses {
			mention(address.Symbol)
		}
	}
	f := definition.Func
	if f == nil {
		return g.mentions[symbol]
	}
	for i := range f.Blocks {
		for _, v := range f.Blocks[i].Instrs {
			switch instr := &f.Instrs[v]; instr.Op {
			case ssa.OpCall, ssa.OpSymbolAddress, ssa.OpMakeClosure:
				mention(ssa.Symbol(instr.Aux))
			case ssa.OpHeapAlloc, ssa.OpHeapFree:
				helper, _ := g.module.Lookup(string(heapHelper(instr.Op)))
				mention(helper)
			}
		}
	}
	return g.mentions[symbol]
}

// reachedFrom marks what some helpers mention, directly or not, and the helpers themselves.
func (g *symbolGraph) reachedFrom(helpers ...ssa.Helper) []bool {
	reached := make([]bool, len(g.mentions))
	var work []ssa.Symbol
	for _, helper := range helpers {
		if symbol, known := g.module.Lookup(string(helper)); known {
			work = append(work, symbol)
		}
	}
	for len(work) > 0 {
		symbol := work[len(work)-1]
		work = work[:len(work)-1]
		if !reached[symbol] {
			reached[symbol], work = true, append(work, g.mentions[symbol]...)
		}
	}
	return reached
}

// addGroup puts the transparent functions of a cycle first, so that the others can inline them.
func (g *symbolGraph) addGroup(members []ssa.Symbol) {
	rank := func(symbol ssa.Symbol) int {
		if f := g.module.Symbols[symbol].Func; f != nil && f.Inlining == ssa.InlineTransparent {
			return 0
		}
		return 1
	}
	members = slices.Clone(members)
	slices.SortStableFunc(members, func(a, b ssa.Symbol) int { return rank(a) - rank(b) })
	for _, symbol := range members {
		g.groupOf[symbol] = int32(len(g.groups))
	}
	g.groups = append(g.groups, members)
}

// isRecursive reports whether a function may come to call itself.
func (g *symbolGraph) isRecursive(symbol ssa.Symbol) bool {
	for _, other := range g.mentions[symbol] {
		if g.groupOf[other] == g.groupOf[symbol] {
			return true
		}
	}
	return false
}
