package parse

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// commonDeclaration reads a declaration that may stand both in a module and in an impl, or
// returns nil.
func (p *parser) commonDeclaration(start source.Span, attributes []ast.Attribute) ast.Decl {
	switch p.token.Kind {
	case scan.Type, scan.Enum:
		return p.typeDeclaration(start, attributes)
	case scan.Unit:
		return p.unitDeclaration(start, attributes)
	case scan.Impl:
		return p.impl(start, attributes)
	}
	static := p.accept(scan.Static)
	if p.at(scan.Mut) && p.peek(1) == scan.Fn {
		p.report(diag.ReceiverSyntax, p.span(p.next()), "only an interface marks a method `mut`", "drop it: a method's body shows whether it changes `self`")
	}
	switch {
	case p.at(scan.Let):
		return p.let(start, attributes, static)
	case p.at(scan.Fn) || p.at(scan.Unsafe):
		function := &ast.Func{Attributes: attributes, Static: static, Unsafe: p.accept(scan.Unsafe)}
		p.functionHead(function)
		function.Body = p.body(start)
		function.Span = p.since(start)
		return function
	case p.at(scan.Property) && len(p.open) > 0:
		return p.property(start, &ast.Property{Attributes: attributes, Static: static}, true)
	case static:
		p.expected("`fn` or `let` after `static`")
	}
	return nil
}

func (p *parser) functionHead(function *ast.Func) {
	p.expect(scan.Fn)
	if p.at(scan.OpenParen) {
		p.reject(diag.ReceiverSyntax, "a function's name follows `fn` directly", "a method is declared inside `impl Type { }`")
	}
	function.Name = p.declaredName()
	if function.Extern == nil {
		function.Generics = p.generics()
	}
	function.Signature = p.signature(function.Extern != nil)
}

func (p *parser) extern(start source.Span, attributes []ast.Attribute) ast.Decl {
	unsafe := p.accept(scan.Unsafe)
	p.next()
	convention := p.plainString("the calling convention, such as \"C\"")
	if !unsafe && p.accept(scan.Type) {
		declaration := &ast.TypeDecl{Attributes: attributes, Extern: convention, Name: p.declaredName()}
		declaration.Definition = p.externDefinition()
		declaration.Span = p.since(start)
		return declaration
	}
	function := &ast.Func{Attributes: attributes, Unsafe: unsafe, Extern: convention}
	p.functionHead(function)
	if p.at(scan.OpenBrace) {
		p.reject(diag.MisplacedSyntax, "an `extern` function has no body", "drop the body; to let C call a Sec function, mark it `@export`")
	}
	function.Span = p.since(start)
	return function
}

func (p *parser) externDefinition() ast.Definition {
	switch {
	case p.at(scan.Struct):
		return p.structDefinition(true)
	case p.accept(scan.Union):
		return &ast.UnionDef{Fields: p.externFields()}
	case !p.accept(scan.Enum):
		p.expected("`struct`, `union` or `enum`")
	}
	return p.enumDefinition()
}

func (p *parser) typeDeclaration(start source.Span, attributes []ast.Attribute) ast.Decl {
	isEnum := p.next().Kind == scan.Enum
	declaration := &ast.TypeDecl{Attributes: attributes, Name: p.declaredName(), Generics: p.generics()}
	if !isEnum && p.at(scan.Assign) {
		p.report(diag.ForeignTypeSyntax, p.span(p.next()), "a type declaration has no `=`", "write `type "+declaration.Name.Text+" Base`")
	}
	switch {
	case isEnum || p.accept(scan.Enum):
		declaration.Definition = p.enumDefinition()
	case p.at(scan.Struct):
		declaration.Definition = p.structDefinition(false)
	case p.at(scan.Union):
		declaration.Definition = p.unionDefinition()
	case p.word() == "register" && p.peek(1) == scan.OpenBracket:
		declaration.Definition = p.registerDefinition()
	case p.at(scan.Interface):
		p.reject(diag.ForeignTypeSyntax, "an interface is declared without `type`", "write `interface "+declaration.Name.Text+" { }`")
	default:
		p.rejectImplements()
		declaration.Definition = p.namedDefinition()
	}
	p.rejectImplements()
	declaration.Span = p.since(start)
	return declaration
}

func (p *parser) rejectImplements() {
	if p.at(scan.Implements) {
		p.reject(diag.ImplementsSyntax, "`implements` belongs to an `impl`, not to the type's declaration", "write `impl Type implements Interface { }`")
	}
}

func (p *parser) implementsClause() (interfaces []ast.Expr) {
	for more := p.accept(scan.Implements); more; more = p.accept(scan.Comma) {
		interfaces = append(interfaces, p.typeExpression())
	}
	return interfaces
}

func (p *parser) interfaceDeclaration(start source.Span, attributes []ast.Attribute) ast.Decl {
	p.next()
	declaration := &ast.TypeDecl{Attributes: attributes, Name: p.declaredName(), Generics: p.generics()}
	declaration.Definition = &ast.InterfaceDef{Implements: p.implementsClause(), Members: p.members(start, (*parser).requirement)}
	declaration.Span = p.since(start)
	return declaration
}

// requirement reads a member of an interface.
func (p *parser) requirement() ast.Decl {
	start := p.here()
	switch {
	case p.at(scan.Arrow):
		p.reject(diag.ReceiverSyntax, "no method consumes its receiver", "write `mut fn` for one that changes it")
	case p.at(scan.At):
		p.reject(diag.MisplacedSyntax, "a member of an interface takes no attributes: guarantees there are not implemented yet", "")
	case p.at(scan.Type) || p.at(scan.Enum):
		p.reject(diag.MisplacedSyntax, "types nested in an interface are not implemented yet", "declare the type at module level")
	case p.word() == "event":
		return p.event(true)
	}
	static := p.accept(scan.Static)
	if p.at(scan.Property) {
		return p.property(start, &ast.Property{Static: static}, false)
	}
	function := &ast.Func{Static: static, Mutable: !static && p.accept(scan.Mut)}
	if !p.at(scan.Fn) {
		p.expected("`fn`, `property` or `}`")
	}
	p.functionHead(function)
	if p.at(scan.OpenBrace) {
		p.reject(diag.MisplacedSyntax, "a method of an interface has no body", "write the body in an `impl`")
	}
	function.Span = p.since(start)
	return function
}

func (p *parser) impl(start source.Span, attributes []ast.Attribute) ast.Decl {
	p.next()
	impl := &ast.Impl{Attributes: attributes, Extends: p.word() == "extends" && p.typeEnd(p.index+1) >= 0}
	if impl.Extends {
		p.next()
	}
	if p.atGenericTarget() {
		impl.Target, impl.Generics = p.pathExpression(), p.generics()
	} else {
		impl.Target = p.typeExpression()
	}
	if span := p.here(); p.accept(scan.For) {
		target := p.quote(p.typeExpression().Extent(), "Type")
		p.fail(diag.ImplementsSyntax, span, "an `impl` names the type first",
			"write `impl "+target+" implements "+p.quote(impl.Target.Extent(), "Interface")+"`")
	}
	unit, isUnit := impl.Target.(*ast.Unit)
	isUnit = isUnit && unit.Operand == nil
	impl.Implements = p.implementsClause()
	impl.Members = p.members(start, func(p *parser) ast.Decl { return p.member(isUnit) })
	impl.Span = p.since(start)
	return impl
}

// atGenericTarget tells `Slot[T: Ordered]` from a type such as `byte[4]` or `Slot[int[2]]`.
func (p *parser) atGenericTarget() bool {
	index := p.index
	for p.kindAt(index) == scan.Ident && p.kindAt(index+1) == scan.Dot {
		index += 2
	}
	if p.kindAt(index) != scan.Ident || p.kindAt(index+1) != scan.OpenBracket {
		return false
	}
	if p.onLineAt(p.groupEnd(index+1), scan.OpenBracket) {
		return false
	}
	for index += 2; p.kindAt(index) == scan.Ident; index += 2 {
		if next := p.kindAt(index + 1); next != scan.Comma {
			return next == scan.Colon || next == scan.CloseBracket
		}
	}
	return p.kindAt(index) == scan.Ellipsis || p.kindAt(index) == scan.CloseBracket && p.kindAt(index-1) == scan.Comma
}

// member reads a member of an impl.
func (p *parser) member(ofUnit bool) ast.Decl {
	start := p.here()
	attributes := p.attributes()
	switch {
	case p.word() == "init" && p.peek(1) == scan.OpenParen:
		function := &ast.Func{Attributes: attributes, Kind: ast.InitFunc, Name: p.takeWord()}
		function.Signature = p.checkParameters(p.parameters(), false)
		if !p.at(scan.OpenBrace) {
			function.Signature.Result = p.typeExpression()
		}
		function.Body = p.body(start)
		function.Span = p.since(start)
		return function
	case p.at(scan.Free):
		name, body := p.takeWord(), p.body(start)
		return &ast.Func{Span: p.since(start), Attributes: attributes, Kind: ast.FreeFunc, Name: name, Body: body}
	case p.word() == "event" && p.peek(1) == scan.Ident:
		p.reportAttributes(attributes, "an event")
		return p.event(false)
	case p.labelAt(p.index):
		if !ofUnit {
			p.reject(diag.MisplacedSyntax, "`Name: value` is metadata, which stands only in the `impl` of a unit", "fields belong in the type's declaration")
		}
		p.reportAttributes(attributes, "metadata")
		return p.metadata()
	}
	declaration := p.commonDeclaration(start, attributes)
	if declaration == nil {
		p.rejectDeclaration("a member or `}`")
	}
	return declaration
}

func (p *parser) reportAttributes(attributes []ast.Attribute, what string) {
	if len(attributes) > 0 {
		p.report(diag.MisplacedSyntax, attributes[0].Span, what+" takes no attributes", "")
	}
}

func (p *parser) metadata() ast.Decl {
	key := p.takeWord()
	p.next()
	if p.token.StartsLine {
		p.failIfUnreadable()
		p.fail(diag.SyntaxError, key.Span, "the value of `"+key.Text+"` belongs on the same line", "")
	}
	value := p.value()
	return &ast.Metadata{Span: p.since(key.Span), Item: ast.Item{Name: key, Value: value}}
}

// property fills in a property of an impl, which has bodies, or of an interface.
func (p *parser) property(start source.Span, property *ast.Property, hasBodies bool) ast.Decl {
	p.next()
	property.Name = p.declaredName()
	p.expect(scan.Colon)
	property.Type = p.typeExpression()
	outer := p.enter(scan.OpenBrace)
	for more := true; more; more = p.more() {
		accessor := p.accessor(hasBodies)
		slot, role := &property.Setter, "setter"
		if accessor.Keyword.Text == "get" {
			slot, role = &property.Getter, "getter"
		}
		if *slot != nil {
			p.diagnostics.Errorf(diag.MisplacedSyntax, accessor.Keyword.Span, "a property has one %s at most", role).
				NoteAt((*slot).Keyword.Span, "the first is here")
			continue
		}
		*slot = accessor
	}
	p.leave(outer)
	property.Span = p.since(start)
	return property
}

func (p *parser) accessor(hasBody bool) *ast.Accessor {
	start := p.here()
	accessor := &ast.Accessor{}
	if hasBody {
		accessor.Attributes = p.attributes()
	}
	accessor.Fallible = p.accept(scan.Try)
	switch {
	case p.word() == "set":
		accessor.Keyword, accessor.Value = p.takeWord(), p.name()
	case accessor.Fallible:
		p.expected("`set` after `try`")
	case p.at(scan.Get):
		accessor.Keyword = p.takeWord()
	default:
		p.expected("`get`, `set` or `try set`")
	}
	switch {
	case !accessor.Fallible:
	case hasBody && p.at(scan.OpenBrace):
		p.fail(diag.MissingResultType, p.since(start), "a `try set` needs the type of its error", "write `try set "+accessor.Value.Text+" ErrorType { }`")
	case hasBody || !p.token.StartsLine && p.typeEnd(p.index) >= 0:
		accessor.Error = p.typeExpression()
	}
	if hasBody {
		accessor.Body = p.body(start)
	} else if p.at(scan.OpenBrace) {
		p.reject(diag.MisplacedSyntax, "an accessor of an interface has no body", "write the body in an `impl`")
	}
	accessor.Span = p.since(start)
	return accessor
}
