// Package emit turns allocated machine IR into bytes. It owns the order of blocks, which jumps are
// needed, panic stubs, inline assembly, lines and the listing; a target's Encoder does the rest.
package emit

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/debuginfo"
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
}

// Description is the data that emission needs about a target.
type Description struct {
	NewEncoder func(e *Emitter) Encoder
	Dialect    *asm.Dialect

	// When optimising for speed, functions and innermost loops start at multiples of these.
	FunctionAlignment, LoopAlignment int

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
	debug       bool

	block       mach.BlockID
	destination asm.Label
	labels      []asm.Label // by block
	forward     []mach.BlockID
	placed      []mach.BlockID
	aligned     []bool         // by loop
	stubs       [2][]asm.Label // for code with the frame, and without
	tables      [][]asm.Label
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
	Lines   []obj.LineRow
	Frame   []obj.FrameRule
	Scopes  []debuginfo.Scope // each Callee is an ssa.Symbol
	Stack   obj.StackUse      // without its function and its groups
	Listing []byte
}

// NewEmitter returns a worker's emitter.
func NewEmitter(plan *platform.Plan, module *ssa.Module, description *Description, listing bool) *Emitter {
	e := &Emitter{Plan: plan, Listing: listing, description: description, module: module, debug: plan.Profile().Debug}
	e.Names.Symbol = e.symbolName
	e.encoder = description.NewEncoder(e)
	return e
}

// Function emits f, whose frame is laid out.
func (e *Emitter) Function(f *mach.Func) (Output, error) {
	e.Func, e.err, e.pos, e.text = f, nil, 0, nil
	e.tables, e.lines, e.steps = e.tables[:0], e.lines[:0], e.steps[:0]
	e.Buffer.Reset()
	e.waiting = e.waiting[:0]
	e.startDebug()
	e.markPosition(f.Source.Pos)
	e.encoder.Enter()
	if e.frameless = f.Blocks[0].Frameless; e.frameless {
		e.takeBackPrologue()
	}
	e.noteAbandoned()
	e.placeBlocks()
	for i, id := range e.placed {
		next := asm.Label(0)
		if i+1 < len(e.placed) {
			next = e.labels[e.placed[i+1]]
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

// Symbol returns the number under which to relocate against a symbol.
func Symbol(ref mach.Ref) obj.SymbolIndex { return obj.SymbolIndex(ref) }

// Destination returns where the instruction being encoded jumps.
func (e *Emitter) Destination() asm.Label { return e.destination }

// TableLabels returns the destinations of the jump table Func.Tables[table], which the instruction
// being encoded uses.
func (e *Emitter) TableLabels(table int64) []asm.Label {
	labels := make([]asm.Label, len(e.Func.Tables[table]))
	for i, successor := range e.Func.Tables[table] {
		labels[i] = e.labels[e.Func.Blocks[e.block].Succs[successor].To]
	}
	return labels
}

// AddressTable returns a read-only symbol that holds the address of each label as a word.
func (e *Emitter) AddressTable(labels []asm.Label) mach.Ref {
	e.tables = append(e.tables, labels)
	return mach.NewRef(mach.RefTable, int32(len(e.tables)-1))
}

// Bind puts a label here, and in the listing.
func (e *Emitter) Bind(label asm.Label) {
	e.Buffer.Bind(label)
	if e.Listing {
		e.text = append(e.Names.AppendLabel(e.text, label), ":\n"...)
	}
}

// List adds a line to the listing.
func (e *Emitter) List(line string) {
	e.text = append(append(append(e.text, '\t'), line...), '\n')
}

func (e *Emitter) emitBlock(id mach.BlockID, next asm.Label) {
	e.block = id
	e.alignLoop(id)
	e.Bind(e.labels[id])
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
	succs := e.Func.Blocks[e.block].Succs
	if taken == next || other != next && succs[1].Frequency > succs[0].Frequency {
		instr.Condition, taken, other = instr.Condition.Negated(), other, taken
	}
	e.destination = taken
	e.encoder.Encode(instr)
	e.jump(other, next)
}

func (e *Emitter) returnWithoutFrame(instr *mach.Instr) {
	frame, bare := e.Func.Frame, mach.Frame{}
	bare.SaveBytes = e.Func.Target.PlanSaves(&bare)
	e.Func.Frame = bare
	e.encoder.Encode(instr)
	e.Func.Frame = frame
}

func (e *Emitter) stubLabel(exit mach.Exit, frameless bool) asm.Label {
	label := &e.stubs[0][exit-1]
	if frameless {
		label = &e.stubs[1][exit-1]
	}
	if *label == 0 {
		if *label = e.Buffer.NewLabel(); !frameless {
			e.awaitGap(exit)
		}
	}
	return *label
}

func (e *Emitter) emitStubs() {
	for kind, labels := range e.stubs {
		for i, label := range labels {
			if label != 0 && !e.Buffer.Bound(label) {
				e.Bind(label)
				e.describeFrame(kind == 1)
				e.emitTrackedStub(mach.Exit(i + 1))
			}
		}
	}
	e.resumeTracking(nil, 0)
}

func (e *Emitter) emitStub(exit mach.Exit) {
	f := e.Func
	stub := &f.Stubs[exit-1]
	e.markPosition(stub.Pos)
	if !e.Plan.HasPanicCodes() {
		argument := f.Target.Conventions[ssa.Internal].Arguments[mach.Integer][0]
		load := f.NewInstr(mach.Instr{Op: mach.OpConstant, Size: 4, Imm: int64(stub.Argument)}, mach.DefFixed(0, argument))
		e.encoder.Encode(&load)
	}
	e.encoder.Encode(&mach.Instr{Op: mach.OpCall, Ref: stub.Thunk})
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
	output := Output{Code: code, Stack: e.stackUse()}
	for index, labels := range e.tables {
		offsets := make([]int, len(labels))
		if e.Listing {
			e.text = fmt.Appendf(e.text, "%s:\n", e.symbolName(Symbol(mach.NewRef(mach.RefTable, int32(index)))))
		}
		for i, label := range labels {
			offsets[i] = e.Buffer.Offset(label)
			if e.Listing {
				e.List(string(e.Names.AppendLabel([]byte(".address "), label)))
			}
		}
		output.Tables = append(output.Tables, offsets)
	}
	output.Lines, output.Frame = e.resolveMarks()
	if size := uint32(len(code.Bytes)); e.debug {
		output.Scopes = e.describeScopes(size)
		endLocations(output.Scopes, size)
	}
	output.Listing = e.text
	return output, nil
}

func (e *Emitter) symbolName(symbol obj.SymbolIndex) string {
	switch ref := mach.Ref(symbol); ref.Kind() {
	case mach.RefSymbol:
		return e.module.Symbols[ref.Index()].Name
	case mach.RefExternal:
		return e.Func.Externals[ref.Index()].SymbolName()
	default:
		return fmt.Sprintf(".Ltable%d", ref.Index())
	}
}
