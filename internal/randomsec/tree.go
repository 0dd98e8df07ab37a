// Package randomsec makes random Sec programs, works out what each must do, and shrinks those
// that the compiler gets wrong. It shares no code with the compiler, so the two cannot share a mistake.
package randomsec

import (
	"math/big"
	"slices"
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
	text
	callable // the parameters are parts, and then the result
	opaque   // the type parameter of a generic function

	// The collections hold parts[0], and at most length of them unless that is zero.
	growable
	list
	set
	table // a map to parts[1]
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

	stem      string // the name of its declaration, if it has one
	isGeneric bool   // the parts are type arguments, but for the first of a type with a destructor
	isOption  bool
	hasFree   bool // its destructor observes the first part
	isMutFn   bool

	plain   *function // a named function of a callable kind
	cost    int       // the most that a call of a callable kind costs
	keys    []*node   // constants that a collection often holds
	removed *kind     // the Option that a removal from a collection gives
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

func (k *kind) isCollection() bool { return k.class >= growable }
func (k *kind) isSequence() bool   { return k.class == growable || k.class == list }

// isNothing reports whether the kind stands for the payload of a variant that has none.
func (k *kind) isNothing() bool { return k.name == "" }

// contains reports whether a value of the kind can be, or hold, one that passes a test.
func (k *kind) contains(suits func(*kind) bool) bool {
	return suits(k) || k.class != callable && slices.ContainsFunc(k.parts, func(part *kind) bool { return part.contains(suits) })
}

func (k *kind) isMoveOnly() bool {
	return k.contains(func(k *kind) bool { return k.hasFree || k.isMutFn || k.isCollection() })
}

func (k *kind) holdsClosure() bool {
	return k.contains(func(k *kind) bool { return k.class == callable })
}

// isLoud reports whether destroying a value can change the hash.
func (k *kind) isLoud() bool { return k.contains(func(k *kind) bool { return k.hasFree || k.isMutFn }) }

func (k *kind) isComparable() bool {
	return !k.contains(func(k *kind) bool { return k.hasFree || k.class >= callable })
}

func (k *kind) isHashable() bool {
	return k.isComparable() && !k.contains(func(k *kind) bool { return k.class == float })
}

func (k *kind) isOrdered() bool { return k.class == integer || k.class == float || k.class == text }

func (k *kind) last() *kind { return k.parts[len(k.parts)-1] }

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

	isCapture bool // of a lambda, which names it without a `*` even if it is borrowed
	isFuel    bool // the parameter that bounds a recursion

	// What the generator knows at the point that it has reached.
	pinned bool // it may not be moved
	spent  bool // it may have been moved
	loops  int  // how many loops were open when it last got a value for certain
}

type form uint8

// Each comment lists the children, then the other fields of node that the form uses.
const (
	literal       form = iota // value
	named                     // variable
	field                     // struct; number
	element                   // array or slice, index; masked
	borrow                    // place; passing, and for a slice number and end
	prefix                    // operand; spelling
	infix                     // left, right; spelling
	member                    // receiver, arguments; spelling
	convert                   // operand; spelling is that of a static member, or empty for the checked form
	compound                  // parts; number for a union
	call                      // arguments; function, and instance if that is generic
	move                      // place
	available                 // place
	isVariant                 // place; number
	method                    // place of a collection, arguments; spelling
	lookup                    // place of a collection, index or key
	substring                 // place, start, end
	interpolation             // holes
	gather                    // collection, and the item or the key and value that it gains
	choose                    // condition, value, value
	lambda                    // captures; function
	apply                     // callee, arguments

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
	arm         // perhaps a guard, block; number is the variant or anyVariant, perhaps a variable
	perform     // expression
	discard     // place
	storeAt     // place of a collection, index or key, value
	leave       // condition and, for a return, value; spelling is the keyword
	postpone    // block
)

const anyVariant = -1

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
	instance           *kind
	passing            passing

	masked       bool // the index is reduced to a valid one
	inclusive    bool
	fallsThrough bool

	// An expression with a recovery, or one that propagates, stands under a `try`. So does an assignment with a recovery.
	recovery   *node
	propagates bool
}

func (n *node) isPlace() bool { return n.form >= named && n.form <= element }

func (n *node) lastChild() *node { return n.children[len(n.children)-1] }

// root is the variable in which a place lies.
func (n *node) root() *variable {
	for n.form != named {
		n = n.children[0]
	}
	return n.variable
}

type function struct {
	name       string
	parameters []*variable
	captures   []*variable
	body       *node
	kind       *kind // of the result; nil in main
	result     *node
	isGeneric  bool
	fallible   bool
	noInline   bool
	cost       int
	budget     int // the cost up to which it may call
	recursions int // how many calls of itself it has
}

// Program is a random program.
type Program struct {
	aggregates []*kind // the kinds that are not scalars
	statics    []*node // their declarations
	main       *function
}

// Join returns a program that runs others in turn, which must have different seeds.
// Building it costs far less than building each, as the library is compiled once.
func Join(programs []*Program) *Program {
	joined := &Program{main: &function{name: "RunAll", body: &node{form: block}}}
	for _, p := range programs {
		p.main.noInline = true
		joined.statics = append(joined.statics, p.statics...)
		joined.main.body.children = append(joined.main.body.children, statementOf(perform, &node{form: call, function: p.main}))
	}
	return joined
}

func statementOf(f form, children ...*node) *node { return &node{form: f, children: children} }

func numbered(stem string, n int) string { return stem + strconv.Itoa(n) }

func use(v *variable) *node { return &node{form: named, kind: v.kind, variable: v} }

func observation(v *variable) *node { return &node{form: observe, children: []*node{use(v)}} }

func small(k *kind, n int) *node { return &node{form: literal, kind: k, value: whole(n)} }

func clone(n *node) *node {
	copied := *n
	copied.children = slices.Clone(n.children)
	for i, child := range copied.children {
		copied.children[i] = clone(child)
	}
	return &copied
}
