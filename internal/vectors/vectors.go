// Package vectors writes the assembly through which a processor enters a program's handlers.
package vectors

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/platform"
)

// Symbols of the run time's layers for processors.
const (
	Table        = "__vectors"
	ClockStart   = "secc_start_systick" // only a program that uses the clock refers to it
	ClockHandler = "secc_systick"
)

// Assembly returns the vector table or the trap routine of firmware.
func Assembly(plan *platform.Plan, handlers []mir.Handler, hasClock bool) string {
	switch plan.Execution().Controller {
	case execution.NVIC:
		return vectorTable(plan.Vectors(), handlers, hasClock)
	case execution.PLIC:
		return trapRoutine(plan, handlers)
	}
	return ""
}

// SavedBytes returns what entering a handler leaves on the stack that was interrupted.
func SavedBytes(plan *platform.Plan) int {
	if plan.Execution().Controller == execution.PLIC {
		return frameOf(plan).bytes
	}
	return plan.Execution().EntryBytes
}

// vectorTable returns Cortex-M's table, which ends with the device's last interrupt.
func vectorTable(names []string, handlers []mir.Handler, hasClock bool) string {
	entries := map[string]string{}
	if hasClock {
		entries["SysTick"] = ClockHandler
	}
	for _, handler := range handlers {
		if handler.Root.Interrupt != "" {
			entries[handler.Root.Interrupt] = handler.Symbol
		}
	}
	var text strings.Builder
	text.WriteString(".function " + Table + "\n.stack 0\n.balign 4\n.long __stack_top, _start\n")
	for _, name := range names[2:] {
		fmt.Fprintf(&text, ".long %s\n", cmp.Or(entries[name], entrypoint.Fault))
	}
	return text.String()
}
