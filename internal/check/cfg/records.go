package cfg

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// In a loop a `defer` pushes a record, and the way out walks the list. To keep one order for blocks
// and destructors, each local of the loop that needs cleanup first gets a record of its own. A local
// that a block names is moved to a box when its scope ends, and back while the block runs.

// savedLocal holds the pointers to this pass's box and record of a local. Each is 0 if the
// local never has one, and null until the pass makes it.
type savedLocal struct {
	box, record mir.LocalID
	number      int64
	namedBy     source.Span
}

// recordList is the `defer` state of an outermost loop.
type recordList struct {
	serial     int32
	depth      int         // of the entries outside the loop
	firstLocal mir.LocalID // those from here on are declared in the loop
	head       mir.LocalID // 0 until a `defer` is met
	kinds      []recordKind
}

// A recordKind is for a `defer`, or if that is nil for a local. Its index is the record's number.
type recordKind struct {
	pointer  *types.Type
	deferred *deferred
	local    mir.LocalID
}

// The fields of a record, and those of a box.
const (
	linkField, numberField, firstBoxField = 0, 1, 2
	valueField, fullField                 = 0, 1
)

func (b *builder) registerInLoop(d *deferred, moved []mir.Mention) {
	list := b.records
	if !b.fn.Library {
		b.diagnostics.Warningf(diag.DeferInLoop, d.Span, "this `defer` is in a loop, so each pass takes more stack until the function exits").
			Helpf("to run the block at the end of each pass, move the loop's body into a function")
	}
	if list.head == 0 {
		list.head = b.newHidden(b.universe.RawPointer(b.universe.Byte))
		b.postponed = append(b.postponed, entry{serial: list.serial, records: list})
		b.lastDefer = list.serial + 1
	}
	b.checkConsumedInLoop(moved)
	for i := max(list.depth, b.recorded); i < len(b.entries); i++ {
		if e := &b.entries[i]; e.renew == nil && b.drops(e) {
			b.recordLocal(e.local, d.Span)
		}
	}
	b.recorded = len(b.entries)
	var boxes []*types.Type
	for _, named := range d.Named {
		switch local := named.Place.Local; {
		case local < list.firstLocal:
			b.keep(local)
		case !slices.Contains(d.boxed, local):
			d.boxed = append(d.boxed, local)
			d.Named = append(d.Named, mir.Mention{Span: named.Span, Place: b.whole(local)}) // a box takes all of it
			boxes = append(boxes, b.boxLocal(local, named.Span))
		}
	}
	pointer := b.recordPointer(boxes...)
	list.kinds = append(list.kinds, recordKind{pointer: pointer, deferred: d})
	record := b.newLocal(pointer)
	b.pushRecord(record, int64(len(list.kinds)-1), d.Span)
	for i, local := range d.boxed {
		b.set(b.fieldAt(record, firstBoxField+i), copyOf(b.whole(b.rare(local).saved.box), d.Span))
	}
}

// checkConsumedInLoop reports what a `defer` in a loop consumes although another block runs after it.
func (b *builder) checkConsumedInLoop(moved []mir.Mention) {
	innermost := b.records.firstLocal
	for _, l := range b.loops {
		innermost = max(innermost, l.firstLocal)
	}
	for _, move := range moved {
		name := b.body.Describe(&move.Place)
		switch rare := b.locals[move.Place.Local].rare; {
		case move.Place.Local < b.records.firstLocal: // the ownership analysis reports it
		case move.Place.Local < innermost:
			b.errorf(diag.MoveOfDeferred, move.Span, "a `defer` in a loop cannot consume `%s`, which is declared outside the loop", name).
				Note("the block runs once for each pass").Helpf("move the `defer` out of the loop")
		case rare != nil && rare.saved != nil && rare.saved.namedBy.IsValid():
			b.errorf(diag.MoveOfDeferred, move.Span, "`%s` cannot be consumed here, because an earlier `defer` uses it afterwards", name).
				NoteAt(rare.saved.namedBy, "the earlier `defer` names it here").Helpf("consume it in the earlier `defer`, which runs last")
		}
	}
}

func (b *builder) saving(local mir.LocalID) *savedLocal {
	rare := b.rare(local)
	if rare.saved == nil {
		rare.saved = &savedLocal{}
	}
	return rare.saved
}

func (b *builder) recordPointer(boxes ...*types.Type) *types.Type {
	u := b.universe
	fields := []types.Field{{Name: "link", Type: u.RawPointer(u.Byte)}, {Name: "number", Type: u.Uint32}}
	for _, box := range boxes {
		fields = append(fields, types.Field{Name: "box", Type: box})
	}
	return u.RawPointer(u.Synthetic(types.Struct, "deferRecord", types.Shape{Fields: fields}))
}

// fieldAt returns a field of the struct that a local points at.
func (b *builder) fieldAt(pointer mir.LocalID, index int) mir.Place {
	record := b.body.Locals[pointer].Type.Element
	t := record.Fields()[index].Type
	steps := []mir.Step{{Kind: mir.Referent, Type: record}, {Kind: mir.Field, Index: int64(index), Type: t}}
	return mir.Place{Local: pointer, Steps: steps, Type: t}
}

func (b *builder) isNull(pointer mir.LocalID, span source.Span) mir.Operand {
	place := b.whole(pointer)
	return b.compare(ast.Equal, copyOf(place, span), small(place.Type, 0), span)
}

func (b *builder) pushRecord(record mir.LocalID, number int64, span source.Span) {
	head := b.whole(b.records.head)
	b.assign(b.whole(record), &mir.StackAllocate{}, span)
	b.set(b.fieldAt(record, linkField), copyOf(head, span))
	b.set(b.fieldAt(record, numberField), small(b.universe.Uint32, number))
	b.set(head, copyOf(b.whole(record), span))
}

// recordLocal gives a local its place in the list, unless this pass has done so.
func (b *builder) recordLocal(local mir.LocalID, span source.Span) {
	saved, list := b.saving(local), b.records
	anyBox := b.body.Locals[list.head].Type
	if saved.record == 0 {
		pointer := b.recordPointer(anyBox)
		saved.record, saved.number = b.newHidden(pointer), int64(len(list.kinds))
		list.kinds = append(list.kinds, recordKind{pointer: pointer, local: local})
	}
	b.when(b.isNull(saved.record, span), func() {
		b.pushRecord(saved.record, saved.number, span)
		b.set(b.fieldAt(saved.record, firstBoxField), small(anyBox, 0))
	}, nil)
}

// boxLocal gives a local a box, unless this pass has done so, and returns the type of its pointer.
func (b *builder) boxLocal(local mir.LocalID, span source.Span) *types.Type {
	saved, u := b.saving(local), b.universe
	if saved.box == 0 {
		fields := []types.Field{{Name: "value", Type: b.body.Locals[local].Type}, {Name: "full", Type: u.Bool}}
		saved.box = b.newHidden(u.RawPointer(u.Synthetic(types.Struct, "deferBox", types.Shape{Fields: fields})))
		saved.namedBy = span
		b.body.Locals[saved.box].Keeper = b.records.head
		b.locals[local].borrowed = true // it must have a Live, and cleanup on every way out
	}
	b.when(b.isNull(saved.box, span), func() {
		b.assign(b.whole(saved.box), &mir.StackAllocate{}, span)
		if saved.record != 0 {
			b.set(b.fieldAt(saved.record, firstBoxField), copyOf(b.whole(saved.box), span))
		}
	}, nil)
	return b.body.Locals[saved.box].Type
}

func (b *builder) putInBox(box, local mir.LocalID, span source.Span) {
	value := b.whole(local)
	value.Trusted = true
	b.set(b.fieldAt(box, valueField), moveOf(value, span))
	b.set(b.fieldAt(box, fullField), small(b.universe.Bool, 1))
}

// endSaved is the cleanup of a local of a loop that may have a box or a record. On a return,
// one with a record stays where it is until the walk reaches that.
func (b *builder) endSaved(e *entry, saved *savedLocal, returning bool, span source.Span) {
	if e.renew != nil {
		return
	}
	waits := returning && saved.record != 0
	unboxed := func() {
		if waits {
			b.when(b.isNull(saved.record, span), func() { b.drop(e, span) }, nil)
		} else {
			b.drop(e, span)
		}
	}
	if saved.box == 0 {
		unboxed()
	} else {
		b.when(b.isNull(saved.box, span), unboxed, func() { b.putInBox(saved.box, e.local, span) })
	}
	for _, pointer := range [...]mir.LocalID{saved.box, saved.record} {
		if pointer != 0 && !returning {
			b.set(b.whole(pointer), small(b.body.Locals[pointer].Type, 0))
		}
	}
	if e.marked && !waits {
		b.emit(&mir.Dead{Span: span, Local: e.local})
	}
}

// walkRecords runs and destroys what a loop has registered, the latest first.
func (b *builder) walkRecords(list *recordList, span source.Span) {
	var more, done target
	top := b.startLoop()
	b.branchOn(b.isNull(list.head, span), &done, &more)
	b.arrive(&more)
	head := b.whole(list.head)
	header := b.compute(b.recordPointer(), &mir.Use{Operand: copyOf(head, span)}, span)
	b.set(head, copyOf(b.fieldAt(header.Place.Local, linkField), span))
	dispatch := &mir.Switch{Subject: copyOf(b.fieldAt(header.Place.Local, numberField), span)}
	b.terminate(dispatch)
	for i, kind := range list.kinds {
		b.current = b.newBlock()
		if i == len(list.kinds)-1 {
			dispatch.Default = b.current
		} else {
			dispatch.Cases = append(dispatch.Cases, mir.Case{Value: number(int64(i)), Target: b.current})
		}
		record := b.compute(kind.pointer, &mir.Use{Operand: header}, span).Place.Local
		if kind.deferred != nil {
			b.runRecord(kind.deferred, record, list.head)
		} else {
			b.destroyRecord(kind.local, record, list.head, span)
		}
		b.terminate(&mir.Jump{Target: top})
	}
	b.arrive(&done)
	for _, kind := range list.kinds {
		if kind.deferred != nil {
			b.emit(&mir.Retire{Deferral: kind.deferred.Deferral})
		}
	}
}

// loadBox returns a temporary that points at the box of a local, as a field of a record has it.
func (b *builder) loadBox(local mir.LocalID, field mir.Place, head mir.LocalID, span source.Span) mir.LocalID {
	pointer := b.body.Locals[b.rare(local).saved.box].Type
	box := b.compute(pointer, &mir.Use{Operand: copyOf(field, span)}, span).Place.Local
	b.body.Locals[box].Keeper = head
	return box
}

func (b *builder) runRecord(d *deferred, record, head mir.LocalID) {
	span := endOf(d.Span)
	boxes := make([]mir.LocalID, len(d.boxed))
	for i, local := range d.boxed {
		boxes[i] = b.loadBox(local, b.fieldAt(record, firstBoxField+i), head, span)
		b.emit(&mir.Live{Local: local})
		b.set(b.whole(local), moveOf(b.fieldAt(boxes[i], valueField), span))
	}
	b.callDeferred(d)
	for i, local := range d.boxed {
		var whole, consumed, done target
		b.ifOwned(&mir.IfOwned{Span: span, Place: b.whole(local)}, &whole, &consumed)
		b.arrive(&whole)
		b.putInBox(boxes[i], local, span)
		b.emit(&mir.Dead{Span: span, Local: local})
		b.jump(&done)
		b.arrive(&consumed)
		b.set(b.fieldAt(boxes[i], fullField), small(b.universe.Bool, 0))
		b.arrive(&done)
	}
}

// destroyRecord destroys a local in its box, and whatever is in its own storage: its value if its
// pass is the one that returned, or the rest of it if a block has consumed a part.
func (b *builder) destroyRecord(local, record, head mir.LocalID, span source.Span) {
	if b.rare(local).saved.box != 0 {
		var none, boxed target
		box := b.loadBox(local, b.fieldAt(record, firstBoxField), head, span)
		b.branchOn(b.isNull(box, span), &none, &boxed)
		b.arrive(&boxed)
		b.proceedIf(copyOf(b.fieldAt(box, fullField), span), &none)
		b.dropPlace(b.fieldAt(box, valueField), span)
		b.arrive(&none)
	}
	b.dropPlace(b.whole(local), span)
}
