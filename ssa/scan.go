package ssa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// SyntaxError is a fault in the text form.
type SyntaxError struct {
	File         string
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenLineEnd
	tokenWord
	tokenNumber
	tokenString
	tokenMark
)

type token struct {
	kind   tokenKind
	text   string // as written
	offset int
}

func (t token) String() string {
	switch t.kind {
	case tokenEnd:
		return "the end of the text"
	case tokenLineEnd:
		return "the end of the line"
	}
	return "`" + t.text + "`"
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

func wordLength(text string) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n]) || text[n] == '.' || text[n] == '$') {
		n++
	}
	return n
}

func typeNamed(name string) Type {
	for t := I1; t <= Ptr; t++ {
		if t.String() == name {
			return t
		}
	}
	return Void
}

func isAttribute(word string) bool {
	return slices.Contains([]string{"at", "reason", "align", "volatile", "unaligned"}, word)
}

func isLiteralWord(word string) bool {
	return slices.Contains([]string{"true", "false", "null", "nan", "inf"}, word)
}

// isReserved reports whether a word cannot name a value, nor a symbol without quotes.
func isReserved(word string) bool {
	return typeNamed(word) != Void || isAttribute(word) || isLiteralWord(word)
}

// scanner reads tokens. It reports a fault by panicking with a *SyntaxError, which Parse returns.
type scanner struct {
	file, text string
	token      token // the next one
}

func (s *scanner) fail(at token, format string, args ...any) {
	before := s.text[:at.offset]
	column := len(before) - strings.LastIndexByte(before, '\n')
	panic(&SyntaxError{s.file, strings.Count(before, "\n") + 1, column, fmt.Sprintf(format, args...)})
}

// after returns the token that follows another.
func (s *scanner) after(previous token) token {
	rest := strings.TrimLeft(s.text[previous.offset+len(previous.text):], " \t\r")
	if strings.HasPrefix(rest, "//") {
		comment, _, _ := strings.Cut(rest, "\n")
		rest = rest[len(comment):]
	}
	next := token{offset: len(s.text) - len(rest)}
	if rest == "" {
		return next
	}
	switch c := rest[0]; {
	case c == '\n' || c == ';':
		next.kind, next.text = tokenLineEnd, rest[:1]
	case isLetter(c):
		next.kind, next.text = tokenWord, rest[:wordLength(rest)]
	case isDigit(c) || (c == '-' || c == '+') && wordLength(rest[1:]) > 0:
		n := 1 + wordLength(rest[1:])
		if n < len(rest) && (rest[n] == '-' || rest[n] == '+') && strings.IndexByte("eEpP", rest[n-1]) >= 0 {
			n += 1 + wordLength(rest[n+1:])
		}
		next.kind, next.text = tokenNumber, rest[:n]
	case c == '"':
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			s.fail(next, "the string is not closed, or has a bad escape")
		}
		next.kind, next.text = tokenString, quoted
	case strings.IndexByte("()[]{},:=@&+", c) >= 0:
		next.kind, next.text = tokenMark, rest[:1]
	default:
		s.fail(next, "unexpected character %+q", rest[:1])
	}
	return next
}

func (s *scanner) take() token {
	taken := s.token
	s.token = s.after(taken)
	return taken
}

func (s *scanner) accept(text string) bool {
	found := s.token.text == text
	if found {
		s.take()
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.fail(s.token, "expected `%s`, found %s", text, s.token)
	}
}

func (s *scanner) expectKind(kind tokenKind, what string) token {
	if s.token.kind != kind {
		s.fail(s.token, "expected %s, found %s", what, s.token)
	}
	return s.take()
}

func (s *scanner) atLineEnd() bool {
	return s.token.kind == tokenLineEnd || s.token.kind == tokenEnd || s.token.text == "}"
}

func (s *scanner) endLine() {
	if !s.atLineEnd() {
		s.fail(s.token, "expected the end of the line, found %s", s.token)
	}
	s.skipBlankLines()
}

func (s *scanner) skipBlankLines() {
	for s.token.kind == tokenLineEnd {
		s.take()
	}
}

func (s *scanner) name() token { return s.expectKind(tokenWord, "a name") }

func (s *scanner) quoted() string {
	text, _ := strconv.Unquote(s.expectKind(tokenString, "a string").text) // the scanner has checked it
	return text
}

// integer reads a number that fits a signed integer of the given width.
func (s *scanner) integer(bits int) int64 {
	number := s.expectKind(tokenNumber, "a number")
	n, err := strconv.ParseInt(number.text, 0, bits)
	if err != nil {
		s.fail(number, "%s is not an integer of %d bits", number, bits)
	}
	return n
}

// option reads a number if its keyword comes next.
func (s *scanner) option(keyword string, otherwise int64) int64 {
	if s.accept(keyword) {
		return s.integer(64)
	}
	return otherwise
}

// offset reads the +8 or -8 that may follow an address.
func (s *scanner) offset() int64 {
	if s.accept("+") || s.token.kind == tokenNumber && !isDigit(s.token.text[0]) {
		return s.integer(64)
	}
	return 0
}

func (s *scanner) valueType() Type {
	t := s.optionalType()
	if t == Void {
		s.fail(s.token, "expected a type, found %s", s.token)
	}
	return t
}

func (s *scanner) optionalType() Type {
	t := typeNamed(s.token.text)
	if t != Void {
		s.take()
	}
	return t
}

// list reads items with commas between them, inside a pair of brackets.
func (s *scanner) list(open, shut string, item func()) {
	s.expect(open)
	for !s.accept(shut) {
		item()
		if s.token.text != shut {
			s.expect(",")
		}
	}
}
