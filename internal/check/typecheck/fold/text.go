package fold

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Spell shows a constant in a message.
func Spell(value *typed.Value, t *types.Type) string {
	switch {
	case value.Integer != nil:
		return value.Integer.String()
	case value.Decimal != nil:
		return spellDecimal(value.Decimal)
	case t.Is(types.String):
		return strconv.Quote(value.Text)
	}
	return strings.Replace(strings.TrimPrefix(strconv.FormatFloat(value.Float, 'g', -1, t.Carrier().Bits), "+"), "Inf", "Infinity", 1)
}

// Key is the same text for constants that are `==`.
func Key(value *typed.Value, t *types.Type) string {
	switch d := value.Decimal; {
	case d != nil:
		value = fitDecimal(d.Coefficient, int64(d.Scale), t.Carrier(), math.MinInt32)
	case t.Is(types.Float) && value.Float == 0:
		return "0"
	}
	return Spell(value, t)
}

// spellDecimal gives the default text.
func spellDecimal(d *typed.Decimal) string {
	digits, negative := strings.CutPrefix(d.Coefficient.String(), "-")
	fraction, suffix := int(d.Scale), ""
	if exponent := int64(len(digits)) - 1 - int64(d.Scale); d.Scale < 0 || exponent < -6 {
		fraction, suffix = len(digits)-1, "E"
		if exponent >= 0 {
			suffix = "E+"
		}
		suffix += strconv.FormatInt(exponent, 10)
	}
	digits = strings.Repeat("0", max(0, fraction+1-len(digits))) + digits
	if fraction > 0 {
		digits = digits[:len(digits)-fraction] + "." + digits[len(digits)-fraction:]
	}
	if negative {
		digits = "-" + digits
	}
	return digits + suffix
}

// Abbreviate shows an integer in a message, unless it is too long for one.
func Abbreviate(value *big.Int) string {
	if value.BitLen() > 300 {
		return "this number"
	}
	return value.String()
}
