package portable

import (
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// movePhis ends a block with the assignments that the phis of its successor stand for. They happen
// all at once, so a local is assigned only when no other move has yet to read it.
func (t *translator) movePhis(out *Block, from, to ssa.Block) {
	phis := analysis.Phis(t.source, to)
	if len(phis) == 0 {
		return
	}
	edge := analysis.PredIndex(t.source, from, to)
	var targets []Local
	sources, readers := map[Local]*Expression{}, map[Local]int{}
	for _, phi := range phis {
		if !t.needed[phi] {
			continue
		}
		target, source := t.locals[phi], t.operand(t.source.Arg(phi, edge))
		if source.local() != target {
			targets, sources[target] = append(targets, target), source
			readers[source.local()]++
		}
	}
	// drain does the move to a local, and then those that were waiting only for that.
	drain := func(target Local) {
		for source := sources[target]; source != nil && readers[target] == 0; source = sources[target] {
			out.Statements = append(out.Statements, Statement{[]Local{target}, source})
			delete(sources, target)
			target = source.local()
			readers[target]--
		}
	}
	for _, target := range targets {
		drain(target)
	}
	for _, target := range targets {
		if sources[target] == nil {
			continue
		}
		// Only cycles are left. The move that reads target is the last one round.
		last := target
		for sources[last].local() != target {
			last = sources[last].local()
		}
		saved := t.temporary(sources[last].Type)
		out.Statements = append(out.Statements, Statement{[]Local{saved}, sources[last]})
		sources[last], readers[target] = &Expression{Op: OpLocal, Type: sources[last].Type, Aux: int64(saved)}, 0
		drain(target)
	}
}

// local returns the local that e reads, or Discarded if it is anything else.
func (e *Expression) local() Local {
	if e.Op != OpLocal {
		return Discarded
	}
	return Local(e.Aux)
}

func (t *translator) temporary(of ssa.Type) Local {
	if t.temporaries[of] == 0 {
		t.temporaries[of] = t.newLocal(of) + 1
	}
	return t.temporaries[of] - 1
}
