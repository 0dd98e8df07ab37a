package calls

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Values are the functions that a program makes values of. The zero value has none.
type Values struct {
	byCallKey map[string][]*typed.Func
	isAdded   map[value]bool
}

type value struct {
	callKey string
	fn      *typed.Func
}

// Add notes that a function is made a value with some signature.
func (v *Values) Add(signature *types.Signature, fn *typed.Func) {
	if signature == nil {
		return
	}
	if v.isAdded == nil {
		v.byCallKey, v.isAdded = map[string][]*typed.Func{}, map[value]bool{}
	}
	if key := signature.CallKey(); !v.isAdded[value{key, fn}] {
		v.byCallKey[key], v.isAdded[value{key, fn}] = append(v.byCallKey[key], fn), true
	}
}

// signatureOf returns the signature of a callable type, or of the one that it refers to.
func signatureOf(callable *types.Type) *types.Signature {
	callable = callable.Carrier()
	if callable.Kind == types.Reference {
		callable = callable.Element.Carrier()
	}
	return callable.Signature
}

// Each calls see with every function that a value of a callable type can be: those with its parameters
// and result, but for lambdas that need more of their captures than the type allows.
func (v *Values) Each(callable *types.Type, see func(*typed.Func)) {
	signature := signatureOf(callable)
	if signature == nil {
		return
	}
	for _, fn := range v.byCallKey[signature.CallKey()] {
		if fn.Kind != typed.Lambda || fn.Closure().Signature.Capability <= signature.Capability {
			see(fn)
		}
	}
}

// Closures returns the closures with captures that a value of a callable type can hold.
func (v *Values) Closures(callable *types.Type) (closures []*types.Type) {
	v.Each(callable, func(fn *typed.Func) {
		if fn.Kind == typed.Lambda && len(fn.Closure().Fields()) > 0 {
			closures = append(closures, fn.Closure())
		}
	})
	return closures
}

// EachCallee calls see with every function that a call can run. Any other value runs none.
func (v *Values) EachCallee(program *mir.Program, call mir.Value, see func(*typed.Func)) {
	switch call := call.(type) {
	case *mir.Call:
		see(call.Func)
	case *mir.CallValue:
		v.Each(call.Callee.Type(), see)
	case *mir.CallView:
		for _, method := range program.Methods(call) {
			see(method)
		}
	}
}

// HoldsCode reports whether a value of a type can lead to a callable, a view or a C function.
func HoldsCode(whole *types.Type) bool {
	inside := func(t *types.Type) []*types.Type {
		if t.Element != nil {
			return []*types.Type{t.Element}
		}
		return t.Parts()
	}
	for t := range whole.Reach(inside) {
		if signature, _ := t.CSignature(); signature != nil || t.Kind == types.Function || t.Kind == types.View {
			return true
		}
	}
	return false
}
