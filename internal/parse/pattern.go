package parse

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

func (p *parser) arms() []ast.Arm {
	outer := p.enter(scan.OpenBrace)
	if !p.more() {
		p.reject(diag.SyntaxError, "a `match` needs at least one arm", "")
	}
	var arms []ast.Arm
	for p.more() {
		arms = append(arms, p.arm())
		if p.at(scan.Comma) {
			p.report(diag.SyntaxError, p.span(p.next()), "arms have no separator", "remove the `,`")
		}
	}
	p.leave(outer)
	return arms
}

func (p *parser) arm() ast.Arm {
	arm := ast.Arm{Pattern: p.pattern()}
	if p.at(scan.Pipe) || p.at(scan.Comma) {
		p.reject(diag.SyntaxError, "a pattern has no alternatives", "write an arm for each, or use `switch`")
	}
	if p.at(scan.If) {
		p.reject(diag.SyntaxError, "a guard starts with `where`", "write `Pattern where condition =>`")
	}
	if p.accept(scan.Where) {
		arm.Guard = p.value()
	}
	p.expect(scan.FatArrow)
	switch p.token.Kind {
	case scan.OpenBrace:
		arm.Body = p.block()
	case scan.Return:
		arm.Body = p.returnStatement(true)
	case scan.Break, scan.Continue, scan.Panic, scan.Discard, scan.Assert, scan.Let, scan.If, scan.For, scan.While, scan.Switch:
		p.reject(diag.MisplacedSyntax, "`"+p.spelling(p.token)+"` is a statement, so this arm needs braces", "write `=> { ... }`")
	default:
		value := p.expression()
		if p.assignmentOperatorAt(p.index) {
			p.reject(diag.AssignmentAsValue, "assignment is a statement, so this arm needs braces", "write `=> { ... }`")
		}
		arm.Body = &ast.ExprStmt{Span: value.Extent(), Value: value}
	}
	arm.Span = p.since(arm.Pattern.Span)
	return arm
}

func (p *parser) pattern() *ast.Pattern {
	start := p.here()
	switch kind := p.token.Kind; {
	case p.accept(scan.Underscore):
		return &ast.Pattern{Span: start, Kind: ast.WildcardPattern}
	case p.word() == "empty" && (p.peek(1) == scan.FatArrow || p.peek(1) == scan.Where):
		p.next()
		return &ast.Pattern{Span: start, Kind: ast.EmptyPattern}
	case p.word() == "Err" && p.peek(1) == scan.OpenParen && (p.peek(2) == scan.Dot || p.peek(3) == scan.Dot):
		pattern := &ast.Pattern{Path: p.path(), Form: ast.ParenPayload}
		outer := p.enter(scan.OpenParen)
		if dot := p.here(); p.accept(scan.Dot) {
			pattern.Inner = p.variantPattern(dot, []ast.Name{p.name()})
		} else {
			pattern.Inner = p.variantPattern(dot, p.path())
		}
		p.leave(outer)
		pattern.Span = p.since(start)
		return pattern
	case kind.IsLiteral() || kind == scan.True || kind == scan.False || kind == scan.Minus || p.atRange():
		p.reject(diag.SyntaxError, "a pattern cannot be a literal or a range", "compare values with `switch`")
	case kind == scan.Default || kind == scan.Else:
		p.reject(diag.SyntaxError, "the pattern that matches everything is `_`", "")
	case kind != scan.Ident:
		p.expected("a pattern")
	}
	return p.variantPattern(start, p.path())
}

func (p *parser) variantPattern(start source.Span, path []ast.Name) *ast.Pattern {
	pattern := &ast.Pattern{Path: path}
	switch p.token.Kind {
	case scan.OpenParen:
		pattern.Form, pattern.Binder = ast.ParenPayload, p.payloadBinder(true)
	case scan.OpenBrace:
		pattern.Form, pattern.Fields = ast.FieldsPayload, lines(p, (*parser).fieldPattern)
	}
	pattern.Span = p.since(start)
	return pattern
}

func (p *parser) payloadBinder(optional bool) (binder *ast.Binder) {
	outer := p.enter(scan.OpenParen)
	if p.more() || !optional {
		binder = new(p.binder())
	}
	p.leave(outer)
	return binder
}

func (p *parser) fieldPattern() ast.FieldPattern {
	field := p.name()
	if p.accept(scan.Colon) {
		return ast.FieldPattern{Field: field, Binder: p.binder()}
	}
	return ast.FieldPattern{Field: field, Binder: ast.Binder{Span: field.Span, Name: field}}
}

// binder reads a name in a pattern.
func (p *parser) binder() ast.Binder {
	if p.token.Kind.IsLiteral() || p.at(scan.True) || p.at(scan.False) {
		p.reject(diag.SyntaxError, "a pattern cannot hold a literal", "bind a name, and test it with `where`")
	}
	binder := p.boundName()
	if p.at(scan.OpenParen) || p.at(scan.Dot) || p.at(scan.OpenBrace) {
		p.reject(diag.SyntaxError, "patterns do not nest", "bind a name, and match it in the arm")
	}
	return binder
}

// boundName reads `_` or `["ref"] ["mut"] Ident`.
func (p *parser) boundName() ast.Binder {
	start := p.here()
	if p.at(scan.Underscore) {
		return ast.Binder{Span: start, Name: p.takeWord()}
	}
	mode := ast.BindValue
	switch borrows, mutable := p.accept(scan.Ref), p.accept(scan.Mut); {
	case borrows && mutable:
		mode = ast.BindRefMut
	case borrows:
		mode = ast.BindRef
	case mutable:
		mode = ast.BindMutable
	}
	name := p.name()
	return ast.Binder{Span: p.since(start), Mode: mode, Name: name}
}

var stateKinds = map[string]ast.PatternKind{"null": ast.NullPattern, "available": ast.AvailablePattern, "empty": ast.EmptyPattern}

// state reads what follows `is` or `is not`.
func (p *parser) state() *ast.Pattern {
	start := p.here()
	if kind, ok := stateKinds[p.spelling(p.token)]; ok && p.peek(1) != scan.Dot {
		p.next()
		return &ast.Pattern{Span: start, Kind: kind}
	}
	pattern := &ast.Pattern{Path: p.path()}
	if p.atOnLine(scan.OpenParen) {
		pattern.Form, pattern.Binder = ast.ParenPayload, p.payloadBinder(false)
	}
	pattern.Span = p.since(start)
	return pattern
}
