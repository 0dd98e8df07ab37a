package ssa

import (
	"math"
	"math/big"
	"slices"
	"strconv"
)

// resolve gives the lines of a body their edges, types and arguments, and puts them in their blocks.
func (b *bodyParser) resolve() {
	f := b.f
	f.Layout = b.blockList(b.layout)
	for i := range b.lines {
		l := &b.lines[i]
		b.inferType(l)
		if l.instr.Op.IsTerminator() {
			b.addEdges(l)
		}
	}
	b.orderPreds()
	for i := range b.lines {
		l := &b.lines[i]
		if l.instr.Op != OpPhi && len(l.operands) > 0 {
			b.setArguments(l)
		}
		block := &f.Blocks[l.instr.Block]
		block.Instrs = append(block.Instrs, l.value)
	}
	for i := range b.lines {
		if l := &b.lines[i]; l.instr.Op == OpPhi {
			b.setIncoming(l)
		}
	}
}

// operandType returns an operand's type, or Void if that is not known yet.
func (b *bodyParser) operandType(o operand) Type {
	if o.kind == operandValue {
		return b.f.Instrs[b.find(b.values, o.token)].Type
	}
	return o.typ
}

// operandTypes returns the type that each operand should have as far as is known, and the one
// that is shared by those that the instruction leaves open.
func (b *bodyParser) operandTypes(l *line) (types []Type, shared Type) {
	instr := &b.f.Instrs[l.value]
	types = argumentTypes(nil, b.m, b.f, instr, len(l.operands))
	if len(types) != len(l.operands) {
		b.fail(l.at, "this %s takes %d arguments, not %d", l.at, len(types), len(l.operands))
	}
	if instr.Op.keepsType() {
		shared = instr.Type
	}
	for i, o := range l.operands {
		if types[i] == Void && shared == Void {
			shared = b.operandType(o)
		}
	}
	for i := range types {
		if types[i] == Void {
			types[i] = shared
		}
	}
	return types, shared
}

func (b *bodyParser) inferType(l *line) {
	f := b.f
	instr, inferred := &f.Instrs[l.value], Void
	switch instr.Op {
	case OpConst, OpWideConst:
		constant := b.literal(l.keys[0], instr.Type)
		instr.Op, instr.Aux, inferred = constant.Op, constant.Aux, constant.Type
	case OpParam:
		inferred = element(b.m.Symbols[f.Symbol].Signature.Params, instr.Aux).Type
	case OpResult:
		inferred = b.resultType(l)
	default:
		_, shared := b.operandTypes(l)
		if instr.Op.keepsType() {
			inferred = shared
		}
	}
	if instr.Type == Void {
		instr.Type = inferred
	}
	if instr.Type == Void && len(l.results) > 0 {
		b.fail(l.at, "this %s has no result, or needs the result's type after it", l.at)
	}
}

func (b *bodyParser) resultType(l *line) Type {
	f := b.f
	tuple := element(f.Args(l.value), 0)
	if len(l.operands) > 0 {
		tuple = Value(b.find(b.values, l.operands[0].token))
	}
	if opTable[f.Instrs[tuple].Op].shape == shapePair {
		_, half := b.operandTypes(&b.lines[tuple-b.lines[0].value]) // the lines' values are consecutive
		return half
	}
	return element(resultTypes(b.m, f, tuple), l.instr.Aux)
}

func (b *bodyParser) addEdges(l *line) {
	f, from := b.f, l.instr.Block
	successors := map[Block]int32{}
	var cases []Case
	for i, to := range b.blockList(l.labels) {
		if _, known := successors[to]; !known {
			successors[to] = int32(len(successors))
			f.AddEdge(from, to)
		} else if l.instr.Op == OpBranch {
			b.fail(l.labels[i], "a branch needs two different blocks")
		}
		if l.instr.Op == OpSwitch && i > 0 {
			key := b.literal(l.keys[i-1], b.operandType(l.operands[0]))
			if key.Op != OpConst {
				b.fail(l.keys[i-1].token, "a case must fit 64 bits")
			}
			cases = append(cases, Case{key.Aux, successors[to]})
		}
	}
	if l.instr.Op == OpSwitch {
		sortCases(cases)
		f.Instrs[l.value].Aux, f.Switches = int64(len(f.Switches)), append(f.Switches, cases)
	}
}

// setArguments also adds a constant for each literal to the block, which ends just before the line.
func (b *bodyParser) setArguments(l *line) {
	types, _ := b.operandTypes(l)
	args := make([]Value, len(types))
	for i, o := range l.operands {
		if o.kind == operandValue {
			args[i] = Value(b.find(b.values, o.token))
			continue
		}
		constant := b.literal(o, types[i])
		constant.Pos = l.instr.Pos
		args[i] = b.f.Append(l.instr.Block, constant)
	}
	b.f.SetArgs(l.value, args...)
}

// setIncoming orders a phi's arguments as its block's predecessors. A literal goes to the end of its predecessor.
func (b *bodyParser) setIncoming(l *line) {
	f := b.f
	preds, operands := f.Blocks[l.instr.Block].Preds, map[Block]operand{}
	for i, pred := range b.blockList(l.labels) {
		operands[pred] = l.operands[i]
	}
	args := make([]Value, len(preds))
	for i, pred := range preds {
		o, named := operands[pred]
		if !named || len(l.operands) != len(preds) {
			b.fail(l.at, "this phi must name each of the block's %d predecessors once", len(preds))
		}
		if o.kind == operandValue {
			args[i] = Value(b.find(b.values, o.token))
			continue
		}
		constant := b.literal(o, f.Instrs[l.value].Type)
		constant.Block = pred
		args[i] = f.NewInstr(constant)
		f.Blocks[pred].Instrs = slices.Insert(f.Blocks[pred].Instrs, len(f.Blocks[pred].Instrs)-1, args[i])
	}
	f.SetArgs(l.value, args...)
}

// literal returns the instruction for a literal, whose type is t unless it has its own.
func (b *bodyParser) literal(o operand, t Type) Instr {
	if o.typ != Void {
		t = o.typ
	}
	switch text := o.token.text; {
	case o.kind == operandValue:
		b.fail(o.token, "expected a literal, found %s", o.token)
	case o.kind == operandAddress:
		return o.address
	case !t.IsValue():
		b.fail(o.token, "the type of %s is not known here; write it as in `%s:i32`", o.token, text)
	case text == "true":
		return Instr{Op: OpConst, Type: t, Aux: 1}
	case text == "false" || text == "null":
		return Instr{Op: OpConst, Type: t}
	case t.IsFloat():
		return Instr{Op: OpConst, Type: t, Aux: int64(b.floatLiteral(o, t))}
	}
	n, valid := new(big.Int).SetString(o.token.text, 0)
	bits := b.m.Bits(t)
	if !valid || n.BitLen() > bits || n.Sign() < 0 && new(big.Int).Not(n).BitLen() >= bits {
		b.fail(o.token, "%s is not an integer that fits %s", o.token, t)
	}
	constant := b.f.IntegerConstant(IntegerType(bits), n)
	constant.Type = t
	return constant
}

// The NaNs that `nan` stands for: positive and quiet, with no payload.
const (
	quietNaN32 = 0x7fc00000
	quietNaN64 = 0x7ff8000000000000
)

func (b *bodyParser) floatLiteral(o operand, t Type) uint64 {
	if o.kind == operandBits {
		bits, err := strconv.ParseUint(o.token.text, 0, t.Bits())
		if err != nil {
			b.fail(o.token, "%s is not the bits of an %s", o.token, t)
		}
		return bits
	}
	x, err := strconv.ParseFloat(o.token.text, t.Bits())
	switch {
	case err != nil:
		b.fail(o.token, "%s is not a number that fits %s", o.token, t)
	case math.IsNaN(x) && t == F32:
		return quietNaN32
	case math.IsNaN(x):
		return quietNaN64
	case t == F32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}
