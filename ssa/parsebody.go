package ssa

import (
	"slices"
)

// A body is read in two steps: first its lines, then what their names and literals stand for.

// names maps the names of one kind to their handles.
type names struct {
	kind    string
	handles map[string]int32
}

// line is an instruction as it was written.
type line struct {
	at       token
	instr    Instr
	value    Value
	results  []token
	operands []operand
	labels   []token // the successors, or the predecessors that a phi names
	keys     []operand
}

type operandKind uint8

const (
	operandValue operandKind = iota
	operandNumber
	operandBits // of a NaN
	operandAddress
)

type operand struct {
	kind    operandKind
	token   token
	typ     Type  // if it is written with the literal
	address Instr // of a symbol or a slot
}

type bodyParser struct {
	*parser
	f         *Func
	block     Block
	started   bool // the entry block has its label or a line
	lines     []line
	layout    []token
	predOrder [][]token // by Block
	positions map[Position]Pos

	values, blocks, slots, variables, sites names
}

func (p *parser) body(f *Func, params []token) {
	table := func(kind string) names { return names{kind, map[string]int32{}} }
	b := bodyParser{
		parser: p, f: f, positions: map[Position]Pos{}, predOrder: make([][]token, 1),
		values: table("value"), blocks: table("block"), slots: table("slot"),
		variables: table("variable"), sites: table("site"),
	}
	for i, name := range params {
		if name.kind == tokenWord {
			b.defineValue(name, f.Append(0, Instr{Op: OpParam, Type: p.m.Symbols[f.Symbol].Signature.Params[i].Type, Aux: int64(i)}))
		}
	}
	for b.skipBlankLines(); b.token.text != "}"; {
		next := b.after(b.token).text
		if next == ":" || next == "(" {
			b.label()
			b.skipBlankLines()
			continue
		}
		if next == "=" || next == "," || !b.tableEntry() {
			b.instruction()
		}
		b.endLine()
	}
	b.resolve()
}

func (b *bodyParser) define(table names, name token, handle int) {
	if _, known := table.handles[name.text]; known {
		b.fail(name, "%s %s is defined twice", table.kind, name)
	}
	table.handles[name.text] = int32(handle)
}

func (b *bodyParser) defineValue(name token, v Value) {
	if isReserved(name.text) {
		b.fail(name, "%s cannot name a value", name)
	}
	if name.text != "_" {
		b.define(b.values, name, int(v))
	}
}

func (b *bodyParser) find(table names, name token) int32 {
	handle, known := table.handles[name.text]
	if !known {
		b.fail(name, "unknown %s %s", table.kind, name)
	}
	return handle
}

func (b *bodyParser) nameList() []token {
	list := []token{b.name()}
	for b.accept(",") {
		list = append(list, b.name())
	}
	return list
}

func (b *bodyParser) label() {
	if b.started {
		b.block, b.predOrder = b.f.NewBlock(), append(b.predOrder, nil)
	}
	b.started = true
	b.define(b.blocks, b.name(), int(b.block))
	if b.accept("(") {
		b.f.Blocks[b.block].Cold = b.accept("cold")
		if b.accept("from") {
			b.predOrder[b.block] = b.nameList()
		}
		b.expect(")")
	}
	b.expect(":")
}

// tableEntry reads a line that is not an instruction, if that comes next.
func (b *bodyParser) tableEntry() bool {
	switch f := b.f; {
	case b.accept("defined"):
		f.Pos = b.position()
	case b.accept("site"):
		name := b.name()
		b.expect("at")
		b.define(b.sites, name, int(b.newPosition(b.place())))
	case b.accept("variable"):
		b.define(b.variables, b.name(), len(f.Variables))
		f.Variables = append(f.Variables, b.variable())
	case b.accept("slot"):
		b.define(b.slots, b.name(), len(f.Slots))
		b.expect("size")
		f.Slots = append(f.Slots, StackSlot{Size: b.integer(64), Alignment: b.option("align", 1)})
	case b.accept("layout"):
		b.layout = b.nameList()
	default:
		return false
	}
	return true
}

func (b *bodyParser) position() Pos {
	if !b.accept("at") {
		return 0
	}
	position := b.place()
	if b.positions[position] == 0 {
		b.positions[position] = b.newPosition(position)
	}
	return b.positions[position]
}

func (b *bodyParser) newPosition(position Position) Pos {
	b.f.Positions = append(b.f.Positions, position)
	return Pos(len(b.f.Positions) - 1)
}

func (b *bodyParser) place() Position {
	position := Position{Function: b.f.Symbol}
	if b.token.kind == tokenString {
		position.File = b.fileNamed(b.quoted())
		b.expect(":")
	} else if len(b.m.Files) == 0 {
		b.fileNamed(b.file)
	}
	position.Line = int32(b.integer(32))
	b.expect(":")
	position.Column = int32(b.integer(32))
	if b.accept("in") {
		position.Function = b.symbol()
	}
	if b.accept("from") {
		position.InlinedAt = Pos(b.find(b.sites, b.name()))
	}
	return position
}

func (b *bodyParser) instruction() {
	if !b.started {
		b.started, b.blocks.handles["entry"] = true, 0
	}
	var l line
	if next := b.after(b.token).text; next == "=" || next == "," {
		l.results = b.nameList()
		b.expect("=")
	}
	l.at = b.expectKind(tokenWord, "an operation")
	l.instr = Instr{Op: b.ops[l.at.text], Block: b.block}
	if l.instr.Op == OpInvalid {
		b.fail(l.at, "unknown operation %s", l.at)
	}
	if len(l.results) > 0 {
		l.instr.Type = b.optionalType()
	}
	if l.instr.Op.IsAtomic() {
		b.atomic(&l.instr)
	}
	if l.instr.Op.IsTerminator() {
		b.terminatorOperands(&l)
	} else {
		b.operands(&l)
	}
	b.attributes(&l.instr)
	b.add(l)
}

// add makes a line's instruction and names it, or its results. Their arguments come later.
func (b *bodyParser) add(l line) {
	f := b.f
	if signature, isCall := signatureOf(b.m, f, &l.instr); isCall && l.instr.Type == Void {
		l.instr.Type = signature.ResultType()
	} else if l.instr.Type == Void {
		l.instr.Type = l.instr.Op.fixedType()
	}
	l.value = f.NewInstr(l.instr)
	b.lines = append(b.lines, l)
	if len(l.results) == 1 {
		b.defineValue(l.results[0], l.value)
		return
	}
	if len(l.results) > 0 && (l.instr.Type != Tuple || len(l.results) != len(resultTypes(b.m, f, l.value))) {
		b.fail(l.at, "this %s does not have %d results", l.at, len(l.results))
	}
	for i, name := range l.results {
		if name.text != "_" {
			result := Instr{Op: OpResult, Aux: int64(i), Block: b.block, Pos: l.instr.Pos}
			v := f.NewInstr(result, l.value)
			b.defineValue(name, v)
			b.lines = append(b.lines, line{at: name, instr: result, value: v, results: []token{name}})
		}
	}
}

func (b *bodyParser) operand(l *line) { l.operands = append(l.operands, b.literalOrValue()) }

func (b *bodyParser) literalOrValue() operand {
	o := operand{kind: operandNumber, token: b.token}
	switch {
	case b.token.text == "@":
		o.kind, o.typ, o.address = operandAddress, Ptr, Instr{Op: OpSymbolAddress, Type: Ptr, Aux: int64(b.symbol())}
	case b.accept("&"):
		o.kind, o.typ, o.address = operandAddress, Ptr, Instr{Op: OpSlotAddress, Type: Ptr, Aux: int64(b.find(b.slots, b.name()))}
	case b.accept("true") || b.accept("false"):
		o.typ = I1
	case b.accept("null"):
		o.typ = Ptr
	case b.token.kind == tokenNumber || isLiteralWord(b.token.text):
		if b.take().text == "nan" && b.accept("(") {
			o.kind, o.token = operandBits, b.expectKind(tokenNumber, "a number")
			b.expect(")")
		}
		if b.token.text == ":" && typeNamed(b.after(b.token).text) != Void {
			b.take()
			o.typ = b.valueType()
		}
	default:
		o.kind = operandValue
		b.expectKind(tokenWord, "a value")
	}
	return o
}

func (b *bodyParser) operandList(l *line) {
	if b.atLineEnd() || isAttribute(b.token.text) {
		return
	}
	for b.operand(l); b.accept(","); {
		b.operand(l)
	}
}

func (b *bodyParser) operands(l *line) {
	instr, f := &l.instr, b.f
	arguments := func() { b.list("(", ")", func() { b.operand(l) }) }
	switch instr.Op {
	case OpConst, OpWideConst:
		l.keys = []operand{b.literalOrValue()}
	case OpParam, OpStackAlloc:
		instr.Aux = b.integer(64)
	case OpPhi:
		b.list("[", "]", func() {
			l.labels = append(l.labels, b.name())
			b.expect(":")
			b.operand(l)
		})
	case OpResult:
		b.operand(l)
		b.expect(",")
		instr.Aux = b.integer(64)
	case OpSymbolAddress:
		instr.Aux = int64(b.symbol())
	case OpSlotAddress:
		instr.Aux = int64(b.find(b.slots, b.name()))
	case OpLoad, OpStore:
		b.operand(l)
		instr.Aux = b.offset()
		if b.accept(",") {
			b.operand(l)
		}
	case OpCall:
		instr.Aux = int64(b.symbol())
		arguments()
	case OpCallIndirect, OpCallClosure:
		b.operand(l)
		arguments()
		b.expect("as")
		signature, _ := b.signature()
		instr.Aux, f.Signatures = int64(len(f.Signatures)), append(f.Signatures, signature)
	case OpAsm:
		instr.Aux, f.Assembly = int64(len(f.Assembly)), append(f.Assembly, b.assembly(l))
	case OpMakeClosure:
		b.operand(l)
		b.expect(",")
		instr.Aux = int64(b.symbol())
	case OpDebugValue:
		instr.Aux = int64(b.find(b.variables, b.name()))
		b.expect(",")
		b.operand(l)
	default:
		b.operandList(l)
	}
}

func (b *bodyParser) terminatorOperands(l *line) {
	switch l.instr.Op {
	case OpJump:
		l.labels = b.nameList()
	case OpBranch, OpSwitch:
		b.operand(l)
		b.expect(",")
		l.labels = b.nameList()
	default:
		b.operandList(l)
	}
	if want := successorCount(l.instr.Op); len(l.labels) != want {
		b.fail(l.at, "%s names %d blocks here, not %d", l.at, want, len(l.labels))
	}
	if l.instr.Op == OpSwitch {
		b.list("[", "]", func() {
			l.keys = append(l.keys, b.literalOrValue())
			b.expect(":")
			l.labels = append(l.labels, b.name())
		})
	}
}

func (b *bodyParser) assembly(l *line) Assembly {
	a := Assembly{Template: b.quoted()}
	b.list("(", ")", func() {
		a.Inputs = append(a.Inputs, AsmOperand{b.quoted(), b.valueType()})
		b.operand(l)
	})
	if b.accept("out") {
		b.list("(", ")", func() { a.Outputs = append(a.Outputs, AsmOperand{b.quoted(), b.valueType()}) })
	}
	if b.accept("clobber") {
		b.list("(", ")", func() { a.Clobbers = append(a.Clobbers, b.quoted()) })
	}
	a.Memory, a.NoReturn, a.StackBytes = b.accept("memory"), b.accept("noreturn"), b.option("stack", 0)
	return a
}

func (b *bodyParser) attributes(instr *Instr) {
	if instr.Op.hasAlignment() {
		instr.Aux = 1
	}
	for {
		switch {
		case instr.Op.HasReason() && b.accept("reason"), instr.Op.hasAlignment() && b.accept("align"):
			instr.Aux = b.integer(64)
		case b.accept("volatile"):
			instr.Flags |= Volatile
		case instr.Flags&Volatile != 0 && b.accept("evidence"):
			instr.Site = int32(b.integer(32))
		case b.accept("unaligned"):
			instr.Flags |= Unaligned
		case b.token.text == "at":
			instr.Pos = b.position()
		default:
			return
		}
	}
}

func (b *bodyParser) blockList(labels []token) []Block {
	var blocks []Block
	for _, label := range labels {
		blocks = append(blocks, Block(b.find(b.blocks, label)))
	}
	return blocks
}

// orderPreds gives blocks the order of predecessors that their labels ask for.
func (b *bodyParser) orderPreds() {
	for block, labels := range b.predOrder {
		if len(labels) == 0 {
			continue
		}
		preds := b.blockList(labels)
		if !slices.Equal(slices.Sorted(slices.Values(preds)), b.f.Blocks[block].Preds) {
			b.fail(labels[0], "these are not the block's predecessors")
		}
		b.f.Blocks[block].Preds = preds
	}
}
