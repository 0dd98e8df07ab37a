package build

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/pcode"
	"github.com/secc-lang/secc/platform"
)

// Process is what a P-code program runs with. A stream that is nil is empty, or takes anything.
type Process struct {
	Arguments      []string // those after the program's name
	Environment    []string // each NAME=VALUE
	Input          io.Reader
	Output, Errors io.Writer
}

// RunPCode verifies a P-code file, and runs it in this process. If the file is malformed, the
// diagnostics say where, and the status means nothing. The result is never nil.
func RunPCode(path string, process Process) (status int, result *Result, err error) {
	result, err = withFile(path, "run", func(s *session, text string) error {
		program, problem := pcode.Read(text)
		if problem == nil {
			status, problem = program.Run(pcode.Options{
				Arguments: append([]string{path}, process.Arguments...), Environment: process.Environment,
				Input: process.Input, Output: process.Output, Errors: process.Errors,
			})
		}
		if problem != nil {
			s.diagnostics.Errorf(diag.InvalidPCode, s.lineOf(path, text, problem.Line), "%s", problem.Message)
		}
		return nil
	})
	return status, result, err
}

const commandPath = "github.com/secc-lang/secc/cmd/secc"

// machineCommand returns the words that run the output of a virtual machine's back end, or adds a diagnostic and returns nil.
func (r *Result) machineCommand() []string {
	words, remedy := []string{"secc", "run", imagePlaceholder, "--"}, "install secc, or call RunPCode"
	if r.plan.Profile().Backend == platform.JVMBackend {
		words, remedy = javaCommand(imagePlaceholder), "install Java 11 or later (`default-jre-headless` on Debian), or use `secc build`"
	} else if info, ok := debug.ReadBuildInfo(); ok && info.Path == commandPath {
		if self, err := os.Executable(); err == nil {
			words[0] = self
		}
	}
	found, err := exec.LookPath(words[0])
	if err != nil {
		r.failForTool(fmt.Sprintf("the output of the back end `%s` runs under `%s`", r.plan.Profile().Backend, words[0]), remedy)
		return nil
	}
	return append([]string{found}, words[1:]...)
}

// javaCommand asks for a quick start, and for no message of Java's own on standard output.
func javaCommand(jar string) []string {
	return []string{"java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:-DontCompileHugeMethods", "-jar", jar}
}
