package build

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// shelf has the files of a unit's last session, by the names that they are shown under.
type shelf map[string]*parsedFile

// parsedFile is a file with all that parsing it has given.
type parsedFile struct {
	*source.File
	isParsed    bool
	tree        *ast.File
	mentions    mentions
	diagnostics []*diag.Diagnostic
	cleanBodies map[string]bool // the texts of those without syntax errors; until it is parsed, in its last version
}

// editing is what a session does differently for an editor.
type editing struct {
	unsaved  map[string]string
	earlier  shelf
	files    map[*source.File]*parsedFile
	order    []*source.File
	salvages bool
	broken   []ast.Name // the declarations that have been dropped
	isWhole  bool       // none has been
}

// unsavedFiles may be called on nil.
func (e *editing) unsavedFiles() map[string]string {
	if e == nil {
		return nil
	}
	return e.unsaved
}

func (e *editing) add(files *source.FileSet, name, shownAs, text string) *source.File {
	parsed := e.earlier[shownAs]
	if parsed == nil {
		parsed = &parsedFile{}
	}
	if file := files.Revise(parsed.File, name, text); file != parsed.File {
		parsed = &parsedFile{File: file, cleanBodies: parsed.cleanBodies}
	}
	e.files[parsed.File], e.order = parsed, append(e.order, parsed.File)
	return parsed.File
}

// parse may be called for several files at once. It finds the syntax errors in bodies too.
func (e *editing) parse(file *source.File, inLibrary bool, diagnostics *diag.List) (*ast.File, mentions) {
	p := e.files[file]
	if !p.isParsed {
		var found diag.List
		if e.salvages {
			p.tree = parse.Salvage(file)
		} else if p.tree = parse.File(file, &found); p.tree != nil && !inLibrary {
			p.parseNewBodies(&found)
		}
		if p.diagnostics, p.isParsed = found.Items(), true; !inLibrary {
			p.mentions = findMentions(file.Text)
		}
	}
	for _, d := range p.diagnostics {
		diagnostics.Add(d)
	}
	return p.tree, p.mentions
}

func (p *parsedFile) parseNewBodies(found *diag.List) {
	var bodies []ast.Body
	for _, declaration := range p.tree.Declarations {
		bodies = ast.Bodies(bodies, declaration)
	}
	clean, inDeclarations := make(map[string]bool, len(bodies)), found.Items()
	for _, body := range bodies {
		text, before := p.Slice(body.Extent()), len(found.Items())
		if p.cleanBodies[text] || body.Parse(found) != nil && len(found.Items()) == before &&
			!slices.ContainsFunc(inDeclarations, func(d *diag.Diagnostic) bool { return d.Span.Touches(body.Extent()) }) {
			clean[text] = true
		}
	}
	p.cleanBodies = clean
}

// noteDropped keeps a session going after a syntax error in a declaration.
func (e *editing) noteDropped(tree *ast.File) {
	e.broken, e.isWhole = append(e.broken, tree.Broken...), false
}

// mayFollowFromDropped reports whether an error may be due only to a declaration that has been dropped.
func (s *session) mayFollowFromDropped(d *diag.Diagnostic) bool {
	e := s.options.editing
	if e.isWhole {
		return false
	}
	file := e.files[s.files.File(d.Span.Start)]
	if file == nil || file.tree == nil || slices.ContainsFunc(e.broken, func(name ast.Name) bool { return source.FindWord(d.Message, name.Text) >= 0 }) {
		return true
	}
	return !slices.ContainsFunc(file.tree.Declarations, func(declaration ast.Decl) bool {
		return declaration.Extent().Touches(d.Span) && slices.ContainsFunc(ast.Bodies(nil, declaration), func(body ast.Body) bool { return body.Extent().Touches(d.Span) })
	})
}

// edit runs a pipeline on the files of a shelf, and renews that.
func (on *shelf) edit(options Options, state inspect.State, salvages bool, pipeline func(*session, []*check.Module) error) (s *session, err error) {
	e := &editing{unsaved: state.Unsaved, earlier: *on, files: map[*source.File]*parsedFile{}, salvages: salvages, isWhole: true}
	options.editing = e
	err = guard(func() error {
		_, err := begin(options, func(started *session) error {
			s = started
			if err := s.stage("plan", s.resolve); err != nil {
				return err
			}
			modules, _, err := s.parse((*loader).openEntry, forChecking, false)
			if err != nil {
				return err
			}
			return s.tolerantStage("check", func() error { return pipeline(s, modules) })
		})
		return err
	})
	if s != nil && len(e.files) > 0 {
		*on = make(shelf, len(e.files))
		for file, parsed := range e.files {
			(*on)[s.shownAs[file]] = parsed
		}
	}
	return s, err
}
