package typecheck

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/types"
)

// inference solves type parameters by matching types that mention them against actual types.
type inference struct {
	*Checker
	params    []*typeParam
	arguments []*types.Type
	known     int // the leading arguments that were given, which matching never disputes
	conflict  string
}

func (c *Checker) newInference(params []*typeParam, given []*types.Type) *inference {
	arguments := make([]*types.Type, len(params))
	return &inference{Checker: c, params: params, arguments: arguments, known: copy(arguments, given)}
}

func (n *inference) indexOf(t *types.Type) int {
	return slices.IndexFunc(n.params, func(param *typeParam) bool { return param.typ == t })
}

// isOpen reports whether a pattern mentions a parameter that has no argument yet.
func (n *inference) isOpen(pattern *types.Type) bool {
	open := false
	n.rewrite(pattern, func(part *types.Type) *types.Type {
		if i := n.indexOf(part); i >= 0 && n.arguments[i] == nil {
			open = true
		}
		if !part.MentionsParameter() {
			return part
		}
		return nil
	})
	return open
}

func (n *inference) apply(pattern *types.Type) *types.Type {
	return n.substitute(pattern, n.params, n.arguments)
}

// hint is match for facts that only fill gaps.
func (n *inference) hint(pattern, actual *types.Type) {
	conflict := n.conflict
	n.match(pattern, actual)
	n.conflict = conflict
}

func (n *inference) match(pattern, actual *types.Type) {
	if !pattern.MentionsParameter() {
		return
	}
	if i := n.indexOf(pattern); i >= 0 {
		n.bind(i, n.writtenType(actual))
		return
	}
	switch {
	case pattern.Kind == types.View:
		n.matchConformance(pattern.Element, referentOrSelf(actual))
	case pattern.Kind == types.Function && actual.Signature != nil:
		if len(pattern.Signature.Parameters) == len(actual.Signature.Parameters) {
			for i, param := range pattern.Signature.Parameters {
				n.match(param.Type, actual.Signature.Parameters[i].Type)
			}
			n.match(pattern.Signature.Result, actual.Signature.Result)
		}
	case pattern.Kind != actual.Kind:
	case pattern.Element != nil:
		n.match(pattern.Element, actual.Element)
	case pattern.Origin == actual.Origin:
		for i, argument := range pattern.Arguments {
			n.match(argument, actual.Arguments[i])
		}
	}
}

func (n *inference) bind(i int, actual *types.Type) {
	switch earlier := n.arguments[i]; {
	case earlier == nil:
		n.arguments[i] = actual
	case earlier != actual && i >= n.known && n.conflict == "":
		n.conflict = fmt.Sprintf("`%s` would have to be both `%s` and `%s`", n.params[i].name.Text, earlier, actual)
	}
}

// matchArgument matches a parameter against an argument, which may be borrowed implicitly.
func (n *inference) matchArgument(pattern, actual *types.Type) {
	switch {
	case pattern.Kind == types.Reference && actual.Kind != types.Reference:
		n.match(pattern.Element, actual)
	case pattern.Kind == types.Slice && referentOrSelf(actual).IsSequence():
		n.match(pattern.Element, referentOrSelf(actual).Item())
	default:
		n.match(pattern, actual)
	}
}

// matchConformance matches an interface against the one way in which a type implements it.
func (n *inference) matchConformance(pattern, implementer *types.Type) {
	var found []*types.Type
	for _, iface := range n.conformances(implementer) {
		if iface.Origin == pattern.Origin {
			found = append(found, iface)
		}
	}
	if len(found) == 1 {
		n.match(pattern, found[0])
	}
}

// matchConstraints lets `S: I[T]` give T once S is known.
func (n *inference) matchConstraints() {
	for i, param := range n.params {
		n.resolveConstraints(param)
		for _, constraint := range param.constraints {
			if n.arguments[i] != nil && n.isOpen(constraint) {
				n.matchConformance(constraint, n.arguments[i])
			}
		}
	}
}

// unsolved returns a parameter, other than a pack, that has no argument.
func (n *inference) unsolved() *typeParam {
	for i, param := range n.params {
		if n.arguments[i] == nil && !param.pack {
			return param
		}
	}
	return nil
}
