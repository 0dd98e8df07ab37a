// Package emit turns allocated machine IR into bytes. It owns the order of blocks, which jumps are
// needed, panic stubs, inline assembly, lines and the listing; a target's Encoder does the rest.
package emit

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/debuginfo"
	"github.com/secc-lang/secc/internal/dwarfwrite"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Encoder is a target's part of emission. Each worker has its own, bound to one Emitter.
type Encoder interface {
	// Enter emits the prologue of Emitter.Func.
	Enter()
	// Encode emits an instruction. If it has an Exit, that ends with a jump to Emitter.Destination
	// when its Condition holds; an OpJump goes there too. Any distance must work.
	Encode(instr *mach.Instr)

	// AddConstant sets a register to base + value. The stack pointer never passes its final place.
	AddConstant(to, base mach.Phys, value int64)
	// Probe touches the top of the stack.
	Probe()
	// RepeatAbove jumps unless the stack pointer has come down to the address in limit.
	RepeatAbove(limit mach.Phys, again asm.Label)
}

// Description is the data that emission needs about a target.
type Description struct {
	NewEncoder func(e *Emitter) Encoder
	Dialect    *asm.Dialect

	// When optimising for speed, functions and innermost loops start at multiples of these.
	FunctionAlignment, LoopAlignment int
	// TableJump is the operation of a switch, if loops are to get copies of it. Its table must be an AddressTable.
	TableJump mach.Op

	Unwinding Unwinding
}

// Emitter writes one function at a time.
type Emitter struct {
	Plan   *platform.Plan
	Func   *mach.Func
	Buffer asm.Buffer

	// Listing says whether to call List for each machine instruction. Names is for their text.
	Listing bool
	Names   asm.Names

	description *Description
	module      *ssa.Module
	encoder     Encoder
	filler      GapFiller // the encoder, if it is one
	debug       bool

	block       mach.BlockID
	destination asm.Label
	labels      []asm.Label // by block
	forward     []mach.BlockID
	placed      []mach.BlockID
	dispatch    []mach.BlockID
	aligned     []bool // by loop
	stubs       [stubKinds][]asm.Label
	tables      [][]asm.Label
	tableRefs   []mach.Ref  // by Func.Tables, once made
	waiting     []mach.Exit // stubs with the frame that no gap has taken yet
	firstWait   int64       // where the first of them was asked for

	pos       ssa.Pos
	inBody    bool // the prologue has ended
	scopes    scopeTree
	tracker   tracker
	lines     []lineMark
	steps     []stepMark
	prologue  []stepMark // of a function in which it comes late
	frameless bool       // at this point of the code
	text      []byte
	err       error
}

// Output is a finished function. The symbol of each relocation is a mach.Ref.
type Output struct {
	asm.Code
	Tables  [][]int // for each mach.RefTable, offsets in the code
	Lines   []dwarfwrite.LineRow
	Frame   []dwarfwrite.FrameRule
	Scopes  []debuginfo.Scope // each Callee is an ssa.Symbol
	Stack   obj.StackUse      // without its function and its groups
	Listing []byte
}

// NewEmitter returns a worker's emitter.
func NewEmitter(plan *platform.Plan, module *ssa.Module, description *Description, listing bool) *Emitter {
	e := &Emitter{Plan: plan, Listing: listing, description: description, module: module, debug: plan.Profile().Debug}
	e.Names.Symbol = func(symbol obj.SymbolIndex) string { return e.RefName(mach.Ref(symbol)) }
	e.encoder = description.NewEncoder(e)
	e.filler, _ = e.encoder.(GapFiller)
	return e
}

// Function emits f, whose frame is laid out.
func (e *Emitter) Function(f *mach.Func) (Output, error) {
	e.Func, e.err, e.pos, e.text = f, nil, 0, nil
	e.tables, e.lines, e.steps = e.tables[:0], e.lines[:0], e.steps[:0]
	e.tableRefs = mach.Zeroed(e.tableRefs, len(f.Tables))
	e.Buffer.Reset()
	e.waiting = e.waiting[:0]
	e.startDebug()
	e.markPosition(f.Source.Pos)
	if e.filler != nil {
		e.filler.StartFunction()
	}
	e.encoder.Enter()
	e.frameless = f.Blocks[0].Frameless
	if e.frameless {
		e.takeBackPrologue()
	}
	e.noteAbandoned()
	e.placeBlocks()
	for i, id := range e.placed {
		next := asm.Label(0)
		if i+1 < len(e.placed) {
			next = e.labels[e.placed[i+1]]
		}
		e.alignLoop(id)
		e.Bind(e.labels[id])
		for _, copied := range e.dispatchAfter(id, next) {
			e.emitBlock(id, e.labels[copied])
			id = copied
		}
		e.emitBlock(id, next)
	}
	e.emitStubs()
	e.fillGap(true)
	return e.finish()
}

// Fail records an error. Emission goes on, and its result is dropped.
func (e *Emitter) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Unencodable records that the encoder has no case for an instruction.
func (e *Emitter) Unencodable(instr *mach.Instr) {
	e.Fail(fmt.Errorf("there is no encoding for %s", e.Func.Describe(instr)))
}

// Symbol returns the number under which to relocate against a symbol.
func Symbol(ref mach.Ref) obj.SymbolIndex { return obj.SymbolIndex(ref) }

// Destination returns where the instruction being encoded jumps.
func (e *Emitter) Destination() asm.Label { return e.destination }

// Bind puts a label here, and in the listing.
func (e *Emitter) Bind(label asm.Label) {
	e.Buffer.Bind(label)
	if e.Listing {
		e.text = append(e.Names.AppendLabel(e.text, label), ":\n"...)
	}
}

func (e *Emitter) emitBlock(id mach.BlockID, next asm.Label) {
	e.block = id
	block := &e.Func.Blocks[id]
	e.describeFrame(block.Frameless || block.Instrs[0].Op == mach.OpEnter)
	e.resumeTracking(e.tracker.blocks, int(id))
	ahead := 0
	for i := range block.Instrs {
		instr := &block.Instrs[i]
		e.markPosition(positionOf(block.Instrs, i, &ahead))
		start := e.markIfTracking()
		switch {
		case instr.Op == mach.OpNop || instr.Op == mach.OpEntry:
		case instr.Op == mach.OpEnter:
			e.encoder.Enter()
			e.frameless = false
		case instr.Op == mach.OpReturn && e.frameless:
			e.returnWithoutFrame(instr)
		case instr.Op == mach.OpAsm:
			e.emitAssembly(&e.Func.Assembly[instr.Imm])
		case instr.Op == mach.OpJump:
			e.jump(e.labels[block.Succs[0].To], next)
		case instr.Op == mach.OpTrap && instr.Exit != mach.NoExit:
			e.emitStub(instr.Exit)
		case instr.Op == mach.OpTrap && i > 0 && block.Instrs[i-1].Op == mach.OpCall && e.Plan.CountsBytes():
		case instr.Exit == mach.ExitBranch:
			e.branch(instr, e.labels[block.Succs[0].To], e.labels[block.Succs[1].To], next)
		default:
			if instr.Exit != mach.NoExit {
				e.destination = e.stubLabel(instr.Exit, e.frameless)
			}
			e.encoder.Encode(instr)
		}
		if start != 0 {
			e.tracker.run(instr, start, e.Buffer.Mark())
		}
	}
}

func (e *Emitter) jump(to, next asm.Label) {
	if to != next {
		e.destination = to
		e.encoder.Encode(&mach.Instr{Op: mach.OpJump})
		e.fillGap(false)
	}
}

func (e *Emitter) branch(instr *mach.Instr, taken, other, next asm.Label) {
	succs, condition := e.Func.Blocks[e.block].Succs, instr.Condition
	if taken == next || other != next && succs[1].Frequency > succs[0].Frequency {
		instr.Condition, taken, other = condition.Negated(), other, taken
	}
	e.destination = taken
	e.encoder.Encode(instr)
	instr.Condition = condition // the block may be emitted again
	e.jump(other, next)
}

func (e *Emitter) returnWithoutFrame(instr *mach.Instr) {
	frame, bare := e.Func.Frame, mach.Frame{}
	bare.SaveBytes = e.Func.Target.PlanSaves(&bare)
	e.Func.Frame = bare
	e.encoder.Encode(instr)
	e.Func.Frame = frame
}

func (e *Emitter) emitAssembly(statement *mach.Assembly) {
	for i := range statement.Before {
		e.encoder.Encode(&statement.Before[i])
	}
	if err := asm.AssembleTemplate(&e.Buffer, Template(&statement.Assembly), e.description.Dialect, e.Plan); err != nil {
		e.Fail(fmt.Errorf("inline assembly: %w", err))
	}
	if e.Listing {
		for line := range strings.Lines(statement.Template) {
			e.List(strings.TrimSpace(line))
		}
	}
	for i := range statement.After {
		e.encoder.Encode(&statement.After[i])
	}
}

// Template returns what the assembler needs of an inline assembly statement.
func Template(statement *ssa.Assembly) asm.Template {
	return asm.Template{Text: statement.Template, NoReturn: statement.NoReturn, StackBytes: statement.StackBytes}
}

func (e *Emitter) finish() (Output, error) {
	code, err := e.Buffer.Finish()
	if e.Fail(err); e.err != nil {
		return Output{}, e.err
	}
	output := Output{Code: code, Tables: e.resolveTables(), Stack: e.stackUse()}
	output.Lines, output.Frame = e.resolveMarks()
	if size := uint32(len(code.Bytes)); e.debug {
		output.Scopes = e.describeScopes(size)
		endLocations(output.Scopes, size)
	}
	output.Listing = e.text
	return output, nil
}
