package lsp

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/inspect"
)

// documentation returns the comment above a declaration and its attributes, or else after a field or a variant, or nil.
func documentation(program *inspect.Program, symbol inspect.Symbol) *markup {
	file := program.Files.File(symbol.At.Start)
	if file == nil || symbol.Kind == inspect.Parameter || symbol.Kind == inspect.TypeParameter {
		return nil
	}
	text, offset := file.Text, file.Offset(symbol.At.Start)
	var lines []string
	if !strings.ContainsAny(text[lineStart(text, offset):offset], "{,") {
		lines = commentAbove(text[:lineStart(text, offset)])
	}
	if _, after, found := strings.Cut(text[offset:lineEnd(text, offset)], " // "); found && lines == nil && (symbol.Kind == inspect.Field || symbol.Kind == inspect.Variant) {
		lines = []string{after}
	}
	if comment := strings.TrimSpace(strings.Join(lines, "\n")); comment != "" {
		return &markup{"markdown", comment}
	}
	return nil
}

func commentAbove(text string) (lines []string) {
	for inBlock := false; text != ""; {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
		start := lineStart(text, len(text))
		line := strings.TrimSpace(text[start:])
		switch text = text[:start]; {
		case inBlock || strings.HasSuffix(line, "*/") && strings.Index(line, "/*") <= 0:
			inBlock = !strings.Contains(line, "/*")
			line = strings.TrimLeft(strings.TrimPrefix(strings.TrimSuffix(line, "*/"), "/"), "*")
		case strings.HasPrefix(line, "//"):
			line = strings.TrimLeft(line, "/")
		case strings.HasPrefix(line, "@") && lines == nil:
			continue
		default:
			text = ""
			continue
		}
		lines = append(lines, strings.TrimPrefix(line, " "))
	}
	slices.Reverse(lines)
	return lines
}
