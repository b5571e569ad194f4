package store

import (
	"slices"
	"testing"

	"whowaits/internal/session"
)

func FuzzTotalsSurvivePacking(f *testing.F) {
	f.Add(totals{{timeSpent, "", 3, figures{1, -2, 3, 1 << 50}}, {toolCalls, "Bash", 95, figures{1}}}.pack())
	f.Add([]byte{1, 200})
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = newStatsSum(StatsFilter{Borders: []session.Time{0, 1 << 30}}).addSheet(0, place{}, data)
		CostOf(nil, session.Spending(data))
		s, err := unpackTotals(0, data)
		if err != nil {
			return
		}
		s = s.summed()
		if again, err := unpackTotals(0, s.pack()); err != nil || !slices.Equal(again, s) {
			t.Fatalf("%v came back as %v: %v", s, again, err)
		}
	})
}
