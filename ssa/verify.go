package ssa

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/debuginfo"
)

// Verify returns the first way in which a module breaks the rules of the IR, or nil.
func Verify(m *Module) error {
	if m.WordBytes != 4 && m.WordBytes != 8 {
		return fmt.Errorf("a word has 4 or 8 bytes, not %d", m.WordBytes)
	}
	if err := debuginfo.Validate(m.Types, m.Globals); err != nil {
		return err
	}
	for i := range m.Symbols {
		if err := verifyDefinition(m, Symbol(i)); err != nil {
			return fmt.Errorf("%s: %w", m.Symbols[i].Name, err)
		}
	}
	for i := range m.Symbols {
		if f := m.Symbols[i].Func; f != nil {
			if err := VerifyFunc(m, f); err != nil {
				return err
			}
		}
	}
	return nil
}

func verifyDefinition(m *Module, symbol Symbol) error {
	d := &m.Symbols[symbol]
	switch {
	case d.Kind == DataSymbol && d.Func != nil, d.Kind == FunctionSymbol && d.Data != nil, d.Kind > DataSymbol:
		return fmt.Errorf("the definition is not of the symbol's kind")
	case d.Func != nil && d.Func.Symbol != symbol:
		return fmt.Errorf("the body belongs to symbol %d", d.Func.Symbol)
	case !suitsHelper(m, d):
		p, signature := printer{m: m}, Helper(d.Name).Signature(m.Word())
		p.signature(&signature, nil)
		return fmt.Errorf("this helper must be a function of the type %s", p.out.String())
	case d.Data != nil:
		return verifyData(m, d.Data)
	}
	return verifySignature(&d.Signature)
}

// suitsHelper reports whether a symbol can be called as the helper of its name, if there is one.
// Helpers on floats and on pairs of words are left to the legaliser, which changes their signatures.
func suitsHelper(m *Module, d *Definition) bool {
	signature := Helper(d.Name).Signature(m.Word())
	mayChange := func(t Type) bool { return t > m.Word() && t != Ptr }
	if slices.ContainsFunc(signature.Results, mayChange) || slices.ContainsFunc(signature.Params, func(p Param) bool { return mayChange(p.Type) }) {
		return true
	}
	return signature.Params == nil || d.Kind == FunctionSymbol && signature.Matches(&d.Signature)
}

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

func verifyData(m *Module, data *Data) error {
	if !isPowerOfTwo(data.Alignment) {
		return fmt.Errorf("the alignment %d is not a power of two", data.Alignment)
	}
	if data.Size < int64(len(data.Bytes)) {
		return fmt.Errorf("%d bytes do not fit the size %d", len(data.Bytes), data.Size)
	}
	free := int64(0)
	for _, address := range data.Addresses {
		if address.Offset < free || address.Offset > data.Size-int64(m.WordBytes) {
			return fmt.Errorf("the address at %d is out of order or outside the data", address.Offset)
		}
		if !inRange(m.Symbols, address.Symbol) {
			return fmt.Errorf("the address at %d is of no symbol", address.Offset)
		}
		free = address.Offset + int64(m.WordBytes)
	}
	return nil
}

func verifySignature(s *Signature) error {
	if a := s.StackAlignment; a < 0 || a&(a-1) != 0 {
		return fmt.Errorf("the stack alignment %d is not a power of two", a)
	}
	for i, param := range s.Params {
		if !param.Type.IsValue() {
			return fmt.Errorf("parameter %d has the type %s", i, param.Type)
		}
		if param.Access > Frozen || param.Access != AnyAccess && param.Type != Ptr {
			return fmt.Errorf("parameter %d makes a promise that only a ptr can", i)
		}
	}
	for i, t := range s.Results {
		if !t.IsValue() {
			return fmt.Errorf("result %d has the type %s", i, t)
		}
	}
	if s.Convention > C {
		return fmt.Errorf("unknown convention %d", s.Convention)
	}
	return nil
}

// VerifyFunc returns the first way in which one body breaks the rules, or nil. The message names
// values and blocks as the text form does. It reads no other body, so those may be changing.
// Blocks that nothing reaches are allowed, and need not respect dominance.
func VerifyFunc(m *Module, f *Func) error {
	if !inRange(m.Symbols, f.Symbol) {
		return fmt.Errorf("a body belongs to symbol %d, which does not exist", f.Symbol)
	}
	v := verifier{m: m, f: f, place: make([]int32, len(f.Instrs)), block: -1}
	for _, step := range []func() error{v.tables, v.positions, v.blocks, v.edges, v.layout, v.instructions} {
		if err := step(); err != nil {
			return fmt.Errorf("%s: %w", v.where(), err)
		}
		v.block, v.value = -1, 0
	}
	return nil
}

type verifier struct {
	m     *Module
	f     *Func
	tree  *dominatorTree
	place []int32 // one more than each instruction's index in its block, or 0
	types []Type

	block Block // what is being checked, or -1
	value Value
}

func (v *verifier) printer() *printer {
	p := &printer{m: v.m}
	p.number(v.f)
	return p
}

func (v *verifier) where() string {
	p := v.printer()
	p.printf("%s", v.m.Symbols[v.f.Symbol].Name)
	if v.block >= 0 {
		p.printf(": %s", p.block(v.block))
	}
	if v.value != 0 {
		p.printf(": `")
		p.instruction(v.value, p.foldedResults(v.f.Blocks[v.block].Instrs[v.place[v.value]-1:]))
		p.printf("`")
	}
	return p.out.String()
}

func (v *verifier) tables() error {
	f := v.f
	if len(f.Instrs) == 0 || len(f.Positions) == 0 {
		return fmt.Errorf("a table lacks its unused first entry")
	}
	for i, slot := range f.Slots {
		if slot.Size < 0 || !isPowerOfTwo(slot.Alignment) {
			return fmt.Errorf("slot s%d has a bad size or alignment", i)
		}
	}
	for i, record := range f.Variables {
		if !inRange(f.Positions, record.Pos) || record.Slot != 0 && !inRange(f.Slots, record.Slot-1) || record.Offset < 0 || len(record.Constant) > 8 {
			return fmt.Errorf("variable d%d has a bad position, slot, offset or constant", i)
		}
	}
	return nil
}

func (v *verifier) positions() error {
	f := v.f
	if !inRange(f.Positions, f.Pos) {
		return fmt.Errorf("the function has no such position")
	}
	for i, position := range f.Positions[1:] {
		if !inRange(v.m.Files, position.File) || !inRange(v.m.Symbols, position.Function) || !inRange(f.Positions, position.InlinedAt) {
			return fmt.Errorf("position %d names a file, function or call that does not exist", i+1)
		}
	}
	if at := findCycle(len(f.Positions), func(i int32) int32 { return int32(f.Positions[i].InlinedAt) }); at != 0 {
		return fmt.Errorf("position %d is inlined at itself", at)
	}
	return nil
}

// findCycle returns an index from which next never leads to 0, or else 0.
func findCycle(count int, next func(int32) int32) int32 {
	visitor := make([]int32, count)
	for start := int32(1); int(start) < count; start++ {
		at := start
		for ; at != 0 && visitor[at] == 0; at = next(at) {
			visitor[at] = start
		}
		if visitor[at] == start {
			return at
		}
	}
	return 0
}

// blocks checks that each instruction is in one place, and that the place suits it.
func (v *verifier) blocks() error {
	f := v.f
	if len(f.Blocks) == 0 || len(f.Blocks[0].Instrs) == 0 || len(f.Blocks[0].Preds) > 0 {
		return fmt.Errorf("the entry block is empty, or has predecessors")
	}
	for i, block := range f.Blocks {
		v.block = Block(i)
		previous := OpPhi
		for at, value := range block.Instrs {
			v.value = 0
			if value == 0 || !inRange(f.Instrs, value) || v.place[value] != 0 {
				return fmt.Errorf("instruction %d does not exist, or is listed twice", value)
			}
			v.value, v.place[value] = value, int32(at+1)
			switch instr := &f.Instrs[value]; {
			case instr.Op == OpInvalid || instr.Op >= opCount || instr.Type > Tuple:
				return fmt.Errorf("the instruction is removed, or of an unknown operation or type")
			case instr.Block != v.block:
				return fmt.Errorf("the instruction says that it is in %s", v.printer().block(instr.Block))
			case instr.Op.IsTerminator() != (at == len(block.Instrs)-1):
				return fmt.Errorf("a block must have one terminator, at its end")
			case instr.Op == OpPhi && (previous != OpPhi || i == 0):
				return fmt.Errorf("a phi must be at the start of a block other than the entry")
			}
			previous = f.Instrs[value].Op
		}
	}
	return nil
}

func (v *verifier) edges() error {
	f := v.f
	sources := make([][]Block, len(f.Blocks))
	for i, block := range f.Blocks {
		v.block = Block(i)
		if len(block.Instrs) == 0 && len(block.Succs) > 0 {
			return fmt.Errorf("an empty block has successors")
		}
		for _, succ := range block.Succs {
			if len(element(f.Blocks, succ).Instrs) == 0 {
				return fmt.Errorf("a successor is empty or does not exist")
			}
			if known := sources[succ]; len(known) > 0 && known[len(known)-1] == v.block {
				return fmt.Errorf("two edges lead to %s", v.printer().block(succ))
			}
			sources[succ] = append(sources[succ], v.block)
		}
	}
	leadsTo := make([]Block, len(f.Blocks))
	for i, block := range f.Blocks {
		v.block = Block(i)
		for _, source := range sources[i] {
			leadsTo[source] = v.block
		}
		for _, pred := range block.Preds {
			if element(leadsTo, pred) != v.block {
				return fmt.Errorf("the predecessor %s has no edge to the block, or is listed twice", v.printer().block(pred))
			}
			leadsTo[pred] = 0
		}
		if len(block.Preds) != len(sources[i]) {
			return fmt.Errorf("%d edges lead here, but the block lists %d predecessors", len(sources[i]), len(block.Preds))
		}
	}
	return nil
}

func (v *verifier) layout() error {
	f := v.f
	if len(f.Layout) == 0 {
		return nil
	}
	listed := make([]bool, len(f.Blocks))
	for i, block := range f.Layout {
		if len(element(f.Blocks, block).Instrs) == 0 || listed[block] || (i == 0) != (block == 0) {
			return fmt.Errorf("the layout must start with the entry, and list no block twice and no removed one")
		}
		listed[block] = true
	}
	for i, block := range f.Blocks {
		v.block = Block(i)
		if len(block.Instrs) > 0 && !listed[i] {
			return fmt.Errorf("the block is not in the layout")
		}
	}
	return nil
}
