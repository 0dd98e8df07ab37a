package main

import (
	"strconv"
	"unicode"
)

// caseBias keeps the distance of every case mapping positive.
const caseBias = 1 << 17

// run is a series of runes with the same value, at a stride of 1 or 2.
type run struct{ first, last, stride, value rune }

// runs finds the runes that have a value, and gathers them.
func runs(valueOf func(rune) (rune, bool)) (found []run) {
	for r := rune(0); r <= unicode.MaxRune; r++ {
		value, ok := valueOf(r)
		if !ok {
			continue
		}
		if n := len(found); n > 0 && found[n-1].value == value {
			latest := &found[n-1]
			if gap := r - latest.last; gap == latest.stride || gap == 2 && latest.first == latest.last {
				latest.last, latest.stride = r, gap
				continue
			}
		}
		found = append(found, run{first: r, last: r, stride: 1, value: value})
	}
	return found
}

// digits writes a number in base 64, with '0' for zero.
func digits(number rune, count int) string {
	if number < 0 || number >= 1<<(6*count) {
		panic("a number of the Unicode tables does not fit its digits")
	}
	text := make([]byte, count)
	for i := range text {
		text[count-1-i] = '0' + byte(number>>(6*i)&63)
	}
	return string(text)
}

// runTable writes a function that gives runs in the form that `unicode.sec` reads.
func (s *source) runTable(name string, table []run, hasValues bool) {
	text := ""
	for _, r := range table {
		text += digits(r.first, 4) + digits((r.last-r.first)<<1|(r.stride-1), 3)
		if hasValues {
			text += digits(r.value+caseBias, 3)
		}
	}
	s.line("\nfn %s() string {", name)
	for lead := "return"; text != ""; lead = "    +" {
		size := min(len(text), lineWidth-20)
		s.line("    %s %s", lead, strconv.Quote(text[:size]))
		text = text[size:]
	}
	s.line("}")
}

func unicodeTables() string {
	s := newSource("core",
		"From the Unicode Character Database "+unicode.Version+", by way of Go's package unicode.",
		"The data is copyright Unicode, Inc., and used under the Unicode License: https://www.unicode.org/license.txt",
		"The tables stand in bodies, which a build does not parse unless it needs them.")
	for _, category := range []struct {
		name  string
		table *unicode.RangeTable
	}{
		{"_Letters", unicode.L}, {"_LowerLetters", unicode.Ll}, {"_UpperLetters", unicode.Lu}, {"_TitleLetters", unicode.Lt},
		{"_UnicodeDigits", unicode.Nd}, {"_Numbers", unicode.N}, {"_Punctuation", unicode.P}, {"_Symbols", unicode.S},
		{"_CombiningMarks", unicode.M},
	} {
		s.runTable(category.name, runs(func(r rune) (rune, bool) { return 0, unicode.Is(category.table, r) }), false)
	}
	// A mapping is stored where it differs from what the lookup falls back on.
	same := func(r rune) rune { return r }
	for _, mapping := range []struct {
		name          string
		to, otherwise func(rune) rune
	}{
		{"_LowerCases", unicode.ToLower, same}, {"_UpperCases", unicode.ToUpper, same}, {"_TitleCases", unicode.ToTitle, unicode.ToUpper},
	} {
		s.runTable(mapping.name, runs(func(r rune) (rune, bool) {
			mapped := mapping.to(r)
			return mapped - r, mapped != mapping.otherwise(r)
		}), true)
	}
	return s.text()
}
