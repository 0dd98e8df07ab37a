package build

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

// openPanicHandler returns the module of the plan's panic handler, which nothing need import.
func (l *loader) openPanicHandler() *module {
	importPath := l.plan.Panic().Module
	if importPath == "" || importPath == entryName || manifest.PathProblem(importPath) != "" {
		return nil
	}
	return l.openProject(importPath)
}

// checkLimits holds an executable to the limits that only its image can be measured against.
func (s *session) checkLimits() error {
	limit := s.plan.Limit(platform.StaticStorage)
	if limit.Bound != platform.Known || s.options.Emit != Executable || s.Output == nil {
		return nil
	}
	image, err := elf.NewFile(bytes.NewReader(s.Output))
	if err != nil {
		return err
	}
	var need uint64
	for _, segment := range image.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_W != 0 {
			need += segment.Memsz
		}
	}
	symbols, _ := image.Symbols() // a stripped image has none
	symbols = slices.DeleteFunc(symbols, func(symbol elf.Symbol) bool {
		return int(symbol.Section) >= len(image.Sections) || image.Sections[symbol.Section].Flags&elf.SHF_WRITE == 0 || symbol.Size == 0
	})
	if need <= limit.Value {
		return nil
	}
	problem := s.diagnostics.Platformf(diag.ResourceBoundExceeded, source.Span{}, "the program's statics take %d bytes, but `static_storage` is %s", need, config.FormatSize(limit.Value))
	slices.SortStableFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(b.Size, a.Size) })
	for _, symbol := range symbols[:min(len(symbols), 5)] {
		problem.Note("`%s` takes %d bytes", symbol.Name, symbol.Size)
	}
	return nil
}
