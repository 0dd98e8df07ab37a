// Package backend gathers all that one architecture supplies.
package backend

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
)

// Backend is an architecture, as one plan configures it. Nothing changes it, so workers share it.
type Backend struct {
	Legal    legalize.Rules
	Target   mach.Target
	Selector isel.Selector
	Peephole peephole.Rules
	Emission emit.Description
}
