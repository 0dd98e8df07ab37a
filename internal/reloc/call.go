package reloc

import "debug/elf"

// Calls reports whether a relocation passes control to its symbol, rather than takes the address.
func (m *Machine) Calls(number uint32) bool {
	switch {
	case m == &amd64:
		return elf.R_X86_64(number) == elf.R_X86_64_PLT32
	case m == &riscv32 && (elf.R_RISCV(number) == elf.R_RISCV_CALL || elf.R_RISCV(number) == elf.R_RISCV_CALL_PLT):
		return true
	}
	kind := m.Kind(number)
	return kind != nil && kind.Branch != nil
}
