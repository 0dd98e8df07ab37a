package parse

import (
	"iter"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// Salvage is File for text that is being typed. It reports nothing, and a syntax error in a body
// drops only its statement. The tree must not be compiled.
func Salvage(file *source.File) *ast.File { return parseFile(file, &diag.List{}, true) }

// salvagedStatements reads the rest of a block, and its `}` if it has one.
func (p *parser) salvagedStatements(outer context) (statements []ast.Stmt) {
	for p.more() && !p.at(scan.EOF) {
		first := p.index
		if p.attempt(func() { statements = append(statements, p.statement()) }) == nil {
			p.skipSemicolons()
			continue
		}
		p.seek(first)
		if p.token.StartsLine && p.declarationAt(first) && !p.at(scan.Let) && !p.at(scan.Static) {
			break
		}
		p.skipStatement()
	}
	p.accept(scan.CloseBrace)
	p.open, p.context = p.open[:len(p.open)-1], outer
	p.ascend()
	return statements
}

// skipStatement moves to the next line that is indented no deeper, or to the end of the block.
func (p *parser) skipStatement() {
	indentation, braces := p.indentation(int(p.token.Start)), 0
	for first := p.index; !p.at(scan.EOF); p.next() {
		own := p.indentation(int(p.token.Start))
		switch {
		case p.at(scan.CloseBrace) && (braces == 0 || own >= 0 && own < indentation):
			return
		case p.at(scan.CloseBrace):
			braces--
		case p.index > first && own >= 0 && (own <= indentation || indentation < 0) && p.token.Kind.Nesting() >= 0:
			return
		case p.at(scan.OpenBrace):
			braces++
		}
	}
}

// Class is what a token looks like.
type Class uint8

// The classes.
const (
	Punctuation Class = iota
	Identifier
	Keyword
	Number
	Text // a character or any form of string, closed or not
	Comment
	Malformed
)

// Token is a range of bytes.
type Token struct {
	Class      Class
	Start, End int
}

// Tokens lists the tokens and the comments of a text, whether or not it parses.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for end := 0; end < len(text); {
			token := scan.Next(text, end)
			gap := text[end:token.Start]
			if start := strings.IndexByte(gap, '/'); start >= 0 && !yield(Token{Comment, end + start, end + len(strings.TrimRight(gap, " \t\r\n"))}) {
				return
			}
			end = int(token.End)
			if token.Kind == scan.EOF || !yield(Token{classOf(token.Kind, text[token.Start:]), int(token.Start), end}) {
				return
			}
		}
	}
}

func classOf(kind scan.Kind, text string) Class {
	switch {
	case kind == scan.Ident:
		return Identifier
	case kind.IsKeyword():
		return Keyword
	case kind == scan.Number:
		return Number
	case kind.IsLiteral():
		return Text
	case kind != scan.Invalid:
		return Punctuation
	case strings.HasPrefix(text, "/*"):
		return Comment
	case strings.ContainsAny(text[:1], "\"'`") || strings.HasPrefix(text, `$"`):
		return Text
	}
	return Malformed
}

// Keywords returns the reserved words.
func Keywords() (words []string) {
	for kind := range scan.KindCount {
		if kind.IsKeyword() {
			words = append(words, kind.Spelling())
		}
	}
	return words
}
