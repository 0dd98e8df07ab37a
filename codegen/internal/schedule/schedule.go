// Package schedule reorders allocated instructions so that slow ones start early.
//
// It works on runs of at most 64 instructions between barriers, so a set of instructions is one
// word and the time is linear in the size of a block. Calls, inline assembly and volatile accesses
// are barriers. A check keeps its order with other checks and with every access to memory.
package schedule

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

const maxRun = 64

type node struct {
	after   uint64 // the instructions that must come earlier
	inputs  uint64 // those among them whose results it waits for
	latency int32
	height  int32 // cycles from its start to the end of the run
	ready   int32 // the cycle at which its results are there, once it is placed
}

// Scheduler holds the storage that one worker reuses. The zero value is ready.
type Scheduler struct {
	f      *mach.Func
	nodes  [maxRun]node
	instrs [maxRun]mach.Instr
}

// Run schedules each block of f that is not cold.
func (s *Scheduler) Run(f *mach.Func) {
	s.f = f
	for _, id := range f.Layout {
		if f.Blocks[id].Cold {
			continue
		}
		instrs, first := f.Blocks[id].Instrs, 0
		for i := range instrs {
			if i == len(instrs)-1 || f.Effects(&instrs[i])&mach.Barrier != 0 {
				s.schedule(instrs[first:i])
				first = i + 1
			} else if i-first == maxRun {
				s.schedule(instrs[first:i])
				first = i
			}
		}
	}
}

func (s *Scheduler) schedule(run []mach.Instr) {
	if len(run) < 3 || !s.findDependences(run) {
		return
	}
	nodes := s.nodes[:len(run)]
	for i := len(nodes) - 1; i >= 0; i-- {
		n := &nodes[i]
		n.height = max(n.height, n.latency)
		for earlier := n.after; earlier != 0; earlier &= earlier - 1 {
			at := bits.TrailingZeros64(earlier)
			height := n.height
			if n.inputs>>at&1 != 0 {
				height += nodes[at].latency
			}
			nodes[at].height = max(nodes[at].height, height)
		}
	}
	copy(s.instrs[:], run)
	left, cycle, issued := ^uint64(0)>>(maxRun-len(run)), int32(0), 0
	for i := range run {
		next, start := s.pick(left, cycle)
		issued++
		if start > cycle {
			cycle, issued = start, 1
		}
		run[i], left, nodes[next].ready = s.instrs[next], left&^(1<<next), cycle+nodes[next].latency
		if issued == s.f.Target.IssueWidth {
			cycle, issued = cycle+1, 0
		}
	}
}

// pick returns the instruction that can start soonest; of several the highest, and then the first.
func (s *Scheduler) pick(left uint64, cycle int32) (best int, bestStart int32) {
	best = -1
	for candidates := left; candidates != 0; candidates &= candidates - 1 {
		at := bits.TrailingZeros64(candidates)
		n := &s.nodes[at]
		if n.after&left != 0 {
			continue
		}
		start := cycle
		for inputs := n.inputs; inputs != 0; inputs &= inputs - 1 {
			start = max(start, s.nodes[bits.TrailingZeros64(inputs)].ready)
		}
		if best < 0 || start < bestStart || start == bestStart && n.height > s.nodes[best].height {
			best, bestStart = at, start
		}
	}
	return best, bestStart
}

// resource is the last instruction that wrote something, and those that have read it since.
type resource struct{ writer, readers uint64 }

func (r *resource) read(n *node, self uint64) {
	n.after |= r.writer
	r.readers |= self
}

func (r *resource) write(n *node, self uint64) {
	n.after |= (r.writer | r.readers) &^ self
	*r = resource{writer: self}
}

// findDependences fills in the nodes, and reports whether any takes more than a cycle.
func (s *Scheduler) findDependences(run []mach.Instr) (slow bool) {
	var registers [mach.PhysCount]resource
	var memory, spills, checks resource
	f := s.f
	for i := range run {
		instr, n, self := &run[i], &s.nodes[i], uint64(1)<<i
		effects := f.Effects(instr)
		*n = node{latency: int32(max(f.Target.Ops[instr.Op].Latency, 1))}
		reads, writes := f.Registers(instr)
		for p := range reads.All() {
			n.inputs |= registers[p].writer
			registers[p].read(n, self)
		}
		for p := range writes.All() {
			registers[p].write(n, self)
		}
		area := &memory
		if instr.Ref.Kind() == mach.RefSpill {
			area = &spills
		} else if effects != 0 {
			checks.read(n, self)
		}
		if instr.Exit != mach.NoExit {
			checks.write(n, self)
		}
		loads := effects&mach.Reads != 0
		if effects&mach.Writes != 0 {
			area.write(n, self)
		} else if loads {
			area.read(n, self)
		}
		for _, operand := range f.Operands(instr) {
			if operand.Phys == mach.NoPhys {
				spills.read(n, self)
				loads = true
			}
		}
		if loads {
			n.latency += int32(f.Target.LoadLatency)
		}
		slow = slow || n.latency > 1
	}
	return slow
}
