package diag

import (
	"fmt"
	"io"
	"strings"
)

func (d Definition) policy() string {
	if d.Mandatory() {
		return "mandatory"
	}
	return "configurable"
}

// WriteCatalogue lists definitions, one a line.
func WriteCatalogue(w io.Writer, definitions []Definition) error {
	var nameWidth, familyWidth int
	for _, d := range definitions {
		nameWidth, familyWidth = max(nameWidth, len(d.Name)), max(familyWidth, len(d.Family()))
	}
	var out strings.Builder
	for _, d := range definitions {
		fmt.Fprintf(&out, "%s  %-*s  %-*s  %-11s  %-12s  active\n", d.ID, nameWidth, d.Name, familyWidth, d.Family(), d.Severity, d.policy())
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteExplanation describes one definition.
func WriteExplanation(w io.Writer, d Definition) error {
	_, err := fmt.Fprintf(w, "%s %s\nfamily: %s\nseverity: %s (%s)\n\n%s\n%s", d.ID, d.Name, d.Family(), d.Severity, d.policy(), d.Summary, d.Explanation())
	return err
}

// WriteCatalogueJSON writes definitions as one document.
func WriteCatalogueJSON(w io.Writer, definitions []Definition) error {
	type entry struct {
		ID        ID       `json:"id"`
		Name      string   `json:"name"`
		Namespace string   `json:"namespace"`
		Family    string   `json:"family"`
		Severity  Severity `json:"default_severity"`
		Mandatory bool     `json:"mandatory"`
		Retired   bool     `json:"retired"`
		Summary   string   `json:"summary"`
	}
	entries := make([]entry, len(definitions))
	for i, d := range definitions {
		entries[i] = entry{d.ID, d.Name, d.Namespace(), d.Family(), d.Severity, d.Mandatory(), false, d.Summary}
	}
	return writeJSON(w, struct {
		Version     int     `json:"version"`
		Definitions []entry `json:"definitions"`
	}{1, entries})
}
