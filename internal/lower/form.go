package lower

import (
	"slices"

	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// mostPieces is how many scalars a value may travel as. A union may have its tag besides.
const mostPieces = 4

// piece is one scalar of a value, with its place in the value's bytes.
type piece struct {
	offset int64
	typ    ssa.Type
}

// form is how the values of a type travel: as separate scalars, or in memory.
type form struct {
	inMemory bool
	// pieces do not overlap, and each piece of a part of the value lies within one of them.
	pieces []piece
}

// forms remembers the form of each type, by its ID.
type forms struct {
	wordBytes int64
	known     []*form
}

func (fs *forms) of(t *types.Type) *form {
	if t.ID >= len(fs.known) {
		fs.known = append(fs.known, make([]*form, t.ID+1-len(fs.known))...)
	}
	if fs.known[t.ID] == nil {
		pieces, fits := fs.split(t.Carrier())
		if !fits {
			pieces = nil
		}
		fs.known[t.ID] = &form{inMemory: !fits, pieces: pieces}
	}
	return fs.known[t.ID]
}

func (fs *forms) split(t *types.Type) (pieces []piece, fits bool) {
	if t.Layout().Size == 0 {
		return nil, true
	}
	switch t.Kind {
	case types.Bool:
		return []piece{{0, ssa.I1}}, true
	case types.Integer, types.Char, types.Rune, types.Enum, types.Register:
		return []piece{{0, integerOfSize(t.Layout().Size)}}, true
	case types.Float:
		if t.Bits == 32 {
			return []piece{{0, ssa.F32}}, true
		}
		return []piece{{0, ssa.F64}}, true
	case types.Reference, types.RawPointer:
		return []piece{{0, ssa.Ptr}}, true
	case types.Slice:
		return []piece{{0, ssa.Ptr}, {fs.wordBytes, integerOfSize(fs.wordBytes)}}, true
	case types.View:
		return []piece{{0, ssa.Ptr}, {fs.wordBytes, ssa.Ptr}}, true
	case types.Array:
		fits = t.Length <= mostPieces
		for i := int64(0); fits && i < t.Length; i++ {
			pieces, fits = fs.appendPart(pieces, t.Element, i*t.Element.Layout().Size)
		}
		return pieces, fits && len(pieces) <= mostPieces
	case types.Struct, types.Closure, types.String, types.StringView, types.Decimal:
		if t.Shape().Overlaid || holdsElements(t) {
			return nil, false
		}
		for i, field := range t.Fields() {
			pieces, fits = fs.appendPart(pieces, field.Type, t.Layout().Offsets[i])
			if !fits || len(pieces) > mostPieces {
				return nil, false
			}
		}
		return pieces, true
	case types.Union:
		return fs.splitUnion(t)
	default:
		return nil, false
	}
}

func (fs *forms) appendPart(pieces []piece, part *types.Type, offset int64) ([]piece, bool) {
	inner := fs.of(part)
	for _, p := range inner.pieces {
		pieces = append(pieces, piece{offset + p.offset, p.typ})
	}
	return pieces, !inner.inMemory
}

// splitUnion lays the payloads' pieces over one another. The widest at each place holds the others.
func (fs *forms) splitUnion(t *types.Type) (pieces []piece, fits bool) {
	layout := t.Layout()
	var all []piece
	for _, variant := range t.Variants() {
		if variant.Payload != nil {
			all, fits = fs.appendPart(all, variant.Payload, layout.PayloadOffset)
			if !fits {
				return nil, false
			}
		}
	}
	slices.SortStableFunc(all, func(a, b piece) int {
		if a.offset != b.offset {
			return int(a.offset - b.offset)
		}
		return int(fs.size(b.typ) - fs.size(a.typ))
	})
	pieces = []piece{{0, integerOfSize(layout.TagBytes)}}
	for _, p := range all {
		if p.typ == ssa.I1 {
			p.typ = ssa.I8 // the byte of an inactive bool can be anything
		}
		last := &pieces[len(pieces)-1]
		size := fs.size(last.typ)
		switch end := last.offset + size; {
		case p.offset >= end:
			pieces = append(pieces, p)
		case p.offset+fs.size(p.typ) > end:
			return nil, false
		case p.typ == last.typ || last.typ == ssa.Ptr:
		case p.typ == ssa.Ptr && size == fs.wordBytes:
			last.typ = ssa.Ptr // as an integer, the optimiser would lose sight of what it points at
		default:
			last.typ = integerOfSize(size)
		}
	}
	return pieces, len(pieces) <= mostPieces+1
}

// size returns the bytes that a scalar takes in memory.
func (fs *forms) size(t ssa.Type) int64 { return int64(t.Size(int(fs.wordBytes))) }

// holder returns the index of the piece that covers a byte.
func (fs *forms) holder(whole *form, offset int64) int {
	return slices.IndexFunc(whole.pieces, func(p piece) bool {
		return p.offset <= offset && offset < p.offset+fs.size(p.typ)
	})
}

func integerOfSize(bytes int64) ssa.Type { return ssa.IntegerType(8 * int(bytes)) }

func isSigned(t *types.Type) bool {
	stored := t.Stored()
	return stored != nil && stored.Signed
}
