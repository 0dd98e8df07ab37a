package execution

// Uses says which parts of the scheduler a program's source asks for. The run time leaves out the rest.
type Uses struct {
	Concurrency, Tasks, Threads bool
	Parts                       Parts
}

// Parts is a set of the scheduler's lesser parts.
type Parts uint16

// The parts.
const (
	ChannelPart Parts = 1 << iota
	ChannelOptionsPart
	MutexPart
	ContextPart
	ObserverPart
	DetachPart
	CallbackPart      // C can call the program
	PanicInfoPart     // the program can get at the `PanicInfo` of an execution
	PanicFieldPart    // and may read a field of it
	PanicFunctionPart // which may be `Function`
)

// Has reports whether a program uses all those parts.
func (u Uses) Has(parts Parts) bool { return u.Parts&parts == parts }
