package platform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
)

// Device describes a chip or a board. Its fields have the meanings of the keys of a device file.
type Device struct {
	Name         string       `json:"name"`
	Board        string       `json:"board"`
	Architecture Architecture `json:"arch"`
	CPU          string       `json:"cpu"`
	ABI          string       `json:"abi,omitempty"`
	PriorityBits int          `json:"priority_bits,omitempty"`
	DefaultStack uint64       `json:"default_stack"`
	StackGuard   string       `json:"stack_guard"` // "mpu", "pmp" or "none"
	Layers       []string     `json:"layers,omitempty"`

	Regions []Region `json:"regions"` // in the order of the file, which places code and data

	Console     *Unit    `json:"console,omitempty"`
	Clock       *Clock   `json:"clock,omitempty"`
	Termination Unit     `json:"termination"`
	PLIC        *Unit    `json:"plic,omitempty"`
	CLINT       *Unit    `json:"clint,omitempty"`
	Emulator    []string `json:"emulator,omitempty"` // a command, in which "{elf}" stands for the image

	EmulatorDrops []Loss `json:"emulator_drops,omitempty"`

	// These are sorted by name. Copies of a device share them.
	mappings    []deviceMapping
	peripherals []devicePeripheral
	interrupts  []deviceInterrupt

	required []featureChange
	root     *config.Value
}

// Loss is a way in which an emulated console drops bytes, which secc then works around.
type Loss string

// The losses.
const (
	EarlyInput   Loss = "early-input"   // what arrives before the receiver is enabled
	UnreadOutput Loss = "unread-output" // what a full pipe does not take at once
)

// RegionKind says what a range of addresses holds.
type RegionKind string

// The kinds of region.
const (
	FlashRegion RegionKind = "flash"
	RAMRegion   RegionKind = "ram"
	MMIORegion  RegionKind = "mmio"
)

// Region is a range of one of the device's address spaces.
type Region struct {
	Name        string     `json:"name"`
	Kind        RegionKind `json:"kind"`
	Space       string     `json:"space"`
	Base        uint64     `json:"base"`
	Size        uint64     `json:"size"`
	Permissions string     `json:"permissions"` // some of "rwx"
	Granularity uint64     `json:"granularity"` // the bytes of its smallest access
	ByteOrder   string     `json:"byte_order"`
	Ordering    string     `json:"ordering"`
	DMA         bool       `json:"dma"`
	Cacheable   bool       `json:"cacheable"`
}

// deviceMapping says where the CPU sees a region, who arranged that, and for how long.
type deviceMapping struct {
	Name          string `json:"name"`
	Region        string `json:"region"`
	Base          uint64 `json:"base"`
	Establishment string `json:"establishment"` // "reset-identity", "boot-contract" or "runtime"
	Lifetime      string `json:"lifetime"`      // "image" or "scoped"

	declared *config.Value // nil for the one that a region gets by itself
}

// devicePeripheral is a block of registers.
type devicePeripheral struct {
	Name      string           `json:"name"`
	Region    string           `json:"region"`
	Offset    uint64           `json:"offset"`
	Registers []deviceRegister `json:"registers"`
}

// deviceRegister is what the hardware permits at an offset of its peripheral.
type deviceRegister struct {
	Name   string `json:"name"`
	Offset uint64 `json:"offset"`
	Width  int    `json:"width"`  // in bits
	Access string `json:"access"` // "read", "write" or "read-write"
}

// deviceInterrupt is a line of the NVIC, or a source of the PLIC.
type deviceInterrupt struct {
	Name   string `json:"name"`
	Number int    `json:"number"`
}

// Unit is a piece of hardware that the run time drives.
type Unit struct {
	Kind        string `json:"kind,omitempty"` // a console's kind, or the termination's action
	Base        uint64 `json:"base,omitempty"`
	MaxPriority int    `json:"max_priority,omitempty"` // of a PLIC
	Driver      string `json:"module,omitempty"`       // the import path of the project's own driver for a console
}

// Clock is the monotonic clock.
type Clock struct {
	Source string `json:"source"`
	Hz     uint64 `json:"hz"`
}

// Device returns a copy of the plan's device, or nil.
func (p *Plan) Device() *Device {
	if p.device == nil {
		return nil
	}
	d := *p.device
	d.Layers, d.Regions = slices.Clone(d.Layers), slices.Clone(d.Regions)
	d.Emulator, d.EmulatorDrops = slices.Clone(d.Emulator), slices.Clone(d.EmulatorDrops)
	d.Console, d.Clock, d.PLIC, d.CLINT = clone(d.Console), clone(d.Clock), clone(d.PLIC), clone(d.CLINT)
	return &d
}

// ConsoleDriver returns the import path of the project's module that drives the console, or "".
func (p *Plan) ConsoleDriver() string {
	if !p.isFirmware || p.device == nil || p.device.Console == nil {
		return ""
	}
	return p.device.Console.Driver
}

func clone[T any](pointer *T) *T {
	if pointer == nil {
		return nil
	}
	return new(*pointer)
}

// Code returns the region that code goes in: the first flash, or else that of the data.
func (d *Device) Code() Region { return cmp.Or(d.first(FlashRegion), d.Data()) }

// Data returns the first RAM region.
func (d *Device) Data() Region { return d.first(RAMRegion) }

func (d *Device) first(kind RegionKind) Region {
	if at := slices.IndexFunc(d.Regions, func(region Region) bool { return region.Kind == kind }); at >= 0 {
		return d.Regions[at]
	}
	return Region{}
}

func (d *Device) region(name string) (Region, bool) {
	if at := slices.IndexFunc(d.Regions, func(region Region) bool { return region.Name == name }); at >= 0 {
		return d.Regions[at], true
	}
	return Region{}, false
}

func (d *Device) ramBytes() (total uint64) {
	for _, region := range d.Regions {
		if region.Kind == RAMRegion {
			total += region.Size
		}
	}
	return total
}

// has reports whether the device gives firmware a capability.
func (d *Device) has(c Capability) bool {
	switch c {
	case Console:
		return d.Console != nil
	case Timer:
		return d.Clock != nil
	case MMIO:
		return d.first(MMIORegion).Size != 0
	default:
		return d.PriorityBits != 0 || d.PLIC != nil || d.CLINT != nil
	}
}

// origin returns the place of a key of `[device]` or of a dotted path, or else that of `[device]`.
func (d *Device) origin(path string) origin {
	header := d.root.Get("device")
	table, key, isNested := strings.Cut(path, ".")
	other := d.root.Get(table)
	if isNested {
		other = other.Get(key)
	}
	return origin{level: deviceLevel, at: cmp.Or(header.Get(path), other, header).KeyAt}
}
