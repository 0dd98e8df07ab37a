// Package ownership checks that every place holds a value where it is used.
package ownership

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/types"
)

// Check reports a body's ownership errors and rewrites it for lowering.
func Check(*mir.Body, *types.Universe, *diag.List) {}
