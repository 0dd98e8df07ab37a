package diag

// The ids of atomics.
const (
	InvalidAtomicType  ID = "S5600"
	InvalidMemoryOrder ID = "S5601"
)

func atomicDefinitions() []Definition {
	return []Definition{
		{InvalidAtomicType, "atomics.invalid-type", Error, "An atomic cannot hold this type, or has no such operation on it."},
		{InvalidMemoryOrder, "atomics.invalid-order", Error, "A memory order is not a constant, or does not suit the operation."},
	}
}
