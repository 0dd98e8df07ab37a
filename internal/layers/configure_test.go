package layers

import (
	"strings"
	"testing"
)

func TestConfigured(t *testing.T) {
	parameter := func(name string) (string, bool) {
		text, known := map[string]string{"yes": "true", "no": "false", "base": "16"}[name]
		return text, known
	}
	for text, want := range map[string]string{
		".if config.yes|a config.base, 1|.else|b|.endif|c":             "|a 16, 1||||c|",
		".if config.no|.if config.yes|a|.else|b|.endif|.else|c|.endif": "|||||||c||",
		"a|b config.other": "f.s:2: there is no parameter `other`",
		".if config.yes":   "f.s: an `.if` has no `.endif`",
	} {
		got, err := File{"f.s", strings.ReplaceAll(text, "|", "\n")}.Configured(parameter)
		if err != nil {
			got = err.Error()
		}
		if got = strings.ReplaceAll(got, "\n", "|"); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
