package descriptor

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Input is a program that has no errors.
type Input struct {
	Platform  string
	WordBytes int
	Modules   []Module
	Files     *source.FileSet
	Program   *mir.Program
	IsUsers   func(file string) bool
}

type describer struct {
	Input
	out *Program
}

// Describe builds the model.
func Describe(input Input) *Program {
	d := describer{input, &Program{
		Version: Version, Platform: input.Platform, Modules: input.Modules,
		Types: []Type{}, Statics: []Variable{}, Callables: []Callable{}, Closures: []Closure{}, Debug: []Debug{}, Sites: []Site{},
	}}
	functions := slices.DeleteFunc(slices.Clone(d.Program.Functions), func(fn *typed.Func) bool {
		return fn.Kind == typed.Initializer || !d.isUsers(fn.Span)
	})
	slices.SortStableFunc(functions, func(a, b *typed.Func) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Symbol, b.Symbol))
	})
	for i, behaviour := range d.Program.Behaviours(functions) {
		d.addCallable(functions[i], behaviour)
	}
	for _, static := range d.Program.Statics() {
		d.out.Statics = append(d.out.Statics, Variable{static.Symbol, static.Type.String(), static.Mutable, d.place(static.Span)})
	}
	d.addTypes()
	return d.out
}

func (d *describer) place(span source.Span) Place {
	if !span.IsValid() {
		return Place{}
	}
	position := d.Files.Position(span.Start)
	return Place{position.File, position.Line, position.Column}
}

func (d *describer) isUsers(span source.Span) bool {
	return span.IsValid() && d.IsUsers(d.place(span).File)
}

var callableKinds = [...]string{
	typed.Function: "function", typed.Method: "method", typed.Constructor: "init", typed.Destructor: "free", typed.Lambda: "lambda",
}

var effectNames = [...]struct {
	effect typed.Effects
	name   string
}{
	{typed.MayPanic, "panic"}, {typed.MayAllocate, "alloc"}, {typed.MayBlock, "block"}, {typed.MaySuspend, "suspend"}, {typed.MaySpawn, "spawn"},
}

func (d *describer) addCallable(fn *typed.Func, behaviour mir.Behaviour) {
	callable := Callable{
		Name: fn.Name, Symbol: fn.Symbol, Kind: callableKinds[fn.Kind], Place: d.place(fn.Span),
		Parameters: []Variable{}, Result: fn.Result.String(), Effects: []string{},
	}
	params := fn.Params
	if closure := fn.Closure(); closure != nil {
		params = params[1:]
		d.out.Closures = append(d.out.Closures, Closure{fn.Symbol, closure.Layout().Size, mir.FitsInline(closure, d.WordBytes), fieldsOf(closure)})
	}
	for _, param := range params {
		callable.Parameters = append(callable.Parameters, d.variable(param))
	}
	for _, named := range effectNames {
		if behaviour.Effects&named.effect != 0 {
			callable.Effects = append(callable.Effects, named.name)
		}
	}
	d.out.Callables = append(d.out.Callables, callable)
	if body := d.Program.Body(fn); body != nil {
		d.addDebug(body)
		d.addSites(body, behaviour.Allocations)
	}
}

func (d *describer) variable(local *typed.Local) Variable {
	return Variable{local.Name, local.Type.String(), local.Mutable, d.place(local.Span)}
}

func (d *describer) addDebug(body *mir.Body) {
	start := d.place(body.Func.Span)
	record := Debug{body.Func.Symbol, start.File, start.Line, max(d.Files.Position(body.Func.Body.Span.End).Line, start.Line), []Variable{}}
	for _, local := range body.Locals {
		if local.IsNamed() {
			record.Variables = append(record.Variables, d.variable(local.Source))
		}
	}
	d.out.Debug = append(d.out.Debug, record)
}

func (d *describer) addSites(body *mir.Body, allocations []source.Span) {
	var sites []Site
	add := func(kind SiteKind, span source.Span) {
		sites = append(sites, Site{kind, body.Func.Symbol, d.place(span)})
	}
	add(CallSite, body.Func.Span)
	for statement := range mir.Reachable(body.Blocks) {
		if iterate, ok := statement.(*mir.Iterate); ok {
			add(LoopSite, iterate.Span)
		}
	}
	for _, span := range allocations {
		add(HeapSite, span)
	}
	slices.SortFunc(sites, Site.Compare)
	d.out.Sites = append(d.out.Sites, slices.Compact(sites)...)
}

// Compare orders sites by their place.
func (s Site) Compare(other Site) int {
	return cmp.Or(cmp.Compare(s.File, other.File), cmp.Compare(s.Line, other.Line), cmp.Compare(s.Column, other.Column),
		cmp.Compare(s.Function, other.Function), cmp.Compare(s.Kind, other.Kind))
}

var typeKinds = map[types.Kind]string{
	types.Struct: "struct", types.Union: "union", types.Enum: "enum", types.Named: "named", types.Interface: "interface", types.Register: "register",
}

func (d *describer) addTypes() {
	for _, t := range slices.Clone(d.Program.Types.All()) {
		kind, isDeclared := typeKinds[t.Kind]
		if !isDeclared || t.Origin == nil || t.MentionsParameter() || !d.isUsers(t.Origin.Span) {
			continue
		}
		described := Type{Name: t.Symbol(), Kind: kind, Place: d.place(t.Origin.Span)}
		if t.Kind != types.Interface && !t.IsIncomplete() {
			describeLayout(&described, t)
		}
		d.out.Types = append(d.out.Types, described)
	}
	slices.SortStableFunc(d.out.Types, func(a, b Type) int { return cmp.Compare(a.Name, b.Name) })
}

func describeLayout(described *Type, t *types.Type) {
	layout, shape := t.Layout(), t.Shape()
	described.Size, described.Alignment, described.Copyable, described.Fields = layout.Size, layout.Alignment, t.IsCopyable(), fieldsOf(t)
	if shape.Base != nil {
		described.Base = shape.Base.String()
	}
	for _, variant := range shape.Variants {
		payload := "void"
		if variant.Payload != nil {
			payload = variant.Payload.String()
		}
		described.Variants = append(described.Variants, Field{Name: variant.Name, Type: payload, Offset: layout.PayloadOffset})
	}
	for _, member := range shape.Members {
		value := member.Value.String()
		if shape.IsText {
			value = strconv.Quote(member.Text)
		}
		described.Members = append(described.Members, Member{member.Name, value})
	}
}

func fieldsOf(t *types.Type) []Field {
	fields, offsets := []Field{}, t.Layout().Offsets
	for i, field := range t.Shape().Fields {
		described := Field{Name: field.Name, Type: cmp.Or(field.Declared, field.Type).String(), BitOffset: field.BitOffset, BitWidth: field.BitWidth}
		if i < len(offsets) {
			described.Offset = offsets[i]
		}
		fields = append(fields, described)
	}
	return fields
}
