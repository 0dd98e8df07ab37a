package sharing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// longestChain is how many calls are shown before the rest is skipped.
const longestChain = 12

const openSection = "put `let section := irq.Critical()` before it, in the same block"

func (c *checker) isNew(span source.Span, static *typed.Static) bool {
	known := c.reported[offence{span, static}]
	c.reported[offence{span, static}] = true
	return !known
}

func (c *checker) reportAccess(victim *context, at visit, own access, rival *context, theirs *access) {
	if !c.isNew(own.span, own.static) {
		return
	}
	what := fmt.Sprintf("`%s` is %s", own.static.Name, participle(own.writes))
	if own.through != nil {
		what += fmt.Sprintf(" through `%s`", own.through.Name)
	}
	if !c.Plan.Execution().IsMaskable(rival.root) {
		d := c.diagnostics.Errorf(diag.UnprotectedUse, own.span, "%s here, but is shared with %s, which nothing can mask", what, rival.name())
		c.explain(d, victim, at, rival, theirs).Helpf("share only an `Atomic` with `%s`", rival.root.Interrupt)
		return
	}
	d := c.diagnostics.Errorf(diag.UnprotectedUse, own.span, "%s outside a critical section, but is shared with %s", what, rival.name())
	c.explain(d, victim, at, rival, theirs).Helpf(openSection)
	if t := own.static.Type; t.Stored() != nil && t.Layout().Size <= 8 {
		d.Helpf("or make `%s` an `Atomic[%s]`", own.static.Name, t)
	}
	if victim.handler != nil && !victim.varies() && !rival.varies() {
		d.Helpf("or give both handlers the same `priority`")
	}
}

func (c *checker) reportOutlasting(victim *context, at visit, loan borrow.StaticLoan, rival *context, theirs *access) {
	span := cmp.Or(loan.Used, loan.Taken)
	// A reference that was taken outside any section has had its error.
	if loan.Used.IsValid() && c.reported[offence{loan.Taken, loan.Static}] || !c.isNew(span, loan.Static) {
		return
	}
	d := c.diagnostics.Errorf(diag.OutlastedSection, span, "this reference to `%s` outlasts its critical section, but `%s` is shared with %s",
		loan.Static.Name, loan.Static.Name, rival.name())
	if span != loan.Taken {
		d.NoteAt(loan.Taken, "the reference is taken here")
	}
	c.explain(d, victim, at, rival, theirs).Helpf("copy the value inside the section, or keep the section open while the reference is in use")
}

func (c *checker) reportMasking(handler *context, at visit, operation call) {
	if c.isNew(operation.span, nil) {
		d := c.diagnostics.Errorf(diag.MaskingInNMI, operation.span, "on this processor, this atomic operation works by masking interrupts, which does not hold off `%s`",
			handler.root.Interrupt)
		d.Related = handler.chain(at)
		d.Helpf("use an atomic of at most %d bits", slices.Max(append(c.Plan.AtomicWidths(), 0)))
	}
}

func (c *checker) reportChannel(handler *context, at visit, operation call) {
	if c.isNew(operation.span, nil) {
		c.diagnostics.Errorf(diag.MaskingInNMI, operation.span, "channels and mutexes guard themselves by masking interrupts, which does not hold off `%s`",
			handler.root.Interrupt).Related = handler.chain(at)
	}
}

// explain adds the rival's access, and how each of the two contexts gets to its own.
func (c *checker) explain(d *diag.Diagnostic, victim *context, at visit, rival *context, theirs *access) *diag.Diagnostic {
	d.Related = append(d.Related, victim.chain(at)...)
	there := visit{fn: theirs.fn}
	if _, isKnown := rival.arrivals[there]; !isKnown {
		there.isMasked = true
	}
	d.Related = append(d.Related, rival.chain(there)...)
	verb := "reads"
	if theirs.writes {
		verb = "writes"
	}
	d.NoteAt(theirs.span, "%s %s `%s` here", calls.Quote(theirs.fn), verb, theirs.static.Name)
	switch {
	case victim.handler == nil || !c.Plan.Execution().IsMaskable(rival.root):
	case victim.varies():
		d.Note("%s can preempt %s, whose priority is not fixed", calls.Quote(rival.handler), calls.Quote(victim.handler))
	case rival.varies():
		d.Note("%s can preempt %s, as its own priority is not fixed", calls.Quote(rival.handler), calls.Quote(victim.handler))
	default:
		d.Note("%s, of priority %d, can preempt %s, of priority %d", calls.Quote(rival.handler), rival.root.Priority, calls.Quote(victim.handler), victim.root.Priority)
	}
	return d
}

func (x *context) varies() bool { return x.root.Varies || x.root.Interrupt == "" }

func (x *context) name() string {
	if x.root.Interrupt == "" {
		return "the handler " + calls.Quote(x.handler)
	}
	return fmt.Sprintf("%s, the handler of `%s`", calls.Quote(x.handler), x.root.Interrupt)
}

// chain returns the calls that lead from an entry point to a visit. Of a long one it keeps the end.
func (x *context) chain(at visit) (notes []diag.Related) {
	for way := x.arrivals[at]; way.from.fn != nil; at, way = way.from, x.arrivals[way.from] {
		if len(notes) == longestChain {
			notes = append(notes, diag.Related{Message: "more calls lead there"})
			break
		}
		notes = append(notes, diag.Related{Span: way.span, Message: fmt.Sprintf("%s runs %s", calls.Quote(way.from.fn), calls.Quote(at.fn))})
	}
	slices.Reverse(notes)
	return notes
}

func participle(writes bool) string {
	if writes {
		return "written"
	}
	return "read"
}
