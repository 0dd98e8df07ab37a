package ssa

import (
	"fmt"
	"math"
	"slices"
)

func (v *verifier) instructions() error {
	v.tree = newDominatorTree(v.f)
	steps := [...]func(*Instr) error{v.uses, v.aux, v.modifiers, v.typing, v.neighbours, v.successors}
	for i, block := range v.f.Blocks {
		v.block = Block(i)
		for _, v.value = range block.Instrs {
			for _, step := range steps {
				if err := step(&v.f.Instrs[v.value]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// uses checks that each argument is defined on every path to its use.
func (v *verifier) uses(instr *Instr) error {
	f := v.f
	args, preds := f.Args(v.value), f.Blocks[v.block].Preds
	if instr.Op == OpPhi && len(args) != len(preds) {
		return fmt.Errorf("the phi has %d arguments for %d predecessors", len(args), len(preds))
	}
	for i, arg := range args {
		if element(v.place, arg) == 0 {
			return fmt.Errorf("argument %d is in no block", i)
		}
		block, place := v.block, v.place[v.value]
		if instr.Op == OpPhi {
			block, place = preds[i], math.MaxInt32
		}
		home := f.Instrs[arg].Block
		if v.tree.Reachable(block) && (!v.tree.Dominates(home, block) || home == block && v.place[arg] >= place) {
			return fmt.Errorf("%s does not dominate this use", v.printer().value(arg))
		}
	}
	return nil
}

func (v *verifier) aux(instr *Instr) error {
	f, m, aux, valid := v.f, v.m, instr.Aux, true
	switch op := instr.Op; {
	case op == OpConst && instr.Type == F32:
		valid = aux == int64(uint32(aux))
	case op == OpConst && instr.Type == Ptr:
		valid = aux == m.Word().Wrap(aux)
	case op == OpConst:
		valid = aux == instr.Type.Wrap(aux)
	case op == OpWideConst:
		valid = inRange(f.WideConstants, aux) && wideInteger(f.WideConstants[aux]).BitLen() <= instr.Type.Bits()
	case op == OpParam:
		valid = inRange(m.Symbols[f.Symbol].Signature.Params, aux)
	case op == OpSymbolAddress:
		valid = inRange(m.Symbols, aux)
	case op == OpCall:
		valid = inRange(m.Symbols, aux) && m.Symbols[aux].Kind == FunctionSymbol
	case op == OpMakeClosure:
		valid = inRange(m.Symbols, aux) && m.Symbols[aux].Kind == DataSymbol
	case op == OpSlotAddress:
		valid = inRange(f.Slots, aux)
	case op == OpStackAlloc:
		valid = aux >= 0
	case op == OpCallIndirect || op == OpCallClosure:
		valid = inRange(f.Signatures, aux)
	case op == OpAsm:
		valid = inRange(f.Assembly, aux)
	case op == OpDebugValue:
		valid = inRange(f.Variables, aux)
	case op == OpSwitch:
		valid = inRange(f.Switches, aux)
	case op.HasReason():
		valid = aux == int64(Reason(aux))
	case op.IsAtomic():
		valid = instr.hasValidOrder()
	case op.hasAlignment():
		valid = isPowerOfTwo(aux)
	case op != OpLoad && op != OpStore && op != OpResult:
		valid = aux == 0
	}
	if !valid {
		return fmt.Errorf("the operation cannot have %d as its Aux", aux)
	}
	if signature, isCall := signatureOf(m, f, instr); isCall {
		if instr.Op == OpCallClosure && element(signature.Params, 0).Type != Ptr {
			return fmt.Errorf("the first parameter must be the closure's address")
		}
		return verifySignature(&signature)
	}
	return nil
}

func (v *verifier) modifiers(instr *Instr) error {
	switch {
	case !inRange(v.f.Positions, instr.Pos):
		return fmt.Errorf("there is no position %d", instr.Pos)
	case instr.Flags&^(Volatile|Unaligned) != 0 || instr.Flags != 0 && (!instr.Op.has(reads|writes) || instr.Op.IsAtomic()):
		return fmt.Errorf("the operation cannot have these flags")
	}
	return nil
}

func (v *verifier) typing(instr *Instr) error {
	args := v.f.Args(v.value)
	v.types = argumentTypes(v.types[:0], v.m, v.f, instr, len(args))
	if len(args) != len(v.types) {
		return fmt.Errorf("there are %d arguments, not %d", len(args), len(v.types))
	}
	shared := Void
	if instr.Op.keepsType() {
		shared = instr.Type
	}
	for i, want := range v.types {
		have := v.f.Instrs[args[i]].Type
		if want == Void {
			if !have.IsValue() {
				return fmt.Errorf("argument %d is %s, and so not a value", i, have)
			}
			if shared == Void {
				shared = have
			}
			want = shared
		}
		if have != want {
			return fmt.Errorf("argument %d is %s, not %s", i, have, want)
		}
	}
	if !takes(instr.Op, shared) {
		return fmt.Errorf("the operation does not take %s", shared)
	}
	if !v.gives(instr, shared) {
		return fmt.Errorf("the result cannot be %s", instr.Type)
	}
	return nil
}

// takes reports whether the arguments that an operation leaves open can have the type t.
func takes(op Op, t Type) bool {
	arithmetic := t.IsInteger() && t != I1
	switch opTable[op].shape {
	case shapeInteger, shapeTest, shapePair:
		return arithmetic
	case shapeBits:
		return t.IsInteger()
	case shapeOrder:
		return arithmetic || t == Ptr
	case shapeEquality:
		return t.IsInteger() || t == Ptr
	case shapeFloat, shapeFloatTest:
		return t.IsFloat()
	}
	if op == OpAtomicStore || op.Exchanges() {
		return arithmetic && t <= I64
	}
	return op != OpSwitch || t.IsInteger()
}

// gives reports whether an instruction's type is right. from is that of its open arguments.
func (v *verifier) gives(instr *Instr, from Type) bool {
	to, m := instr.Type, v.m
	if signature, isCall := signatureOf(m, v.f, instr); isCall {
		return to == signature.ResultType()
	}
	switch instr.Op {
	case OpConst, OpUndefined, OpLoad:
		return to.IsValue()
	case OpAtomicLoad:
		return to >= I8 && to <= I64
	case OpWideConst:
		return to == I128 || to == I256
	case OpParam:
		return to == m.Symbols[v.f.Symbol].Signature.Params[instr.Aux].Type
	case OpResult:
		return to.IsValue() && to == element(resultTypes(m, v.f, v.f.Arg(v.value, 0)), instr.Aux)
	case OpTruncate:
		return from.IsInteger() && to.IsInteger() && to < from
	case OpZeroExtend, OpSignExtend:
		return from.IsInteger() && to.IsInteger() && to > from
	case OpBitcast:
		return to.IsValue() && from.IsInteger() != to.IsInteger() && m.Bits(from) == m.Bits(to)
	case OpIntToFloatS, OpIntToFloatU:
		return from.IsInteger() && from != I1 && to.IsFloat()
	case OpFloatToIntS, OpFloatToIntU:
		return from.IsFloat() && to.IsInteger() && to != I1
	case OpFloatToFloat:
		return from.IsFloat() && to.IsFloat() && from != to
	}
	if instr.Op.keepsType() {
		return to.IsValue()
	}
	return to == instr.Op.fixedType()
}

// neighbours checks the instructions that must stand in a certain place.
func (v *verifier) neighbours(instr *Instr) error {
	f := v.f
	instrs, at := f.Blocks[v.block].Instrs, v.place[v.value]-1
	switch instr.Op {
	case OpParam:
		if v.block != 0 {
			return fmt.Errorf("a parameter must be in the entry block")
		}
	case OpResult:
		tuple, before := f.Arg(v.value, 0), element(instrs, at-1)
		if before != tuple && (f.Instrs[before].Op != OpResult || f.Arg(before, 0) != tuple) {
			return fmt.Errorf("a result must follow its instruction directly")
		}
	}
	if signature, _ := signatureOf(v.m, f, instr); signature.NoReturn {
		next := at + 1
		for f.Instrs[instrs[next]].Op == OpResult {
			next++
		}
		if f.Instrs[instrs[next]].Op != OpUnreachable {
			return fmt.Errorf("`unreachable` must follow a call that does not return")
		}
	}
	return nil
}

// successorCount returns how many successors a terminator has; for a switch, the least.
func successorCount(op Op) int {
	switch op {
	case OpJump, OpSwitch:
		return 1
	case OpBranch:
		return 2
	}
	return 0
}

func (v *verifier) successors(instr *Instr) error {
	have, want := len(v.f.Blocks[v.block].Succs), successorCount(instr.Op)
	if instr.Op.IsTerminator() && (have < want || have > want && instr.Op != OpSwitch) {
		return fmt.Errorf("the block has %d successors, not %d", have, want)
	}
	if instr.Op != OpSwitch {
		return nil
	}
	t, cases := v.f.Instrs[v.f.Arg(v.value, 0)].Type, v.f.Switches[instr.Aux]
	used := make([]bool, have)
	used[0] = true
	for i, c := range cases {
		if c.Value != t.Wrap(c.Value) || i > 0 && cases[i-1].Value >= c.Value || !inRange(used, c.Successor) {
			return fmt.Errorf("case %d is out of order, does not fit %s, or leads nowhere", c.Value, t)
		}
		used[c.Successor] = true
	}
	if unused := slices.Index(used, false); unused >= 0 {
		return fmt.Errorf("no case leads to successor %d", unused)
	}
	return nil
}
