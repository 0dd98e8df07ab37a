package c99

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/portable"
	"github.com/secc-lang/secc/ssa"
)

// body writes one function.
type body struct {
	*writer
	f             *portable.Function
	locals, slots []string
	own           map[string]bool
}

func (w *writer) writeFunction(f *portable.Function) {
	b := &body{writer: w, f: f, slots: make([]string, len(f.Source.Slots)), own: map[string]bool{}}
	for i, local := range f.Locals {
		b.locals = append(b.locals, b.newName(cmp.Or(local.Name, fmt.Sprint(i))))
	}
	b.checkSignature(f.Signature, f.Source.Pos)
	before, _ := w.linkage(f.Symbol)
	w.endLine("")
	b.at(f.Source.Pos, "%s%s %s(%s) {", before, w.resultType(f.Signature), w.name(f.Symbol), parameters(f.Signature, b.locals))
	b.declareLocals()
	for label := range portable.Label(len(f.Blocks)) {
		block := &f.Blocks[label]
		if block.IsTarget {
			w.endLine(fmt.Sprintf("b%d:;", label))
		}
		for _, statement := range block.Statements {
			b.at(statement.Value.Pos, "    %s", b.statement(statement))
		}
		if exit := b.exit(label); exit != "" {
			b.at(block.Exit.Pos, "    %s", exit)
		}
	}
	w.endLine("}")
}

func (b *body) newName(wanted string) string {
	name := identifier(wanted, len(b.own), func(name string) bool { return b.taken[name] || b.own[name] })
	b.own[name] = true
	return name
}

// checkSignature refuses a part of a C convention that no C prototype can ask for.
func (b *body) checkSignature(signature *ssa.Signature, at ssa.Pos) {
	if slices.ContainsFunc(signature.Params, func(param ssa.Param) bool { return param.Extra && param.Type == ssa.Ptr }) {
		b.refuse(at, "exchanges a large struct with C as a result")
	}
}

func (b *body) refuse(at ssa.Pos, deed string) {
	if b.err == nil {
		b.err = b.Refuse(b.f, at, "%s, which the back end `c` cannot do on %s; pass a pointer", deed, b.Plan.Name())
	}
}

func (w *writer) endLine(text string) {
	w.printf("%s\n", text)
	if w.line != 0 {
		w.line++
	}
}

// at writes a line, and tells the compiler where it comes from.
func (b *body) at(pos ssa.Pos, format string, args ...any) {
	switch position := b.f.Source.Positions[pos]; {
	case position.Line == 0:
	case b.line == 0 || position.File != b.file:
		b.printf("#line %d %s\n", position.Line, quote(b.Module.FileName(position.File)))
		b.file, b.line = position.File, position.Line
	case position.Line != b.line:
		b.printf("#line %d\n", position.Line)
		b.line = position.Line
	}
	b.endLine(fmt.Sprintf(format, args...))
}

func (b *body) declareLocals() {
	f, params := b.f, len(b.f.Signature.Params)
	isRead, slotNames := make([]bool, len(f.Locals)), make([]string, len(f.Source.Slots)+1)
	for _, record := range f.Source.Variables {
		slotNames[record.Slot] = record.Name
	}
	f.Walk(func(e *portable.Expression) {
		switch {
		case e.Op == portable.OpLocal:
			isRead[e.Aux] = true
		case e.Op == ssa.OpSlotAddress && b.slots[e.Aux] == "":
			slot, name := f.Source.Slots[e.Aux], cmp.Or(slotNames[e.Aux+1], fmt.Sprintf("slot%d", e.Aux))
			b.slots[e.Aux] = b.newName(name)
			b.endLine(fmt.Sprintf("    u8 %s[%d] SEC_ALIGNED(%d);", b.slots[e.Aux], max(slot.Size, 1), max(slot.Alignment, 1)))
		}
	})
	var byType [ssa.Tuple][]string
	for i, local := range f.Locals[params:] {
		byType[local.Type] = append(byType[local.Type], b.locals[params+i])
	}
	for t, names := range byType {
		for line := range slices.Chunk(names, 12) {
			b.endLine(fmt.Sprintf("    %s %s;", typeNames[t], strings.Join(line, ", ")))
		}
	}
	for i, name := range b.locals {
		if !isRead[i] {
			b.endLine("    (void)" + name + ";")
		}
	}
}

func (b *body) statement(s portable.Statement) string {
	e := s.Value
	switch {
	case e.Op == ssa.OpCheck:
		return fmt.Sprintf("if (SEC_RARELY(!%s)) %s", b.operand(e.Args[0]), b.panic(e))
	case e.Op.HasReason():
		result := "&(" + typeNames[e.Type] + "){0}"
		if s.Results[0] != portable.Discarded {
			result = "&" + b.locals[s.Results[0]]
		}
		return fmt.Sprintf("if (SEC_RARELY(%s)) %s", strings.Replace(b.spell(e), "$result", result, 1), b.panic(e))
	case !slices.ContainsFunc(s.Results, func(local portable.Local) bool { return local != portable.Discarded }):
		if e.Op == ssa.OpLoad {
			return "(void)" + b.operand(e) + ";"
		}
		return b.spell(e) + ";"
	case len(s.Results) == 1:
		return b.locals[s.Results[0]] + " = " + b.value(e) + ";"
	}
	text := fmt.Sprintf("{ %s sec_all = %s;", b.resultType(b.Signature(b.f, e)), b.spell(e))
	for i, local := range s.Results {
		if local != portable.Discarded {
			text += fmt.Sprintf(" %s = sec_all.r%d;", b.locals[local], i)
		}
	}
	return text + " }"
}

func (b *body) panic(e *portable.Expression) string {
	return b.call(b.PanicCall(b.f, e)) + ";"
}

func (b *body) exit(label portable.Label) string {
	e := b.f.Blocks[label].Exit
	switch e.Op {
	case ssa.OpJump:
		return jump(b.f.Route(label).Otherwise)
	case ssa.OpBranch:
		return b.branch(label)
	case ssa.OpSwitch:
		return b.dispatch(e, b.f.Blocks[label].Successors)
	case ssa.OpPanic:
		return b.panic(e)
	case ssa.OpUnreachable:
		return "SEC_UNREACHABLE;"
	}
	switch len(e.Args) {
	case 0:
		return "return;"
	case 1:
		return "return " + b.value(e.Args[0]) + ";"
	}
	return fmt.Sprintf("return (%s){%s};", b.resultType(b.f.Signature), b.values(e.Args))
}

func jump(to portable.Label) string {
	if to == portable.NoLabel {
		return ""
	}
	return fmt.Sprintf("goto b%d;", to)
}

func (b *body) branch(label portable.Label) string {
	block, route := &b.f.Blocks[label], b.f.Route(label)
	condition, jumps := block.Exit.Args[0], jump(route.Taken)
	if route.Otherwise != portable.NoLabel {
		jumps += " else " + jump(route.Otherwise)
	}
	switch {
	case route.Taken == portable.NoLabel:
		return "(void)" + b.operand(condition) + ";"
	case !route.When:
		return fmt.Sprintf("if (!%s) %s", b.operand(condition), jumps)
	case b.f.Blocks[route.Taken].Cold && !block.Cold:
		return fmt.Sprintf("if (SEC_RARELY(%s)) %s", b.value(condition), jumps)
	}
	return fmt.Sprintf("if (%s) %s", b.value(condition), jumps)
}

func (b *body) dispatch(e *portable.Expression, to []portable.Label) string {
	var arms strings.Builder
	for _, arm := range b.f.Source.Switches[e.Aux] {
		fmt.Fprintf(&arms, " case %s: %s", b.integer(e.Args[0].Type, arm.Value), jump(to[arm.Successor]))
	}
	return fmt.Sprintf("switch (%s) {%s default: %s }", b.value(e.Args[0]), &arms, jump(to[0]))
}
