package ssa

import (
	"cmp"
	"math"
	"math/big"
	"slices"
)

// Builder writes the body of one function, for a front end. It adds instructions to the end of the
// current block; after a terminator they go to a fresh block that nothing reaches, so dead code
// needs no special care. It checks nothing: that is the verifier's job.
type Builder struct {
	Module *Module
	Func   *Func

	block     Block
	pos       Pos
	params    []Value
	variables []variable
	accesses  []variableAccess
}

// NewBuilder starts the body of a declared function, in its entry block.
func NewBuilder(m *Module, symbol Symbol) *Builder {
	b := &Builder{Module: m, Func: NewFunc(symbol)}
	for i, param := range m.Symbols[symbol].Signature.Params {
		b.params = append(b.params, b.Emit(Instr{Op: OpParam, Type: param.Type, Aux: int64(i)}))
	}
	return b
}

// Finish removes the blocks that nothing reaches, turns variables into values and phis, and makes
// the body its symbol's definition. The builder cannot be used afterwards.
func (b *Builder) Finish() *Func {
	tree := newDominatorTree(b.Func)
	b.removeUnreachable(tree)
	b.resolveVariables(tree)
	b.Module.Symbols[b.Func.Symbol].Func = b.Func
	return b.Func
}

func (b *Builder) removeUnreachable(tree *dominatorTree) {
	f := b.Func
	for i := range f.Blocks {
		block := &f.Blocks[i]
		if tree.Reachable(Block(i)) {
			block.Preds = slices.DeleteFunc(block.Preds, func(pred Block) bool { return !tree.Reachable(pred) })
			continue
		}
		for _, v := range block.Instrs {
			f.Instrs[v].Op, f.Instrs[v].count = OpInvalid, 0
		}
		*block = BasicBlock{}
	}
}

// Param returns a parameter of the function.
func (b *Builder) Param(index int) Value { return b.params[index] }

// Type returns the type of a value.
func (b *Builder) Type(v Value) Type { return b.Func.Instrs[v].Type }

// NewBlock adds an empty block, without making it current.
func (b *Builder) NewBlock() Block { return b.Func.NewBlock() }

// Block returns the current block.
func (b *Builder) Block() Block { return b.block }

// SetBlock makes a block current. One that is left unfinished can be taken up again later.
func (b *Builder) SetBlock(block Block) { b.block = block }

// MarkCold says that a block rarely runs.
func (b *Builder) MarkCold(block Block) { b.Func.Blocks[block].Cold = true }

// Terminated reports whether the current block has its terminator.
func (b *Builder) Terminated() bool {
	instrs := b.Func.Blocks[b.block].Instrs
	return len(instrs) > 0 && b.Func.Instrs[instrs[len(instrs)-1]].Op.IsTerminator()
}

// openBlock returns the block that takes the next instruction.
func (b *Builder) openBlock() Block {
	if b.Terminated() {
		b.block = b.NewBlock()
	}
	return b.block
}

// Pos returns the position that new instructions get.
func (b *Builder) Pos() Pos { return b.pos }

// SetPos sets the position that new instructions get.
func (b *Builder) SetPos(pos Pos) { b.pos = pos }

// At gives new instructions a place in this function's source, and returns it. file indexes Module.Files.
func (b *Builder) At(file, line, column int32) Pos {
	f := b.Func
	position := Position{File: file, Line: line, Column: column, Function: f.Symbol}
	if b.pos == 0 || f.Positions[b.pos] != position {
		f.Positions = append(f.Positions, position)
		b.pos = Pos(len(f.Positions) - 1)
	}
	return b.pos
}

// Emit adds any instruction, at the current position.
func (b *Builder) Emit(instr Instr, args ...Value) Value {
	instr.Pos = b.pos
	return b.Func.Append(b.openBlock(), instr, args...)
}

// Int returns an integer constant: n cut or sign-extended to the width of t. For Ptr, n is an address.
func (b *Builder) Int(t Type, n int64) Value {
	if t == Ptr {
		n = b.Module.Word().Wrap(n)
	}
	return b.Emit(Instr{Op: OpConst, Type: t, Aux: t.Wrap(n)})
}

// BigInt returns an integer constant: n cut to the width of t.
func (b *Builder) BigInt(t Type, n *big.Int) Value {
	if n.IsInt64() {
		return b.Int(t, n.Int64())
	}
	return b.Emit(b.Func.IntegerConstant(t, n))
}

// Word returns an integer constant as wide as a pointer.
func (b *Builder) Word(n int64) Value { return b.Int(b.Module.Word(), n) }

// Bool returns an i1 constant.
func (b *Builder) Bool(truth bool) Value {
	if truth {
		return b.Int(I1, 1)
	}
	return b.Int(I1, 0)
}

// Float returns a float constant: x rounded to t.
func (b *Builder) Float(t Type, x float64) Value {
	if t == F32 {
		return b.FloatBits(t, uint64(math.Float32bits(float32(x))))
	}
	return b.FloatBits(t, math.Float64bits(x))
}

// FloatBits returns the float constant that has the given bits.
func (b *Builder) FloatBits(t Type, bits uint64) Value {
	return b.Emit(Instr{Op: OpConst, Type: t, Aux: int64(bits)})
}

// Zero returns the constant of any type whose bits are all zero; for Ptr, null.
func (b *Builder) Zero(t Type) Value { return b.Emit(Instr{Op: OpConst, Type: t}) }

// Undefined returns some value of a type.
func (b *Builder) Undefined(t Type) Value { return b.Emit(Instr{Op: OpUndefined, Type: t}) }

// SymbolAddress returns the address of a function or of data.
func (b *Builder) SymbolAddress(symbol Symbol) Value {
	return b.Emit(Instr{Op: OpSymbolAddress, Type: Ptr, Aux: int64(symbol)})
}

// NewSlot adds a piece to the stack frame.
func (b *Builder) NewSlot(size, alignment int64) Slot {
	b.Func.Slots = append(b.Func.Slots, StackSlot{Size: size, Alignment: alignment})
	return Slot(len(b.Func.Slots) - 1)
}

// SlotAddress returns the address of a slot.
func (b *Builder) SlotAddress(slot Slot) Value {
	return b.Emit(Instr{Op: OpSlotAddress, Type: Ptr, Aux: int64(slot)})
}

// Unary adds an operation on one value that keeps its type, such as OpNeg or OpFloatSqrt.
func (b *Builder) Unary(op Op, x Value) Value { return b.Emit(Instr{Op: op, Type: b.Type(x)}, x) }

// Binary adds arithmetic that cannot panic, a comparison, an overflow test or OpPtrAdd.
func (b *Builder) Binary(op Op, x, y Value) Value {
	return b.Emit(Instr{Op: op, Type: op.resultType(b.Type(x))}, x, y)
}

// Checked adds checked arithmetic.
func (b *Builder) Checked(op Op, x, y Value, reason Reason) Value {
	return b.Emit(Instr{Op: op, Type: b.Type(x), Aux: int64(reason)}, x, y)
}

// Check panics unless condition is true.
func (b *Builder) Check(condition Value, reason Reason) {
	b.Emit(Instr{Op: OpCheck, Aux: int64(reason)}, condition)
}

// Select returns one of two values.
func (b *Builder) Select(condition, ifTrue, ifFalse Value) Value {
	return b.Emit(Instr{Op: OpSelect, Type: b.Type(ifTrue)}, condition, ifTrue, ifFalse)
}

// Convert adds one of the conversions, OpTruncate to OpFloatToFloat.
func (b *Builder) Convert(op Op, to Type, x Value) Value { return b.Emit(Instr{Op: op, Type: to}, x) }

// Resize truncates or extends an integer as needed to give it the type to.
func (b *Builder) Resize(to Type, x Value, signed bool) Value {
	switch from := b.Type(x); {
	case to == from:
		return x
	case to < from:
		return b.Convert(OpTruncate, to, x)
	case signed:
		return b.Convert(OpSignExtend, to, x)
	}
	return b.Convert(OpZeroExtend, to, x)
}

// Offset returns an address moved by a constant number of bytes.
func (b *Builder) Offset(address Value, bytes int64) Value {
	if bytes == 0 {
		return address
	}
	return b.Binary(OpPtrAdd, address, b.Word(bytes))
}

// Load reads a value at address + offset.
func (b *Builder) Load(t Type, address Value, offset int64, flags Flags) Value {
	return b.Emit(Instr{Op: OpLoad, Type: t, Aux: offset, Flags: flags}, address)
}

// Store writes a value at address + offset.
func (b *Builder) Store(address Value, offset int64, value Value, flags Flags) {
	b.Emit(Instr{Op: OpStore, Aux: offset, Flags: flags}, address, value)
}

// CopyBytes copies between regions that are the same or do not overlap.
func (b *Builder) CopyBytes(to, from, size Value, alignment int64) {
	b.Emit(Instr{Op: OpCopyBytes, Aux: alignment}, to, from, size)
}

// MoveBytes copies between regions that may overlap.
func (b *Builder) MoveBytes(to, from, size Value, alignment int64) {
	b.Emit(Instr{Op: OpMoveBytes, Aux: alignment}, to, from, size)
}

// FillBytes sets every byte of a region to the i8 value.
func (b *Builder) FillBytes(to, value, size Value, alignment int64) {
	b.Emit(Instr{Op: OpFillBytes, Aux: alignment}, to, value, size)
}

// StackAlloc returns fresh stack memory each time it runs.
func (b *Builder) StackAlloc(size int64) Value {
	return b.Emit(Instr{Op: OpStackAlloc, Type: Ptr, Aux: size})
}

// HeapAlloc returns a block of the heap, or null.
func (b *Builder) HeapAlloc(size Value) Value { return b.Emit(Instr{Op: OpHeapAlloc, Type: Ptr}, size) }

// HeapFree releases a block of the heap.
func (b *Builder) HeapFree(block, size Value) { b.Emit(Instr{Op: OpHeapFree}, block, size) }

// MakeClosure ties the closure at an address to its descriptor.
func (b *Builder) MakeClosure(closure Value, descriptor Symbol) {
	b.Emit(Instr{Op: OpMakeClosure, Aux: int64(descriptor)}, closure)
}

// NewVariable adds a debug record, and returns its index in Func.Variables.
func (b *Builder) NewVariable(record Variable) int32 {
	b.Func.Variables = append(b.Func.Variables, record)
	return int32(len(b.Func.Variables) - 1)
}

// DebugValue says that from here on a debug record's variable has a value.
func (b *Builder) DebugValue(record int32, value Value) {
	b.Emit(Instr{Op: OpDebugValue, Aux: int64(record)}, value)
}

// Call calls a function and returns its results. A callee that does not return ends the block,
// here and in the other kinds of call.
func (b *Builder) Call(callee Symbol, args ...Value) []Value {
	return b.call(OpCall, int(callee), &b.Module.Symbols[callee].Signature, args)
}

// CallIndirect calls the function at an address.
func (b *Builder) CallIndirect(signature Signature, callee Value, args ...Value) []Value {
	return b.callThrough(OpCallIndirect, signature, callee, args)
}

// CallClosure calls the closure at an address. The signature's first parameter is that address.
func (b *Builder) CallClosure(signature Signature, closure Value, args ...Value) []Value {
	return b.callThrough(OpCallClosure, signature, closure, args)
}

// Asm runs inline assembly and returns its outputs.
func (b *Builder) Asm(assembly Assembly, inputs ...Value) []Value {
	b.Func.Assembly = append(b.Func.Assembly, assembly)
	signature := assembly.Signature()
	return b.call(OpAsm, len(b.Func.Assembly)-1, &signature, inputs)
}

func (b *Builder) callThrough(op Op, signature Signature, address Value, args []Value) []Value {
	b.Func.Signatures = append(b.Func.Signatures, signature)
	return b.call(op, len(b.Func.Signatures)-1, &signature, append([]Value{address}, args...))
}

func (b *Builder) call(op Op, aux int, signature *Signature, args []Value) []Value {
	call := b.Emit(Instr{Op: op, Type: signature.ResultType(), Aux: int64(aux)}, args...)
	if signature.NoReturn {
		b.Unreachable()
	}
	results := make([]Value, len(signature.Results))
	for i, t := range signature.Results {
		switch {
		case signature.NoReturn:
			results[i] = b.Undefined(t)
		case len(results) == 1:
			results[i] = call
		default:
			results[i] = b.Emit(Instr{Op: OpResult, Type: t, Aux: int64(i)}, call)
		}
	}
	return results
}

// Jump ends the block by going to another, which is never the entry.
func (b *Builder) Jump(to Block) {
	b.Emit(Instr{Op: OpJump})
	b.Func.AddEdge(b.block, to)
}

// Branch ends the block by going one of two ways, which may be the same.
func (b *Builder) Branch(condition Value, ifTrue, ifFalse Block) {
	if ifTrue == ifFalse {
		b.Jump(ifTrue)
		return
	}
	b.Emit(Instr{Op: OpBranch}, condition)
	b.Func.AddEdge(b.block, ifTrue)
	b.Func.AddEdge(b.block, ifFalse)
}

// Arm is one way out of a switch. Value is cut or sign-extended as by Builder.Int.
type Arm struct {
	Value  int64
	Target Block
}

// Switch ends the block by going to the first arm that has the integer's value, or else to otherwise.
// Arms come in any order and may share targets.
func (b *Builder) Switch(value Value, otherwise Block, arms []Arm) {
	f, from := b.Func, b.openBlock()
	f.AddEdge(from, otherwise)
	successors := map[Block]int32{otherwise: 0}
	seen := make(map[int64]bool, len(arms))
	cases := make([]Case, 0, len(arms))
	for _, arm := range arms {
		key := b.Type(value).Wrap(arm.Value)
		if seen[key] {
			continue
		}
		seen[key] = true
		successor, known := successors[arm.Target]
		if !known {
			successor = int32(len(successors))
			successors[arm.Target] = successor
			f.AddEdge(from, arm.Target)
		}
		if successor != 0 {
			cases = append(cases, Case{key, successor})
		}
	}
	if len(cases) == 0 {
		b.Emit(Instr{Op: OpJump})
		return
	}
	sortCases(cases)
	f.Switches = append(f.Switches, cases)
	b.Emit(Instr{Op: OpSwitch, Aux: int64(len(f.Switches) - 1)}, value)
}

func sortCases(cases []Case) {
	slices.SortFunc(cases, func(x, y Case) int { return cmp.Compare(x.Value, y.Value) })
}

// Return ends the block by leaving the function.
func (b *Builder) Return(results ...Value) { b.Emit(Instr{Op: OpReturn}, results...) }

// Panic ends the block with a panic.
func (b *Builder) Panic(reason Reason) { b.Emit(Instr{Op: OpPanic, Aux: int64(reason)}) }

// PanicMessage ends the block with a panic that shows the text of the given address and length.
func (b *Builder) PanicMessage(reason Reason, message, length Value) {
	b.Emit(Instr{Op: OpPanic, Aux: int64(reason)}, message, length)
}

// Unreachable ends a block whose end control never reaches.
func (b *Builder) Unreachable() { b.Emit(Instr{Op: OpUnreachable}) }
