package platform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

const nativeCPU = "native"

func (r *resolver) cpu() cpuEntry {
	return r.architectures[r.plan.machine.Architecture].cpus[r.plan.machine.CPU]
}

func (r *resolver) wantedCPU() setting[string] {
	return highest(r.scopes, func(s *scope) setting[string] { return s.cpu })
}

func (r *resolver) resolveCPU() {
	p, wanted := r.plan, r.wantedCPU()
	cpus := r.architectures[p.machine.Architecture].cpus
	cpu, fixity := setting[string]{r.platforms[p.name].cpu, r.byPlatform()}, overridable
	for name, entry := range cpus {
		if entry.triple != "" && entry.triple == r.wanted.head {
			cpu = setting[string]{name, r.wantedFrom}
		}
	}
	if device := p.device; device != nil {
		cpu, fixity = setting[string]{device.CPU, device.origin("cpu")}, fixedByDevice
		if _, _, known := r.findCPU(wanted.value); (known || wanted.value == nativeCPU) && wanted.value != device.CPU {
			r.conflict(wanted.at, "device %s needs CPU %s, but %s selects %s", device.Name, device.CPU, wanted.subject(), wanted.value).
				NoteAt(cpu.at, "the requirement is here")
			return
		}
	}
	if cpu = r.chooseCPU(wanted, cpu); p.isFirmware && cpus[cpu.value].family == "" {
		r.conflict(cpu.at, "the CPU `%s` needs an operating system, but the platform is `%s`", cpu.value, p.name)
	}
	tuned := setting[string]{cpu.value, origin{level: cpu.level, why: "as cpu"}}
	tuned = r.chooseCPU(highest(r.scopes, func(s *scope) setting[string] { return s.tuneCPU }), tuned)
	p.machine.CPU, p.machine.TuneCPU, p.tuning = cpu.value, tuned.value, cpus[tuned.value].tuning
	r.record("cpu", cpu, fixity)
	r.record("tune_cpu", tuned, overridable)
}

// chooseCPU checks a CPU that the user names. That called "native" is the default, with more features.
func (r *resolver) chooseCPU(wanted, byDefault setting[string]) setting[string] {
	if !wanted.isSet() {
		return byDefault
	}
	own := r.plan.machine.Architecture
	architecture, _, known := r.findCPU(wanted.value)
	if wanted.value == nativeCPU {
		architecture, known = r.host.architecture, true
	}
	switch choices := sortedKeys(r.architectures[own].cpus); {
	case !known:
		unknown(&r.problems, wanted.at, "CPU", wanted.value, choices)
	case architecture != own:
		r.conflict(wanted.at, "the CPU `%s` is for %s, but the platform is `%s`", wanted.value, architecture, r.plan.name).
			Helpf("choose another platform, or one of %s", join(choices))
	case wanted.value != nativeCPU:
		return wanted
	}
	return byDefault
}

// featureChange is `+name` or `-name`.
type featureChange struct {
	feature Feature
	adds    bool
	origin
}

// featureTable holds the features of one architecture.
type featureTable map[Feature]featureEntry

// closure returns features with all that they need, sorted.
func (t featureTable) closure(features ...Feature) []Feature {
	all := slices.Clone(features)
	for i := 0; i < len(all); i++ {
		all = append(all, t[all[i]].needs...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// change applies the changes of one level, whose order means nothing. Adding a feature adds those
// that it needs, and removing one removes those that need it.
func (t featureTable) change(features []Feature, changes []featureChange, problems *config.Problems) []Feature {
	removed := map[Feature]bool{}
	for _, c := range changes {
		switch entry, known := t[c.feature]; {
		case !known:
			unknown(problems, c.at, "feature", string(c.feature), sortedKeys(t))
			return features
		case entry.fixed && c.adds != slices.Contains(features, c.feature):
			problems.Errorf(diag.UnsupportedCombination, c.at, "the feature `%s` is fixed by the CPU, so %s cannot change it", c.feature, c.subject())
			return features
		case !c.adds:
			removed[c.feature] = true
		}
	}
	isRemoved := func(feature Feature) bool { return removed[feature] }
	changed := slices.Clone(features)
	for _, c := range changes {
		if c.adds {
			changed = append(changed, c.feature)
		}
	}
	changed = slices.DeleteFunc(t.closure(changed...), func(feature Feature) bool { return slices.ContainsFunc(t.closure(feature), isRemoved) })
	for _, c := range changes {
		needs := t.closure(c.feature)
		switch lacking := slices.IndexFunc(needs, isRemoved); {
		case !c.adds:
		case removed[c.feature]:
			problems.Errorf(diag.InvalidConfiguration, c.at, "the feature `%s` is both added and removed", c.feature)
		case lacking >= 0:
			problems.Errorf(diag.UnsupportedCombination, c.at, "the feature `%s` needs `%s`, which is removed", c.feature, needs[lacking])
		default:
			t.checkConflicts(c, needs, changed, problems)
		}
	}
	return changed
}

func (t featureTable) checkConflicts(c featureChange, added, all []Feature, problems *config.Problems) {
	for _, feature := range added {
		for _, other := range all {
			if slices.Contains(t[feature].conflicts, other) || slices.Contains(t[other].conflicts, feature) {
				problems.Errorf(diag.UnsupportedCombination, c.at, "the feature `%s` conflicts with `%s`, which the CPU has", c.feature, other)
				return
			}
		}
	}
}

func (r *resolver) resolveFeatures() {
	p, architecture := r.plan, r.architectures[r.plan.machine.Architecture]
	table := architecture.features
	p.features = table.closure(r.cpu().features...)
	from := origin{level: platformLevel, at: r.cpu().at}
	if wanted := r.wantedCPU(); wanted.value == nativeCPU {
		p.features, from = table.closure(slices.Concat(p.features, r.host.features(table))...), wanted.origin
	}
	var required []featureChange
	if p.device != nil {
		required = p.device.required
	}
	apply := func(changes []featureChange) {
		if len(changes) > 0 {
			p.features, from = table.change(p.features, changes, &r.problems), changes[0].origin
		}
	}
	apply(required)
	for _, s := range r.scopes {
		apply(s.features)
	}
	for _, c := range required {
		if p.Has(c.feature) != c.adds {
			verbs := map[bool][2]string{true: {"needs", "removes"}, false: {"lacks", "adds"}}[c.adds]
			r.conflict(from.at, "device %s %s the feature `%s`, but %s %s it", p.device.Name, verbs[0], c.feature, from.subject(), verbs[1]).
				NoteAt(c.at, "the requirement is here")
		}
	}
	p.widths = widths{architecture.floats, slices.Concat(architecture.atomics, r.cpu().atomics)}
	for _, feature := range p.features {
		p.widths = widths{slices.Concat(p.widths.floats, table[feature].floats), slices.Concat(p.widths.atomics, table[feature].atomics)}
	}
	p.widths.floats = slices.Sorted(slices.Values(p.widths.floats))
	r.recordAs("features", orNone(p.features), from, overridable)
	byArchitecture := origin{level: platformLevel, at: architecture.at}
	r.recordAs("word_bits", strconv.Itoa(8*p.machine.WordBytes), byArchitecture, fixedByTarget)
	r.recordAs("byte_order", "little", byArchitecture, fixedByTarget)
	r.recordAs("stack_alignment", strconv.Itoa(p.stackAlignment), byArchitecture, fixedByTarget)
	byFeatures := origin{level: from.level, why: "the features"}
	r.recordAs("native_floats", listWidths(p.widths.floats), byFeatures, derivedFact)
	r.recordAs("atomic_widths", listWidths(p.widths.atomics), byFeatures, derivedFact)
}

func listWidths(widths []int) string {
	var words []string
	for _, bits := range widths {
		words = append(words, strconv.Itoa(bits))
	}
	return orNone(words)
}

// resolveABI takes the ABI that is asked for by name or by a triple's ending, or else the widest possible.
func (r *resolver) resolveABI() {
	p := r.plan
	choices := r.platforms[p.name].abis
	if choices == nil {
		choices = r.architectures[p.machine.Architecture].abis
	}
	lacks := func(abi string) int {
		return slices.IndexFunc(r.abis[abi].needs, func(feature Feature) bool { return !p.Has(feature) })
	}
	widest := choices[slices.IndexFunc(choices, func(abi string) bool { return lacks(abi) < 0 })]
	// named returns the ABI that a word means, which is the word itself if it is no ending.
	named := func(word string) string {
		if at := slices.IndexFunc(choices, func(abi string) bool { return slices.Contains(r.abis[abi].endings, word) }); at >= 0 {
			return choices[at]
		}
		if isDefaultABI(word) {
			return widest
		}
		return word
	}
	refuse := func(at config.Place, format string, args ...any) {
		r.conflict(at, format, args...).Helpf("the ABIs of `%s` are %s", p.name, join(choices))
	}
	abi := setting[string]{widest, origin{level: platformLevel, why: "the widest that the features allow"}}
	if p.device != nil && p.device.ABI != "" {
		abi = setting[string]{p.device.ABI, p.device.origin("abi")}
	}
	abi.override(highest(r.scopes, func(s *scope) setting[string] { return s.abi }))
	if ending := r.wanted.ending; ending != "" && !isDefaultABI(ending) {
		switch {
		case !slices.Contains(choices, named(ending)):
			refuse(r.wantedFrom.at, "no triple of `%s` ends in `%s`", p.name, ending)
			return
		case abi.level == commandLineLevel && named(abi.value) != named(ending):
			refuse(abi.at, "the triple asks for the ABI `%s`, but --abi for `%s`", named(ending), abi.value)
			return
		}
		abi = setting[string]{ending, r.wantedFrom}
	}
	switch abi.value = named(abi.value); {
	case !slices.Contains(r.abiWords(), abi.value):
		unknown(&r.problems, abi.at, "ABI", abi.value, choices)
	case !slices.Contains(choices, abi.value):
		refuse(abi.at, "the ABI `%s` is for another platform", abi.value)
	case lacks(abi.value) >= 0:
		refuse(abi.at, "the ABI `%s` needs the feature `%s`, which this CPU lacks", abi.value, r.abis[abi.value].needs[lacks(abi.value)])
	}
	p.machine.ABI = abi.value
	r.record("abi", abi, overridable)
}

func isDefaultABI(word string) bool { return slices.Contains(strings.Fields("gnu musl elf"), word) }

// abiWords returns the names of all ABIs, and the endings that stand for them.
func (r *registry) abiWords() []string {
	words := sortedKeys(r.abis)
	for _, name := range words {
		words = append(words, r.abis[name].endings...)
	}
	return words
}
