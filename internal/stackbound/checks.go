package stackbound

// Catching an overflow.
//
// Whether a program needs that is known only once all its code exists, so the code is not changed.
// A shim, a few instructions in an object of their own, goes in front of a function instead: all
// that referred to the function then refers to the shim, which ends with a jump to it.

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/obj"
)

// Check says that a function must make sure of some bytes of stack before it starts.
type Check struct {
	Function Function
	Bytes    uint64
}

// Checking says where checks go.
type Checking struct {
	// Allows reports whether a function can have a check.
	Allows func(Function) bool
	// Above is the largest need that a function with a bound may have without a check.
	Above uint64
	// AfterGrowth names the function that is called each time a frame has grown.
	AfterGrowth string
}

// Checks chooses among the functions that the needs asked for so far lead to. Each check covers all
// that can happen before the next. From then on a need, too, reaches only as far as the next check.
func (g *Graph) Checks(checking Checking) []Check {
	isChecked := make([]bool, len(g.nodes))
	for v, at := range g.visits {
		if id := v % len(g.nodes); at.isSeen && id < len(g.defined) {
			n := &g.nodes[id]
			isWanted := at.isUnbounded || at.bytes > checking.Above || n.name == checking.AfterGrowth
			isChecked[id] = isChecked[id] || isWanted && !n.isFresh && checking.Allows(n.Function)
		}
	}
	for id := range g.nodes {
		g.nodes[id].isFresh = g.nodes[id].isFresh || isChecked[id]
	}
	clear(g.visits)
	var checks []Check
	var growing uint64
	for id := range g.nodes {
		if n := &g.nodes[id]; isChecked[id] {
			g.search(vertex(id))
			checks = append(checks, Check{n.Function, g.visits[id].bytes})
			if n.obstacle == GrowingFrame {
				growing = max(growing, g.visits[id].bytes)
			}
		}
	}
	for i := range checks {
		if checks[i].Function.Name() == checking.AfterGrowth {
			checks[i].Bytes += growing
		}
	}
	return checks
}

// Pointee returns the function whose address lies at an offset in another, such as a vector table.
func (g *Graph) Pointee(table Function, offset uint64) (Function, bool) {
	for _, r := range table.Object.Sections[table.Object.Symbols[table.Symbol].Section].Relocations {
		if r.Offset == offset {
			return g.resolve(table.Object, r.Symbol)
		}
	}
	return Function{}, false
}

// Shim is code to put in front of a function. It defines `secc_shim`, and goes on to `secc_next`.
type Shim struct {
	Before Function
	Code   *obj.File
}

// Interpose changes the graph's objects and the shims, which are then to be linked together.
func (g *Graph) Interpose(shims []Shim) {
	names := map[Function]string{}
	for i, shim := range shims {
		target := shim.Before
		names[target] = fmt.Sprintf("guard:%s#%d", target.Name(), i)
		next := target.Object.Symbols[target.Symbol]
		if next.Binding == elf.STB_LOCAL {
			next.Name, next.Binding, next.Size = fmt.Sprintf("guarded:%s#%d", next.Name, i), elf.STB_GLOBAL, 0
			target.Object.Symbols = append(target.Object.Symbols, next)
		}
		for j := range shim.Code.Symbols {
			switch symbol := &shim.Code.Symbols[j]; symbol.Name {
			case "secc_shim":
				symbol.Name = names[target]
			case "secc_next":
				symbol.Name = next.Name
			}
		}
	}
	for _, object := range g.objects {
		g.redirect(object, names)
	}
}

func (g *Graph) redirect(object *obj.File, names map[Function]string) {
	added := map[Function]obj.SymbolIndex{}
	for i := range object.Sections {
		section := &object.Sections[i]
		if section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		section.Relocations = slices.Clone(section.Relocations)
		for j := range section.Relocations {
			// A jump table points into its function, with a positive addend.
			r := &section.Relocations[j]
			target, known := g.resolve(object, r.Symbol)
			if !known || names[target] == "" || r.Addend > 0 {
				continue
			}
			if _, isAdded := added[target]; !isAdded {
				added[target] = obj.SymbolIndex(len(object.Symbols))
				object.Symbols = append(object.Symbols, obj.Symbol{Name: names[target], Binding: elf.STB_GLOBAL, Section: obj.Undefined})
			}
			r.Symbol = added[target]
		}
	}
}
