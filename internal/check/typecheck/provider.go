package typecheck

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// What the later stages ask of a checked program. A function that they name is checked on demand.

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
	c.finish(inst)
	if inst.state >= typeChecked {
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

// Tables implements a part of mir.Provider.
func (c *Checker) Tables(iface *types.Type) []*typed.Table { return c.tablesOf[iface] }

// Needs returns the capability that a library function declares with `@needs`, or "".
func (c *Checker) Needs(fn *typed.Func) platform.Capability {
	if inst := c.instances[fn]; inst != nil && inst.decl != nil {
		return inst.decl.attributes.needs
	}
	return ""
}

// IsDeclared reports whether a function is an instance of a declaration.
func (c *Checker) IsDeclared(fn *typed.Func) bool {
	return c.instances[fn] != nil && c.instances[fn].decl != nil
}
