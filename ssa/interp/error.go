package interp

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// ErrorKind says why a machine stopped.
type ErrorKind uint8

// The kinds of error.
const (
	Panicked ErrorKind = iota + 1 // a check failed, or OpPanic ran
	StepLimit
	DepthLimit
	MemoryLimit
	NullPointer
	InvalidAddress // one that did not come from an object
	OutOfBounds
	UseAfterFree
	Misaligned
	ReadOnly
	InvalidFree
	Overlap      // of the two regions of OpCopyBytes
	BadDivision  // by zero, or of the minimum by -1
	Unreachable  // control got to OpUnreachable
	BadCall      // of something that is not a function, or not of that type
	WritableData // with Options.CompileTime
	VolatileAccess
	InlineAssembly
	UndefinedSymbol
	HostFailure // Options.Define or Options.External gave Error.Cause
)

// Frame is a call in progress, and the place that it has got to. Line is 0 if that is not known.
type Frame struct {
	Function     ssa.Symbol
	File         string
	Line, Column int32
}

// Error is why and where a machine stopped.
type Error struct {
	Kind    ErrorKind
	Message string     // for a panic, the program's own, which may be empty
	Reason  ssa.Reason // of a panic
	Stack   []Frame    // innermost first, inlined calls included
	Cause   error
}

func (e *Error) Error() string {
	text := e.Message
	if e.Kind == Panicked {
		text = fmt.Sprintf("panic %d", e.Reason)
		if e.Message != "" {
			text += ": " + e.Message
		}
	}
	if len(e.Stack) > 0 && e.Stack[0].Line != 0 {
		return fmt.Sprintf("%s:%d:%d: %s", e.Stack[0].File, e.Stack[0].Line, e.Stack[0].Column, text)
	}
	return text
}

// Unwrap returns the cause of a HostFailure.
func (e *Error) Unwrap() error { return e.Cause }

func newError(kind ErrorKind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func hostError(cause error) *Error {
	return &Error{Kind: HostFailure, Message: cause.Error(), Cause: cause}
}

func panicked(reason int64) *Error { return &Error{Kind: Panicked, Reason: ssa.Reason(reason)} }

// asError keeps a nil *Error from becoming an error that is not nil.
func asError(err *Error) error {
	if err == nil {
		return nil
	}
	return err
}

func (t *thread) callChain() []Frame {
	var chain []Frame
	for _, active := range slices.Backward(t.frames) {
		f := active.function.source
		pos := f.Instrs[active.function.code[max(active.next-1, 0)].source].Pos
		if pos == 0 {
			chain = append(chain, Frame{Function: f.Symbol})
		}
		for ; pos != 0; pos = f.Positions[pos].InlinedAt {
			position := f.Positions[pos]
			chain = append(chain, Frame{position.Function, t.module.FileName(position.File), position.Line, position.Column})
		}
	}
	return chain
}
