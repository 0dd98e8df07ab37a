package execution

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

// Contexts lists the contexts.
func Contexts() []Context {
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

	AllOperations Operations = 1<<iota - 1
)

// Names returns the operations as `forbid` lists them, lowest bit first.
func (o Operations) Names() []string {
	names := []string{}
	for bit, name := range [...]string{"alloc", "panic", "suspend", "block", "block-indefinitely"} {
		if o&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}
