package debuginfo

// Range is the code from Start up to End, as offsets in a function.
type Range struct{ Start, End uint32 }

// Scope is a function, a part of it in which some variables are visible, or an inlined call. Those
// of a function are listed each before its children, and the first is the function itself.
type Scope struct {
	Depth     int32
	Ranges    []Range // in order, and within those of its parent; the function has none
	Variables []Variable

	IsCall             bool
	Callee             int32 // indexes the object's table of callees
	File, Line, Column int32 // of the call; Line 0 is no line
}

// Variable is a parameter or a local. Where it has no location, it has been optimised out.
type Variable struct {
	Name, TypeKey string
	File, Line    int32
	IsParameter   bool
	Locations     []Location // in order
}

// Location says where a variable is in some code: everywhere, if the Range is zero.
type Location struct {
	Range
	Pieces []Piece // in order
}

// Place is a sort of storage.
type Place uint8

// The places. The frame is addressed from the stack pointer before the call.
const (
	InRegister  Place = iota // Value is DWARF's number for it
	InFrame                  // at Value
	BehindFrame              // Displacement bytes after the address that the frame holds at Value
	Constant                 // Value
)

// Piece is Size bytes of a variable, from Offset on. A Size of 0 is all of it.
type Piece struct {
	Offset, Size        int64
	Place               Place
	Value, Displacement int64
}
