package cost

import (
	"testing"
	"time"

	"whowaits/internal/config"
	"whowaits/internal/session"
)

func on(month time.Month) session.Time {
	return session.Time(time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC).UnixMilli())
}

func TestTheUsersPricesLieOverTheBuiltIn(t *testing.T) {
	input := func(usd float64) [5]*float64 { return [5]*float64{&usd} }
	table := New([]config.Price{
		{Model: "Own", USD: input(2), Above: 32_000},
		{Model: "own", USD: input(1)},
		{Model: "free", USD: input(0)},
		{Model: "claude-haiku-4-5", USD: input(7), From: on(time.June)},
		{Model: "claude-opus-4-5", USD: input(8)},
		{Model: "claude-opus-4-5-20251101", USD: input(9)},
		{Model: "claude-opus-4-6 (fast)", USD: input(30)},
	})
	const million = 1_000_000
	for _, test := range []struct {
		model string
		use   Use
		want  Sum
	}{
		{"OWN", Use{RequestSize: 32_000}, Sum{1, million, 0}},
		{"own", Use{RequestSize: 32_001}, Sum{2, million, 0}},
		{"own", Use{Tokens: session.Tokens{CacheRead: 5, CacheWrite: 2}, CacheWrite1h: 1}, Sum{1, million, 7}},
		{"own-2", Use{}, Sum{Unpriced: million}},
		{"free", Use{}, Sum{0, million, 0}},
		{"claude-haiku-4-5-20251001", Use{At: on(time.June) - 1}, Sum{1, million, 0}},
		{"claude-haiku-4-5-20251001", Use{At: on(time.June)}, Sum{7, million, 0}},
		{"claude-opus-4-5-20251101", Use{}, Sum{9, million, 0}},
		{"claude-opus-4-6", Use{}, Sum{5, million, 0}},
		{"claude-opus-4-6 (fast)", Use{}, Sum{30, million, 0}},
		{"claude-opus-4-5 (fast)", Use{}, Sum{Unpriced: million}},
		{"claude-sonnet-4-5", Use{}, Sum{3, million, 0}},
	} {
		test.use.Tokens.Input = million
		if got := table.Model(test.model).Price(test.use); got != test.want {
			t.Errorf("%s %+v costs %+v, want %+v", test.model, test.use, got, test.want)
		}
	}
	if got := (*Table)(nil).Model("claude-opus-4-5").Price(Use{Tokens: session.Tokens{Input: million}}); got.Dollars != 5 {
		t.Errorf("with no settings it costs %+v", got)
	}
}

func TestWhatHasNoPriceIsNotFree(t *testing.T) {
	m := session.Message{Kind: session.Usage, At: on(time.May), Tokens: &session.Tokens{Input: 1, Output: 2, CacheWrite: 4}, CacheWrite1h: 3}
	// The table lists the second with no prices, and the third with none so early.
	for _, model := range []string{"mock-model", "cerebras/qwen-3-coder-480b", "gpt-5.5 (fast)", ""} {
		if got := New(nil).Model(model).Price(UseOf(&m)); got != (Sum{Unpriced: 7}) || got.USD() != nil {
			t.Errorf("%q costs %+v", model, got)
		}
	}
	if usd := (Sum{Unpriced: 7}).Plus(Sum{0.1, 1, 0}).Plus(Sum{0.2, 1, 0}).USD(); usd == nil || *usd != 0.3 {
		t.Errorf("a sum that is partly priced is %v", usd)
	}
}

func TestACachePriceThatIsNotListedIsNotGuessed(t *testing.T) {
	// Each kind has a bit of its own: reads, five-minute writes and one-hour writes.
	use := Use{At: on(time.December), Tokens: session.Tokens{CacheRead: 1, CacheWrite: 2 + 4}, CacheWrite1h: 4}
	for model, unpriced := range map[string]int64{
		"claude-sonnet-4-5":               0,
		"github-copilot/claude-haiku-4.5": 4,
		"gpt-5":                           4, // OpenAI has no fee for filling its cache
		"gemini-2.5-flash-preview":        1 + 2 + 4,
	} {
		if got := New(nil).Model(model).Price(use); got.Unpriced != unpriced {
			t.Errorf("%s costs %+v, want %d tokens unpriced", model, got, unpriced)
		}
	}
}
