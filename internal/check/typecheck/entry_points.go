package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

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

// EntryPoints returns the user's functions at which execution starts: `main` or the tests, the
// panic handler, the console driver and the exports.
func (c *Checker) EntryPoints() []*typed.Func {
	entries := []*funcDecl{c.main}
	if tests := c.selectedTests(); len(tests) > 0 {
		entries = nil
		for _, test := range tests {
			entries = append(entries, c.entry.suite().funcs[test])
		}
	}
	var funcs []*typed.Func
	for _, decl := range slices.Concat(entries, []*funcDecl{c.panicHandler()}, c.consoleDriver(), c.exports) {
		if decl != nil && len(decl.params) == 0 && !decl.file.module.library {
			funcs = append(funcs, c.canonical(decl).Func)
		}
	}
	return funcs
}

// The core calls two things that a project may supply: a panic handler and a console driver.

// replaceInCore makes the core use a declaration of the project's in place of one of its own.
func (c *Checker) replaceInCore(name string, found *entity) {
	replacement := *found
	replacement.file = c.coreEntity(name).file // so that the core sees it, however private it is
	c.core.scope[name] = &replacement
}

// hookIn returns the overload that is a plain function from one type to another, or nil.
func (c *Checker) hookIn(found *entity, parameter, result *types.Type) *funcDecl {
	for _, decl := range found.funcs {
		signature := c.signatureOf(decl)
		isPlain := len(decl.params) == 0 && !decl.unsafe && decl.extern == nil
		if isPlain && signature.Result == result && len(signature.Parameters) == 1 && signature.Parameters[0].Type == parameter {
			return decl
		}
	}
	return nil
}

// panicHandlerName is the function of the core that the program's handler takes the place of.
const panicHandlerName = "_PanicHandler"

// bindPanicHandler makes the core call the function that the plan names. A module that is checked
// or tested apart from the program may lack it.
func (c *Checker) bindPanicHandler() {
	wanted := c.Plan.Panic()
	if wanted.Strategy != platform.CallHandler {
		return
	}
	isProgram := c.entry.name == "main" && len(c.entry.files) > 0
	m := c.modules[wanted.Module]
	if wanted.Module == "main" && isProgram {
		m = c.entry
	}
	switch {
	case m == nil && !isProgram:
	case m == nil || m.library:
		c.Diagnostics.Platformf(diag.UnknownPlatformName, source.Span{}, "`panic_handler` names the module `%s`, which the project does not have", wanted.Module)
	case m.scope[wanted.Function] == nil:
		d := c.Diagnostics.Platformf(diag.UnknownPlatformName, source.Span{}, "`panic_handler` names `%s`, which the module `%s` does not declare", wanted.Function, wanted.Module)
		suggest(d, wanted.Function, sortedNames(m.scope))
	default:
		c.replaceInCore(panicHandlerName, m.scope[wanted.Function])
	}
}

// panicHandler returns the program's handler, if it has one of the right type.
func (c *Checker) panicHandler() *funcDecl {
	found := c.core.scope[panicHandlerName]
	if found == nil || found.name == panicHandlerName && found.funcs != nil && found.funcs[0].file.module.library || found.kind == brokenEntity {
		return nil
	}
	if decl := c.hookIn(found, c.Types.Reference(c.coreType("PanicInfo"), forReading), c.Types.Never); decl != nil {
		return decl
	}
	c.Diagnostics.Platformf(diag.InvalidConfiguration, found.span, "`%s` is the `panic_handler`, so it must be a `fn(info: ref PanicInfo) never`", found.name)
	return nil
}

// driverFunctions are those of a project's console driver, each with the function of the core whose place it takes.
var driverFunctions = []struct {
	name, replaces, signature string
	isInput                   bool // it may be left out
}{
	{name: "Write", replaces: "_SendBytes", signature: "fn Write(data: ref byte[]) void"},
	{name: "Read", replaces: "_Receive", signature: "fn Read(buffer: ref mut byte[]) uint", isInput: true},
}

// bindConsoleDriver makes the core call the module that the device's `[console]` names.
func (c *Checker) bindConsoleDriver() {
	path := c.Plan.ConsoleDriver()
	if path == "" {
		return
	}
	m := c.modules[path]
	if m == nil || m.library {
		c.Diagnostics.Platformf(diag.UnknownPlatformName, source.Span{}, "the device's `[console]` names the module `%s`, which the project does not have", path)
		return
	}
	for _, wanted := range driverFunctions {
		if found := m.scope[wanted.name]; found != nil {
			c.replaceInCore(wanted.replaces, found)
		} else if !wanted.isInput {
			c.Diagnostics.Platformf(diag.InvalidConfiguration, source.Span{}, "the module `%s` drives the console, so it must declare `%s`", path, wanted.signature)
		}
	}
}

// consoleDriver returns the functions of the project's driver, and reports those of the wrong type.
func (c *Checker) consoleDriver() (funcs []*funcDecl) {
	m := c.modules[c.Plan.ConsoleDriver()]
	if c.Plan.ConsoleDriver() == "" || m == nil || m.library {
		return nil
	}
	for _, wanted := range driverFunctions {
		found, result := m.scope[wanted.name], c.Types.Void
		if found == nil || found.kind == brokenEntity {
			continue
		}
		if wanted.isInput {
			result = c.Types.Uint
		}
		decl := c.hookIn(found, c.Types.Slice(c.Types.Byte, wanted.isInput), result)
		if decl == nil {
			c.Diagnostics.Platformf(diag.InvalidConfiguration, found.span, "this module drives the console, so `%s` must be a `%s`", wanted.name, wanted.signature)
			continue
		}
		funcs = append(funcs, decl)
	}
	return funcs
}
