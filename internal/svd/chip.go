package svd

import (
	"cmp"
	"slices"
	"strings"
)

// peripheral is one instance of a block of registers.
type peripheral struct {
	at        *element
	name      string
	base      uint64
	registers []register // in order of offset
	region    *region
}

// register is one instance of a layout, with clusters and arrays flattened.
type register struct {
	*layout
	name   string
	stem   string // the name without indexes
	offset uint64
}

func (r register) end() uint64 { return r.offset + r.width/8 }

// direction is the ways in which data can go.
type direction uint8

const (
	readable direction = 1 << iota
	writable
)

func (d direction) String() string { return [...]string{"", "read", "write", "read-write"}[d] }

// defaults are the register properties that pass from an item to those in it.
type defaults struct{ size, access, reset *element }

func (d defaults) within(e *element) defaults {
	return defaults{cmp.Or(e.get("size"), d.size), cmp.Or(e.get("access"), d.access), cmp.Or(e.get("resetValue"), d.reset)}
}

func (r *reader) readPeripherals(root *element) (peripherals []*peripheral) {
	outer, names := defaults{size: root.get("width")}.within(root), newNamespace()
	for _, e := range root.members {
		instances := r.instances(e)
		if instances == nil {
			continue
		}
		base, ok := r.address(e, "baseAddress")
		if !ok {
			continue
		}
		registers := r.readBlock(e, outer.within(e), nil)
		registerNames := newNamespace()
		for i := range registers {
			registers[i].name = r.rename(registers[i].at, registers[i].name, registerNames)
		}
		slices.SortStableFunc(registers, func(a, b register) int { return cmp.Compare(a.offset, b.offset) })
		cost := weight(e, "")
		for _, register := range registers {
			cost += 1 + weight(register.at, register.name)
		}
		for _, instance := range instances {
			if !r.spend(e, cost) {
				return nil
			}
			name := r.rename(e, instance.name, names)
			peripherals = append(peripherals, &peripheral{at: e, name: name, base: base + instance.offset, registers: slices.Clone(registers)})
		}
	}
	return peripherals
}

// readBlock returns the registers of a peripheral or a cluster, which lies in the enclosing ones.
func (r *reader) readBlock(block *element, outer defaults, enclosing []*element) (registers []register) {
	if slices.Contains(enclosing, block) {
		r.omit(block, "it is derived from a cluster around it")
		return nil
	}
	if len(enclosing) > maxNesting {
		r.exceed(block, "clusters nest more than %d deep", maxNesting)
	}
	for _, e := range r.merged(block) {
		instances := r.instances(e)
		if instances == nil || r.failed {
			continue
		}
		offset, ok := r.address(e, "addressOffset")
		if !ok {
			continue
		}
		// The name of each is what follows that of e.
		var inner []register
		if e.tag == "cluster" {
			inner = r.readBlock(e, outer.within(e), append(enclosing, block))
		} else if layout := r.readLayout(e, outer.within(e)); layout != nil {
			group := ""
			if property := e.own("alternateGroup"); property != nil {
				group = property.text
			}
			inner = []register{{layout: layout, name: group, stem: group}}
		}
		for _, instance := range instances {
			for _, part := range inner {
				if !r.spend(e, 1+weight(part.at, part.name)) {
					return nil
				}
				registers = append(registers, register{part.layout, joined(instance.name, part.name), joined(stem(e), part.stem), offset + instance.offset + part.offset})
			}
		}
	}
	return registers
}

func joined(outer, inner string) string { return strings.TrimSuffix(outer+"_"+inner, "_") }

// readAccess returns the directions that an `access` property allows.
func (r *reader) readAccess(property *element) direction {
	if property == nil {
		return readable | writable
	}
	switch strings.ToLower(property.text) {
	case "read-only", "read":
		return readable
	case "write-only", "writeonce", "write":
		return writable
	case "read-write", "read-writeonce":
	default:
		r.warnf(property, "the access %s is unknown, and counts as `read-write`", quoted(property.text))
	}
	return readable | writable
}
