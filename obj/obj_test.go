package obj

import (
	"bytes"
	"debug/elf"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/internal/testtool"
)

var machines = []elf.Machine{elf.EM_X86_64, elf.EM_ARM, elf.EM_AARCH64, elf.EM_RISCV}

func sample(machine elf.Machine) *File {
	m := reloc.ForMachine(machine)
	f := &File{
		Name: "sample.o", Class: m.Class, Machine: machine,
		Sections: []Section{
			{Name: ".text.f", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR, Alignment: 4, Data: make([]byte, 70000)},
			{
				Name: ".data", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Alignment: 8, Data: make([]byte, 16),
				Relocations: []Relocation{{0, m.Address, 2, -12}, {8, m.Word, 0, 100}},
			},
			{Name: ".bss", Type: elf.SHT_NOBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Alignment: 64, Size: 1 << 20},
		},
		Symbols: []Symbol{
			{Name: "local", Type: elf.STT_OBJECT, Section: 2, Value: 8, Size: 4},
			{Name: "f", Binding: elf.STB_GLOBAL, Type: elf.STT_FUNC, Value: m.FunctionTag, Size: 70000, Visibility: elf.STV_HIDDEN},
			{Name: "wanted", Binding: elf.STB_WEAK, Section: Undefined},
			{Name: "fixed", Binding: elf.STB_GLOBAL, Section: Absolute, Value: 0xE000E000},
			{Name: "tentative", Binding: elf.STB_GLOBAL, Type: elf.STT_OBJECT, Section: Common, Value: 4, Size: 12},
		},
		Stacks: []StackUse{{Function: 1, Bytes: 48, Growth: 16, Groups: []string{"a"}, Indirect: []string{"", "b"}}},
		Groups: []Group{{1, []SectionIndex{0, 1}}},
	}
	if machine == elf.EM_ARM {
		f.Flags = 0x05000400
	}
	return f
}

func write(t testing.TB, f *File) []byte {
	t.Helper()
	data, err := Write(f)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRoundTrip(t *testing.T) {
	for _, machine := range machines {
		f := sample(machine)
		data := write(t, f)
		got, err := Read(f.Name, data)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(f, sample(machine)) {
			t.Errorf("%v: Write changes its argument", machine)
		}
		if again, err := Read(f.Name, write(t, got)); err != nil || !reflect.DeepEqual(again, got) {
			t.Errorf("%v: a second round trip differs: %v", machine, err)
		}
		last := got.Symbols[len(got.Symbols)-4:]
		first := got.Sections[1].Relocations[0]
		if !reflect.DeepEqual(last, f.Symbols[1:]) || got.Symbols[first.Symbol].Name != "wanted" || first.Addend != -12 ||
			!reflect.DeepEqual(got.Sections[2], f.Sections[2]) || got.Stacks[0].Bytes != 48 || !reflect.DeepEqual(got.Stacks[0].Indirect, f.Stacks[0].Indirect) || got.Symbols[got.Stacks[0].Function].Name != "f" ||
			!reflect.DeepEqual(got.Groups[0].Sections, f.Groups[0].Sections) || got.Flags != f.Flags {
			t.Errorf("%v: the file comes back changed", machine)
		}
		testtool.WantAll(t, testtool.Inspect(t, data, "readelf", "-a"), "COMDAT group section", "GLOBAL DEFAULT COM tentative")
	}
}

func TestThumb(t *testing.T) {
	const bl, movt, nop = "\x00\xF0\x00\xD0", "\xC0\xF2\x00\x00", "\x00\xBF"
	f := sample(elf.EM_ARM)
	f.Symbols[1].Size = 14
	f.Sections[0].Data, f.Sections[0].DataRanges = []byte(bl+movt+"\x04\x03\x02\x01"+nop), []Range{{8, 12}}
	f.Sections[0].Relocations = []Relocation{{0, uint32(elf.R_ARM_THM_PC22), 2, -4}, {4, uint32(elf.R_ARM_THM_MOVT_ABS), 0, -2}}
	data := write(t, f)
	testtool.WantAll(t, testtool.Inspect(t, data, "readelf", "-A"), "Tag_THUMB_ISA_use: Thumb-2", "Tag_ABI_VFP_args: VFP registers")
	testtool.WantAll(t, testtool.Inspect(t, data, "arm-linux-gnueabihf-objdump", "-d"), "f7ff fffe bl", "movt r0, #65534", ".word 0x01020304", "bf00 nop")

	f.Sections[0].Relocations[1].Addend = 1 << 15
	if _, err := Write(f); err == nil || !strings.Contains(err.Error(), "addend of R_ARM_THM_MOVT_ABS at 0x4 is out of range") {
		t.Errorf("got %v", err)
	}
}

func TestManySections(t *testing.T) {
	// Around these counts, the header's fields and then the symbols' overflow.
	for _, count := range []int{65274, 65275, 65276, 65280} {
		f := &File{Class: elf.ELFCLASS64, Machine: elf.EM_X86_64}
		for i := range count {
			f.Sections = append(f.Sections, Section{Name: fmt.Sprint(".text.", i), Type: elf.SHT_PROGBITS, Data: []byte{byte(i)}})
			f.Symbols = append(f.Symbols, Symbol{Name: fmt.Sprint("f", i), Binding: elf.STB_GLOBAL, Section: SectionIndex(i)})
		}
		data := write(t, f)
		if got, err := Read("", data); err != nil || !reflect.DeepEqual(got, f) {
			t.Fatalf("%d sections do not come back: %v", count, err)
		}
		testtool.WantAll(t, testtool.Inspect(t, data, "readelf", "-h", "-s"), fmt.Sprintf("DEFAULT %d f%d", count, count-1))
	}
}

func TestInvalidFiles(t *testing.T) {
	for want, spoil := range map[string]func(*File){
		"not a supported machine": func(f *File) { f.Class = elf.ELFCLASS64 },
		"invalid alignment":       func(f *File) { f.Sections[0].Alignment = 3 },
		"too large":               func(f *File) { f.Sections[2].Size = 1 << 32 },
		"lies outside":            func(f *File) { f.Sections[1].Relocations[0].Offset = 13 },
		"names no symbol":         func(f *File) { f.Sections[1].Relocations[0].Symbol = 5 },
		"does not fit":            func(f *File) { f.Sections[1].Relocations[0].Addend = 1 << 32 },
		"lies in no section":      func(f *File) { f.Symbols[0].Section = 3 },
		"zero byte":               func(f *File) { f.Symbols[0].Name = "a\x00b" },
		"invalid member":          func(f *File) { f.Groups[0].Sections[1] = 0 },
	} {
		f := sample(elf.EM_RISCV)
		spoil(f)
		if _, err := Write(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func small(machine elf.Machine) *File {
	f := sample(machine)
	f.Sections[0].Data = f.Sections[0].Data[:4]
	return f
}

func TestDamagedFiles(t *testing.T) {
	for _, machine := range machines {
		data := write(t, small(machine))
		for i := range data {
			if _, err := Read("a.o", data[:i]); err == nil || !strings.HasPrefix(err.Error(), "a.o: ") {
				t.Fatalf("%v: %d bytes give %v", machine, i, err)
			}
			for _, value := range []byte{0, 1, 0x7F, 0xFF} {
				damaged := bytes.Clone(data)
				damaged[i] = value
				checkRead(t, damaged)
			}
		}
	}
}

// checkRead demands that whatever is read is valid.
func checkRead(t *testing.T, data []byte) {
	files, _ := ReadArchive("a.a", data)
	if f, err := Read("a.o", data); err == nil {
		files = append(files, f)
	}
	for _, f := range files {
		if err := f.Validate(); err != nil {
			t.Error(err)
		}
		_, _ = Write(f)
	}
}

func FuzzRead(f *testing.F) {
	for _, machine := range machines {
		f.Add(write(f, small(machine)))
	}
	f.Fuzz(checkRead)
}

func TestArchive(t *testing.T) {
	short, long := small(elf.EM_X86_64), small(elf.EM_X86_64)
	short.Name, long.Name, long.Symbols[1].Name = "build/é.o", "a name longer than a header holds.o", "g"
	data, err := WriteArchive([]*File{short, long})
	if err != nil {
		t.Fatal(err)
	}
	files, err := ReadArchive("lib.a", data)
	if err != nil || len(files) != 2 || files[0].Name != "lib.a(é.o)" || files[1].Name != "lib.a("+long.Name+")" ||
		!reflect.DeepEqual(files[1].Symbols, long.Symbols) {
		t.Fatalf("got %v, %v", files, err)
	}
	for i := range data {
		checkRead(t, data[:i])
		damaged := bytes.Clone(data)
		damaged[i] = '9'
		checkRead(t, damaged)
	}
	for text, want := range map[string]string{"!<thin>\n": "thin", "hello": "not an archive", string(data[:len(data)-9]): "cut short"} {
		if _, err := ReadArchive("lib.a", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	testtool.WantAll(t, testtool.Inspect(t, data, "nm", "--print-armap"), "f in é.o", "g in "+long.Name, "tentative in "+long.Name)
}
