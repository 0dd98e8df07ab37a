package source

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsWordRune reports whether a scalar can be a part of a name.
func IsWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// FindWord returns the offset at which a text first has a name as a whole word, or -1.
func FindWord(text, word string) int {
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		at += from
		from = at + len(word)
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		if after, _ := utf8.DecodeRuneInString(text[from:]); !IsWordRune(before) && !IsWordRune(after) {
			return at
		}
	}
	return -1
}
