package daemon

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func TestAnEmptyHistory(t *testing.T) {
	r := newRig(t).start()
	r.expect("/api/agents", 200, `{"running":[],"pinned":[],"sessions":[],"next":null,"total":0,"clients":[],"edits":0}`)
	r.expect("/api/timeline", 200, `{"entries":[],"next":null}`)
	for _, path := range []string{"", "/messages", "/calls"} {
		r.expect("/api/agents/nobody"+path, 404, `{"error":"No such agent session","code":"not_found"}`)
	}
}

func TestListingAndFiltering(t *testing.T) {
	r := newRig(t)
	// All four end in the same millisecond.
	for id, prompt := range map[string]string{"a": "100% sure", "b": "snake_case", "c": `C:\Größe`, "d": "snakeXcase 100"} {
		c := &agenttest.Claude{ID: id, Clock: agenttest.LongAgo()}
		r.Write(c.File(), c.Turn(prompt))
	}
	x := &agenttest.Codex{ID: "x", Clock: agenttest.LongAgo()}
	r.Write(x.File(), x.Meta(object{"cwd": "/src/Billing"}), x.Turn("go"))
	r.claudeSays("b", "idle", time.Now())
	r.claudeSays("fresh", "idle", time.Now())
	r.start()

	first := r.api().Sessions("limit=2")
	equal(t, "first page", []any{ids(first.Running), ids(first.Sessions), first.Total}, []any{[]string{"fresh", "b"}, []string{"x", "d"}, 4})
	last := r.api().Sessions("limit=2&before=" + url.QueryEscape(*first.Next))
	equal(t, "a full last page", []any{ids(last.Running), ids(last.Sessions), last.Total, last.Next == nil}, []any{[]string{}, []string{"c", "a"}, 4, true})
	claude := first.Clients[0]
	equal(t, "clients", []any{len(first.Clients), claude.Client, claude.Sessions, claude.Connected}, []any{2, "claude", 5, 2})

	for query, want := range map[string]string{
		"q=%25": "a", "q=e_c": "b", "q=%5C": "c", "q=GR%C3%96": "c", "q=+bILLing+": "x", "q=codex": "x", "q=+": "fresh b x d c a",
		"client=codex": "x", "client=claude&q=100": "d a", "client=cla": "", "client=Unknown+client": "", "q=%00%27--": "",
		"limit=99999999999999999999": "fresh b x d c a", "limit=0": "fresh b x",
	} {
		page := r.api().Sessions(query)
		equal(t, query, strings.Join(append(ids(page.Running), ids(page.Sessions)...), " "), want)
		equal(t, query+": clients", page.Clients, first.Clients)
		if page.Next == nil {
			equal(t, query+": total", page.Total, len(page.Sessions))
		}
	}
}

func TestMalformedParameters(t *testing.T) {
	r := newRig(t).start()
	for _, path := range []string{"/api/agents", "/api/agents/s/messages", "/api/agents/s/calls", "/api/timeline"} {
		r.expect(path+"?limit=ten", 400, `{"error":"limit must be an integer","code":"invalid_limit"}`)
		for _, cursor := range []string{"junk", "12.5", "12.5|", "|id", "soon|1", "NaN|1", "Inf|1", "1@|1"} {
			r.expect(path+"?before="+url.QueryEscape(cursor), 400, `{"error":"Invalid cursor","code":"invalid_cursor"}`)
		}
	}
	equal(t, "a bad order", r.do("GET", "/api/agents/s/messages?order=sideways", "").Status, 400)
}

func TestPagingAConversationAndItsCalls(t *testing.T) {
	r, c := newRig(t), &agenttest.Claude{ID: "s", Clock: agenttest.LongAgo()}
	r.Write(c.File(), c.User("go"))
	for i := range 30 {
		id := fmt.Sprint(i)
		r.Append(c.File(), c.Bash(id, "step "+id), c.Result(id, strings.Repeat("é", 20_000), i == 3))
	}
	// The secret straddles the place where arguments are cut.
	r.Append(c.File(), c.Bash("last", strings.Repeat(" ", 575)+"ghp_"+strings.Repeat("A", 36)))
	r.start()

	walk := func(query string) (all []int) {
		for next := new(""); next != nil; {
			page := r.api().Messages("s", "limit=9&"+query+"&before="+*next)
			for _, m := range page.Messages {
				all = append(all, m.ID)
			}
			next = page.Next
		}
		return all
	}
	oldest, newest := walk("order=oldest"), walk("order=newest")
	equal(t, "messages", []int{len(oldest), len(newest), newest[0], newest[61]}, []int{62, 62, oldest[61], oldest[0]})
	equal(t, "after", walk(fmt.Sprint("after=", oldest[40])), oldest[41:])

	var calls []wire.Call
	for next := new(""); next != nil; {
		page := r.api().Calls("s", "limit=7&before="+*next)
		calls, next = append(calls, page.Calls...), page.Next
	}
	open, failed := calls[0], calls[27]
	equal(t, "the open call", []any{len(calls), open.OK, open.Finished, open.DurationMS == nil, strings.Contains(*open.Arguments, "ghp_")}, []any{31, true, false, true, false})
	equal(t, "the failed call", []any{*failed.Arguments, failed.OK, *failed.DurationMS, *failed.ResultChars, *failed.Error},
		[]any{`{"command":"step 3"}`, false, 1000.0, 20_000, strings.Repeat("é", 300) + "…"})
}
