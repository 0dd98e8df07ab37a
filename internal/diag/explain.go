package diag

import (
	_ "embed"
	"strings"
)

// explanations has a section for each id that needs more than its summary. A section opens with
// `== ID`, and has prose, an example under `Rejected:` and the mended one under `Accepted:`.
//
//go:embed explanations.txt
var explanations string

// Explanation returns the text that follows the summary in `secc explain`, or "" if the summary says it all.
func (d Definition) Explanation() string {
	_, rest, _ := strings.Cut(explanations, "== "+string(d.ID))
	section, _, _ := strings.Cut(rest, "\n== ")
	return section
}
