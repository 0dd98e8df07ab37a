package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// driverFunctions are those of a project's console driver, each with the function of the core whose place it takes.
var driverFunctions = []struct {
	name, replaces, signature string
	isInput                   bool // it may be left out
}{
	{"Write", "_SendBytes", "fn Write(data: ref byte[]) void", false},
	{"Read", "_Receive", "fn Read(buffer: ref mut byte[]) uint", true},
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
			bound := *found
			bound.file = c.coreEntity(wanted.replaces).file // so that the core sees it
			c.core.scope[wanted.replaces] = &bound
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
		at := slices.IndexFunc(found.funcs, func(decl *funcDecl) bool {
			return c.isDriverFunction(decl, c.Types.Slice(c.Types.Byte, wanted.isInput), result)
		})
		if at < 0 {
			c.Diagnostics.Platformf(diag.InvalidConfiguration, found.span, "this module drives the console, so `%s` must be a `%s`", wanted.name, wanted.signature)
			continue
		}
		funcs = append(funcs, found.funcs[at])
	}
	return funcs
}

func (c *Checker) isDriverFunction(decl *funcDecl, parameter, result *types.Type) bool {
	signature := c.signatureOf(decl)
	return len(decl.params) == 0 && !decl.unsafe && decl.extern == nil && signature.Result == result &&
		len(signature.Parameters) == 1 && signature.Parameters[0].Type == parameter
}
