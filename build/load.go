package build

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/check"
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/parse"
	"github.com/secc-lang/secc/runtime"
)

const (
	corePath  = "core"
	entryName = "main"

	// libraryPrefix marks the names of the embedded files, which have no path on disk.
	libraryPrefix = "<library>/"
)

// module is a module while it is being loaded.
type module struct {
	check.Module
	sources []*source.File
	imports []edge
}

// edge is an active import.
type edge struct {
	at source.Span
	to *module
}

// loader finds the modules of a program by following its imports.
type loader struct {
	*session
	root    string // the folder in which the project's import paths start
	modules map[string]*module
	pending []*module // found, but not yet parsed
	unsound bool      // something is missing whose absence would cause false errors in the checker
}

// load parses the entry module and all that it needs, and returns them with dependencies first.
func (s *session) load(openEntry func(*loader) *module, executable bool) ([]*check.Module, error) {
	l := &loader{session: s, modules: map[string]*module{}}
	entry := openEntry(l)
	if l.unsound {
		return nil, errReported
	}
	core := l.openLibrary(corePath)
	for len(l.pending) > 0 {
		wave := l.pending
		l.pending = nil
		if err := l.parse(wave); err != nil {
			return nil, err
		}
		for _, m := range wave {
			l.followImports(m)
		}
	}
	if l.unsound {
		return nil, errReported
	}
	l.checkEntry(entry, executable)
	ordered := l.order(core, entry)
	if l.unsound {
		return nil, errReported
	}
	modules := make([]*check.Module, len(ordered))
	for i, m := range ordered {
		modules[i] = &m.Module
	}
	return modules, nil
}

func (l *loader) openEntry() *module {
	entry, name := &module{}, l.options.Path
	l.pending = append(l.pending, entry)
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir():
		l.root = name
		if l.addFolder(entry); len(entry.sources) == 0 && !l.unsound {
			l.refuse(diag.UnreadableSource, source.Span{}, "the folder `%s` holds no `.sec` file", name).
				Helpf("name a `.sec` file, or the folder of a module")
		}
	case err == nil && filepath.Ext(name) != sourceExtension:
		l.refuse(diag.UnreadableSource, source.Span{}, "`%s` is not Sec source: its name does not end in `.sec`", name)
	default:
		l.root = filepath.Dir(name)
		if l.addFile(entry, name); strings.HasSuffix(name, testSuffix) && !l.unsound {
			l.addFolder(entry)
		}
	}
	return entry
}

// refuse reports an error after which the program cannot be checked.
func (l *loader) refuse(id diag.ID, at source.Span, format string, args ...any) *diag.Diagnostic {
	l.unsound = true
	return l.diagnostics.Errorf(id, at, format, args...)
}

func (l *loader) addFolder(m *module) {
	folder := filepath.Join(l.root, m.Path)
	names, err := sourceNames(folder)
	if err != nil {
		l.refuse(diag.UnreadableSource, source.Span{}, "cannot read the folder `%s`: %s", folder, reason(err))
	}
	for _, name := range names {
		l.addFile(m, filepath.Join(folder, name))
	}
}

// addFile names a file by its path in the project, so that the output is the same from any folder.
func (l *loader) addFile(m *module, name string) {
	text, ok := l.read(name)
	if !ok {
		l.unsound = true
		return
	}
	file := l.files.Add(path.Join(m.Path, filepath.Base(name)), text)
	l.shownAs[file], m.sources = shown(name), append(m.sources, file)
}

// openLibrary returns nil if the library has no such module.
func (l *loader) openLibrary(importPath string) *module {
	if m := l.modules[importPath]; m != nil && m.Library {
		return m
	}
	files := runtime.Sources(importPath, l.plan.Layers())
	if len(files) == 0 {
		return nil
	}
	m := l.open(check.Module{Path: importPath, Library: true})
	for _, from := range files {
		file := l.files.Add(libraryPrefix+from.Name, from.Text)
		l.shownAs[file], m.sources = file.Name, append(m.sources, file)
	}
	return m
}

// openProject returns nil if the project has no such folder.
func (l *loader) openProject(importPath string) *module {
	if m := l.modules[importPath]; m != nil {
		return m
	}
	if findFolder(l.root, importPath) != importPath {
		return nil
	}
	m := l.open(check.Module{Path: importPath})
	l.addFolder(m)
	return m
}

func (l *loader) open(identity check.Module) *module {
	m := &module{Module: identity}
	l.modules[m.Path], l.pending = m, append(l.pending, m)
	return m
}

// parse gives each module its selected files. The project's bodies are all parsed now, because
// a syntax error counts even in source that is excluded or never reached.
func (l *loader) parse(modules []*module) error {
	type job struct {
		owner  *module
		source *source.File
		tree   *ast.File
	}
	var jobs []job
	for _, m := range modules {
		for _, file := range m.sources {
			jobs = append(jobs, job{owner: m, source: file})
		}
	}
	err := l.inParallel(len(jobs), func(index int) {
		job := &jobs[index]
		if job.tree = parse.File(job.source, &l.diagnostics); job.tree != nil && !job.owner.Library {
			parse.Bodies(job.tree, &l.diagnostics)
		}
	})
	for _, job := range jobs {
		l.unsound = l.unsound || job.tree == nil || job.tree.Incomplete
		if job.tree != nil && (job.tree.Target == nil || l.selected([]ast.Attribute{*job.tree.Target})) {
			job.owner.Files = append(job.owner.Files, job.tree)
		}
	}
	return err
}

func (l *loader) selected(attributes []ast.Attribute) bool {
	return len(attributes) == 0 || check.Selected(attributes, l.plan, &l.diagnostics)
}

func (l *loader) checkEntry(entry *module, executable bool) {
	if len(entry.Files) == 0 {
		if executable {
			l.refuse(diag.UnreadableSource, source.Span{}, "`@target` excludes all of `%s` for %s", l.options.Path, l.plan.Name())
		}
		return
	}
	name := entry.Files[0].Module.Text
	if slices.ContainsFunc(entry.Files, declaresEntry) {
		name = entryName
	} else if executable {
		l.refuse(diag.WrongModuleName, entry.Files[0].Module.Span, "a program starts in `module main`, but this is `module %s`", name).
			Helpf("`secc check`, `--emit obj` and `--emit staticlib` take any module")
	}
	l.checkName(entry, name, "its other files")
}

func declaresEntry(file *ast.File) bool { return file.Module.Text == entryName }

// checkName makes sure that every file of a module declares the name that origin gives it.
func (l *loader) checkName(m *module, name, origin string) {
	for _, file := range m.Files {
		if file.Module.Text != name {
			l.refuse(diag.WrongModuleName, file.Module.Span, "this module is named `%s` by %s, not `%s`", name, origin, file.Module.Text).
				Helpf("write `module %s`, or move the file to a folder of its own", name)
		}
	}
}
