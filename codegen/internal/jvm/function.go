package jvm

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/jvm/classfile"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/portable"
	"github.com/secc-lang/secc/ssa"
)

// unreachable throws an exception, which the machine reports as an invalid access.
const unreachable = "aconst_null athrow"

// mostParameterWords leaves room for the address that a dispatcher takes.
const mostParameterWords = 253

var (
	stackField    = classfile.Member{Class: machineClass, Name: "stack", Descriptor: "J"}
	reserveMethod = classfile.Member{Class: machineClass, Name: "reserve", Descriptor: "(JJ)J"}
)

// failure is the cold code of a check.
type failure struct {
	label classfile.Label
	check *portable.Expression
}

type body struct {
	*writer
	*classfile.Method
	f        *portable.Function
	locals   []int   // by portable.Local
	slots    []int64 // their offsets in the frame
	frame    int     // the local with the frame's address, which the caller's stack pointer follows; 0 if there is none
	labels   classfile.Label
	failures []failure
	line     int32
	stored   portable.Local // the one whose store is put off, as the next instruction may load it
	err      error
}

func (w *writer) writeFunction(f *portable.Function) error {
	member := w.methods[f.Symbol]
	b := &body{
		writer: w, Method: w.homes[f.Symbol].NewMethod(member.Name, member.Descriptor), f: f,
		labels: classfile.Label(len(f.Blocks)), stored: portable.Discarded,
	}
	for _, local := range f.Locals {
		b.locals, b.MaxLocals = append(b.locals, b.MaxLocals), b.MaxLocals+kinds[local.Type].words
	}
	b.at(f.Source.Pos)
	b.enter()
	for label := range portable.Label(len(f.Blocks)) {
		b.Mark(classfile.Label(label))
		for _, statement := range f.Blocks[label].Statements {
			b.statement(statement)
		}
		b.exit(label)
	}
	for _, failure := range b.failures {
		b.Mark(failure.label)
		b.panic(failure.check)
	}
	if b.err != nil {
		return b.err
	}
	if classfile.ParameterWords(member.Descriptor) > mostParameterWords {
		return w.Refuse(f, f.Source.Pos, "has more parameters than a method of the JVM can take")
	}
	if b.Finish() != nil {
		return w.Refuse(f, f.Source.Pos, "is larger than the 64 KB of a method of the JVM; split it, or build with `--backend-optimizations all`")
	}
	return nil
}

func (b *body) newLabel() classfile.Label {
	b.labels++
	return b.labels - 1
}

// at gives inlined code from another file the line of its call.
func (b *body) at(pos ssa.Pos) {
	positions := b.f.Source.Positions
	position, file := positions[pos], b.homes[b.f.Symbol].SourceFile
	for position.InlinedAt != 0 && b.Module.FileName(position.File) != file {
		position = positions[position.InlinedAt]
	}
	if position.Line != 0 && position.Line != b.line {
		b.line = position.Line
		b.Line(int(position.Line))
	}
}

// enter takes the frame from the stack in the linear memory, and works out how deep the JVM's own gets.
func (b *body) enter() {
	const spare = 12 // words, for the arguments of a panic and the parts of one spelling
	size, alignment, needsFrame := int64(0), int64(8), false
	for _, slot := range b.f.Source.Slots {
		size = mach.AlignUp(size, max(slot.Alignment, 1))
		b.slots, size, alignment = append(b.slots, size), size+slot.Size, max(alignment, slot.Alignment)
	}
	depths := map[*portable.Expression]int{}
	b.f.Walk(func(e *portable.Expression) {
		needsFrame = needsFrame || e.Op == ssa.OpSlotAddress || e.Op == ssa.OpStackAlloc
		for i, arg := range e.Args {
			depths[e] = max(depths[e], 2*i+max(depths[arg], 2))
		}
		b.MaxStack = max(b.MaxStack, depths[e]+spare)
	})
	if !needsFrame {
		return
	}
	b.frame, b.MaxLocals = b.MaxLocals+1, b.MaxLocals+5
	b.Use("getstatic", stackField)
	b.Local("lstore", b.frame+2)
	b.reserve(size, alignment)
	b.Local("lstore", b.frame)
}

func (b *body) reserve(size, alignment int64) {
	b.Long(size)
	b.Long(alignment)
	b.Use("invokestatic", reserveMethod)
}

func (b *body) local(verb string, local portable.Local) {
	b.Local(kinds[b.f.Locals[local].Type].prefix+verb, b.locals[local])
}

// flushStore must come before any instruction but the load that can use the stored value.
func (b *body) flushStore() {
	if b.stored != portable.Discarded {
		b.local("store", b.stored)
		b.stored = portable.Discarded
	}
}

// load has a peephole rule: a value that has just been stored is duplicated.
func (b *body) load(local portable.Local) {
	isAtHand := b.IsTidy && b.stored == local
	if isAtHand {
		b.Do([...]string{1: "dup", 2: "dup2"}[kinds[b.f.Locals[local].Type].words])
	}
	b.flushStore()
	if !isAtHand {
		b.local("load", local)
	}
}

func (b *body) statement(s portable.Statement) {
	b.expression(s.Value)
	types := []ssa.Type{s.Value.Type}
	if s.Value.Type == ssa.Tuple {
		types = b.Signature(b.f, s.Value).Results
	}
	for i, local := range slices.Backward(s.Results) {
		switch {
		case i > 0 && local != portable.Discarded:
			b.Use("getstatic", b.resultField(i, types[i]))
			b.local("store", local)
		case i > 0:
		case local == portable.Discarded:
			b.Do([...]string{1: "pop", 2: "pop2"}[kinds[types[0]].words])
		default:
			b.stored = local
		}
	}
}

func (b *body) panic(e *portable.Expression) {
	b.expression(b.PanicCall(b.f, e))
	b.Do(unreachable)
}

func (b *body) fail(check *portable.Expression) classfile.Label {
	b.failures = append(b.failures, failure{b.newLabel(), check})
	return b.labels - 1
}

func (b *body) exit(label portable.Label) {
	e, to := b.f.Blocks[label].Exit, b.f.Blocks[label].Successors
	switch e.Op {
	case ssa.OpJump, ssa.OpBranch:
		b.jump(e, label)
	case ssa.OpSwitch:
		b.dispatch(e, to)
	case ssa.OpReturn:
		b.leave(e)
	case ssa.OpPanic:
		b.panic(e)
	default:
		b.flushStore()
		b.Do(unreachable)
	}
}

func (b *body) jump(e *portable.Expression, from portable.Label) {
	route := b.f.Route(from)
	if e.Op == ssa.OpBranch {
		if route.Taken == portable.NoLabel { // the condition may still have an effect
			route.Taken = from + 1
		}
		b.jumpIf(e.Args[0], route.When, classfile.Label(route.Taken))
	}
	b.flushStore()
	if route.Otherwise != portable.NoLabel {
		b.Jump("goto", classfile.Label(route.Otherwise))
	}
}

func (b *body) leave(e *portable.Expression) {
	b.arguments(e)
	for i := len(e.Args) - 1; i > 0; i-- {
		b.Use("putstatic", b.resultField(i, e.Args[i].Type))
	}
	if b.frame != 0 {
		b.Local("lload", b.frame+2)
		b.Use("putstatic", stackField)
	}
	b.Do(returned(b.f.Signature).prefix + "return")
}

// dispatch compares a long with the cases that are no int, and switches on the rest.
func (b *body) dispatch(e *portable.Expression, to []portable.Label) {
	b.arguments(e)
	cases := map[int32]classfile.Label{}
	for _, arm := range b.f.Source.Switches[e.Aux] {
		target := classfile.Label(to[arm.Successor])
		if arm.Value == int64(int32(arm.Value)) {
			cases[int32(arm.Value)] = target
			continue
		}
		other := b.newLabel()
		b.Do("dup2")
		b.Long(arm.Value)
		b.Do("lcmp")
		b.Jump("ifne", other)
		b.Do("pop2")
		b.Jump("goto", target)
		b.Mark(other)
	}
	if e.Args[0].Type == ssa.I64 {
		unused := int32(math.MinInt32)
		for _, isCase := cases[unused]; isCase; _, isCase = cases[unused] {
			unused++
		}
		b.Int(unused)
		b.Use("invokestatic", classfile.Member{Class: machineClass, Name: "narrow", Descriptor: "(JI)I"})
	}
	b.Switch(cases, classfile.Label(to[0]))
}
