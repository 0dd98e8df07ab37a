package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/platform"
)

// lastBuild is what a build leaves so that the next can say what has changed. Nothing is decided by it.
type lastBuild struct {
	Plan       platform.Fingerprints
	Parameters string
	Sums       map[string]memo.Key // by module
}

func (s *session) noteForNextBuild() []byte {
	note := lastBuild{Plan: s.plan.Fingerprints(), Parameters: s.plan.ParametersFingerprint(), Sums: map[string]memo.Key{}}
	for m, sum := range s.cache.sums {
		if !m.Library {
			note.Sums[m.Path] = sum
		}
	}
	writer := memo.NewWriter()
	memo.Fields(writer, &note)
	return writer.Written()
}

// lastBuild returns nil if there was none.
func (s *session) lastBuild() *lastBuild {
	note, reader := &lastBuild{}, memo.NewReader(s.cache.shelf.Note)
	if memo.Fields(reader, note); reader.Failed() {
		return nil
	}
	return note
}

// planChanges lists the parts of the plan that differ from the last build's.
func (s *session) planChanges(last *lastBuild) []string {
	changed := s.plan.Fingerprints().Changed(last.Plan)
	if last.Parameters != s.plan.ParametersFingerprint() {
		changed = append(changed, "parameters")
	}
	return changed
}

// explainModules says which modules are not checked again, and why the others are.
func (s *session) explainModules(all bool) {
	last, total, reused := s.lastBuild(), 0, 0
	var reasons []string
	modules := map[string][]string{}
	for _, m := range s.loaded {
		if m.Library {
			continue
		}
		if total++; all || m.Recalled {
			reused++
			continue
		}
		reason := s.whyChecked(m, last)
		if modules[reason] == nil {
			reasons = append(reasons, reason)
		}
		modules[reason] = append(modules[reason], m.displayName())
	}
	s.Reuse = append(s.Reuse, fmt.Sprintf("reused the checks of %d of %d modules", reused, total))
	for _, reason := range reasons {
		const most = 5
		names := modules[reason]
		if len(names) > most+1 {
			names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		s.Reuse = append(s.Reuse, fmt.Sprintf("checked %s: %s", strings.Join(names, ", "), reason))
	}
}

func (m *module) displayName() string {
	if m.Path == "" && len(m.outlines) > 0 {
		return m.outlines[0].name.text
	}
	return m.Path
}

func (s *session) whyChecked(m *module, last *lastBuild) string {
	if s.plan.Uses().Concurrency {
		return "the program is concurrent, so its functions depend on each other"
	}
	if last == nil {
		return "no earlier build is in the cache"
	}
	sum, known := last.Sums[m.Path]
	changed := slices.DeleteFunc(s.planChanges(last), func(part string) bool { return part == "optimization" })
	switch {
	case len(changed) > 0:
		return "the plan has changed in " + strings.Join(changed, ", ")
	case !known:
		return "new to the program"
	case sum != s.cache.sums[m]:
		return "the source has changed"
	case slices.ContainsFunc(m.imports, func(e edge) bool { return !e.to.Library && !e.to.Recalled }):
		return "an imported module has changed"
	}
	return "not in the cache"
}

func (s *session) explainFunctions() {
	bodies := s.cache.bodies
	if bodies == nil {
		return
	}
	for _, stage := range []struct {
		result string
		tally  *memo.Tally
	}{{"optimised IR", &bodies.Optimised}, {"machine code", &bodies.Compiled}} {
		if reused, made := stage.tally.Reused.Load(), stage.tally.Made.Load(); reused+made > 0 {
			s.Reuse = append(s.Reuse, fmt.Sprintf("reused the %s of %d of %d functions", stage.result, reused, reused+made))
		}
	}
	if last := s.lastBuild(); last != nil && bodies.Compiled.Made.Load() > 0 {
		reason := "they, or functions that they call, have changed"
		if changed := s.planChanges(last); len(changed) > 0 {
			reason = "the plan has changed in " + strings.Join(changed, ", ")
		}
		s.Reuse = append(s.Reuse, "compiled the others: "+reason)
	}
}
