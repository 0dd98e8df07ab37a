package codegen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/dwarfwrite"
)

// producer starts as it does because on amd64, gdb steps to the marked end of a prologue only in such units.
const producer = "clang compatible (secc)"

func (w *objectWriter) debugInformation() *dwarfwrite.Unit {
	debug := &dwarfwrite.Unit{
		Name: "program", Directory: w.plan.Profile().SourceRoot, Producer: producer, Frames: w.backend.Emission.Unwinding.Convention(&w.backend.Target),
		Types: w.module.Types, Globals: w.module.Globals, Callees: make([]string, len(w.units)),
	}
	for index := range w.module.Files {
		debug.Files = append(debug.Files, w.module.FileName(int32(index)))
	}
	if len(debug.Files) == 0 {
		debug.Files = []string{debug.Name}
	}
	// The library's files come first, and a debugger takes this name for that of the program.
	debug.Name = debug.Files[max(slices.IndexFunc(debug.Files, func(name string) bool { return !strings.HasPrefix(name, "<") }), 0)]
	for symbol := range w.units {
		u, definition := &w.units[symbol], &w.module.Symbols[symbol]
		debug.Callees[symbol] = cmp.Or(definition.SourceName, definition.Name)
		if !u.reached || definition.Func == nil {
			continue
		}
		declared, frame := definition.Func.Positions[definition.Func.Pos], u.code.Frame
		if slices.Contains(w.options.Outermost, definition.Name) {
			frame = withoutCaller(frame, debug.Frames.ReturnAddress)
		}
		debug.Functions = append(debug.Functions, dwarfwrite.Function{
			Name: debug.Callees[symbol], Symbol: w.numbers[symbol], File: declared.File, Line: declared.Line,
			Lines: u.code.Lines, Frame: frame, Scopes: u.code.Scopes,
		})
	}
	return debug
}

// withoutCaller returns the rules for a frame at which backtraces end.
func withoutCaller(rules []dwarfwrite.FrameRule, returnAddress uint16) []dwarfwrite.FrameRule {
	kept := []dwarfwrite.FrameRule{{Op: dwarfwrite.FrameUndefine, Register: returnAddress}}
	for _, rule := range rules {
		if rule.Register != returnAddress || rule.Op != dwarfwrite.FrameSave && rule.Op != dwarfwrite.FrameRestore {
			kept = append(kept, rule)
		}
	}
	return kept
}
