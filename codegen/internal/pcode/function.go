package pcode

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/portable"
	machine "github.com/secc-lang/secc/internal/pcode"
	"github.com/secc-lang/secc/ssa"
)

// line is an instruction or a label.
type line struct {
	opcode, operands string
	isNumeric        bool
	pos              ssa.Pos
}

// place is a local or a slot, as an expression names it.
type place struct {
	op  ssa.Op
	aux int64
}

type body struct {
	*writer
	f        *portable.Function
	lines    []line
	closures map[place]bool // those that the rest of this block makes, after storing their captures
}

func (w *writer) writeFunction(f *portable.Function) {
	b := &body{writer: w, f: f, closures: map[place]bool{}}
	b.add(line{opcode: "SSTD_ENTER", operands: fmt.Sprint(len(f.Locals)), pos: f.Source.Pos})
	for label := range portable.Label(len(f.Blocks)) {
		block := &f.Blocks[label]
		b.findClosures(block)
		if block.IsTarget {
			b.add(line{opcode: "LABEL", operands: fmt.Sprint(label)})
		}
		for _, statement := range block.Statements {
			b.statement(statement)
		}
		b.exit(label)
	}
	fmt.Fprintf(w, "\nFUNCTION %s %d %d\n", w.name(f.Symbol), len(f.Signature.Params), len(f.Signature.Results))
	for _, slot := range f.Source.Slots {
		fmt.Fprintf(w, "  SLOT %d\n", slot.Size)
	}
	b.writeLines()
	w.WriteString("END\n")
}

func (b *body) findClosures(block *portable.Block) {
	clear(b.closures)
	for _, statement := range block.Statements {
		if e := statement.Value; e.Op == ssa.OpMakeClosure {
			b.closures[place{e.Args[0].Op, e.Args[0].Aux}] = true
		}
	}
}

func (b *body) writeLines() {
	var last string
	for _, l := range b.lines {
		if at := b.location(b.f, l.pos); at != "" && at != last {
			last = at
			fmt.Fprintf(b, "  LOC %s\n", at)
		}
		indent := "    "
		switch {
		case l.opcode == "LABEL":
			indent = "  "
		case l.isNumeric:
			indent, b.engines[machine.NumericEngine] = indent+machine.NumericTag+" ", true
		}
		b.WriteString(strings.TrimRight(indent+l.opcode+" "+l.operands, " ") + "\n")
	}
}

func (b *body) add(next line) {
	if count := len(b.lines); b.IsTidy && count > 0 {
		if merged, ok := merge(b.lines[count-1], next); ok {
			b.lines = append(b.lines[:count-1], merged...)
			return
		}
	}
	b.lines = append(b.lines, next)
}

// merge has the peephole rules. Each replaces two neighbouring instructions, between which no label stands.
func merge(first, second line) ([]line, bool) {
	switch opcodes := first.opcode + " " + second.opcode; {
	case opcodes == "STORE_LOCAL LOAD_LOCAL" && first.operands == second.operands:
		first.opcode = "KEEP_LOCAL"
		return []line{first}, true
	case opcodes == "PUSH ADD":
		second.opcode, second.operands = "ADD_CONSTANT", second.operands+" "+first.operands
	case opcodes == "NOT JUMP_IF":
		second.opcode = "JUMP_UNLESS"
	case opcodes == "NOT JUMP_UNLESS":
		second.opcode = "JUMP_IF"
	case opcodes == "HEAP_LOAD ZERO_EXTEND" && strings.HasPrefix(first.operands, second.operands+" "):
		return []line{first}, true
	default:
		return nil, false
	}
	return []line{second}, true
}

func (b *body) emit(e *portable.Expression, opcode, operands string) {
	b.add(line{opcode: opcode, operands: operands, pos: e.Pos})
}

func typeName(t ssa.Type) string { return strings.ToUpper(t.String()) }

func (b *body) statement(s portable.Statement) {
	b.expression(s.Value)
	for i := len(s.Results) - 1; i >= 0; i-- {
		if local := s.Results[i]; local == portable.Discarded {
			b.add(line{opcode: "DROP"})
		} else {
			b.add(line{opcode: "STORE_LOCAL", operands: fmt.Sprint(local)})
		}
	}
}

func (b *body) arguments(e *portable.Expression) {
	for _, arg := range e.Args {
		b.expression(arg)
	}
}

// plainOpcodes take at most the number in Aux.
var plainOpcodes = map[ssa.Op]struct {
	name     string
	takesAux bool
}{
	portable.OpLocal: {"LOAD_LOCAL", true}, ssa.OpConst: {"PUSH", true}, ssa.OpUndefined: {"PUSH", true}, ssa.OpSlotAddress: {"PUSH_SLOT", true},
	ssa.OpStackAlloc: {"STACK_ALLOC", true}, ssa.OpSelect: {"SELECT", false},
	ssa.OpCopyBytes: {"HEAP_MOVE", false}, ssa.OpMoveBytes: {"HEAP_MOVE", false}, ssa.OpFillBytes: {"HEAP_FILL", false},
}

func (b *body) expression(e *portable.Expression) {
	b.arguments(e)
	switch plain, isPlain := plainOpcodes[e.Op]; {
	case plain.takesAux:
		b.emit(e, plain.name, fmt.Sprint(e.Aux))
	case isPlain:
		b.emit(e, plain.name, "")
	case e.Op == ssa.OpTruncate, e.Op == ssa.OpBitcast: // the bits above a value may hold anything
	case e.Op == ssa.OpSymbolAddress:
		b.emit(e, "PUSH_SYMBOL", b.name(ssa.Symbol(e.Aux)))
	case e.Op == ssa.OpLoad:
		b.emit(e, "HEAP_LOAD", fmt.Sprintf("%s %d", typeName(e.Type), e.Aux))
	case e.Op == ssa.OpStore:
		opcode := "HEAP_STORE"
		if b.closures[place{e.Args[0].Op, e.Args[0].Aux}] && len(e.Args[0].Args) == 0 && e.Aux > 0 {
			opcode = "CAPTURE"
		}
		b.emit(e, opcode, fmt.Sprintf("%s %d", typeName(e.Args[1].Type), e.Aux))
	case e.Op == ssa.OpMakeClosure:
		b.closures[place{e.Args[0].Op, e.Args[0].Aux}], b.engines[machine.ClosureEngine] = false, true
		b.emit(e, "MAKE_CLOSURE", b.name(ssa.Symbol(e.Aux)))
	case e.Op == ssa.OpCheck:
		b.emit(e, "CHECK", b.panicSite(e))
	case e.Op.IsCall():
		b.call(e)
	default:
		b.numeric(e)
	}
}

func (b *body) numeric(e *portable.Expression) {
	opcode, operands := strings.ToUpper(e.Op.String()), typeName(e.Args[0].Type)
	switch {
	case e.Op == ssa.OpPtrAdd:
		opcode = "ADD"
	case e.Op == ssa.OpIntToFloatS:
		operands += " " + typeName(e.Type)
	case e.Op.HasReason():
		operands += " " + b.panicSite(e)
	}
	b.add(line{opcode: opcode, operands: operands, isNumeric: true, pos: e.Pos})
}

func (b *body) panicSite(e *portable.Expression) string {
	call := b.Panic(b.f, e)
	return fmt.Sprintf("%d %s %d %d", call.Reason, b.name(call.File), call.Line, call.Column)
}

func (b *body) call(e *portable.Expression) {
	signature := b.Signature(b.f, e)
	switch counts := fmt.Sprint(len(signature.Params), len(signature.Results)); e.Op {
	case ssa.OpCallIndirect:
		b.emit(e, "CALL_INDIRECT", counts)
	case ssa.OpCallClosure:
		b.engines[machine.ClosureEngine] = true
		b.emit(e, "APPLY", counts)
	default:
		switch symbol := b.Module.Symbols[e.Aux].Name; {
		case b.Function(ssa.Symbol(e.Aux)) != nil:
			b.emit(e, "CALL", b.name(ssa.Symbol(e.Aux)))
		case heapOpcodes[symbol] != "":
			b.engines[machine.HeapEngine] = true
			b.emit(e, heapOpcodes[symbol], "")
		default:
			b.emit(e, "HOST_CALL", hostCallOf(symbol))
		}
	}
}

func (b *body) exit(label portable.Label) {
	e, to := b.f.Blocks[label].Exit, b.f.Blocks[label].Successors
	if e.Op == ssa.OpPanic {
		b.panic(e)
		return
	}
	b.arguments(e)
	switch e.Op {
	case ssa.OpJump, ssa.OpBranch:
		b.jump(e, b.f.Route(label))
	case ssa.OpSwitch:
		operands := fmt.Appendf(nil, "%s %d", typeName(e.Args[0].Type), to[0])
		for _, arm := range b.f.Source.Switches[e.Aux] {
			operands = fmt.Appendf(operands, "  %d %d", arm.Value, to[arm.Successor])
		}
		b.emit(e, "SWITCH", string(operands))
	case ssa.OpReturn:
		b.emit(e, "SSTD_LEAVE", "")
	default:
		b.emit(e, "UNREACHABLE", "")
	}
}

func (b *body) jump(e *portable.Expression, route portable.Route) {
	switch {
	case e.Op == ssa.OpJump:
	case route.Taken == route.Otherwise:
		b.emit(e, "DROP", "")
	case route.When:
		b.emit(e, "JUMP_IF", fmt.Sprint(route.Taken))
	default:
		b.emit(e, "JUMP_UNLESS", fmt.Sprint(route.Taken))
	}
	if route.Otherwise != portable.NoLabel {
		b.emit(e, "JUMP", fmt.Sprint(route.Otherwise))
	}
}

func (b *body) panic(e *portable.Expression) {
	b.expression(b.PanicCall(b.f, e))
	b.emit(e, "UNREACHABLE", "")
}
