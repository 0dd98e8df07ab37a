package ownership_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/cfg"
	"github.com/secc-lang/secc/internal/check/ownership"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// TestRandomFunctions checks that each function that is accepted never uses a value that is gone,
// and that its graph makes, uses and destroys values in the order that the language's rules give.
func TestRandomFunctions(t *testing.T) {
	const functions, runs = 6000, 6
	accepted := 0
	for seed := range uint64(functions) {
		g := newGenerator(seed)
		fn := g.function()
		var diagnostics diag.List
		body := cfg.Build(fn, g.u, nil, &diagnostics)
		ownership.Check(body, g.u, &diagnostics)
		if diagnostics.ErrorCount() > 0 {
			continue
		}
		accepted++
		for run := range uint64(runs) {
			want, got := runTree(fn, run), runGraph(body, run)
			if !slices.Equal(got, want) || slices.Contains(want, misuse) {
				t.Fatalf("seed %d, run %d:\n got %v\nwant %v\n%s", seed, run, got, want, body)
			}
		}
	}
	if accepted < functions/5 || accepted == functions {
		t.Errorf("%d of %d functions were accepted", accepted, functions)
	}
}

// TestCleanupIsShared checks that many ways out of many scopes give a graph of linear size.
func TestCleanupIsShared(t *testing.T) {
	const count = 2000
	g := newGenerator(0)
	var statements []typed.Node
	for range count {
		leave := &typed.If{Base: g.base(g.u.Void), Condition: g.coin(), Then: &typed.Return{Base: g.base(g.u.Never)}}
		statements = append(statements, g.declare(g.token, g.call("make", g.token)), leave)
	}
	var diagnostics diag.List
	body := cfg.Build(&typed.Func{Result: g.u.Void, Body: &typed.Block{Base: g.base(g.u.Void), Statements: statements}}, g.u, nil, &diagnostics)
	ownership.Check(body, g.u, &diagnostics)
	size := len(body.Blocks)
	for _, block := range body.Blocks {
		size += len(block.Statements)
	}
	if size > 10*count {
		t.Errorf("%d variables gave %d blocks and statements", count, size)
	}
}

type generator struct {
	*rand.Rand
	u                  *types.Universe
	token, pair, maybe *types.Type
	position           source.Pos
	locals, budget     int
	visible            []*typed.Local
	loop               *typed.Label
	try, thrown        *typed.Try
	inDefer            bool
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), u: types.NewUniverse(8), budget: 16}
	g.token = g.u.Instance(types.Struct, g.u.NewOrigin(types.Origin{Name: "Token", HasFree: true}), nil)
	g.pair = g.u.Synthetic(types.Struct, "Pair", types.Shape{Fields: []types.Field{{Name: "A", Type: g.token}, {Name: "B", Type: g.token}}})
	g.maybe = g.u.Synthetic(types.Union, "Maybe", types.Shape{Variants: []types.Variant{{Name: "Some", Payload: g.token}, {Name: "None"}}})
	return g
}

func (g *generator) base(t *types.Type) typed.Base {
	g.position += 2
	return typed.Base{Span: source.Span{Start: g.position, End: g.position + 2}, Type: t}
}

func (g *generator) call(name string, result *types.Type, arguments ...typed.Node) typed.Node {
	return &typed.Call{Base: g.base(result), Func: &typed.Func{Name: name}, Arguments: arguments}
}

func (g *generator) coin() typed.Node { return g.call("coin", g.u.Bool) }

func (g *generator) local(t *types.Type) *typed.Local {
	g.locals++
	local := &typed.Local{ID: g.locals, Name: "v" + strconv.Itoa(g.locals), Span: g.base(t).Span, Type: t, Mutable: true}
	g.visible = append(g.visible, local)
	return local
}

func (g *generator) declare(t *types.Type, value typed.Node) typed.Node {
	return &typed.Declare{Base: g.base(g.u.Void), Local: g.local(t), Value: value}
}

func (g *generator) function() *typed.Func {
	params := []*typed.Local{g.local(g.token)}
	return &typed.Func{Name: "f", Params: params, Result: g.u.Void, Body: g.block(7)}
}

func (g *generator) block(most int) *typed.Block {
	visible, block := len(g.visible), &typed.Block{Base: g.base(g.u.Void)}
	for count := min(most, 1+g.IntN(most+1)); count > 0 && g.budget > 0; count-- {
		g.budget--
		block.Statements = append(block.Statements, g.statement())
	}
	g.visible = g.visible[:visible]
	return block
}

// place picks a variable, more often a late one, or a field of it. Unless wholePairs is set it is a token.
func (g *generator) place(wholePairs bool) typed.Node {
	local := g.visible[max(g.IntN(len(g.visible)), g.IntN(len(g.visible)))]
	variable := &typed.Variable{Base: g.base(local.Type), Local: local}
	if local.Type == g.token || wholePairs && g.IntN(2) == 0 {
		return variable
	}
	return &typed.Field{Base: g.base(g.token), Place: variable, Index: g.IntN(2)}
}

func (g *generator) move(place typed.Node) typed.Node {
	return &typed.Move{Base: g.base(place.Info().Type), Place: place}
}

func (g *generator) look(result *types.Type, place typed.Node) typed.Node {
	return g.call("look", result, &typed.Borrow{Base: g.base(g.u.Reference(g.token, false)), Place: place})
}

func (g *generator) value(t *types.Type) typed.Node {
	switch {
	case t == g.pair:
		first := g.IntN(2)
		return &typed.Struct{Base: g.base(t), Fields: []typed.FieldValue{{Index: first, Value: g.value(g.token)}, {Index: 1 - first, Value: g.value(g.token)}}}
	case g.try != nil && g.IntN(2) == 0:
		g.thrown = g.try
		throw := &typed.Throw{Base: g.base(g.u.Never), Try: g.try}
		return &typed.If{Base: g.base(t), Condition: g.condition(1), Then: g.call("make", t), Else: throw}
	case g.IntN(8) == 0:
		return g.move(g.place(false))
	default:
		return g.call("make", t)
	}
}

func (g *generator) condition(depth int) typed.Node {
	switch choice := g.IntN(6); {
	case choice == 0:
		return g.look(g.u.Bool, g.call("make", g.token))
	case choice == 1:
		return &typed.Available{Base: g.base(g.u.Bool), Place: g.place(true)}
	case choice == 2 && depth > 0:
		operator := [...]ast.Operator{ast.And, ast.Or}[g.IntN(2)]
		return &typed.Binary{Base: g.base(g.u.Bool), Operator: operator, Left: g.condition(depth - 1), Right: g.condition(depth - 1)}
	default:
		return g.coin()
	}
}

func (g *generator) statement() typed.Node {
	void := g.base(g.u.Void)
	switch choice := g.IntN(20); {
	case choice < 4:
		t := [...]*types.Type{g.token, g.token, g.pair}[g.IntN(3)]
		return g.declare(t, g.value(t))
	case choice < 6 || g.inDefer && choice < 10:
		return g.look(g.u.Void, g.place(false))
	case choice == 6:
		return g.call("swallow", g.u.Void, g.move(g.place(true)))
	case choice == 7:
		return &typed.Discard{Base: void, Place: g.place(true)}
	case choice == 8: // in a block of its own, where it never registers the variable anew
		place := g.place(true)
		assign := &typed.Assign{Base: void, Place: place, Value: g.value(place.Info().Type)}
		return &typed.Block{Base: void, Statements: []typed.Node{assign}}
	case choice < 12:
		return &typed.If{Base: void, Condition: g.condition(2), Then: g.block(3), Else: g.block(2)}
	case choice < 14:
		outer, loop := g.loop, &typed.While{Base: void, Label: &typed.Label{}, Condition: g.coin()}
		g.loop = loop.Label
		loop.Body, g.loop = g.block(5), outer
		return loop
	case choice == 14:
		return &typed.If{Base: void, Condition: g.coin(), Then: g.leave()}
	case choice == 15:
		g.try = &typed.Try{Base: void}
		try := g.try
		try.Body, g.try = g.call("swallow", g.u.Void, g.value(g.token), g.value(g.pair)), nil
		if try.Handler = g.block(0); g.thrown == try {
			try.Handler = g.block(2)
		}
		return try
	case choice == 16:
		return g.match()
	case g.inDefer:
		return g.call("swallow", g.u.Void, g.move(g.wholeVariable()))
	default:
		outer := g.loop
		g.inDefer, g.loop = true, nil
		body := g.block(2)
		g.inDefer, g.loop = false, outer
		return &typed.Defer{Base: void, Body: body}
	}
}

func (g *generator) wholeVariable() typed.Node {
	local := g.visible[len(g.visible)-1]
	return &typed.Variable{Base: g.base(local.Type), Local: local}
}

func (g *generator) leave() typed.Node {
	switch choice, never := g.IntN(3), g.base(g.u.Never); {
	case g.loop != nil && choice == 0:
		return &typed.Break{Base: never, Label: g.loop}
	case g.loop != nil && choice == 1:
		return &typed.Continue{Base: never, Label: g.loop}
	case g.inDefer:
		return &typed.Block{Base: g.base(g.u.Void)}
	default:
		return &typed.Return{Base: never}
	}
}

func (g *generator) match() typed.Node {
	match := &typed.Match{Base: g.base(g.u.Void), Place: g.call("maybe", g.maybe)}
	taking := typed.Arm{Span: match.Span, Pattern: typed.Pattern{Steps: []typed.Step{{Variant: types.Some}}}}
	taking.Pattern.Bindings = []typed.Binding{{Local: g.local(g.token), Field: typed.Whole, Mode: typed.ByMove}}
	rest := typed.Arm{Span: match.Span}
	if g.IntN(2) == 0 {
		taking.Guard = g.look(g.u.Bool, g.wholeVariable())
	} else {
		rest.Pattern.Steps = []typed.Step{{Variant: types.None}}
	}
	taking.Body = g.block(3)
	g.visible = g.visible[:len(g.visible)-1]
	rest.Body = g.block(2)
	match.Arms = []typed.Arm{taking, rest}
	return match
}
