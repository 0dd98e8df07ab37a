package typecheck

import (
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// throughRawPointer returns the struct that a raw pointer points at, if the library names one of its fields.
func (b *body) throughRawPointer(node typed.Node, name string) typed.Node {
	t := typeOf(node)
	if t.Kind != types.RawPointer || t.Element.Kind != types.Struct || !b.inLibrary() {
		return node
	}
	if decl := b.declOf(t.Element); decl != nil && decl.members[name] != nil && decl.members[name].kind == fieldEntity {
		return referent(b.value(node), spanOf(node))
	}
	return node
}
