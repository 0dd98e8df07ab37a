package libtest

import (
	"flag"
	"strconv"
	"strings"
	"testing"
)

var (
	stressRuns     = flag.Int("stress-runs", 3, "how many seeds TestStress tries")
	stressMessages = flag.Int("stress-messages", 10_000, "how many messages each run of TestStress passes")
)

func TestStress(t *testing.T) {
	onEachTarget(t, "stress", func(t *testing.T, p program) {
		for seed := range *stressRuns {
			if got := string(p.filter(t, nil, strconv.Itoa(*stressMessages), strconv.Itoa(seed))); got != "nothing was lost or repeated\n" {
				t.Errorf("seed %d: %s", seed, got)
			}
		}
	})
}

func TestExhaustion(t *testing.T) {
	for _, target := range targets() {
		t.Run(target, func(t *testing.T) {
			p := compile(t, "crowd", target, "limits.max_threads=3", "limits.max_detached_tasks=2")
			for _, c := range []struct {
				mode, output string
				status       int
			}{
				{"task overflow", "panic: stack overflow\n", 101},
				{"thread overflow", "panic: stack overflow\n", 101},
				{"environment", "Completed\n", 0},
				{"threads", strings.Repeat("one more\n", 3) + "ResourceLimit\n", 0},
				{"tasks", "one more\none more\npanic: panic.assertion-failed: there are already `max_detached_tasks` detached tasks at crowd.sec:48:17\n", 101},
			} {
				command := p.command(t, c.mode)
				output, err := command.CombinedOutput()
				if string(output) != c.output || command.ProcessState.ExitCode() != c.status {
					t.Errorf("%s: it printed %q (%v), want %q and the status %d", c.mode, output, err, c.output, c.status)
				}
			}
		})
	}
}
