// Package cycles finds the cycles of a directed graph, for the imports of modules and the calls of functions alike.
package cycles

// Mark is what a search keeps in each node. Its zero value is that of a node not yet reached.
type Mark struct {
	number, lowest int32
	component      int32 // counted from 1
}

// Component returns the number of a node's component, in the order found, or -1 if it has none yet.
func (m Mark) Component() int32 { return m.component - 1 }

// Search finds strongly connected components by Tarjan's algorithm, with an explicit stack.
type Search[Node any] struct {
	Mark func(Node) *Mark
	// Successors is asked once for each node, when the search first reaches it.
	Successors func(Node) []Node
	// Found, if not nil, gets each component after all that it leads to. The members are in
	// postorder, and the slice is good only for the call.
	Found func(members []Node)

	nodes, components int32
	trail             []step[Node]
	finished          []Node // not yet in a component
}

type step[Node any] struct {
	node     Node
	mark     *Mark
	rest     []Node // the successors that it has yet to look at
	finished int    // how many were when it was reached
}

// From searches what a node leads to, but for what earlier calls have reached.
func (s *Search[Node]) From(root Node) {
	if s.Mark(root).number == 0 {
		s.enter(root)
	}
	for len(s.trail) > 0 {
		top := &s.trail[len(s.trail)-1]
		if len(top.rest) == 0 {
			s.leave()
			continue
		}
		next := s.Mark(top.rest[0])
		if next.number == 0 {
			s.enter(top.rest[0])
			continue
		}
		top.rest = top.rest[1:]
		if next.component == 0 {
			top.mark.lowest = min(top.mark.lowest, next.lowest)
		}
	}
}

func (s *Search[Node]) enter(node Node) {
	s.nodes++
	mark := s.Mark(node)
	mark.number, mark.lowest = s.nodes, s.nodes
	s.trail = append(s.trail, step[Node]{node, mark, s.Successors(node), len(s.finished)})
}

func (s *Search[Node]) leave() {
	top := s.trail[len(s.trail)-1]
	s.trail, s.finished = s.trail[:len(s.trail)-1], append(s.finished, top.node)
	if top.mark.lowest < top.mark.number {
		return
	}
	s.components++
	members := s.finished[top.finished:]
	for _, member := range members {
		s.Mark(member).component = s.components
	}
	if s.Found != nil {
		s.Found(members)
	}
	s.finished = s.finished[:top.finished]
}
