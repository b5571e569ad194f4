package opencode

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// thread is one of the service's sessions.
type thread struct {
	id, parent, directory, title, agent string

	running  bool
	used     session.Time // when its latest turn began; zero if it has had none
	end      ending       // of that turn, if we saw it
	requests []*request   // oldest first

	// What was last shown of a top-level session, with its subagents:
	status         session.Status
	since, started session.Time
}

type ending struct {
	at, resetAt session.Time
	outcome     session.Outcome
	words       string
}

func newThread(info gjson.Result) *thread {
	return &thread{
		id: info.Get("id").Str, parent: info.Get("parentID").Str, directory: info.Get("location.directory").Str,
		title: info.Get("title").Str, agent: info.Get("agent").Str, used: moment(info.Get("time.busy")),
	}
}

// threads holds the sessions that are at work, their ancestors, and those that rest in a terminal, by id.
type threads map[string]*thread

// root returns the top-level session that t works for, or nil if that is gone.
func (ts threads) root(t *thread) *thread {
	for range len(ts) { // a loop of parents has no root
		if t == nil || t.parent == "" {
			return t
		}
		t = ts[t.parent]
	}
	return nil
}

// subagents returns the ids of those at work, by that of their top-level session.
func (ts threads) subagents() map[string][]string {
	all := map[string][]string{}
	for id, t := range ts {
		if root := ts.root(t); root != nil && root != t && t.running {
			all[root.id] = append(all[root.id], id)
		}
	}
	return all
}

// family is what a top-level session and its subagents do.
type family struct {
	running, delegated bool
	began              session.Time // the earliest start of what runs
	childEnded         session.Time
	requests           []*request // those that show
}

func (ts threads) families() map[*thread]*family {
	all := map[*thread]*family{}
	for _, t := range ts {
		root := ts.root(t)
		if root == nil {
			continue
		}
		f := cmp.Or(all[root], &family{})
		all[root] = f
		if t.running {
			f.running, f.delegated, f.began = true, f.delegated || t != root, min(cmp.Or(f.began, t.used), t.used)
		}
		if t != root {
			f.childEnded = max(f.childEnded, t.end.at)
		}
		for _, r := range t.requests {
			if r.ripe {
				f.requests = append(f.requests, r)
			}
		}
	}
	return all
}

// observe returns the top-level sessions in a stable order, and the asks that they show.
func (ts threads) observe(at session.Time) (all []session.Observation, open []*request) {
	families := ts.families()
	for _, id := range slices.Sorted(maps.Keys(ts)) {
		if f := families[ts[id]]; f != nil {
			slices.SortFunc(f.requests, func(a, b *request) int { return cmp.Or(cmp.Compare(a.ask.At, b.ask.At), cmp.Compare(a.id, b.id)) })
			ts[id].show(f, at)
			all, open = append(all, ts[id].observation(f)), append(open, f.requests...)
		}
	}
	return all, open
}

// show takes the status of t's family, which changed at the given time if it did.
func (t *thread) show(f *family, at session.Time) {
	status := session.Idle
	if len(f.requests) > 0 {
		status, at = session.Blocked, f.requests[0].ask.At
	} else if f.running {
		status = session.Working
	}
	if status == t.status {
		return
	}
	if t.status == "" || t.status == session.Idle {
		t.started = f.began
	}
	if at != 0 { // an ask that shows late may be older than the answer to another
		at = max(at, t.since)
	}
	t.status, t.since = status, at
}

func (t *thread) observation(f *family) session.Observation {
	id := session.Excerpt(t.id, session.TitleLength)
	says := session.Observation{
		SessionID: id, Source: session.SourceAgent, Holder: id, Status: t.status, At: t.since, Started: t.started, Background: f.delegated,
		Client: Name, Directory: session.Clean(t.directory), Title: session.Excerpt(title(t.title), session.TitleLength),
		Route: serviceFeedName, TakesReplies: true, TakesStops: true,
	}
	if t.status == session.Idle && t.end.outcome != "" {
		says.Ended, says.Outcome, says.ResetAt, says.LastWords = max(t.end.at, f.childEnded), t.end.outcome, t.end.resetAt, t.end.words
		// It goes on by itself to read what a subagent in the background has reported.
		says.Unsure = f.childEnded > t.end.at
	}
	for i, r := range f.requests {
		if i == 0 {
			says.Reason, says.Ask = r.ask.Kind, r.brief()
		}
		if r.answerable {
			says.Asks = append(says.Asks, r.ask)
		}
	}
	return says
}

// nextAsk returns when the next ask is due to show, or zero.
func (ts threads) nextAsk() (due session.Time) {
	for _, t := range ts {
		for _, r := range t.requests {
			if !r.ripe {
				due = min(cmp.Or(due, r.due()), r.due())
			}
		}
	}
	return due
}

// ripen lets the asks show that are due by a moment.
func (ts threads) ripen(by session.Time) {
	for _, t := range ts {
		for _, r := range t.requests {
			r.ripe = r.ripe || r.due() <= by
		}
	}
}

func (t *thread) rests() bool { return !t.running && len(t.requests) == 0 }

func (ts threads) resting() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(ts)), (*thread).rests)
}

// retire forgets the sessions at rest that no terminal shows. The service itself holds
// them for good, and does not say which of them a user has open.
func (ts threads) retire(s *screens) {
	families, busy := ts.families(), map[*thread]bool{}
	for _, t := range ts {
		busy[ts.root(t)] = busy[ts.root(t)] || !t.rests()
	}
	var idle []*thread
	for root, f := range families {
		// One whose subagent has just reported is about to go on.
		if !busy[root] && session.Now().Sub(max(root.end.at, f.childEnded)) >= askDelay {
			idle = append(idle, root)
		}
	}
	closed := s.closed(idle, slices.Collect(maps.Keys(families)))
	var gone []string
	for id, t := range ts {
		if root := ts.root(t); root == nil || slices.Contains(closed, root) {
			gone = append(gone, id)
		}
	}
	for _, id := range gone {
		delete(ts, id)
	}
}
