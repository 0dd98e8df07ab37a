package randomsec

import (
	"math"
	"math/big"
	"slices"
)

// variableThat returns a local that can be named and passes a test, or nil.
func (g *generator) variableThat(suits func(*variable) bool) *variable {
	var found []*variable
	for _, v := range g.scope {
		if suits(v) && !v.spent && v != g.offer && !slices.Contains(g.hidden, v) {
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return pick(g, found...)
}

// reaches reports whether a place of one kind is, or has, a place of another.
func reaches(from, to *kind) bool {
	hasPlaces := from.class == array || from.class == structure || from.class == slice
	return from == to || hasPlaces && slices.ContainsFunc(from.parts, func(part *kind) bool { return reaches(part, to) })
}

// place returns a place of a kind. Each copyable kind that a program chose has a static; for others there may be none.
func (g *generator) place(k *kind, writes bool, depth int) *node {
	v := g.variableThat(func(v *variable) bool {
		return reaches(v.kind, k) && (!writes || v.mutable && !slices.Contains(g.frozen, v))
	})
	if v == nil || g.oneIn(8) {
		for _, i := range g.Perm(len(g.program.statics)) {
			if static := g.program.statics[i].variable; reaches(static.kind, k) {
				v = static
			}
		}
	}
	if v == nil {
		return nil
	}
	at := use(v)
	for at.kind != k {
		if at.kind.class != structure {
			at = &node{form: element, kind: at.kind.parts[0], children: []*node{at, g.index(at.kind, depth)}}
			continue
		}
		i := g.IntN(len(at.kind.parts))
		if reaches(at.kind.parts[i], k) {
			at = &node{form: field, kind: at.kind.parts[i], number: i, children: []*node{at}}
		}
	}
	return at
}

func (g *generator) index(of *kind, depth int) *node {
	counter := g.variableThat(func(v *variable) bool { return v.name[0] == 'i' })
	switch {
	case counter != nil && g.oneIn(2):
		return use(counter)
	case depth <= 0 || g.oneIn(3):
		return small(g.word, g.IntN(of.length))
	default:
		return g.expression(pick(g, g.integers...), depth-1)
	}
}

// constant favours the values at which arithmetic goes wrong.
func (g *generator) constant(k *kind) *node {
	n := &node{form: literal, kind: k}
	switch k.class {
	case boolean:
		n.value.truth = g.oneIn(2)
	case integer:
		n.value = k.wrap(g.number(k))
	case float:
		n.value = k.round(pick(g, float64(g.IntN(200)-100)/8, float64(g.IntN(9)-2), g.NormFloat64()*1000, math.Ldexp(pick(g, 1.0, -1.0), g.IntN(66)),
			pick(g, math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1), 0x1p-140, 0x1p-1060, 1e38, -1e300)))
	case text:
		n.value.text = pick(g, "", "a", "b", "ab", " a ", "añ€", "€", "\t𝄞b", "0", "-1", "abracadabra, and then some more")
	case callable:
		n.value.function = k.plain
	case array, structure, union:
		return g.compound(k, g.constant)
	}
	return n
}

func (g *generator) number(k *kind) *big.Int {
	n, near := new(big.Int), big.NewInt(int64(g.IntN(3)-1))
	switch g.IntN(8) {
	case 0:
		return n.Add(pick(g, k.low, k.high), near)
	case 1, 2:
		n.Lsh(big.NewInt(pick[int64](g, 1, 1, -1, 0xFF)), uint(g.IntN(k.bits)))
		return n.Add(n, near)
	case 3:
		for range (k.bits + 31) / 32 {
			n.Lsh(n, 32).Or(n, big.NewInt(int64(g.Uint32())))
		}
		return n.Rsh(n, uint(pick(g, 0, g.IntN(k.bits))))
	case 4:
		return n.SetInt64(int64(g.IntN(8400) - 4200))
	default:
		return n.SetInt64(int64(g.IntN(13) - 2))
	}
}

func (g *generator) compound(k *kind, part func(*kind) *node) *node {
	n, parts := &node{form: compound, kind: k}, k.parts
	switch k.class {
	case array:
		parts = slices.Repeat(parts, k.length)
	case union:
		n.number = g.IntN(len(parts))
		parts = parts[n.number : n.number+1]
	}
	for _, p := range parts {
		if p.isNothing() {
			n.children = append(n.children, &node{form: compound, kind: p})
		} else {
			n.children = append(n.children, part(p))
		}
	}
	return n
}

// operand is an expression or a constant.
func (g *generator) operand(k *kind, depth int) *node {
	if k.class != opaque && !k.isCollection() && g.oneIn(3) {
		return g.constant(k)
	}
	return g.expression(k, depth)
}

// expression is never a scalar constant, whose failures would be errors at compile time.
// Of a move-only kind, it is a temporary.
func (g *generator) expression(k *kind, depth int) *node {
	if !k.isMoveOnly() && (depth <= 0 || g.oneIn(6)) {
		if n := g.place(k, false, depth); n != nil {
			return n
		}
		return g.conversion(k, "Wrap", pick(g, g.integers...), 0)
	}
	if depth > 0 {
		if n := g.specialExpression(k, depth-1); n != nil {
			return n
		}
	}
	switch {
	case k.class == boolean:
		return g.condition(depth - 1)
	case k.class == integer:
		return g.integer(k, depth-1)
	case k.class == float:
		return g.float(k, depth-1)
	case k.class == text:
		return g.textExpression(depth - 1)
	case k.isCollection():
		return g.collection(k, depth-1)
	case k.isMutFn:
		return g.constant(k)
	case !k.isMoveOnly() && (k.class >= callable || k.size > 9 || g.oneIn(2)):
		return g.place(k, false, depth)
	}
	return g.compound(k, func(part *kind) *node { return g.given(part, depth-1) })
}

// specialExpression is one that can be of any kind, or often nil.
func (g *generator) specialExpression(k *kind, depth int) *node {
	switch choice := g.IntN(24); {
	case choice < 4:
		if f := g.affordable(k); f != nil {
			return g.call(f, k, nil, depth)
		}
	case choice < 8:
		return g.sharedApplication(k, depth)
	case choice < 12:
		return g.lookup(k, depth)
	case choice < 14 && !k.isScalar():
		return operation(choose, k, "", g.expression(g.truth, depth), g.given(k, depth), g.given(k, depth))
	}
	return nil
}

// purely makes an expression that calls none of the program's functions.
func (g *generator) purely(generate func() *node) *node {
	wasPure := g.isPure
	g.isPure = true
	n := generate()
	g.isPure = wasPure
	return n
}

func (g *generator) affords(cost int) bool {
	return !g.isPure && g.current.cost+g.passes*(cost+1) < g.current.budget
}

// affordable returns a function that may be called here, or nil. If it must give a result, it borrows nothing.
func (g *generator) affordable(result *kind) *function {
	for _, i := range g.Perm(len(g.functions)) {
		f := g.functions[i]
		suits := result == nil || !f.borrows() && (f.kind == result || f.kind.class == opaque && g.instantiates(result))
		if suits && g.affords(f.cost) {
			return f
		}
	}
	return nil
}

// instantiates reports whether a kind can be the argument of a generic function, which copies and observes it.
func (g *generator) instantiates(k *kind) bool {
	return k.class == opaque || k.class != callable && !k.isMoveOnly() && slices.Contains(slices.Concat(g.scalars, g.program.aggregates), k)
}

// call makes a call whose result is of a given kind, or if that is nil of any.
func (g *generator) call(f *function, result *kind, borrows []*node, depth int) *node {
	g.current.cost += g.passes * (f.cost + len(f.parameters))
	n := &node{form: call, function: f, number: g.IntN(2)}
	switch {
	case f.kind.class == opaque && result != nil:
		n.instance = result
	case f.isGeneric && g.current.isGeneric && g.oneIn(2):
		n.instance = g.parameter
	case f.isGeneric:
		n.instance = g.anyKindThat(g.instantiates)
	}
	actual := func(k *kind) *kind {
		if k.class == opaque {
			return n.instance
		}
		return k
	}
	for i, parameter := range f.parameters {
		switch {
		case parameter.passing != byValue:
			n.children = append(n.children, borrows[i])
		case parameter.isFuel && f == g.current:
			n.children = append(n.children, operation(infix, g.word, "-", use(parameter), small(g.word, 1)))
		case parameter.isFuel:
			n.children = append(n.children, small(g.word, 1+g.IntN(mostFuel)))
		default:
			n.children = append(n.children, g.given(actual(parameter.kind), min(depth, 6/len(f.parameters))))
		}
	}
	if n.kind = actual(f.kind); f.fallible {
		g.protect(n)
	}
	return n
}

func (g *generator) protect(n *node) {
	if n.propagates = g.current.fallible && !g.inCleanup && g.oneIn(3); !n.propagates {
		n.recovery = g.constant(n.kind)
	}
}

func operation(f form, k *kind, spelling string, operands ...*node) *node {
	return &node{form: f, kind: k, spelling: spelling, children: operands}
}

func (g *generator) conversion(to *kind, spelling string, from *kind, depth int) *node {
	return operation(convert, to, spelling, g.expression(from, depth))
}

func (g *generator) condition(depth int) *node {
	if g.oneIn(4) {
		if n := g.question(depth); n != nil {
			return n
		}
	}
	switch k := g.anyKindThat((*kind).isComparable); {
	case g.oneIn(4):
		return operation(infix, g.truth, pick(g, "&&", "||"), g.expression(g.truth, depth), g.expression(g.truth, depth))
	case g.oneIn(8):
		return operation(prefix, g.truth, "!", g.expression(g.truth, depth))
	case k.isOrdered():
		return operation(infix, g.truth, pick(g, "<", "<=", ">", ">=", "==", "!="), g.expression(k, depth), g.operand(k, depth))
	case k.contains(func(k *kind) bool { return k.isOption }): // a `try` around it would unwrap a call
		return operation(infix, g.truth, pick(g, "==", "!="), g.place(k, false, depth), g.place(k, false, depth))
	default:
		return operation(infix, g.truth, pick(g, "==", "!="), g.place(k, false, depth), g.expression(k, depth))
	}
}

// question asks something of a union, a string or a collection, if the program has one.
func (g *generator) question(depth int) *node {
	k := g.kindThat(func(k *kind) bool { return k.class == union || k.class == text || k.isCollection() })
	if k == nil {
		return nil
	}
	switch at := g.place(k, false, depth); {
	case at == nil:
		return nil
	case k.class == union:
		return &node{form: isVariant, kind: g.truth, number: g.IntN(len(k.parts)), children: []*node{at}}
	case k.class == text:
		return operation(member, g.truth, pick(g, "StartsWith", "EndsWith", "Contains"), at, g.purely(func() *node { return g.operand(k, depth) }))
	default:
		return g.membership(at, depth)
	}
}

// measure is a size of a string or a collection, if the program has one.
func (g *generator) measure(depth int) *node {
	k := g.kindThat(func(k *kind) bool { return k.class == text || k.isCollection() })
	if k == nil {
		return nil
	}
	if k.class == text {
		return operation(member, g.word, pick(g, "Len", "SizeOf"), g.expression(k, depth))
	}
	if at := g.place(k, false, depth); at != nil {
		return operation(method, g.word, "Len", at)
	}
	return nil
}

func (g *generator) textExpression(depth int) *node {
	var n *node
	switch g.IntN(7) {
	case 0:
		return operation(member, g.text, pick(g, "Trim", "TrimStart", "TrimEnd"), g.expression(g.text, depth))
	case 1, 2:
		n = operation(substring, g.text, "", g.place(g.text, false, 0), g.lowBits(1), g.lowBits(7))
	case 3, 4:
		n = operation(interpolation, g.text, "")
		for range 1 + g.IntN(3) {
			n.children = append(n.children, g.place(pick(g, g.text, g.truth, pick(g, g.integers...)), false, 0))
		}
	default:
		operands := []*node{g.expression(g.text, depth), g.operand(g.text, depth)}
		if g.oneIn(2) {
			slices.Reverse(operands)
		}
		return operation(infix, g.text, "+", operands...)
	}
	n.recovery = g.constant(g.text)
	return n
}

// lowBits is a small number that the compiler does not know.
func (g *generator) lowBits(mask int) *node {
	k := pick(g, g.integers...)
	return operation(infix, k, "&", g.expression(k, 0), small(k, mask))
}

// right is the right operand of an integer operator.
func (g *generator) right(operator string, k *kind, depth int) *node {
	if operator != "<<" && operator != ">>" {
		n := g.operand(k, depth)
		if n.form == literal && n.value.integer.Sign() == 0 {
			return small(k, 7)
		}
		return n
	}
	count := pick(g, g.integers...)
	switch most := min(k.bits-1, math.MaxInt8); g.IntN(4) {
	case 0:
		return g.expression(count, depth)
	case 1:
		return operation(infix, count, "&", g.expression(count, depth), small(count, most))
	default:
		return small(g.word, g.IntN(k.bits))
	}
}

func (g *generator) integer(k *kind, depth int) *node {
	if g.oneIn(10) {
		if size := g.measure(depth); size != nil {
			return operation(convert, k, "Wrap", size)
		}
	}
	switch choice := g.IntN(20); {
	case choice < 10:
		operator := pick(g, "+", "+", "-", "-", "*", "/", "%", "&", "&", "|", "^", "<<", ">>", ">>")
		n := operation(infix, k, operator, g.expression(k, depth), g.right(operator, k, depth))
		if (operator == "+" || operator == "-" || operator == "*") && g.oneIn(3) {
			if g.oneIn(2) {
				slices.Reverse(n.children)
			}
			g.protect(n)
		}
		return n
	case choice < 14:
		name := pick(g, "WrappingAdd", "WrappingAdd", "WrappingSubtract", "WrappingMultiply", "WrappingMultiply",
			"SaturatingAdd", "SaturatingSubtract", "SaturatingMultiply", "MultiplyHigh", "Min", "Max")
		return operation(member, k, name, g.expression(k, depth), g.operand(k, depth))
	case choice < 15:
		return g.bitMember(k, depth)
	case choice < 16 && k.isSigned() && g.oneIn(2):
		return operation(prefix, k, "-", g.expression(k, depth))
	case choice < 16:
		return operation(prefix, k, "~", g.expression(k, depth))
	case choice < 17 && len(g.floats) > 0:
		return g.conversion(k, pick(g, "Saturate", "Saturate", ""), pick(g, g.floats...), depth)
	default:
		return g.conversion(k, pick(g, "Wrap", "Wrap", "Saturate", ""), pick(g, pick(g, g.integers, g.integers, g.allIntegers)...), depth)
	}
}

func (g *generator) bitMember(k *kind, depth int) *node {
	switch g.IntN(3) {
	case 0:
		count := operation(member, g.word, pick(g, "CountOnes", "LeadingZeros", "TrailingZeros"), g.expression(pick(g, g.integers...), depth))
		return operation(convert, k, "Wrap", count)
	case 1:
		return operation(member, k, pick(g, "RotateLeft", "RotateRight"), g.expression(k, depth), g.operand(g.word, depth))
	default:
		return operation(member, k, pick(g, "SwapBytes", "ReverseBits", "WrappingNegate"), g.expression(k, depth))
	}
}

func (g *generator) float(k *kind, depth int) *node {
	switch choice := g.IntN(12); choice {
	case 0:
		return operation(prefix, k, "-", g.expression(k, depth))
	case 1:
		return operation(member, k, "Abs", g.expression(k, depth))
	case 2:
		bits := g.allIntegers[slices.IndexFunc(g.allIntegers, func(i *kind) bool { return i.name == numbered("uint", k.bits) })]
		return g.conversion(k, "FromBits", bits, depth)
	case 3, 4, 5:
		return g.conversion(k, pick(g, "Nearest", "Nearest", ""), pick(g, slices.Concat(g.integers, g.floats)...), depth)
	default:
		return operation(infix, k, pick(g, "+", "+", "-", "-", "*", "*", "/", "/", "%"), g.expression(k, depth), g.operand(k, depth))
	}
}
