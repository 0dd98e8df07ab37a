package diag

import "strings"

// Suggest returns the candidate that name is most likely a misspelling of. The answer does not
// depend on the order of the candidates.
func Suggest(name string, candidates []string) (string, bool) {
	written := []rune(strings.ToLower(name))
	best, bestDistance := "", min(len(written)/3, 3)
	for _, candidate := range candidates {
		if candidate == name || candidate == "" {
			continue
		}
		wanted := []rune(strings.ToLower(candidate))
		if max(len(written)-len(wanted), len(wanted)-len(written)) > bestDistance {
			continue
		}
		distance := editDistance(written, wanted)
		if distance < bestDistance || distance == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	const longest = 256 // the table is quadratic, and nobody mistypes a longer name by hand
	if len(a) > longest {
		return longest
	}
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, row[j]+1, previous[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}
