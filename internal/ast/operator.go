package ast

// Operator is a unary, binary or assignment operator.
type Operator uint8

// The operators. Add and Subtract are the prefix signs too.
const (
	NoOperator Operator = iota
	Add
	Subtract
	Multiply
	Divide
	Remainder
	MatrixProduct
	ShiftLeft
	ShiftRight
	BitAnd
	BitOr
	BitXor
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	And
	Or
	In
	NotIn
	Not
	Complement
	Dereference
	Move
	Ref
	RefMut
	Await
	Unsafe
)

// String returns the operator as it is written.
func (o Operator) String() string {
	return [...]string{
		"", "+", "-", "*", "/", "%", "x", "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">", ">=",
		"&&", "||", "in", "not in", "!", "~", "*", "<-", "ref", "ref mut", "await", "unsafe",
	}[o]
}

// IsArithmetic reports whether the operator computes a number from two: `+` to `%`, a shift or a bitwise one.
func (o Operator) IsArithmetic() bool { return o >= Add && o <= BitXor && o != MatrixProduct }

// IsScaling reports whether the operator is `*` or `/`.
func (o Operator) IsScaling() bool { return o == Multiply || o == Divide }

// IsDivision reports whether the operator is `/` or `%`.
func (o Operator) IsDivision() bool { return o == Divide || o == Remainder }

// IsShift reports whether the operator is `<<` or `>>`.
func (o Operator) IsShift() bool { return o == ShiftLeft || o == ShiftRight }

// IsBitwise reports whether the operator is `&`, `|` or `^`.
func (o Operator) IsBitwise() bool { return o >= BitAnd && o <= BitXor }

// IsEquality reports whether the operator is `==` or `!=`.
func (o Operator) IsEquality() bool { return o == Equal || o == NotEqual }

// UpperRelation returns how the values of a range compare with its upper bound.
func UpperRelation(exclusive bool) Operator {
	if exclusive {
		return Less
	}
	return LessEqual
}
