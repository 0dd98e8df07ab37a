package stored

import (
	"slices"

	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/ssa"
)

// numbering gives handles numbers from 0, in the order in which they are first seen.
type numbering[T ~int32] struct {
	handles []T
	numbers map[T]int // only once there are many
}

func (n *numbering[T]) number(handle T) int {
	const few = 16
	if at := slices.Index(n.handles[:min(len(n.handles), few)], handle); at >= 0 {
		return at
	}
	if at, known := n.numbers[handle]; known {
		return at
	}
	if len(n.handles) >= few {
		if n.numbers == nil {
			n.numbers = map[T]int{}
		}
		n.numbers[handle] = len(n.handles)
	}
	n.handles = append(n.handles, handle)
	return len(n.handles) - 1
}

// encoding codes one function: its outline, then all of it. Every handle in it keeps its number,
// so that later passes do just what they would have done with the original.
type encoding struct {
	*memo.Coder
	body    *body
	symbols numbering[ssa.Symbol]
	files   numbering[int32]
}

func (e *encoding) function(f *ssa.Func) {
	e.writeOutline(f)
	e.content(f)
	e.body.symbols, e.body.files = e.symbols.handles, e.files.handles
}

func local[T ~int32](c *memo.Coder, handle *T, seen *numbering[T], table []T) {
	var number int
	if !c.Reading() {
		number = seen.number(*handle)
	}
	memo.Number(c, &number)
	if c.Reading() {
		*handle = table[number]
	}
}

func namesSymbol(op ssa.Op) bool {
	return op == ssa.OpCall || op == ssa.OpSymbolAddress || op == ssa.OpMakeClosure
}

// operation codes what an instruction does, without its place and its arguments.
func (e *encoding) operation(instr *ssa.Instr) {
	memo.Number(e.Coder, &instr.Op)
	memo.Number(e.Coder, &instr.Type)
	if !namesSymbol(instr.Op) {
		memo.Number(e.Coder, &instr.Aux)
		return
	}
	symbol := ssa.Symbol(instr.Aux)
	local(e.Coder, &symbol, &e.symbols, e.body.symbols)
	if e.Reading() {
		instr.Aux = int64(symbol)
	}
}

func (e *encoding) position(position, previous *ssa.Position) {
	local(e.Coder, &position.File, &e.files, e.body.files)
	local(e.Coder, &position.Function, &e.symbols, e.body.symbols)
	memo.Near(e.Coder, &position.Line, previous.Line)
	memo.Number(e.Coder, &position.Column)
	memo.Number(e.Coder, &position.InlinedAt)
}

// header codes what an outline says of the function itself.
func (e *encoding) header(inlining *ssa.Inlining, isPlaced *bool, position *ssa.Position) {
	memo.Number(e.Coder, inlining)
	e.Flag(isPlaced)
	if *isPlaced {
		e.position(position, &ssa.Position{})
	}
}

func (e *encoding) writeOutline(f *ssa.Func) {
	isPlaced := f.Pos != 0
	e.header(&f.Inlining, &isPlaced, &f.Positions[f.Pos])
	var kept []ssa.Value
	for i := range f.Blocks {
		for _, v := range f.Blocks[i].Instrs {
			if op := f.Instrs[v].Op; namesSymbol(op) || op == ssa.OpHeapAlloc || op == ssa.OpHeapFree {
				kept = append(kept, v)
			}
		}
	}
	memo.Each(e.Coder, &kept, func(v *ssa.Value) {
		e.operation(&f.Instrs[*v])
		args := f.Args(*v)
		memo.Each(e.Coder, &args, func(arg *ssa.Value) {
			instr := f.Instrs[*arg]
			if instr.Op != ssa.OpConst && instr.Op != ssa.OpParam {
				instr = ssa.Instr{Op: ssa.OpUndefined}
			}
			e.operation(&instr)
		})
	})
}

// readOutline returns a function of one block. Of the arguments in it, only constants and parameters are known.
func (e *encoding) readOutline(symbol ssa.Symbol) *ssa.Func {
	f := &ssa.Func{Symbol: symbol, Instrs: make([]ssa.Instr, 1), Blocks: make([]ssa.BasicBlock, 1), Positions: make([]ssa.Position, 2)}
	var isPlaced bool
	e.header(&f.Inlining, &isPlaced, &f.Positions[1])
	if isPlaced {
		f.Pos = 1
	}
	var args []ssa.Value
	for range e.Length(0) {
		var instr ssa.Instr
		e.operation(&instr)
		args = args[:0]
		for range e.Length(0) {
			var arg ssa.Instr
			e.operation(&arg)
			args = append(args, f.NewInstr(arg))
		}
		f.Append(0, instr, args...)
	}
	return f
}

func (e *encoding) content(f *ssa.Func) {
	c := e.Coder
	memo.Number(c, &f.Pos)
	memo.Number(c, &f.Inlining)
	e.instructions(f)
	memo.Each(c, &f.Blocks, func(block *ssa.BasicBlock) {
		memo.Numbers(c, &block.Instrs)
		memo.Numbers(c, &block.Preds)
		memo.Numbers(c, &block.Succs)
		c.Flag(&block.Cold)
	})
	memo.Numbers(c, &f.Layout)
	if count := c.Length(len(f.Positions) - 1); c.Reading() {
		f.Positions = make([]ssa.Position, count+1)
	}
	for i := 1; i < len(f.Positions); i++ {
		e.position(&f.Positions[i], &f.Positions[i-1])
	}
	memo.Fields(c, &f.Slots)
	memo.Each(c, &f.Variables, e.variable)
	memo.Fields(c, &f.WideConstants)
	memo.Fields(c, &f.Switches)
	memo.Fields(c, &f.Signatures)
	memo.Fields(c, &f.Assembly)
}

func (e *encoding) variable(record *ssa.Variable) {
	c := e.Coder
	c.Text(&record.Name)
	c.Text(&record.TypeName)
	c.Text(&record.Constant)
	memo.Number(c, &record.Offset)
	memo.Number(c, &record.Pos)
	for _, number := range [...]*int32{&record.Slot, &record.Scope.Line, &record.Scope.Column, &record.Scope.EndLine, &record.Scope.EndColumn} {
		memo.Number(c, number)
	}
	c.Flag(&record.Indirect)
	c.Flag(&record.Parameter)
}

func (e *encoding) instructions(f *ssa.Func) {
	c := e.Coder
	count := c.Length(len(f.Instrs) - 1)
	if c.Reading() {
		f.Instrs = make([]ssa.Instr, 1, count+count/4+1)
	}
	var previous ssa.Instr
	var args []ssa.Value
	for v := ssa.Value(1); int(v) <= count; v++ {
		var instr ssa.Instr
		if !c.Reading() {
			instr, args = f.Instrs[v], append(args[:0], f.Args(v)...)
		}
		e.operation(&instr)
		memo.Number(c, &instr.Flags)
		if instr.Flags&ssa.Volatile != 0 {
			memo.Number(c, &instr.Site)
		}
		memo.Near(c, &instr.Pos, previous.Pos)
		memo.Near(c, &instr.Block, previous.Block)
		length := c.Length(len(args))
		args = slices.Grow(args[:0], length)[:length]
		for i := range args {
			memo.Near(c, &args[i], v)
		}
		previous = instr
		if c.Reading() {
			f.NewInstr(instr, args...)
		}
	}
}
