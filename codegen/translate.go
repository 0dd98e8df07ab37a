package codegen

import (
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/c99"
	"github.com/secc-lang/secc/codegen/internal/jvm"
	"github.com/secc-lang/secc/codegen/internal/pcode"
	"github.com/secc-lang/secc/codegen/internal/portable"
	"github.com/secc-lang/secc/codegen/internal/report"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// portableBackends is the one place that knows the back ends other than the native one.
var portableBackends = map[platform.Backend]func(*platform.Plan) *portable.Backend{
	platform.CBackend:     c99.New,
	platform.PCodeBackend: pcode.New,
	platform.JVMBackend:   jvm.New,
}

// CHeading is how each C file from Translate starts.
const CHeading = c99.Heading

// Refusal is the error of Compile and Translate for a function or a datum that the back end cannot express.
type Refusal = report.Refusal

// Translate is Compile for a plan with a portable back end. It returns a C file, a P-code file or
// a jar. The module must define the Helpers, and is of no use afterwards.
func Translate(m *ssa.Module, plan *platform.Plan, options Options) ([]byte, error) {
	create, known := portableBackends[plan.Profile().Backend]
	if !known {
		return nil, fmt.Errorf("`%s` is not a portable back end", plan.Profile().Backend)
	}
	target := create(plan)
	program, err := portable.Prepare(m, plan, target, options.Workers)
	if err != nil {
		return nil, err
	}
	return target.Write(program)
}
