package parse

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
)

// The grammar of type definitions.
type (
	structRule struct {
		Layout []structLayoutRule `parser:"'struct' @@*"`
		Fields *fieldsRule        `parser:"@@?"`
	}
	structLayoutRule struct {
		Word  lexer.Token `parser:"@('pack' | 'minAlign')"`
		Value valueTerm   `parser:"'(' @@ ')'"`
	}
	fieldsRule struct {
		Fields []fieldRule `parser:"'{' @@* '}'"`
	}
	fieldRule struct {
		Name   fieldNameTerm     `parser:"@@ ':'"`
		Type   fieldTypeTerm     `parser:"@@"`
		Width  valueTerm         `parser:"('bit':Ident '[' @@ ']')?"`
		Layout []fieldLayoutRule `parser:"@@*"`
		Tag    lexer.Token       `parser:"@RawString?"`
		Comma  commaTerm         `parser:"@@"`
	}
	fieldLayoutRule struct {
		Word  lexer.Token `parser:"@('minAlign':Ident | 'byteOffset':Ident)"`
		Value valueTerm   `parser:"'(' @@ ')'"`
	}

	unionRule struct {
		Error    bool          `parser:"'union' @Marker?"`
		Variants []variantRule `parser:"'{' (@@ ','?)* '}'"`
	}
	variantRule struct {
		Tokens  []lexer.Token
		Name    itemNameTerm `parser:"@@"`
		Payload payloadTerm  `parser:"( '(':Plain @@ ')'"`
		Fields  *fieldsRule  `parser:"| @@ )?"`
		Default bool         `parser:"@'default'?"`
	}

	enumRule struct {
		Base     typeTerm         `parser:"( ':' @@"`
		BareBase enumBaseTerm     `parser:"| @@ )?"`
		Error    bool             `parser:"@Marker?"`
		Members  []enumMemberRule `parser:"'{' @@* '}'"`
	}
	enumMemberRule struct {
		Name    itemNameTerm  `parser:"@@"`
		Default bool          `parser:"@'default'?"`
		Value   enumValueTerm `parser:"@@?"`
		End     lineEndTerm   `parser:"@@"`
	}

	registerRule struct {
		Width     valueTerm           `parser:"'register' '[' @@ ']'"`
		Modifiers []hyphenatedRule    `parser:"@@*"`
		Fields    []registerFieldRule `parser:"'{' @@* '}'"`
	}
	registerFieldRule struct {
		Name      fieldNameTerm    `parser:"@@ ':'"`
		Type      registerTypeTerm `parser:"@@"`
		Modifiers []hyphenatedRule `parser:"@@*"`
		End       lineEndTerm      `parser:"@@"`
	}
	hyphenatedRule struct {
		Tokens []lexer.Token
		First  string     `parser:"@Ident"`
		Rest   []nameTerm `parser:"('-' @@)*"`
	}

	namedRule struct {
		Base      typeTerm       `parser:"@@"`
		Contracts []contractRule `parser:"@@*"`
		Default   boundTerm      `parser:"('default' @@)?"`
	}
	contractRule struct {
		Tokens  []lexer.Token
		Range   rangeTerm   `parser:"  'range' @@"`
		Entries entriesTerm `parser:"| 'in' @@"`
		Bound   boundTerm   `parser:"| ('multipleOf' | 'minLen' | 'maxLen' | 'exactLen' | 'minByteLen' | 'maxByteLen' | 'exactByteLen' | 'regex') @@"`
		Flag    bool        `parser:"| @('notEmpty' | 'unique' | 'finite' | 'odd' | 'even')"`
	}
)

var (
	structGrammar   = grammar[structRule]()
	fieldsGrammar   = grammar[fieldsRule]()
	unionGrammar    = grammar[unionRule]()
	enumGrammar     = grammar[enumRule]()
	registerGrammar = grammar[registerRule]()
	namedGrammar    = grammar[namedRule]()
)

func isContractWord(word string) bool {
	switch word {
	case "multipleOf", "minLen", "maxLen", "exactLen", "minByteLen", "maxByteLen", "exactByteLen", "regex",
		"notEmpty", "unique", "finite", "odd", "even":
		return true
	}
	return false
}

// rejectContract fails if a contract follows the type of owner.
func (p *parser) rejectContract(owner string) {
	if !p.token.StartsLine && (p.at(scan.Range) || p.at(scan.In) || isContractWord(p.word())) {
		p.reject(diag.MisplacedSyntax, owner+" takes no contract", "declare a named type that has it, as in `type Percent int range 0..100`")
	}
}

func (p *parser) structDefinition(foreign bool) ast.Definition {
	rule := apply(p, structGrammar, p.declarationEnd())
	definition := &ast.StructDef{Opaque: rule.Fields == nil}
	for _, modifier := range rule.Layout {
		definition.Layout = append(definition.Layout, ast.Item{Name: p.captured(modifier.Word), Value: modifier.Value.Expr})
	}
	if rule.Fields != nil {
		definition.Fields = p.fields(rule.Fields, foreign)
		return definition
	}
	p.rejectImplements()
	if !foreign {
		p.expected("`{`")
	}
	return definition
}

func (p *parser) externFields() []ast.Field {
	if !p.at(scan.OpenBrace) {
		p.expected("`{`")
	}
	return p.fields(apply(p, fieldsGrammar, p.groupEnd(p.index)), true)
}

func (p *parser) fields(rule *fieldsRule, foreign bool) []ast.Field {
	fields := make([]ast.Field, 0, len(rule.Fields))
	for _, from := range rule.Fields {
		field := ast.Field{Span: from.Name.To(from.Comma.end), Name: from.Name.Name, Type: from.Type.Expr, BitWidth: from.Width.Expr}
		for _, modifier := range from.Layout {
			field.Layout = append(field.Layout, ast.Item{Name: p.captured(modifier.Word), Value: modifier.Value.Expr})
		}
		if from.Tag.Value != "" {
			tag, _ := scan.ReadString(p.text, p.tokens[from.Tag.Pos.Offset]) // a raw string has no faults
			field.Tag = &ast.String{Span: p.captured(from.Tag).Span, Value: tag}
		}
		switch {
		case foreign:
		case field.Name.Text == "_":
			p.report(diag.MisplacedSyntax, field.Name.Span, "only a register or an `extern \"C\"` type has fields named `_`", "")
			continue
		case field.BitWidth != nil:
			p.report(diag.MisplacedSyntax, field.BitWidth.Extent(), "only an `extern \"C\"` type has bit-fields", "for named bits, declare a `register`")
			field.BitWidth = nil
		}
		fields = append(fields, field)
	}
	return fields
}

func (p *parser) unionDefinition() ast.Definition {
	start := p.here()
	rule := apply(p, unionGrammar, p.declarationEnd())
	if len(rule.Variants) == 0 {
		p.fail(diag.SyntaxError, p.since(start), "a union needs at least one variant", "")
	}
	definition := &ast.UnionDef{Error: rule.Error}
	for _, from := range rule.Variants {
		variant := ast.Variant{Span: p.covering(from.Tokens), Name: from.Name.Name, Payload: from.Payload.Expr, Default: from.Default}
		if from.Fields != nil {
			variant.Form, variant.Fields = ast.FieldsPayload, p.fields(from.Fields, false)
		} else if variant.Payload != nil {
			variant.Form = ast.ParenPayload
		}
		definition.Variants = append(definition.Variants, variant)
	}
	return definition
}

func (p *parser) enumDefinition() ast.Definition {
	start := p.here()
	if !p.at(scan.Colon) && !p.at(scan.OpenBrace) && p.typeEnd(p.index) < 0 {
		p.rejectImplements()
		p.expected("`{`")
	}
	rule := apply(p, enumGrammar, p.declarationEnd())
	if len(rule.Members) == 0 {
		p.fail(diag.SyntaxError, p.since(start), "an enum needs at least one member", "")
	}
	definition := &ast.EnumDef{Base: rule.Base.Expr, Error: rule.Error}
	if definition.Base == nil {
		definition.Base = rule.BareBase.Expr
	}
	for _, from := range rule.Members {
		definition.Members = append(definition.Members, ast.EnumMember{Name: from.Name.Name, Default: from.Default, Value: from.Value.Expr})
	}
	return definition
}

var (
	shadowWords   = []string{"shadow", "noshadow"}
	registerWords = []string{"lsb-first", "msb-first", "little-endian", "big-endian", "shadow", "noshadow"}
	accessWords   = []string{
		"read-write", "read-only", "write-only", "read-clear", "read-set", "write-one-clear", "write-one-set",
		"write-one-toggle", "write-zero-clear", "write-zero-set", "write-zero-toggle", "shadow", "noshadow",
	}
)

func (p *parser) registerDefinition() ast.Definition {
	rule := apply(p, registerGrammar, p.declarationEnd())
	definition := &ast.RegisterDef{Width: rule.Width.Expr, Modifiers: p.hyphenatedWords(rule.Modifiers, registerWords)}
	for _, from := range rule.Fields {
		modifiers := p.hyphenatedWords(from.Modifiers, accessWords)
		for i, modifier := range modifiers {
			if i > 0 && (slices.Contains(shadowWords, modifiers[i-1].Text) || !slices.Contains(shadowWords, modifier.Text)) {
				p.fail(diag.SyntaxError, modifier.Span, "a field takes one word for its access, and then `shadow` or `noshadow`", "")
			}
		}
		definition.Fields = append(definition.Fields,
			ast.Field{Span: from.Name.To(from.End.end), Name: from.Name.Name, Type: from.Type.Expr, Modifiers: modifiers})
	}
	return definition
}

func (p *parser) hyphenatedWords(rules []hyphenatedRule, choices []string) (words []ast.Name) {
	for _, rule := range rules {
		parts := []string{rule.First}
		for _, part := range rule.Rest {
			parts = append(parts, part.Text)
		}
		word := ast.Name{Span: p.covering(rule.Tokens), Text: strings.Join(parts, "-")}
		p.requireOneOf(word, choices)
		words = append(words, word)
	}
	return words
}

func (p *parser) requireOneOf(word ast.Name, choices []string) {
	if slices.Contains(choices, word.Text) {
		return
	}
	help := "the words here are " + strings.Join(choices, ", ")
	if nearest, found := diag.Suggest(word.Text, choices); found {
		help = "did you mean `" + nearest + "`?"
	}
	p.fail(diag.SyntaxError, word.Span, "`"+scan.Abbreviate(word.Text)+"` has no meaning here", help)
}

func (p *parser) namedDefinition() ast.Definition {
	if p.at(scan.OpenBrace) {
		p.reject(diag.ForeignTypeSyntax, "the kind of type is missing", "write `struct`, `union` or `enum` before the `{`")
	}
	rule := apply(p, namedGrammar, p.declarationEnd())
	definition := &ast.NamedDef{Base: rule.Base.Expr, Default: rule.Default.Expr}
	for _, from := range rule.Contracts {
		contract := ast.Contract{Span: p.covering(from.Tokens), Word: p.captured(from.Tokens[0]), Arguments: from.Entries.entries}
		for _, argument := range []ast.Expr{from.Range.Expr, from.Bound.Expr} {
			if argument != nil {
				contract.Arguments = append(contract.Arguments, argument)
			}
		}
		definition.Contracts = append(definition.Contracts, contract)
	}
	if !p.token.StartsLine && p.word() == "scale" {
		p.reject(diag.NotImplemented, "decimal types of fixed scale are not implemented yet", "round a value with `RoundTo`")
	}
	return definition
}

// The hand-written productions of type definitions.
type (
	fieldTypeTerm    struct{ ast.Expr }
	payloadTerm      struct{ ast.Expr }
	enumBaseTerm     struct{ ast.Expr }
	enumValueTerm    struct{ ast.Expr } // with its `=`
	registerTypeTerm struct{ ast.Expr }
	boundTerm        struct{ ast.Expr } // an expression that stops below the comparisons
	rangeTerm        struct{ ast.Expr }
	entriesTerm      struct{ entries []ast.Expr }
)

func (t *fieldTypeTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		t.Expr = p.typeExpression()
		p.rejectContract("a field")
		if p.at(scan.Assign) || p.at(scan.Define) {
			p.reject(diag.SyntaxError, "a field has no default value", "give its type one, as in `type Port int default 80`")
		}
		return true
	})
}

func (t *payloadTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		t.Expr = p.typeExpression()
		if p.at(scan.Comma) || p.at(scan.Colon) {
			p.reject(diag.SyntaxError, "a variant holds one type in parentheses", "give it fields: `Name { A: int, B: int }`")
		}
		return true
	})
}

func (t *enumBaseTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		if !p.at(scan.OpenBrace) && tokens.Peek().Type != markerToken {
			t.Expr = p.typeExpression()
		}
		return t.Expr != nil
	})
}

func (t *enumValueTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		switch {
		case p.at(scan.Colon) || p.at(scan.Define):
			p.report(diag.ForeignTypeSyntax, p.here(), "an enum member gets its value with `=`", "write `Name = 1`")
		case p.atOnLine(scan.OpenParen):
			p.reject(diag.ForeignTypeSyntax, "an enum member holds no data", "declare a union: `type Name union { A(int) }`")
		case !p.at(scan.Assign):
			return false
		}
		p.next()
		t.Expr = p.value()
		return true
	})
}

func (t *registerTypeTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		isBit := p.word() == "bit"
		t.Expr = p.typeExpression()
		if isBit && p.atOnLine(scan.Less) && p.unitEnd(p.index) >= 0 {
			t.Expr = p.unit(t.Expr)
		}
		return true
	})
}

func (t *boundTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool { t.Expr = p.binary(shiftLevel); return true })
}

func (t *rangeTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		t.Expr = p.rangeOr(shiftLevel)
		if _, isRange := t.Expr.(*ast.Range); !isRange {
			p.expected("`..` or `..<`")
		}
		return true
	})
}

func (t *entriesTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		start := p.here()
		t.entries = list(p, scan.OpenBracket, (*parser).value)
		if len(t.entries) == 0 {
			p.fail(diag.SyntaxError, p.since(start), "`in` needs at least one value", "")
		}
		return true
	})
}
