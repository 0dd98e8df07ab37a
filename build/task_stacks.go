package build

import (
	"github.com/secc-lang/secc/internal/stackbound"
	"github.com/secc-lang/secc/platform"
)

// stackSwitch is defined by the start-up code, and called by any program that spawns.
const stackSwitch = "secc_switch"

func fits(need stackbound.Need, size uint64) bool { return need.Obstacle == nil && need.Bytes <= size }

// interruptEntry returns what an interrupt leaves on a task's stack before its handler moves to the main one.
func (s *session) interruptEntry(a *stackAnalysis) stackbound.Need {
	if len(a.handlers) == 0 {
		return stackbound.Need{}
	}
	execution := s.plan.Execution()
	if execution.Controller == platform.PLIC {
		execution.EntryBytes = frameOf(s.plan).bytes
	}
	return stackbound.Entry("an interrupt", execution)
}

// unprovedTasks returns the need of the tasks of firmware, if their stacks may overflow. Hosted ones have guard pages.
func (s *session) unprovedTasks(a *stackAnalysis) (need stackbound.Need, isUnproved bool) {
	for _, other := range a.others {
		if other.limit == platform.TaskStack && s.plan.IsFirmware() && !fits(other.need, s.plan.StackBytes(other.limit)) {
			return other.need, true
		}
	}
	return need, false
}
