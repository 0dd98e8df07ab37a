package manifest

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/platform"
)

// Kind is the kind of product that a target is.
type Kind string

// The kinds of targets.
const (
	Command  Kind = "command"
	Library  Kind = "library"
	Firmware Kind = "firmware"
	Test     Kind = "test"
)

// IsProgram reports whether the entry module of such a target is `module main`.
func (k Kind) IsProgram() bool { return k == Command || k == Firmware }

// Target is one product of a project.
type Target struct {
	Key      string
	Kind     Kind
	Source   string // the import path of the entry module; "" for the root
	Artifact string
	Variants []string
	Version  Version
	Counter  *Counter // nil unless builds are counted

	source *config.Value
	inputs map[string][]Input // by variant; under "" those of all variants
}

// Input is an entry of `libraries` or `objects`.
type Input struct {
	Path     string // from the current folder
	At       config.Place
	IsObject bool // it is an ELF object or archive, and not a .seclib
}

// Inputs returns the libraries and objects of the target on a variant.
func (t *Target) Inputs(variant string) []Input {
	if variant == "" {
		return t.inputs[""]
	}
	return slices.Concat(t.inputs[""], t.inputs[variant])
}

func (m *Manifest) readTarget(table *config.Value) *Target {
	_, _, platformKeys := platform.ManifestKeys()
	ownKeys := []string{"kind", "source", "variants", "artifact", "output", "version", "build_counter", "variant"}
	inputKeys := []string{"libraries", "objects", "access"}
	m.checkAccess(table.Only(slices.Concat(platformKeys, ownKeys, inputKeys)...))
	kind, _ := table.Require("kind").Choice(string(Command), string(Library), string(Firmware), string(Test))
	t := &Target{
		Key: table.Key, Kind: Kind(kind), Artifact: table.Key, source: table.Require("source"),
		Variants: m.readVariants(table.Require("variants")),
		Version:  readVersion(table.Get("version"), &m.Version),
		inputs:   map[string][]Input{"": m.readInputs(table)},
	}
	t.readSource()
	if name, ok := table.Get("artifact").Text(); ok {
		if t.Artifact = name; !isFileName(name) {
			table.Get("artifact").Expected("the name of a file, without a folder and not ending in `.sec`")
		}
	}
	t.readCounter(table, table.Get("build_counter").Only("enabled", "scope"))
	for _, settings := range table.Get("variant").Entries() {
		switch {
		case !slices.Contains(m.Variants, settings.Key):
			settings.Problems().Errorf(diag.UnknownPlatformName, settings.KeyAt, "`%s` is for the variant `%s`, which the manifest does not declare",
				settings.Path(), settings.Key).Suggest(settings.Key, m.Variants)
		case len(t.Variants) > 0 && !slices.Contains(t.Variants, settings.Key):
			settings.KeyErrorf("`%s` is for a variant that the target does not have", settings.Path()).
				NoteAt(table.Get("variants").At, "add \"%s\" here", settings.Key)
		}
		m.checkAccess(settings.Only(slices.Concat(platformKeys, inputKeys)...))
		t.inputs[settings.Key] = m.readInputs(settings)
	}
	return t
}

func isFileName(name string) bool {
	return strings.Trim(name, ". ") != "" && !strings.ContainsAny(name, `/\`) && !strings.ContainsFunc(name, unicode.IsControl) &&
		!strings.EqualFold(path.Ext(name), SourceExtension)
}

func (t *Target) readSource() {
	written, ok := t.source.Text()
	if t.Source = path.Clean(written); t.Source == "." {
		t.Source = ""
	}
	switch {
	case !ok:
	case strings.Contains(written, `\`):
		t.source.Expected("a path with `/` between its folders").Helpf("write \"%s\"", strings.ReplaceAll(written, `\`, "/"))
	case written == "":
		t.source.Expected("a folder").Helpf(`the root is "."`)
	case t.Source != "" && PathProblem(t.Source) != "":
		t.source.Expected("a folder of the project, by its path from the root")
	case HoldsNoSource(t.Source):
		t.source.Expected("a folder that may hold source")
	case IsWithin(t.Source, TestFolder) && t.Kind != Test && t.Kind != "":
		t.source.Errorf("`%s` is %s, which is compiled only for testing, but the target is a %s", t.source.Path(), t.source.Shown(), t.Kind)
	}
}

func (t *Target) readCounter(target, table *config.Value) {
	enabled, _ := table.Get("enabled").Bool()
	scope, valid := table.Get("scope").Choice("target", "project")
	switch own := target.Get("version").Get("build"); {
	case !enabled || !valid && table.Get("scope") != nil:
	case scope == "project" && own != nil:
		table.Get("scope").Errorf("`%s` counts the builds of the project, but the target has a build number of its own", table.Path()).
			NoteAt(own.KeyAt, "remove this, or choose `scope = \"target\"`")
	case scope != "project" && own == nil:
		table.KeyErrorf("`%s` counts in `%s.version.build`, which is not written", table.Path(), target.Path()).
			Helpf("add `[%s.version]` with `build = 0`, or choose `scope = \"project\"`", target.Path())
	case t.Version.build != nil:
		t.Counter = &Counter{t.Version.build.Path(), t.Version.Build, t.Version.build.At}
	}
}

func (m *Manifest) readInputs(table *config.Value) (inputs []Input) {
	for _, key := range []string{"libraries", "objects"} {
		for _, item := range table.Get(key).Items() {
			name, ok := item.Text()
			switch extension := strings.ToLower(path.Ext(name)); {
			case !ok:
			case name == "" || strings.Contains(name, `\`):
				item.Expected("the path of a file, with `/` between its folders")
			case key == "objects" && extension == ".seclib":
				item.Expected("an ELF object or archive").Helpf("a `.seclib` goes in `libraries`")
			default:
				if name = filepath.Clean(name); !filepath.IsAbs(name) {
					name = filepath.Join(m.Root, name)
				}
				inputs = append(inputs, Input{name, item.At, key == "objects" || extension == ".o" || extension == ".a"})
			}
		}
	}
	return inputs
}
