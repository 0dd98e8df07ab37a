package build

import (
	"path/filepath"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/footprint"
	"github.com/secc-lang/secc/internal/source"
)

// Size describes, as text, the memory and the stack that the executable at options.Path takes.
// The result is never nil.
func Size(options Options) (*Result, error) { return showSize(options, (*footprint.Report).Text) }

// SizePage is Size as an HTML page that needs no other file.
func SizePage(options Options) (*Result, error) { return showSize(options, (*footprint.Report).Page) }

func showSize(options Options, show func(report *footprint.Report, title string) ([]byte, error)) (*Result, error) {
	options.Emit = Map
	return begin(options, func(s *session) error {
		return s.stage("size", func() error {
			image, ok := s.read(options.Path)
			if !ok {
				return nil
			}
			report, err := footprint.Read([]byte(image))
			if err != nil {
				s.diagnostics.Errorf(diag.InvalidObject, source.Span{}, "cannot measure `%s`: %v", shown(options.Path), err)
				return nil
			}
			s.Output, err = show(report, filepath.Base(options.Path))
			return err
		})
	})
}
