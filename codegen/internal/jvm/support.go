package jvm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/jvm/classfile"
	"github.com/secc-lang/secc/ssa"
)

// kind is how the JVM holds a type. The bits above an I8 or an I16 may hold anything.
type kind struct {
	prefix, descriptor string
	words              int
	class              string // that has its static methods
	accessor, stored   string // its name in ByteBuffer's methods, and the type that they take
}

var kinds = [ssa.Tuple]kind{
	ssa.Void: {descriptor: "V"},
	ssa.I1:   {prefix: "i", descriptor: "I", words: 1, class: "Integer", stored: "B"},
	ssa.I8:   {prefix: "i", descriptor: "I", words: 1, class: "Integer", stored: "B"},
	ssa.I16:  {prefix: "i", descriptor: "I", words: 1, class: "Integer", accessor: "Short", stored: "S"},
	ssa.I32:  {prefix: "i", descriptor: "I", words: 1, class: "Integer", accessor: "Int", stored: "I"},
	ssa.I64:  {prefix: "l", descriptor: "J", words: 2, class: "Long", accessor: "Long", stored: "J"},
	ssa.Ptr:  {prefix: "l", descriptor: "J", words: 2, class: "Long", accessor: "Long", stored: "J"},
	ssa.F32:  {prefix: "f", descriptor: "F", words: 1, class: "Float", accessor: "Float", stored: "F"},
	ssa.F64:  {prefix: "d", descriptor: "D", words: 2, class: "Double", accessor: "Double", stored: "D"},
}

// returned is the first result. The others go through static fields.
func returned(signature *ssa.Signature) kind {
	if len(signature.Results) == 0 {
		return kinds[ssa.Void]
	}
	return kinds[signature.Results[0]]
}

func descriptor(signature *ssa.Signature) string {
	text := "("
	for _, param := range signature.Params {
		text += kinds[param.Type].descriptor
	}
	return text + ")" + returned(signature).descriptor
}

func (w *writer) resultField(index int, t ssa.Type) classfile.Member {
	field := classfile.Member{Class: programClass, Name: fmt.Sprint("result", index, kinds[t].descriptor), Descriptor: kinds[t].descriptor}
	if !w.fields[field.Name] {
		w.fields[field.Name] = true
		w.program.AddField(field.Name, field.Descriptor)
	}
	return field
}

// The methods of the machine that each type has. The offset of an access comes last.
const (
	accessText = `
.static load$A(J,I)$T
    getstatic memory:ByteBuffer | lload 0 | iload 2 | invokestatic index(J,I)I | invokevirtual ByteBuffer.get$A(I)$S | $preturn
.static store$A(J,$T,I)V
    getstatic memory:ByteBuffer | lload 0 | iload $W | invokestatic index(J,I)I | $pload 2 | invokevirtual ByteBuffer.put$A(I,$S)ByteBuffer | return
`
	selectText = `
.static select(I,$T,$T)$T
    iload 0 | ifeq other | $pload 1 | $preturn
    other: | $pload $V | $preturn
`
)

func (w *writer) writeSupport() error {
	text := machineText
	for _, t := range []ssa.Type{ssa.I8, ssa.I16, ssa.I32, ssa.I64, ssa.F32, ssa.F64} {
		k, methods := kinds[t], accessText
		if t >= ssa.I32 {
			methods += selectText
		}
		text += strings.NewReplacer("$A", k.accessor, "$T", k.descriptor, "$S", k.stored, "$p", k.prefix,
			"$V", fmt.Sprint(1+k.words), "$W", fmt.Sprint(2+k.words)).Replace(methods)
	}
	machine, machineError := classfile.Assemble(machineClass, text)
	host, hostError := classfile.Assemble(hostClass, hostText)
	w.classes = append(w.classes, machine, host)
	return cmp.Or(machineError, hostError)
}

// forward passes a method's parameters on, from the local at first.
func forward(m *classfile.Method, first int, signature *ssa.Signature, callee classfile.Member) {
	for _, param := range signature.Params {
		m.Local(kinds[param.Type].prefix+"load", first)
		first += kinds[param.Type].words
	}
	m.Use("invokestatic", callee)
	m.Do(returned(signature).prefix + "return")
	m.MaxLocals, m.MaxStack = first, first+2
}

func (w *writer) writeEntries() error {
	size := w.program.NewMethod("dataBytes", "()J")
	size.Long(w.dataBytes)
	size.Do("lreturn")
	size.MaxStack = 2
	err := size.Finish()
	start, fault, _ := w.Entries()
	for _, entry := range [...]struct {
		name   string
		symbol ssa.Symbol
	}{{"start", start}, {"fault", fault}} {
		symbol := entry.symbol
		m := w.program.NewMethod(entry.name, w.methods[symbol].Descriptor)
		forward(m, 0, &w.Module.Symbols[symbol].Signature, w.methods[symbol])
		err = cmp.Or(err, m.Finish())
	}
	for _, symbol := range w.Imports {
		err = cmp.Or(err, w.writeHostCall(symbol))
	}
	return err
}

func (w *writer) hostCall(symbol ssa.Symbol) classfile.Member {
	definition := &w.Module.Symbols[symbol]
	return classfile.Member{Class: programClass, Name: strings.TrimPrefix(definition.Name, hostPrefix), Descriptor: descriptor(&definition.Signature)}
}

// writeHostCall widens the arguments of a host call, and catches its exceptions.
func (w *writer) writeHostCall(symbol ssa.Symbol) error {
	const start, failed classfile.Label = 0, 1
	signature, member := &w.Module.Symbols[symbol].Signature, w.hostCall(symbol)
	m := w.program.NewMethod(member.Name, member.Descriptor)
	m.Mark(start)
	for _, param := range signature.Params {
		m.Local(kinds[param.Type].prefix+"load", m.MaxLocals)
		if kinds[param.Type].words == 1 {
			m.Do("i2l")
		}
		m.MaxLocals += kinds[param.Type].words
	}
	m.MaxStack = 2*len(signature.Params) + 2
	m.Use("invokestatic", classfile.Member{Class: hostClass, Name: member.Name, Descriptor: "(" + strings.Repeat("J", len(signature.Params)) + ")J"})
	m.Do(returned(signature).prefix + "return")
	m.Mark(failed)
	m.Use("invokestatic", classfile.Member{Class: hostClass, Name: "errno", Descriptor: "(Ljava/lang/Throwable;)J"})
	m.Do(returned(signature).prefix + "return")
	m.Catch(start, failed, failed, "java/lang/Exception")
	return m.Finish()
}

// dispatcher returns the method that calls a function of some signature by its address.
func (w *writer) dispatcher(signature *ssa.Signature) classfile.Member {
	called := descriptor(signature)
	if _, known := w.dispatchers[called]; !known {
		w.dispatchers[called] = classfile.Member{Class: fmt.Sprint("sec/Indirect", len(w.dispatchers)), Name: "call", Descriptor: "(J" + called[1:]}
	}
	return w.dispatchers[called]
}

func (w *writer) writeDispatchers() error {
	targets := map[string][]ssa.Symbol{}
	for _, symbol := range slices.Sorted(maps.Keys(w.taken)) {
		targets[w.methods[symbol].Descriptor] = append(targets[w.methods[symbol].Descriptor], symbol)
	}
	for _, called := range slices.Sorted(maps.Keys(w.dispatchers)) {
		member, cases := w.dispatchers[called], map[int32]classfile.Label{}
		m := w.newClass(member.Class).NewMethod(member.Name, member.Descriptor)
		m.MaxLocals, m.MaxStack = classfile.ParameterWords(member.Descriptor), 2
		for i, symbol := range targets[called] {
			cases[int32(symbol)] = classfile.Label(i + 1)
		}
		m.Local("lload", 0)
		m.Do("l2i")
		m.Switch(cases, 0)
		m.Mark(0)
		m.Do(unreachable)
		for i, symbol := range targets[called] {
			m.Mark(classfile.Label(i + 1))
			forward(m, 2, &w.Module.Symbols[symbol].Signature, w.methods[symbol])
		}
		if m.Finish() != nil {
			return w.Refuse(w.Function(targets[called][0]), 0, "is one of more function values of one type than the back end `jvm` can tell apart")
		}
	}
	return nil
}
