package emit

import (
	"cmp"
	"slices"
	"sort"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/debuginfo"
	"github.com/secc-lang/secc/ssa"
)

// The position of an instruction decides its scope: the chain of inlined calls, and in each of
// those the extents that hold it. So scopes stay right wherever the optimiser moves code.

// maxNesting is the depth from which a variable shares the scope of the one declared before it.
const maxNesting = 48

// scopeTree is the scopes of one function. Node 0 is the function, and a parent precedes its children.
type scopeTree struct {
	f       *ssa.Func
	nodes   []scopeNode
	calls   map[callKey]int32
	byPos   []int32             // one more than the node, once it is known
	records map[callKey][]int32 // of the variables of each call
	chain   []ssa.Pos
	marks   []scopeMark
}

// callKey is one copy of a function's body.
type callKey struct {
	site     ssa.Pos
	function ssa.Symbol
}

type scopeNode struct {
	parent, depth int32
	isCall        bool
	call          callKey
	file          int32
	start, end    int64   // in the source, if it is no call
	blocks        []int32 // of a call: the nodes for its extents, in order of their starts
	records       []int32
	ranges        []debuginfo.Range
	openedAt      uint32
}

type scopeMark struct {
	label asm.Label
	node  int32
}

func place(line, column int32) int64 { return int64(line)<<32 | int64(column) }

func (t *scopeTree) keyOf(pos ssa.Pos) callKey {
	if pos == 0 {
		return callKey{function: t.f.Symbol}
	}
	return callKey{t.f.Positions[pos].InlinedAt, t.f.Positions[pos].Function}
}

func (t *scopeTree) reset(f *ssa.Func) {
	t.f, t.nodes, t.marks = f, t.nodes[:0], t.marks[:0]
	t.calls, t.records, t.byPos = mach.Emptied(t.calls), mach.Emptied(t.records), mach.Zeroed(t.byPos, len(f.Positions))
	for i := range f.Variables {
		key := t.keyOf(f.Variables[i].Pos)
		t.records[key] = append(t.records[key], int32(i))
	}
	t.addCall(t.keyOf(0), -1)
}

func (t *scopeTree) add(node scopeNode) int32 {
	if node.parent >= 0 {
		node.depth = t.nodes[node.parent].depth + 1
	}
	t.nodes = append(t.nodes, node)
	return int32(len(t.nodes) - 1)
}

// addCall adds the node of a call, and below it those of its variables.
func (t *scopeTree) addCall(key callKey, parent int32) int32 {
	call := t.add(scopeNode{parent: parent, isCall: true, call: key})
	t.calls[key] = call
	bounds := func(record int32) (start, end int64) {
		scope := t.f.Variables[record].Scope
		return place(scope.Line, scope.Column), place(scope.EndLine, scope.EndColumn)
	}
	records, current := t.records[key], call
	slices.SortStableFunc(records, func(a, b int32) int {
		aStart, aEnd := bounds(a)
		bStart, bEnd := bounds(b)
		return cmp.Or(cmp.Compare(aStart, bStart), cmp.Compare(bEnd, aEnd))
	})
	for _, record := range records {
		if start, end := bounds(record); start != 0 {
			for current != call && t.nodes[current].end <= start {
				current = t.nodes[current].parent
			}
			if outer := &t.nodes[current]; outer.end != end || outer.start != start && outer.depth < maxNesting {
				current = t.add(scopeNode{parent: current, start: start, end: end, file: t.f.Positions[t.f.Variables[record].Pos].File})
				t.nodes[call].blocks = append(t.nodes[call].blocks, current)
			}
		}
		t.nodes[current].records = append(t.nodes[current].records, record)
	}
	return call
}

// nodeOf returns the innermost scope of a position.
func (t *scopeTree) nodeOf(pos ssa.Pos) int32 {
	t.chain = t.chain[:0]
	for ; pos != 0 && t.byPos[pos] == 0; pos = t.f.Positions[pos].InlinedAt {
		t.chain = append(t.chain, pos)
	}
	node := max(t.byPos[pos]-1, 0)
	for _, inner := range slices.Backward(t.chain) {
		call, known := t.calls[t.keyOf(inner)]
		if !known {
			call = t.addCall(t.keyOf(inner), node)
		}
		node = t.within(call, &t.f.Positions[inner])
		t.byPos[inner] = node + 1
	}
	return node
}

func (t *scopeTree) within(call int32, position *ssa.Position) int32 {
	blocks, at := t.nodes[call].blocks, place(position.Line, position.Column)
	after := sort.Search(len(blocks), func(i int) bool { return t.nodes[blocks[i]].start > at })
	if after == 0 {
		return call
	}
	node := blocks[after-1]
	for node != call && (t.nodes[node].end <= at || t.nodes[node].file != position.File) {
		node = t.nodes[node].parent
	}
	return node
}

// enter says that the code from here on has a position.
func (t *scopeTree) enter(pos ssa.Pos, buffer *asm.Buffer) {
	current := int32(0)
	if len(t.marks) > 0 {
		current = t.marks[len(t.marks)-1].node
	}
	if node := t.nodeOf(pos); node != current {
		t.marks = append(t.marks, scopeMark{buffer.Mark(), node})
	}
}

// findRanges gives each node the code that it and its descendants cover.
func (t *scopeTree) findRanges(buffer *asm.Buffer, size uint32) {
	current := int32(0)
	moveTo := func(next int32, offset uint32) {
		for leaving, entering := current, next; leaving != entering; {
			if left, entered := &t.nodes[leaving], &t.nodes[entering]; left.depth >= entered.depth {
				left.ranges, leaving = append(left.ranges, debuginfo.Range{Start: left.openedAt, End: offset}), left.parent
			} else {
				entered.openedAt, entering = offset, entered.parent
			}
		}
		current = next
	}
	for i, mark := range t.marks {
		start, end := uint32(buffer.Offset(mark.label)), size
		if i+1 < len(t.marks) {
			end = uint32(buffer.Offset(t.marks[i+1].label))
		}
		if start < end {
			moveTo(mark.node, start)
		}
	}
	moveTo(0, size)
}

// describeScopes lists the scopes that have code, or none if the function is the only one and is empty.
func (e *Emitter) describeScopes(size uint32) (scopes []debuginfo.Scope) {
	t := &e.scopes
	if len(t.marks) == 0 && len(t.nodes[0].records) == 0 {
		return nil
	}
	t.findRanges(&e.Buffer, size)
	firstChild, sibling := make([]int32, len(t.nodes)), make([]int32, len(t.nodes))
	for id := int32(len(t.nodes)) - 1; id > 0; id-- {
		if node := &t.nodes[id]; len(node.ranges) > 0 {
			firstChild[node.parent], sibling[id] = id, firstChild[node.parent]
		}
	}
	for pending := []int32{0}; len(pending) > 0; {
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		node := &t.nodes[id]
		scope := debuginfo.Scope{Depth: node.depth, Ranges: node.ranges, Variables: e.describeVariables(node.records)}
		if site := &t.f.Positions[node.call.site]; node.isCall && id != 0 {
			scope.IsCall, scope.Callee = true, int32(node.call.function)
			scope.File, scope.Line, scope.Column = site.File, site.Line, site.Column
		}
		scopes = append(scopes, scope)
		for _, next := range [...]int32{sibling[id], firstChild[id]} {
			if next != 0 {
				pending = append(pending, next)
			}
		}
	}
	return scopes
}
