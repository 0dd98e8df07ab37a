package lsp

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
)

// tokenType is an index into the legend.
type tokenType uint32

const (
	namespaceToken tokenType = iota
	typeToken
	structToken
	enumToken
	interfaceToken
	typeParameterToken
	functionToken
	methodToken
	propertyToken
	enumMemberToken
	variableToken
	parameterToken
	keywordToken
	numberToken
	stringToken
	commentToken
)

const (
	declarationModifier uint32 = 1 << iota
	readOnlyModifier
	staticModifier
	libraryModifier
	inactiveModifier
)

func legend() object {
	return object{
		"tokenTypes": strings.Fields("namespace type struct enum interface typeParameter function method property enumMember " +
			"variable parameter keyword number string comment"),
		"tokenModifiers": strings.Fields("declaration readonly static defaultLibrary inactive"),
	}
}

// painter encodes tokens, which must come in order.
type painter struct {
	*document
	data    []uint32
	painted int      // the end of the last token
	start   int      // its start,
	last    position // and the position of that
}

// paint leaves out what has been painted. It splits a token at line breaks.
func (p *painter) paint(start, end int, kind tokenType, modifiers uint32) {
	for start = max(start, p.painted); start < end; start = p.painted + 1 {
		p.painted = lineEnd(p.text[:end], start)
		if p.painted == start {
			continue
		}
		var lines, columns uint32
		if between := p.text[p.start:start]; len(p.data) > 0 && !strings.ContainsAny(between, "\r\n") {
			columns = uint32(p.width(between))
		} else {
			at := p.positionOf(start)
			lines, columns, p.last = at.Line-p.last.Line, at.Character, at
		}
		p.data, p.start = append(p.data, lines, columns, uint32(p.width(p.text[start:p.painted])), uint32(kind), modifiers), start
	}
}

func (p *painter) paintName(file *source.File, r inspect.Reference) {
	var modifiers uint32
	add := func(modifier uint32, holds bool) {
		if holds {
			modifiers |= modifier
		}
	}
	add(declarationModifier, r.Span == r.Symbol.At)
	add(readOnlyModifier, r.Symbol.ReadOnly)
	add(staticModifier, r.Symbol.Kind == inspect.Static)
	add(libraryModifier, r.Symbol.Library)
	p.paint(file.Offset(r.Start), file.Offset(r.End), presentation[r.Symbol.Kind].token, modifiers)
}

// tokens also gives keywords, literals and comments, so that an editor needs no grammar. Inactive code is a comment.
func (s *server) tokens(params rangeParams) (semanticTokens, error) {
	path, err := s.pathOf(params.documentParams)
	if err != nil || !isSource(path) {
		return semanticTokens{[]uint32{}}, err
	}
	p := painter{document: s.documentAt(path), data: []uint32{}}
	start, end := 0, len(p.text)
	if params.Range != nil {
		start, end = p.offsetOf(params.Range.Start), p.offsetOf(params.Range.End)
	}
	var file *source.File
	var names []inspect.Reference
	var inactive []source.Span
	if program := s.program(path); program != nil && program.File(path).Text == p.text {
		file = program.File(path)
		names = slices.DeleteFunc(program.Within(source.Span{Start: file.Pos(start), End: file.Pos(end)}), func(r inspect.Reference) bool { return file.Slice(r.Span) != r.Symbol.Name })
		inactive = slices.DeleteFunc(slices.Clone(program.Inactive), func(span source.Span) bool { return !span.Touches(file.Extent()) })
	}
	lexical := map[parse.Class]tokenType{parse.Keyword: keywordToken, parse.Number: numberToken, parse.Text: stringToken, parse.Comment: commentToken}
	for token := range parse.Tokens(p.text) {
		if token.End <= start || token.Start >= end {
			continue
		}
		for ; len(inactive) > 0 && file.Offset(inactive[0].Start) <= token.Start; inactive = inactive[1:] {
			p.paint(max(start, file.Offset(inactive[0].Start)), min(end, file.Offset(inactive[0].End)), commentToken, inactiveModifier)
		}
		kind, isLexical := lexical[token.Class]
		for ; len(names) > 0 && file.Offset(names[0].Start) < token.End; names = names[1:] {
			if isLexical { // it stands in a hole of a string
				p.paint(token.Start, file.Offset(names[0].Start), kind, 0)
			}
			p.paintName(file, names[0])
		}
		if isLexical {
			p.paint(token.Start, token.End, kind, 0)
		}
	}
	return semanticTokens{p.data}, nil
}
