package link_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/asm/amd64"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

type target struct {
	name, emulator, compiler string
	flags                    []string
	class                    elf.Class
	machine                  elf.Machine
	elfFlags                 uint32
}

var (
	x86     = target{"amd64", "qemu-x86_64", "x86_64-linux-gnu-gcc", nil, elf.ELFCLASS64, elf.EM_X86_64, 0}
	thumb   = target{"thumb", "qemu-arm", "arm-linux-gnueabihf-gcc", nil, elf.ELFCLASS32, elf.EM_ARM, 0x05000400}
	arm64   = target{"arm64", "qemu-aarch64", "aarch64-linux-gnu-gcc", nil, elf.ELFCLASS64, elf.EM_AARCH64, 0}
	riscv32 = target{"riscv32", "qemu-riscv32", "riscv64-unknown-elf-gcc", []string{"-march=rv32imac", "-mabi=ilp32"}, elf.ELFCLASS32, elf.EM_RISCV, 1}
)

func (g target) OS() string                { return "linux" }
func (g target) Has(platform.Feature) bool { return true }

func (g target) Image() platform.Image {
	return platform.Image{ELFMachine: uint16(g.machine), ELFFlags: g.elfFlags, BaseAddress: 0x400000, PageBytes: 0x1000, Entry: "_start"}
}

func (g target) link(files ...*obj.File) ([]byte, error) {
	return link.Link(link.Request{Objects: files, Image: g.Image()})
}

// run returns what an executable prints, and its exit status.
func (g target) run(t *testing.T, executable []byte) (string, int) {
	t.Helper()
	path := save(t, "program", executable)
	command := exec.Command(path)
	if g.machine != elf.EM_X86_64 || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		command = exec.Command(testtool.Need(t, g.emulator), path)
	}
	output, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

// compile runs the target's gcc on a file of C or assembly.
func (g target) compile(t *testing.T, source string, flags ...string) *obj.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.o")
	tool(t, g.compiler, append(append([]string{"-c", "-ffreestanding", "-fno-stack-protector", "-o", path, source}, g.flags...), flags...)...)
	return testtool.Must(obj.Read(filepath.Base(source)+".o", testtool.Must(os.ReadFile(path))(t)))(t)
}

func assemble(t *testing.T, name, text string) *obj.File {
	t.Helper()
	return testtool.Must(asm.AssembleFile(name, text, amd64.Dialect(), x86))(t)
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// tool runs a program, which must succeed without a word on its standard error.
func tool(t *testing.T, name string, arguments ...string) string {
	t.Helper()
	var output, complaints bytes.Buffer
	command := exec.Command(testtool.Need(t, name), arguments...)
	command.Stdout, command.Stderr = &output, &complaints
	if err := command.Run(); err != nil || complaints.Len() > 0 {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(arguments, " "), err, &complaints)
	}
	return output.String()
}

func checkWithReadelf(t *testing.T, data []byte) {
	t.Helper()
	output := tool(t, "readelf", "-a", "--debug-dump", save(t, "file", data))
	if strings.Contains(output, "Warning") || strings.Contains(output, "<corrupt") {
		t.Errorf("readelf complains:\n%s", output)
	}
}

func symbolsOf(t *testing.T, executable []byte) map[string]elf.Symbol {
	t.Helper()
	symbols := map[string]elf.Symbol{}
	for _, s := range testtool.Must(testtool.Must(elf.NewFile(bytes.NewReader(executable)))(t).Symbols())(t) {
		symbols[s.Name] = s
	}
	return symbols
}

// define adds a global symbol in a section of its own to a file, or fills in an undefined one.
func define(f *obj.File, name string, section obj.Section) obj.SymbolIndex {
	index := mention(f, name)
	f.Symbols[index].Section, f.Symbols[index].Size = obj.SectionIndex(len(f.Sections)), section.Len()
	f.Sections = append(f.Sections, section)
	return index
}

func mention(f *obj.File, name string) obj.SymbolIndex {
	for i, s := range f.Symbols {
		if s.Name == name {
			return obj.SymbolIndex(i)
		}
	}
	f.Symbols = append(f.Symbols, obj.Symbol{Name: name, Binding: elf.STB_GLOBAL, Section: obj.Undefined})
	return obj.SymbolIndex(len(f.Symbols) - 1)
}

func data(name string, flags elf.SectionFlag, contents string) obj.Section {
	return obj.Section{Name: name, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | flags, Alignment: 1, Data: []byte(contents)}
}

func zeros(name string, size, alignment uint64) obj.Section {
	return obj.Section{Name: name, Type: elf.SHT_NOBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Alignment: alignment, Size: size}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
