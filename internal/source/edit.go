package source

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Slice returns the text of a span of the file.
func (f *File) Slice(span Span) string { return f.Text[f.Offset(span.Start):f.Offset(span.End)] }

// Extent returns the span of the whole file.
func (f *File) Extent() Span { return Span{f.Pos(0), f.Pos(len(f.Text))} }

// Touches reports whether two spans overlap or meet.
func (s Span) Touches(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

// Revise is Add for a set that takes the place of another, in which the file may have been earlier.
// It leaves room for files to grow, so that an unchanged one can stay the very same File.
func (s *FileSet) Revise(earlier *File, name, text string) *File {
	const room, crowded = 1 << 16, 1 << 29
	s.lock.Lock()
	defer s.lock.Unlock()
	file := &File{Name: name, Text: text, base: 1}
	if len(s.files) > 0 {
		file.base = s.files[len(s.files)-1].Extent().End + 1
	}
	switch {
	case earlier == nil || earlier.base < file.base || earlier.base > crowded:
		if file.base < crowded {
			file.base += room
		}
	case earlier.Name == name && earlier.Text == text:
		file = earlier
	default:
		file.base = earlier.base
	}
	s.files = append(s.files, file)
	return file
}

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
