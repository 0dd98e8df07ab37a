package lsp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/source"
)

// place is a position that is the same in all programs.
type place struct {
	path   string
	offset int
}

func placeOf(program *inspect.Program, pos source.Pos) place {
	file := program.Files.File(pos)
	if file == nil {
		return place{}
	}
	return place{program.Paths[file], file.Offset(pos)}
}

// mention is a reference, with what it stands for in one program.
type mention struct {
	inspect.Reference
	program *inspect.Program
	at      place
	// isShorthand says that the name is both a field and a new variable.
	isShorthand bool
}

func isLocal(symbol inspect.Symbol) bool {
	return symbol.Kind == inspect.Variable || symbol.Kind == inspect.Parameter
}

// mentionsOf returns, in order, those of a declaration and of all that has to keep its name: what the same
// text means in another variant, and the requirements and methods that match it.
func mentionsOf(programs []*inspect.Program, name string, declared place) []mention {
	type node struct {
		place
		isLocal, isDeclaration bool
	}
	links, all := map[node][]node{}, map[node]mention{}
	var pending []node
	for _, program := range programs {
		references := program.Named(name)
		for i, r := range references {
			site := node{place: placeOf(program, r.Start), isLocal: isLocal(r.Symbol)}
			isShorthand := i > 0 && references[i-1].Span == r.Span || i+1 < len(references) && references[i+1].Span == r.Span
			all[site] = mention{r, program, site.place, isShorthand}
			for _, symbol := range append([]inspect.Symbol{r.Symbol}, r.Implements...) {
				target := node{place: placeOf(program, symbol.At.Start), isLocal: site.isLocal, isDeclaration: true}
				links[site], links[target] = append(links[site], target), append(links[target], site)
				if target.place == declared {
					pending = append(pending, target)
				}
			}
		}
	}
	found, seen := map[node]mention{}, map[node]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		if seen[next] {
			continue
		}
		seen[next] = true
		pending = append(pending, links[next]...)
		if !next.isDeclaration && next.path != "" {
			found[next] = all[next]
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b mention) int {
		return cmp.Or(cmp.Compare(a.at.path, b.at.path), cmp.Compare(a.at.offset, b.at.offset))
	})
}

func (on *subject) mentions(programs []*inspect.Program) []mention {
	return mentionsOf(programs, on.Symbol.Name, placeOf(on.program, on.Symbol.At.Start))
}

// programsAround returns those in which the subject may be mentioned.
func (s *server) programsAround(on *subject, state inspect.State) []*inspect.Program {
	if inspect.InLibrary(on.view.path) {
		return []*inspect.Program{on.program}
	}
	if isLocal(on.Symbol) {
		return []*inspect.Program{s.Workspace.Program(state, on.view.path)}
	}
	return s.Workspace.Programs(state, on.view.path)
}

// eachView pairs mentions, which are in order, with their files.
func (s *server) eachView(mentions []mention, see func(mention, view)) {
	var v view
	for _, m := range mentions {
		file := m.program.Files.File(m.Start)
		if v.document == nil || v.path != m.at.path {
			v, _ = s.viewOf(m.program, file) // a user's file can always be shown
		}
		see(m, view{v.document, file})
	}
}

func (s *server) references(params referenceParams) ([]location, error) {
	on, err := s.subjectAt(params.positionParams)
	if on == nil {
		return nil, err
	}
	locations := []location{}
	s.eachView(on.mentions(s.programsAround(on, s.state())), func(m mention, v view) {
		if params.Context.IncludeDeclaration || m.Span != m.Symbol.At {
			locations = append(locations, location{v.uri, v.spanRange(m.Span)})
		}
	})
	return locations, nil
}

func (s *server) highlights(params positionParams) ([]highlight, error) {
	on, err := s.subjectAt(params)
	if on == nil {
		return nil, err
	}
	highlights := []highlight{}
	for _, r := range on.program.Within(on.view.file.Extent()) {
		if r.Symbol.At == on.Symbol.At && r.Symbol.Name == on.Symbol.Name {
			highlights = append(highlights, highlight{on.view.spanRange(r.Span)})
		}
	}
	return highlights, nil
}
