package typed

import "github.com/secc-lang/secc/internal/types"

// Closure returns the type of a lambda's captures, or nil for any other function.
func (f *Func) Closure() *types.Type {
	switch {
	case f.Kind != Lambda:
		return nil
	case f.ConsumesClosure():
		return f.Params[0].Type
	}
	return f.Params[0].Type.Element
}

// ConsumesClosure reports whether f is a lambda whose call takes its captures by value.
func (f *Func) ConsumesClosure() bool {
	return f.Kind == Lambda && f.Params[0].Type.Kind != types.Reference
}
