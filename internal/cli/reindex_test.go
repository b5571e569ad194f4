package cli

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func TestReindex(t *testing.T) {
	u := newUser(t)
	u.run(nil, "reindex", 1, "whowaits serve")
	for _, id := range []string{"first", "second"} {
		c := &agenttest.Claude{ID: id}
		u.write(c.File(), c.Turn("Go"))
	}
	u.startIndexed()
	u.run(nil, "reindex", 0, "Read 2 sessions again")
	u.run(nil, "reindex sec", 0, "Read 1 session again")
	u.run(nil, "reindex third", 1, `no session has the id "third"`)
	u.run(nil, "reindex first second", 2, `unexpected argument "second"`)
}

func TestServeReportsWhatIsReadAgain(t *testing.T) {
	for want, steps := range map[string][]session.Progress{
		"Reading sessions again: 1 of 3\nRead 3 sessions again in 400ms.\n": {{ReindexDone: 1, ReindexTotal: 3}, {Complete: true}},
		"Indexing transcripts: 1 of 2, waiting for room on the disk\nIndexed 2 transcripts, and read 3 sessions again, in 400ms.\n": {
			{Done: 1, Total: 2, ReindexTotal: 3, DiskFull: true}, {Done: 2, Total: 2, Complete: true},
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			(&app{World: World{Stdout: &out}}).reportProgress(t.Context(), func() (p session.Progress) {
				p, steps = steps[0], steps[1:]
				return p
			})
			agenttest.Equal(t, "output", out.String(), want)
		})
	}
}

func TestToolsTakeFormerMessageIDs(t *testing.T) {
	const count = 120
	r, c := connectTools(t, "editor"), &agenttest.Claude{ID: "s1", Clock: agenttest.LongAgo()}
	turns := []string{c.User("The title")}
	for i := range count {
		turns = append(turns, c.User(fmt.Sprintf("<%d>", i)))
	}
	const missing = 100 // the first of the second page
	r.Write(c.File(), append(turns[:missing:missing], turns[missing+1:]...)...)
	r.start()
	former, _ := strconv.Atoi(regexp.MustCompile(`#(\d+) .*\n> <110>`).FindStringSubmatch(r.ask("read_session", toolArgs{"session_id": "s1", "last": true}))[1])
	r.Write(c.File(), turns...)
	s1 := func(c *client.Client, ctx context.Context) (wire.Session, error) { return c.Session(ctx, "s1") }
	awaitAPI(r, s1, func(s wire.Session) bool { return s.Prompts == len(turns) })

	r.expect(r.ask("read_session", toolArgs{"session_id": "s1", "message": former}), "<110>", fmt.Sprintf("!#%d ", former))
	r.expect(r.ask("read_session", toolArgs{"session_id": "s1", "from": former}), "<110>", "!<109>")
	r.expect(r.ask("read_session", toolArgs{"session_id": "s1", "before": former}), "<109>", "!<110>")
	r.expectEach(r.follow("read_session", toolArgs{"session_id": "s1"}, "from"), "<%d>", count)
	r.expectEach(r.follow("read_session", toolArgs{"session_id": "s1", "last": true}, "before"), "<%d>", count)
}
