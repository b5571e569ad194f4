package mcpjoin

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

func TestOnlyTheOneSessionThatHasTheCallIsJoined(t *testing.T) {
	type call struct {
		session, client, tool string
		after                 time.Duration // the server's answer
	}
	ours := call{"a", "gemini", "mcp_shop_find_tea", 20 * time.Millisecond}
	for name, c := range map[string]struct {
		calls []call
		want  string
	}{
		"the same call":     {[]call{ours}, "a"},
		"among others":      {[]call{ours, {"b", "gemini", "mcp_shop_buy", 0}, {"c", "cline", ours.tool, 0}}, "a"},
		"in two sessions":   {[]call{ours, {"b", "gemini", ours.tool, 0}}, ""},
		"at other times":    {[]call{{"a", "gemini", ours.tool, -2 * time.Second}, {"a", "gemini", ours.tool, 6 * time.Second}}, ""},
		"another process's": {[]call{{"wrapper", "gemini", "find-tea", 0}}, ""},
		"no transcript":     {nil, ""},
		"pages ago": {func() []call {
			calls := []call{ours}
			for range pageLength {
				calls = append(calls, call{"a", "gemini", "read_file", time.Minute})
			}
			return calls
		}(), "a"},
	} {
		t.Run(name, func(t *testing.T) {
			home := agenttest.NewHome(t)
			history, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "history.db"), session.Machine{ID: "m"})
			agenttest.Must(t, err)
			defer func() { _ = history.Close() }()
			answered := session.Now().Add(-time.Hour)
			for i, made := range append(c.calls, call{"p", "gemini-cli-mcp-client", "find-tea", 0}) {
				b, at := session.Batch{Details: session.Details{Client: made.client}}, answered.Add(made.after)
				if made.session == "p" || made.session == "wrapper" {
					b.Details.Title = "MCP server shop"
				}
				b.Add(session.Message{Kind: session.Call, At: at - 1, CallID: fmt.Sprint(i), Tool: made.tool})
				b.Add(session.Message{Kind: session.Result, At: at, CallID: fmt.Sprint(i)})
				agenttest.Must(t, history.Transcribe(t.Context(), made.session, b))
			}
			home.Write("mcp/p.jsonl", `{"type":"process","server":"shop"}`+"\n"+`{"type":"ca`)

			agenttest.Must(t, New(history, nil, home.Dir).join(t.Context(), process{id: "p", agent: "gemini", from: answered, to: answered}))
			log, err := os.ReadFile(home.Path("mcp/p.jsonl"))
			agenttest.Must(t, err)
			got := ""
			if found := regexp.MustCompile(`\n\{"type":"process".*"server":"shop","joined_to":"(\w+)"\}\n$`).FindSubmatch(log); found != nil {
				got = string(found[1])
			}
			agenttest.Equal(t, "joined to", got, c.want)
		})
	}
}
