package build

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/platform"
)

// NewWorkspace returns the compiler as `secc lsp` sees it. The request overrides the manifests, as flags do.
func NewWorkspace(request platform.Request) inspect.Workspace {
	return &workspace{request: request, units: map[unitKey]*unit{}}
}

// workspace decides in which compilations a file is checked, and keeps those.
type workspace struct {
	request platform.Request
	units   map[unitKey]*unit
}

type unitKey struct {
	path, target, variant string
	tests                 bool
}

func (w *workspace) unitFor(options Options) *unit {
	key := unitKey{absolute(options.Path), options.Platform.ProjectTarget, options.Platform.Variant, options.Tests}
	if w.units[key] == nil {
		w.units[key] = &unit{}
	}
	w.units[key].isUsed = true
	return w.units[key]
}

func absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil && !inspect.InLibrary(name) {
		return full
	}
	return name
}

// site is a project, or the folder of a file that is in none.
type site struct {
	scope
	state   inspect.State
	options Options
	report  Diagnostics
	targets []Options // each target, for each of its variants
}

func (w *workspace) siteOf(state inspect.State, file string) *site {
	s := &site{state: state, options: Options{Platform: w.request, abandoned: state.Abandoned}}
	root, found := manifest.Find(filepath.Dir(file))
	if !found {
		s.root = filepath.Dir(file)
		s.tree = &manifest.Tree{Root: s.root, Unsaved: state.Unsaved}
		return s
	}
	var problems config.Problems
	s.scope = findScope(root, state.Unsaved, &problems)
	if s.report = problems.Report(); s.project != nil && len(s.project.Targets) > 0 {
		s.targets, _ = s.compilations(s.options, true) // only a filter can make this fail
	}
	return s
}

// activeVariant is the user's choice, or else the first that runs natively, or else the first.
func (s *site) activeVariant() string {
	if s.project == nil || len(s.project.Variants) == 0 {
		return ""
	}
	if slices.Contains(s.project.Variants, s.state.Variant) {
		return s.state.Variant
	}
	all := s.targets
	if len(all) == 0 {
		for _, variant := range s.project.Variants {
			all = append(all, s.optionsFor(s.options, "", nil, variant))
		}
	}
	return preferNative(all).Platform.Variant
}

func preferNative(all []Options) Options {
	host := systemOf(platform.Request{})
	return all[max(0, slices.IndexFunc(all, func(each Options) bool { return ownPlatform(each.Platform) == host }))]
}

// cover visits compilations until each of some files has been in one: the targets that have the
// variant, then other targets, then modules by themselves. visit is told of which files the
// compilation has to hold one to be of use, if any, and returns those that it holds.
func (s *site) cover(variant string, files []string, visit func(each Options, needed []string) (held []string)) {
	files = slices.Clone(files)
	try := func(each Options, needed []string) {
		held := visit(each, needed)
		files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(held, file) })
	}
	var others [][]Options
	for _, target := range s.scope.targets {
		own := slices.DeleteFunc(slices.Clone(s.targets), func(each Options) bool { return each.place.target != target })
		if at := slices.IndexFunc(own, func(each Options) bool { return each.Platform.Variant == variant }); at >= 0 {
			try(own[at], nil)
		} else if len(own) > 0 {
			others = append(others, own)
		}
	}
	for _, own := range others {
		if len(files) > 0 {
			try(preferNative(own), files)
		}
	}
	// A program may import the other files, and then says more of them than they do alone.
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(s.rank(a), s.rank(b)) })
	for len(files) > 0 {
		next := files[0]
		files = files[1:]
		try(s.alone(next, variant), nil)
	}
}

func (s *site) rank(file string) int {
	if s.moduleName(file) == entryName {
		return 0
	}
	return 1
}

// moduleName returns what a file declares, or "".
func (s *site) moduleName(file string) string {
	text, isUnsaved := s.state.Unsaved[file]
	if !isUnsaved && isFile(file) {
		data, _ := os.ReadFile(file) // the compilation reports a failure
		text = string(data)
	}
	for word := range parse.Words(text) {
		if word.Text == "module" {
			return word.After
		}
	}
	return ""
}

// alone returns the compilation of a file that no target holds: that of its module, unless it is a program of its own.
func (s *site) alone(file, variant string) Options {
	named, folder := s.scope, filepath.Dir(file)
	named.whole, named.targets, named.module = false, nil, importPathOf(folder, absolute(s.root))
	if manifest.IsTestFile(file) && filepath.Ext(file) == sourceExtension {
		if s.project != nil && len(s.targetsOf(named.module)) > 0 && !slices.Contains(s.targetsOf(named.module)[0].Variants, variant) {
			variant = s.targetsOf(named.module)[0].Variants[0]
		}
		return named.testViews(s.options, variant)[0]
	}
	name := s.moduleName(file)
	if name == entryName || s.project == nil && name != filepath.Base(folder) || !slices.Contains(s.tree.List(named.module).Sources, filepath.Base(file)) {
		named.file = file
	}
	return named.optionsFor(s.options, named.module, nil, variant)
}

// groups sorts files by their project. Those in none are grouped by folder, the outer ones first.
func groups(files []string) (grouped [][]string) {
	files = slices.Clone(files)
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(cmp.Compare(filepath.Dir(a), filepath.Dir(b)), cmp.Compare(a, b)) })
	var roots []string
	for _, file := range files {
		root, found := manifest.Find(filepath.Dir(file))
		if !found {
			root = filepath.Dir(file) + "\x00"
		}
		if at := slices.Index(roots, root); at >= 0 {
			grouped[at] = append(grouped[at], file)
		} else {
			roots, grouped = append(roots, root), append(grouped, []string{file})
		}
	}
	return grouped
}

// Check implements inspect.Workspace.
func (w *workspace) Check(state inspect.State, open []string) (all []inspect.Findings) {
	for _, each := range w.units {
		each.isUsed = false
	}
	var covered []string // a file in no project is not checked alone if another open one imports it
	for _, files := range groups(open) {
		if files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(covered, file) }); len(files) == 0 {
			continue
		}
		s := w.siteOf(state, files[0])
		found := inspect.Findings{Open: files, Report: s.report, Inactive: map[string]inspect.Inactive{}, Inputs: s.configuration(w.request)}
		if !s.report.Failed() {
			s.cover(s.activeVariant(), sourcesAmong(files), func(each Options, needed []string) []string {
				held := w.unitFor(each).check(each, state, needed, &found)
				if s.project == nil {
					covered = append(covered, held...)
				}
				return held
			})
		}
		all = append(all, found)
	}
	for key, each := range w.units {
		if !each.isUsed && (state.Abandoned == nil || !state.Abandoned()) {
			delete(w.units, key)
		}
	}
	return all
}

func sourcesAmong(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return filepath.Ext(file) != sourceExtension })
}

// configuration returns what plans are resolved from, whether or not it exists.
func (s *site) configuration(request platform.Request) []string {
	root := absolute(s.root)
	devices := filepath.Join(root, manifest.DeviceFolder)
	names := []string{root, devices, manifest.Path(root)}
	entries, _ := os.ReadDir(devices) // most projects have none
	for _, entry := range entries {
		names = append(names, filepath.Join(devices, entry.Name()))
	}
	for folder := root; s.project == nil && folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		names = append(names, manifest.Path(folder))
	}
	if isFile(request.Device) {
		names = append(names, absolute(request.Device))
	}
	return names
}

// Program implements inspect.Workspace.
func (w *workspace) Program(state inspect.State, file string) (found *inspect.Program) {
	s := w.siteOf(state, file)
	if s.project == nil {
		if importers := w.importers(state, s, file); len(importers) > 0 {
			return importers[0]
		}
	}
	s.cover(s.activeVariant(), []string{file}, func(each Options, _ []string) []string {
		if found == nil {
			if program := w.unitFor(each).program(each, state); program != nil && program.File(file) != nil {
				found = program
			}
		}
		if found == nil {
			return nil
		}
		return []string{file}
	})
	return found
}

// importers returns the programs of the open files in the folders above a file that hold it, if there is no project.
func (w *workspace) importers(state inspect.State, s *site, file string) (programs []*inspect.Program) {
	for _, other := range sourcesAmong(slices.Sorted(maps.Keys(state.Unsaved))) {
		if relative, err := filepath.Rel(filepath.Dir(other), s.root); err != nil || relative == "." || !filepath.IsLocal(relative) {
			continue
		}
		each := w.siteOf(state, other).alone(other, "")
		if program := w.unitFor(each).program(each, state); program != nil && program.File(file) != nil {
			programs = append(programs, program)
		}
	}
	return programs
}

// Programs implements inspect.Workspace.
func (w *workspace) Programs(state inspect.State, file string) (programs []*inspect.Program) {
	s := w.siteOf(state, file)
	files, variants := []string{file}, []string{""}
	if s.project == nil {
		programs = w.importers(state, s, file)
		if s.moduleName(file) != entryName {
			files = append(files, s.sourcesIn("")...)
		} else {
			files = append(files, slices.DeleteFunc(s.sourcesIn(""), func(name string) bool { return !manifest.IsTestFile(name) })...)
		}
	} else if files = append(files, s.sources()...); len(s.project.Variants) > 0 {
		variants = s.project.Variants
	}
	seen := map[*unit][]string{}
	for _, variant := range variants {
		s.cover(variant, files, func(each Options, _ []string) []string {
			own := w.unitFor(each)
			if _, known := seen[own]; !known {
				seen[own] = nil
				if program := own.program(each, state); program != nil {
					programs, seen[own] = append(programs, program), slices.Collect(maps.Values(program.Paths))
				}
			}
			return seen[own]
		})
	}
	return programs
}

func (s *site) sourcesIn(importPath string) (files []string) {
	for _, name := range s.tree.List(importPath).Sources {
		files = append(files, absolute(filepath.Join(s.root, importPath, name)))
	}
	return files
}

func (s *site) sources() (files []string) {
	for _, importPath := range s.tree.Modules() {
		files = append(files, s.sourcesIn(importPath)...)
	}
	return files
}

// Surroundings implements inspect.Workspace.
func (w *workspace) Surroundings(state inspect.State, file string) inspect.Surroundings {
	s := w.siteOf(state, file)
	around := inspect.Surroundings{Variant: s.activeVariant(), Modules: slices.Clone(standardModules), Sources: s.sourcesIn("")}
	own, modules := importPathOf(filepath.Dir(file), absolute(s.root)), []string(nil)
	if s.project != nil {
		around.Variants, around.Sources, modules = s.project.Variants, s.sources(), s.tree.Modules()
	} else {
		entries, _ := os.ReadDir(s.root) // the folder may be anything, so its depths are not searched
		for _, entry := range entries {
			modules = append(modules, entry.Name())
		}
	}
	if _, isOpen := state.Unsaved[file]; isOpen && !slices.Contains(around.Sources, file) {
		around.Sources = append(around.Sources, file)
	}
	for _, importPath := range modules {
		owner, restricted := internalOwner(importPath)
		if importPath != own && importPath != "" && s.tree.HasModule(importPath) && len(s.sourcesIn(importPath)) > 0 && (!restricted || manifest.IsWithin(own, owner)) &&
			s.moduleName(s.sourcesIn(importPath)[0]) == path.Base(importPath) {
			around.Modules = append(around.Modules, importPath)
		}
	}
	return around
}
