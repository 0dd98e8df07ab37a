package codegen

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
	"github.com/secc-lang/secc/ssa/opt"
)

// The harness compiles a case together with testdata/driver.ssa, links and runs it, and reads back
// one record for each run. A target joins in by having a back end and a file in testdata/start.

const valueBytes = 32 // of an argument, a result, and the head of a record

var (
	allSubsets = []string{
		"none", "register-allocation", "instruction-scheduling", "peephole", "register-allocation,instruction-scheduling",
		"register-allocation,peephole", "instruction-scheduling,peephole", "all",
	}
	noneAndAll = []string{"none", "all"}

	// The emulator's models that refuse what a platform's default processor lacks.
	baselineCPUs = map[string]string{"linux-arm32": "cortex-a8,neon=off", "linux-arm64": "cortex-a53"}

	// The processors that get other code than their platform's default one does.
	otherProcessors = map[string][]string{"linux-riscv32": {"rv32i", "rv32imafdc"}}

	// A program cannot be started while a child that is being forked still has it open for writing.
	forking sync.RWMutex
)

type machine struct {
	platform  string
	processor string // if not the platform's default
	abi       string // likewise
	word      ssa.Type
	optimize  bool // run the optimiser first, for the shapes of code that it makes
	small     bool // with all passes, optimise for size
	adjust    func(*backend.Backend)
	cpu       string // the emulator's model, if not its default
}

// forEachMachine runs a test on every target, in parallel.
func forEachMachine(t *testing.T, test func(t *testing.T, m machine)) { forEachProcessor(t, nil, test) }

// forEachProcessor also runs it on more processors of some platforms.
func forEachProcessor(t *testing.T, more map[string][]string, test func(t *testing.T, m machine)) {
	t.Parallel()
	starts, err := filepath.Glob("testdata/start/*.s")
	if err != nil || len(starts) == 0 {
		t.Fatal("no start-up files", err)
	}
	for _, start := range starts {
		m := machine{platform: strings.TrimSuffix(filepath.Base(start), ".s")}
		m.cpu = baselineCPUs[m.platform]
		facts := m.plan(t, "all").Machine()
		m.word = ssa.IntegerType(8 * facts.WordBytes)
		for _, processor := range append([]string{""}, more[m.platform]...) {
			t.Run(cmp.Or(processor, m.platform), func(t *testing.T) {
				t.Parallel()
				m := m
				m.processor = processor
				test(t, m)
			})
		}
	}
}

func (m machine) plan(t testing.TB, passes string) *platform.Plan {
	profile := "debug"
	if passes == "all" {
		if profile = "release"; m.small {
			profile = "size"
		}
	}
	return testtool.Must(platform.Resolve(platform.Request{Target: m.platform, CPU: m.processor, ABI: m.abi, Profile: profile, BackendOptimizations: passes}))(t)
}

func (m machine) wordBytes() int { return m.word.Bits() / 8 }

// text completes IR that says WORD for the word's type and does not give its size.
func (m machine) text(ir string) string {
	return fmt.Sprintf("word %d\n%s", m.wordBytes(), strings.ReplaceAll(ir, "WORD", m.word.String()))
}

// parse makes a case of such IR, and of lines as in the run section of a file.
func (m machine) parse(t testing.TB, ir, runs string) *irtest.Case {
	t.Helper()
	c := &irtest.Case{Name: t.Name(), Text: m.text(ir)}
	module := c.Module(t)
	for line := range strings.Lines(runs) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			c.Runs = append(c.Runs, testtool.Must(irtest.ParseRun(module, line))(t))
		}
	}
	return c
}

// withDriver returns the case's module with all that it takes to make its runs.
func (m machine) withDriver(t testing.TB, c *irtest.Case) *ssa.Module {
	driver := strings.ReplaceAll(string(testtool.Must(os.ReadFile("testdata/driver.ssa"))(t)), "WORD", m.word.String())
	module := testtool.Must(ssa.Parse(c.Name, c.Text+"\n"+driver+"\nfunc test.reset()\ndata test.runs\n"))(t)
	find := func(name string) ssa.Symbol {
		symbol, _ := module.Lookup(name)
		return symbol
	}
	defineReset(module, find("test.reset"), find("secc.move_bytes"))
	table := &ssa.Data{Alignment: 16}
	for _, run := range c.Runs {
		caller, known := module.Lookup("test.call." + run.Function)
		if !known {
			caller = module.Declare(ssa.Definition{Name: "test.call." + run.Function, Signature: ssa.Signature{Params: []ssa.Param{{Type: ssa.Ptr}}}})
			defineCaller(module, caller, find(run.Function), find)
		}
		table.Addresses = append(table.Addresses, ssa.Address{Offset: int64(len(table.Bytes)), Symbol: caller})
		for _, value := range append([]interp.Value{{}}, run.Args...) {
			for _, bits := range value.Bits {
				table.Bytes = binary.LittleEndian.AppendUint64(table.Bytes, bits)
			}
		}
	}
	table.Size = int64(len(table.Bytes) + valueBytes)
	module.Symbols[find("test.runs")].Data = table
	return module
}

// defineReset makes the function that gives the case's variables their first values again.
func defineReset(module *ssa.Module, reset, move ssa.Symbol) {
	b := ssa.NewBuilder(module, reset)
	for symbol, definition := range module.Symbols {
		if definition.Data != nil && definition.Data.Writable && !strings.HasPrefix(definition.Name, "test.") {
			first := *definition.Data
			first.Writable = false
			twin := module.Declare(ssa.Definition{Name: "test.first." + definition.Name, Kind: ssa.DataSymbol, Data: &first})
			b.Call(move, b.SymbolAddress(ssa.Symbol(symbol)), b.SymbolAddress(twin), b.Word(first.Size))
		}
	}
	b.Return()
	module.Symbols[reset].Func = b.Finish()
}

func defineCaller(module *ssa.Module, caller, callee ssa.Symbol, find func(string) ssa.Symbol) {
	b, signature := ssa.NewBuilder(module, caller), module.Symbols[callee].Signature
	var args []ssa.Value
	for i, param := range signature.Params {
		args = append(args, b.Load(param.Type, b.Param(0), int64(i+1)*valueBytes, 0))
	}
	b.Store(b.SymbolAddress(find("test.next")), 0, b.Offset(b.Param(0), int64(len(args)+1)*valueBytes), 0)
	if results := b.Call(callee, args...); !b.Terminated() {
		record := b.SymbolAddress(find("test.record"))
		for i, result := range results {
			b.Store(record, int64(i+1)*valueBytes, result, 0)
		}
		b.Call(find("test_write"), record, b.Word(int64(len(results)+1)*valueBytes))
		b.Return()
	}
	module.Symbols[caller].Func = b.Finish()
}

func (m machine) compile(t testing.TB, module *ssa.Module, passes string, options Options) *obj.File {
	t.Helper()
	plan := m.plan(t, passes)
	target := testtool.Must(backendFor(plan))(t)
	if m.optimize {
		if err := opt.Run(module, opt.Options{Level: plan.Profile().Optimization}); err != nil {
			t.Fatal(err)
		}
	}
	if m.adjust != nil {
		m.adjust(target)
	}
	return testtool.Must(compile(module, plan, target, options))(t)
}

// missingHelpers returns what does the arithmetic that a RISC-V processor lacks, with the instructions
// of one that has it. The emulator runs those, and the encoder refuses them anywhere else.
func (m machine) missingHelpers(t testing.TB, plan *platform.Plan) []*obj.File {
	if !slices.Contains(Helpers(plan), ssa.HelperSoftAdd64) {
		return nil
	}
	full := machine{platform: m.platform, processor: "rv32imafdc", word: m.word, adjust: m.adjust}
	module := full.withDriver(t, full.parse(t, string(testtool.Must(os.ReadFile("testdata/soft.ssa"))(t)), ""))
	main, _ := module.Lookup("test_main")
	module.Symbols[main].Exported = false
	file := full.compile(t, module, "register-allocation", Options{})
	file.Flags = plan.Image().ELFFlags
	return []*obj.File{file}
}

// pin checks the instructions that each function, given without its name, must have in order.
func (m machine) pin(t *testing.T, functions map[string]string) {
	t.Helper()
	for ir, want := range functions {
		var listing strings.Builder
		m.compile(t, m.parse(t, "func f"+strings.Replace(ir, "{", "exported {", 1), "").Module(t), "all", Options{Listing: &listing})
		if got := strings.ReplaceAll(listing.String(), "\n\t", "; "); !strings.Contains(got, want) {
			t.Errorf("%s\nwant %s in\n%s", ir, want, &listing)
		}
	}
}

// build returns the path of a program that makes the runs of a case.
func (m machine) build(t *testing.T, c *irtest.Case, passes string) string {
	t.Helper()
	plan, name := m.plan(t, passes), "testdata/start/"+m.platform+".s"
	start := testtool.Must(Assemble(name, string(testtool.Must(os.ReadFile(name))(t)), plan))(t)
	code := m.compile(t, m.withDriver(t, c), passes, Options{Verify: true})
	image := testtool.Must(link.Executable(append(m.missingHelpers(t, plan), start, code), plan))(t)
	path := filepath.Join(t.TempDir(), "program")
	forking.Lock()
	defer forking.Unlock()
	if err := os.WriteFile(path, image, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func (m machine) execute(t *testing.T, path string) ([]byte, error) {
	arguments := []string{path}
	if emulator := m.plan(t, "all").Emulator(); emulator != "" {
		arguments = []string{testtool.Need(t, emulator), path}
		if m.cpu != "" {
			arguments = []string{arguments[0], "-cpu", m.cpu, path}
		}
	}
	limit, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(limit, arguments[0], arguments[1:]...)
	command.Dir = filepath.Dir(path)
	forking.RLock()
	defer forking.RUnlock()
	return command.Output()
}

// check compares each run of a case with what it must give, for each subset of passes.
func (m machine) check(t *testing.T, c *irtest.Case, subsets []string) {
	t.Helper()
	module := c.Module(t)
	for _, passes := range subsets {
		output, err := m.execute(t, m.build(t, c, passes))
		for _, run := range c.Runs {
			symbol, _ := module.Lookup(run.Function)
			var got irtest.Outcome
			if got, output = m.readRecord(output, module.Symbols[symbol].Signature.Results); output == nil {
				t.Fatalf("%s with %s: the program ended at %v: %v", c.Name, passes, run, err)
			}
			if !got.Equal(run.Want) {
				t.Fatalf("%s with %s: %v, but got %v", c.Name, passes, run, got)
			}
		}
		if err != nil || len(output) > 0 {
			t.Fatalf("%s with %s: %d more bytes, and %v", c.Name, passes, len(output), err)
		}
	}
}

// readRecord returns the first outcome in the output, and the rest, which is nil if there was none.
func (m machine) readRecord(output []byte, results []ssa.Type) (outcome irtest.Outcome, rest []byte) {
	if len(output) >= valueBytes && output[0] != 0 {
		return irtest.Outcome{Panicked: true, Reason: ssa.Reason(output[4])}, output[valueBytes:]
	}
	if len(output) < (len(results)+1)*valueBytes {
		return outcome, nil
	}
	for i, t := range results {
		value := interp.Value{Type: t}
		for at, b := range output[(i+1)*valueBytes:][:t.Size(m.wordBytes())] {
			value.Bits[at/8] |= uint64(b) << (at % 8 * 8)
		}
		outcome.Results = append(outcome.Results, value)
	}
	return outcome, output[(len(results)+1)*valueBytes:]
}
