//go:build e2e

package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"whowaits/internal/server/wire"
)

const opencodeSettings = ".config/opencode/opencode.json"

var opencode = agent{
	name: "opencode", program: "opencode-ai/bin/opencode.exe", ready: "Ask anything", permission: "Permission required",
	configure: configureOpenCode,
	addProbe: func(in installed) {
		in.set(opencodeSettings, "mcp", map[string]any{"probe": map[string]any{"type": "local", "command": in.probe()}})
	},
}

// configureOpenCode names a real model, since both versions choose their prompt and tools by that.
func configureOpenCode(in installed) {
	in.env = append(in.env, "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
	in.write(opencodeSettings, fmt.Sprintf(`{"model":"mock/claude-sonnet-4-5","autoupdate":false,"share":"disabled",
		"permission":{"bash":"ask"},"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","models":{"claude-sonnet-4-5":{},"other":{}},
		"options":{"baseURL":"%s/v1","apiKey":"mock"}}}}`, in.model.url))
}

// reply sends a prompt through the agent's own channel.
func (v *visit) reply(text string) {
	v.t.Helper()
	check(v.t, v.d.Post(v.t.Context(), "/api/agents/"+v.id+"/reply", dump(wire.ReplyRequest{Text: text}), nil))
}

// stopTurn stops the turn, which leaves no dialog behind.
func (v *visit) stopTurn() {
	v.t.Helper()
	check(v.t, v.d.Post(v.t.Context(), "/api/agents/"+v.id+"/stop", "", nil))
	v.d.awaitStatus(v.id, "idle cancelled")
	v.term.awaitNoText(v.permission)
}

// outsideTmux starts an agent that does not know its pane, so that only its own channel reaches it.
func outsideTmux(in installed, args ...string) *terminal {
	in.t.Helper()
	term := in.openTerminal(append([]string{"-u", "TMUX", "-u", "TMUX_PANE", in.bin}, args...)...)
	term.awaitText(in.ready)
	return term
}

// choose allows what an ask asks, by the option with this label.
func choose(t *testing.T, ask wire.Ask, label string) wire.AnswerRequest {
	t.Helper()
	i := slices.IndexFunc(ask.Options, func(o wire.AskOption) bool { return o.Label == label })
	if i < 0 {
		t.Fatalf("no option %q in %s", label, dump(ask))
	}
	return wire.AnswerRequest{AskID: ask.ID, Decision: "allow", OptionID: ask.Options[i].ID}
}

// steerOpenCode stops a session at work and at an ask, and then allows a command by a lasting choice.
func (v *absence) steerOpenCode(lasting string) {
	v.t.Helper()
	v.reply("Think for a long time [hang]")
	v.model.awaitScript("hang")
	v.d.awaitStatus(v.id, "working")
	v.stopTurn()

	v.reply("Start two [twotools]")
	v.d.await("both asks", func(l wire.Live) bool { return len(l.MoreAsks) == 1 })
	v.term.awaitText(v.permission)
	v.stopTurn()
	made, err := filepath.Glob(filepath.Join(v.project, "*.txt"))
	check(v.t, err)
	equal(v.t, "the files made", 0, len(made))

	v.reply("From now on [tool]")
	check(v.t, v.send(choose(v.t, v.nextAsk(), lasting)))
	v.expectNotes(true)
	v.d.markSeen(v.id)
	v.reply("Unasked [twotools]")
	v.d.awaitStatus(v.id, "done completed")
	check(v.t, os.Remove(filepath.Join(v.project, "two.txt")))
}

func TestOpenCodeIsSteeredThroughItsPlugin(t *testing.T) {
	t.Parallel()
	v := leave(t, opencode, func(in installed) *terminal {
		in.env = append(in.env, "OPENCODE_EXPERIMENTAL_PLAN_MODE=1")
		in.setUp()
		return outsideTmux(in, "--agent", "plan", "--model", "mock/other")
	})
	plan := v.provoke("Plan the rates [plan]")
	asks := get[wire.AskList](v.d, "/api/agents/"+v.id+"/asks").Asks
	mentions(t, asks[0].Action.Plan, "# Plan: per-country VAT", "| DE | 19% |")

	// Only the plan agent has the tool that asks again.
	check(t, v.send(wire.AnswerRequest{AskID: plan.ID, Decision: "deny", Message: "Add Spain [plan]"}))
	check(t, v.send(choose(t, v.nextAsk(), "Approve, and switch to the build agent")))
	v.d.awaitStatus(v.id, "done completed")

	v.steerOpenCode("Allow bash `touch *` until OpenCode is restarted (not saved)")
	equal(t, "the agents and models of the prompts", []string{"plan other", "build other"}, v.queryOpenCode(
		`SELECT (data->>'agent') || ' ' || (data->>'$.model.modelID') FROM message WHERE data->>'role' = 'user' GROUP BY 1 ORDER BY min(id)`))
	equal(t, "the prompts to the plan agent", []string{"2"}, v.queryOpenCode(`SELECT count(*) FROM message WHERE data->>'role' = 'user' AND data->>'agent' = 'plan'`))
	equal(t, "the saved rules", []string{"0"}, v.queryOpenCode(`SELECT count(*) FROM permission`))
}

// queryOpenCode returns one column from OpenCode's database.
func (in installed) queryOpenCode(query string) (values []string) {
	in.t.Helper()
	db, err := sql.Open("sqlite", "file:"+filepath.Join(in.home, ".local/share/opencode/opencode.db")+"?mode=ro&_pragma=busy_timeout(30000)")
	check(in.t, err)
	defer db.Close()
	rows, err := db.QueryContext(in.t.Context(), query)
	check(in.t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		check(in.t, rows.Scan(&value))
		values = append(values, value)
	}
	check(in.t, rows.Err())
	return values
}
