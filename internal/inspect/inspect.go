// Package inspect is what the compiler tells an editor. Package build implements it, and the
// language server presents it.
package inspect

import (
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// LibraryPrefix marks the names of the embedded files, which have no path on disk.
const LibraryPrefix = "<library>/"

// InLibrary reports whether a name is that of an embedded file.
func InLibrary(name string) bool { return strings.HasPrefix(name, LibraryPrefix) }

// Workspace checks projects and single files again and again, and reuses what an edit has left
// alone. All paths are absolute. It is not safe for concurrent use.
type Workspace interface {
	// Check returns the findings of each project, and of each file outside one, that has an open file.
	Check(state State, open []string) []Findings
	// Program returns the program that a file is checked in, or nil if there is none.
	Program(state State, path string) *Program
	// Programs returns those that cover all of a file's project, for each variant.
	Programs(state State, path string) []*Program
	// Surroundings describes the project of a file.
	Surroundings(state State, path string) Surroundings
}

// State is what an editor puts in place of the disk and the defaults.
type State struct {
	Unsaved   map[string]string // texts by path
	Variant   string            // it applies to the projects that have it
	Abandoned func() bool       // if not nil, says that the result is no longer wanted
}

// Findings is the outcome of checking one project, or one file outside any.
type Findings struct {
	Open     []string // the open files that it answers for
	Report   diag.Report
	Inactive map[string]Inactive // by path, for each file that has been loaded
	Inputs   []string            // the files and folders whose change outdates it
	Faults   []error             // bugs in secc
	Reused   int                 // how many functions did not have to be checked
}

// Inactive is what a plan leaves out of a file.
type Inactive struct {
	Tree  *ast.File
	Spans []source.Span
	Plan  string // the variant, or else the platform
}

// Surroundings is what lies around a file.
type Surroundings struct {
	Variants []string
	Variant  string   // the active one
	Modules  []string // the import paths of the library and of the project
	Sources  []string // the project's files
}

// Program is a program whose bodies are checked when a question needs them. It tolerates syntax errors.
type Program struct {
	Index
	Files    *source.FileSet
	Paths    map[*source.File]string // or, in the library, names with LibraryPrefix
	Inactive []source.Span
}

// File returns nil if the program has no file at that path.
func (p *Program) File(path string) *source.File {
	for file, own := range p.Paths {
		if own == path {
			return file
		}
	}
	return nil
}

// Index answers questions about names.
type Index interface {
	// Within returns the references that touch a span, in order.
	Within(source.Span) []Reference
	// Named returns the references to all that has a name, in the user's files and in order.
	Named(name string) []Reference
	// Candidates returns what could stand in place of the name that starts at a position, and whether
	// the checker has met that name. It must be the first question.
	Candidates(source.Pos) ([]Candidate, bool)
}

// Kind is a class of named things.
type Kind uint8

// The kinds.
const (
	Module Kind = iota
	Type
	Struct
	Enum // or a union
	Interface
	TypeParameter
	Function
	Method
	Property
	Field
	Variant
	Static
	Variable
	Parameter
)

// Symbol is a named thing.
type Symbol struct {
	Name     string
	Kind     Kind
	At       source.Span // the name in its declaration; zero for what is built in
	ReadOnly bool
	Library  bool
	Linked   bool // something other than Sec source knows it by this name
}

// Reference is a name in the source, in a declaration too. `{ x }` in a pattern has two: a field and a variable.
type Reference struct {
	source.Span
	Symbol     Symbol
	Implements []Symbol // the requirements that a method's declaration meets
	Describe   func() Description
	Overloads  func() []Signature // what a call of it can mean
}

// Description is what is known of a symbol where it is named.
type Description struct {
	Declaration string   // in Sec
	Facts       []string // sentences in Markdown
}

// Signature is one way to call something.
type Signature struct {
	Label      string
	Parameters []string // parts of the label, in order
	Variadic   bool
	Chosen     bool
	At         source.Span
}

// Candidate is a name that can be written somewhere.
type Candidate struct {
	Symbol
	Detail string
}
