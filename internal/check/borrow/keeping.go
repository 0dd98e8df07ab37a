package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The captures of a callable can stay in the frame that makes it, unless it may be kept: returned,
// or stored anywhere but in locals. A search follows it, and references to it, from local to local
// and into callees, without regard to order.

type keeping struct {
	*checker
	graphs   map[*typed.Func]*flowGraph
	carriers map[*types.Type]bool
}

// A flowGraph says where the callables in each local of one body can go.
type flowGraph struct {
	body  *mir.Body
	nodes []flowNode
}

type flowNode struct {
	next           []slot
	isKept, isSafe bool
}

// A slot is a local of some function.
type slot struct {
	fn    *typed.Func
	local mir.LocalID
}

func newKeeping(c *checker) *keeping {
	return &keeping{checker: c, graphs: map[*typed.Func]*flowGraph{}, carriers: map[*types.Type]bool{}}
}

// placeClosures marks the callables of a body whose captures need a block, but not the heap.
func (k *keeping) placeClosures(body *mir.Body) {
	var repeats []bool
	for id := range body.Written {
		for _, statement := range body.Written[id].Statements {
			assign, ok := statement.(*mir.Assign)
			if !ok || body.Func.HasErrors {
				continue
			}
			callable, ok := assign.Value.(*mir.Callable)
			if !ok || !callable.NeedsHeap(k.program.Types.WordBytes) || !assign.Place.IsWhole() {
				continue
			}
			if repeats == nil {
				repeats = mir.InLoops(body.Written)
			}
			start := slot{body.Func, assign.Place.Local}
			callable.InFrame = !k.isKept(start) && (!repeats[id] || !k.outlivesPass(start))
		}
	}
}

// search calls visit with each slot that a callable can reach, until that returns true. It goes on
// from those that follow accepts.
func (k *keeping) search(start slot, follow, visit func(slot) bool) (reached []slot, found bool) {
	reached, seen := []slot{start}, map[slot]bool{start: true}
	for i := 0; i < len(reached); i++ {
		if !follow(reached[i]) {
			continue
		}
		if visit(reached[i]) {
			return nil, true
		}
		for _, next := range k.node(reached[i]).next {
			if !seen[next] {
				seen[next], reached = true, append(reached, next)
			}
		}
	}
	return reached, false
}

func (k *keeping) isKept(start slot) bool {
	reached, isKept := k.search(start, func(s slot) bool { return !k.node(s).isSafe }, func(s slot) bool { return k.node(s).isKept })
	for _, s := range reached {
		k.node(s).isSafe = true
	}
	return isKept
}

// outlivesPass reports whether a callable that is made in a loop may still be there when the next
// pass needs its room. Only a variable that is assigned later than it is declared can do that.
func (k *keeping) outlivesPass(start slot) bool {
	locals := k.graphOf(start.fn).body.Locals
	_, found := k.search(start, func(s slot) bool { return s.fn == start.fn }, func(s slot) bool {
		variable := locals[s.local].Source
		return s != start && variable != nil && variable.Name != "" && variable.Mutable
	})
	return found
}

func (k *keeping) node(s slot) *flowNode {
	if g := k.graphOf(s.fn); int(s.local) < len(g.nodes) {
		return &g.nodes[s.local]
	}
	return &flowNode{isKept: true}
}

func (k *keeping) graphOf(fn *typed.Func) *flowGraph {
	g := k.graphs[fn]
	if g != nil {
		return g
	}
	g = &flowGraph{}
	k.graphs[fn] = g
	if f := k.functions[fn]; f != nil && f.body != nil {
		g.body = f.body
	} else if g.body = k.program.Body(fn); g.body == nil {
		return g
	}
	g.nodes = make([]flowNode, len(g.body.Locals))
	for id, local := range g.body.Locals {
		g.nodes[id].isKept = mir.LocalID(id) == mir.Result || slices.ContainsFunc(k.freedParts(local.Type), k.carries)
	}
	for statement := range mir.Statements(g.body.Written) {
		if assign, ok := statement.(*mir.Assign); ok {
			k.addFlows(g, assign)
		}
	}
	return g
}

// carries reports whether a value can be, hold or refer to a callable.
func (k *keeping) carries(t *types.Type) bool {
	carries, known := k.carriers[t]
	if !known {
		carries = anyPart(t, (*types.Type).IsReference, func(part *types.Type) bool {
			return part.Kind == types.Function || part.Kind == types.Interface
		})
		k.carriers[t] = carries
	}
	return carries
}

func (k *keeping) addFlows(g *flowGraph, assign *mir.Assign) {
	target := pathIn(g.body, &assign.Place)
	position := mir.LocalID(0)
	var operands []mir.Operand
	switch v := assign.Value.(type) {
	case *mir.Call:
		operands = v.Arguments
	case *mir.CallValue:
		operands, position = slices.Concat([]mir.Operand{v.Callee}, v.Arguments), -1
	case *mir.CallView:
		operands = slices.Concat([]mir.Operand{v.View}, v.Arguments)
	default:
		_, isIntrinsic := v.(*mir.Intrinsic)
		mir.Visitor(func(place *mir.Place, access mir.Access, _ source.Span) {
			if place.Static != nil || access == mir.Inspects || !k.carries(place.Type) {
				return
			}
			if from := &g.nodes[place.Local]; isIntrinsic || access == mir.Addresses || target.static != nil || target.isRaw || !target.isDirect() {
				from.isKept = true
			} else {
				from.next = append(from.next, slot{g.body.Func, target.local})
			}
		}).Value(assign)
		return
	}
	k.eachCallee(assign.Value, func(fn *typed.Func) {
		first := mir.Receiver
		if fn.Kind != typed.Lambda { // only a lambda takes the callable itself
			first += position
		}
		for i := range operands {
			if operand := &operands[i]; first+mir.LocalID(i) > mir.Result && operand.Kind != mir.Constant && operand.Place.Static == nil && k.carries(operand.Type()) {
				from := &g.nodes[operand.Place.Local]
				from.next = append(from.next, slot{fn, first + mir.LocalID(i)})
			}
		}
	})
}
