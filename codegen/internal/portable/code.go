// Package portable is what the C, P-code and JVM back ends share. It legalises the functions that a
// module reaches, takes them out of SSA into typed locals, statements and expression trees, and runs
// the three back-end passes on that form. A back end is left to spell the result.
package portable

import "github.com/secc-lang/secc/ssa"

// Local indexes Function.Locals.
type Local int32

// Discarded stands for a result that nothing uses.
const Discarded Local = -1

// Variable describes a local. It holds values of one type only.
type Variable struct {
	Type ssa.Type
	Name string // of a source variable that it holds, if one is known; several locals may share it
}

// OpLocal reads Local(Aux). The parameters are the first locals, so it takes the place of their operation.
const OpLocal = ssa.OpParam

// Expression is an instruction with its arguments. No OpPhi, OpResult or OpDebugValue is left.
// An expression never writes a local. Constants, addresses of symbols and slots, and undefined
// values always stand where they are used.
type Expression struct {
	Op    ssa.Op
	Type  ssa.Type
	Flags ssa.Flags
	Aux   int64
	Pos   ssa.Pos
	Args  []*Expression

	value ssa.Value // what it computes or reads, if that is one value of the source
}

// Statement evaluates an expression, and assigns each of its results.
type Statement struct {
	Results []Local
	Value   *Expression
}

// Label indexes Function.Blocks.
type Label int32

// Block is a run of statements. Each local that it reads has been assigned on every path to it.
type Block struct {
	Statements []Statement
	Exit       *Expression // a terminator
	Successors []Label     // as ssa.BasicBlock.Succs, but they may repeat
	Cold       bool
	// IsTarget says that the block needs a label: some exit goes to it other than by falling through.
	IsTarget bool
}

// Function is a body in the order of emission. Nothing jumps to its first block.
type Function struct {
	Symbol    ssa.Symbol
	Signature *ssa.Signature
	// Source has the tables that Aux and Pos index: slots, positions, switches and signatures.
	Source *ssa.Func
	Locals []Variable
	Blocks []Block

	fallsThrough bool
}

// NoLabel is a jump that is not needed.
const NoLabel Label = -1

// Route is the jumps that end a block: one to Taken if the argument of its exit is When, and then one to Otherwise.
type Route struct {
	Taken, Otherwise Label
	When             bool
}

// Route returns that of a block whose exit is a jump or a branch. Taken is NoLabel only for a jump,
// and for a branch whose ways both fall through.
func (f *Function) Route(from Label) Route {
	var to [2]Label
	for i, successor := range f.Blocks[from].Successors {
		to[i] = successor
		if f.reachesByFalling(from, successor) {
			to[i] = NoLabel
		}
	}
	switch {
	case f.Blocks[from].Exit.Op == ssa.OpJump:
		return Route{Taken: NoLabel, Otherwise: to[0]}
	case to[0] == NoLabel:
		return Route{Taken: to[1], Otherwise: NoLabel}
	}
	return Route{Taken: to[0], When: true, Otherwise: to[1]}
}

func (f *Function) reachesByFalling(from, to Label) bool {
	return f.fallsThrough && to == from+1 && f.Blocks[from].Exit.Op != ssa.OpSwitch
}

// Position returns the place of an expression. Its Line is 0 if it has none.
func (f *Function) Position(e *Expression) ssa.Position { return f.Source.Positions[e.Pos] }

// Walk visits every expression of the function, each after its arguments.
func (f *Function) Walk(visit func(*Expression)) {
	for i := range f.Blocks {
		block := &f.Blocks[i]
		for _, statement := range block.Statements {
			statement.Value.Walk(visit)
		}
		block.Exit.Walk(visit)
	}
}

// Walk visits the arguments of e, and then e. Trees are at most deepestTree deep.
func (e *Expression) Walk(visit func(*Expression)) {
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
	visit(e)
}

// isLeaf reports whether an operation is written out at each use, and so needs no local.
func isLeaf(op ssa.Op) bool {
	return op == ssa.OpConst || op == ssa.OpUndefined || op == ssa.OpSymbolAddress || op == ssa.OpSlotAddress
}
