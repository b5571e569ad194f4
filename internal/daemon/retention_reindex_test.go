//go:build unix

package daemon

import (
	"fmt"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

func TestFormerMessageIDsLeadToTheirMessages(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), &agenttest.Claude{ID: "s", Clock: agenttest.LongAgo()}
	first, middle, last := c.Turn("first"), c.Turn("middle"), c.Turn("last")
	r.Write(c.File(), first, last)
	read := func(query string, args ...any) wire.MessagePage {
		return r.api().Messages("s", fmt.Sprintf(query, args...))
	}
	r.start()
	was := read("")
	r.Write(c.File(), first, middle, last)
	r.awaitPrompts("s", 3)
	is := read("")
	equal(t, "another edition, and new ids", []bool{is.Edition != was.Edition, is.Messages[4].ID != was.Messages[2].ID}, []bool{true, true})

	want := map[int][]wire.Message{}
	for i, m := range is.Messages {
		want[m.ID] = is.Messages[i : i+1]
		equal(t, "from a message on", read("from=%d", m.ID).Messages, is.Messages[i:])
		equal(t, "before a message", len(read("order=newest&before=%d", m.ID).Messages), i)
	}
	want[was.Messages[2].ID], want[was.Messages[3].ID] = is.Messages[4:5], is.Messages[5:6]
	for id := 1; id < 40; id++ {
		equal(t, fmt.Sprint("message ", id), read("from=%[1]d&until=%[1]d", id).Messages, append([]wire.Message{}, want[id]...))
	}

	r.Append(c.File(), c.Turn(fmt.Sprintf("%040000d", 0)))
	r.awaitPrompts("s", 4)
	long := read("").Edition
	r.Append(c.File(), c.Turn("more"))
	r.awaitPrompts("s", 5)
	equal(t, "the edition of a long session that only grows", read("").Edition, long)
}

func TestReindexSaysWhyItCannot(t *testing.T) {
	t.Parallel()
	server, url := pgtest.ForTest(t)
	laptop, desktop := newMember(t, "laptop", url), newMember(t, "desktop", url)
	laptop.aged("s", 1)
	laptop.delegate("s", "/src/shop", 1)
	laptop.start()
	reindex := func(r *rig, body string, headers ...string) string {
		return r.do("POST", "/api/reindex", body, headers...).field("[sessions,code]")
	}
	equal(t, "with its subagent", reindex(laptop, `{"session_id":"s"}`), "[2]")
	equal(t, "unknown", reindex(laptop, `{"session_id":"t"}`), `["not_found"]`)
	equal(t, "an operator", reindex(laptop, "{}", "Authorization", laptop.pair("operator")), `["admin_only"]`)
	equal(t, "another machine's", desktop.start().do("POST", "/api/reindex", `{"session_id":"s"}`).field("error"),
		"this machine has no originals of that session; reindex it on laptop, which read it")
	equal(t, "all of none", reindex(desktop, "{}"), "[0]")

	server.Kill()
	laptop.eventually("the database is missed", func() bool { return laptop.do("GET", "/api/agents", "").Status == 503 })
	equal(t, "no database", reindex(laptop, "{}"), `["database_unavailable"]`)
	equal(t, "the settings, without it", laptop.do("GET", "/api/keeping", "").field("[exclude,hidden]"), "[[]]")
}
