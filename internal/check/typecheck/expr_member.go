package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func (b *body) member(expr *ast.Member) operand {
	if b.isAtomicNamespace(expr.Operand) {
		return b.atomicMember(expr.Name, expr.Span)
	}
	name := expr.Name
	if unit := bareUnit(expr.Operand); unit != nil {
		return b.unitMember(unit, name, expr.Span)
	}
	if name.Text == "Len" || name.Text == "SizeOf" {
		b.asksLength = expr.Operand
	}
	op, isType := b.namesType(expr.Operand, name.Text)
	if !isType {
		op = b.receiverOperand(expr.Operand)
	}
	if b.meetsProbe(name.Span) {
		b.offerMembers(op)
	}
	switch op.kind {
	case registerFieldOperand:
		if inner, ok := b.nestedField(op.field, name, expr.Span); ok {
			return inner
		}
	case moduleOperand:
		if binder, ok := b.binderOperand(op.module, name, expr.Span); ok {
			return binder
		}
		if found := b.moduleMember(op.module, name); found != nil {
			return b.entity(found, nil, expr.Span)
		}
		return valueOf(b.invalid(expr.Span))
	case typeOperand:
		return b.typeMember(op, name, expr.Span)
	case flexibleOperand:
		if name.Text == "Ptr" {
			return valueOf(b.address(op.node, expr.Span))
		}
	case packOperand:
		if name.Text == "Len" {
			return valueOf(b.packLength(op.pack, expr.Span))
		}
	default:
	}
	return b.valueMember(b.evaluated(op, nil), name, expr.Span)
}

// receiverOperand resolves what stands before a `.` or after the `in` of a loop, where a range needs no `ref`.
func (b *body) receiverOperand(expr ast.Expr) operand {
	if brackets, ok := expr.(*ast.Brackets); ok && isSlicing(brackets) {
		return valueOf(b.slicing(brackets, ast.NoOperator, true))
	}
	return b.resolve(expr, nil)
}

// typeMember resolves Type.Name.
func (b *body) typeMember(op operand, name ast.Name, span source.Span) operand {
	if function, ok := b.executionMember(op, name, span); ok {
		return function
	}
	if op.typ == nil && op.decl != nil {
		if found := op.decl.members[name.Text]; found != nil && found.kind == variantEntity && op.decl.kind == types.Union {
			return operand{kind: variantOperand, span: span, label: name.Text, meaning: &meaning{typeName: op.typeName, variant: found.index}}
		}
	}
	t := b.completeType(op.typeName, op.span)
	if t.Is(types.Invalid) {
		return valueOf(b.invalid(span))
	}
	found, arguments, inherited := b.findMember(t, name.Text)
	if found != nil && found.isStatic() {
		b.requireVisible(found, name.Span)
		return b.inheritedBy(b.entity(found, arguments, span), t, inherited)
	}
	if node := b.typeConstant(t, name, span); node != nil {
		return valueOf(node)
	}
	if op, ok := b.registerTypeMember(t, name, span); ok && found == nil {
		return op
	}
	if found != nil {
		return valueOf(b.fail(diag.WrongKindOfName, span, "`%s` belongs to each value of `%s`, not to the type", name.Text, t))
	}
	if t.Kind == types.Parameter {
		if op, ok := b.requirementMember(t, name.Text, span); ok {
			return op
		}
	}
	return b.unknownMember(t, name, span)
}

// valueMember resolves value.Name.
func (b *body) valueMember(node typed.Node, name ast.Name, span source.Span) operand {
	node = b.throughRawPointer(b.guarded(through(node)), name.Text)
	t := typeOf(node)
	isLength := name.Text == "Len" && t.Kind == types.Array // which is known without the elements
	if !isLength && !b.requireDefined(t, span) || t.Is(types.Invalid) {
		return valueOf(b.invalid(span, node))
	}
	if op, ok := b.registerMember(node, name, span); ok {
		return op
	}
	if found, arguments, inherited := b.findMember(t, name.Text); found != nil && !b.isResult(t) {
		b.requireVisible(found, name.Span)
		return b.inheritedBy(b.instanceMember(node, found, arguments, span), t, inherited)
	}
	if index := b.plainField(t, name); index >= 0 {
		return valueOf(field(node, index, span))
	}
	if t.Kind == types.Parameter || t.Kind == types.View {
		if op, ok := b.requirementMember(referentOrSelf(t), name.Text, span); ok {
			op.node = node
			return op
		}
	}
	if op, ok := b.builtinMember(node, name, span); ok {
		return op
	}
	if b.unwraps(node) {
		return b.valueMember(b.unwrap(node), name, span)
	}
	return b.unknownMember(t, name, span)
}

func (b *body) instanceMember(node typed.Node, found *entity, arguments []*types.Type, span source.Span) operand {
	switch {
	case found.kind == brokenEntity || found.kind == fieldEntity && found.index >= len(typeOf(node).Fields()):
		return valueOf(b.invalid(span, node))
	case found.kind == fieldEntity:
		return b.fieldOperand(node, found.index, span)
	case found.kind == staticEntity && found.static.perInstance:
		place := b.global(b.staticOf(found.static, arguments), span)
		if isQuiet(node) {
			return valueOf(place)
		}
		return valueOf(referent(b.after(node, b.borrow(place, forReading)), span))
	case found.kind == functionEntity && slices.ContainsFunc(found.funcs, (*funcDecl).hasReceiver) || !found.isStatic():
		op := b.entity(found, arguments, span)
		op.node = node
		op.callees = slices.DeleteFunc(op.callees, func(c *callee) bool { return !c.decl.hasReceiver() })
		return op
	}
	b.errorf(diag.WrongKindOfName, span, "`%s` belongs to the type, not to its values", found.name).
		Helpf("write `%s.%s`", typeOf(node), found.name)
	return valueOf(b.invalid(span, node))
}

// findMember looks in a type's own declaration, then in the library's impls for its carrier.
// It returns the type arguments of the impl, and whether a named type has inherited the member.
func (b *body) findMember(t *types.Type, name string) (found *entity, arguments []*types.Type, inherited bool) {
	if decl := b.declOf(t); decl != nil && decl.members[name] != nil {
		return decl.members[name], t.Arguments, false
	}
	carrier := t.Carrier()
	if decl := b.declOf(carrier); decl != nil && decl.members[name] != nil && decl.members[name].kind == fieldEntity {
		return decl.members[name], carrier.Arguments, false
	}
	if changesUnit(name) && b.unitOf(t) != nil {
		return nil, nil, false
	}
	if (carrier.IsCollection() || b.isTemporal(carrier)) && b.declOf(carrier).members[name] != nil {
		return b.declOf(carrier).members[name], carrier.Arguments, true
	}
	for _, decl := range b.builtinDecls(carrier) {
		if found := decl.members[name]; found != nil {
			if len(decl.params) > 0 {
				arguments = []*types.Type{carrier}
				if carrier.Element != nil {
					arguments[0] = carrier.Element
				}
			}
			return found, arguments, t != carrier
		}
	}
	return nil, nil, false
}

func (b *body) builtinDecls(t *types.Type) []*typeDecl {
	var names []string
	switch t.Kind {
	case types.Integer:
		names = []string{"_Integer"}
		if t.Signed {
			names = []string{"_SignedInteger", "_Integer"}
		}
	case types.Float:
		names = []string{t.String(), "_Float"}
	case types.Slice, types.Array:
		names = []string{"_Slice"}
		if t.Mutable {
			names = []string{"_MutableSlice", "_Slice"}
		}
	case types.RawPointer:
		if signature, _ := t.CSignature(); signature == nil {
			names = []string{"RawPtr"}
		}
	case types.Bool, types.Char, types.Rune, types.String, types.StringView:
		names = []string{t.String()}
	case types.Decimal:
		names = []string{"_Decimal"}
	default:
	}
	var decls []*typeDecl
	for _, name := range names {
		if decl := b.builtinImpls[name]; decl != nil {
			decls = append(decls, decl)
		}
	}
	return decls
}

// inheritedBy marks the members that a named type takes from its carrier.
func (b *body) inheritedBy(op operand, t *types.Type, inherited bool) operand {
	if inherited && op.meaning != nil {
		for _, c := range append([]*callee{op.getter}, op.callees...) {
			if c != nil {
				c.inheritFor(b.Checker, t)
			}
		}
	}
	return op
}

// plainField finds a field of a variant's payload, or in the library of a built-in type.
func (b *body) plainField(t *types.Type, name ast.Name) int {
	owner := b.payloadOwners[t]
	if owner == nil && (!b.inLibrary() || !isText(t) && !t.Is(types.Decimal)) {
		return -1
	}
	index := slices.IndexFunc(t.Fields(), func(f types.Field) bool { return f.Name == name.Text })
	if index >= 0 && owner != nil {
		b.requireVisible(&entity{name: name.Text, span: t.Fields()[index].Span, file: owner.file, owner: owner}, name.Span)
	}
	return index
}

// fieldIndex finds a field that a literal or a pattern names; it is -1 after an error.
func (b *body) fieldIndex(t *types.Type, name ast.Name) int {
	if b.meetsProbe(name.Span) {
		b.offerFields(t)
	}
	if index := b.plainField(t, name); index >= 0 {
		return index
	}
	if decl := b.declOf(t.Carrier()); decl != nil {
		if found := decl.members[name.Text]; found != nil && found.kind == fieldEntity && found.index < min(decl.declaredFields, len(t.Fields())) {
			b.requireVisible(found, name.Span)
			return found.index
		}
	}
	var names []string
	for _, f := range t.Fields() {
		names = append(names, f.Name)
	}
	suggest(b.errorf(diag.UnknownMember, name.Span, "`%s` has no field `%s`", t, name.Text), name.Text, names)
	return -1
}

// requirementMember finds a member that a type parameter or an interface is known to have.
func (b *body) requirementMember(t *types.Type, name string, span source.Span) (operand, bool) {
	op := operand{kind: functionOperand, span: span, label: name, meaning: &meaning{}}
	interfaces := []*types.Type{t}
	if param := b.parameters[t]; param != nil {
		b.resolveConstraints(param)
		interfaces = param.constraints
	}
	for _, iface := range interfaces {
		for _, r := range b.interfaceOf(iface).requirements {
			if r.name.Text != name {
				continue
			}
			if b.names != nil {
				b.note(name, span, use{requirement: r})
			}
			next := &callee{requirement: r, signature: b.withSelf(r.signature, t)}
			switch r.kind {
			case getterFunc:
				op.kind, op.getter = propertyOperand, next
			case setterFunc:
				op.kind, op.setter = propertyOperand, next
			default:
				if !slices.ContainsFunc(op.callees, func(c *callee) bool { return sameSignature(c.signature, next.signature) }) {
					op.callees = append(op.callees, next)
				}
			}
		}
	}
	return op, op.kind == propertyOperand || len(op.callees) > 0
}

func (b *body) unknownMember(t *types.Type, name ast.Name, span source.Span) operand {
	d := b.errorf(diag.UnknownMember, name.Span, "`%s` has no member `%s`", t, name.Text)
	names := []string{"ToString", "SizeOf"}
	for _, decl := range append(b.builtinDecls(t.Carrier()), b.declOf(t)) {
		if decl != nil {
			names = append(names, publicNames(decl.members)...)
		}
	}
	if b.isAtomic(t) {
		names = append(names, sortedNames(atomicMethods)...)
	}
	if t.Item() != nil {
		names = append(names, "Len", "IsEmpty")
	}
	if t.Kind == types.Parameter {
		d.Note("a generic body may use only what the constraints of `%s` promise", t)
	}
	if isCoreDecl(b.declOf(t), "Thread", "ThreadContext") && (name.Text == "Platform" || name.Text == "Terminate") {
		d.Note("it is not implemented yet")
	}
	if changesUnit(name.Text) && b.unitOf(t) != nil {
		d.Note("it would change the unit").Helpf("drop the unit first, with `%s(...)`", t.Carrier())
	}
	if b.isResult(t) || b.isOption(t) {
		d.Helpf("unwrap it first, with `try` or `match`")
	}
	suggest(d, name.Text, names)
	return valueOf(b.invalid(span))
}

func (b *body) getProperty(op operand) typed.Node {
	if op.getter == nil {
		return b.fail(diag.WrongKindOfName, op.span, "the property `%s` has no getter", op.label)
	}
	if decl := op.getter.decl; decl != nil && decl.owner == b.builtinImpls["RawPtr"] {
		b.requireUnsafe(op.span, "`"+op.label+"`")
	}
	result := b.invoke(op.getter.plain(b.Checker), op.node, nil, op.span)
	return b.onlyACopy(result)
}

// onlyACopy marks a value that is written like a place, so that a change to it is an error.
func (b *body) onlyACopy(value typed.Node) typed.Node {
	if b.propertyResults == nil {
		b.propertyResults = map[typed.Node]bool{}
	}
	b.propertyResults[value] = true
	return value
}

// throughRawPointer returns the struct that a raw pointer points at, if the library names one of its fields.
func (b *body) throughRawPointer(node typed.Node, name string) typed.Node {
	t := typeOf(node)
	if t.Kind != types.RawPointer || t.Element.Kind != types.Struct || !b.inLibrary() {
		return node
	}
	if decl := b.declOf(t.Element); decl != nil && decl.members[name] != nil && decl.members[name].kind == fieldEntity {
		return referent(b.value(node), spanOf(node))
	}
	return node
}
