package platform

import (
	"slices"
	"strconv"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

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
			format := "device %s lacks the feature `%s`, but %s adds it"
			if c.adds {
				format = "device %s needs the feature `%s`, but %s removes it"
			}
			r.conflict(from.at, format, p.device.Name, c.feature, from.subject()).
				NoteAt(c.at, "the requirement is here")
		}
	}
	if i := slices.IndexFunc(r.cpu().lacks, p.Has); i >= 0 {
		r.conflict(from.at, "no `%s` has the feature `%s`, but %s adds it", p.machine.CPU, r.cpu().lacks[i], from.subject())
	}
	r.recordAs("features", orNone(p.features), from, overridable)
	r.resolveWidths(from.level)
}

// resolveWidths derives what the instructions can work on from the features, which were settled at a level.
func (r *resolver) resolveWidths(level precedence) {
	p, architecture := r.plan, r.architectures[r.plan.machine.Architecture]
	p.widths = widths{architecture.floats, slices.Concat(architecture.atomics, r.cpu().atomics)}
	for _, feature := range p.features {
		added := architecture.features[feature].widths
		p.widths = widths{slices.Concat(p.widths.floats, added.floats), slices.Concat(p.widths.atomics, added.atomics)}
	}
	p.widths.floats = slices.Sorted(slices.Values(p.widths.floats))
	byArchitecture := origin{level: platformLevel, at: architecture.at}
	r.recordAs("word_bits", strconv.Itoa(8*p.machine.WordBytes), byArchitecture, fixedByTarget)
	r.recordAs("byte_order", "little", byArchitecture, fixedByTarget)
	r.recordAs("stack_alignment", strconv.Itoa(p.stackAlignment), byArchitecture, fixedByTarget)
	byFeatures := origin{level: level, why: "the features"}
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
