package typed

// Order is a member of the core's MemoryOrder.
type Order uint8

// The orders.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcqRel
	SeqCst
)

func (o Order) String() string {
	return [...]string{"Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"}[o]
}

// WidestAtomic is the number of bits up to which atomic operations work on every target.
const WidestAtomic = 64

// IsAtomic reports whether the operation is an atomic access or a fence.
func (o Operation) IsAtomic() bool { return o >= AtomicLoad && o <= Fence }

// IsWritable reports whether the program can change the static's bytes.
func (s *Static) IsWritable() bool { return s.Mutable || s.Type.IsInteriorMutable() }
