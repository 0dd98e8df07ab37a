package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// builtinMembers are the names of the members that the checker itself gives to some types.
const builtinMembers = "Bits Capacity Epsilon Err ErrRef FromBytes Infinity IsEmpty IsErr IsNone IsOk IsShadowKnown IsSome Len Max Min " +
	"NaN NegativeInfinity Ok OkRef Ptr Read Scale SizeOf ToBytes ToString Write"

// Probe asks for the candidates at a position, of the checks that follow.
func (c *Checker) Probe(pos source.Pos) { c.names.probe = pos }

// Candidates returns what the probe has found, and whether it has been met.
func (c *Checker) Candidates() ([]inspect.Candidate, bool) {
	return c.names.candidates, c.names.isProbed
}

// meetsProbe reports, once, that candidates are wanted for a name.
func (c *Checker) meetsProbe(name source.Span) bool {
	if c.names == nil || c.names.isProbed || name.Start != c.names.probe || !name.IsValid() {
		return false
	}
	c.names.isProbed = true
	return true
}

func (c *Checker) offer(name string, u use) {
	u.name.Text = name
	detail, _, _ := strings.Cut(c.describe(&u, nil).Declaration, "\n")
	c.names.candidates = append(c.names.candidates, inspect.Candidate{Symbol: c.symbolOf(&u), Detail: strings.TrimSuffix(detail, " {")})
}

// offerEntities offers those of a scope that are visible and, if kinds are given, of one of them.
func (e *env) offerEntities(scope map[string]*entity, kinds ...entityKind) {
	for _, name := range sortedNames(scope) {
		found := scope[name]
		if found.kind != brokenEntity && (len(kinds) == 0 || slices.Contains(kinds, found.kind)) && e.canSee(found) && !e.isTestOnly(found.file, found.owner) {
			e.offer(name, use{entity: found})
		}
	}
}

// offerScope offers all that a bare name can stand for, the nearest first.
func (e *env) offerScope() {
	if b := e.enclosing; b != nil {
		for _, name := range sortedNames(b.variables) {
			e.offer(name, use{variable: b.variables[name]})
		}
	}
	for _, param := range e.params {
		e.offer(param.name.Text, use{param: param})
	}
	if e.owner != nil {
		e.offerEntities(e.owner.members)
	}
	e.offerEntities(e.file.scope)
	e.offerEntities(e.file.module.scope)
	e.offerEntities(e.core.scope)
	for _, union := range [...]string{"Option", "Result"} {
		e.offerEntities(e.coreEntity(union).typeDecl.members, variantEntity)
	}
	for name := range strings.FieldsSeq(languageNames + " RawPtr decimal") {
		if name == "len" || name == "fill" {
			e.offer(name, use{})
		} else if _, isType := e.builtinTypeName(&ast.Name{Text: name}); isType {
			e.offer(name, use{entity: &entity{kind: typeEntity, name: name}})
		}
	}
}

func (e *env) offerModule(m *module) {
	if m != e.harness() {
		e.offerEntities(m.scope)
		return
	}
	for _, name := range sortedNames(testingRules) {
		e.names.candidates = append(e.names.candidates, inspect.Candidate{
			Symbol: inspect.Symbol{Name: name, Kind: inspect.Function}, Detail: name + "(" + testingRules[name].parameters + ")",
		})
	}
}

func (e *env) offerParameters() {
	for _, parameter := range e.file.module.plan.Parameters() {
		e.names.candidates = append(e.names.candidates, inspect.Candidate{
			Symbol: inspect.Symbol{Name: parameter.Name, Kind: inspect.Static, ReadOnly: true}, Detail: parameter.String(),
		})
	}
}

func (e *env) offerFields(t *types.Type) {
	for _, f := range t.Fields() {
		found := &entity{name: f.Name, span: f.Span, file: e.file, owner: e.payloadOwners[t]}
		if decl := e.declOf(t.Carrier()); decl != nil && decl.members[f.Name] != nil {
			found = decl.members[f.Name]
		}
		if e.canSee(found) {
			e.offer(f.Name, use{entity: found, typ: f.Type})
		}
	}
}

// offerMembers tries on an operand each name that it might have, so that it offers just what the checker accepts.
func (b *body) offerMembers(op operand) {
	var t *types.Type
	var resolve func(ast.Name) operand
	switch {
	case op.kind == moduleOperand:
		b.offerModule(op.module)
		return
	case op.kind == typeOperand && op.typ == nil:
		if op.decl != nil {
			b.offerEntities(op.decl.members, variantEntity)
		}
		return
	case op.kind == typeOperand:
		t, resolve = op.typ, func(name ast.Name) operand { return b.typeMember(op, name, op.span) }
	default:
		node := b.evaluated(op, nil)
		t, resolve = typeOf(node), func(name ast.Name) operand { return b.valueMember(node, name, op.span) }
	}
	possible, report := b.possibleMembers(t), b.report
	defer func() { b.report = report }()
	for _, name := range slices.Sorted(maps.Keys(possible)) {
		b.report = &diag.List{}
		member, found := resolve(ast.Name{Text: name}), possible[name]
		if member.kind == valueOperand {
			found.typ = typeOf(member.node)
		}
		if b.report.ErrorCount() == 0 && found.typ != b.Types.Invalid {
			b.offer(name, found)
		}
	}
}

// possibleMembers returns the members of a type and of those that it leads to.
func (b *body) possibleMembers(t *types.Type) map[string]use {
	possible := map[string]use{}
	for _, name := range append(strings.Fields(builtinMembers), sortedNames(atomicMethods)...) {
		possible[name] = use{}
	}
	t = referentOrSelf(t)
	related := slices.Clone(t.Arguments)
	if t.Element != nil {
		related = append(related, t.Element)
	}
	for _, each := range append(related, t.Carrier(), t) {
		for _, iface := range b.conformances(each) {
			for _, r := range b.interfaceOf(iface).requirements {
				possible[r.name.Text] = use{requirement: r}
			}
		}
		for _, f := range each.Fields() {
			possible[f.Name] = use{}
		}
		for _, decl := range append(b.builtinDecls(each), b.declOf(each)) {
			if decl != nil {
				for name, found := range decl.members {
					possible[name] = use{entity: found}
				}
			}
		}
	}
	return possible
}
