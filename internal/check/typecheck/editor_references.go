package typecheck

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// nameIndex records what each name stands for. Only a checker that an editor asks has one.
type nameIndex struct {
	uses     map[useKey]*use
	captured map[*variable]*variable // the variable that each capture comes from

	probe      source.Pos // where candidates are wanted
	isProbed   bool
	candidates []inspect.Candidate
}

type useKey struct {
	start      source.Pos
	isVariable bool
}

// use is one name in the source. At most one of entity, variable, param and requirement is set.
type use struct {
	name        ast.Name
	entity      *entity
	variable    *variable
	param       *typeParam
	requirement *requirement

	chosen     *plan       // the overload of a call
	typ        *types.Type // of the value or type that the name gives here
	implements []*requirement
}

// note records a name that ends a span, unless the checker has made it up. The first record stands.
func (e *env) note(name string, span source.Span, found use) *use {
	span.Start = max(span.Start, span.End-source.Pos(len(name)))
	file := e.Files.File(span.Start)
	isInstance := len(e.arguments) > 0 && !e.isOpaque()
	if isInstance || file == nil || span.End > file.Extent().End || span.End <= span.Start || file.Slice(span) != name {
		return &found
	}
	key := useKey{start: span.Start, isVariable: found.variable != nil}
	if e.names.uses[key] == nil {
		found.name = ast.Name{Span: span, Text: name}
		e.names.uses[key] = &found
	}
	return e.names.uses[key]
}

// refer notes that a span ends in the name of an entity, which may be nil.
func (e *env) refer(found *entity, span source.Span) {
	if e.names != nil && found != nil {
		copied := *found // so that the caller's need not be on the heap
		e.note(found.name, span, use{entity: &copied})
	}
}

func (e *env) referToParam(param *typeParam, span source.Span) {
	if e.names != nil && param != nil {
		e.note(param.name.Text, span, use{param: param})
	}
}

func (b *body) referToVariable(v *variable, span source.Span) {
	if b.names == nil {
		return
	}
	if v.capture != nil && b.names.captured[v] == nil && b.outer != nil {
		outer := b.outer.variables[v.name.Text]
		b.names.captured[v] = cmp.Or(b.names.captured[outer], outer)
	}
	b.note(v.name.Text, span, use{variable: cmp.Or(b.names.captured[v], v)})
}

// referToOverload notes which function the name that ends a span has turned out to mean.
func (b *body) referToOverload(chosen plan, span source.Span) {
	switch {
	case b.names == nil || len(b.arguments) > 0 && !b.isOpaque():
	case chosen.decl != nil:
		b.note(chosen.decl.name.Text, span, use{}).chosen = new(chosen)
	case chosen.requirement != nil:
		b.note(chosen.requirement.name.Text, span, use{}).requirement = chosen.requirement
	}
}

// calledName returns a span that ends in the name that a call names.
func calledName(syntax ast.Expr) source.Span {
	call, isCall := syntax.(*ast.Call)
	if !isCall {
		return source.Span{}
	}
	callee := unparenthesised(call.Callee)
	if brackets, ok := callee.(*ast.Brackets); ok {
		callee = brackets.Operand
	}
	return callee.Extent()
}

// noted adds to the record of a name what it has given. It makes one for what is built in.
func (b *body) noted(name ast.Name, op operand) operand {
	if b.names.uses[useKey{start: name.Start, isVariable: true}] != nil || op.kind == valueOperand && isInvalid(op.node) {
		return op
	}
	switch found := b.note(name.Text, name.Span, use{}); {
	case op.kind == valueOperand:
		found.typ = typeOf(op.node)
	case op.kind == typeOperand && found.entity == nil:
		found.entity, found.typ = &entity{kind: typeEntity, name: name.Text}, op.typ
	case op.kind == variantOperand && op.decl != nil && found.entity == nil:
		found.entity = op.decl.members[name.Text]
	}
	return op
}

// Declarations resolves all of the user's code but the bodies of functions.
func (c *Checker) Declarations() {
	c.checkUnits()
	for _, decl := range c.userTypes {
		c.checkTypeDecl(decl)
		c.noteParts(decl)
	}
	c.checkHardware()
	for _, decl := range c.userStatics {
		c.checkStaticDecl(decl)
	}
	for _, decl := range c.userFuncs {
		c.signatureOf(decl)
		for _, param := range decl.ownParams() {
			c.resolveConstraints(param)
		}
	}
}

// noteParts records the names in a type that are no entities, and what its methods implement.
func (c *Checker) noteParts(decl *typeDecl) {
	e, t := c.typeEnv(decl, decl.opaqueArguments()), c.typeInstance(decl, decl.opaqueArguments())
	if union, ok := decl.syntax.Definition.(*ast.UnionDef); ok {
		for _, variant := range union.Variants {
			for _, f := range variant.Fields {
				e.refer(&entity{name: f.Name.Text, span: f.Name.Span, file: decl.file, owner: decl}, f.Name.Span)
			}
		}
	}
	for _, iface := range c.conformances(t) {
		for _, r := range c.interfaceOf(iface).requirements {
			if decl.kind == types.Interface {
				e.note(r.name.Text, r.name.Span, use{requirement: r})
			} else if method := c.implementation(t, r); method != nil {
				span := method.name.Span
				if method.kind != plainFunc {
					span = decl.members[r.name.Text].span
				}
				found := e.note(r.name.Text, span, use{})
				found.implements = append(found.implements, r)
			}
		}
	}
}

// CheckBodies checks the functions, in any module, for whose text a test holds.
func (c *Checker) CheckBodies(isWanted func(file *source.File, text source.Span, inLibrary bool) bool) {
	for _, input := range c.Modules {
		m := c.modules[input.Path]
		for _, decl := range m.funcs {
			if isWanted(decl.file.syntax.Source, decl.text(), m.library) {
				c.typeCheck(c.canonical(decl))
			}
		}
	}
}

// References returns the recorded names that pass a test, in order.
func (c *Checker) References(analyses Analyses, passes func(ast.Name) bool) (references []inspect.Reference) {
	for _, u := range c.names.uses {
		if !passes(u.name) {
			continue
		}
		reference := inspect.Reference{
			Span: u.name.Span, Symbol: c.symbolOf(u),
			Describe:  func() inspect.Description { return c.describe(u, analyses) },
			Overloads: func() []inspect.Signature { return c.overloadsOf(u) },
		}
		for _, r := range u.implements {
			reference.Implements = append(reference.Implements, c.symbolOf(&use{name: r.name, requirement: r}))
		}
		references = append(references, reference)
	}
	slices.SortFunc(references, func(a, b inspect.Reference) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Symbol.Kind, a.Symbol.Kind))
	})
	return references
}

// function returns the one that a name stands for, or nil.
func (u *use) function() *funcDecl {
	switch {
	case u.chosen != nil:
		return u.chosen.decl
	case u.entity != nil && u.entity.kind == functionEntity:
		return u.entity.funcs[0]
	}
	return nil
}

func (c *Checker) symbolOf(u *use) inspect.Symbol {
	symbol := inspect.Symbol{Name: u.name.Text, Kind: inspect.Property}
	switch fn, v := u.function(), u.variable; {
	case fn != nil:
		symbol.Kind, symbol.At = inspect.Function, fn.name.Span
		symbol.Linked = fn.linkName() == fn.name.Text || fn.owner == nil && fn.name.Text == "main"
		if fn.owner != nil {
			symbol.Kind = inspect.Method
		}
	case u.entity != nil:
		u.entity.classify(&symbol)
	case v != nil:
		symbol.Kind, symbol.At = inspect.Variable, v.name.Span
		symbol.ReadOnly = v.local != nil && !v.local.Mutable || v.static != nil && !v.static.Mutable
		if v.isParameter {
			symbol.Kind = inspect.Parameter
		}
	case u.param != nil:
		symbol.Kind, symbol.At = inspect.TypeParameter, u.param.name.Span
	case u.requirement != nil:
		symbol.At = u.requirement.name.Span
		if u.requirement.kind == plainFunc {
			symbol.Kind = inspect.Method
		}
	case u.typ == nil:
		symbol.Kind = inspect.Function
	}
	file := c.Files.File(symbol.At.Start)
	symbol.Library = file == nil || inspect.InLibrary(file.Name)
	return symbol
}

func (n *entity) classify(symbol *inspect.Symbol) {
	symbol.At = n.span
	switch n.kind {
	case moduleEntity:
		symbol.Kind = inspect.Module
		if len(n.module.files) > 0 {
			symbol.At = n.module.files[0].syntax.Module.Span
		}
	case typeEntity:
		symbol.Kind = inspect.Type
		if n.typeDecl != nil {
			symbol.Kind = cmp.Or(map[types.Kind]inspect.Kind{
				types.Struct: inspect.Struct, types.Register: inspect.Struct, types.Enum: inspect.Enum, types.Union: inspect.Enum, types.Interface: inspect.Interface,
			}[n.typeDecl.kind], inspect.Type)
		}
	case staticEntity:
		symbol.Kind, symbol.ReadOnly = inspect.Static, !n.static.mutable
	case bindingEntity:
		symbol.Kind, symbol.ReadOnly = inspect.Static, !n.binding.mutable
	case hardwareEntity, predicateEntity:
		symbol.Kind, symbol.ReadOnly = inspect.Static, true
	case propertyEntity:
		symbol.Kind, symbol.ReadOnly = inspect.Property, n.setter == nil
	case variantEntity:
		symbol.Kind = inspect.Variant
	default: // a field, or what stands in for one or for a unit
		symbol.Kind = inspect.Field
		if n.owner == nil {
			symbol.Kind = inspect.Type
		}
	}
}
