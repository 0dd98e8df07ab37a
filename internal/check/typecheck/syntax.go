package typecheck

import "github.com/secc-lang/secc/internal/ast"

// The functions of this file recognise forms of syntax. They resolve no name.

func unparenthesised(expr ast.Expr) ast.Expr {
	for {
		paren, ok := expr.(*ast.Paren)
		if !ok {
			return expr
		}
		expr = paren.Operand
	}
}

func isName(expr ast.Expr, text string) bool {
	name, ok := expr.(*ast.Name)
	return ok && name.Text == text
}

// somePayload returns the e of Some(e), and otherwise nil.
func somePayload(expr ast.Expr) ast.Expr {
	if call, ok := unparenthesised(expr).(*ast.Call); ok && isName(call.Callee, "Some") && len(call.Arguments) == 1 {
		return call.Arguments[0]
	}
	return nil
}

func isSpread(expr ast.Expr) bool {
	_, spreads := expr.(*ast.Spread)
	return spreads
}

func isLiteral(expr ast.Expr, value bool) bool {
	literal, ok := unparenthesised(expr).(*ast.Bool)
	return ok && literal.Value == value
}

func isFailure(expr ast.Expr) bool {
	call, ok := unparenthesised(expr).(*ast.Call)
	return ok && isName(call.Callee, "Err")
}

func isSlicing(expr *ast.Brackets) bool {
	if len(expr.Arguments) != 1 {
		return false
	}
	_, isRange := expr.Arguments[0].(*ast.Range)
	return isRange
}

// withoutSigns looks through parentheses and prefix signs.
func withoutSigns(expr ast.Expr) (operand ast.Expr, negative bool) {
	for {
		expr = unparenthesised(expr)
		sign, ok := expr.(*ast.Unary)
		if !ok || sign.Operator != ast.Add && sign.Operator != ast.Subtract {
			return expr, negative
		}
		expr, negative = sign.Operand, negative != (sign.Operator == ast.Subtract)
	}
}

// signedNumber recognises a number with any signs before it.
func signedNumber(expr ast.Expr) (number *ast.Number, negative bool) {
	operand, negative := withoutSigns(expr)
	number, _ = operand.(*ast.Number)
	return number, negative
}

// bitWidthSyntax recognises `bit`, for which the width is nil, and `bit[width]`.
func bitWidthSyntax(expr ast.Expr) (width ast.Expr, ok bool) {
	if brackets, isBrackets := expr.(*ast.Brackets); isBrackets && len(brackets.Arguments) == 1 {
		expr, width = brackets.Operand, brackets.Arguments[0]
	}
	name, isName := expr.(*ast.Name)
	return width, isName && name.Text == "bit"
}

func namesVariant(pattern *ast.Pattern, name string) bool {
	return len(pattern.Path) > 0 && pattern.Path[len(pattern.Path)-1].Text == name
}

func attributesOf(decl ast.Decl) []ast.Attribute {
	switch decl := decl.(type) {
	case *ast.Func:
		return decl.Attributes
	case *ast.Property:
		return decl.Attributes
	case *ast.Let:
		return decl.Attributes
	case *ast.TypeDecl:
		return decl.Attributes
	case *ast.Impl:
		return decl.Attributes
	case *ast.UnitDecl:
		return decl.Attributes
	case *ast.Hardware:
		return decl.Attributes
	case *ast.Test:
		return decl.Attributes
	}
	return nil
}
