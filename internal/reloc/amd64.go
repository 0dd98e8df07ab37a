package reloc

import (
	"debug/elf"
	"math"
)

// From the System V ABI, AMD64 supplement, §4.4. A static program needs no PLT.
var amd64 = Machine{
	Class: elf.ELFCLASS64, Address: uint32(elf.R_X86_64_64), Word: uint32(elf.R_X86_64_32), Fill: 0xCC,
	name: func(number uint32) string { return elf.R_X86_64(number).String() },
	kinds: []Kind{
		elf.R_X86_64_NONE:          {Field: nothing, Action: Ignore},
		elf.R_X86_64_64:            {Field: data64},
		elf.R_X86_64_32:            {Field: part(4, span{0, 0, 32}).within(0, math.MaxUint32)},
		elf.R_X86_64_32S:           {Field: int32s},
		elf.R_X86_64_16:            {Field: data16},
		elf.R_X86_64_8:             {Field: data8},
		elf.R_X86_64_PC64:          {Field: data64, Origin: Place},
		elf.R_X86_64_PC32:          {Field: int32s, Origin: Place},
		elf.R_X86_64_PLT32:         {Field: int32s, Origin: Place},
		elf.R_X86_64_PC16:          {Field: int16s, Origin: Place},
		elf.R_X86_64_PC8:           {Field: int8s, Origin: Place},
		elf.R_X86_64_GOTPCREL:      {Field: int32s, Target: Slot, Origin: Place},
		elf.R_X86_64_GOTPCRELX:     {Field: int32s, Target: Slot, Origin: Place},
		elf.R_X86_64_REX_GOTPCRELX: {Field: int32s, Target: Slot, Origin: Place},
		elf.R_X86_64_GOTPCREL64:    {Field: data64, Target: Slot, Origin: Place},
		elf.R_X86_64_GOT32:         {Field: int32s, Target: Slot, Origin: TableStart},
		elf.R_X86_64_GOT64:         {Field: data64, Target: Slot, Origin: TableStart},
		elf.R_X86_64_GOTOFF64:      {Field: data64, Origin: TableStart},
		elf.R_X86_64_PLTOFF64:      {Field: data64, Origin: TableStart},
		elf.R_X86_64_GOTPC32:       {Field: int32s, Target: Table, Origin: Place},
		elf.R_X86_64_GOTPC64:       {Field: data64, Target: Table, Origin: Place},
	},
}
