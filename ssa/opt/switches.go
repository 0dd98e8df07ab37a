package opt

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// minSwitchCases is the shortest chain of comparisons that becomes a switch.
const minSwitchCases = 4

// link is a block that ends by comparing a value with a constant.
type link struct {
	block, ifEqual, otherwise ssa.Block
	subject                   ssa.Value
	value                     int64
}

func (w *worker) linkAt(block ssa.Block) (link, bool) {
	if len(w.succs(block)) != 2 || w.op(w.f.Terminator(block)) != ssa.OpBranch {
		return link{}, false
	}
	condition, succs := w.arg(w.f.Terminator(block), 0), w.succs(block)
	if x, n, ok := w.withConstant(condition, ssa.OpEq); ok {
		return link{block, succs[0], succs[1], x, n}, isNarrow(w.typeOf(x))
	}
	x, n, ok := w.withConstant(condition, ssa.OpNe)
	return link{block, succs[1], succs[0], x, n}, ok && isNarrow(w.typeOf(x))
}

// formSwitches turns chains of comparisons of one value with constants into switches.
func formSwitches(w *worker) bool {
	order := w.needDominators().Order
	if len(order) <= minSwitchCases {
		return false
	}
	uses, changed := w.countUses(), false
	var chain []link
	for _, block := range order {
		chain = chain[:0]
		for next, ok := w.linkAt(block); ok; next, ok = w.linkAt(next.otherwise) {
			if instrs := w.f.Blocks[next.block].Instrs; len(chain) > 0 && (next.subject != chain[0].subject || len(w.preds(next.block)) != 1 ||
				len(instrs) > 2 || len(instrs) == 2 && (instrs[0] != w.arg(instrs[1], 0) || uses[instrs[0]] != 1)) {
				break
			}
			chain = append(chain, next)
		}
		if len(chain) >= minSwitchCases {
			w.formSwitch(chain)
			changed = true
		}
	}
	return changed
}

// formSwitch leaves each link as an empty block on its own edge, so no phi has to change.
func (w *worker) formSwitch(chain []link) {
	f, head, last := w.f, chain[0].block, chain[len(chain)-1]
	first, fallback := analysis.SplitEdge(f, head, chain[0].ifEqual), analysis.SplitEdge(f, last.block, last.otherwise)
	arms := []ssa.Block{first}
	for _, l := range chain[1:] {
		arms = append(arms, l.block)
		f.Blocks[l.block].Succs = append(w.succs(l.block)[:0], l.ifEqual)
		w.rewrite(f.Terminator(l.block), ssa.OpJump)
		f.Blocks[l.block].Preds = nil
	}
	cases := make([]ssa.Case, len(chain))
	for i, l := range chain {
		cases[i] = ssa.Case{Value: l.value, Successor: int32(i)}
	}
	slices.SortStableFunc(cases, func(a, b ssa.Case) int { return cmp.Compare(a.Value, b.Value) })
	cases = slices.CompactFunc(cases, func(a, b ssa.Case) bool { return a.Value == b.Value })
	f.Blocks[head].Succs, f.Blocks[first].Preds, f.Blocks[fallback].Preds = nil, nil, nil
	f.AddEdge(head, fallback)
	for i := range cases {
		f.AddEdge(head, arms[cases[i].Successor])
		cases[i].Successor = int32(i + 1)
	}
	terminator := f.Terminator(head)
	w.rewrite(terminator, ssa.OpSwitch, last.subject)
	f.Instrs[terminator].Aux = appendIndex(&f.Switches, cases)
	w.edgesChanged()
}
