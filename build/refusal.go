package build

import (
	"errors"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// reportRefusal makes a diagnostic of what a back end refuses, and returns any other error.
func (s *session) reportRefusal(err error) error {
	refusal, isRefusal := errors.AsType[*codegen.Refusal](err)
	switch {
	case errors.Is(err, errors.ErrUnsupported) && s.isForeignIR: // Sec never lowers to such IR, so there it is a bug
		s.diagnostics.Platformf(diag.MissingBackendSupport, source.Span{}, "%v", err)
	case !isRefusal:
		return err
	case s.plan.IsPortable():
		s.diagnostics.Platformf(diag.MissingBackendSupport, s.spanOf(refusal), "%v", refusal)
	default:
		s.diagnostics.Errorf(diag.OutputTooLarge, s.spanOf(refusal), "%v", refusal).
			Helpf("keep large data on the heap, or in a `static let mut` that starts as zeros")
	}
	return nil
}

// spanOf is empty if the refusal's file is not among those that were read.
func (s *session) spanOf(refusal *codegen.Refusal) source.Span {
	for file := range s.shownAs {
		if file.Name == refusal.File && refusal.Line > 0 {
			at := file.PosAt(refusal.Line, refusal.Column)
			return source.Span{Start: at, End: at}
		}
	}
	return source.Span{}
}
