package asm

import "math/bits"

// The descriptions from which a table of fixed-width instructions is made. Each is read in both
// directions, so an encoder and its decoder cannot disagree.

// Span copies Count bits of a value, starting at bit From, to bit To of an instruction.
type Span struct{ From, To, Count uint8 }

// Scatter returns the bits of the instruction for a value.
func (s Span) Scatter(value uint32) uint32 { return value >> s.From & (1<<s.Count - 1) << s.To }

// Gather is the inverse of Scatter.
func (s Span) Gather(word uint32) uint32 { return word >> s.To & (1<<s.Count - 1) << s.From }

// Number says which values an operand may take, and where their bits go.
type Number struct {
	Min, Max int32
	Step     int32 // the value is a multiple of this power of two, if it is set
	Spans    []Span
}

// Within reports whether the operand may take a value.
func (n *Number) Within(value int32) bool {
	return value >= n.Min && value <= n.Max && (n.Step == 0 || value&(n.Step-1) == 0)
}

// Scatter returns the bits of the instruction for a value.
func (n *Number) Scatter(value uint32) (word uint32) {
	for _, s := range n.Spans {
		word |= s.Scatter(value)
	}
	return word
}

// Gather returns the bits of a value that the instruction holds.
func (n *Number) Gather(word uint32) (value uint32) {
	for _, s := range n.Spans {
		value |= s.Gather(word)
	}
	return value
}

// SignExtend restores the sign of a gathered value that lies above the maximum.
func (n *Number) SignExtend(value int32) int32 {
	if value > n.Max {
		return value + 2*min(n.Min, 0)
	}
	return value
}

// RegisterSet is a set of registers that are numbered below 64.
type RegisterSet[R ~uint8] uint64

// Has reports whether r is in the set.
func (s RegisterSet[R]) Has(r R) bool { return s>>r&1 != 0 }

// First returns the lowest register of the set.
func (s RegisterSet[R]) First() R { return R(bits.TrailingZeros64(uint64(s))) }
