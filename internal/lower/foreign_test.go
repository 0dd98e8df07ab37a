package lower_test

import "testing"

func TestAnAlignedArgumentAlignsTheStack(t *testing.T) {
	for target, want := range map[string]int64{"linux-amd64": 64, "linux-arm32": 0} {
		m := lowered(t, target, `
extern "C" type Line struct minAlign(64) { first: c::long }
extern "C" fn take(line: Line) void
fn main() int {
    take(Line { first: 1 })
    return 0
}`)
		if got := definition(t, m, "take").Signature.StackAlignment; got != want {
			t.Errorf("%s: the stack is aligned to %d, want %d", target, got, want)
		}
	}
}
