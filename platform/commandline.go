package platform

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
)

// readCommandLine turns the flags of a request into the highest scope and the highest build options.
func readCommandLine(request Request, problems *config.Problems) (*scope, options) {
	s, options := newScope(commandLineLevel), options{}
	_, variantKeys, _ := ManifestKeys()
	for _, written := range request.Settings {
		table := config.ParseSetting("--set", written, problems).Only(slices.Concat(variantKeys, optionKeys)...)
		s.readMachine(table)
		s.readOverrides(table)
		options.read(table, commandLineLevel)
	}
	s.settle(problems)
	from := func(flag string) origin { return origin{level: commandLineLevel, at: config.Place{Flag: flag}} }
	name := func(into *setting[string], flag, value string) {
		if value != "" {
			*into = setting[string]{strings.ToLower(strings.TrimSpace(value)), from(flag)}
		}
	}
	name(&s.target, "--target", request.Target)
	name(&s.device, "--device", request.Device)
	name(&s.cpu, "--cpu", request.CPU)
	name(&s.tuneCPU, "--tune-cpu", request.TuneCPU)
	name(&s.abi, "--abi", request.ABI)
	name(&s.profile, "--target-profile", request.TargetProfile)
	if request.Features != "" {
		for written := range strings.SplitSeq(request.Features, ",") {
			s.addFeature(written, from("--features"), problems)
		}
	}
	option := func(flag, key, value string) {
		if value != "" {
			options.read(config.ParseSetting(flag, key+"="+value, problems), commandLineLevel)
		}
	}
	option("--backend", "backend", request.Backend)
	option("--instrument", "instrument", request.Instrument)
	if request.BackendOptimizations != "" {
		at := from("--backend-optimizations")
		options.passes = setting[BackendPasses]{parsePasses(request.BackendOptimizations, at.at, problems), at}
	}
	return s, options
}
