package types

// Layout is where the bytes of a type lie on the target.
type Layout struct {
	Size, Alignment int64
	Offsets         []int64 // of each field
	TagBytes        int64   // of a union, whose tag is the variant's index, at offset 0
	PayloadOffset   int64   // of a union's payloads, and of the value in an `error`
}

// TooLarge is the Size of every type that would need at least that many bytes.
const TooLarge = 1 << 60

// Layout returns the layout of the type.
func (t *Type) Layout() *Layout {
	if t.layout == nil {
		t.layout = &Layout{Alignment: 1} // ends the walk of a type that wrongly contains itself
		layout := t.computeLayout()
		layout.Size = min(layout.Size, TooLarge)
		t.layout = &layout
	}
	return t.layout
}

func (t *Type) computeLayout() Layout {
	word := int64(t.universe.WordBytes)
	switch t.Kind {
	case Bool, Char:
		return Layout{Size: 1, Alignment: 1}
	case Rune:
		return Layout{Size: 4, Alignment: 4}
	case Integer, Float:
		if t.Bits > 64 {
			return Layout{Size: int64(t.Bits / 8), Alignment: 2 * word}
		}
		return Layout{Size: int64(t.Bits / 8), Alignment: int64(t.Bits / 8)}
	case Reference, RawPointer:
		return Layout{Size: word, Alignment: word}
	case Slice, View:
		return Layout{Size: 2 * word, Alignment: word}
	case Function:
		return Layout{Size: 4 * word, Alignment: word}
	case Error:
		return Layout{Size: 8 + ErrorValueBytes, Alignment: 8, PayloadOffset: 8}
	case Array:
		element := t.Element.Layout()
		if element.Size > 0 && t.Length > TooLarge/element.Size {
			return Layout{Size: TooLarge, Alignment: element.Alignment}
		}
		return Layout{Size: element.Size * t.Length, Alignment: element.Alignment}
	case Named, Enum, Register:
		if base := t.Shape().Base; base != nil {
			return *base.Layout()
		}
	case Struct, Closure, String, StringView, Decimal:
		return t.Shape().structLayout()
	case Union:
		return t.Shape().unionLayout()
	default:
	}
	return Layout{Alignment: 1}
}

// FieldAlignment returns the alignment with which the struct places one of its fields.
func (s *Shape) FieldAlignment(field Field) int64 {
	alignment := field.Type.Layout().Alignment
	if s.Pack > 0 {
		alignment = min(alignment, s.Pack)
	}
	return max(alignment, field.MinAlign)
}

func (s *Shape) structLayout() Layout {
	layout := Layout{Alignment: max(1, s.MinAlign), Offsets: make([]int64, len(s.Fields))}
	for i, field := range s.Fields {
		alignment := s.FieldAlignment(field)
		offset := alignUp(layout.Size, alignment)
		if field.HasOffset {
			offset = field.Offset
		}
		layout.Offsets[i] = offset
		layout.Size = min(max(layout.Size, offset+field.Type.Layout().Size), TooLarge)
		layout.Alignment = max(layout.Alignment, alignment)
	}
	layout.Size = alignUp(layout.Size, layout.Alignment)
	return layout
}

func (s *Shape) unionLayout() Layout {
	tag := int64(1)
	for int64(len(s.Variants)) > 1<<(8*tag) {
		tag *= 2
	}
	size, alignment := int64(0), int64(1)
	for _, variant := range s.Variants {
		if variant.Payload != nil {
			payload := variant.Payload.Layout()
			size, alignment = max(size, payload.Size), max(alignment, payload.Alignment)
		}
	}
	layout := Layout{Alignment: max(tag, alignment), TagBytes: tag, PayloadOffset: alignUp(tag, alignment)}
	layout.Size = alignUp(layout.PayloadOffset+size, layout.Alignment)
	return layout
}

func alignUp(offset, alignment int64) int64 { return (offset + alignment - 1) / alignment * alignment }
