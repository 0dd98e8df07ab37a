package build

import (
	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// assembler lets the checker ask the back end about inline assembly without importing it.
type assembler struct{ plan *platform.Plan }

// Register implements check.Assembler.
func (a assembler) Register(name string) (check.Register, bool) {
	register, known := codegen.LookupRegister(a.plan, name)
	return check.Register(register), known
}

// Check implements check.Assembler. A template depends on its operands' registers, not their types.
func (a assembler) Check(statement *typed.Assembly) error {
	return codegen.CheckAssembly(ssa.Assembly{
		Template: statement.Template, Inputs: registers(statement.Inputs), Outputs: registers(statement.Outputs),
		Clobbers: statement.Clobbers, Memory: statement.Memory, NoReturn: statement.NoReturn, StackBytes: statement.StackBytes,
	}, a.plan)
}

func registers(operands []typed.AsmOperand) []ssa.AsmOperand {
	converted := make([]ssa.AsmOperand, len(operands))
	for i, operand := range operands {
		converted[i].Register = operand.Register
	}
	return converted
}
