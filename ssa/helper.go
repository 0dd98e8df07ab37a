package ssa

// Helper is a function that the run time supplies and back ends call by this symbol name.
// Helpers use the Internal convention.
type Helper string

// The helpers. Each signature follows its name.
const (
	HelperPanic        Helper = "secc.panic"         // (reason i32, file ptr, line i32, column i32); file ends in NUL
	HelperPanicMessage Helper = "secc.panic_message" // the same, then (message ptr, length word)
	HelperPanicCode    Helper = "secc.panic_code"    // (code i32), in place of both where the plan has panic codes
	HelperAllocate     Helper = "secc.allocate"      // (size word) ptr
	HelperFree         Helper = "secc.free"          // (block ptr, size word)
	HelperCount        Helper = "secc.count"         // (site ptr), in a program that counts its calls and loops
	HelperMoveBytes    Helper = "secc.move_bytes"    // (to ptr, from ptr, size word)
	HelperFillBytes    Helper = "secc.fill_bytes"    // (to ptr, value i8, size word)

	HelperDivS32 Helper = "secc.div_s32" // the divisions take and give their integer type
	HelperDivU32 Helper = "secc.div_u32"
	HelperRemS32 Helper = "secc.rem_s32"
	HelperRemU32 Helper = "secc.rem_u32"
	HelperDivS64 Helper = "secc.div_s64"
	HelperDivU64 Helper = "secc.div_u64"
	HelperRemS64 Helper = "secc.rem_s64"
	HelperRemU64 Helper = "secc.rem_u64"

	HelperS64ToF32 Helper = "secc.s64_to_f32" // the conversions take one type and give the other
	HelperU64ToF32 Helper = "secc.u64_to_f32"
	HelperS64ToF64 Helper = "secc.s64_to_f64"
	HelperU64ToF64 Helper = "secc.u64_to_f64"
	HelperF64ToS64 Helper = "secc.f64_to_s64"
	HelperF64ToU64 Helper = "secc.f64_to_u64"

	HelperMul32 Helper = "secc.mul_32" // the low half of the product

	// Software floats take and give the bits of a float, as an integer of its width.
	HelperSoftAdd32      Helper = "secc.soft_add_32"
	HelperSoftAdd64      Helper = "secc.soft_add_64"
	HelperSoftMul32      Helper = "secc.soft_mul_32"
	HelperSoftMul64      Helper = "secc.soft_mul_64"
	HelperSoftDiv32      Helper = "secc.soft_div_32"
	HelperSoftDiv64      Helper = "secc.soft_div_64"
	HelperSoftSqrt32     Helper = "secc.soft_sqrt_32"
	HelperSoftSqrt64     Helper = "secc.soft_sqrt_64"
	HelperSoftCompare32  Helper = "secc.soft_compare_32" // gives an i32: -1 for less, 0 for equal, else 1
	HelperSoftCompare64  Helper = "secc.soft_compare_64"
	HelperSoftFromS32    Helper = "secc.soft_from_s_32" // these four take an i64
	HelperSoftFromS64    Helper = "secc.soft_from_s_64"
	HelperSoftFromU32    Helper = "secc.soft_from_u_32"
	HelperSoftFromU64    Helper = "secc.soft_from_u_64"
	HelperSoftTruncate32 Helper = "secc.soft_truncate_32" // gives an i64, which is right if it fits with either signedness
	HelperSoftTruncate64 Helper = "secc.soft_truncate_64"
	HelperSoftWiden      Helper = "secc.soft_widen"
	HelperSoftNarrow     Helper = "secc.soft_narrow"
)

// Signature returns the helper's type on a machine with the given word. For any other name, that has no parameters.
func (h Helper) Signature(word Type) Signature {
	switch h {
	case HelperPanic:
		return Signature{Params: plainParams(I32, Ptr, I32, I32), NoReturn: true}
	case HelperPanicMessage:
		return Signature{Params: plainParams(I32, Ptr, I32, I32, Ptr, word), NoReturn: true}
	case HelperPanicCode:
		return Signature{Params: plainParams(I32), NoReturn: true}
	case HelperAllocate:
		return giving(Ptr, word)
	case HelperFree:
		return Signature{Params: plainParams(Ptr, word)}
	case HelperCount:
		return Signature{Params: plainParams(Ptr)}
	case HelperMoveBytes:
		return Signature{Params: plainParams(Ptr, Ptr, word)}
	case HelperFillBytes:
		return Signature{Params: plainParams(Ptr, I8, word)}
	case HelperDivS32, HelperDivU32, HelperRemS32, HelperRemU32, HelperMul32,
		HelperSoftAdd32, HelperSoftMul32, HelperSoftDiv32, HelperSoftCompare32:
		return giving(I32, I32, I32)
	case HelperDivS64, HelperDivU64, HelperRemS64, HelperRemU64, HelperSoftAdd64, HelperSoftMul64, HelperSoftDiv64:
		return giving(I64, I64, I64)
	case HelperS64ToF32, HelperU64ToF32:
		return giving(F32, I64)
	case HelperS64ToF64, HelperU64ToF64:
		return giving(F64, I64)
	case HelperF64ToS64, HelperF64ToU64:
		return giving(I64, F64)
	case HelperSoftCompare64:
		return giving(I32, I64, I64)
	case HelperSoftSqrt32:
		return giving(I32, I32)
	case HelperSoftSqrt64, HelperSoftFromS64, HelperSoftFromU64, HelperSoftTruncate64:
		return giving(I64, I64)
	case HelperSoftFromS32, HelperSoftFromU32, HelperSoftNarrow:
		return giving(I32, I64)
	case HelperSoftTruncate32, HelperSoftWiden:
		return giving(I64, I32)
	}
	return Signature{}
}

func giving(result Type, params ...Type) Signature {
	return Signature{Params: plainParams(params...), Results: []Type{result}}
}

func plainParams(types ...Type) []Param {
	params := make([]Param, len(types))
	for i, t := range types {
		params[i].Type = t
	}
	return params
}
