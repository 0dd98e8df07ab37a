package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/inspect"
)

const diagnosticSource = "sec"

// finding is a diagnostic with its fixes.
type finding struct {
	diagnostic
	fixes []codeAction
}

// diagnose checks what is open and publishes the result, unless that is up to date or is abandoned.
func (s *server) diagnose(abandoned func() bool) {
	if !s.isStale || s.isShutDown {
		return
	}
	s.isStale = false
	if s.restamp() {
		clear(s.programs)
	}
	fault := s.guard(func() {
		state, began := s.state(), time.Now()
		state.Abandoned = abandoned
		all := s.Workspace.Check(state, slices.Collect(maps.Keys(state.Unsaved)))
		if s.isStale = abandoned != nil && abandoned(); s.isStale {
			return
		}
		before, c := s.inputs, collector{s, map[string]*document{}, map[string][]finding{}}
		s.inputs = map[string]stamp{}
		for _, found := range all {
			s.remember(found.Inputs, before, began)
			c.add(found)
		}
		s.publish(c)
	})
	if fault != nil {
		s.reportFault(fault)
	}
}

// collector turns the compiler's findings into the client's.
type collector struct {
	*server
	read   map[string]*document
	byPath map[string][]finding
}

func (c collector) document(path string) *document {
	if c.read[path] == nil {
		c.read[path] = c.documentAt(path)
	}
	return c.read[path]
}

// locate returns a nil document for a place that is in no file on disk.
func (c collector) locate(at *diag.Location) (*document, textRange) {
	if at == nil || inspect.InLibrary(at.File) {
		return nil, textRange{}
	}
	path, err := filepath.Abs(at.File)
	if err != nil || c.documents[path] == nil && stampOf(path) == (stamp{}) {
		return nil, textRange{}
	}
	d := c.document(path)
	return d, d.rangeOf(d.offsetOfPoint(at.Start), d.offsetOfPoint(at.End))
}

func (c collector) add(found inspect.Findings) {
	for _, fault := range found.Faults {
		c.reportFault(fault)
	}
	for _, entry := range found.Report {
		home, made := c.convert(entry)
		if home != nil {
			c.byPath[home.path] = append(c.byPath[home.path], made)
		}
		if home == nil || !isSource(home.path) && entry.Severity == diag.Error {
			c.showInOpenFiles(found.Open, home, made.diagnostic)
		}
	}
	for path, inactive := range found.Inactive {
		if open := c.documents[path]; open != nil && open.text == inactive.Tree.Source.Text {
			for _, span := range inactive.Spans {
				c.byPath[path] = append(c.byPath[path], finding{diagnostic: hint(diag.InactiveCode, view{open, inactive.Tree.Source}.spanRange(span), "inactive: "+inactive.Plan+" leaves this out")})
			}
			c.byPath[path] = append(c.byPath[path], unusedImports(open, inactive.Tree)...)
		}
	}
}

func hint(id diag.ID, at textRange, text string) diagnostic {
	return diagnostic{Range: at, Severity: severityHint, Code: string(id), Source: diagnosticSource, Message: text, Tags: []int{tagUnnecessary}}
}

// showInOpenFiles puts what concerns the configuration, or no place at all, on the first line of each open source file.
func (c collector) showInOpenFiles(open []string, home *document, d diagnostic) {
	if home != nil {
		d.Related = slices.Insert(slices.Clone(d.Related), 0, related{location{home.uri, d.Range}, "the configuration is wrong here"})
	}
	for _, path := range open {
		if isSource(path) {
			d.Range = c.document(path).rangeOf(0, lineEnd(c.document(path).text, 0))
			c.byPath[path] = append(c.byPath[path], finding{diagnostic: d})
		}
	}
}

func (c collector) convert(entry diag.Entry) (*document, finding) {
	home, at := c.locate(entry.Primary)
	made := finding{diagnostic: diagnostic{Range: at, Severity: severityError + int(entry.Severity), Code: string(entry.ID), Source: diagnosticSource}}
	lines := []string{entry.Message}
	for _, note := range entry.Related {
		if other, at := c.locate(note.Location); other != nil {
			made.Related = append(made.Related, related{location{other.uri, at}, note.Message})
		} else {
			lines = append(lines, "note: "+note.Message)
		}
	}
	for _, note := range entry.Notes {
		lines = append(lines, "note: "+note)
	}
	for _, help := range entry.Help {
		lines = append(lines, "help: "+help)
	}
	made.Message = strings.Join(lines, "\n")
	for _, fix := range entry.Fixes {
		changes := map[string][]textEdit{}
		for _, edit := range fix.Edits {
			if other, at := c.locate(edit.Location); other != nil {
				changes[other.uri] = append(changes[other.uri], textEdit{at, edit.Replacement})
			}
		}
		if len(changes) > 0 {
			made.fixes = append(made.fixes, codeAction{Title: fix.Title, IsPreferred: fix.Applicability != diag.Suggestion, Edit: &workspaceEdit{changes}})
		}
	}
	return home, made
}

// publish sends what has changed, and an answer to each new version of an open file.
func (s *server) publish(c collector) {
	paths := slices.Concat(slices.Collect(maps.Keys(c.byPath)), slices.Collect(maps.Keys(s.published)), slices.Collect(maps.Keys(s.documents)))
	slices.Sort(paths)
	hasNews := false
	for _, path := range slices.Compact(paths) {
		last, wasSent := s.published[path]
		next := publication{URI: last.URI, Diagnostics: []diagnostic{}}
		if open := s.documents[path]; open != nil {
			next.URI, next.Version = open.uri, open.version
		} else if !wasSent {
			next.URI = uriOf(path)
		}
		for _, found := range c.byPath[path] {
			next.Diagnostics = append(next.Diagnostics, found.diagnostic)
		}
		if !reflect.DeepEqual(last, next) {
			hasNews = hasNews || wasSent && next.Version != nil && last.Version == next.Version
			s.notify("textDocument/publishDiagnostics", next)
		}
		if s.published[path] = next; next.Version == nil && len(next.Diagnostics) == 0 {
			delete(s.published, path)
		}
	}
	// The meaning of a file has changed though its text has not, so the client would not ask by itself.
	if s.findings = c.byPath; hasNews && s.refreshesTokens {
		_, _ = s.conn.DispatchCall(context.Background(), "workspace/semanticTokens/refresh", nil) // the reply says nothing
	}
}
