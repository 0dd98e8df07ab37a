package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// callee is something that can be called: a declared function, an interface's requirement, or neither for a function value.
type callee struct {
	decl        *funcDecl
	requirement *requirement
	signature   types.Signature // in terms of params
	params      []*typeParam
	fixed       []*types.Type // the leading type arguments, which its type supplies
}

// plan is a callee with all its type arguments.
type plan struct {
	*callee
	arguments []*types.Type
	signature types.Signature
}

func (c *Checker) calleeOf(decl *funcDecl, fixed []*types.Type) *callee {
	if decl == nil {
		return nil
	}
	return &callee{decl: decl, signature: c.signatureOf(decl), params: decl.params, fixed: fixed}
}

func (c *Checker) calleesOf(decls []*funcDecl, fixed []*types.Type) []*callee {
	callees := make([]*callee, 0, len(decls))
	for _, decl := range decls {
		if !decl.duplicate {
			callees = append(callees, c.calleeOf(decl, fixed))
		}
	}
	return callees
}

// plain is the plan of a callee that has no type parameters of its own.
func (f *callee) plain(c *Checker) plan {
	return plan{callee: f, arguments: f.fixed, signature: c.instantiateSignature(f.signature, f.params, f.fixed)}
}

// inheritFor puts a named type in place of its carrier, though not in the result if it has contracts.
func (f *callee) inheritFor(c *Checker, named *types.Type) {
	carrier := named.Carrier()
	if len(f.params) > 0 && f.params[0].name.Text == "Self" {
		carrier = f.params[0].typ
	}
	if carrier.IsCollection() {
		f.signature = c.instantiateSignature(f.signature, f.params[:len(f.fixed)], f.fixed)
	}
	result := f.signature.Result
	f.signature = c.rewriteSignature(f.signature, replacing(carrier, named))
	if len(c.contractsOf(named)) > 0 || f.decl.name.Text == "ToString" {
		f.signature.Result = result
	}
}

func (b *body) call(call *ast.Call, want *types.Type) typed.Node {
	if width, isBits := bitWidthSyntax(call.Callee); isBits {
		bits, _ := b.lowBits(width, call)
		return bits
	}
	if isCName(call.Callee, "callback") {
		return b.callback(call, want)
	}
	op := b.resolve(call.Callee, nil)
	if name, isName := call.Callee.(*ast.Name); isName && op.kind == functionOperand && len(op.fallback) == 0 {
		// A member that cannot take so many arguments does not hide a name of the language.
		takes := func(c *callee) bool { return c.isVariadic() || len(c.signature.Parameters) == len(call.Arguments) }
		if builtin, ok := b.languageName(name); ok && !slices.ContainsFunc(op.callees, takes) {
			op = builtin
		}
	}
	switch op.kind {
	case typeOperand:
		return b.callType(op, call, want)
	case variantOperand:
		return b.variant(op, call, want)
	case registerFieldOperand, registerMethodOperand:
		return b.callRegisterMethod(op, call)
	case handleOperand:
		return b.callHandle(op, call)
	case builtinOperand:
		return b.callBuiltin(op, call, want)
	case functionOperand:
		return b.callNamed(op, call, want)
	case propertyOperand:
		if op.getter != nil && op.getter.decl != nil && op.getter.decl.attributes.parentheses && len(call.Arguments) == 0 {
			return b.getProperty(op)
		}
	default:
	}
	return b.callValue(through(b.unwrapped(b.evaluated(op, nil))), call)
}

// callType checks `T(...)`, which is a conversion unless the core gives T a constructor of this form.
func (b *body) callType(op operand, call *ast.Call, want *types.Type) typed.Node {
	if b.namesAtomic(op.typeName) {
		return b.newAtomic(op.typ, call, want)
	}
	if made := b.schedulerConstructor(op, call, want); made != nil {
		return made
	}
	if t := b.completeType(op.typeName, op.span); t != b.Types.Invalid {
		return b.conversion(t, call, want)
	}
	return b.invalid(call.Span)
}

// callNamed checks a call of declared functions, some of which take more than their signatures say.
func (b *body) callNamed(op operand, call *ast.Call, want *types.Type) typed.Node {
	takesNothing := func(c *callee) bool { return len(c.signature.Parameters) == 0 }
	if op.label == "ToString" && len(call.Arguments) == 0 && op.node != nil && !slices.ContainsFunc(op.callees, takesNothing) {
		return b.defaultText(op.node, call.Span)
	}
	if special := b.collectionCall(op, call); special != nil {
		return special
	}
	if len(op.callees) == 1 && op.callees[0].decl != nil && op.callees[0].decl.syntax.CVariadic {
		if b.unsafeCall != call {
			b.requireUnsafe(call.Span, "calling `"+op.label+"`")
		}
		return b.callVariadic(*b.canonical(op.callees[0].decl).Func, op.callees[0].signature, nil, call.Arguments, call.Span)
	}
	return b.callFunction(op, call, call.Arguments, want)
}

// callFunction resolves a call among overloads. The syntax is a call or a `new`.
func (b *body) callFunction(op operand, syntax ast.Expr, exprs []ast.Expr, want *types.Type) typed.Node {
	span := syntax.Extent()
	list := b.argumentList(exprs)
	chosen, ok := b.choose(op, syntax, list, want)
	if !ok {
		return b.abandonCall(op, list, span)
	}
	if b.names != nil {
		b.referToOverload(chosen, calledName(syntax))
	}
	if decl := chosen.decl; decl != nil && decl.unsafe && b.unsafeCall != syntax {
		b.requireUnsafe(span, "calling `"+op.label+"`")
	}
	b.checkLiteralFormat(chosen, exprs)
	chosen = b.plainTwin(chosen, exprs)
	return sequence(span, list.prelude, b.invoke(chosen, op.node, b.passAll(list, chosen.signature, span), span))
}

// abandonCall checks the arguments of a call that has failed, for their own errors.
func (b *body) abandonCall(op operand, list *argumentList, span source.Span) typed.Node {
	var parts []typed.Node
	for _, a := range list.items {
		if a.node == nil {
			a.node = b.expr(a.expr, b.Types.Invalid)
		}
		parts = append(parts, a.node)
	}
	if op.meaning != nil && len(op.callees) == 1 && op.callees[0].signature.Result.Kind == types.Never {
		return b.invalidOf(b.Types.Never, span, parts...)
	}
	return b.invalid(span, parts...)
}

// invoke builds a call whose arguments have been adapted. The receiver is nil if there is none.
func (b *body) invoke(chosen plan, receiver typed.Node, arguments []typed.Node, span source.Span) typed.Node {
	if chosen.requirement != nil {
		return b.invokeRequirement(chosen, receiver, arguments, span)
	}
	decl := chosen.decl
	if slices.Contains(chosen.arguments, b.Types.Invalid) {
		return b.invalidOf(chosen.signature.Result, span, arguments...)
	}
	b.checkInterruptCall(decl, receiver, span)
	if special := b.hardwareCall(chosen, receiver, arguments, span); special != nil {
		return special
	}
	target := b.versionFor(chosen, receiver, span)
	// A member that a named type inherits was written for the carrier.
	for i, argument := range arguments {
		if t := target.signature.Parameters[i].Type; t != chosen.signature.Parameters[i].Type {
			arguments[i] = retype(argument, t)
		}
	}
	if decl.hasReceiver() {
		if receiver == nil {
			return b.fail(diag.WrongKindOfName, span, "`%s` is a method, so it needs a value to be called on", decl.name.Text)
		}
		arguments = slices.Insert(arguments, 0, b.receiverArgument(receiver, target))
	}
	b.noteType(target.Result)
	result := retype(&typed.Call{Base: at(span, target.Result), Func: target.Func, Arguments: arguments}, chosen.signature.Result)
	if decl.kind == initFunc && b.isResult(target.Result) {
		return b.fallible(result, "`new "+b.funcEnv(decl, chosen.arguments).self().String()+"` can fail")
	}
	return result
}

// fallible unwraps the Result of an operation that is only allowed under `try`.
func (b *body) fallible(result typed.Node, what string) typed.Node {
	if b.region == nil {
		b.errorf(diag.NeedsTry, spanOf(result), "%s, so it needs `try`", what)
		return b.invalidOf(typeOf(result).Arguments[0], spanOf(result), result)
	}
	return b.unwrap(result)
}

func (b *body) receiverArgument(receiver typed.Node, method *instance) typed.Node {
	span, self := spanOf(receiver), method.Params[0].Type
	switch {
	case method.Role == typed.BorrowsThreadLocal || method.Role == typed.ChangesThreadLocal:
		return b.threadLocalReceiver(receiver, method)
	case method.decl.owner.selfByValue && self.Kind == types.Slice && typeOf(receiver).Is(types.Array):
		return b.sharedSlice(receiver)
	case method.decl.owner.selfByValue && self.Kind == types.Slice:
		slice := b.reborrow(receiver, self.Mutable, span)
		slice.Implicit = true
		return slice
	case method.decl.owner.selfByValue:
		return retype(b.scalar(receiver), self)
	case method.decl.attributes.consuming: // it ends as a temporary does
		receiver = b.move(receiver, span)
	case method.decl.owner.builtin != nil:
		receiver = b.lasting(b.aligned(receiver))
	}
	if t := typeOf(receiver); t.Kind == types.Named && t.IsCollection() && method.Library && b.isMutating(method) {
		b.requireUnconstrained(receiver, span)
	}
	b.checkAligned(receiver, span)
	borrow := &typed.Borrow{Base: at(span, b.Types.Reference(self.Element, forReading)), Place: receiver, Implicit: true}
	from := rootOf(receiver)
	if _, isCapture := from.node.(*typed.Environment); isCapture && b.isMutating(method) {
		b.closure.mutates = true
		if !from.indirect && !b.instance.opaque && b.mayTakeFields(method) {
			b.closure.note(receiver, false)
		}
	}
	b.instance.receivers = append(b.instance.receivers, receiverUse{body: b, borrow: borrow, callee: method, onSelf: b.isSelf(from.node)})
	return borrow
}

func (b *body) invokeRequirement(chosen plan, receiver typed.Node, arguments []typed.Node, span source.Span) typed.Node {
	r, base := chosen.requirement, at(span, chosen.signature.Result)
	switch {
	case r.static && receiver != nil:
		return b.fail(diag.WrongKindOfName, span, "`%s` is static, so it cannot be called through a value", r.name.Text)
	case !r.static && receiver == nil:
		return b.fail(diag.WrongKindOfName, span, "`%s` needs a value to be called on", r.name.Text)
	case receiver == nil:
		return &typed.Invalid{Base: base} // stands in while the type parameter is opaque
	case typeOf(receiver).Kind != types.View:
		if r.mutable {
			b.requireMutable(receiver, span, "call the mutating member `"+r.name.Text+"` on")
		}
		return &typed.Invalid{Base: base}
	}
	slot := slices.Index(b.interfaceOf(typeOf(receiver).Element).slots, r)
	if slot < 0 {
		return b.fail(diag.WrongKindOfName, span, "`%s` mentions `Self`, so it cannot be called through a view", r.name.Text)
	}
	if r.mutable {
		b.requireExclusive(receiver, span, "call the mutating member `"+r.name.Text+"` on")
	}
	view := &typed.Borrow{Base: at(spanOf(receiver), b.Types.Reference(typeOf(receiver).Element, r.mutable)), Place: receiver, Implicit: true}
	return &typed.CallView{Base: base, View: view, Slot: slot, Arguments: arguments}
}

// construct checks `new T(...)`.
func (b *body) construct(expr *ast.New) typed.Node {
	t := b.valueType(expr.Type)
	op := operand{kind: functionOperand, span: expr.Span, label: "new " + t.String(), meaning: &meaning{}}
	if decl := b.declOf(t); decl != nil {
		op.callees = b.calleesOf(b.withoutTestOnly(decl.inits), t.Arguments)
	}
	takesNothing := func(c *callee) bool { return b.arityProblem(c.signature, &argumentList{}, false) == "" }
	switch {
	case t == b.Types.Invalid:
	case len(expr.Arguments) == 0 && !slices.ContainsFunc(op.callees, takesNothing):
		return b.requireDefault(t, expr.Span, "no `init` takes no arguments")
	case len(op.callees) == 0:
		b.errorf(diag.WrongArguments, expr.Span, "`%s` has no `init`", t)
	default:
		return b.callFunction(op, expr, expr.Arguments, nil)
	}
	return b.abandonCall(op, b.argumentList(expr.Arguments), expr.Span)
}
