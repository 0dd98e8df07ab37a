package typecheck

import (
	"regexp"
	"slices"
	"sync"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// typeDecl is a declared type with the members of all its impls.
type typeDecl struct {
	syntax  *ast.TypeDecl
	file    *file
	outer   *typeDecl
	kind    types.Kind
	origin  *types.Origin
	params  []*typeParam // those of the outer type first
	members map[string]*entity
	inits   []*funcDecl
	free    *funcDecl

	declaredFields int
	extraFields    []*staticDecl // `let mut` members

	primary          *ast.Impl
	primaryFile      *file
	conformanceState progress
	conformances     []*types.Type

	// builtin is set for the library's impl of a built-in type, and gives that type.
	builtin     func(arguments []*types.Type) *types.Type
	selfByValue bool
}

func (d *typeDecl) opaqueArguments() []*types.Type { return opaqueArguments(d.params) }

func (c *Checker) declOf(t *types.Type) *typeDecl { return c.declarations[t.Origin] }

func (c *Checker) typeInstance(decl *typeDecl, arguments []*types.Type) *types.Type {
	if decl.builtin != nil {
		return decl.builtin(arguments)
	}
	if slices.Contains(arguments, c.Types.Invalid) {
		return c.Types.Invalid
	}
	return c.Types.Instance(decl.kind, decl.origin, arguments)
}

// typeEnv is the environment of a type's declaration. Only the opaque instance reports: the others would repeat it.
func (c *Checker) typeEnv(decl *typeDecl, arguments []*types.Type) *env {
	e := &env{Checker: c, file: decl.file, owner: decl, params: decl.params, arguments: arguments, report: c.Diagnostics}
	if !slices.Equal(arguments, decl.opaqueArguments()) {
		return e.silent()
	}
	return e
}

// define works out the shape of one instance of a declared type.
func (c *Checker) define(decl *typeDecl, t *types.Type, shape *types.Shape) {
	e := c.typeEnv(decl, t.Arguments)
	c.defining[t] = true
	defer c.endDefinition(t)
	c.enterDeclaration(decl.origin.Span)
	defer c.leaveDeclaration()
	if len(t.Arguments) > 0 && !decl.file.module.library {
		c.countInstance(&c.spent.types, "types", decl.origin.Name, decl.origin.Span)
	}
	if t.Depth() > deepestInstance {
		c.Diagnostics.Errorf(diag.EndlessInstantiation, decl.origin.Span,
			"instances of `%s` nest more than %d deep", decl.origin.Name, deepestInstance)
		shape.Base = c.Types.Invalid
		return
	}
	if fields, isExtern := externFields(decl.syntax); isExtern {
		e.defineExtern(decl, fields, shape)
		return
	}
	switch definition := decl.syntax.Definition.(type) {
	case *ast.StructDef:
		e.defineStruct(decl, definition, shape)
	case *ast.UnionDef:
		e.defineUnion(t, definition, shape)
	case *ast.EnumDef:
		e.defineEnum(t, definition, shape)
	case *ast.RegisterDef:
		e.defineRegister(t, definition, shape)
	case *ast.NamedDef:
		e.defineNamed(t, definition, shape)
	}
}

// endDefinition runs the checks that have waited until no type is being defined.
func (c *Checker) endDefinition(t *types.Type) {
	delete(c.defining, t)
	for len(c.defining) == 0 && len(c.onceDefined) > 0 {
		check := c.onceDefined[0]
		c.onceDefined = c.onceDefined[1:]
		check()
	}
}

func (e *env) defineStruct(decl *typeDecl, definition *ast.StructDef, shape *types.Shape) {
	fields := e.fields(definition.Fields)
	for _, extra := range decl.extraFields {
		variable := e.staticOf(extra, e.arguments)
		fields = append(fields, types.Field{Name: extra.binding.Name.Text, Span: variable.Span, Type: e.staticType(variable)})
	}
	if decl.origin.Collection != types.NoCollection && e.self().Bound() > 0 {
		e.storeInline(e.self().Bound(), fields)
	}
	e.structLayout(definition, shape)
	shape.Fields = fields
}

func (e *env) structLayout(definition *ast.StructDef, shape *types.Shape) {
	for _, modifier := range definition.Layout {
		if modifier.Name.Text == "pack" {
			shape.Pack = e.powerOfTwo(modifier)
		} else {
			shape.MinAlign = e.powerOfTwo(modifier)
		}
	}
}

func (e *env) fields(syntax []ast.Field) []types.Field {
	fields := make([]types.Field, len(syntax))
	for i, field := range syntax {
		fields[i] = types.Field{Name: field.Name.Text, Span: field.Name.Span, Type: e.valueType(field.Type)}
		e.fieldLayout(field, &fields[i])
	}
	return fields
}

// fieldLayout applies a field's modifiers, and checks its tag.
func (e *env) fieldLayout(syntax ast.Field, result *types.Field) {
	if syntax.Tag != nil && !wellFormedTag().MatchString(syntax.Tag.Value) {
		e.errorf(diag.InvalidDeclaration, syntax.Tag.Span, "a tag is a list of `key:\"value\"` pairs, separated by spaces")
	}
	for _, modifier := range syntax.Layout {
		if modifier.Name.Text == "minAlign" {
			result.MinAlign = e.powerOfTwo(modifier)
		} else {
			result.Offset, result.HasOffset = e.layoutNumber(modifier)
		}
	}
}

var wellFormedTag = sync.OnceValue(func() *regexp.Regexp {
	const pair = `[^\s:"]+:"([^"\\]|\\.)*"`
	return regexp.MustCompile(`^ *(` + pair + `( +` + pair + `)*)? *$`)
})

func (e *env) layoutNumber(modifier ast.Item) (int64, bool) {
	value := e.constantInteger(modifier.Value, "the argument of `"+modifier.Name.Text+"`")
	if value == nil {
		return 0, false
	}
	if value.Sign() < 0 || value.BitLen() > 30 {
		e.errorf(diag.InvalidLayout, modifier.Value.Extent(), "`%s` cannot be %s", modifier.Name.Text, value)
		return 0, false
	}
	return value.Int64(), true
}

func (e *env) powerOfTwo(modifier ast.Item) int64 {
	n, ok := e.layoutNumber(modifier)
	if ok && (n == 0 || n&(n-1) != 0) {
		e.errorf(diag.InvalidLayout, modifier.Value.Extent(), "`%s` needs a power of two, not %d", modifier.Name.Text, n)
		return 0
	}
	return n
}

func (e *env) defineUnion(t *types.Type, definition *ast.UnionDef, shape *types.Shape) {
	variants := make([]types.Variant, len(definition.Variants))
	defaults := 0
	for i, syntax := range definition.Variants {
		variant := types.Variant{Name: syntax.Name.Text, Span: syntax.Name.Span, Form: syntax.Form}
		switch syntax.Form {
		case ast.ParenPayload:
			if e.isResult(t) {
				variant.Payload = t.Arguments[i]
			} else if e.isCore(t, "TaskOutcome") {
				variant.Payload = e.resultType(syntax.Payload)
			} else {
				variant.Payload = e.valueType(syntax.Payload)
			}
			if isValueless(variant.Payload) {
				variant.Payload = nil
				if !e.isResult(t) {
					variant.Form = ast.NoPayload
				}
			}
		case ast.FieldsPayload:
			e.checkVariantFields(syntax.Fields)
			variant.Payload = e.Types.Synthetic(types.Struct, t.String()+"."+variant.Name, types.Shape{Fields: e.fields(syntax.Fields)})
			e.payloadOwners[variant.Payload] = e.owner
		case ast.NoPayload:
		}
		if syntax.Default {
			defaults++
			if defaults > 1 {
				e.errorf(diag.InvalidDeclaration, syntax.Name.Span, "only one variant can be the default")
			}
		}
		variants[i] = variant
	}
	shape.Variants = variants
}

func (e *env) checkVariantFields(fields []ast.Field) {
	seen := map[string]source.Span{}
	for _, field := range fields {
		e.checkMemberSpelling(field.Name)
		if earlier, repeated := seen[field.Name.Text]; repeated {
			e.reportDuplicate(field.Name, earlier)
		}
		seen[field.Name.Text] = field.Name.Span
	}
}

func (c *Checker) checkTypeDecl(decl *typeDecl) {
	arguments := decl.opaqueArguments()
	e, t := c.typeEnv(decl, arguments), c.typeInstance(decl, arguments)
	for _, param := range decl.params[len(decl.params)-len(decl.syntax.Generics):] {
		c.resolveConstraints(param)
		e.checkShadowing(param.name)
		if param.pack {
			e.errorf(diag.InvalidDeclaration, param.name.Span, "only functions and methods can have a type pack")
		}
	}
	if decl.kind == types.Interface {
		c.interfaceOf(t)
		return
	}
	t.Shape()
	c.checkContainment(t)
	if decl.kind == types.Named {
		e.checkDefault(t)
	}
	if union, ok := decl.syntax.Definition.(*ast.UnionDef); ok && !t.IsExtern() {
		for i, variant := range union.Variants {
			if payload := t.Variants()[i].Payload; variant.Default && payload != nil && !e.hasDefault(payload) {
				e.errorf(diag.NoDefaultValue, variant.Name.Span, "the default variant needs a payload that has a default")
			}
		}
	}
}

// checkTypeInstance validates a type that the program has formed, and demands its destructor.
func (c *Checker) checkTypeInstance(t *types.Type) {
	decl := c.declOf(t)
	if decl == nil || t.MentionsParameter() || decl.kind == types.Interface {
		return
	}
	if len(t.Arguments) > 0 {
		c.checkContainment(t)
	}
	if decl.file.module.library {
		return
	}
	if decl.free != nil {
		c.Destructor(t)
	}
	if t.Kind == types.Struct && !t.Shape().Overlaid {
		c.checkOffsets(t)
	}
}

// checkContainment rejects a type that contains itself by value, and cuts the cycle.
func (c *Checker) checkContainment(t *types.Type) {
	if state := c.containment[t]; state != notStarted {
		if state == inProgress && t.Origin != nil {
			c.Diagnostics.Errorf(diag.RecursiveType, t.Origin.Span, "`%s` contains itself, so it would have no end", t.Origin.Name).
				Helpf("hold it in a `T[]` or a `list`, or hold a reference in its place")
			c.cutCycle(t.Shape())
		}
		return
	}
	if decl := c.declOf(t); decl != nil && !decl.file.module.library {
		c.enterDeclaration(t.Origin.Span)
		defer c.leaveDeclaration()
		c.containment[t] = inProgress
		defer func() { c.containment[t] = finished }()
	}
	for _, part := range t.Parts() {
		c.checkContainment(part)
	}
}

func (c *Checker) cutCycle(shape *types.Shape) {
	for i := range shape.Fields {
		shape.Fields[i].Type = c.Types.Invalid
	}
	for i := range shape.Variants {
		if shape.Variants[i].Form == ast.ParenPayload {
			shape.Variants[i].Payload = c.Types.Invalid
		} else if shape.Variants[i].Payload != nil {
			c.cutCycle(shape.Variants[i].Payload.Shape())
		}
	}
	if shape.Base != nil {
		shape.Base = c.Types.Invalid
	}
}

func (c *Checker) checkOffsets(t *types.Type) {
	shape := t.Shape()
	if !slices.ContainsFunc(shape.Fields, func(field types.Field) bool { return field.HasOffset }) {
		return
	}
	starts, end := t.Layout().Offsets, int64(0)
	endOf := func(i int) int64 { return starts[i] + shape.Fields[i].Type.Layout().Size }
	for i, field := range shape.Fields {
		if alignment := shape.FieldAlignment(field); starts[i]%alignment != 0 && field.HasOffset {
			c.Diagnostics.Errorf(diag.InvalidLayout, field.Span, "offset %d does not suit the field's alignment of %d", field.Offset, alignment)
		}
		for j := 0; starts[i] < end && j < i; j++ {
			if starts[i] < endOf(j) && starts[j] < endOf(i) {
				c.Diagnostics.Errorf(diag.InvalidLayout, field.Span, "`%s` overlaps `%s`", field.Name, shape.Fields[j].Name)
			}
		}
		end = max(end, endOf(i))
	}
}

// isBeingDefined reports whether the layout of a type waits for the constant that is being checked.
func (c *Checker) isBeingDefined(t *types.Type) bool {
	return len(c.defining) > 0 && t.FindPart(func(part *types.Type) bool {
		return c.defining[part] && (part.Shape().Base == nil || part.Kind == types.Enum && part.Shape().Members == nil)
	}) != nil
}

// requireDefined rejects a value of a type whose shape is not known yet, because it needs this very code.
func (b *body) requireDefined(t *types.Type, span source.Span) bool {
	if b.isBeingDefined(t) {
		b.errorf(diag.NotConstant, span, "`%s` cannot be used here: its declaration needs a constant that needs this", t)
		return false
	}
	return true
}

// checkSize rejects storage that the target cannot address.
func (e *env) checkSize(t *types.Type, span source.Span) bool {
	const largestObject = 1<<31 - 1
	if t.Kind != types.Array && t.Origin == nil || t.Layout().Size <= largestObject {
		return true
	}
	e.errorf(diag.InvalidLayout, span, "`%s` is too large: one value can take at most 2 GiB", t)
	return false
}
