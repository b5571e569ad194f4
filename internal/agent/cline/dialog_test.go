package cline

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func TestKeysAnswerOnlyTheDialogOfTheCallThatWaits(t *testing.T) {
	const call = `{"type":"tool_use","id":"call_1","name":"run_commands","input":{"commands":["touch notes.txt"]}}`
	f := newFeed(t.TempDir(), t.TempDir())
	agenttest.Must(t, os.Mkdir(filepath.Join(f.folder, "a"), 0o700))
	write := func(status, messageID, calls string) {
		agenttest.Must(t, os.WriteFile(filepath.Join(f.folder, "a", "a.json"), []byte(`{"status":"`+status+`"}`), 0o600))
		agenttest.Must(t, os.WriteFile(f.messagesOf("a"), []byte(`{"messages":[{},{"id":"`+messageID+`","content":[`+calls+`]}]}`), 0o600))
	}
	write("pending", "m1", call+","+call)
	agenttest.Equal(t, "whether one of two calls can be answered", f.dialogOf("a", 1) != nil, false)

	write("pending", "m1", call)
	o, allow := session.Observation{SessionID: "a"}, session.Answer{Ask: f.dialogOf("a", 1).ask, Allow: true}
	agenttest.Equal(t, "the command", allow.Ask.Detail, "touch notes.txt")
	_, err := f.answerKeys(o, session.Answer{Ask: allow.Ask, Message: "why"})
	agenttest.Equal(t, "a message is refused", errors.Is(err, errNoMessage), true)
	next, err := f.answerKeys(o, allow)
	agenttest.Must(t, err)
	permission := agenttest.Captured(t, "permission")
	for name, screen := range map[string]session.Screen{
		"the input": agenttest.Captured(t, "idle"), "a question": agenttest.Captured(t, "question"),
		"another tool":        agenttest.Captured(t, "permission", "run_commands", "editor"),
		"a dialog further up": session.ParseScreen(strings.Join(slices.Concat(permission.Lines, agenttest.Captured(t, "idle").Lines), "\n")),
	} {
		step, err := next(screen)
		agenttest.Must(t, err)
		agenttest.Equal(t, "keys at "+name, step.Keys, nil)
	}
	step, err := next(permission)
	agenttest.Must(t, err)
	agenttest.Equal(t, "keys at the dialog", step.Keys, []session.Key{"y"})

	write("running", "m1", call)
	_, err = next(permission)
	agenttest.Equal(t, "stale once it runs", errors.Is(err, session.ErrStaleAsk), true)
	write("pending", "m22", call)
	_, err = next(permission)
	agenttest.Equal(t, "stale at the same command's next dialog", errors.Is(err, session.ErrStaleAsk), true)
	_, err = f.answerKeys(o, allow)
	agenttest.Equal(t, "stale from the start", errors.Is(err, session.ErrStaleAsk), true)
}
