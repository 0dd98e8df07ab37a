package typecheck

import (
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// cScalar describes a fundamental C type. A width of 0 is that of a pointer.
type cScalar struct {
	kind   types.Kind
	bits   int
	signed bool
}

var cScalars = map[string]cScalar{
	"char":        {kind: types.Integer, bits: 8},
	"schar":       {kind: types.Integer, bits: 8, signed: true},
	"uchar":       {kind: types.Integer, bits: 8},
	"short":       {kind: types.Integer, bits: 16, signed: true},
	"ushort":      {kind: types.Integer, bits: 16},
	"int":         {kind: types.Integer, bits: 32, signed: true},
	"uint":        {kind: types.Integer, bits: 32},
	"long":        {kind: types.Integer, signed: true},
	"ulong":       {kind: types.Integer},
	"long_long":   {kind: types.Integer, bits: 64, signed: true},
	"ulong_long":  {kind: types.Integer, bits: 64},
	"float":       {kind: types.Float, bits: 32},
	"double":      {kind: types.Float, bits: 64},
	"bool":        {kind: types.Named, bits: 8},
	"long_double": {kind: types.Struct},
}

func (c *Checker) cScalar(name string) *types.Type {
	scalar, known := cScalars[name]
	if !known {
		return nil
	}
	switch facts := c.Plan.C(); {
	case name == "char":
		scalar.signed = facts.SignedChar
	case name == "long_double":
		scalar.bits = 8 * facts.LongDoubleBytes
	case scalar.bits == 0:
		scalar.bits = 8 * c.Types.WordBytes
	}
	return c.Types.CScalar("c::"+name, scalar.kind, scalar.bits, scalar.signed)
}

// cAlias resolves the names of the C headers that secc knows.
func (c *Checker) cAlias(name string) *types.Type {
	word := "int"
	if c.Types.WordBytes == 8 {
		word = "long"
	}
	switch name {
	case "stddef::size_t":
		return c.cScalar("u" + word)
	case "stddef::ptrdiff_t", "posix::ssize_t":
		return c.cScalar(word)
	case "posix::socklen_t":
		return c.cScalar("uint")
	case "time::time_t":
		return c.Types.Int64
	case "stdint::intptr_t":
		return c.Types.Int
	case "stdint::uintptr_t":
		return c.Types.Uint
	}
	if sized, ok := strings.CutPrefix(name, "stdint::"); ok && strings.HasSuffix(sized, "_t") {
		if t := c.Types.Builtin(strings.TrimSuffix(sized, "_t")); t != nil && t.Kind == types.Integer && t.Bits <= 64 && t != c.Types.Int && t != c.Types.Uint && t != c.Types.Byte {
			return t
		}
	}
	return nil
}

func isCName(expr ast.Expr, spelling string) bool {
	name, ok := expr.(*ast.CName)
	return ok && joinNames(name.Parts, "::") == spelling
}

func (e *env) cType(expr *ast.CName) *types.Type {
	name := joinNames(expr.Parts, "::")
	if t := e.cScalar(name); t != nil {
		return t
	}
	if t := e.cAlias(name); t != nil {
		return t
	}
	switch name {
	case "flex":
		e.errorf(diag.InvalidForeign, expr.Span, "`c::flex[T]` can only be the last field of an `extern \"C\"` struct, after some other")
	case "stdarg::va_list":
		e.notImplemented(expr.Span, "`c::stdarg::va_list` is")
	default:
		suggest(e.errorf(diag.UnknownName, expr.Span, "there is no C type `c::%s`", name), name, sortedNames(cScalars))
	}
	return e.Types.Invalid
}

func isCBool(t *types.Type) bool { return t.Foreign && t.Kind == types.Named }

func isLongDouble(t *types.Type) bool { return t.Foreign && t.Kind == types.Struct }

// isCondition reports whether values of a type are true or false in Sec's sense.
func isCondition(t *types.Type) bool { return t.Is(types.Bool) && !isCBool(t) }

// fitsCField reports whether a type may be a field of a C type.
func (c *Checker) fitsCField(t *types.Type) bool {
	switch t.Kind {
	case types.Integer:
		return t.Bits <= 64
	case types.Float:
		return t != c.Types.Float
	case types.RawPointer, types.Invalid:
		return true
	case types.Array:
		return c.fitsCField(t.Element)
	case types.Named:
		base := t.Shape().Base
		isPlain := base != nil && len(c.contractsOf(t)) == 0 && t.IsCopyable()
		return t.Foreign || isPlain && !base.Is(types.Array) && !base.Is(types.Struct) && c.fitsCField(base)
	default:
		return t.Foreign || t.IsExtern() && !t.IsIncomplete() && !hasFlexibleArray(t)
	}
}

func hasFlexibleArray(t *types.Type) bool {
	fields := t.Fields()
	return len(fields) > 0 && fields[len(fields)-1].Flexible
}

func (e *env) checkCResult(t *types.Type, span source.Span) bool {
	return isValueless(t) || e.checkCValue(t, span)
}

func (e *env) checkCParameter(t *types.Type, span source.Span) bool {
	return t.Kind == types.Reference && (e.fitsCField(t.Element) || t.Element.IsExtern()) || e.checkCValue(t, span)
}

// checkCValue rejects a value that cannot cross to C or back.
func (e *env) checkCValue(t *types.Type, span source.Span) bool {
	if t.Kind == types.Array || !e.fitsCField(t) {
		d := e.errorf(diag.InvalidForeign, span, "`%s` cannot cross to C here", t)
		if t.Kind == types.Slice || t.Kind == types.Array || isText(t) {
			d.Helpf("pass its `Ptr` and its length")
		} else if t.Kind == types.Bool {
			d.Helpf("use `c::bool`")
		} else if t.Is(types.Integer) && t.Carrier().Bits == 128 {
			d.Note("passing 128-bit integers is not implemented yet")
		}
		return false
	}
	e.checkContainment(t)
	if t.FindPart(isLongDouble) != nil {
		e.notImplemented(span, "passing `c::long_double` by value is")
		return false
	}
	return true
}

// checkForeignSignature checks each parameter and the result where it is written.
func (e *env) checkForeignSignature(syntax ast.Signature, signature types.Signature) bool {
	valid := syntax.Result == nil || e.checkCResult(signature.Result, syntax.Result.Extent())
	for i, param := range signature.Parameters {
		valid = e.checkCParameter(param.Type, syntax.Parameters[i].Span) && valid
	}
	if syntax.CVariadic && len(syntax.Parameters) == 0 {
		e.errorf(diag.InvalidForeign, syntax.Result.Extent(), "`...` needs a parameter before it")
		return false
	}
	return valid
}

func (e *env) cFunctionType(expr *ast.FuncType) *types.Type {
	signature := e.signature(expr.Signature)
	if len(e.defining) > 0 && e.enclosing == nil {
		// It may mention a type that is being defined, as in `type State c::fn() State`.
		e.onceDefined = append(e.onceDefined, func() { e.checkForeignSignature(expr.Signature, signature) })
	} else if !e.checkForeignSignature(expr.Signature, signature) {
		return e.Types.Invalid
	}
	return e.Types.CFunction(e.Types.Function(signature), expr.Signature.CVariadic)
}

// externFields returns the fields of an extern struct or union; ok is false for any other declaration.
func externFields(decl *ast.TypeDecl) (fields []ast.Field, ok bool) {
	switch definition := decl.Definition.(type) {
	case *ast.StructDef:
		return definition.Fields, decl.Extern != nil
	case *ast.UnionDef:
		return definition.Fields, decl.Extern != nil
	}
	return nil, false
}

func (e *env) collectExternType(decl *typeDecl) {
	syntax := decl.syntax
	decl.origin.Extern = true
	if syntax.Extern.Value != "C" {
		e.errorf(diag.InvalidForeign, syntax.Extern.Span, "an `extern` type must be `\"C\"`")
	}
	if definition, ok := syntax.Definition.(*ast.StructDef); ok && definition.Opaque {
		decl.origin.Incomplete = true
		if len(definition.Layout) > 0 {
			e.errorf(diag.InvalidForeign, definition.Layout[0].Name.Span, "an incomplete struct has no layout")
		}
	}
	fields, _ := externFields(syntax)
	decl.kind, decl.declaredFields = types.Struct, len(fields)
	for i, f := range fields {
		if f.Name.Text != "_" {
			e.declare(f.Name, entity{kind: fieldEntity, index: i})
		}
	}
}

func (e *env) defineExtern(decl *typeDecl, syntax []ast.Field, shape *types.Shape) {
	_, isUnion := decl.syntax.Definition.(*ast.UnionDef)
	fields := make([]types.Field, len(syntax))
	hasBitFields, hasModifiers := false, false
	for i, written := range syntax {
		fields[i] = e.externField(written, i > 0 && i == len(syntax)-1 && !isUnion)
		hasBitFields, hasModifiers = hasBitFields || written.BitWidth != nil, hasModifiers || len(written.Layout) > 0
	}
	if definition, ok := decl.syntax.Definition.(*ast.StructDef); ok {
		e.structLayout(definition, shape)
		hasModifiers = hasModifiers || len(definition.Layout) > 0
	}
	if hasBitFields && hasModifiers {
		e.errorf(diag.InvalidLayout, decl.origin.Span, "layout modifiers cannot be combined with bit-fields")
	}
	shape.Fields, shape.IsUnion, shape.Overlaid = fields, isUnion, isUnion || hasBitFields
	if shape.Overlaid {
		e.placeOverlaid(shape)
	}
}

func (e *env) externField(syntax ast.Field, mayBeFlexible bool) types.Field {
	result := types.Field{Name: syntax.Name.Text, Span: syntax.Name.Span}
	written := syntax.Type
	if flex, ok := written.(*ast.Brackets); ok && isCName(flex.Operand, "flex") && len(flex.Arguments) == 1 && mayBeFlexible {
		written, result.Flexible = flex.Arguments[0], true
	}
	result.Type = e.valueType(written)
	if !e.fitsCField(result.Type) {
		e.errorf(diag.InvalidForeign, syntax.Span, "`%s` cannot be a field of a C type", result.Type)
		result.Type = e.Types.Invalid
	}
	if result.Flexible {
		result.Type = e.Types.Array(result.Type, 0)
	}
	e.fieldLayout(syntax, &result)
	switch t := result.Type; {
	case syntax.BitWidth == nil && result.Name == "_":
		e.errorf(diag.InvalidForeign, syntax.Span, "only a bit-field can be unnamed")
	case syntax.BitWidth == nil || t == e.Types.Invalid:
	case t.Kind != types.Integer && !isCBool(t):
		e.errorf(diag.InvalidForeign, syntax.Span, "a bit-field needs an integer type or `c::bool`, not `%s`", t)
	default:
		most, least := int64(max(t.Bits, 1)), int64(1)
		if result.Name == "_" {
			least = 0
		}
		if width := e.constantInteger(syntax.BitWidth, "the width of a bit-field"); width != nil && (!width.IsInt64() || width.Int64() < least || width.Int64() > most) {
			e.errorf(diag.InvalidForeign, syntax.Span, "the width of this bit-field must be from %d to %d", least, most)
		} else if width != nil {
			result.Declared, result.BitWidth, result.Type = t, int(width.Int64()), e.Types.Integer(t.Bits, false)
		}
	}
	return result
}

// placeOverlaid gives each field of a union, or of a struct with bit-fields, its offset.
// A bit-field is stored as the whole unit of its base type that holds it.
func (e *env) placeOverlaid(shape *types.Shape) {
	var next int64 // in bits
	roundUp := func(bits, unit int64) int64 { return (bits + unit - 1) / unit * unit }
	for i := range shape.Fields {
		f := &shape.Fields[i]
		if shape.IsUnion {
			next = 0
		}
		f.HasOffset = true
		if f.Declared == nil {
			f.Offset = roundUp(next, 8*shape.FieldAlignment(*f)) / 8
			next = 8 * (f.Offset + f.Type.Layout().Size)
			continue
		}
		unit, width := int64(f.Type.Bits), int64(f.BitWidth)
		if width == 0 || next%unit+width > unit {
			next = roundUp(next, unit)
		}
		f.Offset, f.BitOffset = next/unit*unit/8, int(next%unit)
		if f.Name == "_" {
			// It takes up its bits, but its unit need not fit in the struct.
			f.Offset, f.Type = next/8, e.Types.Array(e.Types.Byte, roundUp(next+width, 8)/8-next/8)
			if e.Plan.C().UnnamedBitFieldsAlign {
				shape.MinAlign = max(shape.MinAlign, unit/8)
			}
		}
		next += width
	}
}
