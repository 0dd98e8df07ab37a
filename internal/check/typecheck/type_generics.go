package typecheck

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

// typeParam is a type parameter. Its typ stands for it while it is opaque.
type typeParam struct {
	name ast.Name
	typ  *types.Type
	pack bool

	syntax      []ast.Expr
	home        func() *env
	state       progress
	constraints []*types.Type
	isError     bool
}

func (c *Checker) newTypeParam(generic ast.Generic, home func() *env) *typeParam {
	origin := c.Types.NewOrigin(types.Origin{Name: generic.Name.Text, Span: generic.Name.Span})
	param := &typeParam{
		name: generic.Name, pack: generic.Pack, syntax: generic.Constraints, home: home,
		typ: c.Types.Instance(types.Parameter, origin, nil),
	}
	c.parameters[param.typ] = param
	return param
}

func opaqueArguments(params []*typeParam) []*types.Type {
	if len(params) == 0 {
		return nil
	}
	arguments := make([]*types.Type, len(params))
	for i, param := range params {
		arguments[i] = param.typ
	}
	return arguments
}

// anyOpaque reports whether some type argument mentions a type parameter.
func anyOpaque(arguments []*types.Type) bool {
	return slices.ContainsFunc(arguments, (*types.Type).MentionsParameter)
}

func (c *Checker) resolveConstraints(param *typeParam) {
	if param.state != notStarted {
		return
	}
	param.state = inProgress
	for _, expr := range param.syntax {
		e := param.home()
		switch t := e.anyType(expr); {
		case param.pack:
			e.errorf(diag.InvalidDeclaration, expr.Extent(), "a type pack cannot have constraints")
		case t.Kind == types.Error:
			param.isError = true
		case t.Kind == types.Interface:
			param.constraints = append(param.constraints, t)
		case t.Kind != types.Invalid:
			e.errorf(diag.InvalidType, expr.Extent(), "a constraint must be an interface or `error`, and `%s` is neither", t)
		}
	}
	param.state = finished
}

// unmetConstraint describes the first constraint that the arguments fail, or returns "".
func (e *env) unmetConstraint(params []*typeParam, arguments []*types.Type) string {
	for i, param := range params {
		if param.pack {
			break
		}
		e.resolveConstraints(param)
		if other := e.parameters[arguments[i]]; other != nil && other.state == inProgress {
			continue
		}
		if param.isError && !e.isErrorType(arguments[i]) {
			return fmt.Sprintf("`%s` is not an error type", arguments[i])
		}
		for _, constraint := range param.constraints {
			if needed := e.substitute(constraint, params, arguments); !e.conforms(arguments[i], needed) {
				return fmt.Sprintf("`%s` does not implement `%s`", arguments[i], needed)
			}
			if e.conformsOnlyInTests(arguments[i]) {
				return fmt.Sprintf("`%s` implements `%s` only in tests", arguments[i], constraint)
			}
		}
	}
	return ""
}

// substitute replaces type parameters by their arguments. A missing argument leaves its parameter.
func (c *Checker) substitute(t *types.Type, params []*typeParam, arguments []*types.Type) *types.Type {
	if !t.MentionsParameter() {
		return t
	}
	return c.rewrite(t, func(part *types.Type) *types.Type {
		if !part.MentionsParameter() {
			return part
		}
		for i, param := range params {
			if param.typ == part && i < len(arguments) && arguments[i] != nil {
				return arguments[i]
			}
		}
		return nil
	})
}

// rewrite rebuilds a type, with each part for which replace gives a type replaced by that.
func (c *Checker) rewrite(t *types.Type, replace func(*types.Type) *types.Type) *types.Type {
	if replacement := replace(t); replacement != nil {
		return replacement
	}
	u := c.Types
	switch t.Kind {
	case types.Array:
		return u.Array(c.rewrite(t.Element, replace), t.Length)
	case types.Slice:
		return u.Slice(c.rewrite(t.Element, replace), t.Mutable)
	case types.Reference, types.View:
		return u.Reference(c.rewrite(t.Element, replace), t.Mutable)
	case types.RawPointer:
		return u.RawPointer(c.rewrite(t.Element, replace))
	case types.Function:
		return u.Function(c.rewriteSignature(*t.Signature, replace))
	default:
	}
	if len(t.Arguments) == 0 {
		return t
	}
	arguments := make([]*types.Type, len(t.Arguments))
	for i, argument := range t.Arguments {
		arguments[i] = c.rewrite(argument, replace)
		if arguments[i] == u.Invalid {
			return u.Invalid
		}
	}
	return u.Instance(t.Kind, t.Origin, arguments)
}

func (c *Checker) rewriteSignature(signature types.Signature, replace func(*types.Type) *types.Type) types.Signature {
	signature.Parameters = slices.Clone(signature.Parameters)
	for i := range signature.Parameters {
		signature.Parameters[i].Type = c.rewrite(signature.Parameters[i].Type, replace)
	}
	signature.Result = c.rewrite(signature.Result, replace)
	return signature
}

// replacing returns the rule for rewrite that swaps one type for another.
func replacing(from, to *types.Type) func(*types.Type) *types.Type {
	return func(part *types.Type) *types.Type {
		if part == from {
			return to
		}
		if from.MentionsParameter() && !part.MentionsParameter() {
			return part
		}
		return nil
	}
}

// instantiateSignature substitutes in a signature, and spreads a type pack over as many parameters as it has types.
func (c *Checker) instantiateSignature(signature types.Signature, params []*typeParam, arguments []*types.Type) types.Signature {
	if len(params) == 0 {
		return signature
	}
	written := signature.Parameters
	signature.Parameters = make([]types.Param, 0, len(written))
	last := params[len(params)-1]
	for _, param := range written {
		if !last.pack || !param.Variadic || c.isPack(param.Type) {
			param.Type = c.substitute(param.Type, params, arguments)
			signature.Parameters = append(signature.Parameters, param)
			continue
		}
		for _, element := range arguments[len(params)-1:] {
			signature.Parameters = append(signature.Parameters, types.Param{Type: c.rewrite(param.Type, replacing(last.typ, element))})
		}
	}
	signature.Result = c.substitute(signature.Result, params, arguments)
	return signature
}
