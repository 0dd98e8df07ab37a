// Sends samples through filters that are known only by their interface.
package main

import "fmt"

type filter interface{ next(sample int64) int64 }

type (
	gain   struct{ factor int64 }
	smooth struct{ level int64 }
	limit  struct{ highest, clipped int64 }
)

func (g *gain) next(sample int64) int64 { return sample * g.factor / 16 }

func (s *smooth) next(sample int64) int64 {
	s.level += (sample - s.level) >> 2
	return s.level
}

func (l *limit) next(sample int64) int64 {
	if sample > l.highest {
		l.clipped++
		return l.highest
	}
	return sample
}

func apply(f filter, samples []int64) {
	for i := range samples {
		samples[i] = f.next(samples[i])
	}
}

func main() {
	limiter := &limit{highest: 60_000}
	filters := [3]filter{&gain{19}, &smooth{}, limiter}
	var samples [256]int64
	state, total := uint32(1), int64(0)
	for range 60_000 {
		for i := range samples {
			state = state*1664525 + 1013904223
			samples[i] = int64(state >> 16)
		}
		for stage := range 6 {
			apply(filters[state>>(8+stage)%3], samples[:])
		}
		total += samples[state>>24]
	}
	fmt.Println("total", total)
	fmt.Println("clipped", limiter.clipped)
}
