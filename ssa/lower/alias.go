package lower

import (
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// expose records that a value of a type, or any part of one, may be reached both through a
// reference and in some other way: by a static's name, or through a raw pointer.
func (u *unit) expose(t *types.Type) {
	t = t.Carrier()
	if u.exposed[t] {
		return
	}
	u.exposed[t] = true
	if t.Kind == types.Slice {
		u.expose(t.Element)
	}
	for _, part := range t.Parts() {
		u.expose(part)
	}
}

// addPromises tells the optimiser what the borrow rules guarantee of reference parameters.
// It runs last, when all that is exposed is known.
func (u *unit) addPromises() {
	for symbol, e := range u.entities {
		if e.kind != declaredFunction || e.function.Foreign {
			continue
		}
		params := u.module.Symbols[symbol].Signature.Params
		for _, param := range e.function.Params {
			shape, t := u.forms.of(param.Type), param.Type.Carrier()
			if (t.Kind == types.Reference || t.Kind == types.Slice) && !u.exposed[t.Element.Carrier()] {
				params[0].Access = ssa.Frozen
				if t.Mutable {
					params[0].Access = ssa.Exclusive
				}
			}
			if params = params[len(shape.pieces):]; shape.inMemory {
				params = params[1:]
			}
		}
	}
}
