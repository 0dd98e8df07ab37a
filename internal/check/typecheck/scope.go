package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

type module struct {
	path, name string
	library    bool
	plan       *platform.Plan // under which it is selected and reads `config`
	files      []*file
	scope      map[string]*entity
	funcs      []*funcDecl
	excluded   map[string][]ast.Decl // declarations that @target or @when left out
	imports    map[string]string     // the import paths that lead to a module of another path
	tests      *suite
	errors     errorRendering // of the test harness
}

type file struct {
	module *module
	syntax *ast.File
	isTest bool
	scope  map[string]*entity // imports, and names private to the file
}

type entityKind uint8

const (
	brokenEntity entityKind = iota // its declaration has been rejected
	moduleEntity
	typeEntity
	functionEntity
	staticEntity
	propertyEntity
	fieldEntity
	variantEntity  // or an enum's member
	hardwareEntity // a region, a resource or an endpoint
	bindingEntity
	predicateEntity
)

// entity is what a name stands for in a module, a file or a type.
type entity struct {
	kind  entityKind
	name  string
	span  source.Span
	file  *file
	owner *typeDecl

	module         *module
	typeDecl       *typeDecl
	funcs          []*funcDecl
	static         *staticDecl
	getter, setter *funcDecl
	index          int // of a field or a variant
	description    *description
	binding        *binding
	predicate      *predicate
}

// env is the context in which a piece of source is resolved.
type env struct {
	*Checker
	file      *file
	owner     *typeDecl
	params    []*typeParam
	arguments []*types.Type // for params; those past the last but one belong to a pack
	report    *diag.List
	enclosing *body // whose constant locals an array length may name
}

func (c *Checker) fileEnv(f *file) *env { return &env{Checker: c, file: f, report: c.Diagnostics} }

func (e *env) inLibrary() bool { return e.file.module.library }

// isOpaque reports whether some type parameter stands for no particular type.
func (e *env) isOpaque() bool { return anyOpaque(e.arguments) }

// self returns the type that the enclosing impl or declaration is about.
func (e *env) self() *types.Type {
	if e.owner.kind == types.Interface {
		return e.selfParam.typ
	}
	return e.typeInstance(e.owner, e.arguments[:len(e.owner.params)])
}

// typeArgument returns what the type parameter of that name stands for.
func (e *env) typeArgument(name string) (*types.Type, *typeParam) {
	for i, param := range e.params {
		if param.name.Text == name && name != "Self" {
			if param.pack {
				return param.typ, param
			}
			return e.arguments[i], param
		}
	}
	if name == "Self" && e.owner != nil {
		return e.self(), nil
	}
	return nil, nil
}

// lookupMember finds a name among the members of the enclosing types.
func (e *env) lookupMember(name string) *entity {
	for owner := e.owner; owner != nil; owner = owner.outer {
		if found := owner.members[name]; found != nil && (owner == e.owner || found.isStatic()) && !e.isTestOnly(found.file, owner) {
			return found
		}
	}
	return nil
}

// lookupModule finds a name in the file or its module.
func (e *env) lookupModule(name string) *entity {
	if found := e.file.scope[name]; found != nil {
		return found
	}
	if found := e.file.module.scope[name]; found != nil && !e.isTestOnly(found.file, nil) {
		return found
	}
	return nil
}

// lookupGlobal finds a name in the file, its module or the core.
func (e *env) lookupGlobal(name string) *entity {
	if found := e.lookupModule(name); found != nil {
		return found
	}
	if name[0] == '_' && !e.inLibrary() {
		return nil
	}
	return e.core.scope[name]
}

// isLocalOrMember reports whether a local of any enclosing body, or a member of an enclosing type, has a name.
func (e *env) isLocalOrMember(name string) bool {
	for b := e.enclosing; b != nil; b = b.outer {
		if b.variables[name] != nil {
			return true
		}
	}
	return e.lookupMember(name) != nil
}

func (n *entity) isStatic() bool {
	switch n.kind {
	case functionEntity:
		return slices.ContainsFunc(n.funcs, func(decl *funcDecl) bool { return !decl.hasReceiver() })
	case propertyEntity:
		return !n.accessor().hasReceiver()
	case staticEntity:
		return !n.static.perInstance
	default:
		return n.kind != fieldEntity
	}
}

func (n *entity) accessor() *funcDecl {
	if n.getter != nil {
		return n.getter
	}
	return n.setter
}

func (c *Checker) coreEntity(name string) *entity {
	found := c.core.scope[name]
	if found == nil {
		panic("the core library does not declare " + name)
	}
	return found
}

func (c *Checker) coreType(name string, arguments ...*types.Type) *types.Type {
	return c.typeInstance(c.coreEntity(name).typeDecl, arguments)
}

func (c *Checker) isCore(t *types.Type, name string) bool {
	return t != nil && t.Origin != nil && t.Origin.Module == "core" && t.Origin.Name == name
}

func (c *Checker) isResult(t *types.Type) bool { return c.isCore(t, "Result") }
func (c *Checker) isOption(t *types.Type) bool { return c.isCore(t, "Option") }
func (c *Checker) isPack(t *types.Type) bool   { return c.isCore(t, "_Pack") }

// canSee applies the rule of leading underscores.
func (e *env) canSee(found *entity) bool {
	if !strings.HasPrefix(found.name, "_") || e.inLibrary() && found.file.module.library {
		return true
	}
	if !strings.HasPrefix(found.name, "__") {
		return found.file.module == e.file.module
	}
	if found.owner == nil {
		return found.file == e.file
	}
	for owner := e.owner; owner != nil; owner = owner.outer {
		if owner == found.owner {
			return true
		}
	}
	return false
}

func (e *env) requireVisible(found *entity, span source.Span) {
	if int(span.End-span.Start) == len(found.name) {
		e.refer(found, span)
	}
	if e.isTestOnly(found.file, found.owner) {
		e.reportTestOnly(found, span)
	} else if !e.canSee(found) {
		e.errorf(diag.HiddenName, span, "`%s` is not visible here", found.name).
			NoteAt(found.span, "its leading underscores make it private")
	}
}

// moduleMember finds a name that is written after a module's qualifier.
func (e *env) moduleMember(m *module, name ast.Name) *entity {
	if e.meetsProbe(name.Span) {
		e.offerModule(m)
	}
	if m == e.harness() {
		return e.testingMember(name)
	}
	if e.refuseSectionType(m, name) {
		return nil
	}
	found := m.scope[name.Text]
	for _, f := range m.files {
		if private := f.scope[name.Text]; found == nil && private != nil && private.kind != moduleEntity {
			found = private
		}
	}
	if what := missingLibraryFeature(m.path, name.Text); found == nil && m.library && what != "" {
		e.notImplemented(name.Span, what)
		return nil
	}
	if found == nil {
		d := e.errorf(diag.UnknownMember, name.Span, "module `%s` has no `%s`", m.name, name.Text)
		suggest(d, name.Text, publicNames(m.scope))
		e.noteExcluded(d, m, name.Text)
		return nil
	}
	e.requireVisible(found, name.Span)
	return found
}

func sortedNames[T any](scope map[string]T) []string { return slices.Sorted(maps.Keys(scope)) }

func publicNames(scope map[string]*entity) []string {
	return slices.DeleteFunc(sortedNames(scope), func(name string) bool { return name[0] == '_' })
}
