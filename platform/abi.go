package platform

import (
	"slices"

	"github.com/secc-lang/secc/internal/config"
)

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

func isDefaultABI(word string) bool { return word == "gnu" || word == "musl" || word == "elf" }

// abiWords returns the names of all ABIs, and the endings that stand for them.
func (r *registry) abiWords() []string {
	words := sortedKeys(r.abis)
	for _, name := range words {
		words = append(words, r.abis[name].endings...)
	}
	return words
}
