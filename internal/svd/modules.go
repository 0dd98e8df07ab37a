package svd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// module holds a group of peripherals, such as all the timers. A build compiles only the modules
// that it imports, and none imports another, so they can lie anywhere.
type module struct {
	name        string
	peripherals []*peripheral
	names       namespace
	types       []*registerType
	bindings    []*binding
}

// registerType is a layout under a name. Registers of one shape whose stems differ at most in their
// numbers share one.
type registerType struct {
	*layout
	stem, name string
	owner      *peripheral // the first to use it
	enums      []*enum     // for each field; nil if it has no values
	boundAs    direction   // what its endpoints allow, which must be the same for all
}

type enum struct {
	name  string
	field *field // the first to use it, where it is declared
}

type binding struct {
	register
	owner    *peripheral
	name     string
	typ      *registerType
	endpoint *binding // whose endpoint it is bound to; nil if it cannot be bound
	isShared bool
	obstacle string
}

func (b *binding) address() uint64 { return b.owner.base + b.offset }

// group sorts the peripherals into modules, by `groupName` or else by what they are derived from.
func (d *device) group() (modules []*module) {
	families := map[*element][]*peripheral{}
	original := func(p *peripheral) *element { return p.at.lineage()[len(p.at.lineage())-1] }
	for _, p := range d.peripherals {
		families[original(p)] = append(families[original(p)], p)
	}
	byName := map[string]*module{}
	for _, p := range d.peripherals {
		family := families[original(p)]
		name := cmp.Or(spelling(original(p).value("groupName")), spelling(p.at.value("groupName")), familyName(family))
		if name = moduleName(name); byName[name] == nil {
			byName[name] = &module{name: name, names: newNamespace()}
		}
		byName[name].peripherals = append(byName[name].peripherals, p)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		modules = append(modules, byName[name])
	}
	return modules
}

// familyName returns what the names of peripherals, which are in order, have in common.
func familyName(family []*peripheral) string {
	first, last := family[0].name, family[len(family)-1].name
	if len(family) == 1 {
		return first
	}
	common := first
	for !strings.HasPrefix(last, common) {
		common = common[:len(common)-1]
	}
	if common = strings.TrimRight(common, digits+"_"); len(common) < 2 {
		return first
	}
	return common
}

// shape returns a text that is equal for layouts that differ in descriptions alone.
func (l *layout) shape() string {
	text := fmt.Append(nil, l.width, l.allows, l.reset, l.hasReset)
	for _, f := range l.fields {
		text = fmt.Appendln(text, f.name, f.low, f.allows, f.modifier, f.caveat, f.valueShape())
	}
	return string(text)
}

func (f *field) valueShape() string {
	text := fmt.Append(nil, f.width)
	for _, v := range f.values {
		text = fmt.Appendf(text, " %s=%d", v.name, v.number)
	}
	return string(text)
}

// declare finds the module's bindings and types, and names them.
func (m *module) declare() {
	type key struct{ stem, shape string }
	shapes, types, variants := map[*layout]string{}, map[key]*registerType{}, map[string]int{}
	for _, p := range m.peripherals {
		for _, r := range p.registers {
			if shapes[r.layout] == "" {
				shapes[r.layout] = r.shape()
			}
			stem := strings.TrimSuffix(capitalised(identifier(r.stem)), "_")
			k := key{withoutNumbers(stem), shapes[r.layout]}
			if types[k] == nil {
				types[k] = &registerType{layout: r.layout, stem: stem, owner: p}
				m.types = append(m.types, types[k])
			} else if types[k].stem != stem {
				types[k].stem = k.stem
			}
			m.bindings = append(m.bindings, &binding{register: r, owner: p, name: m.names.claim(qualified(p, r.name)), typ: types[k]})
		}
	}
	for _, t := range m.types {
		variants[t.stem]++
	}
	for _, t := range m.types {
		if variants[t.stem] > 1 {
			t.stem = capitalised(qualified(t.owner, t.stem))
		}
		t.name = m.names.claim(t.stem + "_Type")
	}
	m.declareEnums()
}

// withoutNumbers writes `x` for each number in a name.
func withoutNumbers(name string) string {
	var result strings.Builder
	for name != "" {
		rest := strings.TrimLeft(name, digits)
		if rest != name {
			result.WriteByte('x')
		} else {
			result.WriteByte(name[0])
			rest = name[1:]
		}
		name = rest
	}
	return result.String()
}

// qualified puts a peripheral's name before a register's, as reference manuals do.
func qualified(p *peripheral, name string) string {
	prefix := strings.TrimSuffix(p.name, "_") + "_"
	if name = strings.TrimSuffix(name, "_"); isAmong(reservedWords, prefix+name) {
		name += "_"
	}
	return prefix + strings.TrimPrefix(name, prefix)
}

// declareEnums gives the fields that take their values from one place in the file one enum.
func (m *module) declareEnums() {
	type key struct {
		first *element
		shape string
	}
	enums := map[key]*enum{}
	for _, t := range m.types {
		t.enums = make([]*enum, len(t.fields))
		for i := range t.fields {
			if f := &t.fields[i]; len(f.values) > 0 {
				k := key{f.values[0].at, f.valueShape()}
				if enums[k] == nil {
					enums[k] = &enum{m.names.claim(t.stem + "_" + cmp.Or(spelling(stem(f.at)), f.name)), f}
				}
				t.enums[i] = enums[k]
			}
		}
	}
}

// bind chooses endpoints. Alternate registers share that of the one that allows most, as aliases.
// Sec binds no two registers that overlap in part.
func (m *module) bind(wordBytes uint64) {
	sorted := slices.SortedStableFunc(slices.Values(m.bindings), func(a, b *binding) int {
		return cmp.Or(cmp.Compare(a.address(), b.address()), cmp.Compare(b.width, a.width), cmp.Compare(b.allows, a.allows))
	})
	var last *binding // to have an endpoint of its own
	for _, b := range sorted {
		endpoint := b
		switch {
		case b.width/8 > wordBytes:
			b.obstacle = "it is wider than the bus"
		case last == nil || b.address() >= last.address()+last.width/8:
		case b.width != last.width || b.address() != last.address():
			b.obstacle = "it is a part of " + last.name
		case b.allows&last.allows != 0:
			endpoint = last
		}
		switch {
		case b.obstacle != "":
		case b.typ.boundAs != 0 && b.typ.boundAs != endpoint.allows:
			b.obstacle = "its type is bound to an endpoint with other directions"
		default:
			b.endpoint, b.typ.boundAs, last = endpoint, endpoint.allows, endpoint
			b.isShared, endpoint.isShared = endpoint != b, endpoint != b
		}
	}
}

func (d *device) writeModules(result *Result) {
	modules := d.group()
	result.Files = []File{{indexFile, d.index(result.Module, modules)}}
	for _, m := range modules {
		m.declare()
		m.bind(uint64(d.cpu.WordBytes))
		result.Files = append(result.Files, File{m.name + "/" + typesFile, m.typeSource()}, File{m.name + "/" + bindingsFile, m.bindingSource(d.name)})
		at := slices.IndexFunc(m.bindings, func(b *binding) bool { return b.endpoint != nil && b.allows&readable != 0 })
		if at >= 0 && result.Example.Module == "" {
			result.Example = Example{m.name, m.bindings[at].name}
		}
	}
}
