package stackbound

import (
	"debug/elf"
	"fmt"
	"slices"
	"testing"

	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/obj"
)

type function struct {
	name  string
	bytes uint64
	calls []string
}

func objectOf(functions ...function) []*obj.File {
	object, numbers := &obj.File{Machine: elf.EM_ARM}, map[string]obj.SymbolIndex{}
	for i, f := range functions {
		numbers[f.name] = obj.SymbolIndex(i)
		object.Symbols = append(object.Symbols, obj.Symbol{Name: f.name, Binding: elf.STB_GLOBAL, Type: elf.STT_FUNC, Section: obj.SectionIndex(i)})
		object.Stacks = append(object.Stacks, obj.StackUse{Function: obj.SymbolIndex(i), Bytes: f.bytes})
	}
	for _, f := range functions {
		section := obj.Section{Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR}
		for _, callee := range f.calls {
			section.Relocations = append(section.Relocations, obj.Relocation{Type: uint32(elf.R_ARM_THM_PC22), Symbol: numbers[callee]})
		}
		object.Sections = append(object.Sections, section)
	}
	return []*obj.File{object}
}

func TestCycleIsNamedFromEveryRoot(t *testing.T) {
	g := New(Program{Objects: objectOf(
		function{"main", 1, []string{"leaf", "a"}}, function{"leaf", 500, nil},
		function{"a", 10, []string{"b"}}, function{"b", 100, []string{"leaf", "a"}},
	)})
	if need := g.NeedOf("main"); need.Bytes != 611 || !slices.Equal(need.Obstacle.Path, []string{"main", "a"}) || !slices.Equal(need.Obstacle.Cycle, []string{"a", "b"}) {
		t.Errorf("main needs %d: %+v", need.Bytes, need.Obstacle)
	}
	if obstacle := g.NeedOf("b").Obstacle; obstacle == nil || !slices.Equal(obstacle.Cycle, []string{"b", "a"}) {
		t.Errorf("b has the obstacle %+v", obstacle)
	}
	checks := g.Checks(Checking{Allows: func(Function) bool { return true }, Above: 1000})
	var got []string
	for _, check := range checks {
		got = append(got, fmt.Sprint(check.Function.Name(), check.Bytes))
	}
	if want := []string{"main501", "a10", "b600"}; !slices.Equal(got, want) {
		t.Errorf("the checks are %v, want %v", got, want)
	}
}

func TestPanicHandlerCountsTwice(t *testing.T) {
	objects := objectOf(function{"main", 1, []string{"panic"}}, function{"panic", 10, []string{"handler"}}, function{"handler", 100, []string{"panic"}})
	if need := New(Program{Objects: objects, Panics: []string{"panic"}}).NeedOf("main"); need.Bytes != 221 || need.Obstacle != nil {
		t.Errorf("got %+v", need)
	}
}

func TestLongChainsWithManyPaths(t *testing.T) {
	functions := make([]function, 20000)
	for i := range functions {
		functions[i] = function{name: fmt.Sprint(i), bytes: 8}
		if i+2 < len(functions) {
			functions[i].calls = []string{fmt.Sprint(i + 2), fmt.Sprint(i + 1)}
		}
	}
	if need := New(Program{Objects: objectOf(functions...)}).NeedOf("0"); need.Bytes != 8*19999 || need.Obstacle != nil {
		t.Errorf("got %d bytes", need.Bytes)
	}
}

func TestNestsOfHandlers(t *testing.T) {
	g := New(Program{Objects: objectOf(function{"a", 1000, nil}, function{"b", 2000, nil}, function{"c", 4000, nil}, function{"d", 8000, nil})})
	handler := func(symbol, interrupt string, priority int) Handler {
		return Handler{Symbol: symbol, Root: execution.Root{Context: execution.InterruptContext, Interrupt: interrupt, Priority: priority}}
	}
	varying := func(h Handler) Handler { h.Root.Varies = true; return h }
	fault := func(h Handler) Handler { h.IsFault = true; return h }
	a, b, c := handler("a", "A", 2), handler("b", "B", 1), handler("c", "C", 1)
	for name, test := range map[string]struct {
		controller execution.Controller
		handlers   []Handler
		want       uint64
	}{
		"by priority": {execution.NVIC, []Handler{a, b, c}, 5002},
		"NMI":         {execution.NVIC, []Handler{handler("d", "NMI", 0), a, b}, 11003},
		"varying":     {execution.NVIC, []Handler{varying(b), varying(c), a}, 7003},
		"unbound":     {execution.NVIC, []Handler{b, c, handler("d", "", 0)}, 12002},
		"faults":      {execution.NVIC, []Handler{a, fault(handler("b", "BusFault", 0)), fault(handler("c", "UsageFault", 0)), fault(handler("d", "HardFault", 0))}, 13003},
		"no nesting":  {execution.PLIC, []Handler{a, varying(b), c}, 4001},
	} {
		if got := g.Handlers(test.handlers, execution.Model{Controller: test.controller, EntryBytes: 1}); got.Bytes != test.want {
			t.Errorf("%s: got %d by %v, want %d", name, got.Bytes, got.Path, test.want)
		}
	}
}
