// Package execution describes the ways in which a program's code comes to run: its contexts, the
// interrupts and how they nest, and the parts of the scheduler. A plan gives these facts for its target.
package execution

// Controller is a kind of interrupt controller.
type Controller string

// The controllers. A platform that takes no interrupts has the empty one.
const (
	NVIC Controller = "nvic" // handlers nest by priority
	PLIC Controller = "plic" // handlers never nest
)

// Model says how the pieces of a program can interleave. Analyses ask its relations, and never
// compare priorities themselves.
type Model struct {
	Controller  Controller
	MaxPriority int  // a larger number is more urgent
	EntryBytes  int  // what the processor pushes when it takes an interrupt
	Threads     bool // threads run at the same time as each other and as `main`
}

// Root is a place where execution starts: `main`, a task, a thread or a handler.
type Root struct {
	Context   Context
	Interrupt string // of a handler; empty for an `@isr` that is not bound
	Priority  int
	Varies    bool // the priority may change at run time
}

const nonMaskable = "NMI"

// MayPreempt reports whether a can run between any two instructions of b, which is another root.
// Tasks give way only where they wait, so they preempt nothing.
func (m Model) MayPreempt(a, b Root) bool {
	switch {
	case a.Context != InterruptContext:
		return m.Threads && b.Context != InterruptContext && (a.Context == ThreadContext || b.Context == ThreadContext)
	case m.Controller == "":
		return false
	case b.Context != InterruptContext:
		return true
	}
	return m.MayNest(a, b)
}

// IsMaskable reports whether a critical section holds a handler off.
func (Model) IsMaskable(handler Root) bool { return handler.Interrupt != nonMaskable }

// MayNest reports whether the handler a can run on top of the handler b, on the same stack.
func (m Model) MayNest(a, b Root) bool {
	switch {
	case m.Controller != NVIC || a.Context != InterruptContext || b.Context != InterruptContext:
		return false
	case b.Interrupt == nonMaskable || a.Interrupt != "" && a.Interrupt == b.Interrupt:
		return false
	}
	isFixed := func(root Root) bool { return !root.Varies && root.Interrupt != "" }
	return a.Interrupt == nonMaskable || !isFixed(a) || !isFixed(b) || a.Priority > b.Priority
}
