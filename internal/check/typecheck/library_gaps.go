package typecheck

import (
	"slices"
	"strings"
)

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
