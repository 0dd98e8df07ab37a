package typecheck

import (
	"maps"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type operandKind uint8

const (
	valueOperand operandKind = iota // a place or a value
	moduleOperand
	typeOperand
	functionOperand // overloads; node is their receiver, if they have one
	propertyOperand // the same for accessors
	variantOperand
	builtinOperand // a function or method that the checker implements
	packOperand
	bitFieldOperand // node is its unit
	flexibleOperand // a C flexible array
	registerFieldOperand
	registerMethodOperand // a built-in one; node is its receiver
	handleOperand         // a function of `platform/mmio`, or with a node a method of a handle
)

// operand is what a name, a member or a bracket stands for.
type operand struct {
	kind  operandKind
	span  source.Span
	label string
	node  typed.Node
	*meaning
}

// meaning is the rest of an operand that is not a value.
type meaning struct {
	typeName
	module         *module
	callees        []*callee
	fallback       []*callee // module functions, for a call that fits no member
	typeArguments  []*types.Type
	getter, setter *callee
	variant        int
	pack           *typePack
	bits           *types.Field
	field          *selectedField
}

func valueOf(node typed.Node) operand { return operand{span: spanOf(node), node: node} }

// expr checks an expression and returns a place or a value. The wanted type, which may be nil,
// shapes literals and guides inference; the result need not have it.
func (b *body) expr(expr ast.Expr, want *types.Type) typed.Node {
	node := b.evaluated(b.resolve(expr, want), want)
	if b.handleOf(typeOf(node)) != nil {
		return b.misusedHandle(expr.Extent())
	}
	b.noteType(typeOf(node))
	return node
}

func (b *body) resolve(expr ast.Expr, want *types.Type) operand {
	switch expr := expr.(type) {
	case *ast.Name:
		if b.names != nil {
			return b.noted(*expr, b.name(expr))
		}
		return b.name(expr)
	case *ast.Member:
		if b.readsParameter(expr) {
			return b.parameter(expr, want)
		}
		if b.names != nil {
			return b.noted(expr.Name, b.member(expr))
		}
		return b.member(expr)
	case *ast.Brackets:
		return b.brackets(expr)
	case *ast.Paren:
		b.passResult(expr, expr.Operand)
		return b.resolve(expr.Operand, want)
	case *ast.FuncType, *ast.CName:
		return b.typeOperand(typeName{typ: b.anyType(expr)}, expr.Extent())
	}
	if literal, ok := quantityLiteralOf(expr); ok {
		return valueOf(b.quantityLiteral(literal, want, expr.Extent(), true))
	}
	if unit, ok := expr.(*ast.Unit); ok {
		return b.postfixUnit(unit)
	}
	if literal := b.literalOf(expr); literal.class != notLiteral {
		return valueOf(b.literal(expr, literal, want, true))
	}
	return valueOf(b.compound(expr, want))
}

// compound checks the expressions that always are values or places.
func (b *body) compound(expr ast.Expr, want *types.Type) typed.Node {
	span := expr.Extent()
	switch expr := expr.(type) {
	case *ast.Bool:
		return b.shapeSimple(b.boolean(expr.Value, span), want)
	case *ast.String:
		return b.shapeSimple(b.text(expr.Value, span), want)
	case *ast.Interpolation:
		return b.finishText(b.interpolation(expr))
	case *ast.Null:
		return b.null(span, want)
	case *ast.Self:
		return b.selfPlace(span)
	case *ast.Unary:
		return b.unary(expr, want)
	case *ast.Binary:
		return b.finishText(b.binary(expr, want))
	case *ast.Is:
		return b.stateTest(expr)
	case *ast.Call:
		if node := b.testingCall(expr); node != nil {
			return node
		}
		return b.call(expr, want)
	case *ast.Init:
		return b.structLiteral(expr, want)
	case *ast.Array:
		return b.arrayLiteral(expr, want)
	case *ast.New:
		return b.construct(expr)
	case *ast.Lambda:
		return b.lambda(expr)
	case *ast.Match:
		return b.match(expr, want, true)
	case *ast.Try:
		return b.try(expr, want, true)
	case *ast.CompilerCall:
		if node := b.testIntrinsic(expr); node != nil {
			return node
		}
		return b.compilerCall(expr)
	case *ast.Spawn:
		return b.spawn(expr, want)
	case *ast.Spread:
		return b.fail(diag.MisplacedExpression, span, "`...` can only spread an argument, an array element or a struct")
	case *ast.Range:
		return b.fail(diag.MisplacedExpression, span, "a range is not a value; it can stand in `for`, `in`, `case`, a slice or an array literal")
	}
	return b.fail(diag.MisplacedExpression, span, "this is not a value of the type that is needed here")
}

// evaluated turns what a name stands for into a place or a value.
func (b *body) evaluated(op operand, want *types.Type) typed.Node {
	switch op.kind {
	case valueOperand:
		return op.node
	case propertyOperand:
		return b.getProperty(op)
	case variantOperand:
		return b.variant(op, nil, want)
	case functionOperand:
		return b.functionValue(op, want)
	case registerFieldOperand:
		return b.readField(op.field, op.span)
	case builtinOperand, registerMethodOperand, handleOperand:
		return b.fail(diag.WrongKindOfName, op.span, "`%s` must be called: write `%s(...)`", op.label, op.label)
	case packOperand:
		return b.fail(diag.MisplacedExpression, op.span, "the pack `%s` can only be indexed, iterated or spread", op.label)
	case bitFieldOperand:
		return b.readBits(op.node, op.bits, op.span)
	case flexibleOperand:
		return b.fail(diag.InvalidForeign, op.span, "the only member of the flexible array `%s` is `Ptr`", op.label)
	case moduleOperand:
		return b.fail(diag.WrongKindOfName, op.span, "`%s` is a module, not a value", op.label)
	default:
		return b.fail(diag.WrongKindOfName, op.span, "`%s` is a type, not a value", op.label)
	}
}

func (b *body) typeOperand(name typeName, span source.Span) operand {
	label := "RawPtr"
	switch {
	case name.typ == b.Types.Invalid:
		return valueOf(b.invalid(span))
	case name.typ != nil:
		label = name.typ.String()
	case name.decl != nil:
		label = name.decl.origin.Name
	}
	return operand{kind: typeOperand, span: span, label: label, meaning: &meaning{typeName: name}}
}

func (b *body) null(span source.Span, want *types.Type) typed.Node {
	if want == b.Types.Invalid {
		return b.invalid(span)
	}
	if want == nil || !want.Is(types.RawPointer) {
		return b.fail(diag.MissingContext, span, "`null` needs a `RawPtr` type from its context")
	}
	b.requireUnsafe(span, "`null`")
	return bigInteger(new(big.Int), want, span)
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

func (b *body) name(name *ast.Name) operand {
	if v := b.variables[name.Text]; v != nil {
		b.referToVariable(v, name.Span)
		return b.variable(v, name.Span)
	}
	if name.Text == "iota" && b.iota != nil {
		if !fits(b.iota, b.constantOf.Type) {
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
		switch inner.outer.referToVariable(v, name.Span); {
		case v.static != nil, b.constantOf != nil && v.pack != nil && b.asksLength == name:
			return b.variable(v, name.Span), true
		case b.constantOf != nil && b.constantOf.Symbol == "" && v.constant != nil:
			return valueOf(&typed.Constant{Base: at(name.Span, v.local.Type), Value: *v.constant}), true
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

// passResult lets a part of a returned value move without a marker, as the whole may.
func (b *body) passResult(whole, part ast.Expr) {
	if b.results[whole] {
		b.results[part] = true
	}
}

func (b *body) markResult(expr ast.Expr) {
	if b.results == nil {
		b.results = map[ast.Expr]bool{}
	}
	b.results[expr] = true
}

func unparenthesised(expr ast.Expr) ast.Expr {
	for {
		paren, ok := expr.(*ast.Paren)
		if !ok {
			return expr
		}
		expr = paren.Operand
	}
}
