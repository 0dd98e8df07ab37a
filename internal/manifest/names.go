package manifest

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	digits       = "0123456789"
)

// IsKey reports whether text can name a target, variant, profile or hardware entry.
func IsKey(text string) bool {
	return text != "" && strings.Contains(lowerLetters, text[:1]) && strings.Trim(text, lowerLetters+digits+"_-") == ""
}

// KeyFor returns the key that is most like a name, or the fallback if the name has nothing of use.
func KeyFor(name, fallback string) string {
	plain := strings.Map(func(character rune) rune {
		if unicode.Is(unicode.Mn, character) {
			return -1 // an accent, once split from its letter
		}
		return unicode.ToLower(character)
	}, norm.NFD.String(name))
	words := strings.FieldsFunc(plain, func(character rune) bool { return !strings.ContainsRune(lowerLetters+digits+"_", character) })
	if key := strings.TrimLeft(strings.Join(words, "-"), digits+"_-"); key != "" {
		return key
	}
	return fallback
}

// PathProblem says what is wrong with an import path, after the word "cannot"; "" if nothing is.
func PathProblem(importPath string) string {
	switch components := strings.Split(importPath, "/"); {
	case importPath == "":
		return "be empty"
	case components[0] == "":
		return "be absolute"
	case strings.Contains(importPath, `\`):
		return "hold a backslash"
	case slices.Contains(components, ""):
		return "have an empty component"
	case slices.Contains(components, ".") || slices.Contains(components, ".."):
		return "hold `.` or `..`"
	}
	return ""
}

// IsWithin reports whether an import path is that of a folder, or of one below it. "" is the root.
func IsWithin(importPath, folder string) bool {
	return folder == "" || importPath == folder || strings.HasPrefix(importPath, folder+"/")
}
