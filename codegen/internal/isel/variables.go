package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// bindVariables notes the register or the constant of each debug record that gets just one value.
// It asks for no register, so that the code stays as it is.
func (s *State) bindVariables() {
	f := s.Func
	f.Bindings = mach.Zeroed(f.Bindings, len(s.Source.Variables))
	if len(f.Bindings) == 0 {
		return
	}
	isSeen := make([]bool, len(f.Bindings))
	for _, block := range s.loops.Order {
		for _, v := range s.Source.Blocks[block].Instrs {
			if s.Op(v) != ssa.OpDebugValue {
				continue
			}
			record, value := s.Instr(v).Aux, s.Arg(v, 0)
			binding := mach.Binding{Size: s.Size(value)}
			binding.Constant, binding.IsConstant = s.Const(value)
			if !binding.IsConstant {
				if r := s.resolve(s.values[value].reg); f.Regs[r].Constant == 0 {
					binding.Reg = r
				}
			}
			if isSeen[record] {
				binding = mach.Binding{}
			}
			f.Bindings[record], isSeen[record] = binding, true
		}
	}
}
