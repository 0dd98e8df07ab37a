package codegen

import (
	"cmp"
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// CheckAssembly returns the first mistake in the registers or the template of an inline assembly statement.
func CheckAssembly(statement ssa.Assembly, plan *platform.Plan) error {
	target, err := backendFor(plan)
	if err != nil {
		return err
	}
	for _, name := range statement.Clobbers {
		if _, known := target.Target.LookupRegister(name); !known {
			return unknownRegister(name)
		}
	}
	return cmp.Or(checkOperands(statement.Inputs, &target.Target), checkOperands(statement.Outputs, &target.Target),
		asm.CheckTemplate(emit.Template(&statement), target.Emission.Dialect, plan))
}

func unknownRegister(name string) error { return fmt.Errorf("there is no register `%s`", name) }

// checkOperands requires a place of its own for each of the inputs, or of the outputs.
func checkOperands(operands []ssa.AsmOperand, target *mach.Target) error {
	registers := make([]mach.NamedRegister, len(operands))
	for i, operand := range operands {
		register, known := target.LookupRegister(operand.Register)
		if !known {
			return unknownRegister(operand.Register)
		}
		if operand.Type.IsFloat() && register.Bits != 0 && register.Bits < operand.Type.Bits() {
			return fmt.Errorf("`%s` is too narrow for %v", operand.Register, operand.Type)
		}
		for j, other := range registers[:i] {
			areHalves := other.Upper != register.Upper && other.Bits == register.Bits
			if other.Phys == register.Phys && !areHalves {
				return fmt.Errorf("the operands in `%s` and `%s` overlap", operands[j].Register, operand.Register)
			}
		}
		registers[i] = register
	}
	return nil
}

// Register is a register that inline assembly may name as an operand or a clobber.
type Register struct {
	Bits     int // 0 for one that takes either float type
	Float    bool
	Physical int // the same for all names of one register
}

// LookupRegister finds a register by name.
func LookupRegister(plan *platform.Plan, name string) (Register, bool) {
	target, err := backendFor(plan)
	if err != nil {
		return Register{}, false
	}
	named, known := target.Target.LookupRegister(name)
	if !known {
		return Register{}, false
	}
	register := Register{Bits: named.Bits, Float: target.Target.Floats.Has(named.Phys), Physical: 2 * int(named.Phys)}
	if named.Upper {
		register.Physical++
	}
	return register, true
}
