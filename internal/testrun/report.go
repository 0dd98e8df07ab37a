package testrun

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Separator joins the module, the test and the subtests of an identity.
const Separator = " :: "

// reporter writes the text or the JSON of a run.
type reporter struct {
	Options
	midLine bool // a test has left a line of Stdout open
	err     error
}

func (r *reporter) write(to io.Writer, data []byte) {
	if r.err == nil {
		_, r.err = to.Write(data)
	}
}

// output passes on what a test prints.
func (r *reporter) output(data []byte) {
	if r.JSON {
		r.write(r.Stderr, data)
		return
	}
	r.write(r.Stdout, data)
	r.midLine = !bytes.HasSuffix(data, []byte("\n"))
}

func (r *reporter) lines(text string) {
	if r.midLine {
		text, r.midLine = "\n"+text, false
	}
	r.write(r.Stdout, []byte(text))
}

func (r *reporter) event(object any) {
	if r.err == nil {
		encoder := json.NewEncoder(r.Stdout)
		encoder.SetEscapeHTML(false)
		r.err = encoder.Encode(object)
	}
}

// subject is how JSON names an invocation.
type subject struct {
	Event  string   `json:"event"`
	Module string   `json:"module"`
	Path   []string `json:"path"`
	File   string   `json:"file"`
	Line   int      `json:"line"`
}

func (r *reporter) identity(module string, test Test) {
	if r.JSON {
		r.event(subject{"test", module, []string{test.Name}, test.Position.File, test.Position.Line})
	} else {
		r.lines(oneLine(module+Separator+test.Name) + "\n")
	}
}

// result reports the last of a chain of invocations, each of which runs the next.
func (r *reporter) result(module string, chain []invocation, outcome Outcome) {
	var path []string
	for _, link := range chain {
		path = append(path, link.name)
	}
	last := chain[len(chain)-1]
	if outcome.succeeded() && !r.Verbose {
		last.records = slices.DeleteFunc(last.records, func(made record) bool { return made.kind == logRecord })
	}
	if r.JSON {
		r.resultEvent(subject{"result", module, path, last.position.File, last.position.Line}, outcome, last.records)
		return
	}
	var text strings.Builder
	state := [...]string{Passed: "PASS", Failed: "FAIL", Skipped: "SKIP", Faulted: "FAULT", TimedOut: "TIMEOUT"}[outcome]
	fmt.Fprintf(&text, "%s %s\n", state, oneLine(module+Separator+strings.Join(path, Separator)))
	for _, made := range last.records {
		fmt.Fprintf(&text, "    %s:%d:%d: %s\n", oneLine(made.position.File), made.position.Line, made.position.Column, made.headline())
		if made.kind == unequalRecord {
			fmt.Fprintf(&text, "        expected: %s\n        actual:   %s\n", oneLine(made.expected), oneLine(made.actual))
		}
	}
	r.lines(text.String())
}

// headline indents the later lines of a message, so that none can pass for a result.
func (r record) headline() string {
	lines := strings.Split(r.message, "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	switch message := strings.Join(lines, "\n        "); {
	case r.kind == errorRecord && message != "":
		return message
	case r.kind == errorRecord:
		return string(r.kind) + ": " + oneLine(r.cause)
	case message != "":
		return string(r.kind) + ": " + message
	}
	return string(r.kind)
}

// oneLine writes control characters as Sec's escapes, so that they show, and steer no terminal.
func oneLine(text string) string {
	var out strings.Builder
	for _, scalar := range text {
		switch {
		case scalar == '\n':
			out.WriteString(`\n`)
		case scalar != '\t' && unicode.IsControl(scalar):
			fmt.Fprintf(&out, `\x%02X`, scalar)
		default:
			out.WriteRune(scalar)
		}
	}
	return out.String()
}

func (r *reporter) resultEvent(about subject, outcome Outcome, records []record) {
	type entry struct {
		Kind     recordKind `json:"kind"`
		File     string     `json:"file"`
		Line     int        `json:"line"`
		Column   int        `json:"column"`
		Message  string     `json:"message"`
		Expected string     `json:"expected,omitempty"`
		Actual   string     `json:"actual,omitempty"`
		Cause    string     `json:"error,omitempty"`
	}
	entries := make([]entry, len(records))
	for i, made := range records {
		entries[i] = entry{made.kind, made.position.File, made.position.Line, made.position.Column, made.message, made.expected, made.actual, made.cause}
	}
	name := [...]string{Passed: "passed", Failed: "failed", Skipped: "skipped", Faulted: "fault", TimedOut: "timeout"}[outcome]
	r.event(struct {
		subject
		Outcome string  `json:"outcome"`
		Records []entry `json:"records"`
	}{about, name, entries})
}

func (r *reporter) summary(s Summary, nothing string) {
	optional := func(before string, count int, after string) string {
		if count == 0 {
			return ""
		}
		return before + strconv.Itoa(count) + after
	}
	switch {
	case r.JSON:
		r.event(struct {
			Event string `json:"event"`
			Summary
		}{"summary", s})
	case s.Passed+s.Failed+s.Skipped+s.Faulted > 0:
		r.lines(fmt.Sprintf("\n%d passed, %d failed, %d skipped%s%s\n", s.Passed, s.Failed, s.Skipped,
			optional(", ", s.Faulted, " faulted"), optional(", ", s.Excluded, " excluded")))
	case s.Status == AllPassed:
		r.lines(optional("", s.Excluded, " excluded\n") + nothing + "\n")
	}
}
