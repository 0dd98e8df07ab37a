package ssa

import (
	"encoding/binary"
	"math/big"
)

// IntegerConstant returns the OpConst or OpWideConst for n, cut to the width of the integer type t.
// The instruction is not yet added to the function.
func (f *Func) IntegerConstant(t Type, n *big.Int) Instr {
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()))
	unsigned := new(big.Int).Mod(n, modulus)
	signed := unsigned
	if t != I1 && unsigned.Bit(t.Bits()-1) == 1 {
		signed = new(big.Int).Sub(unsigned, modulus)
	}
	if signed.IsInt64() {
		return Instr{Op: OpConst, Type: t, Aux: signed.Int64()}
	}
	var bytes [32]byte
	unsigned.FillBytes(bytes[:])
	var words [4]uint64
	for i := range words {
		words[i] = binary.BigEndian.Uint64(bytes[24-8*i:])
	}
	f.WideConstants = append(f.WideConstants, words)
	return Instr{Op: OpWideConst, Type: t, Aux: int64(len(f.WideConstants) - 1)}
}

// wideInteger returns the number whose 64-bit digits are words, least significant first.
func wideInteger(words [4]uint64) *big.Int {
	var bytes [32]byte
	for i, word := range words {
		binary.BigEndian.PutUint64(bytes[24-8*i:], word)
	}
	return new(big.Int).SetBytes(bytes[:])
}
