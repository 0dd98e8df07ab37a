package c99

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/portable"
	"github.com/secc-lang/secc/ssa"
)

// spellings holds the operations that are one template. `$a`, `$b` and `$c` are the arguments, and
// `$A` to `$C` the same where they need no parentheses. `$n` is the width of the first, `$m` one less,
// and `$t` the type of the result.
var spellings = [ssa.OpCount]string{
	ssa.OpAdd: "$a + $b", ssa.OpSub: "$a - $b", ssa.OpMul: "$a * $b", ssa.OpNeg: "-$a",
	ssa.OpAnd: "$a & $b", ssa.OpOr: "$a | $b", ssa.OpXor: "$a ^ $b", ssa.OpNot: "~$a",
	ssa.OpShl: "$a << ($b & $m)", ssa.OpShrU: "$a >> ($b & $m)", ssa.OpShrS: "($t)((s$n)$a >> ($b & $m))",
	ssa.OpRotateLeft: "sec_rotate_u$n($A, $B)", ssa.OpRotateRight: "sec_rotate_u$n($A, -$b)",
	ssa.OpLeadingZeros: "sec_leading_u$n($A)", ssa.OpTrailingZeros: "sec_trailing_u$n($A)",
	ssa.OpMulHighS: "sec_high_s$n($A, $B)", ssa.OpMulHighU: "sec_high_u$n($A, $B)",
	ssa.OpDivS: "sec_div_s$n($A, $B)", ssa.OpDivU: "sec_div_u$n($A, $B)", ssa.OpRemS: "sec_rem_s$n($A, $B)", ssa.OpRemU: "sec_rem_u$n($A, $B)",

	ssa.OpAddCheckedS: "sec_add_s$n($A, $B, $result)", ssa.OpAddCheckedU: "sec_add_u$n($A, $B, $result)",
	ssa.OpSubCheckedS: "sec_sub_s$n($A, $B, $result)", ssa.OpSubCheckedU: "sec_sub_u$n($A, $B, $result)",
	ssa.OpMulCheckedS: "sec_mul_s$n($A, $B, $result)", ssa.OpMulCheckedU: "sec_mul_u$n($A, $B, $result)",
	ssa.OpAddOverflowsS: "sec_add_s$n($A, $B, &(u$n){0})", ssa.OpAddOverflowsU: "sec_add_u$n($A, $B, &(u$n){0})",
	ssa.OpSubOverflowsS: "sec_sub_s$n($A, $B, &(u$n){0})", ssa.OpSubOverflowsU: "sec_sub_u$n($A, $B, &(u$n){0})",
	ssa.OpMulOverflowsS: "sec_mul_s$n($A, $B, &(u$n){0})", ssa.OpMulOverflowsU: "sec_mul_u$n($A, $B, &(u$n){0})",

	ssa.OpEq: "$a == $b", ssa.OpNe: "$a != $b", ssa.OpLessU: "$a < $b", ssa.OpLessEqU: "$a <= $b",
	ssa.OpLessS: "(s$n)$a < (s$n)$b", ssa.OpLessEqS: "(s$n)$a <= (s$n)$b",
	ssa.OpFloatEq: "$a == $b", ssa.OpFloatNe: "$a != $b", ssa.OpFloatLess: "$a < $b", ssa.OpFloatLessEq: "$a <= $b",
	ssa.OpSelect: "$a ? $b : $c",

	ssa.OpFloatAdd: "$a + $b", ssa.OpFloatSub: "$a - $b", ssa.OpFloatMul: "$a * $b", ssa.OpFloatDiv: "$a / $b",
	ssa.OpFloatNeg: "-$a", ssa.OpFloatAbs: "sec_abs_$t($A)",

	ssa.OpTruncate: "($t)$a", ssa.OpZeroExtend: "($t)$a", ssa.OpSignExtend: "($t)(s$n)$a", ssa.OpFloatToFloat: "($t)$a",
	ssa.OpIntToFloatS: "($t)(s$n)$a", ssa.OpIntToFloatU: "($t)$a",

	ssa.OpPtrAdd: "$a + $b", ssa.OpCopyBytes: "sec_move($A, $B, $C)", ssa.OpMoveBytes: "sec_move($A, $B, $C)", ssa.OpFillBytes: "sec_fill($A, $B, $C)",
}

// template returns the spelling of an operation, where that depends on more than which it is.
func (b *body) template(e *portable.Expression) string {
	switch {
	case e.Op == ssa.OpNot && e.Type == ssa.I1:
		return "!$a"
	case e.Op == ssa.OpFloatSqrt && e.Type == ssa.F32:
		return "sqrtf($A)"
	case e.Op == ssa.OpFloatSqrt:
		return "sqrt($A)"
	case e.Op == ssa.OpSignExtend && e.Type == ssa.I16:
		return "($t)(s32)(s$n)$a" // without the middle cast, tcc 0.9.27 leaves the sign above 16 bits
	case e.Op == ssa.OpFloatToIntS:
		return fmt.Sprintf("sec_cut_s%d($A)", e.Type.Bits())
	case e.Op == ssa.OpBitcast && (e.Type.IsFloat() || e.Args[0].Type.IsFloat()):
		return "sec_as_$t($A)"
	case e.Op == ssa.OpBitcast:
		return "($t)$a"
	case e.Op == ssa.OpLoad && e.Flags&ssa.Volatile != 0:
		return "*(volatile $t *)(" + offsetBy("$a", e.Aux) + ")"
	case e.Op == ssa.OpLoad:
		return "sec_load_$t(" + offsetBy("$a", e.Aux) + ")"
	case e.Op == ssa.OpStore && e.Flags&ssa.Volatile != 0:
		return "*(volatile " + typeNames[e.Args[1].Type] + " *)(" + offsetBy("$a", e.Aux) + ") = $B"
	case e.Op == ssa.OpStore:
		return "sec_store_" + typeNames[e.Args[1].Type] + "(" + offsetBy("$a", e.Aux) + ", $B)"
	case e.Op == ssa.OpStackAlloc:
		return fmt.Sprintf("((ptr)SEC_ALLOCA(%d) + 15) & ~(ptr)15", e.Aux+15)
	case b.IsTidy && e.Op >= ssa.OpShl && e.Op <= ssa.OpShrU && e.Args[1].Op == ssa.OpConst:
		return strings.Replace(spellings[e.Op], "($b & $m)", strconv.FormatInt(e.Args[1].Aux&int64(e.Type.Bits()-1), 10), 1)
	}
	return spellings[e.Op]
}

func (b *body) spell(e *portable.Expression) string {
	switch e.Op {
	case portable.OpLocal:
		return b.locals[e.Aux]
	case ssa.OpConst, ssa.OpUndefined:
		return b.constant(e.Type, e.Aux)
	case ssa.OpSymbolAddress:
		return "(ptr)&" + b.name(ssa.Symbol(e.Aux))
	case ssa.OpSlotAddress:
		return "(ptr)" + b.slots[e.Aux]
	case ssa.OpCall, ssa.OpCallIndirect:
		return b.call(e)
	}
	rest := b.template(e)
	if rest == "" {
		b.err = fmt.Errorf("there is no spelling in C for %s", e.Op)
	}
	var text strings.Builder
	for {
		before, after, found := strings.Cut(rest, "$")
		text.WriteString(before)
		if !found {
			return text.String()
		}
		text.WriteString(b.placeholder(e, after[0]))
		rest = after[1:]
	}
}

func (b *body) placeholder(e *portable.Expression, letter byte) string {
	switch letter {
	case 'a', 'b', 'c':
		return b.operand(e.Args[letter-'a'])
	case 'A', 'B', 'C':
		return b.value(e.Args[letter-'A'])
	case 'n':
		return strconv.Itoa(e.Args[0].Type.Bits())
	case 'm':
		return strconv.Itoa(e.Args[0].Type.Bits() - 1)
	case 't':
		return typeNames[e.Type]
	}
	return "$" + string(letter)
}

func (b *body) call(e *portable.Expression) string {
	signature, args := b.Signature(b.f, e), e.Args
	b.checkSignature(signature, e.Pos)
	if signature.StackAlignment != 0 {
		b.refuse(e.Pos, "passes C a struct that is aligned more than the stack is")
	}
	var callee string
	if e.Op == ssa.OpCall {
		callee = b.name(ssa.Symbol(e.Aux))
	} else {
		address := b.operand(args[0])
		if args[0].Op == ssa.OpSymbolAddress { // each call of a variadic function has a type of its own, which gcc would warn of
			address = "(volatile ptr){" + address + "}"
		}
		callee, args = fmt.Sprintf("((%s (*)(%s))%s)", b.resultType(signature), parameters(signature, nil), address), args[1:]
	}
	if count := len(args); count > 1 && signature.Params[count-1].Extra {
		args = args[:count-1]
	}
	return callee + "(" + b.values(args) + ")"
}

// value spells an expression that stands alone. Its cast is one that the peephole pass leaves out:
// the legaliser has done narrow arithmetic in 32 bits, so C's own conversions agree.
func (b *body) value(e *portable.Expression) string {
	if b.IsTidy || len(e.Args) == 0 {
		return b.spell(e)
	}
	return "(" + typeNames[e.Type] + ")(" + b.spell(e) + ")"
}

func (b *body) operand(e *portable.Expression) string {
	text := b.value(e)
	if len(e.Args) == 0 && text[0] != '-' || strings.HasPrefix(text, "sec_") && strings.HasPrefix(b.template(e), "sec_") {
		return text
	}
	return "(" + text + ")"
}

func (b *body) values(args []*portable.Expression) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = b.value(arg)
	}
	return strings.Join(texts, ", ")
}

func (b *body) constant(t ssa.Type, bits int64) string {
	if !t.IsFloat() {
		return b.integer(t, bits)
	}
	number, suffix := math.Float64frombits(uint64(bits)), ""
	if t == ssa.F32 {
		number, suffix = float64(math.Float32frombits(uint32(bits))), "f"
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return fmt.Sprintf("sec_as_%s(%#xu)", typeNames[t], uint64(bits))
	}
	return strconv.FormatFloat(number, 'x', -1, t.Bits()) + suffix
}

func (b *body) integer(t ssa.Type, n int64) string {
	switch bits := b.Module.Bits(t); bits {
	case 64:
		return strconv.FormatUint(uint64(n), 10) + "ull"
	case 32:
		return strconv.FormatUint(uint64(uint32(n)), 10) + "u"
	default:
		return strconv.FormatInt(n&(1<<bits-1), 10)
	}
}
