package legalize

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

func (l *legalizer) removeUnreached() {
	f := l.f
	isReached := func(block ssa.Block) bool { return l.reached[block] }
	for i := range f.Blocks {
		block := &f.Blocks[i]
		if !l.reached[i] {
			for _, v := range block.Instrs {
				f.Instrs[v].Op = ssa.OpInvalid
			}
			*block = ssa.BasicBlock{}
		}
		analysis.FilterPreds(f, ssa.Block(i), isReached)
	}
	f.Layout = slices.DeleteFunc(f.Layout, func(block ssa.Block) bool { return !isReached(block) })
}

// removeDeadCode removes what has no effect and no use, as the high half of a value often has not.
func (l *legalizer) removeDeadCode() {
	f := l.f
	for _, block := range l.order {
		for _, v := range f.Blocks[block].Instrs {
			if f.Instrs[v].HasEffect() || f.Instrs[v].Op == ssa.OpParam {
				l.markLive(v)
			}
		}
	}
	for _, l.block = range l.order {
		for _, v := range f.Blocks[l.block].Instrs {
			if f.Instrs[v].Op == ssa.OpDebugValue {
				l.values[v].live = true
				if arg := f.Arg(v, 0); f.Instrs[arg].Op == ssa.OpConst {
					l.values[arg].live = true
				}
			}
		}
	}
	for _, l.block = range l.order {
		l.out = l.out[:0]
		for _, v := range f.Blocks[l.block].Instrs {
			if !l.values[v].live {
				f.Instrs[v].Op = ssa.OpInvalid
				continue
			}
			if f.Instrs[v].Op == ssa.OpDebugValue && !l.values[f.Arg(v, 0)].live {
				l.pos = f.Instrs[v].Pos
				f.SetArgs(v, l.undefined(l.typeOf(f.Arg(v, 0))))
			}
			l.out = append(l.out, v)
		}
		f.Blocks[l.block].Instrs = append(f.Blocks[l.block].Instrs[:0], l.out...)
	}
}

func (l *legalizer) markLive(root ssa.Value) {
	l.values[root].live = true
	for l.pending = append(l.pending[:0], root); len(l.pending) > 0; {
		v := l.pending[len(l.pending)-1]
		l.pending = l.pending[:len(l.pending)-1]
		for _, arg := range l.f.Args(v) {
			if !l.values[arg].live {
				l.values[arg].live, l.pending = true, append(l.pending, arg)
			}
		}
	}
}
