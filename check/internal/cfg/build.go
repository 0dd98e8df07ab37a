// Package cfg turns a typed function into a control-flow graph.
package cfg

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Build returns the graph of a function that has a body.
func Build(fn *typed.Func, _ *types.Universe, _ *diag.List) *mir.Body {
	return &mir.Body{Func: fn}
}
