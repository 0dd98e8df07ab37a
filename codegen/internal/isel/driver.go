package isel

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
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
	case ssa.OpTruncate: // the upper bits of a narrow integer may hold anything
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case ssa.OpBitcast:
		if x := s.Arg(v, 0); s.IsFloat(x) == s.IsFloat(v) {
			s.Alias(v, s.Reg(x))
		} else {
			s.EmitPlain(mach.OpMove, v)
		}
	default:
		s.applyRule(v)
	}
}

func (s *State) applyRule(v ssa.Value) {
	switch op := s.Op(v); {
	case op == ssa.OpPtrAdd && s.IsZero(s.Arg(v, 1)):
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case op.IsAtomic():
		s.selector.Atomic(s, v)
	case s.selector.Rules[op] != nil:
		s.selector.Rules[op](s, v)
	default:
		s.fail("the target has no instruction for %v", op)
	}
}
