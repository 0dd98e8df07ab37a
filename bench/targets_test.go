package bench_test

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

// freestandingPrograms leaves out those that need a heap, and so more of a C library than tools/freestanding has.
func freestandingPrograms(b *testing.B) []program {
	return slices.DeleteFunc(programs(b), func(p program) bool {
		text, err := os.ReadFile(p.file("main.c"))
		return err != nil || bytes.Contains(text, []byte("<stdlib.h>"))
	})
}

// peer is a gcc for the same instruction set and ABI as one of secc's targets.
type peer struct {
	name, compiler, flags string
	request               platform.Request
}

const forRV32 = "-march=rv32imac -mabi=ilp32 -Itools/freestanding "

func names(peers []peer) (all []string) {
	for _, p := range peers {
		all = append(all, p.name)
	}
	return all
}

// BenchmarkInstructions gives the instructions that QEMU executes, over those for gcc -O2.
func BenchmarkInstructions(b *testing.B) {
	plugin, support := filepath.Join(b.TempDir(), "count.so"), filepath.Join(b.TempDir(), "support.o")
	mustRun(b, "", testtool.Need(b, "gcc"), "-shared", "-fPIC", "-O2", "tools/count.c", "-o", plugin)
	mustRun(b, "", append([]string{testtool.Need(b, "riscv64-unknown-elf-gcc"), "-O2", "-ffreestanding", "-fno-strict-aliasing",
		"-c", "tools/freestanding/support.c", "-o", support}, strings.Fields(forRV32)...)...)
	peers := []peer{
		{"arm64", "aarch64-linux-gnu-gcc", "-static -lm", platform.Request{Target: "linux-arm64"}},
		{"Thumb-2", "arm-linux-gnueabihf-gcc", "-static -fno-pie -lm", platform.Request{Target: "linux-arm32"}},
		{"RV32", "riscv64-unknown-elf-gcc", forRV32 + "-nostdlib " + support + " -lgcc", platform.Request{Target: "linux-riscv32"}},
	}
	tabulate(b, freestandingPrograms(b), names(peers), func(b *testing.B, p program) (ratios []float64) {
		for _, peer := range peers {
			plan, err := platform.Resolve(peer.request)
			if err != nil {
				b.Fatal(err)
			}
			count := func(executable string) float64 { return p.countInstructions(b, plan.Emulator(), plugin, executable) }
			ratios = append(ratios, count(p.bySecc(b, peer.request))/count(p.byC(b, peer.compiler, strings.Fields("-O2 "+peer.flags)...)))
		}
		return ratios
	})
}

func (p program) countInstructions(b *testing.B, emulator, plugin, executable string) float64 {
	var printed strings.Builder
	command := exec.CommandContext(b.Context(), testtool.Need(b, emulator), "-plugin", plugin, executable)
	command.Stderr = &printed
	p.run(b, command)
	count, err := strconv.ParseFloat(strings.TrimSpace(printed.String()), 64)
	if err != nil {
		b.Fatal(err)
	}
	return count
}

// BenchmarkSize gives the bytes of code in the `size` profile, over those for gcc -Os.
func BenchmarkSize(b *testing.B) {
	peers := []peer{
		{"Cortex-M3", "arm-none-eabi-gcc", "-mcpu=cortex-m3 -mthumb -Itools/freestanding", platform.Request{Device: "mps2-an385", Profile: "size"}},
		{"RV32IMAC", "riscv64-unknown-elf-gcc", forRV32 + "-mno-relax", platform.Request{Device: "qemu-virt-riscv32", Profile: "size"}},
	}
	tabulate(b, freestandingPrograms(b), names(peers), func(b *testing.B, p program) (ratios []float64) {
		for _, peer := range peers {
			theirs, err := os.ReadFile(p.byC(b, peer.compiler, strings.Fields("-Os -c "+peer.flags)...))
			if err != nil {
				b.Fatal(err)
			}
			ours := p.compile(b, peer.request, build.Object).Output
			ratios = append(ratios, codeBytes(b, ours, isProgramsOwn)/codeBytes(b, theirs, func(string) bool { return true }))
		}
		return ratios
	})
}

// isProgramsOwn takes the program's functions, instances and glue, and the entry that its `main` may be inlined into.
func isProgramsOwn(function string) bool {
	return strings.Contains(function, "main.") || function == "secc_start"
}

func codeBytes(b *testing.B, object []byte, counts func(function string) bool) (total float64) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		b.Fatal(err)
	}
	symbols, err := file.Symbols()
	if err != nil {
		b.Fatal(err)
	}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && counts(symbol.Name) {
			total += float64(symbol.Size)
		}
	}
	return total
}
