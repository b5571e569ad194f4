package daemon

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

// turnReader applies the events of /turns, as the dashboard does.
type turnReader struct {
	feed
	order  []string
	turns  map[string][]wire.Message
	queue  []wire.QueuedPrompt
	change wire.TurnChange
}

func (r *hostRig) followTurns(path string) *turnReader {
	response := r.open("GET", path+"/turns", "")
	r.T.Cleanup(func() { _ = response.Body.Close() })
	equal(r.T, "turns", response.StatusCode, 200)
	return &turnReader{feed: feed{t: r.T, lines: bufio.NewReader(response.Body)}, turns: map[string][]wire.Message{}}
}

// until reads until done holds, and returns every message as "kind: text".
func (f *turnReader) until(done func(lines []string) bool) (lines []string) {
	f.t.Helper()
	for {
		f.change = wire.TurnChange{}
		must(f.t, json.Unmarshal([]byte(f.next().Raw), &f.change))
		if f.change.Queue != nil {
			f.queue = f.change.Queue
		}
		for _, turn := range f.change.Turns {
			messages, known := f.turns[turn.ID]
			if !known {
				f.order = append(f.order, turn.ID)
			}
			for _, m := range turn.Messages {
				messages = slices.Replace(messages, m.ID-1, min(m.ID, len(messages)), m)
			}
			messages[len(messages)-1].Text += turn.Appended
			f.turns[turn.ID] = messages
		}
		lines = nil
		for _, id := range f.order {
			for _, m := range f.turns[id] {
				lines = append(lines, m.Kind+": "+m.Text)
			}
		}
		if done(lines) {
			return lines
		}
	}
}

func TestAHostedSessionIsDrivenThroughOurAPI(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	phone := []string{"Authorization", r.pair("operator")}
	id := r.succeed(200, "/api/agents", fmt.Sprintf(`{"directory":%q,"prompt":"[hang]"}`, r.dir), phone...).field("id")
	path := "/api/agents/" + id
	first := r.followTurns(path)
	first.until(func(lines []string) bool { return slices.Contains(lines, "reply: Waiting.") })
	for _, text := range []string{"Two", "Two", "[flood 3000]"} {
		r.succeed(200, path+"/reply", fmt.Sprintf(`{"text":%q,"request_id":%[1]q,"queue":true}`, text), phone...)
	}

	late := r.followTurns(path)
	equal(t, "in mid-turn", late.until(func([]string) bool { return true }), []string{"prompt: [hang]", "reply: Waiting."})
	equal(t, "the queue", []any{len(late.queue), late.queue[0].Text}, []any{2, "Two"})
	equal(t, "withdraw", r.do("DELETE", path+"/queue/"+late.queue[0].ID, "", phone...).Status, 204)
	r.succeed(204, path+"/stop", "", phone...)
	first.until(func([]string) bool { return len(first.order) == 2 && first.change.Running == "" })
	r.succeed(204, path+"/close", "", phone...)
	streamed := late.until(func([]string) bool { return late.change.Ending != nil })
	late.expectEnd()

	var stored []string
	for _, m := range get[wire.MessagePage](r.rig, path+"/messages").Messages {
		stored = append(stored, m.Kind+": "+m.Text)
	}
	equal(t, "streamed", streamed, slices.Insert(stored, 2, "notice: The turn was cancelled."))

	r.succeed(200, path+"/continue", "{}")
	s := &talk{hostRig: r, id: id}
	s.turn("From the SDK")
	s.close()
	record := func(query string) (all []string) {
		for _, act := range slices.Backward(get[wire.ActPage](r.rig, path+"/answers"+query).Answers) {
			all = append(all, fmt.Sprint(act.Decision, " ", act.DeviceID != ""))
		}
		return all
	}
	equal(t, "the record, and whether by the phone", strings.Join(record("?all=true"), ", "),
		"start true, reply true, reply true, reply true, withdraw true, stop true, close true, start false, reply false, close false")
	equal(t, "answers and replies", len(record("")), 4)
}

func TestOurAPIRefusesWhatCannotBeHosted(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	for body, want := range map[string]string{
		`{"directory":"shop"}`:                                   "400 invalid_path",
		fmt.Sprintf(`{"directory":%q}`, t.TempDir()):             "400 workspace_mismatch",
		fmt.Sprintf(`{"directory":%q,"client":"nobody"}`, r.dir): "400 unknown_agent",
		fmt.Sprintf(`{"directory":%q,"place":"moon"}`, r.dir):    "400 bad_request",
	} {
		equal(t, body, r.do("POST", "/api/agents", body).refusal(), want)
	}
	for _, route := range []string{"stop", "close", "continue"} {
		equal(t, route, r.do("POST", "/api/agents/nothing/"+route, "").refusal(), "404 not_found")
	}
}
