package platform

import "github.com/secc-lang/secc/internal/execution"

// The types of package execution, for its users that still name them here.
type (
	Execution  = execution.Model
	Uses       = execution.Uses
	Parts      = execution.Parts
	Line       = execution.Line
	Control    = execution.Control
	Root       = execution.Root
	Controller = execution.Controller
	Context    = execution.Context
	Operations = execution.Operations
)

// Its constants.
const (
	ChannelPart          = execution.ChannelPart
	ChannelOptionsPart   = execution.ChannelOptionsPart
	MutexPart            = execution.MutexPart
	ContextPart          = execution.ContextPart
	ObserverPart         = execution.ObserverPart
	DetachPart           = execution.DetachPart
	CallbackPart         = execution.CallbackPart
	PanicInfoPart        = execution.PanicInfoPart
	PanicFieldPart       = execution.PanicFieldPart
	PanicFunctionPart    = execution.PanicFunctionPart
	OrdinaryContext      = execution.OrdinaryContext
	TaskContext          = execution.TaskContext
	ThreadContext        = execution.ThreadContext
	InterruptContext     = execution.InterruptContext
	Enabling             = execution.Enabling
	Pending              = execution.Pending
	Clearing             = execution.Clearing
	Polling              = execution.Polling
	Prioritising         = execution.Prioritising
	NVIC                 = execution.NVIC
	PLIC                 = execution.PLIC
	Allocating           = execution.Allocating
	Panicking            = execution.Panicking
	Suspending           = execution.Suspending
	Blocking             = execution.Blocking
	BlockingIndefinitely = execution.BlockingIndefinitely
)
