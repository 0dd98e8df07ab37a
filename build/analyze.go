package build

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/internal/descriptor"
	"github.com/secc-lang/secc/internal/lower"
)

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
