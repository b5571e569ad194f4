package herdr

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
	"whowaits/internal/source/herdr/herdrtest"
)

func TestFramesFitHerdrsSchema(t *testing.T) {
	if os.Getenv("HERDR_SCHEMA") == "" {
		t.Skip("HERDR_SCHEMA does not name a copy of Herdr's JSON Schema")
	}
	file, err := filepath.Abs(os.Getenv("HERDR_SCHEMA"))
	must(t, err)
	compiler, roots := jsonschema.NewCompiler(), map[string]*jsonschema.Schema{}
	for _, root := range []string{"request", "success_response", "error_response", "event", "subscription_event"} {
		roots[root], err = compiler.Compile(file + "#/schemas/" + root)
		must(t, err)
	}

	checked := map[string]bool{}
	for _, line := range everyKindOfFrame(newRig(t)) {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(line.Text))
		must(t, err)
		root := rootOf(line)
		if err := roots[root].Validate(value); err != nil {
			t.Errorf("%s is no %s: %v", line.Text, root, err)
		}
		checked[root] = true
	}
	equal(t, "roots checked", len(checked), len(roots))
	if roots["request"].Validate(map[string]any{"id": "1", "method": "agent.send", "params": map[string]any{}}) == nil {
		t.Error("the schema accepts anything")
	}
}

func rootOf(line herdrtest.Line) string {
	switch event := gjson.Get(line.Text, "event").String(); {
	case line.Inbound:
		return "request"
	case strings.Contains(event, "."):
		return "subscription_event"
	case event != "":
		return "event"
	case gjson.Get(line.Text, "error").Exists():
		return "error_response"
	}
	return "success_response"
}

// everyKindOfFrame has the feed send each of its requests, and the double each
// of its replies and events.
func everyKindOfFrame(r *rig) []herdrtest.Line {
	type params = map[string]any
	h, _ := r.watching("idle")
	client := Client{h.Socket, never}
	focus, err := client.open(r.Context(), "events.subscribe", params{"subscriptions": []subscription{{Type: "pane.focused"}}}, nil)
	must(r, err)
	defer focus.close()

	h.Link("w1:p1", "claude", "id", "own")
	h.Retitle("w1:p1", "Fix parser")
	for _, id := range []string{"w2:p1", "w2:p2", "w2:p3", "w2:p4"} {
		h.Open("w2:t1", id)
	}
	for method, p := range map[string]params{
		"agent.list": {}, "session.snapshot": {}, "agent.get": {"target": "w1:p1"}, "agent.focus": {"target": "w1:p1"},
		"agent.read": {"target": "w1:p1", "source": "detection"}, "agent.prompt": {"target": "w1:p1", "text": "hi"},
		"agent.send_keys": {"target": "w1:p1", "keys": []string{"esc"}}, "pane.get": {"pane_id": "w2:p1"},
		"pane.focus": {"pane_id": "w2:p1"}, "pane.read": {"pane_id": "w2:p1", "source": "visible", "lines": 5},
		"pane.send_text": {"pane_id": "w2:p1", "text": "ls"}, "pane.send_keys": {"pane_id": "w2:p1", "keys": []string{"ctrl+c"}},
		"pane.send_input": {"pane_id": "w2:p1"}, "pane.close": {"pane_id": "w2:p2"},
	} {
		must(r, client.Call(r.Context(), method, p, nil))
	}
	terminal := session.Terminal{Kind: session.Herdr, Target: "w1:p1"}
	screen, err := r.feed.Look(r.Context(), terminal)
	must(r, err)
	must(r, r.feed.Paste(r.Context(), terminal, session.Guard{Occupant: screen.Occupant}, "hi"))
	must(r, r.feed.Press(r.Context(), terminal, session.Guard{Occupant: screen.Occupant}, session.Enter))
	equal(r, "a shell is refused", refused(client.Call(r.Context(), "agent.get", params{"target": "w2:p1"}, nil), "agent_not_found"), true)
	h.Move("w2:p3", "w3:t1", "w3:p1")
	h.Exit("w2:p4")
	h.Launch("w2:p1", "pi", "working")
	h.Release("w2:p1")
	h.CloseTab("w2:t1")
	h.CloseWorkspace("w3")

	awaitSent := func(text string) {
		eventually(r.T, "the double has sent "+text, func() bool {
			for _, line := range h.Traffic() {
				if !line.Inbound && strings.Contains(line.Text, text) {
					return true
				}
			}
			return false
		})
	}
	for _, kind := range append([]string{"pane.focused"}, globalKinds...) {
		awaitSent(strings.Replace(kind, ".", "_", 1))
	}
	awaitSent("final_status")
	h.Set("w1:p1", "blocked")
	awaitSent(statusEvent)
	h.LoseEvents()
	awaitSent("events_lost")
	return h.Traffic()
}
