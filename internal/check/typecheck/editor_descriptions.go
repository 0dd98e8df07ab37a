package typecheck

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Analyses is what a description needs from beyond the type checker.
type Analyses interface {
	// Effects reports false for a function that has errors.
	Effects(*typed.Func) (typed.Effects, bool)
	Decided() []*hardware.Predicate
}

// longestDeclaration is how many lines of a type's declaration are shown.
const longestDeclaration = 24

// describe leaves out the facts that need analyses if those are nil.
func (c *Checker) describe(u *use, analyses Analyses) (d inspect.Description) {
	t := u.typ
	switch fn, v := u.function(), u.variable; {
	case fn != nil:
		return inspect.Description{Declaration: c.signatureLabel(fn).Label, Facts: c.effectFacts(fn, u.chosen, analyses)}
	case u.entity != nil:
		d, t = c.describeEntity(u.entity, t, analyses)
	case v != nil:
		d.Declaration, t = c.describeVariable(v)
	case u.param != nil:
		d.Declaration = "type parameter " + u.name.Text
		for i, constraint := range u.param.syntax {
			d.Declaration += [...]string{": ", " & "}[min(i, 1)] + c.sourceText(constraint.Extent())
		}
	case u.requirement != nil:
		d.Declaration = requirementLabel(u.requirement).Label
	case t != nil:
		d.Declaration = u.name.Text + ": " + t.String()
	default:
		d = inspect.Description{Declaration: u.name.Text, Facts: []string{"Built into the language."}}
	}
	if t != nil && !t.Is(types.Invalid) && !t.MentionsParameter() && t.Kind != types.Interface && t.Kind != types.Never && !t.IsIncomplete() {
		layout := t.Layout()
		d.Facts = append(d.Facts, fmt.Sprintf("Size: %s, alignment %d, on %s.", count(int(min(layout.Size, 1<<31-1)), "byte"), layout.Alignment, c.Plan.Name()))
	}
	return d
}

func letText(mutable bool, name string, t *types.Type, value *typed.Value) string {
	text := "let " + name + ": " + t.String()
	switch {
	case mutable:
		return "let mut" + text[len("let"):]
	case value == nil:
	case t.Is(types.Integer) && value.Integer != nil:
		text += " := " + value.Integer.String()
	case t.Is(types.Bool) && value.Integer != nil:
		text += " := " + strconv.FormatBool(value.Integer.Sign() != 0)
	case t.Is(types.Float):
		text += " := " + strconv.FormatFloat(value.Float, 'g', -1, t.Carrier().Bits)
	case t.Is(types.String):
		text += fmt.Sprintf(" := %.200q", value.Text)
	}
	return text
}

func (c *Checker) describeVariable(v *variable) (string, *types.Type) {
	switch {
	case v.static != nil:
		t := c.staticType(v.static)
		return "static " + letText(v.static.Mutable, v.name.Text, t, v.static.constant), t
	case v.local == nil:
		return v.name.Text, nil
	case v.isParameter:
		return v.name.Text + ": " + v.local.Type.String(), v.local.Type
	}
	return letText(v.local.Mutable, v.name.Text, v.local.Type, v.constant), v.local.Type
}

// describeEntity also returns the type whose size is of interest. The given one may be nil.
func (c *Checker) describeEntity(n *entity, t *types.Type, analyses Analyses) (d inspect.Description, _ *types.Type) {
	var arguments []*types.Type
	d.Declaration = n.name
	if n.owner != nil {
		arguments = n.owner.opaqueArguments()
	}
	switch n.kind {
	case moduleEntity:
		d.Declaration = fmt.Sprintf("import %q", n.module.path)
	case typeEntity:
		d.Declaration = "type " + n.name
		if n.typeDecl != nil {
			d.Declaration, t = c.typeText(n.typeDecl), c.typeInstance(n.typeDecl, n.typeDecl.opaqueArguments())
		}
	case staticEntity:
		s := c.staticOf(n.static, arguments)
		t = c.staticType(s)
		d.Declaration = letText(n.static.mutable, n.name, t, s.constant)
	case propertyEntity:
		d.Declaration = "property " + n.name + ": " + c.propertyType(n).String()
		d.Facts = c.effectFacts(n.accessor(), nil, analyses)
	case fieldEntity:
		return c.describeField(n, t)
	case variantEntity:
		return inspect.Description{Declaration: c.variantText(n)}, nil
	case bindingEntity:
		return describeBinding(n)
	case predicateEntity:
		return c.describePredicate(n.predicate, analyses), nil
	case hardwareEntity:
		d.Declaration = c.sourceText(n.description.syntax.Span)
	default:
		if t != nil {
			d.Declaration += ": " + t.String()
		}
	}
	return d, t
}

func (c *Checker) typeText(decl *typeDecl) string {
	lines := strings.Split(c.sourceText(decl.syntax.Span), "\n")
	if decl.file.module.library {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "_") })
	}
	if len(lines) > longestDeclaration {
		lines = append(lines[:longestDeclaration], "    ...", "}")
	}
	return strings.Join(lines, "\n")
}

func (c *Checker) propertyType(n *entity) *types.Type {
	if n.getter != nil {
		return c.signatureOf(n.getter).Result
	}
	return c.signatureOf(n.setter).Parameters[0].Type
}

func (c *Checker) describeField(n *entity, t *types.Type) (d inspect.Description, _ *types.Type) {
	whole := c.typeInstance(n.owner, n.owner.opaqueArguments())
	at := slices.IndexFunc(whole.Fields(), func(f types.Field) bool { return f.Name == n.name })
	d.Declaration = n.owner.origin.Name + "." + n.name
	if at < 0 {
		return d, nil
	}
	f := whole.Fields()[at]
	t = cmp.Or(t, f.Declared, f.Type)
	d.Declaration += ": " + t.String()
	switch {
	case f.BitWidth > 0:
		d.Facts, t = []string{fmt.Sprintf("%s, from bit %d.", count(f.BitWidth, "bit"), f.BitOffset)}, nil
	case !whole.MentionsParameter() && at < len(whole.Layout().Offsets):
		d.Facts = []string{fmt.Sprintf("Offset: %d.", whole.Layout().Offsets[at])}
	}
	return d, t
}

func (c *Checker) variantText(n *entity) string {
	prefix := n.owner.origin.Name + "."
	if union, ok := n.owner.syntax.Definition.(*ast.UnionDef); ok {
		return prefix + c.sourceText(union.Variants[n.index].Span)
	}
	if shape := c.typeInstance(n.owner, n.owner.opaqueArguments()).Shape(); n.index < len(shape.Members) && !shape.IsText {
		return fmt.Sprintf("%s%s = %s", prefix, n.name, shape.Members[n.index].Value)
	}
	return prefix + n.name
}

func describeBinding(n *entity) (d inspect.Description, _ *types.Type) {
	s := n.binding.resolve()
	d.Declaration = n.name
	if s == nil {
		return d, nil
	}
	t := s.Type
	if n.binding.env.isInstance(t) {
		t = t.Arguments[0]
	}
	d.Declaration = letText(n.binding.mutable, n.name, t, nil)
	if n.binding.endpoint != nil {
		d.Facts = []string{fmt.Sprintf("A register of %d bits at address `0x%08X`.", s.Port.Width, s.Port.Address)}
	}
	return d, nil
}

func (c *Checker) describePredicate(p *predicate, analyses Analyses) inspect.Description {
	d := inspect.Description{Declaration: "let " + p.Name + ": bool := " + c.sourceText(p.value.Extent())}
	if analyses == nil {
		return d
	}
	for _, decided := range analyses.Decided() {
		if decided.Span != p.Span {
			continue
		}
		state := fmt.Sprintf("The predicate `%s` is **%s**", p.name, decided.State)
		if decided.State == hardware.Pending {
			state += ", because " + decided.Reason
		}
		d.Facts = append(d.Facts, state+".")
		for _, name := range sortedNames(decided.Dependencies) {
			d.Facts = append(d.Facts, fmt.Sprintf("`%s` is %s.", name, decided.Dependencies[name]))
		}
	}
	if p.source != "" {
		d.Facts = append(d.Facts, "Source: "+p.source)
	}
	return d
}

// effectFacts says nothing of a generic function, unless a call has chosen an instance.
func (c *Checker) effectFacts(decl *funcDecl, chosen *plan, analyses Analyses) []string {
	arguments := decl.opaqueArguments()
	if chosen != nil {
		arguments = chosen.arguments
	}
	if analyses == nil || anyOpaque(arguments) || slices.Contains(arguments, c.Types.Invalid) {
		return nil
	}
	inst := c.instantiate(decl, arguments, nil, decl.name.Span)
	effects, isKnown := analyses.Effects(inst.Func)
	if !isKnown {
		return nil
	}
	var words []string
	for i, word := range [...]string{"panic", "allocate", "block", "suspend", "spawn"} {
		if effects&(typed.MayPanic<<i) != 0 {
			words = append(words, "may "+word)
		}
	}
	facts := []string{"Effects: " + cmp.Or(strings.Join(words, ", "), "none") + "."}
	if inst.Kind == typed.Method && c.isMutating(inst) {
		facts = append(facts, "It changes its receiver.")
	}
	return facts
}

// signatureLabel spells a function as it is declared.
func (c *Checker) signatureLabel(decl *funcDecl) inspect.Signature {
	signature := inspect.Signature{Label: decl.name.Text, At: decl.name.Span, Variadic: decl.syntax.CVariadic}
	if decl.owner != nil && decl.owner.origin != nil && !strings.HasPrefix(decl.owner.origin.Name, "_") {
		signature.Label = decl.owner.origin.Name + "." + signature.Label
	}
	var generics []string
	for _, param := range decl.ownParams() {
		generics = append(generics, param.name.Text)
		if param.pack {
			generics[len(generics)-1] = "..." + param.name.Text
		}
	}
	if len(generics) > 0 {
		signature.Label += "[" + strings.Join(generics, ", ") + "]"
	}
	for _, parameter := range decl.syntax.Parameters {
		signature.Parameters = append(signature.Parameters, c.sourceText(parameter.Span))
		signature.Variadic = signature.Variadic || parameter.Variadic
	}
	signature.Label = "fn " + signature.Label + "(" + strings.Join(signature.Parameters, ", ") + ")"
	if decl.syntax.Result != nil {
		signature.Label += " " + c.sourceText(decl.syntax.Result.Extent())
	}
	if decl.unsafe {
		signature.Label = "unsafe " + signature.Label
	}
	return signature
}

// typedLabel spells a signature whose parameters have no names.
func typedLabel(name ast.Name, of types.Signature) inspect.Signature {
	signature := inspect.Signature{At: name.Span}
	for _, param := range of.Parameters {
		signature.Parameters, signature.Variadic = append(signature.Parameters, param.Type.String()), param.Variadic
	}
	signature.Label = "fn " + name.Text + "(" + strings.Join(signature.Parameters, ", ") + ") " + of.Result.String()
	return signature
}

func requirementLabel(r *requirement) inspect.Signature {
	switch r.kind {
	case getterFunc:
		return inspect.Signature{Label: "property " + r.name.Text + ": " + r.signature.Result.String()}
	case setterFunc:
		return inspect.Signature{Label: "property " + r.name.Text + ": " + r.signature.Parameters[0].Type.String()}
	default:
		return typedLabel(r.name, r.signature)
	}
}

func (c *Checker) overloadsOf(u *use) (signatures []inspect.Signature) {
	var decls []*funcDecl
	t := u.typ
	switch fn := u.function(); {
	case fn != nil && fn.group != nil:
		decls = *fn.group
	case u.entity != nil && u.entity.typeDecl != nil:
		decls = u.entity.typeDecl.inits
	case u.requirement != nil:
		return []inspect.Signature{requirementLabel(u.requirement)}
	case u.variable != nil:
		_, t = c.describeVariable(u.variable)
	}
	for _, decl := range decls {
		signature := c.signatureLabel(decl)
		signature.Chosen = u.chosen != nil && u.chosen.decl == decl
		signatures = append(signatures, signature)
	}
	if t != nil && referentOrSelf(t).Carrier().Signature != nil {
		signatures = append(signatures, typedLabel(ast.Name{Text: u.name.Text}, *referentOrSelf(t).Carrier().Signature))
	}
	return signatures
}
