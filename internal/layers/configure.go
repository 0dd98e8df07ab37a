package layers

import (
	"fmt"
	"slices"
	"strings"
)

// Configured returns the text of an assembly file for one plan. Of the lines between
// `.if config.NAME`, an optional `.else` and `.endif` it keeps those that the boolean parameter
// selects, and blanks the rest. In other lines, `config.NAME` becomes the parameter's text.
func (f File) Configured(parameter func(name string) (text string, known bool)) (string, error) {
	var text strings.Builder
	var open []bool // whether each enclosing condition holds
	for number, line := range strings.Split(f.Text, "\n") {
		code, _, _ := strings.Cut(line, "//")
		code, err := substitute(code, parameter)
		last := len(open) - 1
		switch words := strings.Join(strings.Fields(code), " "); {
		case err != nil:
			return "", fmt.Errorf("%s:%d: %w", f.Name, number+1, err)
		case words == ".if true" || words == ".if false":
			open = append(open, words == ".if true")
		case words == ".else" && last >= 0:
			open[last] = !open[last]
		case words == ".endif" && last >= 0:
			open = open[:last]
		case !slices.Contains(open, false):
			text.WriteString(code)
		}
		text.WriteByte('\n')
	}
	if len(open) > 0 {
		return "", fmt.Errorf("%s: an `.if` has no `.endif`", f.Name)
	}
	return text.String(), nil
}

func substitute(code string, parameter func(name string) (string, bool)) (string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	pieces := strings.Split(code, "config.")
	for i, piece := range pieces[1:] {
		rest := strings.TrimLeft(piece, letters)
		name := piece[:len(piece)-len(rest)]
		value, known := parameter(name)
		if !known {
			return "", fmt.Errorf("there is no parameter `%s`", name)
		}
		pieces[i+1] = value + rest
	}
	return strings.Join(pieces, ""), nil
}
