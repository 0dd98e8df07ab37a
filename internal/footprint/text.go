package footprint

import (
	"fmt"
	"strconv"

	"github.com/secc-lang/secc/internal/diag"
)

// Text returns the report as tables.
func (r *Report) Text(title string) ([]byte, error) {
	text := []byte(diag.Printable(title))
	if r.Platform != "" {
		text = fmt.Appendf(text, ", for %s, %s", diag.Printable(r.Platform), diag.Printable(r.Profile))
	}
	text = append(text, "\n\n"...)
	for _, g := range r.gauges() {
		if text = fmt.Appendf(text, "%-5s %9d bytes", g.Label, g.Used); g.Size > 0 {
			text = fmt.Appendf(text, " of %-7s %5.1f%%", g.Limit(), g.Percent())
		}
		text = fmt.Appendf(text, "  %s\n", diag.Printable(g.Remark))
	}
	text = r.Stack.appendTo(text)
	text = fmt.Appendf(text, "\n%8s %8s %6s  %s\n", "Flash", "RAM", "Frame", "Module, function or variable")
	for _, module := range r.modules() {
		text = fmt.Appendf(text, "%8d %8d %6s  %s\n", module.Flash, module.RAM, "", diag.Printable(module.Name))
		for _, part := range module.Items {
			frame := ""
			if part.IsCode && r.Stack != nil {
				frame = strconv.FormatUint(part.Frame, 10)
			}
			text = fmt.Appendf(text, "%8s %8s %6s    %s\n", unlessZero(part.Flash), unlessZero(part.RAM), frame, diag.Printable(part.Name))
		}
	}
	return text, nil
}

func (s *Stack) appendTo(text []byte) []byte {
	if s == nil {
		return fmt.Appendf(text, "\n%s\n", unmeasured)
	}
	if s.Obstacle != "" {
		text = fmt.Appendf(text, "\nThe stack has no bound: %s.\n", diag.Printable(s.Obstacle))
	}
	text = fmt.Appendf(text, "\n%8s %8s  %s\n", "Frame", "Depth", "Deepest stack path")
	var depth uint64
	for _, frame := range s.Path {
		depth += frame.Bytes
		text = fmt.Appendf(text, "%8d %8d  %s\n", frame.Bytes, depth, diag.Printable(frame.Label()))
	}
	return text
}

func unlessZero(bytes uint64) string {
	if bytes == 0 {
		return ""
	}
	return strconv.FormatUint(bytes, 10)
}
