package source

import (
	"strings"
	"testing"
)

func TestPositionsInLongLines(t *testing.T) {
	lines := []string{strings.Repeat("aé\xFF😀", 200), "", "short", strings.Repeat("x", 513)}
	var files FileSet
	file := files.Add("a", strings.Join(lines, "\r\n"))
	start := 0
	for i, line := range lines {
		if got := file.Line(i + 1); got != line {
			t.Errorf("line %d is %q", i+1, got)
		}
		column := 0
		for offset := range line + "\r" {
			column++
			if got, want := file.Position(file.Pos(start+offset)), (Position{"a", i + 1, column}); got != want {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		start += len(line) + 2
	}
}
