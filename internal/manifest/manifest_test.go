package manifest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

func fullText(t *testing.T) string {
	text, err := os.ReadFile("testdata/full.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestValidManifest(t *testing.T) {
	plain := fullText(t)
	for _, text := range []string{plain, "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n")} {
		var problems config.Problems
		m := Parse("root", text, &problems)
		if m == nil || len(problems.List) > 0 {
			t.Fatal(problems.Report())
		}
		logger, valve := m.Target("logger"), m.Target("valve")
		got := []string{m.RootModule(), valve.Version.String(), logger.Version.String(), valve.Source, valve.Artifact, logger.Artifact}
		if want := []string{"green", "2.4.0-rc.1+17 [1] [2]", "2b3", "", "valve v2", "logger"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if inputs := logger.Inputs("pc"); len(inputs) != 3 || inputs[0].IsObject || !inputs[1].IsObject || inputs[2].Path != "root/lib/x86.o" {
			t.Errorf("the inputs are %+v", inputs)
		}
		if got := m.Advanced([]Counter{*logger.Counter}); got != strings.Replace(text, "build = 3", "build = 4", 1) {
			t.Errorf("advanced to\n%s", got)
		}
	}
}

// TestEachRule makes one change to a valid manifest, which must give just one diagnostic.
func TestEachRule(t *testing.T) {
	text := fullText(t)
	for _, c := range [][3]string{
		{"manifest_version = 1", "manifest_version = 2\nnew = 1", "use a newer secc"},
		{"[analysis]", "[analysys]", "did you mean `analysis`"},
		{"[analysis]", "[diagnostics.rules]", "not implemented yet"},
		{`"Green house"`, `""`, "not empty"},
		{`"Green house"`, `"Green "`, "white space"},
		{"3f1c9a52-7b0e-4d68-9c41-a2e85d10b7f3", "00000000-0000-0000-0000-000000000000", "nil"},
		{"3f1c9a52-7b0e", "3f1c9g52-7b0e", "must be a UUID"},
		{`"green"`, `"2green"`, "an identifier"},
		{"minor = 4\n", "", "lacks the key `minor`"},
		{"minor = 4", "minor = -1", "from 0 to"},
		{`"rc.1"`, `".rc"`, "starting with a letter or digit"},
		{"[major]b", "[majr]b", "did you mean `major`"},
		{"[major]b[build]", "", "not empty"},
		{"[major]b[build]", "[userdefined]", "has no such value"},
		{"format = \"[major]b[build]\"\n", "", "removes the value"},
		{"[target.valve]", "[target.Valve]", "write `valve`"},
		{"[target.valve]", "[profile.Fast]\n[target.valve]", "write `fast`"},
		{"[target.valve]", "[target_profile.Tiny]\nbase = 'rtos'\n[target.valve]", "write `tiny`"},
		{`"firmware"`, `"Firmware"`, "did you mean `firmware`"},
		{`"cmd/logger"`, `'cmd\logger'`, `write "cmd/logger"`},
		{`"cmd/logger"`, `"a/../../b"`, "a folder of the project"},
		{`"cmd/logger"`, `"/cmd"`, "a folder of the project"},
		{`"cmd/logger"`, `"bin/logger"`, "may hold source"},
		{`"cmd/logger"`, `"tests/logger"`, "only for testing"},
		{`["node"]`, "[]", "at least one variant"},
		{`["node"]`, `["node", "node"]`, "twice"},
		{`["node"]`, `["nood"]`, "does not declare"},
		{`"valve v2"`, `"../valve"`, "without a folder"},
		{"logger.variant.pc", "logger.variant.node", "the target does not have"},
		{"objects =", "kind = 'test'\nobjects =", "unknown key `target.logger.variant.pc.kind`"},
		{"lib/x86.o", "lib/x.seclib", "goes in `libraries`"},
		{"build = 3\n", "", "which is not written"},
		{"enabled = true", "enabled = true\nscope = 'project'", "a build number of its own"},
		{`access = "console"`, `access = "consol"`, "did you mean `console`"},
		{`"write" }`, `"rw" }`, `one of "read", "write", "read-write"`},
		{`"UART0.DATA"`, "UART0.DATA", "needs quotes"},
		{"indentation_width = 2", "indentation_width = 3", "2, 4 or 6"},
		{"= 160", "= 100", "rising order"},
		{`"deep"`, `"full"`, `"interactive"`},
		{`"0x60000000"`, "-1", "number from 0"},
		{"size = 256", "size = 0", "above 0"},
		{"readable = true\n", "", "lacks the key `readable`"},
		{"readable = true", "override = { module = 'a', declaration = 'B' }", "not implemented yet"},
		{`"memory_mapped"`, `"port_mapped"`, "not implemented yet"},
		{`region = "expansion"`, `region = "expanson"`, "did you mean `expansion`"},
		{"['node']", "['pc']", "its region `expansion` does not"},
		{"read_widths = []", "read_widths = []\nread_effect = 'read_clear'", "must be left out"},
		{"[16]", "[16, 16]", "twice"},
		{"completion = \"issued\"\n", "", "lacks the key `completion`"},
		{`"Lamp"`, `"the lamp"`, "an identifier"},
	} {
		var problems config.Problems
		Parse("root", strings.Replace(text, c[0], c[1], 1), &problems)
		var printed strings.Builder
		report := problems.Report()
		if err := report.WriteText(&printed, diag.Style{}); err != nil || len(report) != 1 || !strings.Contains(printed.String(), c[2]) {
			t.Errorf("%q for %q: want %q, got\n%s", c[1], c[0], c[2], &printed)
		}
	}
}

// TestWrongTypes gives each key in turn values of types that no key takes.
func TestWrongTypes(t *testing.T) {
	lines := strings.Split(fullText(t), "\n")
	for i, line := range lines {
		key, _, isSetting := strings.Cut(line, " = ")
		if !isSetting || key == "output" || key == "llvm_triple" {
			continue
		}
		for _, value := range []string{"1.5", "[[1]]", "{ odd = [] }", "2026-01-02"} {
			changed := slices.Clone(lines)
			changed[i] = key + " = " + value
			var problems config.Problems
			Parse("root", strings.Join(changed, "\n"), &problems)
			if !slices.ContainsFunc(problems.List, func(problem *config.Problem) bool { return problem.At.Position().Line == i+1 }) {
				t.Errorf("nothing is reported at line %d, `%s`", i+1, changed[i])
			}
		}
	}
}
