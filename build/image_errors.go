package build

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// reportSymbols makes diagnostics of the linker's errors that a program can cause, and returns the rest.
func (s *session) reportSymbols(err error) error {
	switch err := err.(type) {
	case *link.UndefinedError:
		s.diagnostics.Errorf(diag.LinkFailure, s.externs[err.Symbol], "%v", err).
			Note("secc links no C library; a target's `objects` can supply the symbol, and `--emit obj` leaves it to another linker")
	case *link.OverflowError:
		s.reportOverflow(err)
	case *link.DuplicateError:
		s.diagnostics.Errorf(diag.LinkFailure, source.Span{}, "%v", err)
	case interface{ Unwrap() []error }:
		var rest []error
		for _, each := range err.Unwrap() {
			rest = append(rest, s.reportSymbols(each))
		}
		return errors.Join(rest...)
	default:
		return err
	}
	return nil
}

// reportOverflow says what fills a memory that is too small.
func (s *session) reportOverflow(overflow *link.OverflowError) {
	region := overflow.Region
	problem := s.diagnostics.Platformf(diag.ResourceBoundExceeded, source.Span{}, "the program needs %d bytes of the memory `%s`, but device %s has %s there: %d too few",
		overflow.Need, region.Name, s.plan.Device().Name, config.FormatSize(region.Size), overflow.Need-region.Size)
	var parts []link.Contributor
	for _, part := range overflow.Largest {
		parts = append(parts, link.Contributor{Name: fmt.Sprintf("`%s`", part.Name), Bytes: part.Bytes})
	}
	parts = append(parts, link.Contributor{Name: "the stack (`limits.main_stack`)", Bytes: overflow.StackBytes}, link.Contributor{Name: "the heap (`limits.heap`)", Bytes: overflow.HeapBytes})
	slices.SortStableFunc(parts, func(a, b link.Contributor) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for _, part := range parts {
		if part.Bytes > 0 {
			problem.Note("%s takes %d bytes", part.Name, part.Bytes)
		}
	}
	if overflow.StackBytes == 0 && s.plan.Profile().Optimization != platform.OptimizeSize {
		problem.Helpf("`--profile size` makes the smallest code")
	}
}

// reportLargeImage blames a failed link on the program's size, if that can be the cause.
func (s *session) reportLargeImage(objects []*obj.File, err error) error {
	const alwaysInReach = 1 << 30
	var size uint64
	for _, object := range objects {
		for _, section := range object.Sections {
			size += min(max(section.Size, uint64(len(section.Data))), alwaysInReach)
		}
	}
	if err == nil || size < alwaysInReach {
		return err
	}
	s.diagnostics.Errorf(diag.OutputTooLarge, source.Span{}, "the program's statics take more memory than code for %s can address", s.plan.Name()).
		Note("%v", err).Helpf("keep large data on the heap")
	return nil
}
