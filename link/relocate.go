package link

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

const pageMask = 0xFFF // of the pages in relocations, whatever the system's are

// addressOf returns a symbol's address plus an addend. An undefined symbol is weak, and at zero.
func (l *linker) addressOf(s *symbol, addend int64) uint64 {
	switch {
	case s.chunk != nil && s.Type == elf.STT_SECTION:
		return s.chunk.addressOf(s.Value + uint64(addend)) // the addend selects the piece
	case s.chunk != nil:
		return s.chunk.addressOf(s.Value) + uint64(addend)
	case s.bound != nil:
		return l.boundAddress(s.bound) + uint64(addend)
	case s.Section == obj.Undefined:
		return uint64(addend)
	}
	return s.Value + uint64(addend)
}

// wrap reduces a difference of addresses as the processor's arithmetic does.
func (l *linker) wrap(difference uint64) int64 {
	if l.machine.Class == elf.ELFCLASS32 {
		return int64(int32(difference))
	}
	return int64(difference)
}

// fillOutputs copies every chunk to its place and applies its relocations.
func (l *linker) fillOutputs() error {
	address := l.machine.Kind(l.machine.Address).Field
	for i, s := range l.slots {
		if err := address.Put(l.table.Data[i*address.Size:], int64(l.addressOf(s, 0))); err != nil {
			return fmt.Errorf("the address of `%s` is %w", s.Name, err)
		}
	}
	for _, o := range l.outputs {
		if o.region == zeroed {
			continue
		}
		o.data = make([]byte, o.size)
		if o.region == executable {
			for i := range o.data {
				o.data[i] = l.machine.Fill
			}
		}
		for _, c := range o.chunks {
			if err := l.fillChunk(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *linker) fillChunk(c *chunk) error {
	data := c.output.data[c.offset : c.offset+c.Len()]
	clear(data[copy(data, c.Data):])
	p := patcher{linker: l, chunk: c, data: data}
	for _, r := range c.Relocations {
		if err := p.apply(r); err != nil {
			return l.relocationError(c, r, err)
		}
	}
	if c.veneers == nil {
		return nil
	}
	for _, key := range c.veneers.order {
		address, _ := c.veneerAddress(key)
		code := c.output.data[address-c.output.address:]
		copy(code, key.branch.Code)
		for _, r := range key.branch.Relocations {
			kind := l.machine.Kind(r.Type)
			value := l.value(kind, l.destination(key.symbol, key.addend, key.tag), address+uint64(r.Offset))
			if err := kind.Field.Put(code[r.Offset:], value); err != nil {
				return fmt.Errorf("%v: even a veneer cannot reach `%s`: it is %w", c.describe(0), key.symbol.Name, err)
			}
		}
	}
	return nil
}

// value applies a relocation's origin to its target, which includes the addend.
func (l *linker) value(kind *reloc.Kind, target, place uint64) int64 {
	switch kind.Origin {
	case reloc.Place:
		return l.wrap(target - place)
	case reloc.PlacePage:
		return l.wrap(target&^pageMask - place&^pageMask)
	case reloc.TableStart:
		return l.wrap(target - l.table.address())
	case reloc.TablePage:
		return l.wrap(target - l.table.address()&^pageMask)
	}
	return int64(target)
}

// A patcher applies the relocations of one chunk.
type patcher struct {
	*linker
	chunk *chunk
	data  []byte
	highs map[uint64]obj.Relocation // by offset, those that a PairedPlace can refer to
}

func (p *patcher) apply(r obj.Relocation) error {
	kind := p.machine.Kind(r.Type)
	if kind == nil {
		return p.applyUnknown()
	} else if kind.Action == reloc.Ignore || kind.Action == reloc.Align {
		return nil
	}
	code := p.data[r.Offset:]
	field := kind.Field.Measure(code)
	if field == nil {
		return errors.New("damaged")
	}
	if r.Symbol != obj.NoSymbol {
		if s := p.chunk.input.symbols[r.Symbol]; s.chunk != nil && !s.chunk.live {
			return p.applyDead(r, kind, field)
		} else if kind.Branch != nil {
			return p.applyBranch(r, kind, s)
		}
	}
	value, err := p.compute(r, kind)
	if err != nil {
		return err
	}
	switch kind.Action {
	case reloc.Add:
		value = field.Get(code) + value
	case reloc.Subtract:
		value = field.Get(code) - value
	}
	return field.Put(code, value)
}

// applyUnknown lets a relocation that we do not know spoil debug information, but never a program.
func (p *patcher) applyUnknown() error {
	if p.chunk.output.region == unloaded {
		return nil
	}
	return errors.New("not supported")
}

// applyDead patches debug information that refers to a section that was dropped. An address becomes
// one that no code has, which debuggers know; in the two old kinds of list, all ones means something else.
func (p *patcher) applyDead(r obj.Relocation, kind *reloc.Kind, field *reloc.Field) error {
	if r.Type != p.machine.Address || kind.Action != reloc.Store {
		return nil
	}
	tombstone := int64(-1)
	if name := p.chunk.Name; name == ".debug_ranges" || name == ".debug_loc" {
		tombstone = 1
	}
	return field.Put(p.data[r.Offset:], tombstone)
}

func (p *patcher) compute(r obj.Relocation, kind *reloc.Kind) (int64, error) {
	if kind.Origin == reloc.PairedPlace {
		high, ok := p.pairOf(r)
		if !ok {
			return 0, errors.New("without the relocation of its high part")
		}
		r, kind = high, p.machine.Kind(high.Type)
	}
	target := uint64(r.Addend)
	if kind.Target == reloc.Table {
		target += p.table.address()
	} else if r.Symbol != obj.NoSymbol {
		switch s := p.chunk.input.symbols[r.Symbol]; {
		case s.chunk != nil && !s.chunk.live || kind.Target == reloc.Slot && s.slot == 0:
			return 0, errors.New("not allowed in debug information")
		case kind.Target == reloc.Slot:
			target += p.table.address() + uint64(s.slot-1)*uint64(p.machine.AddressBytes())
		default:
			target = p.addressOf(s, r.Addend)
		}
	}
	return p.value(kind, target, p.chunk.address()+r.Offset), nil
}

func (p *patcher) pairOf(low obj.Relocation) (obj.Relocation, bool) {
	if p.highs == nil {
		p.highs = map[uint64]obj.Relocation{}
		for _, r := range p.chunk.Relocations {
			if kind := p.machine.Kind(r.Type); kind != nil && kind.Origin == reloc.Place {
				p.highs[r.Offset] = r
			}
		}
	}
	if low.Symbol == obj.NoSymbol || p.chunk.input.symbols[low.Symbol].chunk != p.chunk {
		return low, false
	}
	label := p.chunk.input.symbols[low.Symbol]
	if label.Type == elf.STT_SECTION {
		high, ok := p.highs[label.Value+uint64(low.Addend)]
		return high, ok
	}
	high, ok := p.highs[label.Value]
	return high, ok && low.Addend == 0
}

func (p *patcher) applyBranch(r obj.Relocation, kind *reloc.Kind, s *symbol) error {
	place, key := p.chunk.address()+r.Offset, veneerFor(p.chunk, r, kind.Branch)
	destination := (place + uint64(kind.Field.Size)) | key.tag // a branch to an absent weak symbol falls through
	if s.defined() {
		destination = p.destination(s, key.addend, key.tag)
	}
	if tag := p.machine.FunctionTag; tag != 0 && destination&tag == 0 && destination%4 != 0 {
		return errors.New("misaligned: its target is not a multiple of 4")
	}
	route := p.route(place, destination, kind)
	if !route.direct {
		if veneer, ok := p.chunk.veneerAddress(key); ok {
			route = p.route(place, veneer|key.tag, kind)
		}
	}
	code := p.data[r.Offset:]
	if err := kind.Field.Put(code, route.distance); err != nil {
		return err
	}
	if kind.Branch.Link != nil {
		kind.Branch.Link(code, route.exchange, route.distance)
	} else if route.exchange {
		return errors.New("a jump to another instruction set")
	}
	return nil
}
