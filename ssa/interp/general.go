package interp

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

// This file has the operations on integers of any width, in terms of their exact values. It serves
// i128, i256 and pairs.

// generalCost is the steps that such an operation counts for, as it takes that much longer.
const generalCost = 32

func lowBits(count int) *big.Int {
	n := new(big.Int).Lsh(big.NewInt(1), uint(count))
	return n.Sub(n, big.NewInt(1))
}

func asSigned(n *big.Int, width int) *big.Int {
	if n.Bit(width-1) == 0 {
		return n
	}
	return new(big.Int).Or(n, new(big.Int).Not(lowBits(width)))
}

func (t *thread) general(f *function, s *step, r []register) *Error {
	source := f.source
	var types []ssa.Type
	for _, arg := range source.Args(s.source) {
		types = append(types, source.Instrs[arg].Type)
	}
	results, err := evaluate(source, &source.Instrs[s.source], unflatten(t.gather(f, s, r), types))
	copy(r[s.to:], flatten(t.passed[:0], results))
	t.fuel -= generalCost
	return err
}

func evaluate(f *ssa.Func, instr *ssa.Instr, args []Value) ([]Value, *Error) {
	result := Value{Type: instr.Type}
	switch op := instr.Op; {
	case op == ssa.OpUndefined:
	case op == ssa.OpConst:
		result = Int(instr.Type, instr.Aux)
	case op == ssa.OpWideConst:
		result.Bits = f.WideConstants[instr.Aux]
	case op == ssa.OpSelect:
		result = args[2-args[0].Bits[0]]
	case op == ssa.OpFloatFromPair:
		result.Bits[0] = args[0].Bits[0] | args[1].Bits[0]<<32
	case op == ssa.OpFloatToPair:
		return halves(ssa.I32, args[0].BigInt(false)), nil
	case op >= ssa.OpAddPair:
		return evaluatePair(instr, args)
	case op >= ssa.OpTruncate:
		result = convertGeneral(op, instr.Type, args[0])
	default:
		n, err := evaluateInteger(op, instr.Aux, args[0].Type.Bits(), args[0].BigInt(false), args[len(args)-1].BigInt(false))
		if err != nil {
			return nil, err
		}
		result = BigInt(instr.Type, n)
	}
	return []Value{result}, nil
}

func halves(t ssa.Type, n *big.Int) []Value {
	return []Value{BigInt(t, n), BigInt(t, new(big.Int).Rsh(n, uint(t.Bits())))}
}

// wholeOps gives, for each operation on pairs, the one that it is on the whole numbers.
var wholeOps = [...]ssa.Op{
	ssa.OpAddPair: ssa.OpAdd, ssa.OpAddPairCheckedS: ssa.OpAddCheckedS, ssa.OpAddPairCheckedU: ssa.OpAddCheckedU,
	ssa.OpSubPair: ssa.OpSub, ssa.OpSubPairCheckedS: ssa.OpSubCheckedS, ssa.OpSubPairCheckedU: ssa.OpSubCheckedU,
	ssa.OpLessPairS: ssa.OpLessS, ssa.OpLessPairU: ssa.OpLessU,
}

func evaluatePair(instr *ssa.Instr, args []Value) ([]Value, *Error) {
	half := args[0].Type
	if len(args) == 2 {
		signed := instr.Op == ssa.OpMulWideS
		return halves(half, new(big.Int).Mul(args[0].BigInt(signed), args[1].BigInt(signed))), nil
	}
	join := func(low, high Value) *big.Int {
		n := new(big.Int).Lsh(high.BigInt(false), uint(half.Bits()))
		return n.Or(n, low.BigInt(false))
	}
	n, err := evaluateInteger(wholeOps[instr.Op], instr.Aux, 2*half.Bits(), join(args[0], args[1]), join(args[2], args[3]))
	switch {
	case err != nil:
		return nil, err
	case instr.Type == ssa.I1:
		return []Value{BigInt(ssa.I1, n)}, nil
	}
	return halves(half, n), nil
}

func isSigned(op ssa.Op) bool {
	switch op {
	case ssa.OpMulHighS, ssa.OpDivS, ssa.OpRemS, ssa.OpLessS, ssa.OpLessEqS, ssa.OpAddCheckedS, ssa.OpSubCheckedS,
		ssa.OpMulCheckedS, ssa.OpSignExtend, ssa.OpIntToFloatS, ssa.OpFloatToIntS:
		return true
	}
	return false
}

func inRange(n *big.Int, width int, signed bool) bool {
	rest := new(big.Int).Rsh(n, uint(width)-uint(bit(signed)))
	return rest.Sign() == 0 || signed && rest.Cmp(big.NewInt(-1)) == 0
}

func truth(holds bool) *big.Int { return big.NewInt(int64(bit(holds))) }

// evaluateInteger takes its arguments as unsigned, and leaves the caller to cut the result to the width.
func evaluateInteger(op ssa.Op, reason int64, width int, x, y *big.Int) (*big.Int, *Error) {
	if op >= ssa.OpAddOverflowsS && op <= ssa.OpMulOverflowsU {
		_, err := evaluateInteger(checkedTwin(op), 0, width, x, y)
		return truth(err != nil), nil
	}
	if isSigned(op) {
		x, y = asSigned(x, width), asSigned(y, width)
	}
	n := new(big.Int)
	switch op {
	case ssa.OpAdd, ssa.OpAddCheckedS, ssa.OpAddCheckedU:
		n.Add(x, y)
	case ssa.OpSub, ssa.OpSubCheckedS, ssa.OpSubCheckedU:
		n.Sub(x, y)
	case ssa.OpMul, ssa.OpMulCheckedS, ssa.OpMulCheckedU:
		n.Mul(x, y)
	case ssa.OpMulHighS, ssa.OpMulHighU:
		n.Rsh(n.Mul(x, y), uint(width))
	case ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU:
		if y.Sign() == 0 || !inRange(n.Quo(x, y), width, isSigned(op)) {
			return nil, badDivision()
		}
		if op == ssa.OpRemS || op == ssa.OpRemU {
			n.Rem(x, y)
		}
	case ssa.OpEq, ssa.OpNe:
		n = truth((x.Cmp(y) == 0) == (op == ssa.OpEq))
	case ssa.OpLessS, ssa.OpLessU:
		n = truth(x.Cmp(y) < 0)
	case ssa.OpLessEqS, ssa.OpLessEqU:
		n = truth(x.Cmp(y) <= 0)
	default:
		n = evaluateBits(op, width, x, y)
	}
	if op.MayPanic() && !inRange(n, width, isSigned(op)) {
		return nil, panicked(reason)
	}
	return n, nil
}

func evaluateBits(op ssa.Op, width int, x, y *big.Int) *big.Int {
	n, count := new(big.Int), uint(new(big.Int).Mod(y, big.NewInt(int64(width))).Uint64())
	if op >= ssa.OpShl && op <= ssa.OpShrU && y.Cmp(big.NewInt(int64(width))) >= 0 {
		return n.SetUint64(junk)
	}
	switch op {
	case ssa.OpNeg:
		n.Neg(x)
	case ssa.OpAnd:
		n.And(x, y)
	case ssa.OpOr:
		n.Or(x, y)
	case ssa.OpXor:
		n.Xor(x, y)
	case ssa.OpNot:
		n.Not(x)
	case ssa.OpShl:
		n.Lsh(x, count)
	case ssa.OpShrS:
		n.Rsh(asSigned(x, width), count)
	case ssa.OpShrU:
		n.Rsh(x, count)
	case ssa.OpRotateLeft:
		n.Or(n.Lsh(x, count), new(big.Int).Rsh(x, uint(width)-count))
	case ssa.OpRotateRight:
		n.Or(n.Rsh(x, count), new(big.Int).Lsh(x, uint(width)-count))
	case ssa.OpLeadingZeros:
		n.SetInt64(int64(width - x.BitLen()))
	case ssa.OpTrailingZeros:
		n.SetInt64(int64(n.SetBit(x, width, 1).TrailingZeroBits()))
	case ssa.OpCountOnes:
		ones := 0
		for _, word := range x.Bits() {
			ones += bits.OnesCount(uint(word))
		}
		n.SetInt64(int64(ones))
	case ssa.OpSwapBytes:
		for i := range width {
			n.SetBit(n, i, x.Bit(i^(width-8)))
		}
	case ssa.OpReverseBits:
		for i := range width {
			n.SetBit(n, i, x.Bit(width-1-i))
		}
	}
	return n
}

func convertGeneral(op ssa.Op, to ssa.Type, x Value) Value {
	switch op {
	case ssa.OpIntToFloatS, ssa.OpIntToFloatU:
		exact := new(big.Float).SetInt(x.BigInt(isSigned(op)))
		if to == ssa.F32 {
			rounded, _ := exact.Float32()
			return Float(to, float64(rounded))
		}
		rounded, _ := exact.Float64()
		return Float(to, rounded)
	case ssa.OpFloatToIntS, ssa.OpFloatToIntU:
		whole := math.Trunc(x.Float())
		if !fits(whole, to, isSigned(op)) {
			return Int(to, junk)
		}
		n, _ := big.NewFloat(whole).Int(nil)
		return BigInt(to, n)
	}
	return BigInt(to, x.BigInt(isSigned(op)))
}
