package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/section"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// A critical section is a local of a library type whose `free` unmasks. The rules here tie it to
// its block, so that the flow analyses need not follow it anywhere.

// MayControlInterrupts reports whether the program has any means to.
func (c *Checker) MayControlInterrupts() bool { return c.modules[section.Module] != nil }

func (c *Checker) opensSection(decl *funcDecl) bool {
	return decl.file.module.library && decl.file.module.path == section.Module && decl.name.Text == "Critical"
}

func (b *body) misplacedSection(span source.Span) {
	b.errorf(diag.MisusedSection, span, "`irq.Critical()` can only be the whole initializer of an immutable local").
		Helpf("write `let section := irq.Critical()`; interrupts are then masked until the block ends")
}

// permitSection lets the initializer of a local be a call that opens a section.
func (b *body) permitSection(binding *ast.Binding, mutable bool) {
	if call, isCall := binding.Value.(*ast.Call); isCall && !mutable && !binding.Move {
		b.sectionStart = call.Span
	}
}

// refuseSectionType reports whether a member of a module is the type of sections, which programs cannot name.
func (e *env) refuseSectionType(m *module, name ast.Name) bool {
	if e.inLibrary() || !m.library || m.path != section.Module || name.Text != section.TypeName {
		return false
	}
	e.errorf(diag.MisusedSection, name.Span, "the type of a critical section cannot be written").
		Helpf("write `let section := irq.Critical()`; what is called after that is protected too")
	return true
}

func (b *body) isSection(v *variable) bool {
	return v != nil && v.local != nil && section.IsType(v.local.Type) && !b.inLibrary()
}

// useOfSection reports any mention of a section but its `discard`.
func (b *body) useOfSection(v *variable, span source.Span) typed.Node {
	b.errorf(diag.MisusedSection, span, "`%s` is a critical section, so it cannot be copied, moved, borrowed or captured", v.name.Text).
		Helpf("it ends with its block, or at `discard %s`", v.name.Text)
	return b.invalid(span)
}

// endSection checks a `discard` of a section. It returns nil for any other.
func (b *body) endSection(statement *ast.Discard) typed.Node {
	name, isName := unparenthesised(statement.Value).(*ast.Name)
	if !isName || !b.isSection(b.variables[name.Text]) {
		return nil
	}
	v, span := b.variables[name.Text], statement.Span
	b.referToVariable(v, name.Span)
	position := slices.Index(b.declared, v)
	inner := slices.IndexFunc(b.declared[position+1:], func(later *variable) bool { return b.isSection(later) && !later.hasEnded })
	switch {
	case v.nesting != b.nesting:
		b.errorf(diag.MisusedSection, span, "a critical section can be ended only directly in the block that starts it").
			NoteAt(v.name.Span, "`%s` starts here", name.Text).Helpf("give the section a block of its own, or end it before this statement")
	case v.hasEnded:
		b.errorf(diag.MisusedSection, span, "the critical section `%s` has already ended", name.Text)
	case inner >= 0:
		later := b.declared[position+1+inner].name
		b.errorf(diag.MisusedSection, span, "`%s` cannot end while the later critical section `%s` is open", name.Text, later.Text).
			NoteAt(later.Span, "`%s` starts here", later.Text).Helpf("write `discard %s` first", later.Text)
	default:
		v.hasEnded = true
		return &typed.Discard{Base: b.void(span), Place: variableNode(v.local, name.Span)}
	}
	return b.invalid(span)
}
