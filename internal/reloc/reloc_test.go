package reloc

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/testtool"
)

// Each field is given every single bit and both its limits, and must agree with an assembler.
func TestFieldsAgainstLLVM(t *testing.T) {
	const thumb, a32, a64, rv32, rv32c = "thumbv7", "armv7", "aarch64", "riscv32", "riscv32 -mattr=+c"
	for _, c := range []struct {
		triple, format string
		field          *Field
	}{
		{thumb, "bl #%d", arm.kinds[elf.R_ARM_THM_PC22].Field},
		{thumb, "b.w #%d", arm.kinds[elf.R_ARM_THM_JUMP24].Field},
		{thumb, "bne.w #%d", arm.kinds[elf.R_ARM_THM_JUMP19].Field},
		{thumb, "b.n #%d", arm.kinds[elf.R_ARM_THM_JUMP11].Field},
		{thumb, "bne.n #%d", arm.kinds[elf.R_ARM_THM_JUMP8].Field},
		{thumb, "movw r9, #(%d & 0xffff)", arm.kinds[elf.R_ARM_THM_MOVW_ABS_NC].Field},
		{thumb, "movt r9, #((%d >> 16) & 0xffff)", arm.kinds[elf.R_ARM_THM_MOVT_ABS].Field},
		{thumb, "movt r9, #(%d & 0xffff)", arm.kinds[elf.R_ARM_THM_MOVT_ABS].Field.Addend()},
		{a32, "b #%d", arm.kinds[elf.R_ARM_JUMP24].Field},
		{a32, "movt r9, #((%d >> 16) & 0xffff)", arm.kinds[elf.R_ARM_MOVT_ABS].Field},
		{a64, "bl #%d", arm64.kinds[elf.R_AARCH64_CALL26].Field},
		{a64, "adrp x1, #%d", arm64.kinds[elf.R_AARCH64_ADR_PREL_PG_HI21].Field},
		{a64, "movk x1, #((%d >> 32) & 0xffff), lsl #32", arm64.kinds[elf.R_AARCH64_MOVW_UABS_G2].Field},
		{rv32, "bne a0, a1, %d", riscv32.kinds[elf.R_RISCV_BRANCH].Field},
		{rv32, "jal ra, %d", riscv32.kinds[elf.R_RISCV_JAL].Field},
		{rv32, "lui a0, %%hi(%d)", riscv32.kinds[elf.R_RISCV_HI20].Field},
		{rv32, "addi a0, a1, %%lo(%d)", riscv32.kinds[elf.R_RISCV_LO12_I].Field},
		{rv32, "sw a0, %%lo(%d)(a1)", riscv32.kinds[elf.R_RISCV_LO12_S].Field},
		{rv32c, "c.bnez a0, %d", riscv32.kinds[elf.R_RISCV_RVC_BRANCH].Field},
		{rv32c, "c.j %d", riscv32.kinds[elf.R_RISCV_RVC_JUMP].Field},
	} {
		values := []int64{0, c.field.Min, c.field.Max &^ (max(c.field.Multiple, 1) - 1)}
		for bit := range 48 {
			if c.field.Fits(1 << bit) {
				values = append(values, 1<<bit, max(-1<<bit, c.field.Min))
			}
		}
		var text strings.Builder
		for _, value := range values {
			fmt.Fprintf(&text, c.format+"\n", value)
		}
		encodings := assemble(t, c.triple, text.String())
		for i, value := range values {
			got := bytes.Clone(encodings[(i+1)%len(values)]) // whatever was there is overwritten
			if err := c.field.Put(got, value); err != nil || !bytes.Equal(got, encodings[i]) {
				t.Errorf("%s with %d: got %x, %v; want %x", c.format, value, got, err, encodings[i])
			}
			if isSigned := c.field.Multiple != 0; isSigned && c.field.Get(got) != value {
				t.Errorf("%s with %d reads back as %d", c.format, value, c.field.Get(got))
			}
		}
	}
}

func assemble(t *testing.T, triple, text string) (encodings [][]byte) {
	command := exec.Command(testtool.Need(t, "llvm-mc"), strings.Fields("-show-encoding -triple="+triple)...)
	command.Stdin = strings.NewReader(text)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, line := range strings.Split(string(output), "encoding: [")[1:] {
		list, _, _ := strings.Cut(line, "]")
		code, err := hex.DecodeString(strings.NewReplacer("0x", "", ",", "").Replace(list))
		if err != nil {
			t.Fatal(list, err)
		}
		encodings = append(encodings, code)
	}
	return encodings
}

func TestRanges(t *testing.T) {
	for _, c := range []struct {
		field *Field
		value int64
		want  string
	}{
		{thumbBranch24, 1 << 24, "out of range: 16777216 is outside -16777216..16777215"},
		{thumbBranch19, -1<<20 - 2, "out of range"},
		{riscvBranch, 3, "misaligned: 3 is not a multiple of 2"},
		{arm64Low12(3), 0x1004, "misaligned"},
		{amd64.kinds[elf.R_X86_64_32].Field, -1, "out of range"},
		{amd64.kinds[elf.R_X86_64_32S].Field, 1 << 31, "out of range"},
	} {
		code := make([]byte, 4)
		if err := c.field.Put(code, c.value); err == nil || !strings.HasPrefix(err.Error(), c.want) || string(code) != "\x00\x00\x00\x00" {
			t.Errorf("%d: got %x, %v; want %s", c.value, code, err, c.want)
		}
	}
}

func TestLEB128KeepsItsLength(t *testing.T) {
	code := []byte{0x80, 0x80, 0x00, 0x55}
	if err := leb128.Measure(code).Put(code, 300); err != nil || !bytes.Equal(code, []byte{0xAC, 0x82, 0x00, 0x55}) {
		t.Errorf("got %x, %v", code, err)
	}
	if leb128.Measure(code[:2]) != nil {
		t.Error("a number without an end has a length")
	}
}
