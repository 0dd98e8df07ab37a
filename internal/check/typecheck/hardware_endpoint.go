package typecheck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

// description is a `hardware` declaration. Once it is resolved, the field for its kind is set, unless it has errors.
type description struct {
	env      *env
	syntax   *ast.Hardware
	resolved bool

	region   *hardware.Region
	resource *hardware.Resource
	endpoint *endpoint
}

// endpoint is one register on the bus, whether source, the manifest or the device describes it.
type endpoint struct {
	hardware.Endpoint
	address  uint64
	region   hardware.RegionKind
	resource *hardware.Resource
}

// busRules is what an endpoint allows. All bindings of one type agree on it.
type busRules struct {
	readable, writable bool
	readEffect         hardware.ReadEffect
	writeOperation     hardware.WriteOperation
}

func (p *endpoint) rules() busRules {
	return busRules{
		readable: len(p.ReadWidths) > 0, writable: len(p.WriteWidths) > 0,
		readEffect:     cmp.Or(p.ReadEffect, hardware.NonDestructive),
		writeOperation: cmp.Or(p.WriteOperation, hardware.Replace),
	}
}

// endpointTable holds the program's endpoints and bindings.
type endpointTable struct {
	setup        hardware.Setup
	spans        config.Spans
	descriptions []*description
	peripherals  map[string][]*hardware.Register
	ofRegisters  map[*hardware.Register]*endpoint
	ofManifest   map[string]*endpoint // by key; nil after an error
	memories     []platform.Region    // the device's
	bindings     []*binding
	bound        bool // the bindings have been compared
}

func (e *env) collectHardware(syntax *ast.Hardware) {
	e.checkAttributes(syntax.Attributes, e.placement(0))
	if e.closedByPlan(syntax.Name.Span, "a `hardware` declaration") {
		e.declare(syntax.Name, entity{})
		return
	}
	d := &description{env: e, syntax: syntax}
	e.declare(syntax.Name, entity{kind: hardwareEntity, description: d})
	e.hardware.descriptions = append(e.hardware.descriptions, d)
}

// describedBy finds the sound declaration of some kind that `Name` or `module.Name` stands for, or returns nil.
func (e *env) describedBy(path ast.Expr, kind string, span source.Span) *description {
	var found *entity
	switch path := path.(type) {
	case *ast.Name:
		found = e.lookupModule(path.Text)
	case *ast.Member:
		if qualifier, ok := path.Operand.(*ast.Name); ok && e.file.scope[qualifier.Text] != nil && e.file.scope[qualifier.Text].kind == moduleEntity {
			found = e.moduleMember(e.file.scope[qualifier.Text].module, path.Name)
			if found == nil {
				return nil
			}
		}
	}
	return e.described(found, kind, e.spell(path), span)
}

func (e *env) described(found *entity, kind, name string, span source.Span) *description {
	e.refer(found, span)
	switch {
	case found == nil:
		e.errorf(diag.UnknownName, span, "there is no hardware %s `%s`", kind, name)
	case found.kind == brokenEntity:
	case found.kind != hardwareEntity || found.description.syntax.Kind.Text != kind:
		e.errorf(diag.WrongKindOfName, span, "`%s` is not a hardware %s", name, kind).NoteAt(found.span, "it is declared here")
	case found.description.resolve():
		return found.description
	}
	return nil
}

// resolve reports whether the declaration is sound.
func (d *description) resolve() bool {
	if !d.resolved {
		d.resolved = true
		switch r := d.env.newMemberReader(d.syntax); d.syntax.Kind.Text {
		case "region":
			d.region = r.region()
		case "resource":
			if width := r.bits(r.take("width"), "width"); r.finish() {
				d.resource = &hardware.Resource{Name: d.syntax.Name.Text, Width: width}
			}
		default:
			d.endpoint = r.endpoint()
		}
	}
	return d.region != nil || d.resource != nil || d.endpoint != nil
}

func (r *memberReader) region() *hardware.Region {
	domain := r.take("domain")
	if text, ok := domain.(*ast.String); !ok || text.Value != "cpu-physical" {
		r.expected(domain, "domain", "\"cpu-physical\"")
	}
	region := &hardware.Region{
		Name: r.syntax.Name.Text, Kind: hardware.RegionKind(r.word("kind", "HardwareRegionKind", "MMIO", "RAM", "ROM", "Reserved")),
		Base: r.bytes("base", 0), Size: r.bytes("size", 1), Readable: r.flag("readable"), Writable: r.flag("writable"),
	}
	if !r.finish() {
		return nil
	}
	if problem := r.regionProblem(region); problem != "" {
		r.reject(r.syntax.Name, "%s", problem)
		return nil
	}
	return region
}

func (c *Checker) regionProblem(region *hardware.Region) string {
	if !hardware.Addressable(region.Base, region.Size, c.Types.WordBytes) {
		return fmt.Sprintf("the region `%s` runs past the last address of this target", region.Name)
	}
	if c.hardware.memories == nil && c.hardware.setup.Device != nil {
		c.hardware.memories = c.Plan.Device().Regions
	}
	for _, memory := range c.hardware.memories {
		overlaps := region.Base <= memory.Base+(memory.Size-1) && memory.Base <= region.Base+(region.Size-1)
		if overlaps && region.Kind == hardware.MMIO && memory.Kind != platform.MMIORegion && memory.Space == "system" {
			return fmt.Sprintf("the MMIO region `%s` overlaps the device's %s `%s`", region.Name, memory.Kind, memory.Name)
		}
	}
	return ""
}

func (r *memberReader) endpoint() *endpoint {
	written := r.unread["kind"].Value
	kind := r.word("kind", "HardwareEndpointKind", "MemoryMapped", "PortMapped", "InstructionEncoded", "RuntimeMapped", "TargetDefined")
	if kind != "" && kind != "MemoryMapped" {
		r.notImplemented(written.Extent(), "an endpoint of the kind `"+kind+"` is")
		return nil
	}
	region, resource := r.description("region"), r.description("resource")
	facts := hardware.Endpoint{Name: r.syntax.Name.Text, Offset: r.bytes("offset", 0), Size: r.bytes("size", 1), Alignment: r.bytes("alignment", 1)}
	var isEnabled bool
	facts.ReadWidths, isEnabled = r.widths("read_widths", "read_footprint", "read_effect")
	if isEnabled {
		r.word("read_footprint", "HardwareFootprintKind", "Whole")
		facts.ReadEffect = hardware.ReadEffect(r.word("read_effect", "HardwareReadEffect", "NonDestructive", "ReadClear", "ReadSet"))
	}
	facts.WriteWidths, isEnabled = r.widths("write_widths", "write_footprint", "write_operation", "completion")
	if isEnabled {
		r.word("write_footprint", "HardwareFootprintKind", "Whole")
		facts.WriteOperation = hardware.WriteOperation(r.word("write_operation", "HardwareWriteOperation", "Replace", "SetBits", "ClearBits", "ToggleBits"))
		r.word("completion", "HardwareCompletion", "Issued")
	}
	r.word("ordering", "HardwareOrdering", "Volatile")
	r.word("atomicity", "HardwareAtomicity", "Unspecified")
	r.word("context", "HardwareAccessContext", "Current")
	r.word("fault", "HardwareFaultContract", "Platform")
	if !r.finish() {
		return nil
	}
	result, problem := placeEndpoint(facts, region.region, resource.resource)
	if result == nil {
		r.reject(r.syntax.Name, "%s", problem)
	}
	return result
}

// placeEndpoint puts an endpoint in its region, or says why it does not go there.
func placeEndpoint(facts hardware.Endpoint, region *hardware.Region, resource *hardware.Resource) (*endpoint, string) {
	result := &endpoint{Endpoint: facts, address: region.Base + facts.Offset, region: region.Kind, resource: resource}
	var problem string
	switch rules := result.rules(); {
	case !rules.readable && !rules.writable:
		problem = "can be neither read nor written: both lists of widths are empty"
	case !hardware.Contains(region.Size, facts.Offset, facts.Size):
		problem = fmt.Sprintf("lies outside its region `%s`, which has %#x bytes", region.Name, region.Size)
	case result.address%facts.Alignment != 0:
		problem = fmt.Sprintf("is at %#x, which is not a multiple of its alignment, %d", result.address, facts.Alignment)
	case rules.readable && !region.Readable:
		problem = "can be read, but its region `" + region.Name + "` cannot"
	case rules.writable && !region.Writable:
		problem = "can be written, but its region `" + region.Name + "` cannot"
	default:
		return result, ""
	}
	return nil, "the endpoint `" + facts.Name + "` " + problem
}

// checkEndpoints checks what source and the manifest describe, whether or not it is bound.
func (c *Checker) checkEndpoints() {
	h := &c.hardware
	for _, d := range h.descriptions {
		d.resolve()
	}
	for _, key := range sortedNames(h.setup.Regions) {
		if problem := c.regionProblem(h.setup.Regions[key]); problem != "" && h.setup.Device != nil {
			c.Diagnostics.Errorf(diag.InvalidEndpoint, h.spans.Of(h.setup.Regions[key].At), "%s", problem)
		}
	}
	for _, key := range sortedNames(h.setup.Endpoints) {
		// One that needs source is checked where it is used, as this program may lack the module.
		if facts := h.setup.Endpoints[key]; facts.Region.Key != "" && facts.Resource.Key != "" {
			c.fileEnv(c.core.files[0]).manifestEndpoint(key, source.Span{})
		}
	}
}

// manifestEndpoint is nil after an error.
func (e *env) manifestEndpoint(key string, usedAt source.Span) *endpoint {
	h := &e.hardware
	if known, isKnown := h.ofManifest[key]; isKnown {
		return known
	}
	h.ofManifest[key] = nil
	facts := *h.setup.Endpoints[key]
	facts.Name = cmp.Or(facts.Name, key)
	region, resource := h.setup.Regions[facts.Region.Key], h.setup.Resources[facts.Resource.Key]
	if facts.Region.Key == "" {
		region = e.referredTo(facts.Region, "region", usedAt).region
	}
	if facts.Resource.Key == "" {
		resource = e.referredTo(facts.Resource, "resource", usedAt).resource
	}
	if region == nil || resource == nil {
		return nil
	}
	result, problem := placeEndpoint(facts, region, resource)
	h.ofManifest[key] = result
	if result == nil {
		e.errorf(diag.InvalidEndpoint, h.spans.Of(facts.At), "%s", problem)
	}
	return result
}

// referredTo finds the declaration in source that the manifest names. It is empty after an error.
func (e *env) referredTo(reference hardware.Reference, kind string, span source.Span) *description {
	m := e.modules[reference.Module]
	if m == nil && reference.Module == "main" {
		m = e.entry
	}
	if m == nil {
		e.errorf(diag.UnknownName, span, "the %s of this endpoint is in the module `%s`, which the program does not import", kind, reference.Module)
		return &description{}
	}
	return cmp.Or(e.described(m.scope[reference.Declaration], kind, reference.Module+"."+reference.Declaration, span), &description{})
}

// endpointAt resolves the argument of `@address`. It is nil after an error.
func (e *env) endpointAt(expr ast.Expr, span source.Span) *endpoint {
	var path []string
	head := expr
	for member, ok := head.(*ast.Member); ok; member, ok = head.(*ast.Member) {
		path, head = append(path, member.Name.Text), member.Operand
	}
	slices.Reverse(path)
	first, isPath := head.(*ast.Name)
	switch isBuiltIn := isPath && e.lookupModule(first.Text) == nil; {
	case isBuiltIn && (first.Text == "Platform" || first.Text == "Peripheral") && (len(path) == 1 || len(path) == 2):
		return e.deviceEndpoint(path, span)
	case isBuiltIn && first.Text == "Project" && len(path) == 1:
		return e.projectEndpoint(path[0], span)
	case !isPath || len(path) > 1:
		e.errorf(diag.InvalidBinding, span, "`@address` takes the name of an endpoint, and never a number").
			Helpf("write `Platform.PERIPHERAL.REGISTER`, or describe the register with `hardware endpoint`")
		return nil
	}
	return cmp.Or(e.describedBy(expr, "endpoint", span), &description{}).endpoint
}

func (e *env) projectEndpoint(name string, span source.Span) *endpoint {
	var names []string
	for _, key := range sortedNames(e.hardware.setup.Endpoints) {
		if exported := e.hardware.setup.Endpoints[key].Name; exported == name {
			return e.manifestEndpoint(key, span)
		} else if exported != "" {
			names = append(names, exported)
		}
	}
	suggestName(e.errorf(diag.UnknownName, span, "the manifest gives this variant no endpoint with the `name` `%s`", name), name, names)
	return nil
}

// registersOf returns those of one of the device's peripherals, and false after an error.
func (e *env) registersOf(peripheral string, span source.Span) ([]*hardware.Register, bool) {
	h := &e.hardware
	registers, exists := h.peripherals[peripheral]
	if !exists {
		registers, exists = h.setup.Device.Registers(peripheral)
		if exists {
			h.peripherals[peripheral] = registers
		} else {
			suggestName(e.report.Platformf(diag.UnknownPlatformName, span, "the device has no peripheral `%s`", peripheral), peripheral, h.setup.Device.Peripherals())
		}
	}
	return registers, exists
}

// deviceRegister is nil after an error.
func (e *env) deviceRegister(peripheral, name string, span source.Span) *hardware.Register {
	registers, exists := e.registersOf(peripheral, span)
	if at, found := slices.BinarySearchFunc(registers, name, func(r *hardware.Register, name string) int { return cmp.Compare(r.Name, name) }); found {
		return registers[at]
	}
	if exists {
		var names []string
		for _, register := range registers {
			names = append(names, register.Name)
		}
		suggestName(e.report.Platformf(diag.UnknownPlatformName, span, "the peripheral `%s` has no register `%s`", peripheral, name), name, names)
	}
	return nil
}

// firstRegister returns the one register at the start of a peripheral. It is nil after an error.
func (e *env) firstRegister(peripheral string, span source.Span) *hardware.Register {
	registers, exists := e.registersOf(peripheral, span)
	first := slices.DeleteFunc(slices.Clone(registers), func(r *hardware.Register) bool { return r.OwnOffset != 0 })
	if len(first) == 1 {
		return first[0]
	}
	if exists {
		e.errorf(diag.InvalidBinding, span, "`%s` has %s at offset 0", peripheral, count(len(first), "register")).
			Helpf("name one, as in `Platform.%s.REGISTER`", peripheral)
	}
	return nil
}

func (e *env) deviceEndpoint(path []string, span source.Span) *endpoint {
	var register *hardware.Register
	if len(path) == 1 {
		register = e.firstRegister(path[0], span)
	} else {
		register = e.deviceRegister(path[0], path[1], span)
	}
	if register == nil {
		return nil
	}
	// Only a grant needs the base to be stated, and not to be 0.
	mapping := register.Region.Mapping
	mapping.HasBase = mapping.HasBase || mapping.Establishment == "reset-identity"
	isAtZero := mapping.Base == 0 && register.Region.Base == 0
	if problem := mapping.Problem(register.Region); problem != "" && !isAtZero {
		e.errorf(diag.InvalidBinding, span, "`%s` has no fixed address, as the mapping `%s` %s", register.Path(), mapping.Name, problem).
			NoteAt(e.hardware.spans.Of(mapping.At), "the mapping is declared here")
		return nil
	}
	return e.endpointOf(register)
}

// endpointOf gives a register of the device its own resource, non-destructive reads and replacing writes.
func (c *Checker) endpointOf(register *hardware.Register) *endpoint {
	if known := c.hardware.ofRegisters[register]; known != nil {
		return known
	}
	result := &endpoint{
		Endpoint: hardware.Endpoint{Name: register.Path(), Size: uint64(register.Width / 8)},
		address:  register.Region.Mapping.Base + register.Offset, region: hardware.MMIO,
		resource: &hardware.Resource{Name: register.Path(), Width: register.Width},
	}
	if register.Permission.Permits(hardware.Read) {
		result.ReadWidths = []int{register.Width}
	}
	if register.Permission.Permits(hardware.Write) {
		result.WriteWidths = []int{register.Width}
	}
	c.hardware.ofRegisters[register] = result
	return result
}
