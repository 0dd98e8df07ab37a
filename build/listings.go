package build

import (
	"path/filepath"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disasm"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/footprint"
	"github.com/secc-lang/secc/internal/profile"
	"github.com/secc-lang/secc/internal/source"
)

// Disassemble lists the code of an ELF executable, object or archive, whose header says what
// machine it is for. The result is never nil.
func Disassemble(path string) (*Result, error) {
	return withFile(path, "disasm", func(s *session, content string) (err error) {
		if s.Output, err = disasm.List(disk.Shown(path), []byte(content)); err != nil {
			s.diagnostics.Errorf(diag.InvalidObject, source.Span{}, "%v", err)
		}
		return nil
	})
}

// Size describes, as text, the memory and the stack that an executable takes. The result is never nil.
func Size(path string) (*Result, error) { return showSize(path, (*footprint.Report).Text) }

// SizePage is Size as an HTML page that needs no other file.
func SizePage(path string) (*Result, error) { return showSize(path, (*footprint.Report).Page) }

func showSize(path string, show func(report *footprint.Report, title string) ([]byte, error)) (*Result, error) {
	return withFile(path, "size", func(s *session, image string) error {
		report, err := footprint.Read([]byte(image))
		if err != nil {
			s.diagnostics.Errorf(diag.InvalidObject, source.Span{}, "cannot measure `%s`: %v", disk.Shown(path), err)
			return nil
		}
		s.Output, err = show(report, filepath.Base(path))
		return err
	})
}

// Profile shows, as text, the counters that an instrumented program has written. The result is never nil.
func Profile(path string) (*Result, error) {
	return showProfile(path, func(p *profile.Profile) ([]byte, error) { return p.Text(), nil })
}

// ProfileForPprof is Profile in the format of `go tool pprof`.
func ProfileForPprof(path string) (*Result, error) {
	return showProfile(path, (*profile.Profile).Pprof)
}

func showProfile(path string, show func(*profile.Profile) ([]byte, error)) (*Result, error) {
	return withFile(path, "profile", func(s *session, text string) (err error) {
		counters, problem := profile.Read(text)
		if problem != nil {
			s.diagnostics.Errorf(diag.InvalidProfile, s.lineOf(path, text, problem.Line), "%s", problem.Message).
				Helpf("a program that is built with `--instrument calls` or `--instrument heap` writes one as it exits")
			return nil
		}
		s.Output, err = show(counters)
		return err
	})
}

// withFile runs a session whose one stage works on a file that is not source.
func withFile(path, stage string, work func(s *session, content string) error) (*Result, error) {
	return begin(Options{Path: path, Emit: Map}, func(s *session) error { // like a map, its output is no program
		return s.stage(stage, func() error {
			if content, ok := s.read(path); ok {
				return work(s, content)
			}
			return nil
		})
	})
}

// lineOf returns the start of a line in a file that is not source.
func (s *session) lineOf(path, text string, line int) source.Span {
	at := s.files.Add(disk.Shown(path), text).PosAt(line, 1)
	return source.Span{Start: at, End: at}
}
