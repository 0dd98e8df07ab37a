package diag

// The rules of source text and tokens.
const (
	UnescapedClosingBrace ID = "L1021"
	NotText               ID = "L5001"
	MalformedUTF8         ID = "L5002"
	MisplacedBOM          ID = "L5003"
	InvalidCharacter      ID = "L5004"
	UnterminatedComment   ID = "L5005"
	UnterminatedLiteral   ID = "L5006"
	NotNormalized         ID = "L5007"
	MalformedNumber       ID = "L5008"
	InvalidEscape         ID = "L5009"
	MalformedCharacter    ID = "L5010"
	EmptyHole             ID = "L5011"
)

// The rules of the grammar.
const (
	SyntaxError           ID = "P2001"
	ModuleClause          ID = "P5001"
	NestedTooDeeply       ID = "P5002"
	KeywordAsName         ID = "P5003"
	UnclosedBracket       ID = "P5004"
	Semicolon             ID = "P5005"
	QuestionMark          ID = "P5006"
	DeclarationOperator   ID = "P5007"
	AssignmentAsValue     ID = "P5008"
	ChainedComparison     ID = "P5009"
	ForeignLoop           ID = "P5010"
	SeveralResults        ID = "P5011"
	MissingResultType     ID = "P5012"
	ForeignTypeSyntax     ID = "P5013"
	ImplementsSyntax      ID = "P5014"
	ReceiverSyntax        ID = "P5015"
	MisplacedSyntax       ID = "P5016"
	BracesInHeader        ID = "P5017"
	TooManySyntaxErrors   ID = "P5018"
	AssignmentInCondition ID = "S3201"
)

func parseDefinitions() []Definition {
	return []Definition{
		{UnescapedClosingBrace, "lexer.unescaped-interpolation-closing-brace", Error, "In an interpolated string a literal `}` is written `}}`."},
		{NotText, "lexer.not-text", Error, "A source file is UTF-8 text, not UTF-16 or binary data."},
		{MalformedUTF8, "lexer.malformed-utf8", Error, "A source file is well-formed UTF-8, in comments and literals too."},
		{MisplacedBOM, "lexer.misplaced-byte-order-mark", Error, "U+FEFF may stand only at the very start of a file."},
		{InvalidCharacter, "lexer.invalid-character", Error, "Outside comments and literals, every character belongs to a token or is a space, a tab or a line break."},
		{UnterminatedComment, "lexer.unterminated-comment", Error, "Block comments nest, and every `/*` needs its own `*/`."},
		{UnterminatedLiteral, "lexer.unterminated-literal", Error, "A literal needs its closing quote. Only a raw string may span lines."},
		{NotNormalized, "lexer.identifier-not-nfc", Error, "An identifier is spelt in Unicode normal form C, without combining marks."},
		{MalformedNumber, "lexer.malformed-number", Error, "A number is digits of its base, with `_` only between two of them, and at most one suffix that suits its value."},
		{InvalidEscape, "lexer.invalid-escape", Error, "The escapes are \\\\, \\\", \\', \\n, \\r, \\t, \\0, \\xHH and \\u{H}."},
		{MalformedCharacter, "lexer.malformed-character-literal", Error, "A character literal holds exactly one Unicode scalar."},
		{EmptyHole, "lexer.empty-interpolation-hole", Error, "A hole in an interpolated string holds one expression."},

		{SyntaxError, "parser.syntax-error", Error, "The text does not follow the grammar of Sec."},
		{ModuleClause, "parser.module-clause", Error, "Every file starts with `module` and one identifier. Only one `@target` may come before it."},
		{NestedTooDeeply, "parser.nested-too-deeply", Error, "Source nests at most 1,000 levels deep, and a chain of operators or `else if` has at most 100,000 links."},
		{KeywordAsName, "parser.keyword-as-name", Error, "A keyword is never a name, not even after `.`."},
		{UnclosedBracket, "parser.unclosed-bracket", Error, "The file ends inside a pair of brackets."},
		{Semicolon, "parser.semicolon", Error, "Statements have no terminator."},
		{QuestionMark, "parser.question-mark", Error, "Sec has no `?`: use `if`, `match`, `try` or `Option`."},
		{DeclarationOperator, "parser.declaration-operator", Error, "A variable is declared as `let a := v`, `let a :<- v`, `let a: T := v` or `let a: T <- v`."},
		{AssignmentAsValue, "parser.assignment-as-value", Error, "Assignment, `++` and `--` are statements and have no value."},
		{ChainedComparison, "parser.chained-comparison", Error, "Comparisons do not chain; join them with `&&`."},
		{ForeignLoop, "parser.loop-form", Error, "`for` runs for ever or over a source. A loop on a condition is `while`."},
		{SeveralResults, "parser.several-results", Error, "A function returns one value."},
		{MissingResultType, "parser.missing-result-type", Error, "The result type is always written, as `void` if there is none."},
		{ForeignTypeSyntax, "parser.type-form", Error, "A type or its declaration is written as in another language."},
		{ImplementsSyntax, "parser.implements-form", Error, "A type implements an interface with `impl Type implements Interface`."},
		{ReceiverSyntax, "parser.receiver-form", Error, "`self` is never a parameter, and only an interface marks a method `mut`."},
		{MisplacedSyntax, "parser.misplaced-form", Error, "The form is valid Sec, but not in this place."},
		{BracesInHeader, "parser.braces-in-header", Error, "In the header of `if`, `while`, `for`, `switch` or `match`, a struct literal, lambda or `spawn` block needs brackets around it."},
		{TooManySyntaxErrors, "parser.too-many-errors", Error, "After many syntax errors, the rest of a file is not read."},
		{AssignmentInCondition, "control-flow.assignment-in-condition", Error, "A condition cannot assign; `==` compares."},
	}
}
