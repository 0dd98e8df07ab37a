package regalloc

import "github.com/secc-lang/secc/codegen/internal/mach"

// UseStack keeps every value in a stack slot, and loads and stores it around each instruction.
// Only a value that the next instruction alone reads stays in its register.
func (a *Allocator) UseStack(f *mach.Func) error {
	a.begin(f)
	for r := range a.regs {
		info, spans := &a.regs[r], a.spansOf(mach.Reg(r))
		if len(spans) == 0 || a.isConstant(mach.Reg(r)) {
			continue
		}
		nextReads := info.defined&^1 + 2
		if info.defKind == writesByMove {
			nextReads = info.defined
		}
		info.needsSlot = len(spans) > 1 || spans[0].from != info.defined || spans[0].to > nextReads+1 || info.defKind == writesAtEntry
	}
	a.assignSlots()
	a.findFree = func() mach.RegSet { return a.owned &^ a.unpaid }
	for _, id := range f.Layout {
		if err := a.loadAndStore(&f.Blocks[id]); err != nil {
			return err
		}
	}
	for _, id := range f.Layout {
		for index, pred := range f.Blocks[id].Preds {
			for i, argument := range f.Arguments(f.Edge(pred)) {
				param := f.Blocks[id].Params[i]
				a.resolver.Add(a.locate(argument, mach.NoPhys), a.locate(param, mach.NoPhys), f.Regs[param].Kind)
			}
			a.instrs = a.resolver.Resolve(a.instrs[:0], a.findFree)
			a.placeOnEdge(id, index, a.instrs)
		}
	}
	a.layOutSplitEdges()
	return nil
}

func (a *Allocator) loadAndStore(block *mach.Block) error {
	f := a.f
	a.instrs = append(a.instrs[:0], block.Instrs...)
	out := block.Instrs[:0]
	for i := range a.instrs {
		instr := &a.instrs[i]
		operands := f.Operands(instr)
		if len(operands) == 1 && operands[0].Role == mach.RoleDef && a.isConstant(operands[0].Reg) {
			continue
		}
		if !a.pickRegisters(operands, f.Clobbers(instr)) {
			return errOverconstrained
		}
		out = append(a.resolver.Resolve(out, a.findFree), *instr)
		for _, operand := range f.Operands(instr) {
			if info := &a.regs[operand.Reg]; operand.Role != mach.RoleUse && info.needsSlot {
				a.addMove(operand.Reg, operand.Phys, mach.NoPhys)
			} else if operand.Role != mach.RoleUse {
				info.home = operand.Phys
			}
		}
		out = a.resolver.Resolve(out, a.findFree)
	}
	block.Instrs = out
	return nil
}

// pickRegisters gives each operand a register of its own, and adds the moves that fill the uses.
func (a *Allocator) pickRegisters(operands []mach.Operand, clobbers mach.RegSet) bool {
	taken := clobbers
	for _, operand := range operands {
		if operand.Constraint == mach.FixedReg {
			taken |= operand.Phys.Set()
		}
	}
	for i := range operands {
		operand := &operands[i]
		if operand.Role != mach.RoleUse {
			continue
		}
		info := &a.regs[operand.Reg]
		if operand.Constraint == mach.RegOrSlot && info.needsSlot {
			operand.Phys = mach.NoPhys
			continue
		}
		if operand.Constraint != mach.FixedReg && !a.pick(operand, info.home, &taken) {
			return false
		}
		a.addMove(operand.Reg, info.home, operand.Phys)
	}
	for i := range operands {
		switch operand := &operands[i]; {
		case operand.Role == mach.RoleUse || operand.Constraint == mach.FixedReg:
		case operand.Constraint == mach.Tied:
			operand.Phys = operands[1].Phys
		case !a.pick(operand, a.likelyPlace(operand.Reg), &taken):
			return false
		}
	}
	return true
}

func (a *Allocator) pick(operand *mach.Operand, preferred mach.Phys, taken *mach.RegSet) bool {
	if preferred == mach.NoPhys || taken.Has(preferred) {
		preferred = mach.NoPhys
		for _, p := range a.order[a.classOf(operand.Reg)] {
			if !taken.Has(p) {
				preferred = p
				break
			}
		}
	}
	operand.Phys = preferred
	*taken |= preferred.Set()
	return preferred != mach.NoPhys
}
