// Package diag defines diagnostics, the registry of their ids, and their human and JSON forms.
package diag

import (
	"fmt"
	"sync"

	"github.com/secc-lang/secc/internal/source"
)

// ID names a rule for good: one letter and four digits.
type ID string

// Severity says whether a diagnostic fails the command.
type Severity uint8

// The severities, gravest first.
const (
	Error Severity = iota
	Warning
	Information
)

// Definition is the registry's entry for an ID. Each stage keeps its own in a file codes_STAGE.go.
type Definition struct {
	ID       ID
	Name     string
	Severity Severity
	Summary  string
}

// Related is a note with a position of its own.
type Related struct {
	Span    source.Span
	Message string
}

// Diagnostic is one finding. Span is zero for one that concerns no source text.
type Diagnostic struct {
	ID       ID
	Severity Severity
	Span     source.Span
	Message  string
	Related  []Related
	Notes    []string
	Help     []string
	Category string // of a platform diagnostic, whose message starts with it too

	Arguments map[string]string // what the message is made from, for tools
	Fixes     []Fix
}

// Applicability says how freely a tool may apply a fix.
type Applicability string

// The applicabilities.
const (
	Automatic    Applicability = "automatic"     // it keeps the meaning
	ExplicitSafe Applicability = "explicit-safe" // it is safe, but applied only on request
	Suggestion   Applicability = "suggestion"    // it is a guess
)

// Fix is a replacement of some source text that would end a diagnostic.
type Fix struct {
	Title         string
	Applicability Applicability
	Span          source.Span
	Replacement   string
}

// With records a part of the message under a name, for tools.
func (d *Diagnostic) With(name string, value fmt.Stringer) *Diagnostic {
	if d.Arguments == nil {
		d.Arguments = map[string]string{}
	}
	d.Arguments[name] = value.String()
	return d
}

// Replace adds a fix that replaces the diagnostic's own span. People read the help instead.
func (d *Diagnostic) Replace(applicability Applicability, replacement string) *Diagnostic {
	title := "replace with `" + replacement + "`"
	if replacement == "" {
		title = "remove this"
	}
	d.Fixes = append(d.Fixes, Fix{title, applicability, d.Span, replacement})
	return d
}

// Insert adds a fix that inserts text.
func (d *Diagnostic) Insert(applicability Applicability, title string, at source.Pos, text string) *Diagnostic {
	d.Fixes = append(d.Fixes, Fix{title, applicability, source.Span{Start: at, End: at}, text})
	return d
}

// NoteAt adds a note that points at span.
func (d *Diagnostic) NoteAt(span source.Span, format string, args ...any) *Diagnostic {
	d.Related = append(d.Related, Related{span, fmt.Sprintf(format, args...)})
	return d
}

// Note adds a note without a position.
func (d *Diagnostic) Note(format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
	return d
}

// Helpf adds a line that says what to write instead.
func (d *Diagnostic) Helpf(format string, args ...any) *Diagnostic {
	d.Help = append(d.Help, fmt.Sprintf(format, args...))
	return d
}

// List collects diagnostics. It is safe for concurrent use; the zero value is empty.
type List struct {
	lock   sync.Mutex
	items  []*Diagnostic
	errors int
}

// Add records a diagnostic and returns it, so that notes can be chained.
func (l *List) Add(d *Diagnostic) *Diagnostic {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.items = append(l.items, d)
	if d.Severity == Error {
		l.errors++
	}
	return d
}

// Errorf records an error.
func (l *List) Errorf(id ID, span source.Span, format string, args ...any) *Diagnostic {
	return l.Add(&Diagnostic{ID: id, Severity: Error, Span: span, Message: fmt.Sprintf(format, args...)})
}

// Warningf records a warning.
func (l *List) Warningf(id ID, span source.Span, format string, args ...any) *Diagnostic {
	return l.Add(&Diagnostic{ID: id, Severity: Warning, Span: span, Message: fmt.Sprintf(format, args...)})
}

// ErrorCount returns how many errors have been recorded.
func (l *List) ErrorCount() int {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.errors
}

// Items returns the diagnostics in the order they were recorded.
func (l *List) Items() []*Diagnostic {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.items[:len(l.items):len(l.items)]
}
