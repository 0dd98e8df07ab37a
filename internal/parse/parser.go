package parse

import (
	"sync"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// Later stages recurse over the tree, so these two limits bound their stacks too.
const (
	maxNesting = 1000
	maxChain   = 100_000
)

// header says what the next `{` at this bracket depth would be the body of.
type header uint8

const (
	noHeader header = iota
	statementHeader
	matchHeader
)

// context is what the grammar needs to know of the innermost pair of brackets.
type context struct {
	header        header
	tryOpen       bool // a `try` may yet take handlers
	enclosed      bool // in ( ) or [ ], where a range may go on over a line break
	typeArguments bool // in the [ ] after an operand, where a function type may stand
}

// parser reads a file's declarations, one body, or one hole of an interpolated string.
type parser struct {
	file        *source.File
	text        string
	diagnostics *diag.List

	tokens  []scan.Token // made on demand, so that a body can be skipped before it has any
	scanned int          // the offset after the last of them
	index   int
	token   scan.Token // tokens[index]

	context
	open    []scan.Token // the brackets that are not yet closed
	nesting int
	height  int // of the tallest chain since the current one began

	recovery
}

// parsers keeps token buffers for reuse, as every body gets a parser of its own.
var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(file *source.File, diagnostics *diag.List, offset int) *parser {
	return newParserOver(file, file.Text, diagnostics, offset)
}

// newParserOver makes a parser that sees only text, a prefix of the file.
func newParserOver(file *source.File, text string, diagnostics *diag.List, offset int) *parser {
	p := parsers.Get().(*parser)
	p.file, p.text, p.diagnostics, p.scanned = file, text, diagnostics, offset
	p.seek(0)
	return p
}

func (p *parser) release() {
	*p = parser{tokens: p.tokens[:0], open: p.open[:0]}
	parsers.Put(p)
}

// tokenAt returns the token with an index. Past the end, all are EOF.
func (p *parser) tokenAt(index int) scan.Token {
	if index >= len(p.tokens) {
		p.scanThrough(index)
	}
	return p.tokens[index]
}

func (p *parser) scanThrough(index int) {
	for index >= len(p.tokens) {
		token := scan.Next(p.text, p.scanned)
		p.tokens, p.scanned = append(p.tokens, token), int(token.End)
	}
}

func (p *parser) kindAt(index int) scan.Kind { return p.tokenAt(index).Kind }

// peek returns the kind of the token that comes distance after the current one.
func (p *parser) peek(distance int) scan.Kind { return p.kindAt(p.index + distance) }

func (p *parser) seek(index int) { p.index, p.token = index, p.tokenAt(index) }

// next returns the current token and moves on.
func (p *parser) next() scan.Token {
	token := p.token
	p.seek(p.index + 1)
	return token
}

func (p *parser) at(kind scan.Kind) bool { return p.token.Kind == kind }

// atOnLine is at for a token that must share the line of the one before it.
func (p *parser) atOnLine(kind scan.Kind) bool { return p.at(kind) && !p.token.StartsLine }

func (p *parser) accept(kind scan.Kind) bool {
	if !p.at(kind) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(kind scan.Kind) scan.Token {
	if !p.at(kind) {
		p.expected("`" + kind.Spelling() + "`")
	}
	return p.next()
}

func (p *parser) spelling(token scan.Token) string { return p.text[token.Start:token.End] }

// wordAt returns the identifier with an index, or "" for any other token.
func (p *parser) wordAt(index int) string {
	if token := p.tokenAt(index); token.Kind == scan.Ident {
		return p.spelling(token)
	}
	return ""
}

// word returns the current token if it is an identifier, and otherwise "".
func (p *parser) word() string { return p.wordAt(p.index) }

func (p *parser) offsets(start, end int) source.Span {
	return source.Span{Start: p.file.Pos(start), End: p.file.Pos(end)}
}

func (p *parser) span(token scan.Token) source.Span {
	return p.offsets(int(token.Start), int(token.End))
}

// here returns the span of the current token.
func (p *parser) here() source.Span { return p.span(p.token) }

// since returns the span from the start of first to the end of the last token read.
func (p *parser) since(first source.Span) source.Span {
	return source.Span{Start: first.Start, End: p.file.Pos(int(p.tokens[p.index-1].End))}
}

// glued reports whether the current token touches the one before it.
func (p *parser) glued() bool { return p.tokens[p.index-1].End == p.token.Start }

// takeWord reads the current token, whatever it is, as a name.
func (p *parser) takeWord() ast.Name {
	token := p.next()
	return ast.Name{Span: p.span(token), Text: p.spelling(token)}
}

func (p *parser) name() ast.Name {
	switch {
	case p.at(scan.Ident):
		return p.takeWord()
	case p.token.Kind.IsKeyword() && (!p.token.StartsLine || p.peek(1) == scan.Colon || p.peek(1) == scan.Comma):
		p.fail(diag.KeywordAsName, p.here(), "`"+p.spelling(p.token)+"` is a keyword, and cannot be a name", "choose another name")
	case p.at(scan.Underscore):
		p.fail(diag.SyntaxError, p.here(), "`_` is not a name", "to drop a value, write `discard value`")
	}
	p.expected("a name")
	return ast.Name{}
}

func (p *parser) nameOrBlank() ast.Name {
	if p.at(scan.Underscore) {
		return p.takeWord()
	}
	return p.name()
}

// path reads `Ident { "." Ident }`.
func (p *parser) path() []ast.Name {
	names := []ast.Name{p.name()}
	for p.accept(scan.Dot) {
		names = append(names, p.name())
		if len(names) > maxNesting {
			p.tooDeep()
		}
	}
	return names
}

// pathExpression reads a path as a chain of members.
func (p *parser) pathExpression() ast.Expr {
	if p.peek(1) != scan.Dot {
		return new(p.name())
	}
	names := p.path()
	var path ast.Expr = &names[0]
	for _, name := range names[1:] {
		path = &ast.Member{Span: names[0].To(name.Span), Operand: path, Name: name}
	}
	return path
}

// descend counts one level of recursion; the caller undoes it with ascend.
func (p *parser) descend() {
	p.nesting++
	if p.nesting > maxNesting {
		p.tooDeep()
	}
}

func (p *parser) ascend() { p.nesting-- }

func (p *parser) tooDeep() {
	p.fail(diag.NestedTooDeeply, p.here(), "this is nested more than 1000 levels deep", "move a part into a variable or a function")
}

// beginChain starts a loop that wraps one node in the next. Such a loop does not recurse, but the
// tree grows with every link, on top of the tallest chain inside it.
func (p *parser) beginChain() (outer int) {
	outer, p.height = p.height, 0
	return outer
}

func (p *parser) addLink() {
	p.height++
	if p.height > maxChain {
		p.fail(diag.NestedTooDeeply, p.span(p.tokens[p.index-1]), "this chain has more than 100000 links", "split it into several statements")
	}
}

func (p *parser) endChain(outer int) { p.height = max(p.height, outer) }

// enter reads an opening bracket and starts a context of its own. It returns the one for leave.
func (p *parser) enter(bracket scan.Kind) (outer context) {
	p.descend()
	p.open = append(p.open, p.expect(bracket))
	outer, p.context = p.context, context{enclosed: bracket != scan.OpenBrace}
	return outer
}

// closer returns the kind that ends the innermost bracket.
func (p *parser) closer() scan.Kind { return p.open[len(p.open)-1].Kind + 1 }

func (p *parser) leave(outer context) {
	p.expect(p.closer())
	p.open, p.context = p.open[:len(p.open)-1], outer
	p.ascend()
}

// more reports whether the innermost bracket holds another item.
func (p *parser) more() bool { return !p.at(p.closer()) }

// comma ends an item of a list whose last comma is optional.
func (p *parser) comma(closer scan.Kind) {
	if !p.accept(scan.Comma) && !p.at(closer) {
		p.expected("`,` or `" + closer.Spelling() + "`")
	}
}

// commaOrLine ends an item of a list in braces that line breaks may separate too.
func (p *parser) commaOrLine() {
	if !p.accept(scan.Comma) && !p.at(scan.CloseBrace) && !p.token.StartsLine {
		p.expected("`,`, a line break or `}`")
	}
}

// list reads items and their commas, with the brackets around them.
func list[T any](p *parser, bracket scan.Kind, item func(*parser) T) []T {
	outer := p.enter(bracket)
	var items []T
	for p.more() {
		items = append(items, item(p))
		p.comma(p.closer())
	}
	p.leave(outer)
	return items
}

// lines reads items that commas or line breaks separate, with the braces around them.
func lines[T any](p *parser, item func(*parser) T) []T {
	outer := p.enter(scan.OpenBrace)
	var items []T
	for p.more() {
		items = append(items, item(p))
		p.commaOrLine()
	}
	p.leave(outer)
	return items
}
