package classfile

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
)

// mnemonics lists the instructions by opcode. A `-` is one that has a longer form here, or is never needed.
const mnemonics = `nop aconst_null iconst_m1 iconst_0 iconst_1 - - - - lconst_0 lconst_1 - - - - - bipush sipush - ldc_w ldc2_w
	iload lload fload dload aload - - - - - - - - - - - - - - - - - - - - iaload laload faload daload aaload baload caload saload
	istore lstore fstore dstore astore - - - - - - - - - - - - - - - - - - - - iastore lastore fastore dastore aastore bastore castore sastore
	pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv
	irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc
	i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg
	ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto - - - lookupswitch
	ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface -
	new newarray anewarray arraylength athrow checkcast instanceof - - wide - - - goto_w`

var opcodes = sync.OnceValue(func() map[string]byte {
	table := map[string]byte{}
	for opcode, name := range strings.Fields(mnemonics) {
		table[name] = byte(opcode)
	}
	return table
})

func opcodeOf(mnemonic string) byte {
	opcode, known := opcodes()[mnemonic]
	if !known {
		panic("there is no instruction " + mnemonic)
	}
	return opcode
}

// Label is a place in a method. Its user numbers them from 0.
type Label int

// piece is code whose bytes are known, and then perhaps something that depends on where labels are.
type piece struct {
	bytes  []byte
	line   int // of the source from here on, if not 0
	label  Label
	jump   byte // its opcode, if it ends with one to label
	cases  map[int32]Label
	isMark bool // it ends at label
}

type handler struct {
	from, to, target Label
	class            string
}

// Method is one under construction.
type Method struct {
	MaxStack, MaxLocals int

	class            *Class
	name, descriptor string
	access           uint16
	pieces           []piece
	handlers         []handler
}

// NewMethod starts a static method.
func (c *Class) NewMethod(name, descriptor string) *Method {
	return &Method{class: c, name: name, descriptor: descriptor, access: accessPublic | accessStatic, pieces: make([]piece, 1)}
}

func (m *Method) last() *piece { return &m.pieces[len(m.pieces)-1] }

func (m *Method) end(with func(*piece)) {
	with(m.last())
	m.pieces = append(m.pieces, piece{})
}

func (m *Method) put(mnemonic string, operands ...byte) {
	m.last().bytes = append(append(m.last().bytes, opcodeOf(mnemonic)), operands...)
}

// Do adds instructions that have no operand. Spaces part them.
func (m *Method) Do(mnemonics string) {
	for mnemonic := range strings.FieldsSeq(mnemonics) {
		m.put(mnemonic)
	}
}

// Line says where the code that follows comes from.
func (m *Method) Line(line int) {
	if len(m.last().bytes) > 0 {
		m.end(func(*piece) {})
	}
	m.last().line = min(line, math.MaxUint16)
}

// Mark puts a label here.
func (m *Method) Mark(label Label) { m.end(func(p *piece) { p.label, p.isMark = label, true }) }

// Jump adds `goto` or an `if`. It reaches any distance.
func (m *Method) Jump(mnemonic string, to Label) {
	m.end(func(p *piece) { p.jump, p.label = opcodeOf(mnemonic), to })
}

// Switch jumps by an int.
func (m *Method) Switch(cases map[int32]Label, otherwise Label) {
	m.end(func(p *piece) { p.jump, p.label, p.cases = opcodeOf("lookupswitch"), otherwise, cases })
}

// Catch sends the exceptions of a class that arise between two labels to a third.
func (m *Method) Catch(from, to, target Label, class string) {
	m.handlers = append(m.handlers, handler{from, to, target, class})
}

// Local loads or stores one, in the shortest form.
func (m *Method) Local(mnemonic string, index int) {
	const firstLoad, firstShortLoad, firstStore, firstShortStore = 21, 26, 54, 59
	switch opcode := opcodeOf(mnemonic); {
	case index < 4 && opcode < firstStore:
		m.last().bytes = append(m.last().bytes, firstShortLoad+4*(opcode-firstLoad)+byte(index))
	case index < 4:
		m.last().bytes = append(m.last().bytes, firstShortStore+4*(opcode-firstStore)+byte(index))
	case index <= math.MaxUint8:
		m.put(mnemonic, byte(index))
	default:
		m.put("wide", shorts([]byte{opcode}, uint16(index))...)
	}
}

// Int pushes one.
func (m *Method) Int(n int32) {
	switch {
	case n >= -1 && n <= 5:
		m.last().bytes = append(m.last().bytes, opcodeOf("iconst_0")+byte(n))
	case n == int32(int8(n)):
		m.put("bipush", byte(n))
	case n == int32(int16(n)):
		m.put("sipush", shorts(nil, uint16(n))...)
	default:
		m.put("ldc_w", shorts(nil, m.class.constant(binary.BigEndian.AppendUint32([]byte{intTag}, uint32(n))))...)
	}
}

// Long pushes one.
func (m *Method) Long(n int64) {
	if n == 0 || n == 1 {
		m.last().bytes = append(m.last().bytes, opcodeOf("lconst_0")+byte(n))
		return
	}
	m.put("ldc2_w", shorts(nil, m.class.constant(binary.BigEndian.AppendUint64([]byte{longTag}, uint64(n))))...)
}

// Float pushes one with these bits.
func (m *Method) Float(bits uint32) {
	m.put("ldc_w", shorts(nil, m.class.constant(binary.BigEndian.AppendUint32([]byte{floatTag}, bits)))...)
}

// Double pushes one with these bits.
func (m *Method) Double(bits uint64) {
	m.put("ldc2_w", shorts(nil, m.class.constant(binary.BigEndian.AppendUint64([]byte{doubleTag}, bits)))...)
}

// Use adds an instruction that names a field or a method.
func (m *Method) Use(mnemonic string, member Member) {
	switch {
	case mnemonic == "invokeinterface":
		m.put(mnemonic, append(shorts(nil, m.class.member(interfaceMethodTag, member)), byte(1+ParameterWords(member.Descriptor)), 0)...)
	case strings.HasPrefix(mnemonic, "invoke"):
		m.put(mnemonic, shorts(nil, m.class.member(methodTag, member))...)
	default:
		m.put(mnemonic, shorts(nil, m.class.member(fieldTag, member))...)
	}
}

// ParameterWords returns how many locals the parameters of a method's descriptor take.
func ParameterWords(descriptor string) (words int) {
	for at := 1; descriptor[at] != ')'; at++ {
		words++
		if descriptor[at] == 'J' || descriptor[at] == 'D' {
			words++
		}
		for descriptor[at] == '[' {
			at++
		}
		if descriptor[at] == 'L' {
			at += strings.IndexByte(descriptor[at:], ';')
		}
	}
	return words
}

// encode makes the code, with the labels where an earlier run has found them.
func (m *Method) encode(labels map[Label]int, isFar bool) (code, lines []byte) {
	for _, p := range m.pieces {
		if p.line != 0 && len(p.bytes) > 0 {
			lines = shorts(lines, uint16(len(code)), uint16(p.line))
		}
		code = append(code, p.bytes...)
		switch {
		case p.isMark:
			labels[p.label] = len(code)
		case p.jump != 0:
			code = p.appendJump(code, labels, isFar)
		}
	}
	return code, lines
}

func (p *piece) appendJump(code []byte, labels map[Label]int, isFar bool) []byte {
	const aroundFarJump = 8
	start := len(code)
	distance := func(to Label) uint32 { return uint32(labels[to] - start) }
	switch {
	case p.jump == opcodeOf("lookupswitch"):
		code = append(append(code, p.jump), make([]byte, 3-start%4)...)
		code = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(code, distance(p.label)), uint32(len(p.cases)))
		for _, value := range slices.Sorted(maps.Keys(p.cases)) {
			code = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(code, uint32(value)), distance(p.cases[value]))
		}
		return code
	case !isFar:
		return shorts(append(code, p.jump), uint16(distance(p.label)))
	case p.jump != opcodeOf("goto"):
		// Each condition has its opposite beside it.
		code = shorts(append(code, (p.jump+1)^1-1), aroundFarJump)
		start = len(code)
	}
	return binary.BigEndian.AppendUint32(append(code, opcodeOf("goto_w")), distance(p.label))
}

// Finish adds the method to its class, unless it is too large.
func (m *Method) Finish() error {
	c, labels := m.class, map[Label]int{}
	code, _ := m.encode(labels, false)
	isFar := len(code) > math.MaxInt16
	if isFar {
		m.encode(labels, true)
	}
	code, lines := m.encode(labels, isFar)
	if max(len(code), m.MaxLocals, m.MaxStack, len(m.handlers), c.entries) > math.MaxUint16 {
		return ErrTooLarge
	}
	content := binary.BigEndian.AppendUint32(shorts(nil, uint16(m.MaxStack), uint16(m.MaxLocals)), uint32(len(code)))
	content = shorts(append(content, code...), uint16(len(m.handlers)))
	for _, h := range m.handlers {
		content = shorts(content, uint16(labels[h.from]), uint16(labels[h.to]), uint16(labels[h.target]), c.class(h.class))
	}
	content = append(shorts(content, 1), c.attribute("LineNumberTable", append(shorts(nil, uint16(len(lines)/4)), lines...))...)
	c.methods = append(shorts(c.methods, m.access, c.text(m.name), c.text(m.descriptor), 1), c.attribute("Code", content)...)
	c.methodCount++
	return nil
}
