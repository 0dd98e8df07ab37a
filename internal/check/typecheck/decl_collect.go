package typecheck

import (
	"cmp"
	"path"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// collect fills the scopes of all modules. It resolves no type.
func (c *Checker) collect() {
	for _, input := range c.Modules {
		m := &module{
			path: input.Path, name: path.Base(input.Path), library: input.Library, plan: c.planOf(input), imports: input.Imports,
			scope: map[string]*entity{}, excluded: map[string][]ast.Decl{},
		}
		for _, syntax := range productionFirst(input.Files) {
			m.files = append(m.files, &file{module: m, syntax: syntax, isTest: isTestFile(syntax), scope: map[string]*entity{}})
			m.name = syntax.Module.Text
		}
		c.modules[m.path], c.entry = m, m
	}
	c.core = c.modules["core"]
	for _, input := range c.Modules {
		c.collectModule(c.modules[input.Path])
	}
	c.bindPanicHandler()
	c.bindConsoleDriver()
}

// planOf returns the plan whose parameters a module reads.
func (c *Checker) planOf(input *Module) *platform.Plan {
	if input.Library {
		return c.Plan.ForRuntime()
	}
	if input.Plan != nil {
		return input.Plan
	}
	return c.Plan
}

type pendingImpl struct {
	env  *env
	impl *ast.Impl
}

func (c *Checker) collectModule(m *module) {
	var primary, extensions []pendingImpl
	for _, f := range m.files {
		e := c.fileEnv(f)
		e.checkMemberSpelling(f.syntax.Module)
		for _, decl := range f.syntax.Declarations {
			impl, isImpl := decl.(*ast.Impl)
			switch {
			case !Selected(attributesOf(decl), m.plan, c.Diagnostics):
				for _, name := range declaredNames(decl) {
					m.excluded[name] = append(m.excluded[name], decl)
				}
			case isImpl && impl.Extends:
				extensions = append(extensions, pendingImpl{e, impl})
			case isImpl:
				primary = append(primary, pendingImpl{e, impl})
			default:
				e.collectDecl(decl)
			}
		}
	}
	for _, f := range m.files {
		for _, name := range f.syntax.Broken {
			if m.scope[name.Text] == nil {
				m.scope[name.Text] = &entity{name: name.Text, span: name.Span, file: f}
			}
		}
		c.fileEnv(f).collectImports()
		c.fileEnv(f).offerTesting()
	}
	for _, next := range append(primary, extensions...) {
		next.env.collectImpl(next.impl)
	}
	if !m.library {
		c.compareAlternatives(m)
	}
}

func (e *env) collectImports() {
	imported := map[string]bool{}
	for _, spec := range e.file.syntax.Imports {
		e.checkAttributes(spec.Attributes, onTopLevel)
		if !Selected(spec.Attributes, e.file.module.plan, e.report) {
			continue
		}
		found := &entity{name: path.Base(spec.Path.Value), span: spec.Span, file: e.file}
		if m := e.modules[cmp.Or(e.file.module.imports[spec.Path.Value], spec.Path.Value)]; m != nil && m != e.entry {
			found.kind, found.module, found.name = moduleEntity, m, m.name
		}
		if spec.Alias.Text != "" {
			found.name = spec.Alias.Text
			e.checkSpelling(spec.Alias)
		}
		if imported[spec.Path.Value] {
			e.errorf(diag.DuplicateName, spec.Span, "`%s` is imported twice", spec.Path.Value)
		} else if earlier := e.lookupModule(found.name); earlier != nil {
			e.reportDuplicate(ast.Name{Span: spec.Span, Text: found.name}, earlier.span)
		}
		if e.names != nil && found.module != nil {
			e.names.uses[useKey{start: spec.Start}] = &use{name: ast.Name{Span: spec.Span, Text: found.name}, entity: found}
		}
		imported[spec.Path.Value] = true
		if e.lookupModule(found.name) == nil {
			e.file.scope[found.name] = found
		}
	}
}

// declare enters a name in the enclosing type or the module, and reports a conflict.
func (e *env) declare(name ast.Name, declared entity) *entity {
	declared.name, declared.span, declared.file, declared.owner = name.Text, name.Span, e.file, e.owner
	if e.owner != nil {
		e.checkMemberSpelling(name)
	} else {
		e.checkSpelling(name)
	}
	e.refer(&declared, name.Span)
	scope := e.file.module.scope
	if e.owner != nil {
		scope = e.owner.members
	} else if strings.HasPrefix(name.Text, "__") {
		scope = e.file.scope
	}
	earlier := scope[name.Text]
	switch {
	case e.owner == nil && !e.inLibrary() && isProtected(name.Text):
	case earlier == nil:
		scope[name.Text] = &declared
	case earlier.kind == functionEntity && declared.kind == functionEntity:
		earlier.funcs = append(earlier.funcs, declared.funcs...)
		return earlier
	default:
		e.reportDuplicate(name, earlier.span)
	}
	return &declared
}

// collectDecl declares one declaration of a module or an impl.
func (e *env) collectDecl(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.Func:
		e.collectFunc(decl)
	case *ast.Property:
		e.collectProperty(decl)
	case *ast.TypeDecl:
		e.collectType(e.withLines(decl))
	case *ast.Let:
		e.collectLet(decl)
	case *ast.UnitDecl:
		e.collectUnit(decl)
	case *ast.Metadata:
		e.errorf(diag.InvalidDeclaration, decl.Span, "`%s: ...` is valid only in the impl of a unit", decl.Name.Text).
			Helpf("fields belong in the declaration of the type")
	case *ast.Event:
		e.notImplemented(decl.Span, "events are")
	case *ast.Hardware:
		e.collectHardware(decl)
	case *ast.Test:
		e.collectTest(decl)
	case *ast.CAlias:
		e.notImplemented(decl.Span, "`@cAlias` is")
	}
}

func (e *env) placement(place attributePlace) attributePlace {
	if e.owner == nil {
		return place | onTopLevel
	}
	return place
}

func (e *env) newFunc(kind funcKind, name ast.Name, body ast.Body, generics []ast.Generic) *funcDecl {
	decl := &funcDecl{kind: kind, name: name, body: body, file: e.file, owner: e.owner}
	decl.params = e.declareGenerics(generics, func() *env { return e.funcEnv(decl, decl.opaqueArguments()) })
	e.file.module.funcs = append(e.file.module.funcs, decl)
	if !e.inLibrary() {
		e.userFuncs = append(e.userFuncs, decl)
	}
	return decl
}

func (e *env) collectFunc(syntax *ast.Func) {
	decl := e.newFunc(plainFunc, syntax.Name, syntax.Body, syntax.Generics)
	decl.syntax, decl.unsafe, decl.static = syntax.Signature, syntax.Unsafe, syntax.Static
	place := onFunction
	decl.extern = syntax.Extern
	if decl.extern != nil {
		place = onExtern
	}
	switch syntax.Kind {
	case ast.InitFunc:
		decl.kind, decl.attributes = initFunc, e.checkAttributes(syntax.Attributes, onSpecialMember)
		e.owner.inits = append(e.owner.inits, decl)
		decl.group = &e.owner.inits
	case ast.FreeFunc:
		decl.kind, decl.attributes = freeFunc, e.checkAttributes(syntax.Attributes, onSpecialMember)
		if e.owner.free != nil {
			e.reportDuplicate(syntax.Name, e.owner.free.name.Span)
			return
		}
		e.owner.free, e.owner.origin.HasFree = decl, true
	default:
		decl.attributes = e.checkAttributes(syntax.Attributes, e.placement(place))
		decl.group = &e.declare(syntax.Name, entity{kind: functionEntity, funcs: []*funcDecl{decl}}).funcs
		if syntax.Name.Text == "len" && e.owner == nil {
			e.errorf(diag.InvalidName, syntax.Name.Span, "`len` is a built-in function")
		}
	}
	if decl.attributes.exported {
		e.exports = append(e.exports, decl)
	}
	if decl.attributes.helper != "" {
		e.helpers[decl.attributes.helper] = decl
	}
}

func (e *env) collectProperty(syntax *ast.Property) {
	shared := e.checkAttributes(syntax.Attributes, onProperty)
	accessor := func(kind funcKind, part *ast.Accessor) *funcDecl {
		if part == nil {
			return nil
		}
		decl := e.newFunc(kind, ast.Name{Span: part.Keyword.Span, Text: syntax.Name.Text}, part.Body, nil)
		decl.static, decl.syntax = syntax.Static, accessorSignature(syntax, part)
		decl.attributes = e.checkAttributes(part.Attributes, onSpecialMember)
		decl.attributes.transparent = decl.attributes.transparent || shared.transparent
		decl.attributes.parentheses = shared.parentheses
		return decl
	}
	getter, setter := accessor(getterFunc, syntax.Getter), accessor(setterFunc, syntax.Setter)
	if getter != nil || setter != nil {
		e.declare(syntax.Name, entity{kind: propertyEntity, getter: getter, setter: setter})
	}
}

// accessorSignature writes an accessor as a function. As for `init`, a setter's Result is its error type.
func accessorSignature(property *ast.Property, accessor *ast.Accessor) ast.Signature {
	if accessor == property.Getter {
		return ast.Signature{Result: property.Type}
	}
	value := ast.Parameter{Span: accessor.Value.Span, Name: accessor.Value, Type: property.Type}
	signature := ast.Signature{Parameters: []ast.Parameter{value}, Result: accessor.Error}
	if accessor.Fallible && accessor.Error == nil {
		signature.Result = &ast.Name{Span: accessor.Keyword.Span, Text: "error"}
	}
	return signature
}

func (e *env) collectLet(syntax *ast.Let) {
	attributes := e.checkAttributes(syntax.Attributes, e.placement(letPlacement(syntax)))
	if e.collectHardwareLet(syntax) {
		return
	}
	for i := range syntax.Bindings {
		decl := &staticDecl{
			binding: &syntax.Bindings[i], file: e.file, owner: e.owner, mutable: syntax.Mutable,
			perInstance: e.owner != nil && !syntax.Static, forbidden: attributes.forbidden,
		}
		declared := entity{kind: staticEntity, static: decl}
		switch {
		case decl.perInstance && decl.mutable && (e.owner.kind != types.Struct && e.owner.kind != types.Register || e.owner.origin.Extern):
			e.errorf(diag.InvalidDeclaration, decl.binding.Name.Span, "only a struct or a register can have a `let mut` member").
				Helpf("write `static let mut` for one variable that all values share")
			declared = entity{}
		case decl.perInstance && decl.mutable:
			declared = entity{kind: fieldEntity, index: e.owner.declaredFields + len(e.owner.extraFields)}
			e.owner.extraFields = append(e.owner.extraFields, decl)
		}
		e.declare(decl.binding.Name, declared)
		if !e.inLibrary() {
			e.userStatics = append(e.userStatics, decl)
		}
	}
}

func (e *env) collectType(syntax *ast.TypeDecl) {
	attributes := e.checkAttributes(syntax.Attributes, e.placement(typePlacement(syntax)))
	if syntax.Extern == nil {
		e.checkTypeSpelling(syntax.Name)
	}
	decl := &typeDecl{syntax: syntax, file: e.file, outer: e.owner, members: map[string]*entity{}}
	origin := types.Origin{Name: syntax.Name.Text, Module: e.file.module.path, Span: syntax.Name.Span, NoCopy: attributes.noCopy, Interior: attributes.interior}
	if origin.Module == "" {
		origin.Module = "main"
	}
	if e.owner != nil {
		origin.Name = e.owner.origin.Name + "." + origin.Name
		e.checkShadowing(syntax.Name)
	}
	origin.Define = func(t *types.Type, shape *types.Shape) { e.define(decl, t, shape) }
	decl.origin = e.Types.NewOrigin(origin)
	decl.params = e.declareGenerics(syntax.Generics, func() *env { return e.typeEnv(decl, decl.opaqueArguments()) })
	e.declarations[decl.origin] = decl
	e.declare(syntax.Name, entity{kind: typeEntity, typeDecl: decl})
	e.typeEnv(decl, decl.opaqueArguments()).collectParts(decl)
	if !e.inLibrary() {
		e.userTypes = append(e.userTypes, decl)
	}
}

// collectParts enters the fields, variants or enum members of a type in its member namespace.
func (e *env) collectParts(decl *typeDecl) {
	if decl.syntax.Extern != nil {
		e.collectExternType(decl)
	}
	if _, isAggregate := externFields(decl.syntax); isAggregate {
		return
	}
	switch definition := decl.syntax.Definition.(type) {
	case *ast.StructDef:
		decl.kind, decl.declaredFields = types.Struct, len(definition.Fields)
		for i, field := range definition.Fields {
			e.declare(field.Name, entity{kind: fieldEntity, index: i})
		}
	case *ast.UnionDef:
		decl.kind, decl.origin.IsError = types.Union, definition.Error
		for i, variant := range definition.Variants {
			e.declare(variant.Name, entity{kind: variantEntity, index: i})
		}
	case *ast.EnumDef:
		decl.kind, decl.origin.IsError = types.Enum, definition.Error
		for i, member := range definition.Members {
			e.declare(member.Name, entity{kind: variantEntity, index: i})
		}
	case *ast.RegisterDef:
		e.collectRegister(decl, definition)
	case *ast.NamedDef:
		decl.kind = types.Named
	case *ast.InterfaceDef:
		decl.kind = types.Interface
	}
}

// declareGenerics returns the type parameters of the enclosing type followed by new ones.
func (e *env) declareGenerics(generics []ast.Generic, home func() *env) []*typeParam {
	params := e.params[:len(e.params):len(e.params)]
	for i, generic := range generics {
		e.checkSpelling(generic.Name)
		e.checkTypeSpelling(generic.Name)
		for _, earlier := range params {
			if earlier.name.Text == generic.Name.Text {
				e.reportDuplicate(generic.Name, earlier.name.Span)
			}
		}
		if generic.Pack && i != len(generics)-1 {
			e.errorf(diag.InvalidDeclaration, generic.Name.Span, "a type pack must be the last type parameter")
			generic.Pack = false
		}
		params = append(params, e.newTypeParam(generic, home))
		e.referToParam(params[len(params)-1], generic.Name.Span)
	}
	return params
}
