package regalloc

import (
	"fmt"
	"maps"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// contents says which virtual registers each location is known to hold. Its lists are never
// changed in place.
type contents map[Location][]mach.Reg

// Check proves that an allocated function reads, on every path, the values that its operands name.
// It runs the code on sets of names, and shares nothing with the allocators but their output.
func Check(f *mach.Func) error {
	entries := make([]contents, len(f.Blocks))
	entries[0] = contents{}
	pending, queued := []mach.BlockID{0}, make([]bool, len(f.Blocks))
	for len(pending) > 0 {
		id := pending[0]
		pending, queued[id] = pending[1:], false
		block, state := &f.Blocks[id], maps.Clone(entries[id])
		for i := range block.Instrs {
			// What is known only shrinks, so a failure on any visit would be one on the last.
			if err := state.run(f, &block.Instrs[i]); err != nil {
				return fmt.Errorf("b%d: %s: %w", id, f.Describe(&block.Instrs[i]), err)
			}
		}
		for i := range block.Succs {
			to, passed := block.Succs[i].To, state.across(f, &block.Succs[i])
			changed := entries[to] == nil
			if changed {
				entries[to] = passed
			}
			changed = entries[to].meet(passed) || changed
			if changed && !queued[to] {
				pending, queued[to] = append(pending, to), true
			}
		}
	}
	return nil
}

// across returns the contents at the far end of an edge, where each parameter is its argument.
func (c contents) across(f *mach.Func, edge *mach.Edge) contents {
	params := f.Blocks[edge.To].Params
	if len(params) == 0 {
		return maps.Clone(c)
	}
	becomes, redefined := map[mach.Reg][]mach.Reg{}, map[mach.Reg]bool{}
	for i, argument := range f.Arguments(edge) {
		becomes[argument], redefined[params[i]] = append(becomes[argument], params[i]), true
	}
	passed := make(contents, len(c))
	for location, names := range c {
		for _, name := range names {
			passed[location] = append(passed[location], becomes[name]...)
			if !redefined[name] {
				passed[location] = append(passed[location], name)
			}
		}
	}
	return passed
}

// meet keeps what other knows too, and reports whether that is less.
func (c contents) meet(other contents) (changed bool) {
	for location, names := range c {
		absent := func(name mach.Reg) bool { return !slices.Contains(other[location], name) }
		if slices.ContainsFunc(names, absent) {
			c[location], changed = slices.DeleteFunc(slices.Clone(names), absent), true
		}
	}
	return changed
}

func (c contents) run(f *mach.Func, instr *mach.Instr) error {
	operands := f.Operands(instr)
	if len(operands) > 0 && operands[0].Reg == 0 {
		return c.move(f, instr, operands)
	}
	if err := checkConstraints(f, instr, operands); err != nil {
		return err
	}
	for _, operand := range operands {
		location := InRegister(operand.Phys)
		if operand.Phys == mach.NoPhys {
			location = InSpill(f.SpillRef(operand.Reg).Index())
		}
		if operand.Role == mach.RoleUse && !slices.Contains(c[location], operand.Reg) {
			return fmt.Errorf("v%d is not there, but %v", operand.Reg, c[location])
		}
	}
	for p := range f.Clobbers(instr).All() {
		delete(c, InRegister(p))
	}
	for _, operand := range operands {
		if operand.Role != mach.RoleUse {
			c[InRegister(operand.Phys)] = []mach.Reg{operand.Reg}
		}
	}
	return nil
}

// move runs an instruction that the allocator added. Names that are wider than the move get lost.
func (c contents) move(f *mach.Func, instr *mach.Instr, operands []mach.Operand) error {
	from, to := InSpill(instr.Ref.Index()), InRegister(operands[0].Phys)
	switch instr.Op {
	case mach.OpMove:
		from = InRegister(operands[1].Phys)
	case mach.OpStoreFrame:
		from, to = to, from
	}
	if instr.Op != mach.OpMove && f.Frame.Spills[instr.Ref.Index()].Size < instr.Size {
		return fmt.Errorf("the slot is too small")
	}
	c[to] = slices.DeleteFunc(slices.Clone(c[from]), func(name mach.Reg) bool {
		return f.Target.SizeOf(f.Regs[name].Kind) > instr.Size
	})
	return nil
}

func checkConstraints(f *mach.Func, instr *mach.Instr, operands []mach.Operand) error {
	for i, operand := range operands {
		class := f.Regs[operand.Reg].Kind.Class()
		switch {
		case operand.Phys == mach.NoPhys && operand.Constraint == mach.RegOrSlot:
			continue
		case !slices.Contains(f.Target.Allocatable[class], operand.Phys), f.Frame.HasPointer && operand.Phys == f.Target.FramePointer:
			return fmt.Errorf("v%d is in a register that it may not have", operand.Reg)
		case operand.Constraint == mach.Tied && operand.Phys != operands[1-i].Phys:
			return fmt.Errorf("its tied operands differ")
		case operand.Role == mach.RoleUse:
			continue
		case operand.Constraint != mach.FixedReg && f.Clobbers(instr).Has(operand.Phys):
			return fmt.Errorf("v%d is in a register that it destroys", operand.Reg)
		}
		for j, other := range operands {
			mayShare := other.Role == mach.RoleUse && operand.Role == mach.RoleDef &&
				(operand.Constraint != mach.Tied || other.Reg == operands[1].Reg)
			if j != i && other.Phys == operand.Phys && !mayShare {
				return fmt.Errorf("v%d and v%d share a register", operand.Reg, other.Reg)
			}
		}
	}
	return nil
}
