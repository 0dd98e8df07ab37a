// Package hardware describes what a program may reach on the bus: the regions and endpoints that
// source and the manifest declare, and the grants of an access plan.
package hardware

import "github.com/secc-lang/secc/internal/config"

// The words below are spelled as in source.
type (
	// RegionKind says what a range of addresses holds.
	RegionKind string
	// ReadEffect is what a load does to the hardware.
	ReadEffect string
	// WriteOperation is what a store does to the hardware.
	WriteOperation string
)

// The words that the compiler acts on.
const (
	MMIO           RegionKind     = "MMIO"
	NonDestructive ReadEffect     = "NonDestructive"
	Replace        WriteOperation = "Replace"
	SetBits        WriteOperation = "SetBits"
	ClearBits      WriteOperation = "ClearBits"
	ToggleBits     WriteOperation = "ToggleBits"
)

// Region classifies a range of addresses.
type Region struct {
	Name               string
	Kind               RegionKind
	Base, Size         uint64
	Readable, Writable bool
	At                 config.Place `json:"-"`
}

// Resource is one piece of hardware state.
type Resource struct {
	Name  string
	Width int // in bits
}

// Reference names an entry of the manifest by its Key, or else a declaration in source.
type Reference struct{ Key, Module, Declaration string }

// Endpoint says how a resource is reached. A direction without widths is disabled.
type Endpoint struct {
	Name                    string
	Region, Resource        Reference // only in the manifest
	Offset, Size, Alignment uint64
	ReadWidths, WriteWidths []int
	ReadEffect              ReadEffect
	WriteOperation          WriteOperation
	At                      config.Place `json:"-"`
}

// Tables are the manifest's entries that apply to one variant.
type Tables struct {
	Regions   map[string]*Region
	Resources map[string]*Resource
	Endpoints map[string]*Endpoint // by key; the Name is what source writes after `Project.`
}

// Contains reports whether size bytes from an offset lie within the first total bytes.
func Contains(total, offset, size uint64) bool { return size <= total && offset <= total-size }

// Addressable reports whether pointers of so many bytes reach all of a range that is not empty.
func Addressable(base, size uint64, wordBytes int) bool {
	highest := ^uint64(0) >> (64 - 8*wordBytes)
	return base <= highest && size-1 <= highest-base
}

// Setup is what a plan says about the hardware that a program may reach. Nothing changes it.
type Setup struct {
	Tables
	Access *Plan  // nil unless the target selects one
	Device Device `json:"-"` // nil without one
}
