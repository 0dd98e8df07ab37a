package dwarfwrite

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/obj"
)

var machines = []elf.Machine{elf.EM_X86_64, elf.EM_ARM, elf.EM_AARCH64, elf.EM_RISCV}

func sample(machine elf.Machine) *obj.File {
	m := reloc.ForMachine(machine)
	return &obj.File{
		Name: "sample.o", Class: m.Class, Machine: machine,
		Sections: []obj.Section{{Name: ".text.f", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR, Alignment: 4, Data: make([]byte, 70000)}},
		Symbols: []obj.Symbol{
			{Name: "local", Size: 4},
			{Name: "f", Binding: elf.STB_GLOBAL, Type: elf.STT_FUNC, Value: m.FunctionTag, Size: 70000},
			{Name: "wanted", Binding: elf.STB_WEAK, Section: obj.Undefined},
		},
	}
}

func write(t testing.TB, f *obj.File) []byte {
	t.Helper()
	data, err := obj.Write(f)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func sampleDebug() *Unit {
	return &Unit{
		Name: "/build/main.sec", Producer: "secc", Files: []string{"main.sec", `lib\fmt.sec`},
		Frames: FrameConvention{ReturnAddress: 14, Initial: []FrameRule{{Op: FrameDefineCFA, Register: 13}}},
		Functions: []Function{{
			Name: "main.F", Symbol: 1, Line: 3,
			Lines: []LineRow{{Line: 3}, {Offset: 4, Line: 9, PrologueEnd: true}, {Offset: 4, File: 1, Line: 200, Column: 5}, {Offset: 70000, Line: 1}},
			Frame: []FrameRule{
				{2, FrameDefineCFAOffset, 0, 200}, {2, FrameSave, 14, -4}, {2, FrameSave, 264, -16}, {100, FrameRememberState, 0, 0},
				{100, FrameRestore, 14, 0}, {400, FrameRestoreState, 0, 0}, {68000, FrameDefineCFARegister, 7, 0}, {68000, FrameUndefine, 14, 0},
			},
		}},
	}
}

func TestDebugReads(t *testing.T) {
	for _, machine := range machines {
		f := sample(machine)
		if err := Add(f, sampleDebug()); err != nil {
			t.Fatal(err)
		}
		data := write(t, f)
		if bytes.Contains(data, []byte("/build")) {
			t.Error("an absolute path is kept")
		}
		testtool.WantAll(t, testtool.Inspect(t, data, "llvm-dwarfdump", "--debug-line", "--debug-info"),
			`name: "lib/fmt.sec"`, "0004 200 5 2 0 0 is_stmt prologue_end 0x0000000000011170 200 5 2 0 0 is_stmt end_sequence", `("main.F")`)
		testtool.WantAll(t, testtool.Inspect(t, data, "readelf", "--debug-dump"),
			"DW_CFA_def_cfa_offset: 200", "at cfa-4", "at cfa-16", "DW_CFA_advance_loc1: 98", "DW_CFA_advance_loc2: 300",
			"DW_CFA_advance_loc4: 67600", "DW_CFA_restore_state", "DW_CFA_undefined: r14")
	}
}

func TestLineTable(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	f, debug := sample(elf.EM_X86_64), sampleDebug()
	var rows []LineRow
	for row := (LineRow{Line: 5000}); row.Offset < 70000; row.Offset += 1 + random.Uint32N(30) {
		row.File, row.Column = random.Int32N(2), (row.Column+1)%200
		row.Line = max(1, row.Line+int32(random.NormFloat64()*30))
		rows = append(rows, row)
	}
	debug.Functions[0].Lines = rows
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(Add(f, debug))
	file, err := elf.NewFile(bytes.NewReader(write(t, f)))
	check(err)
	data, err := file.DWARF()
	check(err)
	unit, err := data.Reader().Next()
	check(err)
	lines, err := data.LineReader(unit)
	check(err)
	for _, row := range rows {
		var entry dwarf.LineEntry
		check(lines.Next(&entry))
		got := fmt.Sprint(entry.Address, entry.File.Name, entry.Line, entry.Column)
		if want := fmt.Sprint(row.Offset, relativePath(debug.Files[row.File]), row.Line, row.Column); got != want {
			t.Fatalf("got row %s, want %s", got, want)
		}
	}
}

func TestInvalidDebug(t *testing.T) {
	for name, spoil := range map[string]func(*Function){
		"undefined symbol":   func(f *Function) { f.Symbol = 2 },
		"rows out of order":  func(f *Function) { f.Lines[0].Offset = 5 },
		"row beyond the end": func(f *Function) { f.Lines[3].Offset++ },
		"unknown file":       func(f *Function) { f.Lines[0].File = 2 },
		"misaligned save":    func(f *Function) { f.Frame[1].Value = -2 },
	} {
		debug := sampleDebug()
		spoil(&debug.Functions[0])
		if err := Add(sample(elf.EM_ARM), debug); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
