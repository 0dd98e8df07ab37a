package ssa

import "slices"

// Handles into the tables of a Func. The zero Value and Pos mean none.
type (
	// Value is an instruction, and its result.
	Value int32
	// Block is a basic block. Block 0 is the entry, and has no predecessors.
	Block int32
	// Slot is a piece of the stack frame.
	Slot int32
	// Pos is a place in the source, with its chain of inlined calls.
	Pos int32
)

// Reason says why a check panics. The front end gives the numbers their meaning.
type Reason uint8

// Flags modify a memory access.
type Flags uint8

// The flags.
const (
	Volatile  Flags = 1 << iota // never removed, merged, split, widened or reordered with its kind or with asm
	Unaligned                   // the address need not be a multiple of the size
)

// Instr is one instruction. It holds no pointers, so the collector never scans a function's body.
type Instr struct {
	Aux   int64
	Pos   Pos
	Block Block
	first int32 // the arguments are Func.arguments[first:first+count]
	count int32
	// Site, on a volatile access, numbers the front end's proof that it is legal; 0 means none.
	Site  int32
	Op    Op
	Type  Type
	Flags Flags
}

// BasicBlock is a run of instructions and its edges. Two blocks are joined by at most one edge.
type BasicBlock struct {
	Instrs       []Value // empty for a removed block
	Preds, Succs []Block
	Cold         bool // rarely runs, as on the way to a panic
}

// StackSlot is memory that lasts for the call. Its content starts undefined.
type StackSlot struct {
	Size, Alignment int64
}

// Position is a place in the source.
type Position struct {
	File         int32 // indexes Module.Files
	Line, Column int32
	Function     Symbol // where the code was written
	InlinedAt    Pos
}

// Case sends Value, in the form of an OpConst's Aux, to Succs[Successor]. A table is sorted by Value.
type Case struct {
	Value     int64
	Successor int32
}

// Access is a promise about the memory reached through a ptr parameter, for the length of the call.
type Access uint8

// The promises.
const (
	AnyAccess Access = iota
	Exclusive        // nothing else reaches it
	Frozen           // nothing changes it
)

// Param describes a parameter.
type Param struct {
	Type   Type
	Access Access
	Paired bool // only the legaliser sets it: this word and the next are one argument in the C convention
	// Extra puts a parameter of the C convention in the register that is set aside for a variadic
	// call's count of floats (amd64), or for the address of a large result (arm64).
	Extra bool
}

// Convention is a calling convention.
type Convention uint8

// The conventions. Internal is the back end's own, and takes any number of results.
const (
	Internal Convention = iota
	C
)

// Signature is the type of a function.
type Signature struct {
	Params     []Param
	Results    []Type
	Convention Convention
	NoReturn   bool // a call is followed by OpUnreachable
	// StackAlignment is what the stack pointer must be a multiple of at a call, if the convention's own is too little.
	StackAlignment int64
	// Groups narrows the targets of an indirect call to the functions whose signature has one of them too.
	// Only the stack bound relies on that. A call without any has no bound.
	Groups []string
}

// AsmOperand ties a value to a register, by the name that the template uses.
type AsmOperand struct {
	Register string
	Type     Type
}

// Assembly is an inline assembly statement. It runs exactly once each time it is reached.
type Assembly struct {
	Template        string
	Inputs, Outputs []AsmOperand
	Clobbers        []string
	Memory          bool // it may read and write any memory whose address has escaped
	NoReturn        bool
	StackBytes      int64
}

// Inlining is a function's wish about being inlined.
type Inlining uint8

// The wishes.
const (
	InlineIfProfitable Inlining = iota
	InlineNever
	InlineTransparent // always, at every level, and its code takes the position of the call
)

// Func is the body of a function. Every table is indexed by a handle or by an instruction's Aux.
type Func struct {
	Symbol   Symbol
	Pos      Pos
	Inlining Inlining

	Instrs []Instr // Instrs[0] is unused
	Blocks []BasicBlock
	Layout []Block // the order for emission; when empty, that of Blocks

	Slots         []StackSlot
	Positions     []Position // Positions[0] is unused
	Variables     []Variable
	WideConstants [][4]uint64 // least significant first, zero-extended
	Switches      [][]Case
	Signatures    []Signature
	Assembly      []Assembly

	arguments []Value
}

// NewFunc returns a body with an empty entry block. A front end uses NewBuilder instead.
func NewFunc(symbol Symbol) *Func {
	return &Func{
		Symbol:    symbol,
		Instrs:    make([]Instr, 1, 32),
		Blocks:    make([]BasicBlock, 1, 8),
		Positions: make([]Position, 1, 16),
	}
}

// Args returns the arguments of v. Assigning to an element changes the instruction; the
// slice goes stale when the function gains arguments.
func (f *Func) Args(v Value) []Value {
	instr := &f.Instrs[v]
	return f.arguments[instr.first : instr.first+instr.count : instr.first+instr.count]
}

// Arg returns one argument of v.
func (f *Func) Arg(v Value, index int) Value { return f.arguments[int(f.Instrs[v].first)+index] }

// SetArgs replaces the arguments of v.
func (f *Func) SetArgs(v Value, args ...Value) {
	instr := &f.Instrs[v]
	if len(args) > int(instr.count) {
		instr.first = int32(len(f.arguments))
		f.arguments = append(f.arguments, args...)
	} else {
		copy(f.arguments[instr.first:], args)
	}
	instr.count = int32(len(args))
}

// doubledFrom is the size from which append would copy a function's instructions too often.
const doubledFrom = 4096

// NewInstr adds an instruction that is not yet in any block's list.
func (f *Func) NewInstr(instr Instr, args ...Value) Value {
	instr.first, instr.count = int32(len(f.arguments)), int32(len(args))
	f.arguments = append(f.arguments, args...)
	if size := len(f.Instrs); size == cap(f.Instrs) && size >= doubledFrom {
		f.Instrs = slices.Grow(f.Instrs, size)
	}
	f.Instrs = append(f.Instrs, instr)
	return Value(len(f.Instrs) - 1)
}

// Append adds an instruction at the end of a block.
func (f *Func) Append(block Block, instr Instr, args ...Value) Value {
	instr.Block = block
	v := f.NewInstr(instr, args...)
	f.Blocks[block].Instrs = append(f.Blocks[block].Instrs, v)
	return v
}

// NewBlock adds an empty block.
func (f *Func) NewBlock() Block {
	f.Blocks = append(f.Blocks, BasicBlock{})
	return Block(len(f.Blocks) - 1)
}

// AddEdge makes to the next successor of from. The caller extends the phis of to.
func (f *Func) AddEdge(from, to Block) {
	f.Blocks[from].Succs = append(f.Blocks[from].Succs, to)
	f.Blocks[to].Preds = append(f.Blocks[to].Preds, from)
}

// Terminator returns the last instruction of a finished block.
func (f *Func) Terminator(block Block) Value {
	instrs := f.Blocks[block].Instrs
	return instrs[len(instrs)-1]
}
