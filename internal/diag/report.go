package diag

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/secc-lang/secc/internal/source"
)

// Point is a line and a column, both from 1.
type Point struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Location is a span as people count. Its end is exclusive.
type Location struct {
	File  string `json:"file"`
	Start Point  `json:"start"`
	End   Point  `json:"end"`

	line string // the text of the first line
}

// Note is a remark on another place in the source.
type Note struct {
	Location *Location `json:"span"`
	Message  string    `json:"message"`
}

// Entry is a diagnostic that no longer needs its source files. Its JSON form is the published one.
type Entry struct {
	ID        ID                `json:"id"`
	Name      string            `json:"name"`
	Severity  Severity          `json:"severity"`
	Message   string            `json:"message"`
	Arguments map[string]string `json:"arguments"`
	Primary   *Location         `json:"primary"` // nil if it concerns no source text
	Related   []Note            `json:"related"`
	Notes     []string          `json:"notes"`
	Help      []string          `json:"help"`
	Fixes     []Repair          `json:"fixes"`
}

// Repair is a fix as a list of edits.
type Repair struct {
	Title         string        `json:"title"`
	Applicability Applicability `json:"applicability"`
	Edits         []Edit        `json:"edits"`
}

// Edit replaces the text of a location.
type Edit struct {
	Location    *Location `json:"span"`
	Replacement string    `json:"replacement"`
}

// Report is a sorted list of entries without duplicates.
type Report []Entry

// NewReport resolves diagnostics. shownAs gives the name under which the user knows a file.
func NewReport(diagnostics []*Diagnostic, files *source.FileSet, shownAs func(*source.File) string) Report {
	locate := func(span source.Span) *Location {
		file := files.File(span.Start)
		if file == nil {
			return nil
		}
		start := file.Position(span.Start)
		end := file.Position(min(max(span.Start, span.End), file.Pos(len(file.Text))))
		return &Location{shownAs(file), Point{start.Line, start.Column}, Point{end.Line, end.Column}, file.Line(start.Line)}
	}
	var report Report
	for _, d := range diagnostics {
		definition, _ := Lookup(d.ID)
		entry := Entry{
			ID: d.ID, Name: definition.Name, Severity: d.Severity, Message: d.Message, Primary: locate(d.Span),
			Arguments: map[string]string{}, Related: []Note{}, Fixes: []Repair{},
			Notes: append([]string{}, d.Notes...), Help: append([]string{}, d.Help...),
		}
		maps.Copy(entry.Arguments, d.Arguments)
		for _, fix := range d.Fixes {
			if location := locate(fix.Span); location != nil {
				entry.Fixes = append(entry.Fixes, Repair{fix.Title, fix.Applicability, []Edit{{location, fix.Replacement}}})
			}
		}
		if d.Category != "" {
			entry.Arguments["category"] = d.Category
		}
		for _, related := range d.Related {
			if location := locate(related.Span); location != nil {
				entry.Related = append(entry.Related, Note{location, related.Message})
			} else {
				entry.Notes = append(entry.Notes, related.Message)
			}
		}
		report = append(report, entry)
	}
	return report.Merge(nil)
}

// Merge returns the entries of both reports, sorted and without duplicates.
func (r Report) Merge(other Report) Report {
	merged := slices.Concat(r, other)
	slices.SortFunc(merged, compareEntries)
	return slices.CompactFunc(merged, func(a, b Entry) bool { return reflect.DeepEqual(a, b) })
}

// compareEntries is a total order, because stages that run in parallel report in any order.
func compareEntries(a, b Entry) int {
	return cmp.Or(
		compareStarts(a.Primary, b.Primary), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Severity, b.Severity), compareLocations(a.Primary, b.Primary),
		slices.Compare(a.Notes, b.Notes), slices.Compare(a.Help, b.Help),
		slices.CompareFunc(a.Related, b.Related, func(a, b Note) int {
			return cmp.Or(compareLocations(a.Location, b.Location), cmp.Compare(a.Message, b.Message))
		}),
	)
}

func comparePoints(a, b Point) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// orNowhere returns, for no location, one that sorts before all others.
func (l *Location) orNowhere() Location {
	if l == nil {
		return Location{}
	}
	return *l
}

func compareStarts(a, b *Location) int {
	first, second := a.orNowhere(), b.orNowhere()
	return cmp.Or(cmp.Compare(first.File, second.File), comparePoints(first.Start, second.Start))
}

func compareLocations(a, b *Location) int {
	return cmp.Or(compareStarts(a, b), comparePoints(a.orNowhere().End, b.orNowhere().End))
}

// Failed reports whether any entry is an error.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r, func(entry Entry) bool { return entry.Severity == Error })
}

// WriteJSON writes the report as one document, even if it is empty.
func (r Report) WriteJSON(w io.Writer) error {
	return writeJSON(w, struct {
		Format      string `json:"format"`
		Version     int    `json:"version"`
		Diagnostics Report `json:"diagnostics"`
	}{"sec.diagnostics", 1, append(Report{}, r...)})
}

func writeJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
