package export

import "testing"

func TestACostIsNeverRoundedToFree(t *testing.T) {
	for want, got := range map[string]string{
		"": CostWords(nil, 0), "1,200 unpriced tokens": CostWords(nil, 1200), "about $0.00 at API prices": CostWords(new(0.0), 0),
		"under $0.01 at API prices": CostWords(new(0.004), 0), "about $1,235.00 at API prices + 3 unpriced tokens": CostWords(new(1234.999), 3),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
