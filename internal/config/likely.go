package config

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// likely returns the one of names that was probably meant by typed, or "". near says
// that it differs by a typo. Otherwise the two only begin or end alike.
func likely(typed string, names []string) (name string, near bool) {
	const stem = 4
	best := 3
	for _, candidate := range names {
		// One typo is allowed for every four letters.
		if distance := typos(typed, candidate); distance < best && distance <= max(len(typed), len(candidate))/4 {
			name, best = candidate, distance
		}
	}
	if name != "" || len(typed) < stem {
		return name, name != ""
	}
	for _, candidate := range names {
		alike := strings.HasPrefix(candidate, typed) || strings.HasSuffix(candidate, "-"+typed) ||
			strings.HasPrefix(typed, candidate+"-") || len(candidate) >= stem && strings.Contains(typed, candidate)
		if alike && (name == "" || typos(typed, candidate) < typos(typed, name)) {
			name = candidate
		}
	}
	return name, false
}

// typos is the edit distance, in which two neighbours that changed places count once.
func typos(a, b string) int {
	for i := range len(a) - 1 {
		if len(a) == len(b) && a[i] != b[i] && a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(a, b)
}
