// Package pcode writes a program as the text of a stack machine, which internal/pcode runs.
package pcode

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/portable"
	machine "github.com/secc-lang/secc/internal/pcode"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// heapOpcodes stand for the two calls to which the run time reduces its allocator.
var heapOpcodes = map[string]string{"secc_heap_alloc": "HEAP_ALLOC", "secc_heap_free": "HEAP_FREE"}

// hostCallOf returns the name of the host call that a symbol stands for, or "".
func hostCallOf(symbol string) string {
	name, isOurs := strings.CutPrefix(symbol, "secc_")
	name = strings.TrimPrefix(name, "host_")
	if isOurs && machine.HasHostCall(name) {
		return name
	}
	return ""
}

// New returns the back end.
func New(*platform.Plan) *portable.Backend {
	rules := portable.LegalRules(ssa.I64,
		ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU, ssa.OpMulHighS, ssa.OpMulHighU, ssa.OpLeadingZeros, ssa.OpTrailingZeros,
		ssa.OpAddCheckedS, ssa.OpAddCheckedU, ssa.OpSubCheckedS, ssa.OpSubCheckedU, ssa.OpMulCheckedS, ssa.OpMulCheckedU)
	return &portable.Backend{
		Legal: rules, EvaluatesInOrder: true, Write: write,
		Supplies: func(symbol string) bool { return heapOpcodes[symbol] != "" || hostCallOf(symbol) != "" },
	}
}

type writer struct {
	*portable.Program
	bytes.Buffer
	engines map[string]bool
	files   map[string]int // the numbers of those that a location names
	heading bytes.Buffer   // their records
}

func write(p *portable.Program) ([]byte, error) {
	w := &writer{Program: p, engines: map[string]bool{}, files: map[string]int{}}
	for _, symbol := range p.Data {
		w.writeData(symbol)
	}
	for _, f := range p.Functions {
		w.writeFunction(f)
	}
	text := []byte(machine.Header + "\n")
	for _, pass := range p.Plan.Profile().BackendPasses.Names() {
		text = fmt.Appendf(text, "OPT_PASS %s\n", strings.ToUpper(strings.ReplaceAll(pass, "-", "_")))
	}
	return slices.Concat(text, w.runtimeBlock(), w.heading.Bytes(), w.Bytes()), nil
}

func (w *writer) runtimeBlock() []byte {
	if w.Plan.Uses().Tasks {
		w.engines[machine.TaskEngine] = true
	}
	if w.Plan.Profile().Instrument != platform.CountNothing {
		w.engines[machine.ProfileEngine] = true
	}
	text := []byte("RUNTIME_BLOCK\n")
	for _, engine := range slices.Sorted(maps.Keys(w.engines)) {
		text = fmt.Appendf(text, "  ENGINE %s\n", engine)
	}
	for _, symbol := range w.Imports {
		if name := hostCallOf(w.Module.Symbols[symbol].Name); name != "" {
			text = fmt.Appendf(text, "  HOST_CALL %s\n", name)
		}
	}
	return append(text, "END\n"...)
}

func (w *writer) name(symbol ssa.Symbol) string {
	return fmt.Sprintf("%q", w.Module.Symbols[symbol].Name)
}

func (w *writer) writeData(symbol ssa.Symbol) {
	data, kind := w.Module.Symbols[symbol].Data, "CONSTANT"
	if data.Writable {
		kind = "WRITABLE"
	}
	fmt.Fprintf(w, "DATA %s %d %s %q\n", w.name(symbol), data.Size, kind, bytes.TrimRight(data.Bytes, "\x00"))
	for _, address := range data.Addresses {
		fmt.Fprintf(w, "  ADDRESS %d %s %d\n", address.Offset, w.name(address.Symbol), address.Addend)
	}
}

// location returns the operands of a LOC, or "" for code that has no position.
func (w *writer) location(f *portable.Function, pos ssa.Pos) string {
	position := w.UsersPosition(f, pos)
	if position.Line == 0 {
		return ""
	}
	name := w.Module.FileName(position.File)
	if _, known := w.files[name]; !known {
		kind := "PROGRAM"
		if portable.IsLibraryFile(name) {
			kind = "LIBRARY"
		}
		fmt.Fprintf(&w.heading, "FILE %d %q %s\n", len(w.files), name, kind)
		w.files[name] = len(w.files)
	}
	return fmt.Sprint(w.files[name], position.Line, position.Column)
}
