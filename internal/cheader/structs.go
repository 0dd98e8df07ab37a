package cheader

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/internal/types"
)

func keyword(t *types.Type) string {
	if t.Shape().IsUnion {
		return "union"
	}
	return "struct"
}

// define writes the body of a C struct or union, after those of the ones that it contains.
// Sec's own structs stay opaque.
func (h *header) define(t *types.Type) {
	for t.Kind == types.Array {
		t = t.Element
	}
	if t.Kind != types.Struct || !t.IsExtern() || t.IsIncomplete() || h.defined[t] {
		return
	}
	h.defined[t] = true
	name, shape, prefix, attribute := h.spell(t), t.Shape(), "", ""
	for _, field := range shape.Fields {
		h.declaration(field.Type, "")
		h.define(field.Type)
		if field.Declared == nil && field.Type.Layout().Size == 0 {
			prefix = "__extension__ " // C++ has no flexible arrays, and neither language has empty ones
		}
	}
	if shape.MinAlign > 0 && !shape.Overlaid {
		attribute = fmt.Sprintf("__attribute__((aligned(%d))) ", shape.MinAlign)
	}
	fmt.Fprintf(&h.definitions, "%s%s %s%s {\n%s};\n", prefix, keyword(t), attribute, name, h.members(t))
	fmt.Fprintf(&h.definitions, "typedef char %s[sizeof(%s) == %d ? 1 : -1];\n\n", h.global(name+"_has_the_size_secc_gave_it"), name, t.Layout().Size)
}

func (h *header) members(t *types.Type) string {
	var text strings.Builder
	shape, gaps, scope := t.Shape(), t.Gaps(), map[string]bool{}
	for _, i := range t.FieldsByOffset() {
		if len(gaps) > 0 && gaps[0].Offset < t.Layout().Offsets[i] {
			fmt.Fprintf(&text, "    unsigned char %s[%d];\n", h.local(scope, fmt.Sprint("unused_at_", gaps[0].Offset)), gaps[0].Size)
			gaps = gaps[1:]
		}
		fmt.Fprintf(&text, "    %s;\n", h.member(shape, shape.Fields[i], scope))
	}
	return text.String()
}

func (h *header) member(shape *types.Shape, field types.Field, scope map[string]bool) string {
	var name, text string
	if field.Name != "_" {
		name = h.local(scope, field.Name)
	}
	switch {
	case field.Declared != nil:
		return fmt.Sprintf("%s : %d", h.declaration(field.Declared, name), field.BitWidth)
	case field.Flexible:
		text = h.declaration(field.Type.Element, name+"[]")
	default:
		text = h.declaration(field.Type, name)
	}
	switch placed, natural := shape.FieldAlignment(field), field.Type.Layout().Alignment; {
	case placed < natural:
		return fmt.Sprintf("%s __attribute__((packed, aligned(%d)))", text, placed)
	case placed > natural:
		return fmt.Sprintf("%s __attribute__((aligned(%d)))", text, placed)
	}
	return text
}
