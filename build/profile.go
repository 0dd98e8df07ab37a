package build

import (
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/instrument"
	"github.com/secc-lang/secc/internal/profile"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Profile shows, as text, the counters at options.Path that an instrumented program has written.
// The result is never nil.
func Profile(options Options) (*Result, error) {
	return showProfile(options, func(p *profile.Profile) ([]byte, error) { return p.Text(), nil })
}

// ProfileForPprof is Profile in the format of `go tool pprof`.
func ProfileForPprof(options Options) (*Result, error) {
	return showProfile(options, (*profile.Profile).Pprof)
}

func showProfile(options Options, show func(*profile.Profile) ([]byte, error)) (*Result, error) {
	options.Emit = Map
	return begin(options, func(s *session) error {
		return s.stage("profile", func() (err error) {
			text, ok := s.read(options.Path)
			if !ok {
				return nil
			}
			counters, problem := profile.Read(text)
			if problem != nil {
				s.diagnostics.Errorf(diag.InvalidProfile, s.lineOf(options.Path, text, problem.Line), "%s", problem.Message).
					Helpf("a program that is built with `--instrument calls` or `--instrument heap` writes one as it exits")
				return nil
			}
			s.Output, err = show(counters)
			return err
		})
	})
}

func isUsersFile(name string) bool { return !strings.HasPrefix(name, libraryPrefix) }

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
