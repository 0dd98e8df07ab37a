package lower_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/lower"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// What programs do is tested in testdata/conformance. These tests are of the IR's shape.

var targets = []string{"linux-amd64", "linux-arm32"}

// wordAssembler accepts any template, and takes every name for a register of one word.
type wordAssembler struct {
	bits  int
	names []string
}

func (a *wordAssembler) Register(name string) (check.Register, bool) {
	if !slices.Contains(a.names, name) {
		a.names = append(a.names, name)
	}
	return check.Register{Bits: a.bits, Physical: slices.Index(a.names, name)}, true
}

func (*wordAssembler) Check(*typed.Assembly) error { return nil }

type checkedProgram struct {
	*mir.Program
	lowerer     *lower.Lowerer
	files       *source.FileSet
	diagnostics *diag.List
}

func checked(t *testing.T, target, text string) checkedProgram {
	t.Helper()
	plan, err := platform.Resolve(platform.Request{Target: target, Profile: "release"})
	if err != nil {
		t.Fatal(err)
	}
	var files source.FileSet
	var diagnostics diag.List
	core, entry := &check.Module{Path: "core", Library: true}, &check.Module{}
	for _, file := range layers.Sources("core", plan.Layers()) {
		core.Files = append(core.Files, parse.File(files.Add(file.Name, file.Text), &diagnostics))
	}
	entry.Files = append(entry.Files, parse.File(files.Add("test.sec", "module main\n"+text), &diagnostics))
	lowerer := lower.New(plan, &files)
	program := check.Check(check.Input{
		Plan: plan, Files: &files, Modules: []*check.Module{core, entry}, Evaluator: lowerer,
		Assembler: &wordAssembler{bits: 8 * plan.Machine().WordBytes}, Diagnostics: &diagnostics, Executable: true,
	})
	return checkedProgram{program, lowerer, &files, &diagnostics}
}

func lowered(t *testing.T, target, text string, helpers ...ssa.Helper) *ssa.Module {
	t.Helper()
	c := checked(t, target, text)
	module, err := c.lowerer.Lower(c.Program, helpers)
	for _, d := range c.diagnostics.Items() {
		t.Errorf("%v: %s", c.files.Position(d.Span.Start), d.Message)
	}
	if err == nil {
		err = ssa.Verify(module)
	}
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func definition(t *testing.T, m *ssa.Module, name string) *ssa.Definition {
	t.Helper()
	symbol, known := m.Lookup(name)
	if !known {
		t.Fatalf("there is no symbol %s", name)
	}
	return &m.Symbols[symbol]
}

func count(f *ssa.Func, ops ...ssa.Op) (n int) {
	for _, instr := range f.Instrs {
		if slices.Contains(ops, instr.Op) {
			n++
		}
	}
	return n
}

func TestChecksAreSingleInstructions(t *testing.T) {
	m := lowered(t, "linux-amd64", `
fn Sum(items: ref int[], index: int32, other: int) int { return items[index] + other }
fn main() int { return Sum([1, 2], 1, 3) }`)
	f := definition(t, m, "main.Sum").Func
	if count(f, ssa.OpAddCheckedS) != 1 || count(f, ssa.OpCheck) != 1 || count(f, ssa.OpLessU) != 1 ||
		count(f, ssa.OpAdd, ssa.OpBranch, ssa.OpSlotAddress) != 0 {
		t.Errorf("want one checked addition and one unsigned comparison:\n%s", m)
	}
}

func TestHowValuesTravel(t *testing.T) {
	m := lowered(t, "linux-amd64", `
fn Small(text: ref mut int, from: ref byte[]) Result[string, StringError] { return Ok("") }
fn Large(row: int[9]) int[9] {
    let mut result: int[9]
    result[row[0]] = 1
    return result
}
fn main() int {
    let mut number := 0
    discard Small(ref mut number, "".Bytes)
    return Large(fill(0))[0]
}`)
	small := definition(t, m, "main.Small").Signature
	if !slices.Equal(small.Params, []ssa.Param{{Type: ssa.Ptr, Access: ssa.Exclusive}, {Type: ssa.Ptr, Access: ssa.Frozen}, {Type: ssa.I64}}) ||
		!slices.Equal(small.Results, []ssa.Type{ssa.I8, ssa.Ptr, ssa.I64, ssa.Ptr}) {
		t.Errorf("Small has the signature %v", small)
	}
	large := definition(t, m, "main.Large")
	if len(large.Signature.Params) != 2 || len(large.Signature.Results) != 0 || count(large.Func, ssa.OpCopyBytes, ssa.OpSlotAddress) != 0 {
		t.Errorf("Large does not build its result in the caller's memory:\n%s", m)
	}
}

func TestEvaluationLeavesOnlyData(t *testing.T) {
	for _, target := range targets {
		m := lowered(t, target, `
fn OnlyAtCompileTime() uint16[3] {
    let mut text := "scratch"
    text += "!"
    return [uint16.Wrap(text.Len), 0x0102, 0]
}
let Table := OnlyAtCompileTime()
let mut Zeros: byte[1000000000] := fill(0)
fn main() int { return int(Table[Zeros[5]]) }`)
		if text := m.String(); strings.Contains(text, "OnlyAtCompileTime") || strings.Contains(text, "scratch") || strings.Contains(text, "secc.allocate") {
			t.Errorf("%s: the evaluation shows in the output:\n%s", target, text)
		}
		if table := definition(t, m, "main.Table").Data; table.Writable || table.Size != 6 || !bytes.Equal(table.Bytes, []byte{8, 0, 2, 1}) {
			t.Errorf("%s: Table is %+v", target, table)
		}
		if zeros := definition(t, m, "main.Zeros").Data; !zeros.Writable || zeros.Size != 1000000000 || len(zeros.Bytes) != 0 {
			t.Errorf("%s: Zeros has the size %d, and %d bytes", target, zeros.Size, len(zeros.Bytes))
		}
	}
}

func TestHelpersHaveTheirSignatures(t *testing.T) {
	helpers := []ssa.Helper{
		ssa.HelperPanic, ssa.HelperPanicMessage, ssa.HelperAllocate, ssa.HelperFree, ssa.HelperMoveBytes, ssa.HelperFillBytes,
		ssa.HelperDivS32, ssa.HelperDivU32, ssa.HelperRemS32, ssa.HelperRemU32,
		ssa.HelperDivS64, ssa.HelperDivU64, ssa.HelperRemS64, ssa.HelperRemU64,
		ssa.HelperS64ToF32, ssa.HelperU64ToF32, ssa.HelperS64ToF64, ssa.HelperU64ToF64, ssa.HelperF64ToS64, ssa.HelperF64ToU64,
	}
	for _, target := range targets {
		m := lowered(t, target, "fn main() void {}", helpers...)
		for _, helper := range helpers {
			got, want := definition(t, m, string(helper)).Signature, helper.Signature(m.Word())
			if !slices.Equal(got.Params, want.Params) || !slices.Equal(got.Results, want.Results) || got.NoReturn != want.NoReturn {
				t.Errorf("%s: %s is %v, want %v", target, helper, got, want)
			}
		}
	}
}

// Safe Sec cannot ask for an overlapping move, so this calls the helper itself.
func TestOverlappingMoves(t *testing.T) {
	const room, from = 160, 40
	// The interpreter cannot run the vector instructions of amd64 and arm64.
	for _, target := range []string{"vm", "linux-arm32", "linux-riscv32"} {
		m := lowered(t, target, "fn main() void {}", ssa.HelperMoveBytes)
		move, _ := m.Lookup(string(ssa.HelperMoveBytes))
		machine := interp.New(m, interp.Options{})
		memory, err := machine.Allocate(room, 8)
		if err != nil {
			t.Fatal(err)
		}
		for to := range int64(80) {
			for size := range int64(80) {
				want := make([]byte, room)
				for i := range want {
					want[i] = byte(i)
				}
				if err := machine.Write(memory, want); err != nil {
					t.Fatal(err)
				}
				copy(want[to:to+size], want[from:])
				if _, err := machine.Call(move, machine.Offset(memory, to), machine.Offset(memory, from), interp.Int(m.Word(), size)); err != nil {
					t.Fatal(err)
				}
				if got, err := machine.Read(memory, room); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%s: moving %d bytes from %d to %d gives %v, %v", target, size, from, to, got, err)
				}
			}
		}
	}
}

func TestALoweredBodyIsReleasedAndCanBeHadAgain(t *testing.T) {
	c := checked(t, "linux-amd64", `
type Letter struct { Body: list[int] }
impl Letter {
    fn Open() list[int] { return <-self.Body }
}
fn main() int {
    let mut letter := Letter {}
    for i in 0..<2 {
        defer {}
    }
    return int(letter.Open().Len)
}`)
	before := map[*typed.Func]*mir.Body{}
	for _, fn := range c.Functions {
		before[fn] = c.Body(fn)
	}
	if _, err := c.lowerer.Lower(c.Program, nil); err != nil || len(c.Functions) != 2 {
		t.Fatalf("%d functions, and the error %v", len(c.Functions), err)
	}
	takes := 0
	for _, fn := range c.Functions {
		first, again := before[fn], c.Body(fn)
		if again == first || len(again.Blocks) != len(first.Blocks) || len(again.Locals) != len(first.Locals) {
			t.Errorf("want a new graph like\n%s\nbut have\n%s", first, again)
		}
		takes += len(fn.Takes)
	}
	if warnings := len(c.diagnostics.Items()); warnings != 1 || takes != 1 {
		t.Errorf("want one warning and one field taken, but have %d and %d", warnings, takes)
	}
}
