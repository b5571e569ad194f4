//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/server/wire"
)

// onlySession waits for one session that has ended.
func (d daemon) onlySession() (id string) {
	d.t.Helper()
	eventually(d.t, func() string {
		page := d.api().Sessions()
		if len(page.Running) > 0 || len(page.Sessions) != 1 {
			return "want one session that has ended, got " + dump(page)
		}
		id = page.Sessions[0].ID
		return ""
	})
	return id
}

// awaitTurns waits until a session holds these prompts, each with the model's reply, and no others.
func (d daemon) awaitTurns(id string, prompts ...string) {
	d.t.Helper()
	var want []string
	for _, prompt := range prompts {
		want = append(want, plainTurn(prompt)...)
	}
	eventually(d.t, func() string {
		page, err := d.Messages(d.t.Context(), id, nil)
		if err != nil {
			return err.Error()
		}
		var got []string
		for _, m := range page.Messages {
			if m.Kind == "prompt" || m.Kind == "reply" {
				got = append(got, m.Kind+" "+m.Text)
			}
		}
		return difference("the turns", want, got)
	})
}

func (w *world) remove(name string) {
	w.t.Helper()
	check(w.t, os.RemoveAll(filepath.Join(w.home, name)))
}

// resumeWithMemory says yes to putting a transcript back, sends a prompt, and checks that
// the model is sent the earlier ones with it.
func resumeWithMemory(in installed, id, prompt string, earlier ...string) {
	in.t.Helper()
	term := in.openTerminal("PATH="+filepath.Dir(in.bin)+":/usr/bin:/bin", binary, "resume", id, "--data", in.data)
	term.awaitText("Put it back and resume?")
	term.do("send-keys", "y", "Enter")
	term.awaitText("Mock reply to: " + earlier[len(earlier)-1])
	term.awaitText(in.ready)
	term.submit(prompt)
	term.awaitText("Mock reply to: " + prompt)
	equal(in.t, "the prompts that the model was sent", earlier, in.model.sentBefore(prompt))
}

// Claude Code appends by path, so a file that is deleted under it comes back with only the later records.
func TestClaudeTranscriptDeletedWhileItRuns(t *testing.T) {
	t.Parallel()
	for name, later := range map[string][]string{"then a prompt": {"And the invoice"}, "then quit": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := install(t, claude)
			d := c.serve()
			term := c.launch()
			id := awaitIdle(d, "").ID
			prompts := []string{"Describe the cart"}
			term.submit(prompts[0])
			d.awaitTurns(id, prompts...)
			d.awaitStatus(id, "done completed")

			c.remove(".claude/projects")
			for _, prompt := range later {
				prompts = append(prompts, prompt)
				term.submit(prompt)
				d.awaitTurns(id, prompts...)
			}
			term.submit("/exit")
			term.await("Claude Code still runs", func(string) bool { return term.do("display-message", "-p", "#{pane_dead}") == "1\n" })
			state := d.api().Transcript(id).State // it waits for the file to be read
			d.awaitTurns(id, prompts...)
			if later == nil {
				equal(t, "is the transcript taken for whole", false, state == "present")
				return
			}
			equal(t, "the transcript", "partial", state)
			c.remove(".claude/projects")
			resumeWithMemory(c, id, "What came first", prompts...)
			d.awaitTurns(id, append(prompts, "What came first")...)
		})
	}
}

func TestClaudeSpilledResultsOutliveTheirFiles(t *testing.T) {
	t.Parallel()
	c := install(t, claude)
	for _, prompt := range []string{"Print the rows [big]", "Have them printed [bigchild]"} {
		c.mustRun(c.bin, "-p", prompt, "--allowedTools", "Bash")
	}
	spilled, err := filepath.Glob(filepath.Join(c.home, ".claude/projects/*/*/tool-results/*"))
	check(t, err)
	equal(t, "spilled results", 2, len(spilled))
	d := c.serve()
	c.remove(".claude/projects")

	var subagents []bool
	for _, hit := range d.api().Search("q=row19999end").Results {
		subagents = append(subagents, gjson.Get(dump(hit.Session), "parent_id").Str != "")
		messages := d.api().Messages(hit.SessionID).Messages
		result := messages[slices.IndexFunc(messages, func(m wire.Message) bool { return m.Kind == "result" })]
		equal(t, "rows", 20000, strings.Count(result.Text, "end"))
	}
	equal(t, "the hits, by whether they are in a subagent", []bool{true, false}, subagents)
}

func TestCodexAfterARevert(t *testing.T) {
	t.Parallel()
	c := install(t, codex)
	d := c.serve()
	server := c.command(t.Context(), c.bin, "app-server")
	requests, err := server.StdinPipe()
	check(t, err)
	replies, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	call := rpcOver(t, requests, replies)
	type params = map[string]any

	call("initialize", params{"clientInfo": params{"name": "test", "version": "1"}, "capabilities": params{"experimentalApi": true}}, "")
	id := call("thread/start", params{}, "").Get("result.thread.id").Str
	turn := func(thread, text string) string {
		return call("turn/start", params{"threadId": thread, "input": []params{{"type": "text", "text": text}}}, "turn/completed").Get("params.turn.id").Str
	}
	turn(id, "Describe the cart")
	call("thread/revert", params{"threadId": id, "beforeTurnId": turn(id, "A wrong turn")}, "")
	turn(id, "And the invoice")
	fork := call("thread/fork", params{"threadId": id}, "").Get("result.thread.id").Str
	turn(fork, "Try another way")
	check(t, requests.Close())
	check(t, server.Wait())
	d.awaitTurns(id, "Describe the cart", "A wrong turn", "And the invoice")
	d.awaitTurns(fork, "Try another way")

	// The fork needs both of its parent's files, byte for byte.
	c.mustRun(c.bin, "delete", "--force", fork)
	c.mustRun(c.bin, "delete", "--force", id)
	resumeWithMemory(c, fork, "What came first", "Describe the cart", "And the invoice", "Try another way")
	d.awaitTurns(fork, "Try another way", "What came first")
	d.awaitTurns(id, "Describe the cart", "A wrong turn", "And the invoice")
}

// rpcOver returns a function that sends a request, and waits for its answer or, if it names one, for a notification.
func rpcOver(t *testing.T, requests io.Writer, replies io.Reader) func(method string, params any, until string) gjson.Result {
	out, in, id := json.NewEncoder(requests), json.NewDecoder(replies), int64(0)
	return func(method string, params any, until string) gjson.Result {
		t.Helper()
		id++
		check(t, out.Encode(map[string]any{"id": id, "method": method, "params": params}))
		for {
			var line json.RawMessage
			check(t, in.Decode(&line))
			switch m := gjson.ParseBytes(line); {
			case m.Get("error").Exists():
				t.Fatalf("%s: %s", method, line)
			case m.Get("method").Str == until && (until != "" || m.Get("id").Int() == id):
				return m
			}
		}
	}
}

func TestContinueAfterPuttingBack(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent        agent
		once, folder string
	}{{claude, "-p", ".claude/projects"}, {codex, "exec", ".codex/sessions"}, {qwen, "-p", ".qwen/projects"}} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			s := stay{installed: installForHosting(t, tc.agent)}
			s.mustRun(s.bin, tc.once, "Describe the cart")
			s.d = s.host()
			s.id = s.d.onlySession()
			s.remove(tc.folder)

			equal(t, "a load with no transcript", http.StatusConflict, s.d.refusal("/session/"+s.id+"/load"))
			s.d.post("/api/agents/"+s.id+"/put-back", nil)
			s.d.post("/session/"+s.id+"/load", map[string]any{"cwd": s.project})
			s.converse(loadedPrompt)
			equal(t, "the prompts that the model was sent", []string{"Describe the cart"}, s.model.sentBefore(loadedPrompt))
			s.d.awaitTurns(s.id, "Describe the cart", loadedPrompt)
		})
	}
}

func TestGeminiResumesWhatIsPutBack(t *testing.T) {
	t.Parallel()
	g := install(t, gemini)
	g.mustRun(g.bin, "-p", "Describe the cart")
	d := g.serve()
	id := d.onlySession()
	g.remove(".gemini/tmp")
	g.refuses([]string{"resume", id, "--print", "--data", g.data}, "--put-back")
	resumeWithMemory(g, id, "What came first", "Describe the cart")
	d.awaitTurns(id, "Describe the cart", "What came first")
}
