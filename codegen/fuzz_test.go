package codegen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// FuzzAssembly gives one text to an assembler as a file and as a template. What it accepts must be a valid object.
func FuzzAssembly(f *testing.F) {
	var plans []*platform.Plan
	for i, c := range []struct{ target, cpu, folders string }{
		{"linux-amd64", "", "linux-amd64"},
		{"linux-arm64", "", "linux-arm64"},
		{"linux-arm32", "cortex-m4", "linux-arm32 cortex-m cortex-m/shims"},
		{"linux-riscv32", "rv32imafdc", "linux-riscv32 rv32 rv32/shims"},
	} {
		plan, err := platform.Resolve(platform.Request{Target: c.target, CPU: c.cpu})
		if err != nil {
			f.Fatal(err)
		}
		plans = append(plans, plan)
		for folder := range strings.FieldsSeq(c.folders) {
			paths, _ := filepath.Glob("../runtime/" + folder + "/*.s")
			for _, path := range paths {
				text, err := os.ReadFile(path)
				if err != nil {
					f.Fatal(err)
				}
				for line := range strings.Lines(string(text)) {
					if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
						f.Add(uint8(i), line)
					}
				}
				f.Add(uint8(i), string(text))
			}
		}
	}
	f.Fuzz(func(t *testing.T, target uint8, text string) {
		plan := plans[int(target)%len(plans)]
		_ = CheckAssembly(ssa.Assembly{Template: text}, plan) // it may refuse, but not panic
		file, err := Assemble("a.s", ".function fuzzed\n.stack 0\n"+text, plan)
		if err != nil {
			return
		}
		if _, err := obj.Write(file); err != nil {
			t.Errorf("the object is not valid: %v", err)
		}
	})
}
