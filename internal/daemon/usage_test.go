//go:build unix

package daemon

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

// For a million tokens it costs $3 in, $15 out, $0.30 from the cache and $3.75 into it, or $6
// for an hour. A request of more than 200,000 has $6 in.
const sonnet = "claude-sonnet-4-5-20250929"

// spend returns a response with this usage, and with some fields over the record's.
func spend(c *agenttest.Claude, model string, usage, fields object) string {
	fields["message"] = object{
		"id": fmt.Sprint(c.ID, c.At.UnixNano()), "model": model, "stop_reason": "end_turn", "usage": usage,
		"content": []object{{"type": "text", "text": "Yes"}},
	}
	return c.Record("assistant", fields)
}

func (r *rig) usage(query string) wire.Usage {
	return get[wire.Usage](r, "/api/usage?"+query)
}

func dollars(usd float64, unpriced int64) wire.Cost {
	return wire.Cost{CostUSD: &usd, UnpricedTokens: unpriced}
}

func TestASessionHasOneCostEverywhere(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), &agenttest.Claude{ID: "top", Clock: agenttest.LongAgo()}
	own := c.User("=1+1") + spend(c, sonnet, object{
		"input_tokens": 1000, "output_tokens": 2000, "cache_read_input_tokens": 100_000, "cache_creation_input_tokens": 30_000,
		"cache_creation": object{"ephemeral_5m_input_tokens": 20_000, "ephemeral_1h_input_tokens": 10_000},
	}, object{}) + spend(c, "ours", object{"input_tokens": 7}, object{})
	r.Write(c.File(), own)
	child := &agenttest.Claude{ID: "top", Clock: agenttest.Clock{At: c.At}}
	r.Write(".claude/projects/-src-shop/top/subagents/agent-child.jsonl", spend(child, sonnet, object{"input_tokens": 500_000}, object{"uuid": "child"}))
	fork := &agenttest.Claude{ID: "fork", Clock: agenttest.Clock{At: c.At.Add(time.Hour)}}
	r.Write(fork.File(), strings.ReplaceAll(own, `"sessionId":"top"`, `"sessionId":"fork"`), fork.User("again"), spend(fork, "ours", object{"output_tokens": 9}, object{}))
	r.start()
	r.claudeSays("top", "busy", time.Now())

	want := dollars(0.198, 7)
	family := &wire.Family{Subagents: 1, Tokens: wire.Tokens{Input: 501_007, Output: 2000, CacheRead: 100_000, CacheWrite: 30_000}, Cost: dollars(3.198, 7)}
	equal(t, "the session", []any{r.api().Session("top").Cost, r.api().Session("top").WithSubagents}, []any{want, family})
	equal(t, "the fork", r.api().Session("fork").Cost, wire.Cost{UnpricedTokens: 9})
	r.eventually("the live row has a cost", func() bool { return r.row("top").CostUSD != nil })
	equal(t, "the live row and the list", []wire.Cost{r.row("top").Cost, r.api().Sessions().Running[0].Cost}, []wire.Cost{want, want})
	s, all := r.api().Stats("from=2026-03-01&to=2026-03-01&tz=UTC"), dollars(3.198, 16)
	equal(t, "the figures", []wire.Cost{s.Total.Cost, s.Days[0].Cost, s.Projects[0].Cost, s.Clients[0].Cost, s.Models[0].Cost, s.Models[1].Cost},
		[]wire.Cost{all, all, all, all, dollars(3.198, 0), {UnpricedTokens: 16}})

	for _, format := range []string{"md", "html"} {
		file := strings.ReplaceAll(r.do("GET", "/api/agents/top/export?format="+format, "").Body, `\`, "")
		for _, words := range []string{
			"1,007 in, 2,000 out, 100,000 cache read, 30,000 cache write", "about $0.20 at API prices + 7 unpriced tokens", "501,007 in", "about $3.20",
		} {
			equal(t, format+" has "+words, strings.Contains(file, words), true)
		}
	}
	equal(t, "JSON", r.do("GET", "/api/agents/top/export?format=json", "").field("session.[cost_usd,with_subagents.cost_usd]"), "[0.198,3.198]")
	equal(t, "CSV", r.do("GET", "/api/usage?by=session&format=csv", "").Body, `session,title,client,project,input,output,cache_read,cache_write,unpriced_tokens,cost_usd
"top","'=1+1","claude","/src/shop",501007,2000,100000,30000,7,3.198
"fork","again","claude","/src/shop",0,9,0,0,9,`)

	r.Write(".config/whowaits/config.toml", "[[prices]]\nmodel = 'ours'\ninput = 1000\noutput = 0\n")
	r.start()
	equal(t, "with a new price", []wire.Cost{r.api().Session("top").Cost, r.api().Session("fork").Cost}, []wire.Cost{dollars(0.205, 0), dollars(0, 0)})
}

func TestAnotherMachinesRowHasACost(t *testing.T) {
	t.Parallel()
	postgres, _ := pgtest.ForTest(t)
	database, err := postgres.NewDatabase(t.Context())
	must(t, err)
	laptop, server, c := newMember(t, "laptop", database).start(), newMember(t, "server", database).start(), &agenttest.Claude{ID: "s"}
	server.Write(c.File(), c.User("go"), spend(c, sonnet, object{"output_tokens": 1000}, object{}))
	server.claudeSays("s", "busy", time.Now())
	laptop.eventually("the row has a cost", func() bool { return laptop.row("s").CostUSD != nil })
	equal(t, "the cost", []wire.Cost{laptop.row("s").Cost, laptop.usage("by=session&machine=server").Total.Cost}, []wire.Cost{dollars(0.015, 0), dollars(0.015, 0)})
	equal(t, "the laptop's own", laptop.usage("by=session&machine=laptop").Rows, []wire.UsageRow{})
}

func mondayOf(at time.Time) time.Time {
	for at.Weekday() != time.Monday {
		at = at.AddDate(0, 0, -1)
	}
	return at
}

func TestEveryGroupingOfUsageHasTheSameSum(t *testing.T) {
	t.Parallel()
	r, random := newRig(t), rand.New(rand.NewPCG(15, 0))
	pick := func(of ...string) string { return of[random.IntN(len(of))] }
	type response struct {
		at            time.Time
		folder, model string
		output        int64
	}
	var responses []response
	for i := range 24 { // over the turn of a month, and New York's change of the clocks
		c := &agenttest.Claude{ID: fmt.Sprint("s", i/2), Clock: agenttest.Clock{At: time.Date(2026, 2, 20, i, i, 0, 0, time.UTC)}}
		folder, file, lines := pick("/src/shop", "/src/shop/api", "/src/blog"), c.File(), ""
		if i%2 == 1 {
			file = fmt.Sprintf(".claude/projects/-src-shop/%s/subagents/agent-%d.jsonl", c.ID, i)
		}
		for n := range 12 {
			c.At = c.At.Add(time.Duration(random.Int64N(int64(72 * time.Hour))))
			model, output := pick(sonnet, "claude-haiku-4-5", "ours"), 1+random.Int64N(9000)
			usage := object{"input_tokens": random.IntN(400_000), "output_tokens": output, "cache_creation_input_tokens": random.IntN(9000)}
			lines += spend(c, model, usage, object{"cwd": folder, "uuid": fmt.Sprint(i, "-", n)})
			responses = append(responses, response{c.At, folder, model, output})
		}
		r.Write(file, lines)
	}
	r.start()

	for range 20 {
		query := url.Values{
			"tz": {pick("UTC", "Asia/Kathmandu", "America/New_York", "Pacific/Kiritimati")}, "from": {pick("", "2026-02-25", "2026-03-08")},
			"to": {pick("", "2026-03-08", "2026-03-12")}, "project": {pick("", "shop", "/src/blog")}, "model": {pick("", "", sonnet)},
		}
		zone, err := time.LoadLocation(query.Get("tz"))
		must(t, err)
		want := map[string]map[string]int64{"day": {}, "week": {}, "month": {}, "project": {}, "model": {}}
		for _, one := range responses {
			at := one.at.In(zone)
			day, monday := at.Format(time.DateOnly), mondayOf(at)
			if day < query.Get("from") || query.Get("to") != "" && day > query.Get("to") ||
				!strings.Contains(one.folder, query.Get("project")) || !strings.HasPrefix(one.model, query.Get("model")) {
				continue
			}
			for by, key := range map[string]string{"day": day, "week": monday.Format(time.DateOnly), "month": day[:7], "project": one.folder, "model": one.model} {
				want[by][key] += one.output
			}
		}
		total := r.usage(query.Encode()).Total
		for _, by := range []string{"day", "week", "month", "project", "model", "session"} {
			asked := query.Encode() + "&by=" + by
			rows, outputs := r.usage(asked).Rows, map[string]int64{}
			var parts []wire.Used
			for _, row := range rows {
				parts, outputs[row.Key] = append(parts, row.Used), row.Tokens.Output
			}
			if by != "session" {
				equal(t, asked, outputs, want[by])
			}
			checkSum(t, asked, parts, total)
			if few := r.usage(asked + "&limit=1"); few.Rest != nil {
				checkSum(t, asked+", with a limit", []wire.Used{few.Rows[0].Used, few.Rest.Used}, total)
			}
			lines, err := csv.NewReader(strings.NewReader(r.do("GET", "/api/usage?format=csv&"+asked, "").Body)).ReadAll()
			equal(t, asked+", as CSV", []any{len(lines), err}, []any{len(rows) + 1, nil})
		}
	}
	for _, query := range []string{"from=2026-03-02&to=2026-03-01", "to=March", "tz=Mars", "by=year", "limit=-1"} {
		equal(t, query, r.do("GET", "/api/usage?"+query, "").Status, 400)
	}
}

// checkSum allows for each cost being rounded to a millionth.
func checkSum(t *testing.T, what string, parts []wire.Used, total wire.Used) {
	t.Helper()
	figures := func(u wire.Used) (all [6]float64) {
		if u.CostUSD != nil {
			all[0] = *u.CostUSD
		}
		for i, n := range []int64{u.Tokens.Input, u.Tokens.Output, u.Tokens.CacheRead, u.Tokens.CacheWrite, u.UnpricedTokens} {
			all[i+1] = float64(n)
		}
		return all
	}
	for i, left := range figures(total) {
		for _, part := range parts {
			left -= figures(part)[i]
		}
		if math.Abs(left) > 1e-6*float64(len(parts)) {
			t.Fatalf("%s: figure %d of the rows is %v off the total", what, i, left)
		}
	}
}
