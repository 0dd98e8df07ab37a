package manifest

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/config"
)

// Version is the version of a project or of a target.
type Version struct {
	Major, Minor, Revision, Build int64
	UserDefined                   string // empty if there is none
	Format                        string

	build, format *config.Value // where they are written
}

// String renders the version by its format.
func (v Version) String() string {
	text, _ := v.render()
	return text
}

// render also returns the first name in brackets that has no value.
func (v Version) render() (text, unknown string) {
	values := map[string]string{}
	for name, number := range map[string]int64{"major": v.Major, "minor": v.Minor, "revision": v.Revision, "build": v.Build} {
		values[name] = strconv.FormatInt(number, 10)
	}
	if v.UserDefined != "" {
		values["userdefined"] = v.UserDefined
	}
	var out strings.Builder
	for i, piece := range strings.Split(v.Format, "[") {
		switch name, rest, closed := strings.Cut(piece, "]"); {
		case i == 0:
			out.WriteString(piece)
		case !closed || !config.IsIdentifier(name):
			out.WriteString("[" + piece)
		case values[name] == "":
			return "", name
		default:
			out.WriteString(values[name] + rest)
		}
	}
	return out.String(), ""
}

// readVersion reads `[version]`, or with an inherited version a target's table, whose keys are optional.
func readVersion(table *config.Value, inherited *Version) (v Version) {
	names := []string{"major", "minor", "revision", "build", "userdefined"}
	table = table.Only(append(slices.Clone(names), "format")...)
	get := table.Require
	if inherited != nil {
		v, get = *inherited, table.Get
	}
	for i, field := range []*int64{&v.Major, &v.Minor, &v.Revision, &v.Build} {
		if number, ok := get(names[i]).Int(0, math.MaxInt64); ok {
			*field = number
		}
	}
	if build := table.Get("build"); build != nil {
		v.build = build
	}
	label := table.Get("userdefined")
	if text, ok := label.Text(); ok {
		if v.UserDefined = text; !isLabel(text) && (text != "" || inherited == nil) {
			label.Expected("letters, digits, `.`, `_` and `-`, starting with a letter or digit")
		}
	}
	if format, ok := get("format").Text(); ok {
		v.Format, v.format = format, table.Get("format")
	}
	if v.format == nil {
		return v
	}
	switch text, unknown := v.render(); {
	case unknown == "userdefined" && table.Get("format") == nil && label != nil:
		label.Errorf("`%s` removes the value that the version's format needs", label.Path()).NoteAt(v.format.At, "the format has `[userdefined]`")
	case unknown == "userdefined":
		v.format.Errorf("`%s` has `[userdefined]`, but the version has no such value", v.format.Path())
	case unknown != "":
		v.format.Errorf("`%s` has `[%s]`, which is no part of a version", v.format.Path(), unknown).Suggest(unknown, names)
	case text == "":
		v.format.Expected("a template that is not empty")
	}
	return v
}

func isLabel(text string) bool {
	alphanumerics := lowerLetters + strings.ToUpper(lowerLetters) + digits
	return text != "" && strings.Contains(alphanumerics, text[:1]) && strings.Trim(text, alphanumerics+"._-") == ""
}

// Counter is a build number that builds advance.
type Counter struct {
	Key   string // such as "version.build"; targets that share a counter have the same
	Value int64
	At    config.Place
}

// Advanced returns the manifest's text with each of its counters one higher, and nothing else changed.
func (m *Manifest) Advanced(counters []Counter) string {
	text := m.Text
	for _, counter := range slices.SortedFunc(slices.Values(counters), func(a, b Counter) int { return b.At.Start - a.At.Start }) {
		text = text[:counter.At.Start] + strconv.FormatInt(counter.Value+1, 10) + text[counter.At.End:]
	}
	return text
}
