package typecheck

import (
	"math/big"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// harnessPath is the library module that runs tests. Test files know it as `testing`.
const harnessPath = "internal/testing"

// suite is the tests of a module.
type suite struct {
	funcs      map[*ast.Test]*funcDecl
	titles     map[string]source.Span
	boundaries map[source.Pos]bool // the starts of the functions that are tests or subtests
}

func isTestFile(syntax *ast.File) bool { return strings.HasSuffix(syntax.Source.Name, "_test.sec") }

// productionFirst orders files so that a name which both kinds declare belongs to production code.
func productionFirst(files []*ast.File) []*ast.File {
	production := slices.DeleteFunc(slices.Clone(files), isTestFile)
	return append(production, slices.DeleteFunc(slices.Clone(files), func(f *ast.File) bool { return !isTestFile(f) })...)
}

func (c *Checker) harness() *module { return c.modules[harnessPath] }

// selectedTests returns what the program runs in place of `main`.
func (c *Checker) selectedTests() []*ast.Test { return c.Modules[len(c.Modules)-1].Tests }

func (m *module) suite() *suite {
	if m.tests == nil {
		m.tests = &suite{funcs: map[*ast.Test]*funcDecl{}, titles: map[string]source.Span{}, boundaries: map[source.Pos]bool{}}
	}
	return m.tests
}

// collectTest makes a function of a test, which no name leads to.
func (e *env) collectTest(syntax *ast.Test) {
	e.checkAttributes(syntax.Attributes, onTopLevel)
	tests, title := e.file.module.suite(), syntax.Title
	switch earlier, repeated := tests.titles[title.Value]; {
	case !e.file.isTest:
		return // the parser has said so
	case title.Value == "":
		e.errorf(diag.InvalidTest, title.Span, "the name of a test cannot be empty")
	case repeated:
		e.errorf(diag.InvalidTest, title.Span, "this module has two tests named %q", title.Value).NoteAt(earlier, "the first one is here")
	default:
		tests.titles[title.Value] = title.Span
	}
	decl := e.newFunc(plainFunc, ast.Name{Span: title.Span, Text: "test"}, syntax.Body, nil)
	decl.attributes.noInline = true // or the tests would share one frame, as large as all of theirs
	tests.funcs[syntax], tests.boundaries[title.Start] = decl, true
}

// offerTesting gives a test file the name `testing`, unless the program uses that for something else.
func (e *env) offerTesting() {
	if e.file.isTest && e.harness() != nil && e.lookupModule("testing") == nil {
		e.file.scope["testing"] = &entity{kind: moduleEntity, name: "testing", file: e.file, module: e.harness()}
	}
}

// isTestOnly reports whether something that a file declares, in a type or else in its module, does not exist here.
// The instances of a generic see all members, as their type arguments may come from a test.
func (e *env) isTestOnly(declaredIn *file, owner *typeDecl) bool {
	return declaredIn.isTest && !e.file.isTest && !e.inLibrary() && (owner == nil || len(e.params) == 0 || e.isOpaque())
}

func (e *env) withoutTestOnly(overloads []*funcDecl) []*funcDecl {
	hidden := func(decl *funcDecl) bool { return e.isTestOnly(decl.file, decl.owner) }
	if slices.ContainsFunc(overloads, hidden) && !hidden(overloads[0]) {
		return slices.DeleteFunc(slices.Clone(overloads), hidden)
	}
	return overloads
}

func (e *env) reportTestOnly(found *entity, span source.Span) {
	e.errorf(diag.TestOnlyName, span, "`%s` exists only in tests", found.name).
		NoteAt(found.span, "it is declared in a test file, which production code never sees")
}

// conformsOnlyInTests reports whether the interfaces of a type are listed in a test file that does not exist here.
func (e *env) conformsOnlyInTests(t *types.Type) bool {
	decl := e.declOf(t)
	return decl != nil && decl.primary != nil && !decl.file.isTest && e.isTestOnly(decl.primaryFile, decl)
}

// requireConformanceHere rejects production code that relies on the `implements` of a test file.
func (e *env) requireConformanceHere(t, iface *types.Type, span source.Span) {
	if e.conformsOnlyInTests(t) {
		e.errorf(diag.TestOnlyName, span, "`%s` implements `%s` only in tests", t, iface).
			NoteAt(e.declOf(t).primary.Target.Extent(), "this is in a test file, which production code never sees")
	}
}

// checkTestImpl keeps a test file from changing how production code's values are made, printed and destroyed.
func (e *env) checkTestImpl(impl *ast.Impl, decl *typeDecl) {
	if !e.file.isTest && impl.Extends && decl.primary != nil && decl.primaryFile.isTest {
		e.errorf(diag.TestOnlyName, impl.Target.Extent(), "the primary `impl %s` exists only in tests", decl.origin.Name).
			NoteAt(decl.primary.Target.Extent(), "this is in a test file, which production code never sees")
	}
	if !e.file.isTest || decl.file.isTest {
		return
	}
	for _, member := range impl.Members {
		fn, isFunc := member.(*ast.Func)
		let, isLet := member.(*ast.Let)
		if isFunc && fn.Kind == ast.FreeFunc || isLet && let.Mutable && !let.Static {
			e.errorf(diag.TestOnlyName, member.Extent(), "a test file cannot add a field or a `free` to `%s`", decl.origin.Name).
				NoteAt(decl.origin.Span, "production code declares it")
		}
		if isFunc && fn.Name.Text == "ToString" && !fn.Static && len(fn.Signature.Parameters) == 0 {
			e.errorf(diag.TestOnlyName, fn.Name.Span, "a test file cannot give `%s` a `ToString`, which would change what production code prints", decl.origin.Name).
				NoteAt(decl.origin.Span, "production code declares it").Helpf("give the method another name")
		}
	}
}

// isTestBody reports whether this is directly the body of a test or a subtest.
func (b *body) isTestBody() bool {
	return b.file.isTest && b.constantOf == nil && b.harness() != nil && b.file.module.suite().boundaries[b.fn.Span.Start]
}

// endWithError ends a test with a failure that `try` has let through; cause is nil for None.
func (b *body) endWithError(cause typed.Node, span source.Span) typed.Node {
	if cause == nil {
		return b.endTest(span, b.callHarness("_UnexpectedNone", span, nil, b.site(span)))
	}
	declaration, held := b.hold(cause)
	return b.endTest(span, declaration, b.callHarness("_UnexpectedError", span, []*types.Type{typeOf(held)}, b.site(span), b.borrow(held, forReading)))
}

func (b *body) endTest(span source.Span, steps ...typed.Node) typed.Node {
	return sequence(span, steps, &typed.Return{Base: b.never(span)})
}

// site is how a record names a place in the source. The runner, which has the files, makes a position of it.
func (b *body) site(span source.Span) typed.Node {
	return integer(int64(span.Start), b.Types.Uint32, span)
}

func (b *body) callHarness(name string, span source.Span, typeArguments []*types.Type, arguments ...typed.Node) typed.Node {
	parent := b.instance
	if b.inLibrary() {
		parent = nil // the parts of a value are finite, however deeply they nest
	}
	fn := b.instantiate(b.harness().scope[name].funcs[0], typeArguments, parent, span).Func
	return callOf(fn, span, arguments...)
}

// testIntrinsic checks the library's `@` calls whose meaning depends on the tests. It returns nil for any other.
func (b *body) testIntrinsic(call *ast.CompilerCall) typed.Node {
	if !b.inLibrary() || len(call.Path) != 2 || call.Path[0].Text != "intrinsic" {
		return nil
	}
	span, tests := call.Span, b.selectedTests()
	switch name, arity := call.Path[1].Text, len(call.Arguments); {
	case name == "Main" && len(tests) > 0:
		return b.callHarness("_Main", span, nil)
	case name == "ReportToTest" && arity == 1 && len(tests) > 0:
		return b.callHarness("_ReportFault", span, nil, b.inferred(call.Arguments[0]))
	case name == "ReportToTest" && arity == 1:
		return b.boolean(false, span)
	case name == "TestCount" && arity == 0:
		return integer(int64(len(tests)), b.Types.Uint32, span)
	case name == "CallTest" && arity == 1:
		return b.testTable(b.initializer(call.Arguments[0], b.Types.Uint32), span)
	case name == "RenderParts" && arity == 1:
		return b.renderParts(b.expr(call.Arguments[0], nil), span)
	}
	return nil
}

// testTable calls the selected test with that index. The calls are direct, so that the stack has a bound.
func (b *body) testTable(index typed.Node, span source.Span) typed.Node {
	table := &typed.Switch{Base: b.void(span), Subject: index}
	for i, test := range b.selectedTests() {
		number := big.NewInt(int64(i))
		call := &typed.Call{Base: b.void(span), Func: b.canonical(b.entry.suite().funcs[test]).Func}
		title := b.callHarness("_SetTitle", span, nil, b.text(test.Title.Value, span))
		table.Clauses = append(table.Clauses, typed.Clause{Ranges: []typed.Range{{Low: number, High: number}}, Body: b.block(span, call, title)})
	}
	table.Clauses = append(table.Clauses, typed.Clause{Body: b.block(span)})
	return table
}
