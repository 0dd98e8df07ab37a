package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// atomicNamespace is the name before `.Fence`.
const atomicNamespace = "atomic"

// orderUse is a place where a memory order is written.
type orderUse struct {
	what      string
	forbidden []typed.Order
}

var (
	anyOrder     = orderUse{}
	loadOrder    = orderUse{"a load", []typed.Order{typed.Release, typed.AcqRel}}
	failureOrder = orderUse{"a failed exchange", loadOrder.forbidden}
	storeOrder   = orderUse{"a store", []typed.Order{typed.Acquire, typed.AcqRel}}
	fenceOrder   = orderUse{"a fence", []typed.Order{typed.Relaxed}}
)

// atomicMethod is an operation of Atomic[T]. The core's `_Atomic` + its name does the work.
type atomicMethod struct {
	values       int
	orders       []orderUse
	isArithmetic bool
}

var (
	fetching      = atomicMethod{values: 1, orders: []orderUse{anyOrder}, isArithmetic: true}
	atomicMethods = map[string]atomicMethod{
		"Load":            {orders: []orderUse{loadOrder}},
		"Store":           {values: 1, orders: []orderUse{storeOrder}},
		"Swap":            {values: 1, orders: []orderUse{anyOrder}},
		"CompareExchange": {values: 2, orders: []orderUse{anyOrder, failureOrder}},

		"FetchAdd": fetching, "FetchSub": fetching, "FetchAnd": fetching, "FetchOr": fetching, "FetchXor": fetching,
	}
)

func (c *Checker) isAtomic(t *types.Type) bool { return t != nil && c.isCore(t.Carrier(), "Atomic") }

func (c *Checker) isAtomicMethod(t *types.Type, name string) bool {
	return c.isAtomic(t) && atomicMethods[name].orders != nil
}

func (c *Checker) namesAtomic(name typeName) bool {
	return name.decl == c.coreEntity("Atomic").typeDecl || c.isCore(name.typ, "Atomic")
}

// checkAtomicContent reports whether an atomic can hold a t. A type parameter waits for its instances.
func (e *env) checkAtomicContent(t *types.Type, span source.Span) bool {
	switch carrier := t.Carrier(); carrier.Kind {
	case types.Invalid: // a named type that is still being defined holds itself, which is reported elsewhere
		return t != carrier
	case types.Parameter:
		return true
	case types.Bool, types.Integer, types.RawPointer, types.Enum:
		if t.IsCopyable() && (carrier.Kind != types.Enum || !carrier.Shape().IsText) {
			return true
		}
	default:
	}
	e.errorf(diag.InvalidAtomicType, span, "an atomic cannot hold `%s`", t).
		Note("it holds a `bool`, an integer, a `RawPtr`, an enum of integers, or a named type over one of these")
	return false
}

// abandonAtomic checks the arguments of a call that has failed, for their own errors.
func (b *body) abandonAtomic(call *ast.Call) typed.Node {
	return b.abandonCall(operand{}, b.argumentList(call.Arguments), call.Span)
}

// newAtomic checks `Atomic(value)` and `Atomic[T](value)`.
func (b *body) newAtomic(written *types.Type, call *ast.Call, want *types.Type) typed.Node {
	if len(call.Arguments) != 1 {
		b.errorf(diag.WrongArguments, call.Span, "`Atomic` takes 1 argument, its first value")
		return b.abandonAtomic(call)
	}
	result := written
	if written == nil && b.isAtomic(want) {
		result = want
	}
	var value typed.Node
	if result == nil {
		value = b.inferred(call.Arguments[0])
		result = b.coreType("Atomic", typeOf(value))
	} else {
		value = b.initializer(call.Arguments[0], result.Carrier().Arguments[0])
	}
	if isInvalid(value) || want == b.Types.Invalid || !b.checkAtomicContent(typeOf(value), spanOf(value)) {
		return b.invalid(call.Span, value)
	}
	return retype(b.callCore("_NewAtomic", call.Span, result.Carrier().Arguments, value), result)
}

// callAtomic checks a call of a method of an atomic.
func (b *body) callAtomic(op operand, call *ast.Call) typed.Node {
	method, cell := atomicMethods[op.label], typeOf(op.node).Carrier()
	content, exprs := cell.Arguments[0], call.Arguments
	switch {
	case len(exprs) != method.values && len(exprs) != method.values+len(method.orders):
		b.errorf(diag.WrongArguments, call.Span, "`%s` takes %s, or %d with %s", op.label,
			count(method.values, "argument"), method.values+len(method.orders), count(len(method.orders), "memory order"))
		return b.abandonAtomic(call)
	case !b.checkAtomicContent(content, op.span) || method.isArithmetic && !b.checkAtomicArithmetic(content, op):
		return b.abandonAtomic(call)
	}
	b.checkAligned(op.node, op.span)
	arguments := []typed.Node{retype(b.borrow(op.node, forReading), b.Types.Reference(cell, forReading))}
	for _, expr := range exprs[:method.values] {
		arguments = append(arguments, b.initializer(expr, content))
	}
	order := typed.SeqCst
	for i, expr := range exprs[method.values:] {
		if next := b.memoryOrder(expr, method.orders[i]); i == 0 {
			order = next
		} else {
			order = joinOrders(order, next)
		}
	}
	if isTooWide(content) {
		b.instance.isOpen = true // so that HasWideAtomics sees it in every build
	}
	return b.callCore("_Atomic"+op.label, call.Span, []*types.Type{content, b.Types.Count(int64(order))}, arguments...)
}

// HasWideAtomics reports whether some body has an atomic operation that no target can run.
func (c *Checker) HasWideAtomics() bool {
	for name := range atomicMethods {
		for _, inst := range c.coreEntity("_Atomic" + name).funcs[0].instances {
			if isTooWide(inst.arguments[0]) {
				return true
			}
		}
	}
	return false
}

func isTooWide(content *types.Type) bool {
	return content.Stored() != nil && content.Stored().Bits > typed.WidestAtomic
}

func (b *body) checkAtomicArithmetic(content *types.Type, op operand) bool {
	switch {
	case content.IsOpaque():
	case !content.Is(types.Integer):
		b.errorf(diag.InvalidAtomicType, op.span, "`%s` needs an atomic integer, not `%s`", op.label, content).
			Helpf("use `Swap` or `CompareExchange`")
		return false
	case len(b.contractsOf(content)) > 0:
		b.errorf(diag.InvalidAtomicType, op.span, "`%s` could break the contract of `%s`", op.label, content).
			Helpf("compute the new value, and store it with `CompareExchange`")
		return false
	}
	return true
}

// joinOrders returns the weakest order that is as strong as both.
func joinOrders(a, b typed.Order) typed.Order {
	if min(a, b) == typed.Acquire && max(a, b) == typed.Release {
		return typed.AcqRel
	}
	return max(a, b)
}

// isAtomicNamespace reports whether an expression is `atomic`, where no declaration hides that.
func (b *body) isAtomicNamespace(expr ast.Expr) bool {
	return isName(expr, atomicNamespace) && !b.isLocalOrMember(atomicNamespace) && b.lookupGlobal(atomicNamespace) == nil
}

// atomicMember resolves `atomic.Name`.
func (b *body) atomicMember(name ast.Name, span source.Span) operand {
	if name.Text != "Fence" {
		b.errorf(diag.UnknownMember, name.Span, "`atomic` has no `%s`", name.Text).Note("its only member is `Fence`")
		return valueOf(b.invalid(span))
	}
	return operand{kind: builtinOperand, span: span, label: "atomic.Fence"}
}

func (b *body) callFence(call *ast.Call) typed.Node {
	if len(call.Arguments) != 1 {
		b.errorf(diag.WrongArguments, call.Span, "`atomic.Fence` takes 1 argument, a memory order")
		return b.abandonAtomic(call)
	}
	return b.callCore("_AtomicFence", call.Span, []*types.Type{b.Types.Count(int64(b.memoryOrder(call.Arguments[0], fenceOrder)))})
}

// memoryOrder evaluates an order. After an error it gives one that suits every use.
func (b *body) memoryOrder(expr ast.Expr, use orderUse) typed.Order {
	node := b.initializer(expr, b.coreType("MemoryOrder"))
	if _, failed := node.(*typed.Invalid); failed {
		return typed.SeqCst
	}
	if !b.isNarrowConstant(node) {
		b.errorf(diag.InvalidMemoryOrder, expr.Extent(), "a memory order must be a constant").
			Note("a parameter, a mutable variable or a call is not one").Helpf("write a member, such as `MemoryOrder.SeqCst`")
		return typed.SeqCst
	}
	value := constantOf(node)
	if value == nil {
		value = b.constant(expr, typeOf(node), nil)
	}
	if value == nil {
		return typed.SeqCst
	}
	order := typed.Order(value.Integer.Int64())
	if slices.Contains(use.forbidden, order) {
		b.errorf(diag.InvalidMemoryOrder, expr.Extent(), "%s cannot have the order `%s`", use.what, order)
		return typed.SeqCst
	}
	return order
}

// isNarrowConstant reports whether a value is made of constants, immutable statics and locals that
// are known, by operators and conversions alone.
func (b *body) isNarrowConstant(node typed.Node) bool {
	switch node := node.(type) {
	case *typed.Constant:
		return true
	case *typed.Global:
		return !node.Static.Mutable
	case *typed.Variable:
		v := b.variableOf(node.Local)
		return v != nil && v.constant != nil
	case *typed.Copy:
		return b.isNarrowConstant(node.Place)
	case *typed.Field:
		return b.isNarrowConstant(node.Place)
	case *typed.Retype:
		return b.isNarrowConstant(node.Operand)
	case *typed.RequireWithin:
		return b.isNarrowConstant(node.Operand)
	case *typed.Unary:
		return b.isNarrowConstant(node.Operand)
	case *typed.Binary:
		return b.isNarrowConstant(node.Left) && b.isNarrowConstant(node.Right)
	case *typed.Intrinsic:
		return node.Operation == typed.Cast && b.isNarrowConstant(node.Arguments[0])
	}
	return false
}

// atomicIntrinsic checks the library's `@intrinsic.AtomicName(target, values, order)`. The target is a
// `ref Atomic[T]` or a `RawPtr[T]`, and the order a constant or a type parameter that stands for one.
func (b *body) atomicIntrinsic(operation typed.Operation, call *ast.CompilerCall) typed.Node {
	exprs, result := call.Arguments, b.Types.Void
	var arguments []typed.Node
	if operation != typed.Fence {
		target := b.value(b.expr(exprs[0], nil))
		content := typeOf(target).Carrier().Element
		if content == nil {
			return b.fail(diag.TypeMismatch, call.Span, "there is nothing to access through `%s`", typeOf(target))
		}
		if b.isAtomic(content) {
			content = content.Arguments[0]
		}
		arguments = append(arguments, target)
		for _, expr := range exprs[1 : len(exprs)-1] {
			arguments = append(arguments, b.initializer(expr, content))
		}
		if operation != typed.AtomicStore {
			result = content
		}
	}
	var order typed.Order
	if op := b.resolve(exprs[len(exprs)-1], nil); op.kind == typeOperand {
		order = typed.Order(op.typ.Length)
	} else {
		order = b.memoryOrder(exprs[len(exprs)-1], anyOrder)
	}
	if operation == typed.AtomicLoad && slices.Contains(loadOrder.forbidden, order) {
		order = typed.Relaxed // the first guess of an exchange, which has the order itself
	}
	return intrinsic(operation, result, call.Span, append(arguments, integer(int64(order), b.Types.Uint8, call.Span))...)
}
