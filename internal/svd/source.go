package svd

import (
	"fmt"
	"strings"
)

// The names of the files are fixed, so that none is ever taken for a test.
const (
	indexFile    = "index.sec"
	typesFile    = "registers.sec"
	bindingsFile = "bindings.sec"
)

// index returns the device's own module, which says where each peripheral is.
func (d *device) index(name string, modules []*module) string {
	w, names := &writer{}, newNamespace()
	w.comment("//", "The addresses of the peripherals, from the "+d.origin()+". Their registers are in the modules below this one.")
	if licence := d.licence(); licence != "" {
		w.linef("//")
		w.comment("//", licence)
	}
	w.linef("module %s", name)
	for _, m := range modules {
		w.linef("\n// In the module %s:", m.name)
		for _, p := range m.peripherals {
			w.linef("let %s: uint%d := %s", names.claim(qualified(p, "BASE")), 8*d.cpu.WordBytes, hex(p.base))
		}
	}
	return w.String()
}

// bindingSource returns the bindings. They are apart from the types, which serve on any platform.
func (m *module) bindingSource(device string) string {
	w := &writer{}
	w.linef("@target(device: %q)\nmodule %s", device, m.name)
	var current *peripheral
	for _, b := range m.bindings {
		if w.linef(""); b.owner != current {
			current = b.owner
			w.comment("//", sentences(current.name+", at "+hex(current.base), described(current.at)))
			w.linef("")
		}
		if b.endpoint == nil {
			w.comment("//", fmt.Sprintf("%s, of type %s, is not bound: %s.", b.name, b.typ.name, b.obstacle))
			continue
		}
		w.comment("//", described(b.at))
		alias, mutable := "", ""
		if b.isShared {
			alias = ", alias"
		}
		if b.allows&writable != 0 {
			mutable = "mut "
		}
		w.linef("@address(Platform.%s.%s%s)", b.endpoint.owner.name, b.endpoint.register.name, alias)
		w.linef("let %s%s: %s", mutable, b.name, b.typ.name)
	}
	return w.String()
}

// described returns an item's description, in which `n` stands for the index of an array.
func described(e *element) string {
	description := e.value("description")
	if strings.Contains(e.name(), placeholder) {
		return strings.ReplaceAll(description, placeholder, "n")
	}
	return description
}

func (m *module) typeSource() string {
	w := &writer{}
	names := make([]string, len(m.peripherals))
	for i, p := range m.peripherals {
		names[i] = p.name
	}
	w.comment("//", "The registers of "+strings.Join(names, ", ")+".")
	w.linef("module %s", m.name)
	for _, t := range m.types {
		for i, e := range t.enums {
			if e != nil && e.field == &t.fields[i] {
				e.write(w)
			}
		}
		t.writeLayout(w)
		t.writeMembers(w)
	}
	return w.String()
}

func (e *enum) write(w *writer) {
	w.linef("\nenum %s bit[%d] {", e.name, e.field.width)
	for _, v := range e.field.values {
		w.comment("    //", described(v.at))
		w.linef("    %s = %d,", v.name, v.number)
	}
	w.linef("}")
}

func bitType(width uint64) string {
	if width == 1 {
		return "bit"
	}
	return fmt.Sprintf("bit[%d]", width)
}

func (t *registerType) writeLayout(w *writer) {
	w.linef("")
	w.comment("//", described(t.at))
	w.linef("type %s register[%d] {", t.name, t.width)
	var next uint64
	reserve := func(until uint64) {
		if until > next {
			w.linef("    _: %s,", bitType(until-next))
		}
	}
	for i, f := range t.fields {
		reserve(f.low)
		next = f.low + f.width
		position, description, typ := fmt.Sprintf("[%d]", f.low), "", bitType(f.width)
		if f.width > 1 {
			position = fmt.Sprintf("[%d:%d]", next-1, f.low)
		}
		if f.at.tag == "field" {
			description = described(f.at)
		}
		if t.enums[i] != nil {
			typ = t.enums[i].name
		}
		w.comment("    //", position+" "+sentences(description, f.caveat))
		w.linef("    %s: %s,", f.name, strings.TrimSpace(typ+" "+f.modifier))
	}
	reserve(t.width)
	w.linef("}")
}

// writeMembers writes the `impl`, through which alone other code reaches a hardware instance.
func (t *registerType) writeMembers(w *writer) {
	w.linef("\nimpl %s {", t.name)
	if t.hasReset {
		w.linef("    static fn ResetValue() Self { return Self(0x%X) }", t.reset)
	}
	if t.allows&readable != 0 {
		w.linef("    fn Load() Self { return self.Read() }")
		w.linef("    fn LoadBits() uint%[1]d { return uint%[1]d(self.Read()) }", t.width)
	}
	if t.allows&writable != 0 {
		w.linef("    fn Store(value: Self) void { self.Write(value) }")
		w.linef("    fn StoreBits(value: uint%d) void { self.Write(Self(value)) }", t.width)
	}
	names := memberNames()
	for _, f := range t.fields {
		names[f.name] = 1
	}
	for i, f := range t.fields {
		typ, stored := f.valueType(t.enums[i])
		suffix := capitalised(strings.TrimSuffix(f.name, "_"))
		if f.allows&readable != 0 {
			w.linef("    fn %s() %s { return self.%s }", names.claim("Get"+suffix), typ, f.name)
		}
		if f.allows&writable != 0 {
			w.linef("    fn %s(value: %s) void { self.%s = %s }", names.claim("Set"+suffix), typ, f.name, stored)
		}
	}
	w.linef("}")
}

// valueType returns the type that a field is read as, and what a setter stores of its `value`.
func (f *field) valueType(e *enum) (typ, stored string) {
	carrier := uint64(8)
	for carrier < f.width {
		carrier *= 2
	}
	switch typ = fmt.Sprintf("uint%d", carrier); {
	case e != nil:
		return e.name, "value"
	case f.width == 1:
		return "bool", "value"
	case f.width == carrier:
		return typ, "value"
	}
	return typ, fmt.Sprintf("bit[%d](value)", f.width)
}
