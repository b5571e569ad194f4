package store

import (
	"path/filepath"
	"testing"

	"whowaits/internal/session"
)

const noon = session.Time(1_800_000_000_000)

// leaveInAGap stores, twice, a session that waited 44 s and was gone after a gap.
func (r *rig) leaveInAGap() {
	r.t.Helper()
	ctx := r.t.Context()
	must(r.t, r.SavePresence(ctx, []session.Presence{{SessionID: "s", Client: "claude", Directory: shop}}))
	for range 2 {
		must(r.t, r.AddUnwatched(ctx, session.Unwatched{
			Gaps: []session.Gap{{Began: noon, Ended: noon + 60_000, Cause: session.GapCrashed}},
			Spans: []session.PartialSpan{{
				SessionID: "s", Status: session.Blocked, Began: noon - 44_000, Ended: noon, Cut: true, Outcome: session.FoundGone, ResultAt: noon + 60_000,
			}},
		}))
	}
}

func (r *rig) expectTheGap() {
	r.t.Helper()
	ctx := r.t.Context()
	u, err := r.Unwatched(ctx, session.TimelineFilter{SessionID: "s", Machine: r.machine.Name, Limit: 10})
	must(r.t, err)
	equal(r.t, "gaps", u.Gaps, []session.Gap{{Machine: r.machine, Began: noon, Ended: noon + 60_000, Cause: session.GapCrashed}})
	d, err := r.Digest(ctx, noon-4000, noon+60_000, 10)
	must(r.t, err)
	equal(r.t, "digest", []any{len(d.Endings), d.Endings[0].Outcome, *d.Endings[0].PrevMS, d.WaitedMS, d.Waits, d.AtLeast},
		[]any{1, session.FoundGone, int64(44_000), int64(4000), 1, true})
	s, err := r.Stats(ctx, StatsFilter{Borders: []session.Time{noon - 3_600_000, noon + 3_600_000}})
	must(r.t, err)
	equal(r.t, "figures", s.Total, Spent{WaitingMS: 44_000, Waits: 1})
}

func TestGapsAreKeptAsLongAsTheTimeline(t *testing.T) {
	r := newRig(t)
	r.leaveInAGap()
	must(t, r.PruneTimeline(t.Context(), noon+1))
	r.expectTheGap()
	u, err := r.Unwatched(t.Context(), session.TimelineFilter{Machine: "elsewhere", Limit: 10})
	must(t, err)
	equal(t, "of another machine", len(u.Gaps)+len(u.Spans), 0)
	must(t, r.PruneTimeline(t.Context(), noon+60_001))
	equal(t, "left", r.count("gaps")+r.count("partial_spans"), 0)
}

func TestGapsSurviveARestoreARebuildAndAnImport(t *testing.T) {
	ctx, dir, there := t.Context(), t.TempDir(), session.Machine{ID: "n", Name: "there"}
	path := filepath.Join(dir, "old.db")
	old := newRigAt(t, path, session.Machine{ID: "m", Name: "here"})
	old.leaveInAGap()

	restored := newRigAt(t, filepath.Join(dir, "restored.db"), there)
	for range 2 {
		must(t, restored.Merge(ctx, old.Store))
		restored.expectTheGap()
	}
	must(t, old.Close())

	forgotten, err := OpenForgotten(filepath.Join(dir, "forgotten"))
	must(t, err)
	_, err = Rebuild(ctx, Remains{Damaged: path, Snapshot: filepath.Join(dir, "none"), Forgotten: forgotten}, filepath.Join(dir, "rebuilt.db"), there)
	must(t, err)
	newRigAt(t, filepath.Join(dir, "rebuilt.db"), there).expectTheGap()

	shared := newRigAt(t, newLocation(t), there)
	for range 2 {
		_, err = shared.Import(ctx, path, func(Imported) {})
		must(t, err)
		shared.expectTheGap()
	}
}

func TestOpenWaitsCountOnTheDaysThatTheyCover(t *testing.T) {
	const hour = 3_600_000
	r := newRig(t)
	f := StatsFilter{Borders: []session.Time{noon - 24*hour, noon, noon + 24*hour}, Open: []OpenWait{{
		MachineID: "m", Client: "claude", Directory: shop, Since: noon - hour, Now: noon + 2*hour,
		About: session.Subject{Reason: session.Permission, Tool: "Bash", Command: "npm run build"},
	}}}
	s, err := r.Stats(t.Context(), f)
	must(t, err)
	equal(t, "days", s.Days, []Spent{{WaitingMS: hour}, {WaitingMS: 2 * hour, Waits: 1}})
	equal(t, "the project", s.Projects[shop], Spent{WaitingMS: 3 * hour, Waits: 1})
	equal(t, "commands", s.Commands, map[Command]Waited{{"claude", "Bash: npm run"}: {3 * hour, 1}})
	for _, other := range []StatsFilter{{Client: "codex"}, {Directory: "/src/blog"}, {Machine: "elsewhere"}} {
		other.Borders, other.Open = f.Borders, f.Open
		s, err = r.Stats(t.Context(), other)
		must(t, err)
		equal(t, "filtered out", s.Total, Spent{})
	}
}

func TestASleepIsNeitherWorkNorWaiting(t *testing.T) {
	const hour = 3_600_000
	ctx, r := t.Context(), newRig(t)
	must(t, r.AddUnwatched(ctx, session.Unwatched{Gaps: []session.Gap{
		{Began: noon - hour, Ended: noon - hour/2, Cause: session.GapStopped},
		{Began: noon, Ended: noon + 8*hour, Cause: session.GapAsleep},
		{Began: noon + hour, Ended: noon + 2*hour, Cause: session.GapAsleep}, // after the clock was set back
	}}))
	const end = noon + 9*hour
	ended := func(id string, from session.Status) session.Transition {
		return session.Transition{At: end, SessionID: id, Machine: r.machine, From: from, To: session.Idle, PrevMS: new(int64(10 * hour))}
	}
	must(t, r.AppendTimeline(ctx, []session.Transition{ended("a", session.Working), ended("pane", session.Blocked)}))
	must(t, r.MergePlaceholder(ctx, session.Merge{Placeholder: "pane", SessionID: "b", At: end, Overlap: end + 1}))
	total := func(open ...OpenWait) Spent {
		s, err := r.Stats(ctx, StatsFilter{Borders: []session.Time{noon - 24*hour, noon + 24*hour}, Open: open})
		must(t, err)
		return s.Total
	}
	equal(t, "figures", total(), Spent{WorkingMS: 2 * hour, WaitingMS: 2 * hour, Waits: 1})
	equal(t, "with an open wait", total(OpenWait{MachineID: "m", Since: noon - hour, Now: end}).WaitingMS, 4*hour)
	equal(t, "with one on a machine that was awake", total(OpenWait{MachineID: "n", Since: noon - hour, Now: end}).WaitingMS, 12*hour)
	for since, want := range map[session.Time]int64{noon - 2*hour: 2 * hour, noon + 4*hour: hour} {
		d, err := r.Digest(ctx, since, end, 10)
		must(t, err)
		equal(t, "digest", d.WaitedMS, want)
	}
}
