package diag

// The ids of the flow analyses: availability, variant sets, `defer` and borrows.
const (
	UseAfterMove         ID = "S6000"
	UseOfEmpty           ID = "S6001"
	UnassignedField      ID = "S6002"
	ReservedPlace        ID = "S6003"
	OverlappingMove      ID = "S6004"
	MoveInGuard          ID = "S6005"
	MoveOfDeferred       ID = "S6006"
	ImmovablePart        ID = "S6007"
	FieldNotRestored     ID = "S6008"
	ConsumedReceiverPart ID = "S6009"
	UncoveredState       ID = "S6010"
	NeverEmpty           ID = "S6011"
	DeferInLoop          ID = "S6012"

	BorrowConflict   ID = "S6100"
	BorrowOutlives   ID = "S6101"
	BorrowEscapes    ID = "S6102"
	FrozenPlace      ID = "S6103"
	FragileStaticUse ID = "S6104"
	ArenaInUse       ID = "S6200"
	NullAccess       ID = "S6201"
)

func flowDefinitions() []Definition {
	return []Definition{
		{UseAfterMove, "ownership.use-after-move", Error, "A place is used where its value may have been moved or discarded."},
		{UseOfEmpty, "ownership.use-of-empty", Error, "A union variable is used where it may not have been given a value."},
		{UnassignedField, "ownership.unassigned-field", Error, "An `init` uses or finishes `self` before every field is assigned."},
		{ReservedPlace, "ownership.reserved-place", Error, "An argument touches a place that an earlier argument moves."},
		{OverlappingMove, "ownership.overlapping-move", Error, "The source and the target of a move overlap."},
		{MoveInGuard, "ownership.move-in-guard", Error, "A guard consumes a binding of its pattern."},
		{MoveOfDeferred, "ownership.move-of-deferred", Error, "A place is moved or discarded while a registered `defer` names it."},
		{ImmovablePart, "ownership.immovable-part", Error, "A part of `self` or of a capture that cannot be moved from is moved."},
		{FieldNotRestored, "ownership.field-not-restored", Error, "A field of `self`, or a capture, is moved out and put back on only some exits."},
		{ConsumedReceiverPart, "ownership.consumed-receiver-field", Error, "A method that leaves a field of `self` moved out is used where it cannot take that field."},
		{UncoveredState, "match.uncovered-state", Error, "A `match` has no arm for a state that its variable can have."},
		{NeverEmpty, "control-flow.never-empty", Warning, "An `empty` test or arm can never hold."},
		{DeferInLoop, "control-flow.defer-in-loop", Warning, "A `defer` in a loop takes stack on every pass, until the function exits."},

		{BorrowConflict, "borrow.conflict", Error, "A place is accessed in a way that a live borrow of it forbids."},
		{BorrowOutlives, "borrow.outlives-owner", Error, "A reference is used after what it points at has ended."},
		{BorrowEscapes, "borrow.escapes", Error, "A reference leaves the function, but what it points at does not last."},
		{FrozenPlace, "borrow.frozen-place", Error, "The source of a running loop, or the subject of a guard, is changed."},
		{FragileStaticUse, "borrow.static-changed-by-call", Error, "A call may change a static while a borrow of its contents is live."},
		{ArenaInUse, "borrow.arena-in-use", Error, "An arena is reset, replaced, moved or destroyed while storage from it is in use."},
		{NullAccess, "unsafe.null-access", Error, "Memory is accessed through a raw pointer that is known to be `null`."},
	}
}
