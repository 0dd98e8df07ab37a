package build

import (
	"debug/elf"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/vectors"
	"github.com/secc-lang/secc/obj"
)

// withExportedHandlers adds the entries that exported handlers need on this processor, if any.
func (s *session) withExportedHandlers(objects []*obj.File) ([]*obj.File, error) {
	for _, handler := range s.handlers {
		if handler.Root.Interrupt != "" && !defines(objects, entrypoint.Start) {
			s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "`%s` is bound to `%s`, but a library has no vector table", handler.Name, handler.Root.Interrupt).
				Helpf("write `@isr` and `@export` in place of `@interrupt`, and name the symbol in the program's table")
			return nil, errReported
		}
	}
	if text := vectors.ExportedEntries(s.plan, s.handlers); text != "" {
		entries, err := codegen.Assemble(libraryPrefix+"handlers.s", text, s.plan)
		if err != nil {
			return nil, err
		}
		objects = append(objects, entries)
	}
	if s.options.Emit.isLinked() {
		retainHandlers(objects, s.handlers)
	}
	return objects, nil
}

// retainHandlers keeps exported handlers in the image, although only the processor may ever refer to them.
func retainHandlers(objects []*obj.File, handlers []mir.Handler) {
	const retain elf.SectionFlag = 0x200000 // SHF_GNU_RETAIN
	isEntry := map[string]bool{}
	for _, handler := range handlers {
		isEntry[handler.Symbol] = true
	}
	for _, object := range objects {
		for _, symbol := range object.Symbols {
			if isEntry[symbol.Name] && symbol.Section != obj.Undefined {
				object.Sections[symbol.Section].Flags |= retain
			}
		}
	}
}
