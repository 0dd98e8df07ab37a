package ssa

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// textVersion changes whenever old text would no longer mean the same.
const textVersion = 1

// String returns the module in the text form that Parse reads. Values and blocks are numbered in
// order of appearance, so equal programs give equal text whatever their handles.
func (m *Module) String() string {
	p := printer{m: m}
	p.printf("ssa %d\nword %d\n", textVersion, m.WordBytes)
	for _, file := range m.Files {
		p.printf("file %+q\n", file)
	}
	p.debugTables()
	for i := range m.Symbols {
		p.printf("\n")
		p.definition(&m.Symbols[i])
	}
	return p.out.String()
}

// printer also copes with IR that is not valid, which is when a dump is needed most.
type printer struct {
	m   *Module
	out strings.Builder

	f         *Func
	values    []int32 // one more than each value's number, or 0
	blocks    []int32 // the same
	callSites []int32 // the same, for the positions that others are inlined at
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(&p.out, format, args...) }

func (p *printer) printIf(condition bool, text string) {
	if condition {
		p.out.WriteString(text)
	}
}

func joinWith[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ", ")
}

func quoteName(name string) string {
	if name != "" && isLetter(name[0]) && wordLength(name) == len(name) && !isReserved(name) {
		return name
	}
	return strconv.QuoteToASCII(name)
}

func (p *printer) symbol(symbol int64) string { return quoteName(element(p.m.Symbols, symbol).Name) }

func (p *printer) value(v Value) string {
	if number := element(p.values, v); number != 0 {
		return "v" + strconv.Itoa(int(number-1))
	}
	return "missing" + strconv.Itoa(int(v))
}

func (p *printer) block(block Block) string {
	if number := element(p.blocks, block); number != 0 {
		return "b" + strconv.Itoa(int(number-1))
	}
	return "missing" + strconv.Itoa(int(block))
}

func (p *printer) definition(d *Definition) {
	if d.Kind == DataSymbol {
		p.printf("data %s", quoteName(d.Name))
		p.printIf(d.Exported, " exported")
		if d.Data != nil {
			p.data(d.Data)
		}
		p.printf("\n")
		return
	}
	var params []Value
	if d.Func != nil {
		p.number(d.Func)
		params = p.leadingParams(len(d.Signature.Params))
	}
	p.printf("func %s", quoteName(d.Name))
	p.signature(&d.Signature, params)
	p.printIf(d.Exported, " exported")
	p.textOption("named", d.SourceName)
	if d.Func != nil {
		p.printIf(d.Func.Inlining == InlineNever, " noinline")
		p.printIf(d.Func.Inlining == InlineTransparent, " transparent")
		p.printf(" {\n")
		p.tables()
		p.body(len(params))
		p.printf("}")
	}
	p.printf("\n")
}

func (p *printer) data(data *Data) {
	p.printIf(data.Writable, " writable")
	p.printf(" size %d align %d", data.Size, data.Alignment)
	if len(data.Bytes) > 0 {
		p.printf(" bytes %+q", data.Bytes)
	}
	for _, address := range data.Addresses {
		p.printf(" address %d @%s%s", address.Offset, p.symbol(int64(address.Symbol)), offsetText(address.Addend))
	}
}

func offsetText(offset int64) string {
	if offset == 0 {
		return ""
	}
	return fmt.Sprintf("%+d", offset)
}

// signature prints a function's type, naming the parameters that are among named.
func (p *printer) signature(s *Signature, named []Value) {
	p.printf("(")
	for i, param := range s.Params {
		p.printIf(i > 0, ", ")
		if len(named) > 0 && p.f.Instrs[named[0]].Aux == int64(i) {
			p.printf("%s ", p.value(named[0]))
			named = named[1:]
		}
		p.printf("%s", param.Type)
		p.access(param.Access)
		p.printIf(param.Extra, " extra")
	}
	p.printf(")")
	if len(s.Results) == 1 {
		p.printf(" %s", s.Results[0])
	} else if len(s.Results) > 1 {
		p.printf(" (%s)", joinWith(s.Results, Type.String))
	}
	p.printIf(s.Convention == C, " c")
	p.printIf(s.NoReturn, " noreturn")
	if s.StackAlignment != 0 {
		p.printf(" stack_align %d", s.StackAlignment)
	}
	for _, group := range s.Groups {
		p.printf(" group %s", strconv.QuoteToASCII(group))
	}
}

func (p *printer) access(access Access) {
	p.printIf(access == Exclusive, " exclusive")
	p.printIf(access == Frozen, " frozen")
}

// number names the values and blocks of a function.
func (p *printer) number(f *Func) {
	p.f, p.values, p.blocks = f, make([]int32, len(f.Instrs)), make([]int32, len(f.Blocks))
	p.callSites = make([]int32, len(f.Positions))
	var values, blocks int32
	for i, block := range f.Blocks {
		if len(block.Instrs) > 0 {
			blocks++
			p.blocks[i] = blocks
		}
		for at, v := range block.Instrs {
			if element(f.Instrs, v).Type != Void && len(p.foldedResults(block.Instrs[at:])) == 0 {
				values++
				p.values[v] = values
			}
		}
	}
}

// leadingParams returns the instructions that the function's first line can stand for.
func (p *printer) leadingParams(count int) []Value {
	instrs, previous := element(p.f.Blocks, 0).Instrs, int64(-1)
	for i, v := range instrs {
		instr := element(p.f.Instrs, v)
		if instr.Op != OpParam || instr.Pos != 0 || instr.Aux <= previous || instr.Aux >= int64(count) {
			return instrs[:i]
		}
		previous = instr.Aux
	}
	return instrs
}

// foldedResults returns the results of instrs[0], if all of them can be written on its line.
func (p *printer) foldedResults(instrs []Value) []Value {
	tuple, previous := element(p.f.Instrs, instrs[0]), int64(-1)
	if tuple.Type != Tuple {
		return nil
	}
	results := instrs[1:]
	for i, v := range results {
		instr := element(p.f.Instrs, v)
		if instr.Op != OpResult {
			return results[:i]
		}
		if instr.Pos != tuple.Pos || instr.Aux <= previous || !inRange(resultTypes(p.m, p.f, instrs[0]), instr.Aux) ||
			!slices.Equal(p.f.Args(v), instrs[:1]) {
			return nil
		}
		previous = instr.Aux
	}
	return results
}

func (p *printer) tables() {
	f := p.f
	p.declareCallSites()
	if f.Pos != 0 {
		p.printf("\tdefined%s\n", p.at(f.Pos))
	}
	for i, slot := range f.Slots {
		p.printf("\tslot s%d size %d align %d\n", i, slot.Size, slot.Alignment)
	}
	for i := range f.Variables {
		p.variable(i, &f.Variables[i])
	}
	if len(f.Layout) > 0 {
		p.printf("\tlayout %s\n", joinWith(f.Layout, p.block))
	}
}

// declareCallSites names the positions that those in use are inlined at, outermost first.
func (p *printer) declareCallSites() {
	f, count := p.f, int32(0)
	declare := func(pos Pos) {
		var chain []Pos
		for site := element(f.Positions, pos).InlinedAt; site > 0 && inRange(f.Positions, site) && p.callSites[site] == 0; {
			p.callSites[site] = -1
			chain, site = append(chain, site), f.Positions[site].InlinedAt
		}
		for _, site := range slices.Backward(chain) {
			count++
			p.callSites[site] = count
			p.printf("\tsite p%d%s\n", count-1, p.at(site))
		}
	}
	declare(f.Pos)
	for _, record := range f.Variables {
		declare(record.Pos)
	}
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			declare(element(f.Instrs, v).Pos)
		}
	}
}

func (p *printer) at(pos Pos) string {
	if pos == 0 {
		return ""
	}
	position := element(p.f.Positions, pos)
	text := fmt.Sprintf(" at %+q:%d:%d", element(p.m.Files, position.File), position.Line, position.Column)
	if position.Function != p.f.Symbol {
		text += " in " + p.symbol(int64(position.Function))
	}
	if position.InlinedAt != 0 {
		text += fmt.Sprintf(" from p%d", element(p.callSites, position.InlinedAt)-1)
	}
	return text
}

func (p *printer) body(leadingParams int) {
	for i, block := range p.f.Blocks {
		instrs := block.Instrs
		if len(instrs) == 0 {
			continue
		}
		if i == 0 {
			instrs = instrs[leadingParams:]
		}
		p.label(Block(i))
		for len(instrs) > 0 {
			results := p.foldedResults(instrs)
			p.printf("\t")
			p.instruction(instrs[0], results)
			p.printf("%s\n", p.at(element(p.f.Instrs, instrs[0]).Pos))
			instrs = instrs[1+len(results):]
		}
	}
}

func (p *printer) label(block Block) {
	var notes []string
	if p.f.Blocks[block].Cold {
		notes = append(notes, "cold")
	}
	if preds := p.f.Blocks[block].Preds; !slices.IsSorted(preds) {
		notes = append(notes, "from "+joinWith(preds, p.block))
	}
	p.printf("%s", p.block(block))
	p.printIf(len(notes) > 0, "("+strings.Join(notes, " ")+")")
	p.printf(":\n")
}

func (p *printer) instruction(v Value, results []Value) {
	if !inRange(p.f.Instrs, v) || p.f.Instrs[v].Op >= opCount {
		p.printf("%s", p.value(v))
		return
	}
	instr := &p.f.Instrs[v]
	if len(results) > 0 {
		names := slices.Repeat([]string{"_"}, len(resultTypes(p.m, p.f, v)))
		for _, result := range results {
			names[p.f.Instrs[result].Aux] = p.value(result)
		}
		p.printf("%s = ", strings.Join(names, ", "))
	} else if instr.Type != Void {
		p.printf("%s = ", p.value(v))
	}
	p.printf("%s", instr.Op)
	if instr.Type != Void && instr.Type != Tuple && instr.Type != instr.Op.fixedType() {
		p.printf(" %s", instr.Type)
	}
	if instr.Op.IsAtomic() {
		p.printIf(instr.Op == OpAtomicPair, " "+instr.Atomic().Op.String())
		p.printf(" %s", instr.Atomic().Order)
	}
	p.operands(instr, p.f.Args(v))
	if instr.Op.HasReason() {
		p.printf(" reason %d", instr.Aux)
	} else if instr.Op.hasAlignment() {
		p.printf(" align %d", instr.Aux)
	}
	p.printIf(instr.Flags&Volatile != 0, " volatile")
	if instr.Site != 0 {
		p.printf(" evidence %d", instr.Site)
	}
	p.printIf(instr.Flags&Unaligned != 0, " unaligned")
}

func (p *printer) operands(instr *Instr, args []Value) {
	f, all := p.f, joinWith(args, p.value)
	first, rest := p.value(element(args, 0)), joinWith(args[min(1, len(args)):], p.value)
	block := element(f.Blocks, instr.Block)
	switch instr.Op {
	case OpConst:
		p.printf(" %s", p.constant(instr))
	case OpWideConst:
		p.printf(" %#x", wideInteger(element(f.WideConstants, instr.Aux)))
	case OpParam, OpStackAlloc:
		p.printf(" %d", instr.Aux)
	case OpPhi:
		p.incoming(block.Preds, args)
	case OpResult:
		p.printf(" %s, %d", all, instr.Aux)
	case OpSymbolAddress:
		p.printf(" %s", p.symbol(instr.Aux))
	case OpSlotAddress:
		p.printf(" s%d", instr.Aux)
	case OpLoad:
		p.printf(" %s%s", all, offsetText(instr.Aux))
	case OpStore:
		p.printf(" %s%s, %s", first, offsetText(instr.Aux), rest)
	case OpCall:
		p.printf(" %s(%s)", p.symbol(instr.Aux), all)
	case OpCallIndirect, OpCallClosure:
		signature := element(f.Signatures, instr.Aux)
		p.printf(" %s(%s) as ", first, rest)
		p.signature(&signature, nil)
	case OpAsm:
		p.assembly(element(f.Assembly, instr.Aux), args)
	case OpMakeClosure:
		p.printf(" %s, %s", all, p.symbol(instr.Aux))
	case OpDebugValue:
		p.printf(" d%d, %s", instr.Aux, all)
	case OpJump:
		p.printf(" %s", joinWith(block.Succs, p.block))
	case OpBranch:
		p.printf(" %s, %s", all, joinWith(block.Succs, p.block))
	case OpSwitch:
		// The order of the cases tells that of the successors.
		cases := slices.Clone(element(f.Switches, instr.Aux))
		slices.SortStableFunc(cases, func(x, y Case) int { return cmp.Compare(x.Successor, y.Successor) })
		p.printf(" %s, %s [%s]", all, p.block(element(block.Succs, 0)), joinWith(cases, func(c Case) string {
			return fmt.Sprintf("%d: %s", c.Value, p.block(element(block.Succs, c.Successor)))
		}))
	default:
		p.printIf(len(args) > 0, " "+all)
	}
}

func (p *printer) incoming(preds []Block, args []Value) {
	p.printf(" [")
	for i, arg := range args {
		p.printIf(i > 0, ", ")
		if i < len(preds) {
			p.printf("%s: ", p.block(preds[i]))
		}
		p.printf("%s", p.value(arg))
	}
	p.printf("]")
}

func (p *printer) constant(instr *Instr) string {
	switch {
	case instr.Type.IsFloat():
		x := math.Float64frombits(uint64(instr.Aux))
		if instr.Type == F32 {
			x = float64(math.Float32frombits(uint32(instr.Aux)))
		}
		if math.IsNaN(x) {
			return fmt.Sprintf("nan(%#x)", uint64(instr.Aux))
		}
		return strings.ToLower(strconv.FormatFloat(x, 'g', -1, instr.Type.Bits()))
	case instr.Type == Ptr && instr.Aux == 0:
		return "null"
	case instr.Type == Ptr && p.m.WordBytes == 4:
		return fmt.Sprintf("%#x", uint32(instr.Aux))
	case instr.Type == Ptr:
		return fmt.Sprintf("%#x", uint64(instr.Aux))
	}
	return strconv.FormatInt(instr.Aux, 10)
}

func (p *printer) assembly(a Assembly, args []Value) {
	p.printf(" %+q (", a.Template)
	for i, arg := range args {
		p.printIf(i > 0, ", ")
		p.printf("%+q %s %s", element(a.Inputs, i).Register, element(a.Inputs, i).Type, p.value(arg))
	}
	p.printf(")")
	p.printIf(len(a.Outputs) > 0, " out ("+joinWith(a.Outputs, func(output AsmOperand) string {
		return fmt.Sprintf("%+q %s", output.Register, output.Type)
	})+")")
	p.printIf(len(a.Clobbers) > 0, " clobber ("+joinWith(a.Clobbers, strconv.QuoteToASCII)+")")
	p.printIf(a.Memory, " memory")
	p.printIf(a.NoReturn, " noreturn")
	p.printIf(a.StackBytes != 0, fmt.Sprintf(" stack %d", a.StackBytes))
}
