package opt

import (
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// induction is a phi of a loop with one latch that moves by a constant in each pass, modulo its width.
type induction struct {
	phi, start, next ssa.Value
	step             int64
}

// inductionOf matches v against an induction variable plus a constant.
func (w *worker) inductionOf(loop *analysis.Loop, v ssa.Value) (iv induction, offset int64, ok bool) {
	iv.phi, offset = w.splitSum(v)
	latch := w.latchOf(loop)
	if w.op(iv.phi) != ssa.OpPhi || w.blockOf(iv.phi) != loop.Header || latch == analysis.NoBlock || !isNarrow(w.typeOf(v)) {
		return iv, 0, false
	}
	back := analysis.PredIndex(w.f, latch, loop.Header)
	iv.start, iv.next = w.arg(iv.phi, 1-back), w.arg(iv.phi, back)
	x, step := w.splitSum(iv.next)
	iv.step = step
	return iv, offset, x == iv.phi && step != 0
}

// staysWhile returns the comparison under which a block that may leave a loop stays in it.
func (w *worker) staysWhile(loop *analysis.Loop, block ssa.Block) (comparison, bool) {
	last := w.f.Terminator(block)
	if w.op(last) != ssa.OpBranch || !w.exits(loop, block) {
		return comparison{}, false
	}
	return w.comparisonOf(w.arg(last, 0), w.loops.Contains(loop, w.succs(block)[0]))
}

// countPasses returns how often a loop's header runs at most, if that is a constant up to limit.
func (w *worker) countPasses(loop *analysis.Loop, limit int) (int, bool) {
	for _, block := range loop.Blocks {
		test, ok := w.staysWhile(loop, block)
		if !ok || !w.runsInEachPass(loop, block) {
			continue
		}
		t := w.typeOf(test.a)
		a, stepA, okA := w.constantSeries(loop, test.a)
		b, stepB, okB := w.constantSeries(loop, test.b)
		for passes := 1; okA && okB && isNarrow(t) && passes <= limit; passes++ {
			if stays, _ := foldInteger(test.op, t, t.Wrap(a), t.Wrap(b)); stays == 0 {
				return passes, true
			}
			a, b = a+stepA, b+stepB
		}
	}
	return 0, false
}

func (w *worker) constantSeries(loop *analysis.Loop, v ssa.Value) (first, step int64, ok bool) {
	if n, ok := w.constant(v); ok {
		return n, 0, true
	}
	iv, offset, ok := w.inductionOf(loop, v)
	if !ok {
		return 0, 0, false
	}
	first, ok = w.constant(iv.start)
	return first + offset, iv.step, ok
}

// countedLoop is a loop of one block that goes on while its counter's next value is below, or differs from, a fixed limit.
type countedLoop struct {
	induction
	block, preheader, exit ssa.Block
	limit                  ssa.Value
	less                   ssa.Op // OpLessS or OpLessU
	stopsOnEquality        bool   // the step is 1
}

func (w *worker) countedLoopOf(loop *analysis.Loop) (c countedLoop, ok bool) {
	test, ok := w.staysWhile(loop, loop.Header)
	if !ok || len(loop.Blocks) != 1 || w.f.Blocks[loop.Header].Cold {
		return c, false
	}
	c = countedLoop{block: loop.Header, preheader: w.preheader(loop), less: test.op, stopsOnEquality: test.op == ssa.OpNe}
	if c.stopsOnEquality {
		c.less = ssa.OpLessU
		if w.isInvariant(loop, test.a) {
			test.a, test.b = test.b, test.a
		}
	}
	succs := w.succs(c.block)
	c.exit, c.limit = succs[bit(succs[0] == c.block)], test.b
	c.induction, _, ok = w.inductionOf(loop, test.a)
	return c, ok && c.next == test.a && w.isInvariant(loop, c.limit) &&
		(test.isStrict() && 0 < c.step && c.step <= 16 || c.stopsOnEquality && c.step == 1)
}
