package svd

import (
	"slices"
	"strings"
)

// resolution is how far the search for an element's base has come.
type resolution uint8

const (
	unresolved resolution = iota
	resolving
	resolved
	broken
)

// descendant is the key of an item among all that lie in a scope, at any depth.
type descendant struct {
	scope *element
	name  string
}

// resolve links an item to the one that it is derived from. It reports whether the item is usable.
func (r *reader) resolve(e *element, depth int) bool {
	if e.derivedFrom == "" || e.resolution != unresolved {
		return e.derivedFrom == "" || e.resolution == resolved
	}
	if depth > maxDerivation {
		r.exceed(e, "a chain of `derivedFrom` has more than %d links", maxDerivation)
		return false
	}
	e.resolution = resolving
	switch base := r.findBase(e, depth); {
	case base == nil:
		r.omit(e, "it is derived from %s, which the file lacks", quoted(e.derivedFrom))
	case base.resolution == resolving:
		r.omit(e, "its `derivedFrom` leads back to itself")
	case !r.resolve(base, depth+1):
		r.omit(e, "it is derived from %s, which is left out", quoted(e.derivedFrom))
	default:
		e.base, e.resolution = base, resolved
		if len(e.lineage()) > maxDerivation {
			r.exceed(e, "a chain of `derivedFrom` has more than %d links", maxDerivation)
		}
		return !r.failed
	}
	e.resolution = broken
	return false
}

// lineage returns an item and those that it is derived from, nearest first.
func (e *element) lineage() (all []*element) {
	for ; e != nil; e = e.base {
		all = append(all, e)
	}
	return all
}

// findBase looks for a dotted path from each scope around an item, innermost first. Failing that,
// the path may leave out its first parts, as that of a list of values usually does.
func (r *reader) findBase(e *element, depth int) *element {
	path := strings.SplitN(e.derivedFrom, ".", maxNesting)
	follow := func(found *element) *element {
		for _, name := range path[1:] {
			if found == nil {
				return nil
			}
			r.resolve(found, depth+1) // one that is broken still has its own members
			found = found.find(name, e)
		}
		if found == nil || found == e || found.tag != e.tag {
			return nil
		}
		return found
	}
	root := e
	for ; root.parent != nil; root = root.parent {
		if found := follow(root.parent.find(path[0], e)); found != nil {
			return found
		}
	}
	if r.descendants == nil {
		r.descendants = map[descendant]*element{}
		r.index(root)
	}
	for scope := e.parent; scope != nil; scope = scope.parent {
		if found := follow(r.descendants[descendant{scope, indexName(e.tag, path)}]); found != nil {
			return found
		}
	}
	return nil
}

// indexName keeps a list of values apart from the field after which it is often named.
func indexName(tag string, path []string) string {
	if tag == "enumeratedValues" && len(path) == 1 {
		return "." + path[0]
	}
	return path[0]
}

func (r *reader) index(e *element) {
	for _, item := range e.members {
		if item.tag == "enumeratedValue" || item.tag == "interrupt" {
			continue
		}
		name := indexName(item.tag, []string{item.name()})
		for scope := e; scope != nil && item.name() != ""; scope = scope.parent {
			first := r.descendants[descendant{scope, name}]
			if first != nil && (first.derivedFrom == "" || item.derivedFrom != "") {
				break
			}
			r.descendants[descendant{scope, name}] = item
		}
		r.index(item)
	}
}

// find returns the member with a name, which may be inherited, unless that is the one who asks.
func (e *element) find(name string, asker *element) *element {
	for ; e != nil; e = e.base {
		if e.byName == nil {
			e.byName = map[string]*element{}
			for _, item := range slices.Backward(e.members) {
				if item.tag != "interrupt" {
					e.byName[item.name()] = item
				}
			}
		}
		if found := e.byName[name]; found != nil && found != asker {
			return found
		}
	}
	return nil
}

// replaced returns the members of a register, field or list of values: its own, or else its base's.
func (e *element) replaced() []*element {
	for len(e.members) == 0 && e.base != nil {
		e = e.base
	}
	return e.members
}

// merged returns the registers and clusters of a peripheral or cluster: its own, and those of its
// base that none of them overrides.
func (r *reader) merged(e *element) (members []*element) {
	overridden := map[string]bool{}
	for _, level := range e.lineage() {
		if !r.spend(e, len(level.members)) {
			return nil
		}
		added := slices.DeleteFunc(slices.Clone(level.members), func(item *element) bool {
			return item.tag == "interrupt" || overridden[item.name()]
		})
		for _, item := range added {
			overridden[item.name()] = true
		}
		members = append(added, members...)
	}
	return members
}
