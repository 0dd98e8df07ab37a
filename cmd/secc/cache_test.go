package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A script's folder `forms` is a project in which «a¦b¦c» offers alternatives, and its file `flags` has
// the command line. Each state of the choices is written to the folder `project`.

var alternatives = regexp.MustCompile(`(?s)«(.*?)»`)

type editor struct {
	script  *testscript.TestScript
	random  *rand.Rand
	choices map[int]int // by the number of the place
	places  int
	flags   []string
}

func (e *editor) write() {
	e.places = 0
	forms := e.script.MkAbs("forms")
	e.script.Check(filepath.WalkDir(forms, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text := alternatives.ReplaceAllStringFunc(e.script.ReadFile(name), func(place string) string {
			e.places++
			offered := strings.Split(strings.Trim(place, "«»"), "¦")
			return offered[e.choices[e.places-1]%len(offered)]
		})
		if entry.Name() == "flags" {
			e.flags = strings.Fields(text)
			return nil
		}
		target := e.script.MkAbs("project") + strings.TrimPrefix(name, forms)
		e.script.Check(os.MkdirAll(filepath.Dir(target), 0o777))
		return os.WriteFile(target, []byte(text), 0o666)
	}))
}

// start begins a build, and returns a function that waits for all that it prints and writes.
func (e *editor) start(output string, more ...string) (*exec.Cmd, func() string) {
	output = e.script.MkAbs(output)
	_ = os.Remove(output)
	var messages bytes.Buffer
	command := exec.Command(e.script.Getenv("SECC"), append(append([]string{"build", "app", "-o", output}, e.flags...), more...)...)
	command.Dir, command.Stderr = e.script.MkAbs("project"), &messages
	command.Env = []string{"SECC_CACHE=" + e.script.Getenv("SECC_CACHE")}
	e.script.Check(command.Start())
	return command, func() string {
		_ = command.Wait()
		image, _ := os.ReadFile(output)
		text := strings.ReplaceAll(messages.String(), filepath.Base(output), "OUTPUT")
		return fmt.Sprintf("status %d\n%s\x00%s", command.ProcessState.ExitCode(), text, image)
	}
}

func (e *editor) truncateCache() {
	e.script.Check(filepath.WalkDir(e.script.Getenv("SECC_CACHE"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || e.random.IntN(3) != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return os.Truncate(name, e.random.Int64N(info.Size()+1))
	}))
}

// editsCommand is `edits SEED COUNT plain|truncated|killed|together`. After each of so many edits,
// and that mishap, a build with the cache must equal one without.
func editsCommand(script *testscript.TestScript, _ bool, arguments []string) {
	seed, _ := strconv.ParseUint(arguments[0], 10, 64)
	count, _ := strconv.Atoi(arguments[1])
	e := &editor{script: script, random: rand.New(rand.NewPCG(seed, 0)), choices: map[int]int{}}
	e.write()
	built := 0
	for step := range count {
		place := e.random.IntN(e.places)
		e.choices[place]++
		e.write()
		began := time.Now()
		_, wait := e.start("fresh", "--no-cache")
		want, took := wait(), time.Since(began)
		switch arguments[2] {
		case "truncated":
			e.truncateCache()
		case "killed":
			command, wait := e.start("killed")
			time.Sleep(time.Duration(e.random.Float64() * float64(took)))
			_ = command.Process.Kill()
			wait()
		}
		_, wait = e.start("cached")
		results := []string{want}
		if arguments[2] == "together" {
			_, other := e.start("second")
			results[0] = other()
		}
		for _, got := range append(results, wait()) {
			if got != want {
				script.Fatalf("after edit %d, with %v, the cached build gives\n%s\nbut a fresh one\n%s", step, e.flags, messagesOf(got), messagesOf(want))
			}
		}
		if strings.HasPrefix(want, "status 0") {
			built++
		} else { // mend it, so that most builds get to the end
			e.choices[place]++
		}
	}
	if built < count/2 {
		script.Fatalf("only %d of %d builds succeeded", built, count)
	}
}

func messagesOf(result string) string {
	messages, image, _ := strings.Cut(result, "\x00")
	return fmt.Sprintf("%s%d bytes", messages, len(image))
}

// chooseCommand is `choose`: it writes the project with the first of all alternatives.
func chooseCommand(script *testscript.TestScript, _ bool, _ []string) {
	(&editor{script: script}).write()
}
