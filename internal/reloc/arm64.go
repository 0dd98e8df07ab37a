package reloc

import "debug/elf"

// From "ELF for the Arm 64-bit Architecture", §5.7.
var arm64 = Machine{
	Class: elf.ELFCLASS64, Address: uint32(elf.R_AARCH64_ABS64), Word: uint32(elf.R_AARCH64_ABS32), CodeMark: "$x",
	name: func(number uint32) string { return elf.R_AARCH64(number).String() },
	kinds: []Kind{
		elf.R_AARCH64_NONE:   {Field: nothing, Action: Ignore},
		elf.R_AARCH64_NULL:   {Field: nothing, Action: Ignore},
		elf.R_AARCH64_ABS64:  {Field: data64},
		elf.R_AARCH64_ABS32:  {Field: data32},
		elf.R_AARCH64_ABS16:  {Field: data16},
		elf.R_AARCH64_PREL64: {Field: data64, Origin: Place},
		elf.R_AARCH64_PREL32: {Field: int32s, Origin: Place},
		elf.R_AARCH64_PREL16: {Field: int16s, Origin: Place},

		elf.R_AARCH64_MOVW_UABS_G0:    {Field: part(4, span{0, 5, 16}).within(0, 1<<16-1)},
		elf.R_AARCH64_MOVW_UABS_G0_NC: {Field: part(4, span{0, 5, 16})},
		elf.R_AARCH64_MOVW_UABS_G1:    {Field: part(4, span{16, 5, 16}).within(0, 1<<32-1)},
		elf.R_AARCH64_MOVW_UABS_G1_NC: {Field: part(4, span{16, 5, 16})},
		elf.R_AARCH64_MOVW_UABS_G2:    {Field: part(4, span{32, 5, 16}).within(0, 1<<48-1)},
		elf.R_AARCH64_MOVW_UABS_G2_NC: {Field: part(4, span{32, 5, 16})},
		elf.R_AARCH64_MOVW_UABS_G3:    {Field: part(4, span{48, 5, 16})},

		elf.R_AARCH64_LD_PREL_LO19:        {Field: arm64Offset19, Origin: Place},
		elf.R_AARCH64_ADR_PREL_LO21:       {Field: signed(4, 21, span{0, 29, 2}, span{2, 5, 19}), Origin: Place},
		elf.R_AARCH64_ADR_PREL_PG_HI21:    {Field: arm64Page, Origin: PlacePage},
		elf.R_AARCH64_ADR_PREL_PG_HI21_NC: {Field: part(4, arm64Page.spans...), Origin: PlacePage},
		elf.R_AARCH64_ADD_ABS_LO12_NC:     {Field: arm64Low12(0)},
		elf.R_AARCH64_LDST8_ABS_LO12_NC:   {Field: arm64Low12(0)},
		elf.R_AARCH64_LDST16_ABS_LO12_NC:  {Field: arm64Low12(1)},
		elf.R_AARCH64_LDST32_ABS_LO12_NC:  {Field: arm64Low12(2)},
		elf.R_AARCH64_LDST64_ABS_LO12_NC:  {Field: arm64Low12(3)},
		elf.R_AARCH64_LDST128_ABS_LO12_NC: {Field: arm64Low12(4)},

		elf.R_AARCH64_TSTBR14:  {Field: signed(4, 16, span{2, 5, 14}), Origin: Place, Branch: &Branch{}},
		elf.R_AARCH64_CONDBR19: {Field: arm64Offset19, Origin: Place, Branch: &Branch{}},
		elf.R_AARCH64_JUMP26:   {Field: arm64Offset26, Origin: Place, Branch: &Branch{Veneer: &arm64Veneer}},
		elf.R_AARCH64_CALL26:   {Field: arm64Offset26, Origin: Place, Branch: &Branch{Veneer: &arm64Veneer}},

		elf.R_AARCH64_GOT_LD_PREL19:     {Field: arm64Offset19, Target: Slot, Origin: Place},
		elf.R_AARCH64_ADR_GOT_PAGE:      {Field: arm64Page, Target: Slot, Origin: PlacePage},
		elf.R_AARCH64_LD64_GOT_LO12_NC:  {Field: arm64Low12(3), Target: Slot},
		elf.R_AARCH64_LD64_GOTPAGE_LO15: {Field: part(4, span{3, 10, 12}).within(0, 1<<15-1).multipleOf(8), Target: Slot, Origin: TablePage},
	},
}

var (
	arm64Offset19 = signed(4, 21, span{2, 5, 19})
	arm64Offset26 = signed(4, 28, span{2, 0, 26})
	arm64Page     = signed(4, 33, span{12, 29, 2}, span{14, 5, 19})

	// adrp x16, target; add x16, x16, :lo12:target; br x16
	arm64Veneer = Veneer{
		Code: "\x10\x00\x00\x90\x10\x02\x00\x91\x00\x02\x1F\xD6", Mark: "$x",
		Relocations: []VeneerRelocation{{0, uint32(elf.R_AARCH64_ADR_PREL_PG_HI21)}, {4, uint32(elf.R_AARCH64_ADD_ABS_LO12_NC)}},
	}
)

// arm64Low12 returns the field of the offset within a page, scaled by the size of an access.
func arm64Low12(shift uint8) *Field {
	return part(4, span{shift, 10, 12 - shift}).multipleOf(1 << shift)
}
