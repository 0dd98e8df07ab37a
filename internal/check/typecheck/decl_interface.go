package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// requirement is a method or an accessor that an interface asks for.
type requirement struct {
	name            ast.Name
	kind            funcKind
	static, mutable bool
	signature       types.Signature // `Self` is still the checker's selfParam
}

// interfaceType is an interface with everything that it inherits.
type interfaceType struct {
	state        progress
	parents      []*types.Type
	requirements []*requirement
	slots        []*requirement // those that a view can call
}

func (c *Checker) interfaceOf(t *types.Type) *interfaceType {
	if info := c.interfaces[t]; info != nil {
		return info
	}
	info := &interfaceType{state: inProgress}
	c.interfaces[t] = info
	decl := c.declOf(t)
	e, definition := c.typeEnv(decl, t.Arguments), decl.syntax.Definition.(*ast.InterfaceDef)
	for _, expr := range definition.Implements {
		e.inherit(t, info, expr)
	}
	for _, member := range definition.Members {
		for _, own := range e.requirementsOf(member) {
			e.addRequirement(info, own, own.name.Span, true)
		}
	}
	for _, r := range info.requirements {
		if !r.static && !c.mentionsSelf(r.signature) {
			info.slots = append(info.slots, r)
		}
	}
	info.state = finished
	return info
}

func (e *env) interfaceNamed(expr ast.Expr) *types.Type {
	t := e.anyType(expr)
	if t.Kind == types.Interface {
		return t
	}
	if t != e.Types.Invalid {
		e.errorf(diag.InvalidType, expr.Extent(), "`%s` is not an interface", t)
	}
	return nil
}

func (e *env) inherit(t *types.Type, info *interfaceType, expr ast.Expr) {
	parent := e.interfaceNamed(expr)
	if parent == nil {
		return
	}
	if parent.Depth() > deepestInstance || e.interfaceOf(parent).state == inProgress {
		e.Diagnostics.Errorf(diag.RecursiveType, expr.Extent(), "`%s` inherits from itself", t.Origin.Name)
		return
	}
	inherited := e.interfaceOf(parent)
	info.parents = appendNew(appendNew(info.parents, parent), inherited.parents...)
	for _, r := range inherited.requirements {
		e.addRequirement(info, r, expr.Extent(), false)
	}
}

func (e *env) requirementsOf(member ast.Decl) []*requirement {
	var list []*requirement
	switch member := member.(type) {
	case *ast.Func:
		e.checkMemberSpelling(member.Name)
		if len(member.Generics) > 0 {
			e.errorf(diag.InvalidDeclaration, member.Generics[0].Name.Span, "a requirement cannot have type parameters")
			return nil
		}
		for i, parameter := range member.Signature.Parameters {
			for _, earlier := range member.Signature.Parameters[:i] {
				if earlier.Name.Text == parameter.Name.Text {
					e.reportDuplicate(parameter.Name, earlier.Name.Span)
				}
			}
		}
		list = append(list, &requirement{
			name: member.Name, kind: plainFunc, static: member.Static, mutable: member.Mutable, signature: e.signature(member.Signature),
		})
	case *ast.Property:
		e.checkMemberSpelling(member.Name)
		if member.Getter != nil {
			signature := e.memberSignature(getterFunc, accessorSignature(member, member.Getter))
			list = append(list, &requirement{name: member.Name, kind: getterFunc, static: member.Static, signature: signature})
		}
		if member.Setter != nil {
			signature := e.memberSignature(setterFunc, accessorSignature(member, member.Setter))
			list = append(list, &requirement{name: member.Name, kind: setterFunc, static: member.Static, mutable: true, signature: signature})
		}
	default:
		e.notImplemented(member.Extent(), "events are")
	}
	return list
}

func (e *env) addRequirement(info *interfaceType, next *requirement, span source.Span, own bool) {
	for _, earlier := range info.requirements {
		switch {
		case earlier.name.Text != next.name.Text:
			continue
		case earlier.kind != next.kind && earlier.kind != plainFunc && next.kind != plainFunc:
			continue // the two accessors of one property
		case earlier.kind == plainFunc && next.kind == plainFunc && !sameParameterTypes(earlier.signature, next.signature):
			continue
		}
		definition := e.owner.syntax.Span
		repeated := own && earlier.name.Start >= definition.Start && earlier.name.End <= definition.End
		if repeated || earlier.kind != next.kind || earlier.static != next.static || earlier.mutable != next.mutable ||
			!sameSignature(earlier.signature, next.signature) {
			e.errorf(diag.DuplicateName, span, "the interface has two conflicting requirements named `%s`", next.name.Text).
				NoteAt(earlier.name.Span, "the other one is here")
		}
		return
	}
	info.requirements = append(info.requirements, next)
}

func (c *Checker) withSelf(signature types.Signature, self *types.Type) types.Signature {
	return c.rewriteSignature(signature, replacing(c.selfParam.typ, self))
}

func (c *Checker) mentionsSelf(signature types.Signature) bool {
	return !sameSignature(signature, c.withSelf(signature, c.Types.Bool))
}

// conformances returns every interface that a type implements, the inherited ones too.
func (c *Checker) conformances(t *types.Type) []*types.Type {
	var direct, all []*types.Type
	if param := c.parameters[t]; param != nil {
		c.resolveConstraints(param)
		direct = param.constraints
	} else if t.Kind == types.Interface {
		direct = []*types.Type{t}
	} else if decl := c.declOf(t); decl != nil {
		for _, iface := range c.declaredConformances(decl) {
			direct = append(direct, c.substitute(iface, decl.params, t.Arguments))
		}
	}
	for _, iface := range direct {
		if iface.Kind == types.Interface {
			all = appendNew(appendNew(all, iface), c.interfaceOf(iface).parents...)
		}
	}
	return all
}

func (c *Checker) declaredConformances(decl *typeDecl) []*types.Type {
	if decl.conformanceState != notStarted || decl.primary == nil {
		return decl.conformances
	}
	decl.conformanceState = inProgress
	e := c.typeEnv(decl, decl.opaqueArguments())
	e.file = decl.primaryFile
	for _, expr := range decl.primary.Implements {
		switch iface := e.interfaceNamed(expr); {
		case slices.Contains(decl.conformances, iface):
			e.errorf(diag.DuplicateName, expr.Extent(), "`%s` is listed twice", iface)
		case iface != nil:
			decl.conformances = append(decl.conformances, iface)
		}
	}
	decl.conformanceState = finished
	return decl.conformances
}

func (c *Checker) conforms(t, iface *types.Type) bool {
	if decl := c.declOf(t); t == c.Types.Invalid || iface == c.Types.Invalid || decl != nil && decl.conformanceState == inProgress {
		return true
	}
	return slices.Contains(c.conformances(t), iface)
}

// namesakes returns the members of t that have the name and kind of a requirement.
func (c *Checker) namesakes(t *types.Type, r *requirement) []*funcDecl {
	switch member := c.declOf(t).members[r.name.Text]; {
	case member == nil:
	case r.kind == plainFunc:
		return member.funcs
	case r.kind == getterFunc && member.getter != nil:
		return []*funcDecl{member.getter}
	case r.kind == setterFunc && member.setter != nil:
		return []*funcDecl{member.setter}
	}
	return nil
}

// implementation finds the member of t that has the signature of a requirement.
func (c *Checker) implementation(t *types.Type, r *requirement) *funcDecl {
	wanted := c.withSelf(r.signature, t)
	for _, decl := range c.namesakes(t, r) {
		if len(decl.ownParams()) > 0 || decl.static != r.static {
			continue
		}
		actual := c.instantiateSignature(c.signatureOf(decl), decl.params, t.Arguments)
		if r.kind == setterFunc && c.widensResult(actual.Result, wanted.Result) {
			actual.Result = wanted.Result
		}
		if sameSignature(actual, wanted) || actual.HasErrors() || wanted.HasErrors() {
			return decl
		}
	}
	return nil
}

func (c *Checker) checkConformances(decl *typeDecl) {
	if decl.primary == nil {
		return
	}
	t := c.typeInstance(decl, decl.opaqueArguments())
	reported := map[*requirement]bool{}
	for _, iface := range c.conformances(t) {
		for _, r := range c.interfaceOf(iface).requirements {
			if !reported[r] {
				c.checkRequirement(t, iface, r)
			}
			reported[r] = true
		}
		if len(decl.params) == 0 {
			// Effects and loans depend on every implementation, whether or not a view of it is made.
			fn := &typed.Func{}
			newBody(c.typeEnv(decl, nil), &instance{Func: fn}, fn).table(t, iface, decl.origin.Span)
		}
	}
}

func (c *Checker) checkRequirement(t, iface *types.Type, r *requirement) {
	found, namesakes := c.implementation(t, r), c.namesakes(t, r)
	member := c.declOf(t).members[r.name.Text]
	var d *diag.Diagnostic
	switch {
	case found == nil && member != nil && member.kind == brokenEntity:
		return
	case found == nil && (member == nil || member.kind == fieldEntity || len(namesakes) > 1):
		d = c.Diagnostics.Errorf(diag.BrokenConformance, c.declOf(t).primary.Target.Extent(),
			"`%s` does not implement `%s`: it lacks `%s`", t, iface, r.name.Text)
	case found == nil:
		d = c.Diagnostics.Errorf(diag.BrokenConformance, member.span, "`%s` is not what `%s` asks for", r.name.Text, iface)
	case found.unsafe:
		d = c.Diagnostics.Errorf(diag.BrokenConformance, found.name.Span, "an `unsafe` method cannot implement `%s`", iface)
	case !r.static && !r.mutable && c.isMutating(c.canonical(found)):
		d = c.Diagnostics.Errorf(diag.BrokenConformance, found.name.Span,
			"`%s` changes its receiver, and `%s` does not allow that", r.name.Text, iface).Helpf("make the requirement a `mut fn`")
	default:
		return
	}
	d.NoteAt(r.name.Span, "the requirement is here")
}

// table returns the method table of a type for an interface.
func (b *body) table(t, iface *types.Type, span source.Span) *typed.Table {
	b.instance.isOpen = true
	key := [2]*types.Type{t, iface}
	if table := b.tables[key]; table != nil {
		return table
	}
	table := &typed.Table{Type: t, Interface: iface}
	if t.MentionsParameter() || iface.MentionsParameter() {
		return table
	}
	b.tables[key], b.tablesOf[iface] = table, append(b.tablesOf[iface], table)
	info := b.interfaceOf(iface)
	for _, r := range info.slots {
		decl := b.implementation(t, r)
		if decl == nil {
			b.sawInvalid = true
			continue
		}
		method := b.instantiate(decl, t.Arguments, b.instance, span).Func
		if r.kind == setterFunc && b.widensResult(method.Result, r.signature.Result) {
			method = b.wideningAdapter(method, r.signature.Result, span)
		}
		table.Methods = append(table.Methods, method)
	}
	for _, parent := range info.parents {
		table.Parents = append(table.Parents, b.table(t, parent, span))
	}
	return table
}

// wideningAdapter wraps a setter whose concrete error type must become `error`.
func (b *body) wideningAdapter(setter *typed.Func, result *types.Type, span source.Span) *typed.Func {
	fn := &typed.Func{Name: setter.Name, Symbol: setter.Symbol, Span: setter.Span, Result: result, Library: true}
	call := &typed.Call{Base: at(span, setter.Result), Func: setter}
	for i, t := range []*types.Type{b.Types.Reference(setter.Params[0].Type.Element, forWriting), setter.Params[1].Type} {
		fn.Params = append(fn.Params, &typed.Local{ID: i, Type: t})
		call.Arguments = append(call.Arguments, take(variableNode(fn.Params[i], span)))
	}
	inner := newBody(b.env, b.instance, fn)
	fn.Body = b.block(span, &typed.Return{Base: b.never(span), Value: inner.widenResult(call, result)})
	return fn
}
