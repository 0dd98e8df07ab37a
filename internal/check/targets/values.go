package targets

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Values are the functions that a program makes values of. Each analysis gathers its own, from the
// bodies that it looks at. The zero value has none.
type Values struct {
	byCallKey map[string][]*typed.Func
	isAdded   map[value]bool
}

type value struct {
	callKey string
	fn      *typed.Func
}

// Add notes that a function is made a value with some signature, and reports whether that is news.
func (v *Values) Add(signature *types.Signature, fn *typed.Func) bool {
	if signature == nil {
		return false
	}
	key := signature.CallKey()
	if v.isAdded[value{key, fn}] {
		return false
	}
	if v.isAdded == nil {
		v.byCallKey, v.isAdded = map[string][]*typed.Func{}, map[value]bool{}
	}
	v.byCallKey[key], v.isAdded[value{key, fn}] = append(v.byCallKey[key], fn), true
	return true
}

// signatureOf returns the signature of a callable type, or of the one that it refers to.
func signatureOf(callable *types.Type) *types.Signature {
	if callable = callable.Carrier(); callable.Kind == types.Reference {
		callable = callable.Element.Carrier()
	}
	return callable.Signature
}

// Alike returns the functions that have the parameters and the result of a callable type.
func (v *Values) Alike(callable *types.Type) []*typed.Func {
	if signature := signatureOf(callable); signature != nil {
		return v.byCallKey[signature.CallKey()]
	}
	return nil
}

// Each calls see with every function that a value of a callable type can be: those that are Alike,
// but for lambdas that need more of their captures than the type allows.
func (v *Values) Each(callable *types.Type, see func(*typed.Func)) {
	for _, fn := range v.Alike(callable) {
		if fn.Kind != typed.Lambda || fn.Closure().Signature.Capability <= signatureOf(callable).Capability {
			see(fn)
		}
	}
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
