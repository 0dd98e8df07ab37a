package emulator

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The test program stands in for an emulator: it complains, and copies its input.
func TestMain(m *testing.M) {
	if os.Getenv("AS_EMULATOR") == "" {
		os.Exit(m.Run())
	}
	_, _ = os.Stderr.WriteString("qemu: warning: nic lan9118.0 has no peer\nqemu: fatal: Lockup")
	if _, err := io.Copy(os.Stdout, io.MultiReader(strings.NewReader("> "), os.Stdin)); err != nil {
		os.Exit(1)
	}
}

// lateReader takes no output until it is released.
type lateReader struct {
	release chan struct{}
	text    bytes.Buffer
}

func (r *lateReader) Write(data []byte) (int, error) {
	<-r.release
	return r.text.Write(data)
}

func TestOutputNeverWaitsForItsReader(t *testing.T) {
	input := strings.Repeat("more than a pipe holds\n", 20_000)
	output := &lateReader{release: make(chan struct{})}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), "AS_EMULATOR=1")
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), output, &complaints
	finish, err := Connect(command, Losses{EarlyInput: true, UnreadOutput: true})
	if err != nil {
		t.Fatal(err)
	}
	err = command.Run()
	close(output.release)
	finish()
	if err != nil || output.text.String() != "> "+input || complaints.String() != "qemu: fatal: Lockup" {
		t.Errorf("%d of %d bytes arrived, with %v and %q", output.text.Len(), len(input)+2, err, &complaints)
	}
}
