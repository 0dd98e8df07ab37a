package typecheck

import (
	"cmp"
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A record of one build names functions, types and statics in a way that a later one can follow,
// as long as their modules are unchanged: a declaration by its module and its rank there, and an
// instance by its arguments too. What only checking a body creates, such as a lambda, has no such
// name, and makes the Coder fail.

// catalogue numbers the declarations of one kind within each module.
type catalogue[D comparable] struct {
	byModule map[string][]D
	ranks    map[D]int
}

func (k *catalogue[D]) add(m *module, decl D) {
	if k.ranks == nil {
		k.byModule, k.ranks = map[string][]D{}, map[D]int{}
	}
	k.ranks[decl], k.byModule[m.path] = len(k.byModule[m.path]), append(k.byModule[m.path], decl)
}

// code reports whether there is such a declaration. Its module is needed only for writing.
func (k *catalogue[D]) code(c *memo.Coder, decl *D, home func() *module) bool {
	var path string
	rank, known := k.ranks[*decl]
	if known {
		path = home().path
	}
	c.Text(&path)
	memo.Number(c, &rank)
	if c.Reading() {
		known = rank < len(k.byModule[path])
		if known {
			*decl = k.byModule[path][rank]
		}
	}
	if !known {
		c.Fail()
	}
	return !c.Failed()
}

type catalogues struct {
	funcs   catalogue[*funcDecl]
	types   catalogue[*typeDecl]
	statics catalogue[*staticDecl]
}

func (c *Checker) catalogued() *catalogues {
	if c.catalogues != nil {
		return c.catalogues
	}
	c.catalogues = &catalogues{}
	var statics []*entity
	gather := func(scope map[string]*entity) {
		for _, found := range scope {
			if found.kind == staticEntity {
				statics = append(statics, found)
			}
		}
	}
	for _, input := range c.Modules {
		m := c.modules[input.Path]
		for _, decl := range m.funcs {
			if c.Memory == nil || m.library || len(decl.params) > 0 { // in an editor, the others come and go
				c.catalogues.funcs.add(m, decl)
			}
		}
		gather(m.scope)
		for _, f := range m.files {
			gather(f.scope)
		}
	}
	for _, decl := range slices.SortedFunc(maps.Values(c.declarations), func(a, b *typeDecl) int { return cmp.Compare(a.origin.Serial, b.origin.Serial) }) {
		if decl.syntax != nil && decl.origin.Serial <= c.declaredOrigins {
			c.catalogues.types.add(decl.file.module, decl)
			gather(decl.members)
		}
	}
	slices.SortFunc(statics, func(a, b *entity) int { return cmp.Compare(a.span.Start, b.span.Start) })
	for _, found := range statics {
		c.catalogues.statics.add(found.file.module, found.static)
	}
	return c.catalogues
}

// CodeFunc implements a part of mir.Provider.
func (c *Checker) CodeFunc(coder *memo.Coder, fn **typed.Func) { c.codeInstance(coder, fn, nil) }

func (c *Checker) codeInstance(coder *memo.Coder, fn **typed.Func, parent *instance) {
	var decl *funcDecl
	var arguments []*types.Type
	if inst := c.instances[*fn]; inst != nil {
		decl, arguments = inst.decl, inst.arguments
	}
	if !c.catalogued().funcs.code(coder, &decl, func() *module { return decl.file.module }) {
		return
	}
	c.codeTypes(coder, &arguments)
	if coder.Reading() && !coder.Failed() {
		*fn = c.instantiate(decl, arguments, parent, decl.name.Span).Func
	}
}

// CodeStatic implements a part of mir.Provider.
func (c *Checker) CodeStatic(coder *memo.Coder, variable **typed.Static) {
	var decl *staticDecl
	var text string
	isLiteral := false
	if s := c.statics[*variable]; s != nil {
		if literal, ok := s.value.(*ast.String); ok {
			text, isLiteral = literal.Value, c.literalTexts[literal.Value] == s
		}
		decl = s.plain
	}
	var found *static
	coder.Flag(&isLiteral)
	if isLiteral {
		coder.Text(&text)
		found = c.literalText(text, c.core.files[0].syntax.Module.Span)
	} else if c.catalogued().statics.code(coder, &decl, func() *module { return decl.file.module }) {
		found = c.staticOf(decl, nil)
		c.staticType(found)
	}
	if coder.Reading() && found != nil {
		*variable = found.Static
	}
}

func (c *Checker) codeTypes(coder *memo.Coder, list *[]*types.Type) {
	memo.Each(coder, list, func(t **types.Type) { c.CodeType(coder, t) })
}

// typeForm is how a type is made.
type typeForm uint8

const (
	builtinForm typeForm = iota
	declaredForm
	structuralForm
)

// mostCodedTerms leaves a type without a name if that would be too long to write.
const mostCodedTerms = 256

// CodeType implements a part of mir.Provider.
func (c *Checker) CodeType(coder *memo.Coder, t **types.Type) {
	var form typeForm
	var parts types.Type
	var name string
	if !coder.Reading() {
		if (*t).Terms() > mostCodedTerms {
			coder.Fail()
			return
		}
		parts = **t
		switch {
		case parts.Origin != nil:
			form = declaredForm
		case parts.Element != nil || parts.Signature != nil || parts.Kind == types.Count:
			form = structuralForm
		default:
			name = (*t).String()
		}
	}
	made := c.Types.Invalid
	memo.Number(coder, &form)
	switch form {
	case builtinForm:
		coder.Text(&name)
		made = c.Types.Builtin(name)
	case declaredForm:
		decl := c.declarations[parts.Origin]
		if c.catalogued().types.code(coder, &decl, func() *module { return decl.file.module }) {
			c.codeTypes(coder, &parts.Arguments)
			made = c.typeInstance(decl, parts.Arguments)
		}
	case structuralForm:
		made = c.codeStructure(coder, &parts)
	}
	// A name must lead back to the very type, which also catches the kinds that this does not know.
	if made == nil || made == c.Types.Invalid || !coder.Reading() && (made != *t || made.Foreign) {
		made = c.Types.Invalid
		coder.Fail()
	}
	if coder.Reading() {
		*t = made
	}
}

func (c *Checker) codeStructure(coder *memo.Coder, parts *types.Type) *types.Type {
	memo.Number(coder, &parts.Kind)
	memo.Number(coder, &parts.Length)
	coder.Flag(&parts.Mutable)
	switch parts.Kind {
	case types.Count:
		return c.Types.Count(parts.Length)
	case types.Function:
		var signature types.Signature
		if !coder.Reading() {
			signature = *parts.Signature
		}
		memo.Number(coder, &signature.Capability)
		c.CodeType(coder, &signature.Result)
		memo.Each(coder, &signature.Parameters, func(param *types.Param) {
			c.CodeType(coder, &param.Type)
			coder.Flag(&param.Consuming)
			coder.Flag(&param.Variadic)
		})
		return c.Types.Function(signature)
	default:
	}
	c.CodeType(coder, &parts.Element)
	switch parts.Kind {
	case types.Array:
		return c.Types.Array(parts.Element, parts.Length)
	case types.Slice:
		return c.Types.Slice(parts.Element, parts.Mutable)
	case types.RawPointer:
		return c.Types.RawPointer(parts.Element)
	default:
		return c.Types.Reference(parts.Element, parts.Mutable)
	}
}
