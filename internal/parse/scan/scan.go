package scan

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/secc-lang/secc/internal/diag"
)

// Fault is a lexical error in the bytes from Start to End.
type Fault struct {
	ID            diag.ID
	Start, End    int
	Message, Help string
}

func faultf(id diag.ID, start, end int, format string, args ...any) *Fault {
	return &Fault{ID: id, Start: start, End: end, Message: fmt.Sprintf(format, args...)}
}

func (f *Fault) withHelp(help string) *Fault {
	f.Help = help
	return f
}

// Next returns the first token at or after offset. Scanning has no state, so it can start at any
// token. A lexical error gives a token of kind Invalid, which Explain describes.
func Next(text string, offset int) Token {
	startsLine := false
	for offset < len(text) {
		switch text[offset] {
		case ' ', '\t':
			offset++
			continue
		case '\n', '\r':
			startsLine = true
			offset++
			continue
		case '/':
			if end, closed := commentEnd(text, offset); closed && end > offset {
				startsLine = startsLine || text[offset+1] == '*' && strings.ContainsAny(text[offset:end], "\n\r")
				offset = end
				continue
			}
		}
		kind, end, _ := token(text, offset)
		return Token{kind, startsLine, int32(offset), int32(end)}
	}
	return Token{EOF, true, int32(len(text)), int32(len(text))}
}

// Explain says what is wrong with a token of kind Invalid.
func Explain(text string, invalid Token) *Fault {
	_, _, fault := token(text, int(invalid.Start))
	return fault
}

func token(text string, start int) (Kind, int, *Fault) {
	first := text[start]
	switch {
	case isDigit(first) || first == '.' && isDigit(byteAt(text, start+1)):
		return Number, numberEnd(text, start), nil
	case wordBytes[first] || first >= utf8.RuneSelf:
		return word(text, start)
	case first == '"' || first == '\'' || first == '`' || first == '$' && byteAt(text, start+1) == '"':
		return quoted(text, start)
	case first == '/' && byteAt(text, start+1) == '*':
		return Invalid, len(text), faultf(diag.UnterminatedComment, start, start+2, "this comment is never closed").
			withHelp("comments nest: every `/*` needs its own `*/`")
	}
	for _, kind := range &punctuation[first] {
		if kind == EOF {
			break
		}
		if spelling := spellings[kind]; len(spelling) == 1 || strings.HasPrefix(text[start:], spelling) {
			return kind, start + len(spelling), nil
		}
	}
	return Invalid, start + 1, strayCharacter(rune(first), start)
}

// wordBytes marks the ASCII letters, the digits and `_`.
var wordBytes = func() (table [256]bool) {
	for b := range utf8.RuneSelf {
		table[b] = b == '_' || isDigit(byte(b)) || 'a' <= b|0x20 && b|0x20 <= 'z'
	}
	return table
}()

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLineBreak(b byte) bool { return b == '\n' || b == '\r' }

// byteAt returns 0 past the end.
func byteAt(text string, offset int) byte {
	if offset < len(text) {
		return text[offset]
	}
	return 0
}

func word(text string, start int) (Kind, int, *Fault) {
	end := start
	for end < len(text) && wordBytes[text[end]] {
		end++
	}
	if byteAt(text, end) < utf8.RuneSelf {
		return wordKind(text[start:end]), end, nil
	}
	end = unicodeWordEnd(text, end)
	spelling := text[start:end]
	switch {
	case end == start:
		stray, size := utf8.DecodeRuneInString(text[start:])
		return Invalid, start + size, strayCharacter(stray, start)
	case !norm.NFC.IsNormalString(spelling):
		return Invalid, end, faultf(diag.NotNormalized, start, end, "the name `%s` is not in Unicode normal form C", spelling).
			withHelp(fmt.Sprintf("it is spelt %+q; the normal form is %+q", spelling, norm.NFC.String(spelling)))
	case strings.ContainsFunc(spelling, unicode.IsMark):
		return Invalid, end, faultf(diag.NotNormalized, start, end, "the name %+q holds a combining mark", spelling)
	}
	return wordKind(spelling), end, nil
}

// unicodeWordEnd takes in combining marks too, so that a name with one is a single error.
func unicodeWordEnd(text string, end int) int {
	for end < len(text) {
		scalar, size := utf8.DecodeRuneInString(text[end:])
		if !wordBytes[text[end]] && !unicode.IsLetter(scalar) && !unicode.IsMark(scalar) {
			break
		}
		end += size
	}
	return end
}

func strayCharacter(stray rune, start int) *Fault {
	end := start + utf8.RuneLen(stray)
	switch {
	case unicode.IsSpace(stray):
		return faultf(diag.InvalidCharacter, start, end, "%U is not white space in Sec", stray).
			withHelp("write a space, a tab or a line break")
	case !unicode.IsPrint(stray):
		return faultf(diag.InvalidCharacter, start, end, "the invisible character %U cannot stand outside a literal or comment", stray)
	}
	fault := faultf(diag.InvalidCharacter, start, end, "the character `%c` (%U) cannot stand outside a literal or comment", stray, stray)
	if strings.ContainsRune("“”‘’", stray) {
		fault.Help = "literals take straight quotes: \"text\" and 'c'"
	}
	return fault
}

// numberEnd takes in all that is glued to a number, so that a malformed one is a single error.
func numberEnd(text string, start int) int {
	hexadecimal := text[start] == '0' && byteAt(text, start+1)|0x20 == 'x'
	for end := start; ; end++ {
		end = unicodeWordEnd(text, end)
		next := end + 1
		for byteAt(text, next) == '_' {
			next++
		}
		separator := byteAt(text, end)
		isSign := (separator == '+' || separator == '-') && !hexadecimal && text[end-1]|0x20 == 'e'
		if separator != '.' && !isSign || !isDigit(byteAt(text, next)) {
			return end
		}
	}
}
