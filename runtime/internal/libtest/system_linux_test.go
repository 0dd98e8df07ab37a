package libtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestSystem(t *testing.T) {
	onEachTarget(t, "system", func(t *testing.T, p program) {
		t.Run("closed pipe", p.testClosedPipe)
		t.Run("full disk", p.testFullDisk)
		t.Run("short and interrupted reads", p.testReads)
		t.Run("short writes", p.testWrites)
		t.Run("names that are not text", p.testOddNames)
		t.Run("children", p.testChildren)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %.200q, want %.200q", got, want)
	}
}

// start returns once the program has written its first line to standard error. The function that it
// gives waits for the program's end, and returns the other lines.
func start(t *testing.T, command *exec.Cmd) (finish func() string) {
	t.Helper()
	pipe, err := command.StderrPipe()
	must(t, err)
	must(t, command.Start())
	reports := bufio.NewReader(pipe)
	_, err = reports.ReadString('\n')
	must(t, err)
	return func() string {
		rest, err := io.ReadAll(reports)
		must(t, err)
		must(t, command.Wait())
		return string(rest)
	}
}

// writeTo lets the program open a file, calls prepare, and returns how its writes to that file went.
func (p program) writeTo(t *testing.T, file *os.File, prepare func()) string {
	command := p.command(t, "write")
	command.Stdout, command.ExtraFiles = file, []*os.File{file}
	input, err := command.StdinPipe()
	must(t, err)
	finish := start(t, command)
	must(t, file.Close())
	prepare()
	must(t, input.Close())
	return finish()
}

func (p program) testClosedPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	expect(t, p.writeTo(t, writer, func() { must(t, reader.Close()) }), "Closed\nBrokenPipe\n4\nNativeFailure\nBrokenPipe\n")
}

func (p program) testFullDisk(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	expect(t, p.writeTo(t, full, func() {}), "NativeFailure\nNoSpace\n4\nNativeFailure\nNoSpace\n")
}

// interrupt stops a process once it waits, and lets it go on.
func interrupt(t *testing.T, process *os.Process) {
	for _, step := range []struct {
		state  string
		signal os.Signal
	}{{") S ", syscall.SIGSTOP}, {") T ", syscall.SIGCONT}} {
		for {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.Pid))
			must(t, err)
			if strings.Contains(string(status), ") Z ") {
				t.Fatal("the program has ended")
			}
			if strings.Contains(string(status), step.state) {
				break
			}
			time.Sleep(time.Millisecond)
		}
		must(t, process.Signal(step.signal))
	}
}

// testReads uses a socket that hands over one packet a read. As it has a time limit, a stop makes that read fail with EINTR.
func (p program) testReads(t *testing.T) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	must(t, err)
	must(t, syscall.SetsockoptTimeval(ends[0], syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &syscall.Timeval{Sec: 600}))
	theirs, ours := os.NewFile(uintptr(ends[0]), "input"), os.NewFile(uintptr(ends[1]), "feed")
	var output strings.Builder
	command := p.command(t, "read")
	command.Stdin, command.Stdout = theirs, &output
	finish := start(t, command)
	must(t, theirs.Close())
	long := strings.Repeat("x", 3000)
	for _, packet := range []string{"a", "bc", "dgr\xc3", "\xb6n\r", "\n\n\xff\n", long, long, "\nlast\r"} {
		interrupt(t, command.Process)
		_, err := ours.WriteString(packet)
		must(t, err)
	}
	must(t, ours.Close())
	finish()
	expect(t, output.String(), "abcd\n<grön>\n<>\nInvalidInput\n<"+long+long+">\n<last\r>\n")
}

// testWrites stops the program while it waits on a full pipe, which ends its write early.
func (p program) testWrites(t *testing.T) {
	command := p.command(t, "flood")
	pipe, err := command.StdoutPipe()
	must(t, err)
	finish := start(t, command)
	var output strings.Builder
	for range 3 {
		interrupt(t, command.Process)
		_, err := io.CopyN(&output, pipe, 70000)
		must(t, err)
	}
	_, err = io.Copy(&output, pipe)
	must(t, err)
	expect(t, finish(), "1000000\n")
	expect(t, output.String(), strings.Repeat("0123456789", 100000))
}

func (p program) testOddNames(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "bad\xff"), nil, 0o600))
	must(t, os.Mkdir(filepath.Join(folder, "folder"), 0o700))
	must(t, os.Symlink("nowhere", filepath.Join(folder, "link")))
	must(t, syscall.Mkfifo(filepath.Join(folder, "pipe"), 0o600))
	command := p.command(t, "inspect", "a\xffb")
	command.Dir, command.Env = folder, []string{"ODD=\xc3"}
	output, err := command.Output()
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	slices.Sort(lines)
	expect(t, strings.Join(lines, ", "), "InvalidData, InvalidUtf8, None 1, None 3, folder Directory, link SymbolicLink, pipe NamedPipe")
}

func (p program) testChildren(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	for _, file := range []struct {
		folder, name, text string
		mode               os.FileMode
	}{
		{first, "later", "", 0o600}, {second, "later", "#!/bin/sh\nexit 7\n", 0o700},
		{first, "refused", "", 0o600},
		{first, "rubbish", "no program", 0o700},
		{first, "piped", "#!/bin/sh\nkill -PIPE $$\n", 0o700},
	} {
		must(t, os.WriteFile(filepath.Join(file.folder, file.name), []byte(file.text), file.mode))
	}
	for _, e := range []exchange{
		{"later", "7"}, {"refused", "PermissionDenied"}, {"rubbish", "InvalidExecutable"}, {"absent", "NotFound"},
		{"./later", "NotFound"}, {first + "/later/x", "NotDirectory"},
		{"piped", "141"}, // a child does not inherit that SIGPIPE is ignored
	} {
		command := p.command(t, e.question)
		command.Env = []string{"PATH=/nowhere:" + first + ":" + second}
		output, err := command.Output()
		must(t, err)
		expect(t, e.question+": "+string(output), e.question+": "+e.answer+"\n")
	}
}
