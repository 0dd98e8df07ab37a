package typed

import "github.com/secc-lang/secc/internal/diag"

// Reason is the number of a panic's reason.
type Reason uint8

// The reasons, with the numbers of `PanicID`.
const (
	ReasonOverflow       Reason = 1
	ReasonDivisionByZero Reason = 2
	ReasonInvalidShift   Reason = 3
	ReasonBounds         Reason = 4
	ReasonContract       Reason = 5
	ReasonAssertion      Reason = 6
	ReasonUnreachable    Reason = 7
	ReasonExplicit       Reason = 8
	ReasonText           Reason = 11
	ReasonOutOfMemory    Reason = 13
)

func (r Reason) String() string {
	return "panic." + [...]string{
		1: "arithmetic-overflow", 2: "division-by-zero", 3: "invalid-shift", 4: "bounds", 5: "contract",
		6: "assertion-failed", 7: "unreachable-reached", 8: "explicit", 11: "string-materialization", 13: "out-of-memory",
	}[r]
}

// Failure says what happens when a check fails. A nil *Failure is a plain panic for the check's usual reason.
type Failure struct {
	Reason  Reason
	Message string
	// Throw, if it is set, is evaluated in place of the panic.
	Throw *Throw
	// Unproven, if it is set, is reported unless the failure is proven impossible.
	Unproven *diag.Diagnostic
	// IsStatic says that the check exists only to be proven, and so has no code.
	IsStatic bool
}
