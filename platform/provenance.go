package platform

import "github.com/secc-lang/secc/internal/config"

// precedence is the level at which a value is set.
type precedence string

// The levels, from low to high.
const (
	familyLevel      precedence = "family"
	platformLevel    precedence = "platform"
	deviceLevel      precedence = "device"
	manifestLevel    precedence = "manifest"
	commandLineLevel precedence = "command-line"
)

// factFixity says whether a higher level may change a fact.
type factFixity string

// The fixities.
const (
	overridable   factFixity = "overridable"
	fixedByTarget factFixity = "fixed-by-target"
	fixedByDevice factFixity = "fixed-by-device"
	derivedFact   factFixity = "derived"
)

// describedFact is one resolved fact and its provenance.
type describedFact struct {
	Name   string     `json:"-"` // its key in a manifest, if it has one, such as "limits.heap"
	Value  string     `json:"value"`
	Level  precedence `json:"level"`
	Fixity factFixity `json:"fixity"`
	Source string     `json:"source"` // FILE:LINE, a flag, or a few words
	File   string     `json:"file,omitempty"`
	Line   int        `json:"line,omitempty"`
	Flag   string     `json:"flag,omitempty"`
}

// origin is where a value comes from.
type origin struct {
	level precedence
	at    config.Place
	why   string // for a value that nobody wrote
}

func (o origin) String() string {
	if o.why != "" {
		return o.why
	}
	return o.at.String()
}

// isUsers reports whether the manifest or the command line gave the value.
func (o origin) isUsers() bool { return o.level == manifestLevel || o.level == commandLineLevel }

// subject names the origin at the start of a clause.
func (o origin) subject() string {
	switch {
	case o.at.Flag != "":
		return o.at.Flag
	case o.level == manifestLevel:
		return "the manifest"
	case o.level == deviceLevel:
		return "the device"
	}
	return "the " + string(o.level)
}

// setting is a value that a level may or may not give.
type setting[T any] struct {
	value T
	origin
}

func (s setting[T]) isSet() bool { return s.level != "" }

// override takes a higher level's value, if it has one.
func (s *setting[T]) override(higher setting[T]) {
	if higher.isSet() {
		*s = higher
	}
}

type fact struct {
	name, value string
	origin
	fixity factFixity
}

// describeFacts returns the resolved facts in the order of resolution, each with where it came from.
func (p *Plan) describeFacts() []describedFact {
	facts := make([]describedFact, len(p.facts))
	for i, f := range p.facts {
		position := f.at.Position()
		facts[i] = describedFact{f.name, f.value, f.level, f.fixity, f.String(), position.File, position.Line, f.at.Flag}
	}
	return facts
}
