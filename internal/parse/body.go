package parse

import (
	"strings"
	"sync"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// lazyBody is a block that is known only by its span until someone asks for it.
type lazyBody struct {
	source.Span
	file     *source.File
	salvages bool

	lock                  sync.Mutex
	block                 *ast.Block
	isParsed, wasReleased bool
}

// Parse implements ast.Body.
func (b *lazyBody) Parse(diagnostics *diag.List) *ast.Block {
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.isParsed {
		return b.block
	}
	b.isParsed = true
	if b.wasReleased {
		diagnostics = &diag.List{}
	}
	p := newParser(b.file, diagnostics, b.file.Offset(b.Start))
	defer p.release()
	p.salvages = b.salvages
	if problem := p.attempt(func() { b.block = p.block() }); problem != nil {
		diagnostics.Add(problem)
	}
	return b.block
}

// Release implements ast.Body.
func (b *lazyBody) Release() {
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.isParsed {
		b.block, b.isParsed, b.wasReleased = nil, false, true
	}
}

// body skips the body of the declaration that begins at owner.
//
// A missing or extra brace would make the skip end in the wrong place, and cause errors far from
// the mistake. So a body that does not end where its indentation says is parsed at once.
func (p *parser) body(owner source.Span) ast.Body {
	if !p.at(scan.OpenBrace) {
		p.expected("`{` to start the body")
	}
	start := int(p.token.Start)
	end := scan.BlockEnd(p.text, start)
	if end < 0 || !p.endsInLine(p.file.Offset(owner.Start), start, end) {
		body := &lazyBody{file: p.file, salvages: p.salvages, block: p.block(), isParsed: true}
		body.Span = body.block.Span
		return body
	}
	closing := scan.Token{Kind: scan.CloseBrace, Start: int32(end - 1), End: int32(end)}
	p.tokens, p.scanned = append(p.tokens[:p.index+1], closing), end
	p.seek(p.index + 2)
	p.lastBody = &lazyBody{Span: p.offsets(start, end), file: p.file, salvages: p.salvages}
	return p.lastBody
}

// endsInLine reports whether a block closes on the line that opens it, or under its owner.
func (p *parser) endsInLine(owner, start, end int) bool {
	if indent := p.indentation(end - 1); indent >= 0 {
		return indent == p.indentation(owner)
	}
	return !strings.ContainsAny(p.text[start:end], "\n\r")
}

// indentation counts the blanks before offset, or returns -1 if more precedes it on its line.
func (p *parser) indentation(offset int) int {
	for start := offset; start > 0; start-- {
		switch p.text[start-1] {
		case '\n', '\r':
			return offset - start
		case ' ', '\t':
		default:
			return -1
		}
	}
	return offset
}
