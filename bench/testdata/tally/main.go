// Counts and removes random keys in the built-in map.
package main

import "fmt"

func main() {
	state, total := uint32(1), uint64(0)
	for range 40 {
		counts := map[uint32]uint32{}
		for range 200_000 {
			state = state*1664525 + 1013904223
			key := state >> 17
			if state>>10&7 == 0 {
				delete(counts, key)
			} else if _, known := counts[key]; known {
				counts[key]++
			} else {
				counts[key] = 1
			}
		}
		for key, count := range counts {
			total += uint64(key) * uint64(count)
		}
	}
	fmt.Println("total", total)
}
