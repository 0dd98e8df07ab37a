package parse

import (
	"iter"
	"strings"
	"unicode"

	"github.com/secc-lang/secc/internal/parse/scan"
)

// Word is an identifier or a keyword, with the tokens around it.
type Word struct{ Before, Text, After string }

// Words lists the words of a file without parsing it. Of an interpolated string it lists those
// that stand before a dot, with nothing around them.
func Words(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		spelling := func(token scan.Token) string { return text[token.Start:token.End] }
		var before scan.Token
		for token := scan.Next(text, 0); token.End > before.End; {
			after := scan.Next(text, int(token.End))
			switch {
			case token.Kind == scan.Interpolated:
				for piece := range strings.SplitAfterSeq(spelling(token), ".") {
					piece, hasDot := strings.CutSuffix(piece, ".")
					word := piece[len(strings.TrimRightFunc(piece, unicode.IsLetter)):]
					if hasDot && word != "" && !yield(Word{Text: word}) {
						return
					}
				}
			case token.Kind == scan.Ident || token.Kind.IsKeyword():
				if !yield(Word{spelling(before), spelling(token), spelling(after)}) {
					return
				}
			}
			before, token = token, after
		}
	}
}
