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
		if suits(v) && !slices.Contains(g.hidden, v) {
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
	return from == to || from.class != union && slices.ContainsFunc(from.parts, func(part *kind) bool { return reaches(part, to) })
}

// place returns a place of a kind. Each kind that a program chose has a static, so there is one.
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
	default:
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
		n.children = append(n.children, part(p))
	}
	return n
}

// operand is an expression or a constant.
func (g *generator) operand(k *kind, depth int) *node {
	if g.oneIn(3) {
		return g.constant(k)
	}
	return g.expression(k, depth)
}

// expression is never a scalar constant, whose failures would be errors at compile time.
func (g *generator) expression(k *kind, depth int) *node {
	if depth <= 0 || g.oneIn(6) {
		if n := g.place(k, false, depth); n != nil {
			return n
		}
		return g.conversion(k, "Wrap", pick(g, g.integers...), 0)
	}
	if g.oneIn(6) {
		if f := g.affordable(k); f != nil {
			return g.call(f, nil, depth-1)
		}
	}
	switch k.class {
	case boolean:
		return g.condition(depth - 1)
	case integer:
		return g.integer(k, depth-1)
	case float:
		return g.float(k, depth-1)
	}
	if k.size > 9 || g.oneIn(2) {
		return g.place(k, false, depth)
	}
	return g.compound(k, func(part *kind) *node { return g.operand(part, depth-1) })
}

// affordable returns a function that may be called here, or nil. If it must give a result, it borrows nothing.
func (g *generator) affordable(result *kind) *function {
	for _, i := range g.Perm(len(g.functions)) {
		f := g.functions[i]
		borrows := slices.ContainsFunc(f.parameters, func(v *variable) bool { return v.passing != byValue })
		if (result == nil || f.result.kind == result && !borrows) && g.current.cost+g.passes*(f.cost+1) < mostCost {
			return f
		}
	}
	return nil
}

func (g *generator) call(f *function, borrows []*node, depth int) *node {
	g.current.cost += g.passes * (f.cost + len(f.parameters))
	n := &node{form: call, kind: f.result.kind, function: f}
	for i, parameter := range f.parameters {
		if parameter.passing != byValue {
			n.children = append(n.children, borrows[i])
		} else {
			n.children = append(n.children, g.operand(parameter.kind, min(depth, 6/len(f.parameters))))
		}
	}
	if f.fallible {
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
	switch k := g.anyKind(); {
	case g.oneIn(4):
		return operation(infix, g.truth, pick(g, "&&", "||"), g.expression(g.truth, depth), g.expression(g.truth, depth))
	case g.oneIn(8):
		return operation(prefix, g.truth, "!", g.expression(g.truth, depth))
	case k.class == integer || k.class == float:
		return operation(infix, g.truth, pick(g, "<", "<=", ">", ">=", "==", "!="), g.expression(k, depth), g.operand(k, depth))
	default:
		return operation(infix, g.truth, pick(g, "==", "!="), g.place(k, false, depth), g.expression(k, depth))
	}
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
