// Package scan cuts Sec source into tokens and reads the values of literals. It expects valid
// UTF-8, and works in byte offsets.
package scan

// Kind is the class of a token. Contextual words are identifiers.
type Kind uint8

// The kinds of token.
const (
	EOF Kind = iota
	Invalid
	Ident
	Underscore
	Number
	Character
	String
	RawString
	Interpolated

	Plus
	Minus
	Star
	Slash
	Percent
	Ampersand
	Pipe
	Caret
	Tilde
	ShiftLeft
	ShiftRight
	Bang
	AndAnd
	OrOr
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	Assign
	PlusAssign
	MinusAssign
	StarAssign
	SlashAssign
	PercentAssign
	AmpersandAssign
	PipeAssign
	CaretAssign
	ShiftLeftAssign
	ShiftRightAssign
	Increment
	Decrement
	Move
	Define
	DefineMove
	Dot
	DotDot
	DotDotLess
	Ellipsis
	Comma
	Colon
	ColonColon
	FatArrow
	Arrow
	At
	Hash
	OpenParen
	CloseParen
	OpenBracket
	CloseBracket
	OpenBrace
	CloseBrace
	Semicolon
	Question

	After
	Asm
	Assert
	Await
	Break
	Cancel
	Capture
	Case
	Continue
	Default
	Defer
	Discard
	Else
	Enum
	Extern
	Fallthrough
	False
	Fn
	For
	Free
	Get
	If
	Impl
	Implements
	Import
	In
	Interface
	Let
	Match
	Module
	Mut
	New
	Null
	Panic
	Property
	Range
	Ref
	Require
	Return
	Select
	Self
	Spawn
	Static
	Struct
	Switch
	True
	Try
	Type
	Union
	Unit
	Unsafe
	Where
	While

	// KindCount is the length of a table indexed by Kind.
	KindCount
)

var spellings = [KindCount]string{
	Underscore: "_",

	Plus: "+", Minus: "-", Star: "*", Slash: "/", Percent: "%", Ampersand: "&", Pipe: "|", Caret: "^",
	Tilde: "~", ShiftLeft: "<<", ShiftRight: ">>", Bang: "!", AndAnd: "&&", OrOr: "||", Equal: "==",
	NotEqual: "!=", Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">=", Assign: "=",
	PlusAssign: "+=", MinusAssign: "-=", StarAssign: "*=", SlashAssign: "/=", PercentAssign: "%=",
	AmpersandAssign: "&=", PipeAssign: "|=", CaretAssign: "^=", ShiftLeftAssign: "<<=",
	ShiftRightAssign: ">>=", Increment: "++", Decrement: "--", Move: "<-", Define: ":=", DefineMove: ":<-",
	Dot: ".", DotDot: "..", DotDotLess: "..<", Ellipsis: "...", Comma: ",", Colon: ":", ColonColon: "::",
	FatArrow: "=>", Arrow: "->", At: "@", Hash: "#", OpenParen: "(", CloseParen: ")", OpenBracket: "[",
	CloseBracket: "]", OpenBrace: "{", CloseBrace: "}", Semicolon: ";", Question: "?",

	After: "after", Asm: "asm", Assert: "assert", Await: "await", Break: "break", Cancel: "cancel",
	Capture: "capture", Case: "case", Continue: "continue", Default: "default", Defer: "defer",
	Discard: "discard", Else: "else", Enum: "enum", Extern: "extern", Fallthrough: "fallthrough",
	False: "false", Fn: "fn", For: "for", Free: "free", Get: "get", If: "if", Impl: "impl",
	Implements: "implements", Import: "import", In: "in", Interface: "interface", Let: "let", Match: "match",
	Module: "module", Mut: "mut", New: "new", Null: "null", Panic: "panic", Property: "property",
	Range: "range", Ref: "ref", Require: "require", Return: "return", Select: "select", Self: "self",
	Spawn: "spawn", Static: "static", Struct: "struct", Switch: "switch", True: "true", Try: "try",
	Type: "type", Union: "union", Unit: "unit", Unsafe: "unsafe", Where: "where", While: "while",
}

// Spelling returns the text of a keyword or of punctuation, and "" for any other kind.
func (k Kind) Spelling() string { return spellings[k] }

// IsKeyword reports whether the kind is a reserved word.
func (k Kind) IsKeyword() bool { return k >= After }

// IsLiteral reports whether the kind is a number, a character or some form of string.
func (k Kind) IsLiteral() bool { return Number <= k && k <= Interpolated }

// IsAssignment reports whether the kind is an assignment operator, `++` or `--`.
func (k Kind) IsAssignment() bool { return Assign <= k && k <= Move }

// Nesting returns 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0.
func (k Kind) Nesting() int {
	switch k {
	case OpenParen, OpenBracket, OpenBrace:
		return 1
	case CloseParen, CloseBracket, CloseBrace:
		return -1
	}
	return 0
}

// Token is a kind with its bytes. It holds no pointer, so the collector skips lists of them.
type Token struct {
	Kind       Kind
	StartsLine bool // a line break lies between it and the token before
	Start, End int32
}

// keywords is an open-addressed hash table, several times as fast as a map.
var keywords = func() (table [256]Kind) {
	for kind := After; kind < KindCount; kind++ {
		slot := hash(spellings[kind])
		for table[slot] != EOF {
			slot++
		}
		table[slot] = kind
	}
	return table
}()

func hash(word string) uint8 { return word[0]*31 + word[len(word)-1]*7 + uint8(len(word))*13 }

func wordKind(word string) Kind {
	for slot := hash(word); keywords[slot] != EOF; slot++ {
		if spellings[keywords[slot]] == word {
			return keywords[slot]
		}
	}
	if word == "_" {
		return Underscore
	}
	return Ident
}

// punctuation lists the kinds that start with each byte, longest first.
var punctuation = func() (table [128][6]Kind) {
	var count [128]int
	for length := 3; length > 0; length-- {
		for kind := Plus; kind <= Question; kind++ {
			if text := spellings[kind]; len(text) == length {
				table[text[0]][count[text[0]]] = kind
				count[text[0]]++
			}
		}
	}
	return table
}()
