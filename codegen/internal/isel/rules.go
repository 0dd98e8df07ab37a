package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// Families holds the rules that each serve several operations. Any may be nil.
type Families struct {
	Shift          Rule // and rotation
	CheckedSum     Rule // and difference
	CheckedProduct Rule
	PairSum        Rule // and difference, checked or not
	Truth          Rule // a comparison or a test for overflow, as a value
	Branch         Rule // and check
}

// Rules returns Selector.Rules. A rule in a table replaces that of a family or of an earlier table.
func (f Families) Rules(tables ...[]Rule) []Rule {
	rules := make([]Rule, ssa.OpCount)
	serve := func(rule Rule, first, last ssa.Op) {
		for op := first; op <= last; op++ {
			rules[op] = rule
		}
	}
	serve(f.Shift, ssa.OpShl, ssa.OpRotateRight)
	serve(f.CheckedSum, ssa.OpAddCheckedS, ssa.OpSubCheckedU)
	serve(f.CheckedProduct, ssa.OpMulCheckedS, ssa.OpMulCheckedU)
	serve(f.PairSum, ssa.OpAddPair, ssa.OpSubPairCheckedU)
	serve(f.Truth, ssa.OpAddOverflowsS, ssa.OpFloatLessEq)
	serve(f.Truth, ssa.OpLessPairS, ssa.OpLessPairU)
	rules[ssa.OpBranch], rules[ssa.OpCheck] = f.Branch, f.Branch
	for _, table := range tables {
		for op, rule := range table {
			if rule != nil {
				rules[op] = rule
			}
		}
	}
	return rules
}

// Plain returns the rule for an operation that is one instruction, with each argument in a register.
func Plain(op mach.Op) Rule {
	return func(s *State, v ssa.Value) { s.EmitPlain(op, v) }
}

// EmitPlain selects v as a Plain rule does.
func (s *State) EmitPlain(op mach.Op, v ssa.Value) {
	b := Build(op, s.Size(v), s.Def(v))
	b.AddArguments(s, v)
	b.Emit(s)
}

// JumpTable returns the rule for a switch. Its instruction uses the index and defines the temporaries,
// and its Imm indexes Func.Tables.
func JumpTable(op mach.Op, temporaries int) Rule {
	return func(s *State, v ssa.Value) {
		b := Build(op, 0, s.Use(s.Arg(v, 0)))
		for range temporaries {
			b.Add(mach.Def(s.Temp(mach.Word)))
		}
		b.Imm = s.table(v)
		b.Emit(s)
	}
}

// table returns the index in Func.Tables of the switch v. Its entries are in order from 0.
func (s *State) table(v ssa.Value) int64 {
	cases := s.Source.Switches[s.Instr(v).Aux]
	table := make([]int32, len(cases))
	for i := range cases {
		table[i] = cases[i].Successor
	}
	s.Func.Tables = append(s.Func.Tables, table)
	return int64(len(s.Func.Tables) - 1)
}
