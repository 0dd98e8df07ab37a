package opt

import (
	"slices"
	"strings"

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
	search := componentSearch{graph: g, number: make([]int32, n), lowest: make([]int32, n)}
	for i := range n {
		g.referrer[i], g.groupOf[i] = noReferrer, -1
	}
	for i := range m.Symbols {
		if isRoot(&m.Symbols[i]) {
			g.referrer[i] = manyReferrers
			search.from(ssa.Symbol(i))
		}
	}
	for i := range m.Symbols {
		if g.groupOf[i] < 0 {
			m.Symbols[i].Func, m.Symbols[i].Data = nil, nil
		}
	}
	return g
}

func (g *symbolGraph) scan(symbol ssa.Symbol) {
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
		return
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
		if work = work[:len(work)-1]; !reached[symbol] {
			reached[symbol], work = true, append(work, g.mentions[symbol]...)
		}
	}
	return reached
}

// componentSearch is Tarjan's algorithm, with an explicit stack.
type componentSearch struct {
	graph          *symbolGraph
	number, lowest []int32
	count          int32
	finished       []ssa.Symbol // not yet in a group, in postorder
}

func (s *componentSearch) from(root ssa.Symbol) {
	type frame struct {
		symbol         ssa.Symbol
		next, finished int
	}
	var stack []frame
	g := s.graph
	enter := func(symbol ssa.Symbol) {
		s.count++
		s.number[symbol], s.lowest[symbol] = s.count, s.count
		g.scan(symbol)
		stack = append(stack, frame{symbol: symbol, finished: len(s.finished)})
	}
	if s.number[root] == 0 {
		enter(root)
	}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		symbol := top.symbol
		if top.next < len(g.mentions[symbol]) {
			other := g.mentions[symbol][top.next]
			if s.number[other] == 0 {
				enter(other)
				continue
			}
			if g.groupOf[other] < 0 {
				s.lowest[symbol] = min(s.lowest[symbol], s.lowest[other])
			}
			top.next++
			continue
		}
		s.finished = append(s.finished, symbol)
		if s.lowest[symbol] == s.number[symbol] {
			g.addGroup(slices.Clone(s.finished[top.finished:]))
			s.finished = s.finished[:top.finished]
		}
		stack = stack[:len(stack)-1]
	}
}

// addGroup puts the transparent functions of a cycle first, so that the others can inline them.
func (g *symbolGraph) addGroup(members []ssa.Symbol) {
	rank := func(symbol ssa.Symbol) int {
		if f := g.module.Symbols[symbol].Func; f != nil && f.Inlining == ssa.InlineTransparent {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(members, func(a, b ssa.Symbol) int { return rank(a) - rank(b) })
	for _, symbol := range members {
		g.groupOf[symbol] = int32(len(g.groups))
	}
	g.groups = append(g.groups, members)
}
