package execution

// Control is something that a program can ask of an interrupt controller.
type Control string

// The controls.
const (
	Enabling     Control = "enable" // and disabling, and asking which holds
	Pending      Control = "set_pending"
	Clearing     Control = "clear_pending"
	Polling      Control = "test_pending"
	Prioritising Control = "priority"
)

// Line is an interrupt of the processor or of the device.
type Line struct {
	Name   string
	Vector int // its index in the plan's Vectors
	// Number is the device file's. The processor's own interrupts continue the numbers below zero.
	Number     int
	IsFault    bool
	IsReserved bool // it cannot have a handler
	IsClocks   bool // the device's clock needs it
	Controls   []Control
}
