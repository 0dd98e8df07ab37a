package formats

import (
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/types"
)

func TestFormatStrings(t *testing.T) {
	classes := map[rune]Class{'t': Text, 'i': Integer, 'f': Fraction}
	for _, c := range []struct{ format, values, problem string }{
		{"{{}} {{{}}}", "t", ""},
		{"{1} {0} {1:}", "ti", ""},
		{"{:é^9} {:+#06x} {:<<8.3} { }", "tif", "malformed"},
		{"{:é^9} {:+#06x} {:<<8.3} {: e}", "tiff", ""},
		{"{:65535.99f}", "f", ""},
		{"{:65536}", "t", "malformed"},
		{"{:.100}", "f", "malformed"},
		{"{:.}", "f", "malformed"},
		{"{name}", "t", "malformed"},
		{"a{", "", "lone `{`"},
		{"{}}", "t", "lone `}`"},
		{"{} {0}", "t", "mixes"},
		{"{} {}", "t", "no value"},
		{"{99999999999999999999}", "t", "no value"},
		{"{1}", "tt", "index 0"},
		{"{:x}", "f", "does not suit"},
		{"{:.2}", "i", "does not suit"},
		{"{:05}", "t", "does not suit"},
	} {
		var values []Value
		for _, letter := range c.values {
			values = append(values, Value{Type: &types.Type{}, Class: classes[letter]})
		}
		err := Check(c.format, values)
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%q: got %v, want %q", c.format, err, c.problem)
		}
	}
}
