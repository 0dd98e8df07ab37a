package concurrent

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func (f *flow) errorf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	if f.report == nil {
		return &diag.Diagnostic{}
	}
	return f.report.errorf(id, span, format, args...)
}

func (f fact) call() *mir.Call {
	if f.origin == nil {
		return nil
	}
	call, _ := f.origin.Value.(*mir.Call)
	return call
}

// made returns the fact of a part of a call's result. A shared sender is of the channel that it came from.
func (f *flow) made(assign *mir.Assign) fact {
	if call, ok := assign.Value.(*mir.Call); ok && call.Func.Role == typed.Shares {
		if sender := f.lent(&call.Arguments[0]); sender != nil {
			return *sender
		}
	}
	return fact{fresh, assign}
}

// destroy ends a place, which must hold no unresolved handle. If the program does so in a statement, that is blamed.
func (f *flow) destroy(place *mir.Place, span source.Span, isExplicit bool) {
	for _, index := range f.within(place) {
		if known := f.facts[index]; f.parts[index].primitive == types.Handle && known.condition&unresolved != 0 {
			f.reportUnresolved(index, span, isExplicit).Helpf("`await`, `join` or `detach` it, or move it to another owner")
		}
		f.facts[index] = fact{}
	}
}

func (f *flow) reportUnresolved(index int, span source.Span, isExplicit bool) *diag.Diagnostic {
	switch variable := f.variable(index); {
	case isExplicit:
		return f.errorf(diag.UnresolvedHandle, span, "this destroys the handle of an execution that may still run")
	case variable != nil:
		return f.errorf(diag.UnresolvedHandle, variable.Span, "the handle in `%s` is not resolved on every path", variable.Name).
			NoteAt(span, "it goes out of scope here")
	case f.facts[index].origin != nil:
		span = f.facts[index].origin.Span
	}
	return f.errorf(diag.UnresolvedHandle, span, "this handle is never resolved")
}

// variable returns the named local that a part is in, or nil.
func (f *flow) variable(index int) *typed.Local {
	if local := f.body.Locals[f.parts[index].local].Source; local != nil && local.Name != "" {
		return local
	}
	return nil
}

func (f *flow) excuse(onlyTemporaries bool) {
	for _, i := range f.present() {
		if !onlyTemporaries || f.variable(i) == nil {
			f.facts[i].condition &^= unresolved
		}
	}
}

// call applies what a call means for the parts that are there.
func (f *flow) call(assign *mir.Assign) {
	f.checkWait(assign)
	call, isCall := assign.Value.(*mir.Call)
	if !isCall || len(call.Arguments) == 0 {
		return
	}
	if call.Func.Role == typed.Locks {
		f.checkRelock(call, assign.Span)
	}
	subject := f.lent(&call.Arguments[0])
	switch role := call.Func.Role; {
	case role == typed.Awaits:
		if indices := f.within(&call.Arguments[0].Place); len(indices) == 1 && f.facts[indices[0]].condition&emptied != 0 {
			f.errorf(diag.WrongHandleState, assign.Span, "this task's value has been taken, so it cannot be awaited")
		}
	case subject == nil || subject.condition == 0:
	case role == typed.Joins:
		if subject.condition&joined != 0 {
			f.errorf(diag.WrongHandleState, assign.Span, "this handle may have been joined already")
		}
		subject.condition = subject.condition&^fresh | joined
	case role == typed.ReadsOutcome:
		f.readOutcome(subject, assign)
	case role == typed.Begins:
		f.checkStart(subject, assign.Span)
	case call.Func.Capabilities != 0:
		f.checkCapability(subject, call, assign.Span)
	}
}

func (f *flow) readOutcome(handle *fact, read *mir.Assign) {
	switch {
	case handle.condition&unjoined != 0:
		f.errorf(diag.WrongHandleState, read.Span, "this needs a handle that is joined on every path").Helpf("write `join` and the handle before it")
	case read.Place.Type.IsCopyable():
	case handle.condition&emptied != 0:
		f.errorf(diag.WrongHandleState, read.Span, "this value is move-only, and may have been taken already")
	default:
		handle.condition |= emptied
	}
}

// checkStart rejects the `Start` of a thread that is certain to have started.
func (f *flow) checkStart(thread *fact, span source.Span) {
	isEager := thread.call() != nil && thread.call().Func.Role == typed.Starts && f.entryOf(*thread) != nil && f.entryOf(*thread).IsEager
	if isEager || thread.condition&unjoined == 0 {
		f.errorf(diag.WrongHandleState, span, "this thread has started already").Helpf("spawn it with `Start: ThreadStartMode.Deferred`")
	}
}

// checkWait rejects a wait while a guard is alive.
func (f *flow) checkWait(assign *mir.Assign) {
	forbidden := typed.ForHandle | typed.ForTurn | typed.ForTime
	if f.body.Func.InTask {
		forbidden |= typed.ForChannel
	}
	if f.report == nil || !slices.ContainsFunc(f.knownTargets(assign.Value), func(n *calls.Node) bool { return n.MayWait&forbidden != 0 }) {
		return
	}
	var handedOver []int
	mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) {
		handedOver = append(handedOver, f.within(place)...)
	}).Value(assign)
	for _, i := range f.present() {
		if f.parts[i].primitive == types.Guard && !slices.Contains(handedOver, i) {
			report := f.errorf(diag.MisplacedWait, assign.Span, "this may wait while a `MutexGuard` is alive").
				Helpf("end the guard first, with `discard` or a block around it")
			f.noteGuard(report, i)
		}
	}
}

func (f *flow) noteGuard(report *diag.Diagnostic, index int) {
	if variable := f.variable(index); variable != nil {
		report.NoteAt(variable.Span, "`%s` holds the guard", variable.Name)
	} else if origin := f.facts[index].origin; origin != nil {
		report.NoteAt(origin.Span, "the mutex is locked here")
	}
}

// checkRelock rejects locking a place whose guard is there. A guard that is still inside a union may not be.
func (f *flow) checkRelock(call *mir.Call, span source.Span) {
	mutex := f.fixedPlace(&call.Arguments[0])
	if mutex == nil {
		return
	}
	for _, i := range f.present() {
		earlier := f.facts[i].call()
		isOptional := slices.ContainsFunc(f.parts[i].steps, func(s mir.Step) bool { return s.Kind == mir.Payload })
		if f.parts[i].primitive != types.Guard || isOptional || earlier == nil || !earlier.Func.Library || len(earlier.Arguments) == 0 {
			continue
		}
		if locked := f.fixedPlace(&earlier.Arguments[0]); locked != nil && locked.Overlaps(mutex) && sameSteps(locked.Steps, mutex.Steps) {
			f.noteGuard(f.errorf(diag.LockedTwice, span, "this mutex is locked already, and would never be unlocked"), i)
		}
	}
}

// fixedPlace returns the place that an argument borrows, if it means the same storage throughout the function.
func (f *flow) fixedPlace(argument *mir.Operand) *mir.Place {
	borrow, ok := f.valueOf(argument).(*mir.Borrow)
	if !ok {
		return nil
	}
	root := f.body.Locals[borrow.Place.Local].Source
	isFixed := borrow.Place.Static != nil && !borrow.Place.Static.Mutable || borrow.Place.Static == nil && root != nil && !root.Mutable
	if slices.ContainsFunc(borrow.Place.Steps, func(s mir.Step) bool { return s.Kind == mir.Element || s.Kind == mir.Referent && !isFixed }) {
		return nil
	}
	return &borrow.Place
}

// The members of `ChannelCapability`, in their order.
var capabilities = [...]string{"Revocation", "Expiration", "ISRSafeSend", "Statistics"}

// checkCapability rejects an operation that the endpoint's channel was visibly made without.
func (f *flow) checkCapability(endpoint *fact, call *mir.Call, span source.Span) {
	made := endpoint.call()
	if made == nil || made.Func.Role != typed.OpensChannel || made.Arguments[2].Kind != mir.Constant {
		return
	}
	for bit, name := range capabilities {
		if call.Func.Capabilities>>bit&1 != 0 && made.Arguments[2].Value.Integer.Bit(bit) == 0 {
			f.errorf(diag.InvalidSetting, span, "this needs a channel with `ChannelCapability.%s`", name).
				NoteAt(endpoint.origin.Span, "the channel is made here")
		}
	}
}
