package legalize

import "github.com/secc-lang/secc/ssa"

// access is where and how a load or a store goes.
type access struct {
	address ssa.Value
	offset  int64
	flags   ssa.Flags
}

func accessOf(instr ssa.Instr, address ssa.Value) access {
	return access{address, instr.Aux, instr.Flags}
}

func (a access) instr(op ssa.Op, t ssa.Type) ssa.Instr {
	return ssa.Instr{Op: op, Type: t, Aux: a.offset, Flags: a.flags}
}

func (a access) moved(bytes int) access {
	a.offset += int64(bytes)
	return a
}

// upper returns the access to the high half of an integer.
func (a access) upper(t ssa.Type) access { return a.moved(t.Bits() / 16) }

func (l *legalizer) integerLike(t ssa.Type) ssa.Type { return ssa.IntegerType(l.module.Bits(t)) }

func (l *legalizer) load(t ssa.Type, from access) ssa.Value {
	switch {
	case l.rules.accesses(t, from.flags):
		return l.add(from.instr(ssa.OpLoad, t), from.address)
	case !t.IsInteger():
		return l.bitcast(t, l.load(l.integerLike(t), from))
	case from.flags&ssa.Volatile != 0:
		return l.unsupported(t, "this volatile load of %s", t)
	}
	if l.rules.isWide(t) {
		return l.join(l.load(halfOf(t), from), l.load(halfOf(t), from.upper(t)))
	}
	register, part := max(t, ssa.I32), l.widestPart(t, from.flags)
	whole := l.constant(register, 0)
	for bit := 0; bit < t.Bits(); bit += part.Bits() {
		loaded := l.resize(register, l.load(part, from.moved(bit/8)), false)
		whole = l.binary(ssa.OpOr, whole, l.with(ssa.OpShl, loaded, int64(bit)))
	}
	if isNarrow(t) {
		return l.narrow(t, whole, zeroBits)
	}
	return whole
}

// widestPart returns the type of the pieces in which an unaligned integer is accessed.
func (l *legalizer) widestPart(t ssa.Type, flags ssa.Flags) ssa.Type {
	for !l.rules.accesses(t, flags) {
		t = halfOf(t)
	}
	return t
}

func (l *legalizer) store(to access, x ssa.Value) {
	switch t := l.typeOf(x); {
	case l.rules.accesses(t, to.flags):
		l.add(to.instr(ssa.OpStore, ssa.Void), to.address, x)
	case !t.IsInteger():
		l.store(to, l.bitcast(l.integerLike(t), x))
	case to.flags&ssa.Volatile != 0:
		l.unsupported(t, "this volatile store of %s", t)
	case l.rules.isWide(t):
		l.store(to, l.values[x].low)
		l.store(to.upper(t), l.values[x].high)
	default:
		whole, part := l.resize(max(t, ssa.I32), x, false), l.widestPart(t, to.flags)
		for bit := 0; bit < t.Bits(); bit += part.Bits() {
			l.store(to.moved(bit/8), l.resize(part, l.with(ssa.OpShrU, whole, int64(bit)), false))
		}
	}
}

// The most loads or stores that stand in for a call. A move holds all its pieces in registers at once.
const (
	mostPieces     = 8
	mostMovePieces = 4
)

type piece struct {
	typ    ssa.Type
	offset int64
	flags  ssa.Flags
}

// cover appends the accesses that cover size bytes, unless they are more than pieces has room for.
func (l *legalizer) cover(pieces []piece, size, alignment int64) ([]piece, bool) {
	for offset := int64(0); offset != size; {
		if len(pieces) == cap(pieces) || size < 0 {
			return nil, false
		}
		for t := l.rules.Word; ; t-- {
			bytes, left := int64(t.Bits()/8), size-offset
			next := piece{typ: t, offset: offset}
			if bytes > left && 2*left > bytes && bytes <= size {
				next.offset = size - bytes // one access that goes back over bytes already done beats two
			}
			if bytes > alignment || next.offset%bytes != 0 {
				next.flags = ssa.Unaligned
			}
			if next.offset+bytes <= size && l.rules.accesses(t, next.flags) {
				pieces, offset = append(pieces, next), next.offset+bytes
				break
			}
		}
	}
	return pieces, true
}

// bulk rewrites OpCopyBytes, OpMoveBytes and OpFillBytes.
func (l *legalizer) bulk(instr ssa.Instr, to, from, size ssa.Value) {
	var room [mostPieces]piece
	bytes, small := l.known(size)
	pieces := room[:0:pick(instr.Op == ssa.OpMoveBytes, mostMovePieces, mostPieces)]
	if small {
		pieces, small = l.cover(pieces, bytes, instr.Aux)
	}
	if !small || instr.Flags&ssa.Volatile != 0 {
		l.callHelper(pick(instr.Op == ssa.OpFillBytes, ssa.HelperFillBytes, ssa.HelperMoveBytes), to, from, size)
		return
	}
	var pattern ssa.Value
	var loaded [mostPieces]ssa.Value
	if instr.Op == ssa.OpFillBytes {
		pattern = l.with(ssa.OpMul, l.resize(l.rules.Word, from, false), everyByte)
	}
	for i, p := range pieces {
		if instr.Op == ssa.OpMoveBytes {
			loaded[i] = l.load(p.typ, access{address: from, offset: p.offset, flags: p.flags})
		}
	}
	for i, p := range pieces {
		switch instr.Op {
		case ssa.OpFillBytes:
			loaded[i] = l.resize(p.typ, pattern, false)
		case ssa.OpCopyBytes:
			loaded[i] = l.load(p.typ, access{address: from, offset: p.offset, flags: p.flags})
		}
		l.store(access{address: to, offset: p.offset, flags: p.flags}, loaded[i])
	}
}
