package parse

import (
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse/scan"
	"github.com/secc-lang/secc/internal/source"
)

// abort is the panic that unwinds to the unit of recovery, with the error that ends it.
type abort struct{ *diag.Diagnostic }

func newError(id diag.ID, span source.Span, message, help string) *diag.Diagnostic {
	problem := &diag.Diagnostic{ID: id, Severity: diag.Error, Span: span, Message: message}
	if help != "" {
		problem.Help = []string{help}
	}
	return problem
}

// attempt runs parse, and returns the error that ended it, if one did. Nothing has reported it.
func (p *parser) attempt(parse func()) (problem *diag.Diagnostic) {
	context, open, nesting := p.context, len(p.open), p.nesting
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			problem = cause.Diagnostic
			p.context, p.open, p.nesting, p.height = context, p.open[:open], nesting, 0
		default:
			panic(cause)
		}
	}()
	parse()
	return nil
}

// fail gives up the current declaration or body. It does not return.
func (p *parser) fail(id diag.ID, span source.Span, message, help string) {
	panic(abort{newError(id, span, message, help)})
}

// report records an error after which the tree is still what its author meant.
func (p *parser) report(id diag.ID, span source.Span, message, help string) {
	p.diagnostics.Add(newError(id, span, message, help))
}

// reportOperator is report for the current token, which stands in place of another.
func (p *parser) reportOperator(meant, message, help string) {
	p.diagnostics.Add(newError(diag.DeclarationOperator, p.here(), message, help).Replace(diag.Automatic, meant))
}

func (p *parser) failOn(fault *scan.Fault) {
	if fault != nil {
		p.fail(fault.ID, p.offsets(fault.Start, fault.End), fault.Message, fault.Help)
	}
}

// reject fails at the current token, unless that has a lexical error or ends the file, which
// would be the better explanation.
func (p *parser) reject(id diag.ID, message, help string) {
	p.failIfUnreadable()
	p.fail(id, p.here(), message, help)
}

func (p *parser) failIfUnreadable() {
	if p.at(scan.Invalid) {
		p.failOn(scan.Explain(p.text, p.token))
	}
	if p.at(scan.EOF) && len(p.open) > 0 {
		bracket := p.open[len(p.open)-1]
		problem := newError(diag.UnclosedBracket, p.endOfText(), "the file ends before the closing `"+p.closer().Spelling()+"`", "")
		panic(abort{problem.NoteAt(p.span(bracket), "this `%s` is still open", bracket.Kind.Spelling())})
	}
}

// endOfText is the place after the last token, which unlike the end of the file has a line to show.
func (p *parser) endOfText() source.Span {
	end := int(p.token.Start)
	for index := p.index; index >= 0; index-- {
		if token := p.tokens[index]; token.Kind != scan.EOF {
			end = int(token.End)
			break
		}
	}
	return p.offsets(end, end)
}

// expected fails at a token that the grammar has no use for. Those that other languages would
// have here get messages of their own.
func (p *parser) expected(what string) {
	p.failIfUnreadable()
	span, help := p.here(), ""
	switch p.token.Kind {
	case scan.EOF:
		span = p.endOfText()
	case scan.Semicolon:
		panic(abort{p.semicolon()})
	case scan.Question:
		p.fail(diag.QuestionMark, span, "Sec has no `?`",
			"choose with `if` or `match`, pass an error on with `try f()`, and write an optional type as `Option[T]`")
	case scan.Hash:
		help = "`#` is valid only in `#target` before `module`; a comment starts with `//`"
	case scan.DotDot, scan.DotDotLess:
		help = "a range is not a value: it stands after `in` or `case`, or in brackets"
	case scan.ColonColon:
		help = "members are reached with `.`; `::` is only for C names, such as `c::int`"
	}
	p.fail(diag.SyntaxError, span, "expected "+what+", found "+p.describe(p.token), help)
}

func (p *parser) semicolon() *diag.Diagnostic {
	return newError(diag.Semicolon, p.here(), "Sec has no semicolons", "remove the `;`").Replace(diag.ExplicitSafe, "")
}

// skipSemicolons reports the terminators after a statement or declaration, and reads on.
func (p *parser) skipSemicolons() {
	if p.at(scan.Semicolon) {
		p.diagnostics.Add(p.semicolon())
		for p.accept(scan.Semicolon) {
		}
	}
}

func (p *parser) describe(token scan.Token) string {
	switch {
	case token.Kind == scan.EOF:
		return "the end of the file"
	case token.Kind == scan.String || token.Kind == scan.RawString:
		return "a string"
	case token.Kind == scan.Interpolated:
		return "an interpolated string"
	case token.Kind.IsKeyword():
		return "the keyword `" + p.spelling(token) + "`"
	}
	return "`" + scan.Abbreviate(p.spelling(token)) + "`"
}

// quote returns the source of a span for a message, or fallback if it is long or spans lines.
func (p *parser) quote(span source.Span, fallback string) string {
	text := p.text[p.file.Offset(span.Start):p.file.Offset(span.End)]
	if scan.Abbreviate(text) != text || strings.ContainsAny(text, "\n\r") {
		return fallback
	}
	return text
}

// foreignWords maps words that start declarations and statements elsewhere to advice.
var foreignWords = map[string]string{
	"func": "a function is declared with `fn`", "function": "a function is declared with `fn`",
	"def": "a function is declared with `fn`", "var": "a variable is declared with `let mut`",
	"const": "a constant is declared with `let`", "class": "write `type Name struct { }`",
	"pub": "every name is public unless it starts with `_`", "public": "every name is public unless it starts with `_`",
	"private": "a name that starts with `_` is private to its module", "use": "write `import \"path\"`",
	"package": "a file starts with `module name`", "trait": "write `interface Name { }`",
}
