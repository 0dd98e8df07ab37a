package build

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
)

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
			if key := disk.Shown(each.Path); !seen[key] {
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
