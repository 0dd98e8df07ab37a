package platform

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Category classifies a request that cannot be resolved.
type Category string

// The categories that Resolve reports.
const (
	UnknownDefinition      Category = "unknown-definition"
	InvalidConfiguration   Category = "invalid-configuration"
	UnsupportedCombination Category = "unsupported-combination"
	MissingBackendSupport  Category = "missing-backend-support"
)

// Error is the type of every error that Resolve returns.
type Error struct {
	Category Category
	Message  string
	Help     string // may be empty
}

func (e *Error) Error() string { return string(e.Category) + ": " + e.Message }

// unknown reports a name that is not among the choices, and suggests the nearest.
func unknown(category Category, what, name string, choices []string) *Error {
	err := &Error{
		Category: category,
		Message:  fmt.Sprintf("unknown %s `%s`; the choices are %s", what, name, strings.Join(choices, ", ")),
	}
	if nearest, found := diag.Suggest(name, choices); found {
		err.Help = fmt.Sprintf("did you mean `%s`?", nearest)
	}
	return err
}

// Report returns the error as diagnostics, with their positions in manifests and device files.
func (e *Error) Report() diag.Report {
	var problems config.Problems
	for _, definition := range diag.Definitions() {
		if definition.ID.Category() == string(e.Category) {
			problems.Errorf(definition.ID, config.Place{}, "%s", e.Message).Help = strings.FieldsFunc(e.Help, func(r rune) bool { return r == '\n' })
		}
	}
	return problems.Report()
}
