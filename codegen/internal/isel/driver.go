package isel

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// NewState returns a worker's state.
func NewState(plan *platform.Plan, module *ssa.Module, selector *Selector) *State {
	return &State{Plan: plan, Module: module, selector: selector}
}

// Select fills f from source, which has been through Prepare and then made legal.
func (s *State) Select(f *mach.Func, target *mach.Target, source *ssa.Func) error {
	signature := &s.Module.Symbols[source.Symbol].Signature
	f.Reset(target, source, &target.Conventions[signature.Convention])
	s.Source, s.Func, s.err = source, f, nil
	s.values = mach.Zeroed(s.values, len(source.Instrs))
	s.aliases = append(s.aliases[:0], 0)
	s.stubs = mach.Emptied(s.stubs)
	s.layout.Assign(target, signature)

	s.dominators.Compute(source)
	s.loops.Compute(source, &s.dominators)
	s.countUses()
	s.buildGraph()
	s.estimateFrequencies()
	for _, block := range slices.Backward(s.loops.Order) {
		s.selectBlock(block)
	}
	if s.err == nil {
		s.placeConstants()
		s.bindVariables()
	}
	return s.err
}

func (s *State) fail(format string, arguments ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, arguments...)
	}
}

// hasEffect reports whether an instruction must run even if nothing uses it.
func hasEffect(instr *ssa.Instr) bool { return instr.HasEffect() && instr.Op != ssa.OpDebugValue }

// changesMemory reports whether a load may not move across an instruction.
func changesMemory(instr *ssa.Instr) bool {
	return instr.Op.WritesMemory() || instr.Op == ssa.OpAsm || instr.Flags&ssa.Volatile != 0
}

func (s *State) countUses() {
	epoch := int32(0)
	for _, block := range s.loops.Order {
		epoch++
		for _, v := range s.Source.Blocks[block].Instrs {
			instr := s.Instr(v)
			if instr.Op == ssa.OpDebugValue {
				continue
			}
			for _, arg := range s.Source.Args(v) {
				s.values[arg].uses++
				if instr.Op == ssa.OpPhi {
					s.values[arg].feedsPhi = true
				}
			}
			s.surveyFrame(instr)
			s.values[v].epoch = epoch
			if changesMemory(instr) {
				epoch++
			}
		}
	}
}

// surveyFrame notes what makes the stack pointer's distance from the frame vary.
func (s *State) surveyFrame(instr *ssa.Instr) {
	frame, target, alignment := &s.Func.Frame, s.Func.Target, int64(0)
	switch instr.Op {
	case ssa.OpStackAlloc:
		frame.HasPointer = true
	case ssa.OpCall:
		alignment = s.Module.Symbols[instr.Aux].Signature.StackAlignment
	case ssa.OpCallIndirect:
		alignment = s.Source.Signatures[instr.Aux].StackAlignment
	}
	if alignment > target.StackAlignment {
		if !target.AlignsCalls || alignment >= mach.MaxFrameBytes {
			s.fail("the target cannot align the stack to %d bytes for a call", alignment)
		}
		frame.HasPointer, frame.CallAlignment = true, max(frame.CallAlignment, alignment)
	}
}

// buildGraph copies the blocks, loops and edges, and turns phis into parameters.
func (s *State) buildGraph() {
	f, source := s.Func, s.Source
	for range source.Blocks {
		f.NewBlock()
	}
	s.copyLoops()
	for _, id := range s.loops.Order {
		f.Order = append(f.Order, mach.BlockID(id))
		block := &f.Blocks[id]
		block.Loop, block.Cold = s.loopNumber(s.loops.Of(id)), source.Blocks[id].Cold
		block.Succs = mach.Resized(block.Succs, len(source.Blocks[id].Succs))
		for i, to := range source.Blocks[id].Succs {
			f.Blocks[to].Preds = append(f.Blocks[to].Preds, mach.Pred{From: mach.BlockID(id), Succ: int32(i)})
		}
	}
	s.predIndex = mach.Resized(s.predIndex, len(source.Blocks))
	for _, id := range s.loops.Order {
		s.connect(id)
	}
	for _, id := range source.Layout {
		if s.dominators.Reachable(id) {
			f.Layout = append(f.Layout, mach.BlockID(id))
		}
	}
	if len(f.Layout) != len(f.Order) {
		f.Layout = f.Layout[:0]
		for _, cold := range []bool{false, true} {
			for _, id := range f.Order {
				if (f.Blocks[id].Cold && id != 0) == cold {
					f.Layout = append(f.Layout, id)
				}
			}
		}
	}
}

// connect makes the parameters of a block, and the edges that lead to it.
func (s *State) connect(id ssa.Block) {
	f, source := s.Func, s.Source
	s.results = s.results[:0]
	for _, phi := range analysis.Phis(source, id) {
		if s.values[phi].uses > 0 {
			s.results = append(s.results, phi)
			f.Blocks[id].Params = append(f.Blocks[id].Params, s.Reg(phi))
		}
	}
	for index, pred := range source.Blocks[id].Preds {
		s.predIndex[pred] = index
	}
	preds := f.Blocks[id].Preds
	f.Blocks[id].Preds = preds[:0]
	for _, from := range preds {
		s.registers = s.registers[:0]
		for _, phi := range s.results {
			s.registers = append(s.registers, s.Reg(s.Arg(phi, s.predIndex[from.From])))
		}
		f.SetEdge(from, mach.BlockID(id), s.registers)
	}
}

// copyLoops leaves out the loops of absurd depth, so that walking up a nest takes bounded time.
func (s *State) copyLoops() {
	const maxDepth = 12
	f := s.Func
	s.loopNumbers = mach.Resized(s.loopNumbers, len(s.loops.All))
	for i := len(s.loops.All) - 1; i >= 0; i-- {
		loop := &s.loops.All[i]
		parent := s.loopNumber(loop.Parent)
		if s.loopNumbers[i] = parent; loop.Depth <= maxDepth {
			s.loopNumbers[i] = int32(len(f.Loops))
			f.Loops = append(f.Loops, mach.Loop{Parent: parent, Depth: int32(loop.Depth), Header: mach.BlockID(loop.Header), Innermost: loop.Innermost})
		}
	}
}

func (s *State) loopNumber(loop *analysis.Loop) int32 {
	if loop == nil {
		return 0
	}
	return s.loopNumbers[loop.Index]
}

// selectBlock leaves the instructions of a block in reverse order.
func (s *State) selectBlock(id ssa.Block) {
	s.block = id
	instrs := s.Source.Blocks[id].Instrs
	for index, v := range slices.Backward(instrs) {
		reg := s.values[v].reg
		if reg == 0 && !hasEffect(s.Instr(v)) || s.Func.Regs[reg].Floating {
			continue
		}
		s.root, s.following = v, instrs[index+1:]
		s.selectValue(v)
		s.flush()
	}
	if id == 0 {
		s.root = 0
		s.selectEntry()
		s.flush()
	}
}

func (s *State) flush() {
	block := &s.Func.Blocks[s.block]
	for i := len(s.emitted) - 1; i >= 0; i-- {
		block.Instrs = append(block.Instrs, s.emitted[i])
	}
	s.emitted = s.emitted[:0]
}

func (s *State) selectValue(v ssa.Value) {
	switch instr := s.Instr(v); instr.Op {
	case ssa.OpPhi, ssa.OpParam:
	case ssa.OpResult:
		s.Reg(s.Arg(v, 0)) // makes the tuple needed
	case ssa.OpCall, ssa.OpCallIndirect:
		s.selectCall(v)
	case ssa.OpAsm:
		s.selectAssembly(v)
	case ssa.OpStackAlloc:
		if instr.Aux >= mach.MaxFrameBytes {
			s.fail("it allocates more than %d bytes of stack at once", mach.MaxFrameBytes-1)
		}
		size := mach.AlignUp(instr.Aux, max(s.Func.Target.StackAlignment, s.Func.Frame.CallAlignment))
		s.Emit(mach.Instr{Op: mach.OpStackAlloc, Imm: size}, s.Def(v))
	case ssa.OpJump:
		s.Emit(mach.Instr{Op: mach.OpJump})
	case ssa.OpReturn:
		s.selectReturn(v)
	case ssa.OpPanic:
		s.selectPanic(v)
	case ssa.OpUnreachable:
		s.Emit(mach.Instr{Op: mach.OpTrap})
	default:
		if instr.Op == ssa.OpPtrAdd && s.IsZero(s.Arg(v, 1)) {
			s.Alias(v, s.Reg(s.Arg(v, 0)))
		} else if instr.Op.IsAtomic() {
			s.selector.Atomic(s, v)
		} else if rules := s.selector.Rules; int(instr.Op) < len(rules) && rules[instr.Op] != nil {
			rules[instr.Op](s, v)
		} else {
			s.fail("the target has no instruction for %v", instr.Op)
		}
	}
}
