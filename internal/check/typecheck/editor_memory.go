package typecheck

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// An editor recalls closed functions as the cache does (cache.go), but one by one. A record holds until
//   - the function's own text changes;
//   - the frame of its module, or of one that this imports, changes;
//   - a loose function that it names comes, goes or gets another header;
//   - any of that happens to an exposed function that it calls.
//
// A loose function is one at module level that is not generic. The frame is all other declarations,
// without their bodies. A function is exposed if a caller's check reads more than its signature.

// Memory is what one check of a program leaves for the next under the same plan. The zero value is empty.
type Memory struct {
	// Poll is called before each function, and may panic to end the check. The memory stays valid.
	Poll func()
	// Reused counts the functions that the last check has recalled.
	Reused int
	// Doubts says that the last check has to be repeated, as its errors may depend on what it skipped.
	Doubts bool

	outline
	funcs map[string]*memento
}

// Forget ends a check whose outcome depends on the whole program. It may be called on nil.
func (m *Memory) Forget() {
	if m != nil {
		m.funcs, m.Doubts = nil, m.Reused > 0
	}
}

// outline is a program without its bodies.
type outline struct {
	frames  map[string]string // by module
	headers map[string]string // the name of each loose function, by its file and header
}

// memento is what is known of one function. Its callers and isGlobal only grow.
type memento struct {
	text      string
	closed    *closedFunc
	callers   map[*memento]bool
	isExposed bool
	isGlobal  bool // a constant or a destruction may run it, so that anything can depend on it
	hadErrors bool
}

// recollection is the part that one check has in a Memory.
type recollection struct {
	outline
	stale       map[*memento]bool
	firstReport int // the diagnostics before it are not the checker's
	drainErrors int // how many errors were found in instances
}

// mostChangedNames bounds the search for the functions that mention them.
const mostChangedNames = 32

// text returns the span from a function's name to the end of its body.
func (d *funcDecl) text() source.Span {
	if d.body == nil {
		return d.name.Span
	}
	return d.name.To(d.body.Extent())
}

func (c *Checker) mementoOf(decl *funcDecl) *memento {
	if decl.memento != nil {
		return decl.memento
	}
	file, header, owner := decl.file.syntax.Source, decl.name.Span, ""
	if decl.body != nil {
		header.End = decl.body.Extent().Start
	}
	if decl.owner != nil && decl.owner.origin != nil {
		owner = decl.owner.origin.Name
	}
	key := file.Name + "\x00" + owner + "\x00" + decl.name.Text + "\x00" + file.Slice(header)
	decl.memento = c.Memory.funcs[key]
	if decl.memento == nil {
		decl.memento = &memento{callers: map[*memento]bool{}, isExposed: true, isGlobal: decl.kind == freeFunc}
		c.Memory.funcs[key] = decl.memento
	}
	return decl.memento
}

// noteCall records that a body needs a function.
func (c *Checker) noteCall(caller *instance, callee *funcDecl) {
	if caller.decl != nil {
		c.mementoOf(callee).callers[c.mementoOf(caller.decl)] = true
	} else if caller.Kind == typed.Initializer {
		c.mementoOf(callee).isGlobal = true
	}
}

func (c *Checker) outlineProgram() outline {
	o := outline{frames: map[string]string{}, headers: map[string]string{}}
	for _, input := range c.Modules {
		if input.Library {
			continue
		}
		var frame strings.Builder
		for _, syntax := range input.Files {
			o.addFile(syntax, &frame)
		}
		o.frames[input.Path] = frame.String()
	}
	return o
}

func (o outline) addFile(syntax *ast.File, frame *strings.Builder) {
	file := syntax.Source
	write := func(start, end source.Pos) {
		frame.WriteString(file.Slice(source.Span{Start: start, End: end}) + "\x00")
	}
	frame.WriteString(file.Name + "\x00" + syntax.Module.Text + "\x00")
	for _, spec := range syntax.Imports {
		for _, attribute := range spec.Attributes {
			write(attribute.Start, attribute.End)
		}
		write(spec.Start, spec.End)
	}
	for _, name := range syntax.Broken {
		o.headers[file.Name+"\x01"+name.Text] = name.Text
	}
	var bodies []ast.Body
	for _, decl := range syntax.Declarations {
		span := decl.Extent()
		bodies = ast.Bodies(bodies[:0], decl)
		if fn, ok := decl.(*ast.Func); ok && len(fn.Generics) == 0 && fn.Body != nil {
			key := file.Name + "\x00" + file.Slice(source.Span{Start: span.Start, End: fn.Body.Extent().Start})
			for o.headers[key] != "" { // it is declared twice
				key += "\x00"
			}
			o.headers[key] = fn.Name.Text
			continue
		}
		if _, isTest := decl.(*ast.Test); isTest {
			continue // nothing can name it
		}
		for _, body := range bodies {
			write(span.Start, body.Extent().Start)
			span.Start = body.Extent().End
		}
		write(span.Start, span.End)
	}
}

// changedNames returns the names of the loose functions that only one of two outlines has.
func (o outline) changedNames(other outline) []string {
	names := map[string]bool{}
	for _, pair := range [...][2]outline{{o, other}, {other, o}} {
		for header, name := range pair[0].headers {
			if pair[1].headers[header] == "" {
				names[name] = true
			}
		}
	}
	return slices.Collect(maps.Keys(names))
}

// Recollect marks the closed functions that no edit has affected. It must come before any checking.
func (c *Checker) Recollect(firstReport int) {
	m, r := c.Memory, &c.recollection
	r.outline, r.stale, r.firstReport = c.outlineProgram(), map[*memento]bool{}, firstReport
	m.Reused, m.Doubts = 0, false
	if m.funcs == nil || !c.findStale() {
		m.funcs = map[string]*memento{}
		for _, decl := range c.userFuncs {
			decl.memento = nil
		}
		return
	}
	for _, decl := range c.userFuncs {
		if known := decl.memento; known.closed != nil && !r.stale[known] {
			decl.closed, decl.isRecalled = known.closed, true
			m.Reused++
		}
	}
}

// findStale reports false if everything is.
func (c *Checker) findStale() bool {
	m, r := c.Memory, &c.recollection
	names := r.changedNames(m.outline)
	if len(names) > mostChangedNames {
		return false
	}
	mentionsChange := func(text string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return source.FindWord(text, name) >= 0 })
	}
	reframed := map[*module]bool{}
	for _, input := range c.Modules {
		own, frame := c.modules[input.Path], r.frames[input.Path]
		reframed[own] = !own.library && (frame != m.frames[input.Path] || mentionsChange(frame))
		for _, f := range own.files {
			for _, spec := range f.syntax.Imports {
				path := cmp.Or(own.imports[spec.Path.Value], spec.Path.Value)
				reframed[own] = reframed[own] || reframed[c.modules[path]] || !own.library && (m.frames[path] == "") != (r.frames[path] == "")
			}
		}
	}
	var pending []*memento
	mark := func(known *memento) {
		if !r.stale[known] {
			r.stale[known], pending = true, append(pending, known)
		}
	}
	seen := make(map[*memento]bool, len(c.userFuncs))
	for _, decl := range c.userFuncs {
		known, text := c.mementoOf(decl), decl.file.syntax.Source.Slice(decl.text())
		if seen[known] || known.hadErrors || known.text != text || reframed[decl.file.module] || mentionsChange(text) {
			mark(known)
		}
		seen[known] = true
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if pending[0].isGlobal {
			return false
		}
		for caller := range pending[0].callers {
			if pending[0].isExposed {
				mark(caller)
			}
		}
	}
	return true
}

// Memorise leaves the outcome of a check in the memory. isSeparable says that no analysis has had to
// follow the whole program, and carriesLoans whether callers read the summary of a function.
func (c *Checker) Memorise(isSeparable bool, judge Judge, carriesLoans func(*typed.Func) bool) {
	m, r := c.Memory, &c.recollection
	if !isSeparable || !c.hasOnlyLocalErrors() {
		m.Forget()
		return
	}
	m.outline = r.outline
	present := make(map[*memento]bool, len(c.userFuncs))
	for _, decl := range c.userFuncs {
		known, inst := c.mementoOf(decl), c.canonical(decl)
		present[known], known.text = true, decl.file.syntax.Source.Slice(decl.text())
		if decl.isRecalled {
			continue
		}
		known.closed, known.hadErrors = nil, inst.HasErrors
		known.isExposed = decl.owner != nil || len(decl.params) > 0 || carriesLoans(inst.Func)
		if !inst.HasErrors {
			known.closed = c.recordOf(decl, judge)
		}
	}
	maps.DeleteFunc(m.funcs, func(_ string, known *memento) bool {
		isGone := known.text != "" && !present[known]
		if isGone {
			*known = memento{} // its callees still list it, so it must not hold on to the file
		}
		return isGone
	})
}

// hasOnlyLocalErrors reports whether each error belongs to one function that has been checked and is
// not generic. Any other is reported once for all that cause it, where the checker first meets it.
func (c *Checker) hasOnlyLocalErrors() bool {
	if c.recollection.drainErrors > 0 {
		return false
	}
	var texts []source.Span
	for _, decl := range c.userFuncs {
		if len(decl.params) == 0 && !decl.isRecalled {
			texts = append(texts, decl.text())
		}
	}
	slices.SortFunc(texts, func(a, b source.Span) int { return cmp.Compare(a.Start, b.Start) })
	return !slices.ContainsFunc(c.Diagnostics.Items()[c.recollection.firstReport:], func(d *diag.Diagnostic) bool {
		at, _ := slices.BinarySearchFunc(texts, d.Span.Start, func(text source.Span, pos source.Pos) int { return cmp.Compare(text.End, pos) })
		return d.Severity == diag.Error && (at == len(texts) || d.Span.Start < texts[at].Start)
	})
}
