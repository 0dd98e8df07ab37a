package testtool

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Must ends the test at an error. It returns a function so that a call can be its only argument: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Inspect returns, on one line, what a tool prints about a file, which must be without complaint.
func Inspect(t testing.TB, data []byte, tool string, arguments ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(Need(t, tool), append(arguments, path)...).CombinedOutput()
	if err != nil || bytes.Contains(bytes.ToLower(output), []byte("warning")) || bytes.Contains(output, []byte("Error")) {
		t.Fatalf("%s: %v\n%.5000s", tool, err, output)
	}
	return strings.Join(strings.Fields(string(output)), " ")
}

// WantAll fails the test for each of wants that text lacks.
func WantAll(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %.3000s", want, text)
		}
	}
}
