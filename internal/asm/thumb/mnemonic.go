package thumb

// From a statement to an instruction: the suffixes of a mnemonic, and the shorthands of the syntax.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
)

var opsByName = sync.OnceValue(func() map[string][]Op {
	byName := map[string][]Op{
		"ldmia": {LDM}, "ldmfd": {LDM}, "stmia": {STM}, "stmfd": {STMDB}, "vldmia": {VLDM}, "vstmia": {VSTM}, "neg": {RSB},
	}
	for op := Invalid + 1; op < opCount; op++ {
		if op != IT {
			byName[op.String()] = append(byName[op.String()], op)
		}
	}
	return byName
})

func parseCond(text string) (Condition, bool) {
	switch text {
	case "cs":
		return HS, true
	case "cc":
		return LO, true
	case "al":
		return Always, true
	}
	index := slices.Index(condNames[:], text)
	return Condition(index), index >= 0
}

// A mnemonic is the first word of a statement, taken apart.
type mnemonic struct {
	base     string
	ops      []Op
	inst     Instruction // without Op and Operands
	dataType string
}

func parseMnemonic(text string) (mnemonic, error) {
	var m mnemonic
	word, _, _ := strings.Cut(text, ".")
	m.dataType = text[len(word):]
	for width, suffix := range widthNames {
		if rest, found := strings.CutPrefix(m.dataType, suffix); found && suffix != "" && (rest == "" || rest[0] == '.') {
			m.inst.Width, m.dataType = Width(width), rest
		}
	}
	// The longest base wins, but `s` counts only where it is allowed: `bls` is not `bl` with flags.
	for length := len(word); length > 0; length-- {
		m.base, m.ops, m.inst.Flags = word[:length], opsByName()[word[:length]], KeepFlags
		if m.ops == nil {
			continue
		}
		rest := word[length:]
		if strings.HasPrefix(rest, "s") && takesSuffix(m.ops[0]) {
			m.inst.Flags, rest = SetFlags, rest[1:]
		}
		if cond, ok := parseCond(rest); ok {
			m.inst.Condition = cond
			return m, nil
		}
	}
	return m, fmt.Errorf("unknown mnemonic `%s`", text)
}

func takesSuffix(op Op) bool {
	return slices.ContainsFunc(forms()[op], func(f *form) bool { return f.flags != noSuffix })
}

// parseBlock reads `it`, `itt`, `ite` and the like. It reports false for any other mnemonic.
func parseBlock(s asm.Statement) (in Instruction, isBlock bool, err error) {
	pattern, found := strings.CutPrefix(s.Mnemonic, "it")
	if !found || len(pattern) > 3 || strings.Trim(pattern, "te") != "" {
		return in, false, nil
	}
	first, ok := parseCond(strings.ToLower(s.Rest))
	if !ok || first == Always {
		return in, true, errors.New("expected a condition such as `eq`")
	}
	conds := []Condition{first}
	for _, letter := range pattern {
		if letter == 't' {
			conds = append(conds, first)
		} else {
			conds = append(conds, first.Negate())
		}
	}
	return Block(conds...), true, nil
}

// expand writes out the operands that the syntax lets a programmer leave implied.
func (m *mnemonic) expand(op Op, args []Operand) (Op, []Operand) {
	switch {
	case m.base == "neg":
		return op, append(args, Imm(0))
	case op == MOV && len(args) == 2 && args[1].kind == register && args[1] != Reg(args[1].reg):
		return [...]Op{LSL, LSR, ASR, ROR}[args[1].shift], []Operand{args[0], Reg(args[1].reg), Imm(args[1].value)}
	case len(args) == 0 && (op == DMB || op == DSB || op == ISB):
		return op, []Operand{Named(SY)}
	case len(args) == 0 && op == BKPT:
		return op, []Operand{Imm(0)}
	case len(args) == 2 && (op == LDRD || op == STRD) && args[0].kind == register:
		return op, []Operand{args[0], Reg(args[0].reg + 1), args[1]}
	case len(args) == 2 && op == MUL:
		return op, []Operand{args[0], args[1], args[0]}
	case len(args) == 2 && op != VMOV && !slices.ContainsFunc(forms()[op], func(f *form) bool { return len(f.fields) != 3 }):
		return op, []Operand{args[0], args[0], args[1]}
	}
	return op, args
}

// resolve finds the instruction that a mnemonic and its operands mean.
func (m *mnemonic) resolve(written []Operand) (Instruction, *form, Code, error) {
	var err error
	for _, op := range m.ops {
		in, args := m.inst, written
		in.Op, args = m.expand(op, args)
		if copy(in.Operands[:], args) < len(args) {
			return in, nil, 0, errors.New("too many operands")
		}
		f, code, nearest := match(&in)
		switch {
		case f != nil && f.takesDataType(in.Op, m.dataType):
			return in, f, code, nil
		case f != nil && m.dataType == "":
			err = fmt.Errorf("the mnemonic needs a data type, such as `%s`", f.dataType)
		case f != nil:
			err = fmt.Errorf("the suffix `%s` does not suit these operands", m.dataType)
		case err == nil:
			err = explain(in, nearest)
		}
	}
	return Instruction{}, nil, 0, err
}

// takesDataType allows a transfer, whose type says nothing new, to be written with or without one.
func (f *form) takesDataType(op Op, dataType string) bool {
	if dataType == f.dataType || dataType == "" && op == VMOV && f.kinds[1] == register {
		return true
	}
	for i := range f.fields {
		if allowed := f.fields[i].reg.allowed; f.dataType == "" && allowed == singleRegs {
			return dataType == ".32" || dataType == ".f32"
		} else if f.dataType == "" && allowed == doubleRegs {
			return dataType == ".64" || dataType == ".f64"
		}
	}
	return false
}
