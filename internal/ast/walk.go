package ast

// Bodies appends the bodies of a declaration and of its members, in order of position.
func Bodies(bodies []Body, declaration Decl) []Body {
	add := func(body Body) {
		if body != nil {
			bodies = append(bodies, body)
		}
	}
	switch declaration := declaration.(type) {
	case *Func:
		add(declaration.Body)
	case *Test:
		add(declaration.Body)
	case *Impl:
		for _, member := range declaration.Members {
			bodies = Bodies(bodies, member)
		}
	case *Property:
		first, second := declaration.Getter, declaration.Setter
		if first != nil && second != nil && second.Start < first.Start {
			first, second = second, first
		}
		for _, accessor := range [...]*Accessor{first, second} {
			if accessor != nil {
				add(accessor.Body)
			}
		}
	}
	return bodies
}
