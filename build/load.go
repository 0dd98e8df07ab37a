package build

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/instrument"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/source"
)

const (
	harnessPath = "internal/testing" // what test files use without an import
	entryName   = "main"

	libraryPrefix = inspect.LibraryPrefix
)

// module is a module while it is being loaded. It gets its sources when it is found, and its
// outlines with the rest of its wave. The module graph is made of those alone, not of syntax trees.
type module struct {
	check.Module
	location string   // its import path, below its own root
	archive  *archive // the .seclib that holds it, if one does
	sources  []*source.File
	outlines []outline // of the sources that the plan selects
	imports  []edge
	trees    []*ast.File // of all the sources, selected or not
}

// inProject reports whether the module is the user's own.
func (m *module) inProject() bool { return !m.Library && m.archive == nil }

// isProgram reports whether any of the files declares `module main`.
func (m *module) isProgram() bool {
	return slices.ContainsFunc(m.outlines, func(o outline) bool { return o.name.text == entryName })
}

// edge is an active import.
type edge struct {
	at source.Span
	to *module
}

// loader finds the modules of a program by following its imports.
type loader struct {
	*session
	place
	tree     manifest.Tree
	standard map[string]*module // by import path, as is own; nil for a path that names none
	own      map[string]*module
	archives []*archive
	found    []*module // in the order in which they were found
	unsound  bool      // something is missing whose absence would cause false errors in the checker
}

// load parses the entry module and all that it needs, and returns them with dependencies first.
func (s *session) load(openEntry func(*loader) *module, executable bool) ([]*check.Module, error) {
	l := &loader{session: s, place: s.options.place, standard: map[string]*module{}, own: map[string]*module{}}
	l.tree = manifest.Tree{Root: l.root, Unsaved: s.options.editing.unsavedFiles()}
	entry := openEntry(l)
	s.sourceRoot = disk.Absolute(l.root)
	if l.unsound {
		return nil, errReported
	}
	roots := []*module{l.openStandard(layers.Core)}
	if s.options.Tests {
		roots = append(roots, l.openStandard(harnessPath))
	}
	if s.isInstrumented() {
		roots = append(roots, l.openStandard(instrument.Module))
	}
	for _, importPath := range []string{l.plan.Panic().Module, l.plan.ConsoleDriver()} {
		if named := l.openNamed(importPath); named != nil && named != entry {
			roots = append(roots, named)
		}
	}
	if err := l.discover(entry); err != nil {
		return nil, err
	}
	if err := l.addScheduler(roots[0]); err != nil {
		return nil, err
	}
	if s.awaitsCache() {
		s.cache.isPartial = true // recall parses those that it needs
	} else if err := l.parseBodies(l.found); err != nil {
		return nil, err
	}
	if l.mustStop() {
		return nil, errReported
	}
	l.checkEntry(entry, executable)
	s.loaded = l.order(append(roots, entry)...)
	if l.mustStop() {
		return nil, errReported
	}
	if s.onLoad != nil {
		s.onLoad(entry)
	}
	modules := make([]*check.Module, len(s.loaded))
	for i, m := range s.loaded {
		modules[i] = &m.Module
	}
	return modules, nil
}

// mustStop is false for an editor's questions, which are answered as far as they can be.
func (l *loader) mustStop() bool {
	return l.unsound && (l.options.editing == nil || !l.options.editing.salvages)
}

// discover outlines the modules that have been found and follows their imports, wave by wave.
func (l *loader) discover(entry *module) error {
	for done := 0; done < len(l.found); {
		wave := l.found[done:]
		done = len(l.found)
		if err := l.outline(wave); err != nil {
			return err
		}
		if entry.isProgram() {
			if l.unlessProgram {
				l.skipped = true
				return errReported
			}
			entry.Path = ""
		}
		for _, m := range wave {
			l.followImports(m)
		}
	}
	return nil
}

// openEntry reads the module at which the compilation starts.
func (l *loader) openEntry() *module {
	name := l.options.Path
	entry := l.add(&module{location: l.module})
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir(), err == nil && manifest.IsTestFile(name):
		entry.Path, l.own[l.module], l.reached = l.module, entry, append(l.reached, l.module)
		if l.addFolder(entry, l.options.Tests); len(entry.sources) == 0 && !l.unsound {
			l.refuse(diag.UnreadableSource, source.Span{}, "the folder `%s` holds no `.sec` file", name).
				Helpf("name a `.sec` file or the folder of a module, or start a project with `secc init`")
		}
	case err == nil && filepath.Ext(name) != sourceExtension:
		l.refuse(diag.UnreadableSource, source.Span{}, "`%s` is not Sec source: its name does not end in `.sec`", name)
	default:
		l.addFile(entry, name)
	}
	l.openArchives()
	return entry
}

// refuse reports an error after which the program cannot be checked.
func (l *loader) refuse(id diag.ID, at source.Span, format string, args ...any) *diag.Diagnostic {
	l.unsound = true
	return l.diagnostics.Errorf(id, at, format, args...)
}

func (l *loader) add(m *module) *module {
	l.found = append(l.found, m)
	return m
}

func (l *loader) addFolder(m *module, withTests bool) {
	folder, listed := filepath.Join(l.root, m.location), l.tree.List(m.location)
	if listed.Err != nil {
		l.refuse(diag.UnreadableSource, source.Span{}, "cannot read the folder `%s`: %s", disk.Shown(folder), disk.Reason(listed.Err))
	}
	for _, name := range listed.Sources {
		if withTests || !manifest.IsTestFile(name) {
			l.addFile(m, filepath.Join(folder, name))
		}
	}
}

// addFile names a file by its path in the project, so that the output is the same from any folder.
func (l *loader) addFile(m *module, name string) {
	text, ok := l.read(name)
	if !ok {
		l.unsound = true
		return
	}
	l.addSource(m, path.Join(m.location, filepath.Base(name)), disk.Shown(name), text)
}

func (l *loader) addSource(m *module, name, shownAs, text string) {
	var file *source.File
	if e := l.options.editing; e != nil {
		file = e.add(&l.files, name, shownAs, text)
	} else {
		file = l.files.Add(name, text)
	}
	l.shownAs[file], m.sources = shownAs, append(m.sources, file)
}

// openStandard returns nil if the standard library has no such module.
func (l *loader) openStandard(importPath string) *module {
	m, known := l.standard[importPath]
	if known {
		return m
	}
	opened := &module{Module: check.Module{Path: importPath, Library: true}, location: importPath}
	if importPath != schedulerPath && l.addLibrary(opened, importPath) {
		m = l.add(opened)
	}
	l.standard[importPath] = m
	return m
}

// addLibrary gives a module the embedded files of an import path, and reports whether there are any.
func (l *loader) addLibrary(m *module, importPath string) bool {
	for _, from := range layers.Sources(importPath, l.plan.Layers()) {
		l.addSource(m, libraryPrefix+from.Name, libraryPrefix+from.Name, from.Text)
	}
	return len(m.sources) > 0
}

// openProject returns nil if the project has no such module.
func (l *loader) openProject(importPath string) *module {
	m, known := l.own[importPath]
	if known {
		return m
	}
	if l.tree.HasModule(importPath) {
		m = l.add(&module{Module: check.Module{Path: importPath}, location: importPath})
		l.addFolder(m, false)
		l.reached = append(l.reached, importPath)
	}
	l.own[importPath] = m
	return m
}

// checkEntry applies the rules for the name of the entry module.
func (l *loader) checkEntry(entry *module, executable bool) {
	if len(entry.outlines) == 0 {
		if executable {
			l.refuse(diag.UnreadableSource, source.Span{}, "`@target` excludes all of `%s` for %s", l.options.Path, l.plan.Name())
		}
		return
	}
	declared := entry.outlines[0].name
	switch isFolder := l.own[l.module] == entry; {
	case entry.isProgram() && l.options.Emit == Library:
		l.refuse(diag.WrongModuleName, declared.at, "a library is imported, so it cannot be `module main`").
			Helpf("give the module the name of its folder")
	case entry.isProgram():
		l.checkName(entry, entryName, "its other files")
	case executable || l.target != nil && l.target.Kind.IsProgram() && !l.options.Tests:
		l.refuse(diag.WrongModuleName, declared.at, "a program starts in `module main`, but this is `module %s`", declared.text).
			Helpf("write `module main`; a library is built with `--emit seclib`, `--emit staticlib` or `--emit obj`")
	case !isFolder || l.project == nil:
		l.checkName(entry, declared.text, "its other files")
	case l.module != "":
		l.checkName(entry, path.Base(l.module), "its folder")
	case l.project.RootModule() == "":
		l.refuse(diag.WrongModuleName, declared.at, "the root module has no name, as the project's name `%s` is not an identifier", l.project.Name).
			Helpf("add `module = \"%s\"` to `[project]` in the manifest", declared.text)
	default:
		l.checkName(entry, l.project.RootModule(), "the manifest")
	}
}

func declaresEntry(file *ast.File) bool { return file.Module.Text == entryName }

// checkName makes sure that every file of a module declares the name that origin gives it.
func (l *loader) checkName(m *module, name, origin string) {
	for _, file := range m.outlines {
		if file.name.text == name {
			continue
		}
		problem := l.refuse(diag.WrongModuleName, file.name.at, "this module is named `%s` by %s, not `%s`", name, origin, file.name.text)
		if config.IsIdentifier(name) {
			problem.Helpf("write `module %s`, or move the file to a folder of its own", name)
		} else {
			problem.Helpf("`%s` is not an identifier, so rename the folder to `%s`", name, file.name.text)
		}
	}
}

// openNamed returns a module that the plan names, and that nothing need import.
func (l *loader) openNamed(importPath string) *module {
	if importPath == "" || importPath == entryName || manifest.PathProblem(importPath) != "" {
		return nil
	}
	return l.openProject(importPath)
}
