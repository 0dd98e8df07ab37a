package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The scheduler is the part of the core that implements concurrency. This file has what the checker knows of its declarations.

// IsSchedulerName reports whether the scheduler declares a public name.
func IsSchedulerName(name string) bool {
	switch name {
	case "Task", "TaskContext", "TaskError", "TaskID", "TaskObserver", "TaskOutcome", "TaskSpawnError", "TaskStatus",
		"Thread", "ThreadConfig", "ThreadContext", "ThreadID", "ThreadLocal", "ThreadObserver", "ThreadPriority", "ThreadSetting",
		"ThreadSpawnError", "ThreadStartError", "ThreadStartMode", "ThreadStatus", "ThreadStorage", "ThreadTermination",
		"ThreadTerminationKind", "CpuSet", "Context", "ContextError", "ContextSource", "Mutex", "MutexGuard",
		"Channel", "ChannelCapability", "ChannelOptions", "ChannelRevocableSendResult", "ChannelRevokeResult", "ChannelSendResult",
		"ChannelStatistics", "ChannelTryReceiveResult", "ChannelTrySendResult", "Sender", "Receiver", "MessageTicket", "MessageDisposition":
		return true
	}
	return false
}

var primitives = map[string]types.Primitive{
	"Task": types.Handle, "Thread": types.Handle, "MutexGuard": types.Guard,
	"Sender": types.Endpoint, "Receiver": types.Endpoint, "ThreadLocal": types.ThreadKey,
}

// roles is by name, or by the name of a type for those of its members that are not listed.
var roles = map[string]typed.Role{
	"_StartTask": typed.Starts, "_StartThread": typed.Starts, "_Await": typed.Awaits,
	"_JoinTask": typed.Joins, "_JoinThread": typed.Joins, "_DetachTask": typed.Detaches, "_DetachThread": typed.Detaches,
	"_CurrentTask": typed.AsksTask, "_YieldTask": typed.AsksTask, "_Cancel": typed.Cancels,
	"_Select": typed.Selects, "_AfterCase": typed.SetsTimer, "_ElapsedCase": typed.SetsTimer, "_NewChannel": typed.OpensChannel,
	"Task.Value": typed.ReadsOutcome, "Task.value": typed.ReadsOutcome, "Task.Panic": typed.ReadsOutcome,
	"Thread.Start": typed.Begins,
	"Thread.Value": typed.ReadsOutcome, "Thread.Panic": typed.ReadsOutcome, "Thread.Termination": typed.ReadsOutcome,
	"Sender.Send": typed.Sends, "Sender.TrySend": typed.Sends, "Sender.SendRevocable": typed.Sends,
	"Sender._FinishSend": typed.Sends, "Sender._FinishSendRevocable": typed.Sends, "Sender.Share": typed.Shares,
	"Receiver.Receive": typed.Receives, "Receiver.TryReceive": typed.Receives, "Receiver._FinishReceive": typed.Receives,
	"MessageTicket.Revoke": typed.Receives, "Mutex.Lock": typed.Locks,
	"ThreadLocal.Borrow": typed.BorrowsThreadLocal, "ThreadLocal.BorrowMut": typed.ChangesThreadLocal, "ThreadLocal.Replace": typed.ChangesThreadLocal,
	"Sender": typed.Communicates, "Receiver": typed.Communicates, "Mutex": typed.Communicates,
}

var waitKinds = map[string]typed.Waits{
	"handle": typed.ForHandle, "channel": typed.ForChannel, "lock": typed.ForLock, "yield": typed.ForTurn,
	"sleep": typed.ForTime, "spawn": typed.OnlySpawns, "none": typed.NeverWaits,
}

func (c *Checker) markPrimitives() {
	for name, primitive := range primitives {
		if found := c.core.scope[name]; found != nil {
			found.typeDecl.origin.Primitive = primitive
		}
	}
}

// HasScheduler reports whether the program is concurrent.
func (c *Checker) HasScheduler() bool { return c.core.scope["Task"] != nil }

func (c *Checker) concurrencyOf(decl *funcDecl) typed.Concurrency {
	found := typed.Concurrency{Waits: decl.attributes.waits, Catches: decl.attributes.catchesUnwinding}
	switch {
	case decl.file.module != c.core:
	case decl.owner == nil:
		found.Role = roles[decl.name.Text]
	case decl.owner.origin != nil:
		owner := decl.owner.origin.Name
		found.Role = roles[owner+"."+decl.name.Text]
		if found.Role == typed.NoRole {
			found.Role = roles[owner]
		}
	}
	if decl.file.module == c.core {
		found.Capabilities = capabilitiesOf(decl, found.Role)
	}
	if found.Role == typed.Selects {
		found.Waits = typed.ForTime
	}
	return found
}

// capabilitiesOf returns the bits of the `ChannelCapability` members that a function of the core needs.
func capabilitiesOf(decl *funcDecl, role typed.Role) (bits uint8) {
	const revocation, expiration, statistics = 1, 2, 8
	name := decl.name.Text
	if strings.Contains(name, "Revocable") {
		bits |= revocation
	}
	if strings.HasPrefix(name, "_Expiring") || role == typed.Sends && len(decl.syntax.Parameters) == 2 {
		bits |= expiration
	}
	if name == "Statistics" {
		bits |= statistics
	}
	return bits
}

// isCoreDecl reports whether a declaration is one of the core's types with those names.
func isCoreDecl(decl *typeDecl, names ...string) bool {
	return decl != nil && decl.origin != nil && decl.origin.Module == "core" && slices.Contains(names, decl.origin.Name)
}

// takesVoid reports whether the first type argument of a declaration is the result of a function.
func takesVoid(decl *typeDecl) bool {
	return isCoreDecl(decl, "Result", "Task", "Thread", "TaskObserver", "ThreadObserver", "TaskOutcome")
}

// executionMember resolves `Task.Current`, `Thread.Yield` and their like, which need no type argument.
func (b *body) executionMember(op operand, name ast.Name, span source.Span) (operand, bool) {
	if isCoreDecl(op.decl, "Thread") && name.Text == "AttachCurrent" {
		return valueOf(b.unimplemented(span, "attaching a foreign thread is")), true
	}
	if op.typ != nil || !isCoreDecl(op.decl, "Task", "Thread") || name.Text != "Current" && name.Text != "Yield" {
		return operand{}, false
	}
	kind := op.decl.origin.Name
	function := b.entity(b.coreEntity("_"+name.Text+kind), nil, span)
	function.label = kind + "." + name.Text
	return function, true
}

// guarded returns the value that a guard protects, in place of a guard. The library sees the guard itself.
func (b *body) guarded(node typed.Node) typed.Node {
	if typeOf(node).Primitive() != types.Guard || b.inLibrary() {
		return node
	}
	return through(field(node, 0, spanOf(node)))
}

// isGuardsReference reports whether a place is the reference through which a guard reaches its value.
func isGuardsReference(place typed.Node) bool {
	part, ok := place.(*typed.Field)
	return ok && typeOf(part.Place).Primitive() == types.Guard
}

// threadLocalReceiver borrows a key as the variable that it stands for.
func (b *body) threadLocalReceiver(receiver typed.Node, method *instance) typed.Node {
	span := spanOf(receiver)
	if _, isStatic := receiver.(*typed.Global); !isStatic {
		b.errorf(diag.InvalidSetting, span, "a `ThreadLocal` is used by the name of its static, not through a variable or a field")
	}
	return &typed.Borrow{Base: at(span, b.Types.Reference(typeOf(receiver), method.Role == typed.ChangesThreadLocal)), Place: receiver}
}

// holdsGuard reports whether a value is, holds or refers to a `MutexGuard`.
func holdsGuard(t *types.Type) bool {
	borrowed := func(t *types.Type) []*types.Type {
		switch {
		case !t.HoldsReference():
			return nil
		case t.Element != nil:
			return []*types.Type{t.Element}
		}
		return t.Owned()
	}
	for part := range t.Reach(borrowed) {
		if part.Primitive() == types.Guard {
			return true
		}
	}
	return false
}

func (b *body) requireCrossing(t *types.Type, span source.Span) {
	if holdsGuard(t) {
		b.errorf(diag.CannotCross, span, "a `MutexGuard` cannot leave the task or thread that locked it").
			Helpf("pass `ref` to the mutex, and lock it there")
	}
}
