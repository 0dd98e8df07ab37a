package bustest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/boardtest"
)

var profiles = []string{"debug", "release", "size"}

// transaction is one line of the emulator's trace.
type transaction struct {
	operation      string // "read" or "write"
	address, value uint64
	bits           int
}

var traceLine = regexp.MustCompile(`memory_region_ops_(read|write) .* addr (0x[0-9a-f]+) value (0x[0-9a-f]+) size (\d+)`)

// trace runs firmware, which must succeed, and returns what it did on the bus.
func trace(t *testing.T, firmware *build.Result) (transactions []transaction, console string) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "bus.log")
	outcome := boardtest.Run(t, firmware, "", "-trace", "memory_region_ops_*", "-D", log)
	if outcome.Status != 0 {
		t.Fatalf("the firmware ended with %d:\n%s", outcome.Status, outcome.Console)
	}
	for _, match := range traceLine.FindAllStringSubmatch(read(t, log), -1) {
		var numbers [3]uint64
		for i := range numbers {
			var err error
			if numbers[i], err = strconv.ParseUint(match[i+2], 0, 64); err != nil {
				t.Fatal(err)
			}
		}
		transactions = append(transactions, transaction{match[1], numbers[0], numbers[1] & (1<<(8*numbers[2]) - 1), int(8 * numbers[2])})
	}
	return transactions, outcome.Console
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// step is a line of `main`, with the transactions that its comment lists.
type step struct{ source, want string }

// endOfStep is shown after each step.
const endOfStep = 0xE0F_E0F

func withMarks(source string) (marked string, steps []step) {
	for line := range strings.Lines(source) {
		marked += line
		if code, want, isStep := strings.Cut(line, "// bus:"); isStep {
			marked, steps = marked+fmt.Sprintf("    Show(%d)\n", endOfStep), append(steps, step{strings.TrimSpace(code), strings.TrimSpace(want)})
		}
	}
	return marked, steps
}

func TestEachOperationMakesExactlyItsTransactions(t *testing.T) {
	addresses := map[string]struct{ register, marks uint64 }{
		"mps2-an385": {0x4000_0008, 0x4000_0004}, "qemu-virt-riscv32": {0x0200_4000, 0x0200_4004},
	}
	for _, program := range []string{"fields", "shadow"} {
		source, steps := withMarks(read(t, "testdata/prelude.sec") + read(t, "testdata/"+program+".sec"))
		for _, device := range boardtest.Families() {
			for _, profile := range profiles {
				t.Run(program+"/"+device+"/"+profile, func(t *testing.T) {
					t.Parallel()
					transactions, _ := trace(t, boardtest.Firmware{Source: source, Device: device, Profile: profile}.Build(t))
					var seen []string
					rest := steps
					for _, each := range transactions {
						switch at := addresses[device]; {
						case each.address == at.marks && each.value == endOfStep && len(rest) > 0:
							if got := strings.Join(seen, ", "); got != rest[0].want {
								t.Errorf("%s made %q, want %q", rest[0].source, got, rest[0].want)
							}
							seen, rest = nil, rest[1:]
						case each.address == at.marks:
							seen = append(seen, fmt.Sprintf("show %#x", each.value))
						case each.address&^3 == at.register && each.bits != 32:
							t.Errorf("an access of %d bits to a register of 32", each.bits)
						case each.address == at.register:
							seen = append(seen, fmt.Sprintf("%s %#x", map[string]string{"read": "load", "write": "store"}[each.operation], each.value))
						}
					}
					if len(rest) > 0 {
						t.Errorf("the firmware did not get past %s", rest[0].source)
					}
				})
			}
		}
	}
}

func TestNarrowRegistersKeepTheirWidths(t *testing.T) {
	const stub = 0x4001_0000 // reads as zero, and takes any width
	want := "read 0/8 write 0/8=0x40 read 1/8 write 1/8=0x40 read 2/16 write 2/16=0xbc0a write 4/8=0x1 write 5/8=0x2 write 5/8=0x2 read 6/16 read 6/16 read 8/8"
	for _, profile := range profiles {
		t.Run(profile, func(t *testing.T) {
			t.Parallel()
			transactions, _ := trace(t, boardtest.Firmware{Source: read(t, "testdata/widths.sec"), Device: "mps2-an385", Profile: profile}.Build(t))
			var seen []string
			for _, each := range transactions {
				if each.address >= stub && each.address < stub+16 {
					text := fmt.Sprintf("%s %d/%d", each.operation, each.address-stub, each.bits)
					if each.operation == "write" {
						text += fmt.Sprintf("=%#x", each.value)
					}
					seen = append(seen, text)
				}
			}
			if got := strings.Join(seen, " "); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}
