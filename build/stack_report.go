package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/footprint"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/stackbound"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// holdToLimit reports a need that is too large or has no bound, as the limit's enforcement says.
func (s *session) holdToLimit(name platform.LimitName, subject string, need stackbound.Need) {
	limit := s.plan.Limit(name)
	if limit.Bound != platform.Known {
		return
	}
	report := func(isError bool, id diag.ID, message string) *diag.Diagnostic {
		if isError {
			return s.diagnostics.Platformf(id, source.Span{}, "%s", message)
		}
		return s.diagnostics.Warningf(diag.UnprovedLimit, source.Span{}, "%s", message)
	}
	isStatic, size := limit.Enforcement == platform.Static, config.FormatSize(limit.Value)
	switch {
	case need.Bytes > limit.Value && (need.Obstacle == nil || !isStatic):
		amount := fmt.Sprint(need.Bytes)
		if need.Obstacle != nil {
			amount = "at least " + amount
		}
		problem := report(isStatic || limit.Assumed, diag.ResourceBoundExceeded, fmt.Sprintf("%s needs %s bytes, but `%s` is %s", subject, amount, name, size))
		problem.Note("the deepest call path, with the bytes of each frame:")
		for _, line := range describePath(need.Path) {
			problem.Note("%s", line)
		}
		problem.Helpf("raise `limits.%s`, or keep large values in statics", name)
	case need.Obstacle != nil:
		problem := report(isStatic, diag.ProofUnavailable, fmt.Sprintf("%s has no bound, so `%s` (%s) is not proved: %s", subject, name, size, describeObstacle(need.Obstacle)))
		s.explainObstacle(problem, need.Obstacle)
		if isStatic {
			problem.Helpf("to catch an overflow at run time instead, give the limit `enforcement = \"runtime\"`")
		}
	}
}

func (s *session) explainObstacle(problem *diag.Diagnostic, obstacle *stackbound.Obstacle) {
	if len(obstacle.Path) > 1 {
		problem.Note("it is reached by %s", chainOfCalls(obstacle.Path))
	}
	switch culprit := obstacle.Path[len(obstacle.Path)-1]; obstacle.Cause {
	case stackbound.ForeignCall:
		if span, isDeclared := s.externs[culprit]; isDeclared {
			problem.NoteAt(span, "it is declared here").Helpf("promise the most that a call needs with `@stack(BYTES)`")
		}
	case stackbound.GrowingFrame:
		problem.Helpf("move the loop's body into a function, so that each `defer` runs before the next")
	default:
	}
}

func describeObstacle(obstacle *stackbound.Obstacle) string {
	switch culprit := obstacle.Path[len(obstacle.Path)-1]; obstacle.Cause {
	case stackbound.Cycle:
		return "there is a call cycle, " + chainOfCalls(append(slices.Clip(obstacle.Cycle), culprit))
	case stackbound.ForeignCall:
		return fmt.Sprintf("the foreign function `%s` has no `@stack`", culprit)
	case stackbound.UnknownTarget:
		return fmt.Sprintf("`%s` calls through a `c::fn`, which may lead anywhere", culprit)
	default:
		return fmt.Sprintf("`%s` has a `defer` in a loop, so its frame grows", culprit)
	}
}

// longestPath is how many steps of a path a message shows.
const longestPath = 40

// shortened keeps both ends of a long list of steps.
func shortened(steps []string) []string {
	if len(steps) <= longestPath {
		return steps
	}
	gap := fmt.Sprintf("(%d more)", len(steps)-longestPath)
	return slices.Concat(steps[:longestPath/2], []string{gap}, steps[len(steps)-longestPath/2:])
}

func chainOfCalls(names []string) string {
	steps := make([]string, len(names))
	for i, name := range names {
		steps[i] = "`" + name + "`"
	}
	return strings.Join(shortened(steps), " -> ")
}

func describePath(path []stackbound.Frame) []string {
	steps := make([]string, len(path))
	for i, frame := range path {
		if steps[i] = fmt.Sprintf("%6d  %s", frame.Bytes, frame.Name); frame.IsEntry {
			steps[i] = fmt.Sprintf("%6d  (entering the handler of %s)", frame.Bytes, frame.Name)
		}
	}
	return shortened(steps)
}

// footprint returns what the record for `secc size` needs besides the layout.
func (s *session) footprint(a *stackAnalysis) *link.Footprint {
	stack := &footprint.Stack{Need: a.need.Bytes, Size: a.size}
	for _, frame := range a.need.Path {
		stack.Path = append(stack.Path, footprint.Frame(frame))
	}
	if a.need.Obstacle != nil {
		stack.Obstacle = describeObstacle(a.need.Obstacle)
	}
	report := footprint.Report{Platform: s.plan.Name(), Profile: s.plan.Profile().Name, Stack: stack}
	if s.plan.IsFirmware() {
		report.Platform = s.plan.Device().Name
	}
	frames := a.Frames()
	return &link.Footprint{Report: report, Describe: func(part *footprint.Part, from *obj.File) {
		switch {
		case slices.ContainsFunc(a.compiled, func(own *obj.File) bool { return own.Name == from.Name }):
			part.Frame = frames[part.Name]
		case strings.HasPrefix(from.Name, libraryPrefix):
			part.Origin, part.Frame = "(start-up)", frames[part.Name]
		default:
			// The rest of the name would depend on the working folder.
			part.Origin = from.Name[strings.LastIndexAny(from.Name, `/\`)+1:]
		}
	}}
}
