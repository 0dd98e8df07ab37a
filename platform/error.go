package platform

import (
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Error is the type of every error of this package. Its fields describe the first problem.
type Error struct {
	Category string // as diagnostics name it, such as "unknown-definition" or "capability-disabled"
	ID       diag.ID
	Message  string
	Help     string // may be empty

	problems config.Problems
}

func (e *Error) Error() string { return e.Category + ": " + e.Message }

// Report returns all the problems as diagnostics, with their positions in manifests and device files.
func (e *Error) Report() diag.Report { return e.problems.Report() }

func newError(problems ...*config.Problem) *Error {
	first := problems[0]
	return &Error{first.ID.Category(), first.ID, first.Message, strings.Join(first.Help, "; "), config.Problems{List: problems}}
}

// unknown reports a name that is not among the choices, and suggests the nearest.
func unknown(problems *config.Problems, at config.Place, what, name string, choices []string) *config.Problem {
	return problems.Errorf(diag.UnknownPlatformName, at, "unknown %s `%s`", what, name).Suggest(name, choices)
}
