package lsp

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/platform"
)

const (
	app   = "cmd/app/main.sec"
	shape = "shape/shape.sec"
	tests = "shape/shape_test.sec"
)

func project() map[string]string {
	return map[string]string{manifestName: manifest, app: `module main

import "fmt"
import "shape"

@target(arch: "amd64")
fn Word() int { return 8 }

@target(arch: "riscv32")
fn Word() int { return shape.Scale(2, 2) }

fn main() int {
    let mut box := shape.Box { width: 2, height: 3 }
    let limit := 10
    box.Grow(1)
    let add := capture(limit) fn(n: int) int { return n + limit }
    fmt.Println("😀 größe", box.Area(), Word())
    return add(shape.Scale(box.width, 2))
}
`, shape: `module shape

interface Sized {
    fn Area() int
}

// A Box has right angles.
type Box struct {
    width: int, // in cells
    height: int,
}

type Event union {
    Moved { dx: int, dy: int },
    Closed,
}

impl Box implements Sized {
    fn Area() int { return self.width * height }

    // Grow widens the box.
    fn Grow(by: int) void { self.width += by }

    fn _Hidden() void {}
}

fn Scale(value: int, factor: int) int { return value * factor }

fn Total(item: ref Sized) int { return item.Area() }

fn Same[T](value: T) T { return value }

fn Distance(event: Event) int {
    return match event {
        Moved { dx, dy } => dx + dy
        Closed => 0
    }
}
`, tests: `module shape

test "scales" {
    testing.ExpectEqual(4, Scale(2, 2))
}
`}
}

func entry(id diag.ID, text string) string { return string(id) + " " + text }

var inactiveNarrow = entry(diag.InactiveCode, `@target(arch: "riscv32")`)

func TestDiagnosticsFollowEdits(t *testing.T) {
	c := start(t, project())
	for _, name := range []string{app, shape, tests} {
		c.open(name)
	}
	c.expect(app, inactiveNarrow)
	c.replace(shape, "fn Scale", "fn Scaled")
	c.expect(app, entry(diag.UnknownMember, "Scale"), inactiveNarrow)
	c.expect(tests, entry(diag.UnknownName, "Scale"))
	c.notify("textDocument/didClose", c.at(shape, "|"))
	c.expect(app, inactiveNarrow)
	c.expect(tests)
}

func TestSyntaxErrorsHideNoOthers(t *testing.T) {
	c := start(t, map[string]string{"a.sec": "module main\nfn A() int {\n    return 1 +\n}\nfn B( {\n}\nfn main() int {\n    B()\n    return nope\n}\n"})
	c.open("a.sec")
	c.expect("a.sec", entry(diag.SyntaxError, "}"), entry(diag.SyntaxError, "{"), entry(diag.UnknownName, "nope"))
}

func TestManifestIsWatched(t *testing.T) {
	c := start(t, map[string]string{manifestName: manifest, app: "module main\nfn main() int {\n    let mut all: list[int]\n    discard all.Append(1)\n    return 0\n}\n"})
	await := func(what string, holds func(string) bool) {
		t.Helper()
		for c.next(); !holds(fmt.Sprint(c.diagnostics[c.uri(app)])); c.next() {
			t.Logf("waiting for %s: %v", what, c.diagnostics)
		}
	}
	lacksHeap := func(text string) bool { return strings.Contains(text, "capability-disabled") }
	c.open(app)
	c.expect(app)
	c.write(manifestName, manifest+"capabilities = { heap = false }\n") // the client says nothing of this
	await("the disabled heap", lacksHeap)
	c.write(manifestName, manifest+"capabilities = { heap = \n")
	await("the broken manifest", func(text string) bool { return strings.Contains(text, "sec.toml") && !lacksHeap(text) })
	if len(c.diagnostics[c.uri(manifestName)]) == 0 {
		t.Error("the manifest has no diagnostic")
	}
	c.write(manifestName, manifest+"capabilities = { heap = false }\n")
	await("the old results", lacksHeap)
	c.expect(manifestName)
	c.open(manifestName)
	c.replace(manifestName, "heap = false", "heap = true")
	c.expect(app)
}

func TestVariants(t *testing.T) {
	c := start(t, project())
	c.open(app)
	c.expectHover(app, "shape.B|ox", "A Box has right angles.", "16 bytes")
	actions := c.actions(app, "|shape.Scale(2, 2)")
	if len(actions) != 1 {
		t.Fatalf("inactive code offers %v", actions)
	}
	c.call("workspace/executeCommand", actions[0].Command, nil)
	c.expect(app, entry(diag.InactiveCode, `@target(arch: "amd64")`))
	c.expectHover(app, "shape.B|ox", "8 bytes")
	if c.try("workspace/executeCommand", command{Command: selectVariant, Arguments: []string{"none"}}, nil) == nil {
		t.Error("an unknown variant is accepted")
	}
	c.notify("workspace/didChangeConfiguration", object{"settings": object{"sec": object{"variant": "wide"}}})
	c.expect(app, inactiveNarrow)
}

func TestSeveralProjectsAndLooseFiles(t *testing.T) {
	const unsaved = "untitled:Untitled-1"
	files := map[string]string{"loose/a.sec": "module main\nfn main() int { return a }\n", "loose/b.sec": "module main\nfn main() int { return b }\n"}
	for name, text := range project() {
		files["one/"+name], files["two/"+name] = text, strings.Replace(text, "box.Grow", "box.Glow", 1)
	}
	c := start(t, files)
	c.texts[unsaved], c.texts["one/shape/new.sec"] = "module main\nfn main() int { return c }\n", "module shape\nfn New() int { return Scale(1, d) }\n"
	for _, name := range []string{"one/" + app, "two/" + app, "loose/a.sec", "loose/b.sec", unsaved, "one/shape/new.sec"} {
		c.open(name)
	}
	c.expect("one/"+app, inactiveNarrow)
	c.expect("two/"+app, entry(diag.UnknownMember, "Glow"), inactiveNarrow)
	for name, unknown := range map[string]string{"loose/a.sec": "a", "loose/b.sec": "b", unsaved: "c", "one/shape/new.sec": "d"} {
		c.expect(name, entry(diag.UnknownName, unknown))
	}
}

func TestQuickFixes(t *testing.T) {
	const name = "a.sec"
	c := start(t, map[string]string{name: "module main\n\nimport \"math\"\n\nfn main() int {\n    let count := 1\n    count = 2\n    fmt.Println(1)\n    return cuont\n}\n"})
	c.open(name)
	for _, marked := range []string{"|cuont", "|count = 2", "|fmt", `|"math"`} {
		actions := c.actions(name, marked)
		if len(actions) == 0 {
			t.Fatalf("there is no fix at %q", marked)
		}
		c.apply(name, actions[0].Edit.Changes[c.uri(name)]...)
	}
	if c.expect(name); c.texts[name] != "module main\n\nimport \"fmt\"\n\nfn main() int {\n    let mut count := 1\n    count = 2\n    fmt.Println(1)\n    return count\n}\n" {
		t.Errorf("the fixes give:\n%s", c.texts[name])
	}
}

func TestPositionEncodings(t *testing.T) {
	for countsBytes, column := range map[bool]uint32{false: 29, true: 32} {
		t.Run(fmt.Sprint(countsBytes), func(t *testing.T) {
			c := startWith(t, map[string]string{"é 1.sec": "module main\r\nfn main() int { /*😀é*/return nö }\r\n"}, build.NewWorkspace(platform.Request{}), countsBytes)
			c.open("é 1.sec")
			c.expect("é 1.sec", entry(diag.UnknownName, "nö"))
			if got := c.diagnostics[c.uri("é 1.sec")][0].Range.Start; got != (position{1, column + 1}) {
				t.Errorf("the error starts at %v", got)
			}
			c.replace("é 1.sec", "nö", "0")
			c.expect("é 1.sec")
		})
	}
}

func TestHover(t *testing.T) {
	c := start(t, project())
	c.open(app)
	c.replace(app, "    box.Grow(1)", "    let broken := (\n    if {\n    box.Grow(1)")
	c.expectHover(app, "add(shape.Sc|ale", "fn Scale(value: int, factor: int) int", "may panic")
	c.replace(app, "    let broken := (\n    if {\n", "")
	c.expectHover(app, "box.Gr|ow", "fn Box.Grow(by: int) void", "Grow widens the box.", "changes its receiver")
	c.expectHover(app, "box.wi|dth", "Box.width: int", "in cells", "Offset: 0")
	c.expectHover(app, "n + li|mit", "let limit: int := 10")
	c.expectHover(app, `größe", b|ox`, "let mut box: Box", "16 bytes")
	c.expectHover(app, ", Wo|rd()", "Effects: none")
	c.expectHover(app, "fmt.Pr|intln", "fn Println[...Types]", "Effects:")
	c.expectHover(shape, "value: |T", "type parameter T")
	c.expectHover(shape, "Clo|sed =>", "Event.Closed")
}

func TestHoverOnHardware(t *testing.T) {
	const name = "a.sec"
	c := startWith(t, map[string]string{name: `module main
let Hz := 1000
@predicate(name: "fast", source: "the plan")
let Fast := Hz > 2000
type Control register[32] {
    _: bit[3],
    On: bit,
    _: bit[28],
}
impl Control {
    fn Start() void { self.On = true }
}
@address(Platform.TIMER0.CTRL)
let mut timer: Control
fn main() void { timer.Start() }
`}, build.NewWorkspace(platform.Request{Device: "mps2-an385"}), false)
	c.open(name)
	c.expect(name)
	c.expectHover(name, "ti|mer.Start", "0x40000000")
	c.expectHover(name, "self.O|n", "from bit 3")
	c.expectHover(name, "let F|ast", "**refuted**", "`Hz` is 1000")
	c.replace(name, "timer.Start()", "timer.")
	c.expectCompletions(name, "{ timer.|", "Start", "_register")
}

func TestDefinition(t *testing.T) {
	c := start(t, project())
	c.open(app)
	follow := func(name, marked, want string) string {
		t.Helper()
		var found []location
		if c.call("textDocument/definition", c.at(name, marked), &found); len(found) != 1 {
			t.Fatalf("%q leads to %v", marked, found)
		}
		path, _ := pathOf(found[0].URI)
		text, err := os.ReadFile(path)
		if d := (&document{text: string(text)}); err != nil || !strings.HasPrefix(d.text[d.offsetOf(found[0].Range.Start):], want) {
			t.Errorf("%q leads to %v (%v)", marked, found, err)
		}
		c.texts[found[0].URI] = string(text)
		return found[0].URI
	}
	follow(app, "box.Ar|ea", "Area() int {")
	follow(app, `import "sh|ape"`, "shape\n")
	follow(app, "{ wi|dth: 2", "width: int")
	library := follow(app, "fmt.Print|ln", "Println[")
	c.open(library)
	c.expect(library)
	follow(library, "|WriteFormatError]", "WriteFormatError")
}

func (c *client) rename(name, marked, newName string) (map[string]string, *jsonrpc2.Error) {
	params, edit := c.at(name, marked), workspaceEdit{}
	params["newName"] = newName
	problem := c.try("textDocument/rename", params, &edit)
	texts := map[string]string{}
	for own, text := range c.texts {
		d := c.document(own)
		for _, each := range slices.Backward(edit.Changes[c.uri(own)]) {
			text = text[:d.offsetOf(each.Range.Start)] + each.NewText + text[d.offsetOf(each.Range.End):]
		}
		texts[own] = text
	}
	return texts, problem
}

func TestReferencesAndRename(t *testing.T) {
	c := start(t, project())
	c.open(app)
	var found []location
	if c.call("textDocument/references", c.at(shape, "fn Sc|ale"), &found); len(found) != 4 {
		t.Errorf("Scale is mentioned at %v", found)
	}
	for _, each := range []struct {
		file, marked, name string
		changes            []string
	}{
		{app, "shape.Sc|ale(box", "Times", []string{"Scale", "Times"}},
		{app, ", Wo|rd()", "Width", []string{"Word", "Width"}},
		{app, "box.Ar|ea", "Cells", []string{"Area", "Cells"}},
		{app, "n + li|mit", "größte", []string{"limit", "größte"}},
		{shape, "    hei|ght", "tall", []string{"height", "tall"}},
		{shape, "{ d|x: int", "x1", []string{"dx: int", "x1: int", "{ dx,", "{ x1: dx,"}},
		{shape, "=> d|x", "x1", []string{"=> dx", "=> x1", "{ dx,", "{ dx: x1,"}},
	} {
		want := maps.Clone(c.texts)
		for name, text := range want {
			want[name] = strings.NewReplacer(each.changes...).Replace(text)
		}
		if got, problem := c.rename(each.file, each.marked, each.name); problem != nil || !maps.Equal(got, want) {
			t.Errorf("renaming %q: %v\n%v", each.marked, problem, got)
		}
	}
	c.replace(app, "fn main", "@target(arch: \"arm32\")\nfn Other() int { return shape.Distance(1) }\nfn main")
	for _, each := range [][4]string{
		{app, "n + li|mit", "box", "would cause an error"}, {app, "n + li|mit", "while", "not a name"}, {app, "n + li|mit", "a b", "not a name"},
		{app, "fmt.Print|ln", "Say", "library"}, {app, "fn ma|in", "Start", "linker"}, {shape, "fn Gr|ow", "_Grow", "would cause an error"},
		{shape, "fn Dist|ance", "Far", "inactive"},
	} {
		if _, problem := c.rename(each[0], each[1], each[2]); problem == nil || !strings.Contains(problem.Message, each[3]) {
			t.Errorf("renaming %q to %s: %v", each[1], each[2], problem)
		}
	}
}

func (c *client) expectCompletions(name, marked, wanted, unwanted string) {
	c.t.Helper()
	var list completionList
	c.call("textDocument/completion", c.at(name, marked), &list)
	var labels []string
	for _, item := range list.Items {
		labels = append(labels, item.Label)
	}
	for _, label := range strings.Fields(wanted + " " + unwanted) {
		if slices.Contains(labels, label) != slices.Contains(strings.Fields(wanted), label) {
			c.t.Errorf("at %q, %s is wrongly there or missing: %v", marked, label, labels)
			return
		}
	}
}

// typing puts a line in place of one in `main` while it runs a test.
func (c *client) typing(marked string, test func()) {
	line := "/**/ " + strings.Replace(marked, "|", "", 1)
	c.replace(app, "box.Grow(1)", line)
	test()
	c.replace(app, line, "box.Grow(1)")
}

func TestCompletion(t *testing.T) {
	c := start(t, project())
	c.open(app)
	for _, each := range [][3]string{
		{"box.|", "width Area Grow", "_Hidden Len while"}, {"box.Ar|", "Area", ""}, {"if box.|", "height", ""},
		{"let n := shape.Scale(1, box.|", "width", ""}, {"for i in 0..<box.| {", "width", ""}, {`"text".|`, "Len", "width"},
		{"shape.|", "Box Scale", "Area"}, {"let b: shape.|", "Box", ""}, {"shape.Event.|", "Closed", ""}, {"int.|", "Max", "Len"},
		{"li|", "limit box shape Word while int Some", "add"}, {"let b := shape.Box { |", "width height", "limit"},
		{`let s := $"{box.|}"`, "width", ""}, {`let s := "box.|"`, "", "width while"}, {"// box.|", "", "width while"},
		{"// box */|", "", "limit while"}, {"// box |", "", "limit while"}, {"|/**/", "limit while", ""},
		{"let v := match shape.Event.Closed { |", "Moved", ""}, {"fmt.|", "Println", ""},
	} {
		c.typing(each[0], func() { c.expectCompletions(app, "/**/ "+each[0], each[1], each[2]) })
	}
	c.replace(app, `import "fmt"`, `import "`)
	c.expectCompletions(app, `import "|`, "fmt os/env shape", "cmd/app")
	c.open(tests)
	c.replace(tests, "testing.ExpectEqual(4, Scale(2, 2))\n}", "testing.")
	c.expectCompletions(tests, "testing.|", "Expect", "_Expect")
}

func TestSignatureHelp(t *testing.T) {
	c := start(t, project())
	c.open(app)
	for marked, want := range map[string]string{
		"shape.Scale(|": "value: int", "shape.Scale(Word(), |": "factor: int", "if shape.Scale(1, (2 + |": "factor: int",
		"box.Grow(|)": "by: int", "fmt.Println(1, 2, |": "values: ...ref Types",
	} {
		c.typing(marked, func() {
			var help signatureHelp
			c.call("textDocument/signatureHelp", c.at(app, "/**/ "+marked), &help)
			if len(help.Signatures) == 0 || help.Signatures[help.ActiveSignature].Parameters[help.ActiveParameter].Label != want {
				t.Errorf("the help at %q is %v", marked, help)
			}
		})
	}
}

func TestSymbols(t *testing.T) {
	c := start(t, project())
	var own []documentSymbol
	if c.call("textDocument/documentSymbol", c.at(shape, "|"), &own); len(own) != 8 || own[3].Name != "impl Box" || own[3].Children[1].Name != "Grow" {
		t.Errorf("the outline is %v", own)
	}
	var all []symbolInformation
	if c.call("workspace/symbol", queryParams{"grw"}, &all); len(all) != 1 || all[0].ContainerName != "Box" || all[0].Location.URI != c.uri(shape) {
		t.Errorf("the search finds %v", all)
	}
}

func TestSemanticTokens(t *testing.T) {
	c := start(t, map[string]string{"a.sec": "module main\n@when(false)\nfn Off() void {}\nfn On(é: int) void { // 😀\n    let s := try $\"😀{é}!\"\n}\n"})
	var tokens semanticTokens
	c.call("textDocument/semanticTokens/full", object{"textDocument": object{"uri": c.uri("a.sec")}}, &tokens)
	var got []string
	d, at := c.document("a.sec"), position{}
	for token := range slices.Chunk(tokens.Data, 5) {
		if token[0] > 0 {
			at = position{Line: at.Line + token[0]}
		}
		at.Character += token[1]
		got = append(got, d.text[d.offsetOf(at):d.offsetOf(position{at.Line, at.Character + token[2]})]+"="+legend()["tokenTypes"].([]string)[token[3]])
	}
	const want = `module=keyword @when(false)=comment fn Off() void {}=comment fn=keyword On=function é=parameter int=type void=type // 😀=comment ` +
		`let=keyword s=variable try=keyword $"😀{=string é=parameter }!"=string`
	if strings.Join(got, " ") != want {
		t.Errorf("the tokens are %s", got)
	}
}

func TestMalformedMessages(t *testing.T) {
	c := start(t, project())
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	for text, code := range map[string]int64{
		frame("{"): jsonrpc2.CodeParseError, "Content-Length: many\r\n\r\n{}": jsonrpc2.CodeParseError, frame("[]"): jsonrpc2.CodeInvalidRequest,
		frame(`{"id":1}`): jsonrpc2.CodeInvalidRequest, frame(`{"id":1,"method":2}`): jsonrpc2.CodeInvalidRequest,
		frame(`{"id":{},"method":"shutdown"}`): jsonrpc2.CodeInvalidRequest, frame(`{"id":"a","method":"none"}`): jsonrpc2.CodeMethodNotFound,
		frame(`{"id":1,"method":"textDocument/hover"}`):                                   jsonrpc2.CodeInvalidParams,
		frame(`{"id":1,"method":"textDocument/hover","params":{"position":{"line":-1}}}`): jsonrpc2.CodeInvalidParams,
	} {
		if _, err := io.WriteString(c.out.out, text); err != nil {
			t.Fatal(err)
		}
		if got := c.response().Error; got == nil || got.Code != code {
			t.Errorf("%q gets %v, want %d", text, got, code)
		}
	}
	c.expectHover(shape, "fn Sc|ale", "fn Scale")
}

type faultyWorkspace struct{ inspect.Workspace }

func (faultyWorkspace) Program(inspect.State, string) *inspect.Program { panic("a bug") }

func TestFaultsAreReported(t *testing.T) {
	c := startWith(t, project(), faultyWorkspace{build.NewWorkspace(platform.Request{})}, false)
	c.open(app)
	if problem := c.try("textDocument/hover", c.at(app, "|box"), nil); problem == nil || problem.Code != jsonrpc2.CodeInternalError || len(c.faults) != 1 {
		t.Errorf("the reply is %v, and the messages are %v", problem, c.faults)
	}
	c.faults = nil
	c.expect(app, inactiveNarrow)
}

// Every request must be answered without a fault, wherever the user has stopped typing.
func TestHalfTypedFiles(t *testing.T) {
	whole := project()[shape]
	name := filepath.Base(shape)
	c := start(t, map[string]string{name: ""})
	c.open(name)
	for end := 0; end < len(whole); end += 41 {
		c.replace(name, c.texts[name], whole[:end])
		for _, method := range strings.Fields("hover completion signatureHelp documentSymbol codeAction semanticTokens/range") {
			params := c.at(name, whole[:end]+"|")
			params["range"] = c.document(name).rangeOf(0, end)
			c.call("textDocument/"+method, params, nil)
		}
	}
}
