package asm

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Form is one encoding of a reference to a label: a branch, a literal load, an entry of a table.
//
// Its distance is the label's offset less the origin. The origin is the offset of the form's first
// byte plus Bias, rounded down to a multiple of OriginAlignment if that is set.
type Form struct {
	Name            string // for messages
	Size            int
	Bias            int
	OriginAlignment int
	Min, Max        int64 // the reach
	Multiple        int   // if set, the distance must be a multiple of it

	// Patch writes all Size bytes, which arrive zeroed. It only ever sees a distance within reach.
	Patch func(code []byte, operand uint32, distance int64)

	// Longer is tried when the label is out of reach. Without it that is a RangeError.
	Longer *Form
}

func (f *Form) reaches(distance int64) bool {
	return distance >= f.Min && distance <= f.Max && (f.Multiple <= 1 || distance%int64(f.Multiple) == 0)
}

// RangeError reports a label that not even the longest form of a fixup reaches.
type RangeError struct {
	Form     *Form
	Target   Label
	Distance int64

	item int
}

func (e *RangeError) Error() string {
	if e.Distance >= e.Form.Min && e.Distance <= e.Form.Max {
		return fmt.Sprintf("%s: the distance to the label, %d, is not a multiple of %d", e.Form.Name, e.Distance, e.Form.Multiple)
	}
	return fmt.Sprintf("%s: the label is out of range: %d is outside %d..%d", e.Form.Name, e.Distance, e.Form.Min, e.Form.Max)
}

// Entry is the format of an entry of a jump table.
type Entry uint8

// The formats.
const (
	EntryInt32        Entry = iota // four bytes, signed
	EntryHalvedUint16              // two bytes, counting in twos
)

var entryForms = [...]Form{
	EntryInt32: {
		Name: "table entry", Size: 4, Min: math.MinInt32, Max: math.MaxInt32,
		Patch: func(code []byte, _ uint32, distance int64) { binary.LittleEndian.PutUint32(code, uint32(distance)) },
	},
	EntryHalvedUint16: {
		Name: "table entry", Size: 2, Max: 2 * math.MaxUint16, Multiple: 2,
		Patch: func(code []byte, _ uint32, distance int64) { binary.LittleEndian.PutUint16(code, uint16(distance/2)) },
	},
}
