package opt

import "github.com/secc-lang/secc/ssa"

// usage is what a function does with an object, or with a parameter that points into one.
type usage uint8

const (
	read usage = 1 << iota
	written
	captured   // pointers to it may exist that are not seen to be derived from it
	called     // it is called as a closure: as good as captured, but for its first word
	indexed    // it is accessed at offsets that are not constant
	dispatched // it is, or holds, the target of an indirect call
)

// pointerFacts say where the pointers of a function lead. The root of a pointer is the value
// from which it is derived by additions: a leaf, a parameter, or something opaque such as a load.
type pointerFacts struct {
	root    []ssa.Value // by value
	usage   []usage     // by root
	others  usage       // accesses to memory that belongs neither to the frame nor to a parameter
	extents []extent    // by load or store
}

// extent bounds the offset from root at which an access starts, whenever it runs where it is now.
type extent struct {
	root      ssa.Value
	low, high int64
}

// analyzePointers computes w.pointers, but for the extents, which range analysis leaves.
func (w *worker) analyzePointers() {
	f, p := w.f, &w.pointers
	p.root, p.usage, p.others = reset(p.root, len(f.Instrs)), reset(p.usage, len(f.Instrs)), 0
	order := w.needDominators().Order
	for _, block := range order {
		for _, v := range f.Blocks[block].Instrs {
			if w.typeOf(v) == ssa.Ptr {
				p.root[v] = w.findRoot(v)
			}
		}
	}
	for _, block := range order {
		for _, v := range f.Blocks[block].Instrs {
			if op := w.op(v); op >= ssa.OpBitcast || op == ssa.OpPhi || op == ssa.OpSelect {
				w.noteUses(v) // the other operations take no pointers, or only compare them
			}
		}
	}
}

func (w *worker) findRoot(v ssa.Value) ssa.Value {
	choices := w.f.Args(v)
	switch w.op(v) {
	case ssa.OpPtrAdd:
		return w.pointers.root[choices[0]]
	case ssa.OpSelect:
		choices = choices[1:]
	case ssa.OpPhi:
	default:
		return v
	}
	common := ssa.Value(0)
	for _, choice := range choices {
		for steps := 0; steps < 4 && w.pointers.root[choice] == 0 && w.op(choice) == ssa.OpPtrAdd; steps++ {
			choice = w.arg(choice, 0)
		}
		if choice == v {
			continue
		}
		root := w.pointers.root[choice]
		if root == 0 || common != 0 && root != common {
			return v
		}
		common = root
	}
	return common
}

// rootOf also serves for pointers made since the analysis.
func (w *worker) rootOf(v ssa.Value) ssa.Value {
	for int(v) >= len(w.pointers.root) {
		if w.op(v) != ssa.OpPtrAdd {
			return v
		}
		v = w.arg(v, 0)
	}
	return w.pointers.root[v]
}

func (w *worker) usageOf(root ssa.Value) usage {
	if int(root) >= len(w.pointers.usage) {
		return captured
	}
	return w.pointers.usage[root]
}

func (w *worker) note(pointer ssa.Value, u usage) {
	p := &w.pointers
	if w.typeOf(pointer) != ssa.Ptr {
		return
	}
	root := p.root[pointer]
	if u&called != 0 && root != pointer {
		u |= captured
	}
	p.usage[root] |= u
	if op := w.op(root); op != ssa.OpParam && op != ssa.OpSlotAddress && w.readOnlyData(root) == nil {
		p.others |= u & (read | written)
	}
}

func (w *worker) noteUses(v ssa.Value) {
	instr, args, p := &w.f.Instrs[v], w.f.Args(v), &w.pointers
	switch op := instr.Op; {
	case instr.Flags&ssa.Volatile != 0 || op == ssa.OpAsm || op.IsAtomic():
		p.others |= read | written
	case op == ssa.OpLoad:
		w.note(args[0], read)
		return
	case op == ssa.OpStore, op == ssa.OpFillBytes:
		w.note(args[0], written)
		args = args[1:]
	case op == ssa.OpCopyBytes, op == ssa.OpMoveBytes:
		w.note(args[0], written)
		w.note(args[1], read)
		return
	case op == ssa.OpPtrAdd:
		if w.op(args[1]) != ssa.OpConst {
			w.note(args[0], indexed)
		}
		return
	case (op == ssa.OpPhi || op == ssa.OpSelect) && p.root[v] != v:
		return
	case op == ssa.OpCall:
		w.noteCall(v)
		return
	case op == ssa.OpCallClosure:
		w.note(args[0], called|read)
		p.others, args = p.others|read|written, args[1:]
	case op == ssa.OpCallIndirect:
		p.others |= read | written
		w.note(args[0], dispatched)
		if w.op(args[0]) == ssa.OpLoad {
			w.note(w.arg(args[0], 0), dispatched)
		}
	case op == ssa.OpPanic && len(args) > 0:
		w.note(args[0], read)
		return
	}
	for _, arg := range args {
		w.note(arg, captured)
	}
}

func (w *worker) noteCall(call ssa.Value) {
	callee := ssa.Symbol(w.f.Instrs[call].Aux)
	s := &w.summaries[callee]
	if s.known {
		w.pointers.others |= s.others
	} else if callee != w.f.Symbol {
		w.pointers.others |= read | written
	}
	for i, arg := range w.f.Args(call) {
		switch {
		case s.known:
			w.note(arg, s.params[i])
		case callee != w.f.Symbol || w.op(arg) != ssa.OpParam || w.f.Instrs[arg].Aux != int64(i):
			// A parameter handed on unchanged to the function itself is used in no new way.
			w.note(arg, captured|read|written)
		}
	}
}

// readOnlyData returns the constant data that v is the address of, or nil.
func (w *worker) readOnlyData(v ssa.Value) *ssa.Data {
	if data := w.dataAt(v); data != nil && !data.Writable {
		return data
	}
	return nil
}

func (w *worker) dataAt(v ssa.Value) *ssa.Data {
	if w.op(v) != ssa.OpSymbolAddress {
		return nil
	}
	return w.module.Symbols[w.f.Instrs[v].Aux].Data
}

// promise returns what the signature says about root, if that is a parameter.
func (w *worker) promise(root ssa.Value) ssa.Access {
	if w.op(root) != ssa.OpParam {
		return ssa.AnyAccess
	}
	return w.signature().Params[w.f.Instrs[root].Aux].Access
}
