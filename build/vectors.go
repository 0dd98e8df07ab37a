package build

import (
	"cmp"
	"debug/elf"
	"fmt"
	"strings"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// Symbols of the run time's layers for processors.
const (
	faultEntry   = "secc_fault"         // ends the program, for any vector that has no handler
	clockStart   = "secc_start_systick" // only a program that uses the clock refers to it
	clockHandler = "secc_systick"
)

// vectors returns the assembly through which the processor enters handlers.
func (s *session) vectors(objects []*obj.File) layers.File {
	file := layers.File{Name: "vectors.s"}
	switch s.plan.Execution().Controller {
	case platform.NVIC:
		file.Text = vectorTable(s.plan.Vectors(), s.handlers, refersTo(objects, clockStart))
	case platform.PLIC:
		file.Text = trapRoutine(s.plan, s.handlers)
	}
	return file
}

// withExportedHandlers adds the entries that exported handlers need on this processor, if any.
func (s *session) withExportedHandlers(objects []*obj.File) ([]*obj.File, error) {
	for _, handler := range s.handlers {
		if handler.Root.Interrupt != "" && !defines(objects, startFunction) {
			s.diagnostics.Platformf(diag.UnsupportedCombination, source.Span{}, "`%s` is bound to `%s`, but a library has no vector table", handler.Name, handler.Root.Interrupt).
				Helpf("write `@isr` and `@export` in place of `@interrupt`, and name the symbol in the program's table")
			return nil, errReported
		}
	}
	if text := exportedEntries(s.plan, s.handlers); text != "" {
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

// vectorTable returns Cortex-M's table, which ends with the device's last interrupt.
func vectorTable(names []string, handlers []mir.Handler, hasClock bool) string {
	entries := map[string]string{}
	if hasClock {
		entries["SysTick"] = clockHandler
	}
	for _, handler := range handlers {
		if handler.Root.Interrupt != "" {
			entries[handler.Root.Interrupt] = handler.Symbol
		}
	}
	var text strings.Builder
	text.WriteString(".function __vectors\n.stack 0\n.balign 4\n.long __stack_top, _start\n")
	for _, name := range names[2:] {
		fmt.Fprintf(&text, ".long %s\n", cmp.Or(entries[name], faultEntry))
	}
	return text.String()
}
