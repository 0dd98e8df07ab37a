// Package ownership checks that every place holds a value where it is used, by a forward analysis
// of the places that are moved or dropped. It then rewrites the body so that each Drop is certain,
// adding a flag where only the run can tell.
package ownership

import (
	"math/big"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

type analysis struct {
	body        *mir.Body
	universe    *types.Universe
	diagnostics *diag.List

	roots []*part // by local; nil if it is not tracked
	parts []*part // in preorder
	pins  []pin
	// receiver is the root for what `self`, or the closure of a lambda, refers to.
	receiver *part

	events []event
	starts []int32 // of each block's events, and then their end
	order  []mir.BlockID

	words   int      // in one state
	entries []uint64 // the state at the start of each block
	reached []bool

	predecessors [][]mir.BlockID       // made on first use
	uncovered    map[holder][]*big.Int // the states that the match at the end of a block has been found to lack
	reported     map[source.Span]bool
}

// Check reports a body's ownership errors, and leaves in its Blocks only what lowering knows.
func Check(body *mir.Body, universe *types.Universe, diagnostics *diag.List) {
	if body.Settled {
		return
	}
	a := &analysis{body: body, universe: universe, diagnostics: diagnostics}
	a.order = mir.ReversePostorder(body.Blocks)
	a.findParts()
	a.findEvents()
	a.solve()
	if a.activateRenewals() {
		a.solve()
	}
	a.inspect()
	a.rewrite()
	body.Settled = true
}

func (a *analysis) errorf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	if a.reported[span] {
		return &diag.Diagnostic{}
	}
	if a.reported == nil {
		a.reported = map[source.Span]bool{}
	}
	a.reported[span] = true
	report := a.diagnostics.Errorf(id, span, format, args...)
	if instance := a.body.Func.Instance; instance != "" {
		report.Note("%s", instance)
	}
	return report
}

func (a *analysis) predecessorsOf(block mir.BlockID) []mir.BlockID {
	if a.predecessors == nil {
		a.predecessors = make([][]mir.BlockID, len(a.body.Blocks))
		for _, from := range a.order {
			for _, to := range a.body.Blocks[from].Terminator.Successors() {
				if known := a.predecessors[to]; a.reached[from] && (len(known) == 0 || known[len(known)-1] != from) {
					a.predecessors[to] = append(known, from)
				}
			}
		}
	}
	return a.predecessors[block]
}
