package typecheck

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// interruptEnum is the core's enum whose members come from the plan. Their values are Line.Number.
const interruptEnum = "Interrupt"

// Handler is a function with `@isr` or `@interrupt`.
type Handler struct {
	Func       *typed.Func
	Line       execution.Line // the zero Line if it is not bound
	Root       execution.Root
	IsRejected bool // its declaration has an error

	decl *funcDecl
}

// interrupts is what the program does with the device's interrupts.
type interrupts struct {
	lines    []execution.Line
	handlers []*Handler // in source order
	isBound  bool
	raised   []raisedLine
	// reprioritised has the names that `SetPriority` is called on; the empty one stands for all.
	reprioritised map[string]bool
}

// raisedLine is a call of `Enable` or `SetPending` on a constant.
type raisedLine struct {
	name string
	span source.Span
}

// withLines gives the declaration of `Interrupt` its members, and returns any other as it is.
func (e *env) withLines(syntax *ast.TypeDecl) *ast.TypeDecl {
	if e.file.module != e.core || syntax.Name.Text != interruptEnum {
		return syntax
	}
	filled, definition, span := *syntax, &ast.EnumDef{}, syntax.Name.Span
	e.interrupts.lines, filled.Definition = e.Plan.Lines(), definition
	for _, line := range e.interrupts.lines {
		var value ast.Expr = &ast.Number{Span: span, Digits: big.NewInt(int64(max(line.Number, -line.Number)))}
		if line.Number < 0 {
			value = &ast.Unary{Span: span, Operator: ast.Subtract, Operand: value}
		}
		definition.Members = append(definition.Members, ast.EnumMember{Name: ast.Name{Span: span, Text: line.Name}, Value: value})
	}
	return &filled
}

func (in *interrupts) line(number *big.Int) (execution.Line, bool) {
	at, isFound := slices.BinarySearchFunc(in.lines, number, func(line execution.Line, number *big.Int) int {
		return big.NewInt(int64(line.Number)).Cmp(number)
	})
	if !isFound {
		return execution.Line{}, false
	}
	return in.lines[at], true
}

// Handlers returns the program's handlers, in source order. Their priorities are settled once the user's code has been checked.
func (c *Checker) Handlers() []*Handler {
	in := &c.interrupts
	if in.isBound {
		return in.handlers
	}
	in.isBound = true
	decls := slices.DeleteFunc(slices.Clone(c.userFuncs), func(decl *funcDecl) bool { return !decl.attributes.isHandler })
	slices.SortStableFunc(decls, func(a, b *funcDecl) int {
		first, second := a.name.Start, b.name.Start
		return cmp.Or(cmp.Compare(c.Files.File(first).Name, c.Files.File(second).Name), cmp.Compare(first, second))
	})
	bound := map[string]*Handler{}
	for _, decl := range decls {
		e := c.funcEnv(decl, decl.opaqueArguments())
		h := &Handler{Func: c.canonical(decl).Func, Root: execution.Root{Context: execution.InterruptContext}, decl: decl}
		h.IsRejected = !e.checkHandlerShape(decl)
		if attribute := decl.attributes.binding; attribute != nil && !e.bindHandler(h, attribute, bound) {
			h.IsRejected = true
		}
		in.handlers = append(in.handlers, h)
	}
	return in.handlers
}

func (e *env) checkHandlerShape(decl *funcDecl) bool {
	signature, problem := e.signatureOf(decl), ""
	switch {
	case decl.hasReceiver():
		problem = "be a method; declare it `static`"
	case len(decl.params) > 0:
		problem = "be generic"
	case decl.unsafe:
		problem = "be `unsafe`; use an `unsafe { }` block inside it"
	case len(signature.Parameters) > 0:
		problem = "have parameters: a context for it is not implemented yet"
	case signature.Result != e.Types.Void && signature.Result != e.Types.Invalid:
		problem = "have a result"
	case decl == e.main:
		problem = "be `main`"
	default:
		return true
	}
	e.errorf(diag.HandlerShape, decl.name.Span, "an interrupt handler cannot %s", problem).Note("a handler is written `fn Name() void`")
	return false
}

// bindHandler applies `@interrupt`, and reports whether it has no error.
func (e *env) bindHandler(h *Handler, attribute *ast.Attribute, bound map[string]*Handler) bool {
	if !e.requireCapability(platform.Interrupts, attribute.Span, "`@interrupt`") {
		return false
	}
	arguments, ok := namedArguments(*attribute, "vector", "priority")
	vector, priority := arguments[0], arguments[1]
	if !ok || vector == nil {
		e.errorf(diag.InvalidAttribute, attribute.Span, "`@interrupt` takes a `vector` and an optional `priority`, each once and by name").
			Helpf("write `@interrupt(vector: Interrupt.NAME)`, or `@interrupt(vector: Interrupt.NAME, priority: 1)`")
		return false
	}
	line, isKnown := e.vectorLine(vector, attribute.Span)
	switch earlier := bound[line.Name]; {
	case !isKnown:
		return false
	case line.IsReserved:
		e.errorf(diag.InvalidVector, attribute.Span, "`%s` belongs to the run time, and cannot have a handler", line.Name)
		return false
	case earlier != nil:
		e.errorf(diag.DuplicateHandler, attribute.Span, "`%s` already has a handler", line.Name).
			NoteAt(earlier.decl.attributes.binding.Span, "`%s` is bound to it here", earlier.Func.Name).
			Helpf("call ordinary functions from one handler")
		return false
	}
	h.Line, h.Root.Interrupt, bound[line.Name] = line, line.Name, h
	return priority == nil || e.givePriority(h, priority, attribute.Span)
}

func (e *env) vectorLine(vector ast.Expr, span source.Span) (execution.Line, bool) {
	value, t := e.typedConstant(vector, nil, nil)
	isMember := e.isCore(t, interruptEnum)
	if !isMember && !t.Is(types.Integer) && t != e.Types.Invalid {
		e.errorf(diag.InvalidVector, span, "the `vector` is a member of `Interrupt` or an interrupt's number, not a `%s`", t)
		return execution.Line{}, false
	}
	if value == nil {
		return execution.Line{}, false
	}
	line, isKnown := e.interrupts.line(value.Integer)
	if !isMember && (!isKnown || line.Number < 0) {
		e.errorf(diag.InvalidVector, span, "device %s has no interrupt with the number %s", e.Plan.Device().Name, value.Integer).
			Helpf("if the hardware has it, add it to `[interrupt]` in the device file; the processor's own are bound by name")
		return line, false
	}
	return line, isKnown
}

func (e *env) givePriority(h *Handler, expr ast.Expr, span source.Span) bool {
	level, most := e.constantInteger(expr, "a priority"), e.Plan.Execution().MaxPriority
	switch {
	case level == nil:
	case !slices.Contains(h.Line.Controls, execution.Prioritising):
		e.errorf(diag.InvalidPriority, span, "`%s` has no priority that can be set", h.Line.Name).Helpf("leave out `priority`")
	case level.Sign() < 0 || level.Cmp(big.NewInt(int64(most))) > 0:
		e.errorf(diag.InvalidPriority, span, "the priorities of device %s are 0 to %d, not %s", e.Plan.Device().Name, most, level)
	default:
		h.Root.Priority = int(level.Int64())
		return true
	}
	return false
}

// refuseHandler reports a use of a function that is a handler.
func (b *body) refuseHandler(decl *funcDecl, span source.Span, use string) {
	if decl.attributes.isHandler && !decl.hasReceiver() {
		b.errorf(diag.HandlerUsed, span, "`%s` is an interrupt handler, so it cannot be %s", decl.name.Text, use).
			Helpf("put the work in an ordinary function, and call that from both places")
	}
}

// controls has what each member of `Interrupt` asks of the controller.
var controls = map[string]execution.Control{
	"Enable": execution.Enabling, "Disable": execution.Enabling, "IsEnabled": execution.Enabling,
	"SetPending": execution.Pending, "ClearPending": execution.Clearing, "IsPending": execution.Polling,
	"SetPriority": execution.Prioritising,
}

// checkInterruptCall applies the rules for calls of handlers, of `irq.Critical` and of the members of `Interrupt`.
func (b *body) checkInterruptCall(decl *funcDecl, receiver typed.Node, span source.Span) {
	if b.inLibrary() {
		return
	}
	b.refuseHandler(decl, span, "called")
	if b.opensSection(decl) && span != b.sectionStart {
		b.misplacedSection(span)
	}
	if receiver == nil || decl.owner == nil || decl.owner.origin.Name != interruptEnum || decl.file.module != b.core {
		return
	}
	in, member := &b.interrupts, decl.name.Text
	var line execution.Line
	if value := b.peek(receiver); value != nil {
		line, _ = in.line(value.Integer)
	}
	switch {
	case line.Name != "" && !slices.Contains(line.Controls, controls[member]):
		b.errorf(diag.MissingControl, span, "the processor has no `%s` for `%s`", member, line.Name)
	case member == "SetPriority":
		if in.reprioritised == nil {
			in.reprioritised = map[string]bool{}
		}
		in.reprioritised[line.Name], b.instance.isOpen = true, true
	case line.Name != "" && (member == "Enable" || member == "SetPending"):
		in.raised, b.instance.isOpen = append(in.raised, raisedLine{line.Name, span}), true
	}
}

// settleInterrupts finds the priorities that can change, and the interrupts that lack a handler.
func (c *Checker) settleInterrupts() {
	in, isHandled := &c.interrupts, map[string]bool{}
	// A library leaves handlers to its program, and a vector table that is made elsewhere has unknown ones.
	isWhole := c.Executable || c.main != nil
	for _, h := range c.Handlers() {
		h.Root.Varies = slices.Contains(h.Line.Controls, execution.Prioritising) && (in.reprioritised[""] || in.reprioritised[h.Line.Name])
		isHandled[h.Line.Name] = true
		isWhole = isWhole && !h.IsRejected && (h.Line.Name != "" || !h.decl.attributes.exported)
	}
	isWarned := map[source.Span]bool{}
	for _, raised := range in.raised {
		if isWhole && !isHandled[raised.name] && !isWarned[raised.span] {
			isWarned[raised.span] = true
			c.Diagnostics.Warningf(diag.MissingHandler, raised.span, "`%s` has no handler, so the program ends when it arrives", raised.name).
				Helpf("put `@interrupt(vector: Interrupt.%s)` before a function", raised.name)
		}
	}
}
