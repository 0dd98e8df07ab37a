// Package typed is the checker's output: function instances whose names, types, overloads and
// implicit steps are all resolved. Every type in it is concrete.
package typed

import (
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// Effects is a set of the things that a guarantee can forbid.
type Effects uint8

// The effects.
const (
	MayPanic Effects = 1 << iota
	MayAllocate
	MayBlock
	MaySuspend
	MaySpawn

	AllEffects = MayPanic | MayAllocate | MayBlock | MaySuspend | MaySpawn
)

// FuncKind says what a body is the body of.
type FuncKind uint8

// The kinds of body.
const (
	Function    FuncKind = iota
	Method               // Params[0] is `self`: a reference, or for a built-in scalar or slice the value
	Constructor          // an `init`; it returns the value, or a Result
	Destructor           // a `free`; Params[0] is a `ref mut`
	Lambda               // Params[0] is the closure: a reference, or the value if the call consumes it
	Initializer          // computes a constant at compile time
)

// Func is one instance of a function. Its Body is reached through mir.Program, which checks it on demand.
type Func struct {
	Name   string      // for messages
	Symbol string      // lowering numbers those that are equal
	Span   source.Span // the name, or the keyword that stands for it
	Kind   FuncKind
	Params []*Local
	Result *types.Type

	// Body is a *Block, or nil for an extern. Its end is reached only if Result is void.
	Body *Block
	// LocalCount is above every Local.ID in the body.
	LocalCount int

	Forbidden     Effects // by its guarantee attributes
	InterruptSafe bool    // it must not reach a call cycle
	Library       bool    // its own checks are trusted not to fail, unless it is Transparent
	Transparent   bool    // always inlined; a panic in it is reported at the call
	NoInline      bool
	Allocates     bool // it counts as an allocation, even where it needs no heap
	Synchronizes  bool // it orders the accesses of its caller with those of other executions
	Extern        bool // defined elsewhere, under Symbol
	Exported      bool // C can call it, under Export
	Foreign       bool // an extern with the C convention, or exported
	Export        string
	// Indirect marks the stand-in for a call through a `c::fn`, which is Params[0].
	Indirect bool
	// Variadic marks a C function with `...`. Each call has a copy whose last Extras parameters are its own.
	Variadic  bool
	Extras    int
	HasErrors bool // it may hold Invalid nodes and types, and is never lowered
	// Instance describes the type arguments, for notes on errors that only this instance has.
	Instance string

	// Takes lists the fields that a method leaves moved out of its receiver, each as a path of
	// field indices. The ownership analysis fills it in.
	Takes [][]int
	// Takers are the methods that the body calls and that may have Takes, so that they must be analysed first.
	Takers []*Func

	Concurrency
}

// Closure returns the type of a lambda's captures, or nil for any other function.
func (f *Func) Closure() *types.Type {
	switch {
	case f.Kind != Lambda:
		return nil
	case f.ConsumesClosure():
		return f.Params[0].Type
	}
	return f.Params[0].Type.Element
}

// ConsumesClosure reports whether f is a lambda whose call takes its captures by value.
func (f *Func) ConsumesClosure() bool {
	return f.Kind == Lambda && f.Params[0].Type.Kind != types.Reference
}

// Local is a variable, a parameter or a value that the checker has named.
type Local struct {
	ID      int
	Name    string // empty if the checker made it up
	Span    source.Span
	Type    *types.Type
	Mutable bool
	// StartsEmpty marks a union variable that is declared with no value.
	StartsEmpty bool
	// UnderConstruction marks `self` in an `init`. It is assigned field by field, is whole once all
	// are, and if it is dropped its `free` does not run.
	UnderConstruction bool
}

// Static is a variable in static storage.
type Static struct {
	Name    string
	Symbol  string
	Span    source.Span
	Type    *types.Type
	Mutable bool
	Port    *Port // if it is a hardware binding
}

// IsWritable reports whether the program can change the static's bytes.
func (s *Static) IsWritable() bool { return s.Mutable || s.Type.IsInteriorMutable() }

// CanChange reports whether a static is memory that can change. A hardware register is not, but its
// software state is, even if the binding is immutable.
func (s *Static) CanChange() bool {
	if s.Port != nil {
		return s.Port.HasState
	}
	return s.Mutable
}

// Table is the method table of one type for one interface.
type Table struct {
	Type, Interface *types.Type
	Methods         []*Func  // by slot; each takes a reference to the object first
	Parents         []*Table // one for each interface that this one inherits, directly or not
}
