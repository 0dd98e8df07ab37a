package mach

import (
	"cmp"
	"fmt"
)

// OpTraits tells the allocator what freedom it has with operands 0 (a def), 1 and 2 (uses).
type OpTraits uint8

// The traits.
const (
	// Commutative lets the registers of operands 1 and 2 be exchanged, when operand 0 is tied,
	// there are just these three, and the instruction has no Effects.
	Commutative OpTraits = 1 << iota
	// PrefersTie says that the code is shorter if operands 0 and 1 share a register.
	PrefersTie
)

// OpInfo describes an operation.
type OpInfo struct {
	Name    string
	Latency uint8 // cycles until its defs are ready, without Target.LoadLatency; 0 counts as 1
	Effects Effects
	Traits  OpTraits
}

// Shape is a target's way to turn the fields and places of an Instr into machine instructions.
type Shape uint8

// Row describes an operation of a target whose assembler names instructions by a Code.
type Row[Code fmt.Stringer] struct {
	Name    string // if it is not that of Code
	Code    Code
	Variant Code // replaces Code for the operands that the target says
	Shape   Shape
	Latency uint8
	Traits  OpTraits
	Effects Effects
}

// DescribeOps returns Target.Ops, given a table whose rows below FirstTargetOp are empty.
func DescribeOps[Code fmt.Stringer](rows []Row[Code]) []OpInfo {
	ops := make([]OpInfo, len(rows))
	for op, row := range rows {
		ops[op] = OpInfo{Name: cmp.Or(row.Name, row.Code.String()), Latency: row.Latency, Effects: row.Effects, Traits: row.Traits}
	}
	copy(ops, []OpInfo{
		OpNop:          {Name: "nop"},
		OpEntry:        {Name: "entry", Effects: Barrier},
		OpEnter:        {Name: "enter", Effects: Barrier},
		OpMove:         {Name: "move"},
		OpLoadFrame:    {Name: "load.frame", Effects: Reads},
		OpStoreFrame:   {Name: "store.frame", Effects: Writes},
		OpConstant:     {Name: "constant"},
		OpAddress:      {Name: "address"},
		OpStackAlloc:   {Name: "stack.alloc", Effects: Barrier},
		OpCall:         {Name: "call", Effects: Barrier},
		OpCallIndirect: {Name: "call.indirect", Effects: Barrier},
		OpAsm:          {Name: "asm", Effects: Barrier},
		OpPush:         {Name: "push", Effects: Barrier},
		OpPop:          {Name: "pop", Effects: Barrier},
		OpJump:         {Name: "jump", Effects: Barrier},
		OpReturn:       {Name: "return", Effects: Barrier},
		OpTrap:         {Name: "trap", Effects: Barrier},
	})
	return ops
}
