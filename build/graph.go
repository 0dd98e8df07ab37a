package build

import (
	"path"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/cycles"
	"github.com/secc-lang/secc/internal/diag"
)

// order returns the modules that the roots reach, with dependencies first. On the way it checks
// the names of the imported modules, and reports cycles.
func (l *loader) order(roots ...*module) (ordered []*module) {
	var root *module
	marks := map[*module]*cycles.Mark{}
	search := cycles.Search[*module]{
		Mark: func(m *module) *cycles.Mark {
			if marks[m] == nil {
				marks[m] = &cycles.Mark{}
			}
			return marks[m]
		},
		Successors: func(m *module) (imported []*module) {
			if m != root {
				l.checkName(m, path.Base(m.location), "its folder")
			}
			for _, edge := range m.imports {
				if l.importable(edge) {
					imported = append(imported, edge.to)
				}
			}
			return imported
		},
		Found: func(component []*module) {
			if ordered = append(ordered, component...); len(component) > 1 && !component[len(component)-1].Library {
				l.reportCycle(component)
			}
		},
	}
	for _, root = range roots {
		if root != nil {
			search.From(root)
		}
	}
	return ordered
}

// importable applies the rules that need the imported module's files.
func (l *loader) importable(edge edge) bool {
	switch target := edge.to; {
	case len(target.outlines) == 0:
		l.diagnostics.Errorf(diag.UnknownModule, edge.at, "`@target` excludes every file of `%s` for %s", target.location, l.plan.Name())
	case !slices.ContainsFunc(target.outlines, func(file outline) bool { return file.name.text != entryName }):
		l.diagnostics.Errorf(diag.ForbiddenImport, edge.at, "`%s` is the entry module of a program, and cannot be imported", target.location).
			NoteAt(target.outlines[0].name.at, "it is `module main`; to be imported, it would be `module %s`", path.Base(target.location))
	default:
		return true
	}
	return false
}

// step is an import with the module that makes it.
type step struct {
	from *module
	edge
}

// reportCycle reports, for modules that all import each other, the shortest cycle through the
// first by path.
func (l *loader) reportCycle(component []*module) {
	start := slices.MinFunc(component, func(a, b *module) int { return strings.Compare(a.Path, b.Path) })
	unreached := map[*module]bool{}
	for _, m := range component {
		unreached[m] = true
	}
	routes := map[*module]step{} // the last step of a shortest way from start
	for queue := []*module{start}; unreached[start]; queue = queue[1:] {
		for _, edge := range queue[0].imports {
			if unreached[edge.to] {
				unreached[edge.to], routes[edge.to] = false, step{queue[0], edge}
				queue = append(queue, edge.to)
			}
		}
	}
	cycle := []step{routes[start]}
	for last := cycle[0]; last.from != start; cycle = append(cycle, last) {
		last = routes[last.from]
	}
	slices.Reverse(cycle)
	names := []string{start.location}
	for _, step := range cycle {
		names = append(names, step.to.location)
	}
	problem := l.refuse(diag.ImportCycle, cycle[0].at, "these modules import each other: %s", strings.Join(names, " -> "))
	for _, step := range cycle[1:] {
		problem.NoteAt(step.at, "`%s` imports `%s`", step.from.location, step.to.location)
	}
	problem.Helpf("move what they share into a module of its own")
}
