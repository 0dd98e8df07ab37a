package vectors

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/platform"
)

// RV32 saves no register when it takes a trap. The routines here save those that a function may
// change, which depend on the processor's features and on the ABI.

// trapRoutine returns the code that `mtvec` leads to.
func trapRoutine(plan *platform.Plan, handlers []mir.Handler) string {
	var text strings.Builder
	find := func(symbol string) int {
		return slices.IndexFunc(handlers, func(h mir.Handler) bool { return h.Symbol == symbol })
	}
	exceptions := entrypoint.Fault
	if at := find(mir.ExceptionEntry); at >= 0 {
		// The program is over, so the handler can have the whole stack. A fault of its own has no handler.
		exceptions = mir.ExceptionEntry
		fmt.Fprintf(&text, ".function %s\n.stack 0\nla a0, %s\ncsrw mtvec, a0\nla sp, __stack_top\ncall %s\n", exceptions, entrypoint.Fault, handlers[at].Target)
	}
	frame := frameOf(plan)
	fmt.Fprintf(&text, ".function %s\n", mir.TrapEntry)
	switch {
	case find(mir.TrapEntry) >= 0:
		// An exception may mean that the stack has run out, so that is not touched before the cause is known.
		fmt.Fprintf(&text, ".stack %d\n.compact\n.balign 4\ncsrw mscratch, a0\ncsrr a0, mcause\nbgez a0, 1f\n", frame.stackBytes())
		frame.writeCall(&text, mir.Dispatcher, "mscratch")
		fmt.Fprintf(&text, "1: j %s\n", exceptions)
	case exceptions != entrypoint.Fault:
		fmt.Fprintf(&text, ".stack 0\n.balign 4\ncsrr a0, mcause\nbgez a0, 1f\nj %s\n1: j %s\n", entrypoint.Fault, exceptions)
	default:
		fmt.Fprintf(&text, ".stack 0\n.balign 4\nj %s\n", entrypoint.Fault)
	}
	return text.String()
}

// ExportedEntries returns the routines of the exported handlers, for a vector table that is made elsewhere.
func ExportedEntries(plan *platform.Plan, handlers []mir.Handler) string {
	var text strings.Builder
	for _, h := range handlers {
		if h.Target != "" && h.Symbol != mir.TrapEntry && h.Symbol != mir.ExceptionEntry {
			frame := frameOf(plan)
			fmt.Fprintf(&text, ".function %s\n.stack %d\n.compact\n.balign 4\n", h.Symbol, frame.stackBytes())
			frame.writeCall(&text, h.Target, "")
		}
	}
	return text.String()
}

// trapFrame is where the registers of interrupted code lie: the integers, the floats, and last `fcsr`.
type trapFrame struct {
	integers, floats  []string
	floatBytes, bytes int
	hasReservations   bool
	leavesTasks       bool // a handler that interrupts a task runs on the main stack
}

func frameOf(plan *platform.Plan) trapFrame {
	frame := trapFrame{integers: slices.Concat([]string{"ra"}, numbered("t", 7), numbered("a", 8)), leavesTasks: plan.Uses().Tasks}
	frame.bytes, frame.hasReservations = 4*len(frame.integers), plan.Has("a")
	if !plan.Has("f") {
		return frame
	}
	frame.floats, frame.floatBytes = append(numbered("ft", 12), numbered("fa", 8)...), 4
	widestKept := "ilp32f"
	if plan.Has("d") {
		frame.floatBytes, widestKept = 8, "ilp32d"
	}
	if plan.Machine().ABI != widestKept { // a function then need not keep these, or not all their bits
		frame.floats = append(frame.floats, numbered("fs", 12)...)
	}
	frame.bytes = (frame.bytes + frame.floatBytes*len(frame.floats) + 4 + 15) &^ 15
	return frame
}

// returnLinkBytes hold the interrupted stack pointer, and keep the stack aligned.
const returnLinkBytes = 16

func (f trapFrame) stackBytes() int {
	if f.leavesTasks {
		return f.bytes + returnLinkBytes
	}
	return f.bytes
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// writeCall writes a call that keeps every register, and the return from the trap. If stash is not
// empty, that control register holds the interrupted code's a0, and a0 the callee's argument.
func (f trapFrame) writeCall(text *strings.Builder, target, stash string) {
	store, load := "fsw", "flw"
	if f.floatBytes == 8 {
		store, load = "fsd", "fld"
	}
	each := func(integer, float string) {
		for i, name := range f.integers {
			if name == "a0" && integer == "sw" && stash != "" { // t0 has been saved by now
				fmt.Fprintf(text, "csrr t0, %s\n", stash)
				name = "t0"
			}
			fmt.Fprintf(text, "%s %s, %d(sp)\n", integer, name, 4*i)
		}
		for i, name := range f.floats {
			fmt.Fprintf(text, "%s %s, %d(sp)\n", float, name, 4*len(f.integers)+f.floatBytes*i)
		}
	}
	fmt.Fprintf(text, "addi sp, sp, -%d\n", f.bytes)
	if each("sw", store); len(f.floats) > 0 { // the handler starts with the default rounding
		fmt.Fprintf(text, "csrrw t0, fcsr, zero\nsw t0, %d(sp)\n", f.bytes-4)
	}
	if f.leavesTasks { // while one runs, tp is the stack pointer of `main`
		fmt.Fprintf(text, "mv t0, sp\nbeqz tp, 2f\nmv sp, tp\n2: addi sp, sp, -%d\nsw t0, 0(sp)\ncall %s\nlw sp, 0(sp)\n", returnLinkBytes, target)
	} else {
		fmt.Fprintf(text, "call %s\n", target)
	}
	text.WriteString("csrw mcause, zero\n") // `irq.InHandler` reads it
	if len(f.floats) > 0 {
		fmt.Fprintf(text, "lw t0, %d(sp)\ncsrw fcsr, t0\n", f.bytes-4)
	}
	if each("lw", load); f.hasReservations { // or an interrupted atomic operation could overwrite the handler's store
		text.WriteString("sc.w zero, zero, (sp)\n")
	}
	fmt.Fprintf(text, "addi sp, sp, %d\nmret\n", f.bytes)
}
