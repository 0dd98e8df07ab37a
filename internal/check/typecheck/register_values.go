package typecheck

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// selectedField is a field, at any depth, of a detached register or of a hardware instance.
type selectedField struct {
	*register
	whole         typed.Node
	place         typed.Node // nil on hardware
	typ           *types.Type
	name          string
	offset, width int
}

func (f *selectedField) leaves() []leaf { return f.leavesIn(f.offset, f.width) }

// inner selects a field of what has been selected.
func (f selectedField) inner(index int, span source.Span) operand {
	bits := f.typ.Fields()[index]
	if f.place != nil {
		f.place = field(f.place, index, span)
	}
	if f.name != "" {
		f.name += "."
	}
	f.typ, f.name, f.offset, f.width = bits.Type, f.name+bits.Name, f.offset+bits.BitOffset, bits.BitWidth
	return operand{kind: registerFieldOperand, span: span, label: f.name, meaning: &meaning{field: &f}}
}

// declaredField returns the entity of a register's field, or nil.
func (r *register) declaredField(name string) *entity {
	if found := r.decl.members[name]; found != nil && found.kind == fieldEntity && found.index < r.decl.declaredFields {
		return found
	}
	return nil
}

// nestedField resolves a name after a selected field, if it is a field of that one.
func (b *body) nestedField(outer *selectedField, name ast.Name, span source.Span) (operand, bool) {
	r := b.registerOf(outer.typ)
	if r == nil || r.declaredField(name.Text) == nil {
		return operand{}, false
	}
	b.requireVisible(r.declaredField(name.Text), name.Span)
	return outer.inner(r.declaredField(name.Text).index, span), true
}

// registerMember resolves the members that a detached register or a hardware instance has built in.
func (b *body) registerMember(node typed.Node, name ast.Name, span source.Span) (operand, bool) {
	t := typeOf(node)
	switch {
	case b.isInstance(t):
		return b.hardwareMember(node, name, span), true
	case b.handleOf(t) != nil:
		return b.handleMember(node, name, span), true
	case name.Text == "Ptr" && isRegisterField(node):
		return valueOf(b.fail(diag.NotAPlace, span, "a field of a register has no address, and so no `Ptr`")), true
	case !t.Is(types.Register):
		return operand{}, false
	}
	r := b.registerOf(t)
	found, _, _ := b.findMember(t, name.Text)
	switch {
	case r == nil && b.defining[t.Carrier()]:
		return valueOf(b.fail(diag.NotConstant, span, "the layout of `%s` depends on this constant", t)), true
	case r == nil:
		return valueOf(b.invalid(span, node)), true
	case found == nil && (isBusMember(name.Text) || name.Text == "ToBytes" && r.width%8 == 0):
		return registerMethod(node, name.Text, span), true
	case found == nil || found.kind != fieldEntity:
		return operand{}, false
	}
	b.requireVisible(found, name.Span)
	if found.index >= r.decl.declaredFields {
		state := b.staticType(b.staticOf(r.decl.extraFields[found.index-r.decl.declaredFields], nil))
		return valueOf(referent(b.hardwareOnly(node, "`"+name.Text+"`", b.Types.RawPointer(state), span), span)), true
	}
	return selectedField{register: r, whole: node, place: node, typ: t}.inner(found.index, span), true
}

func isRegisterField(node typed.Node) bool {
	whole, _, _ := typed.BitsOf(node)
	return whole != nil
}

func registerMethod(receiver typed.Node, name string, span source.Span) operand {
	return operand{kind: registerMethodOperand, span: span, label: name, node: receiver}
}

// registerTypeMember resolves `T.FromBytes`.
func (b *body) registerTypeMember(t *types.Type, name ast.Name, span source.Span) (operand, bool) {
	if name.Text != "FromBytes" || b.registerOf(t) == nil || b.registerOf(t).width%8 != 0 {
		return operand{}, false
	}
	return registerMethod(&typed.Zero{Base: at(span, t)}, name.Text, span), true
}

// callRegisterMethod checks a call of a built-in member. A field of the same name does not hide one.
func (b *body) callRegisterMethod(op operand, call *ast.Call) typed.Node {
	if op.kind == registerFieldOperand {
		op.node = op.field.whole
		if !isBusMember(op.label) {
			return b.callValue(b.evaluated(op, nil), call)
		}
	}
	least, most := 0, 0
	switch op.label {
	case "Write":
		most = 1
	case "FromBytes", "IsShadowKnown":
		least, most = 1, 1
	}
	switch given := len(call.Arguments); {
	case given < least || given > most:
		return b.fail(diag.WrongArguments, call.Span, "`%s` takes %s, not %d", op.label, count(most, "argument"), given)
	case op.label == "ToBytes":
		return b.toBytes(op.node, call.Span)
	case op.label == "FromBytes":
		return b.fromBytes(typeOf(op.node), call.Arguments[0], call.Span)
	}
	return b.callBusMember(op.node, op.label, call)
}

// byteShift returns where the byte at an index of the encoding lies in the value.
func (r *register) byteShift(index int) int64 {
	if r.isBigEndian {
		return int64(r.width - 8 - 8*index)
	}
	return int64(8 * index)
}

func (b *body) toBytes(node typed.Node, span source.Span) typed.Node {
	r := b.registerOf(typeOf(node))
	declaration, held := b.hold(retype(b.scalar(node), r.carrier))
	bytes := &typed.Array{Base: at(span, b.Types.Array(b.Types.Byte, int64(r.width/8)))}
	for i := range r.width / 8 {
		shifted := intrinsic(typed.ShiftRight, r.carrier, span, take(held), integer(r.byteShift(i), r.carrier, span))
		bytes.Elements = append(bytes.Elements, intrinsic(typed.Cast, b.Types.Byte, span, shifted))
	}
	return sequence(span, []typed.Node{declaration}, bytes)
}

func (b *body) fromBytes(t *types.Type, bytes ast.Expr, span source.Span) typed.Node {
	r := b.registerOf(t)
	declaration, held := b.hold(b.initializer(bytes, b.Types.Array(b.Types.Byte, int64(r.width/8))))
	value := integer(0, r.carrier, span)
	for i := range r.width / 8 {
		part := intrinsic(typed.Cast, r.carrier, span, take(b.element(held, int64(i), span)))
		value = bitwise(ast.BitOr, value, intrinsic(typed.ShiftLeft, r.carrier, span, part, integer(r.byteShift(i), r.carrier, span)))
	}
	return sequence(span, []typed.Node{declaration}, b.enforce(retype(value, t.Carrier()), t, span))
}

// readField gives a selected field as a place, or on hardware as a value.
func (b *body) readField(f *selectedField, span source.Span) typed.Node {
	if leaves := f.leaves(); len(leaves) > 0 && !slices.ContainsFunc(leaves, leaf.isReadable) {
		return b.fail(diag.FieldPermission, span, "`%s` is `write-only`, so it cannot be read", f.name)
	}
	if f.place != nil {
		return f.place
	}
	value := b.loadField(f, span)
	return b.onlyACopy(value)
}

// requireLendable rejects an exclusive borrow of a register's field through which it could break its rules.
func (b *body) requireLendable(place typed.Node, span source.Span) {
	whole, offset, width := typed.BitsOf(place)
	if whole == nil {
		return
	}
	t, leaves := typeOf(place), b.registerOf(typeOf(whole)).leavesIn(offset, width)
	switch {
	case len(leaves) > 0 && !slices.ContainsFunc(leaves, leaf.isWritable):
		b.errorf(diag.FieldPermission, span, "`%s` is `read-only`, so it cannot be changed", leaves[0].name)
	case t.Is(types.Integer) && width < t.Stored().Bits:
		b.errorf(diag.FieldPermission, span, "a `ref mut %s` could store what does not fit the %s of `%s`", t, count(width, "bit"), leaves[0].name).
			Helpf("copy the field to a variable, and assign it back")
	}
}

func (b *body) assignField(f *selectedField, statement *ast.Assign) typed.Node {
	span, operator := statement.Span, statement.Operator
	leaves := f.leaves()
	fixed := slices.IndexFunc(leaves, func(l leaf) bool { return !l.isWritable() })
	switch target := statement.Target.Extent(); {
	case fixed >= 0:
		b.errorf(diag.FieldPermission, target, "`%s` is `read-only`, so it cannot be assigned", leaves[fixed].name)
	case operator != ast.NoOperator && (f.typ != b.Types.Bool || !operator.IsBitwise()):
		b.errorf(diag.FieldPermission, span, "the only compound assignments to a register's field are `&=`, `|=` and `^=` on one bit").
			Helpf("read the field, compute a value that fits, and assign that")
	case operator != ast.NoOperator && !leaves[0].isReadable():
		b.errorf(diag.FieldPermission, target, "`%s` is `write-only`, so `%s=` cannot read it", f.name, operator)
	case !b.checkTarget(f.whole, statement):
	case f.place == nil:
		return b.storeField(f, operator, b.fieldValue(f, statement), span)
	default:
		result := &typed.Assign{Base: b.void(span), Place: f.place, Value: b.fieldValue(f, statement)}
		if isInvalid(result.Value) {
			return b.invalid(span, result.Value)
		}
		if operator != ast.NoOperator {
			result.Current = b.temporary(f.typ, span)
			asByte := func(node typed.Node) typed.Node { return intrinsic(typed.Cast, b.Types.Uint8, span, node) }
			result.Value = bitwise(operator, asByte(take(variableNode(result.Current, span))), asByte(result.Value))
		}
		return result
	}
	return b.invalid(span, b.expr(statement.Value, b.Types.Invalid))
}

// fieldValue checks the right side of an assignment to a field. Its type has a Stored form, and its value fits.
func (b *body) fieldValue(f *selectedField, statement *ast.Assign) typed.Node {
	expr, span := statement.Value, statement.Value.Extent()
	if f.typ.Kind == types.Enum || f.typ.Kind == types.Register {
		if value := b.assigned(statement, f.typ); typeOf(value) == f.typ {
			return value
		}
		return b.invalid(span)
	}
	var node typed.Node
	isLiteral := b.literalOf(expr).isExactWhole()
	if isLiteral {
		node = b.exactOperand(expr)
	} else {
		node = b.operand(expr, f.typ)
	}
	switch t := typeOf(node); {
	case isInvalid(node) || t.Kind == types.Never:
		return b.invalid(span, node)
	case f.typ == b.Types.Bool && t == f.typ:
		return b.value(node)
	case f.typ == b.Types.Bool && (t.Kind != types.Integer || b.peek(node) == nil || statement.Operator != ast.NoOperator):
		return b.fail(diag.TypeMismatch, span, "`%s` is one bit, so it takes a `bool`, or the constant 0 or 1, not `%s`", f.name, t)
	case t.Kind != types.Integer && (!b.isQuantity(t) || !t.Is(types.Integer)):
		return b.fail(diag.TypeMismatch, span, "`%s` takes a built-in integer, not `%s`", f.name, t)
	case b.unitOf(t) != b.unitOf(f.typ) && !isLiteral:
		b.errorf(diag.IncompatibleUnits, span, "`%s` is a `%s`, and `%s` has another unit", f.name, f.typ, t).
			Helpf("a value gets the field's unit as in `bit[%d](value)<unit>`, and loses its own by a conversion", f.width)
		return b.invalid(span, node)
	}
	value, _ := b.provenToFit(b.scalar(node), f.width, diag.FieldValueRange, "`"+f.name+"`")
	if known := constantOf(value); known != nil && f.typ == b.Types.Bool {
		return b.boolean(!known.IsZero(), span)
	}
	return value
}

// provenToFit gives an integer that the prover must show to lie in 0..2^width-1.
// The diagnostic, if there is one, is what has been or may be reported.
func (b *body) provenToFit(value typed.Node, width int, id diag.ID, what string) (typed.Node, *diag.Diagnostic) {
	span, low, high := spanOf(value), new(big.Int), fold.LowOnes(width)
	if known := constantOf(value); known != nil && (known.Integer.Sign() < 0 || known.Integer.Cmp(high) > 0) {
		return b.invalid(span), b.errorf(id, span, "%s does not fit %s, which holds 0 to %s", fold.Abbreviate(known.Integer), what, high)
	}
	if isEvidentlyWithin(value, low, high) {
		return value, nil
	}
	unproven := &diag.Diagnostic{ID: id, Span: span, Message: fmt.Sprintf("this `%s` is not proven to fit %s, which holds 0 to %s", typeOf(value), what, high)}
	unproven.Helpf("test its range first, or take its low bits with `bit[%d](...)`", width)
	failure := &typed.Failure{Reason: typed.ReasonOverflow, Unproven: unproven, IsStatic: !b.inLibrary()}
	return &typed.RequireWithin{Base: *value.Info(), Operand: value, Low: low, High: high, Failure: failure}, unproven
}

// isEvidentlyWithin spares the usual values a check that the prover would only have to dismiss.
func isEvidentlyWithin(value typed.Node, low, high *big.Int) bool {
	switch node := value.(type) {
	case *typed.Constant:
		return node.Integer.Cmp(low) >= 0 && node.Integer.Cmp(high) <= 0
	case *typed.Binary:
		if mask := constantOf(node.Right); node.Operator == ast.BitAnd && mask != nil && mask.Integer.Sign() >= 0 && mask.Integer.Cmp(high) <= 0 {
			return true
		}
	case *typed.Copy:
		if whole, _, width := typed.BitsOf(node.Place); whole != nil && width <= high.BitLen() {
			return true
		}
	}
	return fold.Contains(low, high, typeOf(value))
}

// convertRegister converts between a register and a built-in integer. It returns nil for any other pair.
func (b *body) convertRegister(node typed.Node, t *types.Type, span source.Span) typed.Node {
	from := typeOf(node)
	switch {
	case from.Is(types.Register) && b.registerOf(from) == nil, t.Is(types.Register) && b.registerOf(t) == nil:
		if b.defining[from] || b.defining[t] {
			b.errorf(diag.NotConstant, span, "the layout of this register depends on this constant")
		}
		return b.invalid(span, node)
	case from.Kind == types.Integer:
		return b.toRegister(b.value(node), b.registerOf(t), span)
	case t.Kind == types.Integer:
		return b.fromRegister(b.scalar(node), b.registerOf(from), t, span)
	}
	return nil
}

func (b *body) toRegister(value typed.Node, r *register, span source.Span) typed.Node {
	from, high := typeOf(value), fold.LowOnes(r.width)
	low := new(big.Int).Lsh(big.NewInt(-1), uint(r.width-1))
	known := constantOf(value)
	b.provenCheck("ConversionError")
	switch {
	case isEvidentlyWithin(value, low, high):
	case known != nil:
		return b.fail(diag.RegisterConversion, span, "%s does not fit the %s of `%s`", fold.Abbreviate(known.Integer), count(r.width, "bit"), r.typ)
	default:
		failure := b.checkOrPanic(typed.ReasonOverflow, "ConversionError", "OutOfRange", span)
		if b.region == nil {
			failure.Unproven = &diag.Diagnostic{ID: diag.RegisterConversion, Span: span, Message: fmt.Sprintf("not every `%s` fits `%s`, so this conversion needs `try`", from, r.typ)}
			failure.Unproven.Helpf("to drop the high bits instead, write `%s(bit[%d](...))`", r.typ, r.width)
		}
		value = &typed.RequireWithin{Base: at(span, from), Operand: value, Low: low, High: high, Failure: failure}
	}
	if known != nil {
		return retype(bigInteger(new(big.Int).And(known.Integer, high), r.carrier, span), r.typ)
	}
	value = intrinsic(typed.Cast, r.carrier, span, value)
	if from.Signed && r.width < r.carrier.Bits {
		value = bitwise(ast.BitAnd, value, bigInteger(high, r.carrier, span))
	}
	return retype(value, r.typ)
}

func (b *body) fromRegister(value typed.Node, r *register, t *types.Type, span source.Span) typed.Node {
	if t.Bits < r.width {
		b.errorf(diag.RegisterConversion, span, "`%s` has %d bits, which do not fit `%s`", r.typ, r.width, t).
			Helpf("convert it to `%s` first, or read its fields", r.carrier)
		return b.invalid(span, value)
	}
	spare := uint(t.Bits - r.width)
	if known := constantOf(value); known != nil {
		return bigInteger(new(big.Int).Rsh(fold.Wrap(new(big.Int).Lsh(known.Integer, spare), t), spare), t, span)
	}
	value = intrinsic(typed.Cast, t, span, value)
	if !t.Signed || spare == 0 {
		return value
	}
	distance := integer(int64(spare), t, span)
	return intrinsic(typed.ShiftRight, t, span, intrinsic(typed.ShiftLeft, t, span, value, distance), distance)
}
