package mir

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Program is a checked program. Library code and generic instances are checked when they are
// first asked for, so its methods can add diagnostics and can call the Evaluator. It is not
// safe for concurrent use.
type Program struct {
	Types *types.Universe
	// Functions are all that have been checked because of the user's code, but for those that the cache recalls.
	Functions []*typed.Func
	// Roots are the functions from which everything else is reached: the Exports, and the entries of handlers.
	Roots, Exports []*typed.Func
	// Externs says where each symbol that is defined elsewhere is declared.
	Externs map[string]source.Span
	// ForeignStacks holds the `@stack` of each symbol that the user declares `extern`, or -1 if it has none.
	ForeignStacks map[string]int64
	// Handlers are those that are bound or exported, in source order.
	Handlers []Handler
	// MasksHeap says that a handler may change counts or free blocks, so that all code must mask interrupts to do so.
	MasksHeap bool
	// Evidence is the text of `device-access.json`, if the program has an access plan.
	Evidence []byte
	Provider
}

// Methods returns what a call through a view can reach, in the tables made so far.
func (p *Program) Methods(call *CallView) (methods []*typed.Func) {
	if view := call.View.Type().Carrier(); view.Kind == types.View {
		for _, table := range p.Tables(view.Element) {
			if call.Slot < len(table.Methods) && table.Methods[call.Slot] != nil {
				methods = append(methods, table.Methods[call.Slot])
			}
		}
	}
	return methods
}

// Provider hands out the parts of a program on demand.
type Provider interface {
	// Body returns a function ready for lowering, or nil if it is an extern or has errors.
	Body(*typed.Func) *Body
	// Analysed is Body, but also gives that of a function of the user's that has errors.
	Analysed(*typed.Func) *Body
	// Release says that a function has been lowered for the output, so that its Body need not be kept.
	Release(*typed.Func)
	// Initializer returns the function that computes a static's first value. It is nil if
	// all its bytes are zero, and ok is false if the static has errors.
	Initializer(*typed.Static) (initializer *typed.Func, ok bool)
	// Destructor returns the `free` of a type that has one.
	Destructor(*types.Type) *typed.Func
	// Core returns a function of the core library that is neither generic nor overloaded.
	Core(name string) *typed.Func
	// Helper returns the library function marked `@helper(name)`, or nil.
	Helper(name string) *typed.Func
	// Tables returns every table made so far for an interface.
	Tables(iface *types.Type) []*typed.Table

	// Statics returns the user's variables and constants, but for those of generic types.
	Statics() []*typed.Static
	// Behaviours returns what each function may do.
	Behaviours([]*typed.Func) []Behaviour

	// Fingerprint returns a key for all that a function's Body depends on, if it is one that later builds need not check.
	Fingerprint(*typed.Func) (memo.Key, bool)
	// CodeFunc, CodeType and CodeStatic write what a later build can find again, or find it.
	CodeFunc(*memo.Coder, **typed.Func)
	CodeType(*memo.Coder, **types.Type)
	CodeStatic(*memo.Coder, **typed.Static)
}

// Behaviour is what a function may do, itself or through those that it calls.
type Behaviour struct {
	Effects     typed.Effects
	Allocations []source.Span // where it allocates, itself or through the library
}

// Evaluator runs functions at compile time. Its methods are re-entrant.
type Evaluator interface {
	// Initialize computes, once, the first value of a static and keeps it for the image. The
	// result is that value if the type is one that a typed.Value can hold, and otherwise nil.
	Initialize(*Program, *typed.Static) (*typed.Value, *EvaluationError)
}

// EvaluationError says why a constant could not be computed.
type EvaluationError struct {
	// Message completes "cannot evaluate this at compile time: ...". It is empty if the cause
	// is an error that has been reported already.
	Message string
	// Cycle is the static that needs its own value, if that is the cause.
	Cycle *typed.Static
	// Span is where it happened, and Calls leads there from the initializer.
	Span  source.Span
	Calls []diag.Related
}

// FitsInline reports whether a closure's captures are stored inside a callable, with no heap block.
// The copies of a callable must share what can change through any of them.
func FitsInline(closure *types.Type, wordBytes int) bool {
	layout, word := closure.Layout(), int64(wordBytes)
	return layout.Size <= 3*word && !closure.NeedsCleanup() && !closure.IsInteriorMutable()
}

// NeedsHeap reports whether making a callable allocates a block for its captures.
func (c *Callable) NeedsHeap(wordBytes int) bool {
	return c.Closure != nil && !c.InFrame && !FitsInline(c.Closure.Type(), wordBytes)
}

// RunsFree reports whether a type, or one that it is named over, declares a `free`.
func RunsFree(t *types.Type) bool {
	for t.Kind == types.Named && !t.HasFree() && t.Shape().Base != nil {
		t = t.Shape().Base
	}
	return t.HasFree()
}

// YieldsThread reports whether a function is `Thread.Yield`. That is no wait, but in `main` it lets the tasks run.
func YieldsThread(fn *typed.Func) bool { return fn.Library && fn.Name == "_YieldThread" }
