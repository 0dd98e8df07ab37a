package build

import (
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/instrument"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

func (s *session) isInstrumented() bool { return s.plan.Profile().Instrument != platform.CountNothing }

// instrument adds the counters that the plan asks for to a program.
func (s *session) instrument(module *ssa.Module) error {
	if !s.isInstrumented() {
		return nil
	}
	return s.stage("instrument", func() error {
		if instrument.Apply(module, s.plan.Profile().Instrument, isUsersFile); s.options.Verify {
			return ssa.Verify(module)
		}
		return nil
	})
}

func isUsersFile(name string) bool { return !inspect.InLibrary(name) }
