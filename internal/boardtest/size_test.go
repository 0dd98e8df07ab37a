package boardtest

import (
	"fmt"
	"testing"

	"github.com/secc-lang/secc/build"
)

// flashOf returns the bytes of flash that the smallest build of a program takes, once it has printed what it should.
func flashOf(t *testing.T, firmware Firmware, output string) int {
	t.Helper()
	firmware.Profile = "size"
	want(t, Run(t, firmware.Build(t), ""), output, 0)
	firmware.Emit = build.Binary
	return len(firmware.Build(t).Output)
}

// The baselines are the same programs in C, with their start-up code, from gcc 12.2 with -Os and --gc-sections.
func TestExamplesTakeAtMostTwiceTheBytesOfC(t *testing.T) {
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		for _, c := range []struct {
			path, output string
			baselines    map[string]int
		}{
			{"../../examples/hello/main.sec", "Hello, world!\n", map[string]int{"mps2-an385": 215, "qemu-virt-riscv32": 171}},
			{"../../examples/ticks", "10\n", map[string]int{"mps2-an385": 296, "qemu-virt-riscv32": 384}},
			{"testdata/ticks.sec", "10\n", map[string]int{"mps2-an385": 296, "qemu-virt-riscv32": 384}},
		} {
			firmware.Path = c.path
			if got, limit := flashOf(t, firmware, c.output), 2*c.baselines[firmware.Device]; got > limit {
				t.Errorf("%s takes %d bytes, want at most %d", c.path, got, limit)
			}
		}
	})
}

func TestPrintingAnIntegerIsCheap(t *testing.T) {
	const source = `module main
import "fmt"
let mut Count := -1234
fn main() void {
    unsafe {
        let count := RawPtr[int](Count.Ptr).VolatileRead()
        %s
    }
}`
	each(t, Families(), func(t *testing.T, firmware Firmware) {
		firmware.Source = fmt.Sprintf(source, "discard count")
		silent := flashOf(t, firmware, "")
		for call, output := range map[string]string{
			`fmt.Println(count)`:                       "-1234\n",
			`fmt.Printf("<{}>\n", count)`:              "<-1234>\n",
			`fmt.Printfln("{}{} {}", count, "é", 5>4)`: "-1234é true\n",
		} {
			firmware.Source = fmt.Sprintf(source, call)
			if added := flashOf(t, firmware, output) - silent; added > 1000 {
				t.Errorf("%s adds %d bytes", call, added)
			}
		}
	})
}

func TestOnlyPlainFormatsSkipTheParser(t *testing.T) {
	t.Parallel()
	const source = `module main
import "fmt"
import "io/stdio"
fn main() void {
    let mut output := stdio.Stdout()
    fmt.Printf("{{}}{}|", 1)
    fmt.Printf("{:03}|", 2)
    fmt.Printf("{} {}|", 3)
    discard fmt.FPrintf(ref mut output, "{}|", 4)
    discard fmt.FPrintfln(ref mut output, "end")
}`
	flashOf(t, Firmware{Source: source, Device: "mps2-an385"}, "{}1|002|4|end\n")
}
