package thumb

// Literal pools, for code that is optimised for size: a load of two bytes and a shared word take
// the place of a `movw` and a `movt`.

import (
	"debug/elf"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/platform"
)

// Distances from the first load of a pool to its end, as asm.Buffer.MaxLen bounds them.
const (
	poolReach    = 4000 // a wide load reaches a little further
	poolNearness = 1200 // beyond this a narrow load is unlikely to reach
)

// literal is a number, or the address of a symbol plus a number.
type literal struct {
	symbol mach.Ref
	value  int32
}

// pool is the literals that have been loaded and are not yet in the code.
type pool struct {
	inUse    bool
	slack    int64 // the most code that may come between two calls of keepPoolInReach
	start    int64
	literals []literal
	labels   []asm.Label
}

// StartFunction decides what data the function keeps among its code.
func (e *encoder) StartFunction() {
	e.compact = len(e.Func.Tables) > 0 && isCompact(e.Func)
	p := &e.pool
	p.literals, p.labels, p.inUse = p.literals[:0], p.labels[:0], false
	if e.Plan.Profile().Optimization == platform.OptimizeSize {
		bytes, bounded := irregularBytes(e.Func)
		p.slack = bytes + lowerBytes + instrBytes
		p.inUse = bounded && p.slack < poolReach/2
	}
}

func (e *encoder) loadLiteral(r isa.Register, l literal) {
	p := &e.pool
	if len(p.literals) == 0 {
		p.start = e.Buffer.MaxLen()
	}
	index := slices.Index(p.literals, l)
	if index < 0 {
		index, p.literals, p.labels = len(p.literals), append(p.literals, l), append(p.labels, e.Buffer.NewLabel())
	}
	isa.LoadLiteral(&e.Buffer, r, p.labels[index])
	if e.Listing {
		e.Listf("ldr %s, %s", r, e.LabelName(p.labels[index]))
	}
}

func (e *encoder) poolSpan() int64 {
	if len(e.pool.literals) == 0 {
		return 0
	}
	return e.Buffer.MaxLen() - e.pool.start + 4*int64(len(e.pool.literals))
}

// keepPoolInReach jumps over the pool, which keeps the flags, if it cannot wait for a gap.
func (e *encoder) keepPoolInReach() {
	if e.poolSpan()+e.pool.slack > poolReach {
		after := e.Buffer.NewLabel()
		e.branch(isa.Always, after)
		e.emitPool()
		e.Bind(after)
	}
}

// FillGap emits the pool where control does not fall through, if it is time to.
func (e *encoder) FillGap(isLast bool) {
	if span := e.poolSpan(); span > poolNearness || isLast && span > 0 {
		e.emitPool()
	}
}

func (e *encoder) emitPool() {
	p := &e.pool
	e.Buffer.Align(4, isa.Pad)
	if e.Listing {
		e.List(".balign 4")
	}
	e.Buffer.BeginData()
	for i, l := range p.literals {
		e.Bind(p.labels[i])
		if l.symbol == 0 {
			e.Buffer.Emit32(uint32(l.value))
			if e.Listing {
				e.Listf(".long %#x", uint32(l.value))
			}
			continue
		}
		e.Buffer.Relocate(0, uint32(elf.R_ARM_ABS32), emit.Symbol(l.symbol), int64(l.value))
		e.Buffer.Emit32(0)
		if e.Listing {
			e.Listf(".long %s%+d", e.RefName(l.symbol), l.value)
		}
	}
	e.Buffer.EndData()
	p.literals, p.labels = p.literals[:0], p.labels[:0]
}
