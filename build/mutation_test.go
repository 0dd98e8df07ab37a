package build_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
)

var mutants = flag.Int("mutants", 600, "how many mutated programs TestMutatedProgramsNeverCrash compiles")

// TestMutatedProgramsNeverCrash compiles conformance programs with words swapped and lines dropped.
// Most still parse, so they reach the checker. Each must give diagnostics or an output, never an internal error.
func TestMutatedProgramsNeverCrash(t *testing.T) {
	paths, err := filepath.Glob("../testdata/conformance/*/*.sec")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs to mutate: %v", err)
	}
	path := filepath.Join(t.TempDir(), "mutant.sec")
	seen := map[string]bool{}
	for seed := range *mutants {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		original := paths[random.IntN(len(paths))]
		text, err := os.ReadFile(original)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(text), "for {} }") {
			continue // it spends its time reaching the evaluator's step limit
		}
		mutant, changes := mutate(random, string(text))
		if err := os.WriteFile(path, []byte(mutant), 0o600); err != nil {
			t.Fatal(err)
		}
		result, err := build.Compile(build.Options{Path: path, Emit: build.IR, Verify: true, Workers: 1})
		switch {
		case err != nil && !seen[err.Error()]:
			seen[err.Error()] = true
			t.Errorf("seed %d, %s with %q: %v", seed, original, changes, err)
		case err == nil && result.Output == nil && describe(result.Diagnostics) == "":
			t.Errorf("seed %d, %s with %q: no output and no diagnostic", seed, original, changes)
		}
	}
}

var (
	word       = regexp.MustCompile(`\b([A-Za-z_]\w*|\d+)\b`)
	keywords   = strings.Fields("module fn let mut if else return type struct impl match for in while ref try enum union case switch")
	intrusions = strings.Fields(`0 1 -1 256 1.5 'a' "s" true None Ok() Some(1) Err(1) [] [1,2] self Self null int bool string void never error
		float32 uint64 int128 rune int[2] int[0] Option[int] RawPtr[int] c::int len fill main Missing`)
)

func mutate(random *rand.Rand, text string) (mutant string, changes []string) {
	for range 1 + random.IntN(2) {
		lines := strings.Split(text, "\n")
		at := random.IntN(len(lines))
		places := slices.DeleteFunc(word.FindAllStringIndex(lines[at], -1), func(place []int) bool {
			return slices.Contains(keywords, lines[at][place[0]:place[1]])
		})
		switch choice := random.IntN(8); {
		case len(places) == 0 || strings.HasPrefix(lines[at], "//"):
			continue
		case choice == 0:
			lines[at] = ""
		case choice == 1:
			lines[at] += "\n" + lines[random.IntN(len(lines))]
		default:
			others := word.FindAllString(text, -1)
			if choice < 4 {
				others = intrusions
			}
			place := places[random.IntN(len(places))]
			lines[at] = lines[at][:place[0]] + others[random.IntN(len(others))] + lines[at][place[1]:]
		}
		text, changes = strings.Join(lines, "\n"), append(changes, strings.TrimSpace(lines[at]))
	}
	return text, changes
}
