package diag

// The rules of tasks, threads, channels and mutexes.
const (
	InvalidSpawn     ID = "S5100"
	NotAHandle       ID = "S5101"
	UnresolvedHandle ID = "S5102"
	WrongHandleState ID = "S5103"
	CannotCross      ID = "S5104"
	WrongExecution   ID = "S5105"
	MisplacedWait    ID = "S5106"
	InvalidSelect    ID = "S5107"
	LockedTwice      ID = "S5108"
	DataRace         ID = "S5109"
	InvalidSetting   ID = "S5110"
	UnmetPreference  ID = "S5111"
	DroppedOutcome   ID = "S5112"
)

func concurrencyDefinitions() []Definition {
	return []Definition{
		{InvalidSpawn, "concurrency.invalid-spawn", Error, "`spawn` takes a call, a block or a callable without parameters."},
		{NotAHandle, "concurrency.not-a-handle", Error, "`await` takes an owned task; `join` and `detach` take a task or a thread."},
		{UnresolvedHandle, "concurrency.unresolved-handle", Error, "The owner of a handle must await, join, detach or move it on every path."},
		{WrongHandleState, "concurrency.handle-state", Error, "A handle is joined once, and its outcome is read only after that."},
		{CannotCross, "concurrency.cannot-cross", Error, "A guard and a thread-local borrow stay in their execution, and a message borrows only statics."},
		{WrongExecution, "concurrency.wrong-execution", Error, "`Task.Current()` and `Task.Yield()` need a task, and `cancel` a task or a spawned thread."},
		{MisplacedWait, "concurrency.misplaced-wait", Error, "Code cannot wait here: in cleanup, in a constant, under a guard, or with a thread-local borrowed."},
		{InvalidSelect, "concurrency.invalid-select", Error, "Each branch of a `select` is a different receive, send, `await` or `join`, an `after`, or the last `default`."},
		{LockedTwice, "concurrency.locked-twice", Error, "A mutex is not reentrant."},
		{DataRace, "concurrency.data-race", Error, "Two executions use a mutable static with nothing to order them, and one of them changes it."},
		{InvalidSetting, "concurrency.invalid-setting", Error, "A channel, a thread or a thread-local key is set up in a way that cannot be honored."},
		{UnmetPreference, "concurrency.unmet-preference", Warning, "The target ignores this preferred thread setting."},
		{DroppedOutcome, "concurrency.dropped-outcome", Warning, "An `await` statement ignores how the task ended."},
	}
}
