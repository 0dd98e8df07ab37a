package diag

// The ids of the effect analysis.
const (
	BrokenGuarantee ID = "S7000"
	CleanupMayPanic ID = "S7001"
)

func proveDefinitions() []Definition {
	return []Definition{
		{BrokenGuarantee, "effects.broken-guarantee", Error, "A function may do what its `@noPanic`, `@noAlloc`, `@noBlock` or `@interruptSafe` forbids."},
		{CleanupMayPanic, "effects.cleanup-may-panic", Warning, "A `defer` block or a `free` may panic."},
	}
}
