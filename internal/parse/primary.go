package parse

import (
	"slices"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
)

func (p *parser) primary() ast.Expr {
	if p.typeArguments && p.atFunctionType() && !p.atLambda() {
		return p.functionType()
	}
	start := p.here()
	switch p.token.Kind {
	case scan.Ident:
		if p.atCName() {
			return p.cName()
		}
		return new(p.takeWord())
	case scan.Number:
		return p.number()
	case scan.String, scan.RawString:
		return p.anyString()
	case scan.Interpolated:
		return p.interpolation()
	case scan.Character:
		value, fault := scan.ReadCharacter(p.text, p.next())
		p.failOn(fault)
		return &ast.Character{Span: start, Value: value}
	case scan.True, scan.False:
		return &ast.Bool{Span: start, Value: p.next().Kind == scan.True}
	case scan.Null:
		return &ast.Null{Span: p.span(p.next())}
	case scan.Self:
		return &ast.Self{Span: p.span(p.next())}
	case scan.OpenParen:
		return p.parenthesized((*parser).value)
	case scan.OpenBracket:
		elements := list(p, scan.OpenBracket, (*parser).element)
		return &ast.Array{Span: p.since(start), Elements: elements}
	case scan.New:
		p.next()
		of := p.typeExpression()
		if !p.atOnLine(scan.OpenParen) {
			p.expected("the arguments of `new` on its line, as in `new T()`")
		}
		arguments := p.arguments()
		return &ast.New{Span: p.since(start), Type: of, Arguments: arguments}
	case scan.Match:
		return p.match()
	}
	if !p.expressionAt(p.index) || p.at(scan.Invalid) {
		p.rejectOperand()
	}
	switch p.token.Kind {
	case scan.Less:
		return p.unit(nil)
	case scan.At:
		p.next()
		path := p.compilerPath()
		arguments := p.arguments()
		return &ast.CompilerCall{Span: p.since(start), Path: path, Arguments: arguments}
	}
	return p.lambda()
}

// compilerPath reads `a.b` after `@`. The library's queries are `@type.Name`, keyword though it is.
func (p *parser) compilerPath() []ast.Name {
	if !p.at(scan.Type) {
		return p.path()
	}
	first := p.takeWord()
	p.expect(scan.Dot)
	return append([]ast.Name{first}, p.path()...)
}

// rejectOperand explains why the current token starts no expression.
func (p *parser) rejectOperand() {
	switch p.token.Kind {
	case scan.If, scan.Switch:
		if !p.token.StartsLine {
			p.reject(diag.MisplacedSyntax, "`"+p.spelling(p.token)+"` is a statement, and has no value", "assign in each branch, or use `match`")
		}
	case scan.Unsafe:
		p.reject(diag.MisplacedSyntax, "`unsafe { }` is a statement, and has no value", "")
	case scan.Increment, scan.Decrement:
		p.reject(diag.AssignmentAsValue, "`"+p.spelling(p.token)+"` follows its operand, and makes a statement", "two signs need a space: `- -a`")
	case scan.OpenBrace:
		p.rejectCollectionEntry(p.index+1, scan.Colon, scan.Comma)
	case scan.Ampersand:
		p.reject(diag.SyntaxError, "`&` is not a prefix operator", "borrow with `ref a` or `ref mut a`")
	case scan.Underscore:
		p.reject(diag.SyntaxError, "`_` is not a value or a place", "to drop a value, write `discard value`")
	}
	p.expected("an expression")
}

// rejectCollectionEntry fails if the token at index is a literal before one of the separators.
func (p *parser) rejectCollectionEntry(index int, separators ...scan.Kind) {
	if kind := p.kindAt(index); (kind == scan.Number || kind == scan.String || kind == scan.Character) && slices.Contains(separators, p.kindAt(index+1)) {
		p.reject(diag.NotImplemented, "map and set literals are not implemented yet", "start with an empty one, and add the entries one by one")
	}
}

func (p *parser) parenthesized(operand func(*parser) ast.Expr) ast.Expr {
	start := p.here()
	outer := p.enter(scan.OpenParen)
	p.typeArguments = outer.typeArguments
	inner := operand(p)
	if p.at(scan.Comma) {
		p.reject(diag.SyntaxError, "Sec has no tuples", "use a struct")
	}
	p.leave(outer)
	return &ast.Paren{Span: p.since(start), Operand: inner}
}

func (p *parser) number() *ast.Number {
	token := p.next()
	number, fault := scan.ReadNumber(p.text, token)
	p.failOn(fault)
	number.Span = p.span(token)
	switch digits := number.Digits; {
	case number.Suffix == 't' && digits.BitLen() > 8:
		p.report(diag.MalformedNumber, number.Span, "a `char` has a code from 0 to 255", "the suffix of a `rune` is `r`")
		digits.SetInt64(0)
	case number.Suffix == 'r' && (digits.BitLen() > 21 || !utf8.ValidRune(rune(digits.Int64()))):
		p.report(diag.MalformedNumber, number.Span, "a `rune` is at most 0x10FFFF, and not a surrogate", "")
		digits.SetInt64(0)
	}
	return number
}

// integer reads a number without a point or an exponent.
func (p *parser) integer() *ast.Number {
	if !p.at(scan.Number) {
		p.expected("an integer")
	}
	number := p.number()
	if number.Real {
		p.fail(diag.SyntaxError, number.Span, "expected an integer, found a number with a point or an exponent", "")
	}
	return number
}

// anyString reads the current token, which is a plain or raw string.
func (p *parser) anyString() *ast.String {
	token := p.next()
	value, fault := scan.ReadString(p.text, token)
	p.failOn(fault)
	return &ast.String{Span: p.span(token), Value: value}
}

// plainString reads a string in double quotes; what describes it for an error.
func (p *parser) plainString(what string) *ast.String {
	if !p.at(scan.String) {
		p.expected(what + ", as a plain string in double quotes")
	}
	return p.anyString()
}

func (p *parser) interpolation() ast.Expr {
	p.descend()
	token := p.next()
	text := p.text[:token.End-1]
	interpolation := &ast.Interpolation{Span: p.span(token)}
	for at := int(token.Start) + len(`$"`); at < len(text); {
		value, end, fault := scan.ReadRun(text, at)
		p.failOn(fault)
		if end > at {
			interpolation.Parts = append(interpolation.Parts, &ast.String{Span: p.offsets(at, end), Value: value})
		}
		at = end
		if at < len(text) {
			var hole ast.Expr
			hole, at = p.hole(text, at)
			interpolation.Parts = append(interpolation.Parts, hole)
		}
	}
	p.ascend()
	return interpolation
}

// hole reads the hole whose `{` is at offset, and returns the offset after its `}`.
func (p *parser) hole(text string, offset int) (ast.Expr, int) {
	inner := newParserOver(p.file, text, p.diagnostics, offset)
	defer inner.release()
	inner.nesting = p.nesting
	start := inner.span(inner.next())
	if inner.at(scan.CloseBrace) {
		p.fail(diag.EmptyHole, start.To(inner.here()), "this hole is empty", "write an expression in it, or `{{}}` for literal braces")
	}
	value := inner.value()
	switch {
	case inner.at(scan.Colon):
		inner.reject(diag.SyntaxError, "a hole has no format specifiers", "format the value with a call inside the hole")
	case !inner.at(scan.CloseBrace):
		inner.expected("`}` to end the hole")
	}
	if _, isText := value.(*ast.String); isText {
		// A bare *ast.String among the parts would be taken for a run of text.
		value = &ast.Paren{Span: value.Extent(), Operand: value}
	}
	p.height = max(p.height, inner.height)
	return value, int(inner.token.End)
}

// atLambda tells a function literal from a function type, where both may stand.
func (p *parser) atLambda() bool {
	if !p.at(scan.Fn) {
		return false
	}
	if p.peek(2) != scan.CloseParen {
		return p.labelAt(p.index+2) || p.peek(2) == scan.Arrow && p.labelAt(p.index+3)
	}
	end := p.typeEnd(p.index)
	return end >= 0 && p.kindAt(end) == scan.OpenBrace
}

func (p *parser) lambda() ast.Expr {
	start := p.here()
	p.rejectInHeader(start, "a lambda")
	lambda := &ast.Lambda{}
	if p.at(scan.Capture) {
		lambda.Captures = p.captures()
	}
	p.expect(scan.Fn)
	lambda.Signature = p.signature(false)
	lambda.Body = p.block()
	lambda.Span = p.since(start)
	return lambda
}

func (p *parser) match() ast.Expr {
	p.descend()
	start := p.span(p.next())
	subject := inHeader(p, matchHeader, (*parser).value)
	arms := p.arms()
	p.ascend()
	return &ast.Match{Span: p.since(start), Subject: subject, Arms: arms}
}

// inHeader reads what stands between a keyword and the brace of its body.
func inHeader[T any](p *parser, kind header, read func(*parser) T) T {
	outer := p.header
	p.header = kind
	result := read(p)
	p.header = outer
	return result
}
