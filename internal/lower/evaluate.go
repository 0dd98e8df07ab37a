package lower

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// The limits of compile-time evaluation.
const (
	// The language's limit is 50 million steps, and a step of the source is a few instructions.
	mostSteps           = 50_000_000
	instructionsPerStep = 4
	mostCalls           = 2000
	mostMemory          = 256 << 20
	// mostNestedStatics bounds a chain of statics that need each other, and with it Go's stack.
	mostNestedStatics = 2000
	mostCallsShown    = 12
)

// staticValue is the first value of a static, in a form that belongs to no unit.
type staticValue struct {
	isRunning bool
	failure   *mir.EvaluationError
	constant  *typed.Value
	bytes     []byte // without the zeros at the end
	addresses []entityAddress
}

type entityAddress struct {
	offset, addend int64
	target         entity
}

// refusal is an evaluation's failure on its way through the interpreter.
type refusal struct{ mir.EvaluationError }

func (r *refusal) Error() string { return r.Message }

func refuse(format string, args ...any) error {
	return &refusal{mir.EvaluationError{Message: fmt.Sprintf(format, args...)}}
}

// Initialize implements mir.Evaluator.
func (l *Lowerer) Initialize(program *mir.Program, static *typed.Static) (*typed.Value, *mir.EvaluationError) {
	value := l.valueOf(program, static)
	if value.isRunning {
		return nil, &cycleThrough(static).EvaluationError
	}
	return value.constant, value.failure
}

func cycleThrough(static *typed.Static) *refusal {
	return &refusal{mir.EvaluationError{Message: fmt.Sprintf("`%s` needs its own value", static.Name), Cycle: static}}
}

func (l *Lowerer) valueOf(program *mir.Program, static *typed.Static) *staticValue {
	if value, known := l.statics[static]; known {
		return value
	}
	// Checking the initializer may ask for this very static, and the checker reports that cycle itself.
	initializer, ok := program.Initializer(static)
	if value, known := l.statics[static]; known {
		return value
	}
	value := &staticValue{isRunning: true}
	l.statics[static] = value
	if l.evaluation == nil {
		l.evaluation = l.newUnit(program)
		l.evaluation.evaluating, l.evaluation.spans = true, map[ssa.Symbol][]source.Span{}
	}
	u := l.evaluation
	switch {
	case !ok:
		value.failure = &mir.EvaluationError{}
	case initializer == nil || givesZeros(program.Body(initializer)):
		value.constant = zeroConstant(static.Type)
	case u.nesting >= mostNestedStatics:
		value.failure = &mir.EvaluationError{Message: fmt.Sprintf("it is one of a chain of more than %d constants", mostNestedStatics)}
	default:
		u.nesting++
		value.failure = u.explain(u.evaluate(initializer, value))
		u.nesting--
	}
	value.isRunning = false
	return value
}

// givesZeros reports whether a body only puts zeros together, so that a large value need not be built.
func givesZeros(body *mir.Body) bool {
	if body == nil || !body.Func.Result.Is(types.Array) && !body.Func.Result.Is(types.Struct) {
		return false
	}
	for _, block := range body.Blocks {
		switch block.Terminator.(type) {
		case *mir.Jump, *mir.Return:
		default:
			return false
		}
		for _, statement := range block.Statements {
			switch s := statement.(type) {
			case *mir.Live, *mir.Dead:
			case *mir.Assign:
				if s.Place.Static != nil || !combinesZeros(s.Value) {
					return false
				}
			default:
				return false
			}
		}
	}
	return true
}

// combinesZeros reports whether a value is all zeros, given that every local is.
func combinesZeros(value mir.Value) bool {
	var operands []mir.Operand
	switch v := value.(type) {
	case *mir.Zero:
	case *mir.Repeat:
		operands = []mir.Operand{v.Element}
	case *mir.Aggregate:
		operands = v.Parts
	default:
		return false
	}
	return !slices.ContainsFunc(operands, func(operand mir.Operand) bool {
		if operand.Kind != mir.Constant {
			return !operand.IsWhole()
		}
		return !operand.Value.IsZero()
	})
}

func (u *unit) evaluate(initializer *typed.Func, value *staticValue) error {
	machine := interp.New(u.module, interp.Options{
		MaxSteps: mostSteps * instructionsPerStep, MaxDepth: mostCalls + 1, MaxMemory: mostMemory,
		CompileTime: true, Define: u.defineForEvaluation,
	})
	layout, shape := initializer.Result.Layout(), u.forms.of(initializer.Result)
	result, err := machine.Allocate(max(layout.Size, 1), layout.Alignment)
	if err != nil {
		return err
	}
	var args []interp.Value
	if shape.inMemory {
		args = []interp.Value{result}
	}
	scalars, err := machine.Call(u.symbol(functionEntity(initializer)), args...)
	if err != nil {
		return err
	}
	for i, p := range shape.pieces {
		if err := machine.Store(machine.Offset(result, p.offset), scalars[i]); err != nil {
			return err
		}
	}
	return u.capture(machine, result, initializer.Result, value)
}

// whyNotEvaluated says why a program may not call a function at compile time, although the library may; or returns "".
func whyNotEvaluated(callee *typed.Func) string {
	switch {
	case !callee.Library:
	case callee.Kind == typed.Method && callee.Params[0].Type.Kind == types.RawPointer:
		return "it uses a raw pointer, and those are not implemented yet at compile time"
	case callee.Synchronizes:
		return "it uses an atomic"
	case strings.HasPrefix(callee.Name, "Arena."):
		return "it uses an arena"
	}
	return ""
}

// defineForEvaluation runs when execution first reaches a symbol.
func (u *unit) defineForEvaluation(symbol ssa.Symbol) error {
	switch e := u.entities[symbol]; {
	case e.kind == staticStorage && e.static.Mutable:
		return refuse("it uses the mutable static `%s`", e.static.Name)
	case e.static != nil:
		if err := u.dependOn(e.static); err != nil {
			return err
		}
	case e.kind == declaredFunction && e.text != "":
		return refuse("%s", e.text)
	case e.isExtern():
		return refuse("it calls the foreign function `%s`", e.function.Name)
	}
	u.define(symbol)
	err := u.failure
	u.failure = nil
	if err != nil {
		u.module.Symbols[symbol].Func = nil
	}
	return err
}

// dependOn initializes a static that an evaluation needs. That static answers for its own failure.
func (u *unit) dependOn(static *typed.Static) error {
	switch value := u.valueOf(u.program, static); {
	case value.isRunning:
		return cycleThrough(static)
	case value.failure == nil:
		return nil
	case value.failure.Cycle != nil && u.statics[value.failure.Cycle].isRunning:
		// The cycle is reported once, at the static where it was entered.
		cycle := cycleThrough(value.failure.Cycle)
		value.failure = &mir.EvaluationError{}
		return cycle
	default:
		return errReported
	}
}

// staticData returns the content of a static's symbol, or nil after a failure.
func (u *unit) staticData(e entity) *ssa.Data {
	value := u.valueOf(u.program, e.static)
	if value.failure != nil {
		if value.failure.Message == "" {
			u.fail(errReported)
		} else {
			u.fail(&StaticError{Static: e.static, Cause: value.failure})
		}
		return nil
	}
	layout := e.static.Type.Layout()
	data := &ssa.Data{
		Size: max(layout.Size, 1), Alignment: layout.Alignment, Bytes: value.bytes,
		Writable: e.kind == staticStorage && (e.static.Mutable || e.static.IsWritable() && !u.evaluating),
	}
	for _, address := range value.addresses {
		data.Addresses = append(data.Addresses, ssa.Address{Offset: address.offset, Symbol: u.symbol(address.target), Addend: address.addend})
	}
	return data
}

// explain puts an evaluation's error in the language's terms.
func (u *unit) explain(err error) *mir.EvaluationError {
	if err == nil {
		return nil
	}
	var refused *refusal
	var stopped *interp.Error
	isStopped := errors.As(err, &stopped)
	failure := &mir.EvaluationError{Message: err.Error()}
	switch {
	case errors.Is(err, errReported):
		return &mir.EvaluationError{}
	case errors.As(err, &refused):
		failure = &refused.EvaluationError
	case isStopped:
		failure.Message = describeStop(stopped)
	}
	if isStopped {
		u.addCallChain(failure, stopped.Stack)
	}
	return failure
}

func describeStop(stopped *interp.Error) string {
	switch stopped.Kind {
	case interp.Panicked:
		if stopped.Message != "" {
			return fmt.Sprintf("it panics with %s: %s", typed.Reason(stopped.Reason), stopped.Message)
		}
		return fmt.Sprintf("it panics with %s", typed.Reason(stopped.Reason))
	case interp.StepLimit:
		return fmt.Sprintf("it takes more than %d million steps", mostSteps/1_000_000)
	case interp.DepthLimit:
		return fmt.Sprintf("its calls nest more than %d deep", mostCalls)
	case interp.MemoryLimit:
		return fmt.Sprintf("it needs more than %d MiB of memory", mostMemory>>20)
	case interp.VolatileAccess:
		return "it touches a volatile location"
	case interp.InlineAssembly:
		return "it does I/O or runs `asm`"
	case interp.NullPointer, interp.InvalidAddress:
		return "it touches a raw address"
	case interp.HostFailure:
		return stopped.Cause.Error()
	default:
		return "it misuses a raw pointer"
	}
}

// addCallChain says where in the program's own code the evaluation was, and how it got there.
func (u *unit) addCallChain(failure *mir.EvaluationError, stack []interp.Frame) {
	var caller source.Span
	for _, frame := range slices.Backward(stack) {
		function := u.entities[frame.Function].function
		if u.entities[frame.Function].kind != declaredFunction {
			continue
		}
		calls := failure.Calls
		if caller.IsValid() && len(calls) < mostCallsShown && (len(calls) == 0 || calls[len(calls)-1].Span != caller) {
			failure.Calls = append(calls, diag.Related{Span: caller, Message: fmt.Sprintf("`%s` is called here", function.Name)})
		}
		caller = (source.Span{})
		if !function.Library {
			caller = u.spanOf(frame)
			failure.Span = caller
		}
	}
}

func (u *unit) spanOf(frame interp.Frame) source.Span {
	code, spans := u.module.Symbols[frame.Function].Func, u.spans[frame.Function]
	for pos := 1; pos < len(spans); pos++ {
		if position := code.Positions[pos]; position.Line == frame.Line && position.Column == frame.Column {
			return spans[pos]
		}
	}
	return source.Span{}
}
