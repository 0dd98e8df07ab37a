package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// transfer is a value on its way into or out of a call, the function itself, or inline assembly.
type transfer struct {
	mach.Place
	reg mach.Reg
}

func (s *State) selectCall(v ssa.Value) {
	instr, args := s.Instr(v), s.Source.Args(v)
	call, callee := mach.Instr{Op: mach.OpCall}, mach.Reg(0)
	var signature *ssa.Signature
	if instr.Op == ssa.OpCall {
		call.Ref, signature = mach.NewRef(mach.RefSymbol, int32(instr.Aux)), &s.Module.Symbols[instr.Aux].Signature
	} else {
		call.Op, callee, args = mach.OpCallIndirect, s.Reg(args[0]), args[1:]
		signature = &s.Source.Signatures[instr.Aux]
	}
	s.registers = s.registers[:0]
	for _, arg := range args {
		s.registers = append(s.registers, s.Reg(arg))
	}
	s.findResults(v)
	s.emitCall(call, callee, signature)
}

// findResults lists the values that hold the results of v, and are needed.
func (s *State) findResults(v ssa.Value) {
	s.results = s.results[:0]
	if s.Type(v) != ssa.Tuple && s.values[v].reg != 0 {
		s.results = append(s.results, v)
	}
	for _, result := range s.following {
		if op := s.Op(result); op != ssa.OpResult && op != ssa.OpDebugValue {
			break
		} else if op == ssa.OpResult && s.values[result].reg != 0 {
			s.results = append(s.results, result)
		}
	}
}

// Result returns the register of one result of the tuple being selected, which is a temporary if
// nothing needs that result.
func (s *State) Result(index int) mach.Reg {
	s.findResults(s.root)
	var reg mach.Reg
	for _, v := range s.results {
		if s.resultIndex(v) != int64(index) {
			continue
		}
		if reg == 0 {
			reg = s.Reg(v)
		} else {
			s.Alias(v, reg)
		}
	}
	if reg == 0 {
		reg = s.Temp(mach.Word)
	}
	return reg
}

// resultIndex returns which parameter or result v is.
func (s *State) resultIndex(v ssa.Value) int64 {
	if instr := s.Instr(v); instr.Op == ssa.OpResult || instr.Op == ssa.OpParam {
		return instr.Aux
	}
	return 0
}

// emitCall passes s.registers, and defines s.results.
func (s *State) emitCall(call mach.Instr, callee mach.Reg, signature *ssa.Signature) {
	frame := &s.Func.Frame
	s.call.Assign(s.Func.Target, signature)
	frame.Calls, frame.OutgoingBytes = true, max(frame.OutgoingBytes, s.call.StackBytes)
	s.send(s.call.Arguments, mach.RefOutgoing)
	s.expect(s.call.Results)
	if callee != 0 {
		s.operands = append(s.operands, mach.UseFixed(callee, s.Func.Target.Callee))
	}
	call.Form = uint8(signature.Convention)
	s.Emit(call, s.operands...)
	s.receive(mach.RefOutgoing)
}

func (s *State) selectEntry() {
	s.results, s.operands = s.results[:0], s.operands[:0]
	for _, v := range s.Source.Blocks[0].Instrs {
		if s.Op(v) == ssa.OpParam && s.values[v].reg != 0 {
			s.results = append(s.results, v)
		}
	}
	s.expect(s.layout.Arguments)
	s.Emit(mach.Instr{Op: mach.OpEntry}, s.operands...)
	s.receive(mach.RefIncoming)
}

func (s *State) selectReturn(v ssa.Value) {
	s.registers = s.registers[:0]
	for _, arg := range s.Source.Args(v) {
		s.registers = append(s.registers, s.Reg(arg))
	}
	s.send(s.layout.Results, mach.RefIncoming)
	s.Emit(mach.Instr{Op: mach.OpReturn}, s.operands...)
}

// send puts s.registers in their places: it stores those that go on the stack, and sets
// s.operands to the fixed uses for the others.
func (s *State) send(places []mach.Place, area mach.RefKind) {
	s.operands = s.operands[:0]
	for i, place := range places {
		if place.Phys == mach.NoPhys {
			s.Emit(s.frameAccess(mach.OpStoreFrame, area, place), mach.Use(s.registers[i]))
		} else if !place.Upper {
			s.operands = append(s.operands, mach.UseFixed(s.registers[i], place.Phys))
		}
	}
	for i, place := range places {
		if place.Upper {
			pair := s.fixedOperand(mach.UseFixed(0, place.Phys))
			pair.Reg = s.selector.PackSingles(s, pair.Reg, s.registers[i])
		}
	}
}

// expect adds fixed defs to s.operands for those of s.results that arrive in registers, and leaves
// in s.transfers what receive must do after the instruction.
func (s *State) expect(places []mach.Place) {
	s.transfers = s.transfers[:0]
	for _, v := range s.results {
		place, reg := places[s.resultIndex(v)], s.Reg(v)
		s.transfers = append(s.transfers, transfer{place, reg})
		if place.Phys == mach.NoPhys {
			continue
		}
		def := s.fixedOperand(mach.DefFixed(0, place.Phys))
		if def.Reg == 0 {
			def.Reg = s.Temp(place.Kind)
		}
		if place.Upper {
			s.Func.Regs[def.Reg].Kind = mach.Double
		}
	}
}

func (s *State) receive(area mach.RefKind) {
	for _, value := range s.transfers {
		if value.Phys == mach.NoPhys {
			s.Emit(s.frameAccess(mach.OpLoadFrame, area, value.Place), mach.Def(value.reg))
			continue
		}
		switch whole := s.fixedOperand(mach.DefFixed(0, value.Phys)).Reg; {
		case value.Upper:
			s.selector.UpperSingle(s, value.reg, whole)
		case s.Func.Regs[whole].Kind != value.Kind:
			s.Emit(mach.Instr{Op: mach.OpMove, Size: 4}, mach.Def(value.reg), mach.Use(whole))
		default:
			s.aliases[value.reg] = whole
		}
	}
}

// fixedOperand returns the element of s.operands with the role and register of like, which it
// adds if there is none.
func (s *State) fixedOperand(like mach.Operand) *mach.Operand {
	for i := range s.operands {
		if operand := &s.operands[i]; operand.Role == like.Role && operand.Phys == like.Phys {
			return operand
		}
	}
	s.operands = append(s.operands, like)
	return &s.operands[len(s.operands)-1]
}

func (s *State) frameAccess(op mach.Op, area mach.RefKind, place mach.Place) mach.Instr {
	return mach.Instr{Op: op, Ref: mach.NewRef(area, 0), Offset: place.Offset, Size: s.Func.Target.SizeOf(place.Kind)}
}
