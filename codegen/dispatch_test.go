package codegen

import (
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/ssa"
)

func TestEachCaseDispatchesFromOneTable(t *testing.T) {
	m := machine{platform: "linux-amd64", word: ssa.I64}
	var listing strings.Builder
	m.compile(t, irtest.Load(t, "testdata/run/dispatch.txtar")[0].Module(t), "all", Options{Listing: &listing})
	jumps := regexp.MustCompile(`jmp .*\*8.*`).FindAllString(listing.String(), -1)
	if len(jumps) < 4 || strings.Count(listing.String(), ".Ltable0:") != 1 || strings.Contains(listing.String(), ".Ltable1") {
		t.Errorf("want four jumps or more, through one table:\n%s", &listing)
	}
}
