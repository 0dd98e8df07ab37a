package check

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/platform"
)

// Excluded reports the malformed attributes of a user's file that Check does not see, because the
// plan excludes their declarations or the whole file.
func Excluded(file *ast.File, plan *platform.Plan, diagnostics *diag.List) {
	typecheck.CheckExcluded(file, plan, diagnostics)
}

// IsSchedulerName reports whether only concurrent programs have a name of the core.
func IsSchedulerName(name string) bool { return typecheck.IsSchedulerName(name) }
