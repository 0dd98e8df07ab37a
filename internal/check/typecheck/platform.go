package typecheck

import (
	"math/big"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// planOf returns the plan whose parameters a module reads.
func (c *Checker) planOf(input *Module) *platform.Plan {
	if input.Library {
		return c.Plan.ForRuntime()
	}
	if input.Plan != nil {
		return input.Plan
	}
	return c.Plan
}

// readsParameter reports whether an expression is `config.NAME`, where no declaration hides `config`.
func (e *env) readsParameter(member *ast.Member) bool {
	if !namesConfig(member) {
		return false
	}
	for b := e.enclosing; b != nil; b = b.outer {
		if b.variables[configName] != nil {
			return false
		}
	}
	_, isTypeParameter := e.typeArgument(configName)
	return isTypeParameter == nil && e.lookupMember(configName) == nil && e.lookupModule(configName) == nil
}

// substituted returns the literal that `config.NAME` stands for, and any other expression as it is.
func (e *env) substituted(expr ast.Expr) ast.Expr {
	member, isMember := expr.(*ast.Member)
	if !isMember || !e.readsParameter(member) {
		return expr
	}
	parameter, _ := e.file.module.plan.Parameter(member.Name.Text)
	switch parameter.Kind {
	case platform.BoolParameter:
		return &ast.Bool{Span: member.Span, Value: parameter.Text == "true"}
	case platform.StringParameter:
		return &ast.String{Span: member.Span, Value: parameter.Text}
	case platform.IntegerParameter, platform.FloatParameter:
		magnitude, isNegative := strings.CutPrefix(parameter.Text, "-")
		whole, fraction, isReal := strings.Cut(magnitude, ".")
		digits, isNumber := new(big.Int).SetString(whole+fraction, 10)
		if !isNumber {
			return expr
		}
		number := &ast.Number{Span: member.Span, Digits: digits, Exponent: -int64(len(fraction)), Real: isReal}
		if isNegative {
			return &ast.Unary{Span: member.Span, Operator: ast.Subtract, Operand: number}
		}
		return number
	}
	return expr
}

// parameter checks `config.NAME`.
func (b *body) parameter(member *ast.Member, want *types.Type) operand {
	if literal := b.substituted(member); literal != ast.Expr(member) {
		return b.resolve(literal, want)
	}
	if b.meetsProbe(member.Name.Span) {
		b.offerParameters()
	}
	reportUnknownParameter(diag.UnknownMember, member, b.file.module.plan, b.report)
	return valueOf(b.invalid(member.Span))
}

// signedParameter is signedNumber for an expression whose number may be a parameter.
func (e *env) signedParameter(expr ast.Expr) (*ast.Number, bool) {
	negative := false
	for {
		switch part := e.substituted(unparenthesised(expr)).(type) {
		case *ast.Number:
			return part, negative
		case *ast.Unary:
			if part.Operator != ast.Add && part.Operator != ast.Subtract {
				return nil, false
			}
			expr, negative = part.Operand, negative != (part.Operator == ast.Subtract)
		default:
			return nil, false
		}
	}
}

// requireCapability reports whether the plan allows a construct that counts even where it is not reached, and says why not.
func (e *env) requireCapability(capability platform.Capability, span source.Span, what string) bool {
	refusal := e.Plan.Require(capability)
	if refusal == nil {
		return true
	}
	d := e.report.Platformf(refusal.ID, span, "%s needs the capability `%s`, %s", what, capability, refusal.Message)
	if refusal.Help != "" {
		d.Helpf("%s", refusal.Help)
	}
	return false
}

// panicHandlerName is the function of the core that the program's handler takes the place of.
const panicHandlerName = "_PanicHandler"

// bindPanicHandler makes the core call the function that the plan names. A module that is checked
// or tested apart from the program may lack it.
func (c *Checker) bindPanicHandler() {
	wanted := c.Plan.Panic()
	if wanted.Strategy != platform.CallHandler {
		return
	}
	isProgram := c.entry.name == "main" && len(c.entry.files) > 0
	m := c.modules[wanted.Module]
	if wanted.Module == "main" && isProgram {
		m = c.entry
	}
	switch {
	case m == nil && !isProgram:
	case m == nil || m.library:
		c.Diagnostics.Platformf(diag.UnknownPlatformName, source.Span{}, "`panic_handler` names the module `%s`, which the project does not have", wanted.Module)
	case m.scope[wanted.Function] == nil:
		d := c.Diagnostics.Platformf(diag.UnknownPlatformName, source.Span{}, "`panic_handler` names `%s`, which the module `%s` does not declare", wanted.Function, wanted.Module)
		suggest(d, wanted.Function, sortedNames(m.scope))
	default:
		handler := *m.scope[wanted.Function]
		handler.file = c.coreEntity(panicHandlerName).file // so that the core sees it, however private it is
		c.core.scope[panicHandlerName] = &handler
	}
}

// panicHandler returns the program's handler, if it has one of the right type.
func (c *Checker) panicHandler() *funcDecl {
	found := c.core.scope[panicHandlerName]
	if found == nil || found.name == panicHandlerName && found.funcs != nil && found.funcs[0].file.module.library || found.kind == brokenEntity {
		return nil
	}
	wanted := c.Types.Reference(c.coreType("PanicInfo"), false)
	for _, decl := range found.funcs {
		signature := c.signatureOf(decl)
		if len(decl.params) == 0 && !decl.unsafe && decl.extern == nil && signature.Result == c.Types.Never &&
			len(signature.Parameters) == 1 && signature.Parameters[0].Type == wanted {
			return decl
		}
	}
	c.Diagnostics.Platformf(diag.InvalidConfiguration, found.span, "`%s` is the `panic_handler`, so it must be a `fn(info: ref PanicInfo) never`", found.name)
	return nil
}

// EntryPoints returns the user's functions at which execution starts: `main` or the tests, the
// panic handler, the console driver and the exports.
func (c *Checker) EntryPoints() []*typed.Func {
	entries := []*funcDecl{c.main}
	if tests := c.selectedTests(); len(tests) > 0 {
		entries = nil
		for _, test := range tests {
			entries = append(entries, c.entry.suite().funcs[test])
		}
	}
	var funcs []*typed.Func
	for _, decl := range slices.Concat(entries, []*funcDecl{c.panicHandler()}, c.consoleDriver(), c.exports) {
		if decl != nil && len(decl.params) == 0 && !decl.file.module.library {
			funcs = append(funcs, c.canonical(decl).Func)
		}
	}
	return funcs
}

// Needs returns the capability that a library function declares with `@needs`, or "".
func (c *Checker) Needs(fn *typed.Func) platform.Capability {
	if inst := c.instances[fn]; inst != nil && inst.decl != nil {
		return inst.decl.attributes.needs
	}
	return ""
}
