package mach

import (
	"fmt"
	"strings"
)

// String dumps a function, for tests and for the messages of the allocation checker.
func (f *Func) String() string {
	var text strings.Builder
	for _, id := range f.Layout {
		block := &f.Blocks[id]
		fmt.Fprintf(&text, "b%d%v: frequency %d\n", id, block.Params, block.Frequency)
		for i := range block.Instrs {
			fmt.Fprintf(&text, "\t%s\n", f.Describe(&block.Instrs[i]))
		}
		for i := range block.Succs {
			fmt.Fprintf(&text, "\t-> b%d%v\n", block.Succs[i].To, f.Arguments(&block.Succs[i]))
		}
	}
	return text.String()
}

// Describe dumps an instruction.
func (f *Func) Describe(instr *Instr) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s.%d", f.Target.Ops[instr.Op].Name, instr.Size)
	for _, operand := range f.Operands(instr) {
		place := "slot"
		if int(operand.Phys) < len(f.Target.RegisterNames) {
			place = f.Target.RegisterNames[operand.Phys]
		}
		fmt.Fprintf(&text, " %sv%d:%s", [...]string{"", "=", "=&"}[operand.Role], operand.Reg, place)
	}
	if instr.Ref != 0 || instr.Offset != 0 {
		kind := [...]string{"", "symbol", "external", "table", "slot", "spill", "outgoing", "incoming"}[instr.Ref.Kind()]
		fmt.Fprintf(&text, " [%s%d%+d]", kind, instr.Ref.Index(), instr.Offset)
	}
	if instr.Imm != 0 {
		fmt.Fprintf(&text, " #%d", instr.Imm)
	}
	if instr.Exit != NoExit {
		fmt.Fprintf(&text, " exit %d if %d", instr.Exit, instr.Condition)
	}
	return text.String()
}
