package lsp

import (
	"slices"

	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// enclosingCall finds the name before the innermost open `(` that has one, and counts the arguments since.
func (d *document) enclosingCall(tokens []parse.Token) (callee parse.Token, argument int, found bool) {
	depth := 0
	for i, token := range slices.Backward(tokens) {
		switch text := d.spelling(token); {
		case text == ")" || text == "]" || text == "}":
			depth++
		case text == "," && depth == 0:
			argument++
		case text == "fn" && depth == 0:
			return callee, 0, false
		case text != "(" && text != "[" && text != "{":
		case depth > 0:
			depth--
		case text == "(":
			if callee, found = d.nameEnding(tokens[:i]); found {
				return callee, argument, true
			}
			fallthrough
		default:
			argument = 0
		}
	}
	return callee, 0, false
}

// nameEnding returns the name with which tokens end, before any type arguments, unless they declare it.
func (d *document) nameEnding(tokens []parse.Token) (parse.Token, bool) {
	depth := 0
	for i, token := range slices.Backward(tokens) {
		switch text := d.spelling(token); {
		case text == "]":
			depth++
		case text == "[":
			depth--
		case depth <= 0:
			return token, token.Class == parse.Identifier && (i == 0 || d.spelling(tokens[i-1]) != "fn")
		}
	}
	return parse.Token{}, false
}

func (s *server) signatureHelp(params positionParams) (*signatureHelp, error) {
	at, err := s.cursorAt(params)
	if err != nil || !isSource(at.path) || inspect.InLibrary(at.path) {
		return nil, err
	}
	tokens := at.tokensBefore()
	callee, argument, found := at.enclosingCall(tokens)
	if !found {
		return nil, nil
	}
	// If all else fails, the argument that is being typed is left out.
	start := at.offset
	for _, token := range slices.Backward(tokens) {
		if text := at.spelling(token); text == "(" || text == "," {
			start = token.End
			break
		}
	}
	texts := func(yield func(string) bool) {
		if yield(at.text) {
			repairs(at.text, start, at.offset, placeholder)(yield)
		}
	}
	for program, file := range s.repaired(at.document, texts) {
		if references := program.Within(source.Span{Start: file.Pos(callee.Start), End: file.Pos(callee.Start)}); len(references) > 0 {
			return helpFor(program, references[len(references)-1].Overloads(), argument), nil
		}
	}
	return nil, nil
}

func helpFor(program *inspect.Program, overloads []inspect.Signature, argument int) *signatureHelp {
	if len(overloads) == 0 {
		return nil
	}
	fits := func(each inspect.Signature) bool { return each.Variadic || argument < len(each.Parameters) }
	active := slices.IndexFunc(overloads, func(each inspect.Signature) bool { return each.Chosen && fits(each) })
	if active < 0 {
		active = max(0, slices.IndexFunc(overloads, fits))
	}
	help := &signatureHelp{ActiveSignature: active, ActiveParameter: argument}
	if overloads[active].Variadic {
		help.ActiveParameter = max(0, min(argument, len(overloads[active].Parameters)-1))
	}
	for _, each := range overloads {
		information := signatureInformation{each.Label, documentation(program, inspect.Symbol{Kind: inspect.Function, At: each.At}), []parameterInformation{}}
		for _, parameter := range each.Parameters {
			information.Parameters = append(information.Parameters, parameterInformation{parameter})
		}
		help.Signatures = append(help.Signatures, information)
	}
	return help
}
