package debugtest

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

// converse runs the lines of a session that start with `>`, and wants the others in the output.
func converse(t *testing.T, name string, request platform.Request, profile, setting, session string) {
	t.Helper()
	var script, want strings.Builder
	for line := range strings.Lines(numbered(t, name, session)) {
		if command, isCommand := strings.CutPrefix(strings.TrimSpace(line), "> "); isCommand {
			script.WriteString(command + "\n")
		} else {
			want.WriteString(line)
		}
	}
	wantInOrder(t, debug(t, compile(t, project(t, name, request, profile, setting)), script.String()), want.String())
}

func TestSession(t *testing.T) {
	t.Setenv("LC_ALL", "C.UTF-8")
	session := string(testtool.Must(os.ReadFile("testdata/session.txt"))(t))
	for _, machine := range machines {
		t.Run(machine.Target+machine.Device, func(t *testing.T) { converse(t, "main.sec", machine, "debug", "full", session) })
	}
}

func TestInlinedCallsInABacktrace(t *testing.T) {
	converse(t, "main.sec", machines[0], "release", "line", `> break 'secc.panic_message'
		> continue
		> backtrace
		Pick () at ./main.sec:@pick
		Outer () at ./main.sec:@outer
		main () at ./main.sec:@call
		_start ()`)
}

func TestTaskAndCollections(t *testing.T) {
	for _, machine := range machines[:2] {
		converse(t, "tasks.sec", machine, "debug", "full", `> break main.sec:@count
			> continue
			> info locals
			root = Node {label: "root", children: list[Node] []}
			results = list[Option[int]] [Option[int]::None, Option[int]::Some(3)]
			{key: "ada", value: 36}]
			words = list[string] ["one"]
			> backtrace
			Count (limit=3)
			secc_run_task ()`)
	}
}

func TestHandlerAndRegister(t *testing.T) {
	converse(t, "handler.sec", machines[4], "debug", "full", `> break OnTimer
		> continue
		> print Period
		Reload {Low: 52, High: 18}
		> backtrace
		OnTimer () at ./main.sec:@handler
		<signal handler called>
		main ()
		_start ()`)
}

// TestOptimisedValues looks at every variable of every frame, at every instruction.
func TestOptimisedValues(t *testing.T) {
	const wide = "94489280512"
	values := map[string][]string{
		"seed": {"7"}, "other": {"11"}, "limit": {"3"}, "scaled": {"137"}, "factor": {"7"}, "product": {"126"},
		"low": {"11"}, "high": {"18"}, "step": {"0", "1", "2"}, "square": {"49", "64", "81"}, "sum": {"0", "49", "113", "194"},
		"depth": {"0", "1", "2"}, "wide": {wide}, "inner": {wide, "94489280513"}, "mixed": {"0", "1"}, "deep": {"94489280515"}, "round": {"0", "1", "2"},
	}
	const script = `break Work
		continue
		delete
		set language c
		set $panic = &'secc.panic_message'
		set $steps = 0
		while $pc != ((long)$panic & ~1) && $steps++ < 400
		  backtrace -full 3
		  stepi
		end`
	for i, machine := range machines[:4] {
		output := debug(t, compile(t, project(t, "optimised.sec", machine, []string{"release", "size"}[i%2], "full")), script)
		seen := map[string]bool{}
		for _, match := range regexp.MustCompile(`(\w+) ?[=:] ?(-?\d+)`).FindAllStringSubmatch(output, -1) {
			if seen[match[1]] = true; values[match[1]] != nil && !slices.Contains(values[match[1]], match[2]) {
				t.Errorf("%s: %s", machine.Target, match[0])
			}
		}
		for _, name := range []string{"seed", "other", "limit", "scaled", "depth", "wide"} {
			if !seen[name] {
				t.Errorf("%s: %s never has a value in\n%s", machine.Target, name, output)
			}
		}
	}
}
