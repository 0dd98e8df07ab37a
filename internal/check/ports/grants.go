package ports

import (
	"cmp"
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// site is one load or store, together with one register that it can reach.
type site struct {
	function *function
	access   *typed.Access
	port     *typed.Port
	binding  *typed.Static // nil for a handle
}

func (s site) operation() hardware.Permission {
	if s.access.Kind == typed.BusLoad {
		return hardware.Read
	}
	return hardware.Write
}

// prover holds the accesses of a program to an access plan.
type prover struct {
	*graph
	spans      config.Spans
	predicates map[string]*hardware.Predicate
	reported   map[finding]bool
}

// finding tells apart the errors, as several instances of a function share their text.
type finding struct {
	span    source.Span
	message string
}

// Decide returns the state of each predicate, with or without an access plan.
func Decide(input Input) []*hardware.Predicate {
	_, statics := newGraph(input).reached()
	return input.Predicates(func(static *typed.Static) bool { return statics[static] })
}

func (g *graph) prove(plan *hardware.Plan) []byte {
	functions, statics := g.reached()
	p := &prover{graph: g, spans: config.Spans{Files: g.Files}, predicates: map[string]*hardware.Predicate{}, reported: map[finding]bool{}}
	for _, predicate := range g.Predicates(func(static *typed.Static) bool { return statics[static] }) {
		p.predicates[predicate.Name] = cmp.Or(p.predicates[predicate.Name], predicate)
	}
	sites := g.sites()
	for _, s := range sites {
		p.check(s)
	}
	if g.Diagnostics.ErrorCount() > 0 {
		return nil
	}
	return p.evidence(plan, slices.DeleteFunc(sites, func(s site) bool { return !functions[s.function] }), functions)
}

func (g *graph) sites() (sites []site) {
	arriving := g.bindingsOfHolders()
	for _, f := range g.order {
		for statement := range mir.Reachable(f.Blocks) {
			switch access, instance := AccessOf(statement); {
			case access == nil || access.Kind != typed.BusLoad && access.Kind != typed.BusStore:
			case instance == nil:
				sites = append(sites, site{function: f, access: access, port: access.Handle})
			default:
				for _, binding := range arriving[f.holderOf(instance)] {
					if binding.Port.Granted != nil { // any other has an error
						sites = append(sites, site{f, access, binding.Port, binding})
					}
				}
			}
		}
	}
	return sites
}

// report gives a diagnostic that goes nowhere if the same one has been given before.
func (p *prover) report(s site, d *diag.Diagnostic) *diag.Diagnostic {
	if key := (finding{d.Span, d.Message}); !p.reported[key] {
		p.reported[key] = true
		p.Diagnostics.Add(d)
	}
	if s.binding != nil {
		d.NoteAt(s.binding.Span, "it is reached through `%s`", s.binding.Name)
	}
	return d
}

func (p *prover) check(s site) {
	granted, span := s.port.Granted, s.access.Span
	for _, failure := range granted.Check(s.operation(), s.port.Width, p.Program.Types.WordBytes) {
		p.report(s, &diag.Diagnostic{ID: failure.ID, Span: span, Message: failure.Message}).NoteAt(p.spans.Of(failure.At), "%s", failure.Note)
	}
	grant, draft := granted.Grant, &diag.List{}
	for _, name := range grant.Requires {
		var d *diag.Diagnostic
		switch predicate := p.predicates[name]; {
		case predicate == nil:
			d = draft.Platformf(diag.UnknownPlatformName, span, "the grant `%s` requires the predicate `%s`, which the program does not declare", grant.Name, name)
			if near, ok := diag.Suggest(name, slices.Sorted(maps.Keys(p.predicates))); ok {
				d.Helpf("did you mean `%s`?", near)
			}
		case predicate.State == hardware.Established:
			continue
		default:
			d = explain(draft, predicate, grant, span)
		}
		p.report(s, d).NoteAt(p.spans.Of(grant.Required), "the grant requires it here")
	}
}

func explain(draft *diag.List, predicate *hardware.Predicate, grant *hardware.Grant, span source.Span) *diag.Diagnostic {
	why := predicate.Reason
	if predicate.State == hardware.Refuted {
		why = "`" + predicate.Condition + "` is false"
		separator := " with "
		for _, name := range slices.Sorted(maps.Keys(predicate.Dependencies)) {
			why, separator = why+separator+name+" = "+predicate.Dependencies[name], ", "
		}
	}
	d := draft.Errorf(diag.AccessPredicate, span, "the grant `%s` requires `%s`, which is %s: %s", grant.Name, predicate.Name, predicate.State, why).
		NoteAt(predicate.Span, "the predicate is declared here")
	if predicate.State == hardware.Pending && predicate.ReasonAt != predicate.Span {
		d.NoteAt(predicate.ReasonAt, "this is what leaves it undecided")
	}
	if predicate.Source != "" {
		d.Note("the requirement comes from: %s", predicate.Source)
	}
	return d
}
