package typecheck

import (
	"slices"
	"strings"
	"unicode"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// attributePlace is a set of the kinds of declaration that an attribute can go on.
type attributePlace uint8

const (
	onTopLevel attributePlace = 1 << iota
	onFunction
	onSpecialMember // `init`, `free` or an accessor
	onProperty
	onType
	onLet
	onLambdaLet
	onExtern
)

type attributeRule struct {
	places       attributePlace
	hasArguments bool
	library      bool // only the embedded library may use it
}

var attributeRules = map[string]attributeRule{
	"target":        {places: onTopLevel, hasArguments: true},
	"when":          {places: onTopLevel, hasArguments: true},
	"noCopy":        {places: onType},
	"noPanic":       {places: onFunction | onExtern | onSpecialMember | onLambdaLet},
	"noAlloc":       {places: onFunction | onExtern},
	"noBlock":       {places: onFunction | onExtern},
	"interruptSafe": {places: onFunction | onExtern},
	"isr":           {places: onFunction},
	"interrupt":     {places: onFunction, hasArguments: true},
	"address":       {places: onLet, hasArguments: true},
	"bind":          {places: onLet, hasArguments: true},
	"predicate":     {places: onLet, hasArguments: true},
	"stack":         {places: onExtern, hasArguments: true},
	"link_name":     {places: onExtern, hasArguments: true},
	"export":        {places: onFunction, hasArguments: true},
	"transparent":   {places: onFunction | onSpecialMember | onProperty, library: true},
	"noInline":      {places: onFunction | onSpecialMember, library: true},
	"helper":        {places: onFunction, hasArguments: true, library: true},
	"needs":         {places: onFunction | onSpecialMember, hasArguments: true, library: true},
	"discardable":   {places: onFunction, library: true},
	"allocates":     {places: onFunction, library: true},
	"synchronizes":  {places: onFunction, library: true},
	"consuming":     {places: onFunction, library: true},
	"parentheses":   {places: onProperty, library: true},

	"waits":            {places: onFunction | onSpecialMember, hasArguments: true, library: true},
	"interiorMutable":  {places: onType, library: true},
	"catchesUnwinding": {places: onFunction, library: true},
}

// attributes is the meaning of a declaration's set of attributes.
type attributes struct {
	forbidden                                       typed.Effects
	interruptSafe, noCopy                           bool
	transparent, noInline, discardable, parentheses bool
	synchronizes                                    bool
	allocates, consuming                            bool
	exported                                        bool
	symbol, helper                                  string
	needs                                           platform.Capability
	waits                                           typed.Waits
	catchesUnwinding, interior                      bool
	stack                                           ast.Expr
	isHandler                                       bool
	binding                                         *ast.Attribute // `@interrupt`
}

// breaksSymbol reports whether a character would end a symbol's name in the assembly that a C compiler makes.
func breaksSymbol(character rune) bool {
	return !unicode.IsPrint(character) || strings.ContainsRune(` "\;#/`, character)
}

// checkForm reports whether an attribute of a set is well-formed, wherever the set stands.
func checkForm(list []ast.Attribute, index int, inLibrary bool, report *diag.List) bool {
	attribute := list[index]
	name := attribute.Name.Text
	switch rule, known := attributeRules[name]; {
	case !known || rule.library && !inLibrary:
		suggest(report.Errorf(diag.InvalidAttribute, attribute.Span, "there is no attribute `@%s`", name), name, userAttributes())
	case hasAttribute(list[:index], name):
		report.Errorf(diag.InvalidAttribute, attribute.Span, "`@%s` is written twice", name)
	case attribute.HasArguments && !rule.hasArguments:
		report.Errorf(diag.InvalidAttribute, attribute.Span, "`@%s` takes no arguments, and no parentheses", name)
	case name == "link_name" && stringArgument(attribute) == "" || name == "export" && attribute.HasArguments && stringArgument(attribute) == "":
		report.Errorf(diag.InvalidAttribute, attribute.Span, "`@%s` takes one string, which is not empty", name)
	case (name == "link_name" || name == "export") && strings.ContainsFunc(stringArgument(attribute), breaksSymbol):
		report.Errorf(diag.InvalidAttribute, attribute.Span, "the name of a symbol cannot hold spaces, control characters or any of `\" \\ ; # /`")
	case name == "stack" && (len(attribute.Arguments) != 1 || attribute.Arguments[0].Name.Text != ""):
		report.Errorf(diag.InvalidAttribute, attribute.Span, "`@stack` takes one number")
	default:
		return true
	}
	return false
}

func (e *env) checkAttributes(list []ast.Attribute, place attributePlace) attributes {
	var result attributes
	for i, attribute := range list {
		switch rule := attributeRules[attribute.Name.Text]; {
		case !checkForm(list, i, e.inLibrary(), e.report):
		case rule.places&place == 0:
			e.errorf(diag.InvalidAttribute, attribute.Span, "`@%s` cannot go on this declaration", attribute.Name.Text)
		default:
			result.apply(attribute)
		}
	}
	return result
}

func (a *attributes) apply(attribute ast.Attribute) {
	switch attribute.Name.Text {
	case "noCopy":
		a.noCopy = true
	case "noPanic":
		a.forbidden |= typed.MayPanic
	case "noAlloc":
		a.forbidden |= typed.MayAllocate
	case "noBlock":
		a.forbidden |= typed.MayBlock
	case "interruptSafe":
		a.forbidden, a.interruptSafe = typed.AllEffects, true
	case "isr", "interrupt":
		a.forbidden, a.interruptSafe, a.isHandler = typed.AllEffects, true, true
		if attribute.Name.Text == "interrupt" {
			a.binding = &attribute
		}
	case "transparent":
		a.transparent = true
	case "noInline":
		a.noInline = true
	case "discardable":
		a.discardable = true
	case "allocates":
		a.allocates = true
	case "synchronizes":
		a.synchronizes, a.needs = true, platform.Atomics
	case "consuming":
		a.consuming = true
	case "parentheses":
		a.parentheses = true
	case "export":
		a.exported, a.symbol = true, stringArgument(attribute)
	case "link_name":
		a.symbol = stringArgument(attribute)
	case "stack":
		a.stack = attribute.Arguments[0].Value
	case "needs":
		a.needs = platform.Capability(stringArgument(attribute))
	case "interiorMutable":
		a.interior = true
	case "waits":
		a.waits = waitKinds[stringArgument(attribute)]
	case "catchesUnwinding":
		a.catchesUnwinding = true
	case "helper":
		a.helper = stringArgument(attribute)
	}
}

func stringArgument(attribute ast.Attribute) string {
	if len(attribute.Arguments) == 1 && attribute.Arguments[0].Name.Text == "" {
		if text, ok := attribute.Arguments[0].Value.(*ast.String); ok {
			return text.Value
		}
	}
	return ""
}

// namedArguments returns the values of an attribute's arguments in the order of names. One that is
// left out is nil, and ok is false if there are others.
func namedArguments(attribute ast.Attribute, names ...string) (values []ast.Expr, ok bool) {
	given := 0
	for _, name := range names {
		var value ast.Expr
		for _, argument := range attribute.Arguments {
			if argument.Name.Text == name && value == nil {
				value, given = argument.Value, given+1
			}
		}
		values = append(values, value)
	}
	return values, given == len(attribute.Arguments)
}

func userAttributes() []string {
	return slices.DeleteFunc(sortedNames(attributeRules), func(name string) bool { return attributeRules[name].library })
}

func hasAttribute(list []ast.Attribute, name string) bool {
	return slices.ContainsFunc(list, func(attribute ast.Attribute) bool { return attribute.Name.Text == name })
}

func letPlacement(let *ast.Let) attributePlace {
	for _, binding := range let.Bindings {
		if _, isLambda := binding.Value.(*ast.Lambda); !isLambda {
			return onLet
		}
	}
	return onLet | onLambdaLet
}

func typePlacement(decl *ast.TypeDecl) attributePlace {
	if _, isInterface := decl.Definition.(*ast.InterfaceDef); isInterface {
		return 0
	}
	return onType
}
