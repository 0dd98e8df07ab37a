package randomsec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Case is a program's text, and what running it must give.
type Case struct {
	Source string
	Output string
	// Panic is the reason, such as "bounds", if the program must panic. That happens on PanicLine.
	Panic     string
	PanicLine int
}

const panicMark = " // PANIC"

// Case returns the program as a conformance case. It fails only for one that shrinking has spoiled.
func (p *Program) Case() (c Case, ok bool) {
	if _, ok = p.print(nil); !ok {
		return c, false
	}
	var m machine
	if m.run(p); m.signal == exhausted {
		return c, false
	}
	c.Output, c.Panic = m.output.String(), string(m.failure)
	c.Source = "// expect: exit 0\n"
	if c.Panic != "" {
		c.Source = "// expect: panic\n"
	}
	for line := range strings.Lines(c.Output) {
		c.Source += "// stdout: " + line
	}
	text, _ := p.print(m.culprit)
	c.Source += text
	if before, _, found := strings.Cut(c.Source, panicMark); found {
		c.PanicLine = 1 + strings.Count(before, "\n")
	}
	return c, true
}

// A printer writes only the functions and statics that main reaches.
type printer struct {
	text    strings.Builder
	depth   int
	current *function

	culprit  *node
	marks    bool // the line being made has the culprit
	declared map[*variable]bool
	spoiled  bool // a variable is used without its declaration

	functions []*function
	observed  []*kind
}

func (p *Program) print(culprit *node) (text string, ok bool) {
	w := &printer{culprit: culprit, declared: map[*variable]bool{}, functions: []*function{p.main}}
	w.line("module main\n\nimport \"fmt\"\n\nlet mut hash: uint32 := 0\n")
	w.line("fn Mix(word: uint32) void { hash = (hash ^ word).WrappingMultiply(%d).WrappingAdd(1) }\n", hashFactor)
	for i := 0; i < len(w.functions); i++ {
		w.function(w.functions[i])
	}
	for i := 0; i < len(w.observed); i++ {
		w.observer(w.observed[i])
	}
	for _, static := range p.statics {
		if w.declared[static.variable] {
			w.statement(static)
		}
	}
	for _, k := range slices.Backward(p.aggregates) {
		if k.class != array && strings.Contains(w.text.String(), k.name) {
			w.declaration(k)
		}
	}
	return w.text.String(), !w.spoiled
}

func (w *printer) line(format string, arguments ...any) {
	w.text.WriteString(strings.Repeat("    ", w.depth) + fmt.Sprintf(format, arguments...))
	if w.marks {
		w.text.WriteString(panicMark)
	}
	w.text.WriteByte('\n')
	w.marks = false
}

// nested writes the statements of a block, and then the given lines.
func (w *printer) nested(n *node, closing ...string) {
	w.depth++
	for _, statement := range n.children {
		w.statement(statement)
	}
	for _, line := range closing {
		w.line("%s", line)
	}
	w.depth--
}

func (w *printer) declaration(k *kind) {
	keyword, format := "struct", "    f%d: %s,"
	if k.class == union {
		keyword, format = "union", "    V%d(%s)"
	}
	w.line("\ntype %s %s {", k.name, keyword)
	for i, part := range k.parts {
		w.line(format, i, part.name)
	}
	w.line("}")
}

func (w *printer) function(f *function) {
	w.current = f
	parameters := make([]string, len(f.parameters))
	for i, v := range f.parameters {
		parameters[i] = w.declare(v) + ": " + borrowing[v.passing] + v.kind.name
	}
	result := "int"
	if f.result != nil {
		result = f.result.kind.name
	}
	if f.fallible {
		result = "Result[" + result + ", error]"
	}
	if f.noInline {
		// Users have no attribute for it, but no inliner goes through a mutable function value.
		signature := make([]string, len(parameters))
		for i, parameter := range parameters {
			_, signature[i], _ = strings.Cut(parameter, ": ")
		}
		w.line("let mut far%s: fn(%s) %s := %s\n", f.name, strings.Join(signature, ", "), result, f.name)
	}
	w.line("fn %s(%s) %s {", f.name, strings.Join(parameters, ", "), result)
	w.nested(f.body)
	w.line("    return %s", w.result(f.result))
	w.line("}\n")
}

var borrowing = [...]string{shared: "ref ", exclusive: "ref mut "}

func (w *printer) result(n *node) string {
	switch {
	case n == nil:
		return "0"
	case w.current.fallible:
		return "Ok(" + w.expression(n) + ")"
	default:
		return w.expression(n)
	}
}

func (w *printer) declare(v *variable) string {
	w.declared[v] = true
	return v.name
}

// observation is the statement that adds a value to the hash.
func (w *printer) observation(k *kind, operand string) string {
	if !slices.Contains(w.observed, k) {
		w.observed = append(w.observed, k)
	}
	return fmt.Sprintf("See%d(%s)", slices.Index(w.observed, k), operand)
}

func (w *printer) observer(k *kind) {
	w.line("fn See%d(v: %s) void {", slices.Index(w.observed, k), k.name)
	w.depth++
	switch k.class {
	case boolean:
		w.line("if v { Mix(3) } else { Mix(2) }")
	case integer:
		for from := 0; from < k.bits; from += 32 {
			w.line("Mix(uint32.Wrap(v >> %d))", from)
		}
	case float:
		w.line("let mut bits := float64(v).ToBits()")
		w.line("if v != v { bits = %#x }", uint64(nanBits))
		w.line("Mix(uint32.Wrap(bits))")
		w.line("Mix(uint32.Wrap(bits >> 32))")
	case array:
		w.line("for item in v { %s }", w.observation(k.parts[0], "item"))
	case structure:
		for i, part := range k.parts {
			w.line("%s", w.observation(part, numbered("v.f", i)))
		}
	default:
		w.line("match v {")
		for i, part := range k.parts {
			w.line("    V%d(payload) => {\n            Mix(%d)\n            %s\n        }", i, i, w.observation(part, "payload"))
		}
		w.line("}")
	}
	w.depth--
	w.line("}\n")
}

func (w *printer) statement(n *node) {
	child := func(i int) string { return w.expression(n.children[i]) }
	switch n.form {
	case block:
		for _, statement := range n.children {
			w.statement(statement)
		}
	case declare:
		keyword, first := map[bool]string{false: "let", true: "let mut"}[n.variable.mutable], child(0)
		w.line("%s %s: %s := %s", keyword, w.declare(n.variable), n.variable.kind.name, first)
	case assign:
		text := w.place(n.children[0], false) + " " + n.spelling + "= " + child(1)
		if w.marks = w.marks || n == w.culprit; n.recovery != nil {
			text = "try " + text + " { Err(_) => {} }"
		}
		w.line("%s", text)
	case observe:
		w.line("%s", w.observation(n.children[0].kind, child(0)))
	case report:
		w.line("fmt.Println(hash)")
	case leave:
		w.line("if %s {", child(0))
		if len(n.children) > 1 {
			w.line("    return %s", w.result(n.children[1]))
		} else {
			w.line("    %s", n.spelling)
		}
		w.line("}")
	default:
		w.compoundStatement(n)
		w.line("}")
	}
}

// compoundStatement writes all but the closing brace of a statement with blocks.
func (w *printer) compoundStatement(n *node) {
	child := func(i int) string { return w.expression(n.children[i]) }
	last := n.children[len(n.children)-1]
	switch n.form {
	case postpone:
		w.line("defer {")
	case branch:
		w.line("if %s {", child(0))
		if w.nested(n.children[1]); len(last.children) > 0 {
			w.line("} else {")
		}
	case rangeLoop:
		bounds := child(0) + map[bool]string{false: "..<", true: ".."}[n.inclusive] + child(1)
		w.line("for %s in %s step %d {", w.declare(n.variable), bounds, n.number)
	case whileLoop:
		w.line("let mut %s := 0", n.variable.name)
		w.line("while %s < %d && %s {", n.variable.name, n.number, child(0))
		w.line("    %s += 1", n.variable.name)
	case elementLoop:
		w.line("for %s, %s%s in %s {", w.declare(n.position), borrowing[n.variable.passing], w.declare(n.variable), w.place(n.children[0], true))
	case switchOn:
		w.line("switch %s {", child(0))
		for _, c := range n.children[1 : len(n.children)-1] {
			w.clause(c)
		}
		w.line("default:")
	case matchOn:
		w.line("match %s {", child(0))
		w.depth++
		for i, a := range n.children[1:] {
			w.line("V%d(%s) => {", i, w.declare(a.variable))
			w.nested(a.children[0])
			w.line("}")
		}
		w.depth--
		return
	}
	w.nested(last)
}

func (w *printer) clause(c *node) {
	if c.end > c.number {
		w.line("case %d..%d:", c.number, c.end)
	} else {
		w.line("case %d:", c.number)
	}
	if c.fallsThrough {
		w.nested(c.children[0], "fallthrough")
	} else {
		w.nested(c.children[0])
	}
}

// place writes a place. If isBase is set a step follows, which looks through a reference by itself.
func (w *printer) place(n *node, isBase bool) string {
	w.marks = w.marks || n == w.culprit
	switch n.form {
	case named:
		v := n.variable
		if v.isStatic {
			w.declare(v)
		}
		if w.spoiled = w.spoiled || !w.declared[v]; v.passing != byValue && !isBase {
			return "*" + v.name
		}
		return v.name
	case field:
		return w.place(n.children[0], true) + numbered(".f", n.number)
	default:
		base, index := n.children[0], w.expression(n.children[1])
		if n.masked && base.kind.class == slice {
			index = "(uint(uint16.Wrap(" + index + ")) % " + w.place(base, true) + ".Len)"
		} else if n.masked {
			index = "(uint16.Wrap(" + index + ") % " + strconv.Itoa(base.kind.length) + ")"
		}
		return w.place(base, true) + "[" + index + "]"
	}
}

func (w *printer) expression(n *node) string {
	w.marks = w.marks || n == w.culprit
	switch text := w.bare(n); {
	case n.recovery != nil:
		return "(try " + text + " { Err(_) => " + w.expression(n.recovery) + " })"
	case n.propagates:
		return "(try " + text + ")"
	default:
		return text
	}
}

func (w *printer) bare(n *node) string {
	switch n.form {
	case literal:
		return spell(n.kind, n.value)
	case named, field, element:
		text := w.place(n, false)
		if text[0] == '*' {
			return "(" + text + ")"
		}
		return text
	case borrow:
		if n.kind.class == slice {
			return fmt.Sprintf("%s%s[%d..<%d]", borrowing[n.passing], w.place(n.children[0], true), n.number, n.end)
		}
		return borrowing[n.passing] + w.place(n.children[0], false)
	}
	parts := make([]string, len(n.children))
	for i, child := range n.children {
		if parts[i] = w.expression(child); n.form == compound && n.kind.class == structure {
			parts[i] = numbered("f", i) + ": " + parts[i]
		}
	}
	return w.combine(n, parts)
}

func (w *printer) combine(n *node, parts []string) string {
	switch all := strings.Join(parts, ", "); {
	case n.form == prefix:
		return "(" + n.spelling + all + ")"
	case n.form == infix:
		return "(" + parts[0] + " " + n.spelling + " " + parts[1] + ")"
	case n.form == member:
		return parts[0] + "." + n.spelling + "(" + strings.Join(parts[1:], ", ") + ")"
	case n.form == convert:
		return strings.TrimSuffix(n.kind.name+"."+n.spelling, ".") + "(" + all + ")"
	case n.form == call:
		if !slices.Contains(w.functions, n.function) {
			w.functions = append(w.functions, n.function)
		}
		if n.function.noInline {
			return "far" + n.function.name + "(" + all + ")"
		}
		return n.function.name + "(" + all + ")"
	case n.kind.class == array:
		return "[" + all + "]"
	case n.kind.class == structure:
		return "(" + n.kind.name + " { " + all + " })"
	default:
		return n.kind.name + numbered(".V", n.number) + "(" + all + ")"
	}
}

func spell(k *kind, v value) string {
	switch {
	case k.class == boolean:
		return strconv.FormatBool(v.truth)
	case k.class == integer:
		return k.name + "(" + v.integer.String() + ")"
	case math.Abs(v.float) < 1024 && v.float*8 == math.Trunc(v.float*8) && (v.float != 0 || !math.Signbit(v.float)):
		return fmt.Sprintf("%s(%.3f)", k.name, v.float)
	case k.bits == 32:
		return fmt.Sprintf("float32.FromBits(%#x)", math.Float32bits(float32(v.float)))
	default:
		return fmt.Sprintf("float64.FromBits(%#x)", math.Float64bits(v.float))
	}
}
