package opt

import (
	"flag"
	"fmt"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

var seeds = flag.Uint64("seeds", 40, "how many random programs each test tries")

var levels = []platform.Optimization{platform.OptimizeSpeed, platform.OptimizeSize, platform.OptimizeNone}

func optimized(t testing.TB, c *irtest.Case, options Options) *ssa.Module {
	t.Helper()
	m := c.Module(t)
	if err := Run(m, options); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	return m
}

func TestRandomPrograms(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c := irtest.Generate(t, seed, irtest.Config{
				WordBytes: 4 << (seed % 2), Widest: []ssa.Type{ssa.I64, ssa.I32, ssa.I256}[seed%3], Statements: 10 + int(seed%50), Managed: true,
			})
			for _, level := range levels {
				c.Check(t, optimized(t, c, Options{Level: level, Verify: true}))
			}
		})
	}
}
