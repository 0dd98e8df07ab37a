package parse

import (
	"path"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

func (p *parser) sourceFile() *ast.File {
	file := &ast.File{Source: p.file}
	if problem := p.attempt(func() { p.moduleClause(file) }); problem != nil {
		p.diagnostics.Add(problem)
		return nil
	}
	for !p.at(scan.EOF) && !p.gaveUp {
		p.recoverable(nil, func() {
			start := p.here()
			attributes := p.attributes()
			if !p.at(scan.Import) {
				file.Declarations = append(file.Declarations, p.topDeclaration(start, attributes))
				return
			}
			if len(file.Declarations) > 0 {
				p.report(diag.MisplacedSyntax, p.here(), "imports come before all other declarations", "move this to just after the `module` line")
			}
			file.Imports = p.imports(file.Imports, attributes)
		})
	}
	file.Broken, file.Incomplete = p.broken, p.failures > 0
	return file
}

func (p *parser) moduleClause(file *ast.File) {
	if p.at(scan.EOF) {
		p.fail(diag.ModuleClause, p.offsets(0, 0), "this file is empty", "a file starts with `module name`, and a program with `module main`")
	}
	for p.at(scan.At) || p.at(scan.Hash) && p.wordAt(p.index+1) == "target" {
		legacy := p.at(scan.Hash)
		target := p.attribute()
		if target.Name.Text != "target" || !target.HasArguments || file.Target != nil {
			p.fail(diag.ModuleClause, target.Span, "only one `@target(...)` may stand before `module`", "")
		}
		if legacy {
			p.convertLegacyTarget(&target)
		}
		file.Target = &target
		if legacy && len(target.Arguments) == 0 {
			file.Target = nil
			break
		}
	}
	if !p.accept(scan.Module) {
		if p.at(scan.EOF) {
			p.expected("`module`")
		}
		p.reject(diag.ModuleClause, "a file starts with `module name`, but this one with "+p.describe(p.token), "a program starts with `module main`")
	}
	file.Module = p.name()
	if p.at(scan.Dot) || p.at(scan.Slash) {
		dotted := p.here()
		for p.accept(scan.Dot) || p.accept(scan.Slash) {
			file.Module = p.name()
		}
		p.report(diag.ModuleClause, dotted, "a module's name is one identifier, the last part of its path", "write `module "+file.Module.Text+"`")
	}
	p.skipSemicolons()
}

// convertLegacyTarget checks the arguments of `#target`, and drops those that match anything.
func (p *parser) convertLegacyTarget(target *ast.Attribute) {
	var names []string
	for _, argument := range target.Arguments {
		if _, isString := argument.Value.(*ast.String); isString {
			names = append(names, argument.Name.Text)
		}
	}
	slices.Sort(names)
	if len(target.Arguments) != 2 || !slices.Equal(names, []string{"arch", "os"}) {
		p.fail(diag.ModuleClause, target.Span, "`#target` takes exactly the two strings `os` and `arch`", "`@target` takes any selectors")
	}
	target.Arguments = slices.DeleteFunc(target.Arguments, func(argument ast.Item) bool {
		return argument.Value.(*ast.String).Value == "any"
	})
}

func (p *parser) attributes() (attributes []ast.Attribute) {
	for p.at(scan.At) && !p.atCAlias() {
		attributes = append(attributes, p.attribute())
	}
	if len(attributes) > 0 && (p.at(scan.CloseBrace) || p.at(scan.EOF) && len(p.open) == 0) {
		p.fail(diag.MisplacedSyntax, attributes[len(attributes)-1].Span, "no declaration follows this attribute", "")
	}
	return attributes
}

func (p *parser) atCAlias() bool {
	return len(p.open) == 0 && p.at(scan.At) && p.wordAt(p.index+1) == "cAlias"
}

func (p *parser) attribute() ast.Attribute {
	start := p.span(p.next())
	attribute := ast.Attribute{Name: p.name(), HasArguments: p.atOnLine(scan.OpenParen)}
	if attribute.HasArguments {
		attribute.Arguments = list(p, scan.OpenParen, func(p *parser) (item ast.Item) {
			if p.peek(1) == scan.Colon {
				item.Name = p.name()
				p.next()
			}
			item.Value = p.value()
			return item
		})
	}
	attribute.Span = p.since(start)
	return attribute
}

// imports appends one import, or those of a group.
func (p *parser) imports(imports []ast.Import, attributes []ast.Attribute) []ast.Import {
	p.next()
	if !p.at(scan.OpenParen) {
		return append(imports, p.importSpec(attributes))
	}
	outer := p.enter(scan.OpenParen)
	for p.more() {
		imports = append(imports, p.importSpec(attributes))
		if p.at(scan.Comma) {
			p.report(diag.SyntaxError, p.span(p.next()), "imports have no separator", "remove the `,`")
		}
	}
	p.leave(outer)
	return imports
}

func (p *parser) importSpec(attributes []ast.Attribute) ast.Import {
	start := p.here()
	spec := ast.Import{Attributes: attributes}
	switch {
	case p.at(scan.Underscore) || p.at(scan.Dot) || p.at(scan.Star):
		p.reject(diag.SyntaxError, "`"+p.spelling(p.token)+"` is not an alias", "members of a module are always qualified")
	case p.at(scan.Ident) && p.peek(1) != scan.String && p.peek(1) != scan.Invalid:
		p.declared = append(p.declared, p.takeWord())
		p.fail(diag.SyntaxError, start, "the path of an import is a string", "write `import \""+p.quote(start, "path")+"\"`")
	case p.at(scan.Ident):
		spec.Alias = p.declaredName()
	}
	spec.Path = p.plainString("the path of the import")
	p.declared = append(p.declared, ast.Name{Span: spec.Path.Span, Text: path.Base(spec.Path.Value)})
	spec.Span = p.since(start)
	return spec
}

func (p *parser) topDeclaration(start source.Span, attributes []ast.Attribute) ast.Decl {
	switch {
	case p.atCAlias():
		if len(attributes) > 0 {
			p.report(diag.MisplacedSyntax, attributes[0].Span, "`@cAlias` is a declaration that takes no attributes", "")
		}
		return p.cAlias()
	case p.at(scan.Interface):
		return p.interfaceDeclaration(start, attributes)
	case p.at(scan.Extern) || p.at(scan.Unsafe) && p.peek(1) == scan.Extern:
		return p.extern(start, attributes)
	case p.word() == "test" && p.wordDeclarationAt(p.index):
		return p.test(start, attributes)
	case p.word() == "hardware" && p.wordDeclarationAt(p.index):
		return p.hardware(start, attributes)
	case p.typedDeclarationAt(p.index):
		return p.typedDeclaration(start, attributes)
	}
	if declaration := p.commonDeclaration(start, attributes); declaration != nil {
		return declaration
	}
	switch p.token.Kind {
	case scan.Module:
		p.reject(diag.ModuleClause, "a file has one `module` line", "")
	case scan.CloseBrace:
		p.reject(diag.SyntaxError, "this `}` closes nothing", "")
	case scan.Property, scan.Free:
		p.reject(diag.MisplacedSyntax, "`"+p.spelling(p.token)+"` stands only inside an `impl`", "")
	}
	p.rejectDeclaration("a declaration")
	return nil
}

// rejectDeclaration explains why the current token starts no declaration or member.
func (p *parser) rejectDeclaration(what string) {
	p.rejectTest()
	if advice, ok := foreignWords[p.word()]; ok {
		p.reject(diag.SyntaxError, "Sec has no `"+p.word()+"`", advice)
	}
	switch next := p.peek(1); p.token.Kind {
	case scan.Struct, scan.Union:
		keyword, name := p.spelling(p.token), "Name"
		span := p.span(p.next())
		if p.at(scan.Ident) {
			name = p.declaredName().Text
		}
		p.fail(diag.ForeignTypeSyntax, span, "a "+keyword+" is declared with `type`", "write `type "+name+" "+keyword+" { }`")
	case scan.Ident:
		if next == scan.Define {
			p.fail(diag.DeclarationOperator, p.span(p.tokens[p.index+1]), "a declaration starts with `let`", "write `let "+p.declaredName().Text+" := ...`")
		}
		if next != scan.OpenParen && next != scan.Dot && !next.IsAssignment() {
			break
		}
		fallthrough
	case scan.If, scan.For, scan.While, scan.Switch, scan.Match, scan.Return, scan.Defer, scan.Try, scan.Assert, scan.Discard:
		p.reject(diag.MisplacedSyntax, "a statement cannot stand outside a function", "")
	}
	p.expected(what)
}

// rejectTest explains a test that is not at module level, or whose name is no plain string.
func (p *parser) rejectTest() {
	switch {
	case p.word() != "test":
	case p.onLineAt(p.index+1, scan.String):
		p.reject(diag.MisplacedSyntax, "a `test` stands only at module level", "a test inside a test is written `testing.Run(name, fn() void { ... })`")
	case len(p.open) == 0 && !p.tokens[p.index+1].StartsLine && strings.HasSuffix(p.file.Name, "_test.sec"):
		p.reject(diag.SyntaxError, "the name of a test is a plain string literal", "write `test \"name\" { }`")
	}
}

func (p *parser) test(start source.Span, attributes []ast.Attribute) ast.Decl {
	keyword := p.span(p.next())
	if !strings.HasSuffix(p.file.Name, "_test.sec") {
		p.report(diag.MisplacedSyntax, keyword, "a `test` stands only in a file whose name ends in `_test.sec`", "")
	}
	title, body := p.anyString(), p.body(start)
	return &ast.Test{Span: p.since(start), Attributes: attributes, Title: title, Body: body}
}
