package link

import (
	"fmt"
	"strings"
)

// A bound is the value of a symbol that the linker defines.
type bound struct {
	name   string // of an output section
	edge   edge
	offset uint64
	output *output
	mark   *uint64 // in place of all that, for an address that no section has
}

type edge uint8

const (
	sectionStart edge = iota
	sectionEnd
	regionEnd // of the last section with the same permissions and kind of contents
	imageStart
)

var bounds = map[string]bound{
	"__executable_start":    {name: ".rodata", edge: imageStart},
	"__ehdr_start":          {name: ".rodata", edge: imageStart},
	"__rodata_start":        {name: ".rodata"},
	"__rodata_end":          {name: ".rodata", edge: regionEnd},
	"__text_start":          {name: ".text"},
	"__text_end":            {name: ".text", edge: regionEnd},
	"_etext":                {name: ".text", edge: regionEnd},
	"__data_start":          {name: ".data"},
	"__data_end":            {name: ".data", edge: regionEnd},
	"_edata":                {name: ".data", edge: regionEnd},
	"__bss_start":           {name: ".bss"},
	"__bss_end":             {name: ".bss", edge: regionEnd},
	"_end":                  {name: ".bss", edge: regionEnd},
	"__init_array_start":    {name: initArray},
	"__init_array_end":      {name: initArray, edge: sectionEnd},
	"_GLOBAL_OFFSET_TABLE_": {name: ".got"},
	"__global_pointer$":     {name: ".data", offset: 0x800},
}

func (l *linker) lookUpBound(symbol string, named map[string][]*chunk) (bound, bool) {
	if mark := l.marks.named(symbol); mark != nil {
		return bound{mark: mark}, l.Memory != nil
	}
	if name, ok := strings.CutPrefix(symbol, "__start_"); ok {
		return bound{name: name}, len(named[name]) > 0
	}
	if name, ok := strings.CutPrefix(symbol, "__stop_"); ok {
		return bound{name: name, edge: sectionEnd}, len(named[name]) > 0
	}
	b, ok := bounds[symbol]
	return b, ok
}

// bindBounds finds the output section of each bound. The outputs are in their final order.
func (l *linker) bindBounds() error {
	for _, in := range l.inputs {
		for _, s := range in.symbols {
			b := s.bound
			if b == nil || b.output != nil || b.mark != nil {
				continue
			}
			for r := readOnly; r < unloaded; r++ {
				if o := l.byName[outputKey{b.name, r}]; o != nil && b.output != nil {
					return fmt.Errorf("`%s` is ambiguous: the sections called %s differ in their flags", s.Name, b.name)
				} else if o != nil {
					b.output = o
				}
			}
			if b.output == nil {
				return fmt.Errorf("`%s` is the bound of a section that is not part of the program", s.Name)
			}
			for _, o := range l.outputs {
				if b.edge == regionEnd && o.region == b.output.region {
					b.output = o
				}
			}
		}
	}
	return nil
}

func (l *linker) boundAddress(b *bound) uint64 {
	if b.mark != nil {
		return *b.mark
	}
	switch b.edge {
	case imageStart:
		return l.Image.BaseAddress
	case sectionStart:
		return b.output.address + b.offset
	}
	return b.output.address + b.output.size
}
