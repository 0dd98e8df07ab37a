package ssa

// Signature returns the helper's type on a machine with the given word.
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
