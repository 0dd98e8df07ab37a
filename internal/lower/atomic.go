package lower

import (
	"fmt"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/ssa"
)

// The functions of the run time between which nothing else runs an atomic access that the processor lacks.
const (
	beginExclusion = "secc.begin_exclusion" // () word
	endExclusion   = "secc.end_exclusion"   // (word)
)

var atomicOps = [...]struct{ atomic, combine ssa.Op }{
	typed.AtomicLoad:        {atomic: ssa.OpAtomicLoad},
	typed.AtomicStore:       {atomic: ssa.OpAtomicStore},
	typed.AtomicSwap:        {atomic: ssa.OpAtomicSwap},
	typed.AtomicAdd:         {ssa.OpAtomicAdd, ssa.OpAdd},
	typed.AtomicAnd:         {ssa.OpAtomicAnd, ssa.OpAnd},
	typed.AtomicOr:          {ssa.OpAtomicOr, ssa.OpOr},
	typed.AtomicXor:         {ssa.OpAtomicXor, ssa.OpXor},
	typed.AtomicCompareSwap: {atomic: ssa.OpAtomicCompareSwap},
	typed.Fence:             {atomic: ssa.OpFence},
}

var orders = [...]ssa.Order{
	typed.Relaxed: ssa.Relaxed, typed.Acquire: ssa.Acquire, typed.Release: ssa.Release,
	typed.AcqRel: ssa.AcquireRelease, typed.SeqCst: ssa.Sequential,
}

func (f *function) atomic(place *mir.Place, intrinsic *mir.Intrinsic) {
	last := len(intrinsic.Arguments) - 1
	a := ssa.Atomic{Op: atomicOps[intrinsic.Operation].atomic, Order: orders[intrinsic.Arguments[last].Value.Integer.Int64()]}
	if a.Op == ssa.OpFence {
		f.Atomic(a, ssa.Void)
		return
	}
	t := ssa.IntegerType(intrinsic.AtomicBits())
	args := []ssa.Value{f.scalar(&intrinsic.Arguments[0])}
	for i := 1; i < last; i++ {
		args = append(args, f.Resize(t, f.toBits(f.scalar(&intrinsic.Arguments[i])), false))
	}
	var old ssa.Value
	if !f.evaluating && intrinsic.NeedsExclusion(int(f.wordBytes), f.plan.AtomicWidths()) {
		old = f.excluding(intrinsic.Operation, t, args)
	} else {
		old = f.Atomic(a, t, args...)
	}
	if a.Op != ssa.OpAtomicStore {
		f.assignScalars(place, f.fromBits(old, f.scalarType(place.Type)))
	}
}

// excluding does an atomic access by plain ones, which is sequentially consistent whatever order was asked for.
func (f *function) excluding(operation typed.Operation, t ssa.Type, args []ssa.Value) (old ssa.Value) {
	begin, end := f.program.Helper(beginExclusion), f.program.Helper(endExclusion)
	if begin == nil || end == nil {
		f.fail(fmt.Errorf("the run time of %s has no atomic operations on %s", f.plan.Name(), t))
		return f.Undefined(t)
	}
	saved := f.Call(f.symbol(functionEntity(begin)))
	address, next := args[0], args[len(args)-1]
	if operation != typed.AtomicStore {
		old = f.Load(t, address, 0, 0)
	}
	if combine := atomicOps[operation].combine; combine != ssa.OpInvalid {
		next = f.Binary(combine, old, next)
	} else if operation == typed.AtomicCompareSwap {
		next = f.Select(f.Binary(ssa.OpEq, old, args[1]), next, old)
	}
	if operation != typed.AtomicLoad {
		f.Store(address, 0, next, 0)
	}
	f.Call(f.symbol(functionEntity(end)), saved...)
	return old
}
