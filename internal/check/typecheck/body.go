package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// body is the state of checking one function, lambda or constant.
type body struct {
	*env
	instance *instance // for a lambda, that of the function around it
	fn       *typed.Func
	kind     funcKind
	outer    *body // what a lambda or a local constant is written in

	variables map[string]*variable
	declared  []*variable // in order, so that a scope can be closed
	receiver  *typed.Local
	ownsPack  typed.Node // a flag: the elements of the variadic parameter have not been handed on

	region       *region // the `try` around the expression being checked, or nil
	loop         *loop
	inDefer      bool
	unsafe       bool
	unsafeCall   *ast.Call   // the one call that an `unsafe` before it covers
	sawInvalid   bool        // some node has an error, so the function is never lowered
	nesting      int         // how many blocks are open
	sectionStart source.Span // the call that may open a critical section

	exits           map[typed.Node]exit
	results         map[ast.Expr]bool   // expressions that move without a marker
	propertyResults map[typed.Node]bool // temporaries that must not be changed
	spawns          map[typed.Node]*transaction
	resultSubject   ast.Expr // a conversion that a match takes as a Result
	asksLength      ast.Expr // the receiver of the `Len` or `SizeOf` being checked

	constantOf    *static // set while its initializer is checked
	iota          *big.Int
	lambdaForbids typed.Effects // the guarantees of the `let` being checked, and its name
	lambdaName    ast.Name
	closure       *closure
}

// variable is a name in a body: a local, a capture, a local static or a type pack.
type variable struct {
	name        ast.Name
	local       *typed.Local
	constant    *typed.Value
	static      *static
	capture     *capture
	target      *instance    // the function that an immutable callable is known to be
	binding     *ast.Binding // of a closure that could be assigned another
	pack        *typePack
	hides       *variable
	nesting     int // of its block
	isParameter bool
	hasEnded    bool      // a critical section that has been discarded
	nullness              // of a `c::fn`
	settles     *variable // marks where that variable became known not to be null
}

// typePack is the parameters that a type pack stands for. They are unknown while it is opaque.
type typePack struct {
	elements []*typed.Local
	opaque   bool
}

func newBody(e *env, inst *instance, fn *typed.Func) *body {
	local := *e
	b := &body{env: &local, instance: inst, fn: fn, variables: map[string]*variable{}, unsafe: e.inLibrary()}
	local.enclosing = b
	fn.LocalCount = len(fn.Params)
	return b
}

// function checks the body of a declared function.
func (b *body) function(block *ast.Block) {
	decl, params := b.instance.decl, b.fn.Params
	b.kind = decl.kind
	if decl.hasReceiver() {
		b.receiver, params = params[0], params[1:]
	}
	for i, syntax := range decl.syntax.Parameters {
		if decl.hasPack() && syntax.Variadic && i == len(decl.syntax.Parameters)-1 {
			b.declare(&variable{name: syntax.Name, pack: &typePack{elements: params[min(i, len(params)):], opaque: b.instance.opaque}})
		} else if i < len(params) {
			b.declare(&variable{name: syntax.Name, local: params[i], isParameter: true})
		}
	}
	var prologue []typed.Node
	if decl.kind == initFunc {
		prologue = b.beginConstruction(decl.name.Span)
	}
	b.finishBody(prologue, block)
}

// finishBody checks the statements of a function or lambda, and what happens at their end.
func (b *body) finishBody(prologue []typed.Node, block *ast.Block) {
	for _, param := range b.fn.Params {
		b.noteType(param.Type)
	}
	b.noteType(b.fn.Result)
	prologue = append(b.ownPack(), prologue...)
	result := b.statements(block.Span, block.Statements)
	result.Statements = append(prologue, result.Statements...)
	b.fn.Body = result
	end := source.Span{Start: block.End - 1, End: block.End}
	switch {
	case b.exitOf(result) != continues:
	case b.kind == initFunc || b.kind == setterFunc:
		result.Statements = append(result.Statements, b.succeed(end))
	case b.fn.Result.Kind == types.Void:
	default:
		if b.fn.Result != b.Types.Invalid {
			d := b.errorf(diag.MissingReturn, b.fn.Span, "`%s` can reach its end without returning `%s`", b.fn.Name, b.fn.Result).
				NoteAt(end, "the end is here")
			if b.isResult(b.fn.Result) && b.fn.Result.Arguments[0] == b.Types.Void {
				d.Helpf("end it with `return Ok()`")
			}
		}
		result.Statements = append(result.Statements, &typed.Return{Base: b.never(end), Value: b.invalid(end)})
	}
}

// beginConstruction declares the `self` of an `init`, and gives its fields their defaults.
func (b *body) beginConstruction(span source.Span) []typed.Node {
	t := b.self()
	b.receiver = b.newLocal(ast.Name{Span: span, Text: "self"}, t, true)
	b.receiver.UnderConstruction = true
	self := variableNode(b.receiver, span)
	steps := []typed.Node{&typed.Declare{Base: b.void(span), Local: b.receiver}}
	assign := func(place, value typed.Node) {
		if value != nil {
			steps = append(steps, &typed.Assign{Base: b.void(span), Place: place, Value: value})
		}
	}
	if t.Kind != types.Struct || len(t.Fields()) == 0 {
		assign(self, b.defaultValue(t, span))
		return steps
	}
	for i := range t.Fields() {
		assign(field(self, i, span), b.fieldDefault(t, i, span))
	}
	return steps
}

// succeed is the successful return of an `init` or a setter.
func (b *body) succeed(span source.Span) typed.Node {
	var value typed.Node
	if b.kind == initFunc {
		value = &typed.Move{Base: at(span, b.receiver.Type), Place: variableNode(b.receiver, span)}
	}
	if b.isResult(b.fn.Result) {
		value = &typed.Variant{Base: at(span, b.fn.Result), Index: types.Ok, Payload: value}
	}
	return &typed.Return{Base: b.never(span), Value: value}
}

func (b *body) newLocal(name ast.Name, t *types.Type, mutable bool) *typed.Local {
	b.fn.LocalCount++
	return &typed.Local{ID: b.fn.LocalCount - 1, Name: name.Text, Span: name.Span, Type: t, Mutable: mutable}
}

func (b *body) temporary(t *types.Type, span source.Span) *typed.Local {
	return b.newLocal(ast.Name{Span: span}, t, true)
}

// declareLocal makes a local and brings it into scope.
func (b *body) declareLocal(name ast.Name, t *types.Type, mutable bool) *variable {
	b.noteType(t)
	return b.declare(&variable{name: name, local: b.newLocal(name, t, mutable)})
}

func (b *body) declareImmutable(name ast.Name, t *types.Type) *typed.Local {
	return b.declareLocal(name, t, false).local
}

func (b *body) declare(v *variable) *variable {
	if v.name.Text == "_" {
		return v
	}
	b.checkSpelling(v.name)
	b.referToVariable(v, v.name.Span)
	v.nesting = b.nesting
	v.hides = b.variables[v.name.Text]
	if v.hides != nil {
		b.reportShadowing(v.name, v.hides.name.Span)
	} else if v.capture == nil {
		b.checkShadowing(v.name)
	}
	b.variables[v.name.Text], b.declared = v, append(b.declared, v)
	return v
}

// openScope returns the mark that closeScope takes.
func (b *body) openScope() int { return len(b.declared) }

func (b *body) closeScope(mark int) {
	for i := len(b.declared) - 1; i >= mark; i-- {
		if v := b.declared[i]; v.settles != nil {
			v.settles.nonNull = false
		} else if v.hides != nil {
			b.variables[v.name.Text] = v.hides
		} else {
			delete(b.variables, v.name.Text)
		}
	}
	b.declared = b.declared[:mark]
}

// variableOf returns the variable in scope that a local belongs to, or nil.
func (b *body) variableOf(local *typed.Local) *variable {
	if v := b.variables[local.Name]; v != nil && v.local == local {
		return v
	}
	return nil
}

// noteType records that a type has errors, so that the function is never lowered and a `try` stays quiet.
func (b *body) noteType(t *types.Type) {
	if t.Kind != types.Invalid {
		return
	}
	b.sawInvalid = true
	if b.region != nil {
		b.region.broken = true
	}
}

// invalid returns the stand-in for an expression that has an error.
func (b *body) invalid(span source.Span, parts ...typed.Node) typed.Node {
	return b.invalidOf(b.Types.Invalid, span, parts...)
}

func (b *body) invalidOf(t *types.Type, span source.Span, parts ...typed.Node) typed.Node {
	b.noteType(b.Types.Invalid)
	node := &typed.Invalid{Base: at(span, t)}
	for _, part := range parts {
		if _, isChain := part.(*textChain); part != nil && !isChain && !typed.IsPlace(part) {
			node.Parts = append(node.Parts, part)
		}
	}
	return node
}

// fail reports an error and returns the stand-in.
func (b *body) fail(id diag.ID, span source.Span, format string, args ...any) typed.Node {
	b.errorf(id, span, format, args...)
	return b.invalid(span)
}

func (b *body) unimplemented(span source.Span, what string) typed.Node {
	b.notImplemented(span, what)
	return b.invalid(span)
}

func (b *body) requireUnsafe(span source.Span, what string) {
	if !b.unsafe {
		b.errorf(diag.NeedsUnsafe, span, "%s is allowed only under `unsafe`", what).Helpf("put it in an `unsafe { }` block")
	}
}
