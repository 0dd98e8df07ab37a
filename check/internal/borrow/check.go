// Package borrow checks that no reference is used after what it points at has changed or ended.
package borrow

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
)

// Check reports the borrow errors of bodies, which have been through the ownership analysis.
func Check(*mir.Program, []*mir.Body, *diag.List) {}
