package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const nativeCPU = "native"

// resolveMachine settles the CPU, its features and the ABI, in that order.
func (p *Plan) resolveMachine(request Request, wanted target, host host) (err *Error) {
	definitions := builtIn()
	table, cpus := definitions.Features[wanted.architecture], definitions.CPUs[wanted.architecture]
	baseline := definitions.Platforms[p.name].CPU
	for name, cpu := range cpus {
		if cpu.Triple != "" && cpu.Triple == wanted.head {
			baseline = name
		}
	}
	if p.machine.CPU, err = p.findCPU(request.CPU, baseline, host); err != nil {
		return err
	}
	if p.machine.TuneCPU, err = p.findCPU(request.TuneCPU, p.machine.CPU, host); err != nil {
		return err
	}
	features := cpus[p.machine.CPU].Features
	if strings.EqualFold(request.CPU, nativeCPU) {
		features = slices.Concat(features, host.features(table))
	}
	if p.features, err = table.change(features, request.Features); err != nil {
		return err
	}
	if p.machine.ABI, err = p.findABI(strings.ToLower(request.ABI), wanted.ending); err != nil {
		return err
	}
	p.image.ELFFlags = definitions.ABIs[p.machine.ABI].ELFFlags
	for _, feature := range p.features {
		p.image.ELFFlags |= table[feature].ELFFlags
	}
	return nil
}

// findCPU returns the registry's name of a CPU. That of "native" is the default, with more features.
func (p *Plan) findCPU(written, byDefault string, host host) (string, *Error) {
	name, own := strings.ToLower(cmp.Or(written, byDefault)), p.machine.Architecture
	if _, known := builtIn().CPUs[own][name]; known {
		return name, nil
	}
	if name == nativeCPU && host.architecture == own {
		return byDefault, nil
	}
	choices := slices.Sorted(maps.Keys(builtIn().CPUs[own]))
	for architecture, cpus := range builtIn().CPUs {
		if _, known := cpus[name]; known || name == nativeCPU && host.architecture == architecture {
			return "", &Error{
				UnsupportedCombination, fmt.Sprintf("the CPU `%s` is for %s, but the platform is `%s`", name, architecture, p.name),
				"choose another platform with --target, or one of " + strings.Join(choices, ", "),
			}
		}
	}
	return "", unknown(UnknownDefinition, "CPU", written, choices)
}

// featureTable holds the features of one architecture.
type featureTable map[Feature]featureEntry

// closure returns features with all that they need, sorted.
func (t featureTable) closure(features ...Feature) []Feature {
	all := slices.Clone(features)
	for i := 0; i < len(all); i++ {
		all = append(all, t[all[i]].Needs...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// change applies a list such as "+a,-b", whose order means nothing. Adding a feature adds those
// that it needs, and removing one removes those that need it.
func (t featureTable) change(features []Feature, list string) ([]Feature, *Error) {
	added, removed, err := t.parseChanges(list)
	if err != nil {
		return nil, err
	}
	isRemoved := func(feature Feature) bool { return slices.Contains(removed, feature) }
	for _, feature := range added {
		if isRemoved(feature) {
			return nil, &Error{Category: InvalidConfiguration, Message: fmt.Sprintf("the feature `%s` is both added and removed", feature)}
		}
		needs := t.closure(feature)
		if at := slices.IndexFunc(needs, isRemoved); at >= 0 {
			return nil, &Error{Category: UnsupportedCombination, Message: fmt.Sprintf("the feature `%s` needs `%s`, which is removed", feature, needs[at])}
		}
	}
	return slices.DeleteFunc(t.closure(slices.Concat(features, added)...), func(feature Feature) bool {
		return slices.ContainsFunc(t.closure(feature), isRemoved)
	}), nil
}

func (t featureTable) parseChanges(list string) (added, removed []Feature, err *Error) {
	if list == "" {
		return nil, nil, nil
	}
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		if item = strings.TrimSpace(item); item == "" || item[0] != '+' && item[0] != '-' {
			return nil, nil, &Error{
				InvalidConfiguration, fmt.Sprintf("`%s` in the list of features starts with neither `+` nor `-`", item),
				"`+name` adds a feature, and `-name` removes one",
			}
		}
		feature := Feature(item[1:])
		if _, known := t[feature]; !known {
			var choices []string
			for _, choice := range slices.Sorted(maps.Keys(t)) {
				choices = append(choices, string(choice))
			}
			return nil, nil, unknown(UnknownDefinition, "feature", item[1:], choices)
		}
		if item[0] == '+' {
			added = append(added, feature)
		} else {
			removed = append(removed, feature)
		}
	}
	return added, removed, nil
}

// findABI returns the ABI that a name or a triple's ending asks for, or else the widest possible.
func (p *Plan) findABI(name, ending string) (string, *Error) {
	definitions := builtIn()
	choices := definitions.Architectures[string(p.machine.Architecture)].ABIs
	refuse := func(format string, args ...any) (string, *Error) {
		return "", &Error{UnsupportedCombination, fmt.Sprintf(format, args...), "the ABIs of `" + p.name + "` are " + strings.Join(choices, ", ")}
	}
	if ending != "" && ending != "gnu" && ending != "musl" {
		at := slices.IndexFunc(choices, func(abi string) bool { return slices.Contains(definitions.ABIs[abi].Endings, ending) })
		switch {
		case at < 0:
			return refuse("no triple of `%s` ends in `%s`", p.name, ending)
		case name != "" && name != choices[at]:
			return refuse("the triple asks for the ABI `%s`, but --abi for `%s`", choices[at], name)
		}
		name = choices[at]
	}
	lacks := func(abi string) int {
		return slices.IndexFunc(definitions.ABIs[abi].Needs, func(feature Feature) bool { return !p.Has(feature) })
	}
	switch _, known := definitions.ABIs[name]; {
	case name == "":
		return choices[slices.IndexFunc(choices, func(abi string) bool { return lacks(abi) < 0 })], nil
	case !known:
		return "", unknown(UnknownDefinition, "ABI", name, choices)
	case !slices.Contains(choices, name):
		return refuse("the ABI `%s` is for another architecture", name)
	case lacks(name) >= 0:
		return refuse("the ABI `%s` needs the feature `%s`, which this CPU lacks", name, definitions.ABIs[name].Needs[lacks(name)])
	}
	return name, nil
}
