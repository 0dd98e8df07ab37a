package platform

import "github.com/secc-lang/secc/internal/config"

// Level is a step of precedence.
type Level string

// The levels, from low to high.
const (
	FamilyLevel      Level = "family"
	PlatformLevel    Level = "platform"
	DeviceLevel      Level = "device"
	ManifestLevel    Level = "manifest"
	CommandLineLevel Level = "command-line"
)

// Fixity says whether a higher level may change a fact.
type Fixity string

// The fixities.
const (
	Overridable   Fixity = "overridable"
	FixedByTarget Fixity = "fixed-by-target"
	FixedByDevice Fixity = "fixed-by-device"
	Derived       Fixity = "derived"
)

// Fact is one resolved fact and its provenance.
type Fact struct {
	Name   string `json:"-"` // its key in a manifest, if it has one, such as "limits.heap"
	Value  string `json:"value"`
	Level  Level  `json:"level"`
	Fixity Fixity `json:"fixity"`
	Source string `json:"source"` // FILE:LINE, a flag, or a few words
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Flag   string `json:"flag,omitempty"`
}

// origin is where a value comes from.
type origin struct {
	level Level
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
func (o origin) isUsers() bool { return o.level == ManifestLevel || o.level == CommandLineLevel }

// subject names the origin at the start of a clause.
func (o origin) subject() string {
	switch {
	case o.at.Flag != "":
		return o.at.Flag
	case o.level == ManifestLevel:
		return "the manifest"
	case o.level == DeviceLevel:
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
	fixity Fixity
}

// Facts returns the resolved facts in the order of resolution, each with where it came from.
func (p *Plan) Facts() []Fact {
	facts := make([]Fact, len(p.facts))
	for i, f := range p.facts {
		position := f.at.Position()
		facts[i] = Fact{f.name, f.value, f.level, f.fixity, f.String(), position.File, position.Line, f.at.Flag}
	}
	return facts
}
