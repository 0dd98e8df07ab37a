package platform

// Context is a kind of execution.
type Context string

// The contexts.
const (
	OrdinaryContext  Context = "ordinary"
	TaskContext      Context = "task"
	ThreadContext    Context = "thread"
	InterruptContext Context = "interrupt"
	StartupContext   Context = "startup"
	ShutdownContext  Context = "shutdown"
)

// allContexts lists the contexts.
func allContexts() []Context {
	return []Context{OrdinaryContext, TaskContext, ThreadContext, InterruptContext, StartupContext, ShutdownContext}
}

// Operations is a set of what a context can forbid.
type Operations uint8

// The operations.
const (
	Allocating Operations = 1 << iota
	Panicking
	Suspending
	Blocking
	BlockingIndefinitely

	allOperations = 1<<iota - 1
)

// operationNames names the bits of Operations, lowest first.
var operationNames = []string{"alloc", "panic", "suspend", "block", "block-indefinitely"}

// Names returns the operations as `forbid` lists them.
func (o Operations) Names() []string { return namesOfBits(uint8(o), operationNames) }

// Forbidden returns what code must not do in a context.
func (p *Plan) Forbidden(context Context) Operations { return p.forbidden[context] }

// resolveContexts adds the highest level's list to those of the profiles, which it can only narrow.
func (r *resolver) resolveContexts() {
	r.plan.forbidden = map[Context]Operations{}
	for _, context := range allContexts() {
		forbidden, fixity := setting[Operations]{0, origin{level: familyLevel, why: "the default"}}, overridable
		narrow := func(more setting[Operations]) {
			if more.value&^forbidden.value != 0 {
				forbidden = setting[Operations]{forbidden.value | more.value, more.origin}
			}
		}
		if context == InterruptContext {
			forbidden, fixity = setting[Operations]{allOperations, origin{level: familyLevel, why: "the language"}}, fixedByTarget
		}
		for _, profile := range r.policies[:len(r.policies)-len(r.scopes)] {
			narrow(profile.forbidden[context])
		}
		narrow(highest(r.scopes, func(s *scope) setting[Operations] { return s.forbidden[context] }))
		r.plan.forbidden[context] = forbidden.value
		r.recordAs("context."+string(context)+".forbid", orNone(forbidden.value.Names()), forbidden.origin, fixity)
	}
}
