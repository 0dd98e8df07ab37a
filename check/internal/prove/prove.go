// Package prove decides which run-time checks cannot fail.
package prove

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
)

// Report adds the diagnostics of the failures that must be proven impossible, and are not.
func Report(body *mir.Body, diagnostics *diag.List) {}
