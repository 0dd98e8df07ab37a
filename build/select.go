package build

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/platform"
)

// place says where a compilation starts.
type place struct {
	project *manifest.Manifest // nil if there is none
	root    string             // the folder in which import paths start
	module  string             // the import path of the entry's folder
	target  *manifest.Target   // whose settings apply, if any

	isProduct     bool // what is compiled is the target itself, and not one of its files or its tests
	unlessProgram bool // skip the folder if it is `module main`: its files may be unrelated programs
}

// folder returns the folder of the entry module.
func (p place) folder() string { return filepath.Join(p.root, p.module) }

// isTestOnly reports whether the module at an import path exists only for testing.
func (p place) isTestOnly(importPath string) bool {
	return p.project != nil && manifest.IsWithin(importPath, manifest.TestFolder)
}

// scope is what a path on the command line names.
type scope struct {
	place
	file    string             // as it was written, if the path names a file
	whole   bool               // it names a project
	targets []*manifest.Target // those that it names, or whose source it is or lies in
	tree    *manifest.Tree
}

// locate finds out what a path names, and reads the project that it is in. The scope is of no use
// if the report has errors.
func locate(path string) (scope, Diagnostics) {
	var problems config.Problems
	named := findScope(path, nil, &problems)
	return named, problems.Report()
}

// findScope takes the unsaved texts of an editor, by absolute path, in place of those on disk.
func findScope(path string, unsaved map[string]string, problems *config.Problems) scope {
	named, folder := scope{}, cmp.Or(path, ".")
	if !isFolder(folder) {
		named.file, folder = path, filepath.Dir(path)
	}
	root, found := manifest.Find(folder)
	if !found || filepath.Ext(named.file) == irExtension {
		named.root, named.tree = folder, &manifest.Tree{Root: folder}
		return named
	}
	named.root = shown(root)
	named.tree = &manifest.Tree{Root: named.root, Unsaved: unsaved}
	if text, isUnsaved := unsaved[manifest.Path(root)]; isUnsaved {
		named.project = manifest.Parse(named.root, text, problems)
	} else {
		named.project = manifest.Read(named.root, problems)
	}
	if named.project == nil {
		return named
	}
	named.module = importPathOf(folder, root)
	// A folder that is a project of its own may have the name of one of its targets.
	switch target := named.project.Target(path); {
	case target != nil && (named.file != "" || named.module != ""):
		named.file, named.module, named.targets = "", target.Source, []*manifest.Target{target}
	case path == "" || named.module == "" && named.file == "":
		named.whole, named.targets = true, named.project.Targets
	case manifest.IsWithin(named.module, manifest.OutputFolder) || manifest.IsWithin(named.module, manifest.Folder):
		problems.Errorf(diag.ProjectLayout, config.Place{}, "`%s` lies in a folder of the project that holds no source", path)
	case named.file != "" && filepath.Base(path) == path && filepath.Ext(path) == "" && !isFile(path+sourceExtension):
		problems.Errorf(diag.UnknownTarget, config.Place{}, "there is no target, `.sec` file or folder `%s`", path).Suggest(path, targetKeys(named.project.Targets))
	default:
		named.targets = named.targetsOf(named.module)
	}
	if named.file == "" {
		named.project.CheckLayout(named.tree, problems)
	}
	return named
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// importPathOf returns the path of a folder from an absolute root above it.
func importPathOf(folder, root string) string {
	absolute, _ := filepath.Abs(folder) // this worked when the root was found
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(absolute, root)), "/")
}

func targetKeys(targets []*manifest.Target) (keys []string) {
	for _, target := range targets {
		keys = append(keys, target.Key)
	}
	return keys
}

// targetsOf returns the targets whose entry is the module at an import path.
func (s scope) targetsOf(importPath string) []*manifest.Target {
	return slices.DeleteFunc(slices.Clone(s.project.Targets), func(t *manifest.Target) bool { return t.Source != importPath })
}

// optionsFor returns the options of one compilation of the module at an import path.
func (s scope) optionsFor(options Options, importPath string, target *manifest.Target, variant string) Options {
	options.place = place{project: s.project, root: s.root, module: importPath, target: target}
	options.Path = cmp.Or(s.file, shown(options.place.folder()))
	options.Tests = options.Tests || manifest.IsTestFile(s.file) || s.file == "" && s.isTestOnly(importPath)
	if s.project != nil {
		options.Platform.Project, options.Platform.ProjectTarget, options.Platform.Variant = s.project.Platform, "", variant
	}
	if target != nil {
		options.Platform.ProjectTarget = target.Key
	}
	return options
}

// compilations returns the options of each compilation that the scope stands for and the filter
// passes. A file, or a folder that is no target, is compiled without a variant, unless the filter
// asks for one or everyVariant is set.
func (s scope) compilations(options Options, everyVariant bool) ([]Options, error) {
	var all []Options
	useVariants := everyVariant || !options.Filter.isEmpty()
	switch {
	case s.whole && len(s.targets) == 0 && !everyVariant && !s.tree.List("").HasProduction():
		return nil, &ChoiceError{"the project has no target; add one with `secc init command NAME`"}
	case len(s.targets) > 0 && (s.file == "" || useVariants):
		for _, target := range s.targets {
			for _, variant := range target.Variants {
				each := s.optionsFor(options, target.Source, target, variant)
				if each.place.isProduct = s.file == ""; each.place.isProduct {
					each.Tests = each.Tests || target.Kind == manifest.Test
					if target.Kind == manifest.Library && each.Emit == Executable {
						each.Emit = Library
					}
				}
				all = append(all, each)
			}
		}
	case s.project != nil && useVariants && len(s.project.Variants) > 0:
		for _, variant := range s.project.Variants {
			all = append(all, s.optionsFor(options, s.module, nil, variant))
		}
	default:
		all = []Options{s.optionsFor(options, s.module, nil, "")}
	}
	return options.Filter.apply(all)
}

func (f Filter) isEmpty() bool { return len(f.Variants) == 0 && f.OS == "" && f.Arch == "" }

// apply returns the compilations that pass, at least one.
func (f Filter) apply(all []Options) ([]Options, error) {
	var variants []string
	for _, each := range all {
		if variant := each.Platform.Variant; variant != "" && !slices.Contains(variants, variant) {
			variants = append(variants, variant)
		}
	}
	if len(variants) == 0 && !f.isEmpty() {
		return nil, &ChoiceError{"--variant, --os and --arch choose among the variants of a manifest, and there are none; name a platform with --target"}
	}
	for _, variant := range f.Variants {
		if !slices.Contains(variants, variant) {
			return nil, &ChoiceError{fmt.Sprintf("there is no variant `%s`%s; the choices are %s", variant, nearestTo(variant, variants), strings.Join(variants, ", "))}
		}
	}
	wantedOS, _ := platform.CanonicalOS(f.OS)
	wantedArch, _ := platform.CanonicalArchitecture(f.Arch)
	passed := slices.DeleteFunc(slices.Clone(all), func(each Options) bool {
		if len(f.Variants) > 0 && !slices.Contains(f.Variants, each.Platform.Variant) {
			return true
		}
		own := ownPlatform(each.Platform)
		return f.OS != "" && own.os != wantedOS || f.Arch != "" && own.architecture != wantedArch
	})
	if len(passed) == 0 {
		return nil, &ChoiceError{"no variant passes the filters; the choices are:" + listChoices(all)}
	}
	if len(f.Variants) > 0 {
		return passed, nil
	}
	return preferNamedPlatform(passed), nil
}

func nearestTo(name string, choices []string) string {
	if nearest, found := diag.Suggest(name, choices); found {
		return " (did you mean `" + nearest + "`?)"
	}
	return ""
}

// system is an operating system on an architecture.
type system struct {
	os           string
	architecture platform.Architecture
}

func systemOf(request platform.Request) (s system) {
	s.os, s.architecture = request.Platform()
	return s
}

// ownPlatform returns the platform of a request's variant, whatever the command line says.
func ownPlatform(request platform.Request) system {
	return systemOf(platform.Request{Project: request.Project, ProjectTarget: request.ProjectTarget, Variant: request.Variant})
}

// preferNamedPlatform keeps, when the command line names a platform, the variants that are for it.
// Only if there are none does it override the others.
func preferNamedPlatform(all []Options) []Options {
	flags := all[0].Platform
	if len(all) == 1 || flags.Target == "" && flags.Device == "" {
		return all
	}
	wanted := systemOf(platform.Request{Project: flags.Project, Target: flags.Target, Device: flags.Device})
	if own := slices.DeleteFunc(slices.Clone(all), func(each Options) bool { return ownPlatform(each.Platform) != wanted }); len(own) > 0 {
		return own
	}
	return all
}

// chooseOne returns the only compilation, or else the only one that runs natively.
func chooseOne(all []Options) (Options, error) {
	narrow := func(keep func(Options) bool) {
		if kept := slices.DeleteFunc(slices.Clone(all), func(each Options) bool { return !keep(each) }); len(kept) > 0 {
			all = kept
		}
	}
	if len(all) > 1 {
		narrow(func(each Options) bool { return each.place.target != nil && each.place.target.Kind.IsProgram() })
		narrow(func(each Options) bool { return sameFile(each.Path, ".") && each.place.module != "" })
	}
	choices := all
	if len(all) > 1 {
		host := systemOf(platform.Request{})
		narrow(func(each Options) bool { return ownPlatform(each.Platform) == host })
	}
	switch {
	case len(all) == 1:
		return all[0], nil
	case slices.ContainsFunc(choices, func(each Options) bool { return each.place.target != choices[0].place.target }):
		return Options{}, &ChoiceError{"name one target, and its variant with --variant; the choices are:" + listChoices(choices)}
	}
	return Options{}, &ChoiceError{"choose one variant with --variant; the choices are:" + listChoices(choices)}
}

// listChoices returns a line for each compilation, with the words that select it.
func listChoices(all []Options) string {
	var text strings.Builder
	for _, each := range all {
		own := ownPlatform(each.Platform)
		words := strings.TrimSpace(each.Platform.ProjectTarget + " --variant " + each.Platform.Variant)
		fmt.Fprintf(&text, "\n  %s  (%s %s)", words, own.os, own.architecture)
	}
	return text.String()
}

// selectTests returns the options of each module that paths name for testing, all for one variant:
// the project's own modules by import path, then those below `tests`.
func selectTests(options Options, paths []string) (modules []Options, report Diagnostics, err error) {
	if options.Tests = true; len(paths) == 0 {
		paths = []string{""}
	}
	seen := map[string]bool{}
	for _, path := range paths {
		named, found := locate(path)
		if report = report.Merge(found); found.Failed() {
			continue
		}
		// The root's folder names the root module, if there is one.
		if named.whole = named.whole && (path == "" || len(named.tree.List("").Sources) == 0); named.project != nil && named.project.Target(path) == nil {
			named.targets = nil
		}
		candidates, err := named.compilations(options, true)
		if err != nil {
			return nil, report, err
		}
		chosen, err := chooseOne(candidates)
		if err != nil {
			return nil, report, err
		}
		for _, each := range named.testViews(options, chosen.Platform.Variant) {
			if key := shown(each.Path); !seen[key] {
				seen[key], modules = true, append(modules, each)
			}
		}
	}
	order := func(each Options) string {
		return fmt.Sprint(each.place.isTestOnly(each.place.module), each.place.module)
	}
	slices.SortStableFunc(modules, func(a, b Options) int { return cmp.Compare(order(a), order(b)) })
	return modules, report, nil
}

// testViews returns the options of the scope's module, or of all in a project that have test
// files, on one variant. The entry module of a target has that target's settings.
func (s scope) testViews(options Options, variant string) (views []Options) {
	modules := []string{s.module}
	if options.Tests = true; s.whole {
		modules = slices.DeleteFunc(s.tree.Modules(), func(importPath string) bool { return !s.tree.List(importPath).HasTests() })
	}
	for _, importPath := range modules {
		var owner *manifest.Target
		if s.project != nil {
			for _, target := range slices.Concat(s.targets, s.project.Targets) {
				if owner == nil && target.Source == importPath && slices.Contains(target.Variants, variant) {
					owner = target
				}
			}
		}
		views = append(views, s.optionsFor(options, importPath, owner, variant))
	}
	return views
}
