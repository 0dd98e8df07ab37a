package cfg

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// isNullPointer reports whether a value is plainly a null raw pointer.
func (b *builder) isNullPointer(value typed.Node) bool {
	if value == nil || !value.Info().Type.Is(types.RawPointer) {
		return false
	}
	switch n := value.(type) {
	case *typed.Constant:
		return n.Integer == nil || n.Integer.Sign() == 0
	case *typed.Copy:
		variable, isVariable := n.Place.(*typed.Variable)
		return isVariable && b.locals[b.variable(variable.Local)].isNull
	}
	return false
}

// checkNullAccess reports a member of a raw pointer that reads, writes or borrows through null.
func (b *builder) checkNullAccess(call *typed.Call) {
	fn := call.Func
	if b.fn.Library || !fn.Library || fn.Kind != typed.Method || !b.isNullPointer(call.Arguments[0]) {
		return
	}
	pointer := fn.Params[0].Type
	isArithmetic := fn.Result == pointer || len(fn.Params) == 2 && fn.Params[1].Type == pointer
	if !isArithmetic {
		b.errorf(diag.NullAccess, call.Span, "this pointer is `null`, so nothing can be accessed through it")
	}
}
