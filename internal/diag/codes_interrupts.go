package diag

// The rules for interrupt handlers, critical sections and the data that they share.
const (
	InvalidVector    ID = "S7100"
	DuplicateHandler ID = "S7101"
	InvalidPriority  ID = "S7102"
	HandlerShape     ID = "S7103"
	HandlerUsed      ID = "S7104"
	MissingControl   ID = "S7105"
	MissingHandler   ID = "S7106"
	MisusedSection   ID = "S7107"
	WaitInSection    ID = "S7108"
	UnprotectedUse   ID = "S7109"
	OutlastedSection ID = "S7110"
	MaskingInNMI     ID = "S7111"
	InterruptedWrite ID = "S7112"
)

func interruptDefinitions() []Definition {
	return []Definition{
		{InvalidVector, "interrupt.invalid-vector", Error, "The `vector` of `@interrupt` names an interrupt that the device has and that is not reserved."},
		{DuplicateHandler, "interrupt.duplicate-handler", Error, "An interrupt has at most one handler."},
		{InvalidPriority, "interrupt.invalid-priority", Error, "A `priority` is a constant from 0 to `irq.MaxPriority`, for an interrupt that has one."},
		{HandlerShape, "interrupt.handler-shape", Error, "A handler is a module-level or `static` `fn Name() void`, and neither generic nor `unsafe`."},
		{HandlerUsed, "interrupt.handler-used", Error, "Only the processor runs a handler: it cannot be called or used as a value."},
		{MissingControl, "interrupt.missing-control", Error, "The interrupt controller lacks this operation for this interrupt."},
		{MissingHandler, "interrupt.missing-handler", Warning, "An interrupt with no handler is enabled or raised, which ends the program when it arrives."},
		{MisusedSection, "interrupt.misused-section", Error, "A critical section is one immutable local, which ends with its block or at a `discard` in that block."},
		{WaitInSection, "interrupt.wait-in-section", Error, "Nothing in a critical section may block, suspend or spawn, except `cpu.WaitForInterrupt()`."},
		{UnprotectedUse, "interrupt.unprotected-use", Error, "Code that a handler can interrupt uses the statics that they share only in a critical section."},
		{OutlastedSection, "interrupt.outlasted-section", Error, "A reference to a shared static ends with the critical section that it was taken in."},
		{MaskingInNMI, "interrupt.masking-in-nmi", Error, "A channel, or an atomic that works by masking interrupts, is not safe in `NMI`."},
		{InterruptedWrite, "interrupt.interrupted-write", Warning, "A handler can write a register between the load and the store of this assignment."},
	}
}
