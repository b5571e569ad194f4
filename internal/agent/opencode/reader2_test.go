package opencode

import (
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// follow2 returns a follower whose session is in version 2's tables alone, and has had a prompt.
func follow2(t testing.TB) (*follower, agenttest.OpenCode2) {
	t.Helper()
	f := &follower{OpenCode: agenttest.NewHome(t).OpenCode(), t: t, id: "s"}
	v2 := f.Upgrade()
	v2.Session("s")
	v2.Message("s", "user", row{"text": "go"})
	f.gains("start", "prompt: go")
	return f, v2
}

func textOf(text string) row { return row{"type": "text", "text": text} }

func shellCall(id string, state row) row {
	state["input"] = row{"command": id}
	return row{"type": "tool", "name": "shell", "id": id, "state": state}
}

func exited(output string, about row) row {
	return row{"status": "completed", "content": []row{textOf(output)}, "metadata": about}
}

// replays checks that the lines of all reads so far give these messages, in any order.
func (f *follower) replays() {
	f.t.Helper()
	var b session.Batch
	replay(strings.Lines(string(f.lines)), &b)
	agenttest.Equal(f.t, "replayed", slices.Sorted(slices.Values(agenttest.Outline(b.Messages))), slices.Sorted(slices.Values(agenttest.Outline(f.all))))
}

func TestRecordedTurnsOfVersion2(t *testing.T) {
	home := agenttest.NewHome(t)
	home.CopyOpenCode2("fresh")
	db := home.OpenCode()
	for id, want := range map[string]string{
		"ses_d3dda216fffezSyyC17O1WZEBt": "end completed, end completed, end completed, end cancelled",
		"ses_d3dd800a5ffeGjVwpZh0AJfJ7B": "end cancelled, error: Scripted mock failure, end error, end completed, delegate: Survey the repo, " +
			"end completed, ask: Which database should we use? [Postgres SQLite], end completed",
	} {
		all := agenttest.Outline((&follower{OpenCode: db, t: t, id: id}).read())
		all = slices.DeleteFunc(all, func(line string) bool { return !agent.HasPrefix(line, "end", "ask", "delegate", "error") })
		agenttest.Equal(t, id, strings.Join(all, ", "), want)
	}
}

func TestContentIsTakenAsItBecomesFinal(t *testing.T) {
	for _, inRows := range []bool{false, true} {
		f, v2 := follow2(t)
		response := v2.Respond("s")
		write := func(content ...row) {
			for i, part := range content {
				if inRows {
					f.Exec(`INSERT OR REPLACE INTO session_part VALUES (?, ?, ?)`, response, 5*i, agenttest.Line(part))
				}
			}
			if inRows {
				content = []row{textOf("replaced by the rows")}
			}
			v2.Patch(response, row{"content": content})
		}
		running := func(id string) row { return shellCall(id, row{"status": "running"}) }
		write(textOf(""), running("slow"))
		f.gains()
		write(textOf("On it."), running("slow"), row{"type": "tool", "state": row{"status": "streaming", "input": `{"comm`}})
		f.gains("reply: On it.", "call shell: slow")
		v2.Message("s", "model-switched", row{})
		write(textOf("On it."), running("slow"), shellCall("quick", exited("oops", row{"exit": 1})))
		f.gains("call shell: quick", "failed: oops")
		agenttest.Equal(t, "unfinished in mid-response", f.last.Unfinished, true)
		write(textOf("On it."), shellCall("slow", exited("late", row{"timeout": true})), shellCall("quick", exited("oops", row{"exit": 1})))
		v2.Complete(response, row{"finish": "tool-calls"})
		f.gains("failed: late")

		v2.Complete(v2.Respond("s", row{"type": "reasoning", "text": "Hm."}, textOf("Done.")), row{"finish": "stop"})
		v2.Message("s", "user", row{"text": "queued", "files": []row{{"mime": "image/png"}, {"mime": "text/plain"}}})
		v2.Message("s", "idle", row{"outcome": "succeeded"})
		f.gains("thinking: Hm.", "reply: Done.", "prompt: queued\n[image]", "end completed")
		agenttest.Equal(t, "unfinished at the end", f.last.Unfinished, false)
		f.replays()
	}
}

func TestARetryOpensAResponseAgain(t *testing.T) {
	f, v2 := follow2(t)
	response := v2.Respond("s")
	v2.Complete(response, row{"error": row{"type": "provider.internal", "message": "busy"}})
	f.gains()
	f.Exec(`UPDATE session_message SET time_created = time_created + 5000 WHERE id = ?`, response)
	v2.Complete(response, row{"error": nil, "content": []row{textOf("Done.")}, "finish": "stop"})
	f.gains("reply: Done.")
	agenttest.Equal(t, "tokens", agenttest.Tally(f.all).Tokens, session.Tokens{Input: 10, Output: 5})
	f.replays()
}

func TestHowATurnFails(t *testing.T) {
	for want, failure := range map[string]row{
		"end error":                  {"type": "provider.auth", "message": "try again in 5s", "status": 401},
		"end rate_limited":           {"type": "provider.rate-limit", "message": "slow down"},
		"end rate_limited for 1m30s": {"message": "slow down", "status": 429, "retryAfterMs": 90000},
		"end rate_limited for 5s":    {"message": "try again in 5s", "response": row{"body": "GoUsageLimitError"}},
	} {
		for _, responded := range []bool{true, false} {
			f, v2 := follow2(t)
			if responded {
				v2.Complete(v2.Respond("s"), row{"error": failure})
			}
			v2.Message("s", "idle", row{"outcome": "failed", "error": failure})
			f.gains("error: "+failure["message"].(string), want)
		}
	}
}

func TestWhatOpenCodeWritesItselfIsNoPrompt(t *testing.T) {
	f, v2 := follow2(t)
	v2.Respond("s", shellCall("killed", row{"status": "running"}))
	f.gains("call shell: killed")
	v2.Message("s", "system", row{"text": "The tools have changed."})
	v2.Message("s", "synthetic", row{"text": "The server restarted."})
	compaction := v2.Message("s", "compaction", row{"status": "running", "summary": "So"})
	f.gains("notice: The server restarted.")
	v2.Patch(compaction, row{"status": "completed", "summary": "So far.", "tokens": row{"input": 7}})
	v2.Message("s", "idle", row{"outcome": "interrupted"})
	f.gains("notice: So far.", "notice: Interrupted", "end cancelled")
	agenttest.Equal(t, "tokens", agenttest.Tally(f.all).Tokens, session.Tokens{Input: 7})

	echo := func(id string) {
		v2.Message("s", "synthetic", row{"text": "ran " + id, "metadata": row{"source": "shell", "shellID": id, "exit": 0}})
	}
	short := v2.Message("s", "shell", row{"shellID": "short", "command": "ls", "status": "running"})
	f.gains("call shell: ls")
	v2.Patch(short, row{"status": "exited", "exit": 0, "output": row{"output": "a"}})
	v2.Message("s", "shell", row{"shellID": "long", "command": "serve", "status": "running"})
	echo("short")
	v2.Turn("s", "more")
	echo("long")
	f.gains("result: a", "call shell: serve", "start", "prompt: more", "reply: Done: more", "end completed", "result: ran long")
	f.replays()
}

func TestActionsOfVersion2(t *testing.T) {
	f, v2 := follow2(t)
	tool := func(name string, input, about row) row {
		state := exited("", about)
		state["input"] = input
		return row{"type": "tool", "name": name, "id": name, "state": state}
	}
	v2.Complete(v2.Respond("s",
		tool("edit", row{"path": "a.txt", "oldString": "one", "newString": "two"}, row{"files": []row{{"file": "a.txt", "patch": "@@ -4,1 +4,1 @@\n-one\n+two\n"}}}),
		tool("patch", row{"patchText": "*** Begin Patch\n*** Add File: b.txt\n+b\n*** End Patch"}, nil),
		tool("read", row{"path": "c.txt"}, nil),
		tool("execute", row{"code": "return tools.probe.ping({})"}, row{"error": true}),
	), nil)
	var got []any
	for _, m := range f.read() {
		if m.Action != nil {
			got = append(got, m.Action.Kind, m.Action.Summary)
		}
		if m.Kind == session.Result && m.Action != nil {
			got = append(got, m.Action.Edits[0].Hunks[0].Old)
		}
		if m.Failed {
			got = append(got, "failed")
		}
	}
	agenttest.Equal(t, "actions", got, []any{
		session.ActionEdit, "a.txt", session.ActionEdit, "a.txt", 4, session.ActionEdit, "b.txt", session.ActionRead, "c.txt",
		session.ActionOther, "return tools.probe.ping({})", "failed",
	})
}

func FuzzRowsOfVersion2(f *testing.F) {
	f.Add("assistant", `{"time":{"completed":1e99},"tokens":{"input":-1},"content":[7,{"type":"tool","state":{"status":"error","input":[]}}]}`)
	f.Add("idle", `{"outcome":"failed","error":{"status":429,"retryAfterMs":-5}}`)
	f.Add("shell", `{"status":"running","command":{}}`)
	f.Add("user", `{"skills":[{"name":"\u0000"}]}`)
	f.Add("holo\x80gram", "\xff")
	f.Fuzz(func(t *testing.T, kind, data string) {
		r, v2 := follow2(t)
		r.Exec(`UPDATE session_message SET data = ? WHERE id = ?`, data, v2.Message("s", kind, nil))
		r.read()
		v2.Turn("s", "last")
		r.read()
		agenttest.CheckSound(t, r.all)
		agenttest.Equal(t, "the last prompt was read", slices.Contains(agenttest.Outline(r.all), "prompt: last"), true)
	})
}
