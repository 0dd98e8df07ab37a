package platform

import (
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Category classifies what is wrong with a configuration, or with a program under it.
type Category string

// The categories.
const (
	UnknownDefinition             Category = "unknown-definition"
	InvalidConfiguration          Category = "invalid-configuration"
	UnsupportedCombination        Category = "unsupported-combination"
	CapabilityDisabled            Category = "capability-disabled"
	CapabilityMissing             Category = "capability-missing"
	MissingPlatformImplementation Category = "missing-platform-implementation"
	MissingBackendSupport         Category = "missing-backend-support"
	MissingToolchain              Category = "missing-toolchain"
	RegistryDefinition            Category = "registry-definition"
	ResourceBoundExceeded         Category = "resource-bound-exceeded"
	ProofUnavailable              Category = "proof-unavailable"
	ContextPolicy                 Category = "context-policy"
)

// Error is the type of every error of this package. Its fields describe the first problem.
type Error struct {
	Category Category
	ID       diag.ID
	Message  string
	Help     string // may be empty

	problems config.Problems
}

func (e *Error) Error() string { return string(e.Category) + ": " + e.Message }

// Report returns all the problems as diagnostics, with their positions in manifests and device files.
func (e *Error) Report() diag.Report { return e.problems.Report() }

func newError(problems ...*config.Problem) *Error {
	first := problems[0]
	return &Error{Category(first.ID.Category()), first.ID, first.Message, strings.Join(first.Help, "; "), config.Problems{List: problems}}
}

// unknown reports a name that is not among the choices, and suggests the nearest.
func unknown(problems *config.Problems, at config.Place, what, name string, choices []string) *config.Problem {
	return problems.Errorf(diag.UnknownPlatformName, at, "unknown %s `%s`", what, name).Suggest(name, choices)
}
