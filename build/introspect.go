package build

import (
	"github.com/secc-lang/secc/platform"
)

// Capabilities says what each back end makes and lacks, from the table that the compiler consults.
func Capabilities() []platform.BackendTraits { return platform.Backends() }

// Standards names what the output of each back end conforms to.
func Standards() map[platform.Backend]string {
	standards := map[platform.Backend]string{}
	for _, traits := range platform.Backends() {
		standards[traits.Name] = traits.Standard
	}
	return standards
}

// OptimizationOrder returns the names of the three back-end passes, in the order in which they always run.
func OptimizationOrder() []string { return platform.AllBackendPasses.Names() }

// OptimizationPlan returns the back-end passes that a plan selects, in the order in which they run.
func OptimizationPlan(plan *platform.Plan) []string { return plan.Profile().BackendPasses.Names() }

// Language says which Sec this compiler implements.
type Language struct {
	Name     string   `json:"name"`
	Version  string   `json:"version"`
	Features []string `json:"features"`
}

// LanguageProfile returns the version of the language, and its features that are implemented.
func LanguageProfile() Language {
	return Language{Name: "Sec", Version: "0.1", Features: []string{
		"checked-arithmetic", "wide-integers", "decimals", "units", "contracts", "structs", "enums", "unions", "match", "errors", "defer",
		"ownership", "borrowing", "destructors", "arenas", "generics", "interfaces", "closures", "variadics", "collections", "strings",
		"effects", "compile-time-evaluation", "modules", "tests", "tasks", "threads", "channels", "mutexes", "atomics",
		"registers", "interrupts", "device-access", "inline-assembly", "extern-c",
	}}
}

// Targets lists what a build can name: the built-in definitions, and those of the project that a
// folder lies in. It leaves the project out if the diagnostics have errors.
func Targets(folder string) (platform.Catalogue, Diagnostics) {
	named, diagnostics := locate(folder)
	if named.project == nil || diagnostics.Failed() {
		return platform.List(nil), diagnostics
	}
	return platform.List(named.project.Platform), diagnostics
}
