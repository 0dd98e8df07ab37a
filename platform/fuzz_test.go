package platform

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/secc-lang/secc/internal/config"
)

// FuzzRequest requires a plan or a reason, whatever the triple, the features and the setting.
func FuzzRequest(f *testing.F) {
	f.Add("x86_64-unknown-linux-musl", "+popcnt,-bmi2", "capabilities.heap=true", "a=1")
	f.Add("thumbv7em-none-eabihf", "", "limits.stack=4KiB", "")
	f.Add("riscv32imac-unknown-none-elf", "-c", "", "")
	f.Add("aarch64-apple-darwin", "", "", "")
	f.Add("linux-arm32", "", "", "")
	f.Fuzz(func(t *testing.T, target, features, setting, parameter string) {
		request := Request{Target: target, Features: features}
		if setting != "" {
			request.Settings = []string{setting}
		}
		if parameter != "" {
			request.Parameters = []string{parameter}
		}
		if plan, err := Resolve(request); (plan == nil) == (err == nil) || err != nil && err.Error() == "" {
			t.Errorf("the plan is %v, and the error %v", plan, err)
		}
	})
}

// FuzzDevice requires that a device file without problems gives a plan or a reason.
func FuzzDevice(f *testing.F) {
	paths, _ := filepath.Glob("devices/*.toml")
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			f.Add(string(text))
		}
	}
	path := filepath.Join(f.TempDir(), "device.toml")
	f.Fuzz(func(t *testing.T, text string) {
		var problems config.Problems
		ReadProject(config.Parse("", "", &problems), []DeviceFile{{Name: "device.toml", Text: text}})
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if plan, err := Resolve(Request{Device: path}); (plan == nil) == (err == nil) {
			t.Errorf("the plan is %v, and the error %v", plan, err)
		}
	})
}
