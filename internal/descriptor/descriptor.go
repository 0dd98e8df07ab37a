// Package descriptor is the model of a checked program that tools see: `secc analyze` prints it, and
// instrumented code and profiles name places with its Site.
package descriptor

// Version changes when a key of the JSON form loses or changes its meaning. Keys may be added.
const Version = 1

// Program describes a program on one platform. Each list has a fixed order.
type Program struct {
	Version   int        `json:"version"`
	Platform  string     `json:"platform"`
	Modules   []Module   `json:"modules"`
	Types     []Type     `json:"types"`
	Statics   []Variable `json:"statics"`
	Callables []Callable `json:"callables"`
	Closures  []Closure  `json:"closures"`
	Debug     []Debug    `json:"debug_records"`
	Sites     []Site     `json:"profile_sites"`
}

// Place is a position in a file, which is named by its path in the project.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Module is one of the user's, or one of the library that the program loads.
type Module struct {
	Path    string   `json:"path"`
	Library bool     `json:"library"`
	Files   []string `json:"files"`
	Imports []string `json:"imports"`
}

// Type is a type that the user declares, or an instance of one.
type Type struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Place
	Size      int64    `json:"size"`
	Alignment int64    `json:"alignment"`
	Copyable  bool     `json:"copyable"`
	Base      string   `json:"base,omitempty"`
	Fields    []Field  `json:"fields,omitempty"`
	Variants  []Field  `json:"variants,omitempty"`
	Members   []Member `json:"members,omitempty"`
}

// Field is a part of a struct, a register or a closure, or the payload of a union's variant.
type Field struct {
	Name      string `json:"name"`
	Type      string `json:"type"`
	Offset    int64  `json:"offset"`
	BitOffset int    `json:"bit_offset,omitempty"`
	BitWidth  int    `json:"bit_width,omitempty"`
}

// Member belongs to an enum.
type Member struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Variable is a parameter, a local or a static.
type Variable struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Mutable bool   `json:"mutable"`
	Place
}

// Callable is a function, a method or a lambda. A generic one has a Callable for each instance.
type Callable struct {
	Name   string `json:"name"`
	Symbol string `json:"symbol"`
	Kind   string `json:"kind"`
	Place
	Parameters []Variable `json:"parameters"`
	Result     string     `json:"result"`
	Effects    []string   `json:"effects"`
}

// Closure is the value of a lambda expression.
type Closure struct {
	Callable string  `json:"callable"` // its Symbol
	Size     int64   `json:"size"`
	Inline   bool    `json:"inline"` // the captures fit in a callable, which then needs no block
	Captures []Field `json:"captures"`
}

// Debug is what a debugger can know of a callable.
type Debug struct {
	Callable  string     `json:"callable"` // its Symbol
	File      string     `json:"file"`
	FirstLine int        `json:"first_line"`
	LastLine  int        `json:"last_line"`
	Variables []Variable `json:"variables"`
}

// SiteKind says what a site counts.
type SiteKind string

// The kinds of site.
const (
	CallSite SiteKind = "call" // entries of a function
	LoopSite SiteKind = "loop" // runs of a loop's body
	HeapSite SiteKind = "heap" // the blocks that an expression allocates, itself or through the library
)

// Site is a place at which an instrumented program counts.
type Site struct {
	Kind     SiteKind `json:"kind"`
	Function string   `json:"function"`
	Place
}
