package build

import (
	"slices"

	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/stackbound"
	"github.com/secc-lang/secc/internal/vectors"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// stackAnalysis is what is known of the main stack of one program.
type stackAnalysis struct {
	*stackbound.Graph
	compiled, startUp []*obj.File
	handlers          []stackbound.Handler
	nested            stackbound.Need // of the handlers
	need              stackbound.Need // of all
	size              uint64
	others            []otherStack // those that the program has
}

// otherStack is a kind of stack that is not the main one.
type otherStack struct {
	limit   platform.LimitName
	subject string
	root    string // the function that starts on it
	need    stackbound.Need
}

// limitedStacks returns the other stacks that have a budget. On a hosted target only the user's limit is one.
func (s *session) limitedStacks(objects []*obj.File) []otherStack {
	return slices.DeleteFunc(otherStacks(), func(other otherStack) bool {
		return !defines(objects, other.root) || !s.plan.IsFirmware() && s.plan.Limit(other.limit).Enforcement == platform.Runtime
	})
}

func otherStacks() []otherStack {
	return []otherStack{
		{limit: platform.TaskStack, subject: "a task's stack", root: entrypoint.Task},
		{limit: platform.ThreadStack, subject: "a thread's stack", root: threadEntry},
	}
}

// boundStack holds a program to the limits of its stack, and protects the stack unless it is
// proved to fit. The request's objects are the compiled ones and then the start-up code.
func (s *session) boundStack(request *link.Request, compiled int) error {
	limit, others := s.plan.Limit(platform.MainStack), s.limitedStacks(request.Objects)
	if request.Memory == nil && limit.Bound != platform.Known && len(others) == 0 {
		return nil
	}
	a := &stackAnalysis{
		compiled: request.Objects[:compiled], startUp: request.Objects[compiled:],
		handlers: s.stackHandlers(request.Objects), size: limit.Value, others: others,
	}
	program := stackbound.Program{
		Objects: request.Objects, Foreign: s.foreignStacks,
		Panics: []string{string(ssa.HelperPanicMessage), string(ssa.HelperPanicCode)},
	}
	var restarts []string // they take the main stack from its top
	if request.Memory != nil {
		a.size, restarts = request.Memory.StackBytes, []string{entrypoint.Fault, mir.ExceptionEntry}
	}
	program.Fresh = slices.Clone(restarts)
	for _, other := range otherStacks() {
		program.Fresh = append(program.Fresh, other.root)
	}
	a.Graph = stackbound.New(program)
	a.nested = a.Handlers(a.handlers, s.plan.Execution())
	a.need = a.NeedOf(request.Image.Entry).Then(a.nested)
	for _, name := range restarts {
		a.need = a.need.Or(a.NeedOf(name))
	}
	s.holdToLimit(platform.MainStack, "the stack", a.need)
	s.holdToLimit(platform.InterruptStack, "the handlers' part of the stack", a.nested)
	for i := range a.others {
		other := &a.others[i]
		other.need = a.NeedOf(other.root).Then(s.interruptEntry(a))
		s.holdToLimit(other.limit, other.subject, other.need)
	}
	if s.diagnostics.ErrorCount() > 0 {
		return errReported
	}
	request.Footprint = s.footprint(a)
	var err error
	if _, checksTasks := s.unprovedTasks(a); checksTasks || !fits(a.need, a.size) {
		request.Footprint.Report.Stack.Protection, err = s.protectStack(a, request)
	}
	return err
}

// stackHandlers lists the program's handlers, and the run time's own.
func (s *session) stackHandlers(objects []*obj.File) (handlers []stackbound.Handler) {
	for _, h := range s.handlers {
		if h.Symbol != mir.ExceptionEntry {
			handlers = append(handlers, stackbound.Handler{Symbol: h.Symbol, Root: h.Root, IsFault: h.IsFault})
		}
	}
	if refersTo(objects, vectors.ClockHandler) {
		root := execution.Root{Context: execution.InterruptContext, Interrupt: "SysTick", Varies: true}
		handlers = append(handlers, stackbound.Handler{Symbol: vectors.ClockHandler, Root: root})
	}
	return handlers
}

func fits(need stackbound.Need, size uint64) bool { return need.Obstacle == nil && need.Bytes <= size }

// interruptEntry returns what an interrupt leaves on a task's stack before its handler moves to the main one.
func (s *session) interruptEntry(a *stackAnalysis) stackbound.Need {
	if len(a.handlers) == 0 {
		return stackbound.Need{}
	}
	model := s.plan.Execution()
	model.EntryBytes = vectors.SavedBytes(s.plan)
	return stackbound.Entry("an interrupt", model)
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
