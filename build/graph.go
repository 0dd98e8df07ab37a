package build

import (
	"path"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
)

// visit is a module's state in Tarjan's search for strongly connected components.
type visit struct {
	*module
	number, lowest int
	nextEdge       int
	open           bool // its component is not yet complete
}

// order returns the modules that the roots reach, with dependencies first. On the way it checks
// the names of the imported modules, and reports cycles.
func (l *loader) order(roots ...*module) (ordered []*module) {
	visits := map[*module]*visit{}
	var trail, open []*visit
	enter := func(m *module) {
		visits[m] = &visit{module: m, number: len(visits), lowest: len(visits), open: true}
		trail, open = append(trail, visits[m]), append(open, visits[m])
	}
	for _, root := range roots {
		if root != nil && visits[root] == nil {
			enter(root)
		}
		for len(trail) > 0 {
			current := trail[len(trail)-1]
			if current.nextEdge < len(current.imports) {
				edge := current.imports[current.nextEdge]
				current.nextEdge++
				switch seen := visits[edge.to]; {
				case !l.importable(edge):
				case seen == nil:
					l.checkName(edge.to, path.Base(edge.to.location), "its folder")
					enter(edge.to)
				case seen.open:
					current.lowest = min(current.lowest, seen.number)
				}
				continue
			}
			trail, ordered = trail[:len(trail)-1], append(ordered, current.module)
			if current.lowest < current.number {
				parent := trail[len(trail)-1]
				parent.lowest = min(parent.lowest, current.lowest)
				continue
			}
			var component []*module
			for current.open {
				last := open[len(open)-1]
				open, component, last.open = open[:len(open)-1], append(component, last.module), false
			}
			if len(component) > 1 && !current.Library {
				l.reportCycle(component)
			}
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
