// Package irtest supplies IR programs with known results, from files and from a random generator,
// to the tests of everything that transforms or compiles IR.
//
// A file is a txtar archive. Its section in.ssa is a module, and its section run has one call a line:
//
//	add(1, 2) = 3
//	divide(7, 2) = 3, 1
//	add(0x7fffffffffffffff, 1) = panic 1
//	nothing() =
//
// Other sections are for the test that loads the file.
package irtest

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// Case is a module and calls of it.
type Case struct {
	Name     string
	Text     string // the module
	Runs     []Run
	Sections map[string]string // of its file, by name
}

// Run is a call and what must come of it. Each starts with fresh memory.
type Run struct {
	Function string
	Args     []interp.Value
	Want     Outcome
}

// Outcome is a call's results, or its panic.
type Outcome struct {
	Results  []interp.Value
	Panicked bool
	Reason   ssa.Reason
}

func join(values []interp.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return strings.Join(texts, ", ")
}

// String returns the call as it is written in a file.
func (r Run) String() string { return r.Function + "(" + join(r.Args) + ")" }

// String returns the outcome as it is written in a file.
func (o Outcome) String() string {
	if o.Panicked {
		return fmt.Sprintf("panic %d", o.Reason)
	}
	return join(o.Results)
}

// Equal reports whether two outcomes are the same. One NaN is as good as another.
func (o Outcome) Equal(other Outcome) bool {
	return o.Panicked == other.Panicked && o.Reason == other.Reason &&
		slices.EqualFunc(o.Results, other.Results, func(a, b interp.Value) bool {
			return a.Type == b.Type && (a.Bits == b.Bits || a.Type.IsFloat() && math.IsNaN(a.Float()) && math.IsNaN(b.Float()))
		})
}

// Interpret makes the call in a new machine. An error is any stop other than a panic.
func (r Run) Interpret(m *ssa.Module) (Outcome, error) {
	symbol, known := m.Lookup(r.Function)
	if !known {
		return Outcome{}, fmt.Errorf("there is no function %s", r.Function)
	}
	return OutcomeOf(interp.New(m, interp.Options{MaxSteps: 100_000_000}).Call(symbol, r.Args...))
}

// OutcomeOf turns what Machine.Call returns into an outcome.
func OutcomeOf(results []interp.Value, err error) (Outcome, error) {
	if stop := (*interp.Error)(nil); errors.As(err, &stop) && stop.Kind == interp.Panicked {
		return Outcome{Panicked: true, Reason: stop.Reason}, nil
	}
	return Outcome{Results: results}, err
}

// Module returns a new, verified copy of the case's module.
func (c *Case) Module(t testing.TB) *ssa.Module {
	t.Helper()
	m, err := ssa.Parse(c.Name, c.Text)
	if err == nil {
		err = ssa.Verify(m)
	}
	if err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	return m
}

// Check verifies a module that was made from the case's, and interprets each run in it.
func (c *Case) Check(t testing.TB, m *ssa.Module) {
	t.Helper()
	if err := ssa.Verify(m); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	for _, run := range c.Runs {
		if got, err := run.Interpret(m); err != nil {
			t.Errorf("%s: %s: %v", c.Name, run, err)
		} else if !got.Equal(run.Want) {
			t.Errorf("%s: %s = %s, want %s", c.Name, run, got, run.Want)
		}
	}
}

// Load reads the files that match a pattern, of which there must be some.
func Load(t testing.TB, pattern string) []*Case {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	cases := make([]*Case, len(paths))
	for i, path := range paths {
		cases[i] = loadFile(t, path)
	}
	return cases
}

func loadFile(t testing.TB, path string) *Case {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := &Case{Name: strings.TrimSuffix(filepath.Base(path), ".txtar"), Sections: map[string]string{}}
	for _, file := range archive.Files {
		c.Sections[file.Name] = string(file.Data)
	}
	c.Text = c.Sections["in.ssa"]
	if c.Text == "" {
		t.Fatalf("%s has no section in.ssa", path)
	}
	m := c.Module(t)
	for line := range strings.Lines(c.Sections["run"]) {
		line, _, _ = strings.Cut(line, "//")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		run, err := ParseRun(m, line)
		if err != nil {
			t.Fatalf("%s: %s: %v", path, line, err)
		}
		c.Runs = append(c.Runs, run)
	}
	return c
}

// ParseRun reads one line of a run section.
func ParseRun(m *ssa.Module, line string) (run Run, err error) {
	call, outcome, hasOutcome := strings.Cut(line, "=")
	name, args, _ := strings.Cut(call, "(")
	args, closed := strings.CutSuffix(strings.TrimSpace(args), ")")
	run.Function = strings.TrimSpace(name)
	symbol, known := m.Lookup(run.Function)
	if !hasOutcome || !closed || !known {
		return run, errors.New("expected a call of one of the module's functions, `=` and an outcome")
	}
	signature := m.Symbols[symbol].Signature
	var params []ssa.Type
	for _, param := range signature.Params {
		params = append(params, param.Type)
	}
	if run.Args, err = parseValues(params, args); err != nil {
		return run, err
	}
	if text, panics := strings.CutPrefix(strings.TrimSpace(outcome), "panic "); panics {
		reason, err := strconv.ParseUint(text, 10, 8)
		run.Want = Outcome{Panicked: true, Reason: ssa.Reason(reason)}
		return run, err
	}
	run.Want.Results, err = parseValues(signature.Results, outcome)
	return run, err
}

func parseValues(types []ssa.Type, list string) ([]interp.Value, error) {
	texts := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(texts) != len(types) {
		return nil, fmt.Errorf("expected %d values, found %d", len(types), len(texts))
	}
	values := make([]interp.Value, len(types))
	for i, t := range types {
		var valid bool
		if values[i], valid = parseValue(t, texts[i]); !valid {
			return nil, fmt.Errorf("%s is not a value of type %s", texts[i], t)
		}
	}
	return values, nil
}

func parseValue(t ssa.Type, text string) (interp.Value, bool) {
	switch {
	case t.IsFloat():
		x, err := strconv.ParseFloat(text, t.Bits())
		return interp.Float(t, x), err == nil
	case t == ssa.Ptr:
		return interp.Value{Type: t}, text == "null"
	case text == "true":
		return interp.Int(t, 1), t == ssa.I1
	case text == "false":
		return interp.Int(t, 0), t == ssa.I1
	}
	n, valid := new(big.Int).SetString(text, 0)
	if !valid {
		return interp.Value{}, false
	}
	v := interp.BigInt(t, n)
	return v, v.BigInt(n.Sign() < 0).Cmp(n) == 0
}
