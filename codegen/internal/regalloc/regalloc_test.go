package regalloc

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

const opWork = mach.FirstTargetOp

// newFunc returns a function for a machine with four integer registers, of which the last is callee-saved.
func newFunc() *mach.Func {
	target := &mach.Target{
		WordBytes: 8, Ops: mach.DescribeOps(make([]mach.Row[ssa.Op], opWork+1)), RegisterNames: []string{"r0", "r1", "r2", "r3"},
		Allocatable: [mach.ClassCount][]mach.Phys{{0, 1, 2, 3}}, FramePointer: 3,
	}
	target.Conventions[0].CalleeSaved = mach.SetOf(3)
	f := &mach.Func{}
	f.Reset(target, ssa.NewFunc(0), &target.Conventions[0])
	return f
}

func TestParallelMoves(t *testing.T) {
	locations := []Location{0, 1, 2, 3, InSpill(0), InSpill(1), InSpill(2), InSpill(3)}
	random := rand.New(rand.NewPCG(1, 2))
	var resolver Resolver
	for range 5000 {
		f := newFunc()
		f.Frame.Spills = make([]mach.Spill, 4)
		f.Constants = append(f.Constants, mach.Instr{Op: mach.OpConstant})
		f.Regs = append(f.Regs, mach.RegInfo{Constant: 1})
		resolver.Reset(f)
		state, want, free := map[Location]Location{}, map[Location]Location{}, mach.RegSet(0)
		sources := random.Perm(len(locations))
		for i, to := range locations {
			state[to], want[to] = to, to
			switch choice := random.IntN(10); {
			case choice == 0 && to.isRegister():
				free |= mach.Phys(to).Set()
				delete(want, to)
				continue
			case choice <= 1:
				continue
			case choice == 2:
				want[to] = ConstantOf(1)
			case choice == 3:
				want[to] = locations[random.IntN(len(locations))]
			default:
				want[to] = locations[sources[i]]
			}
			resolver.Add(want[to], to, mach.Word)
		}
		for _, instr := range resolver.Resolve(nil, func() mach.RegSet { return free }) {
			register, slot := InRegister(f.Operands(&instr)[0].Phys), InSpill(instr.Ref.Index())
			switch instr.Op {
			case mach.OpMove:
				state[register] = state[InRegister(f.Operands(&instr)[1].Phys)]
			case mach.OpLoadFrame:
				state[register] = state[slot]
			case mach.OpStoreFrame:
				state[slot] = state[register]
			default:
				state[register] = ConstantOf(1)
			}
		}
		for location, value := range want {
			if state[location] != value {
				t.Fatalf("wanted %v, got %v", want, state)
			}
		}
	}
}

// randomFunc returns a ring of blocks with random cross edges, parameters and constraints. Each
// block reads its own values and those of the entry.
func randomFunc(random *rand.Rand) *mach.Func {
	f, count := newFunc(), 2+random.IntN(6)
	for id := range count {
		block := &f.Blocks[f.NewBlock()]
		f.Layout, block.Frequency = append(f.Layout, mach.BlockID(id)), 1<<random.IntN(16)
		for range min(id, 1) * random.IntN(7) {
			block.Params = append(block.Params, f.NewReg(mach.Word))
		}
	}
	var shared []mach.Reg
	for id := range count {
		block := &f.Blocks[id]
		live := append(append([]mach.Reg{}, shared...), block.Params...)
		pick := func() mach.Reg { return live[random.IntN(len(live))] }
		for range 1 + random.IntN(10) {
			def, fixed := f.NewReg(mach.Word), mach.Phys(random.IntN(3))
			instr, operands := mach.Instr{Op: opWork}, []mach.Operand{mach.DefFixed(def, fixed)}
			if len(live) > 0 {
				operands = [][]mach.Operand{
					{mach.Def(def), mach.Use(pick()), mach.Use(pick())},
					{mach.DefEarly(def), mach.Use(pick()), mach.UseOrSlot(pick())},
					{mach.DefTied(def), mach.UseTied(pick()), mach.Use(pick())},
					{mach.DefTied(def), mach.UseTied(pick()), mach.UseFixed(pick(), fixed)},
					{mach.DefFixed(def, 0), mach.UseFixed(pick(), fixed), mach.UseFixed(pick(), (fixed+1)%3)},
				}[random.IntN(5)]
			}
			if operands[0].Constraint == mach.FixedReg && random.IntN(2) == 0 {
				instr.Op = mach.OpCall
			}
			block.Instrs, live = append(block.Instrs, f.NewInstr(instr, operands...)), append(live, def)
		}
		if id == 0 {
			shared = live
		}
		targets := []int{id%(count-1) + 1}
		if other := 1 + random.IntN(count-1); other != targets[0] {
			targets = append(targets, other)
			block.Instrs = append(block.Instrs, f.NewInstr(mach.Instr{Op: opWork, Exit: mach.ExitBranch}, mach.Use(pick())))
		} else {
			block.Instrs = append(block.Instrs, mach.Instr{Op: mach.OpJump})
		}
		block.Succs = make([]mach.Edge, len(targets))
		for i, to := range targets {
			var arguments []mach.Reg
			for range f.Blocks[to].Params {
				arguments = append(arguments, pick())
			}
			f.SetEdge(mach.Pred{From: mach.BlockID(id), Succ: int32(i)}, mach.BlockID(to), arguments)
			block.Succs[i].Frequency = block.Frequency / 2
		}
	}
	return f
}

func TestRandomFunctionsPassTheCheck(t *testing.T) {
	var a Allocator
	for seed := range uint64(1000) {
		for _, allocate := range []func(*mach.Func) error{a.Allocate, a.UseStack} {
			f := randomFunc(rand.New(rand.NewPCG(seed, 0)))
			err := allocate(f)
			if err == nil {
				err = Check(f)
			}
			if err != nil {
				t.Fatalf("seed %d: %v\n%v", seed, err, f)
			}
		}
	}
}

func TestCheckFindsMistakes(t *testing.T) {
	in := func(operand mach.Operand, p mach.Phys) mach.Operand {
		operand.Phys = p
		return operand
	}
	type step struct {
		mach.Instr
		operands []mach.Operand
	}
	work := func(operands ...mach.Operand) step { return step{mach.Instr{Op: opWork}, operands} }
	read := work(in(mach.Use(1), 0))
	for want, steps := range map[string][]step{
		"v1 is not there, but [2]": {work(in(mach.Def(2), 0)), read},
		"v1 is not there, but []":  {{Instr: mach.Instr{Op: mach.OpCall}}, read},
		"v1:r1: v1 is not there":   {{mach.Instr{Op: mach.OpMove, Size: 4}, []mach.Operand{mach.DefFixed(0, 1), mach.UseFixed(0, 0)}}, work(in(mach.Use(1), 1))},
		"tied operands differ":     {work(in(mach.DefTied(2), 1), in(mach.UseTied(1), 0))},
		"share a register":         {work(in(mach.DefEarly(2), 0), in(mach.Use(1), 0))},
		"may not have":             {work(in(mach.Def(2), 9))},
		"b1: ":                     {read, work(in(mach.Def(2), 0))}, // wrong only the second time round
	} {
		f := newFunc()
		f.Regs, f.Layout = make([]mach.RegInfo, 3), []mach.BlockID{f.NewBlock(), f.NewBlock()}
		f.Blocks[0].Instrs = []mach.Instr{f.NewInstr(mach.Instr{Op: opWork}, in(mach.Def(1), 0))}
		for _, s := range steps {
			f.Blocks[1].Instrs = append(f.Blocks[1].Instrs, f.NewInstr(s.Instr, s.operands...))
		}
		for _, id := range f.Layout {
			f.Blocks[id].Succs = make([]mach.Edge, 1)
			f.SetEdge(mach.Pred{From: id}, 1, nil)
		}
		if err := Check(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
