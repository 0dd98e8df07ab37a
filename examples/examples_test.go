package examples_test

import (
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

func TestPrimes(t *testing.T) {
	result, err := build.Compile(build.Options{Path: "primes/main.sec", Platform: platform.Request{Profile: "release"}})
	if err != nil {
		t.Fatal(err)
	}
	command, remove := result.Command(t.Context())
	if command == nil {
		t.Fatal(result.Diagnostics)
	}
	defer remove()
	const want = "78498 primes below 1000000; the largest is 999983\n"
	if got, err := command.Output(); err != nil || string(got) != want {
		t.Errorf("printed %q (%v), want %q", got, err, want)
	}
}
