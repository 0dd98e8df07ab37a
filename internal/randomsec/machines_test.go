package randomsec_test

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

type runner func(*testing.T, *build.Result) outcome

// runnerOf returns the cheapest way to run so many of a back end's outputs.
func runnerOf(t *testing.T, backend platform.Backend, builds int) runner {
	const worthAHost = 16 // compiling the host costs as much as starting so many JVMs
	switch backend {
	case platform.PCodeBackend:
		return runPCode
	case platform.JVMBackend:
		if java := testtool.Need(t, "java"); builds > worthAHost {
			return startHost(t, java)
		}
	default:
	}
	return runAsProcess
}

func save(t *testing.T, result *build.Result, name string) (path string) {
	path = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, result.Output, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func runPCode(t *testing.T, result *build.Result) outcome {
	path := save(t, result, "random.pcode")
	defer os.Remove(path)
	var output, report strings.Builder
	status, ran, err := build.RunPCode(path, build.Process{Output: &output, Errors: &report})
	if err != nil || ran.Diagnostics.Failed() {
		return outcome{status: -1, report: fmt.Sprint(describe(ran.Diagnostics), err)}
	}
	return outcome{status, output.String(), report.String()}
}

// startHost starts one JVM for all the jars of a test. Their code runs once, so compiling it well would not pay.
func startHost(t *testing.T, java string) runner {
	testtool.Need(t, "javac") // a JVM without the compiler cannot run a source file
	host := exec.CommandContext(t.Context(), java, "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", filepath.Join("testdata", "Host.java"))
	host.Stderr = os.Stderr
	jars, inputError := host.StdinPipe()
	output, outputError := host.StdoutPipe()
	if err := errors.Join(inputError, outputError, host.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Wait() }) // the end of the test kills it
	answers := bufio.NewReader(output)
	return func(t *testing.T, result *build.Result) outcome {
		path := save(t, result, "random.jar")
		defer os.Remove(path)
		defer time.AfterFunc(*patience, func() { _ = host.Process.Kill() }).Stop()
		_, writeError := fmt.Fprintln(jars, path)
		answer, readError := answers.ReadString('\n')
		fields := strings.Split(strings.TrimSpace(answer), ",")
		if err := errors.Join(writeError, readError); err != nil || len(fields) != 3 {
			t.Fatalf("the JVM answered %q: %v", answer, err)
		}
		status, statusError := strconv.Atoi(fields[0])
		printed, printedError := base64.StdEncoding.DecodeString(fields[1])
		report, reportError := base64.StdEncoding.DecodeString(fields[2])
		if err := errors.Join(statusError, printedError, reportError); err != nil {
			t.Fatal(err)
		}
		return outcome{status, string(printed), string(report)}
	}
}
