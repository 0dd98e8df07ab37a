package lsp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

func (s *server) configure(params configurationParams) error {
	if variant := params.Settings.value.Sec.Variant; variant != nil {
		s.Variant = *variant
		s.outdate()
	}
	return nil
}

// execute chooses a variant, or with no argument or an empty one goes back to the default.
func (s *server) execute(params command) (*struct{}, error) {
	if params.Command != selectVariant || len(params.Arguments) > 1 {
		return nil, refusal(jsonrpc2.CodeInvalidParams, "the only command is `%s`, with the name of a variant", selectVariant)
	}
	var choices []string
	for name := range s.state().Unsaved {
		choices = append(choices, s.Workspace.Surroundings(s.state(), name).Variants...)
	}
	slices.Sort(choices)
	variant := strings.Join(params.Arguments, "")
	if variant != "" && !slices.Contains(choices, variant) {
		return nil, refusal(codeFailed, "no open project has the variant `%s`; the choices are: %s", variant, cmp.Or(strings.Join(slices.Compact(choices), ", "), "none"))
	}
	s.Variant = variant
	s.outdate()
	return nil, nil
}
