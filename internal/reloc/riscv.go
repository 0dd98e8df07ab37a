package reloc

import "debug/elf"

// From the RISC-V ELF psABI, "Relocations". Relaxation is optional, and we do none: the sequences
// that a compiler emits reach any address as they are. Only alignment must be honoured.
var riscv32 = Machine{
	Class: elf.ELFCLASS32, Address: uint32(elf.R_RISCV_32), Word: uint32(elf.R_RISCV_32),
	ABIFlags: riscvFloatABI | riscvEmbedded,
	Nops:     []string{2: "\x01\x00", 4: "\x13\x00\x00\x00"},
	name:     func(number uint32) string { return elf.R_RISCV(number).String() },
	kinds: []Kind{
		elf.R_RISCV_NONE:     {Field: nothing, Action: Ignore},
		elf.R_RISCV_RELAX:    {Field: nothing, Action: Ignore},
		elf.R_RISCV_ALIGN:    {Field: nothing, Action: Align},
		elf.R_RISCV_32:       {Field: data32},
		elf.R_RISCV_64:       {Field: data64},
		elf.R_RISCV_32_PCREL: {Field: int32s, Origin: Place},

		elf.R_RISCV_BRANCH:     {Field: riscvBranch, Origin: Place, Branch: &Branch{}},
		elf.R_RISCV_JAL:        {Field: riscvJump, Origin: Place, Branch: &Branch{Veneer: &riscvVeneer}},
		elf.R_RISCV_RVC_BRANCH: {Field: riscvShortBranch, Origin: Place, Branch: &Branch{}},
		elf.R_RISCV_RVC_JUMP:   {Field: riscvShortJump, Origin: Place, Branch: &Branch{}},
		elf.R_RISCV_CALL:       {Field: riscvHigh(8, span{0, 52, 12}), Origin: Place},
		elf.R_RISCV_CALL_PLT:   {Field: riscvHigh(8, span{0, 52, 12}), Origin: Place},

		elf.R_RISCV_HI20:         {Field: riscvHigh(4)},
		elf.R_RISCV_LO12_I:       {Field: riscvLowI},
		elf.R_RISCV_LO12_S:       {Field: riscvLowS},
		elf.R_RISCV_PCREL_HI20:   {Field: riscvHigh(4), Origin: Place},
		elf.R_RISCV_GOT_HI20:     {Field: riscvHigh(4), Target: Slot, Origin: Place},
		elf.R_RISCV_PCREL_LO12_I: {Field: riscvLowI, Origin: PairedPlace},
		elf.R_RISCV_PCREL_LO12_S: {Field: riscvLowS, Origin: PairedPlace},

		// These come in pairs that leave the difference of two labels.
		elf.R_RISCV_SET6:  {Field: part(1, span{0, 0, 6})},
		elf.R_RISCV_SET8:  {Field: part(1, span{0, 0, 8})},
		elf.R_RISCV_SET16: {Field: part(2, span{0, 0, 16})},
		elf.R_RISCV_SET32: {Field: part(4, span{0, 0, 32})},
		elf.R_RISCV_ADD8:  {Field: part(1, span{0, 0, 8}), Action: Add},
		elf.R_RISCV_ADD16: {Field: part(2, span{0, 0, 16}), Action: Add},
		elf.R_RISCV_ADD32: {Field: part(4, span{0, 0, 32}), Action: Add},
		elf.R_RISCV_ADD64: {Field: data64, Action: Add},
		elf.R_RISCV_SUB6:  {Field: part(1, span{0, 0, 6}), Action: Subtract},
		elf.R_RISCV_SUB8:  {Field: part(1, span{0, 0, 8}), Action: Subtract},
		elf.R_RISCV_SUB16: {Field: part(2, span{0, 0, 16}), Action: Subtract},
		elf.R_RISCV_SUB32: {Field: part(4, span{0, 0, 32}), Action: Subtract},
		elf.R_RISCV_SUB64: {Field: data64, Action: Subtract},

		riscvSetULEB128: {Field: leb128},
		riscvSubULEB128: {Field: leb128, Action: Subtract},
	},
}

const (
	riscvFloatABI, riscvEmbedded     = 0x6, 0x8
	riscvSetULEB128, riscvSubULEB128 = 60, 61
)

var (
	riscvBranch      = signed(4, 13, span{1, 8, 4}, span{5, 25, 6}, span{11, 7, 1}, span{12, 31, 1})
	riscvJump        = signed(4, 21, span{1, 21, 10}, span{11, 20, 1}, span{12, 12, 8}, span{20, 31, 1})
	riscvShortBranch = signed(2, 9, span{1, 3, 2}, span{3, 10, 2}, span{5, 2, 1}, span{6, 5, 2}, span{8, 12, 1})
	riscvShortJump   = signed(2, 12,
		span{1, 3, 3}, span{4, 11, 1}, span{5, 2, 1}, span{6, 7, 1}, span{7, 6, 1}, span{8, 9, 2}, span{10, 8, 1}, span{11, 12, 1})
	riscvLowI = part(4, span{0, 20, 12})
	riscvLowS = part(4, span{0, 7, 5}, span{5, 25, 7})

	// It is `tail`, and so changes t1.
	riscvVeneer = Veneer{"\x17\x03\x00\x00\x67\x00\x03\x00", []VeneerRelocation{{0, uint32(elf.R_RISCV_CALL)}}, "$x", 0}

	// leb128 stands for the field that Measure works out.
	leb128 = part(1, span{0, 0, 7})
)

func riscvHigh(size int, low ...span) *Field {
	f := part(size, append(low, span{12, 12, 20})...).within(data32.Min, data32.Max)
	f.roundedFrom = 12
	return f
}

// Measure returns the field as it lies at the start of code, or nil if code is too short for it.
// Only a LEB128 number has a size of its own.
func (f *Field) Measure(code []byte) *Field {
	if f != leb128 {
		if len(code) < f.Size {
			return nil
		}
		return f
	}
	measured := part(0)
	for i, b := range code[:min(len(code), 8)] {
		measured.spans = append(measured.spans, span{uint8(7 * i), uint8(8 * i), 7})
		measured.Size++
		if b < 0x80 {
			return measured
		}
	}
	return nil
}
