package parse

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// level is how tightly a binary operator binds.
type level uint8

const (
	notBinary level = iota
	orLevel
	andLevel
	bitOrLevel
	bitXorLevel
	bitAndLevel
	equalLevel
	compareLevel
	shiftLevel
	sumLevel
	productLevel
)

// infix is a binary operator. That of `is` has a level, but no operator.
type infix struct {
	operator ast.Operator
	level    level
}

var infixes = [scan.KindCount]infix{
	scan.OrOr: {ast.Or, orLevel}, scan.AndAnd: {ast.And, andLevel},
	scan.Pipe: {ast.BitOr, bitOrLevel}, scan.Caret: {ast.BitXor, bitXorLevel}, scan.Ampersand: {ast.BitAnd, bitAndLevel},
	scan.Equal: {ast.Equal, equalLevel}, scan.NotEqual: {ast.NotEqual, equalLevel},
	scan.Less: {ast.Less, compareLevel}, scan.LessEqual: {ast.LessEqual, compareLevel},
	scan.Greater: {ast.Greater, compareLevel}, scan.GreaterEqual: {ast.GreaterEqual, compareLevel},
	scan.In:        {ast.In, compareLevel},
	scan.ShiftLeft: {ast.ShiftLeft, shiftLevel}, scan.ShiftRight: {ast.ShiftRight, shiftLevel},
	scan.Plus: {ast.Add, sumLevel}, scan.Minus: {ast.Subtract, sumLevel},
	scan.Star: {ast.Multiply, productLevel}, scan.Slash: {ast.Divide, productLevel}, scan.Percent: {ast.Remainder, productLevel},
}

var prefixes = [scan.KindCount]ast.Operator{
	scan.Plus: ast.Add, scan.Minus: ast.Subtract, scan.Bang: ast.Not, scan.Tilde: ast.Complement,
	scan.Star: ast.Dereference, scan.Move: ast.Move, scan.Ref: ast.Ref, scan.Await: ast.Await, scan.Unsafe: ast.Unsafe,
}

// expression reads an Expr that an assignment operator may follow.
func (p *parser) expression() ast.Expr { return p.binary(orLevel) }

// value reads an Expr in a place that is not the start of a statement.
func (p *parser) value() ast.Expr {
	value := p.expression()
	p.rejectAssignment()
	return value
}

func (p *parser) rejectAssignment() {
	if !p.assignmentOperatorAt(p.index) {
		return
	}
	id, message, help := diag.AssignmentAsValue, "`"+p.spelling(p.token)+"` makes a statement, and has no value", "give it a statement of its own"
	if p.header != noHeader {
		id, message = diag.AssignmentInCondition, "`"+p.spelling(p.token)+"` assigns, which a condition cannot do"
	}
	switch {
	case p.at(scan.Move):
		help = "to compare with a negative number, leave a space: `a < -1`"
	case p.at(scan.Assign) && p.header != noHeader:
		help = "compare with `==`"
	}
	p.fail(id, p.here(), message, help)
}

// infix returns the binary operator that the current token is, after a complete operand.
func (p *parser) infix() infix {
	switch {
	case p.at(scan.Ident):
		return p.wordInfix()
	case !p.token.StartsLine:
	case p.at(scan.Star) && p.assignmentAt(p.index), p.at(scan.Less) && p.unitEnd(p.index) >= 0:
		return infix{}
	}
	return infixes[p.token.Kind]
}

func (p *parser) wordInfix() infix {
	switch p.spelling(p.token) {
	case "not":
		if p.peek(1) == scan.In {
			return infix{ast.NotIn, compareLevel}
		}
	case "is":
		if p.onLineAt(p.index+1, scan.Ident) || p.onLineAt(p.index+1, scan.Null) {
			return infix{level: equalLevel}
		}
	case "x":
		next := p.tokenAt(p.index + 1)
		plain := next.Kind == scan.Ident || next.Kind == scan.Self || next.Kind.IsLiteral()
		if !next.StartsLine && (plain || !p.token.StartsLine && p.expressionAt(p.index+1)) {
			return infix{ast.MatrixProduct, productLevel}
		}
	}
	return infix{}
}

// binary reads operands joined by operators that bind at least as tightly as lowest.
func (p *parser) binary(lowest level) ast.Expr {
	outer := p.beginChain()
	left := p.unary()
	// A state or an open range is no operand, so a tighter operator after one ends the expression.
	for last := productLevel; ; {
		next := p.infix()
		if next.level < lowest || next.level > last {
			break
		}
		if next.level == last && (last == equalLevel || last == compareLevel) {
			p.fail(diag.ChainedComparison, p.here(), "comparisons do not chain", "join them with `&&`, as in `a < b && b < c`")
		}
		left, last = p.operation(left, next), next.level
		p.addLink()
	}
	p.endChain(outer)
	return left
}

func (p *parser) operation(left ast.Expr, infix infix) ast.Expr {
	at := p.span(p.next())
	var right ast.Expr
	switch infix.operator {
	case ast.NoOperator:
		negated := p.word() == "not" && (p.peek(1) == scan.Ident || p.peek(1) == scan.Null)
		if negated {
			p.next()
		}
		state := p.state()
		return &ast.Is{Span: p.since(left.Extent()), Subject: left, Negated: negated, State: state}
	case ast.NotIn:
		at = at.To(p.span(p.next()))
		right = p.within()
	case ast.In:
		right = p.within()
	default:
		right = p.binary(infix.level + 1)
	}
	return &ast.Binary{Span: p.since(left.Extent()), Operator: infix.operator, OperatorAt: at, Left: left, Right: right}
}

// within reads what follows `in`.
func (p *parser) within() ast.Expr {
	right := p.rangeOr(shiftLevel)
	if bounds, ok := right.(*ast.Range); ok && bounds.Low == nil && bounds.High == nil {
		p.fail(diag.SyntaxError, bounds.Span, "a range after `in` needs at least one bound", "")
	}
	return right
}

func (p *parser) atRange() bool { return p.at(scan.DotDot) || p.at(scan.DotDotLess) }

// rangeOr reads a range or a single expression, with operators from lowest up.
func (p *parser) rangeOr(lowest level) ast.Expr {
	start := p.here()
	var low ast.Expr
	if !p.atRange() {
		low = p.binary(lowest)
		if !p.atRange() {
			return low
		}
	}
	bounds := &ast.Range{Low: low, Exclusive: p.next().Kind == scan.DotDotLess}
	if p.atUpperBound() {
		bounds.High = p.binary(lowest)
	}
	bounds.Span = p.since(start)
	return bounds
}

func (p *parser) atUpperBound() bool {
	if p.token.StartsLine && !p.enclosed || !p.expressionAt(p.index) {
		return false
	}
	word := p.word()
	isStep := word == "step" && p.header == statementHeader && p.peek(1) == scan.Number
	return !isStep && !isContractWord(word)
}

// rangeOrValue reads a RangeOrExpr.
func (p *parser) rangeOrValue() ast.Expr {
	value := p.rangeOr(orLevel)
	p.rejectAssignment()
	return value
}

func (p *parser) unary() ast.Expr {
	operator := prefixes[p.token.Kind]
	if operator == ast.NoOperator && !p.at(scan.Try) && !p.at(scan.Spawn) {
		return p.postfix()
	}
	p.descend()
	defer p.ascend()
	switch {
	case p.at(scan.Try):
		return p.try()
	case p.at(scan.Spawn):
		return p.spawn()
	}
	start := p.span(p.next())
	if operator == ast.Ref && p.accept(scan.Mut) {
		operator = ast.RefMut
	}
	switch {
	case operator != ast.Unsafe:
	case p.at(scan.OpenBrace):
		p.fail(diag.SyntaxError, start, "`unsafe { }` as an expression is not implemented yet", "assign to a variable in the block, or write `unsafe` before one call")
	case p.token.StartsLine:
		p.fail(diag.SyntaxError, start, "in an expression, `unsafe` takes one call on the same line", "")
	}
	operand := p.unary()
	return &ast.Unary{Span: p.since(start), Operator: operator, Operand: operand}
}

func (p *parser) try() *ast.Try {
	start := p.span(p.next())
	operand, handlers := protect(p, (*parser).expression)
	return &ast.Try{Span: p.since(start), Operand: operand, Handlers: handlers}
}

// protect reads what a `try` covers, and its handlers if it has any.
func protect[T any](p *parser, operand func(*parser) T) (covered T, handlers []ast.Arm) {
	outer := p.tryOpen
	p.tryOpen = true
	covered = operand(p)
	if p.atHandlers() {
		handlers = p.arms()
	}
	p.tryOpen = outer
	return covered, handlers
}

func (p *parser) spawn() ast.Expr {
	start := p.span(p.next())
	spawn := &ast.Spawn{}
	if word := p.word(); (word == "task" || word == "thread" || word == "process") && p.peek(1) != scan.Dot {
		spawn.Kind = p.takeWord()
	}
	if spawn.Kind.Text == "thread" {
		spawn.Configuration = p.threadConfiguration()
	}
	if p.at(scan.OpenBrace) {
		p.rejectInHeader(start, "a `spawn` block")
		spawn.Body = p.block()
	} else {
		spawn.Call = p.unary()
	}
	spawn.Span = p.since(start)
	return spawn
}

func (p *parser) threadConfiguration() ast.Expr {
	start := p.here()
	switch {
	case p.accept(scan.Move):
		path := p.pathExpression()
		return &ast.Unary{Span: p.since(start), Operator: ast.Move, Operand: path}
	case !p.at(scan.OpenBrace):
		return nil
	case p.peek(1) == scan.CloseBrace:
		switch after := p.tokenAt(p.index + 2); after.Kind {
		case scan.Ident, scan.Self, scan.Capture, scan.Fn, scan.OpenParen:
			if !after.StartsLine {
				return p.structLiteral(nil)
			}
		}
	case p.labelAt(p.index + 1):
		items := lines(p, func(p *parser) ast.Item {
			name := p.name()
			p.expect(scan.Colon)
			return ast.Item{Name: name, Value: p.value()}
		})
		return &ast.Init{Span: p.since(start), Items: items}
	}
	return nil
}

func (p *parser) rejectInHeader(span source.Span, what string) {
	if p.header != noHeader {
		p.fail(diag.BracesInHeader, span, what+" needs parentheses here, where `{` starts the body", "put `( )` around it")
	}
}

func (p *parser) postfix() ast.Expr {
	outer := p.beginChain()
	operand := p.primary()
	for {
		longer := p.suffix(operand)
		if longer == nil {
			p.endChain(outer)
			return operand
		}
		operand = longer
		p.addLink()
	}
}

// suffix reads one postfix step after operand, or returns nil if there is none.
func (p *parser) suffix(operand ast.Expr) ast.Expr {
	switch {
	case p.accept(scan.Dot):
		name := p.name()
		return &ast.Member{Span: p.since(operand.Extent()), Operand: operand, Name: name}
	case p.at(scan.OpenBrace):
		if p.header == noHeader && !p.atHandlers() {
			return p.structLiteral(operand)
		}
	case p.token.StartsLine:
	case p.at(scan.OpenParen):
		arguments := p.arguments()
		return &ast.Call{Span: p.since(operand.Extent()), Callee: operand, Arguments: arguments}
	case p.at(scan.OpenBracket):
		return p.brackets(operand)
	case p.at(scan.Less) && p.unitEnd(p.index) >= 0:
		switch operand.(type) {
		case *ast.Number, *ast.Call:
			if !p.glued() {
				p.report(diag.SyntaxError, p.here(), "a unit follows its value without a space", "write it as in `250<ms>`")
			}
		}
		return p.unit(operand)
	}
	return nil
}

func (p *parser) arguments() []ast.Expr { return list(p, scan.OpenParen, (*parser).argument) }

func (p *parser) argument() ast.Expr {
	switch {
	case p.at(scan.Underscore):
		return &ast.Blank{Span: p.span(p.next())}
	case p.labelAt(p.index):
		p.reject(diag.SyntaxError, "Sec has no named arguments", "pass the value alone")
	}
	return p.element()
}

func (p *parser) element() ast.Expr { return p.spread(p.rangeOrValue()) }

// spread reads the `...` that may follow operand.
func (p *parser) spread(operand ast.Expr) ast.Expr {
	if p.accept(scan.Ellipsis) {
		return &ast.Spread{Span: p.since(operand.Extent()), Operand: operand}
	}
	return operand
}

func (p *parser) brackets(operand ast.Expr) ast.Expr {
	arguments := list(p, scan.OpenBracket, func(p *parser) ast.Expr {
		p.typeArguments = true
		return p.rangeOrValue()
	})
	return &ast.Brackets{Span: p.since(operand.Extent()), Operand: operand, Arguments: arguments}
}

// structLiteral reads the braces after a type, or with a nil type those of an item's value.
func (p *parser) structLiteral(of ast.Expr) ast.Expr {
	start := p.here()
	if of != nil {
		start = of.Extent()
	}
	items := lines(p, (*parser).literalItem)
	return &ast.Init{Span: p.since(start), Type: of, Items: items}
}

func (p *parser) literalItem() ast.Item {
	p.rejectCollectionEntry(p.index, scan.Colon)
	switch p.peek(1) {
	case scan.Colon:
		name := p.name()
		p.next()
		if p.at(scan.OpenBrace) {
			return ast.Item{Name: name, Value: p.structLiteral(nil)}
		}
		return ast.Item{Name: name, Value: p.value()}
	case scan.Assign:
		p.fail(diag.SyntaxError, p.span(p.tokenAt(p.index+1)), "a field of a struct literal takes `:`", "write `Name: value`")
	}
	item := ast.Item{Value: p.spread(p.value())}
	if p.at(scan.FatArrow) || p.at(scan.Where) {
		p.fail(diag.SyntaxError, item.Value.Extent(), "these arms belong to no `match` or `try`",
			"the handlers of `try` start with `Err(...)` or `None`")
	}
	return item
}
