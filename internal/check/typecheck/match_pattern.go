package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// matcher builds one pattern.
type matcher struct {
	*body
	subject typed.Node
	typed.Pattern
	reached *types.Type // what the steps so far have arrived at; nil if there is no payload
	failed  bool
}

func (b *body) newMatcher(subject typed.Node) *matcher {
	return &matcher{body: b, subject: subject, reached: typeOf(subject), failed: isInvalid(subject)}
}

func (m *matcher) reject(span source.Span, format string, args ...any) *diag.Diagnostic {
	if m.failed {
		return &diag.Diagnostic{}
	}
	m.failed = true
	m.noteType(m.Types.Invalid)
	return m.errorf(diag.InvalidPattern, span, format, args...)
}

// pattern resolves a pattern and declares its bindings, even if it has errors.
func (m *matcher) pattern(syntax *ast.Pattern) {
	switch syntax.Kind {
	case ast.WildcardPattern:
	case ast.EmptyPattern:
		m.Empty = true
		if use, ok := m.subject.(*typed.Variable); !ok || !use.Type.Is(types.Union) {
			m.reject(syntax.Span, "only a local variable of a union type can be `empty`")
		}
	default:
		isErr := m.isResult(m.reached) && syntax.Path[len(syntax.Path)-1].Text == "Err"
		variant := m.selectVariant(syntax)
		if syntax.Inner != nil {
			if !isErr {
				m.reject(syntax.Span, "patterns nest only inside the `Err` of a `Result`")
			}
			m.pattern(syntax.Inner)
			return
		}
		m.payload(syntax, variant)
	}
}

// qualifierOf resolves the type that is written before a variant's name.
func (b *body) qualifierOf(path []ast.Name) typeName {
	var expr ast.Expr = &path[0]
	for _, name := range path[1 : len(path)-1] {
		expr = &ast.Member{Span: path[0].To(name.Span), Operand: expr, Name: name}
	}
	return b.typePath(expr)
}

func (n typeName) names(t *types.Type) bool {
	if n.typ != nil {
		return n.typ == t || n.typ == t.Carrier()
	}
	return n.decl != nil && n.decl.origin == t.Carrier().Origin
}

// selectVariant adds the steps that a pattern's path names, and returns the variant, if it is a union's.
func (m *matcher) selectVariant(syntax *ast.Pattern) types.Variant {
	name, t := syntax.Path[len(syntax.Path)-1], m.reached
	m.reached = nil
	m.failed = m.failed || t == nil || t.Is(types.Invalid)
	if m.failed {
		return types.Variant{}
	}
	if len(syntax.Path) > 1 {
		switch qualifier := m.qualifierOf(syntax.Path); {
		case qualifier.typ == m.Types.Invalid:
			m.failed = true
		case t.Kind == types.Error && qualifier.typ != nil && qualifier.typ.Origin != nil && qualifier.typ.Origin.IsError:
			t = qualifier.typ
			m.Steps = append(m.Steps, typed.Step{Kind: typed.IsErrorType, Type: t})
		case !qualifier.names(t):
			m.reject(syntax.Span, "this is not a variant of `%s`", t)
		}
	}
	decl := m.declOf(t.Carrier())
	if decl != nil && m.meetsProbe(name.Span) {
		m.offerEntities(decl.members, variantEntity)
	}
	switch {
	case m.failed:
	case !m.requireDefined(t, syntax.Span):
		m.failed = true
	case t.Kind == types.Error:
		m.reject(syntax.Span, "an `error` can hold any error type, so the pattern must name one").Helpf("write `Type.%s`", name.Text)
	case decl == nil || decl.members[name.Text] == nil || decl.members[name.Text].kind != variantEntity:
		d := m.reject(name.Span, "`%s` has no variant `%s`", t, name.Text)
		if decl != nil {
			suggest(d, name.Text, sortedNames(decl.members))
		}
	case t.Is(types.Enum):
		m.requireVisible(decl.members[name.Text], name.Span)
		m.Steps = append(m.Steps, typed.MemberStep(t.Carrier().Shape().Members[decl.members[name.Text].index].Value))
	default:
		m.requireVisible(decl.members[name.Text], name.Span)
		return m.enter(t, decl.members[name.Text].index)
	}
	return types.Variant{Name: name.Text}
}

func (m *matcher) enter(union *types.Type, index int) types.Variant {
	variant := union.Variants()[index]
	m.Steps, m.reached = append(m.Steps, typed.VariantStep(index)), variant.Payload
	return variant
}

func (m *matcher) payload(syntax *ast.Pattern, variant types.Variant) {
	switch {
	case syntax.Form == ast.NoPayload:
	case variant.Form == ast.NoPayload:
		m.reject(syntax.Span, "`%s` has no payload", variant.Name)
	case syntax.Form == ast.FieldsPayload && variant.Form != ast.FieldsPayload:
		m.reject(syntax.Span, "`%s` has no fields: write `%s(name)`", variant.Name, variant.Name)
	case syntax.Form == ast.ParenPayload && syntax.Binder == nil && m.reached != nil:
		m.reject(syntax.Span, "`%s` has a payload: bind it, or write `%s(_)`", variant.Name, variant.Name)
	case syntax.Binder != nil && syntax.Binder.Name.Text != "_" && m.reached == nil:
		m.reject(syntax.Span, "`%s` carries no value here", variant.Name)
	}
	if syntax.Binder != nil {
		m.bind(*syntax.Binder, typed.Whole)
	}
	seen := map[int]bool{}
	for _, f := range syntax.Fields {
		index := 0
		if !m.failed {
			index = m.fieldIndex(m.reached, f.Field)
			if seen[index] {
				m.reject(f.Field.Span, "the field `%s` is named twice", f.Field.Text)
			}
		}
		seen[index], m.failed = true, m.failed || index < 0
		m.bind(f.Binder, index)
	}
}

func (m *matcher) bind(binder ast.Binder, fieldIndex int) {
	if binder.Name.Text == "_" {
		return
	}
	if m.failed {
		m.Bindings = append(m.Bindings, typed.Binding{Local: m.declareLocal(binder.Name, m.Types.Invalid, true).local, Field: typed.Whole})
		return
	}
	t, mode := m.reached, typed.ByCopy
	if fieldIndex != typed.Whole {
		t = t.Fields()[fieldIndex].Type
	}
	switch {
	case binder.Mode == ast.BindRef || binder.Mode == ast.BindRefMut:
		if binder.Mode == ast.BindRefMut {
			m.requireMutable(m.subject, binder.Span, "mutably borrow")
			m.requireUnconstrained(m.subject, binder.Span)
		}
		m.checkAligned(m.subject, binder.Span)
		if t.Kind == types.Parameter {
			m.borrowsParameter[binder.Span] = true
		} else if t.Kind == types.Reference && !m.borrowsParameter[binder.Span] {
			if binder.Mode == ast.BindRefMut && !t.Mutable {
				m.errorf(diag.NotMutable, binder.Span, "cannot mutably borrow this: it is reached through a shared `ref`")
			}
			t = t.Element // there is no reference to a reference, so this is a reborrow
		}
		t, mode = m.Types.Reference(t, binder.Mode == ast.BindRefMut), typed.ByReference
	case t.IsCopyable():
	case fieldIndex != typed.Whole || m.immovable(m.subject) != "" || ownerOfFree(typeOf(m.subject)) != nil:
		m.errorf(diag.NotCopyable, binder.Span, "`%s` is move-only, and cannot be moved out of here", t).Helpf("bind it with `ref`")
		m.noteType(m.Types.Invalid)
	default:
		mode = typed.ByMove
		m.noteMove(m.subject)
	}
	local := m.declareLocal(binder.Name, t, binder.Mode == ast.BindMutable).local
	m.Bindings = append(m.Bindings, typed.Binding{Local: local, Field: fieldIndex, Mode: mode})
}

// stateTest checks `subject is state`, where it binds nothing.
func (b *body) stateTest(expr *ast.Is) typed.Node {
	subject, state := b.expr(expr.Subject, nil), expr.State
	base := at(expr.Span, b.Types.Bool)
	var test typed.Node
	switch {
	case isInvalid(subject):
		return b.invalidOf(b.Types.Bool, expr.Span, subject)
	case state.Kind == ast.AvailablePattern:
		if !typed.IsPlace(subject) || b.immovable(subject) != "" {
			return b.fail(diag.NotMovable, expr.Span, "only a place that can be moved from is tested with `is available`")
		}
		test = &typed.Available{Base: base, Place: subject}
	case state.Kind == ast.NullPattern:
		if !typeOf(subject).Is(types.RawPointer) {
			return b.fail(diag.InvalidPattern, expr.Span, "only a raw pointer can be `null`, not `%s`", typeOf(subject))
		}
		b.requireUnsafe(expr.Span, "`is null`")
		test = b.compare(ast.Equal, subject, integer(0, typeOf(subject), expr.Span), expr.Span)
	case state.Form != ast.NoPayload:
		b.errorf(diag.InvalidPattern, state.Span, "`is` binds only in `if option is Some(name)`").Helpf("use `match`")
		if state.Binder != nil && b.variables[state.Binder.Name.Text] == nil {
			b.declare(&variable{name: state.Binder.Name, local: b.temporary(b.Types.Invalid, state.Span)})
		}
		return b.invalidOf(b.Types.Bool, expr.Span, subject)
	default:
		m := b.newMatcher(through(subject))
		if !isMatchable(m.reached) {
			m.reject(expr.Span, "`is` tests a union or an enum, not `%s`", m.reached)
		}
		m.pattern(state)
		if m.failed {
			return b.invalidOf(b.Types.Bool, expr.Span, subject)
		}
		test = &typed.Test{Base: base, Place: m.subject, Pattern: m.Pattern}
	}
	if expr.Negated {
		return b.not(test)
	}
	return test
}
