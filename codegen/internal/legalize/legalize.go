// Package legalize rewrites the operations that a CPU lacks into ones that it has, or into calls of
// the run time's helpers. It turns SSA into SSA, and adds no block and no edge.
//
// Every rewrite is written in terms of simpler operations, which are legalised as they are made.
// An integer wider than a word is a pair of halves, which may be pairs in turn, so one set of rules
// serves every width on every machine. The depth of all this is bounded by the number of types.
package legalize

import (
	"errors"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// Program is a module whose signatures are legal, and whose bodies are ready to follow.
type Program struct {
	module     *ssa.Module
	rules      *Rules
	signatures []stages // by symbol
	helpers    map[ssa.Helper]ssa.Symbol
}

// Scratch is the memory that one worker reuses from function to function. The zero value is ready.
type Scratch struct {
	values  []valueInfo
	order   []ssa.Block
	reached []bool
	out     []ssa.Value // the instructions of the block in hand
	phis    []ssa.Value // the original ones
	results []ssa.Value // of the last call that was rewritten
	pending []ssa.Value
}

type valueInfo struct {
	replacement ssa.Value
	low, high   ssa.Value // of a wide value, which is itself in no block
	extension   extension // of a truncation: how its argument extends it
	live        bool
}

// Prepare declares the helpers that the rules may need, and gives each parameter and result that is
// wider than a word its words instead, the low one first. The module is valid again once every
// body has been through Program.Func.
func Prepare(m *ssa.Module, rules *Rules) (*Program, error) {
	if m.Word() != rules.Word {
		return nil, fmt.Errorf("the module's word is %s, but the target's is %s", m.Word(), rules.Word)
	}
	p := &Program{module: m, rules: rules, helpers: map[ssa.Helper]ssa.Symbol{}}
	for _, helper := range rules.Helpers() {
		want := helper.Signature(rules.Word)
		symbol := m.Declare(ssa.Definition{Name: string(helper), Signature: want})
		if have := m.Symbols[symbol].Signature; !have.Matches(&want) {
			return nil, fmt.Errorf("%w: the helper %s has the wrong signature", errors.ErrUnsupported, helper)
		}
		p.helpers[helper] = symbol
	}
	p.signatures = make([]stages, len(m.Symbols))
	for i := range m.Symbols {
		p.signatures[i] = rules.stagesOf(rules.softenSignature(m.Symbols[i].Signature))
		m.Symbols[i].Signature = p.signatures[i].split
	}
	return p, nil
}

// Func legalises one body in place, once, and removes the blocks that nothing reaches. Different
// bodies may be done at the same time. After an error the body is of no further use.
func (p *Program) Func(f *ssa.Func, scratch *Scratch) error {
	p.rules.soften(f)
	l := legalizer{Program: p, Scratch: scratch, f: f, pos: f.Pos}
	l.values, l.phis = append(l.values[:0], make([]valueInfo, len(f.Instrs))...), l.phis[:0]
	f.Signatures = slices.Clone(f.Signatures)
	for i, signature := range f.Signatures {
		l.indirect = append(l.indirect, p.rules.stagesOf(signature))
		f.Signatures[i] = l.indirect[i].split
	}
	l.checkConvention(&p.signatures[f.Symbol])
	l.orderBlocks()
	for _, l.block = range l.order {
		l.rewriteBlock()
	}
	if l.changed {
		l.finishPhis()
		l.removeDeadCode()
	}
	return l.err
}

type legalizer struct {
	*Program
	*Scratch
	f        *ssa.Func
	indirect []stages // by the index in Func.Signatures
	block    ssa.Block
	pos      ssa.Pos
	changed  bool
	err      error

	transfer   ssa.Slot           // one more than the slot through which floats and pairs swap bits, or 0
	debugParts map[debugKey]int64 // the first record of a split variable
}

// unsupported notes the first thing that cannot be legalised, and returns a stand-in for its result.
func (l *legalizer) unsupported(t ssa.Type, format string, args ...any) ssa.Value {
	if l.err == nil {
		where := l.module.Symbols[l.f.Symbol].Name
		if position := l.f.Positions[l.pos]; l.pos != 0 {
			where = fmt.Sprintf("%s:%d:%d", l.module.FileName(position.File), position.Line, position.Column)
		}
		l.err = fmt.Errorf("%s: %s is not supported on this target", where, fmt.Sprintf(format, args...))
	}
	return l.undefined(t)
}

// orderBlocks lists each reached block after its dominators, so that arguments are done before their uses.
func (l *legalizer) orderBlocks() {
	f := l.f
	l.order, l.reached = append(l.order[:0], 0), append(l.reached[:0], make([]bool, len(f.Blocks))...)
	l.reached[0] = true
	for i := 0; i < len(l.order); i++ {
		for _, succ := range f.Blocks[l.order[i]].Succs {
			if !l.reached[succ] {
				l.reached[succ], l.order = true, append(l.order, succ)
			}
		}
	}
	if len(l.order) < len(f.Blocks) {
		l.removeUnreached()
	}
}

func (l *legalizer) rewriteBlock() {
	f := l.f
	l.out = l.out[:0]
	for _, v := range f.Blocks[l.block].Instrs {
		instr, args := f.Instrs[v], f.Args(v)
		if instr.Op == ssa.OpPhi {
			l.phis = append(l.phis, v)
		} else if l.changed {
			l.replaceAll(args)
		}
		if l.isLegal(&instr, args) {
			l.out = append(l.out, v)
			continue
		}
		l.changed, l.pos = true, instr.Pos
		replacement := l.rewrite(instr, args)
		l.values[v].replacement, f.Instrs[v].Op = replacement, ssa.OpInvalid
	}
	if l.changed {
		f.Blocks[l.block].Instrs = append(f.Blocks[l.block].Instrs[:0], l.out...)
	}
}

func (l *legalizer) replaceAll(args []ssa.Value) {
	for i, arg := range args {
		if replacement := l.values[arg].replacement; replacement != 0 {
			args[i] = replacement
		}
	}
}

func (l *legalizer) isLegal(instr *ssa.Instr, args []ssa.Value) bool {
	rules, op := l.rules, instr.Op
	if rules.isWide(instr.Type) || slices.ContainsFunc(args, l.isWide) || l.isSoft(instr, args) || l.crossesSoftly(instr) {
		return false
	}
	switch op {
	case ssa.OpParam:
		return l.paramNumber(instr.Aux) == instr.Aux
	case ssa.OpResult:
		return l.f.Instrs[args[0]].Op != ssa.OpInvalid
	case ssa.OpCall, ssa.OpCallIndirect, ssa.OpCallClosure, ssa.OpAsm:
		signature := l.signature(instr)
		return signature.unlikeC == "" && !slices.ContainsFunc(signature.results, rules.isWide)
	case ssa.OpCopyBytes, ssa.OpMoveBytes, ssa.OpFillBytes:
		return rules.TakesBulk
	case ssa.OpLoad:
		return rules.accesses(instr.Type, instr.Flags)
	case ssa.OpStore:
		return rules.accesses(l.typeOf(args[1]), instr.Flags)
	case ssa.OpTruncate:
		return instr.Type != ssa.I1
	case ssa.OpSignExtend:
		return l.typeOf(args[0]) != ssa.I1
	case ssa.OpFloatToIntS, ssa.OpFloatToIntU:
		return rules.selects(op, instr.Type)
	case ssa.OpIntToFloatS, ssa.OpIntToFloatU, ssa.OpSwitch:
		return rules.selects(op, l.typeOf(args[0]))
	}
	return op < ssa.OpAdd || op > ssa.OpLessEqU || op == ssa.OpCheck || rules.selects(op, l.typeOf(args[0]))
}

// rewrite adds the instructions that stand for one, and returns its result.
func (l *legalizer) rewrite(instr ssa.Instr, args []ssa.Value) ssa.Value {
	if l.isSoft(&instr, args) {
		return l.emulate(instr, args)
	}
	if l.crossesSoftly(&instr) {
		return l.cross(instr, args)
	}
	if instr.Op.IsAtomic() {
		return l.atomic(instr, args)
	}
	switch t, op := instr.Type, instr.Op; op {
	case ssa.OpConst:
		return l.constant(t, instr.Aux)
	case ssa.OpWideConst:
		return l.wideConstant(t, l.f.WideConstants[instr.Aux][:])
	case ssa.OpUndefined:
		return l.undefined(t)
	case ssa.OpParam:
		return l.param(t, instr.Aux)
	case ssa.OpPhi:
		return l.fromWords(t, func(word ssa.Type) ssa.Value { return l.add(ssa.Instr{Op: op, Type: word}) })
	case ssa.OpResult:
		return l.results[instr.Aux]
	case ssa.OpSelect:
		return l.choose(args[0], args[1], args[2])
	case ssa.OpTruncate, ssa.OpZeroExtend, ssa.OpSignExtend:
		return l.resize(t, args[0], op == ssa.OpSignExtend)
	case ssa.OpBitcast:
		return l.bitcast(t, args[0])
	case ssa.OpIntToFloatS, ssa.OpIntToFloatU:
		return l.toFloat(t, args[0], op == ssa.OpIntToFloatS)
	case ssa.OpFloatToIntS, ssa.OpFloatToIntU:
		return l.toInteger(t, args[0], op == ssa.OpFloatToIntS)
	case ssa.OpLoad:
		return l.load(t, accessOf(instr, args[0]))
	case ssa.OpStore:
		l.store(accessOf(instr, args[0]), args[1])
	case ssa.OpCopyBytes, ssa.OpMoveBytes, ssa.OpFillBytes:
		l.bulk(instr, args[0], args[1], args[2])
	case ssa.OpCall, ssa.OpCallIndirect, ssa.OpCallClosure, ssa.OpAsm:
		return l.call(instr, args...)
	case ssa.OpReturn:
		l.add(instr, l.words(nil, args...)...)
	case ssa.OpSwitch:
		l.dispatch(args[0], l.f.Switches[instr.Aux])
	case ssa.OpDebugValue:
		l.debugValue(instr.Aux, args[0])
	case ssa.OpAddCheckedS, ssa.OpAddCheckedU, ssa.OpSubCheckedS, ssa.OpSubCheckedU, ssa.OpMulCheckedS, ssa.OpMulCheckedU:
		return l.checked(op, args[0], args[1], instr.Aux)
	default:
		if op > ssa.OpLessEqU {
			l.results = append(l.results[:0], l.undefined(l.typeOf(args[0])), l.undefined(l.typeOf(args[0])))
			return l.unsupported(ssa.I1, "%s on %s", op, l.typeOf(args[0]))
		}
		if len(args) == 1 {
			return l.unary(op, args[0])
		}
		return l.binary(op, args[0], args[1])
	}
	return 0
}

// finishPhis gives phis their arguments, now that those on back edges are done too.
func (l *legalizer) finishPhis() {
	var words, args []ssa.Value
	for _, phi := range l.phis {
		l.replaceAll(l.f.Args(phi))
		if l.values[phi].replacement == 0 {
			continue
		}
		parts := l.words(nil, l.values[phi].replacement)
		words = l.words(words[:0], l.f.Args(phi)...)
		for i, part := range parts {
			args = args[:0]
			for at := i; at < len(words); at += len(parts) {
				args = append(args, words[at])
			}
			l.f.SetArgs(part, args...)
		}
	}
}
