package opt

import "github.com/secc-lang/secc/ssa"

// Alias analysis. Accesses with different roots overlap unless the kinds of the roots, a promise or
// the lack of any escape rule that out. Accesses with one root are compared by their offsets.

// Offsets are tracked only below offsetLimit, so sums of a few neither overflow nor wrap in a word.
const (
	offsetLimit = 1 << 29
	unbounded   = 1 << 40
)

// anchor is the part of an address that is not constant: base + scale*index.
// An index narrower than a word is zero-extended.
type anchor struct {
	base, index ssa.Value
	scale       int64
}

// location is the bytes that an access touches. The queries below need analyzePointers.
type location struct {
	anchor
	offset, size int64 // the size may be unbounded
	root         ssa.Value
	low, high    int64 // the bytes lie within these offsets from the root
}

func isSmall(n int64) bool { return -offsetLimit < n && n < offsetLimit }

// splitOffset takes the constant additions off a pointer.
func (w *worker) splitOffset(pointer ssa.Value) (base ssa.Value, offset int64) {
	for range 16 {
		inner, n, ok := w.withConstant(pointer, ssa.OpPtrAdd)
		if !ok || !isSmall(n) || !isSmall(offset+n) {
			break
		}
		pointer, offset = inner, offset+n
	}
	return pointer, offset
}

// splitScale matches v against scale*x.
func (w *worker) splitScale(v ssa.Value) (x ssa.Value, scale int64) {
	if x, n, ok := w.withConstant(v, ssa.OpShl); ok && uint64(n) < 20 {
		return x, 1 << n
	}
	if x, n, ok := w.withConstant(v, ssa.OpMul); ok && uint64(n) < 1<<20 {
		return x, n
	}
	return v, 1
}

// splitIndex matches a word against x + n.
func (w *worker) splitIndex(v ssa.Value) (x ssa.Value, n int64) {
	extended := w.op(v) == ssa.OpZeroExtend
	if extended {
		v = w.arg(v, 0)
	}
	op := w.op(v)
	if op != ssa.OpAddCheckedU && op != ssa.OpSubCheckedU && (op != ssa.OpAdd || extended) {
		return v, 0
	}
	x, n, ok := w.withConstant(v, op)
	switch {
	case !ok || n < -256 || n > 256 || extended && n < 0:
		return v, 0
	case op == ssa.OpSubCheckedU:
		return x, -n
	}
	return x, n
}

func (w *worker) locate(pointer ssa.Value, offset, size int64) location {
	l := location{root: w.rootOf(pointer), size: size, low: -unbounded, high: unbounded}
	base, more := w.splitOffset(pointer)
	if !isSmall(offset) {
		return w.wholeObject(pointer)
	}
	l.base, l.offset = base, offset+more
	if base == l.root {
		l.low, l.high = l.offset, l.offset+size
	} else if w.op(base) == ssa.OpPtrAdd {
		l.base = w.arg(base, 0)
		l.index, l.scale = w.splitScale(w.arg(base, 1))
		l.index, more = w.splitIndex(l.index)
		l.offset += more * l.scale
	}
	return l
}

// wholeObject returns all that can be reached from a pointer.
func (w *worker) wholeObject(pointer ssa.Value) location {
	return location{root: w.rootOf(pointer), size: unbounded, low: -unbounded, high: unbounded}
}

// accessedType returns the type that a load or a store moves.
func (w *worker) accessedType(v ssa.Value) ssa.Type {
	if w.op(v) == ssa.OpStore {
		return w.typeOf(w.arg(v, 1))
	}
	return w.typeOf(v)
}

// region returns the bytes that a load, store, copy, move or fill touches through one of its
// arguments, wherever it may be moved to.
func (w *worker) region(v ssa.Value, argument int) location {
	if op := w.op(v); op == ssa.OpLoad || op == ssa.OpStore {
		return w.locate(w.arg(v, 0), w.f.Instrs[v].Aux, w.sizeOf(w.accessedType(v)))
	}
	size, known := w.constant(w.arg(v, 2))
	if !known || size < 0 || !isSmall(size) {
		size = unbounded
	}
	return w.locate(w.arg(v, argument), 0, size)
}

// target is the region of the first argument, narrowed by what holds where v is now.
func (w *worker) target(v ssa.Value) location {
	l := w.region(v, 0)
	if extents := w.pointers.extents; int(v) < len(extents) && extents[v].root == l.root {
		l.low, l.high = max(l.low, extents[v].low), min(l.high, extents[v].high+l.size)
	}
	return l
}

// forgetExtent must be called when an access moves, or changes its address.
func (w *worker) forgetExtent(v ssa.Value) {
	if int(v) < len(w.pointers.extents) {
		w.pointers.extents[v] = extent{}
	}
}

func (l *location) isExact() bool { return l.base != 0 && l.size != unbounded }

// covers reports whether l is sure to hold all of inner.
func (l *location) covers(inner *location) bool {
	return l.anchor == inner.anchor && l.isExact() && l.offset <= inner.offset && inner.offset+inner.size <= l.offset+l.size
}

// isPrivate reports whether only pointers with the root of l can reach it.
func (w *worker) isPrivate(l *location) bool {
	if w.op(l.root) != ssa.OpSlotAddress && w.promise(l.root) != ssa.Exclusive {
		return false
	}
	u := w.usageOf(l.root)
	// The code of a closure leaves the pointer to its descriptor alone.
	return u&captured == 0 && (u&called == 0 || l.low >= 0 && l.high <= int64(w.module.WordBytes))
}

func (w *worker) isImmutable(l *location) bool {
	return w.promise(l.root) == ssa.Frozen || w.readOnlyData(l.root) != nil
}

// mayOverlap reports whether two locations may share a byte, when one of them is written.
func (w *worker) mayOverlap(a, b *location) bool {
	if a.root != b.root {
		return !w.isPrivate(a) && !w.isPrivate(b) && !w.areDistinct(a.root, b.root) && !w.areDistinct(b.root, a.root)
	}
	if a.high <= b.low || b.high <= a.low {
		return false
	}
	if a.base != b.base || a.base == 0 {
		return true
	}
	if a.anchor == b.anchor {
		return a.offset < b.offset+b.size && b.offset < a.offset+a.size
	}
	// Different fields of two elements of one array. Only a power of two survives wrapping.
	stride := a.scale | b.scale
	stride &= -stride
	distance := (b.offset - a.offset) & (stride - 1)
	return distance < a.size || distance+b.size > stride
}

// areDistinct reports whether the kind of the root a proves that b leads to another object.
func (w *worker) areDistinct(a, b ssa.Value) bool {
	other := w.op(b)
	switch {
	case w.op(a) == ssa.OpSlotAddress, w.promise(a) == ssa.Exclusive:
		return other == ssa.OpSlotAddress || other == ssa.OpParam || other == ssa.OpSymbolAddress
	case w.dataAt(a) != nil:
		return w.dataAt(b) != nil
	}
	return false
}

// isBarrier reports whether v may read and write all memory that is not private.
func (w *worker) isBarrier(v ssa.Value) bool {
	instr := &w.f.Instrs[v]
	return instr.Flags&ssa.Volatile != 0 || instr.Op == ssa.OpAsm || instr.Op.IsAtomic()
}

// access is an instruction that may touch memory, ready for many queries.
type access struct {
	instr  ssa.Value
	opaque bool     // it is a call or a barrier
	target location // otherwise, what its first argument touches
}

func (w *worker) accessOf(v ssa.Value) access {
	if w.op(v).IsCall() || w.isBarrier(v) {
		return access{instr: v, opaque: true}
	}
	if w.showsMemory(v) {
		return access{instr: v}
	}
	if w.op(v) == ssa.OpPanic {
		return access{instr: v, target: w.wholeObject(w.arg(v, 0))}
	}
	return access{instr: v, target: w.target(v)}
}

func (w *worker) writesMemory(v ssa.Value) bool { return w.op(v).WritesMemory() || w.isBarrier(v) }

func (w *worker) readsMemory(v ssa.Value) bool {
	return w.op(v).ReadsMemory() && len(w.f.Args(v)) > 0 || w.op(v).IsCall() || w.isBarrier(v) || w.showsMemory(v)
}

// showsMemory reports whether v may panic, and so let other code see all but this function's own slots as they are now.
func (w *worker) showsMemory(v ssa.Value) bool { return w.options.OutlivesPanics && w.op(v).MayPanic() }

func (w *worker) mayWrite(a *access, l *location) bool {
	if a.opaque {
		return !w.isImmutable(l) && w.callMay(a.instr, written, l)
	}
	return w.op(a.instr).WritesMemory() && w.mayOverlap(&a.target, l) && !w.isImmutable(l)
}

func (w *worker) mayRead(a *access, l *location) bool {
	switch op := w.op(a.instr); {
	case w.showsMemory(a.instr) && (w.op(l.root) != ssa.OpSlotAddress || !w.isPrivate(l)):
		return true
	case a.opaque:
		return w.callMay(a.instr, read, l)
	case w.showsMemory(a.instr):
		return op == ssa.OpPanic && len(w.f.Args(a.instr)) > 0 // its message may lie in the slot
	case op == ssa.OpCopyBytes, op == ssa.OpMoveBytes:
		source := w.region(a.instr, 1)
		return w.mayOverlap(&source, l)
	default:
		return op.ReadsMemory() && w.mayOverlap(&a.target, l)
	}
}

// callMay reports whether a call or a barrier may read l, or may write it.
func (w *worker) callMay(call ssa.Value, kind usage, l *location) bool {
	instr := &w.f.Instrs[call]
	var s *summary
	if instr.Op == ssa.OpCall && w.summaries[instr.Aux].known {
		s = &w.summaries[instr.Aux]
	}
	if (s == nil || s.others&kind != 0) && !w.isPrivate(l) {
		return true
	}
	for i, arg := range w.f.Args(call) {
		arg = w.resolve(arg)
		if w.typeOf(arg) != ssa.Ptr || s != nil && s.params[i]&kind == 0 || instr.Op == ssa.OpCallClosure && kind == written {
			continue
		}
		if object := w.wholeObject(arg); object.root == l.root || w.mayOverlap(&object, l) {
			return true
		}
	}
	return false
}

// objectSize returns how many bytes are known to be there at root for the whole call.
func (w *worker) objectSize(root ssa.Value) int64 {
	if w.op(root) == ssa.OpSlotAddress {
		return w.f.Slots[w.f.Instrs[root].Aux].Size
	}
	if data := w.dataAt(root); data != nil {
		return data.Size
	}
	return 0
}
