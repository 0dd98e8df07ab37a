package randomsec

import (
	"fmt"
	"math"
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
	source, _ := p.print(m.culprit)
	c.Source += source
	if before, _, found := strings.Cut(c.Source, panicMark); found {
		c.PanicLine = 1 + strings.Count(before, "\n")
	}
	return c, true
}

// A printer writes only the functions and statics that main reaches.
type printer struct {
	text    *strings.Builder
	depth   int
	current *function

	culprit  *node
	marks    bool // the line being made has the culprit
	declared map[*variable]bool
	statics  map[*variable]*node
	spoiled  bool // a variable is used without its declaration

	// Declarations are written when they have been named, after what names them.
	numbers map[string]int
	pending []func()
}

func (p *Program) print(culprit *node) (source string, ok bool) {
	w := &printer{text: &strings.Builder{}, culprit: culprit, declared: map[*variable]bool{}, numbers: map[string]int{}, statics: map[*variable]*node{}}
	for _, static := range p.statics {
		w.statics[static.variable] = static
	}
	w.line("module main\n\nimport \"fmt\"\n\nlet mut hash: uint32 := 0\n")
	w.line("fn Mix(word: uint32) void { hash = (hash ^ word).WrappingMultiply(%d).WrappingAdd(1) }\n", hashFactor)
	w.line("fn main() int { return %s() }\n", w.functionName(p.main))
	for i := 0; i < len(w.pending); i++ {
		w.pending[i]()
	}
	return w.text.String(), !w.spoiled
}

// need arranges for a declaration to be written once, and returns a number that no other has.
func (w *printer) need(key string, write func(number int)) int {
	number, known := w.numbers[key]
	if !known {
		number = len(w.numbers)
		w.numbers[key], w.pending = number, append(w.pending, func() { write(number) })
	}
	return number
}

func (w *printer) functionName(f *function) string {
	w.need(f.name, func(int) { w.function(f) })
	return f.name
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

func (w *printer) function(f *function) {
	name, signature := f.name, w.signature(f, true)
	if f.isGeneric {
		name, signature = name+"[P]", "(see: fn(P) void, "+signature[1:]
	}
	if f.noInline {
		// Users have no attribute for it, but no inliner goes through a mutable function value.
		w.line("let mut far%s: fn%s := %s\n", name, w.signature(f, false), name)
	}
	w.line("fn %s%s {", name, signature)
	w.body(f)
	w.line("}\n")
}

func (w *printer) signature(f *function, withNames bool) string {
	parameters, result := make([]string, len(f.parameters)), "int"
	for i, v := range f.parameters {
		if parameters[i] = borrowing[v.passing] + w.typeName(v.kind); withNames {
			parameters[i] = w.declare(v) + ": " + parameters[i]
		}
	}
	if f.kind != nil {
		result = w.typeName(f.kind)
	}
	if f.fallible {
		result = "Result[" + result + ", error]"
	}
	return "(" + strings.Join(parameters, ", ") + ") " + result
}

func (w *printer) body(f *function) {
	outer := w.current
	w.current = f
	w.nested(f.body)
	w.line("    return %s", w.result(f.result))
	w.current = outer
}

// lambda has lines of its own. Only a declaration holds one, so nothing around it can be the culprit.
func (w *printer) lambda(n *node) string {
	captures := make([]string, len(n.children))
	for i, v := range n.function.captures {
		w.expression(n.children[i])
		if captures[i] = borrowing[v.passing] + w.declare(v); n.children[i].form == move {
			captures[i] = "<-" + v.name
		}
	}
	outer := w.text
	w.text = &strings.Builder{}
	defer func() { w.text = outer }()
	if len(captures) > 0 {
		w.text.WriteString("capture(" + strings.Join(captures, ", ") + ") ")
	}
	w.text.WriteString("fn" + w.signature(n.function, true) + " {\n")
	w.body(n.function)
	return w.text.String() + strings.Repeat("    ", w.depth) + "}"
}

// transfer is the operator and the right side of an initialisation or an assignment.
func (w *printer) transfer(operator string, n *node) string {
	if n.form == move {
		return "<- " + w.place(n.children[0], false)
	}
	return operator + " " + w.expression(n)
}

// guarded writes a statement, under `try` if it has a recovery.
func (w *printer) guarded(n *node, statement string) {
	if w.marks = w.marks || n == w.culprit; n.recovery != nil {
		statement = "try " + statement + " { Err(_) => {} }"
	}
	w.line("%s", statement)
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

func (w *printer) statement(n *node) {
	child := func(i int) string { return w.expression(n.children[i]) }
	switch n.form {
	case block:
		for _, statement := range n.children {
			w.statement(statement)
		}
	case declare:
		keyword, first := map[bool]string{false: "let", true: "let mut"}[n.variable.mutable], w.transfer(":=", n.children[0])
		if n.children[0].form == lambda && n.variable.pinned {
			w.line("%s %s %s", keyword, w.declare(n.variable), first)
		} else {
			w.line("%s %s: %s %s", keyword, w.declare(n.variable), w.typeName(n.variable.kind), first)
		}
	case assign:
		w.guarded(n, w.place(n.children[0], false)+" "+w.transfer(n.spelling+"=", n.children[1]))
	case storeAt:
		w.guarded(n, w.place(n.children[0], true)+"["+child(1)+"] "+w.transfer("=", n.children[2]))
	case perform:
		w.guarded(n, child(0))
	case discard:
		w.line("discard %s", child(0))
	case observe:
		switch seen := n.children[0]; {
		case seen.kind.class == callable:
		case seen.isPlace():
			w.line("%s", w.observation(seen.kind, w.place(seen, seen.kind.isMoveOnly())))
		default:
			w.line("%s", w.observation(seen.kind, child(0)))
		}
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
	last := n.lastChild()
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
		for _, a := range n.children[1:] {
			w.arm(n.children[0].kind, a)
		}
		w.depth--
		return
	}
	w.nested(last)
}

func (w *printer) arm(subject *kind, a *node) {
	pattern := "_"
	if a.number != anyVariant {
		pattern = subject.variantName(a.number)
	}
	if v := a.variable; v != nil {
		pattern += "(" + borrowing[v.passing] + map[bool]string{true: "mut "}[v.mutable && v.passing == byValue] + w.declare(v) + ")"
	}
	if len(a.children) > 1 {
		pattern += " where " + w.expression(a.children[0])
	}
	w.line("%s => {", pattern)
	w.nested(a.lastChild())
	w.line("}")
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
			w.need(w.declare(v), func(int) { w.statement(w.statics[v]) })
		}
		if w.spoiled = w.spoiled || !w.declared[v]; v.passing != byValue && !isBase && !v.isCapture {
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
	switch bare := w.bare(n); {
	case n.recovery != nil:
		return "(try " + bare + " { Err(_) => " + w.expression(n.recovery) + " })"
	case n.propagates:
		return "(try " + bare + ")"
	default:
		return bare
	}
}

func (w *printer) bare(n *node) string {
	switch n.form {
	case literal:
		return w.literal(n.kind, n.value)
	case lambda:
		return w.lambda(n)
	case named, field, element:
		at := w.place(n, false)
		if at[0] == '*' {
			return "(" + at + ")"
		}
		return at
	case borrow:
		if n.kind.class == slice {
			return fmt.Sprintf("%s%s[%d..<%d]", borrowing[n.passing], w.place(n.children[0], true), n.number, n.end)
		}
		return borrowing[n.passing] + w.place(n.children[0], false)
	}
	parts := make([]string, len(n.children))
	for i, child := range n.children {
		if i == 0 && (n.form == method || n.form == lookup) {
			parts[i] = w.place(child, true)
		} else if parts[i] = w.expression(child); n.form == compound && n.kind.class == structure {
			parts[i] = numbered("f", i) + ": " + parts[i]
		}
	}
	return w.combine(n, parts)
}

func (w *printer) combine(n *node, parts []string) string {
	switch all := strings.Join(parts, ", "); n.form {
	case prefix:
		return "(" + n.spelling + all + ")"
	case infix:
		return "(" + parts[0] + " " + n.spelling + " " + parts[1] + ")"
	case member, method:
		return memberUse(n.spelling, parts[0], strings.Join(parts[1:], ", "))
	case convert:
		return strings.TrimSuffix(n.kind.name+"."+n.spelling, ".") + "(" + all + ")"
	case call:
		return w.call(n, all)
	case apply:
		return parts[0] + "(" + strings.Join(parts[1:], ", ") + ")"
	case move:
		return "<-" + all
	case available:
		return "(" + all + " is available)"
	case isVariant:
		return "(" + all + " is " + n.children[0].kind.variantName(n.number) + ")"
	case lookup:
		return parts[0] + "[" + parts[1] + "]"
	case substring:
		return parts[0] + "[" + parts[1] + "..<" + parts[2] + "].ToString()"
	case interpolation:
		return `$"<{` + strings.Join(parts, "}><{") + `}>"`
	case gather:
		return w.gatherer(n.kind) + "(" + all + ")"
	case choose:
		return w.chooser() + "[" + w.typeName(n.kind) + "](" + all + ")"
	default:
		return w.compound(n, all)
	}
}

func memberUse(name, receiver, arguments string) string {
	switch name {
	case "Len", "SizeOf", "IsEmpty":
		return receiver + "." + name
	case "in":
		return "(" + arguments + " in " + receiver + ")"
	default:
		return receiver + "." + name + "(" + arguments + ")"
	}
}

func (w *printer) call(n *node, arguments string) string {
	switch name := w.functionName(n.function); {
	case n.function.noInline:
		return "far" + name + "(" + arguments + ")"
	case !n.function.isGeneric:
		return name + "(" + arguments + ")"
	case n.number == 0: // the type argument is inferred
		return name + "(" + w.observer(n.instance) + ", " + arguments + ")"
	default:
		return name + "[" + w.typeName(n.instance) + "](" + w.observer(n.instance) + ", " + arguments + ")"
	}
}

func (w *printer) compound(n *node, parts string) string {
	switch k := n.kind; {
	case k.isNothing():
		return ""
	case k.class == array:
		return "[" + parts + "]"
	case k.class == structure:
		return "(" + w.typeName(k) + " { " + parts + " })"
	case parts == "":
		return w.typeName(k) + "." + k.variantName(n.number)
	default:
		return w.typeName(k) + "." + k.variantName(n.number) + "(" + parts + ")"
	}
}

func (w *printer) literal(k *kind, v value) string {
	switch {
	case k.class == text:
		return strconv.Quote(v.text)
	case k.class == callable:
		return w.functionName(v.function)
	case k.isCollection():
		return w.maker(k) + "()"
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
