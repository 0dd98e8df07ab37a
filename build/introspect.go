package build

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/internal/descriptor"
	"github.com/secc-lang/secc/internal/lower"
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

// Descriptors describe a checked program: its modules, types, callables, closures, debug records
// and profile sites. Its JSON form is that of `secc analyze --json`.
type Descriptors = descriptor.Program

// Analyze is Check that also describes the program. The descriptors are nil if it has errors.
func Analyze(options Options) (described *Descriptors, result *Result, err error) {
	result, err = runOne(options, func(options Options) (*Result, error) {
		return runWithoutCode(options, func(s *session) error {
			modules, _, err := s.parse((*loader).openEntry, forChecking, false)
			if err != nil {
				return err
			}
			program, err := s.check(modules, lower.New(s.plan, &s.files), forChecking, nil)
			if err != nil {
				return err
			}
			return s.stage("describe", func() error {
				described = descriptor.Describe(descriptor.Input{
					Platform: s.plan.Name(), WordBytes: s.plan.Machine().WordBytes, Modules: s.describeModules(),
					Files: &s.files, Program: program, IsUsers: isUsersFile,
				})
				return nil
			})
		})
	})
	return described, result, err
}

func (s *session) describeModules() (described []descriptor.Module) {
	for _, m := range s.loaded {
		own := descriptor.Module{Path: cmp.Or(m.Path, entryName), Library: m.Library, Files: []string{}, Imports: []string{}}
		for _, file := range m.sources {
			own.Files = append(own.Files, file.Name)
		}
		for _, imported := range m.imports {
			own.Imports = append(own.Imports, imported.to.Path)
		}
		slices.Sort(own.Imports)
		own.Imports = slices.Compact(own.Imports)
		described = append(described, own)
	}
	return described
}
