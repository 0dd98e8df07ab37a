package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/types"
)

func referentOrSelf(t *types.Type) *types.Type {
	if t.Kind == types.Reference || t.Kind == types.View {
		return t.Element
	}
	return t
}

// writtenType returns the callable type of a closure, and any other type as it is.
func (c *Checker) writtenType(t *types.Type) *types.Type {
	if t.Kind == types.Closure {
		return c.Types.Function(*t.Signature)
	}
	return t
}

func isNumber(t *types.Type) bool {
	return t.Is(types.Integer) || t.Is(types.Float) || t.Is(types.Decimal)
}

// isValueless reports whether a type is `void` or `never`.
func isValueless(t *types.Type) bool { return t.Kind == types.Void || t.Kind == types.Never }

func isOrdered(t *types.Type) bool {
	return isNumber(t) || isText(t) || t.Is(types.Char) || t.Is(types.Rune)
}

func isText(t *types.Type) bool { return t.Is(types.String) || t.Is(types.StringView) }

// isConstantType reports whether a typed.Value can hold values of the type.
func isConstantType(t *types.Type) bool {
	return (t.Stored() != nil || t.Is(types.Float) || t.Is(types.Decimal) || t.Is(types.String)) && t.IsCopyable()
}

// ownerOfFree returns the type that has a `free`, among t and those that it is a name for, or nil.
func ownerOfFree(t *types.Type) *types.Type {
	for t != nil && !t.HasFree() {
		if t.Kind != types.Named {
			return nil
		}
		t = t.Shape().Base
	}
	return t
}

func isMatchable(t *types.Type) bool {
	return t.Is(types.Union) || t.Is(types.Enum) || t.Kind == types.Error || t.Is(types.Invalid)
}

func (c *Checker) isErrorType(t *types.Type) bool {
	if param := c.parameters[t]; param != nil {
		c.resolveConstraints(param)
		return param.isError
	}
	return t.Kind == types.Error || t.Kind == types.Invalid || t.Origin != nil && t.Origin.IsError
}

func appendNew(list []*types.Type, more ...*types.Type) []*types.Type {
	for _, t := range more {
		if !slices.Contains(list, t) {
			list = append(list, t)
		}
	}
	return list
}

func sameParameterTypes(a, b types.Signature) bool {
	return slices.EqualFunc(a.Parameters, b.Parameters, func(x, y types.Param) bool { return x.Type == y.Type })
}

func sameSignature(a, b types.Signature) bool {
	return a.Result == b.Result && slices.Equal(a.Parameters, b.Parameters)
}
