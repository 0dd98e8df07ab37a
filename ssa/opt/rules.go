package opt

import (
	"math"
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

// A rule returns 0 if it does not apply, the instruction if it changed that in place, needless
// for one without a result that can go, or else the value that replaces it.
//
// The canonical forms: a constant is the second argument; x - c is x + -c; a multiple of a power
// of two is a shift; a comparison with a constant is strict; constant offsets go outermost in
// an address, and from there into the load or store.
const needless ssa.Value = -1

func (s *simplifier) applyRules(v ssa.Value) ssa.Value {
	op, t, args := s.op(v), s.typeOf(v), s.f.Args(v)
	if op == ssa.OpPhi || op == ssa.OpSelect || len(args) == 0 || !op.IsPure() && !isChecked(op) {
		return s.otherRules(v)
	}
	if op.IsCommutative() && s.comesAfter(args[0], args[1]) {
		args[0], args[1] = args[1], args[0]
	}
	a, b := args[0], args[len(args)-1]
	from := s.typeOf(a)
	if isLeaf(s.op(a)) && isLeaf(s.op(b)) {
		if by := s.foldLeaves(op, t, a, b); by != 0 {
			return by
		}
	}
	switch {
	case op.IsComparison() && !from.IsFloat():
		return s.comparisonRules(v, a, b)
	case op >= ssa.OpTruncate && op <= ssa.OpBitcast:
		return s.conversionRules(v, a)
	case op == ssa.OpPtrAdd:
		return s.addressRules(v, a, b)
	case t.IsFloat():
		return s.floatRules(v, a, b)
	case !from.IsInteger() || isOverflowTest(op):
		return 0
	}
	if by := s.identityRules(v, a, b); by != 0 {
		return by
	} else if s.expandsDivisions && isDivision(op) {
		return s.expandDivision(op, a, b)
	} else if isWide(t) {
		return 0
	}
	switch op {
	case ssa.OpAdd, ssa.OpSub, ssa.OpNeg, ssa.OpMul, ssa.OpSubCheckedS, ssa.OpSubCheckedU:
		return s.sumRules(v, a, b)
	case ssa.OpAnd, ssa.OpOr, ssa.OpXor, ssa.OpNot:
		return s.bitRules(v, a, b)
	case ssa.OpShl, ssa.OpShrS, ssa.OpShrU:
		return s.shiftRules(v, a, b)
	case ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU:
		return s.divisionRules(v, a, b)
	}
	return 0
}

// comesAfter orders the arguments of commutative operations.
func (s *simplifier) comesAfter(a, b ssa.Value) bool {
	if first, second := s.op(a) == ssa.OpConst, s.op(b) == ssa.OpConst; first != second {
		return first
	}
	return a > b
}

func (s *simplifier) foldLeaves(op ssa.Op, t ssa.Type, a, b ssa.Value) ssa.Value {
	if s.op(a) == ssa.OpUndefined && (op == ssa.OpTruncate || op == ssa.OpBitcast) {
		return s.undefined(t)
	}
	if isWide(t) || isWide(s.typeOf(a)) {
		return s.foldWide(op, t, a, b)
	}
	if s.op(a) == ssa.OpConst && s.op(b) == ssa.OpConst {
		if n, ok := s.fold(op, t, s.typeOf(a), s.f.Instrs[a].Aux, s.f.Instrs[b].Aux); ok {
			return s.integer(t, n)
		}
	}
	return 0
}

// identityRules hold at every width.
func (s *simplifier) identityRules(v, a, b ssa.Value) ssa.Value {
	t := s.typeOf(v)
	zero, one, ones := s.isConstant(b, 0), s.isConstant(b, 1), s.isConstant(b, t.Wrap(-1))
	switch op := unchecked(s.op(v)); op {
	case ssa.OpAdd, ssa.OpShl, ssa.OpShrS, ssa.OpShrU, ssa.OpRotateLeft, ssa.OpRotateRight:
		if zero || op != ssa.OpAdd && s.isConstant(a, 0) {
			return a
		}
	case ssa.OpSub, ssa.OpXor:
		if zero {
			return a
		} else if a == b {
			return s.integer(t, 0)
		}
	case ssa.OpMul, ssa.OpDivS, ssa.OpDivU:
		if one {
			return a
		} else if zero && op == ssa.OpMul {
			return b
		}
	case ssa.OpRemS, ssa.OpRemU:
		if one {
			return s.integer(t, 0)
		}
	case ssa.OpAnd:
		if zero || a == b {
			return b
		} else if ones {
			return a
		}
	case ssa.OpOr:
		if ones || a == b {
			return b
		} else if zero {
			return a
		}
	case ssa.OpNeg, ssa.OpNot, ssa.OpSwapBytes, ssa.OpReverseBits:
		if s.op(a) == op {
			return s.arg(a, 0)
		}
	}
	return 0
}

// splitSum matches v against x + n in wrapping arithmetic, which any value does.
func (w *worker) splitSum(v ssa.Value) (x ssa.Value, n int64) {
	if op := unchecked(w.op(v)); op == ssa.OpAdd || op == ssa.OpSub {
		if x, n, ok := w.withConstant(v, w.op(v)); ok && op == ssa.OpAdd {
			return x, n
		} else if ok {
			return x, -n
		}
	}
	return v, 0
}

// otherOperand returns the second operand of v, given either, or 0.
func (w *worker) otherOperand(v, known ssa.Value) ssa.Value {
	switch a, b := w.operands(v); known {
	case a:
		return b
	case b:
		return a
	}
	return 0
}

func (s *simplifier) sumRules(v, a, b ssa.Value) ssa.Value {
	t := s.typeOf(v)
	n, isConstant := s.constant(b)
	switch op := s.op(v); op {
	case ssa.OpAdd:
		if x, m, ok := s.withConstant(a, ssa.OpAdd); ok && isConstant {
			return s.becomeImmediate(v, ssa.OpAdd, x, m+n)
		}
		for range 2 {
			if s.op(b) == ssa.OpNeg {
				return s.become(v, ssa.OpSub, a, s.arg(b, 0))
			} else if unchecked(s.op(a)) == ssa.OpSub && s.arg(a, 1) == b {
				return s.arg(a, 0)
			}
			a, b = b, a
		}
	case ssa.OpSub:
		return s.differenceRules(v, a, b)
	case ssa.OpSubCheckedS, ssa.OpSubCheckedU:
		if inner := s.op(a); isChecked(inner) && arithmetics[inner] == (arithmetic{ssa.OpAdd, arithmetics[op].signed}) {
			return s.otherOperand(a, b)
		}
	case ssa.OpNeg:
		if s.op(a) == ssa.OpSub {
			return s.become(v, ssa.OpSub, s.arg(a, 1), s.arg(a, 0))
		}
	case ssa.OpMul:
		x, scale := s.splitScale(a)
		switch {
		case !isConstant:
		case n == -1:
			return s.become(v, ssa.OpNeg, a)
		case bits.OnesCount64(unsignedOf(t, n)) == 1:
			return s.becomeImmediate(v, ssa.OpShl, a, int64(bits.TrailingZeros64(uint64(n))))
		case x != a && uint64(scale) <= maskOf(t):
			return s.becomeImmediate(v, ssa.OpMul, x, scale*n)
		}
	}
	return 0
}

func (s *simplifier) differenceRules(v, a, b ssa.Value) ssa.Value {
	if n, ok := s.constant(b); ok {
		return s.becomeImmediate(v, ssa.OpAdd, a, -n)
	}
	x, m := s.splitSum(a)
	y, n := s.splitSum(b)
	switch {
	case x == y:
		return s.integer(s.typeOf(v), m-n)
	case s.isConstant(a, 0):
		return s.become(v, ssa.OpNeg, b)
	case s.op(b) == ssa.OpNeg:
		return s.become(v, ssa.OpAdd, a, s.arg(b, 0))
	case unchecked(s.op(b)) == ssa.OpSub && s.arg(b, 0) == a:
		return s.arg(b, 1)
	case unchecked(s.op(a)) == ssa.OpAdd:
		return s.otherOperand(a, b)
	}
	return 0
}

// demanded returns a value, simpler if possible, that agrees with v in the given bits.
func (s *simplifier) demanded(v ssa.Value, wanted uint64) ssa.Value {
	for range maxRuleDepth {
		switch s.op(v) {
		case ssa.OpAnd:
			if n, ok := s.constant(s.arg(v, 1)); !ok || wanted&^uint64(n)&maskOf(s.typeOf(v)) != 0 {
				return v
			}
			v = s.arg(v, 0)
		case ssa.OpOr, ssa.OpXor:
			if a, b := s.operands(v); wanted&^s.zerosOf(a) == 0 {
				v = b
			} else if wanted&^s.zerosOf(b) == 0 {
				v = a
			} else {
				return v
			}
		default:
			return v
		}
	}
	return v
}

func (s *simplifier) bitRules(v, a, b ssa.Value) ssa.Value {
	op, t := s.op(v), s.typeOf(v)
	if op == ssa.OpNot {
		inverse, swap := opposite(s.op(a))
		if inverse == ssa.OpInvalid {
			return 0
		} else if swap {
			return s.become(v, inverse, s.arg(a, 1), s.arg(a, 0))
		}
		return s.become(v, inverse, s.arg(a, 0), s.arg(a, 1))
	}
	n, isConstant := s.constant(b)
	if x, m, ok := s.withConstant(a, op); ok && isConstant {
		both, _ := foldInteger(op, t, m, n)
		return s.becomeImmediate(v, op, x, both)
	}
	switch {
	case op == ssa.OpXor && isConstant && n == t.Wrap(-1):
		return s.become(v, ssa.OpNot, a)
	case op != ssa.OpAnd:
		return s.joinRules(v, a, b)
	case s.zerosOf(a)|s.zerosOf(b) == math.MaxUint64:
		return s.integer(t, 0)
	case !isConstant:
		return 0
	case s.zerosOf(a)|uint64(n) == math.MaxUint64:
		return a
	case s.op(a) == ssa.OpUndefined:
		return s.integer(t, 0)
	}
	if x := s.demanded(a, uint64(n)); x != a {
		return s.become(v, op, x, b)
	}
	return 0
}

// joinRules finds rotations, and words that are put together again from their own parts.
func (s *simplifier) joinRules(v, a, b ssa.Value) ssa.Value {
	t := s.typeOf(v)
	for range 2 {
		x, left, isLeft := s.withConstant(a, ssa.OpShl)
		y, right, isRight := s.withConstant(b, ssa.OpShrU)
		if width := int64(t.Bits()); isLeft && isRight && x == y && left > 0 && right > 0 && left+right == width {
			return s.becomeImmediate(v, ssa.OpRotateRight, x, right)
		}
		a, b = b, a
	}
	x, first := s.splitMask(a)
	y, second := s.splitMask(b)
	if x == y && (s.op(v) == ssa.OpOr || first&second == 0) {
		return s.becomeImmediate(v, ssa.OpAnd, x, first|second)
	}
	return 0
}

// splitMask matches v against x & mask, which any value does.
func (s *simplifier) splitMask(v ssa.Value) (x ssa.Value, mask int64) {
	if x, mask, ok := s.withConstant(v, ssa.OpAnd); ok {
		return x, mask
	}
	if s.op(v) == ssa.OpZeroExtend {
		if part := s.arg(v, 0); s.op(part) == ssa.OpTruncate && s.typeOf(s.arg(part, 0)) == s.typeOf(v) {
			return s.arg(part, 0), int64(maskOf(s.typeOf(part)))
		}
	}
	return v, -1
}

func (s *simplifier) shiftRules(v, a, b ssa.Value) ssa.Value {
	op, t := s.op(v), s.typeOf(v)
	width := int64(t.Bits())
	count, ok := s.constant(b)
	if !ok || count < 0 || count >= width {
		return 0
	}
	if op == ssa.OpShrS && s.isNonNegative(a) {
		return s.become(v, ssa.OpShrU, a, b)
	}
	if s.op(a) == ssa.OpUndefined || op == ssa.OpShrU && ^s.zerosOf(a)>>count == 0 {
		return s.integer(t, 0)
	}
	wanted := maskOf(t) << count & maskOf(t)
	if op == ssa.OpShl {
		wanted = maskOf(t) >> count
		if x, mask := s.splitMask(a); x != a && wanted&^uint64(mask) == 0 {
			return s.become(v, op, x, b)
		}
	}
	if x := s.demanded(a, wanted); x != a {
		return s.become(v, op, x, b)
	}
	inner := s.op(a)
	if inner != ssa.OpShl && inner != ssa.OpShrU && inner != ssa.OpShrS {
		return 0
	}
	x, earlier, ok := s.withConstant(a, inner)
	switch {
	case !ok || earlier < 0 || earlier >= width:
	case inner == op && (earlier+count < width || op == ssa.OpShrS):
		return s.becomeImmediate(v, op, x, min(earlier+count, width-1))
	case inner == op:
		return s.integer(t, 0)
	case earlier == count && op == ssa.OpShrU && inner == ssa.OpShl:
		return s.becomeImmediate(v, ssa.OpAnd, x, int64(maskOf(t)>>count))
	case earlier == count && op == ssa.OpShl:
		return s.becomeImmediate(v, ssa.OpAnd, x, -1<<count)
	}
	return 0
}

// divisionRules leave other constants to expandDivisions, as range analysis knows more about a quotient.
func (s *simplifier) divisionRules(v, a, b ssa.Value) ssa.Value {
	op, t := s.op(v), s.typeOf(v)
	n, isConstant := s.constant(b)
	switch divisor := unsignedOf(t, n); {
	case op == ssa.OpDivS || op == ssa.OpRemS:
		if s.isNonNegative(a) && s.isNonNegative(b) {
			return s.become(v, unsignedTwin(op), a, b)
		}
	case !isConstant || bits.OnesCount64(divisor) != 1:
	case op == ssa.OpDivU:
		return s.becomeImmediate(v, ssa.OpShrU, a, int64(bits.TrailingZeros64(divisor)))
	default:
		return s.becomeImmediate(v, ssa.OpAnd, a, n-1)
	}
	return 0
}

// unsignedTwin returns the operation that does the same as op when nothing is negative.
func unsignedTwin(op ssa.Op) ssa.Op {
	switch op {
	case ssa.OpDivS:
		return ssa.OpDivU
	case ssa.OpRemS:
		return ssa.OpRemU
	case ssa.OpShrS:
		return ssa.OpShrU
	case ssa.OpSignExtend:
		return ssa.OpZeroExtend
	}
	return op
}

func (s *simplifier) conversionRules(v, a ssa.Value) ssa.Value {
	op, t, inner := s.op(v), s.typeOf(v), s.op(a)
	if op == ssa.OpSignExtend && isNarrow(s.typeOf(a)) && s.isNonNegative(a) {
		return s.become(v, ssa.OpZeroExtend, a)
	}
	if op == ssa.OpTruncate && isNarrow(s.typeOf(a)) {
		if x := s.demanded(a, maskOf(t)); x != a {
			return s.become(v, op, x)
		}
	}
	if inner < ssa.OpTruncate || inner > ssa.OpBitcast {
		return 0
	}
	x := s.arg(a, 0)
	switch source := s.typeOf(x); {
	case op == ssa.OpBitcast || inner == ssa.OpBitcast:
		if op == inner && source == t {
			return x
		}
	case op == inner, op == ssa.OpSignExtend && inner == ssa.OpZeroExtend:
		return s.become(v, inner, x)
	case op == ssa.OpTruncate && source == t:
		return x
	case op == ssa.OpTruncate && source > t:
		return s.become(v, op, x)
	case op == ssa.OpTruncate:
		return s.become(v, inner, x)
	case op == ssa.OpZeroExtend && inner == ssa.OpTruncate && isNarrow(source) && ^s.zerosOf(x) <= maskOf(s.typeOf(a)):
		if source == t {
			return x
		} else if source > t {
			return s.become(v, ssa.OpTruncate, x)
		}
		return s.become(v, op, x)
	}
	return 0
}

func (s *simplifier) floatRules(v, a, b ssa.Value) ssa.Value {
	t := s.typeOf(v)
	switch s.op(v) {
	case ssa.OpFloatNeg:
		if s.op(a) == ssa.OpFloatNeg {
			return s.arg(a, 0)
		}
	case ssa.OpFloatDiv:
		// The reciprocal of a power of two is exact.
		if n, ok := s.constant(b); ok {
			if fraction, exponent := math.Frexp(floatOf(t, n)); math.Abs(fraction) == 0.5 && -100 < exponent && exponent < 100 {
				reciprocal, _ := bitsOf(t, 1/floatOf(t, n))
				return s.becomeImmediate(v, ssa.OpFloatMul, a, reciprocal)
			}
		}
	case ssa.OpIntToFloatU:
		// Machines convert signed numbers more cheaply.
		if from := s.typeOf(a); isNarrow(from) && from != ssa.I1 && s.isNonNegative(a) {
			return s.become(v, ssa.OpIntToFloatS, a)
		}
	}
	return 0
}

func (s *simplifier) addressRules(v, pointer, offset ssa.Value) ssa.Value {
	n, isConstant := s.constant(offset)
	base, inner, nested := s.withConstant(pointer, ssa.OpPtrAdd)
	switch {
	case isConstant && n == 0:
		return pointer
	case isConstant && nested:
		return s.become(v, ssa.OpPtrAdd, base, s.integer(s.word, inner+n))
	case isConstant:
		return 0
	case nested:
		return s.become(v, ssa.OpPtrAdd, s.make(ssa.OpPtrAdd, ssa.Ptr, base, offset), s.arg(pointer, 1))
	}
	index, scale := s.splitScale(offset)
	if x, n, ok := s.withConstant(index, ssa.OpAdd); ok && isSmall(n) && isSmall(n*scale) {
		element := s.make(ssa.OpPtrAdd, ssa.Ptr, pointer, s.makeImmediate(ssa.OpMul, x, scale))
		return s.become(v, ssa.OpPtrAdd, element, s.integer(s.word, n*scale))
	}
	return 0
}

func (s *simplifier) otherRules(v ssa.Value) ssa.Value {
	switch s.op(v) {
	case ssa.OpPhi:
		return s.simplifyPhi(v)
	case ssa.OpSelect:
		return s.selectRules(v, s.arg(v, 0), s.arg(v, 1), s.arg(v, 2))
	case ssa.OpBranch, ssa.OpSwitch:
		return s.simplifyBranch(v)
	case ssa.OpCheck:
		if s.isConstant(s.arg(v, 0), 1) {
			return needless
		}
	case ssa.OpLoad, ssa.OpStore:
		return s.accessRules(v)
	case ssa.OpCopyBytes, ssa.OpMoveBytes, ssa.OpFillBytes:
		if !s.isBarrier(v) && (s.isConstant(s.arg(v, 2), 0) || s.arg(v, 0) == s.arg(v, 1)) {
			return needless
		}
	case ssa.OpCallIndirect:
		instr, target := &s.f.Instrs[v], &s.f.Instrs[s.arg(v, 0)]
		if target.Op == ssa.OpSymbolAddress && isCallableAs(&s.module.Symbols[target.Aux], &s.f.Signatures[instr.Aux]) {
			instr.Op, instr.Aux = ssa.OpCall, target.Aux
			s.f.SetArgs(v, s.f.Args(v)[1:]...)
			return v
		}
	}
	return 0
}

func isCallableAs(callee *ssa.Definition, wanted *ssa.Signature) bool {
	actual := &callee.Signature
	return callee.Kind == ssa.FunctionSymbol && actual.Matches(wanted) && (wanted.NoReturn || !actual.NoReturn)
}

func (s *simplifier) accessRules(v ssa.Value) ssa.Value {
	instr := &s.f.Instrs[v]
	if base, offset := s.splitOffset(s.arg(v, 0)); offset != 0 && isSmall(instr.Aux) && isSmall(instr.Aux+offset) {
		s.f.Args(v)[0] = base
		instr.Aux += offset
		return v
	}
	if s.isBarrier(v) {
		return 0
	}
	if instr.Op == ssa.OpStore {
		if s.op(s.arg(v, 1)) == ssa.OpUndefined {
			return needless
		}
	} else if data := s.readOnlyData(s.arg(v, 0)); data != nil {
		return s.loadConstant(s.emitter, data, instr.Aux, instr.Type)
	}
	return 0
}

func (s *simplifier) selectRules(v, condition, a, b ssa.Value) ssa.Value {
	t := s.typeOf(v)
	switch {
	case a == b || s.isConstant(condition, 1) || s.op(b) == ssa.OpUndefined:
		return a
	case s.isConstant(condition, 0) || s.op(a) == ssa.OpUndefined:
		return b
	case s.op(condition) == ssa.OpNot:
		return s.become(v, ssa.OpSelect, s.arg(condition, 0), b, a)
	case s.op(a) == ssa.OpSelect && s.arg(a, 0) == condition:
		return s.become(v, ssa.OpSelect, condition, s.arg(a, 1), b)
	case s.op(b) == ssa.OpSelect && s.arg(b, 0) == condition:
		return s.become(v, ssa.OpSelect, condition, a, s.arg(b, 2))
	case !isNarrow(t):
		return 0
	case t == ssa.I1 && s.isConstant(a, 1):
		return s.become(v, ssa.OpOr, condition, b)
	case t == ssa.I1 && s.isConstant(b, 0):
		return s.become(v, ssa.OpAnd, condition, a)
	case t == ssa.I1 && s.isConstant(a, 0):
		return s.become(v, ssa.OpAnd, s.make(ssa.OpNot, t, condition), b)
	case t == ssa.I1 && s.isConstant(b, 1):
		return s.become(v, ssa.OpOr, s.make(ssa.OpNot, t, condition), a)
	case t == ssa.I1:
		return 0
	}
	// A choice between two neighbouring numbers is an addition.
	for side := range 2 {
		x, n, isSum := s.withConstant(a, ssa.OpAdd)
		low, isConstant := s.constant(b)
		if isSum && x == b && n == 1 || isConstant && s.isConstant(a, t.Wrap(low+1)) {
			if side == 1 {
				condition = s.make(ssa.OpNot, ssa.I1, condition)
			}
			return s.become(v, ssa.OpAdd, s.make(ssa.OpZeroExtend, t, condition), b)
		}
		a, b = b, a
	}
	return 0
}
