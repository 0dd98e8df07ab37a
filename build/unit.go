package build

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/lower"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// unit is a compilation that an editor repeats. Diagnostics and questions each have their own
// trees, as only those for questions are salvaged from syntax errors.
type unit struct {
	forChecks, forQuestions shelf

	planKey string // what the memory holds under
	memory  check.Memory
	last    *outcome
	isUsed  bool
}

// outcome is what the checker has said of some files under some configuration.
type outcome struct {
	files         []*source.File
	configuration string
	diagnostics   []*diag.Diagnostic
}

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

func (s *session) checkerInput(modules []*check.Module, evaluator *lower.Lowerer, diagnostics *diag.List) check.Input {
	return check.Input{
		Plan: s.plan, Files: &s.files, Modules: modules, Evaluator: evaluator,
		Assembler: assembler{s.plan.StandIn()}, Diagnostics: diagnostics,
	}
}

// check adds the unit's diagnostics to the findings and returns its files, unless it has none of those that are needed.
func (u *unit) check(options Options, state inspect.State, needed []string, found *inspect.Findings) (held []string) {
	isOfUse := func(s *session) bool {
		return needed == nil || slices.ContainsFunc(s.inputs, func(name string) bool { return slices.Contains(needed, absolute(name)) })
	}
	s, err := u.forChecks.edit(options, state, false, func(s *session, modules []*check.Module) error {
		if isOfUse(s) {
			u.recheck(s, modules)
			found.Reused += u.memory.Reused
		}
		return nil
	})
	if err != nil && !errors.Is(err, errReported) && (state.Abandoned == nil || !state.Abandoned()) {
		found.Faults, u.memory = append(found.Faults, err), check.Memory{}
	}
	for _, name := range s.inputs {
		held = append(held, absolute(name))
		found.Inputs = append(found.Inputs, absolute(name), filepath.Dir(absolute(name)))
	}
	if s.plan == nil {
		held = found.Open // nothing can be said of them
	} else if !isOfUse(s) {
		return nil
	}
	found.Report = found.Report.Merge(s.labelled(false))
	s.eachInactive(func(tree *ast.File, spans []source.Span) {
		if name := absolute(s.shownAs[tree.Source]); found.Inactive[name].Tree == nil {
			found.Inactive[name] = inspect.Inactive{Tree: tree, Spans: spans, Plan: s.planName()}
		}
	})
	return held
}

func (s *session) planName() string {
	if s.Variant != "" {
		return "the variant `" + s.Variant + "`"
	}
	return s.plan.Name()
}

func (s *session) eachInactive(see func(*ast.File, []source.Span)) {
	for _, m := range s.loaded {
		for _, tree := range m.trees {
			if m.inProject() {
				see(tree, check.Inactive(tree, s.plan))
			}
		}
	}
}

// recheck adds the checker's diagnostics to a session.
func (u *unit) recheck(s *session, modules []*check.Module) {
	planKey := s.plan.CheckKey()
	if planKey != u.planKey {
		u.planKey, u.memory = planKey, check.Memory{}
	}
	// Messages also say where in the configuration a fact comes from, which no fingerprint covers.
	configuration := []string{planKey}
	if project := s.options.place.project; project != nil {
		configuration = append(configuration, project.Text)
	}
	for _, name := range s.deviceFiles() {
		text, _ := s.readInput(name) // it has been read for the plan
		configuration = append(configuration, text)
	}
	now := &outcome{files: s.options.editing.order, configuration: strings.Join(configuration, "\x00")}
	if u.last == nil || u.last.configuration != now.configuration || !slices.Equal(u.last.files, now.files) {
		u.memory.Poll = func() {
			if abandoned := s.options.abandoned; abandoned != nil && abandoned() {
				panic(errReported)
			}
		}
		now.diagnostics = u.runChecker(s, modules)
		if u.memory.Doubts {
			now.diagnostics = u.runChecker(s, modules)
		}
		u.last = now
	}
	for _, d := range u.last.diagnostics {
		if !s.mayFollowFromDropped(d) {
			s.diagnostics.Add(d)
		}
	}
}

func (u *unit) runChecker(s *session, modules []*check.Module) []*diag.Diagnostic {
	var found diag.List
	for _, d := range s.diagnostics.Items() { // the checker keeps quiet about some things if there are errors
		found.Add(d)
	}
	input, known := s.checkerInput(modules, lower.New(s.plan, &s.files), &found), len(found.Items())
	input.Memory = &u.memory
	check.Check(input)
	return found.Items()[known:]
}

// program returns nil if the unit cannot be loaded.
func (u *unit) program(options Options, state inspect.State) (program *inspect.Program) {
	options.abandoned = nil
	_, _ = u.forQuestions.edit(options, state, true, func(s *session, modules []*check.Module) error { // check reports a fault
		made := &inspect.Program{Files: &s.files, Paths: map[*source.File]string{}}
		for file, name := range s.shownAs {
			if !s.archived[file] {
				made.Paths[file] = absolute(name)
			}
		}
		s.eachInactive(func(_ *ast.File, spans []source.Span) { made.Inactive = append(made.Inactive, spans...) })
		made.Index = check.Index(s.checkerInput(modules, lower.New(s.plan, &s.files), &diag.List{}))
		program = made
		return nil
	})
	return program
}
