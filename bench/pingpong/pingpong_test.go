// Package pingpong_test times two tasks that pass a number back and forth, beside two goroutines that do.
package pingpong_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

const rounds = 2_000_000 // as in testdata/main.sec

// withTasks builds the program, and returns a function that runs it and checks what it prints.
func withTasks(t testing.TB) func() {
	result, err := build.Compile(build.Options{Path: "testdata/main.sec", Platform: platform.Request{Profile: "release"}})
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		command, remove := result.Command(t.Context())
		if command == nil {
			t.Fatalf("the program cannot be run: %v", result.Diagnostics)
		}
		defer remove()
		if got, err := command.Output(); err != nil || string(got) != fmt.Sprintln(rounds) {
			t.Fatalf("the program printed %q (%v), want %d", got, err, rounds)
		}
	}
}

func withGoroutines() (ball int) {
	there, back := make(chan int), make(chan int)
	go func() {
		for ball := range there {
			back <- ball + 1
		}
	}()
	for range rounds {
		there <- ball
		ball = <-back
	}
	close(there)
	return ball
}

func TestEveryRoundIsPlayed(t *testing.T) { withTasks(t)() }

// BenchmarkPingPong reports the best time of a round for each. Runs alternate, so that both meet the same noise.
func BenchmarkPingPong(b *testing.B) {
	timed := func(run func()) time.Duration {
		start := time.Now()
		run()
		return time.Since(start)
	}
	tasks := withTasks(b)
	ours, theirs := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for b.Loop() {
		theirs = min(theirs, timed(func() { withGoroutines() }))
		ours = min(ours, timed(tasks))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ours)/rounds, "ns/round")
	b.ReportMetric(float64(theirs)/rounds, "go-ns/round")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-go")
}
