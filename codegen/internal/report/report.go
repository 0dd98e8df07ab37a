// Package report holds how every back end names a place in the source: when it refuses a function,
// and when a check fails at run time.
package report

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Refusal says that a back end cannot express a function.
type Refusal struct {
	Function, Reason string
	File             string
	Line, Column     int
}

func (r *Refusal) Error() string { return fmt.Sprintf("`%s` %s", r.Function, r.Reason) }

// Refuse returns the Refusal of what stands at a position in f, or in a function inlined there.
// The reason follows that function's name.
func Refuse(m *ssa.Module, f *ssa.Func, at ssa.Pos, reason string) *Refusal {
	position, named := f.Positions[at], f.Symbol
	if position.InlinedAt != 0 {
		named = position.Function
	}
	return &Refusal{
		Function: m.Symbols[named].Name, Reason: reason,
		File: FileName(m, position.File), Line: int(position.Line), Column: int(position.Column),
	}
}

// FileName is that of a module's file. A module without positions has no files, and then it is empty.
func FileName(m *ssa.Module, file int32) string {
	if int(file) >= len(m.Files) {
		return ""
	}
	return m.FileName(file)
}

// PanicFile returns the text, ending in NUL, that the run time reports as the file of a panic.
func PanicFile(m *ssa.Module, plan *platform.Plan, file int32) *ssa.Data {
	var name string
	if int(file) < len(m.Files) {
		name = m.Files[file]
	}
	if plan.PanicsNameFunctions() && !strings.Contains(name, "\x00") {
		name = ssa.FileAndFunction(name, "") // the run time reads both
	}
	return &ssa.Data{Size: int64(len(name)) + 1, Alignment: 1, Bytes: []byte(name)}
}
