package randomsec

import "slices"

// Shrink makes the program smaller for as long as some smaller one still shows a fault.
func (p *Program) Shrink(shows func(Case) bool) {
	s := shrinker{program: p, shows: shows, progress: true}
	for s.progress {
		s.progress, s.functions = false, []*function{p.main}
		for i := 0; i < len(s.functions); i++ {
			f := s.functions[i]
			if s.visit(f.body); f.result != nil {
				s.expression(&f.result)
			}
		}
	}
}

type shrinker struct {
	program   *Program
	shows     func(Case) bool
	functions []*function
	progress  bool
}

// attempt keeps a change if the fault survives it.
func attempt[T any](s *shrinker, slot *T, smaller T) bool {
	old := *slot
	*slot = smaller
	if c, ok := s.program.Case(); ok && s.shows(c) {
		s.progress = true
		return true
	}
	*slot = old
	return false
}

func (s *shrinker) visit(n *node) {
	switch n.form {
	case block:
		s.block(n)
		return
	case call, lambda:
		if !slices.Contains(s.functions, n.function) {
			s.functions = append(s.functions, n.function)
		}
	case switchOn:
		for i := len(n.children) - 2; i > 0; i-- {
			attempt(s, &n.children, slices.Delete(slices.Clone(n.children), i, i+1))
		}
	}
	needsPlace := slices.Contains([]form{assign, field, element, borrow, elementLoop, move, available, isVariant, method, lookup, substring, apply, discard, storeAt, matchOn}, n.form)
	for i, child := range n.children {
		if child.kind == nil || child.form == borrow || n.form == lambda || child.isPlace() && (i == 0 && needsPlace || n.form == interpolation) {
			s.visit(child)
		} else {
			s.expression(&n.children[i])
		}
	}
}

// block drops runs of statements, the longest first, and then replaces each with one of its own blocks.
func (s *shrinker) block(n *node) {
	for run := len(n.children); run > 0; run /= 2 {
		for end := len(n.children); end >= run; end -= run {
			attempt(s, &n.children, slices.Delete(slices.Clone(n.children), end-run, end))
		}
	}
	for i, statement := range n.children {
		for _, inner := range statement.children {
			if inner.form == clause || inner.form == arm {
				inner = inner.lastChild()
			}
			if statement.form != block && inner.form == block && attempt(s, &n.children[i], inner) {
				break
			}
		}
		s.visit(n.children[i])
	}
}

func (s *shrinker) expression(slot **node) {
	n := *slot
	if n.form == literal || n.form != compound && n.kind.class != opaque && attempt(s, slot, plainest(n.kind)) {
		return
	}
	for _, child := range n.children {
		if child.kind == n.kind && child.form != borrow && (!child.isPlace() || !n.kind.isMoveOnly()) && attempt(s, slot, child) {
			s.expression(slot)
			return
		}
	}
	s.visit(n)
}

func plainest(k *kind) *node {
	if k.isScalar() {
		return small(k, 1)
	}
	if k.class >= text {
		return &node{form: literal, kind: k, value: value{function: k.plain}}
	}
	n, parts := &node{form: compound, kind: k}, k.parts
	switch k.class {
	case array:
		parts = slices.Repeat(parts, k.length)
	case union:
		parts = parts[:1]
	}
	for _, part := range parts {
		n.children = append(n.children, plainest(part))
	}
	return n
}
