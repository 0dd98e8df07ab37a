// Package cfg turns a typed function into a control-flow graph. It fixes the order of evaluation,
// makes every check explicit, and places the cleanup of scopes, temporaries and `defer`. Code that
// control cannot reach is left out. Whether a value is still there to be dropped is not decided
// here, but by package ownership.
package cfg

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// nowhere is the current block where control cannot arrive.
const nowhere mir.BlockID = -1

type builder struct {
	fn           *typed.Func
	universe     *types.Universe
	diagnostics  *diag.List
	body         *mir.Body
	cancellation *Cancellation // nil unless the program is concurrent

	current mir.BlockID
	cleanup source.Span // the `defer` being built
	// prologue initializes the hidden locals of `defer` at the function's entry.
	prologue []mir.Statement
	gaps     bool // some statements are nil
	void     mir.LocalID

	variables []mir.LocalID // by typed.Local.ID; 0 until declared
	locals    []localFacts  // by mir.LocalID
	reserved  []*mir.Operand
	searches  map[mir.LocalID]search // by the local that has the position

	scopes
	exit  target
	loops []*loop
	tries []*attempt
	// records belongs to the outermost loop around the current point, if there is one.
	records *recordList

	construction construction
	lentFields   []lentField
	// receivers are where the receivers were found that a call is going to take fields from.
	receivers map[*typed.Borrow]mir.Place
}

// localFacts is what the code built so far does with a local.
type localFacts struct {
	scope    int32 // the Block that declares it
	entry    int32 // its index in scopes.entries, while it is there
	changes  int32 // counts assignments, moves and exclusive borrows
	reserved int32 // how many of builder.reserved it is the root of
	borrowed bool
	exposed  bool // by an exclusive borrow or a raw pointer
	vacated  bool // it may have been without a value
	isNull   bool // it is an immutable raw pointer that starts as `null`
	unknown  bool // its declaration had errors
	rare     *rareFacts
}

type rareFacts struct {
	standIn *mir.Place // what a binding names while its guard runs
	keeping
}

// Build returns the graph of a function that has a body.
func Build(fn *typed.Func, universe *types.Universe, cancellation *Cancellation, diagnostics *diag.List) *mir.Body {
	expected := 2*fn.LocalCount + 8
	b := &builder{
		fn: fn, universe: universe, diagnostics: diagnostics, cancellation: cancellation,
		body:      &mir.Body{Func: fn, Settled: true, Locals: make([]mir.Local, 0, expected)},
		variables: make([]mir.LocalID, fn.LocalCount),
		locals:    make([]localFacts, 0, expected),
	}
	b.current = b.newBlock()
	b.newLocal(fn.Result)
	for _, param := range fn.Params {
		b.register(storage{local: b.newVariable(param)})
	}
	end := endOf(fn.Body.Span)
	b.statements(fn.Body.Statements)
	if fn.Body.Value != nil {
		b.statement(fn.Body.Value)
	}
	if fn.Result.Kind == types.Void || fn.Result.Kind == types.Invalid {
		b.jump(&b.exit)
	}
	b.terminate(&mir.Unreachable{})
	b.close(0, end)
	b.runPostponed(end)
	b.arrive(&b.exit)
	b.terminate(&mir.Return{Span: end})
	b.finish()
	b.writeBack()
	return b.body
}

func (b *builder) finish() {
	blocks := b.body.Blocks
	if len(b.prologue) > 0 {
		blocks[0].Statements = append(b.prologue, blocks[0].Statements...)
	}
	for i := range blocks {
		block := &blocks[i]
		if block.Terminator == nil {
			block.Terminator = &mir.Unreachable{}
		}
		if b.gaps {
			block.Statements = slices.DeleteFunc(block.Statements, func(s mir.Statement) bool { return s == nil })
		}
	}
	b.body.Written = blocks
}

// endOf returns the last character of a span, such as a closing brace.
func endOf(span source.Span) source.Span {
	return source.Span{Start: max(span.End-1, span.Start), End: span.End}
}

func (b *builder) errorf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	report := b.diagnostics.Errorf(id, span, format, args...)
	if b.fn.Instance != "" {
		report.Note("%s", b.fn.Instance)
	}
	return report
}

func (b *builder) reachable() bool { return b.current != nowhere }

func (b *builder) newBlock() mir.BlockID {
	b.body.Blocks = append(b.body.Blocks, mir.Block{Cleanup: b.cleanup})
	return mir.BlockID(len(b.body.Blocks) - 1)
}

func (b *builder) emit(statement mir.Statement) {
	if !b.reachable() {
		return
	}
	block := &b.body.Blocks[b.current]
	if block.Statements == nil {
		block.Statements = make([]mir.Statement, 0, 4)
	}
	block.Statements = append(block.Statements, statement)
}

// emitUnsettled emits a statement that the ownership analysis has to look at.
func (b *builder) emitUnsettled(statement mir.Statement) {
	b.body.Settled = false
	b.emit(statement)
}

// A gap is room for a statement that may turn out to be needed. The zero gap is no room.
type gap struct {
	block mir.BlockID
	after int32
}

func (b *builder) leaveGap() gap {
	if !b.reachable() {
		return gap{}
	}
	b.gaps = true
	b.emit(nil)
	return gap{b.current, int32(len(b.body.Blocks[b.current].Statements))}
}

func (b *builder) fill(g gap, statement mir.Statement) {
	if g.after > 0 {
		b.body.Blocks[g.block].Statements[g.after-1] = statement
	}
}

func (b *builder) terminate(terminator mir.Terminator) {
	if b.reachable() {
		b.body.Blocks[b.current].Terminator = terminator
		b.current = nowhere
	}
}

func (b *builder) assign(place mir.Place, value mir.Value, span source.Span) {
	b.emit(&mir.Assign{Span: span, Place: place, Value: value})
}

func (b *builder) set(place mir.Place, operand mir.Operand) {
	b.assign(place, &mir.Use{Operand: operand}, operand.Span)
}

// compute puts a value that needs no cleanup in a new temporary.
func (b *builder) compute(t *types.Type, value mir.Value, span source.Span) mir.Operand {
	place := b.whole(b.newLocal(t))
	b.assign(place, value, span)
	return copyOf(place, span)
}

func (b *builder) newLocal(t *types.Type) mir.LocalID {
	b.body.Locals = append(b.body.Locals, mir.Local{Type: t})
	b.locals = append(b.locals, localFacts{scope: b.scope})
	return mir.LocalID(len(b.locals) - 1)
}

// newHidden returns a flag or a pointer that is zero at the function's entry.
func (b *builder) newHidden(t *types.Type) mir.LocalID {
	id := b.newLocal(t)
	b.prologue = append(b.prologue, &mir.Assign{Place: b.whole(id), Value: &mir.Use{Operand: small(t, 0)}})
	return id
}

func (b *builder) newVariable(local *typed.Local) mir.LocalID {
	id := b.newLocal(local.Type)
	b.body.Locals[id].Source, b.body.Locals[id].Scope = local, source.Span{Start: local.Span.End, End: b.fn.Body.Span.End}
	b.bind(local, id)
	return id
}

func (b *builder) bind(local *typed.Local, id mir.LocalID) {
	for local.ID >= len(b.variables) {
		b.variables = append(b.variables, 0)
	}
	b.variables[local.ID] = id
}

func (b *builder) variable(local *typed.Local) mir.LocalID {
	if local.ID < len(b.variables) && b.variables[local.ID] != 0 {
		return b.variables[local.ID]
	}
	id := b.newVariable(local)
	b.locals[id].unknown = true
	return id
}

func (b *builder) rare(id mir.LocalID) *rareFacts {
	if b.locals[id].rare == nil {
		b.locals[id].rare = &rareFacts{}
	}
	return b.locals[id].rare
}

func (b *builder) whole(id mir.LocalID) mir.Place {
	return mir.Place{Local: id, Type: b.body.Locals[id].Type}
}

// nothing returns the place that takes values of type void.
func (b *builder) nothing() mir.Place {
	if b.void == 0 {
		b.void = b.newLocal(b.universe.Void)
	}
	return b.whole(b.void)
}

func copyOf(place mir.Place, span source.Span) mir.Operand {
	return mir.Operand{Kind: mir.Copy, Place: place, Span: span}
}

func moveOf(place mir.Place, span source.Span) mir.Operand {
	return mir.Operand{Kind: mir.Move, Place: place, Span: span}
}

func constant(t *types.Type, value *big.Int) mir.Operand {
	return mir.Operand{Place: mir.Place{Type: t}, Value: &typed.Value{Integer: value}}
}

var smallValues = func() (values [64]typed.Value) {
	for i := range values {
		values[i].Integer = big.NewInt(int64(i))
	}
	return values
}()

func number(n int64) *big.Int {
	if n >= 0 && n < int64(len(smallValues)) {
		return smallValues[n].Integer
	}
	return big.NewInt(n)
}

func small(t *types.Type, n int64) mir.Operand {
	if n >= 0 && n < int64(len(smallValues)) {
		return mir.Operand{Place: mir.Place{Type: t}, Value: &smallValues[n]}
	}
	return constant(t, big.NewInt(n))
}

// integerOf returns the value of an operand that is an integer constant, and otherwise nil.
func integerOf(operand mir.Operand) *big.Int {
	if operand.Kind != mir.Constant {
		return nil
	}
	return operand.Value.Integer
}

// isPlain reports whether values of a type live in registers and need no cleanup.
func isPlain(t *types.Type) bool {
	switch t.Carrier().Kind {
	case types.Invalid, types.Void, types.Never, types.Bool, types.Integer, types.Float, types.Char, types.Rune,
		types.Enum, types.Register, types.Reference, types.RawPointer, types.Slice, types.View:
		return !t.NeedsCleanup()
	default:
		return false
	}
}

func hasValue(t *types.Type) bool { return t.Kind != types.Void && t.Kind != types.Never }
