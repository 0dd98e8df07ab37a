package typecheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// instance is a function with its type arguments.
type instance struct {
	*typed.Func
	decl      *funcDecl // nil for lambdas and initializers
	arguments []*types.Type
	signature types.Signature
	opaque    bool
	state     progress

	parent      *instance // the generic instance that first demanded it, and where
	requestedAt source.Span
	depth       int

	demands
	lambdas   []*typed.Func
	trials    map[*ast.Block]*trial // of its `spawn` blocks
	receivers []receiverUse
	mutates   bool // its own statements change `self`
	modeKnown bool
	// takes says that it moves a field out of `self`: in its own statements, or once takesKnown, in any way.
	takes, takesKnown bool
	selfUses          []*typed.Variable
}

// instantiate returns the instance of a function for those type arguments, and sees that it gets checked.
func (c *Checker) instantiate(decl *funcDecl, arguments []*types.Type, parent *instance, requestedAt source.Span) *instance {
	inst := c.instanceOf(decl, arguments, parent, requestedAt)
	if parent != nil && !parent.Library && !inst.opaque {
		parent.note(inst)
	}
	if c.Memory != nil && parent != nil {
		c.noteCall(parent, decl)
	}
	return inst
}

func (c *Checker) instanceOf(decl *funcDecl, arguments []*types.Type, parent *instance, requestedAt source.Span) *instance {
	if decl.only != nil {
		return decl.only
	}
	key := types.Key(arguments)
	if inst := decl.instances[key]; inst != nil {
		return inst
	}
	if len(decl.params) > 0 {
		c.countInstance(&c.spent.functions, "functions", decl.name.Text, cmp.Or(requestedAt, decl.name.Span))
	}
	inst := &instance{
		decl: decl, arguments: arguments, parent: parent, requestedAt: requestedAt,
		opaque:    anyOpaque(arguments),
		signature: c.instantiateSignature(c.signatureOf(decl), decl.params, arguments),
	}
	inst.Func = c.newFunc(inst)
	c.instances[inst.Func] = inst
	switch {
	case len(decl.params) == 0:
		decl.only = inst
	case decl.instances == nil:
		decl.instances = map[string]*instance{key: inst}
	default:
		decl.instances[key] = inst
	}
	if parent != nil && len(decl.params) > 0 {
		inst.depth = parent.depth + 1
	}
	if inst.depth > deepestInstance {
		c.reportEndless(inst)
	}
	if decl.isRecalled {
		c.recallMode(inst)
	} else if !inst.opaque {
		c.pending = append(c.pending, inst)
	}
	return inst
}

func (c *Checker) reportEndless(inst *instance) {
	inst.state, inst.HasErrors, inst.modeKnown = finished, true, true
	inst.decl.endless = true
	d := c.Diagnostics.Errorf(diag.EndlessInstantiation, inst.requestedAt,
		"instances of `%s` nest more than %d deep", inst.decl.name.Text, deepestInstance)
	var chain []*instance
	for link := inst; link != nil && link.depth > 0; link = link.parent {
		chain = append(chain, link)
	}
	for _, link := range slices.Backward(chain[max(0, len(chain)-3):]) {
		d.NoteAt(link.requestedAt, "`%s` is needed here", link.Name)
	}
}

func (c *Checker) newFunc(inst *instance) *typed.Func {
	decl := inst.decl
	e := c.funcEnv(decl, inst.arguments)
	own := inst.arguments[len(decl.params)-len(decl.ownParams()):]
	name, symbol := decl.name.Text, e.qualifier()+"."+decl.name.Text
	if decl.owner != nil {
		name = e.self().String() + "." + name
	}
	if decl.kind == setterFunc {
		symbol += ".set"
	}
	if len(own) > 0 {
		name += "[" + spellTypes(own, (*types.Type).String) + "]"
		symbol += "[" + spellTypes(own, (*types.Type).Symbol) + "]"
	}
	fn := &typed.Func{
		Name: name, Span: decl.name.Span, Kind: decl.typedKind(), Result: inst.signature.Result,
		Forbidden: decl.attributes.forbidden, InterruptSafe: decl.attributes.interruptSafe,
		Library: decl.file.module.library, Transparent: decl.attributes.transparent, NoInline: decl.attributes.noInline,
		Allocates: decl.attributes.allocates, Synchronizes: decl.attributes.synchronizes, Concurrency: c.concurrencyOf(decl),
	}
	if len(decl.params) > 0 {
		fn.Instance = "in `" + name + "`"
	}
	fn.Foreign, fn.Extern, fn.Variadic = decl.isForeign(), decl.extern != nil, decl.syntax.CVariadic
	fn.Exported = decl.attributes.exported
	if fn.Exported {
		fn.Export = decl.linkName()
	}
	if fn.Extern {
		fn.Symbol, inst.state = decl.linkName(), finished
	} else if !inst.opaque {
		fn.Symbol = symbol
	}
	if decl.hasReceiver() {
		self := e.self()
		if decl.detached != nil {
			self = c.coreType("HardwareInstance", self)
		}
		if !decl.owner.selfByValue {
			self = c.Types.Reference(self, decl.kind == freeFunc)
		}
		fn.Params = append(fn.Params, &typed.Local{Name: "self", Span: decl.name.Span, Type: self, Mutable: decl.owner.selfByValue})
	}
	for i, param := range inst.signature.Parameters {
		written := decl.syntax.Parameters[min(i, len(decl.syntax.Parameters)-1)]
		fn.Params = append(fn.Params, newParameter(len(fn.Params), written, param.Type))
	}
	return fn
}

func newParameter(id int, syntax ast.Parameter, t *types.Type) *typed.Local {
	_, isReference := syntax.Type.(*ast.Unary)
	return &typed.Local{ID: id, Name: syntax.Name.Text, Span: syntax.Name.Span, Type: t, Mutable: !isReference && !syntax.Variadic}
}

func spellTypes(list []*types.Type, spell func(*types.Type) string) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = spell(t)
	}
	return strings.Join(names, ", ")
}

// canonical returns the instance whose type parameters all stand for themselves.
func (c *Checker) canonical(decl *funcDecl) *instance {
	return c.instantiate(decl, decl.opaqueArguments(), nil, decl.name.Span)
}

// finish checks an instance and settles the modes of the receivers in it.
func (c *Checker) finish(inst *instance) {
	c.typeCheck(inst)
	if inst.state != typeChecked {
		return
	}
	inst.state = finished
	errors := c.Diagnostics.ErrorCount()
	c.settle(inst)
	inst.HasErrors = inst.HasErrors || c.Diagnostics.ErrorCount() > errors
	if !inst.opaque && inst.Body != nil {
		c.publish(append(inst.lambdas, inst.Func), inst.HasErrors)
	}
}

// publish hands the user's functions on to the flow analyses.
func (c *Checker) publish(funcs []*typed.Func, failed bool) {
	for _, fn := range funcs {
		fn.HasErrors = failed
		if !fn.Library {
			c.checked = append(c.checked, fn)
		}
	}
}

// typeCheck gives an instance its typed body.
func (c *Checker) typeCheck(inst *instance) {
	if inst.state != notStarted {
		return
	}
	if c.Memory != nil {
		c.Memory.Poll()
	}
	inst.state = inProgress
	defer func() { inst.state = typeChecked }()
	decl := inst.decl
	c.enterDeclaration(decl.name.Span)
	defer c.leaveDeclaration()
	if decl.isRecalled {
		inst.setReceiver(c, false) // as it is while any body is checked
		defer c.recallMode(inst)
	}
	inst.HasErrors = true
	if !inst.Library && len(decl.params) > 0 {
		canonical := c.canonical(decl)
		c.finish(canonical)
		if canonical != inst && canonical.state >= typeChecked && (canonical.HasErrors || decl.endless) {
			return
		}
	}
	block := decl.body.Parse(c.Diagnostics)
	if block == nil {
		return
	}
	if len(decl.params) == 0 {
		defer decl.body.Release() // it has no other instance, and syntax is a quarter of a build's memory
	}
	for {
		e := c.funcEnv(decl, inst.arguments)
		e.report = &diag.List{}
		inst.lambdas, inst.trials, inst.receivers, inst.selfUses = nil, nil, nil, nil
		revisions := c.revisions()
		b := newBody(e, inst, inst.Func)
		b.function(block)
		if revisions == c.revisions() {
			inst.HasErrors = c.reportFor(inst, e.report) || b.sawInvalid && !inst.opaque
			return
		}
	}
}

// reportFor passes on what checking an instance found, and says whether that includes an error.
func (c *Checker) reportFor(inst *instance, found *diag.List) bool {
	if inst.decl.detached != nil {
		return c.obstruct(inst, found)
	}
	if len(inst.decl.params) == 0 || !inst.Library && inst.opaque {
		return forward(found, c.Diagnostics)
	}
	for _, d := range found.Items() {
		switch {
		case d.Severity != diag.Error || inst.opaque:
		case inst.Library:
			c.Diagnostics.Add(blameCaller(inst, d))
		default:
			c.Diagnostics.Add(d.NoteAt(inst.requestedAt, "in `%s`, which is needed here", inst.Name))
		}
	}
	return found.ErrorCount() > 0
}

// blameCaller moves an error in a generic library function to the user's call that led to it.
func blameCaller(inst *instance, d *diag.Diagnostic) *diag.Diagnostic {
	for inst.parent != nil && inst.parent.Library {
		inst = inst.parent
	}
	if inst.parent == nil {
		return d
	}
	moved := &diag.Diagnostic{ID: d.ID, Span: inst.requestedAt, Message: d.Message}
	return moved.NoteAt(d.Span, "`%s` needs that here", inst.Name)
}
