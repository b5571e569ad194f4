//go:build unix

package daemon

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// tellWindow writes a Codex session in a folder, which said so long ago how much of a window was used.
func (r *rig) tellWindow(folder, id string, ago time.Duration, percent int) {
	x := &agenttest.Codex{ID: id, Clock: agenttest.Clock{At: time.Now().Add(-ago)}}
	window := object{"used_percent": percent, "window_minutes": 300, "resets_at": x.At.Add(5 * time.Hour).Unix()}
	r.Write(strings.Replace(x.File(), ".codex", folder, 1),
		x.Meta(nil)+x.Turn(id)+x.Record("event_msg", object{"type": "token_count", "rate_limits": object{"primary": window}}))
}

func (r *rig) windows() (all []string) {
	for _, l := range get[wire.Limits](r, "/api/limits").Limits {
		used := "reset"
		if percent := l.Windows[0].UsedPercent; percent != nil {
			used = fmt.Sprint(*percent)
		}
		all = append(all, l.Client+strings.TrimPrefix(l.Folder, r.Path(""))+" "+used)
	}
	return all
}

func TestTheNewestReadingOfEachAccountIsShown(t *testing.T) {
	r := newRig(t)
	r.vars["WHOWAITS_AGENT_FOLDERS"] = "codex=~/work"
	r.tellWindow(".codex", "new", time.Hour, 62)
	r.tellWindow("work", "other", 6*time.Hour, 100)
	want := []string{"codex 62", "codex/work reset"}
	equal(t, "at first", r.start().windows(), want)
	r.tellWindow(".codex", "old", 2*time.Hour, 10)
	equal(t, "after a restart that reads an older one", r.start().windows(), want)
	equal(t, "a bad zone", r.do("GET", "/api/limits?tz=Nowhere", "").refusal(), "400 invalid_zone")
}

func (r *rig) replyAt(id, text string, at time.Time) answer {
	return r.do("POST", "/api/agents/"+id+"/reply", fmt.Sprintf(`{"text":%q,"not_before":%d}`, text, at.Unix()))
}

func TestATimedReplyContinuesAHostedSession(t *testing.T) {
	r := newHostRig(t)
	s, closed := r.thread(), r.thread()
	s.turn("One")
	equal(t, "too far ahead", r.replyAt(s.id, "Two", time.Now().AddDate(1, 0, 0)).refusal(), "400 invalid_time")
	equal(t, "queueing", r.replyAt(closed.id, "Never", time.Now().Add(time.Hour)).Status, 200)
	r.succeed(204, "/api/agents/"+closed.id+"/close", "")
	r.awaitQueue(closed.id, "Never!")

	equal(t, "queueing", r.replyAt(s.id, "Two", time.Now().Add(time.Hour)).Status, 200)
	r.start().awaitQueue(s.id, "Two")
	session.ShiftClock(time.Hour)
	t.Cleanup(func() { r.stop(); session.ShiftClock(-time.Hour) })
	r.awaitQueue(s.id)
	r.eventually("it has both prompts", func() bool { return r.api().Session(s.id).Prompts == 2 })
}

func TestUsageWindowsShowOnOtherMachines(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	laptop, server := newRig(t), newRig(t)
	laptop.vars["WHOWAITS_DB"], server.vars["WHOWAITS_DB"] = url, url
	server.tellWindow(".codex", "x", time.Hour, 62)
	server.start().stop()
	equal(t, "the windows", laptop.start().windows(), []string{"codex 62"})
}
