package match

import "strings"

// Normal is the same for names that differ only in letter case or in what separates their words.
func Normal(key string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(key)))
}

// Nearest returns the candidate that written is a misspelling of, or a part of, if any.
func Nearest(written string, candidates []string) string {
	written = Normal(written)
	best, bestDistance := "", max(len(written)/3, 1)+1
	for _, candidate := range candidates {
		if d := editDistance(written, Normal(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	for _, candidate := range candidates {
		if name := Normal(candidate); best == "" && len(written) > 3 && (strings.Contains(name, written) || strings.HasPrefix(written, name)) {
			best = candidate
		}
	}
	return best
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b string) int {
	before, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(last[j], row[j-1], last[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = last[j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], before[j-2]+1)
			}
		}
		before, last, row = last, row, before
	}
	return last[len(b)]
}
