package platform

import (
	"cmp"
	"slices"
	"strings"
)

// profiles lists the built-in build profiles, the default first.
var profiles = []Profile{
	{Name: "debug", Optimization: OptimizeNone, Debug: true},
	{Name: "release", Optimization: OptimizeSpeed, Debug: true, BackendPasses: AllBackendPasses},
	{Name: "size", Optimization: OptimizeSize, Debug: true, BackendPasses: AllBackendPasses},
}

// passNames names the bits of BackendPasses, lowest first.
var passNames = []string{"register-allocation", "instruction-scheduling", "peephole"}

func resolveProfile(request Request) (Profile, *Error) {
	wanted := strings.ToLower(cmp.Or(request.Profile, profiles[0].Name))
	var names []string
	for _, profile := range profiles {
		if profile.Name != wanted {
			names = append(names, profile.Name)
			continue
		}
		var err *Error
		if request.BackendOptimizations != "" {
			profile.BackendPasses, err = parsePasses(request.BackendOptimizations)
		}
		return profile, err
	}
	return Profile{}, unknown(UnknownDefinition, "build profile", request.Profile, names)
}

func parsePasses(list string) (BackendPasses, *Error) {
	switch list {
	case "all":
		return AllBackendPasses, nil
	case "none":
		return 0, nil
	}
	var passes BackendPasses
	for name := range strings.SplitSeq(list, ",") {
		bit := slices.Index(passNames, strings.TrimSpace(name))
		if bit < 0 {
			err := unknown(InvalidConfiguration, "back-end optimisation", name, passNames)
			err.Help = cmp.Or(err.Help, "`all` and `none` stand alone")
			return 0, err
		}
		passes |= 1 << bit
	}
	return passes, nil
}
