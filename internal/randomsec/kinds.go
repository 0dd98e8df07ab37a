package randomsec

import (
	"slices"
	"strings"
)

func (g *generator) chooseKinds() {
	g.truth, g.nothing = &kind{class: boolean, name: "bool", size: 1}, &kind{class: structure}
	g.parameter = &kind{class: opaque, name: "P", size: 1}
	g.word, g.signedWord = integerKind("uint", g.options.WordBits, false), integerKind("int", g.options.WordBits, true)
	g.allIntegers = []*kind{g.word, g.signedWord}
	for bits := 8; bits <= 64 || g.options.Wide && bits <= 256; bits *= 2 {
		g.allIntegers = append(g.allIntegers, integerKind(numbered("int", bits), bits, true), integerKind(numbered("uint", bits), bits, false))
	}
	for _, i := range g.Perm(len(g.allIntegers))[:1+g.IntN(g.scaled(5))] {
		g.integers = append(g.integers, g.allIntegers[i])
	}
	for _, bits := range [...]int{32, 64} {
		if g.oneIn(3) {
			g.floats = append(g.floats, &kind{class: float, name: numbered("float", bits), bits: bits, size: 1})
		}
	}
	g.scalars = slices.Concat(g.integers, g.floats, []*kind{g.truth})
	makers := []func() *kind{g.arrayKind, g.structKind, g.unionKind}
	if !g.oneIn(4) { // the rest are left to arithmetic
		if g.oneIn(2) {
			g.text = g.add(&kind{class: text, name: "string", size: 3})
		}
		makers = append(makers, g.resourceKind, g.resourceKind, g.callableKind, g.callableKind, g.collectionKind, g.collectionKind, g.collectionKind)
	}
	const largest = 40
	for range 1 + g.IntN(g.scaled(4)+3) {
		if k := pick(g, makers...)(); k.size <= largest {
			g.add(k)
		}
	}
}

// add returns the program's one kind of that name.
func (g *generator) add(k *kind) *kind {
	if i := slices.IndexFunc(g.program.aggregates, func(other *kind) bool { return other.name == k.name }); i >= 0 {
		return g.program.aggregates[i]
	}
	g.program.aggregates = append(g.program.aggregates, k)
	return k
}

func (g *generator) anyKind() *kind {
	switch {
	case len(g.program.aggregates) > 0 && g.IntN(5) < 2:
		return pick(g, g.program.aggregates...)
	case g.oneIn(3):
		return pick(g, g.integers...)
	default:
		return pick(g, g.scalars...)
	}
}

// anyKindThat needs a test that the integers pass.
func (g *generator) anyKindThat(suits func(*kind) bool) *kind {
	for {
		if k := g.anyKind(); suits(k) {
			return k
		}
	}
}

// kindThat returns a kind other than a scalar, or nil.
func (g *generator) kindThat(suits func(*kind) bool) *kind {
	for _, i := range g.Perm(len(g.program.aggregates)) {
		if k := g.program.aggregates[i]; suits(k) {
			return k
		}
	}
	return nil
}

// partKind favours the kinds that need destruction.
func (g *generator) partKind(suits func(*kind) bool) *kind {
	if k := g.kindThat(func(k *kind) bool { return suits(k) && (k.isLoud() || k.class == text) }); k != nil && g.oneIn(2) {
		return k
	}
	return g.anyKindThat(suits)
}

// isBorrowable is false of `T[]`, as a reference to that is a slice.
func (k *kind) isBorrowable() bool { return k.class != growable }

// takesSuffix reports whether brackets after the name make an array of the kind.
func (k *kind) takesSuffix() bool {
	return k.class != array && k.class != growable && k.class != callable
}

func (g *generator) arrayKind() *kind {
	part, length := g.partKind((*kind).takesSuffix), pick(g, 1, 2, 3, 4, 5, 8, 9, 16, 33)
	if part.isMoveOnly() { // each value of it is written out
		length = 1 + length%3
	}
	return &kind{class: array, name: numbered(part.name+"[", length) + "]", parts: []*kind{part}, length: length, size: length * part.size}
}

func (g *generator) structKind() *kind {
	k := &kind{class: structure}
	for range 1 + g.IntN(5) {
		k.parts = append(k.parts, g.partKind(func(*kind) bool { return true }))
	}
	return g.declared(k, "Tuple")
}

func (g *generator) resourceKind() *kind {
	k := &kind{class: structure, hasFree: true, parts: []*kind{pick(g, g.integers...)}}
	for range g.IntN(3) {
		k.parts = append(k.parts, g.partKind(func(*kind) bool { return true }))
	}
	return g.declared(k, "Guard"+k.parts[0].name+"x")
}

func (g *generator) unionKind() *kind {
	if g.oneIn(4) {
		return g.optionOf(g.partKind((*kind).isBorrowable))
	}
	k := &kind{class: union}
	for range 1 + g.IntN(g.scaled(4)+1) {
		k.parts = append(k.parts, pick(g, g.partKind((*kind).isBorrowable), g.anyKindThat((*kind).isBorrowable), g.anyKindThat((*kind).isScalar), g.nothing))
	}
	return g.declared(k, "Choice")
}

// declared names a struct or a union. Some are instances of a generic type that all of their shape share.
func (g *generator) declared(k *kind, family string) *kind {
	for _, part := range k.parts {
		k.size += part.size
	}
	k.stem = g.globalName("T")
	k.name = k.stem
	if arguments := k.typeArguments(); len(arguments) > 0 && !slices.Contains(arguments, g.nothing) && g.oneIn(2) {
		k.isGeneric, k.stem = true, numbered(family, len(k.parts))
		k.name = k.stem + "[" + names(arguments) + "]"
	}
	return k
}

func (k *kind) typeArguments() []*kind {
	if k.hasFree {
		return k.parts[1:]
	}
	return k.parts
}

func names(kinds []*kind) string {
	all := make([]string, len(kinds))
	for i, k := range kinds {
		all[i] = k.name
	}
	return strings.Join(all, ", ")
}

func (g *generator) optionOf(k *kind) *kind {
	return &kind{class: union, isOption: true, name: "Option[" + k.name + "]", parts: []*kind{g.nothing, k}, size: k.size}
}

func (k *kind) variantName(i int) string {
	if k.isOption {
		return [...]string{"None", "Some"}[i]
	}
	return numbered("V", i)
}

// callableKind costs more than those before it. So no lambda can afford to call its own kind, and none recurses.
func (g *generator) callableKind() *kind {
	k := &kind{class: callable, isMutFn: g.oneIn(2), size: 4, cost: 30 * (1 + len(g.program.aggregates))}
	for range 1 + g.IntN(3) {
		k.parts = append(k.parts, g.anyKindThat(func(k *kind) bool { return k.class != callable && !k.isMoveOnly() }))
	}
	if k.name = "fn(" + names(k.parts[:len(k.parts)-1]) + ") " + k.last().name; k.isMutFn {
		k.name = "mut " + k.name
	}
	k.plain = g.functionOfKind(k)
	for _, v := range k.plain.parameters {
		k.plain.body.children = append(k.plain.body.children, observation(v))
	}
	k.plain.result = g.constant(k.last())
	return k
}

func (g *generator) functionOfKind(k *kind) *function {
	f := &function{name: g.globalName("F"), kind: k.last(), body: statementOf(block), budget: k.cost}
	for _, part := range k.parts[:len(k.parts)-1] {
		f.parameters = append(f.parameters, &variable{name: g.name("p"), kind: part})
	}
	return f
}

func (g *generator) collectionKind() *kind {
	k := &kind{class: pick(g, growable, growable, list, list, set, table, table), size: 3}
	switch k.class {
	case growable:
		k.parts = []*kind{g.partKind((*kind).takesSuffix)}
	case list:
		k.parts = []*kind{g.partKind((*kind).isBorrowable)}
	case set:
		k.parts = []*kind{g.partKind((*kind).isHashable)}
	default: // the order in which a map destroys its values is not specified
		k.parts = []*kind{g.partKind((*kind).isHashable), g.partKind(func(k *kind) bool { return k.isBorrowable() && !k.isLoud() })}
	}
	arguments := names(k.parts)
	if k.class != growable && g.oneIn(3) {
		k.length = 1 + g.IntN(5)
		arguments, k.size = numbered(arguments+", ", k.length), k.length*k.last().size
	}
	if k.name = arguments + "[]"; k.class != growable {
		k.name = map[class]string{list: "list", set: "set", table: "map"}[k.class] + "[" + arguments + "]"
	}
	for range 3 {
		k.keys = append(k.keys, g.constant(k.parts[0]))
	}
	if k.class != set {
		k.removed = g.add(g.optionOf(k.last()))
	}
	return k
}
