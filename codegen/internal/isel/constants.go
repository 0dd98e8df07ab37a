package isel

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Rules ask for constants and addresses wherever they like; this file gives them their defs. One
// that a loop needs in a register is made before the outermost loop, and one outside a loop once
// between two calls; for size, none leaves its loop, and a block uses those that its dominators have made since a call.
// That never costs a spill: the allocator makes it afresh where it has no room.

type constantKey struct {
	template mach.Instr
	kind     mach.Kind
	region   int32 // a block before a loop, or the negated number of a run of instructions
}

type constantPlacer struct {
	made      map[constantKey]madeConstant
	run, runs int32   // the present one, and how many there have been
	lastRuns  []int32 // by block
	hoisted   []hoistedConstant
	instrs    []mach.Instr
}

type madeConstant struct {
	reg   mach.Reg
	block mach.BlockID
}

type hoistedConstant struct {
	block mach.BlockID
	instr mach.Instr
}

// placeConstants also puts each block back in order, and replaces aliases.
func (s *State) placeConstants() {
	f, placer := s.Func, &s.constants
	placer.made, placer.hoisted, placer.runs = mach.Emptied(placer.made), placer.hoisted[:0], 0
	placer.lastRuns = mach.Zeroed(placer.lastRuns, len(f.Blocks))
	forSize := s.Plan.Profile().Optimization == platform.OptimizeSize
	for _, id := range f.Order {
		block := &f.Blocks[id]
		placer.instrs = append(placer.instrs[:0], block.Instrs...)
		block.Instrs = block.Instrs[:0]
		placer.startRun()
		if forSize && id != 0 {
			placer.run = placer.lastRuns[s.dominators.Parent(ssa.Block(id))]
		}
		for i := len(placer.instrs) - 1; i >= 0; i-- {
			instr := &placer.instrs[i]
			for index := range f.Operands(instr) {
				operand := f.Operands(instr)[index]
				r := s.resolve(operand.Reg)
				if f.Regs[r].Floating && operand.Constraint != mach.FixedReg && operand.Constraint != mach.Tied {
					r = s.makeConstant(r, id, instr.Pos)
				}
				f.Operands(instr)[index].Reg = r
			}
			block.Instrs = append(block.Instrs, *instr)
			if instr.Op == mach.OpCall || instr.Op == mach.OpCallIndirect {
				placer.startRun()
			}
		}
		placer.lastRuns[id] = placer.run
		for i := range block.Succs {
			arguments := f.Arguments(&block.Succs[i])
			for index, r := range arguments {
				arguments[index] = s.resolve(r)
			}
		}
	}
	for _, hoisted := range placer.hoisted {
		block := &f.Blocks[hoisted.block]
		block.Instrs = slices.Insert(block.Instrs, len(block.Instrs)-1, hoisted.instr)
	}
}

func (p *constantPlacer) startRun() {
	p.runs++
	p.run = p.runs
}

func (s *State) resolve(r mach.Reg) mach.Reg {
	final := r
	for s.aliases[final] != 0 {
		final = s.aliases[final]
	}
	for r != final {
		r, s.aliases[r] = s.aliases[r], final
	}
	return final
}

// makeConstant returns a register with a def that holds the floating constant r, for a use in a block.
func (s *State) makeConstant(r mach.Reg, id mach.BlockID, pos ssa.Pos) mach.Reg {
	f, placer := s.Func, &s.constants
	info := f.Regs[r]
	key := constantKey{f.Constants[info.Constant], info.Kind, -placer.run}
	shared := s.Plan.Profile().BackendPasses.Has(platform.RegisterAllocation)
	inRun, place := key, id
	if shared {
		if made, known := placer.made[key]; known && s.dominators.Dominates(ssa.Block(made.block), ssa.Block(id)) {
			return made.reg
		}
		if before, worthwhile := s.beforeLoops(id); worthwhile {
			key.region, place = int32(before), before
			if made, known := placer.made[key]; known {
				return made.reg
			}
		}
	}
	made := s.Temp(info.Kind)
	f.Regs[made].Constant = info.Constant
	if shared {
		placer.made[key], placer.made[inRun] = madeConstant{made, place}, madeConstant{made, place}
	}
	instr := f.NewInstr(key.template, mach.Def(made))
	if key.region >= 0 {
		placer.hoisted = append(placer.hoisted, hoistedConstant{mach.BlockID(key.region), instr})
	} else {
		instr.Pos = pos
		f.Blocks[id].Instrs = append(f.Blocks[id].Instrs, instr)
	}
	return made
}

// beforeLoops returns the block that runs least among those just before the loops around id.
func (s *State) beforeLoops(id mach.BlockID) (best mach.BlockID, worthwhile bool) {
	f := s.Func
	best = id
	if s.Plan.Profile().Optimization == platform.OptimizeSize {
		return id, false
	}
	for loop := f.Blocks[id].Loop; loop != 0; loop = f.Loops[loop].Parent {
		before := mach.BlockID(s.dominators.Parent(ssa.Block(f.Loops[loop].Header)))
		if f.Blocks[before].Frequency < f.Blocks[best].Frequency {
			best = before
		}
	}
	return best, best != id
}
