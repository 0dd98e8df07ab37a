package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/platform"
)

func (f Filter) isEmpty() bool { return len(f.Variants) == 0 && f.OS == "" && f.Arch == "" }

// apply returns the compilations that pass, at least one.
func (f Filter) apply(all []Options) ([]Options, error) {
	var variants []string
	for _, each := range all {
		if variant := each.Platform.Variant; variant != "" && !slices.Contains(variants, variant) {
			variants = append(variants, variant)
		}
	}
	if len(variants) == 0 && !f.isEmpty() {
		return nil, &ChoiceError{"--variant, --os and --arch choose among the variants of a manifest, and there are none; name a platform with --target"}
	}
	for _, variant := range f.Variants {
		if !slices.Contains(variants, variant) {
			return nil, &ChoiceError{fmt.Sprintf("there is no variant `%s`%s; the choices are %s", variant, nearestTo(variant, variants), strings.Join(variants, ", "))}
		}
	}
	wantedOS, _ := platform.CanonicalOS(f.OS)
	wantedArch, _ := platform.CanonicalArchitecture(f.Arch)
	passed := slices.DeleteFunc(slices.Clone(all), func(each Options) bool {
		if len(f.Variants) > 0 && !slices.Contains(f.Variants, each.Platform.Variant) {
			return true
		}
		own := ownPlatform(each.Platform)
		return f.OS != "" && own.os != wantedOS || f.Arch != "" && own.architecture != wantedArch
	})
	if len(passed) == 0 {
		return nil, &ChoiceError{"no variant passes the filters; the choices are:" + listChoices(all)}
	}
	if len(f.Variants) > 0 {
		return passed, nil
	}
	return preferNamedPlatform(passed), nil
}

func nearestTo(name string, choices []string) string {
	if nearest, found := diag.Suggest(name, choices); found {
		return " (did you mean `" + nearest + "`?)"
	}
	return ""
}

// system is an operating system on an architecture.
type system struct {
	os           string
	architecture platform.Architecture
}

func systemOf(request platform.Request) (s system) {
	s.os, s.architecture = request.Platform()
	return s
}

// ownPlatform returns the platform of a request's variant, whatever the command line says.
func ownPlatform(request platform.Request) system {
	return systemOf(platform.Request{Project: request.Project, ProjectTarget: request.ProjectTarget, Variant: request.Variant})
}

func preferNative(all []Options) Options {
	host := systemOf(platform.Request{})
	return all[max(0, slices.IndexFunc(all, func(each Options) bool { return ownPlatform(each.Platform) == host }))]
}

// preferNamedPlatform keeps, when the command line names a platform, the variants that are for it.
// Only if there are none does it override the others.
func preferNamedPlatform(all []Options) []Options {
	flags := all[0].Platform
	if len(all) == 1 || flags.Target == "" && flags.Device == "" {
		return all
	}
	wanted := systemOf(platform.Request{Project: flags.Project, Target: flags.Target, Device: flags.Device})
	if own := slices.DeleteFunc(slices.Clone(all), func(each Options) bool { return ownPlatform(each.Platform) != wanted }); len(own) > 0 {
		return own
	}
	return all
}

// chooseOne returns the only compilation, or else the only one that runs natively.
func chooseOne(all []Options) (Options, error) {
	narrow := func(keep func(Options) bool) {
		if kept := slices.DeleteFunc(slices.Clone(all), func(each Options) bool { return !keep(each) }); len(kept) > 0 {
			all = kept
		}
	}
	if len(all) > 1 {
		narrow(func(each Options) bool { return each.place.target != nil && each.place.target.Kind.IsProgram() })
		narrow(func(each Options) bool { return disk.Same(each.Path, ".") && each.place.module != "" })
	}
	choices := all
	if len(all) > 1 {
		host := systemOf(platform.Request{})
		narrow(func(each Options) bool { return ownPlatform(each.Platform) == host })
	}
	switch {
	case len(all) == 1:
		return all[0], nil
	case slices.ContainsFunc(choices, func(each Options) bool { return each.place.target != choices[0].place.target }):
		return Options{}, &ChoiceError{"name one target, and its variant with --variant; the choices are:" + listChoices(choices)}
	}
	return Options{}, &ChoiceError{"choose one variant with --variant; the choices are:" + listChoices(choices)}
}

// listChoices returns a line for each compilation, with the words that select it.
func listChoices(all []Options) string {
	var text strings.Builder
	for _, each := range all {
		own := ownPlatform(each.Platform)
		words := strings.TrimSpace(each.Platform.ProjectTarget + " --variant " + each.Platform.Variant)
		fmt.Fprintf(&text, "\n  %s  (%s %s)", words, own.os, own.architecture)
	}
	return text.String()
}
