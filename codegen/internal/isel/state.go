// Package isel turns legal SSA into machine IR. It owns what is the same on every machine:
// which values are needed, phis, constants, calls, checks, switches and inline assembly.
// A target supplies one Rule for each remaining operation.
//
// Blocks and their instructions are visited last to first. A value without side effects is only
// selected if some rule has asked for its register by then, so a rule folds a producer just by
// looking through it and asking for the producer's arguments instead.
package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Rule selects v: it emits instructions, in order, of which one defines s.Reg(v), or it calls Alias.
// For a tuple they define each s.Result.
type Rule func(s *State, v ssa.Value)

// Selector is a target's part of selection.
type Selector struct {
	// Rules is indexed by ssa.Op. It needs every legal operation but those that the driver does:
	// constants, addresses of symbols and slots, parameters, phis, calls, results, assembly,
	// OpTruncate, OpBitcast, OpStackAlloc, OpJump, OpReturn, OpPanic and OpUnreachable. The only
	// switch that reaches its rule is on a word that is known to index a JumpTable.
	Rules []Rule
	// Atomic is the rule for every atomic operation.
	Atomic Rule

	// PackSingles returns a Double register with two f32 values as its halves, of which low may be
	// zero; UpperSingle defines result as the upper half of one. They are needed only by a target
	// with Convention.PairsSingles or NamedRegister.Upper.
	PackSingles func(s *State, low, high mach.Reg) mach.Reg
	UpperSingle func(s *State, result, pair mach.Reg)
}

// State is the selection of one function. A worker keeps one, and so reuses its storage.
type State struct {
	Plan   *platform.Plan
	Module *ssa.Module
	Source *ssa.Func
	Func   *mach.Func

	selector   *Selector
	dominators analysis.Dominators
	loops      analysis.Loops

	values    []valueInfo
	aliases   []mach.Reg  // by register: the one that stands for it, or 0
	root      ssa.Value   // what is being selected
	following []ssa.Value // the rest of its block
	block     ssa.Block
	emitted   []mach.Instr // for root, in order
	stubs     map[stubKey]mach.Exit

	layout    mach.CallLayout // of the function itself
	call      mach.CallLayout
	operands  []mach.Operand
	registers []mach.Reg
	transfers []transfer
	results   []ssa.Value

	constants   constantPlacer
	predIndex   []int   // by block: its place among the predecessors of the one being connected
	loopNumbers []int32 // in Func.Loops, by analysis.Loop.Index
	exits       []int32 // by loop: how many edges leave it
	err         error
}

type valueInfo struct {
	reg      mach.Reg
	uses     int32
	feedsPhi bool
	epoch    int32 // equal for two instructions of one block with no write to memory between them
}

// Instr returns the instruction that defines v.
func (s *State) Instr(v ssa.Value) *ssa.Instr { return &s.Source.Instrs[v] }

// Op returns the operation of v.
func (s *State) Op(v ssa.Value) ssa.Op { return s.Source.Instrs[v].Op }

// Type returns the type of v.
func (s *State) Type(v ssa.Value) ssa.Type { return s.Source.Instrs[v].Type }

// Arg returns an argument of v.
func (s *State) Arg(v ssa.Value, index int) ssa.Value { return s.Source.Arg(v, index) }

// Args returns the first two arguments of v.
func (s *State) Args(v ssa.Value) (a, b ssa.Value) { return s.Source.Arg(v, 0), s.Source.Arg(v, 1) }

// Size returns the bytes that v takes in memory.
func (s *State) Size(v ssa.Value) uint8 { return s.sizeOf(s.Type(v)) }

func (s *State) sizeOf(t ssa.Type) uint8 {
	switch t {
	case ssa.I1, ssa.I8:
		return 1
	case ssa.I16:
		return 2
	case ssa.I32, ssa.F32:
		return 4
	case ssa.Ptr:
		return uint8(s.Func.Target.WordBytes)
	}
	return 8
}

// IsFloat reports whether v is a float.
func (s *State) IsFloat(v ssa.Value) bool { return mach.KindOf(s.Type(v)) != mach.Word }

// Const returns the Aux of v if it is a constant.
func (s *State) Const(v ssa.Value) (int64, bool) {
	instr := s.Instr(v)
	return instr.Aux, instr.Op == ssa.OpConst
}

// SingleUse reports whether just one argument refers to v.
func (s *State) SingleUse(v ssa.Value) bool { return s.values[v].uses == 1 }

// FeedsPhi reports whether v is the argument of a phi. Looking through such a step of a loop would
// keep the old value alive beside the new one, which costs a move.
func (s *State) FeedsPhi(v ssa.Value) bool { return s.values[v].feedsPhi }

// Near reports whether v is in the same loop as the instruction being selected, or in a deeper one
// that runs no less. Folding any other would undo its hoisting.
func (s *State) Near(v ssa.Value) bool {
	f := s.Func
	there, here := &f.Blocks[s.Instr(v).Block], &f.Blocks[s.block]
	return there.Loop == here.Loop || f.Loops[there.Loop].Depth > f.Loops[here.Loop].Depth && there.Frequency >= here.Frequency
}

// Needed reports whether a later instruction has already asked for the register of v.
func (s *State) Needed(v ssa.Value) bool { return s.values[v].reg != 0 }

// Foldable reports whether v is an op that is worth computing as part of its user, and safe to:
// it has no other use, and if it is a load, nothing since could have changed the memory.
func (s *State) Foldable(v ssa.Value, op ssa.Op) bool {
	instr := s.Instr(v)
	if instr.Op != op || !s.SingleUse(v) {
		return false
	}
	if op == ssa.OpLoad {
		return instr.Flags&ssa.Volatile == 0 && s.values[v].epoch == s.values[s.root].epoch
	}
	return !hasEffect(instr) && s.Near(v)
}

// Reg returns the register of v, and so makes v needed. The bits above an integer's type are
// whatever the target's rules leave there.
func (s *State) Reg(v ssa.Value) mach.Reg {
	info := &s.values[v]
	if info.reg == 0 {
		if template, constant := s.template(v); constant {
			info.reg = s.Constant(mach.KindOf(s.Type(v)), template)
		} else {
			info.reg = s.Temp(mach.KindOf(s.Type(v)))
		}
	}
	return info.reg
}

// Use is short for mach.Use(s.Reg(v)).
func (s *State) Use(v ssa.Value) mach.Operand { return mach.Use(s.Reg(v)) }

// Def is short for mach.Def(s.Reg(v)).
func (s *State) Def(v ssa.Value) mach.Operand { return mach.Def(s.Reg(v)) }

// Temp returns a new register, to be defined once.
func (s *State) Temp(kind mach.Kind) mach.Reg {
	s.aliases = append(s.aliases, 0)
	return s.Func.NewReg(kind)
}

// Alias says that v is the content of r, so that it needs no instruction.
func (s *State) Alias(v ssa.Value, r mach.Reg) {
	own := s.Reg(v)
	s.aliases[own] = r
}

// Constant returns a register that holds what template makes. That is an instruction with one def
// and no other operand, which gives the same value wherever it stands. The driver places it.
func (s *State) Constant(kind mach.Kind, template mach.Instr) mach.Reg {
	r := s.Temp(kind)
	s.Func.Regs[r].Constant, s.Func.Regs[r].Floating = int32(len(s.Func.Constants)), true
	s.Func.Constants = append(s.Func.Constants, template)
	return r
}

// Integer returns a register that holds an integer of size bytes.
func (s *State) Integer(value int64, size uint8) mach.Reg {
	return s.Constant(mach.Word, mach.Instr{Op: mach.OpConstant, Imm: value, Size: size})
}

// Emit appends an instruction to those of the value being selected.
func (s *State) Emit(instr mach.Instr, operands ...mach.Operand) {
	instr.Pos = s.Instr(s.root).Pos
	s.emitted = append(s.emitted, s.Func.NewInstr(instr, operands...))
}

// AccessEffects returns the effects of the load or store v, for Instr.Effects.
func (s *State) AccessEffects(v ssa.Value) mach.Effects {
	instr, effects := s.Instr(v), mach.Writes
	if instr.Op == ssa.OpLoad {
		effects = mach.Reads
	}
	if instr.Flags&ssa.Volatile != 0 {
		effects |= mach.Barrier
	}
	return effects
}

// MaxOffset bounds the displacements that SplitOffset gathers.
const MaxOffset = 1 << 24

// SplitOffset looks through additions of constants to a pointer, and returns base and total such
// that base + total is pointer + offset. It stops before total would exceed MaxOffset.
func (s *State) SplitOffset(pointer ssa.Value, offset int64) (base ssa.Value, total int64) {
	const maxSteps = 8 // keeps a long chain from taking quadratic time
	for step := 0; step < maxSteps && s.Op(pointer) == ssa.OpPtrAdd; step++ {
		more, constant := s.Const(s.Arg(pointer, 1))
		if !constant || s.FeedsPhi(pointer) && s.Ref(s.Arg(pointer, 0)) == 0 || !IsOffset(more) || !IsOffset(offset+more) {
			break
		}
		pointer, offset = s.Arg(pointer, 0), offset+more
	}
	return pointer, offset
}

// IsOffset reports whether a displacement is within MaxOffset.
func IsOffset(offset int64) bool { return -MaxOffset <= offset && offset <= MaxOffset }

// Ref returns the symbol or the slot whose address v is, or zero.
func (s *State) Ref(v ssa.Value) mach.Ref {
	switch instr := s.Instr(v); instr.Op {
	case ssa.OpSymbolAddress:
		return mach.NewRef(mach.RefSymbol, int32(instr.Aux))
	case ssa.OpSlotAddress:
		return mach.NewRef(mach.RefSlot, int32(instr.Aux))
	}
	return 0
}

// template returns the instruction that makes v, if v is the same everywhere in the function.
func (s *State) template(v ssa.Value) (mach.Instr, bool) {
	switch instr := s.Instr(v); instr.Op {
	case ssa.OpConst:
		return mach.Instr{Op: mach.OpConstant, Imm: instr.Aux, Size: s.Size(v)}, true
	case ssa.OpUndefined:
		return mach.Instr{Op: mach.OpConstant, Size: s.Size(v)}, true
	case ssa.OpSymbolAddress, ssa.OpSlotAddress, ssa.OpPtrAdd:
		base, offset := s.SplitOffset(v, 0)
		if ref := s.Ref(base); ref != 0 {
			return mach.Instr{Op: mach.OpAddress, Ref: ref, Offset: int32(offset), Size: s.Size(v)}, true
		}
	}
	return mach.Instr{}, false
}

// InLoop reports whether the instruction being selected is in a loop.
func (s *State) InLoop() bool { return s.Func.Blocks[s.block].Loop != 0 }
