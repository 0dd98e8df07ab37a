package build

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/manifest"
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

// Surroundings implements inspect.Workspace.
func (w *workspace) Surroundings(state inspect.State, file string) inspect.Surroundings {
	s := w.siteOf(state, file)
	around := inspect.Surroundings{Variant: s.activeVariant(), Modules: layers.StandardModules(), Sources: s.sourcesIn("")}
	own, modules := disk.PathFrom(s.root, filepath.Dir(file)), []string(nil)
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

// absolute leaves the names of the library's files alone.
func absolute(name string) string {
	if inspect.InLibrary(name) {
		return name
	}
	return disk.Absolute(name)
}
