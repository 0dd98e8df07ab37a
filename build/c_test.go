package build_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

func TestTCCExtendsAByteToAHalfword(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "wrap.sec")
	text := "module main\nlet mut small: int8 := 0\nfn main() int {\nsmall = -3\nreturn int(uint16.Wrap(small) % 9)\n}\n"
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	request := platform.Request{Backend: "c", Profile: "debug", BackendOptimizations: "instruction-scheduling"}
	built := mustCompile(t, build.Options{Path: path, Platform: request, CC: testtool.Need(t, "tcc")})
	if status, _, stderr := runAnywhere(t, built); status != 4 {
		t.Errorf("status %d, want 4: %s", status, stderr)
	}
}
