package parse

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
)

// bodyAfterHeader reads the block of an `if`, `while` or `for`.
func (p *parser) bodyAfterHeader() *ast.Block {
	if !p.at(scan.OpenBrace) {
		p.expected("`{` to start the body")
	}
	// `Name { field: 1` could start a type-first declaration, but not with a value after the colon.
	before := p.tokens[p.index-1]
	if (before.Kind == scan.Ident || before.Kind == scan.CloseBracket) && p.labelAt(p.index+1) &&
		(p.peek(3) != scan.Ident && !p.peek(3).IsKeyword() || p.kindAt(p.groupEnd(p.index)) == scan.OpenBrace) {
		p.fail(diag.BracesInHeader, p.span(before).To(p.here()), "a struct literal needs parentheses here, where `{` starts the body", "put `( )` around it")
	}
	return p.block()
}

// ifStatement reads a whole `else if` chain in a loop, as it may be very long.
func (p *parser) ifStatement() ast.Stmt {
	outer := p.beginChain()
	first := p.ifBranch()
	links := 0
	for last := first; last.Else == nil && p.accept(scan.Else); links++ {
		if !p.at(scan.If) {
			last.Else = p.block()
			continue
		}
		next := p.ifBranch()
		last.Else, last = next, next
	}
	// This chain leans to the right, so its tallest part may come last.
	for range links {
		p.addLink()
	}
	p.endChain(outer)
	for branch := first; branch != nil; branch, _ = branch.Else.(*ast.If) {
		branch.Span = p.since(branch.Span)
	}
	return first
}

func (p *parser) ifBranch() *ast.If {
	start := p.span(p.next())
	if p.at(scan.Let) {
		p.reject(diag.SyntaxError, "a condition declares nothing with `let`", "write `if option is Some(value)`, or use `match`")
	}
	return &ast.If{Span: start, Condition: inHeader(p, statementHeader, (*parser).value), Then: p.bodyAfterHeader()}
}

func (p *parser) forStatement() ast.Stmt {
	start := p.span(p.next())
	loop := &ast.For{}
	if !p.at(scan.OpenBrace) {
		p.rejectForeignLoop()
		for more := true; more; more = p.accept(scan.Comma) {
			binder := p.boundName()
			if binder.Mode == ast.BindMutable {
				p.fail(diag.SyntaxError, binder.Span, "a loop variable cannot be `mut`", "to change the elements, write `ref mut`")
			}
			loop.Binders = append(loop.Binders, binder)
		}
		p.expect(scan.In)
		loop.Source = inHeader(p, statementHeader, (*parser).rangeOrValue)
		if p.word() == "step" {
			p.next()
			loop.Step = inHeader(p, statementHeader, (*parser).value)
		}
	}
	loop.Body = p.bodyAfterHeader()
	loop.Span = p.since(start)
	return loop
}

// rejectForeignLoop fails if what follows `for` is a condition or a C-style header.
func (p *parser) rejectForeignLoop() {
	switch next := p.peek(1); {
	case next == scan.In || next == scan.Comma || next == scan.EOF || p.at(scan.Ref) || p.at(scan.Mut):
	case next == scan.Define || next == scan.Assign || p.at(scan.Let) || p.at(scan.Semicolon):
		p.reject(diag.ForeignLoop, "Sec has no three-part `for`", "loop over a range, as in `for i in 0..<n`, or use `while`")
	case p.at(scan.OpenParen):
		p.reject(diag.ForeignLoop, "the header of `for` takes no parentheses", "write `for i in 0..<n`, or use `while`")
	case p.expressionAt(p.index) && next != scan.Ident:
		p.reject(diag.ForeignLoop, "`for` takes no condition", "write `while condition { }`, or `for name in source { }`")
	}
}

func (p *parser) switchStatement() ast.Stmt {
	start := p.span(p.next())
	statement := &ast.Switch{}
	if !p.at(scan.OpenBrace) {
		statement.Subject = inHeader(p, statementHeader, (*parser).value)
	}
	outer := p.enter(scan.OpenBrace)
	for hasDefault := false; p.more(); {
		keyword := p.token
		clause := p.clause()
		switch {
		case !hasDefault:
			statement.Clauses = append(statement.Clauses, clause)
		case keyword.Kind == scan.Default:
			p.fail(diag.MisplacedSyntax, p.span(keyword), "a `switch` has one `default` at most", "")
		default:
			p.fail(diag.MisplacedSyntax, p.span(keyword), "a `case` cannot follow `default`", "move `default` to the end")
		}
		hasDefault = keyword.Kind == scan.Default
	}
	p.leave(outer)
	statement.Span = p.since(start)
	return statement
}

func (p *parser) clause() (clause ast.Clause) {
	start := p.here()
	if !p.accept(scan.Default) {
		if !p.accept(scan.Case) {
			p.expected("`case`, `default` or `}`")
		}
		for more := true; more; more = p.accept(scan.Comma) {
			clause.Items = append(clause.Items, p.caseItem())
		}
	}
	p.expect(scan.Colon)
	for p.more() && !p.at(scan.Case) && !p.at(scan.Default) {
		clause.Body = append(clause.Body, p.statement())
		p.skipSemicolons()
	}
	clause.Span = p.since(start)
	return clause
}

func (p *parser) caseItem() (item ast.CaseItem) {
	start := p.here()
	if relation := infixes[p.token.Kind]; relation.level == compareLevel && !p.at(scan.In) && !p.expressionAt(p.index) {
		p.next()
		item.Relation, item.Value = relation.operator, p.value()
	} else {
		item.Value = p.rangeOrValue()
	}
	item.Span = p.since(start)
	return item
}
