package typecheck

import (
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

func (e *env) collectImpl(impl *ast.Impl) {
	e.checkAttributes(impl.Attributes, e.placement(0))
	decl := e.implTarget(impl)
	if decl == nil {
		return
	}
	e.checkImplGenerics(impl, decl)
	e.checkTestImpl(impl, decl)
	switch {
	case decl.builtin != nil:
	case impl.Extends && decl.primary == nil:
		e.errorf(diag.InvalidDeclaration, impl.Target.Extent(), "`impl extends` needs a primary `impl %s`", decl.origin.Name)
	case impl.Extends && len(impl.Implements) > 0:
		e.errorf(diag.InvalidDeclaration, impl.Implements[0].Extent(), "interfaces are listed on the primary `impl` only")
	case impl.Extends:
	case decl.primary != nil:
		e.errorf(diag.DuplicateName, impl.Target.Extent(), "`%s` already has an `impl`", decl.origin.Name).
			NoteAt(decl.primary.Target.Extent(), "the first one is here").Helpf("write `impl extends %s`", decl.origin.Name)
	default:
		decl.primary, decl.primaryFile = impl, e.file
	}
	inner := e.typeEnv(decl, decl.opaqueArguments())
	inner.file = e.file
	for _, member := range impl.Members {
		inner.collectDecl(member)
	}
	for _, member := range impl.Members {
		if nested, ok := member.(*ast.Impl); ok {
			inner.collectImpl(nested)
		}
	}
}

func (e *env) checkImplGenerics(impl *ast.Impl, decl *typeDecl) {
	if decl.builtin != nil {
		return
	}
	own := decl.syntax.Generics
	matches := len(own) == len(impl.Generics)
	names := make([]string, len(own))
	for i, generic := range own {
		names[i] = generic.Name.Text
		if matches {
			e.referToParam(decl.params[len(decl.params)-len(own)+i], impl.Generics[i].Name.Span)
		}
		matches = matches && impl.Generics[i].Name.Text == names[i] && len(impl.Generics[i].Constraints) == 0
	}
	if !matches {
		written := decl.syntax.Name.Text
		if len(names) > 0 {
			written += "[" + strings.Join(names, ", ") + "]"
		}
		e.errorf(diag.InvalidDeclaration, impl.Target.Extent(), "an `impl` repeats the type's own parameters, without constraints").
			Helpf("write `impl %s`", written)
	}
}

// implTarget finds the type that an impl adds to; it is nil after an error.
func (e *env) implTarget(impl *ast.Impl) *typeDecl {
	span := impl.Target.Extent()
	if unit, isUnit := impl.Target.(*ast.Unit); isUnit {
		e.collectUnitImpl(impl, unit)
		return nil
	}
	name, isName := impl.Target.(*ast.Name)
	if isName && e.inLibrary() && e.lookupModule(name.Text) == nil {
		if decl := e.builtinImpl(name.Text, impl.Generics); decl != nil {
			return decl
		}
	}
	found := e.declaredPath(impl.Target)
	e.refer(found, span)
	switch {
	case found == nil && isName && !isReserved(name.Text) && e.Types.Builtin(name.Text) == nil && e.lookupGlobal(name.Text) == nil:
		e.reportUnknown(name, nil)
	case found != nil && found.kind == brokenEntity:
	case found == nil || found.kind != typeEntity:
		e.errorf(diag.InvalidDeclaration, span, "an `impl` must be for a type that this module declares")
	case found.typeDecl.kind == types.Interface:
		e.errorf(diag.InvalidDeclaration, span, "an interface cannot have an `impl`").
			Helpf("write `impl YourType implements %s`", found.name)
	case found.typeDecl.outer != e.owner && (e.owner != nil || !impl.Extends):
		e.errorf(diag.InvalidDeclaration, span, "the primary `impl` of a nested type, and only that, is nested in the outer `impl`")
	default:
		return found.typeDecl
	}
	return nil
}

// declaredPath follows Outer.Inner through the declarations of this module.
func (e *env) declaredPath(path ast.Expr) *entity {
	switch path := path.(type) {
	case *ast.Name:
		if found := e.lookupMember(path.Text); found != nil && found.kind == typeEntity {
			return found
		}
		return e.lookupModule(path.Text)
	case *ast.Member:
		if outer := e.declaredPath(path.Operand); outer != nil && outer.kind == typeEntity {
			e.refer(outer, path.Operand.Extent())
			return outer.typeDecl.members[path.Name.Text]
		}
	}
	return nil
}

// builtinImpl returns the declaration that gathers the library's members of a built-in type or family.
func (e *env) builtinImpl(name string, generics []ast.Generic) *typeDecl {
	if decl := e.builtinImpls[name]; decl != nil {
		return decl
	}
	u := e.Types
	decl := &typeDecl{file: e.file, members: map[string]*entity{}, origin: &types.Origin{Name: name, Module: "core"}}
	switch name {
	case "_Integer", "_SignedInteger", "_Float", "_Decimal":
		generics = []ast.Generic{{Name: ast.Name{Text: "Self"}}}
		decl.builtin = func(arguments []*types.Type) *types.Type { return arguments[0] }
	case "_Slice", "_MutableSlice":
		decl.builtin = func(arguments []*types.Type) *types.Type { return u.Slice(arguments[0], name == "_MutableSlice") }
	case "RawPtr":
		decl.builtin = func(arguments []*types.Type) *types.Type { return u.RawPointer(arguments[0]) }
	default:
		if u.Builtin(name) == nil {
			return nil
		}
		decl.builtin = func([]*types.Type) *types.Type { return u.Builtin(name) }
	}
	for _, generic := range generics {
		decl.params = append(decl.params, e.newTypeParam(generic, nil))
	}
	decl.selfByValue = name != "string" && name != "_Decimal"
	e.builtinImpls[name] = decl
	return decl
}
