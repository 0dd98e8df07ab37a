package build_test

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/boardtest"
)

var needsASystem = regexp.MustCompile("capability-(missing|disabled): .* the capability `(process|threads|thread_local)`")

// TestConformanceOnBoards gives each of a sample of the cases that run one board and one profile.
func TestConformanceOnBoards(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/conformance/*/*.sec")
	boards := boardtest.Boards()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := program{path, strings.Split(strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n"), "\n")}
		expect := strings.Fields(c.headers("expect")[0])
		if expect[0] == "ok" || expect[0] == "error" || c.headers("target") != nil || c.headers("device") != nil || c.headers("hosted") != nil {
			continue
		}
		// The choice depends on the name, so a new case does not move the others.
		name := filepath.Base(filepath.Dir(path)) + "/" + strings.TrimSuffix(filepath.Base(path), ".sec")
		number := int(crc32.ChecksumIEEE([]byte(name)) >> 1)
		if draw := number >> 16; draw%2 != 0 || !thorough && draw%6 != 0 {
			continue
		}
		firmware := boardtest.Firmware{
			Path: path, Device: boards[number%len(boards)], Profile: []string{"debug", "release"}[number/len(boards)%2],
			Settings: []string{"capabilities.heap=true"},
		}
		if area := filepath.Base(filepath.Dir(path)); area == "concurrency" || area == "scheduler" {
			firmware.TargetProfile, firmware.Settings = "rtos", append(firmware.Settings, "capabilities.detach=true")
		}
		if c.headers("large") != nil {
			firmware.Device = boardtest.Families()[number%2]
		}
		t.Run(name+"/"+firmware.Device+"/"+firmware.Profile, func(t *testing.T) {
			t.Parallel()
			result := firmware.Compile(t)
			if problems := describe(result.Diagnostics); result.Output != nil {
				got := boardtest.Run(t, result, "")
				c.judgeOutcome(t, expect, got.Status, got.Console, got.Console)
			} else if !needsASystem.MatchString(problems) {
				t.Error(problems)
			}
		})
	}
}
