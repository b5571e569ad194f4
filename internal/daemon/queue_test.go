//go:build unix

package daemon

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

// awaitQueue waits until a session's queue has these texts, of which a held one ends with "!".
func (r *rig) awaitQueue(id string, want ...string) (items []wire.QueueItem) {
	r.T.Helper()
	r.eventually(fmt.Sprint("the queue is ", want), func() bool {
		items = get[wire.Queue](r, "/api/agents/"+id+"/queue").Items
		return slices.EqualFunc(items, want, func(item wire.QueueItem, text string) bool {
			return item.Text == strings.TrimSuffix(text, "!") && item.Held == strings.HasSuffix(text, "!")
		})
	})
	return items
}

func (r *rig) queueText(id, text string, headers ...string) wire.Act {
	r.T.Helper()
	return decode[wire.Act](r.T, r.do("POST", "/api/agents/"+id+"/reply", fmt.Sprintf(`{"text":%q,"request_id":%[1]q,"queue":true}`, text), headers...))
}

func (r *rig) awaitWords(id, words string) {
	r.T.Helper()
	r.eventually("it has said "+words, func() bool { return strings.Contains(r.row(id).LastWords, words) })
}

func TestAHostedQueueOutlivesItsSession(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	s := r.thread()
	path := "/api/agents/" + s.id
	s.say("[hang]")
	s.post(202, "/prompt", `{"prompt":[{"type":"text","text":"See"},{"type":"image","mimeType":"image/png","data":"AA=="}]}`)
	first := r.queueText(s.id, "Two")
	picture := get[wire.Queue](r.rig, path+"/queue").Items[0]
	equal(t, "the row", r.row(s.id).Queue, []string{picture.ID, first.Queued})

	r.start()
	r.awaitQueue(s.id, picture.Text+"!", "Two!")
	equal(t, "a repeat", r.queueText(s.id, "Two"), first)
	equal(t, "while it is not live", r.do("POST", path+"/queue/"+first.Queued+"/send", "").refusal(), "409 not_replyable")
	r.succeed(200, path+"/continue", "{}")
	r.eventually("its row has both", func() bool { return r.row(s.id).QueueHeld == 2 })
	r.succeed(200, path+"/queue/"+picture.ID+"/send", "")
	r.awaitWords(s.id, "You said: See")
	equal(t, "sent again", r.do("POST", path+"/queue/"+picture.ID+"/send", "").refusal(), "404 not_queued")

	r.queueText(s.id, "[hang]")
	r.queueText(s.id, "Three")
	r.succeed(204, path+"/close", "")
	equal(t, "why", r.awaitQueue(s.id, "Two!", "Three!")[1].Problem, "This session was closed.")
	for range 2 {
		equal(t, "discarding", r.do("DELETE", path+"/queue/"+first.Queued, "").Status, 204)
	}
	r.start().awaitQueue(s.id, "Three!")
	equal(t, "deleting the session", r.do("DELETE", path, "").Status, 204)
	equal(t, "its queue", r.do("GET", path+"/queue", "").refusal(), "404 not_found")
}

func TestAHostedQueueFollowsAClearedConversation(t *testing.T) {
	t.Parallel()
	r := newHostRig(t)
	s := r.thread()
	events := s.watch("")
	for _, text := range []string{"[hang]", "[clear] [hang]", "Last"} {
		s.say(text)
	}
	s.post(204, "/cancel", "")
	moved := events.skipTo("session_moved").Get("data.sessionId").Str
	r.awaitQueue(moved, "Last")
	r.succeed(204, "/api/agents/"+moved+"/close", "")
	r.start().awaitQueue(moved, "Last!")
	r.awaitQueue(s.id)
}

func TestASessionIsSteeredFromAnotherMachine(t *testing.T) {
	t.Parallel()
	postgres, url := pgtest.ForTest(t)
	server, laptop := newHostRig(t, "MACHINE=server", "DB="+url), newMember(t, "laptop", url)
	laptop.start().awaitMachine("server", true)
	id := server.thread().id
	path := "/api/agents/" + id
	phone, reader := []string{"Authorization", laptop.pair("operator")}, []string{"Authorization", laptop.pair("read_only")}
	laptop.await(id, "idle")
	var acts []wire.Act
	for _, text := range []string{"[hang]", "Unwanted", "Next [hang]", "Kept", "Dropped"} {
		acts = append(acts, laptop.queueText(id, text, phone...))
	}
	equal(t, "what a reader sees", decode[wire.Queue](t, laptop.do("GET", path+"/queue", "", reader...)).Items[0].Device, "device")
	for _, route := range []string{"POST /stop", "POST /close", "DELETE /queue/" + acts[1].Queued, "POST /queue/" + acts[1].Queued + "/send"} {
		method, end, _ := strings.Cut(route, " ")
		equal(t, route+" by a reader", laptop.do(method, path+end, "", reader...).Status, 403)
	}
	equal(t, "remove", laptop.do("DELETE", path+"/queue/"+acts[1].Queued, "", phone...).Status, 204)
	equal(t, "stop", laptop.do("POST", path+"/stop", "", phone...).Status, 204)
	laptop.awaitQueue(id, "Kept", "Dropped")
	laptop.eventually("the row shows the queue", func() bool { return len(laptop.row(id).Queue) == 2 })
	equal(t, "close", laptop.do("POST", path+"/close", "", phone...).Status, 204)
	laptop.eventually("it is no longer live", func() bool { return !laptop.row(id).Connected })
	laptop.eventually("both are held", func() bool {
		return laptop.awaitQueue(id, "Kept!", "Dropped!")[1].Problem == "This session was closed."
	})
	equal(t, "discard", laptop.do("DELETE", path+"/queue/"+acts[4].Queued, "", phone...).Status, 204)
	equal(t, "a repeat, with the session gone", laptop.queueText(id, "Kept", phone...), acts[3])

	server.succeed(200, path+"/continue", "{}")
	laptop.eventually("it is live again", func() bool { return laptop.row(id).Connected })
	equal(t, "send", laptop.do("POST", path+"/queue/"+acts[3].Queued+"/send", "", phone...).Status, 200)
	server.awaitWords(id, "You said: Kept")
	laptop.awaitQueue(id)

	// With no database, a hosted session is steered as ever, and a restart does not repeat a request.
	postgres.Kill()
	server.queueText(id, "Again [hang]")
	last := server.queueText(id, "In the outage")
	server.awaitQueue(id, "In the outage")
	server.succeed(204, path+"/stop", "")
	server.awaitWords(id, "You said: In the outage")
	equal(t, "a repeat", server.startUnindexed().queueText(id, "In the outage"), last)
}
