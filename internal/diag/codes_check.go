package diag

// The ids of the type checker.
const (
	UnusedResult          ID = "S1005"
	IncompleteSwitch      ID = "S1014"
	InvalidTextOperand    ID = "S1022"
	InfallibleAssignment  ID = "S1096"
	TextNeedsTry          ID = "S1097"
	ToStringSignature     ID = "S1100"
	UncheckedConversion   ID = "S1139"
	UnreachableStatement  ID = "S3001"
	UnreachableBranch     ID = "S3002"
	UnreachableArm        ID = "S3003"
	NotImplemented        ID = "S5000"
	UnknownName           ID = "S5001"
	DuplicateName         ID = "S5002"
	ShadowedName          ID = "S5003"
	InvalidName           ID = "S5004"
	HiddenName            ID = "S5005"
	UnknownMember         ID = "S5006"
	WrongKindOfName       ID = "S5007"
	InvalidAttribute      ID = "S5008"
	InvalidEntryPoint     ID = "S5009"
	InvalidType           ID = "S5010"
	RecursiveType         ID = "S5011"
	InvalidDeclaration    ID = "S5012"
	InvalidContract       ID = "S5013"
	BrokenContract        ID = "S5014"
	NoDefaultValue        ID = "S5015"
	InvalidLayout         ID = "S5016"
	DifferingAlternatives ID = "S5017"
	OldSpelling           ID = "S5018"
	TypeMismatch          ID = "S5020"
	LiteralDoesNotFit     ID = "S5021"
	UndefinedOperator     ID = "S5022"
	ConstantFailure       ID = "S5023"
	ConstantOverflow      ID = "S5024"
	UndefinedConversion   ID = "S5025"
	NotConstant           ID = "S5026"
	MissingContext        ID = "S5027"
	InvalidLiteral        ID = "S5028"
	MisplacedExpression   ID = "S5029"
	WrongArguments        ID = "S5030"
	AmbiguousCall         ID = "S5031"
	WrongTypeArguments    ID = "S5032"
	UnsatisfiedConstraint ID = "S5033"
	BrokenConformance     ID = "S5034"
	EndlessInstantiation  ID = "S5035"
	InvalidCapture        ID = "S5036"
	NotMutable            ID = "S5040"
	NotCopyable           ID = "S5041"
	NotMovable            ID = "S5042"
	NotAPlace             ID = "S5043"
	NeedsUnsafe           ID = "S5044"
	InvalidAssembly       ID = "S5045"
	InvalidForeign        ID = "S5046"
	MisplacedStatement    ID = "S5050"
	MissingReturn         ID = "S5051"
	InvalidLoop           ID = "S5052"
	OverlappingCase       ID = "S5053"
	InvalidPattern        ID = "S5054"
	IncompleteMatch       ID = "S5055"
	NothingToTry          ID = "S5060"
	CannotPropagate       ID = "S5061"
	InvalidHandler        ID = "S5062"
	NeedsTry              ID = "S5063"
	UnprotectedCheck      ID = "S5064"
)

func checkDefinitions() []Definition {
	return []Definition{
		{UnusedResult, "ownership.unhandled-must-use-result", Error, "A Result must be handled, bound or discarded."},
		{IncompleteSwitch, "switch.incomplete-enum-coverage", Warning, "A switch on an enum has no default and leaves out members."},
		{InvalidTextOperand, "operators.invalid-concat-operand", Error, "Only strings, chars and runes can be joined with +."},
		{InfallibleAssignment, "errors.try-on-infallible-assignment", Error, "An assignment under try has nothing that can fail."},
		{TextNeedsTry, "operators.string-materialization-requires-try", Error, "An interpolation with a run-time hole must be under try."},
		{ToStringSignature, "members.tostring-signature", Error, "Every ToString returns Result[string, StringError]."},
		{UncheckedConversion, "conversions.checked-without-try", Warning, "A conversion can fail and is not under try; for an enum this is an error."},
		{UnreachableStatement, "control-flow.unreachable-statement", Error, "A statement follows one that always leaves."},
		{UnreachableBranch, "control-flow.unreachable-branch", Error, "A literal condition rules out a branch."},
		{UnreachableArm, "control-flow.unreachable-arm", Error, "Earlier arms cover everything that this one matches."},
		{NotImplemented, "compiler.not-implemented", Error, "This part of Sec is not implemented yet."},
		{UnknownName, "names.unknown", Error, "No declaration of this name is in scope."},
		{DuplicateName, "names.duplicate", Error, "One scope declares a name twice."},
		{ShadowedName, "names.shadowed", Error, "A declaration hides another that is visible."},
		{InvalidName, "names.invalid", Error, "The name is reserved, or a type's name does not start with a capital."},
		{HiddenName, "names.not-visible", Error, "Leading underscores keep this name from the code that uses it."},
		{UnknownMember, "names.unknown-member", Error, "The type or module has no member of this name."},
		{WrongKindOfName, "names.wrong-kind", Error, "A name stands for something other than its place needs, such as a type for a value."},
		{InvalidAttribute, "attributes.invalid", Error, "An attribute is unknown, repeated, misplaced or has wrong arguments."},
		{InvalidEntryPoint, "modules.invalid-entry-point", Error, "A program has exactly one `fn main() int` or `fn main() void`."},
		{InvalidType, "types.invalid", Error, "The type cannot be formed, or cannot stand here."},
		{RecursiveType, "types.recursive", Error, "A type contains itself by value, or an interface inherits itself."},
		{InvalidDeclaration, "declarations.invalid", Error, "A declaration breaks a rule of its form."},
		{InvalidContract, "contracts.invalid", Error, "A contract does not suit its type, or no value satisfies it."},
		{BrokenContract, "contracts.broken", Error, "A constant breaks a contract of its type."},
		{NoDefaultValue, "types.no-default", Error, "A value is left out, and its type has no default."},
		{InvalidLayout, "types.invalid-layout", Error, "A layout modifier cannot be met, or a type is too large for the target."},
		{DifferingAlternatives, "modules.differing-alternatives", Warning, "The alternatives of a public declaration have different signatures."},
		{OldSpelling, "members.old-spelling", Information, "The member has a newer spelling."},
		{TypeMismatch, "types.mismatch", Error, "A value does not have the type that its place needs."},
		{LiteralDoesNotFit, "literals.does-not-fit", Error, "A literal lies outside the type that it is shaped to."},
		{UndefinedOperator, "operators.undefined", Error, "The operator does not exist for these types."},
		{ConstantFailure, "constants.known-failure", Error, "Constants show that an operation always fails."},
		{ConstantOverflow, "constants.overflow", Warning, "Arithmetic on constants overflows, and will fail at run time."},
		{UndefinedConversion, "conversions.undefined", Error, "There is no conversion between these types."},
		{NotConstant, "constants.cannot-evaluate", Error, "An expression that must be a constant cannot be evaluated at compile time."},
		{MissingContext, "types.missing-context", Error, "The expression takes its type from its context, and has none."},
		{InvalidLiteral, "literals.invalid-composite", Error, "A struct, variant or array literal has wrong entries."},
		{MisplacedExpression, "expressions.misplaced", Error, "This form of expression cannot stand here."},
		{WrongArguments, "calls.wrong-arguments", Error, "The function, or each of its overloads, does not take these arguments."},
		{AmbiguousCall, "calls.ambiguous", Error, "No overload fits the arguments better than all the others."},
		{WrongTypeArguments, "generics.wrong-type-arguments", Error, "Type arguments are missing, too many, or cannot be inferred."},
		{UnsatisfiedConstraint, "generics.unsatisfied-constraint", Error, "A type argument lacks what its parameter demands."},
		{BrokenConformance, "interfaces.broken-conformance", Error, "A type lacks a member of an interface that it lists."},
		{EndlessInstantiation, "generics.endless-instantiation", Error, "Generic instances nest more than 64 deep."},
		{InvalidCapture, "lambdas.invalid-capture", Error, "A lambda uses a local that it does not capture, or captures what it cannot."},
		{NotMutable, "ownership.not-mutable", Error, "The place cannot be changed."},
		{NotCopyable, "ownership.not-copyable", Error, "A move-only value would be copied."},
		{NotMovable, "ownership.not-movable", Error, "A value cannot be moved out of this place."},
		{NotAPlace, "ownership.not-a-place", Error, "The operation needs a variable, a field or an element."},
		{NeedsUnsafe, "unsafe.required", Error, "The operation is allowed only under unsafe."},
		{InvalidAssembly, "unsafe.invalid-assembly", Error, "An asm statement has a wrong template, operand or option."},
		{InvalidForeign, "foreign.invalid", Error, "A declaration or a call breaks a rule of the C interface."},
		{MisplacedStatement, "control-flow.misplaced-statement", Error, "The statement cannot stand here."},
		{MissingReturn, "control-flow.missing-return", Error, "The end of a function with a result can be reached."},
		{InvalidLoop, "control-flow.invalid-loop", Error, "The header of a for loop does not suit its source."},
		{OverlappingCase, "switch.overlapping-items", Error, "Earlier items of the switch already cover this one."},
		{InvalidPattern, "match.invalid-pattern", Error, "A pattern does not suit its subject."},
		{IncompleteMatch, "match.incomplete", Error, "A match does not cover every state of its subject."},
		{NothingToTry, "errors.nothing-to-try", Error, "Nothing under this try can fail."},
		{CannotPropagate, "errors.cannot-propagate", Error, "A failure is not handled, and the function cannot return it."},
		{InvalidHandler, "errors.invalid-handler", Error, "A handler does not suit the failures of its try."},
		{NeedsTry, "errors.needs-try", Error, "A fallible operation is not under try."},
		{UnprotectedCheck, "errors.unprotected-check", Warning, "A check under try cannot be handled or propagated, so it panics on failure."},
	}
}
