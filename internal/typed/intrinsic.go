package typed

// Operation is what an Intrinsic does. Below, a, b and c are its arguments. The library writes
// one as `@intrinsic.Name(a, b)`; the checker makes them too.
type Operation uint8

// The operations.
const (
	// On integers of one type, which is also that of the result. None is checked.
	WrappingAdd Operation = iota
	WrappingSubtract
	WrappingMultiply
	MultiplyHigh
	Divide // b is not 0, and the quotient fits
	Remainder
	ShiftLeft // b is below the width
	ShiftRight
	RotateLeft
	RotateRight
	LeadingZeros
	TrailingZeros
	CountOnes
	SwapBytes
	ReverseBits
	AddOverflows // these three give a bool
	SubtractOverflows
	MultiplyOverflows

	FloatAbs
	SquareRoot

	// Cast converts among floats, types with a Stored form (but not to bool) and raw pointers.
	// Integers wrap, a float result is rounded to nearest, and a float is cut toward zero,
	// giving some value if that does not fit. Written `@intrinsic.Cast(T, a)`.
	Cast
	// Bitcast reads a float as an integer of its width, or the reverse. Written `@intrinsic.Bitcast(T, a)`.
	Bitcast

	// On raw memory; sizes are uint.
	Load          // the bytes at a, as a value that the caller now owns
	Store         // b at a, without destroying what was there
	VolatileLoad  // as Load
	VolatileStore // as Store
	Destroy       // the value at a
	PointerAdd    // a moved by the int or uint b, in bytes
	MoveBytes     // c bytes from b to a; they may overlap
	FillBytes     // c copies of the byte b at a
	Allocate      // a bytes, as a RawPtr[byte] aligned to two words, or null
	Free          // the block a of b bytes
	MakeSlice     // the `ref mut T[]` of b elements at the RawPtr[T] a
	SliceData     // the RawPtr[T] of the slice a

	// On the memory that a points at. The last argument is a constant Order, and those between are values.
	// All but the store and the fence give the old value.
	AtomicLoad
	AtomicStore
	AtomicSwap
	AtomicAdd // wraps
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicCompareSwap // stores c if the old value is b
	Fence             // has only the order

	// VariantName is the static string that names the enum member, the union variant, or the
	// member or variant in the `error`, that the reference a points at; "" if there is none.
	VariantName

	// Only the checker makes the rest.

	Equal      // whether the values behind the references a and b are `==`
	WidenError // the concrete error a as an `error`
)

// Order is a member of the core's MemoryOrder.
type Order uint8

// The orders.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcqRel
	SeqCst
)

func (o Order) String() string {
	return [...]string{"Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"}[o]
}

// WidestAtomic is the number of bits up to which atomic operations work on every target.
const WidestAtomic = 64

// IsAtomic reports whether the operation is an atomic access or a fence.
func (o Operation) IsAtomic() bool { return o >= AtomicLoad && o <= Fence }
