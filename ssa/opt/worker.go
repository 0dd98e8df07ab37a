package opt

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// worker optimises one function at a time, and keeps its scratch storage between them.
//
// There are no use lists. A pass replaces a value by leaving a forwarding note in the
// instruction; readers follow the notes, and commit rewrites the arguments after the pass.
type worker struct {
	*program
	f    *ssa.Func
	pass string

	bindings []ssa.Value // by debug record: its one value, or 0

	dominators                    analysis.Dominators
	loops                         analysis.Loops
	haveDominators, haveLoops     bool
	haveReplacements, haveRemoved bool
	isUntidy                      bool

	leaves   leafPool
	pointers pointerFacts
	accesses loopAccesses
	renamer  renamer
	cloner   cloner

	inliner    inliner
	simplifier simplifier
	scalars    scalarReplacer
	forwarder  forwarder
	ranges     rangeAnalysis

	// Scratch that any pass may use, but not across a call of another's code.
	values, list []ssa.Value
	blocks       []ssa.Block
	counts       []int32
	marks        []bool
	phiArgs      []ssa.Value
	oldInstrs    []ssa.Instr
	oldBlocks    []ssa.BasicBlock
}

// reset returns a zeroed slice of n elements, in the storage of s if that is large enough.
func reset[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// extend returns s with zeroed elements added, so that it has at least n.
func extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}

func (w *worker) optimize(f *ssa.Func, passes []pass) (err error) {
	w.f, w.isUntidy, w.bindings = f, false, w.allBindings[f.Symbol]
	w.restoreExtents()
	w.edgesChanged()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
		if err != nil {
			err = fmt.Errorf("optimising %s, pass %q: %w", w.module.Symbols[f.Symbol].Name, w.pass, err)
			*w = worker{program: w.program}
		}
	}()
	err = w.runPasses(passes)
	w.allBindings[f.Symbol] = w.bindings
	return err
}

func (w *worker) runPasses(passes []pass) error {
	for i := range passes {
		p := &passes[i]
		if p.forSpeed && !w.forSpeed() {
			continue
		}
		for range max(p.rounds, 1) {
			w.pass = p.name
			changed := p.run(w)
			w.commit()
			if w.options.Verify {
				if err := ssa.VerifyFunc(w.module, w.f); err != nil {
					return err
				}
			}
			if !changed {
				break
			}
			w.isUntidy = w.isUntidy || p.then == nil
			if err := w.runPasses(p.then); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) forSpeed() bool { return w.options.Level == platform.OptimizeSpeed }

// edgesChanged drops the analyses of control flow.
func (w *worker) edgesChanged() { w.haveDominators, w.haveLoops = false, false }

// needDominators brings the dominators up to date, and removes unreachable blocks.
func (w *worker) needDominators() *analysis.Dominators {
	if !w.haveDominators {
		w.dominators.Compute(w.f)
		analysis.RemoveUnreachable(w.f, &w.dominators)
		w.haveDominators = true
	}
	return &w.dominators
}

// needLoops brings the loop nest and the dominators up to date.
func (w *worker) needLoops() *analysis.Loops {
	if !w.haveLoops {
		w.loops.Compute(w.f, w.needDominators())
		w.haveLoops = true
	}
	return &w.loops
}

// replace removes v, and sends its uses to another value.
func (w *worker) replace(v, by ssa.Value) {
	instr := &w.f.Instrs[v]
	instr.Op, instr.Aux = ssa.OpInvalid, int64(by)
	w.haveReplacements, w.haveRemoved = true, true
}

// remove removes an instruction that nothing uses.
func (w *worker) remove(v ssa.Value) {
	instr := &w.f.Instrs[v]
	instr.Op, instr.Aux = ssa.OpInvalid, 0
	w.haveRemoved = true
}

// resolve returns the value that now stands for v.
func (w *worker) resolve(v ssa.Value) ssa.Value {
	if w.f.Instrs[v].Op != ssa.OpInvalid {
		return v
	}
	return w.follow(v)
}

func (w *worker) follow(v ssa.Value) ssa.Value {
	instrs, end := w.f.Instrs, v
	for end != 0 && instrs[end].Op == ssa.OpInvalid {
		end = ssa.Value(instrs[end].Aux)
	}
	for v != end {
		v, instrs[v].Aux = ssa.Value(instrs[v].Aux), int64(end)
	}
	return end
}

// resolveArgs brings the arguments of v up to date, and returns them.
func (w *worker) resolveArgs(v ssa.Value) []ssa.Value {
	args := w.f.Args(v)
	for i, arg := range args {
		args[i] = w.resolve(arg)
	}
	return args
}

// commit makes the function well formed after a pass: no unreachable blocks, no removed
// instructions in lists or arguments, and new leaves in the entry block.
func (w *worker) commit() {
	w.followBindings()
	w.placeLeaves()
	if w.haveRemoved {
		w.sweep()
	}
	if w.options.Level != platform.OptimizeNone {
		w.needDominators()
	}
}

func (w *worker) sweep() {
	f := w.f
	for i := range f.Blocks {
		block := &f.Blocks[i]
		kept := block.Instrs[:0]
		for _, v := range block.Instrs {
			if f.Instrs[v].Op == ssa.OpInvalid {
				continue
			}
			kept = append(kept, v)
			if w.haveReplacements {
				w.resolveArgs(v)
			}
		}
		block.Instrs = kept
	}
	w.haveReplacements, w.haveRemoved = false, false
}

func (w *worker) op(v ssa.Value) ssa.Op         { return w.f.Instrs[v].Op }
func (w *worker) typeOf(v ssa.Value) ssa.Type   { return w.f.Instrs[v].Type }
func (w *worker) blockOf(v ssa.Value) ssa.Block { return w.f.Instrs[v].Block }

func (w *worker) arg(v ssa.Value, index int) ssa.Value { return w.resolve(w.f.Arg(v, index)) }

func (w *worker) operands(v ssa.Value) (a, b ssa.Value) { return w.arg(v, 0), w.arg(v, 1) }

func (w *worker) sizeOf(t ssa.Type) int64 { return int64(t.Size(w.module.WordBytes)) }

// constant returns the Aux of v, if that is an OpConst.
func (w *worker) constant(v ssa.Value) (int64, bool) {
	instr := &w.f.Instrs[v]
	return instr.Aux, instr.Op == ssa.OpConst
}

func (w *worker) isConstant(v ssa.Value, n int64) bool {
	instr := &w.f.Instrs[v]
	return instr.Op == ssa.OpConst && instr.Aux == n
}

// withConstant matches v against op(x, constant).
func (w *worker) withConstant(v ssa.Value, op ssa.Op) (x ssa.Value, n int64, ok bool) {
	if w.op(v) != op {
		return 0, 0, false
	}
	n, ok = w.constant(w.arg(v, 1))
	return w.arg(v, 0), n, ok
}

// rewrite turns v into another operation of the same type and position.
func (w *worker) rewrite(v ssa.Value, op ssa.Op, args ...ssa.Value) {
	instr := &w.f.Instrs[v]
	instr.Op, instr.Aux = op, 0
	w.f.SetArgs(v, args...)
}

// moveToEnd puts v before the terminator of block. The caller takes it out of its old list.
func (w *worker) moveToEnd(v ssa.Value, block ssa.Block) {
	instrs := w.f.Blocks[block].Instrs
	last := instrs[len(instrs)-1]
	w.f.Blocks[block].Instrs = append(instrs[:len(instrs)-1], v, last)
	w.f.Instrs[v].Block = block
}

// dropMoved takes out of the list of block the instructions that now belong to another.
func (w *worker) dropMoved(block ssa.Block) {
	b := &w.f.Blocks[block]
	b.Instrs = slices.DeleteFunc(b.Instrs, func(v ssa.Value) bool { return w.blockOf(v) != block })
}

// addPhi puts a new phi at the start of block.
func (w *worker) addPhi(block ssa.Block, t ssa.Type, args ...ssa.Value) ssa.Value {
	phi := w.f.NewInstr(ssa.Instr{Op: ssa.OpPhi, Type: t, Block: block}, args...)
	w.f.Blocks[block].Instrs = slices.Insert(w.f.Blocks[block].Instrs, 0, phi)
	return phi
}

// countUses returns how many arguments name each value. The result is w.counts.
func (w *worker) countUses() []int32 {
	f := w.f
	w.counts = reset(w.counts, len(f.Instrs))
	for i := range f.Blocks {
		for _, v := range f.Blocks[i].Instrs {
			for _, arg := range f.Args(v) {
				w.counts[arg]++
			}
		}
	}
	return w.counts
}

// contains reports whether the function has an instruction whose operation passes a test.
func (w *worker) contains(test func(ssa.Op) bool) bool {
	for i := range w.f.Instrs {
		if test(w.f.Instrs[i].Op) {
			return true
		}
	}
	return false
}
