// Edit distances by two rows of a table, with copies and comparisons of whole rows.
package main

import "fmt"

const size = 200

func distance(a, b []byte, above, row []uint32) uint32 {
	for j := range len(b) + 1 {
		above[j] = uint32(j)
	}
	for i := range a {
		row[0] = uint32(i + 1)
		for j := range b {
			change := above[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, min(above[j+1], row[j])+1)
		}
		for j := range len(b) + 1 {
			above[j] = row[j]
		}
	}
	return above[len(b)]
}

func main() {
	var first [size]byte
	var above, row [size + 1]uint32
	state, total := uint32(1), uint64(0)
	for range 3000 {
		second := first
		for range state >> 27 {
			state = state*1664525 + 1013904223
			first[state>>8%size] = byte(state >> 30)
		}
		state = state*1664525 + 1013904223
		if first != second {
			total += uint64(distance(first[:], second[:size-state>>28], above[:], row[:]))
		}
	}
	fmt.Println("total", total)
}
