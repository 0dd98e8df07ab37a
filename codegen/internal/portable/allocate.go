package portable

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// This is register allocation for a machine with any number of registers. In SSA, a value's
// definition dominates all the places where it is live, so one walk down the dominator tree can hand
// out locals: a definition may take any that no live value holds. Values that meet in phis form a
// web, and ask for the same local, which saves the move. Webs draw from pools of their own, so that
// a short-lived value does not take the local of a loop's variable just before its next turn.

type pool struct {
	of     ssa.Type
	forWeb bool
}

type allocator struct {
	*translator
	liveIn, liveOut [][]ssa.Value // by block
	webs            []ssa.Value   // by value: its parent in a union-find forest; 0 outside any web
	preferred       []Local       // by the root of a web
	pools           map[pool][]Local
	holder          []ssa.Value // by local: the live value in it, or 0
	remaining       []int32     // by value: the uses in this block that are still to come, and one if it is live out
}

func (t *translator) shareLocals() {
	values := len(t.source.Instrs)
	a := &allocator{
		translator: t, webs: make([]ssa.Value, values), preferred: slices.Repeat([]Local{Discarded}, values),
		pools: map[pool][]Local{}, holder: make([]ssa.Value, len(t.f.Locals)), remaining: make([]int32, values),
	}
	a.findLiveness()
	for _, block := range t.dominators.Preorder {
		a.allocateBlock(block)
	}
}

// findLiveness walks back from the uses of each value to its definition, and also joins the webs.
func (a *allocator) findLiveness() {
	f := a.source
	type use struct {
		block ssa.Block
		atEnd bool
	}
	distant := make([][]use, len(f.Instrs))
	for _, block := range a.order {
		for _, v := range f.Blocks[block].Instrs {
			for i, arg := range f.Args(v) {
				switch {
				case !a.needed[v] || !a.needsLocal(arg):
				case f.Instrs[v].Op == ssa.OpPhi:
					distant[arg] = append(distant[arg], use{f.Blocks[block].Preds[i], true})
					a.join(v, arg)
				case f.Instrs[arg].Block != block:
					distant[arg] = append(distant[arg], use{block, false})
				}
			}
		}
	}
	a.liveIn, a.liveOut = make([][]ssa.Value, len(f.Blocks)), make([][]ssa.Value, len(f.Blocks))
	for v := range ssa.Value(len(f.Instrs)) {
		for pending := distant[v]; len(pending) > 0; {
			at := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if at.atEnd {
				addLast(&a.liveOut[at.block], v)
			}
			if at.block != f.Instrs[v].Block && addLast(&a.liveIn[at.block], v) {
				for _, pred := range f.Blocks[at.block].Preds {
					pending = append(pending, use{pred, true})
				}
			}
		}
	}
}

// addLast appends v, and reports whether it was new. Values come in order, so it can only be the last.
func addLast(list *[]ssa.Value, v ssa.Value) bool {
	if len(*list) > 0 && (*list)[len(*list)-1] == v {
		return false
	}
	*list = append(*list, v)
	return true
}

func (a *allocator) root(v ssa.Value) ssa.Value {
	if a.webs[v] == 0 {
		a.webs[v] = v
	}
	for a.webs[v] != v {
		a.webs[v] = a.webs[a.webs[v]]
		v = a.webs[v]
	}
	return v
}

func (a *allocator) join(x, y ssa.Value) {
	x, y = a.root(x), a.root(y)
	a.webs[x] = y
}

func (a *allocator) allocateBlock(block ssa.Block) {
	f := a.source
	instrs := f.Blocks[block].Instrs
	body := instrs[len(analysis.Phis(f, block)):]
	for _, v := range a.liveIn[block] {
		a.holder[a.locals[v]] = v
	}
	for _, v := range a.liveOut[block] {
		a.remaining[v]++
	}
	for _, v := range body {
		for _, arg := range f.Args(v) {
			if a.needed[v] && a.needsLocal(arg) {
				a.remaining[arg]++
			}
		}
	}
	for _, v := range instrs {
		if a.needed[v] && f.Instrs[v].Op != ssa.OpPhi {
			a.release(f.Args(v))
		}
		if a.needsLocal(v) {
			a.define(v)
		}
	}
	a.release(a.liveOut[block])
}

func (a *allocator) release(values []ssa.Value) {
	for _, v := range values {
		if !a.needsLocal(v) {
			continue
		}
		a.remaining[v]--
		if a.remaining[v] == 0 {
			a.holder[a.locals[v]] = 0
		}
	}
}

// define gives v its local. Parameters have theirs, which are in no pool, as one may be read late.
func (a *allocator) define(v ssa.Value) {
	web := ssa.Value(0)
	if a.webs[v] != 0 {
		web = a.root(v)
	}
	switch wanted := a.preferred[web]; {
	case a.locals[v] != Discarded:
	case wanted != Discarded && a.holder[wanted] == 0:
		a.locals[v] = wanted
	default:
		a.locals[v] = a.freeLocal(pool{a.source.Instrs[v].Type, web != 0})
	}
	a.holder[a.locals[v]] = v
	if web != 0 && a.preferred[web] == Discarded {
		a.preferred[web] = a.locals[v]
	}
}

// searchedLocals bounds the search of a pool, which keeps the pass linear where very many values are live.
const searchedLocals = 128

func (a *allocator) freeLocal(from pool) Local {
	locals := a.pools[from]
	for _, local := range locals[max(len(locals)-searchedLocals, 0):] {
		if a.holder[local] == 0 {
			return local
		}
	}
	local := a.newLocal(from.of)
	a.pools[from], a.holder = append(locals, local), append(a.holder, 0)
	return local
}
