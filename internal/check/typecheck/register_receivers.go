package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A member of a register is declared once, and has a version for each kind of receiver. The one for
// a detached value is always checked, and reports the errors of the text. The one for hardware is
// checked when it is used. What only one version cannot do is no error of the member's: it becomes
// that version's obstacle, which passes to the members that use it on `self`, and is reported where
// it is used on any other receiver.

// obstacle is why a version of a member cannot run.
type obstacle struct {
	span    source.Span
	message string
	help    []string
	via     *funcDecl // the member on `self` that has the obstacle, if that is the cause
}

// memberUse is a call of one version of a member.
type memberUse struct {
	callee, caller *instance
	span           source.Span
	onSelf         bool
}

func (c *Checker) isInstance(t *types.Type) bool {
	return t.Origin != nil && t.Origin == c.hardware.instanceOrigin
}

func (r *register) hasShadow() bool { return slices.ContainsFunc(r.leaves, leaf.isShadow) }
func (r *register) hasState() bool  { return len(r.decl.extraFields) > 0 || r.hasShadow() }

// defineInstance lays out the register itself, or else the software state that leads to it.
func (c *Checker) defineInstance(t *types.Type, shape *types.Shape) {
	r := c.registerOf(t.Arguments[0])
	switch {
	case r == nil:
		shape.Fields = []types.Field{{Name: "_register", Type: c.Types.Byte}}
		return
	case !r.hasState():
		shape.Fields = []types.Field{{Name: "_register", Type: r.carrier}}
		return
	}
	fields := []types.Field{{Name: "_address", Type: c.Types.RawPointer(r.carrier)}}
	if r.hasShadow() {
		for _, name := range []string{"_last", "_known", "_pending", "_dirty"} {
			fields = append(fields, types.Field{Name: name, Type: r.carrier})
		}
	}
	for _, extra := range r.decl.extraFields {
		variable := c.staticOf(extra, nil)
		fields = append(fields, types.Field{Name: variable.Name, Span: variable.Span, Type: c.staticType(variable)})
	}
	shape.Fields = fields
}

// checkInstanceArgument rejects `HardwareInstance[X]` where X is not a register.
func (e *env) checkInstanceArgument(t *types.Type, span source.Span) *types.Type {
	if !e.isInstance(t) || t.Arguments[0].Kind == types.Register || t.Arguments[0].Kind == types.Parameter {
		return t
	}
	e.errorf(diag.InstanceMisuse, span, "`HardwareInstance` takes a register type, not `%s`", t.Arguments[0])
	return e.Types.Invalid
}

// rejectInstance reports a hardware instance where a value of its own would be needed.
func (e *env) rejectInstance(t *types.Type, span source.Span) bool {
	if e.isInstance(t) {
		e.errorf(diag.InstanceMisuse, span, "only a binding is a `%s`; it cannot be made, copied or moved", t).Helpf("borrow it, as `ref %s` or `ref mut %s`", t, t)
	}
	return e.isInstance(t)
}

func (e *env) isInsideImpl(decl *typeDecl) bool {
	owner := e.owner
	for owner != nil && owner != decl {
		owner = owner.outer
	}
	return owner != nil
}

// hardwareMember resolves instance.Name.
func (b *body) hardwareMember(node typed.Node, name ast.Name, span source.Span) operand {
	b.instance.isOpen = true // what it may do depends on the bindings of the whole program
	t := typeOf(node).Arguments[0]
	r := b.registerOf(t)
	if r == nil {
		if t.Kind != types.Register {
			b.errorf(diag.UnknownMember, name.Span, "`%s` has no member `%s`", typeOf(node), name.Text)
		}
		return valueOf(b.invalid(span))
	}
	found := r.decl.members[name.Text]
	switch isBuiltIn := found == nil && isBusMember(name.Text); {
	case found == nil && !isBuiltIn:
		suggest(b.errorf(diag.UnknownMember, name.Span, "`%s` has no member `%s`", typeOf(node), name.Text), name.Text, publicNames(r.decl.members))
		return valueOf(b.invalid(span))
	case (isBuiltIn || found.kind == fieldEntity || found.kind == staticEntity) && !b.isInsideImpl(r.decl):
		b.errorf(diag.InstanceMisuse, span, "`%s` of a hardware instance can be used only inside `impl %s`", name.Text, t).
			Helpf("add a method or a property there, and use that")
		return valueOf(b.invalid(span))
	case r.width > 64 || r.width != r.carrier.Bits:
		return valueOf(b.fail(diag.InstanceMisuse, span, "`%s` has %d bits, so it cannot be on the bus", t, r.width))
	case isBuiltIn:
		return registerMethod(node, name.Text, span)
	}
	b.requireVisible(found, name.Span)
	switch {
	case found.kind != fieldEntity:
		return b.instanceMember(node, found, nil, span)
	case found.index < r.decl.declaredFields:
		return selectedField{register: r, whole: node, typ: t}.inner(found.index, span)
	}
	fromEnd := r.decl.declaredFields + len(r.decl.extraFields) - found.index
	return valueOf(field(node, len(typeOf(node).Fields())-fromEnd, span))
}

// isOwnReceiver reports whether a place is the `self` of a member that has two versions.
func (b *body) isOwnReceiver(place typed.Node) bool {
	whole, ok := place.(*typed.Referent)
	return ok && b.isSelf(whole.Place) && b.kind != freeFunc
}

// hardwareOnly stands in, with an unknown value of type t, for what a detached receiver cannot do.
func (b *body) hardwareOnly(receiver typed.Node, what string, t *types.Type, span source.Span) typed.Node {
	if !b.isOwnReceiver(receiver) {
		b.errorf(diag.WrongReceiver, span, "%s needs a hardware instance, and this is a detached `%s`", what, typeOf(receiver))
		return b.invalidOf(t, span)
	}
	if decl := b.instance.decl; b.hardware.obstacles[decl] == nil {
		b.hardware.obstacles[decl] = &obstacle{span: span, message: what + " needs hardware"}
	}
	if t == b.Types.Void {
		return b.block(span)
	}
	return intrinsic(typed.Load, t, span, b.borrow(receiver, forReading))
}

// selfAsInstance lets a member hand `self` on as a reference to its hardware instance. It returns nil for anything else.
func (b *body) selfAsInstance(node typed.Node, t *types.Type) typed.Node {
	if borrow, ok := node.(*typed.Borrow); ok {
		node = borrow.Place
	}
	if t.Kind != types.Reference || !b.isInstance(t.Element) || t.Element.Arguments[0] != typeOf(node) || !b.isOwnReceiver(node) {
		return nil
	}
	return b.hardwareOnly(node, "passing `self` as a `"+t.String()+"`", t, spanOf(node))
}

// hardwareCall checks what a call has to do with hardware. It returns nil if the call goes on as usual.
func (b *body) hardwareCall(chosen plan, receiver typed.Node, arguments []typed.Node, span source.Span) typed.Node {
	if at := slices.IndexFunc(chosen.arguments, b.isInstance); at >= 0 {
		b.errorf(diag.InstanceMisuse, span, "`%s` cannot be a type argument: generic code could copy or move it", chosen.arguments[at])
		return b.invalidOf(chosen.signature.Result, span, arguments...)
	}
	return b.rawVolatile(chosen, receiver, arguments, span)
}

// versionFor returns the instance of a function that suits its receiver, which may be nil.
func (b *body) versionFor(chosen plan, receiver typed.Node, span source.Span) *instance {
	decl := chosen.decl
	if !decl.hasReceiver() || decl.owner.kind != types.Register || receiver == nil {
		return b.instantiate(decl, chosen.arguments, b.instance, span)
	}
	if b.isInstance(typeOf(receiver)) {
		decl, b.instance.isOpen = b.twinOf(decl), true
	}
	callee := b.instantiate(decl, chosen.arguments, b.instance, span)
	b.hardware.uses = append(b.hardware.uses, memberUse{callee: callee, caller: b.instance, span: span, onSelf: b.isOwnReceiver(receiver)})
	return callee
}

func (c *Checker) twinOf(decl *funcDecl) *funcDecl {
	if c.hardware.twins[decl] == nil {
		c.hardware.twins[decl] = &funcDecl{
			kind: decl.kind, name: decl.name, syntax: decl.syntax, body: decl.body, file: decl.file, owner: decl.owner, params: decl.params,
			unsafe: decl.unsafe, attributes: decl.attributes, signature: decl.signature, detached: decl,
		}
	}
	return c.hardware.twins[decl]
}

// noteViewOfRegister records that a view can call the members of a detached register.
func (b *body) noteViewOfRegister(t, iface *types.Type, span source.Span) {
	if t.Kind != types.Register {
		return
	}
	for _, r := range b.interfaceOf(iface).slots {
		if decl := b.implementation(t, r); decl != nil {
			b.hardware.uses = append(b.hardware.uses, memberUse{callee: b.canonical(decl), caller: b.instance, span: span})
		}
	}
}

// obstruct takes what checking a hardware version has found, and says whether that includes an error.
func (c *Checker) obstruct(inst *instance, found *diag.List) bool {
	for _, d := range found.Items() {
		if d.Severity == diag.Error && c.hardware.obstacles[inst.decl] == nil {
			c.hardware.obstacles[inst.decl] = &obstacle{span: d.Span, message: d.Message, help: d.Help}
		}
	}
	if found.ErrorCount() > 0 {
		inst.Body, inst.HasErrors = nil, true
	}
	return found.ErrorCount() > 0
}

// checkReceivers reports the members that are used on the wrong kind of receiver.
func (c *Checker) checkReceivers() {
	h := &c.hardware
	for done := 0; done < len(h.uses); c.drain() {
		for ; done < len(h.uses); done++ {
			c.finish(h.uses[done].callee) // an earlier build may have spared it
		}
	}
	users := map[*funcDecl][]memberUse{}
	var obstructed []*funcDecl
	for _, use := range h.uses {
		decl := use.callee.decl
		if users[decl] == nil && h.obstacles[decl] != nil {
			obstructed = append(obstructed, decl)
		}
		users[decl] = append(users[decl], use)
	}
	reported := map[source.Span]bool{}
	for i := 0; i < len(obstructed); i++ {
		decl := obstructed[i]
		for _, use := range users[decl] {
			switch caller := use.caller.decl; {
			case !use.onSelf && !reported[use.span]:
				reported[use.span] = true
				c.reportReceiver(use)
			case use.onSelf && h.obstacles[caller] == nil:
				h.obstacles[caller], obstructed = &obstacle{span: use.span, via: decl}, append(obstructed, caller)
			}
		}
	}
}

func (c *Checker) reportReceiver(use memberUse) {
	decl := use.callee.decl
	d := &diag.Diagnostic{ID: diag.WrongReceiver, Span: use.span, Message: "`" + use.callee.Name + "` needs a hardware instance, and this is a detached value"}
	if decl.detached != nil {
		d.Message = "`" + use.callee.Name + "` cannot be used on a hardware instance"
	}
	cause := c.hardware.obstacles[decl]
	for ; cause.via != nil; cause = c.hardware.obstacles[decl] {
		decl = cause.via
		if len(d.Related) < 4 {
			d.NoteAt(cause.span, "it uses `%s` on `self`", decl.name.Text)
		}
	}
	if decl.detached != nil && c.canonical(decl.detached).HasErrors {
		return // the fault is the member's own
	}
	d.NoteAt(cause.span, "%s", cause.message).Help = cause.help
	if use.caller.Library {
		d = blameCaller(use.caller, d)
	}
	c.Diagnostics.Add(d)
}

// callBusMember checks `Read`, `Write` or `IsShadowKnown`, whose number of arguments is right.
func (b *body) callBusMember(receiver typed.Node, name string, call *ast.Call) typed.Node {
	t, span := typeOf(receiver), call.Span
	if b.isInstance(t) {
		t = t.Arguments[0]
	}
	r, result := b.registerOf(t), b.Types.Void
	var value typed.Node
	var tested uint64
	switch name {
	case "Read":
		result = r.typ
	case "IsShadowKnown":
		result, tested = b.Types.Bool, b.shadowSelector(r, call.Arguments[0])
		if tested == 0 {
			return b.invalidOf(result, span)
		}
	default:
		b.requireMutable(receiver, span, "call `Write` on")
		if len(call.Arguments) > 0 {
			value = b.initializer(call.Arguments[0], r.typ)
		}
	}
	if !b.isInstance(typeOf(receiver)) {
		standIn := b.hardwareOnly(receiver, "`"+name+"`", result, span)
		if value != nil {
			return sequence(span, []typed.Node{value}, standIn)
		}
		return standIn
	}
	s := b.newBus(receiver, r, "", span)
	switch {
	case name == "IsShadowKnown":
		isKnown := b.compare(ast.Equal, s.only(s.state(knownField), tested), s.word(tested), span)
		return sequence(span, s.steps, s.noting(typed.ShadowTest, tested, isKnown))
	case name == "Read" && !s.rules.readable:
		return s.reject("`Read` is impossible", notReadable)
	case name == "Read":
		loaded := s.load()
		return sequence(span, s.steps, retype(loaded(), r.typ))
	case value != nil:
		return s.writeWhole(receiver, value)
	}
	return s.writePending(receiver)
}

// shadowSelector returns the bits of the shadow field that `T.Field` names. They are 0 after an error.
func (b *body) shadowSelector(r *register, selector ast.Expr) uint64 {
	var path []ast.Name
	head := selector
	for member, ok := head.(*ast.Member); ok; member, ok = head.(*ast.Member) {
		if b.declaredPath(head) != nil && b.declaredPath(head).typeDecl == r.decl {
			break
		}
		path, head = append(path, member.Name), member.Operand
	}
	named := b.declaredPath(head)
	selected := &selectedField{register: r, typ: r.typ}
	valid := len(path) > 0 && (named != nil && named.typeDecl == r.decl || isName(head, "Self"))
	for _, name := range slices.Backward(path) {
		op, ok := b.nestedField(selected, name, selector.Extent())
		valid = valid && ok
		if !valid {
			break
		}
		selected = op.field
	}
	bits := selected.bits() & r.mask(anyLeaf)
	if !valid || bits == 0 || bits&^r.mask(leaf.isShadow) != 0 {
		b.errorf(diag.InstanceMisuse, selector.Extent(), "`IsShadowKnown` takes the name of a shadow field, written as `%s.Field`", r.typ)
		return 0
	}
	return bits
}
