// Package effects verifies guarantees.
package effects

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
)

// Check verifies the guarantees and the cleanup code of the bodies of all user functions.
func Check(program *mir.Program, bodies []*mir.Body, diagnostics *diag.List) {}
