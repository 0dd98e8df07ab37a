package diag

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

var registry = sync.OnceValue(func() []Definition {
	all := slices.Concat(
		parseDefinitions(), checkDefinitions(), numberDefinitions(), flowDefinitions(), proveDefinitions(), libraryDefinitions(),
		hardwareDefinitions(), interruptDefinitions(), atomicDefinitions(), concurrencyDefinitions(), testingDefinitions(),
		buildDefinitions(), projectDefinitions(), platformDefinitions(), svdDefinitions(), profileDefinitions(),
		limitDefinitions(), editorDefinitions(),
	)
	slices.SortStableFunc(all, func(a, b Definition) int { return cmp.Compare(a.ID, b.ID) })
	return all
})

// Definitions returns every definition, in order of id.
func Definitions() []Definition { return slices.Clone(registry()) }

// Lookup returns the definition of an id.
func Lookup(id ID) (Definition, bool) {
	at, found := slices.BinarySearchFunc(registry(), id, func(d Definition, id ID) int { return cmp.Compare(d.ID, id) })
	if !found {
		return Definition{}, false
	}
	return registry()[at], true
}

// Namespace names the area that the id's letter stands for.
func (d Definition) Namespace() string {
	return map[byte]string{'L': "lexer", 'P': "parser", 'S': "semantic", 'A': "advice", 'B': "build", 'F': "formatter"}[d.ID[0]]
}

// Family returns the topic, which is the first segment of the name.
func (d Definition) Family() string {
	family, _, _ := strings.Cut(d.Name, ".")
	return family
}

// Mandatory reports whether the diagnostic is always an error.
func (d Definition) Mandatory() bool { return d.Severity == Error }

func (s Severity) String() string { return [...]string{"error", "warning", "information"}[s] }

// MarshalText implements encoding.TextMarshaler.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
