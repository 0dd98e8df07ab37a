package lower

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

var (
	integerOps = [...]bySign{
		ast.Add:        {ssa.OpAdd, ssa.OpAdd},
		ast.Subtract:   {ssa.OpSub, ssa.OpSub},
		ast.Multiply:   {ssa.OpMul, ssa.OpMul},
		ast.Divide:     {ssa.OpDivU, ssa.OpDivS},
		ast.Remainder:  {ssa.OpRemU, ssa.OpRemS},
		ast.ShiftLeft:  {ssa.OpShl, ssa.OpShl},
		ast.ShiftRight: {ssa.OpShrU, ssa.OpShrS},
		ast.BitAnd:     {ssa.OpAnd, ssa.OpAnd},
		ast.BitOr:      {ssa.OpOr, ssa.OpOr},
		ast.BitXor:     {ssa.OpXor, ssa.OpXor},
		ast.Equal:      {ssa.OpEq, ssa.OpEq},
		ast.NotEqual:   {ssa.OpNe, ssa.OpNe},
		ast.Less:       lessOps,
		ast.LessEqual:  lessEqualOps,
	}
	floatOps = [...]ssa.Op{
		ast.Add:       ssa.OpFloatAdd,
		ast.Subtract:  ssa.OpFloatSub,
		ast.Multiply:  ssa.OpFloatMul,
		ast.Divide:    ssa.OpFloatDiv,
		ast.Equal:     ssa.OpFloatEq,
		ast.NotEqual:  ssa.OpFloatNe,
		ast.Less:      ssa.OpFloatLess,
		ast.LessEqual: ssa.OpFloatLessEq,
	}
	// numberIntrinsics are the intrinsics that are one instruction on numbers of one type.
	numberIntrinsics = [...]bySign{
		typed.WrappingAdd:       integerOps[ast.Add],
		typed.WrappingSubtract:  integerOps[ast.Subtract],
		typed.WrappingMultiply:  integerOps[ast.Multiply],
		typed.MultiplyHigh:      {ssa.OpMulHighU, ssa.OpMulHighS},
		typed.Divide:            integerOps[ast.Divide],
		typed.Remainder:         integerOps[ast.Remainder],
		typed.ShiftLeft:         integerOps[ast.ShiftLeft],
		typed.ShiftRight:        integerOps[ast.ShiftRight],
		typed.RotateLeft:        {ssa.OpRotateLeft, ssa.OpRotateLeft},
		typed.RotateRight:       {ssa.OpRotateRight, ssa.OpRotateRight},
		typed.LeadingZeros:      {ssa.OpLeadingZeros, ssa.OpLeadingZeros},
		typed.TrailingZeros:     {ssa.OpTrailingZeros, ssa.OpTrailingZeros},
		typed.CountOnes:         {ssa.OpCountOnes, ssa.OpCountOnes},
		typed.SwapBytes:         {ssa.OpSwapBytes, ssa.OpSwapBytes},
		typed.ReverseBits:       {ssa.OpReverseBits, ssa.OpReverseBits},
		typed.AddOverflows:      overflowOps[ast.Add],
		typed.SubtractOverflows: overflowOps[ast.Subtract],
		typed.MultiplyOverflows: overflowOps[ast.Multiply],
		typed.FloatAbs:          {ssa.OpFloatAbs},
		typed.SquareRoot:        {ssa.OpFloatSqrt},
	}
)

func (f *function) unary(unary *mir.Unary) ssa.Value {
	value := f.scalar(&unary.Operand)
	switch t := f.Type(value); {
	case unary.Operator == ast.Add:
		return value
	case unary.Operator != ast.Subtract:
		return f.emit(ssa.OpNot, t, value)
	case t.IsFloat():
		return f.emit(ssa.OpFloatNeg, t, value)
	default:
		return f.emit(ssa.OpNeg, t, value)
	}
}

func (f *function) binary(binary *mir.Binary) ssa.Value {
	operator, a, b := binary.Operator, f.scalar(&binary.Left), f.scalar(&binary.Right)
	switch operator {
	case ast.Greater:
		operator, a, b = ast.Less, b, a
	case ast.GreaterEqual:
		operator, a, b = ast.LessEqual, b, a
	case ast.ShiftLeft, ast.ShiftRight:
		b = f.Resize(f.Type(a), b, false)
	default:
	}
	t := f.Type(a)
	op := integerOps[operator].pick(isSigned(binary.Left.Type()))
	switch {
	case t.IsFloat():
		op = floatOps[operator]
	case t == ssa.I1 && operator >= ast.Less:
		a, b = f.Resize(ssa.I8, a, false), f.Resize(ssa.I8, b, false)
	}
	return f.arithmetic(op, a, b)
}

func (f *function) numberIntrinsic(intrinsic *mir.Intrinsic, result ssa.Type) ssa.Value {
	arguments := intrinsic.Arguments
	op := numberIntrinsics[intrinsic.Operation].pick(isSigned(arguments[0].Type()))
	a := f.scalar(&arguments[0])
	t := f.Type(a)
	if len(arguments) == 1 {
		if op == ssa.OpSwapBytes && t == ssa.I8 {
			return a
		}
		return f.Resize(result, f.emit(op, t, a), false)
	}
	return f.arithmetic(op, a, f.Resize(t, f.scalar(&arguments[1]), isSigned(arguments[1].Type())))
}

func (f *function) cast(operand *mir.Operand, target *types.Type) ssa.Value {
	value, to := f.scalar(operand), f.scalarType(target)
	signed := isSigned(operand.Type())
	switch from := f.Type(value); {
	case from == to:
		return value
	case from.IsFloat() && to.IsFloat():
		return f.emit(ssa.OpFloatToFloat, to, value)
	case from.IsFloat():
		return f.floatToInteger(to, value, isSigned(target))
	case to.IsFloat():
		return f.integerToFloat(to, f.Resize(max(from, ssa.I8), value, false), signed)
	case to == ssa.Ptr:
		return f.emit(ssa.OpBitcast, to, f.Resize(f.word, value, signed))
	default:
		return f.Resize(to, f.toBits(value), signed)
	}
}
