package config

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Unsigned returns a non-negative integer, or a string that holds one in decimal or after `0x`,
// which is how a number beyond TOML's 63 bits is written.
func (v *Value) Unsigned() (uint64, bool) {
	if v == nil {
		return 0, false
	}
	if v.kind == Integer && v.integer >= 0 {
		return uint64(v.integer), true
	}
	if number, rest, ok := leadingNumber(v.text); v.kind == String && ok && rest == "" {
		return number, true
	}
	v.Expected("a decimal or `0x` number from 0 to 2^64-1")
	return 0, false
}

// Size returns a number of bytes, such as 65536, "0x10000", "64K" or "64 KiB".
func (v *Value) Size() (uint64, bool) {
	const wanted = `a size in bytes, such as 4096, "0x1000" or "4KiB"`
	if v == nil {
		return 0, false
	}
	if v.kind == Integer && v.integer >= 0 {
		return uint64(v.integer), true
	}
	number, unit, ok := leadingNumber(v.text)
	if v.kind != String || !ok {
		v.Expected(wanted)
		return 0, false
	}
	if unit == "" || unit == "B" {
		return number, true
	}
	prefix, suffix := strings.ToUpper(unit[:1]), unit[1:]
	power := strings.Index("KMG", prefix) + 1
	switch {
	case power == 0:
		v.Expected(wanted).Helpf("the units are B, K or KiB, M or MiB, and G or GiB")
	case bits.LeadingZeros64(number) < 10*power:
		v.Expected("a size below 2^64 bytes")
	case unit == prefix || unit == prefix+"iB":
		return number << (10 * power), true
	case strings.EqualFold(suffix, "B"):
		v.Errorf("`%s` is %s, whose unit is ambiguous: write `%d%siB` or `%d%s`",
			v.Path(), v.Shown(), number, prefix, number, strings.Repeat("000", power))
	default:
		v.Expected(wanted).Helpf("did you mean `%d%siB`?", number, prefix)
	}
	return 0, false
}

// leadingNumber splits text into an unsigned number and what follows it.
func leadingNumber(text string) (number uint64, rest string, ok bool) {
	text = strings.TrimSpace(text)
	base, digits := 10, "0123456789_"
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") {
		text, base, digits = text[2:], 16, "0123456789_abcdefABCDEF"
	}
	rest = strings.TrimLeft(text, digits)
	number, err := strconv.ParseUint(strings.ReplaceAll(text[:len(text)-len(rest)], "_", ""), base, 64)
	return number, strings.TrimSpace(rest), err == nil
}

// FormatSize writes a number of bytes in the largest unit that divides it, in a form that Size reads.
func FormatSize(bytes uint64) string {
	units := []string{"B", "KiB", "MiB", "GiB"}
	for bytes != 0 && bytes%1024 == 0 && len(units) > 1 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%d%s", bytes, units[0])
}
