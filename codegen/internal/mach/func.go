package mach

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// BlockID indexes Func.Blocks. The blocks of the ssa.Func keep their numbers.
type BlockID int32

// Frequency estimates how often code runs. It is an integer, so that it is the same on every host.
type Frequency int64

// EntryFrequency is that of a function's first block.
const EntryFrequency Frequency = 1 << 10

// Edge leads to a block, and gives a value to each of its parameters.
type Edge struct {
	To        BlockID
	Frequency Frequency
	first     int32 // the arguments start at Func.arguments[first]
}

// Block is a basic block. Its last instruction is its terminator, which defines only temporaries.
// Two blocks are joined by at most one edge.
type Block struct {
	Instrs    []Instr
	Params    []Reg // the phis
	Succs     []Edge
	Preds     []Pred
	Frequency Frequency
	Loop      int32 // the innermost that holds it; indexes Func.Loops
	Cold      bool
	Frameless bool // it runs before the prologue
}

// Terminator returns the last instruction.
func (b *Block) Terminator() *Instr { return &b.Instrs[len(b.Instrs)-1] }

// Pred names an edge from its far end.
type Pred struct {
	From BlockID
	Succ int32 // indexes the Succs of From
}

// Loop is a natural loop. Loop 0 stands for the whole function.
type Loop struct {
	Parent, Depth int32
	Header        BlockID
	Innermost     bool
}

// RegInfo describes a virtual register.
type RegInfo struct {
	Constant int32 // if not zero, Func.Constants[Constant] makes the value, anywhere
	Spill    int32 // after allocation, one more than the index of its spill slot, or 0
	Kind     Kind
	// Floating marks a constant that has no def. It is used only where a move could stand: as the
	// argument of an edge, and in fixed and tied uses.
	Floating bool
}

// Stub is the cold code that a failed check jumps to. It calls Thunk with Argument.
type Stub struct {
	Pos      ssa.Pos
	Thunk    Ref
	Argument uint32
}

// ExternalKind tells the symbols that the back end makes from one another.
type ExternalKind uint8

// The kinds of external.
const (
	ExternalHelper  ExternalKind = iota // the function Name
	ExternalFile                        // the name of File, ending in NUL
	ExternalThunk                       // panics for Reason in File, at Line and Column plus its argument
	ExternalLiteral                     // Size bytes of Bits
)

// External is a symbol that is not in the module. Equal ones become one symbol.
type External struct {
	Name               string
	Bits               [2]uint64
	File, Line, Column int32
	Kind               ExternalKind
	Reason             ssa.Reason
	Size               uint8
}

// Assembly is an inline assembly statement. Shared code surrounds the template with what lets it
// use registers that the allocator does not own.
type Assembly struct {
	ssa.Assembly
	Clobbers      RegSet
	Before, After []Instr
}

// Binding is the one value of a debug record: a constant, or a register if that is not zero.
type Binding struct {
	Constant   int64
	Reg        Reg
	Size       uint8
	IsConstant bool
}

// Func is a function in machine IR.
type Func struct {
	Target     *Target
	Source     *ssa.Func // for its slots and positions
	Convention *Convention

	Blocks []Block
	Layout []BlockID // the reachable blocks, in the order of emission; the entry is first
	Order  []BlockID // the same blocks in reverse postorder; allocation does not keep it up
	Loops  []Loop

	Regs      []RegInfo // Regs[0] is unused
	Constants []Instr   // without operands; Constants[0] is unused
	Stubs     []Stub
	Externals []External
	Tables    [][]int32 // jump tables, whose entries index the Succs of the block that jumps
	Assembly  []Assembly
	Frame     Frame
	Bindings  []Binding // by debug record

	operands  []Operand
	arguments []Reg
	externals map[External]Ref
}

// Reset empties f and keeps its storage.
func (f *Func) Reset(target *Target, source *ssa.Func, convention *Convention) {
	f.Target, f.Source, f.Convention = target, source, convention
	f.Blocks, f.Layout, f.Order = f.Blocks[:0], f.Layout[:0], f.Order[:0]
	f.Loops = append(f.Loops[:0], Loop{})
	f.Regs = append(f.Regs[:0], RegInfo{})
	f.Constants = append(f.Constants[:0], Instr{})
	f.Stubs, f.Externals, f.Tables, f.Assembly = f.Stubs[:0], f.Externals[:0], f.Tables[:0], f.Assembly[:0]
	f.Frame = Frame{Spills: f.Frame.Spills[:0], slots: f.Frame.slots[:0], order: f.Frame.order[:0]}
	f.operands, f.arguments = f.operands[:0], f.arguments[:0]
	f.externals = Emptied(f.externals)
}

// NewBlock adds an empty block, which is in neither Layout nor Order.
func (f *Func) NewBlock() BlockID {
	f.Blocks = slices.Grow(f.Blocks, 1)[:len(f.Blocks)+1]
	block := &f.Blocks[len(f.Blocks)-1]
	*block = Block{Instrs: block.Instrs[:0], Params: block.Params[:0], Succs: block.Succs[:0], Preds: block.Preds[:0]}
	return BlockID(len(f.Blocks) - 1)
}

// SetEdge makes an element of a block's Succs, which has its final length, lead to a block.
func (f *Func) SetEdge(from Pred, to BlockID, arguments []Reg) {
	f.Blocks[to].Preds = append(f.Blocks[to].Preds, from)
	*f.Edge(from) = Edge{To: to, first: int32(len(f.arguments))}
	f.arguments = append(f.arguments, arguments...)
}

// Edge returns the edge that a Pred names.
func (f *Func) Edge(pred Pred) *Edge { return &f.Blocks[pred.From].Succs[pred.Succ] }

// Arguments returns what an edge passes to the parameters of its block.
func (f *Func) Arguments(edge *Edge) []Reg {
	return f.arguments[edge.first:][:len(f.Blocks[edge.To].Params)]
}

// SplitEdge puts a block that only jumps on the edge Blocks[to].Preds[pred], and returns it.
func (f *Func) SplitEdge(to BlockID, pred int) BlockID {
	id := f.NewBlock()
	from := f.Blocks[to].Preds[pred]
	edge, block := f.Edge(from), &f.Blocks[id]
	block.Frequency, block.Cold = edge.Frequency, f.Blocks[to].Cold || f.Blocks[from.From].Cold
	block.Loop = f.CommonLoop(f.Blocks[to].Loop, f.Blocks[from.From].Loop)
	block.Instrs = append(block.Instrs, Instr{Op: OpJump})
	block.Preds = append(block.Preds, from)
	block.Succs = append(block.Succs, *edge)
	edge.To = id
	f.Blocks[to].Preds[pred] = Pred{From: id}
	return id
}

// CommonLoop returns the innermost loop that holds two loops.
func (f *Func) CommonLoop(a, b int32) int32 {
	for a != b {
		if f.Loops[a].Depth < f.Loops[b].Depth {
			a, b = b, a
		}
		a = f.Loops[a].Parent
	}
	return a
}

// NewReg adds a virtual register.
func (f *Func) NewReg(kind Kind) Reg {
	f.Regs = append(f.Regs, RegInfo{Kind: kind})
	return Reg(len(f.Regs) - 1)
}

// NewInstr returns instr with the given operands.
func (f *Func) NewInstr(instr Instr, operands ...Operand) Instr {
	instr.first, instr.count = int32(len(f.operands)), uint8(len(operands))
	f.operands = append(f.operands, operands...)
	return instr
}

// Operands returns the operands of an instruction. Assigning to an element changes it; the slice
// goes stale at the next NewInstr.
func (f *Func) Operands(instr *Instr) []Operand {
	return f.operands[instr.first:][:instr.count:instr.count]
}

// Clobbers returns the registers that an instruction destroys. Like a RoleDef, they are written
// after the uses are read; only a fixed def may be among them.
func (f *Func) Clobbers(instr *Instr) RegSet {
	switch instr.Op {
	case OpCall, OpCallIndirect:
		return ^f.Target.Conventions[instr.Form].CalleeSaved
	case OpAsm:
		return f.Assembly[instr.Imm].Clobbers
	}
	return 0
}

// Effects returns all the effects of an instruction.
func (f *Func) Effects(instr *Instr) Effects { return instr.Effects | f.Target.Ops[instr.Op].Effects }

// SpillRef returns the spill slot of a register that has one.
func (f *Func) SpillRef(r Reg) Ref { return NewRef(RefSpill, f.Regs[r].Spill-1) }

// External returns the reference to a symbol that the back end makes.
func (f *Func) External(external External) Ref {
	ref, known := f.externals[external]
	if !known {
		ref = NewRef(RefExternal, int32(len(f.Externals)))
		f.Externals = append(f.Externals, external)
		f.externals[external] = ref
	}
	return ref
}

// Literal returns the reference to a read-only constant of 4, 8 or 16 bytes, aligned to its size.
func (f *Func) Literal(size uint8, low, high uint64) Ref {
	return f.External(External{Kind: ExternalLiteral, Size: size, Bits: [2]uint64{low, high}})
}

// SymbolName returns the name of the symbol, which differs for each external.
func (e *External) SymbolName() string {
	switch e.Kind {
	case ExternalFile:
		return fmt.Sprintf("secc.file.%d", e.File)
	case ExternalThunk:
		return fmt.Sprintf("secc.panic.%d.%d.%d.%d", e.Reason, e.File, e.Line, e.Column)
	case ExternalLiteral:
		return fmt.Sprintf("secc.literal%d.%x.%x", e.Size, e.Bits[1], e.Bits[0])
	}
	return e.Name
}
