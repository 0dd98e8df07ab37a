package codegen

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/secc-lang/secc/internal/testtool"
)

// TestBacktraceOfAPanic has a debugger walk from the run time through a thunk, a stub on a path
// without a frame, a late prologue, a probed frame and one with a frame pointer.
func TestBacktraceOfAPanic(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		c := m.parse(t, `func recurse(n i32, last i32) i32 {
				done = eq n, 0 at "a.sec":1:1
				branch done, bottom, deeper at "a.sec":1:1
			bottom:
				r = add_checked_u last, 1 reason 1 at "a.sec":2:1
				return r at "a.sec":2:1
			deeper:
				fewer = sub n, 1 at "a.sec":3:1
				rest = call recurse(fewer, last) at "a.sec":3:1
				sum = add rest, n at "a.sec":4:1
				return sum at "a.sec":4:1
			}
			func large(n i32) i32 {
				slot big size 100000 align 8
				store &big, n at "a.sec":5:1
				r = call recurse(n, -1) at "a.sec":6:1
				return r at "a.sec":7:1
			}
			func growing(n i32) i32 {
				p = stack_alloc 64 at "a.sec":8:1
				store p, n at "a.sec":8:1
				r = call large(n) at "a.sec":9:1
				return r at "a.sec":10:1
			}`, "growing(2) = panic 1")
		want := regexp.MustCompile(`(?s)#2 .*recurse.*a.sec:2\n#3 .*recurse.*:3\n#4 .*recurse.*:3\n#5 .*large.*:6\n#6 .*growing.*:9\n#7 .*\n#8 .*test_main`)
		for _, passes := range noneAndAll {
			path := m.build(t, c, passes)
			connect, resume := m.startForDebugger(t, path)
			gdb := exec.Command(testtool.Need(t, "gdb-multiarch"), "-nx", "-batch", "-iex", "set debuginfod enabled off",
				"-ex", connect, "-ex", "break *'secc.panic'", "-ex", resume, "-ex", "backtrace", "-ex", "kill", path)
			gdb.Dir = filepath.Dir(path)
			forking.RLock()
			output, err := gdb.CombinedOutput()
			forking.RUnlock()
			if err != nil || !want.Match(output) {
				t.Errorf("with %s: %v\n%s", passes, err, output)
			}
		}
	})
}

// startForDebugger returns the commands that reach a program from its folder, and that set it going.
// One that needs an emulator is started in it, waiting on a socket beside the program.
func (m machine) startForDebugger(t *testing.T, path string) (connect, resume string) {
	emulator := m.plan(t, "all").Emulator()
	if emulator == "" {
		return "echo", "run"
	}
	command := exec.CommandContext(t.Context(), testtool.Need(t, emulator), "-g", "./socket", path)
	command.Dir = filepath.Dir(path)
	forking.RLock()
	err := command.Start()
	forking.RUnlock()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // it is killed, by the debugger or at the end of the test
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(command.Dir, "socket")); err == nil {
			break
		}
	}
	return "target remote ./socket", "continue"
}
