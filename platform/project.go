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

// derivedProfile is a `[target_profile.X]`.
type derivedProfile struct {
	*scope
	base setting[string]
}

// DeviceFile is the text of a device file, and the name that diagnostics give it.
type DeviceFile struct{ Name, Text string }

// Scope is a kind of table in a manifest.
type Scope uint8

// The tables that hold platform keys.
const (
	TopLevelScope      Scope = iota
	VariantScope             // [variant.V]
	TargetScope              // [target.T]
	TargetVariantScope       // [target.T.variant.V]
)

// Keys returns the keys of such a table that ReadProject reads.
func (s Scope) Keys() []string {
	shared := []string{"profile", "capabilities", "limits", "context", "panic", "panic_handler", "allocation", "parameters"}
	switch s {
	case TopLevelScope:
		return []string{"build", "profile", "parameters", "target_profile", "mapping"}
	case VariantScope:
		return append(shared, "os", "arch", "cpu", "features", "abi", "tune_cpu", "device",
			"toolchain", "c_runtime", "c_runtime_version", "c_bindings", "llvm_triple")
	}
	return shared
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
		p.mappings = append(p.mappings, readMapping(v, manifestLevel))
	}
	p.variants = readTable[string](tableOrNil(manifest.Get("variant")), p.readVariant)
	p.targets = readTable[string](tableOrNil(manifest.Get("target")), func(v *config.Value) projectTarget {
		return projectTarget{p.readScope(v), readTable[string](tableOrNil(v.Get("variant")), p.readScope)}
	})
	if !problems.Failed() {
		p.checkUnusedVariants(manifest)
	}
	return p
}

// tableOrNil passes over a value whose kind the manifest's reader reports.
func tableOrNil(v *config.Value) *config.Value {
	if v.Kind() != config.Table {
		return nil
	}
	return v
}

// checkKey reports the name of a profile that is not `[a-z][a-z0-9_-]*`.
func checkKey(v *config.Value) {
	if v.Key == "" || v.Key[0] < 'a' || strings.Trim(v.Key, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		v.KeyErrorf("the name `%s` must be a lower-case letter, then such letters, digits, `_` or `-`", v.Key)
	}
}

func (p *Project) readOptions(manifest *config.Value) {
	p.profiles = readTable[string](manifest.Get("profile"), func(v *config.Value) (o options) {
		checkKey(v)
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

func (p *Project) readTargetProfiles(table *config.Value) {
	p.targetProfiles = readTable[string](table, func(v *config.Value) *derivedProfile {
		checkKey(v)
		profile := &derivedProfile{scope: newScope(manifestLevel)}
		profile.readName(&profile.base, v.Only("base", "capabilities", "limits", "context", "panic", "panic_handler").Require("base"))
		profile.readPolicies(v)
		return profile
	})
	if len(p.targetProfiles) == 0 {
		return
	}
	leadsToFamily := map[string]bool{}
	for _, v := range table.Entries() {
		if isFamily(v.Key) {
			v.Problems().Errorf(diag.RegistryDefinition, v.KeyAt, "the target profile `%s` is built in, and cannot be defined again", v.Key).
				Helpf(`give yours another name, and `+"`base = \"%s\"`", v.Key)
			continue
		}
		p.checkTargetProfile(p.targetProfiles[v.Key].base, v.Problems())
		onPath := map[string]bool{}
		for name := v.Key; p.targetProfiles[name] != nil && !isFamily(name) && !leadsToFamily[name]; name = p.targetProfiles[name].base.value {
			if onPath[name] {
				v.Problems().Errorf(diag.RegistryDefinition, p.targetProfiles[name].base.at, "the target profile `%s` is derived from itself", name)
				break
			}
			onPath[name] = true
		}
		for name := range onPath {
			leadsToFamily[name] = true // or has been reported
		}
	}
}

// checkTargetProfile reports a reference to a target profile that does not exist.
func (p *Project) checkTargetProfile(name setting[string], problems *config.Problems) {
	if !name.isSet() || isFamily(name.value) || p.targetProfiles[name.value] != nil {
		return
	}
	problem := unknown(problems, name.at, "target profile", name.value, slices.Concat(convert[string](families), sortedKeys(p.targetProfiles)))
	if slices.Contains(p.buildProfileNames(), name.value) {
		problem.Helpf("`%s` is a build profile: choose it with --profile, or as `profile` in `[build]`", name.value)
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
	for _, target := range tableOrNil(manifest.Get("target")).Entries() {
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
		if _, err := resolve(Request{Project: p, Variant: variant}, discoverHost()); err != nil && err.Category == UnknownDefinition {
			manifest.Problems().Add(err.problems.List[0])
		}
	}
}

// scopes returns the manifest's levels for a target and a variant, from low to high.
func (p *Project) scopes(target, variant string) []*scope {
	all := []*scope{p.variants[variant], p.targets[target].scope, p.targets[target].variants[variant]}
	return slices.DeleteFunc(all, func(s *scope) bool { return s == nil })
}
