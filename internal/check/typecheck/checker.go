// Package typecheck resolves names and types, and turns function bodies into typed trees.
//
// Declarations are resolved on first use, so their order never matters. A generic body is checked
// once with its type parameters opaque, for its errors, and again for each instance, for its tree.
// Library code is checked only where it is reached.
package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// Module is the parsed files of one module.
type Module struct {
	Path    string // its identity, which is mostly its import path; "" for `module main` and the root
	Library bool
	Files   []*ast.File
	Imports map[string]string // the Path of each imported module whose Path is not what the import says
	Tests   []*ast.Test       // of the entry module: if there are any, the program runs them in place of `main`
	Plan    *platform.Plan    // under which it is selected and reads `config`; nil for that of the build

	// Fingerprint covers all that the check of the module depends on. It is zero if that is not to be kept.
	Fingerprint memo.Key
	Recalled    bool // the cache has a record under RecordKey
}

// Register describes a register that inline assembly can name.
type Register struct {
	Bits     int // 0 for a float register that takes either float type
	Float    bool
	Physical int // equal for the names of one register
}

// Assembler validates inline assembly for the target.
type Assembler interface {
	Register(name string) (Register, bool)
	Check(*typed.Assembly) error
}

// Config is what a Checker works on.
type Config struct {
	Plan        *platform.Plan
	Files       *source.FileSet
	Modules     []*Module // dependencies first, the entry module last
	Assembler   Assembler
	Diagnostics *diag.List
	Executable  bool
	Memory      *Memory // nil unless an editor repeats the check
	IsIndexed   bool    // an editor is going to ask about names
	// Evaluate computes the first value of a static.
	Evaluate func(*typed.Static) (*typed.Value, *mir.EvaluationError)
	// Abandon ends the check, once it has reported that the program exceeds a limit.
	Abandon func()
}

// Checker holds the state of one program.
type Checker struct {
	Config
	Types      *types.Universe
	units      unitTable
	interrupts interrupts
	hardware   hardwareState
	spent      spending

	modules     map[string]*module
	core, entry *module
	userTypes   []*typeDecl
	userFuncs   []*funcDecl
	userStatics []*staticDecl
	exports     []*funcDecl
	helpers     map[string]*funcDecl
	main        *funcDecl
	linked      map[string][]*funcDecl // externs and exports, by symbol

	declarations  map[*types.Origin]*typeDecl
	builtinImpls  map[string]*typeDecl
	parameters    map[*types.Type]*typeParam
	selfParam     *typeParam // `Self` in an interface
	named         map[*types.Type]*namedType
	interfaces    map[*types.Type]*interfaceType
	tables        map[[2]*types.Type]*typed.Table
	firstWritten  map[*types.Type]source.Span // the type arguments of each instance of a program's generic type
	tablesOf      map[*types.Type][]*typed.Table
	zeroDefaults  map[*types.Type]bool
	containment   map[*types.Type]progress
	payloadOwners map[*types.Type]*typeDecl // the union of each struct-like variant

	instances    map[*typed.Func]*instance
	statics      map[*typed.Static]*static
	literalTexts map[string]*static
	lambdas      map[*types.Type]*typed.Func // by closure type
	pending      []*instance
	valued       []*typed.Func // the declared functions that are used as values
	checked      []*typed.Func
	deferred     []*static // statics whose value nobody has needed yet
	staticLoans  map[*typed.Static][]staticLoan
	enums        map[*types.Type]*enumDefinition // those whose members are being worked out
	defining     map[*types.Type]bool
	running      *static // the innermost constant being evaluated
	typesSeen    int     // how many types of the universe have been validated

	pinned           map[ast.Node]*funcDecl // the overload that a generic body chose while opaque
	borrowsParameter map[source.Span]bool   // the `ref x` whose x had an opaque type
	reassigned       map[*ast.Binding]bool  // lambda bindings that must have the written form
	overwritten      map[source.Span]bool   // parameters that a loop changes after a null test
	literals         map[*ast.Binary]literal

	fingerprints    map[*module]memo.Key
	catalogues      *catalogues
	declaredOrigins int // the origins up to this one come from declarations

	recollection recollection
	names        *nameIndex // nil unless IsIndexed
}

// New collects the declarations of all modules.
func New(config Config) *Checker {
	c := &Checker{
		Config:           config,
		Types:            types.NewUniverse(config.Plan.Machine().WordBytes),
		modules:          map[string]*module{},
		linked:           map[string][]*funcDecl{},
		overwritten:      map[source.Span]bool{},
		staticLoans:      map[*typed.Static][]staticLoan{},
		defining:         map[*types.Type]bool{},
		enums:            map[*types.Type]*enumDefinition{},
		helpers:          map[string]*funcDecl{},
		declarations:     map[*types.Origin]*typeDecl{},
		builtinImpls:     map[string]*typeDecl{},
		parameters:       map[*types.Type]*typeParam{},
		named:            map[*types.Type]*namedType{},
		interfaces:       map[*types.Type]*interfaceType{},
		tables:           map[[2]*types.Type]*typed.Table{},
		firstWritten:     map[*types.Type]source.Span{},
		tablesOf:         map[*types.Type][]*typed.Table{},
		zeroDefaults:     map[*types.Type]bool{},
		containment:      map[*types.Type]progress{},
		payloadOwners:    map[*types.Type]*typeDecl{},
		instances:        map[*typed.Func]*instance{},
		statics:          map[*typed.Static]*static{},
		literalTexts:     map[string]*static{},
		lambdas:          map[*types.Type]*typed.Func{},
		pinned:           map[ast.Node]*funcDecl{},
		borrowsParameter: map[source.Span]bool{},
		reassigned:       map[*ast.Binding]bool{},
		literals:         map[*ast.Binary]literal{},
	}
	if config.IsIndexed {
		c.names = &nameIndex{uses: map[useKey]*use{}, captured: map[*variable]*variable{}}
	}
	c.selfParam = c.newTypeParam(ast.Generic{Name: ast.Name{Text: "Self"}}, nil)
	c.units = newUnitTable()
	c.prepareHardware()
	c.collect()
	c.markHardwareInstance()
	c.markCollections()
	c.markPrimitives()
	c.declaredOrigins = c.Types.Origins()
	return c
}

// CheckUserCode checks every declaration of the user's modules and all that they demand.
// It returns the user's function instances.
func (c *Checker) CheckUserCode() []*typed.Func {
	c.checkEntryPoint()
	for _, decl := range c.exports {
		if decl.file.module.library {
			c.linked[decl.linkName()] = []*funcDecl{decl}
		}
	}
	c.checkUnits()
	for _, decl := range c.userTypes {
		c.checkTypeDecl(decl)
	}
	c.checkHardware()
	for _, decl := range c.userStatics {
		c.checkStaticDecl(decl)
	}
	for _, decl := range c.userFuncs {
		c.checkFuncDecl(decl)
	}
	for _, decl := range c.userTypes {
		c.checkConformances(decl)
	}
	c.Handlers()
	errors := c.Diagnostics.ErrorCount()
	c.drain()
	c.recollection.drainErrors = c.Diagnostics.ErrorCount() - errors
	c.checkReceivers()
	c.settleInterrupts()
	return c.checked
}

// CheckLibrary checks every library function that is not generic, and returns them.
// A build never needs this; the library's own test does.
func (c *Checker) CheckLibrary() []*typed.Func {
	var funcs []*typed.Func
	for _, input := range c.Modules {
		for _, decl := range c.modules[input.Path].funcs {
			if input.Library && len(decl.params) == 0 {
				funcs = append(funcs, c.instantiate(decl, nil, nil, source.Span{}).Func)
			}
		}
	}
	c.drain()
	return funcs
}

// drain checks what has been demanded, until that demands nothing more.
func (c *Checker) drain() {
	for len(c.pending) > 0 || len(c.deferred) > 0 || c.typesSeen < len(c.Types.All()) {
		switch {
		case len(c.pending) > 0:
			next := c.pending[0]
			c.pending = c.pending[1:]
			c.finish(next)
		case len(c.deferred) > 0:
			next := c.deferred[0]
			c.deferred = c.deferred[1:]
			c.evaluate(next)
		default:
			c.typesSeen++
			c.checkTypeInstance(c.Types.All()[c.typesSeen-1])
		}
	}
}

// Exports returns the functions that other objects can call.
func (c *Checker) Exports() []*typed.Func {
	var funcs []*typed.Func
	for _, decl := range c.exports {
		if len(decl.params) == 0 && (c.Executable || !decl.file.module.library) {
			funcs = append(funcs, c.instantiate(decl, nil, nil, source.Span{}).Func)
		}
	}
	return funcs
}

// Complete gives a function its typed body. It reports false if the body is still being
// checked, which happens when a constant in it needs the function itself.
func (c *Checker) Complete(fn *typed.Func) bool {
	inst := c.instances[fn]
	if inst == nil {
		return true
	}
	if c.Memory != nil && c.running != nil && inst.decl != nil {
		c.mementoOf(inst.decl).isGlobal = true
	}
	if c.finish(inst); inst.state >= typeChecked {
		return true
	}
	if s := c.running; s != nil && !s.failed {
		s.env.errorf(diag.NotConstant, s.Span, "this constant needs `%s`, whose body needs this constant", fn.Name)
		s.failed = true
	}
	return false
}

// UnusedGenerics returns the opaque bodies of the user's generic functions that have no instance.
// What the flow analyses find in them would hold for every instance.
func (c *Checker) UnusedGenerics() []*typed.Func {
	var funcs []*typed.Func
	for _, decl := range c.userFuncs {
		used := len(decl.params) == 0 || decl.hasPack()
		for _, inst := range decl.instances {
			used = used || !inst.opaque && inst.Body != nil
		}
		if inst := c.canonical(decl); !used && inst.Body != nil {
			inst.Instance = ""
			funcs = append(append(funcs, inst.lambdas...), inst.Func)
		}
	}
	return funcs
}

// Initializer implements a part of mir.Provider.
func (c *Checker) Initializer(variable *typed.Static) (*typed.Func, bool) {
	s := c.statics[variable]
	c.checkInitializer(s)
	return s.initializer, !s.failed && s.state != inProgress
}

// Destructor implements a part of mir.Provider.
func (c *Checker) Destructor(t *types.Type) *typed.Func {
	decl := c.declOf(t).free
	return c.instantiate(decl, t.Arguments, nil, decl.name.Span).Func
}

// Core implements a part of mir.Provider.
func (c *Checker) Core(name string) *typed.Func {
	return c.instantiate(c.coreEntity(name).funcs[0], nil, nil, source.Span{}).Func
}

// Helper implements a part of mir.Provider.
func (c *Checker) Helper(name string) *typed.Func {
	if decl := c.helpers[name]; decl != nil {
		return c.instantiate(decl, nil, nil, source.Span{}).Func
	}
	return nil
}

// Statics implements a part of mir.Provider.
func (c *Checker) Statics() (statics []*typed.Static) {
	for _, decl := range c.userStatics {
		if !decl.perInstance && (decl.owner == nil || len(decl.owner.opaqueArguments()) == 0) {
			statics = append(statics, c.staticOf(decl, nil).Static)
		}
	}
	return statics
}

// Valued returns the declared functions that are used as values.
func (c *Checker) Valued() []*typed.Func { return c.valued }

// Tables implements a part of mir.Provider.
func (c *Checker) Tables(iface *types.Type) []*typed.Table { return c.tablesOf[iface] }

func (c *Checker) checkEntryPoint() {
	if len(c.entry.files) == 0 {
		return
	}
	header := c.entry.files[0].syntax.Module
	needsMain := c.Executable && len(c.Modules[len(c.Modules)-1].Tests) == 0
	if header.Text != "main" {
		if needsMain {
			c.Diagnostics.Errorf(diag.InvalidEntryPoint, header.Span, "`%s` is not an entry module", header.Text).
				Helpf("a program starts with `module main`")
		}
		return
	}
	found := c.entry.scope["main"]
	switch {
	case found == nil && needsMain:
		c.Diagnostics.Errorf(diag.InvalidEntryPoint, header.Span, "the program has no `main` function").
			Helpf("add `fn main() int { return 0 }`")
	case found == nil || found.kind == brokenEntity:
	case found.kind != functionEntity:
		c.Diagnostics.Errorf(diag.InvalidEntryPoint, found.span, "`main` must be a function")
	default:
		c.checkMain(found.funcs)
	}
}

func (c *Checker) checkMain(overloads []*funcDecl) {
	for _, decl := range overloads[1:] {
		c.Diagnostics.Errorf(diag.InvalidEntryPoint, decl.name.Span, "`main` cannot be overloaded")
	}
	decl := overloads[0]
	signature := c.signatureOf(decl)
	result := signature.Result
	if len(decl.params) > 0 || len(signature.Parameters) > 0 || decl.unsafe || decl.body == nil ||
		result != c.Types.Int && result != c.Types.Void && result != c.Types.Invalid {
		c.Diagnostics.Errorf(diag.InvalidEntryPoint, decl.name.Span, "`main` must be `fn main() int` or `fn main() void`")
		return
	}
	c.main = decl
}
