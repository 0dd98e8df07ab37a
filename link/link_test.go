package link_test

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/dwarfwrite"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

const exit = "; mov eax, 60; syscall\n"

// hello prints a line and exits with 42, using every kind of section.
func hello(t *testing.T) []*obj.File {
	start := assemble(t, "start.s", `.function _start; .stack 8; call greet
		mov edi, [rip + counter]; add edi, [rip + zeroed + 4092]`+exit)
	library := assemble(t, "library.s", `.function unused; call missing; ret
		.function greet; mov edi, 1; lea rsi, [rip + message]; mov edx, 6; mov eax, 1; syscall
		add dword ptr [rip + counter], 2; ret`)
	define(library, "message", data(".rodata.message", 0, "hello\n"))
	define(library, "counter", data(".data.counter", elf.SHF_WRITE, "\x28\x00\x00\x00"))
	define(library, "zeroed", zeros(".bss.zeroed", 4096, 64))
	for _, f := range []*obj.File{start, library} {
		debug := &dwarfwrite.Unit{Name: f.Name, Producer: "test", Files: []string{f.Name}, Frames: dwarfwrite.FrameConvention{
			ReturnAddress: 16, Initial: []dwarfwrite.FrameRule{{Op: dwarfwrite.FrameDefineCFA, Register: 7, Value: 8}, {Op: dwarfwrite.FrameSave, Register: 16, Value: -8}},
		}}
		for i, s := range f.Symbols {
			if s.Type == elf.STT_FUNC {
				debug.Functions = append(debug.Functions, dwarfwrite.Function{
					Name: s.Name, Symbol: obj.SymbolIndex(i), Line: 1, Lines: []dwarfwrite.LineRow{{Line: int32(10 + i)}, {Offset: 5, Line: 99}},
				})
			}
		}
		if err := dwarfwrite.Add(f, debug); err != nil {
			t.Fatal(err)
		}
	}
	return []*obj.File{start, library}
}

func wantRun(t *testing.T, g target, executable []byte, output string, status int) {
	t.Helper()
	if gotOutput, gotStatus := g.run(t, executable); gotOutput != output || gotStatus != status {
		t.Errorf("got %q and status %d, want %q and %d", gotOutput, gotStatus, output, status)
	}
}

func TestExecutable(t *testing.T) {
	files := hello(t)
	plan := testtool.Must(platform.Resolve(platform.Request{Target: "linux-amd64"}))(t)
	executable := testtool.Must(link.Executable(files, plan))(t)
	if len(executable) > 2500 {
		t.Errorf("the file has %d bytes", len(executable))
	}
	if !reflect.DeepEqual(files, hello(t)) || !bytes.Equal(executable, testtool.Must(link.Executable(files, plan))(t)) {
		t.Error("linking changes its inputs, or differs the second time")
	}
	if _, ok := symbolsOf(t, executable)["unused"]; ok {
		t.Error("an unreachable function is kept")
	}
	var segments []string
	for _, p := range testtool.Must(elf.NewFile(bytes.NewReader(executable)))(t).Progs {
		segments = append(segments, fmt.Sprintf("%v %v %#x", p.Type, p.Flags, p.Vaddr>>12))
	}
	want := "PT_LOAD PF_R 0x400, PT_LOAD PF_X+PF_R 0x401, PT_LOAD PF_W+PF_R 0x402, PT_GNU_STACK PF_W+PF_R 0x0"
	if got := strings.Join(segments, ", "); got != want {
		t.Errorf("got segments %s, want %s", got, want)
	}
	wantRun(t, x86, executable, "hello\n", 42)
	checkWithReadelf(t, executable)
}

func TestDebugInformationSurvivesRemoval(t *testing.T) {
	for name, files := range map[string][]*obj.File{"apart": hello(t), "combined": {testtool.Must(link.Combine(hello(t)))(t)}} {
		executable := testtool.Must(x86.link(files...))(t)
		address := symbolsOf(t, executable)["greet"].Value
		debug := testtool.Must(testtool.Must(elf.NewFile(bytes.NewReader(executable)))(t).DWARF())(t)
		lines := testtool.Must(debug.LineReader(testtool.Must(debug.Reader().SeekPC(address))(t)))(t)
		var row dwarf.LineEntry
		for row.Address != address {
			if err := lines.Next(&row); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if row.File.Name != "library.s" || row.Line != 12 {
			t.Errorf("%s: greet is at %s:%d", name, row.File.Name, row.Line)
		}
		tool(t, "llvm-dwarfdump", "--verify", save(t, "program", executable))
	}
}

func TestDebuggerIgnoresDeadFunctions(t *testing.T) {
	for _, g := range []target{x86, thumb} {
		f := &obj.File{Class: g.class, Machine: g.machine, Flags: g.elfFlags}
		debug := &dwarfwrite.Unit{Name: "a.sec", Files: []string{"a.sec"}}
		for i, name := range []string{"dead", "_start", "gone"} {
			symbol := define(f, name, data(".text."+name, elf.SHF_EXECINSTR, "12345678"))
			f.Sections[i].Alignment, f.Symbols[symbol].Type = 4, elf.STT_FUNC
			line := int32(10 * (i + 1))
			debug.Functions = append(debug.Functions, dwarfwrite.Function{
				Name: name, Symbol: symbol, Line: line, Lines: []dwarfwrite.LineRow{{Line: line}, {Offset: 4, Line: line + 1}},
				Frame: []dwarfwrite.FrameRule{{Offset: 4, Op: dwarfwrite.FrameDefineCFA, Register: 7, Value: 16}},
			})
		}
		if err := dwarfwrite.Add(f, debug); err != nil {
			t.Fatal(err)
		}
		executable := testtool.Must(g.link(f))(t)
		checkWithReadelf(t, executable)
		got := tool(t, "gdb-multiarch", "-nx", "-batch", "-ex", "info line a.sec:21", "-ex", "info line *0",
			"-ex", "info functions dead", save(t, "program", executable))
		if !strings.Contains(got, "<_start+4>") || !strings.Contains(got, "No line number information available") || strings.Contains(got, "File ") {
			t.Errorf("%s: gdb says %s", g.name, got)
		}
	}
}

func TestOtherLinkersAcceptOurObjects(t *testing.T) {
	combined := testtool.Must(obj.Write(testtool.Must(link.Combine(hello(t)))(t)))(t)
	checkWithReadelf(t, combined)
	files := hello(t)
	start := save(t, "start.o", testtool.Must(obj.Write(files[0]))(t))
	archive := save(t, "library.a", testtool.Must(obj.WriteArchive(files[1:]))(t))
	for _, linker := range []string{"x86_64-linux-gnu-ld", "ld.lld"} {
		for _, inputs := range [][]string{{save(t, "all.o", combined)}, {start, archive}} {
			path := filepath.Join(t.TempDir(), "program")
			tool(t, linker, append(inputs, "--gc-sections", "-o", path)...)
			wantRun(t, x86, testtool.Must(os.ReadFile(path))(t), "hello\n", 42)
		}
	}
}

func TestZeroedDataAlone(t *testing.T) {
	for _, alignment := range []uint64{1, 16, 4096, 1 << 16} {
		f := assemble(t, "a.s", fmt.Sprintf(`.function _start; mov edi, offset buffer; mov rsi, [rdi]; inc byte ptr [rdi + 99999]
			and edi, %d; or edi, esi; add dil, [rip + buffer + 99999]`+exit, alignment-1))
		define(f, "buffer", zeros(".bss", 100000, alignment))
		executable := testtool.Must(x86.link(f))(t)
		wantRun(t, x86, executable, "", 1)
		checkWithReadelf(t, executable)
	}
}

func TestSymbolErrors(t *testing.T) {
	a := assemble(t, "a.s", ".function _start; call helper; call lost; call lost; .function twice; ret")
	b := assemble(t, "b.s", ".function helper; call lost; jmp gone")
	_, err := x86.link(a, b)
	wantError(t, err, "undefined symbol `lost`, wanted by `_start` in a.s, `helper` in b.s\nundefined symbol `gone`, wanted by `helper` in b.s")
	if undefined, ok := errors.AsType[*link.UndefinedError](err); !ok || undefined.Symbol != "lost" {
		t.Errorf("%v is not an UndefinedError for lost", err)
	}
	_, err = x86.link(b)
	wantError(t, err, "undefined symbol `_start`, wanted as the entry point")

	c := assemble(t, "c.s", ".function twice; ret; .function lost; ret")
	_, err = x86.link(a, c)
	wantError(t, err, "duplicate symbol `twice`, defined in both a.s and c.s")
	_, err = link.Combine([]*obj.File{a, c})
	wantError(t, err, "duplicate symbol `twice`")
	_, err = link.Link(link.Request{Objects: []*obj.File{a}, Members: []*obj.File{c}, Image: x86.Image()})
	wantError(t, err, "which was linked because a.s wanted `lost`")
}

func TestIncompatibleObjects(t *testing.T) {
	_, err := thumb.link(hello(t)...)
	wantError(t, err, "start.s is for another architecture")
	_, err = thumb.link(&obj.File{Name: "soft.o", Class: elf.ELFCLASS32, Machine: elf.EM_ARM, Flags: 0x05000200})
	wantError(t, err, "soft.o is for another ABI")
	_, err = riscv32.link(&obj.File{Name: "double.o", Class: elf.ELFCLASS32, Machine: elf.EM_RISCV, Flags: 5})
	wantError(t, err, "double.o is for another ABI")
}

func TestResolution(t *testing.T) {
	returning := func(value int, binding elf.SymBind, grouped bool) *obj.File {
		f := assemble(t, "value.s", fmt.Sprintf(".function value; mov edi, %d; ret", value))
		if f.Symbols[0].Binding = binding; grouped {
			f.Groups = []obj.Group{{Sections: []obj.SectionIndex{0}}}
		}
		return f
	}
	weak := func(value int) *obj.File { return returning(value, elf.STB_WEAK, false) }
	strong := func(value int) *obj.File { return returning(value, elf.STB_GLOBAL, false) }
	grouped := func(value int) *obj.File { return returning(value, elf.STB_GLOBAL, true) }
	for _, c := range []struct {
		name             string
		objects, members []*obj.File
		want             int
	}{
		{"strong after weak", []*obj.File{weak(1), strong(2)}, nil, 2},
		{"weak after strong", []*obj.File{strong(1), weak(2)}, nil, 1},
		{"first weak", []*obj.File{weak(1), weak(2)}, nil, 1},
		{"first group", []*obj.File{grouped(3), grouped(4)}, nil, 3},
		{"first member", nil, []*obj.File{strong(5), strong(6)}, 5},
		{"object before member", []*obj.File{weak(7)}, []*obj.File{strong(8)}, 7},
	} {
		t.Run(c.name, func(t *testing.T) {
			start := assemble(t, "a.s", ".function _start; call value; add edi, offset optional"+exit)
			start.Symbols[mention(start, "optional")].Binding = elf.STB_WEAK
			objects := append(c.objects, start)
			members := append(c.members, assemble(t, "optional.s", ".function optional; ret"))
			combined := testtool.Must(obj.Read("all.o", testtool.Must(obj.Write(testtool.Must(link.Combine(objects))(t)))(t)))(t)
			for _, objects := range [][]*obj.File{objects, {combined}} {
				wantRun(t, x86, testtool.Must(link.Link(link.Request{Objects: objects, Members: members, Image: x86.Image()}))(t), "", c.want)
			}
		})
	}
}

func TestBounds(t *testing.T) {
	files := hello(t)
	table := data(".data.table", elf.SHF_WRITE, "")
	names := strings.Fields("__text_start __text_end __bss_start _end __data_start __start_hooks __stop_hooks __executable_start")
	for _, name := range names {
		table.Relocations = append(table.Relocations, obj.Relocation{Offset: table.Len(), Type: uint32(elf.R_X86_64_64), Symbol: mention(files[0], name)})
		table.Data = append(table.Data, make([]byte, 8)...)
	}
	table.Flags |= 0x200000 // SHF_GNU_RETAIN
	define(files[0], "table", table)
	define(files[0], "first", data("hooks", 0, "abc"))
	define(files[1], "second", data("hooks", 0, "de"))
	s := symbolsOf(t, testtool.Must(x86.link(files...))(t))
	for i, want := range []uint64{
		s["_start"].Value, s["greet"].Value + s["greet"].Size, s["zeroed"].Value, s["zeroed"].Value + 4096,
		s["table"].Value, s["first"].Value, s["first"].Value + 5, 0x400000,
	} {
		if got := s[names[i]].Value; got != want || want == 0 {
			t.Errorf("%s is %#x, want %#x", names[i], got, want)
		}
	}
}

func TestMergedStrings(t *testing.T) {
	pool := func(f *obj.File, name, contents string) obj.SymbolIndex {
		section := data(".rodata.str1.1", elf.SHF_MERGE|elf.SHF_STRINGS, contents)
		section.EntrySize = 1
		return define(f, name, section)
	}
	a := assemble(t, "a.s", ".function _start; mov edi, offset first + 7; sub edi, offset second + 1; add dil, [rip + second + 2]"+exit)
	b := &obj.File{Class: x86.class, Machine: x86.machine}
	first := &a.Symbols[pool(a, "first", "xyz\x00shared\x00")]
	first.Type, first.Binding = elf.STT_SECTION, elf.STB_LOCAL
	second := pool(b, "second", "other\x00xyz\x00shared\x00")
	b.Symbols[second].Value = 10
	executable := testtool.Must(x86.link(a, b))(t)
	if count := bytes.Count(executable, []byte("shared")); count != 1 {
		t.Errorf("the string is there %d times", count)
	}
	wantRun(t, x86, executable, "", 2+'a')
}

func TestUnsupportedInputs(t *testing.T) {
	for want, section := range map[string]obj.Section{
		"is thread-local":                 data(".tdata", elf.SHF_WRITE|elf.SHF_TLS, "x"),
		"is both writable and executable": data(".text.x", elf.SHF_WRITE|elf.SHF_EXECINSTR, "x"),
		"does not fit the address space":  zeros(".bss", 1<<46, 1),
		"relocation R_X86_64_TPOFF32 at .data+0x0 is not supported": {
			Name: ".data", Flags: elf.SHF_ALLOC, Data: make([]byte, 4),
			Relocations: []obj.Relocation{{Type: uint32(elf.R_X86_64_TPOFF32), Symbol: obj.NoSymbol}},
		},
	} {
		f := assemble(t, "a.s", ".function _start; .quad x, y")
		define(f, "x", section)
		define(f, "y", zeros(".bss", 1<<46, 1))
		_, err := x86.link(f)
		wantError(t, err, want)
	}
	f := assemble(t, "a.s", ".function _start; mov eax, [rip + far]")
	define(f, "near", zeros(".bss", 1<<31, 1))
	f.Sections[1].Flags |= 0x200000
	define(f, "far", zeros(".bss", 4, 1))
	_, err := x86.link(f)
	wantError(t, err, "`_start` in a.s: relocation R_X86_64_PC32 against `far` at .text._start+0x2 is out of range")

	f = assemble(t, "a.s", ".function _start; ret")
	define(f, "constructor", data(".init_array", elf.SHF_WRITE, "12345678"))
	_, err = x86.link(f)
	wantError(t, err, "a.s has constructors")
}

func TestMap(t *testing.T) {
	var text strings.Builder
	executable := testtool.Must(link.Link(link.Request{Objects: hello(t), Image: x86.Image(), Map: &text}))(t)
	greet := symbolsOf(t, executable)["greet"]
	want := fmt.Sprintf("%016x %8d    .text.greet from library.s\n%016[1]x %8[2]d      greet\n", greet.Value, greet.Size)
	if !strings.Contains(text.String(), want) || strings.Contains(text.String(), "unused") {
		t.Errorf("the map lacks\n%sor has dead code:\n%s", want, &text)
	}
}

func BenchmarkLink(b *testing.B) {
	const functions = 20000
	f := &obj.File{Class: x86.class, Machine: x86.machine}
	for i := range functions {
		name := fmt.Sprint("function", i)
		section := data(".text."+name, elf.SHF_EXECINSTR, strings.Repeat("\x90", 200))
		for j := range 8 {
			section.Relocations = append(section.Relocations,
				obj.Relocation{Offset: uint64(20 * j), Type: uint32(elf.R_X86_64_PLT32), Symbol: obj.SymbolIndex((i + j*j) % functions)})
		}
		f.Sections = append(f.Sections, section)
		f.Symbols = append(f.Symbols, obj.Symbol{Name: name, Binding: elf.STB_GLOBAL, Section: obj.SectionIndex(i)})
	}
	f.Symbols[0].Name = "_start"
	for b.Loop() {
		if _, err := x86.link(f); err != nil {
			b.Fatal(err)
		}
	}
}
