package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// mostSenders is the limit of a channel that is made without options.
const mostSenders = 65535

// schedulerConstructor checks `Channel[T](...)` and the other constructors that need no `new`. It is nil for any other type.
func (b *body) schedulerConstructor(op operand, call *ast.Call, want *types.Type) typed.Node {
	decl := op.decl
	if op.typ != nil {
		decl = b.declOf(op.typ)
	}
	if !isCoreDecl(decl, "Channel", "Mutex", "ThreadLocal", "ThreadStorage", "ThreadConfig") {
		return nil
	}
	name, span := decl.origin.Name, call.Span
	switch {
	case name == "ThreadConfig" && len(call.Arguments) == 0:
		return b.fieldValues(op.typ, &ast.Init{Span: span}, nil)
	case name == "ThreadConfig":
		b.errorf(diag.WrongArguments, span, "`ThreadConfig()` takes no arguments").Helpf("write `ThreadConfig { ... }`")
	case len(call.Arguments) != 1:
		b.errorf(diag.WrongArguments, span, "`%s(...)` takes one argument", name)
	case name == "Mutex":
		return b.newMutex(op.typ, call, want)
	case name == "ThreadStorage":
		return b.callCore("_NewThreadStorage", span, nil, b.constantSize(call.Arguments[0], "the size of a `ThreadStorage`"))
	case b.completeType(op.typeName, op.span) == b.Types.Invalid:
	case name == "Channel":
		return b.newChannel(op.typ, call)
	default:
		return b.newThreadLocal(op.typ, call)
	}
	return b.invalid(span)
}

func (b *body) newMutex(t *types.Type, call *ast.Call, want *types.Type) typed.Node {
	if t == nil && b.isCore(want, "Mutex") {
		t = want
	}
	b.passResult(call, call.Arguments[0])
	var value typed.Node
	if t != nil {
		value = b.initializer(call.Arguments[0], t.Arguments[0])
	} else {
		value = b.written(b.inferred(call.Arguments[0]))
	}
	if t == nil && isInvalid(value) {
		return b.invalid(call.Span, value)
	}
	return b.callCore("_NewMutex", call.Span, []*types.Type{typeOf(value)}, value)
}

func (b *body) newThreadLocal(t *types.Type, call *ast.Call) typed.Node {
	span, element, expr := call.Span, t.Arguments[0], call.Arguments[0]
	if b.constantOf == nil || b.constantOf.value != ast.Expr(call) || b.constantOf.Mutable {
		return b.fail(diag.InvalidSetting, span, "a `ThreadLocal` must be the whole value of an immutable static")
	}
	b.constantOf.Mutable = true // its borrows conflict as those of a variable do
	factory := b.Types.Function(types.Signature{Result: element})
	want := element
	if b.namesOpenFunction(expr) {
		want = factory
	}
	value := b.expr(expr, want)
	if b.writtenType(typeOf(value)) == factory {
		return b.callCore("_NewThreadLocalFrom", span, t.Arguments, b.coerce(value, factory))
	}
	if !element.IsCopyable() && !isInvalid(value) {
		b.errorf(diag.InvalidSetting, expr.Extent(), "each thread needs a copy of this, and `%s` is move-only", element).
			Helpf("give a factory: `fn() %s { ... }`", element)
		return b.invalidOf(t, span)
	}
	return b.callCore("_NewThreadLocal", span, t.Arguments, b.coerce(value, element))
}

func (b *body) constantSize(expr ast.Expr, what string) typed.Node {
	value := b.constantInteger(expr, what)
	if value != nil && !fold.Fits(value, b.Types.Uint) {
		b.errorf(diag.InvalidSetting, expr.Extent(), "%s cannot be %s", what, value)
	} else if value != nil {
		return bigInteger(value, b.Types.Uint, expr.Extent())
	}
	return b.invalidOf(b.Types.Uint, expr.Extent())
}

func (b *body) newChannel(t *types.Type, call *ast.Call) typed.Node {
	span, argument := call.Span, call.Arguments[0]
	b.requireCrossing(t.Arguments[0], span)
	settings := []typed.Node{integer(0, b.Types.Uint, span), integer(mostSenders, b.Types.Uint, span), integer(0, b.Types.Uint, span)}
	options, hasOptions := unparenthesised(argument).(*ast.Init)
	if !hasOptions || !isName(options.Type, "ChannelOptions") {
		settings[0], options = b.channelCapacity(argument), &ast.Init{}
	}
	given := map[string]bool{}
	for _, item := range options.Items {
		switch name := item.Name.Text; {
		case given[name]:
			b.errorf(diag.InvalidLiteral, item.Name.Span, "the field `%s` is given twice", name)
		case name == "Capacity":
			settings[0] = b.channelCapacity(item.Value)
		case name == "MaxSenders":
			settings[1] = b.constantSize(item.Value, "`MaxSenders`")
			if constantOf(settings[1]) != nil && constantOf(settings[1]).IsZero() {
				b.errorf(diag.InvalidSetting, item.Value.Extent(), "`MaxSenders` counts the first sender, so it is at least 1")
			}
		case name == "Capabilities":
			settings[2] = b.bitsOf(item.Value, b.coreType("ChannelCapability"), b.Types.Uint)
		default:
			b.errorf(diag.UnknownMember, item.Value.Extent(), "the fields of `ChannelOptions` are `Capacity`, `MaxSenders` and `Capabilities`")
		}
		given[item.Name.Text] = true
	}
	return b.callCore("_NewChannel", span, t.Arguments, settings...)
}

func (b *body) channelCapacity(expr ast.Expr) typed.Node {
	if b.Plan.Require(platform.Heap) != nil {
		return b.constantSize(expr, "the capacity of a channel")
	}
	return b.initializer(expr, b.Types.Uint)
}

// bitsOf evaluates `{ a, b }` or `[a, b]`, whose items are constants of type element, to the mask that has their bits.
func (b *body) bitsOf(expr ast.Expr, element, t *types.Type) typed.Node {
	var items []ast.Expr
	switch list := expr.(type) {
	case *ast.Array:
		items = list.Elements
	case *ast.Init:
		for _, item := range list.Items {
			items = append(items, item.Value)
		}
	default:
		b.errorf(diag.InvalidSetting, expr.Extent(), "this must be written as a list of constants")
	}
	mask := new(big.Int)
	for _, item := range items {
		switch value := b.constant(item, element, nil); {
		case value == nil:
		case value.Integer.Cmp(big.NewInt(t.Layout().Size*8)) >= 0:
			b.errorf(diag.InvalidSetting, item.Extent(), "this must be below %d", t.Layout().Size*8)
		default:
			mask.SetBit(mask, int(value.Integer.Int64()), 1)
		}
	}
	return bigInteger(mask, t, expr.Extent())
}

// cpuSet checks `CpuSet { 0, 1 }`.
func (b *body) cpuSet(t *types.Type, expr *ast.Init) typed.Node {
	mask := b.bitsOf(expr, b.Types.Uint, t.Fields()[0].Type)
	return &typed.Struct{Base: at(expr.Span, t), Fields: []typed.FieldValue{{Value: mask}}}
}

// itemValue checks the value of a field in a literal, where a variant of `ThreadSetting` needs no qualifier.
func (b *body) itemValue(item ast.Item, t *types.Type) typed.Node {
	call, _ := item.Value.(*ast.Call)
	name, _ := item.Value.(*ast.Name)
	if call != nil {
		name, _ = call.Callee.(*ast.Name)
	}
	var value typed.Node
	if b.isCore(t, "ThreadSetting") && name != nil && b.variables[name.Text] == nil && b.declOf(t).members[name.Text] != nil {
		value = b.variant(b.coreVariant("ThreadSetting", name), call, t)
	} else {
		value = b.initializer(item.Value, t)
	}
	if variant, ok := value.(*typed.Variant); ok && b.isCore(t, "ThreadSetting") {
		b.checkSetting(variant)
	}
	return value
}

// checkSetting reports the settings that no target honors.
func (b *body) checkSetting(setting *typed.Variant) {
	what := "affinity"
	if subject := setting.Type.Arguments[0]; b.isCore(subject, "ThreadPriority") {
		what = "priority"
	} else if !b.isCore(subject, "CpuSet") {
		return
	}
	switch setting.Type.Variants()[setting.Index].Name {
	case "Required":
		b.errorf(diag.InvalidSetting, setting.Span, "secc cannot set the %s of a thread", what).Helpf("write `Preferred`, or leave the setting out")
	case "Preferred":
		b.warningf(diag.UnmetPreference, setting.Span, "secc does not set the %s of a thread, so this has no effect", what)
	}
}
