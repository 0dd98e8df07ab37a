package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// staticDecl is a `let` of a module or an impl.
type staticDecl struct {
	binding     *ast.Binding
	file        *file
	owner       *typeDecl
	mutable     bool
	perInstance bool // a `let` member without `static`, reached through a value
	forbidden   typed.Effects
	instances   map[string]*static
}

// static is one static variable, or an expression that must be a constant.
type static struct {
	*typed.Static
	env       *env
	plain     *staticDecl // if it is the only variable of a declaration
	written   ast.Expr    // its type, if that is not known yet
	value     ast.Expr
	forbidden typed.Effects
	iota      *big.Int
	converts  bool // a value of the carrier is accepted for a named type

	perInstance bool // it is the initializer of a `let` member

	state       progress
	resolving   bool
	evaluating  bool
	failed      bool
	initializer *typed.Func
	constant    *typed.Value
	target      *instance // the function that an immutable callable is known to be
}

func (e *env) qualifier() string {
	switch {
	case e.owner != nil && e.owner.builtin != nil:
		return "core." + e.self().Symbol()
	case e.owner != nil && e.owner.kind != types.Interface:
		return e.self().Symbol()
	case e.file.module.path == "":
		return "main"
	}
	return e.file.module.path
}

func (e *env) newStatic(name ast.Name, mutable bool) *static {
	s := &static{env: e, Static: &typed.Static{Name: name.Text, Span: name.Span, Mutable: mutable}}
	e.statics[s.Static] = s
	return s
}

func (e *env) declareStatic(binding *ast.Binding, mutable bool, prefix string) *static {
	if e.enclosing != nil {
		e.enclosing.instance.isOpen = true
	}
	s := e.newStatic(binding.Name, mutable)
	s.Symbol = prefix + "." + binding.Name.Text
	s.written, s.value = binding.Type, binding.Value
	if binding.Move {
		e.errorf(diag.NotMovable, binding.Value.Extent(), "nothing can be moved into a static").Helpf("write `:=`")
	}
	return s
}

// staticOf returns the variable that a declaration has for one instance of its type.
func (c *Checker) staticOf(decl *staticDecl, arguments []*types.Type) *static {
	key := types.Key(arguments)
	if s := decl.instances[key]; s != nil {
		return s
	}
	e := c.fileEnv(decl.file)
	if decl.owner != nil {
		e = c.typeEnv(decl.owner, arguments)
		e.file = decl.file
		if !e.isOpaque() {
			e.report = c.Diagnostics
		}
	}
	s := e.declareStatic(decl.binding, decl.mutable && !decl.perInstance, e.qualifier())
	s.forbidden, s.perInstance = decl.forbidden, decl.perInstance
	if len(arguments) == 0 {
		s.plain = decl
	}
	if decl.instances == nil {
		decl.instances = map[string]*static{}
	}
	decl.instances[key] = s
	if decl.binding.Value == nil && !decl.mutable {
		e.reportUninitialized(decl.binding.Name)
		s.failed = true
	}
	if !e.inLibrary() {
		c.deferred = append(c.deferred, s)
	}
	return s
}

func (e *env) reportUninitialized(name ast.Name) {
	e.errorf(diag.InvalidDeclaration, name.Span, "`%s` is immutable, so it needs a value", name.Text).
		Helpf("add `:= value`, or write `let mut` to start from the default")
}

func (c *Checker) checkStaticDecl(decl *staticDecl) {
	var arguments []*types.Type
	if decl.owner != nil {
		arguments = decl.owner.opaqueArguments()
	}
	c.evaluate(c.staticOf(decl, arguments))
}

// staticType returns the type of a static, which may have to come from its initializer.
func (c *Checker) staticType(s *static) *types.Type {
	switch {
	case s.Type != nil:
	case s.resolving || s.written == nil && s.state == inProgress:
		s.reportCycle()
		return c.Types.Invalid
	case s.written != nil:
		s.resolving = true
		s.Type = s.env.valueType(s.written)
	default:
		c.checkInitializer(s)
	}
	return s.Type
}

func (s *static) reportCycle() {
	if !s.failed {
		s.env.errorf(diag.NotConstant, s.Span, "`%s` needs its own value", s.Name)
	}
	s.failed = true
}

// checkInitializer builds the function that computes a static's value. It runs nothing.
func (c *Checker) checkInitializer(s *static) {
	if s.state != notStarted {
		return
	}
	c.enterDeclaration(s.Span)
	defer c.leaveDeclaration()
	if s.written != nil {
		c.staticType(s)
	}
	s.state = inProgress
	fn := &typed.Func{Name: s.Name, Span: s.Span, Kind: typed.Initializer, Library: s.env.inLibrary()}
	inst := &instance{Func: fn, state: typeChecked}
	local := *s.env
	local.report = &diag.List{}
	b := newBody(&local, inst, fn)
	b.outer, b.iota, b.constantOf = s.env.enclosing, s.iota, s
	value := b.staticValue(s)
	if s.Type == nil {
		s.Type = typeOf(value)
	}
	fn.Result, fn.Body = s.Type, b.block(value.Info().Span, &typed.Return{Base: b.never(value.Info().Span), Value: value})
	c.settle(inst)
	s.failed = forward(local.report, s.env.report) || s.failed || b.sawInvalid || s.Type == c.Types.Invalid ||
		!s.env.checkSize(s.Type, s.Span)
	if s.Symbol != "" && s.Type.HoldsReference() {
		s.env.recordLoans(value)
	}
	if constant, ok := value.(*typed.Constant); ok && !s.failed {
		s.constant = &constant.Value
	}
	if !isZero(value) {
		fn.Symbol, s.initializer = "initializer", fn
	}
	s.state = typeChecked
	if !s.env.isOpaque() {
		c.publish(inst.lambdas, s.failed)
	}
}

func (b *body) staticValue(s *static) typed.Node {
	if s.value == nil {
		if s.failed {
			return b.invalid(s.Span)
		}
		return b.requireDefault(s.Type, s.Span, "`"+s.Name+"` has no initializer")
	}
	b.lambdaForbids, b.lambdaName = s.forbidden, ast.Name{Span: s.Span, Text: s.Name}
	if s.converts && b.literalOf(s.value).class == notLiteral && !isQuantityLiteral(s.value) {
		return b.convertNode(b.expr(s.value, s.Type), s.Type, s.value.Extent())
	}
	var value typed.Node
	if s.Type != nil {
		value = b.initializer(s.value, s.Type)
	} else {
		value = b.written(b.inferred(s.value))
	}
	if callable, ok := value.(*typed.Callable); ok && !s.Mutable && callable.Closure == nil {
		s.target, callable.IsOnlyNamed = b.instances[callable.Func], s.Type == nil
	}
	return value
}

// evaluate computes a static's first value, and reports why if it cannot.
func (c *Checker) evaluate(s *static) {
	if s.evaluating || s.state == inProgress {
		s.reportCycle()
		return
	}
	c.checkInitializer(s)
	if s.state == finished || s.failed || s.constant != nil || s.initializer == nil || s.env.isOpaque() {
		return
	}
	if s.Symbol == "" {
		s.Symbol = "constant"
	}
	outer := c.running
	s.evaluating, c.running = true, s
	value, failure := c.Evaluate(s.Static)
	c.running = outer
	s.evaluating, s.state, s.constant = false, finished, value
	if failure != nil {
		c.reportEvaluation(s, failure)
	}
}

func (c *Checker) reportEvaluation(s *static, failure *mir.EvaluationError) {
	defer func() { s.failed = true }()
	switch {
	case s.failed:
	case failure.Cycle != nil:
		c.statics[failure.Cycle].reportCycle()
	case failure.Message != "" && s.perInstance:
		s.env.reportRunTimeMember(s.value.Extent()).Note("this cannot be evaluated at compile time: %s", failure.Message)
	case failure.Message != "":
		d := s.env.errorf(diag.NotConstant, s.value.Extent(), "cannot evaluate this at compile time: %s", failure.Message)
		d.Related = append(d.Related, failure.Calls...)
		if failure.Span.IsValid() && failure.Span.Start != d.Span.Start {
			d.NoteAt(failure.Span, "it happens here")
		}
	}
}

func (e *env) reportRunTimeMember(span source.Span) *diag.Diagnostic {
	return e.errorf(diag.NotImplemented, span, "a `let` member whose value is not a constant is not implemented yet").
		Helpf("make it a property, or a field that `init` assigns")
}

// initialValue reads the first value of a static, as a constant where it is one.
func (e *env) initialValue(s *static, span source.Span) typed.Node {
	t := e.staticType(s)
	if isConstantType(t) {
		e.evaluate(s)
	}
	switch {
	case s.failed:
		return &typed.Invalid{Base: at(span, t)}
	case s.constant != nil:
		return constantNode(s.constant, t, span)
	}
	// Nothing writes this static, so even a move-only value can be read from it again and again.
	address := e.pointerTo(&typed.Global{Base: at(span, t), Static: s.Static}, span)
	return intrinsic(typed.Load, t, span, address)
}

// knownValue returns the value of an immutable scalar static, if that takes no evaluation.
func (c *Checker) knownValue(s *static) *typed.Value {
	if s.Mutable || s.Type == nil || !isConstantType(s.Type) {
		return nil
	}
	c.checkInitializer(s)
	return s.constant
}

// constant evaluates an expression that must be a constant of type t; it is nil after an error.
func (e *env) constant(expr ast.Expr, t *types.Type, iota *big.Int) *typed.Value {
	value, _ := e.typedConstant(expr, t, iota)
	return value
}

func (e *env) typedConstant(expr ast.Expr, t *types.Type, iota *big.Int) (*typed.Value, *types.Type) {
	s := e.newStatic(ast.Name{Span: expr.Extent(), Text: "this constant"}, false)
	s.Type, s.value, s.iota = t, expr, iota
	e.checkInitializer(s)
	if !isConstantType(s.Type) {
		return nil, s.Type
	}
	e.evaluate(s)
	delete(e.statics, s.Static)
	if s.failed {
		return nil, e.Types.Invalid
	}
	return s.constant, s.Type
}

// constantInteger evaluates a constant of any integer type; it is nil after an error.
func (e *env) constantInteger(expr ast.Expr, what string) *big.Int {
	if e.literalOf(expr).isExactWhole() {
		return e.exactInteger(expr, e.Types.Int)
	}
	value, t := e.typedConstant(expr, nil, nil)
	if !t.Is(types.Integer) && t != e.Types.Invalid {
		e.errorf(diag.TypeMismatch, expr.Extent(), "%s must be an integer, not `%s`", what, t)
		return nil
	}
	if value == nil {
		return nil
	}
	return value.Integer
}
