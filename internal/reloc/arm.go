package reloc

import "debug/elf"

// The bits of e_flags that say where floats are passed.
const (
	ARMSoftFloat = 0x200
	ARMHardFloat = 0x400
)

// From "ELF for the Arm Architecture", §5.6. A 32-bit Thumb instruction is two little-endian
// halfwords, so its first halfword is bits 0 to 15 of a field.
var arm = Machine{
	Class: elf.ELFCLASS32, InPlaceAddends: true, Address: uint32(elf.R_ARM_ABS32), Word: uint32(elf.R_ARM_ABS32),
	CodeMark: "$t", FunctionTag: 1, Fill: 0xDE, ABIFlags: ARMSoftFloat | ARMHardFloat, ABIOptional: true,
	name: armName,
	kinds: []Kind{
		elf.R_ARM_NONE:     {Field: nothing, Action: Ignore},
		elf.R_ARM_V4BX:     {Field: nothing, Action: Ignore},
		elf.R_ARM_ABS32:    {Field: data32},
		elf.R_ARM_TARGET1:  {Field: data32},
		elf.R_ARM_ABS16:    {Field: data16},
		elf.R_ARM_ABS8:     {Field: data8},
		elf.R_ARM_REL32:    {Field: int32s, Origin: Place},
		elf.R_ARM_PREL31:   {Field: signed(4, 31, span{0, 0, 31}), Origin: Place},
		elf.R_ARM_GOTOFF:   {Field: int32s, Origin: TableStart},
		elf.R_ARM_GOTPC:    {Field: int32s, Target: Table, Origin: Place},
		elf.R_ARM_GOT32:    {Field: int32s, Target: Slot, Origin: TableStart},
		elf.R_ARM_GOT_PREL: {Field: int32s, Target: Slot, Origin: Place},

		elf.R_ARM_THM_PC22:   {Field: thumbBranch24, Origin: Place, Branch: &Branch{Bias: 4, Tag: 1, Veneer: &thumbVeneer, Link: linkThumb}},
		elf.R_ARM_THM_JUMP24: {Field: thumbBranch24, Origin: Place, Branch: &Branch{Bias: 4, Tag: 1, Veneer: &thumbVeneer}},
		elf.R_ARM_THM_JUMP19: {Field: thumbBranch19, Origin: Place, Branch: &Branch{Bias: 4, Tag: 1, Veneer: &thumbVeneer}},
		elf.R_ARM_THM_JUMP11: {Field: signed(2, 12, span{1, 0, 11}), Origin: Place, Branch: &Branch{Bias: 4, Tag: 1}},
		elf.R_ARM_THM_JUMP8:  {Field: signed(2, 9, span{1, 0, 8}), Origin: Place, Branch: &Branch{Bias: 4, Tag: 1}},

		elf.R_ARM_THM_MOVW_ABS_NC:  {Field: half(0, thumbImmediate16...)},
		elf.R_ARM_THM_MOVT_ABS:     {Field: half(16, thumbImmediate16...)},
		elf.R_ARM_THM_MOVW_PREL_NC: {Field: half(0, thumbImmediate16...), Origin: Place},
		elf.R_ARM_THM_MOVT_PREL:    {Field: half(16, thumbImmediate16...), Origin: Place},

		elf.R_ARM_CALL:   {Field: armCall, Origin: Place, Branch: &Branch{Bias: 8, Veneer: &armVeneer, Link: linkARM}},
		elf.R_ARM_JUMP24: {Field: armBranch, Origin: Place, Branch: &Branch{Bias: 8, Veneer: &armVeneer}},
		elf.R_ARM_PC24:   {Field: armBranch, Origin: Place, Branch: &Branch{Bias: 8, Veneer: &armVeneer}},
		elf.R_ARM_PLT32:  {Field: armBranch, Origin: Place, Branch: &Branch{Bias: 8, Veneer: &armVeneer}},

		elf.R_ARM_MOVW_ABS_NC:  {Field: half(0, armImmediate16...)},
		elf.R_ARM_MOVT_ABS:     {Field: half(16, armImmediate16...)},
		elf.R_ARM_MOVW_PREL_NC: {Field: half(0, armImmediate16...), Origin: Place},
		elf.R_ARM_MOVT_PREL:    {Field: half(16, armImmediate16...), Origin: Place},
	},
}

var (
	thumbBranch24 = func() *Field {
		f := signed(4, 25, span{1, 16, 11}, span{12, 0, 10}, span{22, 27, 1}, span{23, 29, 1}, span{24, 10, 1})
		f.thumbJ = true
		return f
	}()
	thumbBranch19    = signed(4, 21, span{1, 16, 11}, span{12, 0, 6}, span{18, 29, 1}, span{19, 27, 1}, span{20, 10, 1})
	thumbImmediate16 = []span{{0, 16, 8}, {8, 28, 3}, {11, 10, 1}, {12, 0, 4}}
	armBranch        = signed(4, 26, span{2, 0, 24})
	armCall          = signed(4, 26, span{2, 0, 24}).multipleOf(2) // linkARM stores bit 1
	armImmediate16   = []span{{0, 0, 12}, {12, 16, 4}}

	// ldr.w pc, [pc, #0] and ldr pc, [pc, #-4], which also switch the instruction set.
	thumbVeneer = Veneer{"\xDF\xF8\x00\xF0\x00\x00\x00\x00", []VeneerRelocation{{4, uint32(elf.R_ARM_ABS32)}}, "$t", 4}
	armVeneer   = Veneer{"\x04\xF0\x1F\xE5\x00\x00\x00\x00", []VeneerRelocation{{4, uint32(elf.R_ARM_ABS32)}}, "$a", 4}
)

// half returns the field of a movw or a movt. Both hold the whole addend, unshifted.
func half(shift uint8, spans ...span) *Field {
	f := part(4).within(data32.Min, data32.Max)
	for _, s := range spans {
		f.spans = append(f.spans, span{s.from + shift, s.to, s.count})
	}
	f.addend = signed(4, 16, spans...)
	return f
}

func linkThumb(code []byte, exchange bool, _ int64) {
	const bl = 0x10
	code[3] |= bl
	if exchange {
		code[3] &^= bl
	}
}

func linkARM(code []byte, exchange bool, distance int64) {
	const bl, blx = 0xEB, 0xFA
	if exchange {
		code[3] = blx | byte(distance>>1&1)
	} else if code[3]&^1 == blx {
		code[3] = bl
	}
}

// armName corrects the names that debug/elf has from an older ABI.
func armName(number uint32) string {
	switch kind := elf.R_ARM(number); kind {
	case elf.R_ARM_THM_PC22:
		return "R_ARM_THM_CALL"
	case elf.R_ARM_GOTPC:
		return "R_ARM_BASE_PREL"
	case elf.R_ARM_GOT32:
		return "R_ARM_GOT_BREL"
	default:
		return kind.String()
	}
}
