package legalize

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// someRules returns rules for either word: the first two list nothing, the next two everything on
// register types, and the others a random choice.
func someRules(number uint64) *Rules {
	rules, random := &Rules{Word: ssa.I32 + ssa.Type(number%2)}, rand.New(rand.NewPCG(number, 1))
	for op := range rules.Native {
		switch registers := Types(ssa.I32, rules.Word); {
		case number >= 4:
			rules.Native[op] = TypeSet(random.Uint32()) & (registers | Types(ssa.I8, ssa.I16))
			rules.Unaligned = TypeSet(random.Uint32())
		case number >= 2:
			rules.Native[op], rules.Unaligned = registers, ^TypeSet(0)
		}
	}
	rules.Native[ssa.OpInvalid] = 0
	return rules
}

func unsupported(op ssa.Op, t ssa.Type) bool {
	return t > ssa.I64 && t.IsInteger() && (op >= ssa.OpDivS && op <= ssa.OpRemU || op >= ssa.OpIntToFloatS && op <= ssa.OpFloatToIntU)
}

func legalizeModule(m *ssa.Module, rules *Rules) error {
	program, err := Prepare(m, rules)
	var scratch Scratch
	for _, symbol := range m.Symbols {
		if symbol.Func != nil && err == nil {
			err = program.Func(symbol.Func, &scratch)
		}
	}
	return err
}

// mustLegalize also holds the result against the contract that Rules states.
func mustLegalize(t *testing.T, m *ssa.Module, rules *Rules) {
	t.Helper()
	err := legalizeModule(m, rules)
	if err == nil {
		err = ssa.Verify(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, symbol := range m.Symbols {
		if f := symbol.Func; f != nil {
			for _, block := range f.Blocks {
				for _, v := range block.Instrs {
					if !meetsContract(f, v, rules) {
						t.Fatalf("%s: %s of type %s is left", symbol.Name, f.Instrs[v].Op, f.Instrs[v].Type)
					}
				}
			}
		}
	}
}

func meetsContract(f *ssa.Func, v ssa.Value, rules *Rules) bool {
	instr, args := f.Instrs[v], f.Args(v)
	op, t := instr.Op, instr.Type
	if len(args) > 0 && op != ssa.OpLoad && op != ssa.OpFloatToIntS && op != ssa.OpFloatToIntU {
		t = f.Instrs[args[len(args)-1]].Type
	}
	switch {
	case rules.isWide(instr.Type) || op >= ssa.OpCopyBytes && op <= ssa.OpFillBytes:
		return false
	case op == ssa.OpLoad || op == ssa.OpStore:
		return rules.accesses(t, instr.Flags)
	case op == ssa.OpTruncate || op == ssa.OpSignExtend:
		return t != ssa.I1 && instr.Type != ssa.I1
	case op == ssa.OpFloatToPair:
		return rules.selects(op, ssa.I32)
	}
	listed := op >= ssa.OpAdd && op <= ssa.OpLessEqU && op != ssa.OpCheck || op == ssa.OpSwitch ||
		op >= ssa.OpIntToFloatS && op <= ssa.OpFloatToIntU || op >= ssa.OpAddPair && op <= ssa.OpFloatFromPair
	return !listed || rules.selects(op, t)
}

func splitValues(rules *Rules, values []interp.Value) (words []interp.Value) {
	for _, v := range values {
		v.Type = rules.softened(v.Type)
		if !rules.isWide(v.Type) {
			words = append(words, v)
			continue
		}
		for n, i := v.BigInt(false), 0; i < rules.wordCount(v.Type); i++ {
			words = append(words, interp.BigInt(rules.Word, n))
			n.Rsh(n, uint(rules.Word.Bits()))
		}
	}
	return words
}

const helperText = `
	func secc.div_s32(a i32, b i32) i32 { r = div_s a, b; return r }
	func secc.div_u32(a i32, b i32) i32 { r = div_u a, b; return r }
	func secc.rem_s32(a i32, b i32) i32 { r = rem_s a, b; return r }
	func secc.rem_u32(a i32, b i32) i32 { r = rem_u a, b; return r }
	func secc.div_s64(a i64, b i64) i64 { r = div_s a, b; return r }
	func secc.div_u64(a i64, b i64) i64 { r = div_u a, b; return r }
	func secc.rem_s64(a i64, b i64) i64 { r = rem_s a, b; return r }
	func secc.rem_u64(a i64, b i64) i64 { r = rem_u a, b; return r }
	func secc.s64_to_f32(a i64) f32 { r = int_to_float_s f32 a; return r }
	func secc.u64_to_f32(a i64) f32 { r = int_to_float_u f32 a; return r }
	func secc.s64_to_f64(a i64) f64 { r = int_to_float_s f64 a; return r }
	func secc.u64_to_f64(a i64) f64 { r = int_to_float_u f64 a; return r }
	func secc.f64_to_s64(a f64) i64 { r = float_to_int_s i64 a; return r }
	func secc.f64_to_u64(a f64) i64 { r = float_to_int_u i64 a; return r }`

// runner runs legalised modules, with helpers that are not legalised.
type runner struct {
	rules   *Rules
	helpers *ssa.Module
}

func newRunner(t *testing.T, rules *Rules) runner {
	soft, err := os.ReadFile("../../testdata/soft.ssa")
	if err != nil {
		t.Fatal(err)
	}
	return runner{rules, (&irtest.Case{Text: helperText + "\n" + string(soft)}).Module(t)}
}

func (r runner) machine(m *ssa.Module) *interp.Machine {
	return interp.New(m, interp.Options{External: func(symbol ssa.Symbol, words []interp.Value) ([]interp.Value, error) {
		helper, _ := r.helpers.Lookup(m.Symbols[symbol].Name)
		var args []interp.Value
		for _, param := range r.helpers.Symbols[helper].Signature.Params {
			arg := words[0]
			if r.rules.isWide(param.Type) {
				arg = interp.Int(ssa.I64, int64(words[1].Uint64()<<32|arg.Uint64()))
			}
			args, words = append(args, arg), words[r.rules.wordCount(param.Type):]
		}
		results, err := interp.New(r.helpers, interp.Options{}).Call(helper, args...)
		return splitValues(r.rules, results), err
	}})
}

func (r runner) agrees(machine *interp.Machine, symbol ssa.Symbol, run irtest.Run) error {
	run.Want.Results = splitValues(r.rules, run.Want.Results)
	got, err := irtest.OutcomeOf(machine.Call(symbol, splitValues(r.rules, run.Args)...))
	if err == nil && !got.Equal(run.Want) {
		err = fmt.Errorf("%s = %s, want %s", run, got, run.Want)
	}
	return err
}

func (r runner) check(t *testing.T, c *irtest.Case, m *ssa.Module) {
	t.Helper()
	mustLegalize(t, m, r.rules)
	for _, run := range c.Runs {
		symbol, _ := m.Lookup(run.Function)
		if err := r.agrees(r.machine(m), symbol, run); err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}
	}
}

func TestRandomPrograms(t *testing.T) {
	t.Parallel()
	for seed := range uint64(70) {
		rules := someRules(seed % 10 * pick(seed%10 < 4, 1, seed))
		widest := []ssa.Type{ssa.I64, ssa.I64, ssa.I64, ssa.I64, ssa.I128, ssa.I128, ssa.I256}[seed%7]
		c := irtest.Generate(t, seed, irtest.Config{WordBytes: rules.Word.Bits() / 8, Widest: widest, Managed: true, Exclude: unsupported})
		newRunner(t, rules).check(t, c, c.Module(t))
	}
}

func TestSoftFloatsAndNoMultiplier(t *testing.T) {
	t.Parallel()
	for seed := range uint64(16) {
		rules := someRules(seed % 4 * 2)
		rules.Soft, rules.NoMultiplier = pick(seed%3 == 0, Types(ssa.F32, ssa.F64), Types(ssa.F64)), seed%4 == 0
		c := irtest.Generate(t, seed, irtest.Config{WordBytes: 4, Exclude: unsupported})
		newRunner(t, rules).check(t, c, c.Module(t))
	}
}

func TestFiles(t *testing.T) {
	t.Parallel()
	for _, c := range irtest.Load(t, "testdata/*.txtar") {
		for _, number := range []uint64{0, 2} {
			m := c.Module(t)
			newRunner(t, someRules(number)).check(t, c, m)
			text := m.String()
			for line := range strings.Lines(c.Sections[pick(number == 0, "counts bare", "counts full")]) {
				var op string
				var want int
				if _, err := fmt.Sscan(line, &op, &want); err != nil || strings.Count(text, op+" ") != want {
					t.Errorf("%s: want %d of %s in\n%s", c.Name, want, op, text)
				}
			}
		}
	}
}

// operations returns a function for each valid way to apply one operation, with the type of its arguments.
func operations() map[string]ssa.Type {
	texts := map[string]ssa.Type{}
	for op := ssa.OpAdd; op <= ssa.OpFloatToIntU; op++ {
		for from := ssa.I1; from <= ssa.F64; from++ {
			for to := ssa.I1; to <= ssa.F64; to++ {
				for _, operands := range []string{"a", "a, b"} {
					text := fmt.Sprintf("func f(a %s, b %[1]s) %s { r = %s %[2]s %[4]s; return r }", from, to, op, operands)
					m, err := ssa.Parse("", text)
					if err == nil && ssa.Verify(m) == nil && !unsupported(op, from) && !unsupported(op, to) && (from.IsInteger() || to.IsInteger()) {
						texts[text] = from
					}
				}
			}
		}
	}
	return texts
}

// isDefined reports whether the IR says what an instruction gives for the arguments.
func isDefined(instr ssa.Instr, a, b interp.Value) bool {
	switch limit := interp.Int(b.Type, int64(b.Type.Bits())); instr.Op {
	case ssa.OpShl, ssa.OpShrS, ssa.OpShrU:
		return b.BigInt(false).Cmp(limit.BigInt(false)) < 0
	case ssa.OpFloatToIntS:
		half := float64(uint64(1) << (instr.Type.Bits() - 1))
		return a.Float() >= -half && a.Float() < half
	case ssa.OpFloatToIntU:
		return a.Float() > -1 && a.Float() < 2*float64(uint64(1)<<(instr.Type.Bits()-1))
	}
	return true
}

func edgeRuns(t *testing.T, text string, from ssa.Type) (runs []irtest.Run) {
	m, random := (&irtest.Case{Text: text}).Module(t), rand.New(rand.NewPCG(uint64(len(text)), 2))
	f, machine := m.Symbols[0].Func, interp.New(m, interp.Options{})
	result, values := f.Arg(f.Terminator(0), 0), irtest.EdgeValues(from)
	for range 6 {
		values = append(values, irtest.RandomValue(random, from))
	}
	if from.IsInteger() {
		values = append(values, interp.Int(from, -1<<63+1<<39+1), interp.Int(from, -1<<63+1<<10+1), interp.Int(from, 1<<31+1<<7+1)) // just above ties
	}
	oneIn := max(map[ssa.Type]int{ssa.I8: 3, ssa.I16: 3, ssa.I128: 8, ssa.I256: 60}[from], 1)
	for _, a := range values {
		for _, b := range values[:pick(len(f.Args(result)) == 1, 1, len(values))] {
			want, err := irtest.OutcomeOf(machine.Call(0, a, b))
			if err == nil && isDefined(f.Instrs[result], a, b) && (len(runs) < 40 || random.IntN(oneIn) == 0) {
				runs = append(runs, irtest.Run{Function: "f", Args: []interp.Value{a, b}, Want: want})
			}
		}
	}
	return runs
}

func TestEachOperationOnEdgeValues(t *testing.T) {
	t.Parallel()
	var runners []runner
	for number := range uint64(6) {
		runners = append(runners, newRunner(t, someRules(number)))
	}
	for text, from := range operations() {
		runs := edgeRuns(t, text, from)
		for _, r := range runners {
			header := fmt.Sprintf("word %d\n", r.rules.Word.Bits()/8)
			try := func(text string, runs []irtest.Run) {
				m := (&irtest.Case{Text: header + text}).Module(t)
				mustLegalize(t, m, r.rules)
				machine := r.machine(m)
				for _, run := range runs {
					if err := r.agrees(machine, 0, run); err != nil {
						t.Fatalf("%s%s: %v", header, text, err)
					}
				}
			}
			try(text, runs)
			// A constant argument takes other paths.
			if strings.Contains(text, "a, b;") && from.IsInteger() && from <= ssa.I128 {
				for i, operands := range []string{"%s, b;", "a, %s;", "%s, b;", "a, %s;"} {
					fixed := runs[(i+1)*len(text)*7%len(runs)].Args[i%2]
					try(strings.Replace(text, "a, b;", fmt.Sprintf(operands, fixed), 1),
						slices.DeleteFunc(slices.Clone(runs), func(run irtest.Run) bool { return run.Args[i%2] != fixed }))
				}
			}
		}
	}
}

func TestWhatIsNotSupported(t *testing.T) {
	for text, want := range map[string]string{
		`func f(a i128) { r = div_u a, a at "a.sec":3:4; return }`:    "a.sec:3:4: division of i128 is not supported",
		"func f(a i128) { r = int_to_float_s f32 a; return }":         "f: conversion of i128 to f32",
		"func f(a f64) { r = float_to_int_s i256 a; return }":         "conversion of f64 to i256",
		"func f(p ptr) { r = load i64 p volatile; return }":           "volatile load of i64",
		"func f(p ptr) { store p, 1:i32 volatile unaligned; return }": "volatile store of i32",
		"func f(a i128) c { return }":                                 "C convention",
		"func g() i128 c; func f() { r = call g(); return }":          "C convention",
		`func f(a i64) { asm "" ("r0" i64 a); return }`:               "inline assembly",
		"func f(a i64) i64 { l, h = mul_wide_u a, a; return h }":      "mul_wide_u on i64",
		"func secc.div_u64(i64) i64":                                  "secc.div_u64 has the wrong signature",
	} {
		err := legalizeModule((&irtest.Case{Text: "word 4\n" + text}).Module(t), someRules(0))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}
