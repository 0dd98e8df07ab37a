package build_test

import (
	"slices"
	"testing"

	"github.com/secc-lang/secc/internal/boardtest"
)

func TestAnyHandlerCanNestOnTheClocks(t *testing.T) {
	t.Parallel()
	firmware := boardtest.Firmware{Device: "mps2-an385", Source: `module main
import "platform/irq"
import "temporal/clock"
@interrupt(vector: Interrupt.TIMER0, priority: irq.MaxPriority)
fn OnTimer() void {}
fn main() void {
    Interrupt.SysTick.SetPriority(0)
    discard clock.MonotonicNanoseconds()
}
`}.Build(t)
	var entered []string
	for _, frame := range stackOf(t, firmware).Path {
		if frame.IsEntry {
			entered = append(entered, frame.Name)
		}
	}
	if want := []string{"SysTick", "TIMER0"}; !slices.Equal(entered, want) {
		t.Errorf("the deepest path enters %v, want %v", entered, want)
	}
}
