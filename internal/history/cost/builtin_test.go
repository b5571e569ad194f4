package cost

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"whowaits/internal/session"
)

// The cases are what the table's source charges by its own code. "make prices" writes them.
func TestPricesAgreeWithTheirSource(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.tsv")
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
	if len(cases) < 3000 {
		t.Fatalf("only %d cases", len(cases))
	}
	table := New(nil)
	for _, line := range cases {
		field := strings.Split(line, "\t")
		number := func(i int) int64 {
			n, err := strconv.ParseInt(field[i], 10, 64)
			if err != nil {
				t.Fatal(err)
			}
			return n
		}
		model := table.Model(field[0])
		want, err := strconv.ParseFloat(field[7], 64)
		if known := err == nil; known != (model != nil) {
			t.Errorf("%s: found %v", line, model)
			continue
		}
		tokens := session.Tokens{Input: number(2), Output: number(3), CacheRead: number(4), CacheWrite: number(5)}
		at := session.Time(number(1))
		got := model.Price(Use{at, tokens, number(6), tokens.Sent()})
		if math.Abs(got.Dollars-want) > 1e-9 || got.Priced+got.Unpriced != tokens.Sum() {
			t.Errorf("%s: got %+v", line, got)
		}
		if stored := model.Price(Use{at - at%quarter, tokens, number(6), Band(tokens.Sent())}); stored != got {
			t.Errorf("%s: by its quarter and band it costs %+v, not %+v", line, stored, got)
		}
	}
}

const quarter = 15 * 60 * 1000

// A new table must not depend on more than stored totals keep apart.
func TestTableCanBeApplied(t *testing.T) {
	for _, p := range builtin().Providers {
		for _, id := range p.Also {
			if builtin().withID(id) == nil {
				t.Errorf("%s sells the models of %s, which is missing", p.ID, id)
			}
		}
		for _, l := range p.Models {
			for _, r := range slices.Concat(l.Rates, l.Speeds["fast"], l.Speeds["flex"]) {
				if r.Above != 0 && !slices.Contains(session.SizeEdges[:], r.Above) {
					t.Errorf("%s: add %d to session.SizeEdges", l.ID, r.Above)
				}
				if r.From%quarter != 0 || r.Daily != nil && (r.Daily[0]%quarter != 0 || r.Daily[1]%quarter != 0) {
					t.Errorf("%s: a price changes within a quarter of an hour", l.ID)
				}
			}
		}
	}
}

func TestTheManualCreditsTheTable(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/cost.md")
	if err != nil {
		t.Fatal(err)
	}
	origin := Builtin()
	for _, fact := range []string{origin.Source, origin.Version, origin.Date} {
		if fact == "" || !strings.Contains(string(manual), fact) {
			t.Errorf("docs/cost.md does not say %q", fact)
		}
	}
}

func TestNameTellsTheSeller(t *testing.T) {
	for name, want := range map[string][2]string{
		"claude-sonnet-4-5-20250929":                         {"anthropic", "claude-sonnet-4-5"},
		"claude-opus-4-6[1m]":                                {"anthropic", "claude-opus-4-6"},
		"anthropic/claude-sonnet-4.5":                        {"anthropic", "claude-sonnet-4-5"},
		"claude-sonnet-4-5@20250929":                         {"google", "claude-sonnet-4-5"},
		"vertex_ai/claude-sonnet-4-5":                        {"google", "claude-sonnet-4-5"},
		"models/gemini-2.5-pro":                              {"google", "gemini-2.5-pro"},
		"projects/p/publishers/google/models/gemini-2.5-pro": {"google", "gemini-2.5-pro"},
		"qwen/qwen3-coder-plus":                              {"openrouter", "qwen/qwen3-coder-plus"},
		"eu.anthropic.claude-opus-5":                         {"aws", "regional.anthropic.claude-opus-5"},
		"bedrock/global.anthropic.claude-opus-5":             {"aws", "global.anthropic.claude-opus-5"},
		"arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5": {"aws", "regional.anthropic.claude-opus-5"},
	} {
		models := builtin().withID(want[0]).Models
		i := slices.IndexFunc(models, func(l listing) bool { return l.ID == want[1] })
		if got := builtin().find(name); i < 0 || got != &models[i] {
			t.Errorf("%s is %+v, want %v", name, got, want)
		}
	}
}

func BenchmarkFirstPrice(b *testing.B) {
	for b.Loop() {
		decode().find("claude-opus-5-5")
	}
}

func TestDottedNamesHaveTheirPrices(t *testing.T) {
	for name, want := range map[string]string{
		"claude-sonnet-4.5": "claude-sonnet-4-5", "claude-opus-4.8": "claude-opus-4-8", "gpt-5.4": "gpt-5.4",
		"claude-fable-5.1": "claude-fable-5-1", "github-copilot/claude-opus-4.8-fast": "claude-opus-4.8-fast",
		"github-copilot/mai-code-1.1-flash": "mai-code-1.1-flash",
	} {
		if l := builtin().find(name); l == nil || l.ID != want {
			t.Errorf("%s is priced as %+v, not as %s", name, l, want)
		}
	}
}
