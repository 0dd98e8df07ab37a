package lower

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// function builds one ssa.Func: the body of a Sec function, or one that lowering makes up.
type function struct {
	*unit
	*ssa.Builder

	body   *mir.Body
	locals []local
	blocks []ssa.Block // by mir.BlockID
	mask   ssa.Value   // what to restore, if the whole body runs with interrupts masked

	layout      []ssa.Block
	records     []int32       // the debug record of each variable, or -1
	spans       []source.Span // by ssa.Pos, for evaluation
	lastStart   source.Pos
	paramsTaken int

	idleScratch, busyScratch []scratch
}

func (u *unit) newFunction(symbol ssa.Symbol) *function {
	return &function{unit: u, Builder: ssa.NewBuilder(u.module, symbol), layout: []ssa.Block{0}}
}

func (f *function) finish() {
	code := f.Finish()
	code.Layout = slices.DeleteFunc(f.layout, func(block ssa.Block) bool { return len(code.Blocks[block].Instrs) == 0 })
	if f.evaluating {
		f.unit.spans[code.Symbol] = f.spans
	}
}

func (f *function) lowerBody(body *mir.Body) {
	f.body = body
	f.moveTo(body.Func.Span)
	f.Func.Pos = f.Pos()
	switch {
	case body.Func.Transparent:
		f.Func.Inlining = ssa.InlineTransparent
	case body.Func.NoInline:
		f.Func.Inlining = ssa.InlineNever
	}
	order := mir.ReversePostorder(body.Blocks)
	f.surveyLocals(order)
	f.chooseHomes()
	f.declareVariables()
	f.blocks = make([]ssa.Block, len(body.Blocks))
	for _, id := range order[1:] {
		f.blocks[id] = f.NewBlock()
	}
	f.markColdBlocks(order)
	f.receiveParameters()
	if result := f.locals[mir.Result].address; result != 0 && f.optimized {
		f.locals[f.returnedLocal(order)].address = result
	}
	f.overlayLocals(order)
	if f.changesHeap(body.Func) {
		f.mask = f.maskHandlers()
	}
	for _, id := range order {
		if id != 0 {
			f.startBlock(f.blocks[id])
		}
		f.lowerBlock(&body.Blocks[id])
	}
	f.locateVariables()
}

// markColdBlocks marks the blocks that only lead to a panic, and those that a failed guard goes to.
func (f *function) markColdBlocks(order []mir.BlockID) {
	doomed := make([]bool, len(f.body.Blocks))
	for _, id := range slices.Backward(order) {
		switch t := f.body.Blocks[id].Terminator.(type) {
		case *mir.Panic:
			doomed[id] = true
		case *mir.Jump:
			doomed[id] = doomed[t.Target]
		case *mir.Branch:
			doomed[id] = doomed[t.Then] && doomed[t.Else]
		case *mir.Guard:
			doomed[id] = doomed[t.Pass] && doomed[t.Fail]
			f.MarkCold(f.blocks[t.Fail])
		}
		if doomed[id] && id != 0 {
			f.MarkCold(f.blocks[id])
		}
	}
}

func (f *function) receiveParameters() {
	for i := range f.body.Func.Params {
		id := mir.LocalID(i + 1)
		if f.body.Locals[id].Unaliased && !f.evaluating {
			f.promiseNoAlias(f.body.Locals[id].Type)
		}
		if value := f.receive(f.body.Locals[id].Type); value.base != 0 {
			f.locals[id].address = value.base
			f.keepAddress(&f.locals[id])
		} else {
			f.store(f.local(id), value)
		}
	}
	if f.forms.of(f.body.Func.Result).inMemory {
		f.locals[mir.Result].address = f.nextParameter()
	}
}

// promiseNoAlias passes on to the optimiser what the borrow check knows of the next parameter.
func (f *function) promiseNoAlias(reference *types.Type) {
	param := &f.module.Symbols[f.Func.Symbol].Signature.Params[f.paramsTaken]
	param.Access = ssa.Frozen
	if reference.Mutable {
		param.Access = ssa.Exclusive
	}
}

// countIteration leaves the site null, for the instrumentation to fill in.
func (f *function) countIteration(span source.Span) {
	if f.plan.Profile().Instrument == platform.CountCalls && !f.evaluating && !f.body.Func.Library {
		f.moveTo(span)
		f.Call(f.symbol(functionEntity(f.program.Helper(string(ssa.HelperCount)))), f.Zero(ssa.Ptr))
	}
}

func (f *function) lowerBlock(block *mir.Block) {
	for i := 0; i < len(block.Statements); i++ {
		switch s := block.Statements[i].(type) {
		case *mir.Assign:
			f.moveTo(s.Span)
			f.assignment(s)
		case *mir.Require:
			if s.Check.Failure.IsStatic {
				continue
			}
			var next mir.Statement
			if i+1 < len(block.Statements) {
				next = block.Statements[i+1]
			}
			if f.require(&s.Check, next) {
				i++
			}
		case *mir.Drop:
			f.moveTo(s.Span)
			f.drop(f.place(s.Place))
		case *mir.Asm:
			f.moveTo(s.Span)
			f.assembly(s)
		case *mir.Iterate:
			f.countIteration(s.Span)
		case *mir.Assume, *mir.Live, *mir.Dead:
		default:
			f.unsupported("a statement of the kind %T", s)
		}
		f.releaseTemporaries()
	}
	f.terminator(block.Terminator)
}

func (f *function) terminator(terminator mir.Terminator) {
	switch t := terminator.(type) {
	case *mir.Jump:
		f.Jump(f.blocks[t.Target])
	case *mir.Branch:
		f.moveTo(t.Condition.Span)
		f.Branch(f.scalar(&t.Condition), f.blocks[t.Then], f.blocks[t.Else])
	case *mir.Switch:
		f.moveTo(t.Subject.Span)
		cases := make([]switchCase, len(t.Cases))
		for i, c := range t.Cases {
			cases[i] = switchCase{c.Value, f.blocks[c.Target]}
		}
		f.dispatch(f.integer(&t.Subject), cases, f.blocks[t.Default])
	case *mir.Guard:
		f.moveTo(t.Check.Span)
		f.branchOnCheck(&t.Check, f.blocks[t.Pass], f.blocks[t.Fail])
	case *mir.Return:
		f.moveTo(t.Span)
		f.unmaskHandlers(f.mask)
		f.returnResult()
	case *mir.Panic:
		f.moveTo(t.Span)
		f.panic(t.Failure)
	default:
		f.Unreachable()
	}
}

func (f *function) returnResult() {
	switch result := f.body.Func.Result; {
	case result.Kind == types.Never && !f.body.Func.Unwinds:
		f.Unreachable()
	case f.forms.of(result).inMemory:
		f.Return()
	default:
		f.Return(f.pass(nil, f.local(mir.Result))...)
	}
}

type switchCase struct {
	value  *big.Int
	target ssa.Block
}

// dispatch ends the block by going to the case that has the integer's value.
func (f *function) dispatch(subject ssa.Value, cases []switchCase, otherwise ssa.Block) {
	t := f.Type(subject)
	arms := make([]ssa.Arm, 0, len(cases))
	for _, c := range cases {
		switch {
		case t > ssa.I64 || len(cases) == 1:
			next := otherwise
			if len(cases) > 1 {
				next = f.NewBlock()
			}
			f.Branch(f.Binary(ssa.OpEq, subject, f.BigInt(t, c.value)), c.target, next)
			if next == otherwise {
				return
			}
			f.startBlock(next)
		case c.value.IsInt64():
			arms = append(arms, ssa.Arm{Value: c.value.Int64(), Target: c.target})
		default:
			arms = append(arms, ssa.Arm{Value: int64(c.value.Uint64()), Target: c.target})
		}
	}
	f.Switch(subject, otherwise, arms)
}

func (f *function) startBlock(block ssa.Block) {
	f.SetBlock(block)
	f.layout = append(f.layout, block)
}

// when runs the code of then if a condition holds.
func (f *function) when(condition ssa.Value, then func()) {
	taken, done := f.NewBlock(), f.NewBlock()
	if f.Func.Blocks[f.Block()].Cold {
		f.MarkCold(taken)
		f.MarkCold(done)
	}
	f.Branch(condition, taken, done)
	f.startBlock(taken)
	then()
	f.Jump(done)
	f.startBlock(done)
}

func (f *function) isNotNull(address ssa.Value) ssa.Value {
	return f.Binary(ssa.OpNe, address, f.Zero(ssa.Ptr))
}

func (f *function) emit(op ssa.Op, t ssa.Type, args ...ssa.Value) ssa.Value {
	return f.Emit(ssa.Instr{Op: op, Type: t}, args...)
}

func (f *function) emitAux(op ssa.Op, t ssa.Type, aux int64, args ...ssa.Value) ssa.Value {
	return f.Emit(ssa.Instr{Op: op, Type: t, Aux: aux}, args...)
}

func (f *function) addressOf(e entity) ssa.Value { return f.SymbolAddress(f.symbol(e)) }

func (f *function) callEntity(e entity, args ...ssa.Value) []ssa.Value {
	return f.Call(f.symbol(e), args...)
}

func (f *function) newVariable(t ssa.Type, record int32) ssa.Var {
	f.records = append(f.records, record)
	return f.Declare(t)
}

func (f *function) setVariable(variable ssa.Var, value ssa.Value) {
	f.Set(variable, value)
	if record := f.records[variable]; record >= 0 {
		f.DebugValue(record, value)
	}
}

// moveTo gives the following instructions the position of a span's start.
func (f *function) moveTo(span source.Span) {
	if !span.IsValid() || span.Start == f.lastStart {
		return
	}
	f.lastStart = span.Start
	position := f.files.Position(span.Start)
	if f.body != nil && f.plan.PanicsNameFunctions() {
		position.File = ssa.FileAndFunction(position.File, f.body.Func.Name)
	}
	pos := f.At(f.fileIndex(position.File), int32(position.Line), int32(position.Column))
	for f.evaluating && len(f.spans) <= int(pos) {
		f.spans = append(f.spans, span)
	}
}

// position returns the position of a span's start, and leaves that of new instructions alone.
func (f *function) position(span source.Span) ssa.Pos {
	current, start := f.Pos(), f.lastStart
	f.moveTo(span)
	pos := f.Pos()
	f.SetPos(current)
	f.lastStart = start
	return pos
}

func (f *function) requireScalars(t *types.Type, what string) {
	if f.forms.of(t).inMemory {
		f.unsupported("%s of the type %s", what, t)
	}
}

// unsupported makes lowering fail. The checker lets no such program through.
func (f *function) unsupported(format string, args ...any) {
	f.fail(fmt.Errorf("cannot lower %s, in %s", fmt.Sprintf(format, args...), f.module.Symbols[f.Func.Symbol].Name))
}
