package asm

import (
	"strconv"

	"github.com/secc-lang/secc/obj"
)

// Names gives a listing the names of symbols. Without Symbol they are numbered, as labels are.
type Names struct {
	Symbol func(obj.SymbolIndex) string
}

// AppendSymbol appends the name of a symbol.
func (n Names) AppendSymbol(text []byte, symbol obj.SymbolIndex) []byte {
	if n.Symbol != nil {
		return append(text, n.Symbol(symbol)...)
	}
	return strconv.AppendInt(append(text, "symbol"...), int64(symbol), 10)
}

// AppendLabel appends the name of a label: `.L` and its number.
func (Names) AppendLabel(text []byte, label Label) []byte {
	return strconv.AppendInt(append(text, ".L"...), int64(label), 10)
}

// AppendInteger appends an integer as listings show it: in decimal if it is small, else in hexadecimal.
func AppendInteger(text []byte, value int64) []byte {
	const small = 4096
	switch {
	case value >= -small && value <= small:
		return strconv.AppendInt(text, value, 10)
	case value < 0:
		return strconv.AppendUint(append(text, "-0x"...), -uint64(value), 16)
	}
	return strconv.AppendInt(append(text, "0x"...), value, 16)
}
