package scan

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/diag"
)

// ReadString returns the value of a token of kind String or RawString.
func ReadString(text string, token Token) (string, *Fault) {
	start, end := int(token.Start)+1, int(token.End)-1
	if token.Kind == RawString {
		return strings.ReplaceAll(strings.ReplaceAll(text[start:end], "\r\n", "\n"), "\r", "\n"), nil
	}
	if strings.IndexByte(text[start:end], '\\') < 0 {
		return text[start:end], nil
	}
	value, _, fault := unescape(text[:end], start, false)
	return value, fault
}

// ReadCharacter returns the value of a token of kind Character.
func ReadCharacter(text string, token Token) (rune, *Fault) {
	value, fault := ReadString(text, token)
	if fault != nil {
		return 0, fault
	}
	scalar, size := utf8.DecodeRuneInString(value)
	if value == "" || size != len(value) {
		return 0, faultf(diag.MalformedCharacter, int(token.Start), int(token.End),
			"a character literal holds one scalar, but this one holds %d", utf8.RuneCountInString(value)).
			withHelp("a string takes double quotes")
	}
	return scalar, nil
}

// ReadRun reads the text of an interpolated string from start, up to the `{` of a hole or the end
// of text, which must be cut before the closing quote. It returns the offset at which it stopped.
func ReadRun(text string, start int) (value string, end int, fault *Fault) {
	return unescape(text, start, true)
}

func unescape(text string, at int, holes bool) (string, int, *Fault) {
	var value []byte
	for at < len(text) {
		switch b := text[at]; {
		case b == '\\':
			scalar, end, fault := escape(text, at)
			if fault != nil {
				return "", at, fault
			}
			value, at = utf8.AppendRune(value, scalar), end
		case !holes || b != '{' && b != '}':
			value, at = append(value, b), at+1
		case byteAt(text, at+1) == b:
			value, at = append(value, b), at+2
		case b == '{':
			return string(value), at, nil
		default:
			return "", at, faultf(diag.UnescapedClosingBrace, at, at+1, "this `}` closes no hole").
				withHelp("write `}}` for a literal brace")
		}
	}
	return string(value), at, nil
}

// escape reads the escape whose backslash is at start.
func escape(text string, start int) (rune, int, *Fault) {
	letter, size := utf8.DecodeRuneInString(text[start+1:])
	end := start + 1 + size
	if simple := strings.IndexRune(`\"'nrt0`, letter); simple >= 0 {
		return rune("\\\"'\n\r\t\x00"[simple]), end, nil
	}
	switch letter {
	case 'x':
		high, low := digitValue(byteAt(text, end)), digitValue(byteAt(text, end+1))
		if high > 15 || low > 15 {
			return 0, 0, faultf(diag.InvalidEscape, start, end, "`\\x` takes exactly two hexadecimal digits")
		}
		return rune(high<<4 | low), end + 2, nil
	case 'u':
		return unicodeEscape(text, start)
	}
	return 0, 0, faultf(diag.InvalidEscape, start, end, "unknown escape `%s`", text[start:end]).
		withHelp(`the escapes are \\ \" \' \n \r \t \0 \xHH and \u{H}`)
}

func unicodeEscape(text string, start int) (rune, int, *Fault) {
	first := start + len(`\u{`)
	end := first
	for digitValue(byteAt(text, end)) < 16 {
		end++
	}
	if byteAt(text, first-1) != '{' || byteAt(text, end) != '}' || end == first || end > first+6 {
		return 0, 0, faultf(diag.InvalidEscape, start, first-1, "`\\u` takes one to six hexadecimal digits in braces, as in `\\u{E9}`")
	}
	code, _ := strconv.ParseInt(text[first:end], 16, 32)
	if !utf8.ValidRune(rune(code)) {
		return 0, 0, faultf(diag.InvalidEscape, start, end+1, "U+%04X is not a Unicode scalar", code).
			withHelp("a scalar is at most 10FFFF, and not a surrogate (D800 to DFFF)")
	}
	return rune(code), end + 1, nil
}
