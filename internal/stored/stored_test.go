package stored_test

import (
	"os"
	"reflect"
	"testing"

	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/stored"
	"github.com/secc-lang/secc/ssa"
)

func TestRoundTrip(t *testing.T) {
	text, err := os.ReadFile("../../ssa/testdata/everything.ssa")
	if err != nil {
		t.Fatal(err)
	}
	module, err := ssa.Parse("everything.ssa", string(text))
	if err != nil {
		t.Fatal(err)
	}
	table, record := memo.NewTable(nil), memo.NewWriter()
	bodies := stored.New(table, module)
	bodies.StoreAll(2)
	bodies.WriteModule(record)
	if lacking, _ := stored.ReadModule(memo.NewReader(record.Written()), memo.NewTable(nil)); lacking != nil {
		t.Error("a module was read without its functions")
	}
	again, bodies := stored.ReadModule(memo.NewReader(record.Written()), memo.NewTable(table.Added()))
	if bodies.OpenAll(); again.String() != module.String() {
		t.Errorf("read back as\n%s", again)
	}
}

// A field that is not coded would make cached builds differ, so a new one must come here.
func TestEveryFieldIsCoded(t *testing.T) {
	for coded, fields := range map[reflect.Type]int{
		reflect.TypeFor[ssa.Func](): 14, reflect.TypeFor[ssa.Instr](): 9, reflect.TypeFor[ssa.BasicBlock](): 4,
		reflect.TypeFor[ssa.Position](): 5, reflect.TypeFor[ssa.Module](): 6, reflect.TypeFor[ssa.Address](): 3,
		reflect.TypeFor[ssa.Variable](): 9,
	} {
		if coded.NumField() != fields {
			t.Errorf("%s has %d fields, and %d are coded", coded, coded.NumField(), fields)
		}
	}
}
