package opt

import (
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// simplifier walks the dominator tree once. It folds constants and branches, applies the rules
// of rules.go, and replaces each computation or check by an equal one that dominates it.
type simplifier struct {
	emitter
	zeros   []uint64    // by value: the bits known to be zero
	numbers []ssa.Value // a hash table of the computations seen
	count   int
	state   []blockState
	depth   int
	changed bool

	expandsDivisions bool
}

type blockState uint8

const (
	unvisited blockState = iota
	reached
	dead
)

// maxRuleDepth bounds how many rules may be at work on the parts that other rules have made.
const maxRuleDepth = 8

func simplify(w *worker) bool {
	s, f, d := &w.simplifier, w.f, w.needDominators()
	s.worker, s.changed, s.count = w, false, 0
	s.zeros, s.state = reset(s.zeros, len(f.Instrs)), reset(s.state, len(f.Blocks))
	count := 0
	for _, block := range d.Order {
		count += len(f.Blocks[block].Instrs)
	}
	s.numbers = reset(s.numbers, 2<<bits.Len(uint(count)))
	for _, block := range d.Preorder {
		if s.isDead(block) {
			s.state[block] = dead
			s.cutSuccessors(block)
			continue
		}
		s.block = block
		s.visitBlock()
		s.state[block] = reached
	}
	return s.changed || !w.haveDominators
}

func (s *simplifier) isDead(block ssa.Block) bool {
	d := &s.dominators
	return block != 0 && (s.state[d.Parent(block)] == dead ||
		!slices.ContainsFunc(s.preds(block), func(pred ssa.Block) bool { return !d.Dominates(block, pred) }))
}

func (s *simplifier) cutSuccessors(block ssa.Block) {
	for _, succ := range s.succs(block) {
		s.removePred(block, succ)
	}
	s.f.Blocks[block].Succs = nil
	s.edgesChanged()
}

func (s *simplifier) visitBlock() {
	f := s.f
	s.list = s.list[:0]
	instrs := f.Blocks[s.block].Instrs
	for i, v := range instrs {
		instr := &f.Instrs[v]
		if isLeaf(instr.Op) {
			s.list = append(s.list, v)
			continue
		}
		s.pos = instr.Pos
		s.resolveArgs(v)
		if by := s.visit(v); by != v {
			s.replace(v, by)
			s.changed = true
		} else if s.op(v) == ssa.OpCheck && s.isConstant(s.arg(v, 0), 0) {
			f.Instrs[v].Op = ssa.OpPanic
			f.SetArgs(v)
			s.cutSuccessors(s.block)
			s.abandon(instrs[i+1:])
			break
		}
	}
	f.Blocks[s.block].Instrs = append(instrs[:0], s.list...)
}

// abandon drops the rest of a block that is sure to panic. Only dead blocks can use any of it.
func (s *simplifier) abandon(rest []ssa.Value) {
	for _, v := range rest {
		if t := s.typeOf(v); t.IsValue() {
			s.replace(v, s.undefined(t))
		} else {
			s.remove(v)
		}
	}
}

// visit returns the value that stands for v: v itself, now in the block's new list, or another.
// For an instruction with no result, 0 says that it is not needed.
func (s *simplifier) visit(v ssa.Value) ssa.Value {
	for range maxRuleDepth {
		if s.depth == maxRuleDepth {
			break
		}
		s.depth++
		by := s.applyRules(v)
		s.depth--
		if by == needless {
			return 0
		} else if by == 0 {
			break
		} else if by != v {
			return by
		}
		s.changed = true
	}
	if op := s.op(v); op.IsPure() || op == ssa.OpCheck || isChecked(op) {
		if earlier := s.number(v); earlier != v {
			return earlier
		}
	}
	if isNarrow(s.typeOf(v)) {
		s.zeros = extend(s.zeros, len(s.f.Instrs))
		s.zeros[v] = s.findZeros(v)
	}
	s.list = append(s.list, v)
	return v
}

// make returns the value of a new operation, simplified in its turn.
func (s *simplifier) make(op ssa.Op, t ssa.Type, args ...ssa.Value) ssa.Value {
	v := s.f.NewInstr(ssa.Instr{Op: op, Type: t, Block: s.block, Pos: s.pos}, args...)
	by := s.visit(v)
	if by != v {
		s.replace(v, by)
	}
	return by
}

func (s *simplifier) makeImmediate(op ssa.Op, x ssa.Value, n int64) ssa.Value {
	t := s.typeOf(x)
	return s.make(op, t, x, s.integer(t, n))
}

// become changes v in place, and returns it so that the rules are tried again.
func (s *simplifier) become(v ssa.Value, op ssa.Op, args ...ssa.Value) ssa.Value {
	s.rewrite(v, op, args...)
	return v
}

func (s *simplifier) becomeImmediate(v ssa.Value, op ssa.Op, x ssa.Value, n int64) ssa.Value {
	return s.become(v, op, x, s.integer(s.typeOf(x), n))
}

// number returns a computation equal to v that dominates it, or else records and returns v.
// Checked arithmetic also stands for the wrapping kind. The reason for a check does not count,
// since the later of two cannot fail.
func (s *simplifier) number(v ssa.Value) ssa.Value {
	f := s.f
	instr, args := &f.Instrs[v], f.Args(v)
	hash := uint64(unchecked(instr.Op))<<56 | uint64(instr.Type)<<48
	for _, arg := range args {
		hash = mix(hash, uint64(arg))
	}
	for mask := uint64(len(s.numbers) - 1); ; hash++ {
		entry := &s.numbers[hash&mask]
		if *entry == 0 {
			s.count++
			if 4*s.count < 3*len(s.numbers) {
				*entry = v
			}
			return v
		}
		other := &f.Instrs[*entry]
		if other.Op != instr.Op && unchecked(other.Op) != instr.Op || other.Type != instr.Type || !slices.Equal(f.Args(*entry), args) {
			continue
		}
		if !s.dominators.Dominates(other.Block, s.block) {
			*entry = v // the walk has left the other's subtree for good
		}
		return *entry
	}
}

// simplifyPhi returns the one value that a phi can have, or an earlier phi just like it, or 0.
func (s *simplifier) simplifyPhi(phi ssa.Value) ssa.Value {
	args := s.f.Args(phi)
	var only, undefined ssa.Value
	for _, arg := range args {
		switch {
		case arg == phi || arg == only:
		case s.op(arg) == ssa.OpUndefined:
			undefined = arg
		case only != 0:
			return s.twinPhi(phi)
		default:
			only = arg
		}
	}
	switch {
	case only == 0:
		return undefined
	case s.state[s.blockOf(only)] != reached:
		return 0
	case undefined != 0 && !s.dominators.Dominates(s.blockOf(only), s.block):
		return 0
	}
	return only
}

func (s *simplifier) twinPhi(phi ssa.Value) ssa.Value {
	for _, other := range s.list[max(len(s.list)-16, 0):] {
		if s.typeOf(other) == s.typeOf(phi) && slices.EqualFunc(s.f.Args(other), s.f.Args(phi), func(a, b ssa.Value) bool {
			return a == b || a == other && b == phi
		}) {
			return other
		}
	}
	return 0
}

func (s *simplifier) simplifyBranch(v ssa.Value) ssa.Value {
	condition, succs := s.arg(v, 0), s.succs(s.block)
	if n, known := s.constant(condition); known {
		s.keepSuccessor(s.block, s.successorFor(s.block, n))
		return 0
	}
	if s.op(v) == ssa.OpBranch {
		if s.op(condition) != ssa.OpNot {
			return 0
		}
		succs[0], succs[1] = succs[1], succs[0]
		return s.become(v, ssa.OpBranch, s.arg(condition, 0))
	}
	cases := s.f.Switches[s.f.Instrs[v].Aux]
	switch {
	case len(succs) == 1:
		s.keepSuccessor(s.block, succs[0])
	case len(cases) == 1 && len(succs) == 2:
		succs[0], succs[1] = succs[1], succs[0]
		return s.become(v, ssa.OpBranch, s.make(ssa.OpEq, ssa.I1, condition, s.integer(s.typeOf(condition), cases[0].Value)))
	case len(cases) == 2 && len(succs) == 3 && s.isEmpty(succs[0], ssa.OpUnreachable):
		first, second := succs[cases[0].Successor], succs[cases[1].Successor]
		s.removePred(s.block, succs[0])
		s.f.Blocks[s.block].Succs = append(succs[:0], first, second)
		return s.become(v, ssa.OpBranch, s.make(ssa.OpEq, ssa.I1, condition, s.integer(s.typeOf(condition), cases[0].Value)))
	}
	return 0
}

// zerosOf returns the bits of a narrow integer that are known to be zero, with all those above its width.
func (s *simplifier) zerosOf(v ssa.Value) uint64 {
	instr := &s.f.Instrs[v]
	switch {
	case instr.Op == ssa.OpConst:
		return ^unsignedOf(instr.Type, instr.Aux)
	case int(v) < len(s.zeros):
		return s.zeros[v] | ^maskOf(instr.Type)
	}
	return ^maskOf(instr.Type)
}

func (s *simplifier) isNonNegative(v ssa.Value) bool {
	return ^s.zerosOf(v) <= uint64(maxSigned(s.typeOf(v)))
}

// zerosAbove returns the high bits that are zero in every number up to limit.
func zerosAbove(limit uint64) uint64 { return ^uint64(0) << bits.Len64(limit) }

func (s *simplifier) findZeros(v ssa.Value) uint64 {
	args, op, t := s.f.Args(v), unchecked(s.op(v)), s.typeOf(v)
	if op == ssa.OpPhi || op == ssa.OpSelect {
		common := ^uint64(0)
		for _, arg := range args[bit(op == ssa.OpSelect):] {
			common &= s.zerosOf(arg)
		}
		return common
	}
	if len(args) == 0 || !isNarrow(s.typeOf(args[0])) || !op.IsPure() {
		return 0
	}
	a, b := s.zerosOf(args[0]), s.zerosOf(args[len(args)-1])
	count, isCount := s.constant(args[len(args)-1])
	isCount = isCount && uint64(count) < uint64(t.Bits())
	switch op {
	case ssa.OpAnd:
		return a | b
	case ssa.OpOr, ssa.OpXor:
		return a & b
	case ssa.OpZeroExtend, ssa.OpTruncate:
		return a
	case ssa.OpAdd, ssa.OpMul:
		limit, _ := exactUnsigned(op, ^a, ^b)
		low := min(bits.TrailingZeros64(^a), bits.TrailingZeros64(^b))
		if op == ssa.OpMul {
			low = bits.TrailingZeros64(^a) + bits.TrailingZeros64(^b)
		}
		return zerosAbove(limit) | (uint64(1)<<low - 1)
	case ssa.OpShl:
		if isCount {
			return ^(^a << count)
		}
	case ssa.OpShrU:
		if isCount {
			return ^(^a >> count)
		}
	case ssa.OpDivU:
		return zerosAbove(^a)
	case ssa.OpRemU:
		return zerosAbove(min(^a, ^b))
	case ssa.OpLeadingZeros, ssa.OpTrailingZeros, ssa.OpCountOnes:
		return zerosAbove(uint64(t.Bits()))
	}
	return 0
}
