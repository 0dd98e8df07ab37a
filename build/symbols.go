package build

import (
	"debug/elf"
	"slices"

	"github.com/secc-lang/secc/obj"
)

// Symbols of the run time.
const (
	stackSwitch    = "secc_switch" // defined by the start-up code, and called by any program that spawns
	threadEntry    = "secc_run_thread"
	overflowReport = "secc_report_overflow"
	growthCheck    = "core._MeetStackLimit"
)

func defines(objects []*obj.File, name string) bool {
	return slices.ContainsFunc(objects, func(object *obj.File) bool {
		return slices.ContainsFunc(object.Symbols, func(symbol obj.Symbol) bool {
			return symbol.Name == name && symbol.Section != obj.Undefined && symbol.Binding != elf.STB_LOCAL
		})
	})
}

// refersTo reports whether an object needs a symbol that it does not define.
func refersTo(objects []*obj.File, name string) bool {
	return slices.ContainsFunc(objects, func(object *obj.File) bool {
		return slices.ContainsFunc(object.Symbols, func(symbol obj.Symbol) bool { return symbol.Name == name && symbol.Section == obj.Undefined })
	})
}
