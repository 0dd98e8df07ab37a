package effects

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// machinery is what the scheduler does in order to wait. A function that declares its waits answers for that.
const machinery set = 1<<blocks | 1<<waits | 1<<suspends | 1<<spawns | 1<<recurses | 1<<usesProcess | 1<<usesAtomics | 1<<usesInterrupts |
	1<<schedules | 1<<schedulesForEver

// wait gives a caller the effects that a function of the scheduler declares. Whether a wait blocks or suspends depends on who waits.
func (s *summary) wait(n *node, call *mir.Call, span source.Span) {
	declared := call.Func.Waits
	switch {
	case declared&typed.OnlySpawns != 0:
		n.has(spawns.set(), span, "spawns")
	case s.whole == nil && mir.YieldsThread(call.Func):
		n.has(suspends.set(), span, "yields")
	case declared&typed.AnyWait == 0 || call.Polls():
	case declared == typed.ForTurn:
		n.has(suspends.set(), span, "yields")
	case s.whole != nil && s.isBounded(call, span):
		n.has(schedules.set(), span, "waits")
	case s.whole != nil:
		n.has(schedules.set()|schedulesForEver.set(), span, "waits")
	case s.body.Func.NeedsTask:
		n.has(suspends.set(), span, "waits")
	default:
		n.has(blocks.set(), span, "waits")
	}
}

// isBounded reports whether a wait has a timeout.
func (s *summary) isBounded(call *mir.Call, span source.Span) bool {
	if call.Func.Role != typed.Selects {
		return call.Func.Waits == typed.ForTime || call.Func.Role == typed.Locks && len(call.Arguments) > 1
	}
	isItsTimer := func(statement mir.Statement) bool {
		assign, ok := statement.(*mir.Assign)
		if !ok || assign.Span.Start < span.Start || assign.Span.End > span.End {
			return false
		}
		timer, ok := assign.Value.(*mir.Call)
		return ok && timer.Func.Role == typed.SetsTimer
	}
	return slices.ContainsFunc(s.body.Blocks, func(block mir.Block) bool { return slices.ContainsFunc(block.Statements, isItsTimer) })
}

// resolveImplicitly makes the destruction of a handle a wait, as its execution may still run.
func (g *graph) resolveImplicitly(drop *node) {
	switch {
	case drop.subject.Primitive() != types.Handle:
	case g.whole != nil:
		drop.has(schedules.set(), source.Span{}, "")
	default:
		drop.has(blocks.set(), source.Span{}, "")
	}
}
