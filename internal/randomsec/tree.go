// Package randomsec makes random Sec programs, works out what each must do, and shrinks those
// that the compiler gets wrong. It shares no code with the compiler, so the two cannot share a mistake.
package randomsec

import (
	"math/big"
	"strconv"
)

type class uint8

const (
	boolean class = iota
	integer
	float
	array     // length times parts[0]
	structure // the fields are parts
	union     // the payloads are parts
	slice     // of parts[0]
)

// A kind is a Sec type.
type kind struct {
	class     class
	name      string
	bits      int
	low, high *big.Int
	length    int
	parts     []*kind
	size      int // how many scalars a value holds
}

func integerKind(name string, bits int, signed bool) *kind {
	k := &kind{class: integer, name: name, bits: bits, low: new(big.Int), size: 1}
	if signed {
		k.low.Lsh(big.NewInt(-1), uint(bits-1))
	}
	k.high = new(big.Int).Lsh(big.NewInt(1), uint(bits))
	k.high.Add(k.high, k.low).Sub(k.high, big.NewInt(1))
	return k
}

func (k *kind) isSigned() bool { return k.low.Sign() < 0 }
func (k *kind) isScalar() bool { return k.class <= float }

func (k *kind) holds(n *big.Int) bool { return k.low.Cmp(n) <= 0 && n.Cmp(k.high) <= 0 }

// passing is how a variable holds its value.
type passing uint8

const (
	byValue passing = iota
	shared
	exclusive
)

type variable struct {
	name     string
	kind     *kind
	passing  passing
	mutable  bool
	isStatic bool
}

type form uint8

// Each comment lists the children, then the other fields of node that the form uses.
const (
	literal  form = iota // value
	named                // variable
	field                // struct; number
	element              // array or slice, index; masked
	borrow               // place; passing, and for a slice number and end
	prefix               // operand; spelling
	infix                // left, right; spelling
	member               // receiver, arguments; spelling
	convert              // operand; spelling is that of a static member, or empty for the checked form
	compound             // parts; number for a union
	call                 // arguments; function

	block       // statements
	declare     // value; variable
	assign      // place, value; spelling is the operator of a compound assignment
	observe     // value
	report      // nothing
	branch      // condition, block, block
	rangeLoop   // start, end, block; variable, number is the step, inclusive
	whileLoop   // condition, block; variable counts to number
	elementLoop // place, block; variable, position
	switchOn    // subject, clauses, block
	clause      // block; the values from number to end, fallsThrough
	matchOn     // subject, arms
	arm         // block; variable
	leave       // condition and, for a return, value; spelling is the keyword
	postpone    // block
)

// A node is an expression, or if kind is nil a statement.
type node struct {
	form     form
	kind     *kind
	children []*node

	spelling           string
	number, end        int
	value              value
	variable, position *variable
	function           *function
	passing            passing

	masked       bool // the index is reduced to a valid one
	inclusive    bool
	fallsThrough bool

	// An expression with a recovery, or one that propagates, stands under a `try`. So does an assignment with a recovery.
	recovery   *node
	propagates bool
}

type function struct {
	name       string
	parameters []*variable
	body       *node
	result     *node // nil in main
	fallible   bool
	noInline   bool
	cost       int
}

// Program is a random program.
type Program struct {
	aggregates []*kind
	statics    []*node // their declarations
	main       *function
}

func numbered(stem string, n int) string { return stem + strconv.Itoa(n) }
