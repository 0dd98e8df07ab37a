package debugtest

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

func open(t *testing.T, result *build.Result) *elf.File {
	t.Helper()
	return testtool.Must(elf.NewFile(bytes.NewReader(result.Output)))(t)
}

// outline returns the entries of an executable, one a line, with the names of their types.
func outline(t *testing.T, file *elf.File) string {
	t.Helper()
	data := testtool.Must(file.DWARF())(t)
	var text strings.Builder
	for reader := data.Reader(); ; {
		entry := testtool.Must(reader.Next())(t)
		if entry == nil {
			return text.String()
		}
		fmt.Fprint(&text, "\n", entry.Tag)
		for _, field := range entry.Field {
			switch field.Attr {
			case dwarf.AttrName, dwarf.AttrCompDir, dwarf.AttrDataMemberLoc, dwarf.AttrDataBitOffset, dwarf.AttrBitSize, dwarf.AttrConstValue:
				fmt.Fprint(&text, " ", field.Val)
			case dwarf.AttrType, dwarf.AttrAbstractOrigin:
				other := data.Reader()
				other.Seek(field.Val.(dwarf.Offset))
				fmt.Fprint(&text, " of ", testtool.Must(other.Next())(t).Val(dwarf.AttrName))
			default:
			}
		}
	}
}

func TestEntries(t *testing.T) {
	options := project(t, "main.sec", machines[2], "debug", "full")
	plain := compile(t, options)
	entries := outline(t, open(t, plain))
	for _, want := range []string{
		"CompileUnit main.sec .\n", "Subprogram Point.Sum\nFormalParameter self of ref Point\n", "Subprogram Larger[int]\nFormalParameter a of int\n",
		"LexDwarfBlock\nVariable step of int\nLexDwarfBlock\nVariable square of int\n", "Variable total of int\n",
		"StructType Point\nMember x of int 0\nMember y of int 4\n", "Enumerator Blue 2\n", "Typedef Meters of int\n",
		"Member Divider of uint8 3 5\n", "StructType ref int[]\nMember data_ptr of RawPtr[int] 0\nMember length of uint 4\n",
		"StructType Some\nMember __0 of int 4\n",
	} {
		if !strings.Contains(entries, want) {
			t.Errorf("there is no %q", want)
		}
	}
	if bytes.Contains(plain.Output, []byte(options.Path)) || open(t, plain).Section(".debug_info").Flags&elf.SHF_COMPRESSED != 0 {
		t.Error("without being asked, the output has the project's path or is compressed")
	}
	options.Platform.CompressDebug, options.Platform.SourceRoot = true, "/src/debugged"
	compressed := compile(t, options)
	if len(compressed.Output) >= len(plain.Output) || outline(t, open(t, compressed)) != strings.Replace(entries, "main.sec .", "main.sec /src/debugged", 1) {
		t.Error("compressed sections are no smaller, or differ in more than the folder")
	}
	lines := outline(t, open(t, compile(t, project(t, "main.sec", machines[2], "release", "line"))))
	if !strings.Contains(lines, "InlinedSubroutine of Pick\n") || strings.Contains(lines, "Variable") || strings.Contains(lines, "Type") {
		t.Errorf("lines come without inlined calls, or with variables or types:%s", lines)
	}
}

func TestCodeIsTheSame(t *testing.T) {
	forEachMachine(t, func(t *testing.T, machine platform.Request) {
		for _, program := range [][2]string{{"main.sec", "debug"}, {"main.sec", "size"}, {"optimised.sec", "release"}} {
			var images [2][]byte
			for i, setting := range []string{"none", "full"} {
				file := open(t, compile(t, project(t, program[0], machine, program[1], setting)))
				for _, section := range file.Sections {
					if section.Flags&elf.SHF_ALLOC != 0 && section.Type != elf.SHT_NOBITS {
						images[i] = append(images[i], testtool.Must(section.Data())(t)...)
					} else if i == 0 && strings.HasPrefix(section.Name, ".debug") {
						t.Errorf("there is a %s without debug information", section.Name)
					}
				}
			}
			if len(images[0]) == 0 || !bytes.Equal(images[0], images[1]) {
				t.Errorf("debug information changes %v", program)
			}
		}
	})
}

func TestLLVMFindsNoFault(t *testing.T) {
	tool := testtool.Need(t, "llvm-dwarfdump")
	forEachMachine(t, func(t *testing.T, machine platform.Request) {
		for _, program := range [][2]string{{"main.sec", "debug"}, {"optimised.sec", "release"}} {
			path := write(t, filepath.Join(t.TempDir(), "program"), compile(t, project(t, program[0], machine, program[1], "full")).Output)
			if output, err := exec.Command(tool, "--verify", path).CombinedOutput(); err != nil || bytes.Contains(output, []byte("warning")) {
				t.Errorf("%v: %v\n%s", program, err, output)
			}
		}
	})
}

// TestCache changes a type whose name stays, and a function that is inlined.
func TestCache(t *testing.T) {
	for _, profile := range []string{"debug", "release"} {
		options := project(t, "optimised.sec", machines[0], profile, "full")
		options.Verify = false
		cached, path := options, filepath.Join(options.Path, "main.sec")
		cached.Cache = t.TempDir()
		compile(t, cached)
		for _, edit := range [][2]string{{"high: int }", "high: int, extra: bool }"}, {"product", "renamed"}} {
			write(t, path, bytes.ReplaceAll(testtool.Must(os.ReadFile(path))(t), []byte(edit[0]), []byte(edit[1])))
			if !slices.Equal(compile(t, cached).Output, compile(t, options).Output) {
				t.Errorf("%s: the cache changes the output after %q", profile, edit)
			}
		}
	}
}
