package jvm

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/jvm/classfile"
	"github.com/secc-lang/secc/codegen/internal/portable"
	"github.com/secc-lang/secc/ssa"
)

// spellings holds what follows the arguments of an operation: instructions, and calls of the static
// methods of java.lang. `$p`, `$T` and `$C` are the prefix, the descriptor and the class of the first
// argument, `$r` is the prefix of the result, and `$i` makes an int of the last argument.
var spellings = [ssa.OpCount]string{
	ssa.OpAdd: "$padd", ssa.OpSub: "$psub", ssa.OpMul: "$pmul", ssa.OpNeg: "$pneg", ssa.OpAnd: "$pand", ssa.OpOr: "$por", ssa.OpXor: "$pxor",
	ssa.OpShl: "$i $pshl", ssa.OpShrS: "$i $pshr", ssa.OpShrU: "$i $pushr",
	ssa.OpDivS: "$pdiv", ssa.OpRemS: "$prem", ssa.OpDivU: "$C.divideUnsigned($T$T)$T", ssa.OpRemU: "$C.remainderUnsigned($T$T)$T",
	ssa.OpRotateLeft: "$i $C.rotateLeft($TI)$T", ssa.OpRotateRight: "$i $C.rotateRight($TI)$T",
	ssa.OpLeadingZeros: "$C.numberOfLeadingZeros($T)I i2$r", ssa.OpTrailingZeros: "$C.numberOfTrailingZeros($T)I i2$r",
	ssa.OpCountOnes: "$C.bitCount($T)I i2$r", ssa.OpSwapBytes: "$C.reverseBytes($T)$T", ssa.OpReverseBits: "$C.reverse($T)$T",
	ssa.OpMulHighS:    "Math.multiplyHigh(JJ)J",
	ssa.OpAddCheckedS: "Math.addExact($T$T)$T", ssa.OpSubCheckedS: "Math.subtractExact($T$T)$T", ssa.OpMulCheckedS: "Math.multiplyExact($T$T)$T",

	ssa.OpFloatAdd: "$padd", ssa.OpFloatSub: "$psub", ssa.OpFloatMul: "$pmul", ssa.OpFloatDiv: "$pdiv", ssa.OpFloatNeg: "$pneg",
	ssa.OpFloatAbs: "Math.abs($T)$T", ssa.OpFloatSqrt: "$p2d Math.sqrt(D)D d2$p",
	ssa.OpTruncate: "$p2$r", ssa.OpIntToFloatS: "$p2$r", ssa.OpFloatToIntS: "$p2$r", ssa.OpFloatToFloat: "$p2$r", ssa.OpPtrAdd: "ladd",
}

// conversions has what depends on the type of the argument.
var conversions = map[ssa.Op][ssa.Tuple]string{
	ssa.OpZeroExtend: {ssa.I1: "i2$r", ssa.I8: "i2b Byte.toUnsignedInt(B)I i2$r", ssa.I16: "i2c i2$r", ssa.I32: "Integer.toUnsignedLong(I)J"},
	ssa.OpSignExtend: {ssa.I8: "i2b i2$r", ssa.I16: "i2s i2$r", ssa.I32: "i2l"},
	ssa.OpNot:        {ssa.I1: "iconst_1 ixor", ssa.I32: "iconst_m1 ixor", ssa.I64: "iconst_m1 i2l lxor"},
	ssa.OpBitcast: {
		ssa.I32: "Float.intBitsToFloat(I)F", ssa.I64: "Double.longBitsToDouble(J)D",
		ssa.F32: "Float.floatToRawIntBits(F)I", ssa.F64: "Double.doubleToRawLongBits(D)J",
	},
}

func (b *body) spell(e *portable.Expression, spelling string) {
	k := kinds[e.Args[0].Type]
	replacer := strings.NewReplacer("$p", k.prefix, "$T", k.descriptor, "$C", k.class, "$r", kinds[e.Type].prefix, "$i", k.prefix+"2i")
	for word := range strings.FieldsSeq(replacer.Replace(spelling)) {
		if class, method, isCall := strings.Cut(word, "."); isCall {
			at := strings.IndexByte(method, '(')
			b.Use("invokestatic", classfile.Member{Class: "java/lang/" + class, Name: method[:at], Descriptor: method[at:]})
		} else if len(word) != 3 || word[1] != '2' || word[0] != word[2] { // no type converts to itself
			b.Do(word)
		}
	}
}

func (b *body) arguments(e *portable.Expression) {
	for _, arg := range e.Args {
		b.expression(arg)
	}
	b.flushStore()
	b.at(e.Pos)
}

func (b *body) machine(name, descriptor string) {
	b.Use("invokestatic", classfile.Member{Class: machineClass, Name: name, Descriptor: descriptor})
}

func (b *body) expression(e *portable.Expression) {
	switch {
	case e.Op == portable.OpLocal:
		b.load(portable.Local(e.Aux))
	case e.Op == ssa.OpCheck:
		b.jumpIf(e.Args[0], false, b.fail(e))
	case e.Op.IsComparison():
		isFalse, done := b.newLabel(), b.newLabel()
		b.compare(e, false, isFalse)
		b.Int(1)
		b.Jump("goto", done)
		b.Mark(isFalse)
		b.Int(0)
		b.Mark(done)
	case e.Op == ssa.OpLoad || e.Op == ssa.OpStore:
		b.access(e)
	default:
		b.arguments(e)
		b.operation(e)
	}
}

func (b *body) operation(e *portable.Expression) {
	switch e.Op {
	case ssa.OpConst, ssa.OpUndefined:
		b.constant(e.Type, e.Aux)
	case ssa.OpSymbolAddress:
		b.Long(b.address(ssa.Symbol(e.Aux)))
	case ssa.OpSlotAddress:
		b.Local("lload", b.frame)
		if b.slots[e.Aux] != 0 || !b.IsTidy {
			b.Long(b.slots[e.Aux])
			b.Do("ladd")
		}
	case ssa.OpStackAlloc:
		b.reserve(e.Aux, 16)
	case ssa.OpSelect:
		t := kinds[e.Type].descriptor
		b.machine("select", "(I"+t+t+")"+t)
	case ssa.OpCopyBytes, ssa.OpMoveBytes:
		b.machine("move", "(JJJ)V")
	case ssa.OpFillBytes:
		b.machine("fill", "(JIJ)V")
	case ssa.OpCallIndirect:
		b.Use("invokestatic", b.dispatcher(b.Signature(b.f, e)))
	case ssa.OpCall:
		callee, isDefined := b.methods[ssa.Symbol(e.Aux)]
		if !isDefined {
			callee = b.hostCall(ssa.Symbol(e.Aux))
		}
		b.Use("invokestatic", callee)
	default:
		b.arithmetic(e)
	}
}

func (b *body) arithmetic(e *portable.Expression) {
	switch from := e.Args[0].Type; {
	case e.Op == ssa.OpBitcast && (from == ssa.Ptr || e.Type == ssa.Ptr):
	case e.Op.HasReason():
		start, end := b.newLabel(), b.newLabel()
		b.Mark(start)
		b.spell(e, spellings[e.Op])
		b.Mark(end)
		b.Catch(start, end, b.fail(e), "java/lang/ArithmeticException")
	case spellings[e.Op] != "":
		b.spell(e, spellings[e.Op])
	case conversions[e.Op][from] != "":
		b.spell(e, conversions[e.Op][from])
	default:
		b.err = fmt.Errorf("there is no spelling on the JVM for %s", e.Op)
	}
}

func (b *body) constant(t ssa.Type, bits int64) {
	switch kinds[t].prefix {
	case "i":
		b.Int(int32(bits))
	case "l":
		b.Long(bits)
	case "f":
		b.Float(uint32(bits))
	default:
		b.Double(uint64(bits))
	}
}

func (b *body) access(e *portable.Expression) {
	offset := int32(e.Aux)
	b.expression(e.Args[0])
	if int64(offset) != e.Aux || offset < -firstAddress {
		b.Long(e.Aux)
		b.Do("ladd")
		offset = 0
	}
	b.arguments(&portable.Expression{Pos: e.Pos, Args: e.Args[1:]})
	b.Int(offset)
	if k := kinds[e.Type]; e.Op == ssa.OpLoad {
		b.machine("load"+k.accessor, "(JI)"+k.descriptor)
	} else {
		k = kinds[e.Args[1].Type]
		b.machine("store"+k.accessor, "(J"+k.descriptor+"I)V")
	}
}

// jumpIf goes to a label if a condition has a truth. The peephole pass jumps on a comparison itself, not on its value.
func (b *body) jumpIf(condition *portable.Expression, truth bool, to classfile.Label) {
	switch {
	case b.IsTidy && condition.Op == ssa.OpNot:
		b.jumpIf(condition.Args[0], !truth, to)
	case b.IsTidy && condition.Op.IsComparison():
		b.compare(condition, truth, to)
	default:
		b.expression(condition)
		b.Jump(relations[ssa.OpNe].jump("if", truth), to)
	}
}

// relation is the endings of the jumps for a comparison, and for its opposite.
type relation struct{ holds, fails string }

func (r relation) jump(prefix string, truth bool) string {
	if truth {
		return prefix + r.holds
	}
	return prefix + r.fails
}

var relations = map[ssa.Op]relation{
	ssa.OpEq: {"eq", "ne"}, ssa.OpNe: {"ne", "eq"}, ssa.OpFloatEq: {"eq", "ne"}, ssa.OpFloatNe: {"ne", "eq"},
	ssa.OpLessS: {"lt", "ge"}, ssa.OpLessU: {"lt", "ge"}, ssa.OpFloatLess: {"lt", "ge"},
	ssa.OpLessEqS: {"le", "gt"}, ssa.OpLessEqU: {"le", "gt"}, ssa.OpFloatLessEq: {"le", "gt"},
}

func (b *body) compare(e *portable.Expression, truth bool, to classfile.Label) {
	b.arguments(e)
	prefix := "if"
	switch t := e.Args[0].Type; {
	case t.IsFloat():
		b.spell(e, "$pcmpg") // a NaN counts as greater
	case e.Op == ssa.OpLessU || e.Op == ssa.OpLessEqU:
		b.spell(e, "$C.compareUnsigned($T$T)I")
	case kinds[t].words == 2:
		b.Do("lcmp")
	default:
		prefix = "if_icmp"
	}
	b.Jump(relations[e.Op].jump(prefix, truth), to)
}
