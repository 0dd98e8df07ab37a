package hardware

import (
	"fmt"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Device gives the registers of a device file.
type Device interface {
	Peripherals() []string
	// Registers returns those of a peripheral, sorted by name, and whether there is such a peripheral.
	Registers(peripheral string) ([]*Register, bool)
}

// Permission is "read", "write" or "read-write"; the empty one permits nothing.
type Permission string

// The operations, each of which is also the permission for itself.
const (
	Read  Permission = "read"
	Write Permission = "write"
)

// Permits reports whether an operation is allowed.
func (p Permission) Permits(operation Permission) bool {
	return strings.Contains(string(p), string(operation))
}

// DeviceRegion is a range of one of the device's address spaces.
type DeviceRegion struct {
	Name, Space, ByteOrder, Ordering string
	Base, Size, Granularity          uint64
	// Mapping is where the CPU sees it, unless a grant says otherwise.
	Mapping Mapping
	At      config.Place
}

// Register is a register of the device.
type Register struct {
	Peripheral, Name  string
	Region            *DeviceRegion
	Offset, OwnOffset uint64 // from the region, and from the peripheral
	Width             int    // in bits
	Permission        Permission
	At                config.Place
}

// Path returns the name as a grant writes it.
func (r *Register) Path() string { return r.Peripheral + "." + r.Name }

// Mapping says where the CPU sees a region, who established that, and for how long.
type Mapping struct {
	Name, Region            string
	Base                    uint64
	HasBase                 bool
	Establishment, Lifetime string
	Source                  string       // what vouches for it
	At                      config.Place `json:"-"`
}

// Plan is an access plan.
type Plan struct {
	Name   string
	Source string // the documentation that the device file cites
	Grants map[string]*Grant
}

// Grant says which registers a program may reach, through which mapping and under which predicates.
type Grant struct {
	Name        string
	Mapping     Mapping
	Permissions map[string]Permission // by the register's Path
	Requires    []string

	At       config.Place            `json:"-"`
	Places   map[string]config.Place `json:"-"` // of each permission
	Required config.Place            `json:"-"`
}

// Granted is a register as a grant reaches it. That says nothing yet about whether it may.
type Granted struct {
	*Register
	Grant *Grant
}

// Address returns where the CPU sees the register.
func (g *Granted) Address() uint64 { return g.Grant.Mapping.Base + g.Offset }

// Failure is a check that an access does not pass.
type Failure struct {
	ID      diag.ID
	Message string
	At      config.Place // of the declaration that it conflicts with
	Note    string
}

const systemSpace = "system"

// Problem says why a mapping does not fix a region's addresses for the life of the image, or returns "".
func (m *Mapping) Problem(region *DeviceRegion) string {
	switch {
	case !m.HasBase:
		return "is pending: it has no static base"
	case m.Establishment == "runtime":
		return "is pending: it is established at run time"
	case m.Lifetime != "image":
		return "is pending: its lifetime is `" + m.Lifetime + "`"
	case m.Base == 0:
		return "has the base 0"
	case m.Establishment != "reset-identity":
	case region.Space != systemSpace:
		return fmt.Sprintf("is `reset-identity`, but the region lies in the address space `%s`, which is not the CPU's", region.Space)
	case m.Base != region.Base:
		return fmt.Sprintf("is `reset-identity`, but has the base %#x where the region has %#x", m.Base, region.Base)
	}
	return ""
}

// Check makes the checks of an access that need no source text: all but those of the written value and the predicates.
func (g *Granted) Check(operation Permission, width, wordBytes int) (failures []Failure) {
	region, mapping, path, bytes := g.Region, &g.Grant.Mapping, g.Path(), uint64(g.Width/8)
	fail := func(id diag.ID, at config.Place, declared, format string, args ...any) {
		failures = append(failures, Failure{id, fmt.Sprintf(format, args...), at, "the " + declared + " is declared here"})
	}
	switch address, problem := g.Address(), mapping.Problem(region); {
	case !Contains(region.Size, g.Offset, bytes):
		fail(diag.AccessContainment, g.At, "register", "`%s` lies outside its region `%s`", path, region.Name)
	case mapping.Region != region.Name:
		fail(diag.AccessContainment, mapping.At, "mapping", "`%s` lies in the region `%s`, but the mapping `%s` of the grant `%s` covers `%s`",
			path, region.Name, mapping.Name, g.Grant.Name, mapping.Region)
	case problem != "":
		fail(diag.AccessMapping, mapping.At, "mapping", "`%s` cannot be reached, as the mapping `%s` %s", path, mapping.Name, problem)
	case !Addressable(mapping.Base, region.Size, wordBytes):
		fail(diag.AccessContainment, mapping.At, "mapping", "the mapping `%s` puts `%s` beyond the reach of %d-bit pointers", mapping.Name, region.Name, 8*wordBytes)
	case address%bytes != 0:
		fail(diag.AccessAlignment, g.At, "register", "`%s` is at %#x, which is not aligned for %d bits", path, address, g.Width)
	case address%region.Granularity != 0 || bytes%region.Granularity != 0:
		fail(diag.AccessAlignment, region.At, "region", "`%s` has %d bits at %#x, but the region `%s` is accessed in units of %d bytes",
			path, g.Width, address, region.Name, region.Granularity)
	}
	if width != g.Width {
		fail(diag.AccessWidth, g.At, "register", "this access has %d bits, but `%s` takes transactions of %d", width, path, g.Width)
	}
	switch granted := g.Grant.Permissions[path]; {
	case !g.Permission.Permits(operation):
		fail(diag.AccessPermission, g.At, "register", "the hardware does not permit a %s of `%s`", operation, path)
	case granted == "":
		fail(diag.AccessPermission, g.Grant.At, "grant", "the grant `%s` does not list `%s`", g.Grant.Name, path)
	case !granted.Permits(operation):
		fail(diag.AccessPermission, g.Grant.Places[path], "permission", "this is a %s of `%s`, but the grant `%s` permits only `%s`", operation, path, g.Grant.Name, granted)
	}
	if region.ByteOrder != "little" {
		fail(diag.AccessByteOrder, region.At, "region", "`%s` lies in a region with `%s` byte order, which the target does not support", path, region.ByteOrder)
	} else if region.Ordering == "normal" {
		fail(diag.AccessByteOrder, region.At, "region", "`%s` lies in a region with `normal` ordering, where the target does not keep accesses apart and in order", path)
	}
	return failures
}
