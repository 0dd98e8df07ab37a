package mir

import "github.com/secc-lang/secc/internal/execution"

// Handler is a place where the processor enters the program for an interrupt.
type Handler struct {
	Name string // of the function, for messages
	// Symbol is where the processor enters. Handlers that one trap routine dispatches share it.
	Symbol string
	// Target is the function that Symbol calls once it has saved the registers. It is empty
	// where the processor saves them itself.
	Target  string
	Root    execution.Root // its Interrupt is empty for an exported `@isr`, which no vector leads to
	IsFault bool           // it never returns to the interrupted code
}

// The symbols of a processor that sends every trap to one routine.
const (
	TrapEntry      = "secc_trap"      // that routine
	Dispatcher     = "secc_dispatch"  // what it calls for an interrupt
	ExceptionEntry = "secc_exception" // where it goes for an exception that has a handler
)
