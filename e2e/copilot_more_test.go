//go:build e2e && more

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

func (v copilotVisit) allow() wire.Ask {
	v.t.Helper()
	ask := v.nextAsk()
	check(v.t, v.send(wire.AnswerRequest{AskID: ask.ID, Decision: "allow"}))
	return ask
}

func TestCopilotIsAnsweredInItsPane(t *testing.T) {
	t.Parallel()
	v := visitCopilot(t, func(in installed) *terminal {
		in.write(".copilot/mcp-config.json", dump(map[string]any{"mcpServers": map[string]any{
			"probe": map[string]any{"type": "local", "command": in.probe()[0], "args": in.probe()[1:], "tools": []string{"*"}},
		}}))
		return in.launch()
	})
	v.reply("Pick a database [ask]")
	check(t, v.send(wire.AnswerRequest{AskID: v.nextAsk().ID, Decision: "allow", Answers: map[string]wire.Picks{"0": {"SQLite"}}}))
	v.awaitResult("SQLite")
	v.d.awaitStatus(v.id, "done completed")

	v.reply("Start a notes file [tool]")
	check(t, v.send(wire.AnswerRequest{AskID: v.nextAsk().ID, Decision: "deny"}))
	v.expectNotes(false)

	v.reply("Start it after all [tool]")
	v.nextAsk()
	v.stopTurn()
	v.d.awaitStatus(v.id, "idle cancelled")

	v.reply("Pick another [ask]")
	v.nextAsk()
	v.stopTurn()

	check(t, os.WriteFile(filepath.Join(v.project, "cart.ts"), []byte("export const vat = 0.2;\n"), 0o600))
	v.reply("Look the rate up [edit]")
	mentions(t, v.allow().Summary, "cart.ts")
	mentions(t, v.allow().Summary, "rates.ts")
	v.d.awaitStatus(v.id, "done completed")

	v.reply("Try the probe [mcp]")
	v.allow()
	v.awaitResult("pong")
	equal(t, "live rows, with the MCP wrapper running", 1, len(v.d.live()))
}

func TestCopilotsPatchAndPlanAreAnswered(t *testing.T) {
	t.Parallel()
	v := visitCopilot(t, func(in installed) *terminal {
		return in.openTerminal("COPILOT_PROVIDER_WIRE_API=responses", in.bin, "--model=gpt-5.4", "--mode=plan")
	})
	v.term.awaitText("Plan ·")
	v.reply("Plan the VAT change [plan]")
	mentions(t, v.allow().Summary, "Plan")
	v.term.awaitText("Interactive ·")
	v.d.awaitStatus(v.id, "done completed")
	v.reply("Add notes [patch]")
	mentions(t, v.allow().Summary, "notes.txt")
	v.expectNotes(true)
}

func TestCopilotIsTypedIntoOnlyWhereItShows(t *testing.T) {
	t.Parallel()
	v := visitCopilot(t, launchAsItIs)
	long := strings.Repeat("-a line with $HOME and `x`\n", 40) + "the end"
	v.reply("Hello")
	v.d.awaitStatus(v.id, "done completed")
	v.term.do("send-keys", "-l", "half a thought")
	v.term.awaitText("half a thought")
	v.reply(long)
	eventually(t, func() string { return difference("the prompts", []string{"Hello", long}, v.d.prompts(v.id)) })
	v.term.awaitText("❯ half a thought")

	v.term.press("C-u")
	v.term.awaitNoText("half a thought")
	v.term.submit("/new")
	first := typist{visit: v.visit}
	v.id = awaitIdle(v.d, first.id).ID
	v.term.awaitText("Started a new session")
	v.reply("In the second")
	eventually(t, func() string { return difference("its prompts", []string{"In the second"}, v.d.prompts(v.id)) })
	equal(t, "a reply to the one behind", "shared_terminal", codeOf(first.reply("Not here")))
}

func TestCopilotResumes(t *testing.T) {
	t.Parallel()
	resumes(install(t, copilot), "-p")
}

func TestCopilotStartsInTmux(t *testing.T) {
	t.Parallel()
	c := install(t, copilot)
	c.allowStartsInTmux()
	d := c.serve()
	const prompt = "--version $HOME [tool]"
	var started wire.NewSession
	r := c.run(binary, "new", "--data", c.data, "--json", "--trust", "--client", c.name, "--mode", "allow-all", "--", prompt)
	if json.Unmarshal([]byte(r.stdout), &started) != nil {
		t.Fatalf("whowaits new: %+v", r)
	}
	d.awaitStatus(started.ID, "done completed")
	eventually(t, func() string { return difference("the prompts", []string{prompt}, d.prompts(started.ID)) })
	check(t, os.Remove(filepath.Join(c.project, "notes.txt")))
	check(t, d.Send(t.Context(), "POST", fmt.Sprintf("/api/agents/%s/close", started.ID), nil, nil))
	d.markSeen(started.ID)
	d.awaitOnlyHistory(started.ID)
}

func TestCopilotIsHosted(t *testing.T) {
	t.Parallel()
	s := stay{installed: install(t, copilot)}
	s.env = append(s.env, "PATH="+filepath.Dir(s.bin)+":/usr/bin:/bin")
	s.d = s.host()
	s.id = s.create()
	s.awaitOnlyRow("idle")
	s.approveCommand()
	s.awaitRecord(toolTurn, toolPrompt)
	s.close()
	s.d.awaitOnlyHistory(s.id)
	s.loadPatiently()
	s.converse(loadedPrompt)
	s.awaitOnlyRow("done completed")
	s.prompt("Think for a long time [hang]")
	s.model.awaitScript("hang")
	check(t, s.d.Send(t.Context(), "POST", "/api/agents/"+s.id+"/stop", nil, nil))
	s.awaitOnlyRow("idle cancelled")
}
