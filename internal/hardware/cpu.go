package hardware

// CPU is one that a device can have, with what its family allows in a device file.
type CPU struct {
	Name                string
	WordBytes           int
	Features            []string
	HasNVIC             bool     // so the device gives its `priority_bits`
	NeedsPLIC           bool     // for any interrupt of the device
	FirstLine, LastLine int      // the numbers that a device's interrupts can have
	Interrupts          []string // the processor's own, whose names are taken
	StackGuard, Clock   string   // the values of `stack_guard` and of the clock's `source`
}
