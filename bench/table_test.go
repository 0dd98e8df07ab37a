package bench_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// tabulate measures each program in a benchmark of its own, and prints the ratios and their geometric means as Markdown.
func tabulate(b *testing.B, all []program, columns []string, ratios func(*testing.B, program) []float64) {
	text := fmt.Sprintf("\n| %s | %s |\n|---%s|\n", b.Name(), strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
	logSums, count := make([]float64, len(columns)), 0.0
	for _, p := range all {
		b.Run(string(p), func(b *testing.B) {
			measured := ratios(b, p)
			text += "| `" + string(p) + "` |"
			for i, ratio := range measured {
				text += fmt.Sprintf(" %.2f |", ratio)
				logSums[i] += math.Log(ratio)
				b.ReportMetric(ratio, strings.ReplaceAll(columns[i], " ", "-"))
			}
			text, count = text+"\n", count+1
			b.ReportMetric(0, "ns/op")
		})
	}
	if count == 0 { // all were skipped
		return
	}
	text += "| Geometric mean |"
	for _, sum := range logSums {
		text += fmt.Sprintf(" %.2f |", math.Exp(sum/count))
	}
	fmt.Println(text)
}
