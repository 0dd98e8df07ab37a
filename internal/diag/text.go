package diag

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Style says how a report is written for people.
type Style struct {
	Color bool // with terminal escapes
	Names bool // with each diagnostic's name after its id
}

// Terminal colours.
const (
	bold   = "1"
	red    = "1;31"
	yellow = "1;33"
	blue   = "1;34"
	cyan   = "1;36"
)

func (s Style) paint(color, text string) string {
	if !s.Color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// mostErrorsShown is where the text stops. The JSON form is for tools, and has them all.
const mostErrorsShown = 100

// shown returns the entries before the first error that is one too many, and how many errors that leaves.
func (r Report) shown() (entries Report, moreErrors int) {
	entries, errors := r, 0
	for i, entry := range r {
		if entry.Severity != Error {
			continue
		}
		if errors++; errors == mostErrorsShown+1 {
			entries = r[:i]
		}
	}
	return entries, max(errors-mostErrorsShown, 0)
}

// WriteText writes the report for people. After 100 errors it only says how many more there are.
func (r Report) WriteText(w io.Writer, style Style) error {
	var out strings.Builder
	entries, moreErrors := r.shown()
	for _, entry := range entries {
		color, id := [...]string{Error: red, Warning: yellow, Information: cyan}[entry.Severity], string(entry.ID)
		if style.Names {
			id += " " + entry.Name
		}
		label := style.paint(color, fmt.Sprintf("%s[%s]:", entry.Severity, id))
		fmt.Fprintf(&out, "%s%s %s\n", entry.Primary.prefix(), label, style.paint(bold, sentence(entry.Message)))
		style.excerpt(&out, entry.Primary, color)
		for _, note := range entry.Related {
			fmt.Fprintf(&out, "%s%s %s\n", note.Location.prefix(), style.paint(cyan, "note:"), sentence(note.Message))
		}
		for _, note := range entry.Notes {
			fmt.Fprintf(&out, "    %s %s\n", style.paint(cyan, "note:"), sentence(note))
		}
		for _, help := range entry.Help {
			fmt.Fprintf(&out, "    %s %s\n", style.paint(cyan, "help:"), sentence(help))
		}
	}
	if moreErrors == 1 {
		out.WriteString("... and 1 more error\n")
	} else if moreErrors > 1 {
		fmt.Fprintf(&out, "... and %d more errors\n", moreErrors)
	}
	if out.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (l *Location) prefix() string {
	if l == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d: ", Printable(l.File), l.Start.Line, l.Start.Column)
}

// excerptWidth is how many scalars of a long line are shown.
const excerptWidth = 160

// excerpt writes the first line of a location, with carets under it.
func (s Style) excerpt(out *strings.Builder, at *Location, color string) {
	if at == nil || strings.TrimSpace(at.line) == "" || strings.Contains(at.line, "\x00") {
		return
	}
	line := []rune(Printable(at.line))
	start, end := min(at.Start.Column-1, len(line)), len(line)
	if at.End.Line == at.Start.Line {
		end = min(at.End.Column-1, end)
	}
	from := max(0, min(start-excerptWidth/2, len(line)-excerptWidth))
	to := min(len(line), from+excerptWidth)
	before, marked, after := string(line[from:start]), string(line[start:min(end, to)]), string(line[min(end, to):to])
	if from > 0 {
		before = "..." + before
	}
	if to < len(line) {
		after += "..."
	}
	number := fmt.Sprintf("%5d", at.Start.Line)
	fmt.Fprintf(out, "%s %s\n", s.paint(blue, number+" |"), before+marked+after)
	carets := strings.Repeat("^", max(1, len(blanks(marked))))
	fmt.Fprintf(out, "%s %s%s\n", s.paint(blue, strings.Repeat(" ", len(number))+" |"), blanks(before), s.paint(color, carets))
}

// blanks returns white space that is as wide on a terminal as text.
func blanks(text string) string {
	var out strings.Builder
	for _, scalar := range text {
		switch kind := width.LookupRune(scalar).Kind(); {
		case scalar == '\t':
			out.WriteByte('\t')
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			out.WriteString("  ")
		case !unicode.In(scalar, unicode.Mn, unicode.Me):
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// sentence makes a message printable, and leaves out the middle of one that quotes something huge.
func sentence(text string) string {
	const kept = 2000 // bytes, at each end
	if len(text) > 3*kept {
		text = strings.ToValidUTF8(text[:kept]+" ... "+text[len(text)-kept:], "")
	}
	return Printable(text)
}

// Printable keeps text from a file from breaking a line or steering the terminal, scalar for scalar.
func Printable(text string) string {
	return strings.Map(func(scalar rune) rune {
		if scalar != '\t' && unicode.In(scalar, unicode.Cc, unicode.Cf) {
			return unicode.ReplacementChar
		}
		return scalar
	}, text)
}
