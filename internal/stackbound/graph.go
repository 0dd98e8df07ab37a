// Package stackbound computes how much stack a program can use, from the frames that its objects
// record and the calls that their relocations show. It knows nothing of any source language.
// Veneers use no stack, so the result holds however the objects are then laid out.
package stackbound

import (
	"cmp"
	"debug/elf"
	"iter"
	"strings"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

// NoPromise is the entry of Program.Foreign for a function about which nothing is known.
const NoPromise = -1

// Program is what there is to know about the code.
type Program struct {
	Objects []*obj.File
	// Foreign says how many bytes a call of each function needs. That is trusted, and hides any code of that name.
	Foreign map[string]int64
	// Fresh names the functions that start on an empty stack, so that a call of one costs nothing.
	Fresh []string
	// Panics names the functions that report a panic. One may panic while they do, but then no other.
	Panics []string
}

const maxPanics = 2

// Function is a function that an object defines.
type Function struct {
	Object *obj.File
	Symbol obj.SymbolIndex
}

// Name returns the name of the function's symbol.
func (f Function) Name() string { return f.Object.Symbols[f.Symbol].Name }

type nodeID int32

// A node is a function, or a group of them. Indirect calls lead to groups, which keeps the edges linear in the code.
type node struct {
	Function // zero for a group, and for foreign code
	name     string
	frame    uint64
	callees  []nodeID
	obstacle Cause // of its own
	isGroup  bool
	isFresh  bool
	isPanic  bool
	isTaken  bool // something holds its address
}

// Graph is a call graph. It is not safe for concurrent use.
type Graph struct {
	objects  []*obj.File
	nodes    []node
	defined  map[Function]nodeID
	globals  map[string]Function
	locals   map[string]Function // of each name, the first
	foreign  map[string]nodeID
	groups   map[string]nodeID
	promises map[string]int64
	visits   []visit // by vertex
}

// New builds the graph of valid objects.
func New(program Program) *Graph {
	g := &Graph{
		objects: program.Objects, promises: program.Foreign,
		defined: map[Function]nodeID{}, globals: map[string]Function{}, locals: map[string]Function{},
		foreign: map[string]nodeID{}, groups: map[string]nodeID{},
	}
	for _, object := range g.objects {
		g.addFunctions(object)
	}
	for _, object := range g.objects {
		g.addDirectCalls(object)
	}
	for _, object := range g.objects {
		g.addIndirectCalls(object)
	}
	for _, name := range program.Fresh {
		if f, known := g.globals[name]; known {
			g.nodes[g.defined[f]].isFresh = true
		}
	}
	for _, name := range program.Panics {
		for id := range g.nodes {
			g.nodes[id].isPanic = g.nodes[id].isPanic || g.nodes[id].name == name
		}
	}
	g.visits = make([]visit, len(g.nodes)*(maxPanics+1))
	return g
}

func (g *Graph) add(n node) nodeID {
	g.nodes = append(g.nodes, n)
	return nodeID(len(g.nodes) - 1)
}

func (g *Graph) addFunctions(object *obj.File) {
	for i := range object.Symbols {
		if symbol := &object.Symbols[i]; symbol.Type == elf.STT_FUNC && symbol.Section >= 0 {
			f := Function{object, obj.SymbolIndex(i)}
			g.defined[f] = g.add(node{Function: f, name: symbol.Name, obstacle: ForeignCall})
			if symbol.Binding != elf.STB_LOCAL {
				g.globals[symbol.Name] = f
			} else if _, isTaken := g.locals[symbol.Name]; !isTaken {
				g.locals[symbol.Name] = f
			}
		}
	}
	for use, id := range g.uses(object) {
		n := &g.nodes[id]
		n.frame, n.obstacle = use.Bytes+use.Growth, NoCause
		if use.Growth > 0 {
			n.obstacle = GrowingFrame
		}
	}
}

func (g *Graph) uses(object *obj.File) iter.Seq2[*obj.StackUse, nodeID] {
	return func(yield func(*obj.StackUse, nodeID) bool) {
		for i := range object.Stacks {
			if id, known := g.defined[Function{object, object.Stacks[i].Function}]; known && !yield(&object.Stacks[i], id) {
				return
			}
		}
	}
}

// resolve returns the function that a symbol of an object stands for, if it is one that is defined.
func (g *Graph) resolve(object *obj.File, symbol obj.SymbolIndex) (Function, bool) {
	if symbol == obj.NoSymbol {
		return Function{}, false
	}
	if object.Symbols[symbol].Section == obj.Undefined {
		return g.Lookup(object.Symbols[symbol].Name)
	}
	_, known := g.defined[Function{object, symbol}]
	return Function{object, symbol}, known
}

// Lookup returns the global function of a name.
func (g *Graph) Lookup(name string) (Function, bool) {
	f, known := g.globals[name]
	return f, known
}

// named is Lookup for a function that may also be local.
func (g *Graph) named(name string) (Function, bool) {
	if f, known := g.globals[name]; known {
		return f, true
	}
	f, known := g.locals[name]
	return f, known
}

// addDirectCalls gives each function the calls of its whole section.
func (g *Graph) addDirectCalls(object *obj.File) {
	machine, calls := reloc.ForMachine(object.Machine), make([][]nodeID, len(object.Sections))
	for i := range object.Sections {
		if object.Sections[i].Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		for _, r := range object.Sections[i].Relocations {
			switch target, known := g.resolve(object, r.Symbol); {
			case r.Symbol != obj.NoSymbol && machine.Calls(r.Type):
				calls[i] = append(calls[i], g.callee(object.Symbols[r.Symbol].Name, target, known))
			case known:
				g.nodes[g.defined[target]].isTaken = true
			}
		}
	}
	for use, id := range g.uses(object) {
		g.nodes[id].callees = append(g.nodes[id].callees, calls[object.Symbols[use.Function].Section]...)
	}
}

func (g *Graph) callee(name string, definition Function, isDefined bool) nodeID {
	promise, isForeign := g.promises[name]
	if isDefined && !isForeign {
		return g.defined[definition]
	}
	id, known := g.foreign[name]
	if !known {
		n := node{name: name, obstacle: ForeignCall}
		if isForeign && promise != NoPromise {
			n.frame, n.obstacle = uint64(promise), NoCause
		}
		id = g.add(n)
		g.foreign[name] = id
	}
	return id
}

func (g *Graph) addIndirectCalls(object *obj.File) {
	for use, id := range g.uses(object) {
		for _, name := range use.Indirect {
			if name == "" {
				g.nodes[id].obstacle = cmp.Or(g.nodes[id].obstacle, UnknownTarget)
				continue
			}
			group := g.group(name)
			g.nodes[id].callees = append(g.nodes[id].callees, group)
		}
		for _, name := range use.Groups {
			if group := g.group(name); g.nodes[id].isTaken {
				g.nodes[group].callees = append(g.nodes[group].callees, id)
			}
		}
	}
}

const singlePrefix = "@"

// GroupOfSymbol returns the group that has only one function, which need not say so.
func GroupOfSymbol(name string) string { return singlePrefix + name }

func (g *Graph) group(name string) nodeID {
	id, known := g.groups[name]
	if known {
		return id
	}
	group := node{name: name, isGroup: true}
	if symbol, isSingle := strings.CutPrefix(name, singlePrefix); isSingle {
		definition, isDefined := g.named(symbol)
		group.callees = []nodeID{g.callee(symbol, definition, isDefined)}
	}
	g.groups[name] = g.add(group)
	return g.groups[name]
}

// Frames returns the frame of every function, by name.
func (g *Graph) Frames() map[string]uint64 {
	frames := make(map[string]uint64, len(g.defined))
	for _, n := range g.nodes[:len(g.defined)] {
		frames[n.name] = max(frames[n.name], n.frame)
	}
	return frames
}
