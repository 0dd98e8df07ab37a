package typed

// Concurrency is what a function has to do with tasks and threads.
type Concurrency struct {
	Role Role
	// Waits is how a function of the library declares that it waits.
	Waits Waits
	// Catches says that unwinding ends in this function.
	Catches bool
	// Capabilities has the bit of each `ChannelCapability` that an operation on an endpoint needs.
	Capabilities uint8
	// IsEager marks the entry of a thread that is known to need no `Start`.
	IsEager bool

	// Package concurrent works out the rest, for the whole program.

	MayWait   Waits // itself, or in a callee
	NeedsTask bool
	InTask    bool // a task can reach it
	// Unwinds says that it can return because its execution is cancelled. Its result is then not a value.
	Unwinds bool
}

// Role is the meaning that the analyses give to a function of the scheduler, or to one that the checker makes.
type Role uint8

// The roles.
const (
	NoRole       Role = iota
	Communicates      // and nothing more
	TaskEntry
	ThreadEntry
	Starts // given a reservation, the arguments and the entry
	Begins // a deferred thread
	Awaits
	Joins
	Detaches
	ReadsOutcome // a property that needs a joined handle
	AsksTask
	Cancels
	Selects // given the cases, and whether there is a `default`
	SetsTimer
	OpensChannel
	Sends // the message follows the receiver
	Receives
	Shares
	Locks
	BorrowsThreadLocal
	ChangesThreadLocal
)

// Waits is a set of the ways in which a function waits.
type Waits uint8

// The ways. The last two say that it does not.
const (
	ForHandle Waits = 1 << iota
	ForChannel
	ForLock
	ForTurn // a yield
	ForTime // a sleep or a `select`
	OnlySpawns
	NeverWaits

	AnyWait = ForHandle | ForChannel | ForLock | ForTurn | ForTime
)

// Unwind leaves the function as a cancelled execution does: with all its cleanup, and no result.
type Unwind struct{ Base }

// IsEntry reports whether a task or a thread starts at the function.
func (c *Concurrency) IsEntry() bool { return c.Role == TaskEntry || c.Role == ThreadEntry }
