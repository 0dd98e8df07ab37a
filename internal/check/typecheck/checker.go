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
	onceDefined  []func() // the checks that wait until that is empty
	running      *static  // the innermost constant being evaluated
	typesSeen    int      // how many types of the universe have been validated

	pinned           map[ast.Node]*funcDecl // the overload that a generic body chose while opaque
	borrowsParameter map[source.Span]bool   // the `ref x` whose x had an opaque type
	reassigned       map[*ast.Binding]bool  // lambda bindings that must have the written form
	overwritten      map[source.Span]bool   // parameters whose null tests do not hold, as they change
	literals         map[*ast.Binary]literal

	fingerprints    map[*module]memo.Key
	catalogues      *catalogues
	declaredOrigins int // the origins up to this one come from declarations

	recollection recollection
	names        *nameIndex // nil unless IsIndexed
}

// progress is how far a piece of lazy work has come.
type progress uint8

const (
	notStarted progress = iota
	inProgress
	typeChecked
	finished
)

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
