package hardware

import "github.com/secc-lang/secc/internal/source"

// State is what is known of a predicate.
type State string

// The states. Pending is neither true nor false.
const (
	Established State = "established"
	Refuted     State = "refuted"
	Pending     State = "pending"
)

// Predicate is a condition that a grant can require, as it has been decided.
type Predicate struct {
	Name, Condition, Source string
	Span                    source.Span
	State                   State
	Dependencies            map[string]string // the values that it rests on, by name

	// Reason completes "it is pending because ...".
	Reason   string
	ReasonAt source.Span
}
