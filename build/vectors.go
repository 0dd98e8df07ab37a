package build

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/runtime"
)

// Symbols of the run time's layers for processors.
const (
	faultEntry   = "secc_fault"         // ends the program, for any vector that has no handler
	clockStart   = "secc_start_systick" // only a program that uses the clock refers to it
	clockHandler = "secc_systick"
)

// vectors returns the assembly through which the processor enters handlers.
func (s *session) vectors(objects []*obj.File) runtime.File {
	file := runtime.File{Name: "vectors.s"}
	switch s.plan.Execution().Controller {
	case platform.NVIC:
		file.Text = vectorTable(s.plan.Vectors(), refersTo(objects, clockStart))
	case platform.PLIC:
		file.Text = ".function secc_trap\n.stack 0\nj " + faultEntry + "\n"
	}
	return file
}

// vectorTable returns Cortex-M's table, which ends with the device's last interrupt.
func vectorTable(names []string, hasClock bool) string {
	var text strings.Builder
	text.WriteString(".function __vectors\n.stack 0\n.balign 4\n.long __stack_top, _start\n")
	for _, name := range names[2:] {
		entry := faultEntry
		if name == "SysTick" && hasClock {
			entry = clockHandler
		}
		fmt.Fprintf(&text, ".long %s\n", entry)
	}
	return text.String()
}
