package daemon

import (
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func newHostedList(t *testing.T) (*hostRig, *listRig) {
	t.Helper()
	t.Parallel()
	h := newHostRig(t)
	return h, &listRig{h.rig, h.dir, strings.TrimSuffix(h.liveState, "/sessions/live-state")}
}

func (r *listRig) said(id string) string {
	r.T.Helper()
	return r.ok("GET", "/session/"+id+"/transcript", "").field("events.#.data.content.text")
}

func TestCatalogFollowsAHostedSession(t *testing.T) {
	h, r := newHostedList(t)
	s := h.joined(h.succeed(200, "/session", `{"sessionScope":"thread","sourceType":"bot","sourceId":"7"}`))
	equal(t, "by source, with nothing said", []string{r.pages("sourceType=bot&sourceId=7"), r.pages("sourceType=default")}, []string{s.id, ""})
	h.moves("a first turn, stored", 0, func() {
		s.turn("Hello")
		equal(t, "our copy", r.said(s.id), `["Hello","You said: Hello"]`)
		equal(t, "row", r.listed(s.id, "displayName,clientCount,updatedAt"), `["Hello",1,"`+s.polled("updatedAt")+`"]`)
	})
	h.moves("the agent's transcript replacing our copy", 0, func() {
		c := &agenttest.Claude{ID: s.id, Clock: agenttest.LongAgo()}
		r.record(c, c.Turn("Hello"))
		r.eventually("it is indexed", func() bool { return r.said(s.id) == `["Hello","Done: Hello"]` })
		s.turn("Not doubled")
		equal(t, "totals", r.do("GET", "/api/agents/"+s.id, "").field("prompts"), "1")
	})

	first, next := r.listed(s.id, "updatedAt"), h.thread()
	equal(t, "archived", r.ok("POST", "/sessions/archive", `{"sessionIds":["`+s.id+`","`+next.id+`"]}`).field("archived.#"), "2")
	equal(t, "closed", []string{s.polled("sessionId"), r.pages(""), r.pages("archiveState=archived")}, []string{"", "", next.id + " " + s.id})
	r.ok("POST", "/sessions/unarchive", `{"sessionIds":["`+s.id+`"]}`)
	equal(t, "its time has not moved back", r.listed(s.id, "updatedAt"), first)
}

func TestCatalogBranchInheritsOurCopy(t *testing.T) {
	h, r := newHostedList(t)
	s := h.thread()
	s.turn("One")
	branch := h.joined(s.post(201, "/branch", `{"name":"Fork"}`))
	branch.turn("Two")
	r.ok("POST", "/sessions/delete", `{"sessionIds":["`+s.id+`"]}`)
	equal(t, "conversation", r.said(branch.id), `["One","You said: One","Two","You said: Two"]`)
	equal(t, "counted as its own", r.do("GET", "/api/agents/"+branch.id, "").field("[title,prompts]"), `["Fork(1)",1]`)
}

func TestCatalogDeletesAHostedSessionInMidTurn(t *testing.T) {
	h, r := newHostedList(t)
	s := h.thread()
	s.turn("Unseen")
	events := s.watch("")
	s.say("[hang]")
	equal(t, "removed", r.ok("POST", "/sessions/delete", `{"sessionIds":["`+s.id+`"]}`).field("removed.0"), s.id)
	events.skipTo("turn_complete:cancelled")
	equal(t, "gone", []string{r.pages(""), r.row(s.id).Status, s.send("POST", "/load", "").refusal()}, []string{"", "gone", "404 session_not_found"})
}
