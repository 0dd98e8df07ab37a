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
	Types *types.Universe

	declarationSet
	typeFacts
	work
	lessons

	units      unitTable
	interrupts interrupts
	hardware   hardwareState
	spent      spending

	fingerprints    map[*module]memo.Key
	catalogues      *catalogues
	declaredOrigins int // the origins up to this one come from declarations

	recollection recollection
	names        *nameIndex // nil unless IsIndexed
}

// declarationSet is what the modules declare.
type declarationSet struct {
	modules     map[string]*module
	core, entry *module
	userTypes   []*typeDecl
	userFuncs   []*funcDecl
	userStatics []*staticDecl
	exports     []*funcDecl
	helpers     map[string]*funcDecl // by the name in their `@helper`
	main        *funcDecl
	linked      map[string][]*funcDecl // externs and exports, by symbol

	declarations map[*types.Origin]*typeDecl
	builtinImpls map[string]*typeDecl // the library's members of built-in types
	parameters   map[*types.Type]*typeParam
	selfParam    *typeParam // `Self` in an interface
}

// typeFacts is what has been worked out about types, beyond their shapes.
type typeFacts struct {
	named         map[*types.Type]*namedType
	interfaces    map[*types.Type]*interfaceType
	tables        map[[2]*types.Type]*typed.Table // by type and interface
	tablesOf      map[*types.Type][]*typed.Table  // by interface
	firstWritten  map[*types.Type]source.Span     // the type arguments of each instance of a program's generic type
	zeroDefaults  map[*types.Type]bool
	containment   map[*types.Type]progress    // of the search for types that contain themselves
	payloadOwners map[*types.Type]*typeDecl   // the union of each struct-like variant
	lambdas       map[*types.Type]*typed.Func // by closure type
}

// work is what has been demanded, and how far it has come.
type work struct {
	instances    map[*typed.Func]*instance
	statics      map[*typed.Static]*static
	literalTexts map[string]*static
	staticLoans  map[*typed.Static][]staticLoan

	pending   []*instance   // still to be checked
	deferred  []*static     // statics whose value nobody has needed yet
	typesSeen int           // how many types of the universe have been validated
	checked   []*typed.Func // the user's, ready for the flow analyses

	defining    map[*types.Type]bool            // the types whose shapes are being worked out
	enums       map[*types.Type]*enumDefinition // the enums among them
	onceDefined []func()                        // the checks that wait until there are none
	running     *static                         // the innermost constant being evaluated
}

// lessons is what one pass over a body leaves for the next.
type lessons struct {
	pinned           map[ast.Node]*funcDecl  // the overload that a generic body chose while opaque
	borrowsParameter map[source.Span]bool    // the `ref x` whose x had an opaque type
	reassigned       map[*ast.Binding]bool   // lambda bindings that must have the written form
	overwritten      map[source.Span]bool    // parameters whose null tests do not hold, as they change
	literals         map[*ast.Binary]literal // of long chains
}

// revisions counts the lessons after which a body has to be checked again.
func (l *lessons) revisions() int { return len(l.reassigned) + len(l.overwritten) }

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
		Config: config,
		Types:  types.NewUniverse(config.Plan.Machine().WordBytes),
		units:  newUnitTable(),
		declarationSet: declarationSet{
			modules:      map[string]*module{},
			helpers:      map[string]*funcDecl{},
			linked:       map[string][]*funcDecl{},
			declarations: map[*types.Origin]*typeDecl{},
			builtinImpls: map[string]*typeDecl{},
			parameters:   map[*types.Type]*typeParam{},
		},
		typeFacts: typeFacts{
			named:         map[*types.Type]*namedType{},
			interfaces:    map[*types.Type]*interfaceType{},
			tables:        map[[2]*types.Type]*typed.Table{},
			tablesOf:      map[*types.Type][]*typed.Table{},
			firstWritten:  map[*types.Type]source.Span{},
			zeroDefaults:  map[*types.Type]bool{},
			containment:   map[*types.Type]progress{},
			payloadOwners: map[*types.Type]*typeDecl{},
			lambdas:       map[*types.Type]*typed.Func{},
		},
		work: work{
			instances:    map[*typed.Func]*instance{},
			statics:      map[*typed.Static]*static{},
			literalTexts: map[string]*static{},
			staticLoans:  map[*typed.Static][]staticLoan{},
			defining:     map[*types.Type]bool{},
			enums:        map[*types.Type]*enumDefinition{},
		},
		lessons: lessons{
			pinned:           map[ast.Node]*funcDecl{},
			borrowsParameter: map[source.Span]bool{},
			reassigned:       map[*ast.Binding]bool{},
			overwritten:      map[source.Span]bool{},
			literals:         map[*ast.Binary]literal{},
		},
	}
	if config.IsIndexed {
		c.names = &nameIndex{uses: map[useKey]*use{}, captured: map[*variable]*variable{}}
	}
	c.selfParam = c.newTypeParam(ast.Generic{Name: ast.Name{Text: "Self"}}, nil)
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
