package link

import (
	"bufio"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
)

// writeMap lists each output section, the input sections in it, and the symbols in those.
func (l *linker) writeMap() error {
	if l.Map == nil {
		return nil
	}
	symbols := map[*chunk][]*symbol{}
	for _, s := range l.listedSymbols() {
		if c := s.chunk; c != nil {
			symbols[cmp.Or(c.mergedInto, c)] = append(symbols[cmp.Or(c.mergedInto, c)], s)
		}
	}
	w, digits := bufio.NewWriter(l.Map), 2*l.machine.AddressBytes()
	// A failed write is kept by w, and Flush reports it.
	row := func(address, size uint64, depth int, text string) {
		_, _ = fmt.Fprintf(w, "%0*x %8d  %*s%s\n", digits, address, size, 2*depth, "", text)
	}
	_, _ = fmt.Fprintf(w, "%-*s %8s  %s\n", digits, "Address", "Bytes", "Output section, input section, symbol")
	for _, o := range l.outputs {
		if o.size == 0 {
			continue
		}
		row(o.address, o.size, 0, o.name)
		for _, c := range o.chunks {
			origin := "the linker"
			if c.input != nil {
				origin = c.input.Name
			}
			row(c.address(), c.Len(), 1, c.Name+" from "+origin)
			slices.SortStableFunc(symbols[c], func(a, b *symbol) int { return cmp.Compare(l.startOf(a), l.startOf(b)) })
			for _, s := range symbols[c] {
				row(l.startOf(s), s.Size, 2, s.Name)
			}
			if c.veneers != nil {
				for _, key := range c.veneers.order {
					address, _ := c.veneerAddress(key)
					row(address, uint64(len(key.branch.Code)), 1, "veneer to "+key.symbol.Name)
				}
			}
		}
	}
	return w.Flush()
}

// startOf returns a symbol's address without the tag of its instruction set.
func (l *linker) startOf(s *symbol) uint64 {
	if s.Type == elf.STT_FUNC {
		return l.addressOf(s, 0) &^ l.machine.FunctionTag
	}
	return l.addressOf(s, 0)
}
