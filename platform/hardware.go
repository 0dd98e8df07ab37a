package platform

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/hardware"
)

// Hardware returns the manifest's endpoints, the access plan and the device's registers, as the
// checker needs them. The parts are shared, and must not be changed.
func (p *Plan) Hardware() hardware.Setup {
	setup := p.hardware
	if p.device != nil {
		setup.Device = registerCatalogue{p.device}
	}
	return setup
}

// resolveHardware reads tables whose shape the manifest's reader has validated.
func (r *resolver) resolveHardware() {
	if tables := r.project.hardware; tables != nil {
		r.plan.hardware.Tables = readHardwareTables(tables, r.request.Variant)
	}
	selected := highest(r.scopes, func(s *scope) setting[string] { return s.access })
	if !selected.isSet() {
		return
	}
	if r.plan.device == nil {
		r.conflict(selected.at, "the access plan `%s` needs a device, and `%s` has none", selected.value, r.plan.name).
			Helpf("give the variant a `device`, or select the plan only in the variants that have one")
		return
	}
	plan := &hardware.Plan{Name: selected.value, Source: r.plan.device.source(), Grants: map[string]*hardware.Grant{}}
	for _, grant := range r.project.access.Get(selected.value).Get("grant").Entries() {
		plan.Grants[grant.Key] = r.readGrant(grant)
	}
	r.plan.hardware.Access = plan
	r.record("access", selected, overridable)
}

func (r *resolver) readGrant(v *config.Value) *hardware.Grant {
	device := r.plan.device
	grant := &hardware.Grant{
		Name: v.Key, At: v.KeyAt, Requires: v.Get("requires").Texts(), Required: cmp.Or(v.Get("requires"), v).KeyAt,
		Permissions: map[string]hardware.Permission{}, Places: map[string]config.Place{},
	}
	var mappings []string
	for _, mapping := range device.mappings {
		if mappings = append(mappings, mapping.Name); mapping.Name == text(v.Get("mapping")) {
			grant.Mapping = device.describeMapping(mapping)
		}
	}
	if grant.Mapping.Name == "" {
		unknown(&r.problems, v.Get("mapping").At, "mapping", text(v.Get("mapping")), mappings)
	}
	for _, entry := range v.Get("registers").Entries() {
		grant.Permissions[entry.Key], grant.Places[entry.Key] = hardware.Permission(text(entry)), entry.KeyAt
		owner, name, _ := strings.Cut(entry.Key, ".")
		peripheral := device.peripheral(owner)
		if peripheral == nil {
			unknown(&r.problems, entry.KeyAt, "peripheral", owner, registerCatalogue{device}.Peripherals())
		} else if !slices.ContainsFunc(peripheral.Registers, func(register deviceRegister) bool { return register.Name == name }) {
			var paths []string
			for _, register := range peripheral.Registers {
				paths = append(paths, owner+"."+register.Name)
			}
			unknown(&r.problems, entry.KeyAt, "register", entry.Key, paths)
		}
	}
	return grant
}

func readHardwareTables(tables *config.Value, variant string) hardware.Tables {
	result := hardware.Tables{Regions: map[string]*hardware.Region{}, Resources: map[string]*hardware.Resource{}, Endpoints: map[string]*hardware.Endpoint{}}
	applying := func(kind string) []*config.Value {
		return slices.DeleteFunc(slices.Clone(tables.Get(kind).Entries()), func(v *config.Value) bool {
			return v.Get("variants") != nil && !slices.Contains(v.Get("variants").Texts(), variant)
		})
	}
	for _, v := range applying("region") {
		region := &hardware.Region{Name: v.Key, Kind: hardware.RegionKind(sourceWord(v.Get("kind"))), Base: unsigned(v.Get("base")), Size: unsigned(v.Get("size")), At: v.KeyAt}
		region.Readable, _ = v.Get("readable").Bool()
		region.Writable, _ = v.Get("writable").Bool()
		result.Regions[v.Key] = region
	}
	for _, v := range applying("resource") {
		result.Resources[v.Key] = &hardware.Resource{Name: v.Key, Width: bitCount(v.Get("width"))}
	}
	for _, v := range applying("endpoint") {
		result.Endpoints[v.Key] = &hardware.Endpoint{
			Name: text(v.Get("name")), Region: readReference(v.Get("region")), Resource: readReference(v.Get("resource")),
			Offset: unsigned(v.Get("offset")), Size: unsigned(v.Get("size")), Alignment: unsigned(v.Get("alignment")),
			ReadWidths: bitCounts(v.Get("read_widths")), WriteWidths: bitCounts(v.Get("write_widths")),
			ReadEffect: hardware.ReadEffect(sourceWord(v.Get("read_effect"))), WriteOperation: hardware.WriteOperation(sourceWord(v.Get("write_operation"))),
			At: v.KeyAt,
		}
	}
	return result
}

func unsigned(v *config.Value) uint64 {
	number, _ := v.Unsigned()
	return number
}

func bitCount(v *config.Value) int {
	bits, _ := v.Int(1, math.MaxInt32)
	return int(bits)
}

func bitCounts(list *config.Value) (counts []int) {
	for _, item := range list.Items() {
		counts = append(counts, bitCount(item))
	}
	return counts
}

func readReference(v *config.Value) hardware.Reference {
	if v.Kind() == config.Table {
		return hardware.Reference{Module: text(v.Get("module")), Declaration: text(v.Get("declaration"))}
	}
	return hardware.Reference{Key: text(v)}
}

// sourceWord spells a word such as "set_bits" as source does.
func sourceWord(v *config.Value) (word string) {
	if written := text(v); written == "mmio" || written == "ram" || written == "rom" {
		return strings.ToUpper(written)
	}
	for part := range strings.FieldsFuncSeq(text(v), func(r rune) bool { return r == '_' }) {
		word += strings.ToUpper(part[:1]) + part[1:]
	}
	return word
}

// source names the documentation that the device file was written from.
func (d *Device) source() string {
	return cmp.Or(text(d.root.Get("device").Get("source")), "the description of the device "+d.Name)
}

func (d *Device) peripheral(name string) *devicePeripheral {
	at, found := slices.BinarySearchFunc(d.peripherals, name, func(p devicePeripheral, name string) int { return cmp.Compare(p.Name, name) })
	if !found {
		return nil
	}
	return &d.peripherals[at]
}

func (d *Device) describeMapping(m deviceMapping) hardware.Mapping {
	described := hardware.Mapping{
		Name: m.Name, Region: m.Region, Base: m.Base, HasBase: true, Establishment: m.Establishment, Lifetime: m.Lifetime,
		Source: d.source(), At: d.origin("memory." + m.Region).at,
	}
	if m.declared != nil {
		described.HasBase, described.At = m.declared.Get("base") != nil, m.declared.KeyAt
	}
	if described.At.File != d.root.At.File {
		described.Source = "the project's manifest"
	}
	return described
}

// registerCatalogue implements hardware.Device.
type registerCatalogue struct{ device *Device }

func (c registerCatalogue) Peripherals() (names []string) {
	for _, peripheral := range c.device.peripherals {
		names = append(names, peripheral.Name)
	}
	return names
}

func (c registerCatalogue) Registers(name string) ([]*hardware.Register, bool) {
	d, peripheral := c.device, c.device.peripheral(name)
	if peripheral == nil {
		return nil, false
	}
	own, _ := d.region(peripheral.Region)
	region := &hardware.DeviceRegion{
		Name: own.Name, Space: own.Space, ByteOrder: own.ByteOrder, Ordering: own.Ordering,
		Base: own.Base, Size: own.Size, Granularity: own.Granularity, At: d.origin("memory." + own.Name).at,
	}
	for _, mapping := range d.mappings {
		if mapping.Region == own.Name && (region.Mapping.Name == "" || mapping.Name == own.Name) {
			region.Mapping = d.describeMapping(mapping)
		}
	}
	written := d.root.Get("peripheral").Get(name).Get("registers")
	registers := make([]*hardware.Register, len(peripheral.Registers))
	for i, register := range peripheral.Registers {
		registers[i] = &hardware.Register{
			Peripheral: name, Name: register.Name, Region: region, Offset: peripheral.Offset + register.Offset, OwnOffset: register.Offset,
			Width: register.Width, Permission: hardware.Permission(register.Access), At: written.Get(register.Name).KeyAt,
		}
	}
	return registers, true
}
