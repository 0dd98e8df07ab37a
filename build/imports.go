package build

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// standardModules are the paths of Sec's standard library, whether or not secc has them yet.
var standardModules = []string{
	"collections", "fmt", "io", "io/stdio", "math", "os/env", "os/process", "platform",
	"platform/cpu", "platform/irq", "platform/mmio", "random", "str", "temporal/clock",
}

// followImports opens what the active imports of a module name.
func (l *loader) followImports(m *module) {
	for _, file := range m.Files {
		for _, spec := range file.Imports {
			if !l.selected(spec.Attributes) {
				continue
			}
			if target := l.resolve(m, spec.Path); target != nil {
				m.imports = append(m.imports, edge{spec.Path.Span, target})
			}
		}
	}
}

// resolve returns the module that an import names, or reports why there is none.
func (l *loader) resolve(from *module, literal *ast.String) *module {
	importPath, at := literal.Value, literal.Span
	if problem := pathProblem(importPath); problem != "" {
		l.refuse(diag.InvalidImportPath, at, "an import path cannot %s", problem).
			Helpf("name a library module, or a folder below that of the entry file, as in \"shop/item\"")
		return nil
	}
	first, _, _ := strings.Cut(importPath, "/")
	target := l.openLibrary(importPath)
	switch {
	case target != nil && !from.Library:
		l.checkLibraryImport(target, at)
	case target != nil || from.Library || first == "platform":
	case first == "bin" || first == ".sec":
		l.refuse(diag.ForbiddenImport, at, "the folder `%s` holds no source, and cannot be imported", first)
		return nil
	default:
		target = l.openProject(importPath)
	}
	switch owner, restricted := internalOwner(importPath); {
	case target == nil:
		l.reportUnknown(importPath, at)
	case target == from:
		l.refuse(diag.ForbiddenImport, at, "a module cannot import itself")
		return nil
	case restricted && !target.Library && owner != "" && from.Path != owner && !strings.HasPrefix(from.Path, owner+"/"):
		l.diagnostics.Errorf(diag.ForbiddenImport, at, "`%s` is internal: only `%s` and the modules below it may import it", importPath, owner)
	}
	return target
}

func pathProblem(importPath string) string {
	switch components := strings.Split(importPath, "/"); {
	case importPath == "":
		return "be empty"
	case components[0] == "":
		return "be absolute"
	case strings.Contains(importPath, `\`):
		return "hold a backslash"
	case slices.Contains(components, ""):
		return "have an empty component"
	case slices.Contains(components, ".") || slices.Contains(components, ".."):
		return "hold `.` or `..`"
	}
	return ""
}

// internalOwner returns the path before the last `internal`, which restricts the most.
func internalOwner(importPath string) (owner string, restricted bool) {
	at := strings.LastIndex("/"+importPath+"/", "/internal/")
	if at < 0 {
		return "", false
	}
	return importPath[:max(at-1, 0)], true
}

// checkLibraryImport applies the rules for a project that imports from the library.
func (l *loader) checkLibraryImport(target *module, at source.Span) {
	names, _ := sourceNames(filepath.Join(l.root, target.Path))
	hides := len(names) > 0 && findFolder(l.root, target.Path) == target.Path
	var problem *diag.Diagnostic
	switch _, restricted := internalOwner(target.Path); {
	case restricted:
		problem = l.refuse(diag.ForbiddenImport, at, "`%s` is internal to the library", target.Path)
	case target.Path == corePath:
		problem = l.refuse(diag.ForbiddenImport, at, "`core` is visible everywhere, and is never imported")
	case hides:
		problem = l.diagnostics.Warningf(diag.ModuleHidden, at, "this imports the library's `%s`, not the folder of that name", target.Path)
	}
	if hides {
		problem.Helpf("rename the folder `%s` to import it", shown(filepath.Join(l.root, target.Path)))
	}
}

// reportUnknown leaves the checker to go on: it treats the import's qualifier as already reported.
func (l *loader) reportUnknown(importPath string, at source.Span) {
	if slices.Contains(standardModules, importPath) {
		l.diagnostics.Errorf(diag.UnknownModule, at, "the library module `%s` is not implemented yet", importPath)
		return
	}
	problem := l.diagnostics.Errorf(diag.UnknownModule, at, "there is no module `%s`", importPath)
	nearest := findFolder(l.root, importPath)
	if nearest == "" || nearest == importPath {
		nearest, _ = diag.Suggest(importPath, standardModules)
	}
	for _, standard := range standardModules {
		if nearest == "" && path.Base(standard) == importPath {
			nearest = standard
		}
	}
	if nearest != "" {
		problem.Helpf("did you mean `%s`?", nearest)
	} else {
		problem.Note("it is not in the library, and there is no folder `%s`", shown(filepath.Join(l.root, importPath)))
	}
}

// order returns the modules that the roots reach, with dependencies first.
func (l *loader) order(roots ...*module) (ordered []*module) {
	visited, finished, cyclic := map[*module]bool{}, map[*module]bool{}, false
	var visit func(m *module)
	visit = func(m *module) {
		visited[m] = true
		for _, edge := range m.imports {
			switch {
			case !l.importable(edge):
			case !visited[edge.to]:
				l.checkName(edge.to, path.Base(edge.to.Path), "its folder")
				visit(edge.to)
			case !finished[edge.to] && !edge.to.Library:
				cyclic = true
			}
		}
		finished[m], ordered = true, append(ordered, m)
	}
	for _, root := range roots {
		if root != nil && !visited[root] {
			visit(root)
		}
	}
	if cyclic {
		l.reportCycles(ordered)
	}
	return ordered
}

// importable applies the rules that need the imported module's files.
func (l *loader) importable(edge edge) bool {
	switch target := edge.to; {
	case len(target.sources) == 0:
		l.diagnostics.Errorf(diag.UnknownModule, edge.at, "the folder `%s` holds no `.sec` file, so it is no module", target.Path)
	case len(target.Files) == 0:
		l.diagnostics.Errorf(diag.UnknownModule, edge.at, "`@target` excludes every file of `%s` for %s", target.Path, l.plan.Name())
	case !slices.ContainsFunc(target.Files, func(file *ast.File) bool { return !declaresEntry(file) }):
		l.diagnostics.Errorf(diag.ForbiddenImport, edge.at, "`%s` is the entry module of a program, and cannot be imported", target.Path).
			NoteAt(target.Files[0].Module.Span, "it is `module main`; to be imported, it would be `module %s`", path.Base(target.Path))
	default:
		return true
	}
	return false
}

// reportCycles reports, for each group of modules that import each other, the shortest cycle
// through the first by path.
func (l *loader) reportCycles(modules []*module) {
	modules = slices.SortedFunc(slices.Values(modules), func(a, b *module) int { return strings.Compare(a.Path, b.Path) })
	reported := map[*module]bool{}
	for _, start := range modules {
		if reported[start] || start.Library {
			continue
		}
		routes := routesFrom(start)
		if _, returns := routes[start]; !returns {
			continue
		}
		for m := range routes {
			if _, returns := routesFrom(m)[start]; returns {
				reported[m] = true
			}
		}
		cycle := []step{routes[start]}
		for cycle[0].from != start {
			cycle = slices.Insert(cycle, 0, routes[cycle[0].from])
		}
		names := []string{start.Path}
		for _, step := range cycle {
			names = append(names, step.to.Path)
		}
		problem := l.refuse(diag.ImportCycle, cycle[0].at, "these modules import each other: %s", strings.Join(names, " -> "))
		for _, step := range cycle[1:] {
			problem.NoteAt(step.at, "`%s` imports `%s`", step.from.Path, step.to.Path)
		}
		problem.Helpf("move what they share into a module of its own")
	}
}

// step is an import with the module that makes it.
type step struct {
	from *module
	edge
}

// routesFrom returns, for each module that start reaches, the last step of a shortest way there.
func routesFrom(start *module) map[*module]step {
	routes := map[*module]step{}
	for queue := []*module{start}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range queue[0].imports {
			if _, known := routes[edge.to]; !known {
				routes[edge.to] = step{queue[0], edge}
				queue = append(queue, edge.to)
			}
		}
	}
	return routes
}
