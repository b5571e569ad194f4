package daemon

import "testing"

func TestCatalogTranscriptPages(t *testing.T) {
	r := newListRig(t)
	c := r.past("s", 0)
	r.record(c, c.Bash("call", "make"), c.Result("call", "no rule", true))
	r.start()
	first := r.ok("GET", "/session/s/transcript?limit=3", "")
	equal(t, "first page", []string{first.field("[v,sessionId,hasMore,startTime,events.#.data.sessionUpdate]"), first.header.Get("Cache-Control")},
		[]string{`[1,"s",true,"2026-03-01T12:00:01.000Z",["user_message_chunk","agent_message_chunk","tool_call"]]`, "no-store"})
	equal(t, "an event", first.field("events.0.[v,type,id,data.content]"), `[1,"session_update",{"text":"About s","type":"text"}]`)
	equal(t, "a call", first.field("events.2.data.[toolCallId,title,rawInput.command]"), `["call","Bash: make","make"]`)

	r.hold("s", "idle", "idle")
	r.record(c, c.Turn("Just now"))
	newest := r.do("GET", "/session/s/transcript?limit=2&direction=backward", "")
	equal(t, "a turn that has only just ended", newest.field("events.#.data.content.text"), `["Just now","Done: Just now"]`)
	equal(t, "the page before it", r.ok("GET", "/session/s/transcript?cursor="+newest.field("nextCursor"), "").field("[events.#,hasMore]"), "[4,false]")
	equal(t, "the first pass keeps its extent",
		r.ok("GET", "/session/s/transcript?cursor="+first.field("nextCursor"), "").field("[hasMore,nextCursor,events.#.data.[status,content.0.content.text]]"),
		`[false,[["failed","no rule"]]]`)
}
