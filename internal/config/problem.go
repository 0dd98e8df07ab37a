package config

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// Place is where something is written: bytes of a file, or a flag. The zero Place is nowhere.
type Place struct {
	File       *source.File // belongs to no FileSet, since several builds share one manifest
	Start, End int          // byte offsets
	Flag       string       // such as "--cpu", if File is nil
}

// Position returns the file, line and column, all zero if the place is in no file.
func (p Place) Position() source.Position {
	if p.File == nil {
		return source.Position{}
	}
	return p.File.Position(p.File.Pos(p.Start))
}

// String gives "FILE:LINE", or the flag.
func (p Place) String() string {
	if p.File == nil {
		return p.Flag
	}
	return fmt.Sprintf("%s:%d", p.File.Name, p.Position().Line)
}

// Spans gives source spans to places in manifests and device files, for diagnostics.
type Spans struct {
	Files *source.FileSet
	added map[*source.File]*source.File
}

// Of returns the span of a place, which is zero if that is in no file.
func (s *Spans) Of(place Place) source.Span {
	if place.File == nil {
		return source.Span{}
	}
	if s.added == nil {
		s.added = map[*source.File]*source.File{}
	}
	if s.added[place.File] == nil {
		s.added[place.File] = s.Files.Add(place.File.Name, place.File.Text)
	}
	return source.Span{Start: s.added[place.File].Pos(place.Start), End: s.added[place.File].Pos(place.End)}
}

// Problem is a diagnostic about configuration. That of a platform ID gains its category in Report.
type Problem struct {
	ID       diag.ID
	Severity diag.Severity
	At       Place
	Message  string
	Help     []string

	notes []note
}

type note struct {
	at      Place
	message string
}

// Errorf returns an error that is in no list yet.
func Errorf(id diag.ID, at Place, format string, args ...any) *Problem {
	return &Problem{ID: id, At: at, Message: fmt.Sprintf(format, args...)}
}

// NoteAt adds a note, which has no position if the place is in no file.
func (p *Problem) NoteAt(at Place, format string, args ...any) *Problem {
	p.notes = append(p.notes, note{at, fmt.Sprintf(format, args...)})
	return p
}

// Helpf adds a line that says what to write instead.
func (p *Problem) Helpf(format string, args ...any) *Problem {
	p.Help = append(p.Help, fmt.Sprintf(format, args...))
	return p
}

// Suggest offers the choice that is nearest to a wrong name, and lists the choices if they are few.
func (p *Problem) Suggest(name string, choices []string) *Problem {
	const few = 24
	if nearest, found := diag.Suggest(name, choices); found {
		p.Helpf("did you mean `%s`?", nearest)
	}
	if len(choices) > 0 && len(choices) <= few {
		p.NoteAt(Place{}, "the choices are %s", strings.Join(choices, ", "))
	}
	return p
}

// Problems collects problems. The zero value is empty.
type Problems struct{ List []*Problem }

// Add records a problem and returns it.
func (l *Problems) Add(problem *Problem) *Problem {
	l.List = append(l.List, problem)
	return problem
}

// Errorf records an error.
func (l *Problems) Errorf(id diag.ID, at Place, format string, args ...any) *Problem {
	return l.Add(Errorf(id, at, format, args...))
}

// Warningf records a warning.
func (l *Problems) Warningf(id diag.ID, at Place, format string, args ...any) *Problem {
	problem := l.Errorf(id, at, format, args...)
	problem.Severity = diag.Warning
	return problem
}

// Failed reports whether any problem is an error.
func (l *Problems) Failed() bool {
	for _, problem := range l.List {
		if problem.Severity == diag.Error {
			return true
		}
	}
	return false
}

// Report returns the problems as diagnostics.
func (l *Problems) Report() diag.Report {
	var files source.FileSet
	spans := Spans{Files: &files}
	var diagnostics []*diag.Diagnostic
	for _, problem := range l.List {
		d := &diag.Diagnostic{ID: problem.ID, Severity: problem.Severity, Span: spans.Of(problem.At), Message: problem.Message, Help: problem.Help}
		for _, note := range problem.notes {
			d.NoteAt(spans.Of(note.at), "%s", note.message)
		}
		diagnostics = append(diagnostics, d.Categorize())
	}
	return diag.NewReport(diagnostics, &files, func(file *source.File) string { return file.Name })
}
