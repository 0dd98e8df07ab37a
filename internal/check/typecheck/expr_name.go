package typecheck

import (
	"maps"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func (b *body) name(name *ast.Name) operand {
	if v := b.variables[name.Text]; v != nil {
		b.referToVariable(v, name.Span)
		return b.variable(v, name.Span)
	}
	if name.Text == "iota" && b.iota != nil {
		if !fold.Fits(b.iota, b.constantOf.Type) {
			return valueOf(b.fail(diag.LiteralDoesNotFit, name.Span, "`iota` is %s here, which does not fit `%s`", b.iota, b.constantOf.Type))
		}
		return valueOf(bigInteger(b.iota, b.constantOf.Type, name.Span))
	}
	if op, ok := b.outerVariable(name); ok {
		return op
	}
	if t, _ := b.typeArgument(name.Text); t != nil {
		return b.typeOperand(b.simpleTypeName(name), name.Span)
	}
	if found := b.lookupMember(name.Text); found != nil {
		return b.bareMember(found, name)
	}
	if found := b.lookupGlobal(name.Text); found != nil {
		return b.entity(found, nil, name.Span)
	}
	if builtin, ok := b.builtinTypeName(name); ok {
		return b.typeOperand(builtin, name.Span)
	}
	if builtin, ok := b.languageName(name); ok {
		return builtin
	}
	if b.receiver != nil && b.hasBuiltinMember(b.self(), name.Text) {
		return b.valueMember(b.selfPlace(name.Span), *name, name.Span)
	}
	if b.receiver != nil && b.owner.kind == types.Register && isBusMember(name.Text) {
		return b.valueMember(b.selfPlace(name.Span), *name, name.Span)
	}
	b.reportUnknown(name, maps.Keys(b.variables))
	return valueOf(b.invalid(name.Span))
}

// hasBuiltinMember reports whether values of a declared type have a public member that the type does not declare.
func (b *body) hasBuiltinMember(t *types.Type, name string) bool {
	switch found, _, inherited := b.findMember(t, name); {
	case inherited:
		return name[0] != '_' && !found.isStatic()
	case name == "Len" || name == "IsEmpty":
		return t.Item() != nil
	}
	return name == "ToString"
}

// languageName resolves the constructors and functions that need no declaration.
func (b *body) languageName(name *ast.Name) (operand, bool) {
	switch name.Text {
	case "Some", "None":
		return b.coreVariant("Option", name), true
	case "Ok", "Err":
		return b.coreVariant("Result", name), true
	}
	return operand{kind: builtinOperand, span: name.Span, label: name.Text}, name.Text == "len" || name.Text == "fill"
}

func (b *body) coreVariant(union string, name *ast.Name) operand {
	decl := b.coreEntity(union).typeDecl
	return operand{kind: variantOperand, span: name.Span, label: name.Text,
		meaning: &meaning{typeName: typeName{decl: decl}, variant: decl.members[name.Text].index}}
}

func (b *body) variable(v *variable, span source.Span) operand {
	switch {
	case v.pack != nil:
		return operand{kind: packOperand, span: span, label: v.name.Text, meaning: &meaning{pack: v.pack}}
	case b.isSection(v):
		return valueOf(b.useOfSection(v, span))
	case v.static != nil:
		return valueOf(b.global(v.static, span))
	case v.capture != nil:
		return valueOf(b.capturePlace(v.capture, span))
	}
	return valueOf(variableNode(v.local, span))
}

// outerVariable finds a name among the locals around a lambda or a constant, most of which it may not use.
func (b *body) outerVariable(name *ast.Name) (operand, bool) {
	for inner := b; inner.outer != nil; inner = inner.outer {
		v := inner.outer.variables[name.Text]
		if v == nil {
			continue
		}
		inner.outer.referToVariable(v, name.Span)
		switch {
		case v.static != nil, b.constantOf != nil && v.pack != nil && b.asksLength == name:
			return b.variable(v, name.Span), true
		case b.constantOf != nil && b.constantOf.Symbol == "" && v.constant != nil:
			return valueOf(constantNode(v.constant, v.local.Type, name.Span)), true
		case b.constantOf != nil && v.local != nil && v.local.Type.Is(types.Array) && b.asksLength == name:
			return valueOf(&typed.Zero{Base: at(name.Span, v.local.Type)}), true
		case b.constantOf != nil:
			if v.local == nil || v.local.Type != b.Types.Invalid {
				b.errorf(diag.NotConstant, name.Span, "a constant is needed here, and `%s` exists only at run time", name.Text)
			}
		case b.closure != nil && b.closure.isSpawned:
			b.errorf(diag.InvalidCapture, name.Span, "a `spawn` block cannot see the local `%s`", name.Text).
				Helpf("spawn a lambda that captures it: `spawn capture(%s) fn() ... { ... }`", name.Text)
		default:
			b.errorf(diag.InvalidCapture, name.Span, "the lambda does not capture `%s`", name.Text).
				Helpf("write `capture(%s)` or `capture(ref %s)` before `fn`", name.Text, name.Text)
		}
		return valueOf(b.invalid(name.Span)), true
	}
	return operand{}, false
}

func (b *body) global(s *static, span source.Span) typed.Node {
	t := b.staticType(s)
	if s.failed {
		b.noteType(b.Types.Invalid)
	}
	return &typed.Global{Base: at(span, t), Static: s.Static}
}

// entity is the operand for a module-level name, or for a static member of a type with those arguments.
func (b *body) entity(found *entity, arguments []*types.Type, span source.Span) operand {
	b.refer(found, span)
	op := operand{span: span, label: found.name}
	switch found.kind {
	case moduleEntity:
		op.kind, op.meaning = moduleOperand, &meaning{module: found.module}
	case typeEntity:
		return b.typeOperand(b.entityAsType(found, arguments, span), span)
	case staticEntity:
		return valueOf(b.global(b.staticOf(found.static, arguments), span))
	case hardwareEntity, bindingEntity, predicateEntity:
		return valueOf(b.hardwareName(found, span))
	case functionEntity:
		op.kind, op.meaning = functionOperand, &meaning{callees: b.calleesOf(b.withoutTestOnly(found.funcs), arguments)}
	case propertyEntity:
		op.kind, op.meaning = propertyOperand, &meaning{getter: b.calleeOf(found.getter, arguments), setter: b.calleeOf(found.setter, arguments)}
	case variantEntity:
		t := b.typeInstance(found.owner, arguments)
		if t.Kind == types.Enum {
			return valueOf(b.enumMember(t, found.index, span))
		}
		op.kind, op.meaning = variantOperand, &meaning{typeName: typeName{typ: t, decl: found.owner}, variant: found.index}
	default:
		return valueOf(b.invalid(span))
	}
	return op
}

// bareMember is the operand for a member of an enclosing type that is written without `self.`.
func (b *body) bareMember(found *entity, name *ast.Name) operand {
	arguments := b.arguments[:len(found.owner.params)]
	hasSelf := b.receiver != nil && found.owner == b.owner
	global := b.lookupGlobal(name.Text)
	switch {
	case found.kind == functionEntity:
		op := b.entity(found, arguments, name.Span)
		if hasSelf {
			op.node = b.selfPlace(name.Span)
		}
		if global != nil && global.kind == functionEntity {
			op.fallback = b.calleesOf(b.withoutTestOnly(global.funcs), nil)
		}
		return op
	case found.isStatic():
		return b.entity(found, arguments, name.Span)
	case global != nil && !hasSelf:
		return b.entity(global, nil, name.Span)
	}
	return b.valueMember(b.selfPlace(name.Span), *name, name.Span)
}

// namesType resolves a name that is both a field and a type as the type, where the language says so:
// before a literal, when next is empty, and before one of the type's static members.
func (b *body) namesType(expr ast.Expr, next string) (operand, bool) {
	name, ok := expr.(*ast.Name)
	if !ok || b.owner == nil || b.variables[name.Text] != nil {
		return operand{}, false
	}
	member, global := b.lookupMember(name.Text), b.lookupGlobal(name.Text)
	if member == nil || member.kind == typeEntity || global == nil || global.kind != typeEntity {
		return operand{}, false
	}
	if inner := global.typeDecl.members[next]; next != "" && (inner == nil || !inner.isStatic()) {
		return operand{}, false
	}
	return b.entity(global, nil, name.Span), true
}

func (b *body) selfPlace(span source.Span) typed.Node {
	switch {
	case b.receiver != nil && b.kind != initFunc && !b.owner.selfByValue:
		use := variableNode(b.receiver, span)
		b.instance.selfUses = append(b.instance.selfUses, use)
		return referent(use, span)
	case b.receiver != nil:
		return variableNode(b.receiver, span)
	case b.closure != nil && b.instance.Kind != typed.Function:
		b.errorf(diag.InvalidCapture, span, "a lambda cannot use `self`").Helpf("bind what it needs to a local, and capture that")
		return b.invalid(span)
	}
	if b.constantOf != nil && b.constantOf.perInstance {
		b.reportRunTimeMember(span)
		return b.invalid(span)
	}
	return b.fail(diag.WrongKindOfName, span, "there is no `self` here: only instance members have one")
}
