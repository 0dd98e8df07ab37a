package platform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

const resetIdentity = "reset-identity"

// mappingDeclaration is a `[mapping.X]` that has not met a device yet.
type mappingDeclaration struct {
	deviceMapping
	hasBase bool
}

func readMapping(v *config.Value) mappingDeclaration {
	v.Only("region", "base", "establishment", "lifetime")
	base, hasBase := v.Get("base").Unsigned()
	return mappingDeclaration{deviceMapping{
		Name: v.Key, Region: text(v.Require("region")), Base: base, declared: v,
		Establishment: choice(v.Get("establishment"), resetIdentity, "boot-contract", "runtime"),
		Lifetime:      choice(v.Get("lifetime"), "image", "scoped"),
	}, hasBase}
}

// findRegion returns the region that a value names, and reports one that the device lacks.
func (d *Device) findRegion(v *config.Value, problems *config.Problems) (Region, bool) {
	if v.Kind() != config.String {
		return Region{}, false
	}
	region, known := d.region(text(v))
	if !known {
		unknown(problems, v.At, "memory region", text(v), d.root.Get("memory").Keys())
	}
	return region, known
}

// addMapping declares a mapping, which takes the place of one that a region has by itself.
func (d *Device) addMapping(declaration mappingDeclaration, problems *config.Problems) {
	mapping, at := declaration.deviceMapping, declaration.declared.KeyAt
	region, known := d.findRegion(mapping.declared.Get("region"), problems)
	if !known {
		return
	}
	if !declaration.hasBase {
		mapping.Base = region.Base
	}
	index, exists := slices.BinarySearchFunc(d.mappings, mapping.Name, func(m deviceMapping, name string) int { return cmp.Compare(m.Name, name) })
	switch {
	case !fits(mapping.Base, region.Size, d.lastAddress()):
		problems.Errorf(diag.RegistryDefinition, at, "the mapping `%s`, of %s from %#x, runs past the last address, %#x", mapping.Name, config.FormatSize(region.Size), mapping.Base, d.lastAddress())
	case !exists:
		d.mappings = slices.Insert(d.mappings, index, mapping)
	case d.mappings[index].declared == nil:
		d.mappings[index] = mapping
	default:
		problems.Errorf(diag.RegistryDefinition, at, "the mapping `%s` is defined twice", mapping.Name).
			NoteAt(d.mappings[index].declared.KeyAt, "device %s defines it here", d.Name)
	}
}

// resolveMappings adds the manifest's mappings to the device's.
func (r *resolver) resolveMappings() {
	if r.plan.device == nil {
		return
	}
	device := r.plan.Device()
	device.mappings = slices.Clone(device.mappings) // other plans have the same device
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
	for _, mapping := range device.mappings {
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
