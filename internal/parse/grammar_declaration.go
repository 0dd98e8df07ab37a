package parse

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// The grammar of the smaller declarations, and of the parts of signatures and function types.
type (
	genericsRule struct {
		Generics []genericRule `parser:"'[' @@* ']'"`
	}
	genericRule struct {
		Pack        bool         `parser:"@'...'?"`
		Name        itemNameTerm `parser:"@@"`
		Constraints []typeTerm   `parser:"(':' @@ ('&' @@)*)?"`
		Comma       commaTerm    `parser:"@@"`
	}

	parameterTypesRule struct {
		Parameters []parameterTypeRule `parser:"'(' @@* ')'"`
	}
	parameterTypeRule struct {
		Parameter parameterTypeTerm `parser:"@@"`
		Comma     commaTerm         `parser:"@@"`
	}
	requireRule struct {
		Words []nameTerm `parser:"'require' '(' @@ (',' ((?! ')') @@)?)* ')'"`
	}

	unitRule struct {
		Name     nameTerm    `parser:"'unit' @@"`
		Carrier  carrierTerm `parser:"@@?"`
		Category lexer.Token `parser:"@Category?"`
	}
	eventRequirementRule struct {
		Name nameTerm `parser:"'event' @@"`
		Type typeTerm `parser:"'[' @@ ']'"`
	}
	eventRule struct {
		Name  nameTerm `parser:"'event' @@"`
		Using nameTerm `parser:"'using' @@"`
	}

	hardwareRule struct {
		Kind  nameTerm           `parser:"'hardware' @@"`
		Name  nameTerm           `parser:"@@"`
		Items []hardwareItemRule `parser:"'{' @@* '}'"`
	}
	hardwareItemRule struct {
		Name  itemNameTerm      `parser:"@@ ':'"`
		Value hardwareValueTerm `parser:"@@"`
		Comma commaTerm         `parser:"@@"`
	}

	cAliasRule struct {
		Items []cAliasItemRule `parser:"'@' 'cAlias' '(' @@* ')'"`
	}
	cAliasItemRule struct {
		Tokens []lexer.Token
		Name   aliasNameTerm `parser:"( 'name' ':' @@"`
		Target typeTerm      `parser:"| 'target' ':' @@ )"`
		Comma  commaTerm     `parser:"@@"`
	}
)

var (
	genericsGrammar         = grammar[genericsRule]()
	parameterTypesGrammar   = grammar[parameterTypesRule]()
	requireGrammar          = grammar[requireRule]()
	unitGrammar             = grammar[unitRule]()
	eventRequirementGrammar = grammar[eventRequirementRule]()
	eventGrammar            = grammar[eventRule]()
	hardwareGrammar         = grammar[hardwareRule]()
	cAliasGrammar           = grammar[cAliasRule]()
)

// generics reads the type parameters after a declared name, if it has any.
func (p *parser) generics() (generics []ast.Generic) {
	if p.atOnLine(scan.Less) && (p.peek(2) == scan.Comma || p.peek(2) == scan.Colon ||
		p.peek(2) == scan.Greater && (p.peek(3) == scan.OpenParen || p.peek(3) == scan.Struct || p.peek(3) == scan.Union)) {
		p.reject(diag.ForeignTypeSyntax, "type parameters go in square brackets", "write `Name[T]`")
	}
	if !p.at(scan.OpenBracket) {
		return nil
	}
	start := p.here()
	for _, from := range apply(p, genericsGrammar, p.groupEnd(p.index)).Generics {
		generic := ast.Generic{Name: from.Name.Name, Pack: from.Pack}
		for _, constraint := range from.Constraints {
			generic.Constraints = append(generic.Constraints, constraint.Expr)
		}
		generics = append(generics, generic)
	}
	if len(generics) == 0 {
		p.fail(diag.SyntaxError, p.since(start), "this list of type parameters is empty", "name one, or put the brackets after the element type: `int[]`")
	}
	return generics
}

// parameterTypes reads the parentheses of a function type.
func (p *parser) parameterTypes() (parameters []ast.Parameter) {
	if !p.at(scan.OpenParen) {
		p.expected("`(`")
	}
	for _, from := range apply(p, parameterTypesGrammar, p.groupEnd(p.index)).Parameters {
		parameters = append(parameters, from.Parameter.Parameter)
	}
	return parameters
}

func (p *parser) require() (words []ast.Name) {
	for _, word := range apply(p, requireGrammar, p.groupEnd(p.index+1)).Words {
		p.requireOneOf(word.Name, []string{"task", "thread", "cancellable"})
		words = append(words, word.Name)
	}
	return words
}

func isCategory(word string) bool {
	return word == "physical" || word == "currency" || word == "information" || word == "ratio" || word == "other"
}

func (p *parser) unitDeclaration(start source.Span, attributes []ast.Attribute) ast.Decl {
	rule := apply(p, unitGrammar, p.declarationEnd())
	return &ast.UnitDecl{
		Span: p.since(start), Attributes: attributes,
		Name: rule.Name.Name, Carrier: rule.Carrier.Expr, Category: p.captured(rule.Category),
	}
}

// event reads an event of an interface, which is a requirement, or of an impl.
func (p *parser) event(isRequirement bool) ast.Decl {
	start := p.here()
	if isRequirement {
		rule := apply(p, eventRequirementGrammar, p.groupEnd(p.index+2))
		return &ast.Event{Span: p.since(start), Name: rule.Name.Name, Type: rule.Type.Expr}
	}
	rule := apply(p, eventGrammar, p.index+4)
	return &ast.Event{Span: p.since(start), Name: rule.Name.Name, Using: rule.Using.Name}
}

func (p *parser) hardware(start source.Span, attributes []ast.Attribute) ast.Decl {
	rule := apply(p, hardwareGrammar, p.groupEnd(p.index+3))
	hardware := &ast.Hardware{Span: p.since(start), Attributes: attributes, Kind: rule.Kind.Name, Name: rule.Name.Name}
	for _, item := range rule.Items {
		hardware.Items = append(hardware.Items, ast.Item{Name: item.Name.Name, Value: item.Value.Expr})
	}
	if len(hardware.Items) == 0 {
		p.fail(diag.SyntaxError, hardware.Span, "a `hardware` declaration needs at least one item", "")
	}
	return hardware
}

func (p *parser) cAlias() ast.Decl {
	start := p.here()
	alias := &ast.CAlias{}
	for _, from := range apply(p, cAliasGrammar, p.groupEnd(p.index+2)).Items {
		item := ast.Item{Name: p.captured(from.Tokens[0]), Value: from.Name.Expr}
		if item.Value == nil {
			item.Value = from.Target.Expr
		}
		alias.Items = append(alias.Items, item)
	}
	alias.Span = p.since(start)
	if len(alias.Items) == 0 {
		p.fail(diag.SyntaxError, alias.Span, "`@cAlias` needs `name` and `target`", "")
	}
	return alias
}

// The hand-written productions of these rules.
type (
	parameterTypeTerm struct{ ast.Parameter }
	carrierTerm       struct{ ast.Expr }
	hardwareValueTerm struct{ ast.Expr }
	aliasNameTerm     struct{ ast.Expr }
)

func (t *parameterTypeTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		if p.atListEnd() {
			return false
		}
		start := p.here()
		t.Consuming = p.accept(scan.Arrow)
		t.Variadic = !t.Consuming && p.accept(scan.Ellipsis)
		if p.labelAt(p.index) {
			p.reject(diag.ForeignTypeSyntax, "the parameters of a function type have no names", "write only their types: `fn(int) bool`")
		}
		if !t.Variadic || !p.atListEnd() && !p.at(scan.Comma) {
			t.Type = p.typeExpression()
		}
		t.Span = p.since(start)
		return true
	})
}

func (t *carrierTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		if !p.token.StartsLine && !isCategory(p.word()) && p.typeEnd(p.index) >= 0 {
			t.Expr = p.typeExpression()
		}
		return t.Expr != nil
	})
}

func (t *hardwareValueTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		switch start := p.here(); p.token.Kind {
		case scan.Number:
			t.Expr = p.integer()
		case scan.String, scan.True, scan.False:
			t.Expr = p.primary()
		case scan.Ident:
			t.Expr = p.pathExpression()
		case scan.OpenBracket:
			elements := list(p, scan.OpenBracket, func(p *parser) ast.Expr { return p.integer() })
			t.Expr = &ast.Array{Span: p.since(start), Elements: elements}
		default:
			p.expected("an integer, a string, `true`, `false`, a name or a list of integers")
		}
		return true
	})
}

func (t *aliasNameTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { t.Expr = p.plainString("the C name"); return true })
}
