package build

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"slices"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// openNamed returns a module that the plan names, and that nothing need import.
func (l *loader) openNamed(importPath string) *module {
	if importPath == "" || importPath == entryName || manifest.PathProblem(importPath) != "" {
		return nil
	}
	return l.openProject(importPath)
}

// checkLimits holds an executable to the limits that only its code and its image can be measured against.
func (s *session) checkLimits() error {
	if s.options.Emit != Executable && !s.options.Emit.isFlat() || s.Output == nil {
		return nil
	}
	if limit := s.plan.Limit(platform.StaticStorage); limit.Bound == platform.Known {
		return s.checkStaticStorage(limit.Value)
	}
	return nil
}

func (s *session) checkStaticStorage(limit uint64) error {
	image, err := elf.NewFile(bytes.NewReader(s.Output))
	if err != nil {
		return err
	}
	var need uint64
	for _, section := range image.Sections {
		if section.Flags&elf.SHF_WRITE != 0 {
			need += section.Size
		}
	}
	if need <= limit {
		return nil
	}
	symbols, _ := image.Symbols() // a stripped image has none
	symbols = slices.DeleteFunc(symbols, func(symbol elf.Symbol) bool {
		return int(symbol.Section) >= len(image.Sections) || image.Sections[symbol.Section].Flags&elf.SHF_WRITE == 0 || symbol.Size == 0
	})
	problem := s.diagnostics.Platformf(diag.ResourceBoundExceeded, source.Span{}, "the program's statics take %d bytes, but `static_storage` is %s", need, config.FormatSize(limit))
	slices.SortStableFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(b.Size, a.Size) })
	for _, symbol := range symbols[:min(len(symbols), 5)] {
		problem.Note("`%s` takes %d bytes", symbol.Name, symbol.Size)
	}
	return nil
}

// reportLargeCode makes a diagnostic of what the native back end refuses, and returns any other error.
func (s *session) reportLargeCode(err error) error {
	// Sec source never lowers to such IR, so there it is a bug.
	if errors.Is(err, errors.ErrUnsupported) && s.isForeignIR {
		s.diagnostics.Platformf(diag.MissingBackendSupport, source.Span{}, "%v", err)
		return nil
	}
	refusal, ok := errors.AsType[*codegen.Refusal](err)
	if !ok {
		return err
	}
	s.diagnostics.Errorf(diag.OutputTooLarge, s.spanAt(refusal.File, refusal.Line, refusal.Column), "%v", refusal).
		Helpf("keep large data on the heap, or in a `static let mut` that starts as zeros")
	return nil
}

// reportLargeImage blames a failed link on the program's size, if that can be the cause.
func (s *session) reportLargeImage(objects []*obj.File, err error) error {
	const alwaysInReach = 1 << 30
	var size uint64
	for _, object := range objects {
		for _, section := range object.Sections {
			size += min(max(section.Size, uint64(len(section.Data))), alwaysInReach)
		}
	}
	if err == nil || size < alwaysInReach {
		return err
	}
	s.diagnostics.Errorf(diag.OutputTooLarge, source.Span{}, "the program's statics take more memory than code for %s can address", s.plan.Name()).
		Note("%v", err).Helpf("keep large data on the heap")
	return nil
}
