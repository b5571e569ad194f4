//go:build unix

package cli

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestUsage(t *testing.T) {
	u, c := newUser(t), &agenttest.Claude{ID: "costly-session", Clock: agenttest.LongAgo()}
	spend := func(model string, output int) string {
		return c.Record("assistant", agenttest.Object{"message": agenttest.Object{
			"id": c.At.String(), "model": model, "content": []agenttest.Object{{"type": "text", "text": "Yes"}},
			"usage": agenttest.Object{"input_tokens": 1000, "output_tokens": output, "cache_creation_input_tokens": 2000},
		}})
	}
	u.write(c.File(), c.User("Count \x1b[2Jzebras")+spend("claude-sonnet-4-5", 100_000)+spend("ours", 5))
	u.write(".claude/projects/-src-shop/costly-session/subagents/agent-child.jsonl", spend("claude-sonnet-4-5", 200_000))
	u.startIndexed()

	agenttest.Equal(t, "by model", u.run(nil, "usage --by model", 0), `MODEL              INPUT   OUTPUT  CACHE READ  CACHE WRITE     COST  UNPRICED
claude-sonnet-4-5  2,000  300,000           0        4,000    $4.52
ours               1,000        5           0        2,000  unknown     3,005
Total              3,000  300,005           0        6,000    $4.52     3,005

Cost is an estimate at API prices.
It leaves out 3,005 tokens of models with no known price, which --by model names.
`)
	u.run(nil, "usage --by month", 0, "\n2026-03 ")
	u.run(nil, "usage --by model -n 1", 0, "\n1 more ", "For all 2 models, add: --limit 0")
	u.run(nil, "usage --by session --project shop", 0, "-session  3,000", "shop: Count zebras")
	u.run(nil, "usage --by project --csv", 0, "\n\"/src/shop\",3000,300005,0,6000,3005,4.521\n")
	u.run(nil, "usage --json --model ours", 0, `"total":{"tokens":{"input":1000,"output":5,"cache_read":0,"cache_write":2000},"unpriced_tokens":3005}}`)
	u.run(nil, "usage --from 2026-04-01", 0, "No tokens found.")
	u.run(nil, "usage --by year", 2, "--by takes day, week")
	u.run(nil, "usage --json --csv", 2, "not both")
	u.run(nil, "usage --csv --to March", 1, "must be a date")
	u.run(nil, "show costly", 0,
		"Tokens: 2,000 in, 100,005 out, 4,000 cache write; about $1.51 at API prices + 3,005 unpriced tokens\n",
		"With 1 subagent: 3,000 in, 300,005 out, 6,000 cache write; about $4.52 at API prices + 3,005 unpriced tokens\n")
}
