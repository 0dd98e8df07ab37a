package typed

import (
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// BitsOf returns the outermost register that a place is a field of, and where the field lies in
// it. The register is nil for any other node.
func BitsOf(node Node) (register Node, offset, width int) {
	for {
		field, isField := node.(*Field)
		if !isField || !field.Place.Info().Type.Is(types.Register) {
			return register, offset, width
		}
		bits := &field.Place.Info().Type.Fields()[field.Index]
		offset += bits.BitOffset
		if register == nil {
			width = bits.BitWidth
		}
		register, node = field.Place, field.Place
	}
}

// Port is the hardware register that a binding or a handle stands for.
type Port struct {
	Address uint64
	Width   int // in bits
	// HasState says that the binding is a variable, with shadow fields or `let mut` members.
	// Any other binding has no storage, and a reference to it is Address.
	HasState bool
	// InConstant says that the first value of some static may refer to the binding.
	InConstant bool
	// Granted is how the access plan reaches the register; it is nil without a plan.
	Granted *hardware.Granted
}

// AccessKind is what an Access does.
type AccessKind uint8

// The kinds of access. The last three only concern shadow fields, and give their first argument back.
const (
	BusLoad     AccessKind = iota // Shadow becomes known
	BusStore                      // Shadow becomes known
	ShadowRead                    // Shadow must be known
	ShadowWrite                   // Shadow becomes known
	ShadowTest                    // Shadow is known if the result is true
)

// Access marks an Intrinsic as an operation on a hardware register. Unless Handle is set, the
// intrinsic's last argument is a reference to the hardware instance.
type Access struct {
	Kind   AccessKind
	Span   source.Span
	Field  string // the one that source names, if any
	Shadow uint64 // the bits of some shadow fields
	// Updates marks a store that writes back what a load has just given.
	Updates bool
	Handle  *Port
	// Site is set once the access plan's checks have passed: the number, from 1, of its first site in the evidence.
	Site int32
}
