package portable

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// translator takes one legal function out of SSA.
type translator struct {
	module *ssa.Module
	source *ssa.Func
	f      *Function

	order       []ssa.Block // the blocks in the order of emission
	dominators  analysis.Dominators
	needed      []bool  // by value: it has an effect, or leads to one
	uses        []int32 // by value: how often needed instructions name it
	locals      []Local // by value
	temporaries [ssa.Tuple]Local
}

// translate runs the selected passes, always in the same order.
func translate(m *ssa.Module, source *ssa.Func, passes platform.BackendPasses, inOrder bool) *Function {
	t := &translator{module: m, source: source, f: &Function{Symbol: source.Symbol, Source: source}}
	t.orderBlocks()
	t.countUses()
	t.placeParameters()
	if passes.Has(platform.RegisterAllocation) {
		t.shareLocals()
	} else {
		t.giveEachValueALocal()
	}
	t.nameLocals()
	t.writeBlocks()
	if passes.Has(platform.InstructionScheduling) {
		t.foldValues(inOrder)
	}
	if passes.Has(platform.Peephole) {
		t.f.shortenJumps()
	}
	t.f.markTargets()
	t.f.dropUnusedLocals(len(m.Symbols[source.Symbol].Signature.Params))
	return t.f
}

// orderBlocks follows the layout, and gives each edge that needs them a block for the moves of its phis.
func (t *translator) orderBlocks() {
	f := t.source
	layout := f.Layout
	if len(layout) == 0 {
		for block := range ssa.Block(len(f.Blocks)) {
			layout = append(layout, block)
		}
	}
	for _, block := range layout {
		if len(f.Blocks[block].Instrs) == 0 {
			continue
		}
		t.order = append(t.order, block)
		if f.Instrs[f.Terminator(block)].Op == ssa.OpJump {
			continue
		}
		for _, succ := range f.Blocks[block].Succs {
			if len(analysis.Phis(f, succ)) > 0 {
				t.order = append(t.order, analysis.SplitEdge(f, block, succ))
			}
		}
	}
	t.dominators.Compute(f)
}

// countUses also finds the dead code, which unoptimised functions have.
func (t *translator) countUses() {
	f := t.source
	t.needed, t.uses = make([]bool, len(f.Instrs)), make([]int32, len(f.Instrs))
	var pending []ssa.Value
	for _, block := range t.order {
		for _, v := range f.Blocks[block].Instrs {
			if f.Instrs[v].HasEffect() {
				t.needed[v], pending = true, append(pending, v)
			}
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, arg := range f.Args(v) {
			t.uses[arg]++
			if !t.needed[arg] {
				t.needed[arg], pending = true, append(pending, arg)
			}
		}
	}
}

// needsLocal reports whether something reads v from a local.
func (t *translator) needsLocal(v ssa.Value) bool {
	instr := &t.source.Instrs[v]
	return t.uses[v] > 0 && instr.Type.IsValue() && !isLeaf(instr.Op)
}

func (t *translator) newLocal(of ssa.Type) Local {
	t.f.Locals = append(t.f.Locals, Variable{Type: of})
	return Local(len(t.f.Locals) - 1)
}

func (t *translator) placeParameters() {
	t.locals = slices.Repeat([]Local{Discarded}, len(t.source.Instrs))
	for _, param := range t.module.Symbols[t.source.Symbol].Signature.Params {
		t.newLocal(param.Type)
	}
	for _, v := range t.source.Blocks[0].Instrs {
		if instr := &t.source.Instrs[v]; instr.Op == ssa.OpParam {
			t.locals[v] = Local(instr.Aux)
		}
	}
}

func (t *translator) giveEachValueALocal() {
	for _, block := range t.order {
		for _, v := range t.source.Blocks[block].Instrs {
			if t.needsLocal(v) && t.locals[v] == Discarded {
				t.locals[v] = t.newLocal(t.source.Instrs[v].Type)
			}
		}
	}
}

func (t *translator) nameLocals() {
	f := t.source
	for _, block := range t.order {
		for _, v := range f.Blocks[block].Instrs {
			if f.Instrs[v].Op != ssa.OpDebugValue {
				continue
			}
			if local := t.locals[f.Arg(v, 0)]; local != Discarded && t.f.Locals[local].Name == "" {
				t.f.Locals[local].Name = f.Variables[f.Instrs[v].Aux].Name
			}
		}
	}
}

func (t *translator) writeBlocks() {
	f := t.source
	labels := make([]Label, len(f.Blocks))
	for label, block := range t.order {
		labels[block] = Label(label)
	}
	t.f.Blocks = make([]Block, len(t.order))
	for label, block := range t.order {
		out, instrs := &t.f.Blocks[label], f.Blocks[block].Instrs
		for i, v := range instrs[:len(instrs)-1] {
			if op := f.Instrs[v].Op; t.needed[v] && !isLeaf(op) && op != ssa.OpParam && op != ssa.OpPhi && op != ssa.OpResult {
				out.Statements = append(out.Statements, Statement{t.results(v, instrs[i+1:]), t.expression(v)})
			}
		}
		out.Exit, out.Cold = t.expression(f.Terminator(block)), f.Blocks[block].Cold
		for _, succ := range f.Blocks[block].Succs {
			out.Successors = append(out.Successors, labels[succ])
		}
		if out.Exit.Op == ssa.OpJump {
			t.movePhis(out, block, f.Blocks[block].Succs[0])
		}
	}
}

// results returns where the results of v go. Those of a tuple are among the instructions that follow.
func (t *translator) results(v ssa.Value, following []ssa.Value) []Local {
	f := t.source
	switch instr := &f.Instrs[v]; instr.Type {
	case ssa.Void:
		return nil
	case ssa.Tuple:
		results := slices.Repeat([]Local{Discarded}, t.tupleSize(instr))
		for i := 0; f.Instrs[following[i]].Op == ssa.OpResult; i++ {
			results[f.Instrs[following[i]].Aux] = t.locals[following[i]]
		}
		return results
	}
	return []Local{t.locals[v]}
}

func (t *translator) tupleSize(instr *ssa.Instr) int {
	switch instr.Op {
	case ssa.OpCall:
		return len(t.module.Symbols[instr.Aux].Signature.Results)
	case ssa.OpCallIndirect, ssa.OpCallClosure:
		return len(t.source.Signatures[instr.Aux].Results)
	case ssa.OpAsm:
		return len(t.source.Assembly[instr.Aux].Outputs)
	}
	return 2 // a pair
}

func (t *translator) expression(v ssa.Value) *Expression {
	instr := &t.source.Instrs[v]
	e := &Expression{Op: instr.Op, Type: instr.Type, Flags: instr.Flags, Aux: instr.Aux, Pos: instr.Pos, value: v}
	for _, arg := range t.source.Args(v) {
		e.Args = append(e.Args, t.operand(arg))
	}
	return e
}

func (t *translator) operand(v ssa.Value) *Expression {
	instr := &t.source.Instrs[v]
	if isLeaf(instr.Op) {
		return &Expression{Op: instr.Op, Type: instr.Type, Aux: instr.Aux}
	}
	return &Expression{Op: OpLocal, Type: instr.Type, Aux: int64(t.locals[v]), value: v}
}

// dropUnusedLocals numbers the locals that the passes have left.
func (f *Function) dropUnusedLocals(parameters int) {
	numbers := slices.Repeat([]Local{Discarded}, len(f.Locals))
	for local := range Local(parameters) {
		numbers[local] = local
	}
	kept := slices.Clone(f.Locals[:parameters])
	number := func(local Local) Local {
		if numbers[local] == Discarded {
			numbers[local], kept = Local(len(kept)), append(kept, f.Locals[local])
		}
		return numbers[local]
	}
	for _, block := range f.Blocks {
		for _, statement := range block.Statements {
			for i, local := range statement.Results {
				if local != Discarded {
					statement.Results[i] = number(local)
				}
			}
		}
	}
	f.Walk(func(e *Expression) {
		if e.Op == OpLocal {
			e.Aux = int64(number(Local(e.Aux)))
		}
	})
	f.Locals = kept
}
