package svd

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// layout is what the elements of an array of registers have in common.
type layout struct {
	at       *element
	width    uint64 // in bits
	allows   direction
	reset    uint64
	hasReset bool
	fields   []field // from the lowest bit up
}

type field struct {
	at         *element // the register, if it has no fields
	name       string
	low, width uint64
	allows     direction
	modifier   string
	caveat     string // what the modifier cannot say
	values     []value
}

// value is a member of an enum.
type value struct {
	at     *element
	name   string
	number uint64
}

// memberNames returns the names that no field can have, as the type of every register uses them.
func memberNames() namespace {
	return newNamespace("Read", "Write", "IsShadowKnown", "ToBytes", "FromBytes", "Load", "Store", "LoadBits", "StoreBits", "ResetValue")
}

// readLayout returns nil for a register that is left out.
func (r *reader) readLayout(e *element, properties defaults) *layout {
	l := &layout{at: e, width: 32}
	if properties.size != nil {
		var ok bool
		if l.width, ok = r.numberOf(e, properties.size, "size"); !ok {
			return nil
		}
	}
	if !slices.Contains([]uint64{8, 16, 32, 64}, l.width) {
		r.omit(e, "it has %d bits, and a bus access has 8, 16, 32 or 64", l.width)
		return nil
	}
	if properties.reset != nil {
		if l.reset, l.hasReset = parseNumber(properties.reset.text); !l.hasReset {
			r.warnf(properties.reset, "the reset value is left out: %s is not a number", quoted(properties.reset.text))
		}
		l.reset &= mask(0, l.width)
	}
	allows, members := r.readAccess(properties.access), e.replaced()
	if !r.spend(e, len(members)) {
		return nil
	}
	names := memberNames()
	var used uint64
	for _, member := range members {
		used = r.addFields(l, member, allows, used, names)
	}
	if len(l.fields) == 0 {
		l.fields = []field{{at: e, name: "Value", width: l.width, allows: allows}}
		r.readEffects(&l.fields[0], e)
	}
	slices.SortFunc(l.fields, func(a, b field) int { return cmp.Compare(a.low, b.low) })
	if e.get("access") != nil {
		l.allows = allows
	}
	for _, f := range l.fields {
		l.allows |= f.allows
	}
	return l
}

func mask(low, width uint64) uint64 { return (1<<width - 1) << low }

// addFields adds a field or an array of them to a layout, and returns the bits that are now used.
func (r *reader) addFields(l *layout, e *element, allows direction, used uint64, names namespace) uint64 {
	instances := r.instances(e)
	if instances == nil || strings.EqualFold(e.name(), "reserved") {
		return used
	}
	low, width, ok := r.readPosition(e)
	if !ok {
		return used
	}
	if access := e.get("access"); access != nil {
		allows = r.readAccess(access)
	}
	f := field{at: e, width: width, allows: allows}
	r.readEffects(&f, l.at)
	for _, instance := range instances {
		switch f.low = min(low, maxAddress) + instance.offset; {
		case width == 0:
			r.omit(e, "it has no bits")
		case width > l.width || f.low > l.width-width:
			r.omit(e, "it lies outside the %d bits of its register", l.width)
		case used&mask(f.low, width) != 0:
			other := slices.IndexFunc(l.fields, func(other field) bool { return mask(other.low, other.width)&mask(f.low, width) != 0 })
			r.omit(e, "it overlaps `%s`", l.fields[other].name)
		default:
			if f.name == "" {
				f.values = r.readValues(e, width)
			}
			r.spend(e, weight(e, ""))
			f.name = names.claim(identifier(instance.name))
			if wanted := identifier(instance.name); f.name != wanted && memberNames()[wanted] == 0 {
				r.warnf(e, "%s becomes `%s`, as the name `%s` is taken", e, f.name, wanted)
			}
			l.fields, used = append(l.fields, f), used|mask(f.low, width)
		}
	}
	return used
}

// readPosition reads whichever of the three notations the field has, or else the nearest of its bases.
func (r *reader) readPosition(e *element) (low, width uint64, ok bool) {
	for _, level := range e.lineage() {
		var high uint64
		switch written := level.own("bitRange"); {
		case written != nil:
			left, right, _ := strings.Cut(strings.Trim(written.text, "[]"), ":")
			if high, ok = parseNumber(strings.TrimSpace(left)); ok {
				low, ok = parseNumber(strings.TrimSpace(right))
			}
			if !ok {
				r.warnf(written, "%s is left out: %s is not `[MSB:LSB]`", e, quoted(written.text))
			}
		case level.own("lsb") != nil || level.own("msb") != nil:
			if low, ok = r.number(e, "lsb"); ok {
				high, ok = r.number(e, "msb")
			}
		case level.own("bitOffset") != nil:
			if low, ok = r.number(e, "bitOffset"); ok && e.get("bitWidth") != nil {
				width, ok = r.number(e, "bitWidth")
			} else if width = 1; ok && level.base != nil {
				_, width, ok = r.readPosition(level.base)
			}
			return low, width, ok
		default:
			continue
		}
		if ok && high < low {
			r.omit(e, "its highest bit, %d, is below its lowest, %d", high, low)
			return 0, 0, false
		}
		return low, high - low + 1, ok
	}
	r.omit(e, "it has no `<bitOffset>`, `<lsb>` or `<bitRange>`")
	return 0, 0, false
}

// readEffects gives a field the modifier that comes nearest to what reading and writing it do.
func (r *reader) readEffects(f *field, register *element) {
	write := f.at.get("modifiedWriteValues")
	if write == nil && f.allows&writable != 0 {
		write = register.get("modifiedWriteValues")
	}
	f.modifier = [...]string{readable: "read-only", writable: "write-only", readable | writable: ""}[f.allows]
	if write != nil {
		switch kind := strings.ToLower(write.text); kind {
		case "onetoclear", "onetoset", "onetotoggle", "zerotoclear", "zerotoset", "zerototoggle":
			f.modifier = "write-" + strings.Replace(kind, "to", "-", 1)
			f.allows |= writable
		case "clear", "set":
			f.caveat = "A write " + kind + "s it."
		case "modify":
		default:
			r.warnf(write, "the effect %s is unknown, and is ignored", quoted(write.text))
		}
	}
	read := cmp.Or(f.at.get("readAction"), register.get("readAction"))
	if read == nil || f.allows&readable == 0 {
		return
	}
	switch kind := strings.ToLower(read.text); kind {
	case "clear", "set":
		f.modifier = "read-" + kind
	case "modify", "modifyexternal":
		// This keeps the compiler from loading the register unasked.
		f.modifier, f.caveat = "read-clear", sentences(f.caveat, "A read has an effect, which need not be to clear it.")
	default:
		r.warnf(read, "the effect %s is unknown, and is ignored", quoted(read.text))
	}
}

// readValues returns the values of a field. Those for reading and those for writing make one enum.
func (r *reader) readValues(e *element, width uint64) (values []value) {
	type pair struct {
		name   string
		number uint64
	}
	lists := e.replaced()
	if len(lists) == 0 || !r.spend(e, len(lists)) {
		return nil
	}
	names, seen := newNamespace(), map[pair]bool{}
	for _, list := range lists {
		if !r.resolve(list, 0) || !r.spend(list, len(list.replaced())) {
			continue
		}
		for _, member := range list.replaced() {
			if member.get("value") == nil && isTrue(member.value("isDefault")) {
				continue // an enum of bits has every value anyway
			}
			switch number, ok := r.number(member, "value"); {
			case !ok || seen[pair{member.name(), number}] || strings.EqualFold(member.name(), "reserved"):
			case member.name() == "":
				r.omit(member, "it has no `<name>`")
			case uint64(bits.Len64(number)) > width:
				r.omit(member, "%d does not fit the %d bits of %s", number, width, e)
			default:
				r.spend(member, weight(member, ""))
				seen[pair{member.name(), number}] = true
				values = append(values, value{member, r.rename(member, member.name(), names), number})
			}
		}
	}
	return values
}
