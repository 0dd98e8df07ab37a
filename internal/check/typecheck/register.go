package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

// fieldAccess is a field's access modifier, as it is written. It is empty if there is none.
type fieldAccess string

const (
	readWrite fieldAccess = "read-write"
	readOnly  fieldAccess = "read-only"
	writeOnly fieldAccess = "write-only"
)

// shadowPolicy is `shadow` or `noshadow`. It is empty if neither is written.
type shadowPolicy string

// leaf is a named field that is not a nested register, as the outermost register sees it.
type leaf struct {
	name          string
	offset, width int
	access        fieldAccess
	policy        shadowPolicy
}

func (l leaf) isReadable() bool    { return l.access != writeOnly }
func (l leaf) isWritable() bool    { return l.access != readOnly }
func (l leaf) isPlain() bool       { return l.access == "" || l.access == readWrite }
func (l leaf) isDestructive() bool { return l.access == "read-clear" || l.access == "read-set" }
func (l leaf) isShadow() bool      { return l.policy == "shadow" }
func (l leaf) actsOnZero() bool    { return strings.HasPrefix(string(l.access), "write-zero-") }
func (l leaf) isAction() bool {
	return l.actsOnZero() || strings.HasPrefix(string(l.access), "write-one-")
}

// register is the layout of a register type.
type register struct {
	decl        *typeDecl
	typ         *types.Type
	carrier     *types.Type
	width       int
	isBigEndian bool
	leaves      []leaf
	firstBound  *binding // whose endpoint says what the type's hardware allows
}

const widestRegister = 256

// registerOf returns the layout of a register type. It is nil for other types, and after an error.
func (c *Checker) registerOf(t *types.Type) *register {
	t = t.Carrier()
	if t.Kind != types.Register {
		return nil
	}
	t.Shape()
	return c.hardware.registers[t]
}

func (e *env) collectRegister(decl *typeDecl, definition *ast.RegisterDef) {
	decl.kind, decl.declaredFields = types.Register, len(definition.Fields)
	for i, field := range definition.Fields {
		if field.Name.Text != "_" {
			e.declare(field.Name, entity{kind: fieldEntity, index: i})
		}
	}
}

func (e *env) defineRegister(t *types.Type, definition *ast.RegisterDef, shape *types.Shape) {
	errors := e.report.ErrorCount()
	r := &register{decl: e.owner, typ: t, width: e.bitWidth(definition.Width, widestRegister)}
	r.carrier = e.Types.Integer(r.width, false)
	shape.Base, shape.OpenBits = r.carrier, max(r.width, 1)
	if len(e.owner.params) > 0 {
		e.errorf(diag.InvalidRegister, t.Origin.Span, "a register cannot have type parameters, nor be nested in a type that has").
			Note("generic registers are not implemented yet")
		return
	}
	e.checkRegisterMembers()
	modifiers := e.registerModifiers(definition.Modifiers)
	r.isBigEndian = modifiers.byteOrder == "big-endian"
	fields, total, complete := make([]types.Field, len(definition.Fields)), 0, r.width > 0
	for i, syntax := range definition.Fields {
		fields[i] = e.registerField(syntax)
		fields[i].BitOffset, total, complete = total, total+fields[i].BitWidth, complete && fields[i].BitWidth > 0
	}
	if complete && total != r.width {
		e.errorf(diag.InvalidRegister, t.Origin.Span, "the fields of `%s` have %s, but the register has %d", t, count(total, "bit"), r.width).
			Helpf("account for every bit; `_: bit[N]` declares reserved ones")
	}
	if !complete || total != r.width {
		return
	}
	r.leaves = make([]leaf, 0, len(fields))
	for i := range fields {
		if modifiers.bitOrder == "msb-first" {
			fields[i].BitOffset = r.width - fields[i].BitOffset - fields[i].BitWidth
		}
		if fields[i].Name != "_" {
			e.addLeaves(r, fields[i], definition.Fields[i].Modifiers, modifiers.policy)
		}
	}
	if e.report.ErrorCount() == errors {
		shape.Fields, e.hardware.registers[t] = fields, r
	}
}

// busMembers are the members that every hardware instance has.
var busMembers = [...]string{"Read", "Write", "IsShadowKnown"}

func isBusMember(name string) bool { return slices.Contains(busMembers[:], name) }

func (e *env) checkRegisterMembers() {
	for _, name := range busMembers {
		if found := e.owner.members[name]; found != nil && (found.kind != fieldEntity || found.index >= e.owner.declaredFields) {
			e.errorf(diag.InvalidRegister, found.span, "a register has `%s` built in, so its `impl` cannot declare it", name)
		}
	}
}

type registerModifiers struct {
	bitOrder, byteOrder string
	policy              shadowPolicy
}

func (e *env) registerModifiers(words []ast.Name) registerModifiers {
	var bitOrder, byteOrder, policy string
	for _, word := range words {
		class := &policy
		if strings.HasSuffix(word.Text, "-first") {
			class = &bitOrder
		} else if strings.HasSuffix(word.Text, "-endian") {
			class = &byteOrder
		}
		if *class != "" {
			e.errorf(diag.InvalidRegister, word.Span, "`%s` cannot follow `%s`: a register takes one word of each kind", word.Text, *class)
		}
		*class = word.Text
	}
	return registerModifiers{bitOrder, byteOrder, shadowPolicy(policy)}
}

// registerField gives a field its type and its width, which is 0 after an error.
func (e *env) registerField(syntax ast.Field) types.Field {
	result, written := types.Field{Name: syntax.Name.Text, Span: syntax.Name.Span}, syntax.Type
	unit, hasUnit := written.(*ast.Unit)
	if hasUnit {
		written = unit.Operand
	}
	if width, isBits := bitWidthSyntax(written); isBits {
		result.BitWidth = e.bitWidth(width, widestRegister)
		result.Type = e.Types.Integer(result.BitWidth, false)
		if hasUnit {
			m, _ := e.writtenMeasure(unit)
			result.Type = e.quantityType(result.Type, m)
		} else if result.BitWidth == 1 {
			result.Type = e.Types.Bool
		}
		return result
	}
	t := e.valueType(syntax.Type)
	result.Type = t
	switch {
	case t == e.Types.Invalid:
	case t.Kind == types.Register && e.defining[t]:
		e.errorf(diag.RecursiveType, syntax.Type.Extent(), "`%s` contains itself, so it would have no end", t)
	case t.Kind != types.Register && (t.Kind != types.Enum || t.IsExtern() || t.Shape().OpenBits == 0):
		e.errorf(diag.InvalidRegister, syntax.Type.Extent(), "a field of a register cannot be a `%s`", t).
			Helpf("write `bit`, `bit[N]`, an enum whose base is `bit[N]`, or another register")
	case !t.IsCopyable():
		e.errorf(diag.InvalidRegister, syntax.Type.Extent(), "`%s` is move-only, and reading a field of a register copies it", t)
	case t.Kind == types.Enum || e.registerOf(t) != nil:
		result.BitWidth = t.Shape().OpenBits
	}
	return result
}

// addLeaves adds a field's leaves. The modifier that is nearest to a leaf holds for it.
func (e *env) addLeaves(r *register, field types.Field, words []ast.Name, policy shadowPolicy) {
	own := leaf{name: field.Name, offset: field.BitOffset, width: field.BitWidth, policy: policy}
	for _, word := range words {
		if strings.HasSuffix(word.Text, "shadow") {
			own.policy = shadowPolicy(word.Text)
		} else {
			own.access = fieldAccess(word.Text)
		}
	}
	if field.Type.Kind != types.Register {
		r.leaves = append(r.leaves, own)
		return
	}
	for _, inner := range e.registerOf(field.Type).leaves {
		inner.name, inner.offset = own.name+"."+inner.name, own.offset+inner.offset
		if inner.access == "" {
			inner.access = own.access
		} else if own.access != "" && own.access != inner.access {
			e.errorf(diag.InvalidRegister, field.Span, "`%s` is `%s`, but `%s` is `%s`", own.name, own.access, inner.name, inner.access)
		}
		if inner.policy == "" {
			inner.policy = own.policy
		}
		r.leaves = append(r.leaves, inner)
	}
}

// leavesIn returns the leaves within some bits.
func (r *register) leavesIn(offset, width int) []leaf {
	return slices.DeleteFunc(slices.Clone(r.leaves), func(l leaf) bool { return l.offset < offset || l.offset >= offset+width })
}
