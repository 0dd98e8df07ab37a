package typecheck

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

func (e *env) errorf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	return e.report.Errorf(id, span, format, args...)
}

func (e *env) warningf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	if e.inLibrary() {
		return &diag.Diagnostic{}
	}
	return e.report.Warningf(id, span, format, args...)
}

func (e *env) notImplemented(span source.Span, what string) {
	e.errorf(diag.NotImplemented, span, "%s not implemented yet", what)
}

// silent returns a copy of the environment whose diagnostics go nowhere.
func (e *env) silent() *env {
	quiet := *e
	quiet.report = &diag.List{}
	return &quiet
}

// requireCapability reports whether the plan allows a construct that counts even where it is not reached, and says why not.
func (e *env) requireCapability(capability platform.Capability, span source.Span, what string) bool {
	refusal := e.Plan.Require(capability)
	if refusal == nil {
		return true
	}
	d := e.report.Platformf(refusal.ID, span, "%s needs the capability `%s`, %s", what, capability, refusal.Message)
	if refusal.Help != "" {
		d.Helpf("%s", refusal.Help)
	}
	return false
}

// forward moves diagnostics to another list, and reports whether one is an error.
func forward(from, to *diag.List) bool {
	for _, d := range from.Items() {
		to.Add(d)
	}
	return from.ErrorCount() > 0
}

// suggest offers the candidate that a name may be a misspelling of.
func suggest(d *diag.Diagnostic, name string, candidates []string) {
	near, ok := diag.Suggest(name, candidates)
	if !ok {
		return
	}
	d.Helpf("did you mean `%s`?", near)
	if int(d.Span.End-d.Span.Start) == len(name) {
		d.Replace(diag.Suggestion, near)
	}
}

// suggestName is suggest for a name that is only a part of what the diagnostic points at.
func suggestName(d *diag.Diagnostic, name string, candidates []string) {
	if near, ok := diag.Suggest(name, candidates); ok {
		d.Helpf("did you mean `%s`?", near)
	}
}

// count puts a number before a noun, as in "1 bit" and "2 bits".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// keywordOf returns the span of the keyword that starts a construct.
func keywordOf(span source.Span, keyword string) source.Span {
	return source.Span{Start: span.Start, End: span.Start + source.Pos(len(keyword))}
}

// sourceText returns the source text of a span.
func (c *Checker) sourceText(span source.Span) string { return c.Files.File(span.Start).Slice(span) }

// spell returns the source text of an expression, with its white space folded.
func (c *Checker) spell(expr ast.Expr) string {
	if expr == nil {
		return ""
	}
	return strings.Join(strings.Fields(c.sourceText(expr.Extent())), " ")
}

func joinNames(path []ast.Name, separator string) string {
	parts := make([]string, len(path))
	for i, name := range path {
		parts[i] = name.Text
	}
	return strings.Join(parts, separator)
}
