package profile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/secc-lang/secc/internal/descriptor"
	"github.com/secc-lang/secc/internal/diag"
)

// report is a run of tables, whose numbers stand right-aligned before a name.
type report struct{ bytes.Buffer }

type row struct {
	numbers []int64
	name    string
}

// table adds rows, largest first, unless there are none.
func (r *report) table(title string, headings []string, rows []row) {
	if len(rows) == 0 {
		return
	}
	slices.SortStableFunc(rows, func(a, b row) int { return slices.Compare(b.numbers, a.numbers) })
	if r.Len() > 0 {
		r.WriteByte('\n')
	}
	columns := tabwriter.NewWriter(r, 0, 0, 2, ' ', tabwriter.AlignRight)
	lines := []string{strings.Join(headings, "\t") + "\t  " + title}
	for _, row := range rows {
		var line string
		for _, number := range row.numbers {
			line += strconv.FormatInt(number, 10) + "\t"
		}
		lines = append(lines, line+"  "+diag.Printable(row.name))
	}
	// Writing to a buffer cannot fail.
	_, _ = fmt.Fprintln(columns, strings.Join(lines, "\n"))
	_ = columns.Flush()
}

func (c Count) place() string {
	if c.File == "" {
		return c.Function
	}
	return fmt.Sprintf("%s in %s", c.Place, c.Function)
}

// rows makes one row of the counts that have the same name, and leaves out those whose numbers are all zero.
func (p *Profile) rows(name func(Count) string, numbers func(Count) []int64) (rows []row) {
	index := map[string]int{}
	for _, count := range p.Counts {
		own := numbers(count)
		if at, known := index[name(count)]; known {
			for i, number := range own {
				rows[at].numbers[i] += number
			}
		} else if slices.Max(own) > 0 {
			index[name(count)], rows = len(rows), append(rows, row{own, name(count)})
		}
	}
	return rows
}

func function(c Count) string { return c.Function }

// of returns the events of one kind of site.
func (c Count) of(kind descriptor.SiteKind) int64 {
	if c.Kind != kind {
		return 0
	}
	return c.Events
}

// Text shows the counters by function and by line, and what was never freed.
func (p *Profile) Text() []byte {
	var r report
	if p.IsHeap {
		p.reportHeap(&r)
	} else {
		events := func(c Count) []int64 { return []int64{c.of(descriptor.CallSite), c.of(descriptor.LoopSite)} }
		r.table("function", []string{"calls", "iterations"}, p.rows(function, events))
		r.table("line", []string{"count"}, p.rows(
			func(c Count) string { return fmt.Sprintf("%s (%s)", c.place(), c.Kind) }, func(c Count) []int64 { return []int64{c.Events} }))
	}
	var opcodes []row
	for _, opcode := range p.Opcodes {
		opcodes = append(opcodes, row{[]int64{opcode.Cost, opcode.Count}, opcode.Name})
	}
	r.table("opcode", []string{"cost", "count"}, opcodes)
	return []byte(cmp.Or(r.String(), "nothing was counted\n"))
}

func (p *Profile) reportHeap(r *report) {
	r.table("function", []string{"bytes", "allocations", "frees", "live"},
		p.rows(function, func(c Count) []int64 { return []int64{c.Bytes, c.Events, c.Frees, c.Live} }))
	r.table("line", []string{"bytes", "allocations", "frees", "live", "peak"},
		p.rows(Count.place, func(c Count) []int64 { return []int64{c.Bytes, c.Events, c.Frees, c.Live, c.Peak} }))
	leaks := p.rows(Count.place, func(c Count) []int64 { return []int64{c.Live, c.Events - c.Frees} })
	r.table("never freed", []string{"bytes", "blocks"}, leaks)
	if r.Len() > 0 {
		r.WriteByte('\n')
	}
	if fmt.Fprintf(r, "at most %d bytes were live at once\n", p.Peak); len(leaks) == 0 {
		r.WriteString("everything was freed\n")
	}
}
