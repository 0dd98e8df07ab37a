package typecheck

import (
	"iter"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/platform"
)

func (e *env) reportUnknown(name *ast.Name, locals iter.Seq[string]) {
	if e.meetsProbe(name.Span) {
		e.offerScope()
	}
	if found := e.file.module.scope[name.Text]; found != nil && e.isTestOnly(found.file, nil) {
		e.reportTestOnly(found, name.Span)
		return
	}
	if name.Text == "testing" {
		e.errorf(diag.MisplacedTesting, name.Span, "`testing` exists only in files whose names end in `_test.sec`")
		return
	}
	if what := missingFeature(name.Text); what != "" {
		if name.Text != interruptEnum || e.requireCapability(platform.Interrupts, name.Span, "`"+name.Text+"`") {
			e.notImplemented(name.Span, what)
		}
		return
	}
	if name.Text == "ChannelOptions" {
		e.errorf(diag.InvalidSetting, name.Span, "`ChannelOptions { ... }` is written directly in `Channel[T](...)`: options as a value are not implemented yet")
		return
	}
	if name.Text == configName {
		e.errorf(diag.WrongKindOfName, name.Span, "`config` is not a value; read a parameter as `config.NAME`")
		return
	}
	for _, f := range e.file.module.files {
		if private := f.scope[name.Text]; private != nil && private.kind != moduleEntity {
			e.requireVisible(private, name.Span)
			return
		}
	}
	d := e.errorf(diag.UnknownName, name.Span, "`%s` is not declared", name.Text)
	e.noteExcluded(d, e.file.module, name.Text)
	if path := libraryPath(name.Text); path != "" {
		d.Helpf("add `import %q`", path)
		return
	}
	e.spent.suggestions++
	if e.spent.suggestions > mostSuggestions {
		return
	}
	names := slices.Concat(sortedNames(e.file.scope), sortedNames(e.file.module.scope), publicNames(e.core.scope))
	if locals != nil {
		names = slices.AppendSeq(names, locals)
	}
	if e.owner != nil {
		names = append(names, sortedNames(e.owner.members)...)
	}
	suggest(d, name.Text, append(names, strings.Fields(languageNames)...))
}

// languageNames are the common names that no declaration introduces.
const languageNames = "Some None Ok Err len fill bool byte char rune string void error int int8 int16 int32 int64 " +
	"uint uint8 uint16 uint32 uint64 float float32 float64 true false"

func (e *env) noteExcluded(d *diag.Diagnostic, m *module, name string) {
	for _, decl := range m.excluded[name] {
		d.NoteAt(attributesOf(decl)[0].Span, "`%s` exists only under this condition", name)
	}
}

func libraryPath(qualifier string) string {
	switch qualifier {
	case "fmt", "io", "math", "collections", "str", "random":
		return qualifier
	case "stdio":
		return "io/stdio"
	case "clock":
		return "temporal/clock"
	case "env", "process":
		return "os/" + qualifier
	}
	return ""
}

// missingFeature names the part of Sec that a core name belongs to, if secc lacks it.
func missingFeature(name string) string {
	switch name {
	case "any", "vector", "matrix", "tensor", "tensor_view":
		return "the type `" + name + "` is"
	case "FormatSink", "FormatSpec", "FormatComposite", "ByteStringFormat", "Interrupt", "MappedHardwareRegion", "Process", "Command", "SenderID":
		return "`" + name + "` is"
	}
	return ""
}

// libraryGap is a part of Sec's library that secc lacks, and how the names that belong to it start.
type libraryGap struct{ feature, prefixes string }

func gapsOf(modulePath string) []libraryGap {
	switch modulePath {
	case "fmt":
		return []libraryGap{
			{"custom formatting is", "FormatSink FormatSpec FormatComposite"},
			{"scanning is", "Scan SScan FScan"},
			{"tables and pretty printing are", "Table Pretty"},
		}
	case "io":
		return []libraryGap{
			{"reading and writing at an offset are", "ReaderAt WriterAt"},
			{"stream adapters are", "Limit Multi Section Tee"},
			{"raw descriptors are", "Descriptor FileDescriptor Raw"},
		}
	case "str":
		return []libraryGap{
			{"editing a string is", "Insert Remove"},
			{"escaping is", "Escape Unescape Quote Unquote"},
			{"naming styles and title case are", "ToCamel ToPascal ToSnake ToKebab ToTitle Capitalize"},
			{"indentation is", "Indent Dedent"},
			{"normalisation is", "Normalize"},
		}
	case "os/process":
		return []libraryGap{{"starting a child with its own pipes and settings is", "Command"}}
	}
	return nil
}

// missingLibraryFeature names the feature that a name of a library module belongs to, if secc lacks it.
func missingLibraryFeature(modulePath, name string) string {
	for _, gap := range gapsOf(modulePath) {
		if slices.ContainsFunc(strings.Fields(gap.prefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return gap.feature
		}
	}
	return ""
}
