package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// Programs have very many checks, so a stub only loads one constant and makes one call. The constant
// holds the low bits of the line and the column. The callee is a thunk, shared by the whole module,
// that knows the reason, the file and the high bits. The stub calls rather than jumps, so that the
// return address leads a debugger to the line. With panic codes that address is all there is: the stub
// loads nothing, and its External only describes it.

type stubKey struct {
	position ssa.Position
	reason   ssa.Reason
}

// ColumnBits returns how many of the low bits of a stub's argument hold the column.
func ColumnBits(target *mach.Target) int { return min(target.StubBits-4, 8) }

// Exit returns the Instr.Exit for the branch, check or checked arithmetic v. The instruction's
// Condition must hold when the branch goes to its first successor, or when the check fails.
func (s *State) Exit(v ssa.Value) mach.Exit {
	instr := s.Instr(v)
	if instr.Op == ssa.OpBranch {
		return mach.ExitBranch
	}
	key := stubKey{s.Source.Positions[instr.Pos], ssa.Reason(instr.Aux)}
	exit, known := s.stubs[key]
	if !known {
		s.Func.Stubs = append(s.Func.Stubs, s.stub(instr.Pos, key))
		exit = mach.Exit(len(s.Func.Stubs))
		s.stubs[key] = exit
	}
	return exit
}

func (s *State) stub(pos ssa.Pos, key stubKey) mach.Stub {
	position, target := &key.position, s.Func.Target
	columnBits := ColumnBits(target)
	var line, column int32
	if !s.Plan.HasPanicCodes() {
		line, column = position.Line&(1<<(min(target.StubBits, 31)-columnBits)-1), position.Column&(1<<columnBits-1)
	}
	thunk := s.Func.External(mach.External{
		Kind: mach.ExternalThunk, Reason: key.reason,
		File: position.File, Line: position.Line - line, Column: position.Column - column,
	})
	return mach.Stub{Pos: pos, Thunk: thunk, Argument: uint32(line<<columnBits|column) << target.StubShift}
}

// selectPanic calls the run time in place. Without a message that takes no frame: the block
// becomes a jump to a stub.
func (s *State) selectPanic(v ssa.Value) {
	message := s.Source.Args(v)
	if len(message) == 0 || s.Plan.HasPanicCodes() {
		s.Emit(mach.Instr{Op: mach.OpTrap, Exit: s.Exit(v)})
		return
	}
	instr := s.Instr(v)
	position := &s.Source.Positions[instr.Pos]
	file := s.Func.External(mach.External{Kind: mach.ExternalFile, File: position.File})
	s.registers = append(s.registers[:0],
		s.Integer(instr.Aux, 4),
		s.Constant(mach.Word, mach.Instr{Op: mach.OpAddress, Ref: file, Size: s.sizeOf(ssa.Ptr)}),
		s.Integer(int64(position.Line), 4), s.Integer(int64(position.Column), 4),
		s.Reg(message[0]), s.Reg(message[1]))
	signature := ssa.Signature{Params: []ssa.Param{
		{Type: ssa.I32}, {Type: ssa.Ptr}, {Type: ssa.I32}, {Type: ssa.I32}, {Type: ssa.Ptr}, {Type: s.Module.Word()},
	}}
	helper := s.Func.External(mach.External{Kind: mach.ExternalHelper, Name: string(ssa.HelperPanicMessage)})
	s.results = s.results[:0]
	s.emitCall(mach.Instr{Op: mach.OpCall, Ref: helper}, 0, &signature)
	s.Emit(mach.Instr{Op: mach.OpTrap})
}
