package opt

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// renamer turns variables with several definitions into values and phis. For each variable
// it visits only the blocks where that is live.
type renamer struct {
	occurrences []occurrence
	blocks      []renamedBlock
	stamp       int32
	live        []ssa.Block
	ranks       []int32
	phis        []ssa.Value
}

// occurrence is the value that a variable has at the end of a block, or a question about it.
type occurrence struct {
	variable int32
	block    ssa.Block
	value    ssa.Value // for a question, a placeholder that is replaced by the answer
	kind     occurrenceKind
}

type occurrenceKind uint8

const (
	definedAtEnd occurrenceKind = iota
	wantedAtStart
	wantedAtEnd
)

type renamedBlock struct {
	defined, live int32 // equal to the stamp if so, for the current variable
	start, end    ssa.Value
}

// define says what a variable holds at the end of block. A later call for the block wins.
func (w *worker) define(variable int32, block ssa.Block, value ssa.Value) {
	w.renamer.occurrences = append(w.renamer.occurrences, occurrence{variable, block, value, definedAtEnd})
}

// ask returns a placeholder for the value of a variable, until rename is called.
func (w *worker) ask(variable int32, t ssa.Type, block ssa.Block, kind occurrenceKind) ssa.Value {
	placeholder := w.f.NewInstr(ssa.Instr{Op: ssa.OpResult, Type: t, Block: block})
	w.renamer.occurrences = append(w.renamer.occurrences, occurrence{variable, block, placeholder, kind})
	return placeholder
}

// rename answers all the questions. A variable that has no definition on some path is undefined there.
func (w *worker) rename() {
	r := &w.renamer
	if len(r.occurrences) == 0 {
		return
	}
	w.needLoops()
	r.blocks, r.stamp, r.phis = reset(r.blocks, len(w.f.Blocks)), 0, r.phis[:0]
	slices.SortStableFunc(r.occurrences, func(a, b occurrence) int { return cmp.Compare(a.variable, b.variable) })
	for rest := r.occurrences; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].variable == rest[0].variable {
			n++
		}
		w.renameVariable(rest[:n])
		rest = rest[n:]
	}
	r.occurrences = r.occurrences[:0]
	for round := 0; round < 8 && w.removeTrivialPhis(r.phis); round++ {
	}
}

func (w *worker) renameVariable(occurrences []occurrence) {
	r := &w.renamer
	r.stamp++
	r.live = r.live[:0]
	t := ssa.Void
	for _, o := range occurrences {
		if o.kind == definedAtEnd {
			r.blocks[o.block].defined, r.blocks[o.block].end = r.stamp, o.value
		}
	}
	for _, o := range occurrences {
		if o.kind != definedAtEnd {
			t = w.typeOf(o.value)
			r.enliven(o.block, o.kind)
		}
	}
	if t == ssa.Void {
		return
	}
	birth := w.birthplace(occurrences)
	r.ranks = r.ranks[:0]
	for i := 0; i < len(r.live); i++ {
		block := r.live[i]
		r.ranks = append(r.ranks, int32(w.dominators.Rank(block)))
		if block == birth {
			continue
		}
		for _, pred := range w.preds(block) {
			r.enliven(pred, wantedAtEnd)
		}
	}
	slices.Sort(r.ranks)
	firstPhi := len(r.phis)
	for _, rank := range r.ranks {
		block := w.dominators.Order[rank]
		b := &r.blocks[block]
		if block == birth {
			b.start = w.undefined(t)
		} else {
			b.start = w.incoming(block)
		}
		if b.start == 0 {
			b.start = w.addPhi(block, t, reset(w.phiArgs, len(w.preds(block)))...)
			r.phis = append(r.phis, b.start)
		}
		if b.defined != r.stamp {
			b.end = b.start
		}
	}
	for _, phi := range r.phis[firstPhi:] {
		for i, pred := range w.preds(w.blockOf(phi)) {
			w.f.Args(phi)[i] = r.blocks[pred].end
		}
	}
	for _, o := range occurrences {
		switch o.kind {
		case wantedAtStart:
			w.replace(o.value, r.blocks[o.block].start)
		case wantedAtEnd:
			w.replace(o.value, r.blocks[o.block].end)
		}
	}
}

// birthplace returns a block that dominates all the occurrences, and that no definition leads
// back to. Without it, a variable that is only sometimes set would be live from the entry on.
func (w *worker) birthplace(occurrences []occurrence) ssa.Block {
	if w.loops.Irreducible {
		return 0
	}
	birth := occurrences[0].block
	for _, o := range occurrences {
		if !w.dominators.Reachable(o.block) {
			return 0
		}
		birth = w.dominators.Common(birth, o.block)
	}
	for loop := w.loops.Of(birth); loop != nil; loop = w.loops.Of(birth) {
		birth = w.dominators.Parent(loop.Header)
	}
	return birth
}

func (r *renamer) enliven(block ssa.Block, kind occurrenceKind) {
	if b := &r.blocks[block]; b.live != r.stamp && (kind == wantedAtStart || b.defined != r.stamp) {
		b.live, r.live = r.stamp, append(r.live, block)
	}
}

// incoming returns the value that all the predecessors of block are known to supply, or 0.
func (w *worker) incoming(block ssa.Block) ssa.Value {
	common := ssa.Value(0)
	for _, pred := range w.preds(block) {
		end := w.renamer.blocks[pred].end
		if w.dominators.Rank(pred) >= w.dominators.Rank(block) || common != 0 && end != common {
			return 0
		}
		common = end
	}
	return common
}

func (w *worker) removeTrivialPhis(phis []ssa.Value) (removed bool) {
	for _, phi := range phis {
		if w.op(phi) != ssa.OpPhi {
			continue
		}
		only := ssa.Value(0)
		if !slices.ContainsFunc(w.resolveArgs(phi), func(arg ssa.Value) bool {
			if only == 0 && arg != phi {
				only = arg
			}
			return arg != only && arg != phi
		}) {
			w.replace(phi, only)
			removed = true
		}
	}
	return removed
}
