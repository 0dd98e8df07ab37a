package build

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/source"
)

// omittedLibraries are the first components of the paths of the parts of Sec's library that secc lacks.
var omittedLibraries = []string{"encoding", "hw", "log", "net", "temporal", "unicode"}

// followImports opens what the active imports of a module name.
func (l *loader) followImports(m *module) {
	for _, file := range m.outlines {
		for _, imported := range file.imports {
			if target := l.resolve(m, file, imported); target != nil {
				m.imports = append(m.imports, edge{imported.at, target})
			}
		}
	}
}

// resolve returns the module that an import names, or reports why there is none.
func (l *loader) resolve(from *module, file outline, imported word) *module {
	importPath, at := imported.text, imported.at
	if problem := manifest.PathProblem(importPath); problem != "" {
		l.refuse(diag.InvalidImportPath, at, "an import path cannot %s", problem).
			Helpf("name a library module, or a folder by its path from the project's root, as in \"shop/item\"")
		return nil
	}
	first, _, _ := strings.Cut(importPath, "/")
	target := l.openStandard(importPath)
	switch {
	case target != nil && !from.Library:
		l.checkStandardImport(from, target, at)
	case target != nil || from.Library || first == "platform":
	case first == manifest.OutputFolder || first == manifest.Folder:
		l.refuse(diag.ForbiddenImport, at, "the folder `%s` holds no source, and cannot be imported", first)
		return nil
	case from.inProject() && l.isTestOnly(importPath) && !l.isTestOnly(from.location) && !manifest.IsTestFile(file.file.Name):
		l.refuse(diag.ForbiddenImport, at, "`%s` is compiled only for testing, so production code cannot import it", importPath).
			Helpf("move what both need out of `%s/`", manifest.TestFolder)
		return nil
	default:
		if from.inProject() {
			target = l.openProject(importPath)
		}
		if target == nil {
			target = l.openArchived(from, imported)
		}
	}
	switch {
	case target == nil:
		l.reportUnknown(from, importPath, at)
	case target == from:
		l.refuse(diag.ForbiddenImport, at, "a module cannot import itself")
		return nil
	case !target.Library:
		l.checkInternal(from, target, at)
	}
	return target
}

// internalOwner returns the path before the last `internal`, which restricts the most.
func internalOwner(importPath string) (owner string, restricted bool) {
	at := strings.LastIndex("/"+importPath+"/", "/internal/")
	if at < 0 {
		return "", false
	}
	return importPath[:max(at-1, 0)], true
}

func (l *loader) checkInternal(from, target *module, at source.Span) {
	switch owner, restricted := internalOwner(target.location); {
	case !restricted:
	case from.archive != target.archive:
		l.diagnostics.Errorf(diag.ForbiddenImport, at, "`%s` is internal to the library `%s`", target.location, target.archive.shownAs)
	case !manifest.IsWithin(from.location, owner):
		l.diagnostics.Errorf(diag.ForbiddenImport, at, "`%s` is internal: only `%s` and the modules below it may import it", target.location, owner)
	}
}

// checkStandardImport applies the rules for a module that imports from the standard library.
func (l *loader) checkStandardImport(from, target *module, at source.Span) {
	hides := from.inProject() && l.tree.HasModule(target.Path)
	var problem *diag.Diagnostic
	switch _, restricted := internalOwner(target.Path); {
	case restricted:
		problem = l.refuse(diag.ForbiddenImport, at, "`%s` is internal to the library", target.Path)
	case !l.plan.IsFirmware() && len(layers.Sources(target.Path, l.plan.OwnLayers())) == 0:
		problem = l.refuse(diag.MissingPlatformImplementation, at, "the library does not implement `%s` for %s", target.Path, l.plan.Name()).Categorize()
	case target.Path == layers.Core:
		problem = l.refuse(diag.ForbiddenImport, at, "`core` is visible everywhere, and is never imported")
	case hides:
		problem = l.diagnostics.Warningf(diag.ModuleHidden, at, "this imports the library's `%s`, not the folder of that name", target.Path)
	}
	if hides {
		problem.Helpf("rename the folder `%s` to import it", disk.Shown(filepath.Join(l.root, target.Path)))
	}
}

// reportUnknown leaves the checker to go on: it treats the import's qualifier as already reported.
func (l *loader) reportUnknown(from *module, importPath string, at source.Span) {
	if slices.Contains(layers.StandardModules(), importPath) {
		l.diagnostics.Errorf(diag.UnknownModule, at, "the library has no module `%s` for %s", importPath, l.plan.Name())
		return
	}
	if from.archive != nil {
		l.diagnostics.Errorf(diag.UnknownModule, at, "the library `%s` needs the module `%s` of another", from.archive.shownAs, importPath).
			Helpf("add that library to the target's `libraries` too")
		return
	}
	nearest := l.tree.Nearest(importPath)
	first, _, _ := strings.Cut(importPath, "/")
	if first == "platform" {
		nearest = ""
	} else if nearest == importPath {
		l.diagnostics.Errorf(diag.UnknownModule, at, "the folder `%s` holds no `.sec` file, so it is no module", importPath)
		return
	}
	problem := l.diagnostics.Errorf(diag.UnknownModule, at, "there is no module `%s`", importPath)
	if nearest == "" {
		nearest = l.suggestModule(from, importPath)
	}
	if slices.Contains(omittedLibraries, first) {
		problem.Note("this part of Sec's library is not implemented yet")
	}
	switch {
	case nearest != "":
		problem.Helpf("%s", manifest.Correction(importPath, nearest)).Replace(diag.Suggestion, `"`+nearest+`"`)
	case importPath == "testing":
		problem.Helpf("test files see `testing` without an import")
	case manifest.IsWithin(importPath, "platform"):
		problem.Note("paths that start with `platform` belong to the compiler")
	default:
		problem.Note("it is not in the library, and there is no folder `%s`", disk.Shown(filepath.Join(l.root, importPath)))
	}
}

// suggestModule returns the path of a module that an unknown path may stand for, or "".
func (l *loader) suggestModule(from *module, importPath string) string {
	if relative := path.Join(from.location, importPath); l.tree.HasModule(relative) {
		return relative
	}
	known := layers.StandardModules()
	for _, library := range l.archives {
		known = append(known, library.paths()...)
	}
	if nearest, found := diag.Suggest(importPath, known); found {
		return nearest
	}
	if at := slices.IndexFunc(known, func(candidate string) bool { return path.Base(candidate) == importPath }); at >= 0 {
		return known[at]
	}
	return ""
}
