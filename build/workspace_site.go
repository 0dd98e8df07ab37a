package build

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/platform"
)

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
	if !isUnsaved {
		data, _ := disk.Read(file, disk.MaxTextBytes) // the compilation reports a failure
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
	named.whole, named.targets, named.module = false, nil, disk.PathFrom(s.root, folder)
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
	if disk.IsFile(request.Device) {
		names = append(names, absolute(request.Device))
	}
	return names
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
