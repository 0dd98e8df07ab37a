package main

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestPlanScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/plans", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "fingerprints": fingerprintsCommand, "changed": changedCommand},
	})
}

// fingerprintsCommand is `fingerprints FILE ARGUMENTS...`: it saves what `secc plan --json` prints.
func fingerprintsCommand(script *testscript.TestScript, _ bool, arguments []string) {
	script.Check(script.Exec("secc", append([]string{"plan", "--json"}, arguments[1:]...)...))
	script.Check(os.WriteFile(script.MkAbs(arguments[0]), []byte(script.ReadFile("stdout")), 0o666))
}

// changedCommand is `changed FILE FILE NAMES...`: exactly those fingerprints differ between two saved plans.
func changedCommand(script *testscript.TestScript, _ bool, arguments []string) {
	var plans [2]struct{ Fingerprints map[string]string }
	for i := range plans {
		if script.Check(json.Unmarshal([]byte(script.ReadFile(arguments[i])), &plans[i])); len(plans[i].Fingerprints) != 8 {
			script.Fatalf("%s has the fingerprints %v", arguments[i], plans[i].Fingerprints)
		}
	}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(plans[0].Fingerprints)), func(name string) bool {
		return plans[0].Fingerprints[name] == plans[1].Fingerprints[name]
	})
	if !slices.Equal(changed, arguments[2:]) {
		script.Fatalf("%v changed, want %v", changed, arguments[2:])
	}
}
