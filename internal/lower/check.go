package lower

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/ssa"
)

// bySign holds the unsigned and the signed variant of an operation.
type bySign [2]ssa.Op

func (ops bySign) pick(signed bool) ssa.Op {
	if signed {
		return ops[1]
	}
	return ops[0]
}

var (
	checkedOps = map[ast.Operator]bySign{
		ast.Add:      {ssa.OpAddCheckedU, ssa.OpAddCheckedS},
		ast.Subtract: {ssa.OpSubCheckedU, ssa.OpSubCheckedS},
		ast.Multiply: {ssa.OpMulCheckedU, ssa.OpMulCheckedS},
	}
	overflowOps = map[ast.Operator]bySign{
		ast.Add:      {ssa.OpAddOverflowsU, ssa.OpAddOverflowsS},
		ast.Subtract: {ssa.OpSubOverflowsU, ssa.OpSubOverflowsS},
		ast.Multiply: {ssa.OpMulOverflowsU, ssa.OpMulOverflowsS},
	}
	lessOps      = bySign{ssa.OpLessU, ssa.OpLessS}
	lessEqualOps = bySign{ssa.OpLessEqU, ssa.OpLessEqS}
)

// require lowers a check, and reports whether that has done the work of the next statement too.
func (f *function) require(check *mir.Check, next mir.Statement) bool {
	f.moveTo(check.Span)
	if check.Failure.Message != "" {
		failed := f.NewBlock()
		passed := f.NewBlock()
		f.branchOnCheck(check, passed, failed)
		f.startBlock(failed)
		f.panic(check.Failure)
		f.startBlock(passed)
		return false
	}
	reason := int64(check.Failure.Reason)
	ops, isArithmetic := checkedOps[check.Operator]
	if check.Kind != mir.Fits || !isArithmetic {
		if passes := f.passes(check); passes != 0 {
			f.emitAux(ssa.OpCheck, ssa.Void, reason, passes)
		}
		return false
	}
	left, right := &check.Arguments[0], &check.Arguments[1]
	a, b := f.scalar(left), f.scalar(right)
	result := f.emitAux(ops.pick(isSigned(left.Type())), f.Type(a), reason, a, b)
	assign, _ := next.(*mir.Assign)
	if assign == nil {
		return false
	}
	binary, _ := assign.Value.(*mir.Binary)
	if binary == nil || binary.Operator != check.Operator || !sameInteger(&binary.Left, left) || !sameInteger(&binary.Right, right) {
		return false
	}
	f.write(f.place(assign.Place), 0, result)
	return true
}

func sameInteger(a, b *mir.Operand) bool {
	if a.Kind == mir.Constant || b.Kind == mir.Constant {
		return a.Kind == b.Kind && integerOf(a.Value).Cmp(integerOf(b.Value)) == 0
	}
	return a.Place.Local == b.Place.Local && a.Place.Static == b.Place.Static &&
		a.Place.Initial == b.Place.Initial && slices.Equal(a.Place.Steps, b.Place.Steps)
}

func (f *function) branchOnCheck(check *mir.Check, passed, failed ssa.Block) {
	if ops, isArithmetic := overflowOps[check.Operator]; check.Kind == mir.Fits && isArithmetic {
		left, right := &check.Arguments[0], &check.Arguments[1]
		f.Branch(f.Binary(ops.pick(isSigned(left.Type())), f.scalar(left), f.scalar(right)), failed, passed)
		return
	}
	passes := f.passes(check)
	if passes == 0 {
		passes = f.Int(ssa.I1, 1)
	}
	f.Branch(passes, passed, failed)
}

func (f *function) panic(failure *typed.Failure) {
	var message []ssa.Value
	if failure.Message != "" {
		message = []ssa.Value{f.addressOf(textEntity(failure.Message)), f.Word(int64(len(failure.Message)))}
	}
	f.MarkCold(f.Block())
	f.emitAux(ssa.OpPanic, ssa.Void, int64(failure.Reason), message...)
}

// passes returns whether a check passes, or zero if it plainly always does.
func (f *function) passes(check *mir.Check) ssa.Value {
	first := &check.Arguments[0]
	switch check.Kind {
	case mir.Holds:
		return f.scalar(first)
	case mir.NonZero:
		value := f.scalar(first)
		if f.Type(value).IsFloat() {
			return f.Binary(ssa.OpFloatNe, value, f.Zero(f.Type(value)))
		}
		return f.Binary(ssa.OpNe, value, f.Zero(f.Type(value)))
	case mir.Within:
		return f.within(first, check.Low, check.High)
	case mir.Below, mir.AtMost:
		return f.inBounds(first, &check.Arguments[1], check.Kind == mir.AtMost)
	default:
		return f.fits(check.Operator, first, &check.Arguments[1])
	}
}

func (f *function) within(operand *mir.Operand, low, high *big.Int) ssa.Value {
	least, greatest := operand.Type().Stored().Limits()
	if low == nil || low.Cmp(least) < 0 {
		low = least
	}
	if high == nil || high.Cmp(greatest) > 0 {
		high = greatest
	}
	switch {
	case low.Cmp(high) > 0:
		return f.Int(ssa.I1, 0)
	case low.Cmp(least) == 0 && high.Cmp(greatest) == 0:
		return 0
	}
	value := f.integer(operand)
	t, atMost := f.Type(value), lessEqualOps.pick(isSigned(operand.Type()))
	switch {
	case low.Cmp(least) == 0:
		return f.Binary(atMost, value, f.BigInt(t, high))
	case high.Cmp(greatest) == 0:
		return f.Binary(atMost, f.BigInt(t, low), value)
	case low.Sign() != 0:
		value = f.emit(ssa.OpSub, t, value, f.BigInt(t, low))
	}
	return f.Binary(ssa.OpLessEqU, value, f.BigInt(t, new(big.Int).Sub(high, low)))
}

// inBounds compares without sign, in the wider of the two types. A negative index then looks
// greater than any length, for no object fills half the address space.
func (f *function) inBounds(index, limit *mir.Operand, inclusive bool) ssa.Value {
	signed := isSigned(index.Type())
	if limit.Kind == mir.Constant && integerOf(limit.Value).BitLen() >= int(8*f.wordBytes) {
		high := new(big.Int).Set(limit.Value.Integer)
		if !inclusive {
			high.Sub(high, big.NewInt(1))
		}
		return f.within(index, new(big.Int), high)
	}
	a, b := f.integer(index), f.scalar(limit)
	t := max(f.Type(a), f.Type(b))
	a, b = f.Resize(t, a, signed), f.Resize(t, b, false)
	if !inclusive {
		return f.Binary(ssa.OpLessU, a, b)
	}
	passes := f.Binary(ssa.OpLessEqU, a, b)
	if signed && t == f.word && limit.Kind != mir.Constant {
		// This limit may be the end of a range, which can be any uint.
		passes = f.Binary(ssa.OpAnd, passes, f.Binary(ssa.OpLessEqS, f.Zero(t), a))
	}
	return passes
}

// fits handles the operators that have no checked instruction.
func (f *function) fits(operator ast.Operator, left, right *mir.Operand) ssa.Value {
	if !isSigned(left.Type()) {
		return 0
	}
	if operator == ast.ShiftLeft {
		a := f.scalar(left)
		t := f.Type(a)
		count := f.Resize(t, f.scalar(right), false)
		return f.Binary(ssa.OpEq, f.emit(ssa.OpShrS, t, f.emit(ssa.OpShl, t, a, count), count), a)
	}
	if right.Kind == mir.Constant && integerOf(right.Value).Cmp(big.NewInt(-1)) != 0 {
		return 0
	}
	a, b := f.scalar(left), f.scalar(right)
	t := f.Type(a)
	least, _ := left.Type().Stored().Limits()
	return f.Binary(ssa.OpOr,
		f.Binary(ssa.OpNe, b, f.Int(t, -1)), f.Binary(ssa.OpNe, a, f.BigInt(t, least)))
}
