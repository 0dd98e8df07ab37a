package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type funcKind uint8

const (
	plainFunc funcKind = iota
	getterFunc
	setterFunc
	initFunc
	freeFunc
)

// funcDecl is a function, a method, an accessor, an `init` or a `free`.
type funcDecl struct {
	kind           funcKind
	name           ast.Name
	syntax         ast.Signature
	body           ast.Body
	file           *file
	owner          *typeDecl
	group          *[]*funcDecl // its overloads, itself among them
	params         []*typeParam // those of its type first
	static, unsafe bool
	duplicate      bool        // an earlier overload has its parameters
	resolving      bool        // its signature is being worked out
	endless        bool        // its instances demand ever deeper ones
	extern         *ast.String // its convention
	attributes     attributes
	detached       *funcDecl // set for the hardware version of a register's member

	signature *types.Signature // in terms of params, and without the receiver
	only      *instance        // if it is not generic
	instances map[string]*instance

	closed     *closedFunc // if later builds need not check it
	isRecalled bool        // an earlier build has found that
	memento    *memento
}

func (d *funcDecl) hasReceiver() bool { return d.owner != nil && !d.static && d.kind != initFunc }

func (d *funcDecl) hasPack() bool { return len(d.params) > 0 && d.params[len(d.params)-1].pack }

func (d *funcDecl) opaqueArguments() []*types.Type { return opaqueArguments(d.params) }

func (d *funcDecl) ownParams() []*typeParam {
	if d.owner == nil {
		return d.params
	}
	return d.params[len(d.owner.params):]
}

func (d *funcDecl) typedKind() typed.FuncKind {
	switch {
	case d.kind == initFunc:
		return typed.Constructor
	case d.kind == freeFunc:
		return typed.Destructor
	case d.hasReceiver():
		return typed.Method
	}
	return typed.Function
}

func (c *Checker) funcEnv(decl *funcDecl, arguments []*types.Type) *env {
	return &env{Checker: c, file: decl.file, owner: decl.owner, params: decl.params, arguments: arguments, report: c.Diagnostics}
}

func (c *Checker) signatureOf(decl *funcDecl) types.Signature {
	if decl.resolving {
		c.Diagnostics.Errorf(diag.NotConstant, decl.name.Span, "the signature of `%s` needs the function itself", decl.name.Text)
		decl.signature = &types.Signature{Result: c.Types.Invalid}
		for range decl.syntax.Parameters {
			decl.signature.Parameters = append(decl.signature.Parameters, types.Param{Type: c.Types.Invalid})
		}
	}
	if decl.signature == nil {
		decl.resolving = true
		signature := c.funcEnv(decl, decl.opaqueArguments()).memberSignature(decl.kind, decl.syntax)
		decl.resolving = false
		if decl.signature == nil {
			decl.signature = &signature
		}
	}
	return *decl.signature
}

// memberSignature resolves a signature. What `init` and a setter write as a result is their error type.
func (e *env) memberSignature(kind funcKind, syntax ast.Signature) types.Signature {
	if kind != initFunc && kind != setterFunc {
		signature := e.signature(syntax)
		if kind == getterFunc {
			signature.Result = e.valueType(syntax.Result)
		}
		return signature
	}
	failure := syntax.Result
	syntax.Result = nil
	signature := e.signature(syntax)
	if kind == initFunc {
		signature.Result = e.self()
	}
	if failure != nil {
		signature.Result = e.coreType("Result", signature.Result, e.errorType(failure))
	}
	return signature
}

func (c *Checker) checkFuncDecl(decl *funcDecl) {
	e := c.funcEnv(decl, decl.opaqueArguments())
	signature := c.signatureOf(decl)
	for _, param := range decl.ownParams() {
		c.resolveConstraints(param)
		e.checkShadowing(param.name)
	}
	if n := len(signature.Parameters); decl.hasPack() && (n == 0 || !signature.Parameters[n-1].Variadic || c.isPack(signature.Parameters[n-1].Type)) {
		e.errorf(diag.InvalidDeclaration, decl.params[len(decl.params)-1].name.Span, "the last parameter must use the type pack")
	}
	if decl.owner != nil && decl.name.Text == "ToString" && signature.Result != c.textResult() && signature.Result != c.Types.Invalid {
		e.errorf(diag.ToStringSignature, decl.name.Span, "`ToString` must return `Result[string, StringError]`")
	}
	c.checkOverload(decl)
	if decl.linkName() != "" {
		c.checkLinkage(decl)
	}
	if inst := c.canonical(decl); !c.recallDemands(inst) {
		c.finish(inst)
	}
}

// checkOverload rejects a function whose parameters an earlier overload has, and drops it from the group.
func (c *Checker) checkOverload(decl *funcDecl) {
	if decl.group == nil || len(*decl.group) == 1 {
		return
	}
	position := slices.Index(*decl.group, decl)
	for _, earlier := range (*decl.group)[:max(position, 0)] {
		if len(earlier.params) != len(decl.params) {
			continue
		}
		theirs := c.signatureOf(earlier).Parameters
		same := slices.EqualFunc(theirs, c.signatureOf(decl).Parameters, func(a, b types.Param) bool {
			return a.Variadic == b.Variadic && b.Type != c.Types.Invalid && c.substitute(a.Type, earlier.params, decl.opaqueArguments()) == b.Type
		})
		if same {
			c.Diagnostics.Errorf(diag.DuplicateName, decl.name.Span, "`%s` is already declared with these parameter types", decl.name.Text).
				NoteAt(earlier.name.Span, "the first declaration is here")
			decl.duplicate = true
			return
		}
	}
}
