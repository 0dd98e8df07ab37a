package lower

import "github.com/secc-lang/secc/ssa"

// Back ends split integers of more than 64 bits into words, but neither divide them nor convert
// them to or from floats. The core library does.

// arithmetic emits an operation on two values of one type.
func (f *function) arithmetic(op ssa.Op, a, b ssa.Value) ssa.Value {
	t := f.Type(a)
	if !isWide(t) || op < ssa.OpDivS || op > ssa.OpRemU {
		return f.Binary(op, a, b)
	}
	names := [...]string{ssa.I128: "_DivideU128", ssa.I256: "_DivideU256"}
	if op == ssa.OpDivS || op == ssa.OpRemS {
		names = [...]string{ssa.I128: "_DivideS128", ssa.I256: "_DivideS256"}
	}
	quotient := f.callCore(names[t], a, b)[0]
	if op == ssa.OpDivS || op == ssa.OpDivU {
		return quotient
	}
	return f.Binary(ssa.OpSub, a, f.Binary(ssa.OpMul, quotient, b))
}

func isWide(t ssa.Type) bool { return t == ssa.I128 || t == ssa.I256 }

func (f *function) integerToFloat(to ssa.Type, value ssa.Value, signed bool) ssa.Value {
	if !isWide(f.Type(value)) {
		return f.Convert(bySign{ssa.OpIntToFloatU, ssa.OpIntToFloatS}.pick(signed), to, value)
	}
	name := "_WideToFloat64"
	if to == ssa.F32 {
		name = "_WideToFloat32"
	}
	return f.callCore(name, f.Resize(ssa.I256, value, signed), f.Bool(signed))[0]
}

func (f *function) floatToInteger(to ssa.Type, value ssa.Value, signed bool) ssa.Value {
	if !isWide(to) {
		return f.Convert(bySign{ssa.OpFloatToIntU, ssa.OpFloatToIntS}.pick(signed), to, value)
	}
	if f.Type(value) == ssa.F32 {
		value = f.Convert(ssa.OpFloatToFloat, ssa.F64, value)
	}
	return f.Resize(to, f.callCore("_FloatToWide", value)[0], false)
}
