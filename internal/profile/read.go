// Package profile reads the counters that an instrumented program writes, and shows them as text or for pprof.
package profile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/descriptor"
)

const (
	magic   = "secc-profile"
	version = "1"
)

// Profile is the counters of one run. Sites that never counted are left out.
type Profile struct {
	Counts  []Count
	IsHeap  bool
	Peak    int64 // the most bytes that were live at once
	Opcodes []Opcode
}

// Count belongs to a site. All but Events are for the heap.
type Count struct {
	descriptor.Site
	Events, Frees, Bytes, Live, Peak int64
}

// Opcode says how often the P-code machine ran one, and at what cost in all.
type Opcode struct {
	Name        string
	Count, Cost int64
}

// Fault is what is wrong with a file.
type Fault struct {
	Line    int
	Message string
}

// Label returns the start of a site's line, which its counters follow.
func Label(site descriptor.Site) string {
	return fmt.Sprintf("%s %q %q %d %d", site.Kind, site.Function, site.File, site.Line, site.Column)
}

// Read parses a profile. It skips what comes before it, and after it all but opcodes, since firmware
// prints it among its other output.
func Read(text string) (*Profile, *Fault) {
	lines := strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, magic+" ") })
	if start < 0 {
		return nil, &Fault{1, "this is not a profile: no line starts with `" + magic + "`"}
	}
	if found := strings.TrimSpace(lines[start][len(magic):]); found != version {
		return nil, &Fault{start + 1, fmt.Sprintf("the profile has version %.20q, but this secc reads version %s", found, version)}
	}
	p, hasEnded := &Profile{}, false
	for i := start + 1; i < len(lines); i++ {
		line := fields{rest: strings.TrimSpace(lines[i])}
		switch kind := line.word(); {
		case kind == "", hasEnded && kind != "opcode":
			continue
		case kind == "end":
			hasEnded = true
		default:
			p.add(kind, &line)
		}
		if line.rest != "" {
			line.fail("the end of the line")
		}
		if line.problem != "" {
			return nil, &Fault{i + 1, line.problem}
		}
	}
	if !hasEnded {
		return nil, &Fault{len(lines), "the profile is cut short: it has no line `end`"}
	}
	slices.SortStableFunc(p.Counts, func(a, b Count) int { return a.Compare(b.Site) })
	return p, nil
}

func (p *Profile) add(kind string, line *fields) {
	switch site := descriptor.SiteKind(kind); {
	case kind == "peak":
		p.IsHeap, p.Peak = true, line.number()
	case kind == "opcode":
		p.Opcodes = append(p.Opcodes, Opcode{line.word(), line.number(), line.number()})
	case site == descriptor.CallSite, site == descriptor.LoopSite, site == descriptor.HeapSite:
		count := Count{Site: descriptor.Site{Kind: site, Function: line.text()}}
		count.Place = descriptor.Place{File: line.text(), Line: int(line.number()), Column: int(line.number())}
		if count.Events = line.number(); site == descriptor.HeapSite {
			count.Frees, count.Bytes, count.Live, count.Peak = line.number(), line.number(), line.number(), line.number()
		}
		p.Counts = append(p.Counts, count)
	default:
		line.fail("`call`, `loop`, `heap`, `peak` or `end`")
	}
}

// fields takes a line apart, and keeps its first fault.
type fields struct{ rest, problem string }

func (f *fields) fail(expected string) {
	if f.problem == "" {
		f.problem = "expected " + expected
	}
}

func (f *fields) word() string {
	word, rest, _ := strings.Cut(f.rest, " ")
	f.rest = strings.TrimSpace(rest)
	return word
}

func (f *fields) number() int64 {
	number, err := strconv.ParseUint(f.word(), 10, 63)
	if err != nil {
		f.fail("a number")
	}
	return int64(number)
}

func (f *fields) text() string {
	quoted, err := strconv.QuotedPrefix(f.rest)
	if err != nil {
		f.fail("a name in quotes")
	}
	f.rest = strings.TrimSpace(f.rest[len(quoted):])
	text, _ := strconv.Unquote(quoted)
	return text
}
