package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// Roots returns the functions from which all of a program is reached, and where the processor
// enters its handlers. On firmware a handler is reached through a function that ends as the processor needs.
func (c *Checker) Roots() (roots []*typed.Func, entries []mir.Handler) {
	roots = c.Exports()
	if !c.Plan.IsFirmware() {
		return roots, nil
	}
	roots = slices.DeleteFunc(roots, func(fn *typed.Func) bool { return c.instances[fn].decl.attributes.isHandler })
	for _, h := range c.Handlers() {
		if h.IsRejected {
			continue
		}
		entry := mir.Handler{Name: h.Func.Name, Symbol: h.Func.Export, Root: h.Root, IsFault: h.Line.IsFault}
		isBound, own := h.Line.Name != "", "secc_handler_"+h.Line.Name
		if !c.Plan.HandlersSaveRegisters() {
			if isBound && entry.Symbol == "" {
				entry.Symbol = own
			}
			if entry.Symbol != "" {
				roots, entries = append(roots, c.entryOf(h, entry.Symbol)), append(entries, entry)
			}
			continue
		}
		if entry.Symbol != "" {
			entry.Target = "secc_isr_" + entry.Symbol
			roots, entries = append(roots, c.entryOf(h, entry.Target)), append(entries, entry)
		}
		switch {
		case entry.IsFault:
			entry.Symbol, entry.Target = mir.ExceptionEntry, own
			roots, entries = append(roots, c.entryOf(h, own)), append(entries, entry)
		case isBound:
			entry.Symbol, entry.Target = mir.TrapEntry, mir.Dispatcher
			entries = append(entries, entry)
		}
	}
	return roots, entries
}

// entryOf returns an exported function that runs a handler, and then returns or, after a fault, ends the program.
func (c *Checker) entryOf(h *Handler, symbol string) *typed.Func {
	span, e := h.Func.Span, c.fileEnv(h.decl.file)
	last := callOf(c.Core("_LeaveHandler"), span)
	if h.Line.IsFault {
		last = callOf(c.Core("_Unhandled"), span, integer(int64(h.Line.Vector), c.Types.Uint, span))
	}
	return &typed.Func{
		Name: h.Func.Name, Symbol: "enter:" + h.Func.Symbol, Span: span, Result: c.Types.Void, Body: e.block(span, callOf(h.Func, span), last),
		Library: true, Transparent: true, Exported: true, Foreign: true, Export: symbol,
	}
}

// boundHandlers returns those that have an interrupt.
func (c *Checker) boundHandlers() []*Handler {
	return slices.DeleteFunc(slices.Clone(c.Handlers()), func(h *Handler) bool { return h.IsRejected || h.Line.Name == "" })
}

// handlerIntrinsic checks the intrinsics through which the run time gets at the program's handlers. It returns nil for any other.
func (b *body) handlerIntrinsic(name string, call *ast.CompilerCall) typed.Node {
	span, exprs := call.Span, call.Arguments
	switch {
	case name == "HasHandlers" && len(exprs) == 0:
		return b.boolean(len(b.Handlers()) > 0, span)
	case name == "BindsAny" && len(exprs) == 2:
		first, last := b.exactInteger(exprs[0], b.Types.Int).Int64(), b.exactInteger(exprs[1], b.Types.Int).Int64()
		return b.boolean(slices.ContainsFunc(b.boundHandlers(), func(h *Handler) bool {
			return first <= int64(h.Line.Vector) && int64(h.Line.Vector) <= last
		}), span)
	case name == "PrepareHandlers" && len(exprs) == 0:
		return b.prepareHandlers(span)
	case name == "RunHandler" && len(exprs) == 1:
		declaration, vector := b.hold(b.initializer(exprs[0], b.Types.Uint))
		var rest typed.Node = b.block(span, b.callCore("_Unhandled", span, nil, take(vector)))
		for _, h := range b.boundHandlers() {
			if !h.Line.IsFault {
				isIts := b.compare(ast.Equal, take(vector), integer(int64(h.Line.Vector), b.Types.Uint, span), span)
				rest = b.block(span, &typed.If{Base: b.void(span), Condition: isIts, Then: b.block(span, callOf(h.Func, span)), Else: rest})
			}
		}
		return b.block(span, declaration, rest)
	}
	return nil
}

// prepareHandlers sets the controller up, and programs the priority of each bound interrupt that has one.
func (b *body) prepareHandlers(span source.Span) typed.Node {
	var steps []typed.Node
	if len(b.boundHandlers()) > 0 {
		steps = append(steps, b.callCore("_PrepareController", span, nil))
	}
	for _, h := range b.boundHandlers() {
		if slices.Contains(h.Line.Controls, execution.Prioritising) {
			number, level := integer(int64(h.Line.Number), b.Types.Int, span), integer(int64(h.Root.Priority), b.Types.Uint, span)
			steps = append(steps, b.callCore("_StorePriority", span, nil, number, level))
		}
	}
	return b.block(span, steps...)
}
