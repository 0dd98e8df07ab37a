package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// testingRule describes one of the functions of `testing`.
type testingRule struct {
	parameters  string // as a message shows them
	least, most int
	ends        bool // it can end the test, which it does with a `return`
}

var testingRules = map[string]testingRule{
	"Pass":         {ends: true},
	"Fail":         {parameters: "message", least: 1, most: 1, ends: true},
	"Skip":         {parameters: "message", least: 1, most: 1, ends: true},
	"Log":          {parameters: "message", least: 1, most: 1},
	"Expect":       {parameters: "condition[, message]", least: 1, most: 2},
	"Require":      {parameters: "condition[, message]", least: 1, most: 2, ends: true},
	"ExpectEqual":  {parameters: "expected, actual[, message]", least: 2, most: 3},
	"RequireEqual": {parameters: "expected, actual[, message]", least: 2, most: 3, ends: true},
	"Run":          {parameters: "name, fn() void { ... }", least: 2, most: 2},
}

// testingMember resolves `testing.Name` where it is not called. It returns nil after an error.
func (e *env) testingMember(name ast.Name) *entity {
	if name.Text == "TestResult" {
		return e.harness().scope[name.Text]
	}
	if rule, isFunction := testingRules[name.Text]; isFunction {
		e.errorf(diag.WrongKindOfName, name.Span, "`testing.%s` is not a value", name.Text).
			Helpf("call it: `testing.%s(%s)`", name.Text, rule.parameters)
		return nil
	}
	suggest(e.errorf(diag.UnknownMember, name.Span, "`testing` has no `%s`", name.Text), name.Text, append(sortedNames(testingRules), "TestResult"))
	return nil
}

// testingCall checks a call to a function of `testing`. It returns nil for any other call.
func (b *body) testingCall(call *ast.Call) typed.Node {
	member, isMember := call.Callee.(*ast.Member)
	if !b.file.isTest || !isMember || !b.namesTesting(member.Operand) {
		return nil
	}
	name, span, arguments := member.Name.Text, call.Span, call.Arguments
	rule, known := testingRules[name]
	switch {
	case !known:
		return nil
	case len(arguments) < rule.least || len(arguments) > rule.most:
		b.errorf(diag.WrongArguments, span, "this call is written `testing.%s(%s)`", name, rule.parameters)
	case rule.ends && b.inDefer:
		b.errorf(diag.MisplacedTesting, member.Span, "`testing.%s` ends the test, which a `defer` block cannot do", name).
			Helpf("use `testing.Expect` or `testing.ExpectEqual`")
	case rule.ends && !b.isTestBody():
		b.errorf(diag.MisplacedTesting, member.Span, "`testing.%s` stands only directly in a test or a subtest: ending a test from elsewhere is not implemented yet", name).
			Helpf("return an error and call the helper with `try`, or use `testing.Expect` or `testing.ExpectEqual`")
	default:
		return b.validTestingCall(name, rule, call)
	}
	if rule.ends && rule.least == rule.most {
		return b.invalidOf(b.Types.Never, span)
	}
	return b.invalid(span)
}

func (b *body) namesTesting(expr ast.Expr) bool {
	found := b.file.scope["testing"]
	return isName(expr, "testing") && found != nil && found.kind == moduleEntity && found.module == b.harness() &&
		b.variables["testing"] == nil && b.lookupMember("testing") == nil
}

func (b *body) validTestingCall(name string, rule testingRule, call *ast.Call) typed.Node {
	span, arguments := call.Span, call.Arguments
	switch name {
	case "Pass":
		return b.endTest(span)
	case "Fail", "Skip":
		return b.endTest(span, b.callHarness("_"+name, span, nil, b.site(span), b.testMessage(arguments, span)))
	case "Log":
		return b.callHarness("_Log", span, nil, b.site(span), b.testMessage(arguments, span))
	case "Expect":
		return b.callHarness("_Expect", span, nil, b.site(span), b.condition(arguments[0]), b.testMessage(arguments[1:], span))
	case "Require":
		holds := b.callHarness("_Require", span, nil, b.site(span), b.condition(arguments[0]), b.testMessage(arguments[1:], span))
		return b.unless(holds, b.endTest(span))
	case "Run":
		return b.subtest(arguments[0], arguments[1], span)
	}
	return b.expectEqual(arguments, rule.ends, span)
}

// testMessage checks the message that a call may end with.
func (b *body) testMessage(rest []ast.Expr, span source.Span) typed.Node {
	if len(rest) == 0 {
		return b.text("", span)
	}
	return b.initializer(rest[0], b.Types.String)
}

// expectEqual evaluates its arguments once, compares them as `==` does, and shows them if they differ.
func (b *body) expectEqual(arguments []ast.Expr, ends bool, span source.Span) typed.Node {
	expected, actual := b.operands(arguments[0], arguments[1], nil, b.operand)
	message := b.testMessage(arguments[2:], span)
	for _, operand := range []typed.Node{expected, actual} {
		if t := typeOf(operand); isInvalid(operand) || isValueless(t) || b.isPack(t) {
			return b.undefinedOperator(ast.Equal, span, expected, actual)
		}
	}
	var steps []typed.Node
	inPlace := func(node typed.Node) typed.Node {
		node = b.aligned(node)
		if !typed.IsPlace(node) {
			return b.holdIn(&steps, node)
		}
		held := b.holdIn(&steps, b.borrow(node, forReading))
		return referent(held, spanOf(node))
	}
	expected = inPlace(b.fixed(b.fixed(expected, actual), message))
	actual = inPlace(b.fixed(actual, message))
	message = inPlace(message)
	equal := b.compare(ast.Equal, expected, actual, span)
	if isInvalid(equal) {
		return b.invalid(span, steps...)
	}
	failure := []typed.Node{b.callHarness("_Unequal", span, []*types.Type{typeOf(expected), typeOf(actual)},
		b.site(span), b.borrow(expected, forReading), b.borrow(actual, forReading), take(message))}
	if ends {
		failure = append(failure, b.endTest(span))
	}
	return sequence(span, steps, b.unless(equal, failure...))
}

// subtest checks `testing.Run`, whose lambda is a test body of its own.
func (b *body) subtest(nameSyntax, bodySyntax ast.Expr, span source.Span) typed.Node {
	if literal, ok := unparenthesised(nameSyntax).(*ast.String); ok && literal.Value == "" {
		b.errorf(diag.InvalidTest, literal.Span, "the name of a subtest cannot be empty")
	}
	name := b.initializer(nameSyntax, b.Types.String)
	lambda, isLambda := unparenthesised(bodySyntax).(*ast.Lambda)
	if !isLambda {
		b.errorf(diag.InvalidTest, bodySyntax.Extent(), "the body of a subtest is a lambda that is written in the call").
			Helpf("write `fn() void { ... }`")
		return b.invalid(span, name)
	}
	b.file.module.suite().boundaries[lambda.Start] = true
	closure := b.lambda(lambda)
	if isInvalid(closure) {
		return b.invalid(span, name)
	}
	if signature := typeOf(closure).Signature; len(signature.Parameters) > 0 || signature.Result != b.Types.Void {
		b.errorf(diag.InvalidTest, source.Span{Start: lambda.Start, End: lambda.Body.Start}, "a subtest takes no parameters and returns `void`")
		return b.invalid(span, name, closure)
	}
	return b.callHarness("_Run", span, []*types.Type{typeOf(closure)}, b.site(span), name, closure)
}
