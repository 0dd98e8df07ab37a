package lsp

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/source"
)

// The protocol's kinds of symbol.
const (
	classSymbol       = 5
	methodSymbol      = 6
	propertySymbol    = 7
	fieldSymbol       = 8
	constructorSymbol = 9
	enumSymbol        = 10
	interfaceSymbol   = 11
	functionSymbol    = 12
	variableSymbol    = 13
	constantSymbol    = 14
	objectSymbol      = 19
	memberSymbol      = 22
	structSymbol      = 23
)

// outlineEntry is a declaration. It comes from the syntax alone, so inactive code has one too.
type outlineEntry struct {
	name     ast.Name
	kind     int
	whole    source.Span
	hasBody  bool
	children []outlineEntry
}

func outline(tree *ast.File) []outlineEntry {
	return outlineOf(tree.Source, tree.Declarations, functionSymbol)
}

func outlineOf(file *source.File, declarations []ast.Decl, functionKind int) (entries []outlineEntry) {
	for _, declaration := range declarations {
		entry := outlineEntry{whole: declaration.Extent(), hasBody: len(ast.Bodies(nil, declaration)) > 0}
		switch d := declaration.(type) {
		case *ast.Func:
			if entry.name, entry.kind = d.Name, functionKind; d.Kind == ast.InitFunc {
				entry.kind = constructorSymbol
			}
		case *ast.Property:
			entry.name, entry.kind = d.Name, propertySymbol
		case *ast.Test:
			entry.name, entry.kind = ast.Name{Span: d.Title.Span, Text: "test " + file.Slice(d.Title.Span)}, functionSymbol
		case *ast.TypeDecl:
			entry.name = d.Name
			entry.kind, entry.children = outlineOfType(file, d.Definition)
		case *ast.Impl:
			entry.name, entry.kind = ast.Name{Span: d.Target.Extent(), Text: "impl " + file.Slice(d.Target.Extent())}, objectSymbol
			entry.children, entry.hasBody = outlineOf(file, d.Members, methodSymbol), false
		case *ast.UnitDecl:
			entry.name, entry.kind = d.Name, classSymbol
		case *ast.Hardware:
			entry.name, entry.kind = d.Name, objectSymbol
		case *ast.Let:
			for _, binding := range d.Bindings {
				if entry.name, entry.kind = binding.Name, constantSymbol; d.Mutable {
					entry.kind = variableSymbol
				}
				entries = append(entries, entry)
			}
			continue
		default:
			continue
		}
		entries = append(entries, entry)
	}
	return entries
}

func outlineOfType(file *source.File, definition ast.Definition) (kind int, parts []outlineEntry) {
	addFields := func(fields []ast.Field) {
		for _, f := range fields {
			if f.Name.Text != "_" && f.Name.Text != "" {
				parts = append(parts, outlineEntry{name: f.Name, kind: fieldSymbol, whole: f.Span})
			}
		}
	}
	switch d := definition.(type) {
	case *ast.StructDef:
		addFields(d.Fields)
		return structSymbol, parts
	case *ast.RegisterDef:
		addFields(d.Fields)
		return structSymbol, parts
	case *ast.UnionDef:
		addFields(d.Fields)
		for _, variant := range d.Variants {
			parts = append(parts, outlineEntry{name: variant.Name, kind: memberSymbol, whole: variant.Span})
		}
		return enumSymbol, parts
	case *ast.EnumDef:
		for _, member := range d.Members {
			parts = append(parts, outlineEntry{name: member.Name, kind: memberSymbol, whole: member.Name.Span})
		}
		return enumSymbol, parts
	case *ast.InterfaceDef:
		return interfaceSymbol, outlineOf(file, d.Members, methodSymbol)
	}
	return classSymbol, nil
}

// walkOutline visits entries at all depths, each with the name of the one that it is in.
func walkOutline(entries []outlineEntry, see func(entry outlineEntry, container string)) {
	var walk func([]outlineEntry, string)
	walk = func(entries []outlineEntry, container string) {
		for _, entry := range entries {
			see(entry, container)
			walk(entry.children, strings.TrimPrefix(entry.name.Text, "impl "))
		}
	}
	walk(entries, "")
}

func (v view) symbols(entries []outlineEntry) []documentSymbol {
	symbols := []documentSymbol{}
	for _, entry := range entries {
		symbols = append(symbols, documentSymbol{entry.name.Text, entry.kind, v.spanRange(entry.whole), v.spanRange(entry.name.Span), v.symbols(entry.children)})
	}
	return symbols
}

func (s *server) documentSymbols(params documentParams) ([]documentSymbol, error) {
	path, err := s.pathOf(params)
	if err != nil {
		return nil, err
	}
	v, tree := s.documentAt(path).salvage()
	if tree == nil {
		return []documentSymbol{}, nil
	}
	return v.symbols(outline(tree)), nil
}

// mostSymbols bounds the answer to a short query.
const mostSymbols = 1000

// workspaceSymbols searches the projects of the workspace's folders and of the open files.
func (s *server) workspaceSymbols(params queryParams) ([]symbolInformation, error) {
	state, paths := s.state(), map[string]bool{}
	starts := slices.Collect(maps.Keys(state.Unsaved))
	for _, root := range s.roots {
		starts = append(starts, filepath.Join(root, "any"))
	}
	for _, start := range starts {
		if !paths[start] {
			for _, path := range s.Workspace.Surroundings(state, start).Sources {
				paths[path] = true
			}
		}
	}
	symbols, query := []symbolInformation{}, strings.ToLower(params.Query)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if v, tree := s.documentAt(path).salvage(); tree != nil {
			walkOutline(outline(tree), func(entry outlineEntry, container string) {
				if !strings.HasPrefix(entry.name.Text, "impl ") && hasInOrder(strings.ToLower(entry.name.Text), query) {
					symbols = append(symbols, symbolInformation{entry.name.Text, entry.kind, location{v.uri, v.spanRange(entry.name.Span)}, container})
				}
			})
		}
	}
	slices.SortStableFunc(symbols, func(a, b symbolInformation) int { return len(a.Name) - len(b.Name) })
	return symbols[:min(len(symbols), mostSymbols)], nil
}

// hasInOrder reports whether a name has the letters of a query, with or without others between them.
func hasInOrder(name, query string) bool {
	for _, letter := range query {
		var found bool
		if _, name, found = strings.Cut(name, string(letter)); !found {
			return false
		}
	}
	return true
}
