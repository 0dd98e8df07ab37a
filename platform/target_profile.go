package platform

import (
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// profileFamily is one of the three built-in target profiles, from which all others derive.
type profileFamily string

// The families.
const (
	hostedFamily    profileFamily = "hosted"
	rtosFamily      profileFamily = "rtos"
	baremetalFamily profileFamily = "baremetal"
)

var families = []profileFamily{hostedFamily, rtosFamily, baremetalFamily}

func isFamily(name string) bool { return slices.Contains(families, profileFamily(name)) }

func (r *resolver) resolveTargetProfile() {
	p := r.plan
	profile := setting[string]{text(r.root.Get("environment").Get(r.systems[p.os].environment).Get("profile")), r.byPlatform()}
	profile.override(highest(r.scopes, func(s *scope) setting[string] { return s.profile }))
	if r.project.checkTargetProfile(profile, &r.problems); r.problems.Failed() {
		return
	}
	base := profile
	for !isFamily(base.value) {
		derived := r.project.targetProfiles[base.value]
		if derived == nil || len(r.policies) == len(r.project.targetProfiles) {
			r.problems.Errorf(diag.RegistryDefinition, profile.at, "the target profile `%s` does not derive from a family", profile.value)
			return
		}
		r.policies, base = append(r.policies, derived.scope), derived.base
	}
	slices.Reverse(r.policies)
	r.policies = append(r.policies, r.scopes...)
	p.targetProfile, p.family, r.familyFrom = profile.value, profileFamily(base.value), profile.origin
	r.record("profile", profile, overridable)
	r.record("family", base, derivedFact)
}

// derivedProfile is a `[target_profile.X]`.
type derivedProfile struct {
	*scope
	base setting[string]
}

func (p *Project) readTargetProfiles(table *config.Value) {
	p.targetProfiles = readTable[string](table, func(v *config.Value) *derivedProfile {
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
				Helpf("give yours another name, and `base = \"%s\"`", v.Key)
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
