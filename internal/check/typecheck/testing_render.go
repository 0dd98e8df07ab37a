package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// errorRendering is the match that shows an `error` as the value that it holds. It has an arm for
// each type that becomes an `error` anywhere in the program, so it grows while that is checked.
type errorRendering struct {
	types []*types.Type
	body  *body // where the match stands; nil until some test needs it
	match *typed.Match
}

// noteWidened records that an `error` can hold a value of the type.
func (c *Checker) noteWidened(t *types.Type) {
	if c.harness() == nil || t.MentionsParameter() {
		return
	}
	if all := &c.harness().errors; !slices.Contains(all.types, t) {
		all.types = append(all.types, t)
		if all.match != nil {
			all.addArm(t)
		}
	}
}

func (r *errorRendering) addArm(t *types.Type) {
	span := r.match.Span
	local := r.body.temporary(t, span)
	r.match.Arms = slices.Insert(r.match.Arms, len(r.match.Arms)-1, typed.Arm{
		Span: span, Body: r.body.render(variableNode(local, span)),
		Pattern: errorPattern(local),
	})
}

// renderParts shows, in a test's record, a value that the library cannot take apart itself.
func (b *body) renderParts(place typed.Node, span source.Span) typed.Node {
	switch t := typeOf(place); {
	case t.Kind == types.Error:
		return b.renderError(place, span)
	case t.Is(types.Union):
		return b.renderUnion(place, span)
	case t.Is(types.Struct) && b.showsFields(t.Carrier()):
		return b.renderFields(t.String(), place, span)
	default:
		return b.putText("<"+t.String()+">", span)
	}
}

// showsFields leaves out the structs whose fields are not what their users think of as their value.
func (c *Checker) showsFields(t *types.Type) bool {
	decl := c.declOf(t)
	isHidden := func(f types.Field) bool { return strings.HasPrefix(f.Name, "_") }
	return !t.Shape().Overlaid && (decl == nil || !decl.file.module.library || !slices.ContainsFunc(t.Fields(), isHidden))
}

func (b *body) putText(text string, span source.Span) typed.Node {
	return b.callHarness("_PutText", span, nil, b.text(text, span))
}

func (b *body) render(place typed.Node) typed.Node {
	t, span := typeOf(place), spanOf(place)
	if isMisaligned(place) && !t.IsCopyable() {
		return b.putText("<"+t.String()+">", span)
	}
	return b.callHarness("_Render", span, []*types.Type{t}, b.borrow(b.aligned(place), forReading))
}

func (b *body) renderFields(name string, place typed.Node, span source.Span) typed.Node {
	block := b.block(span)
	opening, closing := name+" { ", name+" {}"
	for i, f := range typeOf(place).Fields() {
		block.Statements = append(block.Statements, b.putText(opening+f.Name+": ", span), b.render(field(place, i, span)))
		opening, closing = ", ", " }"
	}
	block.Statements = append(block.Statements, b.putText(closing, span))
	return block
}

func (b *body) renderUnion(place typed.Node, span source.Span) typed.Node {
	t := typeOf(place).Carrier()
	var arms []typed.Arm
	for i, variant := range t.Variants() {
		name := t.String() + "." + variant.Name
		if b.isOption(t) || b.isResult(t) {
			name = variant.Name
		}
		arm := typed.Arm{Span: span, Pattern: variantPattern(i)}
		switch {
		case variant.Payload != nil:
			payload := referent(b.borrowPayload(&arm, variant.Payload), span)
			if b.payloadOwners[variant.Payload] != nil {
				arm.Body = b.renderFields(name, payload, span)
			} else {
				arm.Body = b.block(span, b.putText(name+"(", span), b.render(payload), b.putText(")", span))
			}
		case b.isResult(t):
			arm.Body = b.putText(name+"()", span)
		default:
			arm.Body = b.putText(name, span)
		}
		arms = append(arms, arm)
	}
	return matchNode(b.Types.Void, span, place, arms...)
}

func (b *body) renderError(place typed.Node, span source.Span) typed.Node {
	name := intrinsic(typed.VariantName, b.Types.String, span, b.borrow(place, forReading))
	all := &b.harness().errors
	all.body, all.match = b, &typed.Match{Base: b.void(span), Keyword: span, Place: place,
		Arms: []typed.Arm{{Span: span, Body: b.callHarness("_PutText", span, nil, name)}}}
	for _, t := range all.types {
		all.addArm(t)
	}
	return all.match
}
