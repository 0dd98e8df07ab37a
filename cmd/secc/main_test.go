package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"secc": main,
		"secc-bug": func() {
			os.Exit(reportBug(&build.InternalError{Stage: "check", Cause: errors.New("oops\nmore"), Stack: []byte("goroutine 1")}))
		},
	})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func TestEmulatedScripts(t *testing.T) {
	testtool.Need(t, "qemu-arm")
	runScripts(t, "testdata/emulated")
}

func runScripts(t *testing.T, folder string) {
	caches := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir:                 folder,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			// Scripts that change the PATH need another way to secc.
			path, err := exec.LookPath("secc")
			env.Setenv("SECC", path)
			env.Setenv("SECC_CACHE", filepath.Join(caches, filepath.Base(env.WorkDir)))
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": statusCommand, "example": exampleCommand, "edits": editsCommand, "choose": chooseCommand, "remember": rememberCommand,
		},
	})
}

// rememberCommand is `remember NAME PATTERN`: it sets a variable to what matches in the last output.
func rememberCommand(script *testscript.TestScript, _ bool, arguments []string) {
	script.Setenv(arguments[0], regexp.MustCompile(arguments[1]).FindString(script.ReadFile("stdout")))
}

// statusCommand is `status N PROGRAM ARGUMENTS...`: exec, with the exit status that it must give.
func statusCommand(script *testscript.TestScript, _ bool, arguments []string) {
	status := 0
	err := script.Exec(arguments[1], arguments[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if script.Check(err); strconv.Itoa(status) != arguments[0] {
		script.Fatalf("status %d, want %s", status, arguments[0])
	}
}

// exampleCommand is `example NAME`: it copies that project, less what builds have left in it, to the script's folder.
func exampleCommand(script *testscript.TestScript, _ bool, arguments []string) {
	script.Check(os.CopyFS(script.MkAbs("."), os.DirFS(filepath.Join("..", "..", "examples", arguments[0]))))
	script.Check(os.RemoveAll(script.MkAbs("bin")))
	script.Check(os.RemoveAll(script.MkAbs(".sec/state")))
}

func TestRunPassesSignalsOn(t *testing.T) {
	folder, temporary := t.TempDir(), t.TempDir()
	const program = "module main\nimport \"fmt\"\nfn main() void { discard fmt.EPrintln(\"ready\")\nfor { } }\n"
	if err := os.WriteFile(filepath.Join(folder, "spin.sec"), []byte(program), 0o666); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("secc", "run", folder)
	command.Env = append(os.Environ(), "TMPDIR="+temporary)
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var first string
	if _, err := fmt.Fscanln(stderr, &first); first != "ready" {
		t.Errorf("the program said %q, %v", first, err)
	}
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Error(err)
	}
	// The pipe closes only when the program has ended too.
	rest, _ := io.ReadAll(stderr)
	err = command.Wait()
	if command.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM || len(rest) > 0 {
		t.Errorf("secc ended with %v, saying %q", err, rest)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("secc left %v behind", left)
	}
}
