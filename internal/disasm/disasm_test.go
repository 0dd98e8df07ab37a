package disasm

import (
	"debug/elf"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/secc-lang/secc/obj"
)

func TestInstructions(t *testing.T) {
	for _, c := range []struct {
		machine    elf.Machine
		code, want string
	}{
		{elf.EM_X86_64, "4801d8", "add rax, rbx"},
		{elf.EM_X86_64, "e8fbffffff", "call 0x1000"},
		{elf.EM_X86_64, "7402", "jz 0x1004"},
		{elf.EM_X86_64, "c442b1f7d3", "shlx r10, r11, r9"},
		{elf.EM_X86_64, "c4e238f2442408", "andn eax, r8d, dword ptr [rsp+0x8]"},
		{elf.EM_X86_64, "c4e278f3c9", "blsr eax, ecx"},
		{elf.EM_X86_64, "c4e3fbf0c107", "rorx rax, rcx, 0x7"},
		{elf.EM_X86_64, "e8", ".byte 0xe8"},
		{elf.EM_AARCH64, "2000028b", "add x0, x1, x2"},
		{elf.EM_AARCH64, "ffffff97", "bl 0xffc"},
		{elf.EM_AARCH64, "000000b0", "adrp x0, 0x2000"},
		{elf.EM_AARCH64, "4100e0f8", "ldaddal x0, x1, [x2]"},
		{elf.EM_AARCH64, "ff7fa348", "cash w3, wzr, [sp]"},
		{elf.EM_ARM, "7047", "bx lr"},
		{elf.EM_RISCV, "3305b502", "mul a0, a0, a1"},
	} {
		code, _ := hex.DecodeString(c.code)
		if text, length := machines[c.machine].newDecoder()(code, 0x1000); text != c.want || length != len(code) {
			t.Errorf("%v %s gives %q of %d bytes, want %q", c.machine, c.code, text, length, c.want)
		}
	}
}

func TestAnyBytesDecode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, number := range []elf.Machine{elf.EM_X86_64, elf.EM_AARCH64, elf.EM_ARM, elf.EM_RISCV} {
		decode := machines[number].newDecoder()
		for round := range 10000 {
			code := make([]byte, 1+random.IntN(8))
			for i := range code {
				code[i] = byte(random.Uint32())
			}
			if round%4 == 0 {
				copy(code, []byte{0xC4, 0xE2 + byte(round/4%2)})
			}
			if text, length := decode(code, 0); text == "" || length < 1 || length > len(code) {
				t.Fatalf("%v %x gives %q of %d bytes", number, code, text, length)
			}
		}
	}
}

func TestObjectWithDataAndRelocations(t *testing.T) {
	data, err := obj.Write(&obj.File{
		Class: elf.ELFCLASS32, Machine: elf.EM_ARM, Flags: 0x05000400,
		Sections: []obj.Section{{
			Name: ".text", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR, Alignment: 4,
			Data:        []byte{0x00, 0xF0, 0x00, 0xF8, 0x70, 0x47, 0x70, 0x47, 0x70, 0x47},
			DataRanges:  []obj.Range{{Start: 4, End: 8}},
			Relocations: []obj.Relocation{{Type: uint32(elf.R_ARM_THM_PC22), Symbol: 1, Addend: -4}},
		}},
		Symbols: []obj.Symbol{
			{Name: "first", Binding: elf.STB_GLOBAL, Type: elf.STT_FUNC, Value: 1},
			{Name: "other", Binding: elf.STB_GLOBAL, Section: obj.Undefined},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	listing, err := List("a.o", data)
	for _, want := range []string{"first:\n       0:", "// R_ARM_THM_PC22 other-4\n", "4:  70477047  .word 0x47704770\n", "8:  7047      bx lr\n"} {
		if !strings.Contains(string(listing), want) {
			t.Errorf("no %q in\n%s%v", want, listing, err)
		}
	}
	for length := range data {
		if _, err := List("a.o", data[:length]); err == nil {
			t.Errorf("the first %d bytes give no error", length)
		}
	}
}
