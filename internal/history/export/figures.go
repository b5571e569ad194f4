package export

import (
	"fmt"
	"strconv"
	"strings"

	"whowaits/internal/session"
)

// Count writes a number that is not negative, such as 12,345.
func Count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Dollars writes an amount to the cent, and one that would round to nothing as <$0.01.
func Dollars(usd float64) string {
	cents := int64(usd*100 + 0.5)
	if cents == 0 && usd > 0 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%s.%02d", Count(cents/100), cents%100)
}

// TokenWords writes the four counts as a session's page does.
func TokenWords(t session.Tokens) string {
	words := Count(t.Input) + " in, " + Count(t.Output) + " out"
	if t.CacheRead > 0 {
		words += ", " + Count(t.CacheRead) + " cache read"
	}
	if t.CacheWrite > 0 {
		words += ", " + Count(t.CacheWrite) + " cache write"
	}
	return words
}

// CostWords writes a cost, which is nil if unknown, and the tokens that it leaves out. It is empty if there is neither.
func CostWords(usd *float64, unpriced int64) string {
	var parts []string
	if usd != nil {
		parts = append(parts, strings.Replace("about "+Dollars(*usd), "about <", "under ", 1)+" at API prices")
	}
	if unpriced > 0 {
		parts = append(parts, Count(unpriced)+" unpriced tokens")
	}
	return strings.Join(parts, " + ")
}
