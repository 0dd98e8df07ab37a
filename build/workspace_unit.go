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
