package parse

import "github.com/secc-lang/secc/internal/parse/scan"

// The functions here settle the grammar's ambiguities by looking at tokens, without parsing or
// reporting. Each takes the index of the token to start from.

// groupEnd returns the index after the bracket that matches the one at index, or that of EOF.
func (p *parser) groupEnd(index int) int {
	for depth := 0; ; index++ {
		kind := p.kindAt(index)
		if kind == scan.EOF {
			return index
		}
		depth += kind.Nesting()
		if depth <= 0 {
			return index + 1
		}
	}
}

func (p *parser) onLineAt(index int, kind scan.Kind) bool {
	token := p.tokenAt(index)
	return token.Kind == kind && !token.StartsLine
}

// labelAt reports whether `Ident :` stands at index.
func (p *parser) labelAt(index int) bool {
	return p.kindAt(index) == scan.Ident && p.kindAt(index+1) == scan.Colon
}

// expressionAt reports whether an expression can start at index.
func (p *parser) expressionAt(index int) bool {
	switch kind := p.kindAt(index); kind {
	case scan.Ident, scan.True, scan.False, scan.Null, scan.Self, scan.OpenParen, scan.OpenBracket,
		scan.Plus, scan.Minus, scan.Bang, scan.Tilde, scan.Star, scan.Move, scan.Ref, scan.Await,
		scan.Spawn, scan.Try, scan.New, scan.Capture, scan.Match, scan.Invalid:
		return true
	case scan.Fn:
		return p.kindAt(index+1) == scan.OpenParen
	case scan.Unsafe:
		next := p.kindAt(index + 1)
		return next != scan.OpenBrace && next != scan.Fn && next != scan.Extern
	case scan.At:
		return p.kindAt(index+2) == scan.Dot
	case scan.Less:
		return p.unitEnd(index) >= 0
	default:
		return kind.IsLiteral()
	}
}

// unitEnd returns the index after the unit that the `<` at index opens, or -1 if it is less-than.
func (p *parser) unitEnd(index int) int {
	on := p.onLineAt
	for depth := 0; ; {
		for index++; on(index, scan.OpenParen); index++ {
			depth++
		}
		switch {
		case on(index, scan.Ident):
			for index++; on(index, scan.Dot) && on(index+1, scan.Ident); index += 2 {
			}
		case on(index, scan.Number) && p.spelling(p.tokens[index]) == "1":
			index++
		default:
			return -1
		}
		for index = p.exponentEnd(index); depth > 0 && on(index, scan.CloseParen); depth-- {
			index = p.exponentEnd(index + 1)
		}
		if depth == 0 && on(index, scan.Greater) {
			return index + 1
		}
		if !on(index, scan.Star) && !on(index, scan.Slash) {
			return -1
		}
	}
}

// exponentEnd steps over `^ n`, if it stands at index.
func (p *parser) exponentEnd(index int) int {
	if !p.onLineAt(index, scan.Caret) {
		return index
	}
	number := index + 1
	if p.onLineAt(number, scan.Minus) || p.onLineAt(number, scan.Plus) {
		number++
	}
	if !p.onLineAt(number, scan.Number) {
		return index
	}
	return number + 1
}

// typeEnd returns the index after the type at index, or -1 if none can start there.
func (p *parser) typeEnd(index int) int {
	for {
		switch kind := p.kindAt(index); {
		case kind == scan.Ref || kind == scan.Mut || kind == scan.Arrow:
			index++
		case kind == scan.Fn && p.kindAt(index+1) == scan.OpenParen:
			index = p.groupEnd(index + 1)
		case kind == scan.Ident && p.kindAt(index+1) == scan.ColonColon:
			index += 2
		default:
			index = p.typeHeadEnd(index)
			if index < 0 {
				return -1
			}
			for p.onLineAt(index, scan.OpenBracket) {
				index = p.groupEnd(index)
			}
			for p.kindAt(index) == scan.Require {
				index = p.groupEnd(index + 1)
			}
			return index
		}
	}
}

func (p *parser) typeHeadEnd(index int) int {
	switch p.kindAt(index) {
	case scan.OpenParen:
		return p.groupEnd(index)
	case scan.Less:
		return p.unitEnd(index)
	case scan.Ident:
		for index++; p.kindAt(index) == scan.Dot && p.kindAt(index+1) == scan.Ident; index += 2 {
		}
		if p.onLineAt(index, scan.Less) {
			return max(index, p.unitEnd(index))
		}
		return index
	}
	return -1
}

// typedDeclarationAt reports whether `Type :`, `Type mut :` or `Type ( name :=` stands at index.
func (p *parser) typedDeclarationAt(index int) bool {
	end := p.typeEnd(index)
	if end < 0 {
		return false
	}
	switch p.kindAt(end) {
	case scan.Colon:
		return true
	case scan.Mut:
		return p.kindAt(end+1) == scan.Colon
	}
	return p.onLineAt(end, scan.OpenParen) && p.kindAt(end+1) == scan.Ident && p.kindAt(end+2) == scan.Define
}

// assignmentOperatorAt leaves out a `<-` that starts its line, which is the prefix operator.
func (p *parser) assignmentOperatorAt(index int) bool {
	token := p.tokenAt(index)
	return token.Kind.IsAssignment() && (token.Kind != scan.Move || !token.StartsLine)
}

// assignmentAt reports whether a place and an assignment operator stand at index.
func (p *parser) assignmentAt(index int) bool {
	for p.kindAt(index) == scan.Star {
		index++
	}
	switch p.kindAt(index) {
	case scan.Ident, scan.Self:
		index++
	case scan.OpenParen:
		index = p.groupEnd(index)
	default:
		return false
	}
	for {
		switch {
		case p.kindAt(index) == scan.Dot && p.kindAt(index+1) == scan.Ident:
			index += 2
		case p.onLineAt(index, scan.OpenBracket) || p.onLineAt(index, scan.OpenParen):
			index = p.groupEnd(index)
		default:
			return p.assignmentOperatorAt(index)
		}
	}
}

// atHandlers reports whether the current token is a `{` that opens the handlers of a `try`.
func (p *parser) atHandlers() bool {
	if !p.at(scan.OpenBrace) || !p.tryOpen || p.header == matchHeader {
		return false
	}
	end := p.index + 2
	switch word := p.wordAt(p.index + 1); {
	case word == "Err" && p.kindAt(end) == scan.OpenParen:
		end = p.groupEnd(end)
	case word != "None":
		return false
	}
	return p.kindAt(end) == scan.FatArrow || p.kindAt(end) == scan.Where
}

// atHandleStatement reports whether the current token is `word` as the start of `detach` or `join`.
func (p *parser) atHandleStatement(word string) bool {
	return p.word() == word && (p.onLineAt(p.index+1, scan.Ident) || p.onLineAt(p.index+1, scan.Self))
}

func (p *parser) atUnreachable() bool {
	return p.word() == "unreachable" &&
		(p.peek(1) == scan.CloseBrace || p.peek(1) == scan.Semicolon || p.tokenAt(p.index+1).StartsLine)
}

// declarationAt reports whether the tokens at index start a declaration or member, and could not
// go on with another. Type-first declarations and metadata have no such mark.
func (p *parser) declarationAt(index int) bool {
	next := p.kindAt(index + 1)
	switch p.kindAt(index) {
	case scan.Type, scan.Impl, scan.Interface, scan.Import, scan.Extern, scan.Static, scan.Let, scan.Property, scan.Unit:
		return next != scan.Colon && next != scan.Dot
	case scan.Fn, scan.Enum:
		return next == scan.Ident
	case scan.Mut, scan.Unsafe:
		return next == scan.Extern || next == scan.Fn && p.kindAt(index+2) == scan.Ident
	case scan.Free:
		return next == scan.OpenBrace
	case scan.At:
		return p.kindAt(index+2) != scan.Dot
	case scan.Ident:
		return p.wordDeclarationAt(index)
	}
	return false
}

// wordDeclarationAt reports whether a contextual word at index starts a declaration or member.
func (p *parser) wordDeclarationAt(index int) bool {
	switch p.wordAt(index) {
	case "test":
		return p.kindAt(index+1) == scan.String
	case "hardware":
		kind := p.wordAt(index + 1)
		return kind == "region" || kind == "resource" || kind == "endpoint"
	case "init":
		return p.kindAt(index+1) == scan.OpenParen && p.tokens[index].StartsLine
	case "event":
		return p.onLineAt(index+1, scan.Ident)
	}
	return false
}
