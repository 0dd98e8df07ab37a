// Package interp runs IR. It is the engine of compile-time evaluation and the oracle of the tests
// of every pass. Memory is checked, and no result depends on the host.
package interp

import (
	"cmp"

	"github.com/secc-lang/secc/ssa"
)

// Options sets a machine's limits and its ties to the world. A limit of zero means the default.
type Options struct {
	MaxSteps  int64 // instructions in one Call; by default a thousand million
	MaxDepth  int   // calls in progress; by default 100,000
	MaxMemory int64 // bytes of objects and frames in use; by default 1 GiB, which is also the most

	// CompileTime refuses what cannot happen before the program runs: any access to writable data,
	// and volatile accesses. Inline assembly is refused in any mode.
	CompileTime bool

	// Define is asked for a function without a body when it is first called, and for data without
	// content when it is first accessed. It may add symbols and run machines, or leave the symbol undefined.
	Define func(ssa.Symbol) error

	// External stands in for the functions that stay undefined. The helpers that allocate, free,
	// move and fill are built in.
	External func(symbol ssa.Symbol, args []Value) ([]Value, error)
}

const (
	defaultSteps  = 1_000_000_000
	defaultDepth  = 100_000
	defaultMemory = 1 << 30
)

// Machine runs the functions of one module, which must be valid. Symbols may be added and defined
// while it is in use, but not changed. Memory lasts from call to call. It is not safe for concurrent use.
type Machine struct {
	module  *ssa.Module
	options Options
	symbols []symbolState
	memory
}

type symbolState struct {
	address register
	code    *function
	asked   bool // Define has had its turn
}

// New returns a machine whose memory holds only the module's data.
func New(m *ssa.Module, options Options) *Machine {
	options.MaxSteps = cmp.Or(options.MaxSteps, defaultSteps)
	options.MaxDepth = cmp.Or(options.MaxDepth, defaultDepth)
	options.MaxMemory = min(cmp.Or(options.MaxMemory, defaultMemory), defaultMemory)
	return &Machine{module: m, options: options, memory: newMemory(m.WordBytes, options.MaxMemory)}
}

// Call runs a function and returns its results. The error is an *Error.
func (m *Machine) Call(symbol ssa.Symbol, args ...Value) ([]Value, error) {
	if symbol < 0 || int(symbol) >= len(m.module.Symbols) || m.module.Symbols[symbol].Kind != ssa.FunctionSymbol {
		return nil, newError(BadCall, "symbol %d is not a function", symbol)
	}
	definition := m.module.Symbols[symbol]
	if !haveTypes(args, paramTypes(&definition.Signature)) {
		return nil, newError(BadCall, "the arguments do not suit %s", definition.Name)
	}
	t := thread{Machine: m, fuel: m.options.MaxSteps}
	results, err := t.start(symbol, flatten(nil, args))
	if err != nil {
		err.Stack = append(err.Stack, t.callChain()...)
	}
	t.unwind()
	if err != nil {
		return nil, err
	}
	return unflatten(results, definition.Signature.Results), nil
}

func paramTypes(signature *ssa.Signature) []ssa.Type {
	types := make([]ssa.Type, len(signature.Params))
	for i, param := range signature.Params {
		types[i] = param.Type
	}
	return types
}

func (m *Machine) state(symbol ssa.Symbol) *symbolState {
	for len(m.symbols) <= int(symbol) {
		m.symbols = append(m.symbols, symbolState{})
	}
	return &m.symbols[symbol]
}

// define gives Options.Define its turn, unless the symbol has a definition.
func (m *Machine) define(symbol ssa.Symbol) *Error {
	definition := &m.module.Symbols[symbol]
	if definition.Func != nil || definition.Data != nil || m.options.Define == nil || m.state(symbol).asked {
		return nil
	}
	if err := m.options.Define(symbol); err != nil {
		return hostError(err)
	}
	m.state(symbol).asked = true
	return nil
}

// code returns a function's body, ready to run, or nil if it has none.
func (m *Machine) code(symbol ssa.Symbol) (*function, *Error) {
	if code := m.state(symbol).code; code != nil {
		return code, nil
	}
	if err := m.define(symbol); err != nil {
		return nil, err
	}
	if f := m.module.Symbols[symbol].Func; f != nil {
		m.state(symbol).code = translate(m.module, f)
	}
	return m.state(symbol).code, nil
}

// callUndefined runs a function that has no body.
func (t *thread) callUndefined(symbol ssa.Symbol, args []register) ([]register, *Error) {
	definition := t.module.Symbols[symbol]
	helper, params := ssa.Helper(definition.Name), paramTypes(&definition.Signature)
	if signature := helper.Signature(t.module.Word()); signature.Matches(&definition.Signature) {
		switch helper {
		case ssa.HelperAllocate:
			block, err := t.allocateHeap(args[0].bits)
			return []register{block}, err
		case ssa.HelperFree:
			return nil, t.freeHeap(args[0], args[1].bits)
		case ssa.HelperMoveBytes:
			return nil, t.moveBytes(args[0], args[1], args[2].bits, 1, true)
		case ssa.HelperFillBytes:
			return nil, t.fillBytes(args[0], byte(args[1].bits), args[2].bits, 1)
		}
	}
	if t.options.External == nil {
		return nil, newError(UndefinedSymbol, "the function %s has no body", definition.Name)
	}
	results, err := t.options.External(symbol, unflatten(args, params))
	if err != nil {
		return nil, hostError(err)
	}
	if !haveTypes(results, definition.Signature.Results) {
		return nil, newError(BadCall, "the results do not suit %s", definition.Name)
	}
	return flatten(nil, results), nil
}
