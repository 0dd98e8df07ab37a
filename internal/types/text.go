package types

import (
	"strconv"
	"strings"
)

// String returns the type as a program writes it.
func (t *Type) String() string {
	var text strings.Builder
	t.write(&text, false)
	return text.String()
}

// Symbol returns a spelling for use in symbol names, with modules. Private and made-up types may share one.
func (t *Type) Symbol() string {
	var text strings.Builder
	t.write(&text, true)
	return text.String()
}

// A type's spelling can double with each level of nesting, so a long one is cut short.
const longestSpelling = 400

func (t *Type) write(text *strings.Builder, unique bool) {
	if text.Len() > longestSpelling {
		text.WriteString("_")
		return
	}
	if t.isArray() {
		t.writeArray(text, unique)
		return
	}
	switch t.Kind {
	case Slice, Reference, View:
		text.WriteString("ref ")
		if t.Mutable {
			text.WriteString("mut ")
		}
		if t.Kind == Slice {
			t.writeArray(text, unique)
		} else if t.Element.isArray() && t.Element.Kind != Array && unique { // unlike the slice
			text.WriteString("(" + t.Element.Symbol() + ")")
		} else {
			t.Element.write(text, unique)
		}
	case RawPointer:
		if signature, variadic := t.CSignature(); signature != nil {
			text.WriteString("c::")
			if variadic {
				text.WriteString("variadic ")
			}
			signature.write(text, unique)
			return
		}
		text.WriteString("RawPtr")
		writeArguments(text, []*Type{t.Element}, unique)
	case Function:
		t.Signature.write(text, unique)
	default:
		t.writeName(text, unique)
	}
}

func (t *Type) writeName(text *strings.Builder, unique bool) {
	switch {
	case t.Origin == nil:
		text.WriteString(t.name)
	case t.Kind == Closure && !unique:
		t.Signature.write(text, false)
	default:
		if unique && t.Origin.Module != "" {
			text.WriteString(t.Origin.Module + ".")
		}
		text.WriteString(t.Origin.Name)
		if t.Origin.Collection != NoCollection && t.Arguments[len(t.Arguments)-1].Kind == Count && t.Bound() == 0 {
			writeArguments(text, t.Arguments[:len(t.Arguments)-1], unique)
		} else {
			writeArguments(text, t.Arguments, unique)
		}
	}
}

func (t *Type) isArray() bool {
	return t.Kind == Array || t.Origin != nil && t.Origin.Collection == GrowableArray
}

func (t *Type) dimension() string {
	if t.Kind == Array {
		return "[" + strconv.FormatInt(t.Length, 10) + "]"
	}
	return "[]"
}

// writeArray writes the dimensions from the outside in, as `int[2][5]` has them.
func (t *Type) writeArray(text *strings.Builder, unique bool) {
	dimensions, inner := t.dimension(), t.Item()
	for ; inner.isArray(); inner = inner.Item() {
		dimensions += inner.dimension()
	}
	if inner.IsReference() || inner.Kind == Function {
		text.WriteString("(")
		dimensions = ")" + dimensions
	}
	inner.write(text, unique)
	text.WriteString(dimensions)
}

func writeArguments(text *strings.Builder, arguments []*Type, unique bool) {
	separator := "["
	for _, argument := range arguments {
		text.WriteString(separator)
		argument.write(text, unique)
		separator = ", "
	}
	if len(arguments) > 0 {
		text.WriteString("]")
	}
}

func (s *Signature) write(text *strings.Builder, unique bool) {
	text.WriteString([...]string{"fn(", "mut fn(", "-> fn("}[s.Capability])
	for i, param := range s.Parameters {
		if i > 0 {
			text.WriteString(", ")
		}
		written := param.Type
		if param.Consuming {
			text.WriteString("-> ")
		}
		if param.Variadic && len(written.Arguments) > 0 {
			text.WriteString("...")
			written = written.Arguments[0]
		}
		written.write(text, unique)
	}
	text.WriteString(") ")
	s.Result.write(text, unique)
}
