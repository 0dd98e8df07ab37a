// Package entrypoint names the functions at which the run time is entered from outside Sec: by
// start-up assembly, by a generated `main`, or by a virtual machine.
package entrypoint

// The symbols, which the run time exports.
const (
	Start = "secc_start"    // runs the program
	Fault = "secc_fault"    // reports an invalid access or a stack overflow
	Task  = "secc_run_task" // runs the task that has just been switched to
)
