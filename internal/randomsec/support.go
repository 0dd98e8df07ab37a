package randomsec

import (
	"fmt"
	"strings"
)

// This file writes what a program's statements rely on: its types, and the functions that observe and build values.

// typeName also has the type declared, with those within it.
func (w *printer) typeName(k *kind) string {
	w.need("parts of "+k.name, func(int) {
		for _, part := range k.parts {
			w.typeName(part)
		}
	})
	if k.stem != "" {
		w.need(k.stem, func(int) { w.declaration(k) })
	}
	return k.name
}

func (w *printer) declaration(k *kind) {
	var parameters []string
	members, name := make([]string, len(k.parts)), k.stem
	for i, part := range k.parts {
		typeName := part.name
		if k.isGeneric && (i > 0 || !k.hasFree) {
			typeName = numbered("P", i)
			parameters = append(parameters, typeName)
		}
		switch {
		case k.class == structure:
			members[i] = fmt.Sprintf("f%d: %s,", i, typeName)
		case part.isNothing():
			members[i] = k.variantName(i)
		default:
			members[i] = k.variantName(i) + "(" + typeName + ")"
		}
	}
	if k.isGeneric {
		name += "[" + strings.Join(parameters, ", ") + "]"
	}
	w.line("type %s %s {\n    %s\n}\n", name, map[class]string{structure: "struct", union: "union"}[k.class], strings.Join(members, "\n    "))
	if k.hasFree {
		w.line("impl %s {\n    free {\n        Mix(%d)\n        %s\n    }\n}\n", name, freeMark, w.observation(k.parts[0], "self.f0"))
	}
}

// observation is the statement that adds a value to the hash. A function value adds nothing.
func (w *printer) observation(k *kind, operand string) string {
	if k.class == callable {
		return ""
	}
	return w.observer(k) + "(" + operand + ")"
}

func (w *printer) observer(k *kind) string {
	if k.class == opaque {
		return "see"
	}
	return numbered("See", w.need("observer of "+k.name, func(number int) {
		w.line("fn See%d(v: %s%s) void {", number, reading(k), w.typeName(k))
		w.depth++
		w.observerBody(k)
		w.depth--
		w.line("}\n")
	}))
}

// reading is how a parameter or a binder takes a value that it only looks at.
func reading(k *kind) string {
	if k.isMoveOnly() {
		return borrowing[shared]
	}
	return ""
}

func (w *printer) observerBody(k *kind) {
	switch k.class {
	case boolean:
		w.line("if v { Mix(3) } else { Mix(2) }")
	case integer:
		for from := 0; from < k.bits; from += 32 {
			w.line("Mix(uint32.Wrap(v >> %d))", from)
		}
	case float:
		w.line("let mut bits := float64(v).ToBits()")
		w.line("if v != v { bits = %#x }", uint64(nanBits))
		w.line("Mix(uint32.Wrap(bits))")
		w.line("Mix(uint32.Wrap(bits >> 32))")
	case text:
		w.line("for letter in v { Mix(uint32(letter)) }")
		w.line("Mix(uint32.Wrap(v.SizeOf))")
	case array, growable, list:
		w.line("for %sitem in v { %s }", reading(k.parts[0]), w.observation(k.parts[0], "item"))
	case set, table:
		w.unorderedObserverBody(k)
	case structure:
		for i, part := range k.parts {
			w.line("%s", w.observation(part, numbered("v.f", i)))
		}
	default:
		w.line("match v {")
		for i, part := range k.parts {
			if part.isNothing() {
				w.line("    %s => Mix(%d)", k.variantName(i), i)
			} else {
				w.line("    %s(%spayload) => {\n            Mix(%d)\n            %s\n        }", k.variantName(i), reading(part), i, w.observation(part, "payload"))
			}
		}
		w.line("}")
	}
	if k.isCollection() {
		w.line("Mix(uint32.Wrap(v.Len))")
	}
}

func (w *printer) unorderedObserverBody(k *kind) {
	w.line("let before := hash\n    let mut sum: uint32")
	if k.class == table {
		w.line("for key, %sitem in v {\n        hash = 1\n        %s", reading(k.last()), w.observation(k.parts[0], "key"))
	} else {
		w.line("for item in v {\n        hash = 1")
	}
	w.line("    %s\n        sum = sum.WrappingAdd(hash)\n    }\n    hash = before\n    Mix(sum)", w.observation(k.last(), "item"))
}

// maker names a function that returns an empty collection.
func (w *printer) maker(k *kind) string {
	return numbered("Empty", w.need("maker of "+k.name, func(number int) {
		w.line("fn Empty%d() %s {\n    let mut items: %[2]s\n    return items\n}\n", number, w.typeName(k))
	}))
}

// gatherer names a function that returns a collection with one more item, if there is room.
func (w *printer) gatherer(k *kind) string {
	return numbered("With", w.need("gatherer of "+k.name, func(number int) {
		key, insertion := "", "items.Append(<-item)"
		switch k.class {
		case set:
			insertion = "items.Add(item)"
		case table:
			key, insertion = "key: "+k.parts[0].name+", ", "items[key] <- item"
		}
		w.line("fn With%d(items: %s, %sitem: %s) %[2]s {", number, w.typeName(k), key, k.last().name)
		w.line("    try %s { Err(_) => {} }\n    return items\n}\n", insertion)
	}))
}

// chooser names a generic function that returns one of two values, and destroys the other.
func (w *printer) chooser() string {
	w.need("Pick", func(int) {
		w.line("fn Pick[T](first: bool, a: T, b: T) T {\n    if first { return <-a }\n    return <-b\n}\n")
	})
	return "Pick"
}
