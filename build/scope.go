package build

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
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
	if !disk.IsFolder(folder) {
		named.file, folder = path, filepath.Dir(path)
	}
	root, found := manifest.Find(folder)
	if !found || filepath.Ext(named.file) == irExtension {
		named.root, named.tree = folder, &manifest.Tree{Root: folder}
		return named
	}
	named.root = disk.Shown(root)
	named.tree = &manifest.Tree{Root: named.root, Unsaved: unsaved}
	if text, isUnsaved := unsaved[manifest.Path(root)]; isUnsaved {
		named.project = manifest.Parse(named.root, text, problems)
	} else {
		named.project = manifest.Read(named.root, problems)
	}
	if named.project == nil {
		return named
	}
	named.module = disk.PathFrom(root, folder)
	// A folder that is a project of its own may have the name of one of its targets.
	switch target := named.project.Target(path); {
	case target != nil && (named.file != "" || named.module != ""):
		named.file, named.module, named.targets = "", target.Source, []*manifest.Target{target}
	case path == "" || named.module == "" && named.file == "":
		named.whole, named.targets = true, named.project.Targets
	case manifest.IsWithin(named.module, manifest.OutputFolder) || manifest.IsWithin(named.module, manifest.Folder):
		problems.Errorf(diag.ProjectLayout, config.Place{}, "`%s` lies in a folder of the project that holds no source", path)
	case named.file != "" && filepath.Base(path) == path && filepath.Ext(path) == "" && !disk.IsFile(path+sourceExtension):
		problems.Errorf(diag.UnknownTarget, config.Place{}, "there is no target, `.sec` file or folder `%s`", path).Suggest(path, targetKeys(named.project.Targets))
	default:
		named.targets = named.targetsOf(named.module)
	}
	if named.file == "" {
		named.project.CheckLayout(named.tree, problems)
	}
	return named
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
	options.Path = cmp.Or(s.file, disk.Shown(options.place.folder()))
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
