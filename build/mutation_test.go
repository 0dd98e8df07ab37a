package build_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

var (
	mutants     = flag.Int("mutants", 300, "how many mutated programs TestMutatedProgramsNeverCrash compiles")
	firstMutant = flag.Int("first-mutant", 0, "the seed of the first of them")
)

// TestMutatedProgramsNeverCrash compiles and links conformance programs with tokens changed and lines dropped.
// Most still parse, so they reach the checker. Each must give diagnostics or a working program, never an internal error.
func TestMutatedProgramsNeverCrash(t *testing.T) {
	paths, err := filepath.Glob("../testdata/conformance/*/*.sec")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs to mutate: %v", err)
	}
	path := filepath.Join(t.TempDir(), "mutant.sec")
	seen, linked, compared := map[string]bool{}, 0, 0
	for seed := *firstMutant; seed < *firstMutant+*mutants; seed++ {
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
		request := platform.Request{Target: targets[seed%len(targets)], Profile: []string{"debug", "release", "size"}[seed%3]}
		result, err := build.Compile(build.Options{Path: path, Platform: request, Verify: true, Workers: 1})
		switch {
		case result.Output != nil:
			linked++
			if !unpredictable.MatchString(mutant) && sameInBothProfiles(t, path, fmt.Sprintf("seed %d, %s with %q", seed, original, changes)) {
				compared++
			}
		case err != nil && !seen[err.Error()]:
			seen[err.Error()] = true
			t.Errorf("seed %d, %s with %q: %v", seed, original, changes, err)
		case err == nil && result.Output == nil && describe(result.Diagnostics) == "":
			t.Errorf("seed %d, %s with %q: no output and no diagnostic", seed, original, changes)
		}
	}
	t.Logf("%d of %d mutants were linked, and %d of those were run to their end", linked, *mutants, compared)
}

// unpredictable matches what can crash a program, reach outside it, or make two runs differ.
var unpredictable = regexp.MustCompile(`\b(unsafe|extern|asm|spawn|Ptr|Context)\b|"(io|os|temporal|random|platform)\b|// (hosted|target|device):`)

// sameInBothProfiles fails the test if a program dies by a signal, or if optimisation changes what it does.
// It reports whether both runs came to an end that can be compared.
func sameInBothProfiles(t *testing.T, path, name string) bool {
	var outcomes []outcome
	for _, profile := range []string{"debug", "release"} {
		result, err := build.Compile(build.Options{Path: path, Platform: platform.Request{Profile: profile}, Verify: true, Workers: 1})
		if err != nil {
			t.Errorf("%s, in %s: %v", name, profile, err)
		}
		if result.Output == nil { // it is for another word size
			return false
		}
		got, ended := runFor(t, result, time.Second) // a change may have made it endless
		if !ended || strings.Contains(got.stderr, "panic: stack overflow") {
			return false
		}
		outcomes = append(outcomes, got)
	}
	if outcomes[0] != outcomes[1] || outcomes[0].status < 0 {
		t.Errorf("%s: debug gives %.300v, and release %.300v", name, outcomes[0], outcomes[1])
	}
	return true
}

var (
	anyToken   = regexp.MustCompile(`"(\\.|[^"\\])*"|\w+|[-+*/%&|^<>=!:.]+|\S`)
	number     = regexp.MustCompile(`\b\d+\b`)
	operator   = regexp.MustCompile(` [-+*/%&|^<>=!]+ `)
	operators  = strings.Fields("+ - * / % & | ^ << >> < <= > == != && || = += <<= <- .. ..<")
	numbers    = strings.Fields("0 1 7 31 32 63 64 127 128 255 256 4096 65536 2147483647 2147483648 4294967296 9223372036854775807 18446744073709551615")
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
		switch choice := random.IntN(14); {
		case len(places) == 0 || strings.HasPrefix(lines[at], "//"):
			continue
		case choice == 0:
			lines[at] = ""
		case choice == 1:
			lines[at] += "\n" + lines[random.IntN(len(lines))]
		case choice >= 12:
			lines[at] = moveToken(random, lines[at], anyToken.FindAllString(text, -1))
		case choice >= 10 && number.MatchString(lines[at]):
			lines[at] = replaceOne(random, lines[at], number, numbers[random.IntN(len(numbers))])
		case choice >= 8 && operator.MatchString(lines[at]):
			lines[at] = replaceOne(random, lines[at], operator, " "+operators[random.IntN(len(operators))]+" ")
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

func replaceOne(random *rand.Rand, line string, pattern *regexp.Regexp, replacement string) string {
	places := pattern.FindAllStringIndex(line, -1)
	place := places[random.IntN(len(places))]
	return line[:place[0]] + replacement + line[place[1]:]
}

// moveToken drops a token of any kind, or puts another in its place or before it.
func moveToken(random *rand.Rand, line string, others []string) string {
	places := anyToken.FindAllStringIndex(line, -1)
	place, other := places[random.IntN(len(places))], others[random.IntN(len(others))]
	choices := []string{"", other, other + " " + line[place[0]:place[1]]}
	return line[:place[0]] + choices[random.IntN(len(choices))] + line[place[1]:]
}
