package build

import (
	"cmp"
	"path"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/seclib"
	"github.com/secc-lang/secc/internal/source"
)

// compileLibrary checks the entry module, and packs it with the project's modules that it reaches.
func (s *session) compileLibrary() error {
	if err := s.checkOnly(); err != nil {
		return err
	}
	return s.stage("pack", func() (err error) {
		library := &seclib.Library{Name: s.programName(), Version: s.Version, Tag: tagOf(s.plan), ABI: s.plan.Machine().ABI, Parameters: s.plan.Parameters()}
		if project := s.options.place.project; project != nil {
			library.Project = project.UUID
		}
		if library.Modules = s.storedModules(); s.diagnostics.ErrorCount() > 0 {
			return nil
		}
		if s.Output, err = seclib.Write(library); err != nil {
			s.diagnostics.Errorf(diag.InvalidLibrary, source.Span{}, "cannot pack `%s`: %v", library.Name, err)
		}
		return nil
	})
}

func (s *session) storedModules() (modules []seclib.Module) {
	for _, m := range s.loaded {
		if !m.inProject() {
			continue
		}
		if len(m.outlines) == 0 {
			s.diagnostics.Errorf(diag.UnreadableSource, source.Span{}, "`@target` excludes all of `%s` for %s", s.options.Path, s.plan.Name())
			continue
		}
		// The root module and a single file have no path, and are imported by their names.
		name := m.outlines[0].name
		stored := seclib.Module{Path: cmp.Or(m.Path, name.text)}
		if m.Path == "" && slices.ContainsFunc(modules, func(other seclib.Module) bool { return other.Path == stored.Path }) {
			s.diagnostics.Errorf(diag.InvalidLibrary, name.at, "this module would be imported as `%s`, which is the path of a module that it uses", name.text)
		}
		for _, file := range m.outlines {
			stored.Files = append(stored.Files, seclib.File{Name: path.Base(file.file.Name), Text: file.file.Text})
		}
		modules = append(modules, stored)
	}
	return modules
}
