package lower

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/ssa"
)

func (f *function) assembly(statement *mir.Asm) {
	source := statement.Assembly
	assembly := ssa.Assembly{
		Template: source.Template, Clobbers: source.Clobbers,
		Memory: source.Memory, NoReturn: source.NoReturn, StackBytes: source.StackBytes,
	}
	inputs := make([]ssa.Value, len(statement.Inputs))
	for i := range inputs {
		inputs[i] = f.integer(&statement.Inputs[i])
		if t := f.Type(inputs[i]); t < f.word {
			inputs[i] = f.Resize(f.word, inputs[i], isSigned(statement.Inputs[i].Type()))
		}
		assembly.Inputs = append(assembly.Inputs, ssa.AsmOperand{Register: source.Inputs[i].Register, Type: f.Type(inputs[i])})
	}
	for _, output := range source.Outputs {
		assembly.Outputs = append(assembly.Outputs, ssa.AsmOperand{Register: output.Register, Type: max(f.scalarType(output.Type), ssa.I8)})
	}
	for i, result := range f.Asm(assembly, inputs...) {
		output := f.local(statement.Outputs[i])
		f.write(output, 0, f.Resize(f.scalarType(output.typ), result, false))
	}
}
