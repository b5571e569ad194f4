//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

// Each agent gets our server by the line that docs/mcp.md gives, and searches with it.
func TestAnAgentSearchesThroughOurMCPServer(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(filepath.Join(root, "docs", "mcp.md"))
	check(t, err)
	for _, tc := range []struct {
		agent  agent
		run    string // takes a prompt, and may use the tool unasked
		expose func(installed)
		joins  bool // without our hooks
	}{
		{claude, "--allowedTools mcp__whowaits -p", func(in installed) { in.env = append(in.env, "ENABLE_TOOL_SEARCH=false") }, true},
		{codex, "exec", nil, true},
		{gemini, "--yolo -p", nil, false},
		{qwen, "--allowed-tools mcp__whowaits__search_sessions -p", func(in installed) {
			in.write(qwenSettings, strings.Replace(in.read(qwenSettings), `"command":`, `"alwaysLoadTools": true, "command":`, 1))
		}, true},
		{opencode, "run", nil, false},
	} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			in := install(t, tc.agent)
			// The default places, since some agents keep their environment from their servers.
			in.data = filepath.Join(in.home, ".local", "share", "whowaits")
			in.write(".local/share/whowaits/token", harness.Token)
			planted := agenttest.Claude{ID: "planted", Clock: agenttest.LongAgo()}
			in.write(planted.File(), planted.User("Name the release")+planted.Reply("Call it quokka, with password=hunter2"))
			d := in.serve()

			_, line, found := strings.Cut(string(manual), "`"+in.name+" mcp add ")
			line, _, _ = strings.Cut(line, " whowaits mcp`")
			if !found {
				t.Fatal("the manual has no line for it")
			}
			in.mustRun(in.bin, slices.Concat([]string{"mcp", "add"}, strings.Fields(line), []string{binary, "mcp"})...)
			if tc.expose != nil {
				tc.expose(in)
			}
			if !tc.joins {
				in.setUp()
			}
			mentions(t, in.mustRun(in.bin, append(strings.Fields(tc.run), "Where was quokka? [search]")...), "The tool call is finished.")

			answer := awaitOneCall(in, d)
			mentions(t, answer, "session planted claude", "Call it quokka, with password=[redacted]")
			if strings.Contains(answer, "Where was") {
				t.Errorf("the agent found its own prompt:\n%s", answer)
			}
		})
	}
}

// awaitOneCall waits until the server and the agent have both recorded the call, which
// counts once, and returns what the agent was told.
func awaitOneCall(in installed, d daemon) string {
	t := in.t
	t.Helper()
	logs, _ := filepath.Glob(filepath.Join(in.data, "mcp", "*.jsonl"))
	if len(logs) != 1 {
		t.Fatalf("the server left the logs %q", logs)
	}
	process := "/api/agents/" + strings.TrimSuffix(filepath.Base(logs[0]), ".jsonl")
	var answer string
	eventually(t, func() string {
		var recorded wire.CallPage
		if err := d.Get(t.Context(), process+"/calls", &recorded); err != nil || len(recorded.Calls) != 1 || !recorded.Calls[0].Finished {
			return fmt.Sprint("the server's own record: ", dump(recorded), err)
		}
		page := d.api().Sessions()
		all, calls := slices.Concat(page.Running, page.Sessions), 0
		for _, c := range page.Clients {
			calls += c.Calls
		}
		if len(all) != 2 || calls != 1 || all[0].Calls != 1 || *all[0].Client != in.name {
			return "want the planted session and the agent's, with one call in all: " + dump(page)
		}
		messages := d.api().Messages(all[0].ID).Messages
		for _, m := range messages {
			if m.Kind == "result" && !m.IsError {
				answer = m.Text
				return ""
			}
		}
		return "the agent's transcript has no answer: " + dump(messages)
	})
	return answer
}
