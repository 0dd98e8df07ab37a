package typecheck

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

func (e *env) errorf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	return e.report.Errorf(id, span, format, args...)
}

func (e *env) warningf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	if e.inLibrary() {
		return &diag.Diagnostic{}
	}
	return e.report.Warningf(id, span, format, args...)
}

func (e *env) notImplemented(span source.Span, what string) {
	e.errorf(diag.NotImplemented, span, "%s not implemented yet", what)
}

func (e *env) inLibrary() bool { return e.file.module.library }

// silent returns a copy of the environment whose diagnostics go nowhere.
func (e *env) silent() *env {
	quiet := *e
	quiet.report = &diag.List{}
	return &quiet
}

// isOpaque reports whether some type parameter stands for no particular type.
func (e *env) isOpaque() bool { return slices.ContainsFunc(e.arguments, mentionsParameter) }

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

func (e *env) reportUnknown(name *ast.Name, locals iter.Seq[string]) {
	if e.meetsProbe(name.Span) {
		e.offerScope()
	}
	if found := e.file.module.scope[name.Text]; found != nil && e.isTestOnly(found.file, nil) {
		e.reportTestOnly(found, name.Span)
		return
	}
	if name.Text == "testing" {
		e.errorf(diag.MisplacedTesting, name.Span, "`testing` exists only in files whose names end in `_test.sec`")
		return
	}
	if what := missingFeature(name.Text); what != "" {
		if name.Text != interruptEnum || e.requireCapability(platform.Interrupts, name.Span, "`"+name.Text+"`") {
			e.notImplemented(name.Span, what)
		}
		return
	}
	if name.Text == configName {
		e.errorf(diag.WrongKindOfName, name.Span, "`config` is not a value; read a parameter as `config.NAME`")
		return
	}
	for _, f := range e.file.module.files {
		if private := f.scope[name.Text]; private != nil && private.kind != moduleEntity {
			e.requireVisible(private, name.Span)
			return
		}
	}
	d := e.errorf(diag.UnknownName, name.Span, "`%s` is not declared", name.Text)
	e.noteExcluded(d, e.file.module, name.Text)
	if path := libraryPath(name.Text); path != "" {
		d.Helpf("add `import %q`", path)
		return
	}
	if e.spent.suggestions++; e.spent.suggestions > mostSuggestions {
		return
	}
	names := slices.Concat(sortedNames(e.file.scope), sortedNames(e.file.module.scope), publicNames(e.core.scope))
	if locals != nil {
		names = slices.AppendSeq(names, locals)
	}
	if e.owner != nil {
		names = append(names, sortedNames(e.owner.members)...)
	}
	suggest(d, name.Text, append(names, strings.Fields(languageNames)...))
}

// languageNames are the common names that no declaration introduces.
const languageNames = "Some None Ok Err len fill bool byte char rune string void error int int8 int16 int32 int64 " +
	"uint uint8 uint16 uint32 uint64 float float32 float64 true false"

func (e *env) noteExcluded(d *diag.Diagnostic, m *module, name string) {
	for _, decl := range m.excluded[name] {
		d.NoteAt(attributesOf(decl)[0].Span, "`%s` exists only under this condition", name)
	}
}

func libraryPath(qualifier string) string {
	switch qualifier {
	case "fmt", "io", "math", "collections", "str", "random":
		return qualifier
	case "stdio":
		return "io/stdio"
	case "clock":
		return "temporal/clock"
	case "env", "process":
		return "os/" + qualifier
	}
	return ""
}

// missingFeature names the part of Sec that a core name belongs to, if secc lacks it.
func missingFeature(name string) string {
	switch name {
	case "any", "vector", "matrix", "tensor", "tensor_view":
		return "the type `" + name + "` is"
	case "FormatSink", "FormatSpec", "FormatComposite", "ByteStringFormat", "Interrupt", "MappedHardwareRegion", "Process", "Command", "SenderID":
		return "`" + name + "` is"
	}
	return ""
}

func suggest(d *diag.Diagnostic, name string, candidates []string) {
	near, ok := diag.Suggest(name, candidates)
	if !ok {
		return
	}
	if d.Helpf("did you mean `%s`?", near); int(d.Span.End-d.Span.Start) == len(name) {
		d.Replace(diag.Suggestion, near)
	}
}

func sortedNames[T any](scope map[string]T) []string { return slices.Sorted(maps.Keys(scope)) }

func publicNames(scope map[string]*entity) []string {
	return slices.DeleteFunc(sortedNames(scope), func(name string) bool { return name[0] == '_' })
}

func isReserved(name string) bool {
	switch name {
	case "any", "bool", "byte", "char", "rune", "string", "void", "int", "int8", "int16", "int32", "int64", "int128",
		"int256", "uint", "uint8", "uint16", "uint32", "uint64", "uint128", "uint256", "float", "float32", "float64",
		"decimal", "decimal128", "date", "time", "datetime", "duration", "bit", "register", "list", "map", "vector",
		"matrix", "tensor", "tensor_view", "task", "thread", "process", "even", "odd", "finite", "unique", "notEmpty",
		"multipleOf", "minLen", "maxLen", "exactLen", "minByteLen", "maxByteLen", "exactByteLen", "regex":
		return true
	}
	return false
}

// checkSpelling rejects the names that no declaration, or no declaration but a member, may have.
func (e *env) checkSpelling(name ast.Name, member bool) {
	if e.inLibrary() {
		return
	}
	switch {
	case !member && isProtected(name.Text):
		e.errorf(diag.InvalidName, name.Span, "`%s` belongs to the core and cannot be declared again", name.Text)
	case member && (name.Text == "Ptr" || name.Text == "SizeOf"):
		e.errorf(diag.InvalidName, name.Span, "every type already has a member `%s`", name.Text)
	case isReserved(name.Text):
		e.errorf(diag.InvalidName, name.Span, "`%s` is a reserved name", name.Text)
	}
}

// isProtected reports whether a core name is one that a program cannot hide.
func isProtected(name string) bool {
	switch name {
	case "Option", "Result", "Some", "None", "Ok", "Err", "RawPtr":
		return true
	}
	return false
}

func (e *env) checkTypeSpelling(name ast.Name) {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(name.Text, "_"))
	if !unicode.IsUpper(first) && !isReserved(name.Text) {
		e.errorf(diag.InvalidName, name.Span, "the name of a type must start with a capital letter: `%s`", name.Text)
	}
}

// checkShadowing rejects a name that would hide a type parameter or a declaration of the module.
func (e *env) checkShadowing(name ast.Name) {
	if e.inLibrary() {
		return
	}
	var hidden source.Span
	if found := e.lookupModule(name.Text); found != nil {
		hidden = found.span
	} else if _, param := e.typeArgument(name.Text); param != nil && param.name.Span != name.Span {
		hidden = param.name.Span
	}
	if hidden.IsValid() {
		e.reportShadowing(name, hidden)
	}
}

func (e *env) reportShadowing(name ast.Name, hidden source.Span) {
	e.errorf(diag.ShadowedName, name.Span, "`%s` is already declared, and cannot be hidden", name.Text).
		NoteAt(hidden, "`%s` is declared here", name.Text).Helpf("choose another name")
}

func (e *env) reportDuplicate(name ast.Name, earlier source.Span) {
	later := name.Span
	if earlier.Start > later.Start && e.Files.File(earlier.Start) == e.Files.File(later.Start) {
		earlier, later = later, earlier
	}
	e.errorf(diag.DuplicateName, later, "`%s` is declared twice", name.Text).NoteAt(earlier, "the first declaration is here")
}
