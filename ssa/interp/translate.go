package interp

import "github.com/secc-lang/secc/ssa"

// A body is translated once into a flat list of steps over numbered registers. Parameters, results
// and phis need no steps: calls, returns and edges put their values in place.

// function is a body that is ready to run. Its registers start with the parameters, then the slots.
type function struct {
	source    *ssa.Func
	code      []step
	edges     []edge // the first leads to the entry
	lists     []int32
	firstSlot int32
	registers int32
}

// step is one instruction. x, y and z are its arguments' registers, except that a call or a return
// has them in lists[y:z], and a terminator's edges start at y.
type step struct {
	op      ssa.Op
	typ     ssa.Type // of the arguments, or for a load the result
	spare   uint8    // 64 less the width of typ
	flags   ssa.Flags
	to      int32
	x, y, z int32
	source  ssa.Value
	aux     uint64
}

// opGeneral is the step for an operation that thread.general runs from the instruction itself.
const opGeneral = ssa.OpInvalid

// edge goes to a step. lists[moves:end] holds pairs of registers, to and from, for the phis.
type edge struct {
	target, moves, end, cost int32
}

type translator struct {
	*function
	module   *ssa.Module
	register []int32 // by value
}

func translate(m *ssa.Module, f *ssa.Func) *function {
	t := translator{&function{source: f, edges: make([]edge, 1)}, m, make([]int32, len(f.Instrs))}
	t.assignRegisters()
	starts, firstEdge := make([]int32, len(f.Blocks)), make([]int32, len(f.Blocks))
	for i, block := range f.Blocks {
		firstEdge[i] = int32(len(t.edges))
		t.edges = append(t.edges, make([]edge, len(block.Succs))...)
		starts[i] = int32(len(t.code))
		for _, v := range block.Instrs {
			t.addStep(v, firstEdge[i])
		}
	}
	t.edges[0].cost = int32(len(f.Blocks[0].Instrs))
	incoming := make([][]int32, len(f.Blocks)) // the edges into each block
	sources := make([]ssa.Block, len(t.edges))
	for i, block := range f.Blocks {
		for n, succ := range block.Succs {
			index := firstEdge[i] + int32(n)
			incoming[succ], sources[index] = append(incoming[succ], index), ssa.Block(i)
		}
	}
	predIndex := make([]int, len(f.Blocks))
	for i, block := range f.Blocks {
		for n, pred := range block.Preds {
			predIndex[pred] = n
		}
		for _, index := range incoming[i] {
			t.edges[index] = t.edge(block.Instrs, predIndex[sources[index]], starts[i])
		}
	}
	return t.function
}

func (t *translator) assignRegisters() {
	f := t.source
	var params []int32
	for _, param := range t.module.Symbols[f.Symbol].Signature.Params {
		params = append(params, t.registers)
		t.registers += registerCount(param.Type)
	}
	t.firstSlot = t.registers
	t.registers += int32(len(f.Slots))
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			switch instr := &f.Instrs[v]; instr.Op {
			case ssa.OpParam:
				t.register[v] = params[instr.Aux]
			case ssa.OpResult:
				tuple := f.Arg(v, 0)
				t.register[v] = t.register[tuple] + totalRegisters(t.resultTypes(tuple)[:instr.Aux])
			default:
				t.register[v] = t.registers
				t.registers += registerCount(instr.Type)
				if instr.Type == ssa.Tuple {
					t.registers += totalRegisters(t.resultTypes(v))
				}
			}
		}
	}
	t.registers++ // so that the register of a step with no result exists
}

func totalRegisters(types []ssa.Type) (total int32) {
	for _, t := range types {
		total += registerCount(t)
	}
	return total
}

func (t *translator) resultTypes(tuple ssa.Value) []ssa.Type {
	switch f, instr := t.source, &t.source.Instrs[tuple]; instr.Op {
	case ssa.OpCall:
		return t.module.Symbols[instr.Aux].Signature.Results
	case ssa.OpCallIndirect, ssa.OpCallClosure:
		return f.Signatures[instr.Aux].Results
	case ssa.OpAsm:
		return f.Assembly[instr.Aux].Signature().Results
	case ssa.OpFloatToPair, ssa.OpAtomicPair:
		return []ssa.Type{ssa.I32, ssa.I32}
	default:
		half := f.Instrs[f.Arg(tuple, 0)].Type
		return []ssa.Type{half, half}
	}
}

func (t *translator) edge(instrs []ssa.Value, pred int, target int32) edge {
	f, moves := t.source, int32(len(t.lists))
	for _, v := range instrs {
		if f.Instrs[v].Op != ssa.OpPhi {
			break
		}
		for i := range registerCount(f.Instrs[v].Type) {
			t.lists = append(t.lists, t.register[v]+i, t.register[f.Arg(v, pred)]+i)
		}
	}
	return edge{target, moves, int32(len(t.lists)), int32(len(instrs))}
}

func (t *translator) addStep(v ssa.Value, firstEdge int32) {
	f, instr, args := t.source, &t.source.Instrs[v], t.source.Args(v)
	s := step{op: instr.Op, typ: instr.Type, flags: instr.Flags, to: t.register[v], source: v, aux: uint64(instr.Aux)}
	for i, operand := range []*int32{&s.x, &s.y, &s.z}[:min(len(args), 3)] {
		*operand = t.register[args[i]]
	}
	if len(args) > 0 && instr.Op != ssa.OpLoad {
		s.typ = f.Instrs[args[len(args)-1]].Type
	}
	s.spare = uint8(64 - min(t.module.Bits(s.typ), 64))
	switch op := instr.Op; {
	case op == ssa.OpParam || op == ssa.OpPhi || op == ssa.OpResult || op == ssa.OpDebugValue:
		return
	case op == ssa.OpJump || op == ssa.OpBranch || op == ssa.OpSwitch:
		s.y = firstEdge
	case op == ssa.OpCallIndirect:
		s.y, s.z = t.list(args[1:])
	case op.IsCall() || op == ssa.OpReturn || op.IsAtomic():
		s.y, s.z = t.list(args)
	case op.ReadsMemory() || op.WritesMemory():
	case isWide(s.typ) || isWide(instr.Type) || op >= ssa.OpAddPair && op <= ssa.OpFloatToPair:
		s.op = opGeneral
		s.y, s.z = t.list(args)
	case op == ssa.OpConst:
		s.aux &= s.mask()
	case op == ssa.OpUndefined:
		s.op, s.aux = ssa.OpConst, 0
	case op == ssa.OpTruncate || op == ssa.OpZeroExtend || op == ssa.OpSignExtend:
		s.aux = ^uint64(0) >> (64 - instr.Type.Bits())
	}
	t.code = append(t.code, s)
}

func isWide(t ssa.Type) bool { return t == ssa.I128 || t == ssa.I256 }

func (t *translator) list(values []ssa.Value) (start, end int32) {
	start = int32(len(t.lists))
	for _, v := range values {
		for i := range registerCount(t.source.Instrs[v].Type) {
			t.lists = append(t.lists, t.register[v]+i)
		}
	}
	return start, int32(len(t.lists))
}

func (s *step) mask() uint64          { return ^uint64(0) >> (s.spare & 63) }
func (s *step) signed(x uint64) int64 { return int64(x<<(s.spare&63)) >> (s.spare & 63) }
