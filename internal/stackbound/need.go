package stackbound

import "slices"

// Cause is a reason for a need to have no bound.
type Cause uint8

// The causes.
const (
	NoCause       Cause = iota
	Cycle               // functions call each other
	ForeignCall         // a function's use is not declared
	UnknownTarget       // a function calls through a pointer that may lead anywhere
	GrowingFrame        // a function takes more stack as it runs
)

// Obstacle says why there is no bound.
type Obstacle struct {
	Cause Cause
	// Path is the calls from the root. It ends with the function at fault, or with the first of a cycle.
	Path  []string
	Cycle []string // each calls the next, and the last the first
}

// Frame is one step of a path down the stack.
type Frame struct {
	Name  string
	Bytes uint64
	// IsEntry marks what taking an interrupt pushes. The name is that of the interrupt.
	IsEntry bool
}

// Need is the most stack that something can use. With an obstacle, it is that of the part that has a bound.
type Need struct {
	Bytes    uint64
	Path     []Frame // the deepest; its frames add up to Bytes
	Obstacle *Obstacle
}

// Then returns the need of other on top of n.
func (n Need) Then(other Need) Need {
	if n.Obstacle == nil {
		n.Obstacle = other.Obstacle
	}
	return Need{n.Bytes + other.Bytes, slices.Concat(n.Path, other.Path), n.Obstacle}
}

// Or returns the need of running either.
func (n Need) Or(other Need) Need {
	if n.Obstacle == nil {
		n.Obstacle = other.Obstacle
	}
	if other.Bytes > n.Bytes {
		n.Bytes, n.Path = other.Bytes, other.Path
	}
	return n
}

// A vertex is a node while some number of panics are being reported. Counting them unrolls the
// cycle through a panic handler that can itself panic.
type vertex int32

const noVertex vertex = -1

type visit struct {
	isSeen, isOpen bool
	next           int32  // the callee to look at next
	bytes          uint64 // with its own frame, once it is closed
	deepest        vertex // of its callees
	blocked        vertex // a callee that has no bound or closes a cycle
	isUnbounded    bool
}

func (g *Graph) nodeOf(v vertex) *node { return &g.nodes[int(v)%len(g.nodes)] }

// step returns where a call leads, or noVertex if it takes nothing of this stack.
func (g *Graph) step(from vertex, callee nodeID) vertex {
	panics := int(from) / len(g.nodes)
	if g.nodes[callee].isPanic {
		panics++
	}
	if panics > maxPanics || g.nodes[callee].isFresh {
		return noVertex
	}
	return vertex(panics*len(g.nodes) + int(callee))
}

// search visits all that a vertex leads to, depth first, and each only once.
func (g *Graph) search(root vertex) {
	var open []vertex
	enter := func(v vertex) {
		if !g.visits[v].isSeen {
			g.visits[v] = visit{isSeen: true, isOpen: true, deepest: noVertex, blocked: noVertex, isUnbounded: g.nodeOf(v).obstacle != NoCause}
			open = append(open, v)
		}
	}
	for enter(root); len(open) > 0; {
		v := open[len(open)-1]
		at, n := &g.visits[v], g.nodeOf(v)
		if int(at.next) == len(n.callees) {
			at.bytes, at.isOpen, open = at.bytes+n.frame, false, open[:len(open)-1]
			continue
		}
		to := g.step(v, n.callees[at.next])
		if to != noVertex && !g.visits[to].isSeen {
			enter(to)
			continue
		}
		at.next++
		if to == noVertex {
			continue
		}
		callee := &g.visits[to]
		if !at.isUnbounded && (callee.isOpen || callee.isUnbounded) {
			at.isUnbounded, at.blocked = true, to
		}
		if !callee.isOpen && callee.bytes > at.bytes {
			at.bytes, at.deepest = callee.bytes, to
		}
	}
}

// Need returns the need of a call of a function.
func (g *Graph) Need(f Function) Need {
	root := vertex(g.defined[f])
	g.search(root)
	need := Need{Bytes: g.visits[root].bytes}
	for v := root; v != noVertex; v = g.visits[v].deepest {
		if n := g.nodeOf(v); !n.isGroup {
			need.Path = append(need.Path, Frame{Name: n.name, Bytes: n.frame})
		}
	}
	if g.visits[root].isUnbounded {
		need.Obstacle = g.obstacle(root)
	}
	return need
}

// NeedOf is Need for the function of a name. One that is not defined needs nothing.
func (g *Graph) NeedOf(name string) Need {
	if f, known := g.named(name); known {
		return g.Need(f)
	}
	return Need{}
}

// obstacle follows the calls that have no bound, until they end or come round again.
func (g *Graph) obstacle(root vertex) *Obstacle {
	var names []string
	positions := map[vertex]int{}
	for v := root; ; v = g.visits[v].blocked {
		if first, isRepeated := positions[v]; isRepeated {
			return &Obstacle{Cause: Cycle, Path: names[:first+1], Cycle: names[first:]}
		}
		n := g.nodeOf(v)
		positions[v] = len(names)
		if !n.isGroup {
			names = append(names, n.name)
		}
		if n.obstacle != NoCause {
			return &Obstacle{Cause: n.obstacle, Path: names}
		}
	}
}

// LargestFrame returns the largest of the frames that the needs asked for so far lead to.
func (g *Graph) LargestFrame() (bytes uint64) {
	for v := range g.visits {
		if g.visits[v].isSeen {
			bytes = max(bytes, g.nodeOf(vertex(v)).frame)
		}
	}
	return bytes
}
