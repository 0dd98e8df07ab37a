package types

// Primitive marks the types of the core that the rules of concurrency are about.
type Primitive uint8

// The primitives.
const (
	NoPrimitive Primitive = iota
	Handle                // a task or a thread; it carries the loans of its execution
	Guard
	Endpoint // of a channel
	ThreadKey
)

// Primitive returns which primitive a type is.
func (t *Type) Primitive() Primitive {
	if t.Origin == nil {
		return NoPrimitive
	}
	return t.Origin.Primitive
}
