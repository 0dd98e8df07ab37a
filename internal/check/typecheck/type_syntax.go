package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// typeName is a resolved name of a type. A generic declaration has no typ until it gets arguments.
type typeName struct {
	typ   *types.Type
	decl  *typeDecl
	outer []*types.Type // the arguments of the type that decl is nested in
}

// valueType resolves the type of a variable, a parameter, a field or an element.
func (e *env) valueType(expr ast.Expr) *types.Type {
	t := e.resultType(expr)
	// The scheduler passes on the result type of a task as a type argument.
	if t.Kind == types.Void && !e.inLibrary() || t.Kind == types.Never {
		e.errorf(diag.InvalidType, expr.Extent(), "`%s` can only be the result of a function", t)
		return e.Types.Invalid
	}
	return t
}

// resultType is valueType, but allows void and never.
func (e *env) resultType(expr ast.Expr) *types.Type {
	t := e.pointeeType(expr)
	if t.IsIncomplete() {
		e.errorf(diag.InvalidForeign, expr.Extent(), "`%s` is incomplete, so it can stand only behind `RawPtr` or `ref`", t)
		return e.Types.Invalid
	}
	return t
}

// pointeeType is resultType, but allows incomplete C types.
func (e *env) pointeeType(expr ast.Expr) *types.Type {
	t := e.anyType(expr)
	if e.rejectInstance(t, expr.Extent()) {
		return e.Types.Invalid
	}
	if t.Kind == types.Interface {
		e.errorf(diag.InvalidType, expr.Extent(), "the interface `%s` is a type only behind a reference", t).
			Note("owned interface values are not implemented yet").
			Helpf("write `ref %s` or `ref mut %s`", t, t)
		return e.Types.Invalid
	}
	return t
}

// anyType is resultType, but allows interfaces.
func (e *env) anyType(expr ast.Expr) *types.Type {
	switch expr := expr.(type) {
	case *ast.Name, *ast.Member:
		return e.completeType(e.typePath(expr), expr.Extent())
	case *ast.Paren:
		return e.anyType(expr.Operand)
	case *ast.Brackets:
		return e.bracketType(expr, nil)
	case *ast.FuncType:
		return e.functionType(expr)
	case *ast.Unary:
		if expr.Operator == ast.Ref || expr.Operator == ast.RefMut {
			return e.referenceType(expr)
		}
	case *ast.Unit:
		return e.writtenQuantity(expr)
	case *ast.CName:
		return e.cType(expr)
	}
	e.errorf(diag.InvalidType, expr.Extent(), "a type is expected here")
	return e.Types.Invalid
}

func (e *env) completeType(name typeName, span source.Span) *types.Type {
	if name.typ != nil {
		return name.typ
	}
	spelling := "RawPtr"
	if name.decl != nil {
		spelling = name.decl.origin.Name
	}
	e.errorf(diag.WrongTypeArguments, span, "`%s` needs type arguments", spelling).Helpf("write `%s[...]`", spelling)
	return e.Types.Invalid
}

// typePath resolves Name, module.Name and Outer.Inner.
func (e *env) typePath(expr ast.Expr) typeName {
	invalid := typeName{typ: e.Types.Invalid}
	switch expr := expr.(type) {
	case *ast.Name:
		return e.simpleTypeName(expr)
	case *ast.Member:
		if qualifier, ok := expr.Operand.(*ast.Name); ok {
			if found := e.file.scope[qualifier.Text]; found != nil && found.kind == moduleEntity {
				e.refer(found, qualifier.Span)
				return e.entityAsType(e.moduleMember(found.module, expr.Name), nil, expr.Span)
			}
		}
		outer := e.anyType(expr.Operand)
		if outer == e.Types.Invalid {
			return invalid
		}
		if decl := e.declOf(outer); decl != nil && decl.members[expr.Name.Text] != nil {
			e.requireVisible(decl.members[expr.Name.Text], expr.Name.Span)
			return e.entityAsType(decl.members[expr.Name.Text], outer.Arguments, expr.Span)
		}
		e.errorf(diag.UnknownMember, expr.Name.Span, "`%s` has no nested type `%s`", outer, expr.Name.Text)
		return invalid
	}
	return typeName{typ: e.anyType(expr)}
}

func (e *env) simpleTypeName(name *ast.Name) typeName {
	if t, param := e.typeArgument(name.Text); t != nil {
		e.referToParam(param, name.Span)
		if param != nil && param.pack {
			e.errorf(diag.InvalidType, name.Span, "a type pack is used only by the last parameter, as `...%s`", name.Text)
			t = e.Types.Invalid
		}
		return typeName{typ: t}
	}
	if found := e.lookupMember(name.Text); found != nil && found.kind == typeEntity {
		return e.entityAsType(found, e.arguments[:len(found.owner.params)], name.Span)
	}
	found := e.lookupGlobal(name.Text)
	if found == nil || found.kind != typeEntity {
		if builtin, ok := e.builtinTypeName(name); ok {
			if e.names != nil {
				e.note(name.Text, name.Span, use{entity: &entity{kind: typeEntity, name: name.Text}, typ: builtin.typ})
			}
			return builtin
		}
	}
	if found == nil {
		e.reportUnknown(name, nil)
	}
	return e.entityAsType(found, nil, name.Span)
}

func (e *env) builtinTypeName(name *ast.Name) (typeName, bool) {
	if name.Text == "RawPtr" {
		return typeName{}, true
	}
	t := e.Types.Builtin(name.Text)
	return typeName{typ: t}, t != nil
}

func (e *env) entityAsType(found *entity, outer []*types.Type, span source.Span) typeName {
	e.refer(found, span)
	switch {
	case found == nil || found.kind == brokenEntity:
	case found.kind != typeEntity:
		e.errorf(diag.WrongKindOfName, span, "`%s` is not a type", found.name).NoteAt(found.span, "it is declared here")
	case len(found.typeDecl.params) > len(outer):
		return typeName{decl: found.typeDecl, outer: outer}
	default:
		return typeName{typ: e.typeInstance(found.typeDecl, outer)}
	}
	return typeName{typ: e.Types.Invalid}
}

// bracketType resolves type arguments and array dimensions. With a reference around it,
// a first dimension of `[]` makes a slice.
func (e *env) bracketType(expr *ast.Brackets, reference *ast.Unary) *types.Type {
	var groups []*ast.Brackets
	head := ast.Expr(expr)
	for inner, ok := expr, true; ok; inner, ok = head.(*ast.Brackets) {
		groups, head = append(groups, inner), inner.Operand
	}
	slices.Reverse(groups)
	if name, ok := head.(*ast.Name); ok && name.Text == "bit" {
		e.errorf(diag.InvalidType, expr.Span, "`bit[N]` is a type only as the base of an enum or in a register")
		return e.Types.Invalid
	}
	name := e.typePath(head)
	t := name.typ
	if t == nil {
		t, groups = e.checkInstanceArgument(e.applyArguments(name, groups[0]), groups[0].Span), groups[1:]
	}
	for i, group := range slices.Backward(groups) {
		switch {
		case t == e.Types.Invalid || e.rejectInstance(t, group.Span):
			return e.Types.Invalid
		case isValueless(t) || t.Kind == types.Interface || t.IsIncomplete() || t.IsExtern() && hasFlexibleArray(t):
			e.errorf(diag.InvalidType, group.Span, "`%s` cannot be the type of an element", t)
			return e.Types.Invalid
		case len(group.Arguments) == 0 && i == 0 && reference != nil:
			return e.Types.Slice(t, reference.Operator == ast.RefMut)
		}
		t = e.arrayType(t, group)
	}
	return e.referTo(t, reference)
}

func (e *env) arrayType(element *types.Type, group *ast.Brackets) *types.Type {
	if len(group.Arguments) == 0 {
		return e.growableArray(element)
	}
	if len(group.Arguments) > 1 {
		e.errorf(diag.WrongTypeArguments, group.Span, "`%s` is not generic, and an array has one length", element)
		return e.Types.Invalid
	}
	length := e.constantInteger(group.Arguments[0], "the length of an array")
	if length == nil {
		return e.Types.Invalid
	}
	if _, most := e.Types.Uint.Limits(); length.Sign() < 0 || length.Cmp(most) > 0 || !length.IsInt64() {
		e.errorf(diag.InvalidType, group.Arguments[0].Extent(), "an array cannot have %s elements", length)
		return e.Types.Invalid
	}
	return e.Types.Array(element, length.Int64())
}

func (e *env) referenceType(expr *ast.Unary) *types.Type {
	if brackets, ok := expr.Operand.(*ast.Brackets); ok {
		return e.bracketType(brackets, expr)
	}
	return e.referTo(e.anyType(expr.Operand), expr)
}

func (e *env) referTo(t *types.Type, reference *ast.Unary) *types.Type {
	if reference == nil {
		return t
	}
	// A type parameter may stand for a reference; only a written one is refused.
	_, named := reference.Operand.(*ast.Name)
	if isValueless(t) || t.IsReference() && !named {
		e.errorf(diag.InvalidType, reference.Span, "there is no reference to `%s`", t)
		return e.Types.Invalid
	}
	return e.Types.Reference(t, reference.Operator == ast.RefMut)
}

// applyArguments makes an instance of a generic type, or a RawPtr if name is empty.
func (e *env) applyArguments(name typeName, group *ast.Brackets) *types.Type {
	if name.decl != nil && name.decl.origin.Collection != types.NoCollection {
		return e.collectionType(name.decl, group)
	}
	needed := 1
	if name.decl != nil {
		needed = len(name.decl.params) - len(name.outer)
	}
	if len(group.Arguments) != needed {
		e.errorf(diag.WrongTypeArguments, group.Span, "this type takes %s, not %d", count(needed, "type argument"), len(group.Arguments))
		return e.Types.Invalid
	}
	arguments := slices.Clone(name.outer)
	for i, argument := range group.Arguments {
		resolve := e.valueType
		if name.decl == nil {
			resolve = e.pointeeType
		} else if i == 0 && takesVoid(name.decl) {
			resolve = e.resultType
		}
		arguments = append(arguments, resolve(argument))
	}
	if slices.Contains(arguments, e.Types.Invalid) {
		return e.Types.Invalid
	}
	if name.decl == nil {
		return e.Types.RawPointer(arguments[0])
	}
	if e.namesAtomic(name) && !e.checkAtomicContent(arguments[0], group.Arguments[0].Extent()) && len(e.params) == 0 {
		return e.Types.Invalid // an instance of a generic type reports nothing, so there the fault waits for a value
	}
	if problem := e.unmetConstraint(name.decl.params, arguments); problem != "" {
		e.errorf(diag.UnsatisfiedConstraint, group.Span, "%s", problem)
		return e.Types.Invalid
	}
	t := e.typeInstance(name.decl, arguments)
	if _, known := e.firstWritten[t]; !known && !name.decl.file.module.library {
		e.firstWritten[t] = group.Span
	}
	return t
}

func (e *env) functionType(expr *ast.FuncType) *types.Type {
	if expr.Foreign {
		return e.cFunctionType(expr)
	}
	signature := e.signature(expr.Signature)
	signature.Capability = expr.Capability
	return e.Types.Function(signature)
}

// signature resolves a parameter list. Its Result is void if none is written.
func (e *env) signature(syntax ast.Signature) types.Signature {
	if len(syntax.Require) > 0 {
		e.notImplemented(syntax.Require[0].Span, "`require` is")
	}
	signature := types.Signature{Result: e.Types.Void, Parameters: make([]types.Param, len(syntax.Parameters))}
	for i, parameter := range syntax.Parameters {
		param := types.Param{Consuming: parameter.Consuming, Variadic: parameter.Variadic}
		param.Type = e.packPattern(parameter)
		if param.Type == nil {
			param.Type = e.valueType(parameter.Type)
			if param.Variadic && param.Type != e.Types.Invalid {
				param.Type = e.coreType("_Pack", param.Type)
			}
		}
		if param.Variadic && i != len(syntax.Parameters)-1 {
			e.errorf(diag.InvalidDeclaration, parameter.Span, "a variadic parameter must be the last")
			param = types.Param{Type: e.Types.Invalid}
		}
		if _, isRef := parameter.Type.(*ast.Unary); param.Consuming && (isRef || param.Variadic) {
			e.errorf(diag.InvalidDeclaration, parameter.Span, "`->` cannot be combined with `ref` or `...`")
		}
		signature.Parameters[i] = param
	}
	if syntax.Result != nil {
		signature.Result = e.resultType(syntax.Result)
	}
	return signature
}

// packPattern returns Ts, `ref Ts` or `ref mut Ts` for the parameter that uses a type pack, and otherwise nil.
func (e *env) packPattern(parameter ast.Parameter) *types.Type {
	inner := parameter.Type
	reference, isReference := inner.(*ast.Unary)
	if isReference {
		inner = reference.Operand
	}
	name, isName := inner.(*ast.Name)
	if !isName || !parameter.Variadic || e.enclosing != nil {
		return nil
	}
	if _, param := e.typeArgument(name.Text); param != nil && param.pack {
		e.referToParam(param, name.Span)
		return e.referTo(param.typ, reference)
	}
	return nil
}

func (e *env) errorType(expr ast.Expr) *types.Type {
	t := e.valueType(expr)
	if !e.isErrorType(t) {
		e.errorf(diag.InvalidType, expr.Extent(), "`%s` is not an error type", t)
		return e.Types.Invalid
	}
	return t
}
