package cline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// maxMessages is the size of the longest conversation in which we look for the call that waits.
const maxMessages = 2 * agent.MaxRecord

var errNoMessage = session.Refuse(session.Invalid, "invalid_answer", "Cline's dialog takes no message; deny without one, and then reply")

// dialog is the request for permission of a session that runs outside the hub, which only keys can answer.
type dialog struct {
	ask  session.Ask
	tool string
}

// dialogOf returns the dialog of a session that is pending since a moment, or nil. Cline does not record which call
// it asks about, so there is one only if the conversation ends with a response that has a single call.
func (f *feed) dialogOf(id string, since session.Time) *dialog {
	if !filepath.IsLocal(id) {
		return nil
	}
	content, err := agent.ReadFile(f.messagesOf(id), maxMessages)
	if err != nil || !agent.ValidObject(string(content)) {
		return nil
	}
	var last gjson.Result
	for _, message := range gjson.GetBytes(content, "messages").ForEach {
		last = message
	}
	calls := last.Get(`content.#(type=="tool_use")#`).Array()
	if len(calls) != 1 {
		return nil
	}
	// The clones let go of the file, which holds the system prompt.
	tool, input := strings.Clone(calls[0].Get("name").Str), strings.Clone(calls[0].Get("input").Raw)
	ask := askOf(fmt.Sprint(last.Get("id").Str, " ", calls[0].Get("id").Str), tool, input, since)
	if len(ask.Detail) > session.MaxAskDetail {
		return nil
	}
	return &dialog{ask, tool}
}

func (f *feed) messagesOf(id string) string { return filepath.Join(f.folder, id, id+messagesEnding) }

// isPending reports whether a session's manifest says that it asks for permission. One that is half written does not.
func (f *feed) isPending(id string) bool {
	content, _ := agent.ReadFile(filepath.Join(f.folder, id, id+".json"), maxMessages)
	return gjson.GetBytes(content, "status").Str == "pending"
}

// answerKeys is the keyboard's Answer.
func (f *feed) answerKeys(o session.Observation, a session.Answer) (func(session.Screen) (agent.Step, error), error) {
	key := session.Key("n")
	if a.Allow {
		key = "y"
	} else if a.Message != "" {
		return nil, errNoMessage
	}
	read, err := os.Stat(f.messagesOf(o.SessionID))
	d := f.dialogOf(o.SessionID, a.Ask.At)
	if err != nil || d == nil || d.ask.ID != a.Ask.ID {
		return nil, session.ErrStaleAsk
	}
	return func(screen session.Screen) (agent.Step, error) {
		// Cline writes the conversation before it asks about another call.
		now, err := os.Stat(f.messagesOf(o.SessionID))
		if err != nil || now.Size() != read.Size() || !f.isPending(o.SessionID) {
			return agent.Step{}, session.ErrStaleAsk
		}
		if shown := permissionDialog(screen, d.tool); shown != nil {
			return agent.Step{Keys: []session.Key{key}, Decides: true, Anchors: shown}, nil
		}
		return agent.Step{}, nil
	}, nil
}

// permissionDialog returns the lines of the dialog that asks about a tool, if the screen ends with it.
func permissionDialog(screen session.Screen, tool string) []string {
	lines := slices.DeleteFunc(slices.Clone(aboveFooter(screen.Lines)), func(line string) bool { return line == "" })
	top := slices.Index(lines, permissionTitle)
	if top < 0 || len(lines) < top+4 || lines[top+2] != " "+tool || !strings.HasPrefix(lines[len(lines)-1], "  [y] Approve") {
		return nil
	}
	return lines[top:]
}
