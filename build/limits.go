package build

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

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
