package typed

import (
	"math/big"

	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// Statements. Any value may stand as one too; it is then dropped.
type (
	// Block is a scope. Each of its statements, and its Value if it has one, is a full expression.
	Block struct {
		Base
		Statements []Node
		Value      Node
	}
	// Declare starts a variable. Value is nil if it starts empty or is under construction.
	Declare struct {
		Base
		Local *Local
		Value Node
	}
	// Assign evaluates Place, then Value, destroys the old value if there is one, and stores.
	// In a compound assignment, Current is a copy of the old value, made before Value is evaluated.
	Assign struct {
		Base
		Place   Node
		Current *Local
		Value   Node
	}
	// Discard destroys whatever a movable place still owns.
	Discard struct {
		Base
		Place Node
	}
	// If runs one branch; Else may be nil. If Type is not void, the branches give its value.
	// The condition is a full expression only where the If is a statement of a Block.
	If struct {
		Base
		Condition, Then, Else Node
	}
	// While repeats Body as long as Condition, a full expression, holds; for ever if that is nil.
	While struct {
		Base
		Label     *Label
		Condition Node
		Body      *Block
	}
	// RangeLoop gives Binder each value from Start to End; Step may be nil. The type is an
	// integer, a float, char or rune, and Step is of its carrier. Binder may be nil.
	RangeLoop struct {
		Base
		Label            *Label
		Binder           *Local
		Start, End, Step Node
		Inclusive        bool
		Body             *Block
	}
	// ElementLoop binds Index (an int) and Binder, by copy or by reference, for each element of
	// the array or slice in Place. Either may be nil.
	ElementLoop struct {
		Base
		Label         *Label
		Place         Node
		Index, Binder *Local
		Mode          BindingMode
		Body          *Block
	}
	// Labelled is a Body that a Break can leave.
	Labelled struct {
		Base
		Label *Label
		Body  *Block
	}
	// Break leaves a loop or a Labelled.
	Break struct {
		Base
		Label *Label
	}
	// Continue starts a loop's next pass.
	Continue struct {
		Base
		Label *Label
	}
	// Switch runs the first clause that is hit. With a Subject, whose type has a Stored form,
	// the clauses have Ranges; without one they have a Condition. A last clause with neither is
	// the default. Exhaustive says that some clause is always hit.
	Switch struct {
		Base
		Subject    Node
		Clauses    []Clause
		Exhaustive bool
	}
	// Return computes Value, if there is one, then runs the function's cleanup.
	Return struct {
		Base
		Value Node
	}
	// Defer registers Body to run when the function exits.
	Defer struct {
		Base
		Body *Block
	}
	// Fail fails as a check does. It has the type never.
	Fail struct {
		Base
		Failure *Failure
	}
	// Require fails unless the bool Condition holds.
	Require struct {
		Base
		Condition Node
		Failure   *Failure
	}
	// RequireWithin gives Operand, whose type has a Stored form, if it is from Low to High, and otherwise fails.
	RequireWithin struct {
		Base
		Operand   Node
		Low, High *big.Int
		Failure   *Failure
	}
	// Asm runs inline assembly. Its Outputs have been declared by it, and need no cleanup,
	// so they stay usable after their block.
	Asm struct {
		Base
		Assembly *Assembly
		Inputs   []Node
		Outputs  []*Local
	}
)

// Label is the identity of a loop.
type Label struct{ Span source.Span }

// Clause is a clause of a Switch. If FallsThrough, the next clause's Body follows its own.
type Clause struct {
	Ranges       []Range
	Condition    Node
	Body         *Block
	FallsThrough bool
}

// Range is the values from Low to High. Those of different clauses may overlap.
type Range struct{ Low, High *big.Int }

// Assembly is the fixed part of an `asm` statement.
type Assembly struct {
	Template                  string
	Inputs, Outputs           []AsmOperand
	Clobbers                  []string
	Memory, NoBlock, NoReturn bool
	StackBytes                int64
}

// AsmOperand is a register and the type of the value in it.
type AsmOperand struct {
	Register string
	Type     *types.Type
}
