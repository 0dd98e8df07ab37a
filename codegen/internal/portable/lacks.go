package portable

import (
	"strings"

	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// facilityPrefix marks an undefined function that the library calls in place of a platform.Facility
// that it has no code for. The rest of the name is the facility, with `_` for a dot.
const facilityPrefix = "secc_lacks_"

// lack returns what an expression needs that the plan's back end does not have, or "".
func (p *Program) lack(e *Expression) string {
	if e.Op == ssa.OpAsm && p.Plan.Lacks(platform.InlineAssembly) {
		return "inline assembly"
	}
	if e.Op != ssa.OpCall && e.Op != ssa.OpSymbolAddress {
		return ""
	}
	definition := &p.Module.Symbols[e.Aux]
	if definition.Func != nil || definition.Data != nil {
		return ""
	}
	name, isFacility := strings.CutPrefix(definition.Name, facilityPrefix)
	switch facility := platform.Facility(strings.ReplaceAll(name, "_", ".")); {
	case isFacility && p.Plan.Lacks(facility):
		return "`" + string(facility) + "`"
	case p.Plan.Lacks(platform.ForeignCalls) && !p.backend.Supplies(definition.Name):
		return "the foreign symbol `" + definition.Name + "`"
	}
	return ""
}
