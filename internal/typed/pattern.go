package typed

import (
	"math/big"

	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// Arm is an arm of a Match. Guard may be nil.
type Arm struct {
	Span    source.Span
	Pattern Pattern
	Guard   Node
	Body    Node
	// Propagates marks the arm by which a `try` hands a failure on to the caller.
	Propagates bool
}

// Pattern narrows a place step by step, then binds parts of what it has reached.
// With no steps it matches everything, an empty variable too.
type Pattern struct {
	Empty    bool // matches only a variable that is `empty`
	Steps    []Step
	Bindings []Binding
}

// StepKind is the kind of test that a Step makes.
type StepKind uint8

// The kinds of step.
const (
	IsVariant   StepKind = iota // the union holds Variant; go on to its payload
	IsMember                    // the enum has Value
	IsErrorType                 // the `error` holds a Type; go on to that value
)

// Step is one test of a Pattern.
type Step struct {
	Kind    StepKind
	Variant int
	Value   *big.Int
	Type    *types.Type
}

// VariantStep returns the step that tests for a variant of a union.
func VariantStep(index int) Step { return Step{Kind: IsVariant, Variant: index} }

// MemberStep returns the step that tests for a value of an enum.
func MemberStep(value *big.Int) Step { return Step{Kind: IsMember, Value: value} }

// BindingMode is how a Binding takes its value.
type BindingMode uint8

// The modes. A move happens only after the guard has passed, and takes the whole subject with it.
const (
	ByCopy BindingMode = iota
	ByMove
	ByReference // the local's type says whether it is exclusive
)

// Binding declares a local from a field of the place that a pattern has reached, or from all of it.
type Binding struct {
	Local *Local
	Field int // or Whole
	Mode  BindingMode
}

// Whole is the Field of a Binding that takes the whole place.
const Whole = -1

// Uncovered is a state that a Match lacks: the first step toward it, and how to write it.
type Uncovered struct {
	Step    Step
	Pattern string
}
