package pcode

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// verify proves what the machine then relies on: that the operand stack has one depth at each
// instruction, holds what that takes, and that control never runs off the end of a function.
func (p *Program) verify() *Error {
	for _, f := range p.functions {
		if len(f.code) == 0 || f.locals < f.params || f.locals > mostLocals {
			return &Error{f.line, fmt.Sprintf("a function needs an SSTD_ENTER, with locals for its parameters and at most %d in all", mostLocals)}
		}
		if err := p.verifyFunction(f); err != nil {
			return err
		}
	}
	return nil
}

func (p *Program) verifyFunction(f *function) *Error {
	depths := slices.Repeat([]int{-1}, len(f.code))
	depths[0] = 0
	for pending := []int{0}; len(pending) > 0; {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		in := &f.code[at]
		fail := func(format string, args ...any) *Error {
			return &Error{int(in.line), descriptions[in.op].name + " " + fmt.Sprintf(format, args...)}
		}
		pops, pushes := p.effect(f, in)
		after := int64(depths[at]) - pops + pushes
		switch engine := in.op.engine(); {
		case int64(depths[at]) < pops || in.op == opLeave && after != 0:
			return fail("takes %d values, but the stack holds %d", pops, depths[at])
		case after > mostLocals:
			return fail("makes the stack deeper than %d", mostLocals)
		case in.op == opApply && pops == 0:
			return fail("needs the closure as its first argument")
		case engine != "" && !p.engines[engine]:
			return fail("needs the engine %s, which the RUNTIME_BLOCK does not list", engine)
		case p.panic == nil && strings.HasSuffix(descriptions[in.op].operands, panicSite):
			return fail("needs the function %q", panicFunction)
		}
		f.depth = max(f.depth, int(after))
		for _, next := range f.successors(at) {
			switch {
			case next == len(f.code):
				return fail("leads past the end of the function")
			case depths[next] < 0:
				depths[next], pending = int(after), append(pending, next)
			case depths[next] != int(after):
				return fail("leaves %d values on the stack, where another path has %d", after, depths[next])
			}
		}
	}
	return nil
}

func (op opcode) engine() string {
	switch {
	case op.isNumeric():
		return NumericEngine
	case op == opHeapAlloc, op == opHeapFree:
		return HeapEngine
	case op == opMakeClosure, op == opCapture, op == opApply:
		return ClosureEngine
	}
	return ""
}

// effect returns how many values an instruction takes from the stack, and how many it leaves.
func (p *Program) effect(f *function, in *instruction) (pops, pushes int64) {
	switch in.op {
	case opLeave:
		return int64(f.results), 0
	case opCall:
		callee := p.functionAt(uint64(in.operands[0]))
		return int64(callee.params), int64(callee.results)
	case opCallIndirect:
		return in.operands[0] + 1, in.operands[1]
	case opApply:
		return in.operands[0], in.operands[1]
	case opHostCall:
		call := &hostCalls[in.operands[0]]
		return int64(call.params), int64(call.results)
	}
	return int64(descriptions[in.op].pops), int64(descriptions[in.op].pushes)
}

func (f *function) successors(at int) []int {
	switch in := &f.code[at]; in.op {
	case opLeave, opUnreachable:
		return nil
	case opJump:
		return []int{int(in.operands[0])}
	case opJumpIf, opJumpUnless:
		return []int{at + 1, int(in.operands[0])}
	case opSwitch:
		return append(slices.Sorted(maps.Values(f.switches[in.operands[2]])), int(in.operands[1]))
	}
	return []int{at + 1}
}
