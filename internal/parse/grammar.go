package parse

import (
	"errors"
	"io"
	"strings"
	"sync"
	"unsafe"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// The token types that the grammars see. Re-typing takes the context out of the tokens, so that
// every grammar decides on one token and never backtracks.
const (
	plainToken     lexer.TokenType = iota // matched by its text
	identToken                            // an identifier that is none of the next three
	labelToken                            // an identifier before `:`
	markerToken                           // `error` before `{`
	categoryToken                         // a category, on the line of a `unit` declaration
	lineParenToken                        // a `(` that starts its line
	rawStringToken
)

// tokenDefinition is the lexer.Definition of Sec.
type tokenDefinition struct{}

// Symbols implements lexer.Definition.
func (tokenDefinition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Plain": plainToken, "Ident": identToken, "Label": labelToken, "Marker": markerToken,
		"Category": categoryToken, "LineParen": lineParenToken, "RawString": rawStringToken,
	}
}

// Lex implements lexer.Definition. The parser itself hands each grammar a window of its tokens.
func (tokenDefinition) Lex(_ string, reader io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(reader)
	return &window{parser: &parser{text: string(text)}, end: len(text)}, err
}

// window is a lexer.Lexer over a range of a parser's tokens. A token's offset is its index.
type window struct {
	*parser
	cursor, end int
	depth       int // of the brackets open at the cursor
}

// grammarDepth is the deepest that any grammar looks into brackets. A window leaves out what lies
// deeper, or nested productions would each hold a copy of the innermost tokens.
const grammarDepth = 3

// Next implements lexer.Lexer.
func (w *window) Next() (lexer.Token, error) {
	position := lexer.Position{Offset: w.cursor}
	token := w.tokenAt(w.cursor)
	if w.cursor == w.end || token.Kind == scan.EOF {
		return lexer.EOFToken(position), nil
	}
	w.cursor++
	result := lexer.Token{Type: w.retype(token), Value: w.spelling(token), Pos: position}
	w.depth += token.Kind.Nesting()
	if w.depth > grammarDepth {
		w.cursor, w.depth = min(w.groupEnd(position.Offset), w.end), grammarDepth
	}
	return result, nil
}

// retype classifies the token before the cursor.
func (w *window) retype(token scan.Token) lexer.TokenType {
	switch word := w.spelling(token); {
	case token.Kind == scan.RawString:
		return rawStringToken
	case token.Kind == scan.OpenParen && token.StartsLine:
		return lineParenToken
	case token.Kind != scan.Ident:
		return plainToken
	case w.kindAt(w.cursor) == scan.Colon:
		return labelToken
	case word == "error" && w.kindAt(w.cursor) == scan.OpenBrace:
		return markerToken
	case isCategory(word) && !token.StartsLine && w.token.Kind == scan.Unit:
		return categoryToken
	}
	return identToken
}

// grammar returns the parser of a production, built on first use as most programs need few.
func grammar[G any]() func() *participle.Parser[G] {
	return sync.OnceValue(func() *participle.Parser[G] {
		return participle.MustBuild[G](participle.Lexer(tokenDefinition{}), participle.UseLookahead(0))
	})
}

// participle shows a hand-written production nothing but the tokens, whose only pointers are strings.
// So the file name of a window's first token, which nothing reads, points at the parser.

func setOwner(tokens *lexer.PeekingLexer, p *parser) {
	tokens.Range(0, 1)[0].Pos.Filename = unsafe.String((*byte)(unsafe.Pointer(p)), 1)
}

func ownerOf(tokens *lexer.PeekingLexer) *parser {
	return (*parser)(unsafe.Pointer(unsafe.StringData(tokens.Range(0, 1)[0].Pos.Filename)))
}

// apply parses one production, which starts at the current token and ends before the index end.
func apply[G any](p *parser, production func() *participle.Parser[G], end int) *G {
	tokens, _ := lexer.Upgrade(&window{parser: p, cursor: p.index, end: end}) // a window never fails
	setOwner(tokens, p)
	result, err := production().ParseFromLexer(tokens, participle.AllowTrailing(true))
	if mismatch := (*participle.UnexpectedTokenError)(nil); errors.As(err, &mismatch) {
		p.seek(mismatch.Unexpected.Pos.Offset)
		p.rejectImplements()
		p.expected(expectation(mismatch))
	}
	p.seek(tokens.Peek().Pos.Offset)
	if err != nil {
		p.reject(diag.SyntaxError, "this list is too long", "")
	}
	return result
}

// expectation returns the first literal of what participle says should have come.
func expectation(mismatch *participle.UnexpectedTokenError) string {
	message := mismatch.Message()
	if at := strings.LastIndex(message, `(expected `); at >= 0 {
		if parts := strings.SplitN(message[at:], `"`, 3); len(parts) == 3 {
			return "`" + parts[1] + "`"
		}
	}
	return "something else"
}

// byHand runs a hand-written production at the grammar's place. If that reads nothing and returns
// false, the grammar tries its next alternative.
func byHand(tokens *lexer.PeekingLexer, read func(*parser) bool) error {
	p := ownerOf(tokens)
	p.seek(tokens.Peek().Pos.Offset)
	if !read(p) {
		return participle.NextMatch
	}
	for next := tokens.Peek(); next.Pos.Offset < p.index && !next.EOF(); next = tokens.Peek() {
		tokens.Next()
	}
	return nil
}

// declarationEnd returns an index that the current declaration cannot reach beyond: that of the
// next one, or of the bracket that closes around it.
func (p *parser) declarationEnd() int {
	index := p.index
	for kind := p.token.Kind; kind != scan.EOF && kind.Nesting() >= 0; kind = p.kindAt(index) {
		// Of the contextual words, only `test "` could not be part of a definition.
		if index > p.index && (kind != scan.Ident || p.wordAt(index) == "test") && p.declarationAt(index) {
			break
		}
		index = p.groupEnd(index)
	}
	return index
}

// captured returns the token that a grammar has captured as a name, or no name if it has none.
func (p *parser) captured(token lexer.Token) ast.Name {
	if token.Value == "" {
		return ast.Name{}
	}
	return ast.Name{Span: p.span(p.tokens[token.Pos.Offset]), Text: token.Value}
}

// covering returns the span of the tokens that a production has matched.
func (p *parser) covering(tokens []lexer.Token) source.Span {
	return p.captured(tokens[0]).To(p.captured(tokens[len(tokens)-1]).Span)
}

// The hand-written productions that the grammars share.
type (
	nameTerm      struct{ ast.Name }
	itemNameTerm  struct{ ast.Name } // the name that starts an item; no match where the list ends
	fieldNameTerm struct{ ast.Name } // the same, but it may be `_`
	typeTerm      struct{ ast.Expr }
	valueTerm     struct{ ast.Expr }
	commaTerm     struct{ end source.Span } // a comma, unless a bracket closes; end is the token before
	lineEndTerm   struct{ end source.Span } // the same, but a line break will do
	blockTerm     struct{ *ast.Block }
	integerTerm   struct{ ast.Expr }
)

func (p *parser) atListEnd() bool { return p.at(scan.EOF) || p.token.Kind.Nesting() < 0 }

func (t *nameTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { t.Name = p.name(); return true })
}

func (t *itemNameTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { return p.itemName(&t.Name, (*parser).name) })
}

func (t *fieldNameTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { return p.itemName(&t.Name, (*parser).nameOrBlank) })
}

func (p *parser) itemName(name *ast.Name, read func(*parser) ast.Name) bool {
	switch {
	case p.atListEnd() || p.token.StartsLine && p.token.Kind.IsKeyword() && p.declarationAt(p.index) && p.peek(1) != scan.Comma:
		return false
	case p.at(scan.At):
		p.reject(diag.MisplacedSyntax, "fields, variants and enum members take no attributes", "")
	}
	*name = read(p)
	return true
}

func (t *typeTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { t.Expr = p.typeExpression(); return true })
}

func (t *valueTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { t.Expr = p.value(); return true })
}

func (t *commaTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		t.end = p.span(p.tokens[p.index-1])
		if !p.accept(scan.Comma) && !p.atListEnd() {
			p.expected("`,` or the closing bracket")
		}
		return true
	})
}

func (t *lineEndTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		t.end = p.span(p.tokens[p.index-1])
		p.commaOrLine()
		return true
	})
}

func (t *blockTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { t.Block = p.block(); return true })
}

func (t *integerTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { t.Expr = p.integer(); return true })
}
