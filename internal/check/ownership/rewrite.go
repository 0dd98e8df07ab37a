package ownership

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

var truthValues = [2]typed.Value{{Integer: big.NewInt(0)}, {Integer: big.NewInt(1)}}

// A rewriter makes the blocks that lowering gets, leaving Body.Written as it is.
type rewriter struct {
	*analysis
	current    mir.BlockID
	statements []mir.Statement // those of all the finished blocks, and from start on those of the current one
	start      int
	hasFlags   bool
}

func (a *analysis) newLocal(t *types.Type) mir.Place {
	a.body.Locals = append(a.body.Locals, mir.Local{Type: t})
	return mir.Place{Local: mir.LocalID(len(a.body.Locals) - 1), Type: t}
}

func (a *analysis) rewrite() {
	written := a.body.Blocks
	a.body.Blocks = slices.Clone(written)
	total := 0
	for i := range written {
		total += len(written[i].Statements)
	}
	r := &rewriter{analysis: a, statements: make([]mir.Statement, 0, total)}
	for _, p := range a.parts {
		if p.flag != 0 {
			r.hasFlags = true
			r.setFlag(p, a.body.IsParameter(p.place.Local))
		}
	}
	for i := range written {
		r.current = mir.BlockID(i)
		if a.reached[i] {
			r.block(&written[i], a.eventsOf(r.current))
		} else {
			r.terminate(&mir.Unreachable{})
		}
	}
}

func (r *rewriter) emit(statement mir.Statement) { r.statements = append(r.statements, statement) }

func (r *rewriter) terminate(terminator mir.Terminator) {
	block, end := &r.body.Blocks[r.current], len(r.statements)
	block.Statements, block.Terminator = r.statements[r.start:end:end], terminator
	r.start = end
}

func (r *rewriter) newBlock() mir.BlockID {
	r.body.Blocks = append(r.body.Blocks, mir.Block{Cleanup: r.body.Blocks[r.current].Cleanup})
	return mir.BlockID(len(r.body.Blocks) - 1)
}

func (r *rewriter) flagOf(p *part) mir.Operand {
	return mir.Operand{Kind: mir.Copy, Place: mir.Place{Local: p.flag, Type: r.universe.Bool}}
}

func (r *rewriter) setFlag(p *part, isOwned bool) {
	value := mir.Operand{Place: mir.Place{Type: r.universe.Bool}, Value: &truthValues[0]}
	if isOwned {
		value.Value = &truthValues[1]
	}
	r.emit(&mir.Assign{Place: r.flagOf(p).Place, Value: &mir.Use{Operand: value}})
}

func (r *rewriter) block(block *mir.Block, events []event) {
	for i, statement := range block.Statements {
		count := 0
		for count < len(events) && int(events[count].statement) == i {
			count++
		}
		r.statement(statement, events[:count])
		if r.hasFlags {
			r.updateFlags(events[:count])
		}
		events = events[count:]
	}
	test, isTest := block.Terminator.(*mir.IfOwned)
	if !isTest {
		r.terminate(block.Terminator)
		return
	}
	for _, asked := range events[0].pieces {
		next := r.newBlock()
		r.terminate(&mir.Branch{Condition: r.flagOf(asked.part), Then: next, Else: test.Else})
		r.current = next
	}
	r.terminate(&mir.Jump{Target: test.Owned})
}

func (r *rewriter) statement(statement mir.Statement, events []event) {
	switch s := statement.(type) {
	case *mir.Assign:
		if _, isFreeze := s.Value.(*mir.Freeze); !isFreeze {
			r.emit(s)
		}
	case *mir.Require, *mir.Assume, *mir.Iterate, *mir.Live, *mir.Dead, *mir.Asm:
		r.emit(s)
	case *mir.Drop:
		if len(events) == 0 || len(events[0].pieces) == 1 && events[0].pieces[0] == (piece{part: events[0].part}) {
			r.emit(s)
		} else {
			r.destroy(&events[0], false)
		}
	case *mir.Discard, *mir.RenewedDrop:
		if len(events) > 0 {
			r.destroy(&events[0], false)
		}
	case *mir.Abandon:
		r.destroy(&events[0], true)
	}
}

func (r *rewriter) updateFlags(events []event) {
	for i := range events {
		e := &events[i]
		loses := e.kind == moved || e.kind == discarded || e.kind == vacated || e.kind == dropped && (e.renew == nil || e.renew.Active)
		if e.kind != written && (!loses || !e.wasOwned) {
			continue
		}
		for _, p := range r.parts[e.part.index:e.part.end] {
			if p.flag != 0 {
				r.setFlag(p, !loses)
			}
		}
	}
}

// destroy drops the pieces of an event. If it is abandoned, the `free` of the whole does not run.
func (r *rewriter) destroy(e *event, isAbandoned bool) {
	for _, piece := range e.pieces {
		var after mir.BlockID
		if piece.isFlagged {
			present := r.newBlock()
			after = r.newBlock()
			r.terminate(&mir.Branch{Condition: r.flagOf(piece.part), Then: present, Else: after})
			r.current = present
		}
		if place := piece.part.place; isAbandoned && piece.part == e.part && place.Type.HasFree() {
			r.destroyContents(place, e.span)
		} else {
			r.emit(&mir.Drop{Span: e.span, Place: place})
		}
		if piece.isFlagged {
			r.terminate(&mir.Jump{Target: after})
			r.current = after
		}
	}
}

// destroyContents drops what is inside a whole local of a named type or a union.
func (r *rewriter) destroyContents(place mir.Place, span source.Span) {
	if place.Type.Kind == types.Named {
		if base := place.Type.Shape().Base; base != nil && base.NeedsCleanup() {
			inner := r.newLocal(base)
			r.emit(&mir.Assign{Span: span, Place: inner, Value: &mir.Use{Operand: mir.Operand{Kind: mir.Move, Place: place, Span: span}}})
			r.emit(&mir.Drop{Span: span, Place: inner})
		}
		return
	}
	if place.Type.Kind != types.Union {
		return
	}
	tag := r.newLocal(r.universe.Uint32)
	r.emit(&mir.Assign{Span: span, Place: tag, Value: &mir.Tag{Place: place}})
	choice := &mir.Switch{Subject: mir.Operand{Kind: mir.Copy, Place: tag, Span: span}, Default: r.newBlock()}
	r.terminate(choice)
	for i, variant := range place.Type.Variants() {
		if t := variant.Payload; t != nil && t.NeedsCleanup() {
			r.current = r.newBlock()
			choice.Cases = append(choice.Cases, mir.Case{Value: big.NewInt(int64(i)), Target: r.current})
			payload := mir.Place{Local: place.Local, Steps: []mir.Step{{Kind: mir.Payload, Index: int64(i), Type: t}}, Type: t}
			r.emit(&mir.Drop{Span: span, Place: payload})
			r.terminate(&mir.Jump{Target: choice.Default})
		}
	}
	r.current = choice.Default
}
