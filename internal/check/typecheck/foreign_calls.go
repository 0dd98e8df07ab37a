package typecheck

import (
	"slices"
	"strings"
	"unicode"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// linkName returns the symbol under which other objects know a function, or "" if they do not.
func (d *funcDecl) linkName() string {
	switch {
	case d.attributes.symbol != "":
		return d.attributes.symbol
	case d.extern != nil || d.attributes.exported:
		return d.name.Text
	}
	return ""
}

func (d *funcDecl) isForeign() bool {
	return d.attributes.exported || d.extern != nil && d.extern.Value != "Sec"
}

// checkLinkage checks an `extern` or an exported function, and that all uses of its symbol agree.
func (c *Checker) checkLinkage(decl *funcDecl) {
	e, signature, symbol := c.funcEnv(decl, decl.opaqueArguments()), c.signatureOf(decl), decl.linkName()
	if decl.isForeign() && !e.checkForeignSignature(decl.syntax, signature) {
		c.canonical(decl).HasErrors = true
	}
	switch {
	case decl.extern != nil && !slices.Contains([]string{"C", "system", "Sec"}, decl.extern.Value):
		e.errorf(diag.InvalidForeign, decl.extern.Span, "the convention must be \"C\", \"system\" or \"Sec\"")
	case decl.syntax.CVariadic && (!decl.unsafe || decl.extern.Value != "C"):
		e.errorf(diag.InvalidForeign, decl.name.Span, "a function with `...` must be `unsafe extern \"C\"`")
	case decl.attributes.exported && (decl.owner != nil || len(decl.params) > 0):
		e.errorf(diag.InvalidForeign, decl.name.Span, "only a module-level function that is not generic can be exported")
	case decl.attributes.exported && !isCIdentifier(symbol):
		e.errorf(diag.InvalidForeign, decl.name.Span, "%q is not a C identifier", symbol)
	}
	if _, isValid := c.promisedStack(decl); !isValid {
		decl.attributes.stack = nil
	}
	for _, earlier := range c.linked[symbol] {
		if earlier.attributes.exported && decl.attributes.exported {
			e.errorf(diag.DuplicateName, decl.name.Span, "the symbol `%s` is exported twice", symbol).NoteAt(earlier.name.Span, "the other is here")
			return
		}
		if !sameSignature(c.signatureOf(earlier), signature) || earlier.syntax.CVariadic != decl.syntax.CVariadic || earlier.isForeign() != decl.isForeign() {
			e.errorf(diag.InvalidForeign, decl.name.Span, "the symbol `%s` has another signature elsewhere", symbol).NoteAt(earlier.name.Span, "it is here")
			return
		}
	}
	c.linked[symbol] = append(c.linked[symbol], decl)
}

func isCIdentifier(symbol string) bool {
	isForeign := func(r rune) bool { return r > unicode.MaxASCII || !source.IsWordRune(r) }
	return symbol != "" && !unicode.IsDigit(rune(symbol[0])) && !strings.ContainsFunc(symbol, isForeign)
}

// Externs returns where each symbol that the program expects from elsewhere is declared.
func (c *Checker) Externs() map[string]source.Span {
	spans := map[string]source.Span{}
	for symbol, decls := range c.linked {
		spans[symbol] = decls[0].name.Span
	}
	return spans
}

// ForeignStacks returns the `@stack` of each symbol that the user declares `extern`. Of several
// declarations the weakest promise counts, and -1 stands for none.
func (c *Checker) ForeignStacks() map[string]int64 {
	stacks := map[string]int64{}
	for symbol, decls := range c.linked {
		for _, decl := range decls {
			if decl.extern == nil || decl.file.module.library {
				continue
			}
			if bytes, isValid := c.promisedStack(decl); isValid && stacks[symbol] >= 0 {
				stacks[symbol] = max(stacks[symbol], bytes)
			} else {
				stacks[symbol] = -1
			}
		}
	}
	return stacks
}

func (c *Checker) promisedStack(decl *funcDecl) (bytes int64, isValid bool) {
	if decl.attributes.stack == nil {
		return 0, false
	}
	return c.funcEnv(decl, decl.opaqueArguments()).layoutNumber(ast.Item{Name: ast.Name{Text: "@stack"}, Value: decl.attributes.stack})
}

// callVariadic calls a C function with `...`. Each call has a function of its own, with the extras as parameters.
func (b *body) callVariadic(fn typed.Func, signature types.Signature, leading []typed.Node, exprs []ast.Expr, span source.Span) typed.Node {
	fixed := min(len(signature.Parameters), len(exprs))
	list := b.argumentList(exprs[:fixed])
	if problem := b.arityProblem(signature, list, false); problem != "" {
		b.errorf(diag.WrongArguments, span, "`%s` %s", fn.Name, problem)
		return b.abandonCall(operand{}, list, span)
	}
	arguments := append(leading, b.passAll(list, signature, span)...)
	fn.Params = slices.Clone(fn.Params)
	for _, expr := range exprs[fixed:] {
		extra := b.extraArgument(expr)
		arguments, fn.Extras = append(arguments, extra), fn.Extras+1
		fn.Params = append(fn.Params, &typed.Local{ID: len(fn.Params), Type: typeOf(extra)})
	}
	return sequence(span, list.prelude, &typed.Call{Base: at(span, fn.Result), Func: &fn, Arguments: arguments})
}

// extraArgument checks an argument for `...`, and promotes it as C does.
func (b *body) extraArgument(expr ast.Expr) typed.Node {
	var want *types.Type
	switch b.literalOf(expr).class {
	case wholeLiteral:
		want = b.cScalar("int")
	case fractionLiteral:
		want = b.cScalar("double")
	default:
	}
	node := b.value(b.expr(expr, want))
	switch t := typeOf(node); {
	case isInvalid(node) || t.Kind == types.RawPointer || t.IsExtern() && t.Kind == types.Enum:
		return node
	case t.IsExtern() || isLongDouble(t):
		b.notImplemented(expr.Extent(), "passing `"+t.String()+"` for `...` is")
		return b.invalid(expr.Extent(), node)
	case !t.Foreign:
		b.errorf(diag.InvalidForeign, expr.Extent(), "`%s` cannot be passed for `...`", t).Helpf("convert it to a `c::` type or a `RawPtr`")
		return b.invalid(expr.Extent(), node)
	case t.Kind == types.Float:
		return intrinsic(typed.Cast, b.cScalar("double"), spanOf(node), node)
	case t.Layout().Size < 4:
		return intrinsic(typed.Cast, b.cScalar("int"), spanOf(node), node)
	}
	return node
}

// callCFunction calls through a `c::fn`, which must be known not to be null.
func (b *body) callCFunction(pointer typed.Node, call *ast.Call) typed.Node {
	signature, variadic := typeOf(pointer).CSignature()
	if !b.isNonNull(pointer) {
		b.errorf(diag.InvalidForeign, call.Callee.Extent(), "this `c::fn` may be null").Helpf("bind it to an immutable local, and test that with `is not null` first")
	}
	if variadic && b.unsafeCall != call {
		b.requireUnsafe(call.Span, "calling a variadic C function")
	}
	fn := typed.Func{Name: b.spell(call.Callee), Span: call.Callee.Extent(), Result: signature.Result, Foreign: true, Extern: true, Indirect: true, Variadic: variadic}
	fn.Params = []*typed.Local{{Type: typeOf(pointer)}}
	for i, param := range signature.Parameters {
		fn.Params = append(fn.Params, &typed.Local{ID: i + 1, Type: param.Type})
	}
	if !variadic && len(call.Arguments) > len(signature.Parameters) {
		return b.fail(diag.WrongArguments, call.Span, "this function takes %s, not %d", count(len(signature.Parameters), "argument"), len(call.Arguments))
	}
	return b.callVariadic(fn, *signature, []typed.Node{b.value(pointer)}, call.Arguments, call.Span)
}

// callback checks c::callback(f).
func (b *body) callback(call *ast.Call, want *types.Type) typed.Node {
	if len(call.Arguments) != 1 {
		return b.fail(diag.WrongArguments, call.Span, "`c::callback` takes one function")
	}
	var wanted *types.Type
	if want != nil {
		if signature, _ := want.CSignature(); signature != nil {
			wanted = b.Types.Function(*signature)
		}
	}
	var fn *typed.Func
	value := b.expr(call.Arguments[0], wanted)
	switch node := value.(type) {
	case *typed.Callable:
		fn = node.Func
	case *typed.Struct:
		if len(node.Fields) == 0 {
			fn = b.lambdas[node.Type]
		}
	}
	if isInvalid(value) {
		return value
	}
	if fn == nil {
		return b.fail(diag.InvalidForeign, call.Arguments[0].Extent(), "`c::callback` takes the name of a function, or a lambda that captures nothing")
	}
	signature := *typeOf(value).Signature
	valid := b.checkCResult(signature.Result, call.Span)
	for _, param := range signature.Parameters {
		valid = valid && b.checkCParameter(param.Type, call.Span)
	}
	if !valid {
		return b.invalid(call.Span)
	}
	return &typed.Callable{Base: at(call.Span, b.Types.CFunction(b.Types.Function(signature), false)), Func: fn}
}
