//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	ww "whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// heldTmux is a tmux that holds back the first call which mentions what the file "hold" says, until that file is gone.
const heldTmux = `#!/bin/sh
PATH=/usr/bin:/bin; cd '%s'
if [ -s hold ] && [ ! -e held ]; then
	case "$*" in *"$(cat hold)"*)
		: > held
		while [ -e hold ]; do sleep 0.05; done
	esac
fi
exec '%s' "$@"
`

// windowEditor is an editor with a window of its own. It leaves the terminal as it is, and runs while the file "editing" exists.
const windowEditor = `#!/bin/sh
cd '%s'; : > editing
while [ -e editing ]; do sleep 0.05; done
`

// A typist replies to an agent that a user has started from a shell in tmux.
type typist struct {
	visit
	keyboard *ww.Keyboard
	gate     string   // the folder of heldTmux and windowEditor
	sent     []string // every prompt that the session should have
}

func TestRepliesAreTypedIntoTmux(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent agent
		flags string
	}{{claude, ""}, {codex, " --no-daemon"}} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			v := newTypist(install(t, tc.agent), tc.flags)
			v.replyVerbatim()
			v.replyTwiceAtOnce()
			v.keepDraft()
			v.refuseWhileAway()
			v.stopTurn()
			v.meetDialogUnderTheKeys()
			v.exitUnderTheKeys()
		})
	}
}

func newTypist(in installed, flags string) *typist {
	v := &typist{visit: visit{installed: in}, gate: filepath.Join(in.dir, "gate")}
	v.keyboard = all.Known().Find(func(a ww.Agent) bool { return a.Name == in.name }).Keyboard
	editor := filepath.Join(v.gate, "editor")
	v.term = in.openTerminal("PS1=shell> ", "EDITOR="+editor, "sh") // it knows no bracketed paste, and would run each line of one
	v.term.do("send-keys", "'"+in.bin+"'"+flags, "Enter")

	check(in.t, os.Mkdir(v.gate, 0o700))
	check(in.t, os.WriteFile(filepath.Join(v.gate, "tmux"), fmt.Appendf(nil, heldTmux, v.gate, v.term.tmux), 0o700))
	check(in.t, os.WriteFile(editor, fmt.Appendf(nil, windowEditor, v.gate), 0o700))
	in.env = append(in.env, "PATH="+v.gate+":/usr/bin:/bin")
	v.d = in.serve()

	v.term.awaitText(in.ready)
	v.term.submit("Hello")
	v.id = v.d.await("a first turn", func(l wire.Live) bool { return l.Client == in.name && l.Status == "done" }).ID
	v.expect("Hello")
	return v
}

func (v *typist) reply(text string) error {
	_, err := v.d.Reply(v.t.Context(), v.id, wire.ReplyRequest{Text: text})
	return err
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return refusal.Code
	}
	return fmt.Sprint(err)
}

// replyWhenIdle repeats a reply while the last turn is still ending, as the queue would.
func (v *typist) replyWhenIdle(text string) (err error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		began := time.Now()
		err = v.reply(text)
		if !slices.Contains([]string{"busy", "unknown_screen"}, codeOf(err)) {
			v.t.Logf("%.20q took %v", text, time.Since(began).Round(time.Millisecond))
			break
		}
	}
	return err
}

// expect waits until the session has had these prompts too, and no others.
func (v *typist) expect(prompts ...string) {
	v.t.Helper()
	v.sent = append(v.sent, prompts...)
	eventually(v.t, func() string {
		var got []string
		for _, prompt := range v.d.prompts(v.id) {
			got = append(got, strings.TrimSpace(prompt))
		}
		return difference("the prompts", v.sent, got)
	})
}

func (v *typist) awaitAnswerTo(prompt string) {
	v.t.Helper()
	v.d.await("the answer to "+prompt, func(l wire.Live) bool {
		return l.ID == v.id && l.Status == "done" && strings.Contains(l.LastWords, prompt)
	})
}

func (v *typist) replyVerbatim() {
	for _, text := range []string{
		"-n $HOME `id` \"é日本\"; #{pane_id}\n\n  1. indented \\\n!two\n/three @cart\\",
		"!touch notes.txt",
		"/tmp/x is bad, see @notes",
		"!touch notes.txt\n" + strings.Repeat("is long ", 200) + "\n@notes",
	} {
		check(v.t, v.replyWhenIdle(text))
		v.expect(text)
	}
	check(v.t, v.replyWhenIdle("No\x1b[201~\x03 keys"))
	v.expect("No[201~ keys")
	v.awaitAnswerTo("keys")
}

func (v *typist) replyTwiceAtOnce() {
	const text = "One of\ntwo"
	results := make(chan error)
	for range 2 {
		go func() { results <- v.replyWhenIdle(text) }()
	}
	check(v.t, errors.Join(<-results, <-results))
	v.expect(text, text)
	v.awaitAnswerTo("One of")
}

// refuseWhileAway covers the states in which keys would not reach a running agent.
func (v *typist) refuseWhileAway() {
	v.term.do("copy-mode")
	equal(v.t, "a reply in copy mode", "pane_diverted", codeOf(v.replyWhenIdle("Lost")))
	v.term.do("copy-mode", "-q")

	v.term.do("send-keys", "C-g")
	editing := v.awaitGate("editing")
	if code := codeOf(v.reply("Lost")); code != "unknown_screen" && code != "input_mode" {
		v.t.Errorf("a reply while an editor is open: %s", code)
	}
	check(v.t, os.Remove(editing))
	check(v.t, v.replyWhenIdle("Edited"))
	v.expect("Edited")
	v.awaitAnswerTo("Edited")

	foreground := func() string { return v.term.do("display-message", "-p", "#{pane_current_command}") }
	program := foreground()
	v.term.do("send-keys", "C-z")
	eventually(v.t, func() string { return difference("the foreground", "sh\n", foreground()) })
	equal(v.t, "a reply to a suspended agent", "left_terminal", codeOf(v.reply("Lost")))
	v.term.do("send-keys", "fg", "Enter")
	eventually(v.t, func() string { return difference("the foreground", program, foreground()) })
}

func (v *typist) keepDraft() {
	v.term.do("send-keys", "-l", "half a thought")
	v.term.awaitText("half a thought")
	check(v.t, v.replyWhenIdle("Past the draft"))
	v.expect("Past the draft")
	v.awaitAnswerTo("Past the draft")
	v.term.awaitText("half a thought")
	v.term.submit(", finished")
	v.expect("half a thought, finished")
	v.awaitAnswerTo("finished")
}

func (v *typist) stop() {
	v.t.Helper()
	began := time.Now()
	check(v.t, v.d.Post(v.t.Context(), "/api/agents/"+v.id+"/stop", "{}", nil))
	v.t.Logf("a stop took %v", time.Since(began).Round(time.Millisecond))
	v.d.awaitStatus(v.id, "idle cancelled")
}

func (v *typist) stopTurn() {
	check(v.t, v.replyWhenIdle("Think [hang]"))
	v.expect("Think [hang]")
	v.term.awaitText(heldReply)
	v.d.awaitStatus(v.id, "working")
	equal(v.t, "a reply during a turn", "busy", codeOf(v.reply("Too early")))
	v.stop()
	check(v.t, v.replyWhenIdle("Still there?"))
	v.expect("Still there?")
	v.awaitAnswerTo("Still there?")
}

// awaitGate returns the path of a file that one of the test's scripts makes, once it exists.
func (v *typist) awaitGate(name string) string {
	v.t.Helper()
	path := filepath.Join(v.gate, name)
	eventually(v.t, func() string {
		if _, err := os.Stat(path); err != nil {
			return err.Error()
		}
		return ""
	})
	return path
}

// replyHeld sends a reply, and calls meanwhile after its checks: before the call of tmux that mentions word gets through.
func (v *typist) replyHeld(text, word string, meanwhile func()) error {
	v.t.Helper()
	hold := filepath.Join(v.gate, "hold")
	check(v.t, os.WriteFile(hold, []byte(word), 0o600))
	result := make(chan error, 1)
	go func() { result <- v.replyWhenIdle(text) }()
	held := v.awaitGate("held")
	meanwhile()
	check(v.t, os.Remove(hold))
	defer func() { check(v.t, os.Remove(held)) }()
	return <-result
}

// denyUnanswered stops the turn at its dialog, which must still be open, with the command not run.
func (v *typist) denyUnanswered() {
	v.t.Helper()
	v.term.awaitText(v.permission)
	v.d.await("a turn", func(l wire.Live) bool { return l.ID == v.id && (l.Status == "working" || l.Status == "blocked") })
	time.Sleep(600 * time.Millisecond) // a new dialog ignores keys
	v.stop()                           // the agent reads its key after all that was sent before
	v.term.awaitNoText(v.permission)
	if _, err := os.Stat(filepath.Join(v.project, "notes.txt")); err == nil {
		v.t.Fatal("the command has run")
	}
}

func (v *typist) meetDialogUnderTheKeys() {
	const approving = "1\ny\n1"
	err := v.replyHeld(approving, "source-file", func() {
		v.term.submit("First [tool]")
		v.term.awaitText(v.permission)
	})
	if err == nil {
		v.t.Error("a reply succeeded, though a dialog opened before its text")
	}
	equal(v.t, "a reply at a dialog", "dialog_open", codeOf(v.reply(approving)))

	// A dialog may be open before tmux has its picture. So give it all the keys of a reply, past every check.
	pane := session.Terminal{Kind: session.Tmux, Target: "%0", Socket: v.term.socket}
	screen, err := tmux.Panes{}.Look(v.t.Context(), pane)
	check(v.t, err)
	unguarded := session.Guard{Occupant: screen.Occupant}
	time.Sleep(time.Second) // a new dialog ignores keys, which would prove nothing
	check(v.t, tmux.Panes{}.Paste(v.t.Context(), pane, unguarded, v.keyboard.Pastes(approving)))
	check(v.t, tmux.Panes{}.Press(v.t.Context(), pane, unguarded, v.keyboard.Submit...))
	v.denyUnanswered()
	v.expect("First [tool]")

	err = v.replyHeld("Second [tool]", "send-keys", func() {
		v.term.press("Enter")
		v.term.awaitText(v.permission)
	})
	equal(v.t, "a reply whose last key meets a dialog", "undelivered", codeOf(err))
	v.denyUnanswered()
	v.expect("Second [tool]")
}

func (v *typist) exitUnderTheKeys() {
	const commands = "touch reached\ntouch reached\n"
	err := v.replyHeld(commands, "source-file", func() {
		v.term.do("send-keys", "-l", "/exit")
		v.term.awaitText("/exit")
		v.term.press("Enter")
		v.term.await("the shell has no prompt", func(screen string) bool { return strings.HasSuffix(screen, "shell>") })
	})
	if err == nil || v.reply(commands) == nil {
		v.t.Error("a reply succeeded, though the agent had exited")
	}
	v.term.do("send-keys", "echo $((6 * 7))nd", "Enter")
	v.term.awaitText("42nd")
	if _, err := os.Stat(filepath.Join(v.project, "reached")); err == nil || strings.Contains(v.term.screen(), "reached") {
		v.t.Error("the text has reached the shell")
	}
}
