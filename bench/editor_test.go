package bench_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/secc-lang/secc/internal/testtool"
)

// splitIntoModules spreads the functions of a generated program over a project. It returns the file in the middle.
func splitIntoModules(b *testing.B, text string, count int) (root, middle string) {
	p := &project{language: secLanguage(""), b: b, root: b.TempDir()}
	p.write(p.manifestName, p.manifest)
	pieces := strings.Split(strings.TrimPrefix(text, "module main\n"), "\nfn ") // the types, then the functions
	texts, homes := make([]string, count), map[string]int{"State": 0}
	for i, piece := range pieces {
		home := i * count / len(pieces)
		if name, _, _ := strings.Cut(piece, "("); i > 0 {
			homes[name], piece = home, "\nfn "+piece
		}
		texts[home] += piece
	}
	for i, text := range texts {
		name, file, imports := fmt.Sprint("part", i), fmt.Sprintf("part%d/part.sec", i), ""
		text = regexp.MustCompile(`\b(F\d+|State)\b`).ReplaceAllStringFunc(text, func(used string) string {
			if homes[used] == i {
				return used
			}
			if line := fmt.Sprintf("import \"part%d\"\n", homes[used]); !strings.Contains(imports, line) {
				imports += line
			}
			return fmt.Sprintf("part%d.%s", homes[used], used)
		})
		if i == count-1 {
			name, file = "main", p.entryName+p.extension
		}
		p.write(file, "module "+name+"\n"+imports+text)
	}
	return p.root, filepath.Join(p.root, fmt.Sprintf("part%d/part.sec", count/2))
}

// editorSession is `secc lsp` with one file open.
type editorSession struct {
	b         *testing.B
	conn      *jsonrpc2.Conn
	uri       string
	version   int
	published chan string
}

type fields = map[string]any

// Handle implements jsonrpc2.Handler.
func (s *editorSession) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	s.published <- string(*request.Params)
}

func openInEditor(b *testing.B, secc, file, text string) *editorSession {
	server := exec.CommandContext(b.Context(), secc, "lsp")
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = server.Wait() })
	s := &editorSession{b: b, uri: (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String(), published: make(chan string, 100)}
	s.conn = jsonrpc2.NewConn(b.Context(), jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}, jsonrpc2.VSCodeObjectCodec{}), s)
	if err := s.conn.Call(b.Context(), "initialize", fields{}, nil); err != nil {
		b.Fatal(err)
	}
	s.send("textDocument/didOpen", fields{"textDocument": fields{"uri": s.uri, "text": text}}, false)
	return s
}

// send returns how long the diagnostics take.
func (s *editorSession) send(method string, params fields, isWrong bool) float64 {
	start := time.Now()
	if err := s.conn.Notify(s.b.Context(), method, params); err != nil {
		s.b.Fatal(err)
	}
	if got := <-s.published; strings.Contains(got, `"diagnostics":[]`) == isWrong {
		s.b.Fatalf("unexpected diagnostics: %s", got)
	}
	return time.Since(start).Seconds()
}

func (s *editorSession) replaceLine(line int, text string, isWrong bool) float64 {
	s.version++
	span := fields{"start": fields{"line": line, "character": 0}, "end": fields{"line": line + 1, "character": 0}}
	return s.send("textDocument/didChange", fields{
		"textDocument": fields{"uri": s.uri, "version": s.version}, "contentChanges": []fields{{"range": span, "text": text + "\n"}},
	}, isWrong)
}

// BenchmarkEditor reports the median time from an edit in a body to its diagnostics, in 20,000 lines, and
// that over the best times of a cold `secc check` and of `go vet` on the twin. Every other edit makes an error.
func BenchmarkEditor(b *testing.B) {
	tool, secc, folder := testtool.Need(b, "go"), filepath.Join(b.TempDir(), "secc"), generate(b, "functions", 20000)
	mustRun(b, "", tool, "build", "-o", secc, "../cmd/secc")
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		return string(text)
	}
	timed := func(folder string, words ...string) float64 {
		start := time.Now()
		mustRun(b, folder, words...)
		return time.Since(start).Seconds()
	}
	single, twin := filepath.Join(folder, "main.sec"), &project{b: b, root: folder}
	root, middle := splitIntoModules(b, read(single), 20)
	for _, each := range [][3]string{{"file", single, single}, {"modules", root, middle}} {
		b.Run(each[0], func(b *testing.B) {
			lines := strings.Split(read(each[2]), "\n")
			line := len(lines)/2 + slices.IndexFunc(lines[len(lines)/2:], func(text string) bool { return strings.HasPrefix(text, "    s.sum = ") })
			s, cold, vet := openInEditor(b, secc, each[2], read(each[2])), math.Inf(1), math.Inf(1)
			var edits []float64
			for b.Loop() {
				for range 10 {
					edits = append(edits, s.replaceLine(line, "    s.sum = nothing", true), s.replaceLine(line, fmt.Sprint("    s.sum = ", len(edits)), false))
				}
				twin.write("main.go", read(filepath.Join(folder, "main.go"))+fmt.Sprintf("// %d\n", time.Now().UnixNano()))
				cold, vet = min(cold, timed(folder, secc, "check", "--no-cache", each[1])), min(vet, timed(folder, tool, "vet", "main.go"))
			}
			slices.Sort(edits)
			median := edits[len(edits)/2]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median*1000, "ms")
			b.ReportMetric(median/cold, "x-cold")
			b.ReportMetric(median/vet, "x-vet")
		})
	}
}
