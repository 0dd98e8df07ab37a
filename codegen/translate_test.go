package codegen

import (
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// TestBareModulesTranslate has what another front end may give: no positions, and perhaps no run time.
func TestBareModulesTranslate(t *testing.T) {
	const entries = "func secc_start() exported { return }\nfunc secc_fault(a i32) exported { return }\n"
	for _, c := range []struct {
		backend    platform.Backend
		text, want string
	}{
		{platform.CBackend, "func f() exported { return }", ""},
		{platform.CBackend, "func g(i64) c stack_align 64\nfunc f() exported { call g(1); return }", "aligned more than the stack"},
		{platform.PCodeBackend, entries, ""},
		{platform.PCodeBackend, "func g() c\nfunc f() exported { call g(); return }", "the foreign symbol `g`"},
		{platform.JVMBackend, entries, ""},
		{platform.JVMBackend, "func f() exported { return }", "needs the exported functions"},
		{platform.JVMBackend, entries + "func f() ptr exported { p = heap_alloc 8; return p }", "no spelling"},
	} {
		request := platform.Request{Backend: string(c.backend)}
		if c.backend == platform.CBackend {
			request.Target = "linux-amd64"
		}
		output, err := Translate(testtool.Must(ssa.Parse("bare", "word 8\n"+c.text))(t), testtool.Must(platform.Resolve(request))(t), Options{})
		if c.want == "" && len(output) == 0 || (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %q: got %v, want %q", c.backend, c.text, err, c.want)
		}
	}
}
