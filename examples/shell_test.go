package examples_test

import (
	"os"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/boardtest"
)

func TestShell(t *testing.T) {
	t.Chdir("shell")
	input, err := os.ReadFile("input.txt")
	if err != nil {
		t.Fatal(err)
	}
	expected, err := os.ReadFile("expected.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, variant := range []string{"mps2", "virt"} {
		for _, profile := range []string{"debug", "release", "size"} {
			built := boardtest.Firmware{Path: "shell", Variant: variant, Profile: profile}.Build(t)
			if got := boardtest.Run(t, built, string(input)); got != (boardtest.Outcome{Console: string(expected)}) {
				t.Errorf("%s, %s: the status is %d, and it printed\n%s", variant, profile, got.Status, got.Console)
			}
		}
		cramped := boardtest.Firmware{Path: "shell", Variant: variant, Settings: []string{"limits.main_stack=64"}}.Compile(t)
		if got := boardtest.Diagnostics(t, cramped); !strings.Contains(got, "resource-bound-exceeded") || !strings.Contains(got, "Serve") {
			t.Errorf("%s with 64 bytes of stack gives\n%s", variant, got)
		}
	}
}
