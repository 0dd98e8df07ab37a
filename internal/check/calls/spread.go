package calls

import "github.com/secc-lang/secc/internal/mir"

// Gain is told of an edge that leaves a node. It reports whether the search is to go on from the other end.
type Gain func(from *Node, e Edge) bool

// Up goes from some nodes to their callers, breadth first.
func Up(seeds []*Node, ways Way, gain Gain) {
	spread(seeds, ways, func(n *Node) []Edge { return n.Callers }, gain)
}

// Down goes from some nodes to what they lead to, breadth first.
func Down(seeds []*Node, ways Way, gain Gain) {
	spread(seeds, ways, func(n *Node) []Edge { return n.Calls }, gain)
}

func spread(seeds []*Node, ways Way, edges func(*Node) []Edge, gain Gain) {
	for queue := seeds[:len(seeds):len(seeds)]; len(queue) > 0; queue = queue[1:] {
		for _, e := range edges(queue[0]) {
			if e.Way&ways != 0 && gain(queue[0], e) {
				queue = append(queue, e.Node)
			}
		}
	}
}

// Set is some nodes.
type Set map[*Node]bool

// SetOf returns the set of some nodes.
func SetOf(nodes ...*Node) Set {
	set := make(Set, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// Gain adds the other end of an edge, and reports whether that is news.
func (s Set) Gain(_ *Node, e Edge) bool {
	isNews := !s[e.Node]
	s[e.Node] = true
	return isNews
}

// Reached returns some nodes and all that they lead to in the given ways.
func Reached(seeds []*Node, ways Way) Set {
	reached := SetOf(seeds...)
	Down(seeds, ways, reached.Gain)
	return reached
}

// Where returns the nodes that pass a test.
func (g *Graph) Where(test func(*Node) bool) (found []*Node) {
	for _, n := range g.Nodes {
		if test(n) {
			found = append(found, n)
		}
	}
	return found
}

// InLoop reports whether one run of the caller can take an edge more than once.
func (e Edge) InLoop() bool {
	if e.caller.Body == nil {
		return true
	}
	if e.caller.loops == nil {
		e.caller.loops = mir.InLoops(e.caller.Body.Blocks)
	}
	return e.caller.loops[e.block]
}

// RunsOnce reports whether a function is plain to run at most once: one chain of calls and spawns
// leads to it, and no loop.
func (g *Graph) RunsOnce(n *Node) bool {
	for range g.Nodes {
		if len(n.Callers) == 0 {
			return true
		}
		only := n.Callers[0]
		if len(n.Callers) > 1 || only.Way&(Direct|Spawns) == 0 || only.InLoop() {
			return false
		}
		n = only.Node
	}
	return false
}
