package pcode

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/entrypoint"
)

// Error is a fault in a file.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// mostLocals bounds the locals, the parameters and the results of a function.
const mostLocals = 1 << 22

// reader keeps the first fault, after which it gives zeros.
type reader struct {
	program *Program
	line    int
	rest    string // of the line
	err     *Error

	opcodes   map[string]opcode
	hostCalls map[string]int64 // those of the RUNTIME_BLOCK
	symbols   map[string]uint64
	pending   []func() // what needs all symbols

	inRuntimeBlock bool
	function       *function
	labels         map[int64]int
	at             location
}

// Read parses and verifies a file.
func Read(text string) (*Program, *Error) {
	r := &reader{
		program: &Program{engines: map[string]bool{}},
		opcodes: map[string]opcode{}, hostCalls: map[string]int64{}, symbols: map[string]uint64{},
	}
	for op := range opcodeCount {
		r.opcodes[descriptions[op].name] = op
	}
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		r.line++
		r.rest = strings.TrimSpace(line)
		if r.line == 1 {
			r.readHeader()
		} else if !r.isAtEnd() {
			r.readRecord()
		}
		if !r.isAtEnd() {
			r.fail("expected the end of the line, but found %.40q", r.rest)
		}
		if r.err != nil {
			return nil, r.err
		}
	}
	if r.function != nil || r.inRuntimeBlock {
		r.fail("the file ends before an END")
	}
	for _, resolve := range r.pending {
		resolve()
	}
	if r.findEntries(); r.err != nil {
		return nil, r.err
	}
	if err := r.program.verify(); err != nil {
		return nil, err
	}
	return r.program, nil
}

func (r *reader) fail(format string, args ...any) { r.failAt(r.line, format, args...) }

func (r *reader) failAt(line int, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{line, fmt.Sprintf(format, args...)}
	}
}

func (r *reader) isAtEnd() bool { return r.rest == "" || r.rest[0] == ';' }

func (r *reader) word() string {
	end := strings.IndexAny(r.rest+" ", " \t;")
	word := r.rest[:end]
	r.rest = strings.TrimSpace(r.rest[end:])
	return word
}

func (r *reader) number(lowest, highest int64) int64 {
	word := r.word()
	number, err := strconv.ParseInt(word, 10, 64)
	if err != nil || number < lowest || number > highest {
		r.fail("expected a number from %d to %d, but found %.40q", lowest, highest, word)
		return 0
	}
	return number
}

func (r *reader) text() string {
	quoted, err := strconv.QuotedPrefix(r.rest)
	if err != nil {
		r.fail("expected a text in quotes")
	}
	r.rest = strings.TrimSpace(r.rest[len(quoted):])
	text, _ := strconv.Unquote(quoted)
	return text
}

func (r *reader) oneOf(words ...string) string {
	word := r.word()
	if !slices.Contains(words, word) {
		r.fail("expected %s, but found %.40q", strings.Join(words, " or "), word)
	}
	return word
}

func (r *reader) readHeader() {
	if r.word() != magic {
		r.fail("this is not P-code, whose first line is `%s`", Header)
	} else if found := r.word(); found != version {
		r.fail("the file has version %.20q, but this secc reads version %s", found, version)
	}
}

func (r *reader) readRecord() {
	switch {
	case r.function != nil:
		r.readInFunction()
	case r.inRuntimeBlock:
		r.readRequirement()
	default:
		r.readDeclaration()
	}
}

func (r *reader) readRequirement() {
	switch r.oneOf("ENGINE", "HOST_CALL", "END") {
	case "ENGINE":
		r.program.engines[r.oneOf(NumericEngine, HeapEngine, ClosureEngine, TaskEngine, ProfileEngine)] = true
	case "HOST_CALL":
		name := r.word()
		r.hostCalls[name] = int64(findHostCall(name))
		if r.hostCalls[name] < 0 {
			r.fail("this machine has no host call %.40q", name)
		}
	default:
		r.inRuntimeBlock = false
	}
}

func (r *reader) readDeclaration() {
	p := r.program
	switch r.oneOf("OPT_PASS", "RUNTIME_BLOCK", "FILE", "DATA", "ADDRESS", "FUNCTION") {
	case "OPT_PASS":
		r.oneOf("REGISTER_ALLOCATION", "INSTRUCTION_SCHEDULING", "PEEPHOLE")
	case "RUNTIME_BLOCK":
		r.inRuntimeBlock = true
	case "FILE":
		r.number(int64(len(p.files)), int64(len(p.files)))
		p.files = append(p.files, sourceFile{r.text(), r.oneOf("PROGRAM", "LIBRARY") == "LIBRARY"})
	case "DATA":
		d := datum{name: r.text(), size: r.number(0, largestObject), isWritable: r.oneOf("CONSTANT", "WRITABLE") == "WRITABLE", bytes: r.text()}
		if int64(len(d.bytes)) > d.size || len(p.data) >= mostObjects/2 {
			r.fail("there is more data than there is room for")
		}
		p.data = append(p.data, d)
		r.define(d.name, pointerTo(uint32(len(p.data)), 0))
	case "ADDRESS":
		r.readAddress()
	case "FUNCTION":
		f := &function{name: r.text(), params: int(r.number(0, mostLocals)), results: int(r.number(0, mostLocals)), line: r.line}
		r.define(f.name, firstFunction+uint64(len(p.functions)))
		p.functions, r.function, r.labels, r.at = append(p.functions, f), f, map[int64]int{}, location{}
	}
}

func (r *reader) define(name string, pointer uint64) {
	if _, isTaken := r.symbols[name]; isTaken {
		r.fail("%.60q is defined twice", name)
	}
	r.symbols[name] = pointer
}

// symbol reads a name, whose pointer it passes on once all are known.
func (r *reader) symbol(use func(pointer uint64)) {
	name, line := r.text(), r.line
	r.pending = append(r.pending, func() {
		if pointer, known := r.symbols[name]; known {
			use(pointer)
		} else {
			r.failAt(line, "%.60q is not defined", name)
		}
	})
}

func (r *reader) readAddress() {
	index := len(r.program.data) - 1
	if index < 0 {
		r.fail("an ADDRESS must follow its DATA")
		return
	}
	offset, addend := r.number(0, r.program.data[index].size-8), int64(0)
	r.symbol(func(pointer uint64) {
		d := &r.program.data[index]
		d.addresses = append(d.addresses, address{offset, int64(pointer) + addend})
	})
	addend = r.number(math.MinInt64, math.MaxInt64)
}

func (r *reader) readInFunction() {
	f := r.function
	switch word := r.word(); word {
	case "END":
		r.resolveLabels()
		r.function = nil
	case "SLOT":
		f.slots = append(f.slots, r.number(0, largestObject))
	case "LOC":
		r.at = location{int32(r.number(0, int64(len(r.program.files))-1)), int32(r.number(0, math.MaxInt32)), int32(r.number(0, math.MaxInt32))}
	case "LABEL":
		label := r.number(0, math.MaxInt32)
		if _, isTaken := r.labels[label]; isTaken {
			r.fail("label %d is defined twice", label)
		}
		r.labels[label] = len(f.code)
	default:
		isTagged := word == NumericTag
		if isTagged {
			word = r.word()
		}
		if op, known := r.opcodes[word]; !known {
			r.fail("there is no opcode %.40q", word)
		} else if isTagged != op.isNumeric() {
			r.fail("arithmetic opcodes, and no others, are tagged %s", NumericTag)
		} else {
			r.readInstruction(op)
		}
	}
}

func (r *reader) readInstruction(op opcode) {
	f, index := r.function, len(r.function.code)
	in := instruction{op: op, at: r.at, line: int32(r.line)}
	for i, kind := range descriptions[op].operands {
		switch kind {
		case 'y', 'f':
			r.symbol(func(pointer uint64) {
				f.code[index].operands[i] = int64(pointer)
				if kind == 'f' && r.program.functionAt(pointer) == nil {
					r.failAt(int(in.line), "only a function can be called")
				}
			})
		case 'w':
			in.operands[i] = r.readCases(in.operands[0])
		default:
			in.operands[i] = r.readOperand(kind)
		}
	}
	if (op == opEnter) != (index == 0) {
		r.fail("a function has one SSTD_ENTER, as its first opcode")
	} else if op == opEnter {
		f.locals = int(min(in.operands[0], mostLocals+1))
	}
	f.code = append(f.code, in)
}

func (r *reader) readOperand(kind rune) int64 {
	switch kind {
	case 't':
		word := r.word()
		if widths[word] == 0 {
			r.fail("there is no type %.40q", word)
			return 64
		}
		return widths[word]
	case 'h':
		word := r.word()
		call, isListed := r.hostCalls[word]
		if !isListed {
			r.fail("the RUNTIME_BLOCK does not list the host call %.40q", word)
		}
		return call
	case 'l':
		return r.number(0, int64(r.function.locals)-1)
	case 's':
		return r.number(0, int64(len(r.function.slots))-1)
	case 'n':
		return r.number(math.MinInt64, math.MaxInt64)
	}
	return r.number(0, math.MaxInt32)
}

func (r *reader) readCases(width int64) (index int64) {
	cases := map[uint64]int{}
	for r.err == nil && !r.isAtEnd() {
		value := unsigned(uint64(r.readOperand('n')), width)
		cases[value] = int(r.readOperand('j'))
	}
	r.function.switches = append(r.function.switches, cases)
	return int64(len(r.function.switches) - 1)
}

func (r *reader) resolveLabels() {
	f := r.function
	for i := range f.code {
		in := &f.code[i]
		resolve := func(label int64) int {
			target, known := r.labels[label]
			if !known || target == 0 {
				r.failAt(int(in.line), "a label of this jump is not in the function's body")
			}
			return target
		}
		if at := strings.IndexByte(descriptions[in.op].operands, 'j'); at >= 0 {
			in.operands[at] = int64(resolve(in.operands[at]))
		}
		if in.op == opSwitch {
			for value, label := range f.switches[in.operands[2]] {
				f.switches[in.operands[2]][value] = resolve(int64(label))
			}
		}
	}
}

func (r *reader) findEntries() {
	p := r.program
	find := func(name string, params int) *function {
		f := p.functionAt(r.symbols[name])
		if f != nil && (f.params != params || f.results != 0) {
			r.failAt(f.line, "%q must have %d parameters and no result", name, params)
		}
		return f
	}
	p.start, p.fault, p.task, p.panic = find(entrypoint.Start, 0), find(entrypoint.Fault, 1), find(entrypoint.Task, 0), find(panicFunction, len(panicSite))
	if p.start == nil {
		r.fail("there is no function %q to start at", entrypoint.Start)
	}
}
