package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/seclib"
	"github.com/secc-lang/secc/platform"
)

// archive is a .seclib that a target uses. It is an import root of its own: the identities of its
// modules, and the names of their files, start with its prefix.
type archive struct {
	shownAs, prefix string
	plan            *platform.Plan // the build's, with the library's own parameters
	stored          map[string]seclib.Module
	opened          map[string]*module
}

func (a *archive) paths() []string { return slices.Collect(maps.Keys(a.stored)) }

// planOf returns the plan under which the source of a module is selected.
func (l *loader) planOf(m *module) *platform.Plan {
	if m.archive != nil {
		return m.archive.plan
	}
	return l.plan
}

func tagOf(plan *platform.Plan) seclib.Tag {
	fingerprints := plan.Fingerprints()
	return seclib.Tag{Platform: plan.Name(), Layout: fingerprints.Layout, ABI: fingerprints.ABI}
}

// openArchives reads the libraries of the target, and refuses those that are for another plan.
func (l *loader) openArchives() {
	inputs, borrowed := l.listedInputs(secLibraries)
	for _, input := range inputs {
		library, problem := l.readLibrary(input)
		if problem != nil {
			if !borrowed {
				l.problems.Add(problem)
				l.unsound = true
			}
			continue
		}
		a := &archive{
			shownAs: disk.Shown(input.Path), prefix: "<" + library.Name + ">/", plan: l.plan.WithParameters(library.Parameters),
			stored: map[string]seclib.Module{}, opened: map[string]*module{},
		}
		if a.prefix == libraryPrefix || slices.ContainsFunc(l.archives, func(other *archive) bool { return other.prefix == a.prefix }) {
			a.prefix = fmt.Sprintf("<%s %d>/", library.Name, len(l.archives)+1)
		}
		for _, stored := range library.Modules {
			a.stored[stored.Path] = stored
		}
		l.archives = append(l.archives, a)
	}
}

func (l *loader) readLibrary(input manifest.Input) (*seclib.Library, *config.Problem) {
	name := disk.Shown(input.Path)
	text, err := l.readInput(input.Path)
	if err != nil {
		return nil, config.Errorf(diag.InvalidLibrary, input.At, "cannot read the library `%s`: %s", name, disk.Reason(err))
	}
	library, err := seclib.Read([]byte(text))
	if err != nil {
		return nil, config.Errorf(diag.InvalidLibrary, input.At, "cannot use `%s`: %v", name, err).Helpf("build the library again")
	}
	if own := tagOf(l.plan); library.Tag != own {
		built, wanted := library.Tag.String(), own.String()
		if abi := l.plan.Machine().ABI; library.Tag.Platform == own.Platform && library.ABI != abi {
			built, wanted = fmt.Sprintf("%s with the ABI `%s`", built, library.ABI), fmt.Sprintf("%s with `%s`", wanted, abi)
		}
		return nil, config.Errorf(diag.UnsupportedCombination, input.At, "`%s` was built for %s, but this build is for %s", name, built, wanted).
			Helpf("build the library for each variant, and name each file in `[target.%s.variant.VARIANT]`", cmp.Or(l.Target, "NAME"))
	}
	for _, stored := range library.Modules {
		for _, file := range stored.Files {
			l.sourceBytes += int64(len(file.Text))
		}
	}
	if l.sourceBytes > disk.MaxInputBytes {
		return nil, config.Errorf(diag.InvalidLibrary, input.At, "cannot use `%s`: %v", name, errInputsTooLarge)
	}
	return library, nil
}

// openArchived returns the module of a library that an import names, or nil. A library's own
// modules come before those of the others.
func (l *loader) openArchived(from *module, imported word) *module {
	var holders []*archive
	for _, a := range l.archives {
		if _, holds := a.stored[imported.text]; holds && a == from.archive {
			holders = []*archive{a}
			break
		} else if holds {
			holders = append(holders, a)
		}
	}
	if len(holders) == 0 {
		return nil
	}
	a := holders[0]
	if len(holders) > 1 && l.target != nil {
		l.refuse(diag.InvalidLibrary, imported.at, "both `%s` and `%s` have a module `%s`", a.shownAs, holders[1].shownAs, imported.text)
	}
	m := a.opened[imported.text]
	if m == nil {
		m = l.add(&module{Module: check.Module{Path: a.prefix + imported.text, Plan: a.plan}, location: imported.text, archive: a})
		a.opened[imported.text] = m
		for _, file := range a.stored[imported.text].Files {
			l.addSource(m, m.Path+"/"+file.Name, a.shownAs+"/"+m.location+"/"+file.Name, file.Text)
			l.archived[m.sources[len(m.sources)-1]] = true
		}
	}
	if from.Imports == nil {
		from.Imports = map[string]string{}
	}
	from.Imports[imported.text] = m.Path
	return m
}

// isLibraryWarning reports whether a diagnostic is advice on source that the user cannot change.
func (s *session) isLibraryWarning(d *diag.Diagnostic) bool {
	return d.Severity != diag.Error && s.archived[s.files.File(d.Span.Start)]
}
