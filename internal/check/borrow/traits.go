package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// typeFacts remembers what walks over the parts of types have found.
type typeFacts struct {
	freed   map[*types.Type][]*types.Type
	arenas  map[*types.Type]bool
	depends map[[2]*types.Type]bool
}

func newTypeFacts() typeFacts {
	return typeFacts{freed: map[*types.Type][]*types.Type{}, arenas: map[*types.Type]bool{}, depends: map[[2]*types.Type]bool{}}
}

// freedParts returns the types whose `free` may run when a value is destroyed, the captures of its
// callables included. That of a collection only destroys the elements, which stand in for it.
func (c *checker) freedParts(t *types.Type) []*types.Type {
	if !t.NeedsCleanup() || !t.RunsOwnFree() && !t.HoldsReference() {
		return nil
	}
	freed, known := c.freed[t]
	if known {
		return freed
	}
	seen := map[*types.Type]bool{t: true}
	for queue := []*types.Type{t}; len(queue) > 0; queue = queue[1:] {
		next, parts := queue[0], queue[0].Owned()
		if next.Kind == types.Function {
			parts = c.callables.Closures(next)
		} else if next.HasFree() && next.Origin.Collection == types.NoCollection {
			freed = append(freed, next)
		}
		for _, part := range parts {
			if !seen[part] {
				seen[part], queue = true, append(queue, part)
			}
		}
	}
	c.freed[t] = freed
	return freed
}

func (c *checker) eachDestructor(t *types.Type, see func(*typed.Func)) {
	for _, part := range c.freedParts(t) {
		if isArena(part) || part.MentionsParameter() {
			continue
		}
		if fn := c.program.Destructor(part); fn != nil {
			see(fn)
		}
	}
}

// usesWhenDestroyed reports whether destroying a value counts as a use of the references in it.
func (c *checker) usesWhenDestroyed(t *types.Type) bool {
	return slices.ContainsFunc(c.freedParts(t), (*types.Type).HoldsReference)
}

// readsWhenDestroyed is usesWhenDestroyed, but for arenas, which never look at their buffers then.
func (c *checker) readsWhenDestroyed(t *types.Type) bool {
	return slices.ContainsFunc(c.freedParts(t), func(part *types.Type) bool { return part.HoldsReference() && !isArena(part) })
}

// keepsExclusive reports whether a value can change what it refers to, if only when it is destroyed.
func (c *checker) keepsExclusive(t *types.Type) bool {
	return t.HoldsMutableReference() || t.HoldsReference() && slices.ContainsFunc(c.freedParts(t), (*types.Type).HoldsMutableReference)
}

// holdsArena reports whether a value is or owns an arena.
func (c *checker) holdsArena(t *types.Type) bool {
	if t.IsTrivial() || !t.HoldsMutableReference() {
		return false
	}
	holds, known := c.arenas[t]
	if !known {
		holds = anyPart(t, nil, isArena)
		c.arenas[t] = holds
	}
	return holds
}

// mayDependOn reports whether a reference in a value of one type can be made from a borrow of a place of another.
func (c *checker) mayDependOn(value, place *types.Type) bool {
	key := [2]*types.Type{value, place}
	depends, known := c.depends[key]
	if !known {
		depends = anyPart(value, nil, func(part *types.Type) bool {
			isUnknown := part.Kind == types.Invalid || part.Kind == types.Interface || isArena(part) || isPack(part) || part.Primitive() == types.Handle
			return isUnknown || part.Kind == types.View || part.Kind == types.Function || mayPointInto(part, place)
		})
		c.depends[key] = depends
	}
	return depends
}

// mayPointInto reports whether a type is a reference, a slice or a view of text, and can point at
// something that a place owns or reaches exclusively.
func mayPointInto(reference, place *types.Type) bool {
	isText := reference.Kind == types.StringView
	if !isText && !reference.IsReference() {
		return false
	}
	owns := func(t *types.Type) bool { return t.Mutable || t.Kind == types.RawPointer }
	return anyPart(place, owns, func(t *types.Type) bool {
		switch {
		case t.Kind == types.Invalid || t.Kind == types.Interface || t.Kind == types.Function || t.Kind == types.Error || isArena(t):
			return true
		case isText:
			return t.Kind == types.String || t.Bits == 8
		default:
			return innermost(t) == innermost(reference.Element) || t.Kind == types.String && reference.Element.Bits == 8
		}
	})
}
