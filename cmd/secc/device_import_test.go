package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/secc-lang/secc/internal/testtool"
)

func TestImportScripts(t *testing.T) { runImportScripts(t, "testdata/svd") }

func TestImportedFirmwareRuns(t *testing.T) {
	testtool.Need(t, "qemu-system-arm")
	runImportScripts(t, "testdata/svd/emulated")
}

// runImportScripts gives each script the importer's own sample, as sampler.svd.
func runImportScripts(t *testing.T, folder string) {
	sampler, err := os.ReadFile("../../internal/svd/testdata/sampler.svd")
	if err != nil {
		t.Fatal(err)
	}
	caches := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: folder, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SECC_CACHE", filepath.Join(caches, filepath.Base(env.WorkDir)))
			return os.WriteFile(filepath.Join(env.WorkDir, "sampler.svd"), sampler, 0o666)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "append": appendCommand},
	})
}

// appendCommand is `append FILE LINE`.
func appendCommand(script *testscript.TestScript, _ bool, arguments []string) {
	script.Check(os.WriteFile(script.MkAbs(arguments[0]), []byte(script.ReadFile(arguments[0])+arguments[1]+"\n"), 0o666))
}
