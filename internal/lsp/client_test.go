package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/platform"
)

const manifestName = ".sec/sec.toml"

const manifest = `[project]
name = "app"
uuid = "6b1f0c3e-52d4-4a87-9e60-7c35d2a8f914"
[version]
major = 1
minor = 0
revision = 0
build = 0
format = "[major]"
[target.app]
kind = "command"
source = "cmd/app"
variants = ["wide", "narrow"]
[variant.narrow]
os = "linux"
arch = "riscv32"
[variant.wide]
os = "linux"
arch = "amd64"
`

type reply struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
	Error          *jsonrpc2.Error
}

// client drives a server in the same process.
type client struct {
	t           *testing.T
	root        string
	out         *stream
	replies     chan reply
	serial      int
	texts       map[string]string // by name below the root
	diagnostics map[string][]diagnostic
	faults      []string
	countsBytes bool
}

func start(t *testing.T, files map[string]string) *client {
	return startWith(t, files, build.NewWorkspace(platform.Request{}), false)
}

func startWith(t *testing.T, files map[string]string, workspace inspect.Workspace, countsBytes bool) *client {
	t.Parallel()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	c := &client{
		t: t, root: t.TempDir(), out: &stream{in: bufio.NewReader(clientIn), out: clientOut}, replies: make(chan reply, 1000),
		texts: map[string]string{}, diagnostics: map[string][]diagnostic{}, countsBytes: countsBytes,
	}
	for name, text := range files {
		c.write(name, text)
	}
	ended, options := make(chan error, 1), Options{Workspace: workspace, Cache: t.TempDir()}
	go func() { ended <- Serve(serverIn, serverOut, options); serverOut.Close() }()
	go func() {
		for data, err := c.out.readFrame(); err == nil; data, err = c.out.readFrame() {
			var r reply
			_ = json.Unmarshal(data, &r)
			c.replies <- r
		}
	}()
	t.Cleanup(func() {
		c.call("shutdown", nil, nil)
		c.notify("exit", nil)
		if err := <-ended; err != nil || len(c.faults) > 0 {
			t.Errorf("the server ended with %v, after the faults %q", err, c.faults)
		}
		clientOut.Close()
	})
	encodings := map[bool][]string{true: {"utf-8", "utf-16"}}[countsBytes]
	c.call("initialize", object{
		"rootUri": uriOf(c.root), "initializationOptions": object{"variant": "wide"}, "capabilities": object{"general": object{"positionEncodings": encodings}},
	}, nil)
	return c
}

func (c *client) write(name, text string) {
	path := filepath.Join(c.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		c.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		c.t.Fatal(err)
	}
	c.texts[name] = text
}

func (c *client) uri(name string) string {
	if strings.Contains(name, ":") {
		return name
	}
	return uriOf(filepath.Join(c.root, name))
}

func (c *client) notify(method string, params any) {
	if err := c.out.WriteObject(object{"jsonrpc": "2.0", "method": method, "params": params}); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) next() reply {
	c.t.Helper()
	select {
	case r := <-c.replies:
		var published publication
		if r.Method == "textDocument/publishDiagnostics" && json.Unmarshal(r.Params, &published) == nil {
			c.diagnostics[published.URI] = published.Diagnostics
		} else if r.Method == "window/showMessage" {
			c.faults = append(c.faults, string(r.Params))
		}
		return r
	case <-time.After(time.Minute):
		c.t.Fatalf("the server is silent; it has published %v", c.diagnostics)
		return reply{}
	}
}

func (c *client) response() reply {
	c.t.Helper()
	for {
		if r := c.next(); r.Method == "" {
			return r
		}
	}
}

func (c *client) try(method string, params, result any) *jsonrpc2.Error {
	c.t.Helper()
	c.serial++
	if err := c.out.WriteObject(object{"jsonrpc": "2.0", "id": c.serial, "method": method, "params": params}); err != nil {
		c.t.Fatal(err)
	}
	r := c.response()
	if r.Error == nil && result != nil {
		if err := json.Unmarshal(r.Result, result); err != nil {
			c.t.Fatal(err)
		}
	}
	return r.Error
}

func (c *client) call(method string, params, result any) {
	c.t.Helper()
	if problem := c.try(method, params, result); problem != nil {
		c.t.Errorf("%s: %v", method, problem)
	}
}

func (c *client) open(name string) {
	c.notify("textDocument/didOpen", object{"textDocument": object{"uri": c.uri(name), "version": 1, "text": c.texts[name]}})
}

func (c *client) document(name string) *document {
	return &document{text: c.texts[name], countsBytes: c.countsBytes}
}

// replace sends an edit of the first place that has some text.
func (c *client) replace(name, old, text string) {
	c.t.Helper()
	at := strings.Index(c.texts[name], old)
	if at < 0 {
		c.t.Fatalf("%s has no %q", name, old)
	}
	c.apply(name, textEdit{c.document(name).rangeOf(at, at+len(old)), text})
}

func (c *client) apply(name string, edits ...textEdit) {
	for _, edit := range slices.Backward(edits) {
		d := c.document(name)
		c.texts[name] = d.text[:d.offsetOf(edit.Range.Start)] + edit.NewText + d.text[d.offsetOf(edit.Range.End):]
		c.serial++
		c.notify(didChange, object{
			"textDocument": object{"uri": c.uri(name), "version": c.serial}, "contentChanges": []object{{"range": edit.Range, "text": edit.NewText}},
		})
	}
}

// at returns the parameters for the place of the `|` in some text of a file.
func (c *client) at(name, marked string) object {
	c.t.Helper()
	offset := strings.Index(c.texts[name], strings.Replace(marked, "|", "", 1))
	if offset < 0 {
		c.t.Fatalf("%s has no %q", name, marked)
	}
	at := c.document(name).positionOf(offset + strings.Index(marked, "|"))
	return object{"textDocument": object{"uri": c.uri(name)}, "position": at, "range": textRange{at, at}, "context": object{"includeDeclaration": true}}
}

func (c *client) actions(name, marked string) (actions []codeAction) {
	c.call("textDocument/codeAction", c.at(name, marked), &actions)
	return actions
}

// summary returns the id and the text of each diagnostic that a file has now.
func (c *client) summary(name string) string {
	var parts []string
	for _, d := range c.diagnostics[c.uri(name)] {
		text := c.document(name)
		first, _, _ := strings.Cut(text.text[text.offsetOf(d.Range.Start):text.offsetOf(d.Range.End)], "\n")
		parts = append(parts, fmt.Sprintf("%s %s", d.Code, first))
	}
	return strings.Join(parts, "; ")
}

func (c *client) expect(name string, want ...string) {
	c.t.Helper()
	c.actions(name, "|") // its answer comes after the diagnostics
	if got := c.summary(name); got != strings.Join(want, "; ") {
		c.t.Errorf("%s has %q, want %q\n%v", name, got, want, c.diagnostics[c.uri(name)])
	}
}

func (c *client) expectHover(name, marked string, parts ...string) {
	c.t.Helper()
	var got hover
	c.call("textDocument/hover", c.at(name, marked), &got)
	for _, part := range parts {
		if !strings.Contains(got.Contents.Value, part) {
			c.t.Errorf("the hover at %q lacks %q:\n%s", marked, part, got.Contents.Value)
		}
	}
}
