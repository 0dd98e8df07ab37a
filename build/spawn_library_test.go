package build_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

func TestALibraryCannotSpawn(t *testing.T) {
	const text = `module jobs
@export("run_job")
fn RunJob() void {
    let job := try spawn { return 1 } { Err(_) => return }
    discard await job
}
`
	path := filepath.Join(t.TempDir(), "jobs.sec")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	result, err := build.Compile(build.Options{Path: path, Emit: build.StaticLibrary, Platform: platform.Request{Target: "linux-amd64"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(result.Diagnostics); result.Output != nil || !strings.Contains(got, "`spawn` needs secc's own start-up code") {
		t.Errorf("got %d bytes of output and the diagnostics %q", len(result.Output), got)
	}
}
