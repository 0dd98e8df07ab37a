package lsp

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

const (
	quickFix      = "quickfix"
	sourceAction  = "source"
	selectVariant = "sec.selectVariant"
)

// codeActions offers the fixes of the diagnostics on some lines. On inactive code and on the first line it also offers the variants.
func (s *server) codeActions(params actionParams) ([]codeAction, error) {
	name, err := s.pathOf(params.documentParams)
	if err != nil {
		return nil, err
	}
	if params.Range == nil {
		return nil, refusal(jsonrpc2.CodeInvalidParams, "the request has no `range`")
	}
	s.diagnose(nil)
	actions, d, variantKind := []codeAction{}, s.documentAt(name), ""
	if params.Range.Start.Line == 0 {
		variantKind = sourceAction
	}
	for _, found := range s.findings[name] {
		if found.Range.Start.Line > params.Range.End.Line || found.Range.End.Line < params.Range.Start.Line {
			continue
		}
		fixes := found.fixes
		switch diag.ID(found.Code) {
		case diag.UnknownName:
			fixes = append(s.importFixes(d, found.Range), fixes...)
		case diag.InactiveCode:
			variantKind = quickFix
		}
		for _, fix := range fixes {
			fix.Kind, fix.Diagnostics = quickFix, []diagnostic{found.diagnostic}
			actions = append(actions, fix)
		}
	}
	if variantKind != "" {
		around := s.Workspace.Surroundings(s.state(), name)
		for _, variant := range around.Variants {
			if title := "use the variant `" + variant + "`"; variant != around.Variant {
				actions = append(actions, codeAction{Title: title, Kind: variantKind, Command: &command{title, selectVariant, []string{variant}}})
			}
		}
	}
	return slices.DeleteFunc(actions, func(action codeAction) bool {
		return len(params.Context.Only) > 0 && !slices.Contains(params.Context.Only, action.Kind)
	}), nil
}

func (d *document) edit(start, end int, text string) *workspaceEdit {
	return &workspaceEdit{map[string][]textEdit{d.uri: {{d.rangeOf(start, end), text}}}}
}

// salvage returns a nil tree if the document does not even name its module.
func (d *document) salvage() (view, *ast.File) {
	file := new(source.FileSet).Add(d.path, d.text)
	return view{d, file}, parse.Salvage(file)
}

// importFixes offers the modules that an unknown qualifier may stand for.
func (s *server) importFixes(d *document, name textRange) (fixes []codeAction) {
	start, end := d.offsetOf(name.Start), d.offsetOf(name.End)
	v, tree := d.salvage()
	if tree == nil || end < start || !strings.HasPrefix(d.text[end:], ".") {
		return nil
	}
	lineBreak := "\n"
	if strings.Contains(d.text, "\r\n") {
		lineBreak = "\r\n"
	}
	at, before := lineEnd(d.text, v.file.Offset(tree.Module.End)), lineBreak+lineBreak
	for _, spec := range tree.Imports {
		if offset := v.file.Offset(spec.Start); strings.HasPrefix(d.text[lineStart(d.text, offset):offset], "import ") && !strings.Contains(d.text[lineStart(d.text, offset):offset], "(") {
			at, before = lineEnd(d.text, offset), lineBreak
		}
	}
	for _, module := range s.Workspace.Surroundings(s.state(), d.path).Modules {
		if line := `import "` + module + `"`; path.Base(module) == d.text[start:end] {
			fixes = append(fixes, codeAction{Title: "add `" + line + "`", IsPreferred: true, Edit: d.edit(at, at, before+line)})
		}
	}
	return fixes
}

// unusedImports finds those whose qualifier the rest of the file never mentions, in inactive code neither.
func unusedImports(d *document, tree *ast.File) (found []finding) {
	if len(tree.Imports) == 0 || tree.Incomplete {
		return nil
	}
	v := view{d, tree.Source}
	rest := d.text[v.file.Offset(tree.Imports[len(tree.Imports)-1].End):]
	for _, spec := range tree.Imports {
		if len(spec.Attributes) > 0 || spec.Path.Value == "" || source.FindWord(rest, cmp.Or(spec.Alias.Text, path.Base(spec.Path.Value))) >= 0 {
			continue
		}
		unused := finding{diagnostic: hint(diag.UnusedImport, v.spanRange(spec.Span), "this file does not use `"+spec.Path.Value+"`")}
		start, end := v.file.Offset(spec.Start), v.file.Offset(spec.End)
		before, after := strings.TrimSpace(d.text[lineStart(d.text, start):start]), strings.TrimSpace(d.text[end:lineEnd(d.text, end)])
		if (before == "" || before == "import") && (after == "" || strings.HasPrefix(after, "//")) {
			start, end = lineStart(d.text, start), d.offsetOf(position{Line: d.positionOf(end).Line + 1})
		}
		unused.fixes = []codeAction{{Title: "remove the import", Edit: d.edit(start, end, "")}}
		found = append(found, unused)
	}
	return found
}
