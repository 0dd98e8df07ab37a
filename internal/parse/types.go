package parse

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
)

// maxUnitExponent keeps the product of nested exponents within 32 bits.
const maxUnitExponent = 1 << 15

func (p *parser) typeExpression() ast.Expr {
	if p.at(scan.Ref) {
		p.descend()
		start, operator := p.span(p.next()), ast.Ref
		if p.accept(scan.Mut) {
			operator = ast.RefMut
		}
		operand := p.typeExpression()
		p.ascend()
		return &ast.Unary{Span: p.since(start), Operator: operator, Operand: operand}
	}
	if p.atFunctionType() {
		return p.functionType()
	}
	result, nesting := p.typeHead(), p.nesting
	for p.atOnLine(scan.OpenBracket) {
		result = p.brackets(result)
		p.descend()
	}
	p.nesting = nesting
	return result
}

func (p *parser) typeHead() ast.Expr {
	switch p.token.Kind {
	case scan.Ident:
		if p.atCName() {
			return p.cName()
		}
		path := p.pathExpression()
		if !p.atOnLine(scan.Less) {
			return path
		}
		if p.unitEnd(p.index) < 0 {
			p.reject(diag.ForeignTypeSyntax, "after a type, `<` opens a unit such as `<m/s>`, but this is none",
				"type arguments go in square brackets: `Pair[A, B]`")
		}
		return p.unit(path)
	case scan.Less:
		if p.unitEnd(p.index) >= 0 {
			return p.unit(nil)
		}
	case scan.OpenParen:
		return p.parenthesized((*parser).typeExpression)
	case scan.OpenBracket:
		p.reject(diag.ForeignTypeSyntax, "brackets follow the element type", "write `int[4]` for an array, or `ref int[]` for a slice")
	case scan.Star, scan.Ampersand:
		p.reject(diag.ForeignTypeSyntax, "a type does not start with `"+p.spelling(p.token)+"`", "write `ref T`, `ref mut T` or `RawPtr[T]`")
	case scan.Mut:
		p.reject(diag.ForeignTypeSyntax, "`mut` alone makes no type", "a mutable reference is `ref mut T`")
	}
	p.expected("a type")
	return nil
}

func (p *parser) atCName() bool { return p.peek(1) == scan.ColonColon && p.word() == "c" }

// cSeparator reads `::`.
func (p *parser) cSeparator() {
	span, before := p.here(), p.glued()
	p.next()
	if !before || !p.glued() {
		p.report(diag.SyntaxError, span, "`::` takes no white space on either side", "")
	}
}

func (p *parser) cName() ast.Expr {
	start := p.span(p.next())
	var parts []ast.Name
	for p.at(scan.ColonColon) {
		p.cSeparator()
		parts = append(parts, p.name())
	}
	return &ast.CName{Span: p.since(start), Parts: parts}
}

func (p *parser) atFunctionType() bool {
	switch p.token.Kind {
	case scan.Fn:
		return p.peek(1) == scan.OpenParen
	case scan.Mut, scan.Arrow:
		return p.peek(1) == scan.Fn && p.peek(2) == scan.OpenParen
	}
	return p.atCName() && p.peek(2) == scan.Fn
}

func (p *parser) functionType() ast.Expr {
	p.descend()
	start := p.here()
	function := &ast.FuncType{}
	switch {
	case p.accept(scan.Mut):
		function.Capability = ast.MutableCall
	case p.accept(scan.Arrow):
		function.Capability = ast.ConsumingCall
	case p.accept(scan.Ident):
		p.cSeparator()
		function.Foreign = true
	}
	p.expect(scan.Fn)
	function.Signature = p.finishSignature(p.parameterTypes(), function.Foreign)
	function.Span = p.since(start)
	p.ascend()
	return function
}

// unit reads a unit that unitEnd has recognised, after operand if that is not nil.
func (p *parser) unit(operand ast.Expr) ast.Expr {
	start := p.span(p.next())
	if operand != nil {
		start = operand.Extent()
	}
	factors := p.unitProduct(nil)
	p.expect(scan.Greater)
	return &ast.Unit{Span: p.since(start), Operand: operand, Factors: factors}
}

// unitProduct appends the factors of a product to factors.
func (p *parser) unitProduct(factors []ast.UnitFactor) []ast.UnitFactor {
	for sign := 1; ; {
		start, first := p.here(), len(factors)
		switch {
		case p.at(scan.OpenParen):
			outer := p.enter(scan.OpenParen)
			factors = p.unitProduct(factors)
			p.leave(outer)
		case !p.accept(scan.Number):
			factors = append(factors, ast.UnitFactor{Path: p.path(), Exponent: 1})
		}
		exponent := sign * p.unitExponent()
		for i := first; i < len(factors); i++ {
			factors[i].Exponent *= exponent
			if max(factors[i].Exponent, -factors[i].Exponent) >= maxUnitExponent {
				p.fail(diag.SyntaxError, p.since(start), "the exponent of this unit is too large", "")
			}
		}
		switch {
		case p.accept(scan.Star):
			sign = 1
		case p.accept(scan.Slash):
			sign = -1
		default:
			return factors
		}
	}
}

func (p *parser) unitExponent() int {
	if !p.accept(scan.Caret) {
		return 1
	}
	sign := 1
	if !p.accept(scan.Plus) && p.accept(scan.Minus) {
		sign = -1
	}
	digits := p.integer().Digits
	if !digits.IsInt64() {
		return maxUnitExponent
	}
	return sign * int(min(digits.Int64(), maxUnitExponent))
}

// signature reads parameters, a result type and perhaps `require`.
func (p *parser) signature(foreign bool) ast.Signature {
	return p.finishSignature(p.parameters(), foreign)
}

func (p *parser) parameters() []ast.Parameter { return list(p, scan.OpenParen, (*parser).parameter) }

// parameter gives the bare `...` of a C function no type.
func (p *parser) parameter() ast.Parameter {
	start := p.here()
	if p.accept(scan.Ellipsis) {
		return ast.Parameter{Span: start, Variadic: true}
	}
	p.rejectReceiver()
	parameter := ast.Parameter{Consuming: p.accept(scan.Arrow), Name: p.name()}
	if !p.accept(scan.Colon) {
		p.expected("`:` and the type of `" + scan.Abbreviate(parameter.Name.Text) + "`")
	}
	parameter.Variadic = p.accept(scan.Ellipsis)
	parameter.Type = p.typeExpression()
	p.rejectContract("a parameter")
	if p.at(scan.Assign) || p.at(scan.Define) {
		p.reject(diag.SyntaxError, "a parameter has no default value", "declare an overload without it")
	}
	parameter.Span = p.since(start)
	return parameter
}

func (p *parser) rejectReceiver() {
	last := p.index
	for kind := p.token.Kind; kind == scan.Ref || kind == scan.Mut || kind == scan.Ampersand || kind == scan.Arrow; kind = p.kindAt(last) {
		last++
	}
	switch {
	case p.kindAt(last) == scan.Self:
		p.fail(diag.ReceiverSyntax, p.here().To(p.span(p.tokens[last])), "`self` is never a parameter", "drop it: every method has `self`")
	case (p.at(scan.Ref) || p.at(scan.Mut)) && p.labelAt(last):
		p.reject(diag.SyntaxError, "`"+p.spelling(p.token)+"` does not go before a parameter's name", "a borrowed parameter is `name: ref T` or `name: ref mut T`")
	}
}

// checkParameters applies the rules on `...` and `->`, and takes a bare `...` off the list.
func (p *parser) checkParameters(parameters []ast.Parameter, foreign bool) (signature ast.Signature) {
	for i, parameter := range parameters {
		switch bare := parameter.Type == nil; {
		case parameter.Variadic && i < len(parameters)-1:
			p.fail(diag.MisplacedSyntax, parameter.Span, "a variadic parameter comes last", "")
		case bare && !foreign:
			p.fail(diag.MisplacedSyntax, parameter.Span, "only a C function takes a bare `...`", "write `name: ...Type`")
		case bare:
			return ast.Signature{Parameters: parameters[:i], CVariadic: true}
		case foreign && (parameter.Variadic || parameter.Consuming):
			p.fail(diag.MisplacedSyntax, parameter.Span, "a parameter of a C function takes neither `->` nor `...`", "a variadic C function ends in a bare `...`")
		}
	}
	return ast.Signature{Parameters: parameters}
}

// finishSignature reads what follows the parameters.
func (p *parser) finishSignature(parameters []ast.Parameter, foreign bool) ast.Signature {
	signature := p.checkParameters(parameters, foreign)
	switch {
	case p.at(scan.Colon) || p.at(scan.Arrow) && !p.atFunctionType():
		p.reject(diag.MissingResultType, "the result type follows the parameters directly", "remove the `"+p.spelling(p.token)+"`")
	case p.at(scan.OpenBrace) || p.at(scan.Comma) || p.token.Kind.Nesting() < 0 || p.token.StartsLine && p.declarationAt(p.index):
		closing := p.span(p.tokens[p.index-1])
		p.fail(diag.MissingResultType, closing, "the result type is missing", "write `void` after the `)` if there is no result")
	}
	signature.Result = p.typeExpression()
	if p.at(scan.Require) && !foreign {
		signature.Require = p.require()
	}
	return signature
}
