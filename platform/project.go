package platform

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Project holds what a manifest and its device files say about platforms. It does not change, so
// the plans of all variants can be resolved from it at once.
type Project struct {
	options        options
	profiles       map[string]options
	defaultProfile setting[string]
	parameters     []setting[Parameter]
	targetProfiles map[string]*derivedProfile
	variants       map[string]*scope
	targets        map[string]projectTarget
	mappings       []mappingDeclaration
	devices        []*Device

	hardware, access *config.Value // the tables of those names
}

type projectTarget struct {
	*scope
	variants map[string]*scope
}

// DeviceFile is the text of a device file, and the name that diagnostics give it.
type DeviceFile struct{ Name, Text string }

// ManifestKeys returns the keys that ReadProject reads: at the top of a manifest, in a `[variant.V]`,
// and in a `[target.T]` or a `[target.T.variant.V]`. The manifest's reader refuses what nobody reads.
func ManifestKeys() (top, variant, target []string) {
	top = []string{"build", "profile", "parameters", "target_profile", "mapping"}
	target = []string{"profile", "capabilities", "limits", "context", "panic", "panic_handler", "allocation", "parameters"}
	machine := []string{"os", "arch", "cpu", "features", "abi", "tune_cpu", "device", "toolchain", "c_runtime", "c_runtime_version", "c_bindings", "llvm_triple"}
	return top, slices.Concat(target, machine), target
}

// ReadProject reads the platform keys of a manifest's root table, and the project's device files.
// It reports to the manifest's problems, and its result is of use only if there are no errors.
func ReadProject(manifest *config.Value, devices []DeviceFile) *Project {
	p, problems := &Project{}, manifest.Problems()
	for _, file := range devices {
		if device := readDevice(file, problems); device != nil && p.isNewDevice(device, problems) {
			p.devices = append(p.devices, device)
		}
	}
	p.readOptions(manifest)
	p.hardware, p.access = manifest.Get("hardware"), manifest.Get("access")
	declarations := newScope(manifestLevel)
	declarations.readParameters(manifest.Get("parameters"))
	p.parameters = declarations.parameters
	p.readTargetProfiles(manifest.Get("target_profile"))
	for _, v := range manifest.Get("mapping").Entries() {
		p.mappings = append(p.mappings, readMapping(v))
	}
	p.variants = readTable[string](manifest.Get("variant").IfTable(), p.readVariant)
	p.targets = readTable[string](manifest.Get("target").IfTable(), func(v *config.Value) projectTarget {
		return projectTarget{p.readScope(v), readTable[string](v.Get("variant").IfTable(), p.readScope)}
	})
	if !problems.Failed() {
		p.checkUnusedVariants(manifest)
	}
	return p
}

func (p *Project) readOptions(manifest *config.Value) {
	p.profiles = readTable[string](manifest.Get("profile"), func(v *config.Value) (o options) {
		o.read(v.Only(optionKeys...), manifestLevel)
		return o
	})
	build := manifest.Get("build").Only(append([]string{"profile"}, optionKeys...)...)
	p.options.read(build, manifestLevel)
	newScope(manifestLevel).readName(&p.defaultProfile, build.Get("profile"))
	if name := p.defaultProfile; name.isSet() && !slices.Contains(p.buildProfileNames(), name.value) {
		unknown(manifest.Problems(), name.at, "build profile", name.value, p.buildProfileNames())
	}
}

func (p *Project) readScope(table *config.Value) *scope {
	s, problems := newScope(manifestLevel), table.Problems()
	s.readOverrides(table)
	s.settle(problems)
	p.checkTargetProfile(s.profile, problems)
	if len(s.parameters) > 0 {
		declared := p.declaredParameters()
		for _, change := range s.parameters {
			declared.override(change, problems)
		}
	}
	return s
}

func (p *Project) readVariant(table *config.Value) *scope {
	s := p.readScope(table)
	s.readMachine(table)
	if table.Get("device") == nil && (table.Get("os") == nil) != (table.Get("arch") == nil) {
		table.KeyErrorf("`%s` must give both `os` and `arch`, or a `device`, or none of them to mean the host", table.Path())
	}
	return s
}

func (p *Project) declaredParameters() parameterTable {
	table := parameterTable{}
	for _, declared := range p.parameters {
		table[declared.value.Name] = declared
	}
	return table
}

// checkUnusedVariants reports the unknown names in variants that no build resolves. Those in the
// others are left to Resolve, so that one variant can fail alone.
func (p *Project) checkUnusedVariants(manifest *config.Value) {
	used := map[string]bool{}
	for _, target := range manifest.Get("target").IfTable().Entries() {
		if variants := target.Get("variants"); variants.Kind() == config.Array {
			for _, item := range variants.Items() {
				used[strings.Trim(item.Shown(), `"`)] = true
			}
		}
	}
	for _, variant := range sortedKeys(p.variants) {
		if used[variant] {
			continue
		}
		if _, err := resolve(Request{Project: p, Variant: variant}, discoverHost()); err != nil && err.ID == diag.UnknownPlatformName {
			manifest.Problems().Add(err.problems.List[0])
		}
	}
}

// scopes returns the manifest's levels for a target and a variant, from low to high.
func (p *Project) scopes(target, variant string) []*scope {
	all := []*scope{p.variants[variant], p.targets[target].scope, p.targets[target].variants[variant]}
	return slices.DeleteFunc(all, func(s *scope) bool { return s == nil })
}
