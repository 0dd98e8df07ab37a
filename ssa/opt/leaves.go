package opt

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// A leaf is a constant, an undefined value, or the address of a slot or a symbol. While a
// function is being optimised each leaf exists once, in the entry block, so leaves are equal
// only if their handles are, and are available everywhere. Back ends make them where they are used.
type leafPool struct {
	table   []ssa.Value // open addressing; an entry may have been removed since
	count   int
	pending []ssa.Value // not yet in the entry block's list
}

func isLeaf(op ssa.Op) bool {
	return op == ssa.OpConst || op == ssa.OpWideConst || op == ssa.OpUndefined ||
		op == ssa.OpSymbolAddress || op == ssa.OpSlotAddress
}

func mix(hash, n uint64) uint64 {
	hash = (hash ^ n) * 0x9E3779B97F4A7C15
	return hash ^ hash>>32
}

// findLeaf returns the entry that holds a leaf, or the empty one where it belongs.
func (w *worker) findLeaf(op ssa.Op, t ssa.Type, aux int64) *ssa.Value {
	pool := &w.leaves
	if 2*pool.count >= len(pool.table) {
		old := pool.table
		pool.table, pool.count = make([]ssa.Value, max(2*len(old), 64)), 0
		for _, v := range old {
			if instr := &w.f.Instrs[v]; instr.Op != ssa.OpInvalid {
				*w.findLeaf(instr.Op, instr.Type, instr.Aux) = v
			}
		}
	}
	mask := uint64(len(pool.table) - 1)
	for i := mix(uint64(op)<<56|uint64(t)<<48, uint64(aux)); ; i++ {
		entry := &pool.table[i&mask]
		if *entry == 0 {
			pool.count++
			return entry
		}
		if instr := &w.f.Instrs[*entry]; instr.Aux == aux && instr.Op == op && instr.Type == t {
			return entry
		}
	}
}

func (w *worker) leaf(op ssa.Op, t ssa.Type, aux int64) ssa.Value {
	entry := w.findLeaf(op, t, aux)
	if *entry == 0 {
		*entry = w.f.NewInstr(ssa.Instr{Op: op, Type: t, Aux: aux})
		w.leaves.pending = append(w.leaves.pending, *entry)
	}
	return *entry
}

// integer returns the constant n cut to the type t; for a float, n is its bits.
func (w *worker) integer(t ssa.Type, n int64) ssa.Value {
	switch t {
	case ssa.Ptr:
		n = w.word.Wrap(n)
	case ssa.F32:
		n = int64(uint32(n))
	}
	return w.leaf(ssa.OpConst, t, t.Wrap(n))
}

func (w *worker) boolean(truth bool) ssa.Value {
	if truth {
		return w.integer(ssa.I1, 1)
	}
	return w.integer(ssa.I1, 0)
}

func (w *worker) bigInteger(t ssa.Type, n *big.Int) ssa.Value {
	if n.IsInt64() {
		return w.integer(t, n.Int64())
	} else if n.IsUint64() && isNarrow(t) {
		return w.integer(t, int64(n.Uint64()))
	}
	instr := w.f.IntegerConstant(t, n)
	return w.leaf(instr.Op, t, instr.Aux)
}

func (w *worker) undefined(t ssa.Type) ssa.Value { return w.leaf(ssa.OpUndefined, t, 0) }

func (w *worker) symbolAddress(symbol ssa.Symbol) ssa.Value {
	return w.leaf(ssa.OpSymbolAddress, ssa.Ptr, int64(symbol))
}

// placeLeaves puts the new leaves in the entry block, after the parameters.
func (w *worker) placeLeaves() {
	if len(w.leaves.pending) == 0 {
		return
	}
	entry := &w.f.Blocks[0]
	at := slices.IndexFunc(entry.Instrs, func(v ssa.Value) bool { return w.op(v) != ssa.OpParam && w.op(v) != ssa.OpInvalid })
	entry.Instrs = slices.Insert(entry.Instrs, at, w.leaves.pending...)
	w.leaves.pending = w.leaves.pending[:0]
}

func (pool *leafPool) clear() {
	pool.table, pool.count = reset(pool.table, min(len(pool.table), 256)), 0
}

// gatherLeaves moves the parameters and one of each leaf to the start of the function.
// It also drops debug values, which therefore cannot affect optimised code.
func gatherLeaves(w *worker) bool {
	f := w.f
	f.Layout = nil
	w.leaves.clear()
	params, leaves := w.values[:0], w.list[:0]
	for _, block := range w.needDominators().Order {
		kept := f.Blocks[block].Instrs[:0]
		for _, v := range f.Blocks[block].Instrs {
			switch instr := &f.Instrs[v]; {
			case instr.Op == ssa.OpParam:
				params = append(params, v)
			case instr.Op == ssa.OpDebugValue:
				instr.Op = ssa.OpInvalid
			case !isLeaf(instr.Op):
				kept = append(kept, v)
			default:
				if entry := w.findLeaf(instr.Op, instr.Type, instr.Aux); *entry != 0 {
					w.replace(v, *entry)
				} else {
					*entry, instr.Block, instr.Pos = v, 0, 0
					leaves = append(leaves, v)
				}
			}
		}
		f.Blocks[block].Instrs = kept
	}
	slices.SortStableFunc(params, func(a, b ssa.Value) int { return int(f.Instrs[a].Aux - f.Instrs[b].Aux) })
	first := ssa.Value(0)
	for _, v := range params {
		if first != 0 && f.Instrs[first].Aux == f.Instrs[v].Aux {
			w.replace(v, first)
		} else {
			first = v
		}
	}
	w.values, w.list = append(params, leaves...), leaves
	f.Blocks[0].Instrs = slices.Insert(f.Blocks[0].Instrs, 0, w.values...)
	return false
}
