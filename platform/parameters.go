package platform

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// ParameterKind is the type of a parameter.
type ParameterKind string

// The kinds of parameters.
const (
	BoolParameter    ParameterKind = "bool"
	IntegerParameter ParameterKind = "integer"
	FloatParameter   ParameterKind = "float"
	StringParameter  ParameterKind = "string"
)

// Parameter is a constant that source reads as `config.NAME`.
type Parameter struct {
	Name string
	Kind ParameterKind
	Text string // a string itself; any other value in its one decimal form
}

func (p Parameter) String() string {
	if p.Kind == StringParameter {
		return strconv.Quote(p.Text)
	}
	return p.Text
}

// Parameters returns the parameters, sorted by name.
func (p *Plan) Parameters() []Parameter { return slices.Clone(p.parameters) }

// Parameter returns the parameter of a name.
func (p *Plan) Parameter(name string) (Parameter, bool) {
	at, found := slices.BinarySearchFunc(p.parameters, name, func(p Parameter, name string) int { return cmp.Compare(p.Name, name) })
	if !found {
		return Parameter{}, false
	}
	return p.parameters[at], true
}

// WithParameters returns the plan with other parameters, for a module that was configured elsewhere.
func (p *Plan) WithParameters(parameters []Parameter) *Plan {
	other := *p
	other.parameters = slices.SortedFunc(slices.Values(parameters), func(a, b Parameter) int { return cmp.Compare(a.Name, b.Name) })
	return &other
}

// readParameter returns a parameter's value, if it is of a kind that one can have.
func readParameter(v *config.Value) (Parameter, bool) {
	switch v.Kind() {
	case config.Bool:
		return Parameter{v.Key, BoolParameter, v.Shown()}, true
	case config.Integer:
		value, _ := v.Int(math.MinInt64, math.MaxInt64)
		return Parameter{v.Key, IntegerParameter, strconv.FormatInt(value, 10)}, true
	case config.Float:
		value, _ := v.Float()
		return Parameter{v.Key, FloatParameter, formatFloat(value)}, !math.IsInf(value, 0) && !math.IsNaN(value)
	case config.String:
		return Parameter{v.Key, StringParameter, text(v)}, true
	default:
		return Parameter{}, false
	}
}

func formatFloat(value float64) string {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func (s *scope) readParameters(table *config.Value) {
	for _, v := range table.Entries() {
		parameter, ok := readParameter(v)
		switch {
		case !config.IsIdentifier(v.Key):
			v.KeyErrorf("the parameter `%s` is not an identifier, so no source could read it", v.Key)
		case !ok:
			v.Expected("true, false, an integer, a finite float or a string")
		default:
			s.parameters = append(s.parameters, setting[Parameter]{parameter, s.origin(v)})
		}
	}
}

// parameterTable holds the declared parameters by name.
type parameterTable map[string]setting[Parameter]

// override changes a declared parameter, and reports a value that is new or of another type.
func (t parameterTable) override(change setting[Parameter], problems *config.Problems) {
	name := change.value.Name
	declared, known := t[name]
	switch {
	case !known:
		problems.Errorf(diag.InvalidConfiguration, change.at, "`[parameters]` does not declare `%s`, so %s cannot override it", name, change.subject()).
			Suggest(name, sortedKeys(t))
	case declared.value.Kind != change.value.Kind:
		problems.Errorf(diag.InvalidConfiguration, change.at, "the parameter `%s` has the type %s, but %s gives it the %s %s",
			name, declared.value.Kind, change.subject(), change.value.Kind, change.value).
			NoteAt(declared.at, "it has its type from the value set %s", here(declared.at))
	default:
		t[name] = change
	}
}

func (r *resolver) resolveParameters() {
	table := r.project.declaredParameters()
	apply := func(change setting[Parameter]) {
		if r.request.Project == nil {
			table[change.value.Name] = change
		} else {
			table.override(change, &r.problems)
		}
	}
	for _, s := range r.scopes {
		for _, change := range s.parameters {
			apply(change)
		}
	}
	from := origin{level: commandLineLevel, at: config.Place{Flag: "--param"}}
	for _, written := range r.request.Parameters {
		name, value, found := strings.Cut(written, "=")
		if !found || !config.IsIdentifier(name) || !utf8.ValidString(value) {
			r.problems.Errorf(diag.InvalidConfiguration, from.at, "--param takes NAME=VALUE, an identifier and UTF-8 text, but got %q", written)
			continue
		}
		var declared ParameterKind
		if r.request.Project != nil {
			declared = table[name].value.Kind
		}
		apply(setting[Parameter]{parseParameter(name, value, declared), from})
	}
	for _, name := range sortedKeys(table) {
		r.plan.parameters = append(r.plan.parameters, table[name].value)
		r.recordAs("parameters."+name, table[name].value.String(), table[name].origin, overridable)
	}
}

// parseParameter reads the value of `--param`, as the declared kind if it can be one.
func parseParameter(name, value string, declared ParameterKind) Parameter {
	var ignored config.Problems
	parameter, ok := readParameter(config.ParseSetting("--param", "value="+value, &ignored).Get("value"))
	switch {
	case !ok || declared == StringParameter || parameter.Kind == StringParameter:
		return Parameter{name, StringParameter, value}
	case declared == FloatParameter && parameter.Kind == IntegerParameter:
		return Parameter{name, FloatParameter, parameter.Text + ".0"}
	}
	parameter.Name = name
	return parameter
}
