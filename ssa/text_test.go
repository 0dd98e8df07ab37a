package ssa_test

import (
	"os"
	"strings"
	"testing"

	"github.com/secc-lang/secc/ssa"
)

func mustParse(t *testing.T, text string) *ssa.Module {
	t.Helper()
	m, err := ssa.Parse("in.ssa", text)
	if err == nil {
		err = ssa.Verify(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPrintedFormParsesToItself(t *testing.T) {
	text := readFile(t, "testdata/everything.ssa")
	if printed := mustParse(t, text).String(); printed != text {
		t.Errorf("printed:\n%s", printed)
	}
}

func TestManualExample(t *testing.T) {
	printed := mustParse(t, strings.Split(readFile(t, "../docs/ir.md"), "```")[1]).String()
	if again := mustParse(t, printed).String(); again != printed {
		t.Errorf("first:\n%s\nsecond:\n%s", printed, again)
	}
}

// Every text that lacks one byte of a good one is read and verified without a Go panic.
func TestDamagedText(t *testing.T) {
	text, refused := readFile(t, "testdata/everything.ssa"), 0
	for i := range len(text) {
		for _, damaged := range []string{text[:i], text[:i] + text[i+1:]} {
			if m, err := ssa.Parse("in.ssa", damaged); err != nil || ssa.Verify(m) != nil {
				refused++
			} else {
				mustParse(t, m.String())
			}
		}
	}
	if refused < len(text) {
		t.Errorf("only %d damaged texts were refused", refused)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"ssa 2":                                                                 "in.ssa:1:5: this is version 2",
		"func f() {\n  x = frob\n}":                                             "in.ssa:2:7: unknown operation `frob`",
		"func f() i8 { return y }":                                              "in.ssa:1:22: unknown value `y`",
		"func f() i8 { return 256 }":                                            "fits i8",
		"func f() i8 { return -129 }":                                           "fits i8",
		"func f() { x = eq 1, 2; return }":                                      "the type of `1` is not known",
		"func f(a i8) { a = neg a; return }":                                    "value `a` is defined twice",
		"func f(a i8) { x = add a; return }":                                    "takes 2 arguments, not 1",
		"func f() { call g(); return }":                                         "unknown symbol g",
		"func f(c i1) { branch c, a, a; a: return }":                            "two different blocks",
		"func f() { jump a; a: x = phi i8 []; return }":                         "each of the block's 1 predecessors",
		"data d size 4 address 0 @d":                                            "outside the data",
		"func f(a i8) { x = neg a }":                                            "one terminator",
		"func f() { e: jump e }":                                                "has predecessors",
		"func f() { jump a; a: }":                                               "successor is empty",
		"func f(a i8, b i16) { x = add a, b; return }":                          "f: b0: `v2 = add i8 v0, v1`: argument 1 is i16, not i8",
		"func f(a f32) { x = add a, a; return }":                                "does not take f32",
		"func f(a ptr) { x = less_s a, a; return }":                             "does not take ptr",
		"func f(a i8) { x = truncate i16 a; return }":                           "result cannot be i16",
		"func f(a ptr) { x = bitcast f64 a; return }":                           "result cannot be f64",
		"func f(a i8) i16 { return a }":                                         "argument 0 is i8, not i16",
		"func f() { x = neg i8 x; return }":                                     "v0 does not dominate",
		"func f() noreturn { call f(); return }":                                "`unreachable` must follow",
		"func f(a i8) { switch a, b [1: b, 1: b]; b: return }":                  "case 1 is out of order",
		"func f(a ptr) { copy_bytes a, a, 1 align 3; return }":                  "cannot have 3",
		"func f() { layout entry; jump a; a: return }":                          "not in the layout",
		"func f(c i1) i1 { branch c, a, b; a: x = not c; jump b; b: return x }": "v1 does not dominate",
		"func f(c i1) { branch c, a, b; a: x = not c; jump b; b: y = phi [a: x, entry: x]; return }": "v1 does not dominate",
		"func f(c i1) { jump b; b: x = not c; y = phi [entry: c]; return }":                          "a phi must be at the start",
		"func f() (i8, i8) { t = call f(); x = const i8 1; y = result t, 0; return x, y }":           "must follow its instruction",
	} {
		m, err := ssa.Parse("in.ssa", text)
		if err == nil {
			err = ssa.Verify(m)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestVerifierChecksEdgeLists(t *testing.T) {
	for want, damage := range map[string]func(*ssa.Func){
		"two edges":      func(f *ssa.Func) { f.Blocks[0].Succs[1] = 1 },
		"lists 1":        func(f *ssa.Func) { f.Blocks[2].Preds = f.Blocks[2].Preds[:1] },
		"listed twice":   func(f *ssa.Func) { f.Blocks[2].Preds[1] = 0 },
		"is in no block": func(f *ssa.Func) { f.Args(f.Terminator(0))[0] = 99 },
		"says that it":   func(f *ssa.Func) { f.Instrs[f.Terminator(1)].Block = 2 },
	} {
		m := mustParse(t, "func f(c i1) { branch c, a, b; a: jump b; b: return }")
		damage(m.Symbols[0].Func)
		if err := ssa.Verify(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHelpersHaveTheirTypes(t *testing.T) {
	for text, want := range map[string]string{
		"func secc.allocate(i32, i32)": "(i64) ptr",
		"data secc.free size 4":        "(ptr, i64)",
		"func secc.panic()":            "(i32, ptr, i32, i32) noreturn",
	} {
		m, err := ssa.Parse("a.ssa", text)
		if err == nil {
			err = ssa.Verify(m)
		}
		if err == nil || !strings.HasSuffix(err.Error(), "a function of the type "+want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
