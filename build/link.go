package build

import (
	"cmp"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// Link makes a static executable, or with Emit set to Map its map, of ELF objects and archives.
// It adds no run time. An empty entry means `_start`, and an empty Platform.Target means Linux on
// the first object's architecture, with the objects' own ABI. The result is never nil.
func Link(paths []string, entry string, options Options) (*Result, error) {
	return begin(options, func(s *session) error {
		var request link.Request
		if err := s.stage("read", func() error { s.readObjects(paths, &request); return nil }); err != nil {
			return err
		}
		wanted := &s.options.Platform
		followsObjects := wanted.Target == "" && wanted.CPU == "" && wanted.Features == "" && wanted.ABI == ""
		if wanted.Target == "" {
			architecture, _ := platform.ArchitectureOfELF(uint16(firstObject(request).Machine))
			wanted.Target = "linux-" + string(architecture)
		}
		if err := s.stage("plan", s.resolve); err != nil {
			return err
		}
		request.Image = s.plan.Image()
		request.Image.Entry = cmp.Or(entry, request.Image.Entry)
		if followsObjects {
			request.Image.ELFFlags = firstObject(request).Flags
			for _, object := range request.Objects {
				request.Image.ELFFlags |= object.Flags
			}
		}
		return s.stage("link", func() (err error) {
			// These objects are not secc's own, so whatever is wrong with them is no bug of its.
			s.Output, err = s.linkImage(request)
			if err = s.reportSymbols(err); err != nil {
				s.diagnostics.Errorf(diag.LinkFailure, source.Span{}, "%v", err)
			}
			return nil
		})
	})
}

func firstObject(request link.Request) *obj.File {
	if len(request.Objects) > 0 {
		return request.Objects[0]
	}
	return request.Members[0]
}

func (s *session) readObjects(paths []string, request *link.Request) {
	for _, name := range paths {
		text, ok := s.read(name)
		if !ok {
			continue
		}
		switch files, isArchive, err := decodeObjects(disk.Shown(name), []byte(text)); {
		case err != nil:
			s.diagnostics.Errorf(diag.InvalidObject, source.Span{}, "%v", err)
		case isArchive:
			request.Members = append(request.Members, files...)
		default:
			request.Objects = append(request.Objects, files...)
		}
	}
	if len(request.Objects)+len(request.Members) == 0 && s.diagnostics.ErrorCount() == 0 {
		s.diagnostics.Errorf(diag.InvalidObject, source.Span{}, "there is no object to link")
	}
}
