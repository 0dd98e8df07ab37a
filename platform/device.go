package platform

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Device describes a chip or a board. Its lists are sorted by name, but for Regions.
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

	Regions     []Region     `json:"regions"` // in the order of the file, which places code and data
	Mappings    []Mapping    `json:"mappings,omitempty"`
	Peripherals []Peripheral `json:"peripherals,omitempty"`
	Interrupts  []Interrupt  `json:"interrupts,omitempty"`

	Console     *Unit    `json:"console,omitempty"`
	Clock       *Clock   `json:"clock,omitempty"`
	Termination Unit     `json:"termination"`
	PLIC        *Unit    `json:"plic,omitempty"`
	CLINT       *Unit    `json:"clint,omitempty"`
	Emulator    []string `json:"emulator,omitempty"` // a command, in which "{elf}" stands for the image

	EmulatorDrops []Loss `json:"emulator_drops,omitempty"`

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

// Mapping says where the CPU sees a region, who arranged that, and for how long.
type Mapping struct {
	Name          string `json:"name"`
	Region        string `json:"region"`
	Base          uint64 `json:"base"`
	Establishment string `json:"establishment"` // "reset-identity", "boot-contract" or "runtime"
	Lifetime      string `json:"lifetime"`      // "image" or "scoped"

	declared *config.Value // nil for the one that a region gets by itself
}

// Peripheral is a block of registers.
type Peripheral struct {
	Name      string     `json:"name"`
	Region    string     `json:"region"`
	Offset    uint64     `json:"offset"`
	Registers []Register `json:"registers"`
}

// Register is what the hardware permits at an offset of its peripheral.
type Register struct {
	Name   string `json:"name"`
	Offset uint64 `json:"offset"`
	Width  int    `json:"width"`  // in bits
	Access string `json:"access"` // "read", "write" or "read-write"
}

// Interrupt is a line of the NVIC, or a source of the PLIC.
type Interrupt struct {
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
	d.Layers, d.Regions, d.Mappings = slices.Clone(d.Layers), slices.Clone(d.Regions), slices.Clone(d.Mappings)
	d.Peripherals, d.Interrupts, d.Emulator = slices.Clone(d.Peripherals), slices.Clone(d.Interrupts), slices.Clone(d.Emulator)
	for i := range d.Peripherals {
		d.Peripherals[i].Registers = slices.Clone(d.Peripherals[i].Registers)
	}
	d.EmulatorDrops = slices.Clone(d.EmulatorDrops)
	d.Console, d.Clock, d.PLIC, d.CLINT = clone(d.Console), clone(d.Clock), clone(d.PLIC), clone(d.CLINT)
	return &d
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

//go:embed devices
var builtInDevices embed.FS

const deviceExtension = ".toml"

func builtInDeviceNames() (names []string) {
	entries, _ := builtInDevices.ReadDir("devices") // it is embedded
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), deviceExtension))
	}
	return names
}

func builtInDeviceFile(name string) (DeviceFile, bool) {
	text, err := builtInDevices.ReadFile("devices/" + name + deviceExtension)
	return DeviceFile{name + deviceExtension, string(text)}, err == nil
}

// isNewDevice reports a device whose name is taken.
func (p *Project) isNewDevice(device *Device, problems *config.Problems) bool {
	at := device.origin("name").at
	if _, isBuiltIn := builtInDeviceFile(device.Name); isBuiltIn {
		problems.Errorf(diag.RegistryDefinition, at, "the device `%s` is built in, and cannot be defined again", device.Name).Helpf("give yours another name")
		return false
	}
	if other := p.device(device.Name); other != nil {
		problems.Errorf(diag.RegistryDefinition, at, "the device `%s` is defined twice", device.Name).NoteAt(other.origin("name").at, "it is also defined here")
		return false
	}
	return true
}

func (p *Project) device(name string) *Device {
	if at := slices.IndexFunc(p.devices, func(d *Device) bool { return d.Name == name }); at >= 0 {
		return p.devices[at]
	}
	return nil
}

// ReadDevice reads and validates a device file. Its errors are of type *Error.
func ReadDevice(path string) (*Device, error) {
	var problems config.Problems
	device := (&Project{}).openDevice(path, &problems)
	if problems.Failed() {
		return nil, newError(problems.List...)
	}
	return device, nil
}

// openDevice reads a file that the user names. It may be one that is known already.
func (p *Project) openDevice(path string, problems *config.Problems) *Device {
	text, err := os.ReadFile(path)
	if err != nil {
		if detail, ok := errors.AsType[*fs.PathError](err); ok {
			err = detail.Err
		}
		problems.Errorf(diag.UnknownPlatformName, config.Place{}, "cannot read the device file `%s`: %v", path, err)
		return nil
	}
	device := readDevice(DeviceFile{path, string(text)}, problems)
	if device == nil {
		return nil
	}
	known, _ := builtInDeviceFile(device.Name)
	if other := p.device(device.Name); other != nil {
		known.Text = other.root.At.File.Text
	}
	if known.Text != string(text) && !p.isNewDevice(device, problems) {
		return nil
	}
	return device
}

func (r *resolver) resolveDevice() {
	wanted := highest(r.scopes, func(s *scope) setting[string] { return s.device })
	if !wanted.isSet() {
		return
	}
	isPath := strings.HasSuffix(wanted.value, deviceExtension) || strings.ContainsAny(wanted.value, `/\`)
	r.deviceFrom, r.plan.device = wanted.origin, r.project.device(wanted.value)
	switch file, isBuiltIn := builtInDeviceFile(wanted.value); {
	case isPath && r.request.Device != "":
		r.plan.device = r.project.openDevice(r.request.Device, &r.problems)
	case isBuiltIn:
		r.plan.device = readDevice(file, &r.problems)
	case r.plan.device == nil:
		problem := unknown(&r.problems, wanted.at, "device", wanted.value, r.plan.Choices(SelectDevice))
		if isPath {
			problem.Helpf("put the file in `.sec/devices`, and write the `name` that it gives")
		}
	}
}

// resolveMappings adds the manifest's mappings to the device's.
func (r *resolver) resolveMappings() {
	if r.plan.device == nil {
		return
	}
	device := r.plan.Device()
	for _, declaration := range r.project.mappings {
		// A project may have several devices, and a mapping is for those that have its region.
		if _, applies := device.region(declaration.Region); applies || !r.project.hasRegion(declaration.Region) {
			device.addMapping(declaration, &r.problems)
		}
	}
	r.plan.device = device
	for _, region := range device.Regions {
		shown := fmt.Sprintf("%s, %s at %#x", region.Kind, config.FormatSize(region.Size), region.Base)
		r.recordAs("memory."+region.Name, shown, device.origin("memory."+region.Name), fixedByDevice)
	}
	for _, mapping := range device.Mappings {
		from := device.origin("memory." + mapping.Region)
		if mapping.declared != nil {
			if from.at = mapping.declared.KeyAt; from.at.File != device.root.At.File {
				from.level = manifestLevel
			}
		}
		shown := fmt.Sprintf("%s at %#x, %s, %s", mapping.Region, mapping.Base, mapping.Establishment, mapping.Lifetime)
		r.recordAs("mapping."+mapping.Name, shown, from, fixedByDevice)
	}
}

// hasRegion reports whether the device of any variant has a region.
func (p *Project) hasRegion(name string) bool {
	for _, variant := range p.variants {
		device := p.device(variant.device.value)
		if file, isBuiltIn := builtInDeviceFile(variant.device.value); isBuiltIn {
			device = readDevice(file, &config.Problems{})
		}
		if device != nil {
			if _, has := device.region(name); has {
				return true
			}
		}
	}
	return false
}
