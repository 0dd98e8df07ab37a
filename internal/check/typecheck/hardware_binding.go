package typecheck

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// binding is a `let` under `@address` or `@bind`.
type binding struct {
	env       *env
	attribute ast.Attribute
	syntax    *ast.Binding
	name      ast.Name
	mutable   bool

	state    progress
	static   *static   // nil if its type is wrong
	endpoint *endpoint // nil after any error
	isAlias  bool
}

// collectHardwareLet declares a binding or a predicate, and reports whether the `let` is meant as one.
func (e *env) collectHardwareLet(syntax *ast.Let) bool {
	var marks []ast.Attribute
	for _, attribute := range syntax.Attributes {
		if name := attribute.Name.Text; (name == "address" || name == "bind" || name == "predicate") && !hasAttribute(marks, name) {
			marks = append(marks, attribute)
		}
	}
	if len(marks) == 0 {
		return false
	}
	mark, first, id := marks[0], &syntax.Bindings[0], diag.InvalidBinding
	if mark.Name.Text == "predicate" {
		id = diag.InvalidPredicate
	}
	declared := entity{}
	switch {
	case len(marks) > 1:
		e.errorf(id, marks[1].Span, "`@%s` cannot be combined with `@%s`", marks[1].Name.Text, mark.Name.Text)
	case e.owner != nil || len(syntax.Bindings) > 1:
		e.errorf(id, mark.Span, "`@%s` goes on a module-level `let` of one name", mark.Name.Text)
	case id == diag.InvalidPredicate:
		declared = e.collectPredicate(mark, syntax)
	default:
		declared = entity{kind: bindingEntity, binding: &binding{env: e, attribute: mark, syntax: first, name: first.Name, mutable: syntax.Mutable}}
		e.hardware.bindings = append(e.hardware.bindings, declared.binding)
	}
	for _, each := range syntax.Bindings {
		e.declare(each.Name, declared)
	}
	return true
}

// hardwareName is the operand for the name of a binding, a predicate or a `hardware` declaration.
func (b *body) hardwareName(found *entity, span source.Span) typed.Node {
	switch found.kind {
	case predicateEntity:
		return b.predicateValue(found.predicate, span)
	case hardwareEntity:
		return b.fail(diag.WrongKindOfName, span, "the hardware %s `%s` is not a value", found.description.syntax.Kind.Text, found.name)
	}
	b.instance.isOpen = true
	if found.binding.state == inProgress {
		return b.fail(diag.NotConstant, span, "the type of `%s` depends on this constant", found.name)
	}
	s := found.binding.resolve()
	if s == nil {
		return b.invalid(span)
	}
	s.Port.InConstant = s.Port.InConstant || b.constantOf != nil
	return b.global(s, span)
}

// requireMMIO reports whether the plan lets the program reach registers.
func (e *env) requireMMIO(span source.Span, what string) bool {
	return e.requireCapability(platform.MMIO, span, what)
}

// resolve returns the binding's variable. An error in its endpoint leaves that usable.
func (n *binding) resolve() *static {
	if n.state != notStarted {
		return n.static
	}
	e := n.env
	n.state = inProgress
	defer func() { n.state = finished }()
	target, granted := n.target()
	r := n.register()
	if r == nil {
		return nil
	}
	s := e.newStatic(n.name, n.mutable)
	s.Type, s.Symbol, s.state = e.coreType("HardwareInstance", r.typ), e.qualifier()+"."+n.name.Text, finished
	s.Port, n.static = &typed.Port{Width: r.width, HasState: r.hasState()}, s
	if target == nil || !n.suits(r, target, granted) {
		return s
	}
	n.endpoint, s.Port.Address, s.Port.Granted = target, target.address, granted
	if granted != nil {
		s.Port.Address = granted.Address()
	}
	if s.Port.HasState {
		e.initializeState(s, r)
	}
	return s
}

// target resolves the attribute. The endpoint is nil after an error.
func (n *binding) target() (*endpoint, *hardware.Granted) {
	e, arguments, span := n.env, n.attribute.Arguments, n.attribute.Span
	if n.attribute.Name.Text == "bind" {
		granted := e.boundByGrant(n.attribute)
		if granted == nil {
			return nil, nil
		}
		return e.endpointOf(granted.Register), granted
	}
	n.isAlias = len(arguments) == 2 && isName(arguments[1].Value, "alias")
	switch {
	case len(arguments) != 1 && !n.isAlias || slices.ContainsFunc(arguments, func(item ast.Item) bool { return item.Name.Text != "" }):
		e.errorf(diag.InvalidBinding, span, "`@address` takes the name of an endpoint, and after it perhaps `alias`")
		return nil, nil
	case e.closedByPlan(span, "`@address`") || !e.requireMMIO(span, "`@address`"):
		return nil, nil
	}
	target := e.endpointAt(arguments[0].Value, span)
	if target != nil && target.region != hardware.MMIO {
		e.errorf(diag.InvalidBinding, span, "the endpoint `%s` lies in a `%s` region, and only `MMIO` can be bound", target.Name, target.region)
		return nil, nil
	}
	return target, nil
}

// register resolves the written type. It is nil after an error.
func (n *binding) register() *register {
	e := n.env
	if n.syntax.Value != nil {
		e.errorf(diag.InvalidBinding, n.name.Span, "the binding `%s` cannot have an initializer: declaring it touches no hardware", n.name.Text).
			Helpf("write only its register type, and set the register in `main`")
	}
	if n.syntax.Type == nil {
		return nil
	}
	t := e.valueType(n.syntax.Type)
	switch r := e.registerOf(t); {
	case t.Kind != types.Register && t != e.Types.Invalid:
		d := e.errorf(diag.InvalidBinding, n.name.Span, "the type of a binding is a register type, not `%s`", t).
			Helpf("declare one, as in `type Word register[32] { Bits: bit[32] }`")
		if t.Is(types.Struct) || t.Is(types.Array) {
			d.Note("binding a struct or an array is not implemented yet")
		}
	case r == nil:
	case r.decl.primary == nil:
		e.errorf(diag.InvalidBinding, n.name.Span, "`%s` has no `impl`, so nothing could use this binding", t).
			Helpf("add `impl %s { ... }`: only its members can reach the fields", t)
	case r.width != r.carrier.Bits || r.width > 8*e.Types.WordBytes:
		e.errorf(diag.InvalidBinding, n.name.Span, "`%s` has %s, which is not the width of a bus access on this target", t, count(r.width, "bit"))
	default:
		return r
	}
	return nil
}

// suits reports whether a register type can be bound to an endpoint.
func (n *binding) suits(r *register, target *endpoint, granted *hardware.Granted) bool {
	lacks := func(widths []int) bool { return len(widths) > 0 && !slices.Contains(widths, r.width) }
	var problem string
	switch bytes := uint64(r.width / 8); {
	case granted != nil && r.width != granted.Width:
		n.env.errorf(diag.AccessWidth, n.name.Span, "`%s` has %d bits, but `%s` takes transactions of %d", r.typ, r.width, target.Name, granted.Width).
			NoteAt(n.env.hardware.spans.Of(granted.At), "the register is declared here")
		return false
	case granted != nil: // its address is checked at each access
	case r.width != target.resource.Width:
		problem = fmt.Sprintf("has %d", target.resource.Width)
	case bytes != target.Size:
		problem = fmt.Sprintf("has a size of %d bytes", target.Size)
	case lacks(target.ReadWidths) || lacks(target.WriteWidths):
		problem = "does not list that width"
	case target.address%bytes != 0:
		problem = fmt.Sprintf("is at %#x, which is not aligned for that", target.address)
	}
	if problem != "" {
		n.env.errorf(diag.InvalidBinding, n.name.Span, "`%s` has %d bits, but the endpoint `%s` %s", r.typ, r.width, target.Name, problem)
	}
	return problem == ""
}

// initializeState gives a binding's variable its first value: the address, nothing known, and the members' own values.
func (e *env) initializeState(s *static, r *register) {
	fields, value := s.Type.Fields(), &typed.Struct{Base: at(s.Span, s.Type)}
	firstMember := len(fields) - len(r.decl.extraFields)
	for i, f := range fields {
		var part typed.Node
		switch {
		case i == addressField:
			part = bigInteger(new(big.Int).SetUint64(s.Port.Address), f.Type, s.Span)
		case i < firstMember:
			part = integer(0, f.Type, s.Span)
		default:
			member := e.staticOf(r.decl.extraFields[i-firstMember], nil)
			part = e.initialValue(member, s.Span)
			s.failed = s.failed || member.failed
		}
		value.Fields = append(value.Fields, typed.FieldValue{Index: i, Value: part})
	}
	body := e.block(s.Span, &typed.Return{Base: e.never(s.Span), Value: value})
	s.initializer = &typed.Func{Name: s.Name, Symbol: "initializer", Span: s.Span, Kind: typed.Initializer, Result: s.Type, Body: body, Library: true}
	s.state = typeChecked
}

// rulesOf returns what the hardware of a register type allows. That is everything if it is never bound.
func (c *Checker) rulesOf(r *register) busRules {
	c.checkBindings()
	if r.firstBound == nil {
		return busRules{readable: true, writable: true, readEffect: hardware.NonDestructive, writeOperation: hardware.Replace}
	}
	return r.firstBound.endpoint.rules()
}

// checkBindings resolves all bindings, and compares them with each other.
func (c *Checker) checkBindings() {
	if c.hardware.bound {
		return
	}
	c.hardware.bound = true
	var sound []*binding
	for _, n := range c.hardware.bindings {
		n.resolve()
		if n.endpoint == nil {
			continue
		}
		r := c.registerOf(n.static.Type.Arguments[0])
		r.firstBound = cmp.Or(r.firstBound, n)
		if r.firstBound.endpoint.rules() != n.endpoint.rules() {
			n.env.errorf(diag.InvalidBinding, n.name.Span, "`%s` is also bound to an endpoint with other directions or side effects than `%s`", r.typ, n.endpoint.Name).
				NoteAt(r.firstBound.name.Span, "that binding is here").Helpf("give each kind of endpoint a register type of its own")
		}
		sound = append(sound, n)
	}
	checkOverlaps(sound)
	checkSharing(sound)
}

// Bindings returns the variables of all bindings.
func (c *Checker) Bindings() (statics []*typed.Static) {
	for _, n := range c.hardware.bindings {
		if n.static != nil {
			statics = append(statics, n.static.Static)
		}
	}
	return statics
}

// extent is the bytes of a binding.
type extent struct{ address, size uint64 }

// extent has no size if the binding's mapping does not say where it is.
func (n *binding) extent() extent {
	port := n.static.Port
	if g := port.Granted; g != nil && (g.Grant.Mapping.Region != g.Region.Name || g.Grant.Mapping.Problem(g.Region) != "") {
		return extent{}
	}
	return extent{port.Address, n.endpoint.Size}
}

func checkOverlaps(bindings []*binding) {
	covering := map[uint64]*binding{}
	for _, n := range bindings {
		own := n.extent()
		for offset := range own.size {
			other := covering[own.address+offset]
			if other != nil && other.extent() != own {
				n.env.errorf(diag.InvalidBinding, n.name.Span, "`%s` overlaps `%s` without being the same bytes", n.name.Text, other.name.Text).
					NoteAt(other.name.Span, "`%s` is bound here", other.name.Text)
				break
			}
			covering[own.address+offset] = n
		}
	}
}

// checkSharing warns of bindings that reach the same state, unless they say so or go opposite ways.
func checkSharing(bindings []*binding) {
	byResource, byBytes := map[*hardware.Resource][]*binding{}, map[extent][]*binding{}
	for _, n := range bindings {
		own, resource := n.endpoint.rules(), n.endpoint.resource
		competes := func(other *binding) bool {
			theirs := other.endpoint.rules()
			isDeclared := (n.isAlias || other.isAlias) && other.endpoint.resource == resource
			return !isDeclared && (own.readable && theirs.readable || own.writable && theirs.writable)
		}
		for _, earlier := range [][]*binding{byResource[resource], byBytes[n.extent()]} {
			if at := slices.IndexFunc(earlier, competes); at >= 0 {
				d := n.env.warningf(diag.SharedEndpoint, n.name.Span, "`%s` reaches the same hardware as `%s`", n.name.Text, earlier[at].name.Text).
					NoteAt(earlier[at].name.Span, "`%s` is bound here", earlier[at].name.Text)
				if earlier[at].endpoint.resource == resource && n.static.Port.Granted == nil {
					d.Helpf("if that is meant, write `alias` after the endpoint")
				}
				break
			}
		}
		byResource[resource] = append(byResource[resource], n)
		if n.extent().size > 0 {
			byBytes[n.extent()] = append(byBytes[n.extent()], n)
		}
	}
	for _, n := range bindings {
		if n.isAlias && len(byResource[n.endpoint.resource]) == 1 {
			n.env.errorf(diag.InvalidBinding, n.attribute.Span, "`%s` is no `alias`: no other binding has the resource `%s`", n.name.Text, n.endpoint.resource.Name)
		}
	}
}
