package isel

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

func (s *State) selectAssembly(v ssa.Value) {
	f := s.Func
	statement := mach.Assembly{Assembly: s.Source.Assembly[s.Instr(v).Aux]}
	inputs, outputs := s.assemblyPlaces(statement.Inputs), s.assemblyPlaces(statement.Outputs)
	for _, name := range statement.Assembly.Clobbers {
		if name != "memory" && name != "flags" && name != "cc" {
			statement.Clobbers |= s.namedRegister(name).Phys.Set()
		}
	}
	if s.err != nil {
		return
	}
	statement.Clobbers |= placeSet(outputs)
	s.borrowReserved(&statement, inputs, outputs)

	s.registers = s.registers[:0]
	for _, arg := range s.Source.Args(v) {
		s.registers = append(s.registers, s.Reg(arg))
	}
	s.findResults(v)
	s.send(inputs, mach.RefNone)
	s.expect(outputs)
	s.Emit(mach.Instr{Op: mach.OpAsm, Imm: int64(len(f.Assembly))}, s.operands...)
	s.receive(mach.RefNone)
	f.Assembly = append(f.Assembly, statement)
}

func (s *State) namedRegister(name string) mach.NamedRegister {
	register, known := s.Func.Target.LookupRegister(name)
	if !known {
		s.fail("inline assembly cannot use the register %q", name)
	}
	return register
}

func (s *State) assemblyPlaces(operands []ssa.AsmOperand) []mach.Place {
	places := make([]mach.Place, len(operands))
	for i, operand := range operands {
		register, kind := s.namedRegister(operand.Register), mach.KindOf(operand.Type)
		if s.Func.Target.ClassOf(register.Phys) != kind.Class() {
			s.fail("the register %s cannot hold a value of type %v", operand.Register, operand.Type)
		}
		places[i] = mach.Place{Phys: register.Phys, Upper: register.Upper, Kind: kind}
	}
	return places
}

func placeSet(places []mach.Place) (set mach.RegSet) {
	for _, place := range places {
		set |= place.Phys.Set()
	}
	return set
}

// borrowReserved lets a statement use the registers that the allocator does not own: the encoder's
// scratch registers, and the frame pointer, which is pushed meanwhile. Their operands are tied to
// stand-ins, and moved over just around the template.
func (s *State) borrowReserved(statement *mach.Assembly, inputs, outputs []mach.Place) {
	f, target := s.Func, s.Func.Target
	owned := mach.SetOf(target.Allocatable[mach.Integer]...) | mach.SetOf(target.Allocatable[mach.Float]...)
	used := placeSet(inputs) | statement.Clobbers
	stackBytes := statement.StackBytes
	pushes := f.Frame.HasPointer && used.Has(target.FramePointer)
	if f.Frame.HasPointer {
		owned &^= target.FramePointer.Set()
	}
	if pushes {
		statement.Before = append(statement.Before, f.NewInstr(mach.Instr{Op: mach.OpPush}, mach.UseFixed(0, target.FramePointer)))
		stackBytes += target.StackAlignment
	}
	for reserved := range (placeSet(inputs) &^ owned).All() {
		standIn, size := s.standIn(reserved, inputs, owned)
		move := f.NewInstr(mach.Instr{Op: mach.OpMove, Size: size}, mach.DefFixed(0, reserved), mach.UseFixed(0, standIn))
		statement.Before = append(statement.Before, move)
	}
	for reserved := range (placeSet(outputs) &^ owned).All() {
		standIn, size := s.standIn(reserved, outputs, owned)
		move := f.NewInstr(mach.Instr{Op: mach.OpMove, Size: size}, mach.DefFixed(0, standIn), mach.UseFixed(0, reserved))
		statement.After = append(statement.After, move)
		statement.Clobbers |= standIn.Set()
	}
	if pushes {
		statement.After = append(statement.After, f.NewInstr(mach.Instr{Op: mach.OpPop}, mach.DefFixed(0, target.FramePointer)))
	}
	statement.Clobbers |= used &^ owned
	f.Frame.AsmBytes = max(f.Frame.AsmBytes, stackBytes)
}

// standIn moves the places in a reserved register to one that no place has. It returns that
// register, and the size of a move between the two.
func (s *State) standIn(reserved mach.Phys, places []mach.Place, owned mach.RegSet) (mach.Phys, uint8) {
	target := s.Func.Target
	class, size := target.ClassOf(reserved), uint8(target.WordBytes)
	if class == mach.Float {
		size = 8
	}
	for _, candidate := range slices.Concat(target.Allocatable[class], target.Allocatable[mach.Float]) {
		if !(owned &^ placeSet(places)).Has(candidate) {
			continue
		}
		for i := range places {
			if places[i].Phys == reserved {
				places[i].Phys = candidate
			}
		}
		return candidate, size
	}
	s.fail("inline assembly has an operand in every register, and one must be left free")
	return reserved, size
}
