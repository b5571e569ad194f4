package doctor

import (
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

func TestAnAgentThatRunsWithNoTranscript(t *testing.T) {
	p := newPatient(t)
	history, err := store.Open(t.Context(), p.Path("test.db"), session.Machine{ID: "m"})
	agenttest.Must(t, err)
	defer func() { agenttest.Must(t, history.Close()) }()
	_, err = history.Keep(t.Context(), store.Retention{Excluded: []string{"/private"}, Covering: func(directory string) string {
		return map[string]string{"/private": "/private"}[directory]
	}})
	agenttest.Must(t, err)
	_, err = history.Ingest(t.Context(), []store.Update{{SessionID: "empty", Cursor: &store.Cursor{Stream: "empty", Path: "/logs/empty.jsonl"}}})
	agenttest.Must(t, err)
	p.History = history

	earlier := session.Now().Add(-time.Minute)
	for what, c := range map[string]struct {
		change func(*live.Row, *live.View)
		alarm  bool
	}{
		"at work":               {func(*live.Row, *live.View) {}, true},
		"after its turn":        {func(r *live.Row, _ *live.View) { r.Status, r.Watermark = session.Idle, earlier }, true},
		"before the first":      {func(r *live.Row, _ *live.View) { r.Status = session.Idle }, false},
		"in a menu":             {func(r *live.Row, _ *live.View) { r.Status, r.Reason = session.Blocked, session.Dialog }, false},
		"just prompted":         {func(r *live.Row, _ *live.View) { r.Since = session.Now() }, false},
		"in an excluded folder": {func(r *live.Row, _ *live.View) { r.Directory = "/private" }, false},
		"with messages":         {func(r *live.Row, _ *live.View) { r.Stored = 1 }, false},
		"with an empty one":     {func(r *live.Row, _ *live.View) { r.ID = "empty" }, false},
		"on another machine":    {func(r *live.Row, _ *live.View) { r.Remote = true }, false},
		"during the index":      {func(_ *live.Row, v *live.View) { v.Progress.Total = 5 }, false},
	} {
		row := &live.Row{ID: "s", Client: "acme", Directory: "/src", Status: session.Working, Since: earlier, Connected: true}
		view := live.View{Rows: []*live.Row{row}}
		c.change(row, &view)
		p.Live = func() live.View { return view }
		checks := p.checkDrift(t.Context(), p.Sources[0], nil, "")
		agenttest.Equal(t, what, len(checks) == 1 && strings.Contains(checks[0].Fix, "after an upgrade"), c.alarm)
	}
}

func TestTheInstalledVersionIsReadFromFiles(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write("npm/acme/package.json", `{"version":"1.2.3","bin":{}}`)
	home.Write("project/package.json", `{"version":"7.7.7"}`)
	for program, want := range map[string]string{
		"npm/acme/bin/acme.js": "1.2.3", "share/versions/2.1.0": "2.1.0", "Cellar/acme/0.4.1/bin/acme": "0.4.1", "project/bin/acme": "",
	} {
		home.Write(program, "")
		link := home.Path("link" + want)
		agenttest.Must(t, os.Symlink(home.Path(program), link))
		agenttest.Equal(t, program, installedVersion(link), want)
	}
}
