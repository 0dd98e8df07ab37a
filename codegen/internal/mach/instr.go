// Package mach is the machine IR that all native targets share, and the data that describes one.
//
// Until allocation a function is in SSA form over virtual registers. Condition flags never live
// from one instruction to the next: a comparison and the jump, move or IT block that reads it are
// one Instr, which the encoder expands. So every instruction may destroy the flags, every pass
// may put code between any two, and a machine without flags is no special case.
package mach

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// Reg is a virtual register. The zero Reg is none.
type Reg int32

// Phys is a machine register, numbered by the target from 0 to 63. Registers that overlap, such
// as eax and rax or s0 and d0, are one Phys.
type Phys uint8

const (
	// PhysCount bounds the numbers of machine registers.
	PhysCount = 64
	// NoPhys is no register. In an allocated RegOrSlot operand it says that the value is in memory.
	NoPhys Phys = 0xff
)

// RegSet is a set of machine registers.
type RegSet uint64

// SetOf returns the set of some registers.
func SetOf(registers ...Phys) (set RegSet) {
	for _, register := range registers {
		set |= register.Set()
	}
	return set
}

// ListOf returns the registers of some sets, those of each in ascending order.
func ListOf(sets ...RegSet) (list []Phys) {
	for _, set := range sets {
		list = slices.AppendSeq(list, set.All())
	}
	return list
}

// Set returns the set that holds just p, which is empty for NoPhys.
func (p Phys) Set() RegSet { return 1 << p }

// Has reports whether p is in the set.
func (s RegSet) Has(p Phys) bool { return s&p.Set() != 0 }

// Len returns the number of registers in the set.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the registers in ascending order.
func (s RegSet) All() iter.Seq[Phys] {
	return func(yield func(Phys) bool) {
		for s != 0 && yield(Phys(bits.TrailingZeros64(uint64(s)))) {
			s &= s - 1
		}
	}
}

// Class is a register file.
type Class uint8

// The classes.
const (
	Integer Class = iota
	Float
	ClassCount
)

// Kind is what a virtual register holds. Moves and spills keep all of it, so a narrow integer
// keeps whatever its upper bits were.
type Kind uint8

// The kinds.
const (
	Word Kind = iota
	Single
	Double
)

// KindOf returns the kind that holds a legal type.
func KindOf(t ssa.Type) Kind {
	switch t {
	case ssa.F32:
		return Single
	case ssa.F64:
		return Double
	}
	return Word
}

// Class returns the register file of a kind.
func (k Kind) Class() Class { return Class(min(k, 1)) }

// Role says what an instruction does with an operand.
type Role uint8

// The roles.
const (
	RoleUse      Role = iota // read before any RoleDef is written
	RoleDef                  // may share the register of a use
	RoleEarlyDef             // shares no register with a use; also serves as a temporary
)

// Constraint says where an operand must be.
type Constraint uint8

// The constraints.
const (
	AnyReg    Constraint = iota
	FixedReg             // Operand.Phys; only for RoleUse and RoleDef
	Tied                 // operands 0 (a def) and 1 (a use) share a register
	RegOrSlot            // a use that may stay in its spill slot; at most one in an instruction
)

// Operand is a register that an instruction reads or writes.
type Operand struct {
	Reg        Reg  // after allocation only the checker reads it, and for a value in memory Func.SpillRef
	Phys       Phys // set by allocation, or from the start by FixedReg
	Role       Role
	Constraint Constraint
}

// Use reads r from any register.
func Use(r Reg) Operand { return Operand{Reg: r} }

// UseOrSlot reads r from a register or its spill slot.
func UseOrSlot(r Reg) Operand { return Operand{Reg: r, Constraint: RegOrSlot} }

// UseFixed reads r from p, and leaves p unchanged unless it is also defined or clobbered.
func UseFixed(r Reg, p Phys) Operand { return Operand{Reg: r, Phys: p, Constraint: FixedReg} }

// UseTied is operand 1 of a two-address instruction.
func UseTied(r Reg) Operand { return Operand{Reg: r, Constraint: Tied} }

// Def writes r to any register.
func Def(r Reg) Operand { return Operand{Reg: r, Role: RoleDef} }

// DefEarly writes r before the uses have all been read.
func DefEarly(r Reg) Operand { return Operand{Reg: r, Role: RoleEarlyDef} }

// DefFixed writes r to p.
func DefFixed(r Reg, p Phys) Operand {
	return Operand{Reg: r, Phys: p, Role: RoleDef, Constraint: FixedReg}
}

// DefTied is operand 0 of a two-address instruction. It shares a register with no other use,
// unless that reads the same virtual register as operand 1.
func DefTied(r Reg) Operand { return Operand{Reg: r, Role: RoleDef, Constraint: Tied} }

// Op is what an instruction does. It indexes Target.Ops.
type Op uint16

// The operations that shared code makes, and so every encoder handles. Their operands follow.
const (
	OpNop          Op = iota // removed; never reaches the encoder
	OpEntry                  // a fixed def for each parameter in a register; never reaches the encoder
	OpEnter                  // a prologue that is not at the entry; never reaches the encoder
	OpMove                   // def, use: Size bytes, within a class or between the two
	OpLoadFrame              // def: Size bytes from Ref + Offset in the frame, which is at any distance
	OpStoreFrame             // use: the reverse
	OpConstant               // def: Imm, as in ssa.OpConst, of Size bytes; for a float register its bits
	OpAddress                // def: Ref + Offset, a symbol or a place in the frame
	OpStackAlloc             // def: lowers the stack pointer by Imm, with probes, and adds Frame.OutgoingBytes
	OpCall                   // fixed defs and uses: calls Ref
	OpCallIndirect           // the same; the last operand is the callee
	OpAsm                    // fixed defs and uses: Func.Assembly[Imm]; never reaches the encoder
	OpPush                   // use: saves a register around inline assembly, keeping the stack aligned
	OpPop                    // def: restores it
	OpJump                   // to the only successor
	OpReturn                 // fixed uses: the whole epilogue
	OpTrap                   // control never gets here; with an Exit, shared code jumps to that stub instead

	// FirstTargetOp is the first number that is the target's own.
	FirstTargetOp
)

// Condition is a target's condition code. Flipping its lowest bit negates it.
type Condition uint8

// Negated returns the opposite condition.
func (c Condition) Negated() Condition { return c ^ 1 }

// Exit says where an instruction jumps when its Condition holds. A positive one is one more than
// an index into Func.Stubs: a failed check, which does not end the block.
type Exit int32

// The exits that are not stubs.
const (
	NoExit     Exit = 0
	ExitBranch Exit = -1 // ends a block: to its first successor, or else to its second
)

// Effects is what an instruction does besides writing its operands.
type Effects uint8

// The effects.
const (
	Reads   Effects = 1 << iota // memory
	Writes                      // memory
	Guarded                     // may fault if it runs before an earlier check, as a division does
	Barrier                     // nothing moves across it
)

// RefKind says what a Ref indexes.
type RefKind uint8

// The kinds of reference. Those from RefSlot on are in the frame.
const (
	RefNone     RefKind = iota
	RefSymbol           // ssa.Module.Symbols
	RefExternal         // Func.Externals
	RefTable            // a table of addresses that the encoder asked for
	RefSlot             // ssa.Func.Slots
	RefSpill            // Frame.Spills
	RefOutgoing         // the stack arguments and results of calls
	RefIncoming         // the function's own
)

// Ref is an address that is only known once the frame or the program is laid out.
type Ref uint32

// NewRef returns a reference.
func NewRef(kind RefKind, index int32) Ref { return Ref(index)<<3 | Ref(kind) }

// Kind returns what r indexes.
func (r Ref) Kind() RefKind { return RefKind(r & 7) }

// Index returns the index in r.
func (r Ref) Index() int32 { return int32(r >> 3) }

// InFrame reports whether r is on the stack.
func (r Ref) InFrame() bool { return r.Kind() >= RefSlot }

// IsSymbol reports whether r needs a relocation.
func (r Ref) IsSymbol() bool { return r != 0 && !r.InFrame() }

// Instr is one instruction, or a short sequence that must stay together. It holds no pointers.
type Instr struct {
	Imm    int64
	Offset int32 // a displacement, from Ref if there is one
	Ref    Ref
	Exit   Exit
	Pos    ssa.Pos
	first  int32 // the operands are Func.operands[first:first+count]
	count  uint8

	Size      uint8 // of the operation, in bytes
	Op        Op
	Condition Condition
	Effects   Effects // added to those of the Op
	Zeros     uint8   // bit n: the register that always holds zero stands at place n, without an Operand
	Form      uint8   // the target's: the shape of the operands
	Mode      uint8   // the target's: an addressing mode or a kind of shift
	Shift     uint8   // the target's: a scale or a shift count
}
