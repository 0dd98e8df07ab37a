package descriptor

import (
	"fmt"
	"strings"
)

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Text returns the program's description for people.
func (p *Program) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "platform %s\n", p.Platform)
	section(&text, "modules", p.Modules, Module.line)
	section(&text, "types", p.Types, Type.lines)
	section(&text, "statics", p.Statics, func(v Variable) string { return v.declaration() + "  " + fmt.Sprint(v.Place) })
	section(&text, "callables", p.Callables, Callable.line)
	section(&text, "closures", p.Closures, Closure.lines)
	section(&text, "debug records", p.Debug, func(d Debug) string {
		return fmt.Sprintf("%s  %s:%d-%d", d.Callable, d.File, d.FirstLine, d.LastLine) + list("  ", d.Variables, Variable.declaration)
	})
	section(&text, "profile sites", p.Sites, func(s Site) string { return fmt.Sprintf("%s in %s  %s", s.Kind, s.Function, s.Place) })
	return text.String()
}

func section[T any](text *strings.Builder, heading string, items []T, show func(T) string) {
	if len(items) > 0 {
		fmt.Fprintf(text, "\n%s\n", heading)
	}
	for _, item := range items {
		fmt.Fprintf(text, "  %s\n", show(item))
	}
}

// list joins items with commas after a prefix, or gives "" if there are none.
func list[T any](prefix string, items []T, show func(T) string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(prefix + show(item))
		prefix = ", "
	}
	return text.String()
}

func itself(text string) string { return text }

func (m Module) line() string {
	name := m.Path
	if m.Library {
		name += " (library)"
	}
	return name + list("  imports ", m.Imports, itself)
}

func (v Variable) declaration() string {
	if v.Mutable {
		return "mut " + v.Name + ": " + v.Type
	}
	return v.Name + ": " + v.Type
}

func (t Type) lines() string {
	text := fmt.Sprintf("%s  %s", t.Name, t.Kind)
	if t.Base != "" {
		text += " of " + t.Base
	}
	if t.Alignment > 0 {
		text += fmt.Sprintf(", size %d, alignment %d", t.Size, t.Alignment)
	}
	return text + "  " + fmt.Sprint(t.Place) + fieldLines(t.Fields) + fieldLines(t.Variants) +
		list("\n    ", t.Members, func(m Member) string { return m.Name + " = " + m.Value })
}

func fieldLines(fields []Field) string {
	var text strings.Builder
	for _, field := range fields {
		fmt.Fprintf(&text, "\n    %4d  %s: %s", field.Offset, field.Name, field.Type)
		if field.BitWidth > 0 {
			fmt.Fprintf(&text, ", bits %d to %d", field.BitOffset, field.BitOffset+field.BitWidth-1)
		}
	}
	return text.String()
}

func (c Callable) line() string {
	return fmt.Sprintf("%s(%s) %s%s  %s", c.Symbol, list("", c.Parameters, Variable.declaration), c.Result, list("  may ", c.Effects, itself), c.Place)
}

func (c Closure) lines() string {
	storage := "in a block"
	if c.Inline {
		storage = "inline"
	}
	return fmt.Sprintf("%s  size %d, %s", c.Callable, c.Size, storage) + fieldLines(c.Captures)
}
