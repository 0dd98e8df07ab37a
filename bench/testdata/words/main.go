// Builds a text from numbers and syllables, then splits and searches it.
package main

import (
	"fmt"
	"strings"
)

func compose(state uint32) string {
	syllables := [8]string{"ka", "lo", "min", "tra", "se", "on", "vir", "u"}
	var text strings.Builder
	for range 20_000 {
		state = state*1664525 + 1013904223
		text.WriteString(syllables[state>>29])
		text.WriteString(syllables[state>>26&7])
		if state>>24&3 == 0 {
			fmt.Fprintf(&text, "%d", state%1000)
		}
		text.WriteString(" ")
	}
	return text.String()
}

func main() {
	var letters, matches uint64
	for round := range uint32(300) {
		for word := range strings.SplitSeq(compose(round), " ") {
			letters += uint64(len(word))
			if strings.HasPrefix(word, "tra") || word == "kalo" || strings.Contains(word, "no") {
				matches++
			}
		}
	}
	fmt.Println("letters", letters)
	fmt.Println("matches", matches)
}
