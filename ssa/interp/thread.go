package interp

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// thread is the state of one Machine.Call.
type thread struct {
	*Machine
	fuel         int64
	frames       []frame
	registers    []register // of all frames
	stackObjects []handle
	passed       []register // values on their way through a call, a return or an edge
	copied       []storedPointer
}

type frame struct {
	function    *function
	next        int32 // the step after the one in progress
	base        int   // of its registers
	firstObject int
}

const registerBytes = 16

func (t *thread) top() (*frame, []register) {
	top := &t.frames[len(t.frames)-1]
	return top, t.registers[top.base:]
}

func (t *thread) start(symbol ssa.Symbol, args []register) ([]register, *Error) {
	code, err := t.code(symbol)
	if err != nil {
		return nil, err
	}
	if code == nil {
		return t.callUndefined(symbol, args)
	}
	for err = t.push(code, args); err == nil && len(t.frames) > 0; {
		err = t.run()
	}
	return t.passed, err
}

func (t *thread) push(callee *function, args []register) *Error {
	if len(t.frames) >= t.options.MaxDepth {
		return newError(DepthLimit, "more than %d calls are in progress", t.options.MaxDepth)
	}
	t.fuel -= int64(callee.edges[0].cost)
	if t.fuel < 0 {
		return t.outOfFuel()
	}
	if err := t.charge(uint64(callee.registers) * registerBytes); err != nil {
		return err
	}
	base := len(t.registers)
	t.registers = slices.Grow(t.registers, int(callee.registers))[:base+int(callee.registers)]
	copy(t.registers[base:], args)
	clear(t.registers[base+int(callee.firstSlot):][:len(callee.source.Slots)])
	t.frames = append(t.frames, frame{function: callee, base: base, firstObject: len(t.stackObjects)})
	return nil
}

func (t *thread) pop() {
	top, _ := t.top()
	for _, h := range t.stackObjects[top.firstObject:] {
		t.release(h)
	}
	t.available += int64(top.function.registers) * registerBytes
	t.registers, t.stackObjects, t.frames = t.registers[:top.base], t.stackObjects[:top.firstObject], t.frames[:len(t.frames)-1]
}

func (t *thread) unwind() {
	for len(t.frames) > 0 {
		t.pop()
	}
}

func (t *thread) outOfFuel() *Error {
	return newError(StepLimit, "more than %d steps were taken", t.options.MaxSteps)
}

// gather copies a step's list of registers to passed.
func (t *thread) gather(f *function, s *step, r []register) []register {
	passed := t.passed[:0]
	for _, from := range f.lists[s.y:s.z] {
		passed = append(passed, r[from])
	}
	t.passed = passed
	return passed
}

func (t *thread) call(f *function, s *step, r []register) *Error {
	symbol := ssa.Symbol(s.aux)
	if s.op != ssa.OpCall {
		var err *Error
		if symbol, err = t.indirectCallee(s.op, r[s.x], &f.source.Signatures[s.aux]); err != nil {
			return err
		}
	}
	callee, err := t.code(symbol)
	if err != nil {
		return err
	}
	args := t.gather(f, s, r)
	if callee != nil {
		return t.push(callee, args)
	}
	results, err := t.callUndefined(symbol, args)
	copy(r[s.to:], results)
	return err
}

func (t *thread) indirectCallee(op ssa.Op, p register, signature *ssa.Signature) (ssa.Symbol, *Error) {
	target := [1]register{p}
	if op == ssa.OpCallClosure {
		for range 2 { // to the descriptor, then to its function
			if err := t.load(target[:], ssa.Ptr, target[0], 0); err != nil {
				return 0, err
			}
		}
	}
	pointer := t.resolve(t.recover(target[0]))
	if pointer.Kind == NoObject && pointer.Offset == 0 {
		return 0, newError(NullPointer, "the function pointer is null")
	}
	if pointer.Kind != SymbolObject || pointer.Offset != 0 || t.module.Symbols[pointer.Symbol].Kind != ssa.FunctionSymbol {
		return 0, newError(BadCall, "what is called is not a function")
	}
	callee := &t.module.Symbols[pointer.Symbol]
	if !signature.Matches(&callee.Signature) {
		return 0, newError(BadCall, "%s is called as a function of another type", callee.Name)
	}
	return pointer.Symbol, nil
}

func (t *thread) leave(f *function, s *step, r []register) {
	results := t.gather(f, s, r)
	t.pop()
	if len(t.frames) > 0 {
		caller, registers := t.top()
		copy(registers[caller.function.code[caller.next-1].to:], results)
	}
}

// movePhis gives the phis at the end of an edge their values, all at once.
func (t *thread) movePhis(pairs []int32, r []register) {
	passed := t.passed[:0]
	for i := 1; i < len(pairs); i += 2 {
		passed = append(passed, r[pairs[i]])
	}
	for i, value := range passed {
		r[pairs[2*i]] = value
	}
	t.passed = passed
}

// successor returns which way a switch goes.
func successor(f *function, s *step, r []register) int32 {
	key := s.typ.Wrap(int64(r[s.x].bits))
	if isWide(s.typ) && !valueOf(s.typ, r[s.x:]).BigInt(true).IsInt64() {
		return 0
	}
	cases := f.source.Switches[s.aux]
	if i, found := slices.BinarySearchFunc(cases, key, func(c ssa.Case, key int64) int { return cmp.Compare(c.Value, key) }); found {
		return cases[i].Successor
	}
	return 0
}

// run runs the innermost call until it calls, returns or fails. It has the commonest operations in
// line, since a Go call for each would cost more than they do.
func (t *thread) run() *Error {
	top, r := t.top()
	f := top.function
	for code, next := f.code, top.next; ; {
		s := &code[next]
		next++
		x, e := r[s.x], s.y
		switch s.op {
		case ssa.OpConst:
			r[s.to] = register{bits: s.aux}
			continue
		case ssa.OpAdd:
			r[s.to] = t.combine((x.bits+r[s.y].bits)&s.mask(), x, r[s.y])
			continue
		case ssa.OpMul:
			r[s.to] = register{bits: x.bits * r[s.y].bits & s.mask()}
			continue
		case ssa.OpAnd:
			r[s.to] = t.combine(x.bits&r[s.y].bits, x, r[s.y])
			continue
		case ssa.OpXor:
			r[s.to] = register{bits: x.bits ^ r[s.y].bits}
			continue
		case ssa.OpShl, ssa.OpShrS, ssa.OpShrU:
			r[s.to] = register{bits: shift(s, x.bits, r[s.y].bits) & s.mask()}
			continue
		case ssa.OpPtrAdd:
			r[s.to] = t.moved(x, r[s.y].bits)
			continue
		case ssa.OpLessS:
			r[s.to] = register{bits: bit(s.signed(x.bits) < s.signed(r[s.y].bits))}
			continue
		case ssa.OpLessU:
			r[s.to] = register{bits: bit(x.bits < r[s.y].bits)}
			continue
		case ssa.OpCall, ssa.OpCallIndirect, ssa.OpCallClosure:
			top.next = next
			return t.call(f, s, r)
		case ssa.OpReturn:
			t.leave(f, s, r)
			return nil
		case ssa.OpJump:
		case ssa.OpBranch:
			e += int32(x.bits ^ 1)
		case ssa.OpSwitch:
			e += successor(f, s, r)
		default:
			if err := t.execute(f, s, r); err != nil {
				top.next = next
				return err
			}
			continue
		}
		taken := &f.edges[e]
		t.fuel -= int64(taken.cost)
		if t.fuel < 0 {
			top.next = next
			return t.outOfFuel()
		}
		next = taken.target
		if taken.moves != taken.end {
			t.movePhis(f.lists[taken.moves:taken.end], r)
		}
	}
}

func (m *memory) combine(result uint64, x, y register) register {
	if x.origin|y.origin == 0 {
		return register{bits: result}
	}
	return m.derive(result, x.origin, y.origin)
}

// execute runs a step that stays in its block.
func (t *thread) execute(f *function, s *step, r []register) *Error {
	switch s.op {
	case ssa.OpLoad:
		return t.load(r[s.to:], s.typ, t.moved(r[s.x], s.aux), s.flags)
	case ssa.OpStore:
		return t.store(r[s.y:], s.typ, t.moved(r[s.x], s.aux), s.flags)
	case ssa.OpCheck:
		if r[s.x].bits == 0 {
			return panicked(int64(s.aux))
		}
	case ssa.OpSelect:
		if r[s.x].bits != 0 {
			r[s.to] = r[s.y]
		} else {
			r[s.to] = r[s.z]
		}
	case ssa.OpSub:
		r[s.to] = t.combine((r[s.x].bits-r[s.y].bits)&s.mask(), r[s.x], r[s.y])
	case ssa.OpOr:
		r[s.to] = t.combine(r[s.x].bits|r[s.y].bits, r[s.x], r[s.y])
	case ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU:
		if !canDivide(s, r[s.x].bits, r[s.y].bits) {
			return badDivision()
		}
		fallthrough
	case ssa.OpMulHighS, ssa.OpMulHighU, ssa.OpNeg, ssa.OpNot, ssa.OpRotateLeft, ssa.OpRotateRight,
		ssa.OpLeadingZeros, ssa.OpTrailingZeros, ssa.OpCountOnes, ssa.OpSwapBytes, ssa.OpReverseBits:
		r[s.to] = register{bits: arithmetic(s, r[s.x].bits, r[s.y].bits) & s.mask()}
	case ssa.OpAddCheckedS, ssa.OpAddCheckedU, ssa.OpSubCheckedS, ssa.OpSubCheckedU, ssa.OpMulCheckedS, ssa.OpMulCheckedU:
		result, overflow := exact(s.op, s, r[s.x].bits, r[s.y].bits)
		if overflow {
			return panicked(int64(s.aux))
		}
		r[s.to] = t.combine(result, r[s.x], r[s.y])
	case ssa.OpAddOverflowsS, ssa.OpAddOverflowsU, ssa.OpSubOverflowsS, ssa.OpSubOverflowsU, ssa.OpMulOverflowsS, ssa.OpMulOverflowsU:
		_, overflow := exact(checkedTwin(s.op), s, r[s.x].bits, r[s.y].bits)
		r[s.to] = register{bits: bit(overflow)}
	case ssa.OpEq, ssa.OpNe, ssa.OpLessEqS, ssa.OpLessEqU, ssa.OpFloatEq, ssa.OpFloatNe, ssa.OpFloatLess, ssa.OpFloatLessEq:
		r[s.to] = register{bits: bit(compare(s, r[s.x], r[s.y]))}
	case ssa.OpFloatAdd, ssa.OpFloatSub, ssa.OpFloatMul, ssa.OpFloatDiv, ssa.OpFloatNeg, ssa.OpFloatAbs, ssa.OpFloatSqrt:
		r[s.to] = register{bits: floatArithmetic(s, r[s.x].bits, r[s.y].bits)}
	case ssa.OpTruncate, ssa.OpZeroExtend, ssa.OpSignExtend, ssa.OpBitcast,
		ssa.OpIntToFloatS, ssa.OpIntToFloatU, ssa.OpFloatToIntS, ssa.OpFloatToIntU, ssa.OpFloatToFloat:
		r[s.to] = t.convert(s, f.source.Instrs[s.source].Type, r[s.x])
	case opGeneral:
		return t.general(f, s, r)
	default:
		return t.executeRare(f, s, r)
	}
	return nil
}

func (t *thread) executeRare(f *function, s *step, r []register) (err *Error) {
	if _, err := t.alignmentOf(1, s.flags); err != nil {
		return err
	}
	if s.op.IsAtomic() {
		return t.atomic(f, s, r)
	}
	switch x := r[s.x]; s.op {
	case ssa.OpSymbolAddress:
		r[s.to], err = t.symbolAddress(ssa.Symbol(s.aux))
	case ssa.OpSlotAddress:
		address := &r[f.firstSlot+int32(s.aux)]
		if address.origin == 0 {
			*address, err = t.allocateStack(f.source.Slots[s.aux].Size, f.source.Slots[s.aux].Alignment)
		}
		r[s.to] = *address
	case ssa.OpStackAlloc:
		r[s.to], err = t.allocateStack(int64(s.aux), 16)
	case ssa.OpCopyBytes, ssa.OpMoveBytes:
		return t.moveBytes(x, r[s.y], r[s.z].bits, s.aux, s.op == ssa.OpMoveBytes)
	case ssa.OpFillBytes:
		return t.fillBytes(x, byte(r[s.y].bits), r[s.z].bits, s.aux)
	case ssa.OpHeapAlloc:
		r[s.to], err = t.allocateHeap(x.bits)
	case ssa.OpHeapFree:
		return t.freeHeap(x, r[s.y].bits)
	case ssa.OpMakeClosure:
		var descriptor register
		if descriptor, err = t.symbolAddress(ssa.Symbol(s.aux)); err == nil {
			err = t.store([]register{descriptor}, ssa.Ptr, x, 0)
		}
	case ssa.OpAsm:
		return newError(InlineAssembly, "inline assembly needs the running program")
	case ssa.OpPanic:
		return t.raise(f, s, r)
	case ssa.OpUnreachable:
		return newError(Unreachable, "control got to a place that it never should")
	}
	return err
}

func (t *thread) raise(f *function, s *step, r []register) *Error {
	raised := panicked(int64(s.aux))
	if len(f.source.Args(s.source)) > 0 && r[s.y].bits > 0 {
		o, offset, err := t.locate(r[s.x], r[s.y].bits, 1, false)
		if err != nil {
			return err
		}
		raised.Message = string(o.bytes[offset:][:r[s.y].bits])
	}
	return raised
}
