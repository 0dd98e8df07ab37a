// Package config reads TOML strictly and remembers where each value is written. Manifests, device
// files and the platform registry all go through it.
//
// A getter that meets a value of the wrong kind records a problem and returns false. A nil *Value
// is an absent one: its getters return false and record nothing, so calls can be chained.
package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/secc-lang/secc/internal/diag"
)

// Kind is the TOML type of a value.
type Kind uint8

// The kinds of values.
const (
	Absent Kind = iota
	Table
	Array
	String
	Bool
	Integer
	Float
	Date
)

func (k Kind) String() string {
	return [...]string{"nothing", "a table", "an array", "a string", "true or false", "an integer", "a float", "a date"}[k]
}

// Value is a TOML value with the key that names it.
type Value struct {
	Key   string // the last part of its path; empty for the root and for the items of an array
	KeyAt Place  // for an item of an array, the same as At
	At    Place  // of the value; for a table with a header, the same as KeyAt

	kind     Kind
	defined  definition
	text     string // a string's content, or another scalar as written
	integer  int64
	float    float64
	children []*Value
	byKey    map[string]*Value // of a large table
	parent   *Value
	problems *Problems
}

// Kind returns the value's type, Absent for nil.
func (v *Value) Kind() Kind {
	if v == nil {
		return Absent
	}
	return v.kind
}

// Problems returns the list that the getters of this document report to.
func (v *Value) Problems() *Problems { return v.problems }

// Path returns the dotted key from the root, such as "variant.pc.os".
func (v *Value) Path() string {
	var keys []string
	for ; v != nil; v = v.parent {
		if v.parent != nil && v.parent.kind == Table {
			keys = append(keys, v.Key)
		}
	}
	slices.Reverse(keys)
	return strings.Join(keys, ".")
}

// Errorf records an `invalid-configuration` error at the value.
func (v *Value) Errorf(format string, args ...any) *Problem {
	return v.problems.Errorf(diag.InvalidConfiguration, v.At, format, args...)
}

// KeyErrorf records an `invalid-configuration` error at the key.
func (v *Value) KeyErrorf(format string, args ...any) *Problem {
	return v.problems.Errorf(diag.InvalidConfiguration, v.KeyAt, format, args...)
}

// Expected records an error that names the key, the value and what it should be.
func (v *Value) Expected(what string) *Problem {
	if v.parent != nil && v.parent.kind == Array {
		return v.Errorf("each item of `%s` must be %s, but one is %s", v.Path(), what, v.Shown())
	}
	return v.Errorf("`%s` must be %s, but is %s", v.Path(), what, v.Shown())
}

// Shown returns the value as messages show it.
func (v *Value) Shown() string {
	switch v.Kind() {
	case Absent, Table, Array:
		return v.Kind().String()
	case String:
		return strconv.Quote(v.text)
	}
	return v.text
}

// Is reports whether the value is present and of a kind. One of another kind is an error.
func (v *Value) Is(kind Kind) bool {
	if v != nil && v.kind != kind {
		v.Expected(kind.String())
	}
	return v.Kind() == kind
}

// Get returns the entry of a table, or nil. It records nothing: Only or Entries tests for a table.
func (v *Value) Get(key string) *Value {
	if v.Kind() != Table {
		return nil
	}
	if v.byKey != nil {
		return v.byKey[key]
	}
	for _, child := range v.children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Require is Get for a key that a table must have.
func (v *Value) Require(key string) *Value {
	child := v.Get(key)
	switch {
	case child != nil || v.Kind() != Table:
	case v.parent == nil:
		v.KeyErrorf("the table `[%s]` is missing", key)
	default:
		v.KeyErrorf("`%s` lacks the key `%s`", v.Path(), key)
	}
	return child
}

// Only makes sure that the value is a table with none but these keys. It returns the table, or nil.
func (v *Value) Only(keys ...string) *Value {
	if !v.Is(Table) {
		return nil
	}
	for _, child := range v.children {
		if slices.Contains(keys, child.Key) {
			continue
		}
		what := "key"
		if child.kind == Table {
			what = "table"
		}
		child.KeyErrorf("unknown %s `%s`", what, child.Path()).Suggest(child.Key, keys)
	}
	return v
}

// Entries returns the values of a table, in the order in which they are written.
func (v *Value) Entries() []*Value {
	if !v.Is(Table) {
		return nil
	}
	return slices.Clip(v.children)
}

// IfTable returns the value if it is a table, and else nil. It is for one whose kind another reader reports.
func (v *Value) IfTable() *Value {
	if v.Kind() != Table {
		return nil
	}
	return v
}

// Keys returns those of a table, in the order in which they are written. It records nothing.
func (v *Value) Keys() (keys []string) {
	for _, entry := range v.IfTable().Entries() {
		keys = append(keys, entry.Key)
	}
	return keys
}

// Items returns the values of an array.
func (v *Value) Items() []*Value {
	if !v.Is(Array) {
		return nil
	}
	return slices.Clip(v.children)
}

// Text returns a string.
func (v *Value) Text() (string, bool) {
	if !v.Is(String) {
		return "", false
	}
	return v.text, true
}

// Texts returns the strings of an array.
func (v *Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		if text, ok := item.Text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Choice returns a string that must be one of the choices.
func (v *Value) Choice(choices ...string) (string, bool) {
	if v == nil {
		return "", false
	}
	if v.kind == String && slices.Contains(choices, v.text) {
		return v.text, true
	}
	what := `"` + strings.Join(choices, `", "`) + `"`
	if len(choices) > 1 {
		what = "one of " + what
	}
	problem := v.Expected(what)
	if nearest, found := diag.Suggest(v.text, choices); found {
		problem.Helpf("did you mean `%s`?", nearest)
	}
	return "", false
}

// Bool returns true or false.
func (v *Value) Bool() (value, ok bool) {
	if !v.Is(Bool) {
		return false, false
	}
	return v.text == "true", true
}

// Int returns an integer from low to high.
func (v *Value) Int(low, high int64) (int64, bool) {
	if !v.Is(Integer) {
		return 0, false
	}
	if v.integer < low || v.integer > high {
		v.Expected("an integer from " + strconv.FormatInt(low, 10) + " to " + strconv.FormatInt(high, 10))
		return 0, false
	}
	return v.integer, true
}

// IsReadableVersion reports whether a file's format version, which is 1 if it is not written, is at most latest.
// It is asked before all else, as a later format may have any keys.
func (v *Value) IsReadableVersion(file string, latest int64) bool {
	version, _ := v.Int(1, math.MaxInt64)
	if version > latest {
		v.Errorf("the %s has format version %d, and this secc reads up to version %d", file, version, latest).Helpf("use a newer secc")
	}
	return version <= latest
}

// Float returns a float.
func (v *Value) Float() (float64, bool) {
	if !v.Is(Float) {
		return 0, false
	}
	return v.float, true
}

// IsIdentifier reports whether text is spelt as a name in source is, which some keys and values must be.
func IsIdentifier(text string) bool {
	for at, character := range text {
		if !unicode.IsLetter(character) && character != '_' && (at == 0 || character < '0' || character > '9') {
			return false
		}
	}
	return text != "" && text != "_"
}
