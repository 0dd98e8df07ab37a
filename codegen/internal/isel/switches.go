package isel

import (
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// A switch becomes a search by comparisons, whose dense parts are tables.

const (
	minTableRuns   = 5 // fewer comparisons beat an indirect jump
	maxEntriesEach = 8 // how sparse a table may be
	maxChain       = 3
)

// run is consecutive values that go to one successor.
type run struct {
	low, high int64
	successor int32
}

type switchLowering struct {
	f          *ssa.Func
	value      ssa.Value
	kind, word ssa.Type
	pos        ssa.Pos
	cold       bool
	complete   bool        // the default cannot happen
	entrances  []ssa.Block // by successor: a block without phis that leads to it
}

func lowerSwitch(f *ssa.Func, block ssa.Block, word ssa.Type) {
	v := f.Terminator(block)
	l := switchLowering{f: f, value: f.Arg(v, 0), word: word, pos: f.Instrs[v].Pos, cold: f.Blocks[block].Cold}
	l.kind = f.Instrs[l.value].Type
	var runs []run
	for _, c := range f.Switches[f.Instrs[v].Aux] {
		switch last := len(runs) - 1; {
		case c.Successor == 0:
		case last >= 0 && runs[last].successor == c.Successor && runs[last].high+1 == c.Value && l.kind != ssa.I1:
			runs[last].high = c.Value
		default:
			runs = append(runs, run{c.Value, c.Value, c.Successor})
		}
	}
	successors, instrs := f.Blocks[block].Succs, f.Blocks[block].Instrs
	f.Blocks[block].Succs, f.Blocks[block].Instrs, f.Instrs[v].Op = nil, instrs[:len(instrs)-1], ssa.OpInvalid
	l.complete = f.Instrs[f.Blocks[successors[0]].Instrs[0]].Op == ssa.OpUnreachable
	for _, successor := range successors {
		l.entrances = append(l.entrances, l.entrance(block, successor))
	}
	l.lower(block, runs)
}

// entrance cuts the edge between two blocks, and returns a block that any number of edges may
// lead to in its place.
func (l *switchLowering) entrance(from, to ssa.Block) ssa.Block {
	f := l.f
	if len(f.Blocks[to].Preds) == 1 && len(analysis.Phis(f, to)) == 0 {
		f.Blocks[to].Preds = nil
		return to
	}
	entrance := f.NewBlock()
	f.Blocks[entrance].Cold, f.Blocks[entrance].Succs = l.cold || f.Blocks[to].Cold, []ssa.Block{to}
	f.Blocks[to].Preds[analysis.PredIndex(f, from, to)] = entrance
	l.add(entrance, ssa.OpJump, ssa.Void)
	return entrance
}

// lower ends block with a search of runs. Each level of recursion drops a quarter of them.
func (l *switchLowering) lower(block ssa.Block, runs []run) {
	switch count := len(runs); {
	case count >= minTableRuns && uint64(runs[count-1].high-runs[0].low) < uint64(count)*maxEntriesEach:
		l.table(block, runs)
	case count > maxChain:
		split := count / 2
		for i := max(count/4, 1); i <= count*3/4; i++ {
			if uint64(runs[i].low-runs[i-1].high) > uint64(runs[split].low-runs[split-1].high) {
				split = i
			}
		}
		below := l.add(block, ssa.OpLessS, ssa.I1, l.value, l.constant(block, runs[split].low))
		l.add(block, ssa.OpBranch, ssa.Void, below)
		for _, half := range [][]run{runs[:split], runs[split:]} {
			next := l.newBlock()
			l.f.AddEdge(block, next)
			l.lower(next, half)
		}
	default:
		l.chain(block, runs)
	}
}

func (l *switchLowering) chain(block ssa.Block, runs []run) {
	otherwise := l.entrances[0]
	if last := len(runs) - 1; l.complete && last >= 0 {
		otherwise, runs = l.entrances[runs[last].successor], runs[:last]
	}
	for _, r := range runs {
		var inside ssa.Value
		if r.low == r.high {
			inside = l.add(block, ssa.OpEq, ssa.I1, l.value, l.constant(block, r.low))
		} else {
			inside = l.add(block, ssa.OpLessEqU, ssa.I1, l.distance(block, r.low), l.constant(block, r.high-r.low))
		}
		next := l.newBlock()
		l.branch(block, inside, l.entrances[r.successor], next)
		block = next
	}
	l.add(block, ssa.OpJump, ssa.Void)
	l.f.AddEdge(block, otherwise)
}

func (l *switchLowering) table(block ssa.Block, runs []run) {
	f, low, high := l.f, runs[0].low, runs[len(runs)-1].high
	if low > 0 && low < maxEntriesEach {
		low = 0 // a few more entries save a subtraction
	}
	index := l.distance(block, low)
	if !l.complete {
		next := l.newBlock()
		l.branch(block, l.add(block, ssa.OpLessEqU, ssa.I1, index, l.constant(block, high-low)), next, l.entrances[0])
		block = next
	}
	if l.kind < l.word {
		index = l.add(block, ssa.OpZeroExtend, l.word, index)
	} else if l.kind > l.word {
		index = l.add(block, ssa.OpTruncate, l.word, index)
	}
	cases, numbers := make([]ssa.Case, high-low+1), map[int32]int32{}
	for i := range cases {
		if low+int64(i) > runs[0].high {
			runs = runs[1:]
		}
		successor := runs[0].successor
		if low+int64(i) < runs[0].low && !l.complete {
			successor = 0
		}
		if _, known := numbers[successor]; !known {
			numbers[successor] = int32(len(numbers))
			f.AddEdge(block, l.entrances[successor])
		}
		cases[i] = ssa.Case{Value: int64(i), Successor: numbers[successor]}
	}
	jump := l.add(block, ssa.OpSwitch, ssa.Void, index)
	f.Instrs[jump].Aux = int64(len(f.Switches))
	f.Switches = append(f.Switches, cases)
}

func (l *switchLowering) newBlock() ssa.Block {
	block := l.f.NewBlock()
	l.f.Blocks[block].Cold = l.cold
	return block
}

func (l *switchLowering) add(block ssa.Block, op ssa.Op, t ssa.Type, args ...ssa.Value) ssa.Value {
	return l.f.Append(block, ssa.Instr{Op: op, Type: t, Pos: l.pos}, args...)
}

func (l *switchLowering) constant(block ssa.Block, value int64) ssa.Value {
	return l.f.Append(block, ssa.Instr{Op: ssa.OpConst, Type: l.kind, Aux: l.kind.Wrap(value), Pos: l.pos})
}

func (l *switchLowering) distance(block ssa.Block, from int64) ssa.Value {
	if from == 0 {
		return l.value
	}
	return l.add(block, ssa.OpSub, l.kind, l.value, l.constant(block, from))
}

func (l *switchLowering) branch(block ssa.Block, condition ssa.Value, ifTrue, ifFalse ssa.Block) {
	l.add(block, ssa.OpBranch, ssa.Void, condition)
	l.f.AddEdge(block, ifTrue)
	l.f.AddEdge(block, ifFalse)
}
