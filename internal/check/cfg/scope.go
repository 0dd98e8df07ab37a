package cfg

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
)

// Cleanup is shared, and so linear in size. A jump does not emit the cleanup that it passes: it
// waits, as an open edge of its target. When an entry's scope closes, the edges that began in its
// lifetime are joined, for each target, into one block that destroys it, whose end waits in their
// place. Entries are numbered as they are registered, and an edge knows how many there had been.

// scopes is the stack of what has to be cleaned up.
type scopes struct {
	entries []entry
	serial  int32     // how many entries have been registered
	exits   int32     // how many jumps out of expressions have been made
	waiting []*target // those with edges
	scope   int32     // the current Block; the function's own is 0
	blocks  int32     // how many have been opened

	// postponed are the `defer` statements, and the entries that a return destroys only after one.
	postponed []entry
	recorded  int   // the entries below this have records, if they need any, on every path to here
	lastDefer int32 // above the serial of the latest `defer`
}

// storage is a local whose Live may be filled in.
type storage struct {
	local mir.LocalID
	live  gap
}

// An entry is a local to destroy, a `defer` outside loops, or the `defer` records of a loop.
type entry struct {
	storage
	serial, exits int32
	consumed      bool // its value is moved away before anything could drop it
	marked        bool // it has a Live and a Dead
	renew         *mir.Renew
	deferred      *deferred
	records       *recordList
}

// A target is a point that jumps lead to before it has a block.
type target struct{ edges []edge }

// An edge is a successor of a terminator, or if that is nil the end of an unfinished block.
type edge struct {
	successor *mir.BlockID
	block     mir.BlockID
	serial    int32
}

func (b *builder) await(t *target, e edge) {
	if len(t.edges) == 0 {
		b.waiting = append(b.waiting, t)
	}
	t.edges = append(t.edges, e)
}

func (b *builder) jump(t *target) {
	if b.reachable() {
		b.await(t, edge{block: b.current, serial: b.serial})
		b.current = nowhere
	}
}

// goTo ends the block with a jump to one that exists, or to nowhere.
func (b *builder) goTo(block mir.BlockID) {
	if block == nowhere {
		b.terminate(&mir.Unreachable{})
	} else {
		b.terminate(&mir.Jump{Target: block})
	}
}

// leave is a jump that can abandon an expression.
func (b *builder) leave(t *target) {
	b.exits++
	b.jump(t)
}

// fork ends the block with a terminator whose two successors lead to targets.
func (b *builder) fork(terminator mir.Terminator, first *mir.BlockID, yes *target, second *mir.BlockID, no *target) {
	if b.reachable() {
		b.terminate(terminator)
		b.await(yes, edge{successor: first, serial: b.serial})
		b.await(no, edge{successor: second, serial: b.serial})
	}
}

// arrive continues at a target, which the current block falls into.
func (b *builder) arrive(t *target) {
	if len(t.edges) == 0 {
		return
	}
	b.jump(t)
	b.current = b.join(t.edges)
	t.edges = t.edges[:0]
	for i := len(b.waiting) - 1; ; i-- {
		if b.waiting[i] == t {
			b.waiting = slices.Delete(b.waiting, i, i+1)
			return
		}
	}
}

func (b *builder) join(edges []edge) mir.BlockID {
	if first := edges[0]; len(edges) == 1 && first.successor == nil && b.body.Blocks[first.block].Cleanup == b.cleanup {
		return first.block
	}
	block := b.newBlock()
	for _, e := range edges {
		if e.successor != nil {
			*e.successor = block
		} else {
			b.body.Blocks[e.block].Terminator = &mir.Jump{Target: block}
		}
	}
	return block
}

// startLoop continues in a new block that later code can jump back to.
func (b *builder) startLoop() mir.BlockID {
	if b.reachable() {
		head := b.newBlock()
		b.terminate(&mir.Jump{Target: head})
		b.current = head
	}
	return b.current
}

// when runs then if a condition holds, and otherwise orElse, which may be nil.
func (b *builder) when(condition mir.Operand, then, orElse func()) {
	var yes, no, done target
	b.branchOn(condition, &yes, &no)
	b.arrive(&yes)
	then()
	b.jump(&done)
	b.arrive(&no)
	if orElse != nil {
		orElse()
	}
	b.arrive(&done)
}

// start begins the storage of a local. Its destruction is registered once it has a value.
func (b *builder) start(local mir.LocalID) storage { return storage{local, b.leaveGap()} }

func (b *builder) register(s storage) {
	b.locals[s.local].entry = int32(len(b.entries))
	b.push(entry{storage: s})
}

func (b *builder) push(e entry) {
	e.serial, e.exits = b.serial, b.exits
	b.serial++
	b.entries = append(b.entries, e)
}

// consume notes that a temporary's value now passes to an owner. If nothing could abandon it
// since it was made, it needs no Drop and no tracking.
func (b *builder) consume(local mir.LocalID) {
	if i := int(b.locals[local].entry); i < len(b.entries) && b.entries[i].local == local && b.entries[i].exits == b.exits {
		b.entries[i].consumed = true
	}
}

// close ends the entries above depth, on the current path and on the edges that wait.
func (b *builder) close(depth int, span source.Span) {
	for len(b.entries) > depth {
		e := b.entries[len(b.entries)-1]
		b.entries = b.entries[:len(b.entries)-1]
		if local := &b.body.Locals[e.local]; local.Source != nil && e.renew == nil {
			local.Scope.End = span.End
		}
		facts := &b.locals[e.local]
		if e.live.after > 0 && (facts.borrowed || !isPlain(b.body.Locals[e.local].Type)) {
			e.marked = true
			b.fill(e.live, &mir.Live{Local: e.local})
		}
		if !e.marked && !b.drops(&e) {
			continue
		}
		if b.reachable() {
			b.endScope(&e, span)
		}
		isPostponed := e.serial < b.lastDefer
		if isPostponed && (facts.rare != nil && facts.rare.kept || passing(&b.exit, &e) < len(b.exit.edges)) {
			b.postponed = append(b.postponed, e)
		}
		// The paths that cleanup makes within itself come and go at the end of the list.
		for i := range len(b.waiting) {
			switch t := b.waiting[i]; {
			case t != &b.exit:
				b.intercept(t, &e, func() { b.endScope(&e, span) })
			case !isPostponed:
				b.intercept(t, &e, func() { b.endCall(&e, span) })
			}
		}
	}
}

// passing returns the index from which a target's edges began in the lifetime of an entry.
func passing(t *target, e *entry) int {
	first := len(t.edges)
	for first > 0 && t.edges[first-1].serial > e.serial {
		first--
	}
	return first
}

// intercept routes the edges that leave an entry through the code that clean emits.
func (b *builder) intercept(t *target, e *entry, clean func()) {
	first := passing(t, e)
	if first == len(t.edges) {
		return
	}
	resume := b.current
	b.current = b.join(t.edges[first:])
	clean()
	if !b.reachable() { // a `defer` that never finishes
		b.current = b.newBlock()
	}
	t.edges = append(t.edges[:first], edge{block: b.current, serial: e.serial})
	b.current = resume
}

// runPostponed emits the part of the function's exit from the latest `defer` on.
func (b *builder) runPostponed(span source.Span) {
	slices.SortFunc(b.postponed, func(x, y entry) int { return int(y.serial - x.serial) })
	for i := range b.postponed {
		e := &b.postponed[i]
		b.intercept(&b.exit, e, func() {
			switch {
			case e.deferred != nil:
				b.runDeferred(e.deferred)
			case e.records != nil:
				b.walkRecords(e.records, span)
			default:
				b.destroy(e, span)
			}
		})
	}
}

func (b *builder) drops(e *entry) bool {
	return !e.consumed && b.body.Locals[e.local].Type.NeedsCleanup()
}

// endScope is an entry's cleanup when its scope ends and the function goes on.
func (b *builder) endScope(e *entry, span source.Span) {
	switch rare := b.locals[e.local].rare; {
	case rare != nil && rare.saved != nil:
		b.endSaved(e, rare.saved, false, span)
	case rare == nil || !rare.kept:
		b.destroy(e, span)
	case rare.keptFlag != 0:
		b.when(copyOf(b.whole(rare.keptFlag), span), func() {}, func() { b.destroy(e, span) })
	}
}

// endCall is an entry's cleanup on a return.
func (b *builder) endCall(e *entry, span source.Span) {
	if rare := b.locals[e.local].rare; rare != nil && rare.saved != nil {
		b.endSaved(e, rare.saved, true, span)
	} else {
		b.destroy(e, span)
	}
}

func (b *builder) destroy(e *entry, span source.Span) {
	if b.construction.succeeded != 0 && e.local == b.construction.self {
		b.endConstruction(span, func() { b.drop(e, span) })
	} else {
		b.drop(e, span)
	}
	if e.marked {
		b.emit(&mir.Dead{Span: span, Local: e.local})
	}
}

func (b *builder) drop(e *entry, span source.Span) {
	switch {
	case !b.drops(e):
	case e.renew != nil:
		b.emitUnsettled(&mir.RenewedDrop{Renew: e.renew, Drop: mir.Drop{Span: span, Place: b.whole(e.local)}})
	default:
		b.dropPlace(b.whole(e.local), span)
	}
}

func (b *builder) dropPlace(place mir.Place, span source.Span) {
	if len(place.Steps) == 0 && b.isUnderConstruction(&place) {
		b.abandon(place, span)
	} else {
		b.emitUnsettled(&mir.Drop{Span: span, Place: place})
	}
}
