package parse

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

var compoundOperators = [scan.KindCount]ast.Operator{
	scan.PlusAssign: ast.Add, scan.MinusAssign: ast.Subtract, scan.StarAssign: ast.Multiply, scan.SlashAssign: ast.Divide,
	scan.PercentAssign: ast.Remainder, scan.AmpersandAssign: ast.BitAnd, scan.PipeAssign: ast.BitOr,
	scan.CaretAssign: ast.BitXor, scan.ShiftLeftAssign: ast.ShiftLeft, scan.ShiftRightAssign: ast.ShiftRight,
	scan.Increment: ast.Add, scan.Decrement: ast.Subtract,
}

var jumps = [scan.KindCount]ast.JumpKind{
	scan.Break: ast.Break, scan.Continue: ast.Continue, scan.Fallthrough: ast.Fallthrough, scan.Cancel: ast.Cancel,
}

func (p *parser) block() *ast.Block {
	start := p.here()
	outer := p.enter(scan.OpenBrace)
	var statements []ast.Stmt
	if p.salvages {
		statements = p.salvagedStatements(outer)
		return &ast.Block{Span: p.since(start), Statements: statements}
	}
	for p.more() {
		statements = append(statements, p.statement())
		p.skipSemicolons()
	}
	p.leave(outer)
	return &ast.Block{Span: p.since(start), Statements: statements}
}

// statement dispatches on the first token.
func (p *parser) statement() ast.Stmt {
	start := p.here()
	switch p.token.Kind {
	case scan.Let, scan.Static:
		return p.let(start, nil, p.accept(scan.Static))
	case scan.If:
		return p.ifStatement()
	case scan.Return:
		return p.returnStatement(false)
	case scan.For:
		return p.forStatement()
	case scan.While:
		p.next()
		condition, body := inHeader(p, statementHeader, (*parser).value), p.bodyAfterHeader()
		return &ast.While{Span: p.since(start), Condition: condition, Body: body}
	case scan.Switch:
		return p.switchStatement()
	case scan.Select:
		return p.selectStatement()
	case scan.Asm:
		return p.asmStatement()
	case scan.Break, scan.Continue, scan.Fallthrough, scan.Cancel:
		return p.jump()
	case scan.Defer:
		p.next()
		body := p.block()
		return &ast.Defer{Span: p.since(start), Body: body}
	case scan.Discard:
		p.next()
		value := p.value()
		return &ast.Discard{Span: p.since(start), Value: value}
	case scan.Panic:
		return p.panicStatement()
	case scan.Assert:
		return p.assertStatement()
	case scan.Try:
		return p.tryStatement()
	case scan.Match:
		match := p.match()
		return &ast.ExprStmt{Span: match.Extent(), Value: match}
	case scan.Unsafe:
		if p.peek(1) == scan.OpenBrace {
			p.next()
			body := p.block()
			return &ast.UnsafeBlock{Span: p.since(start), Body: body}
		}
	case scan.At:
		if !p.expressionAt(p.index) {
			return p.attributedLet()
		}
	case scan.Ident:
		p.rejectTest()
		if statement := p.wordStatement(); statement != nil {
			return statement
		}
	}
	if p.typedDeclarationAt(p.index) {
		return p.typedDeclaration(start, nil)
	}
	if !p.expressionAt(p.index) {
		p.rejectStatement()
	}
	return p.finishStatement(p.expression())
}

// rejectStatement explains why the current token starts no statement.
func (p *parser) rejectStatement() {
	switch {
	case p.at(scan.OpenBrace):
		p.reject(diag.MisplacedSyntax, "a block is not a statement by itself", "remove the braces, or write `if true { }`")
	case p.at(scan.Else):
		p.reject(diag.MisplacedSyntax, "this `else` follows no `if`", "")
	case p.at(scan.Case) || p.at(scan.Default):
		p.reject(diag.MisplacedSyntax, "`"+p.spelling(p.token)+"` stands only directly inside a `switch`", "")
	case p.declarationAt(p.index):
		problem := newError(diag.MisplacedSyntax, p.here(), "only variables are declared inside a function", "move this to module level")
		panic(abort{problem.NoteAt(p.span(p.open[len(p.open)-1]), "or does this `{` lack its `}`?")})
	case p.at(scan.Underscore) || p.at(scan.Increment) || p.at(scan.Decrement):
		p.rejectOperand()
	}
	p.expected("a statement")
}

// wordStatement reads a statement that starts with a contextual word, or returns nil.
func (p *parser) wordStatement() ast.Stmt {
	start := p.here()
	switch word := p.spelling(p.token); {
	case word == "unreachable" && p.atUnreachable():
		p.next()
		return &ast.Jump{Span: start, Kind: ast.Unreachable}
	case !p.onLineAt(p.index+1, scan.Ident) && !p.onLineAt(p.index+1, scan.Self):
	case word == "join":
		p.next()
		handle := p.postfix()
		return &ast.Join{Span: p.since(start), Handle: handle}
	case word == "detach":
		p.next()
		handle := p.value()
		discards := p.atOnLine(scan.Discard) && p.accept(scan.Discard)
		return &ast.Detach{Span: p.since(start), Handle: handle, Discard: discards}
	case (word == "var" || word == "const") && (p.peek(2) == scan.Assign || p.peek(2) == scan.Define):
		p.reject(diag.DeclarationOperator, "Sec has no `"+word+"`", foreignWords[word])
	}
	return nil
}

// finishStatement makes a statement of an expression and the assignment that may follow it.
func (p *parser) finishStatement(first ast.Expr) ast.Stmt {
	if p.assignmentOperatorAt(p.index) {
		return p.assignment(first)
	}
	if p.at(scan.Define) || p.at(scan.DefineMove) {
		name := p.quote(first.Extent(), "name")
		p.fail(diag.DeclarationOperator, p.here(), "a declaration starts with `let`",
			"write `let "+name+" "+p.spelling(p.token)+" ...` to declare, or `"+name+" = ...` to assign")
	}
	return &ast.ExprStmt{Span: first.Extent(), Value: first}
}

func (p *parser) assignment(target ast.Expr) *ast.Assign {
	token := p.next()
	assign := &ast.Assign{Target: target, Operator: compoundOperators[token.Kind], OperatorAt: p.span(token), Move: token.Kind == scan.Move}
	if token.Kind == scan.Increment || token.Kind == scan.Decrement {
		assign.Value = &ast.Number{Span: assign.OperatorAt, Digits: big.NewInt(1)}
		p.rejectAssignment()
		if !p.token.StartsLine && infixes[p.token.Kind].level != notBinary {
			p.fail(diag.AssignmentAsValue, assign.OperatorAt, "`"+p.spelling(token)+"` makes a statement, and has no value", "give it a statement of its own")
		}
	} else {
		assign.Value = p.value()
	}
	assign.Span = p.since(target.Extent())
	return assign
}

// tryStatement reads a statement that starts with `try`, which may cover an assignment.
func (p *parser) tryStatement() ast.Stmt {
	start := p.here()
	first := p.expression()
	try, isTry := first.(*ast.Try)
	if !isTry || try.Handlers != nil || !p.assignmentOperatorAt(p.index) {
		return p.finishStatement(first)
	}
	assign, handlers := protect(p, func(p *parser) *ast.Assign { return p.assignment(try.Operand) })
	return &ast.TryAssign{Span: p.since(start), Assign: assign, Handlers: handlers}
}

func (p *parser) jump() ast.Stmt {
	token := p.next()
	if p.atOnLine(scan.Ident) && (p.peek(1) == scan.CloseBrace || p.tokenAt(p.index+1).StartsLine) {
		p.reject(diag.SyntaxError, "Sec has no labels", "`"+p.spelling(token)+"` stands alone")
	}
	return &ast.Jump{Span: p.span(token), Kind: jumps[token.Kind]}
}

func (p *parser) returnStatement(inArm bool) ast.Stmt {
	start := p.span(p.next())
	statement := &ast.Return{}
	if p.expressionAt(p.index) && (!p.token.StartsLine || !inArm && !p.atStatementOfItsOwn()) {
		statement.Value = p.value()
		if p.at(scan.Comma) && (!inArm || p.expressionAt(p.index+1) && !p.tokenAt(p.index+1).StartsLine) {
			p.reject(diag.SeveralResults, "a function returns one value", "return a struct that holds them all")
		}
	} else if p.atOnLine(scan.If) || p.atOnLine(scan.Switch) || p.atOnLine(scan.Ampersand) {
		p.rejectOperand()
	}
	statement.Span = p.since(start)
	return statement
}

// atStatementOfItsOwn reports whether the line after a `return` cannot be its operand.
func (p *parser) atStatementOfItsOwn() bool {
	return p.token.Kind.IsKeyword() || p.assignmentAt(p.index) || p.typedDeclarationAt(p.index) ||
		p.atUnreachable() || p.atHandleStatement("join") || p.atHandleStatement("detach")
}

func (p *parser) panicStatement() ast.Stmt {
	start := p.span(p.next())
	statement := &ast.Panic{}
	switch {
	case p.atOnLine(scan.OpenParen):
		p.reject(diag.SyntaxError, "`panic` is a statement, not a function", "write `panic \"message\"`")
	case !p.token.StartsLine && p.expressionAt(p.index):
		statement.Message = p.message("panic")
	}
	statement.Span = p.since(start)
	return statement
}

func (p *parser) assertStatement() ast.Stmt {
	start := p.span(p.next())
	statement := &ast.Assert{Condition: p.value()}
	if p.accept(scan.Comma) {
		statement.Message = p.message("assert")
	}
	statement.Span = p.since(start)
	return statement
}

func (p *parser) message(keyword string) *ast.String {
	message := p.plainString("the message of `" + keyword + "`")
	if p.atOnLine(scan.Plus) {
		p.reject(diag.SyntaxError, "the message of `"+keyword+"` is one plain string", "")
	}
	return message
}

func (p *parser) attributedLet() ast.Stmt {
	start := p.here()
	attributes := p.attributes()
	if !p.at(scan.Let) {
		p.failIfUnreadable()
		p.fail(diag.MisplacedSyntax, attributes[0].Span, "inside a function, only a `let` takes attributes", "")
	}
	return p.let(start, attributes, false)
}

func (p *parser) let(start source.Span, attributes []ast.Attribute, static bool) *ast.Let {
	p.expect(scan.Let)
	let := &ast.Let{Attributes: attributes, Static: static, Mutable: p.accept(scan.Mut)}
	for more := true; more; more = p.accept(scan.Comma) {
		let.Bindings = append(let.Bindings, p.binding())
	}
	let.Span = p.since(start)
	return let
}

func (p *parser) binding() ast.Binding {
	if p.at(scan.OpenParen) {
		p.reject(diag.SyntaxError, "`let` does not take a value apart", "declare each name with its own value")
	}
	binding := ast.Binding{Name: p.declaredName()}
	if p.accept(scan.Colon) {
		binding.Type = p.typeExpression()
		p.rejectContract("a variable")
		return p.typedInitializer(binding)
	}
	name := scan.Abbreviate(binding.Name.Text)
	switch p.token.Kind {
	case scan.Define:
	case scan.DefineMove:
		binding.Move = true
	case scan.Assign:
		p.reportOperator(":=", "a variable gets its first value with `:=`", "write `let "+name+" := ...`")
	case scan.Move:
		binding.Move = true
		p.reportOperator(":<-", "without a type, a move into a new variable is `:<-`", "write `let "+name+" :<- ...`")
	default:
		if p.token.StartsLine {
			p.failIfUnreadable()
			p.fail(diag.SyntaxError, binding.Name.Span, "`"+name+"` needs a value or a type", "write `"+name+" := value` or `"+name+": Type`")
		}
		p.expected("`:=` and a value, or `:` and a type, after `" + name + "`")
	}
	p.next()
	binding.Value = p.value()
	return binding
}

// typedInitializer reads the value that may follow a name whose type is written.
func (p *parser) typedInitializer(binding ast.Binding) ast.Binding {
	switch {
	case p.at(scan.Define):
	case p.atOnLine(scan.Move):
		binding.Move = true
	case p.at(scan.Assign):
		p.reportOperator(":=", "a variable gets its first value with `:=`", "replace `=` with `:=`")
	case p.at(scan.DefineMove):
		binding.Move = true
		p.reportOperator("<-", "after a type, a move into a new variable is `<-`", "replace `:<-` with `<-`")
	default:
		return binding
	}
	p.next()
	binding.Value = p.value()
	return binding
}

// typedDeclaration reads what typedDeclarationAt has recognised.
func (p *parser) typedDeclaration(start source.Span, attributes []ast.Attribute) *ast.Let {
	of := p.typeExpression()
	let := &ast.Let{Attributes: attributes}
	if p.at(scan.OpenParen) {
		let.Bindings = list(p, scan.OpenParen, func(p *parser) ast.Binding {
			name := p.declaredName()
			p.expect(scan.Define)
			return ast.Binding{Name: name, Type: of, Value: p.value()}
		})
	} else {
		let.Mutable = p.accept(scan.Mut)
		p.expect(scan.Colon)
		if p.at(scan.For) || p.at(scan.While) {
			p.fail(diag.SyntaxError, of.Extent(), "Sec has no labels", "leave a nested loop with a flag or with `return`")
		}
		for more := true; more; more = p.accept(scan.Comma) {
			let.Bindings = append(let.Bindings, p.typedInitializer(ast.Binding{Name: p.declaredName(), Type: of}))
		}
	}
	let.Span = p.since(start)
	return let
}
