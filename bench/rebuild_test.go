package bench_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/internal/testtool"
)

const (
	modules            = 100
	functionsPerModule = 100 // of ten lines each
)

// language says how to write one large program, and how to build it.
type language struct {
	manifestName, manifest, entryName, extension string
	header, function, imported, entry            string // formats
	command                                      []string
}

func secLanguage(secc string) language {
	return language{
		manifestName: ".sec/sec.toml", entryName: "cmd/app/main", extension: ".sec",
		manifest: "[project]\nname = \"app\"\nuuid = \"6b1f0c3e-52d4-4a87-9e60-7c35d2a8f914\"\n" +
			"[version]\nmajor = 1\nminor = 0\nrevision = 0\nbuild = 0\nformat = \"[major]\"\n" +
			"[target.app]\nkind = \"command\"\nsource = \"cmd/app\"\nvariants = [\"host\"]\n[variant.host]\n",
		header: "module %s\n", imported: "import %q\n",
		function: "fn Step%d(seed: int) int {\nlet mut x := seed\nfor i in 0..<seed %% 7 {\nif x %% %d == 1 {\nx += i\n}\nx = (x * 31 + %d) %% 65521\n}\nreturn %s\n}\n",
		entry:    "fn main() int {\nlet mut x := %d\n%sreturn x %% 2\n}\n",
		command:  []string{secc, "build", "app", "--release", "-o", "out"},
	}
}

func goLanguage(tool string) language {
	return language{
		manifestName: "go.mod", manifest: "module app\n", entryName: "main", extension: ".go",
		header: "package %s\n", imported: "import \"app/%s\"\n",
		function: "func Step%d(seed int) int {\nx := seed\nfor i := 0; i < seed%%7; i++ {\nif x%%%d == 1 {\nx += i\n}\nx = (x*31 + %d) %% 65521\n}\nreturn %s\n}\n",
		entry:    "func main() {\nx := %d\n%sprintln(x %% 2)\n}\n",
		command:  []string{tool, "build", "-o", "out", "."},
	}
}

// project is a program of 100,000 lines on disk.
type project struct {
	language
	b           *testing.B
	root, cache string
	edits       int
}

func newProject(b *testing.B, l language) *project {
	p := &project{language: l, b: b, root: b.TempDir(), cache: b.TempDir()}
	p.write(l.manifestName, l.manifest)
	for module := range modules {
		name := fmt.Sprintf("part%d", module)
		text := fmt.Sprintf(l.header, name) + fmt.Sprintf(l.function, 0, 2, module, "x")
		for i := 1; i < functionsPerModule; i++ {
			text += fmt.Sprintf(l.function, i, i+2, module*functionsPerModule+i, fmt.Sprintf("Step%d(x)", i-1))
		}
		p.write(name+"/"+name+l.extension, text)
	}
	p.edit()
	return p
}

func (p *project) write(name, text string) {
	name = filepath.Join(p.root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		p.b.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		p.b.Fatal(err)
	}
}

// edit gives the entry function a constant that it has not had.
func (p *project) edit() {
	var imports, calls strings.Builder
	for module := range modules {
		fmt.Fprintf(&imports, p.imported, fmt.Sprintf("part%d", module))
		fmt.Fprintf(&calls, "x = part%d.Step%d(x)\n", module, functionsPerModule-1)
	}
	p.edits++
	p.write(p.entryName+p.extension, fmt.Sprintf(p.header, "main")+imports.String()+fmt.Sprintf(p.entry, p.edits, &calls))
}

func (p *project) build() time.Duration {
	command := exec.CommandContext(p.b.Context(), p.command[0], p.command[1:]...)
	command.Dir, command.Env = p.root, append(os.Environ(), "SECC_CACHE="+p.cache, "GOCACHE="+p.cache)
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		p.b.Fatalf("%v\n%s", err, output)
	}
	return time.Since(start)
}

// BenchmarkRebuild reports secc's best times for cached builds, over Go's for the same program and over its own first build.
func BenchmarkRebuild(b *testing.B) {
	tool, secc := testtool.Need(b, "go"), buildSecc(b)
	projects := []*project{newProject(b, secLanguage(secc)), newProject(b, goLanguage(tool))}
	cold := projects[0].build()
	projects[1].build()
	unchanged, edited := [2]time.Duration{math.MaxInt64, math.MaxInt64}, [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for b.Loop() {
		for i, p := range projects {
			unchanged[i] = min(unchanged[i], p.build())
			p.edit()
			edited[i] = min(edited[i], p.build())
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(unchanged[0].Seconds()/unchanged[1].Seconds(), "unchanged-x-go")
	b.ReportMetric(edited[0].Seconds()/edited[1].Seconds(), "edited-x-go")
	b.ReportMetric(edited[0].Seconds()/cold.Seconds(), "edited-x-cold")
}
