package typecheck

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// accessState is what the checker knows of handles and predicates.
type accessState struct {
	handles     map[*types.Type]*typed.Port // each handle has a type of its own, without a size
	predicates  []*predicate
	predicateOf map[*typed.Static]*predicate
}

const mmioModule = "platform/mmio"

// closedByPlan reports a way to reach hardware that an access plan takes from the program.
func (e *env) closedByPlan(span source.Span, what string) bool {
	plan := e.hardware.setup.Access
	if plan == nil || e.inLibrary() {
		return false
	}
	e.errorf(diag.OutsideAccessPlan, span, "%s is not allowed under the access plan `%s`", what, plan.Name).
		Helpf("grant the register in the manifest, and reach it with `@bind` or `%s`", mmioModule)
	return true
}

// granted finds a register as a grant reaches it. It is nil after an error.
func (e *env) granted(what string, grantName, path ast.Expr, span source.Span) *hardware.Granted {
	plan := e.hardware.setup.Access
	if !e.requireMMIO(span, what) {
		return nil
	}
	if plan == nil {
		e.errorf(diag.MissingAccessPlan, span, "%s needs an access plan, and this build selects none", what).
			Helpf("declare `[access.NAME.grant.GRANT]` in the manifest, and give the target `access = \"NAME\"`")
		return nil
	}
	name, hasName := e.constantName(grantName, "a grant")
	written, hasPath := e.constantName(path, "a register")
	if !hasName || !hasPath {
		return nil
	}
	if plan.Grants[name] == nil {
		d := e.report.Platformf(diag.UnknownPlatformName, grantName.Extent(), "the access plan `%s` has no grant `%s`", plan.Name, name)
		suggestName(d, name, sortedNames(plan.Grants))
		return nil
	}
	peripheral, member, isPath := strings.Cut(written, ".")
	if !isPath {
		e.report.Platformf(diag.UnknownPlatformName, path.Extent(), "a register is named as \"PERIPHERAL.REGISTER\", not as %q", written)
	} else if register := e.deviceRegister(peripheral, member, path.Extent()); register != nil {
		return &hardware.Granted{Register: register, Grant: plan.Grants[name]}
	}
	return nil
}

func (e *env) constantName(expr ast.Expr, what string) (string, bool) {
	quiet := e.silent()
	if value := quiet.constant(expr, e.Types.String, nil); value != nil {
		return value.Text, true
	}
	for _, d := range quiet.report.Items() {
		if d.ID == diag.NotConstant {
			d.ID, d.Message = diag.InvalidAccessHandle, "the name of "+what+" must be a constant: "+d.Message
		}
		e.report.Add(d)
	}
	return "", false
}

// boundByGrant resolves the arguments of `@bind`. It is nil after an error.
func (e *env) boundByGrant(attribute ast.Attribute) *hardware.Granted {
	values, ok := namedArguments(attribute, "grant", "register")
	if !ok || values[0] == nil || values[1] == nil {
		e.errorf(diag.InvalidBinding, attribute.Span, "`@bind` takes two named strings").Helpf("write `@bind(grant: \"console\", register: \"UART0.DATA\")`")
		return nil
	}
	return e.granted("`@bind`", values[0], values[1], attribute.Span)
}

// binderOperand resolves `mmio.Bind8` and its like.
func (b *body) binderOperand(m *module, name ast.Name, span source.Span) (operand, bool) {
	isBinder := m.library && m.path == mmioModule && (name.Text == "Bind8" || name.Text == "Bind16" || name.Text == "Bind32")
	return operand{kind: handleOperand, span: span, label: name.Text}, isBinder
}

func (c *Checker) handleOf(t *types.Type) *typed.Port {
	if t.Kind != types.Struct {
		return nil
	}
	return c.hardware.handles[t]
}

// misusedHandle reports a handle that stands where any value could.
func (b *body) misusedHandle(span source.Span) typed.Node {
	return b.fail(diag.InvalidAccessHandle, span, "a handle is only the receiver of `Read` and `Write`, directly or through an immutable local")
}

// localValue is inferred for the initializer of a local, which may be a handle if the local is immutable.
func (b *body) localValue(expr ast.Expr, mutable bool) typed.Node {
	if b.hardware.setup.Access == nil || mutable {
		return b.inferred(expr)
	}
	node := b.evaluated(b.resolve(expr, nil), nil)
	b.noteType(typeOf(node))
	return b.someValue(node)
}

// handleMember resolves handle.Name.
func (b *body) handleMember(handle typed.Node, name ast.Name, span source.Span) operand {
	if name.Text != "Read" && name.Text != "Write" {
		return valueOf(b.fail(diag.UnknownMember, name.Span, "a handle has only `Read` and `Write`, and no `%s`", name.Text))
	}
	return operand{kind: handleOperand, span: span, label: name.Text, node: handle}
}

// callHandle checks a call that makes a handle or uses one.
func (b *body) callHandle(op operand, call *ast.Call) typed.Node {
	span, arity := call.Span, map[string]int{"Read": 0, "Write": 1}[op.label]
	b.instance.isOpen = true
	if op.node == nil {
		arity = 2
	}
	if len(call.Arguments) != arity {
		return b.fail(diag.WrongArguments, span, "`%s` takes %s, not %d", op.label, count(arity, "argument"), len(call.Arguments))
	}
	if op.node == nil {
		return b.makeHandle(op.label, call)
	}
	port := b.handleOf(typeOf(op.node))
	t := b.Types.Integer(port.Width, false)
	address := bigInteger(fold.Wrap(new(big.Int).SetUint64(port.Address), b.Types.Uint), b.Types.RawPointer(t), span)
	access := &typed.Intrinsic{Base: at(span, t), Operation: typed.VolatileLoad, Arguments: []typed.Node{address}}
	access.Access = &typed.Access{Kind: typed.BusLoad, Span: span, Handle: port}
	if op.label == "Write" {
		value := b.writtenWord(call.Arguments[0], port, t)
		if isInvalid(value) {
			return b.invalidOf(b.Types.Void, span, value)
		}
		access.Type, access.Operation, access.Access.Kind = b.Types.Void, typed.VolatileStore, typed.BusStore
		access.Arguments = append(access.Arguments, intrinsic(typed.Cast, t, span, value))
	}
	return access
}

func (b *body) makeHandle(binder string, call *ast.Call) typed.Node {
	granted := b.granted("`mmio."+binder+"`", call.Arguments[0], call.Arguments[1], call.Span)
	if granted == nil {
		return b.invalid(call.Span)
	}
	digits := strings.TrimPrefix(binder, "Bind")
	width, _ := strconv.Atoi(digits)
	t := b.Types.Synthetic(types.Struct, "mmio.Handle"+digits, types.Shape{})
	b.hardware.handles[t] = &typed.Port{Address: granted.Address(), Width: width, Granted: granted}
	return &typed.Zero{Base: at(call.Span, t)}
}

// writtenWord checks the argument of `Write`: an integer of any type, all of whose values fit.
func (b *body) writtenWord(expr ast.Expr, port *typed.Port, t *types.Type) typed.Node {
	var node typed.Node
	if b.literalOf(expr).isExactWhole() {
		node = b.exactOperand(expr)
	} else {
		node = b.operand(expr, t)
	}
	switch {
	case isInvalid(node):
		return node
	case !typeOf(node).Is(types.Integer):
		return b.fail(diag.TypeMismatch, expr.Extent(), "`Write` takes an integer, not `%s`", typeOf(node))
	}
	value, misfit := b.provenToFit(b.scalar(node), port.Width, diag.AccessValueRange, "`"+port.Granted.Path()+"`")
	if misfit != nil {
		misfit.Note("the register is declared at %s", port.Granted.At)
	}
	return value
}
