package typecheck

import (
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

// CheckExcluded reports the malformed attributes in the parts of a user's file that the plan
// excludes, and that the checker therefore never sees.
func CheckExcluded(file *ast.File, plan *platform.Plan, report *diag.List) {
	checkForms := func(list []ast.Attribute) {
		for index := range list {
			checkForm(list, index, false, report)
		}
	}
	isExcluded := file.Target != nil && !Selected([]ast.Attribute{*file.Target}, plan, report)
	for _, spec := range file.Imports {
		if !Selected(spec.Attributes, plan, report) || isExcluded {
			checkForms(spec.Attributes)
		}
	}
	for _, decl := range file.Declarations {
		if Selected(attributesOf(decl), plan, report) && !isExcluded {
			continue
		}
		checkForms(attributesOf(decl))
		if impl, isImpl := decl.(*ast.Impl); isImpl {
			for _, member := range impl.Members {
				checkForms(attributesOf(member))
			}
		}
	}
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

func userAttributes() []string {
	var names []string
	for _, name := range sortedNames(attributeRules) {
		if !attributeRules[name].library {
			names = append(names, name)
		}
	}
	return names
}

func hasAttribute(list []ast.Attribute, name string) bool {
	for _, attribute := range list {
		if attribute.Name.Text == name {
			return true
		}
	}
	return false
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

func attributesOf(decl ast.Decl) []ast.Attribute {
	switch decl := decl.(type) {
	case *ast.Func:
		return decl.Attributes
	case *ast.Let:
		return decl.Attributes
	case *ast.TypeDecl:
		return decl.Attributes
	case *ast.Impl:
		return decl.Attributes
	case *ast.UnitDecl:
		return decl.Attributes
	case *ast.Hardware:
		return decl.Attributes
	case *ast.Test:
		return decl.Attributes
	}
	return nil
}

func declaredNames(decl ast.Decl) []string {
	var names []string
	switch decl := decl.(type) {
	case *ast.Func:
		names = append(names, decl.Name.Text)
	case *ast.TypeDecl:
		names = append(names, decl.Name.Text)
	case *ast.Let:
		for _, binding := range decl.Bindings {
			names = append(names, binding.Name.Text)
		}
	}
	return names
}

// compareAlternatives warns where an excluded public function or variable is written differently from the active one.
func (c *Checker) compareAlternatives(m *module) {
	for _, name := range sortedNames(m.excluded) {
		active := m.scope[name]
		if active == nil || name[0] == '_' {
			continue
		}
		for _, decl := range m.excluded[name] {
			if !c.hasTwin(active, decl) {
				c.Diagnostics.Warningf(diag.DifferingAlternatives, decl.Extent(),
					"this alternative of `%s` is declared differently from the active one", name).
					NoteAt(active.span, "the active one is here")
			}
		}
	}
}

func (c *Checker) hasTwin(active *entity, alternative ast.Decl) bool {
	switch alternative := alternative.(type) {
	case *ast.Func:
		for _, decl := range active.funcs {
			if len(decl.params) == len(alternative.Generics) && c.spellSignature(decl.syntax) == c.spellSignature(alternative.Signature) {
				return true
			}
		}
		return active.kind == brokenEntity
	case *ast.Let:
		for _, binding := range alternative.Bindings {
			if binding.Name.Text == active.name && active.kind == staticEntity {
				return active.static.mutable == alternative.Mutable && c.spell(active.static.binding.Type) == c.spell(binding.Type)
			}
		}
	}
	return true
}

func (c *Checker) spellSignature(signature ast.Signature) string {
	text := c.spell(signature.Result)
	for _, parameter := range signature.Parameters {
		text += "," + c.spell(parameter.Type)
	}
	return text
}

// spell returns the source text of an expression, with its white space folded.
func (c *Checker) spell(expr ast.Expr) string {
	if expr == nil {
		return ""
	}
	span := expr.Extent()
	file := c.Files.File(span.Start)
	return strings.Join(strings.Fields(file.Text[file.Offset(span.Start):file.Offset(span.End)]), " ")
}
