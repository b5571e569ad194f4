package store

import (
	"testing"

	"whowaits/internal/history/cost"
	"whowaits/internal/session"
)

func spent(id, parent string, output int64) Update {
	b := turn(id, firstBorder)
	b.Details.ParentID = parent
	b.Add(session.Message{Kind: session.Usage, At: firstBorder, Model: sonnet, Tokens: &session.Tokens{Output: output}})
	return Update{SessionID: id, Batch: b}
}

func TestWhatFormat1StoredIsPriced(t *testing.T) {
	location := newLocation(t)
	r := newRigAt(t, location, session.Machine{ID: "m"})
	r.ingest(Update{SessionID: "old", Batch: turn("old", firstBorder)}, Update{SessionID: "damaged", Batch: turn("damaged", firstBorder)})
	// In quarter 73, 1,000 tokens out and 2,000 into the cache.
	sheet := append(appendField([]byte{3}, sonnet), 1, 73, 0b1010, 0xe8, 0x07, 0xd0, 0x0f)
	must(t, r.write(t.Context(), func(t *tx) error {
		t.exec(`UPDATE sessions SET spending = NULL`)
		t.exec(`UPDATE session_stats SET sheet = ? WHERE session_id = 'old'`, sheet)
		t.exec(`UPDATE session_stats SET sheet = ? WHERE session_id = 'damaged'`, sheet[:9])
		t.exec(`UPDATE day_stats SET sheets = ?`, appendField(appendField(appendField(nil, "claude"), shop), sheet))
		return nil
	}))
	r = newRigAt(t, location, session.Machine{ID: "m"})
	r.ingest(Update{SessionID: "new", Batch: turn("new", firstBorder)})
	want := cost.Sum{Dollars: 0.0225, Priced: 3000}
	same(t, "the session, and its project",
		[]cost.Sum{CostOf(nil, r.session("old").Spending), r.stats(StatsFilter{Borders: borders(1)}).Projects[shop].Cost}, []cost.Sum{want, want})
	equal(t, "left for the next start", r.count("sessions WHERE spending IS NULL"), 0)
}

func TestSubagentsCountAtAnyDepth(t *testing.T) {
	r := newRig(t)
	r.ingest(spent("top", "", 1), spent("child", "top", 2), spent("grandchild", "child", 4), spent("orphan", "gone", 8),
		spent("hen", "egg", 16), spent("egg", "hen", 32))
	for id, want := range map[string][2]int64{"top": {2 + 4, 2}, "child": {4, 1}, "orphan": {}, "hen": {32, 1}} {
		used, count, err := r.UsedBySubagents(t.Context(), nil, id)
		must(t, err)
		equal(t, "below "+id, [2]int64{used.Tokens.Output, int64(count)}, want)
	}
	rows, err := r.UsageBySession(t.Context(), UsageFilter{})
	must(t, err)
	got := map[string]int64{}
	for _, row := range rows {
		got[row.Key] = row.Tokens.Output
	}
	equal(t, "by session", got, map[string]int64{"top": 1 + 2 + 4, "orphan": 8, "hen": 16, "egg": 32})
}
