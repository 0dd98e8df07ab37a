package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/boardtest"
)

func TestSensors(t *testing.T) {
	t.Chdir("sensors")
	expected, err := os.ReadFile("expected.txt")
	if err != nil {
		t.Fatal(err)
	}
	check := func(firmware boardtest.Firmware, want string) {
		if got := boardtest.Run(t, firmware.Build(t), ""); got != (boardtest.Outcome{Console: want}) {
			t.Errorf("%+v: the status is %d, and it printed\n%s", firmware, got.Status, got.Console)
		}
	}
	for _, profile := range []string{"debug", "release", "size"} {
		check(boardtest.Firmware{Path: "sensors", Profile: profile}, string(expected))
	}
	check(boardtest.Firmware{Path: "sensors", Settings: []string{"limits.max_tasks=3"}}, strings.Replace(string(expected), "ResourceLimit", "Completed", 1))
}

func TestSensorsAreRefusedAfterEachEdit(t *testing.T) {
	for _, edit := range []struct{ file, old, new, message string }{
		{"clocks/clocks.sec", "SampleHz := 500", "SampleHz := 300", "whole-sample-period"},
		{".sec/sec.toml", `"TIMER0.CTRL" = "read-write"`, `"TIMER0.CTRL" = "write"`, "TIMER0.CTRL"},
		{"sensor/sensor.sec", `Bind32("sampling", "TIMER0.INTSTATUS")`, `Bind8("sampling", "TIMER0.INTSTATUS")`, "TIMER0.INTSTATUS"},
		{"sensor/sensor.sec", "let section := irq.Critical()\n    _feed = None", "_feed = None", "_feed"},
	} {
		t.Run(edit.message, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS("sensors")); err != nil {
				t.Fatal(err)
			}
			t.Chdir(folder)
			text, err := os.ReadFile(filepath.FromSlash(edit.file))
			if err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(edit.file, []byte(strings.Replace(string(text), edit.old, edit.new, 1)), 0o644); err != nil {
				t.Fatal(err)
			}
			result := boardtest.Firmware{Path: "sensors"}.Compile(t)
			if got := boardtest.Diagnostics(t, result); result.Output != nil || !strings.Contains(got, edit.message) {
				t.Errorf("the diagnostics are\n%s", got)
			}
		})
	}
}
