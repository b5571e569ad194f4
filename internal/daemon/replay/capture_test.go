//go:build linux

package replay

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/codex/codextest"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

var must = agenttest.Must

// event is one line of a timeline, or of a transcript.
type event struct {
	at   session.Time
	kind string
	line gjson.Result

	update store.Update          // of a transcript's line
	report []session.Observation // what the socket feed made of a daemon's line
}

// load reads a timeline, and moves it so that it begins at start.
func load(t *testing.T, path string, start session.Time) (events []event, shift session.Time) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	for text := range strings.Lines(string(data)) {
		line := gjson.Parse(text)
		at := session.TimeOf(line.Get("time").Time())
		if events == nil {
			shift = start - at
		}
		events = append(events, event{at: at + shift, kind: line.Get("kind").Str, line: line})
	}
	return events, shift
}

// transcripts returns the lines of the captured transcripts that a timeline
// mentions, through the agent's parser, each at the time that it bears.
func transcripts(t *testing.T, a agent.Agent, timeline []event, shift session.Time) (events []event) {
	t.Helper()
	mentioned := func(id string) bool {
		return slices.ContainsFunc(timeline, func(e event) bool { return e.kind == "hook" && strings.Contains(e.line.Raw, id) })
	}
	for _, log := range a.Logs {
		must(t, filepath.WalkDir(log.Root, func(path string, entry fs.DirEntry, err error) error {
			rel, _ := filepath.Rel(log.Root, path)
			if err != nil || entry.IsDir() || log.Identify == nil || !log.Match(rel) {
				return nil //nolint:nilerr // the captures lack some of the folders
			}
			data, err := os.ReadFile(path)
			first, _, _ := strings.Cut(string(data), "\n")
			id := log.Identify(path, first)
			if !mentioned(id) {
				return err
			}
			parser, at := log.NewParser(path, id), session.Time(0)
			for line := range strings.Lines(string(data)) {
				var b session.Batch
				parser.Parse(line, &b)
				for i := range b.Messages {
					b.Messages[i].At += shift
				}
				if b.Last != 0 {
					b.First, b.Last = b.First+shift, b.Last+shift
				}
				at = max(at, b.Last)
				events = append(events, event{at: at, kind: "transcript", update: store.Update{SessionID: id, Batch: b}})
			}
			return err
		}))
	}
	return events
}

type reports chan []session.Observation

func (r reports) Rebuild(_ string, all []session.Observation) { r <- all }
func (r reports) Update(_ string, all []session.Observation)  { r <- all }

// hearDaemon plays the daemon's lines to the socket feed, which needs real time,
// and keeps each report with its dates moved to those of the timeline.
func hearDaemon(t *testing.T, a agent.Agent, timeline []event) {
	t.Helper()
	if !slices.ContainsFunc(timeline, func(e event) bool { return e.kind == "daemon" }) {
		return
	}
	d, heard := codextest.Start(t, a.Home), make(reports, 1000)
	for _, e := range timeline {
		// A subagent and a resumed thread are never announced, and are asked about.
		if p := e.line.Get("payload"); p.Get("hook_event_name").Str == "SubagentStart" {
			d.Describe(p.Get("agent_id").Str, agenttest.Object{"parentThreadId": p.Get("session_id").Str})
		} else if p.Get("source").Str == "resume" {
			d.Describe(p.Get("session_id").Str, agenttest.Object{"path": a.Home})
		}
	}
	feed := a.Feeds[slices.IndexFunc(a.Feeds, func(f agent.Feed) bool { return strings.Contains(f.Name(), "socket") })]
	go feed.Run(t.Context(), heard)
	<-heard

	// The feed has dealt with a line once it reports the marker thread sent after it.
	const marker = "marker"
	dates := map[session.Time]session.Time{0: 0}
	for i := range timeline {
		e := &timeline[i]
		if e.kind != "daemon" {
			continue
		}
		time.Sleep(2 * time.Millisecond) // no two lines may share a date
		d.Send(e.line.Get("daemon").Raw)
		title := e.line.Get("time").Str + e.line.Get("daemon.method").Str
		d.Send(agenttest.Line(agenttest.Object{"method": "thread/started", "params": agenttest.Object{
			"thread": agenttest.Object{"id": marker, "name": title, "status": agenttest.Object{"type": "idle"}},
		}}))
		for !slices.ContainsFunc(e.report, func(o session.Observation) bool { return o.Title == title }) {
			e.report = slices.Clone(<-heard)
		}
		e.report = slices.DeleteFunc(e.report, func(o session.Observation) bool { return o.SessionID == marker })
		for j := range e.report {
			o := &e.report[j]
			for _, date := range []*session.Time{&o.At, &o.Started, &o.Ended, &o.HeldSince} {
				if _, known := dates[*date]; !known {
					dates[*date] = e.at
				}
				*date = dates[*date]
			}
		}
	}
}
