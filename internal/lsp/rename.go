package lsp

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// A rename is tried out before it is offered. It must add no error in any variant, and afterwards
// just the same places must stand for the renamed thing.

func (s *server) renameSubject(params positionParams) (*subject, error) {
	on, err := s.subjectAt(params)
	switch {
	case err != nil:
		return nil, err
	case on == nil:
		return nil, refusal(codeFailed, "there is nothing to rename here")
	case on.Symbol.Kind == inspect.Module:
		return nil, refusal(codeFailed, "a module is named by its folder")
	}
	return on, checkRenameable(on.program, on.Reference)
}

func checkRenameable(program *inspect.Program, r inspect.Reference) error {
	for _, symbol := range append([]inspect.Symbol{r.Symbol}, r.Implements...) {
		switch {
		case symbol.Library || placeOf(program, symbol.At.Start).path == "":
			return refusal(codeFailed, "`%s` belongs to a library or to the language", symbol.Name)
		case symbol.Linked:
			return refusal(codeFailed, "the linker knows `%s` by this name", symbol.Name)
		}
	}
	return nil
}

func (s *server) prepareRename(params positionParams) (*textRange, error) {
	on, err := s.renameSubject(params)
	if err != nil {
		return nil, err
	}
	return new(on.view.spanRange(on.Span)), nil
}

func (s *server) rename(params renameParams) (*workspaceEdit, error) {
	on, err := s.renameSubject(params.positionParams)
	if err != nil {
		return nil, err
	}
	name, edit := params.NewName, &workspaceEdit{map[string][]textEdit{}}
	if tokens := slices.Collect(parse.Tokens(name)); !slices.Equal(tokens, []parse.Token{{Class: parse.Identifier, End: len(name)}}) {
		return nil, refusal(codeFailed, "`%s` is not a name", name)
	}
	if name == on.Symbol.Name {
		return edit, nil
	}
	programs := s.programsAround(on, s.state())
	mentions := on.mentions(programs)
	for _, m := range mentions {
		if err := checkRenameable(m.program, m.Reference); err != nil {
			return nil, err
		}
	}
	if err := checkUnderstood(on, programs); err != nil {
		return nil, err
	}
	s.eachView(mentions, func(m mention, v view) {
		edit.Changes[v.uri] = append(edit.Changes[v.uri], textEdit{v.spanRange(m.Span), m.renamed(name)})
	})
	return edit, s.tryOut(on, mentions, name)
}

func (m mention) renamed(name string) string {
	switch {
	case !m.isShorthand:
		return name
	case isLocal(m.Symbol):
		return m.Symbol.Name + ": " + name
	}
	return name + ": " + m.Symbol.Name
}

// checkUnderstood refuses if the name occurs where no variant can tell what it means: in inactive or faulty code.
func checkUnderstood(on *subject, programs []*inspect.Program) error {
	name, known, files := on.Symbol.Name, map[place]bool{}, map[string]*source.File{}
	for _, program := range programs {
		for _, r := range program.Named(name) {
			known[placeOf(program, r.Start)] = true
		}
		for file, path := range program.Paths {
			if !inspect.InLibrary(path) && (!isLocal(on.Symbol) || path == on.view.path) && source.FindWord(file.Text, name) >= 0 {
				files[path] = file
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		file := files[path]
		regions := on.doubtfulRegions(file, path, programs)
		for token := range parse.Tokens(file.Text) {
			at := source.Span{Start: file.Pos(token.Start), End: file.Pos(token.End)}
			if file.Slice(at) == name && !known[place{path, token.Start}] && slices.ContainsFunc(regions, at.Touches) {
				return refusal(codeFailed, "cannot tell what `%s` means at %s:%d, as that code is inactive in every variant or has errors",
					name, filepath.Base(path), file.Position(at.Start).Line)
			}
		}
	}
	return nil
}

// doubtfulRegions returns the parts of a file in which a name that the checker has not met may stand
// for the subject: for a local one the body that declares it, and else all bodies and inactive code.
func (on *subject) doubtfulRegions(file *source.File, path string, programs []*inspect.Program) []source.Span {
	regions := bodiesOf(file)
	if isLocal(on.Symbol) {
		declared := file.Pos(placeOf(on.program, on.Symbol.At.Start).offset)
		return slices.DeleteFunc(regions, func(body source.Span) bool { return !body.Touches(source.Span{Start: declared, End: declared}) })
	}
	for _, program := range programs {
		for _, span := range program.Inactive {
			if at := placeOf(program, span.Start); at.path == path {
				regions = append(regions, source.Span{Start: file.Pos(at.offset), End: file.Pos(at.offset + int(span.End-span.Start))})
			}
		}
	}
	return regions
}

// bodiesOf returns the spans of the declarations and members that have bodies.
func bodiesOf(file *source.File) (spans []source.Span) {
	if tree := parse.Salvage(file); tree != nil {
		walkOutline(outline(tree), func(entry outlineEntry, _ string) {
			if entry.hasBody {
				spans = append(spans, entry.whole)
			}
		})
	}
	return spans
}

// applyRename returns the new text of each file that has mentions, which are in order, and where the declaration has moved to.
func applyRename(mentions []mention, name string, declared place) (texts map[string]string, moved place) {
	texts, moved = map[string]string{}, declared
	var text strings.Builder
	copied := 0
	for i, m := range mentions {
		file := m.program.Files.File(m.Start)
		text.WriteString(file.Text[copied:m.at.offset])
		text.WriteString(m.renamed(name))
		copied = file.Offset(m.End)
		if m.at == declared {
			moved.offset = text.Len() - len(name)
		}
		if i+1 == len(mentions) || mentions[i+1].at.path != m.at.path {
			texts[m.at.path] = text.String() + file.Text[copied:]
			text.Reset()
			copied = 0
		}
	}
	return texts, moved
}

func (s *server) tryOut(on *subject, mentions []mention, name string) error {
	before, after := s.state(), s.state()
	texts, moved := applyRename(mentions, name, placeOf(on.program, on.Symbol.At.Start))
	maps.Copy(after.Unsaved, texts)
	files := slices.Sorted(maps.Keys(texts))
	variants := s.Workspace.Surroundings(before, on.view.path).Variants
	if isLocal(on.Symbol) || len(variants) == 0 {
		variants = []string{s.Variant}
	}
	for _, variant := range variants {
		before.Variant, after.Variant = variant, variant
		if added := addedError(s.Workspace.Check(before, files), s.Workspace.Check(after, files)); added != nil {
			return refusal(codeFailed, "renaming `%s` to `%s` would cause an error: %s", on.Symbol.Name, name, added.Message)
		}
	}
	after.Variant = s.Variant
	if len(mentionsOf(s.programsAround(on, after), name, moved)) != len(mentions) {
		return refusal(codeFailed, "renaming `%s` would change what `%s` means elsewhere", on.Symbol.Name, name)
	}
	return nil
}

// addedError returns nil if each line has the errors that it had.
func addedError(before, after []inspect.Findings) *diag.Entry {
	type key struct {
		id   diag.ID
		file string
		line int
	}
	keyOf := func(entry diag.Entry) key {
		if entry.Primary == nil {
			return key{id: entry.ID}
		}
		return key{entry.ID, entry.Primary.File, entry.Primary.Start.Line}
	}
	counts := map[key]int{}
	for _, found := range before {
		for _, entry := range found.Report {
			counts[keyOf(entry)]++
		}
	}
	for _, found := range after {
		for _, entry := range found.Report {
			if counts[keyOf(entry)]--; counts[keyOf(entry)] < 0 && entry.Severity == diag.Error {
				return &entry
			}
		}
	}
	return nil
}
