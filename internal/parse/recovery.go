package parse

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// maxFailures bounds the noise from a file that is not Sec, and the time spent searching it.
const maxFailures = 50

// recovery is what the parser remembers in order to go on after a broken declaration.
type recovery struct {
	declared []ast.Name // by the declarations being read
	broken   []ast.Name
	lastBody *lazyBody // the last one skipped
	failures int
	salvages bool // a statement is a unit of recovery too
	gaveUp   bool // the rest of the file was lost to an error that has been reported
}

// container is an impl or interface whose members are being read.
type container struct {
	indentation int
	abandoned   bool // recovery has run past its closing brace
}

// declaredName reads the name that a declaration introduces.
func (p *parser) declaredName() ast.Name {
	name := p.name()
	if len(p.open) <= 1 {
		p.declared = append(p.declared, name)
	}
	return name
}

// members reads the braces of the impl or interface that begins at owner.
func (p *parser) members(owner source.Span, member func(*parser) ast.Decl) (members []ast.Decl) {
	outer := p.enter(scan.OpenBrace)
	within := &container{indentation: p.indentation(p.file.Offset(owner.Start))}
	for p.more() {
		p.failIfEnded()
		p.recoverable(within, func() { members = append(members, member(p)) })
		if within.abandoned || p.gaveUp {
			p.open, p.context = p.open[:len(p.open)-1], outer
			p.ascend()
			return members
		}
	}
	p.leave(outer)
	return members
}

func (p *parser) failIfEnded() {
	if p.at(scan.EOF) {
		p.failIfUnreadable()
	}
}

// recoverable reads one declaration. If that fails, it reports why and moves on to the next.
func (p *parser) recoverable(within *container, read func()) {
	first, declared, previous := p.index, len(p.declared), p.lastBody
	problem := p.attempt(read)
	if problem == nil {
		p.declared = p.declared[:declared]
		p.skipSemicolons()
		return
	}
	p.broken, p.declared = append(p.broken, p.declared[declared:]...), p.declared[:declared]
	// What cannot start a declaration may be the rest of a body that a missing `{` cut short.
	isRemainder := previous != nil && previous.End == p.span(p.tokens[first-1]).End && !p.declarationAt(first)
	if !isRemainder || previous.Parse(p.diagnostics) != nil {
		p.diagnostics.Add(problem)
	}
	p.resume(within, first)
	p.failures++
	if p.failures >= maxFailures && !p.at(scan.EOF) {
		p.report(diag.TooManySyntaxErrors, p.here(), "too many syntax errors; the rest of this file is not read", "")
		p.gaveUp = true
	}
	p.gaveUp = p.gaveUp || p.at(scan.EOF)
}

// resume moves past the broken declaration whose first token has the index first. Its brackets
// cannot be trusted, so the search is led by indentation.
func (p *parser) resume(within *container, first int) {
	failed := p.index
	indentation := p.indentation(int(p.tokens[first].Start))
	// In a container whose members are not indented, only the braces can show where it ends.
	indented := within != nil && indentation > within.indentation
	if indentation < 0 && within != nil {
		indentation = within.indentation
	}
	braces, index := 0, first
	for ; p.kindAt(index) != scan.EOF; index++ {
		token := p.tokens[index]
		own := p.indentation(int(token.Start))
		if index >= failed && index > first {
			outdented := own >= 0 && own <= max(indentation, 0)
			if within != nil && token.Kind == scan.CloseBrace && (indented && outdented && own < indentation || !indented && braces == 0) {
				break
			}
			isLocal := token.Kind == scan.Let || token.Kind == scan.At || token.Kind == scan.Static
			if outdented && p.declarationAt(index) && (braces <= 0 || !isLocal) {
				if indented && own <= within.indentation {
					within.abandoned = true
				}
				break
			}
		}
		switch token.Kind {
		case scan.OpenBrace:
			braces++
		case scan.CloseBrace:
			braces--
		}
	}
	p.seek(index)
}
