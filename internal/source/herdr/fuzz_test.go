package herdr

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"whowaits/internal/session"
)

// FuzzFrames plays any lines to a paneSet, as reads and events.
func FuzzFrames(f *testing.F) {
	const (
		linked = `{"terminal_id":"t1","pane_id":"w1:p2","agent":"pi","agent_status":"working","cwd":"/a\u0000",` +
			`"agent_session":{"agent":"pi","kind":"path","value":"/s/1_0b1f6c2e-7a54-4c1d-9e33-5d2f8a90c417.jsonl"}}`
		bare  = `{"terminal_id":"t2","pane_id":"w1:p2","agent":"pi","agent_status":"new","title":"\u001b[2J"}`
		event = `{"event":"pane.agent_status_changed","data":{"pane_id":"w1:p2","agent":"pi","agent_status":"done"}}`
	)
	read := func(agents string) string { return `{"result":{"snapshot":{"agents":[` + agents + `]}}}` }
	f.Add([]byte(read(linked) + "\n" + event + "\n" + read(bare+","+bare)))
	f.Add([]byte(`{"id":"","error":{"code":"events_lost"}}` + "\n" + `{"event":"pane_closed","data":null}`))
	f.Fuzz(func(t *testing.T, lines []byte) {
		b, now := paneSet{herdrSession: "acme"}, session.Time(0)
		for line := range bytes.Lines(lines) {
			now++
			parsed, _ := parseFrame(line) // with an error it is empty
			var result snapshotResult
			if c, ok := parsed.change(); ok {
				c.at = now
				b.hear(c)
			} else if parsed.Result != nil && json.Unmarshal(*parsed.Result, &result) == nil {
				if records, err := result.agents(); err == nil {
					b.read(records, now)
					b.overrule(now - 2)
				}
			}
			checkObservations(t, b.observations())
		}
	})
}

func checkObservations(t *testing.T, all []session.Observation) {
	t.Helper()
	placeholders := map[string]bool{}
	for _, o := range all {
		text := o.Client + o.Title + o.Directory + o.Terminal.Target + o.Workspace
		switch {
		case o.SessionID == "" || url.PathEscape(o.SessionID) != o.SessionID || o.Placeholder && placeholders[o.SessionID]:
			t.Fatalf("bad id: %+v", o)
		case session.Clean(text) != text || strings.Contains(o.Title, "\x1b"):
			t.Fatalf("unclean text: %+v", o)
		case o.Status == session.Done || o.Status == session.Gone || o.Ended != 0 && o.Ended < o.Started:
			t.Fatalf("impossible state: %+v", o)
		}
		placeholders[o.SessionID] = placeholders[o.SessionID] || o.Placeholder
	}
}
