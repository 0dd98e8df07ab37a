// Package source holds source files and the compact positions that point into them.
package source

import (
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Pos is a byte of some file of a FileSet. The zero Pos is no position.
type Pos int32

// Span is the half-open range of positions from Start to End.
type Span struct{ Start, End Pos }

// Extent returns the span itself, so that a node gains the method by embedding its span.
func (s Span) Extent() Span { return s }

// IsValid reports whether the span points into a file.
func (s Span) IsValid() bool { return s.Start != 0 }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Start, last.End} }

// Touches reports whether two spans overlap or meet.
func (s Span) Touches(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

// Position is a Pos as people count: from 1, with columns in Unicode scalars.
type Position struct {
	File         string
	Line, Column int
}

const byteOrderMark = "\xEF\xBB\xBF"

// File is one source text.
type File struct {
	Name string // as shown in diagnostics and panics
	Text string

	base       Pos
	indexLines sync.Once
	lineStarts []int32
	milestones []milestone // in long lines, so that a column is never counted from far away
}

// A milestone is a byte offset whose column is known.
type milestone struct{ offset, column int32 }

const milestoneGap = 256 // scalars

// Pos returns the position of a byte offset; the length of the text is a valid offset.
func (f *File) Pos(offset int) Pos { return f.base + Pos(offset) }

// Offset is the inverse of Pos.
func (f *File) Offset(pos Pos) int { return int(pos - f.base) }

// Slice returns the text of a span of the file.
func (f *File) Slice(span Span) string { return f.Text[f.Offset(span.Start):f.Offset(span.End)] }

// Extent returns the span of the whole file.
func (f *File) Extent() Span { return Span{f.Pos(0), f.Pos(len(f.Text))} }

// Position returns the line and column of pos.
func (f *File) Position(pos Pos) Position {
	starts := f.lines()
	offset := max(f.Offset(pos), int(starts[0]))
	line := sort.Search(len(starts), func(i int) bool { return int(starts[i]) > offset })
	from := milestone{starts[line-1], 1}
	next := sort.Search(len(f.milestones), func(i int) bool { return int(f.milestones[i].offset) > offset })
	if next > 0 && f.milestones[next-1].offset > from.offset {
		from = f.milestones[next-1]
	}
	return Position{f.Name, line, int(from.column) + utf8.RuneCountInString(f.Text[from.offset:offset])}
}

// PosAt is the inverse of Position. A line or a column beyond the last gives the end of the file or line.
func (f *File) PosAt(line, column int) Pos {
	starts := f.lines()
	if line > len(starts) {
		return f.Pos(len(f.Text))
	}
	line = max(line, 1)
	start, text := int(starts[line-1]), f.Line(line)
	for offset := range text {
		column--
		if column <= 0 {
			return f.Pos(start + offset)
		}
	}
	return f.Pos(start + len(text))
}

// Line returns the text of a line, without its line break.
func (f *File) Line(number int) string {
	starts, end := f.lines(), len(f.Text)
	if number < len(starts) {
		end = int(starts[number])
	}
	return strings.TrimRight(f.Text[starts[number-1]:end], "\r\n")
}

func (f *File) lines() []int32 {
	f.indexLines.Do(func() {
		text := f.Text
		f.lineStarts = []int32{0}
		if strings.HasPrefix(text, byteOrderMark) {
			f.lineStarts[0] = int32(len(byteOrderMark))
		}
		for i := range len(text) {
			if text[i] == '\n' || text[i] == '\r' && (i+1 == len(text) || text[i+1] != '\n') {
				f.markLine(i)
				f.lineStarts = append(f.lineStarts, int32(i+1))
			}
		}
		f.markLine(len(text))
	})
	return f.lineStarts
}

// markLine adds the milestones of the line that was started last.
func (f *File) markLine(end int) {
	start, column := f.lineStarts[len(f.lineStarts)-1], int32(0)
	if end-int(start) < milestoneGap {
		return
	}
	for offset := range f.Text[start:end] {
		column++
		if column%milestoneGap == 0 {
			f.milestones = append(f.milestones, milestone{start + int32(offset), column})
		}
	}
}
