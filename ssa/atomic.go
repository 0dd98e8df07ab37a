package ssa

import "slices"

// Order is the memory order of an atomic operation, with the meaning that C++20 gives it.
type Order uint8

// The orders.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcquireRelease
	Sequential
)

var orderNames = [...]string{"relaxed", "acquire", "release", "acquire_release", "sequential"}

// String returns the order's name in the text form.
func (o Order) String() string { return element(orderNames[:], int(o)) }

// Acquires reports whether later accesses must stay after the operation.
func (o Order) Acquires() bool { return o == Acquire || o >= AcquireRelease }

// Releases reports whether earlier accesses must stay before the operation.
func (o Order) Releases() bool { return o >= Release }

// IsAtomic reports whether the operation is an atomic access or a fence.
func (op Op) IsAtomic() bool { return op >= OpAtomicLoad && op <= OpAtomicPair }

// Exchanges reports whether the operation is an atomic access that both reads and writes.
func (op Op) Exchanges() bool { return op >= OpAtomicSwap && op <= OpAtomicCompareSwap }

// Combines reports whether the operation is an exchange that computes what it stores from the old value.
func (op Op) Combines() bool { return op >= OpAtomicAdd && op <= OpAtomicXor }

// Atomic is what an atomic instruction does.
type Atomic struct {
	Op    Op // never OpAtomicPair
	Order Order
}

// Pack returns a as the Aux of an OpAtomicPair.
func (a Atomic) Pack() int64 { return int64(a.Op)<<8 | int64(a.Order) }

// UnpackAtomic undoes Pack.
func UnpackAtomic(packed int64) Atomic { return Atomic{Op(packed >> 8), Order(packed)} }

// Atomic returns what the instruction does, which must be an atomic one.
func (instr *Instr) Atomic() Atomic {
	if instr.Op == OpAtomicPair {
		return UnpackAtomic(instr.Aux)
	}
	return Atomic{instr.Op, Order(instr.Aux)}
}

// hasValidOrder reports whether the Aux of an atomic instruction suits it.
func (instr *Instr) hasValidOrder() bool {
	a := instr.Atomic()
	if instr.Op == OpAtomicPair && (instr.Aux != a.Pack() || a.Op < OpAtomicLoad || a.Op >= OpFence) ||
		instr.Op != OpAtomicPair && instr.Aux != int64(a.Order) {
		return false
	}
	switch a.Op {
	case OpAtomicLoad:
		return a.Order == Sequential || !a.Order.Releases()
	case OpAtomicStore:
		return a.Order == Sequential || !a.Order.Acquires()
	case OpFence:
		return a.Order != Relaxed && a.Order <= Sequential
	}
	return a.Order <= Sequential
}

// atomicArgumentTypes is argumentTypes for an atomic instruction.
func atomicArgumentTypes(types []Type, instr *Instr) []Type {
	op, value := instr.Atomic().Op, []Type{Void}
	if op < OpAtomicLoad || op >= OpFence {
		return types
	}
	if instr.Op == OpAtomicPair {
		value = []Type{I32, I32}
	}
	return append(append(types, Ptr), slices.Repeat(value, int(opTable[op].arity)-1)...)
}

// Atomic adds an atomic access to an integer of the type t, or a fence. It returns the old value, if there is one.
func (b *Builder) Atomic(a Atomic, t Type, args ...Value) Value {
	if a.Op == OpAtomicStore || a.Op == OpFence {
		t = Void
	}
	return b.Emit(Instr{Op: a.Op, Type: t, Aux: int64(a.Order)}, args...)
}

// atomic parses the words between an atomic instruction's type and its operands.
func (b *bodyParser) atomic(instr *Instr) {
	var a Atomic
	if instr.Op == OpAtomicPair {
		a.Op = b.ops[b.expectKind(tokenWord, "an atomic operation").text]
	}
	word := b.expectKind(tokenWord, "a memory order")
	order := slices.Index(orderNames[:], word.text)
	if order < 0 {
		b.fail(word, "unknown memory order %s", word)
	}
	a.Order = Order(order)
	instr.Aux = a.Pack()
}
