package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/secc-lang/secc/internal/testtool"
)

func TestBoardScripts(t *testing.T) {
	testtool.Need(t, "qemu-system-arm")
	testtool.Need(t, "qemu-system-riscv32")
	runScripts(t, "testdata/boards")
}

// Firmware that never ends must not outlive the wish for its output, nor seem to have succeeded.
func TestEndlessFirmwareIsStopped(t *testing.T) {
	testtool.Need(t, "qemu-system-riscv32")
	source := filepath.Join(t.TempDir(), "yes.sec")
	if err := os.WriteFile(source, []byte("module main\nimport \"fmt\"\nfn main() void { for { fmt.Println(\"yes\") } }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, device := range []string{"qemu-virt-riscv32", "sifive_e"} {
		for _, closesPipe := range []bool{false, true} {
			temporary := t.TempDir()
			command := exec.CommandContext(t.Context(), "secc", "run", source, "--device", device, "--no-cache")
			command.Env = append(os.Environ(), "TMPDIR="+temporary)
			output, err := command.StdoutPipe()
			if err == nil {
				err = command.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			if line, err := bufio.NewReader(output).ReadString('\n'); line != "yes\n" {
				t.Errorf("%s printed %q, %v", device, line, err)
			}
			if closesPipe {
				err = output.Close()
			} else if err = command.Process.Signal(syscall.SIGTERM); err == nil {
				_, err = io.Copy(io.Discard, output)
			}
			if ended := command.Wait(); err != nil || ended == nil {
				t.Errorf("%s: secc ended with %v, %v", device, ended, err)
			}
			if left, _ := os.ReadDir(temporary); len(left) > 0 {
				t.Errorf("%s: secc left %v behind", device, left)
			}
		}
	}
}
