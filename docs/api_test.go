package docs_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite api.txt")

// promised returns every package that another module can import.
func promised(t *testing.T) (folders []string) {
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case slices.Contains([]string{".git", "cmd", "internal", "testdata"}, entry.Name()):
			return fs.SkipDir
		}
		folders = append(folders, name)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return folders
}

func TestTheAPIIsAsListed(t *testing.T) {
	var exported []string
	for _, folder := range promised(t) {
		names, _ := filepath.Glob(filepath.Join("..", folder, "*.go")) // the pattern is sound
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for _, line := range exportsOf(file) {
				exported = append(exported, folder+"."+line+"\n")
			}
		}
	}
	exported = slices.Compact(slices.Sorted(slices.Values(exported)))
	if *update {
		if err := os.WriteFile("api.txt", []byte(strings.Join(exported, "")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := slices.Sorted(strings.Lines(string(text)))
	for _, line := range listed {
		if _, found := slices.BinarySearch(exported, line); !found {
			t.Errorf("promised, but gone or changed: %s", line)
		}
	}
	for _, line := range exported {
		if _, found := slices.BinarySearch(listed, line); !found {
			t.Errorf("exported, but not in api.txt (-update adds it, for good): %s", line)
		}
	}
}

func exportsOf(file *ast.File) (lines []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		if fn, ok := node.(*ast.FuncType); ok {
			dropNames(fn.Params)
			dropNames(fn.Results)
		}
		return true
	})
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			owner := ""
			if d.Recv != nil {
				owner = strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*") + "."
			}
			if d.Name.IsExported() && token.IsExported(owner+d.Name.Name) {
				lines = append(lines, owner+d.Name.Name+" "+types.ExprString(d.Type))
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				lines = append(lines, exportsOfSpec(d.Tok, spec)...)
			}
		}
	}
	return lines
}

// dropNames leaves the types of parameters, as their names are no part of the promise.
func dropNames(list *ast.FieldList) {
	if list == nil {
		return
	}
	var unnamed []*ast.Field
	for _, field := range list.List {
		unnamed = append(unnamed, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(len(field.Names), 1))...)
	}
	list.List = unnamed
}

func exportsOfSpec(keyword token.Token, spec ast.Spec) (lines []string) {
	if values, ok := spec.(*ast.ValueSpec); ok {
		for _, name := range values.Names {
			if name.IsExported() {
				lines = append(lines, name.Name+" "+keyword.String())
			}
		}
	}
	named, ok := spec.(*ast.TypeSpec)
	if !ok || !named.Name.IsExported() {
		return lines
	}
	structure, ok := named.Type.(*ast.StructType)
	if !ok {
		return []string{named.Name.Name + " type " + types.ExprString(named.Type)}
	}
	for _, field := range structure.Fields.List {
		written := types.ExprString(field.Type)
		if field.Names == nil {
			lines = append(lines, named.Name.Name+" embeds "+written)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				lines = append(lines, named.Name.Name+"."+name.Name+" "+written)
			}
		}
	}
	return append(lines, named.Name.Name+" type struct")
}
