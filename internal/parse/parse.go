// Package parse turns Sec source into a syntax tree.
//
// The first token of a construct picks its parser. Type definitions and the other list-like
// forms are participle grammars (grammar_*.go). Expressions, and the forms that make up most
// lines of a program, are parsed by hand, which is many times faster. Function bodies are
// skipped as bytes, and parsed when someone asks for them.
//
// A declaration and a body are each a unit of recovery: a syntax error drops that unit only.
package parse

import (
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

const byteOrderMark = "\uFEFF"

// File parses the declarations of a file. It returns nil if not even `module x` can be read.
func File(file *source.File, diagnostics *diag.List) *ast.File {
	return parseFile(file, diagnostics, false)
}

func parseFile(file *source.File, diagnostics *diag.List, salvages bool) *ast.File {
	if !checkEncoding(file, diagnostics) {
		return nil
	}
	p := newParser(file, diagnostics, len(file.Text)-len(strings.TrimPrefix(file.Text, byteOrderMark)))
	defer p.release()
	p.salvages = salvages
	return p.sourceFile()
}

// Bodies parses every body in a file, so that all its syntax errors are reported.
func Bodies(file *ast.File, diagnostics *diag.List) {
	var bodies []ast.Body
	for _, declaration := range file.Declarations {
		bodies = ast.Bodies(bodies, declaration)
	}
	for _, body := range bodies {
		body.Parse(diagnostics)
	}
}

// checkEncoding reports, as one error, a file that is not clean UTF-8 text.
func checkEncoding(file *source.File, diagnostics *diag.List) bool {
	text := file.Text
	at := func(offset, length int) source.Span {
		return source.Span{Start: file.Pos(offset), End: file.Pos(offset + length)}
	}
	// NUL is legal in a comment or literal, so it marks a binary file only along with other signs.
	valid, nul := utf8.ValidString(text), strings.IndexByte(text, 0)
	switch {
	case looksLikeUTF16(text):
		diagnostics.Errorf(diag.NotText, at(0, 0), "this file is UTF-16, but Sec source is UTF-8").Helpf("save it as UTF-8")
	case nul >= 0 && (!valid || !strings.Contains(text[:nul], "module") && !strings.Contains(text[:nul], "/")):
		diagnostics.Errorf(diag.NotText, at(0, 0), "this is a binary file, not Sec source")
	case !valid:
		offset := firstMalformedByte(text)
		diagnostics.Errorf(diag.MalformedUTF8, at(offset, 1), "the byte 0x%02X is not valid UTF-8 here", text[offset]).
			Helpf("save the file as UTF-8")
	default:
		rest := strings.TrimPrefix(text, byteOrderMark)
		offset := strings.Index(rest, byteOrderMark)
		if offset < 0 {
			return true
		}
		diagnostics.Errorf(diag.MisplacedBOM, at(len(text)-len(rest)+offset, len(byteOrderMark)),
			"a byte-order mark (U+FEFF) may stand only at the start of a file").Helpf(`in a literal, write \u{FEFF}`)
	}
	return false
}

func looksLikeUTF16(text string) bool {
	if strings.HasPrefix(text, "\xFF\xFE") || strings.HasPrefix(text, "\xFE\xFF") {
		return true
	}
	// Without a mark, every other byte of the opening ASCII is zero.
	return len(text) >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0)
}

func firstMalformedByte(text string) int {
	for offset, scalar := range text {
		if scalar == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			return offset
		}
	}
	return 0
}
