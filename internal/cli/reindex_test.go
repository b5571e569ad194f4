package cli

import (
	"strings"
	"testing"
	"testing/synctest"

	"whowaits/internal/agent/agenttest"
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
