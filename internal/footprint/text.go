package footprint

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Text returns the report as tables.
func (r *Report) Text(title string) ([]byte, error) {
	text := []byte(printable(title))
	if r.Platform != "" {
		text = fmt.Appendf(text, ", for %s, %s", printable(r.Platform), printable(r.Profile))
	}
	text = append(text, "\n\n"...)
	for _, g := range r.gauges() {
		if text = fmt.Appendf(text, "%-5s %9d bytes", g.Label, g.Used); g.Size > 0 {
			text = fmt.Appendf(text, " of %-7s %5.1f%%", g.Limit(), g.Percent())
		}
		text = fmt.Appendf(text, "  %s\n", printable(g.Remark))
	}
	text = r.Stack.appendTo(text)
	text = fmt.Appendf(text, "\n%8s %8s %6s  %s\n", "Flash", "RAM", "Frame", "Module, function or variable")
	for _, module := range r.modules() {
		text = fmt.Appendf(text, "%8d %8d %6s  %s\n", module.Flash, module.RAM, "", printable(module.Name))
		for _, part := range module.Items {
			frame := ""
			if part.IsCode && r.Stack != nil {
				frame = strconv.FormatUint(part.Frame, 10)
			}
			text = fmt.Appendf(text, "%8s %8s %6s    %s\n", unlessZero(part.Flash), unlessZero(part.RAM), frame, printable(part.Name))
		}
	}
	return text, nil
}

func (s *Stack) appendTo(text []byte) []byte {
	if s == nil {
		return fmt.Appendf(text, "\n%s\n", unmeasured)
	}
	if s.Obstacle != "" {
		text = fmt.Appendf(text, "\nThe stack has no bound: %s.\n", printable(s.Obstacle))
	}
	text = fmt.Appendf(text, "\n%8s %8s  %s\n", "Frame", "Depth", "Deepest stack path")
	var depth uint64
	for _, frame := range s.Path {
		depth += frame.Bytes
		text = fmt.Appendf(text, "%8d %8d  %s\n", frame.Bytes, depth, printable(frame.Label()))
	}
	return text
}

func unlessZero(bytes uint64) string {
	if bytes == 0 {
		return ""
	}
	return strconv.FormatUint(bytes, 10)
}

// printable keeps a name from a file from controlling the terminal.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, name)
}
