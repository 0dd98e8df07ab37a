package scan

import (
	"strings"

	"github.com/secc-lang/secc/internal/diag"
)

// commentEnd returns the end of the comment at start, or start itself if there is none.
func commentEnd(text string, start int) (end int, closed bool) {
	switch byteAt(text, start+1) {
	case '/':
		return lineEnd(text, start), true
	case '*':
		depth := 1
		for at := start + 2; at+1 < len(text); at++ {
			switch text[at : at+2] {
			case "/*":
				depth++
				at++
			case "*/":
				at++
				depth--
				if depth == 0 {
					return at + 1, true
				}
			}
		}
		return len(text), false
	}
	return start, true
}

func lineEnd(text string, offset int) int {
	for offset < len(text) && !isLineBreak(text[offset]) {
		offset++
	}
	return offset
}

// quoted finds the end of the string or character literal at start.
func quoted(text string, start int) (Kind, int, *Fault) {
	kind, what, end := String, "string", 0
	switch text[start] {
	case '`':
		if length := strings.IndexByte(text[start+1:], '`'); length >= 0 {
			return RawString, start + length + 2, nil
		}
		return Invalid, len(text), faultf(diag.UnterminatedLiteral, start, start+1, "this raw string is never closed")
	case '$':
		kind, end = Interpolated, interpolatedEnd(text, start)
	case '\'':
		kind, what, end = Character, "character literal", plainEnd(text, start)
	default:
		end = plainEnd(text, start)
	}
	if end >= 0 {
		return kind, end, nil
	}
	fault := faultf(diag.UnterminatedLiteral, start, start+1, "this %s is not closed on its line", what)
	if kind == Interpolated {
		fault.End++
		fault.Help = "every `{` opens a hole that needs its `}`; a literal brace is written `{{`"
	}
	return Invalid, lineEnd(text, start), fault
}

// plainEnd returns the offset after the quote that matches the one at start, or -1.
func plainEnd(text string, start int) int {
	for at := start + 1; at < len(text) && !isLineBreak(text[at]); at++ {
		if text[at] == text[start] {
			return at + 1
		}
		if text[at] == '\\' && !isLineBreak(byteAt(text, at+1)) {
			at++
		}
	}
	return -1
}

// interpolatedEnd returns the offset after the interpolated string at start, or -1.
func interpolatedEnd(text string, start int) int {
	// One count of open braces for each string that is open; zero means that its text is being read.
	braces := make([]int, 1, 8)
	for at := start + 2; at < len(text) && !isLineBreak(text[at]); at++ {
		open, next := &braces[len(braces)-1], byteAt(text, at+1)
		switch b := text[at]; {
		case *open == 0 && b == '"':
			braces = braces[:len(braces)-1]
			if len(braces) == 0 {
				return at + 1
			}
		case *open == 0 && (b == '{' && next == '{' || b == '\\' && !isLineBreak(next)):
			at++
			if b == '\\' && next == 'u' && byteAt(text, at+1) == '{' {
				at++
			}
		case b == '{':
			*open++
		case *open == 0:
		case b == '}':
			*open--
		case b == '$' && next == '"':
			braces = append(braces, 0)
			at++
		case b == '"' || b == '\'' || b == '`' || b == '/':
			end := opaqueEnd(text, at)
			if end < 0 || strings.ContainsAny(text[at:end], "\n\r") {
				return -1
			}
			at = end - 1
		}
	}
	return -1
}

// opaqueEnd steps over the literal or comment at start, or else one byte. It returns -1 for one
// that is not closed.
func opaqueEnd(text string, start int) int {
	switch {
	case text[start] == '/':
		if end, closed := commentEnd(text, start); closed {
			return max(end, start+1)
		}
		return -1
	case text[start] == '$' && byteAt(text, start+1) != '"':
		return start + 1
	}
	if kind, end, _ := quoted(text, start); kind != Invalid {
		return end
	}
	return -1
}

// matters marks the bytes at which BlockEnd has to look twice.
var matters = [256]bool{'{': true, '}': true, '"': true, '\'': true, '`': true, '$': true, '/': true}

// BlockEnd returns the offset after the `}` that matches the `{` at start, without making tokens.
// It returns -1 if there is none, or if a literal or comment on the way is not closed.
func BlockEnd(text string, start int) int {
	depth := 0
	for at := start; at < len(text); at++ {
		if !matters[text[at]] {
			continue
		}
		switch text[at] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return at + 1
			}
		default:
			at = opaqueEnd(text, at) - 1
			if at < 0 {
				return -1
			}
		}
	}
	return -1
}
