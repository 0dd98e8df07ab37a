// Package formats judges literal formats by the rules that the library applies at run time,
// in `core/numberformat.sec` and `fmt/format.sec`.
package formats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/types"
)

// Class is a set of the kinds of value that a field can write.
type Class uint8

// The classes. Whatever is no number counts as Text.
const (
	Text Class = 1 << iota
	Integer
	Fraction
	Any = Text | Integer | Fraction
)

// Value is an argument that a format is to write.
type Value struct {
	Type  *types.Type
	Class Class
}

const (
	maxPrecision = 99
	maxWidth     = 65535
)

// CheckNumber says what is wrong with the format of the `ToString` of a number.
func CheckNumber(format string, isInteger bool) error {
	if format == "" {
		return errors.New("the format is empty")
	}
	letter, size := utf8.DecodeRuneInString(format)
	switch {
	case !strings.ContainsRune("RGFNEDXxBO", letter):
		return fmt.Errorf("%q is not the letter of a format", letter)
	case !isInteger && strings.ContainsRune("DXxBO", letter):
		return fmt.Errorf("the format `%c` is only for integers", letter)
	}
	rest := reader(format[size:])
	if count, _ := rest.number(); count > maxPrecision || rest != "" {
		return fmt.Errorf("only a count from 0 to %d may follow the letter of a format", maxPrecision)
	}
	return nil
}

// Check says what is wrong with a format of `fmt` for some values.
func Check(format string, values []Value) error {
	automatic, indexed, used := 0, false, make([]bool, len(values))
	for {
		start := strings.IndexAny(format, "{}")
		if start < 0 {
			break
		}
		brace := format[start : start+1]
		format = format[start+1:]
		if strings.HasPrefix(format, brace) {
			format = format[1:]
			continue
		}
		field, rest, closed := strings.Cut(format, "}")
		if brace == "}" || !closed {
			return fmt.Errorf("the format has a lone `%s`; write `%[1]s%[1]s` for the brace itself", brace)
		}
		format = rest
		text := reader(field)
		index, hasIndex := text.number()
		indexed = indexed || hasIndex
		if !hasIndex {
			index = automatic
			automatic++
		}
		suited, wellFormed := text.spec()
		switch {
		case !wellFormed:
			return fmt.Errorf("the field %s is malformed", strconv.Quote("{"+field+"}"))
		case indexed && automatic > 0:
			return errors.New("the format mixes fields that have an index with fields that have none")
		case index >= len(values):
			return fmt.Errorf("there is no value for the field `{%s}`", field)
		case suited&values[index].Class == 0:
			return fmt.Errorf("the field `{%s}` does not suit `%s`", field, values[index].Type)
		}
		used[index] = true
	}
	if unused := slices.Index(used, false); unused >= 0 {
		return fmt.Errorf("the format has no field for the value at index %d", unused)
	}
	return nil
}

// reader is the part of a format that is still to be read.
type reader string

func (r *reader) accept(anyOf string) bool {
	if *r == "" || strings.IndexByte(anyOf, (*r)[0]) < 0 {
		return false
	}
	*r = (*r)[1:]
	return true
}

// number reads any digits. One that is too large for every purpose stays so.
func (r *reader) number() (value int, present bool) {
	for digits := *r; r.accept("0123456789"); digits = *r {
		value, present = min(value, 1_000_000)*10+int(digits[0]-'0'), true
	}
	return value, present
}

// spec reads all that follows a field's index, and gives the values that it suits.
func (r *reader) spec() (suited Class, wellFormed bool) {
	suited = Any
	if !r.accept(":") {
		return suited, *r == ""
	}
	fill, size := utf8.DecodeRuneInString(string(*r))
	if rest := (*r)[size:]; fill != '{' && rest.accept("<^>") {
		*r = rest
	} else {
		r.accept("<^>")
	}
	narrow := func(anyOf string, to Class) bool {
		found := r.accept(anyOf)
		if found {
			suited &= to
		}
		return found
	}
	narrow("+ ", Integer|Fraction)
	narrow("#", Integer)
	narrow("0", Integer|Fraction)
	width, _ := r.number()
	if narrow(".", Fraction) {
		if precision, present := r.number(); !present || precision > maxPrecision {
			return 0, false
		}
	}
	if !narrow("dxXbo", Integer) {
		narrow("fe", Fraction)
	}
	return suited, *r == "" && width <= maxWidth
}
