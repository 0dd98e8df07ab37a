// Package docs_test keeps the manual true: its examples compile, print what it says, and its links lead somewhere.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
)

// page is a Markdown file, with its code apart from its prose.
type page struct {
	name   string
	prose  string
	fences []fence
}

type fence struct {
	line  int
	words []string // those after the opening backticks
	text  string
}

func (f fence) is(word string) bool { return slices.Contains(f.words, word) }

func readPage(t *testing.T, name string) page {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	p := page{name: name}
	var open *fence
	for number, line := range strings.SplitAfter(string(data), "\n") {
		words, isMark := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isMark && open == nil:
			open = &fence{line: number + 1, words: strings.Fields(words)}
		case isMark:
			p.fences, open = append(p.fences, *open), nil
		case open != nil:
			open.text += line
		default:
			p.prose += line
		}
	}
	if open != nil {
		t.Errorf("%s:%d: the fence is not closed", name, open.line)
	}
	return p
}

func pages(t *testing.T) []page {
	all := []page{readPage(t, "../README.md")}
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".md" {
			all = append(all, readPage(t, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

var (
	moduleLine  = regexp.MustCompile(`(?m)^module \w+`)
	testLine    = regexp.MustCompile(`(?m)^test "`)
	importLines = regexp.MustCompile(`^(\s*import (\([^)]*\)|.*))*`)
)

// source makes a whole file of a fence: `sec` holds declarations, and `sec body` imports and statements.
func (f fence) source() (name, text string) {
	name, text = "example.sec", f.text
	if f.is("body") {
		imports := importLines.FindString(text)
		text = imports + " fn __Example() Result[void, error] {" + text[len(imports):] + "\nreturn Ok() }\n" +
			"fn main() int { try __Example() { Err(_) => return 1 }\nreturn 0 }\n"
	}
	if testLine.MatchString(text) {
		name = "example_test.sec"
	}
	if !moduleLine.MatchString(text) {
		text = "module main " + text
	}
	return name, text
}

func TestExamples(t *testing.T) {
	for _, p := range pages(t) {
		for i, example := range p.fences {
			if !example.is("sec") {
				continue
			}
			var output *fence
			if i+1 < len(p.fences) && p.fences[i+1].is("output") {
				output = &p.fences[i+1]
			}
			t.Run(fmt.Sprintf("%s:%d", strings.TrimPrefix(p.name, "../"), example.line), func(t *testing.T) {
				t.Parallel()
				tryExample(t, example, output)
			})
		}
	}
}

func tryExample(t *testing.T, example fence, output *fence) {
	name, text := example.source()
	options := build.Options{Path: filepath.Join(t.TempDir(), name), Workers: 1}
	if err := os.WriteFile(options.Path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, word := range example.words {
		if device, ok := strings.CutPrefix(word, "device="); ok {
			options.Platform.Device = device
		}
	}
	compile := build.Check
	if output != nil {
		compile = build.Compile
	}
	result, err := compile(options)
	if err != nil {
		t.Fatal(err)
	}
	if result.Diagnostics.Failed() != example.is("error") {
		t.Errorf("the example should be rejected: %v; its diagnostics follow", example.is("error"))
		_ = result.Diagnostics.WriteText(t.Output(), build.Style{})
	}
	if output == nil || result.Output == nil {
		return
	}
	command, remove := result.Command(t.Context())
	if command == nil {
		t.Fatalf("cannot run it: %v", result.Diagnostics)
	}
	defer remove()
	command.Dir = filepath.Dir(options.Path)
	if printed, err := command.Output(); strings.TrimRight(string(printed), "\n") != strings.TrimRight(output.text, "\n") {
		t.Errorf("it printed (%v):\n%s\nwant:\n%s", err, printed, output.text)
	}
}

var (
	inlineCode  = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s:]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func (p page) hasAnchor(anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(p.prose, -1), func(match []string) bool {
		return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor
	})
}

func TestLinks(t *testing.T) {
	for _, p := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(p.prose, "code"), -1) {
			target, anchor, _ := strings.Cut(match[1], "#")
			name := p.name
			if target != "" {
				name = filepath.Join(filepath.Dir(p.name), target)
			}
			if _, err := os.Stat(name); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.name, target)
			} else if anchor != "" && !readPage(t, name).hasAnchor(anchor) {
				t.Errorf("%s links to %s, but there is no such heading", p.name, match[1])
			}
		}
	}
}
