package parse

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
)

// The grammar of `asm`, `select` and capture lists.
type (
	asmRule struct {
		Enclosed templateTerm     `parser:"'asm' ( '(' @@ ')'"`
		Braced   templateTerm     `parser:"| '{' @@"`
		Sections []asmSectionRule `parser:"@@* '}'"`
		Bare     templateTerm     `parser:"| @@ )"`
	}
	asmSectionRule struct {
		Inputs   []asmInputRule  `parser:"  'inputs':Label ':' (@@ ','?)*"`
		Outputs  []asmOutputRule `parser:"| 'outputs':Label ':' (@@ ','?)*"`
		Clobbers []asmWordRule   `parser:"| 'clobbers':Label ':' (@@ ','?)*"`
		Options  []asmOptionRule `parser:"| 'options':Label ':' (@@ ','?)*"`
	}
	asmWordRule struct {
		Word lexer.Token `parser:"@Ident"`
	}
	asmInputRule struct {
		Register lexer.Token `parser:"@Ident"`
		Value    valueTerm   `parser:"'(' @@ ')'"`
	}
	asmOutputRule struct {
		Register lexer.Token `parser:"@Ident"`
		Name     nameTerm    `parser:"('(' @@"`
		Type     typeTerm    `parser:"(':' @@)? ')')?"`
	}
	asmOptionRule struct {
		Word  lexer.Token `parser:"@Ident"`
		Value integerTerm `parser:"('(' @@ ')')?"`
	}

	selectRule struct {
		Branches []selectBranchRule `parser:"'select' '{' @@* '}'"`
	}
	selectBranchRule struct {
		Tokens    []lexer.Token
		Default   bool          `parser:"( @'default'"`
		After     valueTerm     `parser:"| 'after' @@"`
		Operation operationTerm `parser:"| @@ )"`
		Body      blockTerm     `parser:"'=>' @@"`
	}

	capturesRule struct {
		Captures []captureRule `parser:"'capture' '(' @@* ')'"`
	}
	captureRule struct {
		Tokens  []lexer.Token
		Move    bool         `parser:"( @'<-'"`
		Arrow   lexer.Token  `parser:"| @'->'"`
		Borrows bool         `parser:"| @'ref'"`
		Mutable bool         `parser:"@'mut'? )?"`
		Name    itemNameTerm `parser:"@@"`
		Comma   commaTerm    `parser:"@@"`
	}
)

var (
	asmGrammar      = grammar[asmRule]()
	selectGrammar   = grammar[selectRule]()
	capturesGrammar = grammar[capturesRule]()
)

func (p *parser) asmStatement() ast.Stmt {
	start := p.here()
	rule := apply(p, asmGrammar, p.groupEnd(p.index+1))
	asm := &ast.Asm{Span: p.since(start)}
	for _, template := range []templateTerm{rule.Enclosed, rule.Braced, rule.Bare} {
		if template.String != nil {
			asm.Template = template.String
		}
	}
	for _, section := range rule.Sections {
		for _, input := range section.Inputs {
			asm.Inputs = append(asm.Inputs, ast.Item{Name: p.captured(input.Register), Value: input.Value.Expr})
		}
		for _, output := range section.Outputs {
			asm.Outputs = append(asm.Outputs, ast.AsmOutput{Register: p.captured(output.Register), Name: output.Name.Name, Type: output.Type.Expr})
		}
		for _, clobber := range section.Clobbers {
			asm.Clobbers = append(asm.Clobbers, p.captured(clobber.Word))
		}
		for _, option := range section.Options {
			asm.Options = append(asm.Options, ast.Item{Name: p.captured(option.Word), Value: option.Value.Expr})
		}
	}
	return asm
}

func (p *parser) selectStatement() ast.Stmt {
	start := p.here()
	statement := &ast.Select{}
	for _, from := range apply(p, selectGrammar, p.groupEnd(p.index+1)).Branches {
		branch := from.Operation.SelectBranch
		if from.Default || from.After.Expr != nil {
			branch.Keyword, branch.Operation = p.captured(from.Tokens[0]), from.After.Expr
		}
		branch.Span, branch.Body = p.covering(from.Tokens), from.Body.Block
		statement.Branches = append(statement.Branches, branch)
	}
	statement.Span = p.since(start)
	return statement
}

func (p *parser) captures() (captures []ast.Binder) {
	for _, from := range apply(p, capturesGrammar, p.groupEnd(p.index+1)).Captures {
		capture := ast.Binder{Span: p.covering(from.Tokens).To(from.Name.Span), Name: from.Name.Name}
		switch {
		case from.Arrow.Value != "":
			p.report(diag.SyntaxError, p.captured(from.Arrow).Span, "a capture moves with `<-`", "write `capture(<-"+capture.Name.Text+")`")
			capture.Mode = ast.BindMove
		case from.Move:
			capture.Mode = ast.BindMove
		case from.Mutable:
			capture.Mode = ast.BindRefMut
		case from.Borrows:
			capture.Mode = ast.BindRef
		}
		captures = append(captures, capture)
	}
	return captures
}

// The hand-written productions of these rules.
type (
	templateTerm  struct{ *ast.String }
	operationTerm struct{ ast.SelectBranch } // `join h`, `name := e` or `e`
)

func (t *templateTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		if p.word() == "volatile" {
			p.reject(diag.SyntaxError, "`asm` takes no `volatile`", "drop it: inline assembly is never removed or reordered")
		}
		if !p.at(scan.String) && !p.at(scan.RawString) {
			p.expected("the assembly text, as a plain or raw string")
		}
		t.String = p.anyString()
		return true
	})
}

func (t *operationTerm) Parse(tokens *lexer.PeekingLexer) error {
	return byHand(tokens, func(p *parser) bool {
		switch {
		case p.atListEnd():
			return false
		case p.atHandleStatement("join"):
			t.Keyword, t.Operation = p.takeWord(), p.postfix()
			return true
		case p.peek(1) == scan.Define:
			t.Binding = p.name()
			p.next()
		}
		t.Operation = p.value()
		return true
	})
}
