package regalloc

// queue orders the bundles that have no register yet. First come those that span blocks or were
// evicted, longest first. Then come those within a block, in order, which colours them without
// waste. Those that wait to be split come last, heaviest first.
type queue struct {
	long, waiting heap
	local         []int32
	nextLocal     int
}

func (q *queue) pop() (id int32, ok bool) {
	switch {
	case len(q.long) > 0:
		return q.long.pop(), true
	case q.nextLocal < len(q.local):
		q.nextLocal++
		return q.local[q.nextLocal-1], true
	case len(q.waiting) > 0:
		return q.waiting.pop(), true
	}
	return 0, false
}

type entry struct {
	priority int64
	id       int32
}

func (e entry) before(other entry) bool {
	return e.priority > other.priority || e.priority == other.priority && e.id < other.id
}

// heap is written out because container/heap would allocate for each entry.
type heap []entry

func (h *heap) push(e entry) {
	entries := append(*h, e)
	at := len(entries) - 1
	for ; at > 0 && e.before(entries[(at-1)/2]); at = (at - 1) / 2 {
		entries[at] = entries[(at-1)/2]
	}
	entries[at], *h = e, entries
}

func (h *heap) pop() int32 {
	entries, count := *h, len(*h)-1
	top, moved, at := entries[0], entries[count], 0
	for child := 1; child < count; child = 2*at + 1 {
		if child+1 < count && entries[child+1].before(entries[child]) {
			child++
		}
		if !entries[child].before(moved) {
			break
		}
		entries[at], at = entries[child], child
	}
	entries[at], *h = moved, entries[:count]
	return top.id
}
