package codex

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// activity is what a thread is doing. Of a thread and its subagents, the
// greatest speaks for all.
type activity int

const (
	unloaded activity = iota
	unfamiliar
	resting
	proposing // it rests, with a plan to approve
	failed
	working
	questioning
	awaitingApproval
)

func (a activity) waits() bool { return a >= questioning }

func activityOf(status gjson.Result) activity {
	switch status.Get("type").Str {
	case "notLoaded":
		return unloaded
	case "idle":
		return resting
	case "systemError":
		return failed
	case "active":
		doing := working
		for _, flag := range status.Get("activeFlags").ForEach {
			switch flag.Str {
			case "waitingOnApproval":
				doing = awaitingApproval
			case "waitingOnUserInput":
				doing = max(doing, questioning)
			}
		}
		return doing
	default:
		return unfamiliar
	}
}

// thread is one conversation that the daemon has loaded.
type thread struct {
	doing  activity
	loaded session.Time // zero if we did not see it
	used   bool         // it has a rollout, or has run a turn

	described        bool
	hidden           bool // Codex runs it for its own ends, such as to make up a title
	parent           string
	directory, title string
	nickname         string // a subagent's

	terminal terminal     // that loaded it; zero if that is unknown
	sought   bool         // the daemon has been asked for its terminal
	doubted  session.Time // when that terminal may last have gone to another thread

	subscribed bool       // by us, for its present wait
	refused    bool       // the daemon would not let us subscribe
	requests   []*request // that are open
	pending    pending

	// shown is what it and its subagents were last reported to be doing.
	shown activity
	// since dates shown, and started the latest turn. Each is zero if we did not see it.
	since, started session.Time
}

// describe takes the facts of a Thread object, but not its status.
func (t *thread) describe(doc gjson.Result) {
	subagent := doc.Get("source.subAgent")
	t.described = true
	t.parent = cmp.Or(doc.Get("parentThreadId").Str, subagent.Get("thread_spawn.parent_thread_id").Str)
	t.hidden = doc.Get("ephemeral").Bool() || t.parent == "" && subagent.Exists()
	t.directory = session.Clean(doc.Get("cwd").Str)
	t.title = session.Excerpt(doc.Get("name").Str, session.TitleLength)
	t.nickname = session.Excerpt(cmp.Or(doc.Get("agentNickname").Str, doc.Get("agentRole").Str), session.TitleLength)
	t.pending.rollout = doc.Get("path").Str
	if _, err := os.Stat(t.pending.rollout); err == nil {
		t.used = true
	}
}

// threads are all that the daemon has loaded, by id.
type threads map[string]*thread

// set notes what a thread is doing. It returns the thread, unless that is unloaded.
func (ts threads) set(id string, doing activity, at session.Time) *thread {
	t := ts[id]
	if t != nil && !doing.waits() {
		t.settle(func(*request) bool { return true })
		t.refused = false
	}
	if doing == unloaded || id == "" {
		delete(ts, id)
		return nil
	}
	if t == nil {
		t = &thread{loaded: at}
		ts[id] = t
	}
	t.doing = doing
	return t
}

// root returns the top-level thread that t works for, or nil if that is not loaded.
func (ts threads) root(t *thread) *thread {
	for range len(ts) { // a loop of parents has no root
		if t == nil || t.parent == "" {
			return t
		}
		t = ts[t.parent]
	}
	return nil
}

// busy reports whether any thread is at work.
func (ts threads) busy() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(ts)), func(t *thread) bool { return t.doing == working })
}

// observe reports the top-level threads, in a stable order. It dates what has
// changed since its last call at the given time, which may be zero.
func (ts threads) observe(at session.Time) []session.Observation {
	delegated := map[*thread]activity{}
	for _, t := range ts {
		if t.parent != "" && !t.hidden && t.doing >= working {
			root := ts.root(t)
			delegated[root] = max(delegated[root], t.doing)
		}
	}
	var all []session.Observation
	for _, id := range slices.Sorted(maps.Keys(ts)) {
		t := ts[id]
		if !t.described || t.hidden || t.parent != "" {
			continue
		}
		t.pending.update()
		doing := max(t.doing, delegated[t])
		if t.proposal() != nil {
			doing = max(doing, proposing)
		}
		t.show(doing, at)
		says := t.observation(session.Excerpt(id, session.TitleLength))
		says.Background, says.Terminal = delegated[t] >= working, ts.pane(t)
		if says.Terminal.Kind != "" {
			says.PaneDoubted = t.doubted
		}
		if t.shown.waits() {
			says.Asks = ts.asks(t)
		}
		all = append(all, says)
	}
	return all
}

func (t *thread) show(doing activity, at session.Time) {
	if doing == t.shown {
		return
	}
	if doing >= failed && t.shown < working {
		t.started = at
	}
	t.shown, t.since, t.used = doing, at, t.used || doing >= failed
}

func (t *thread) observation(id string) session.Observation {
	says := session.Observation{
		SessionID: id, Tentative: !t.used, Source: session.SourceAgent, Holder: id, HeldSince: t.loaded,
		At: t.since, Client: Name, Directory: t.directory, Title: t.title,
		Route: socketFeedName, TakesReplies: true, TakesStops: true,
	}
	switch t.shown {
	case resting:
		// A cancelled turn ends this way too, so the outcome is left to the transcript.
		says.Status = session.Idle
	case proposing:
		says.Status, says.Reason, says.Started = session.Blocked, session.Permission, t.started
		says.At, says.Asks = cmp.Or(t.since, t.pending.plan.At), []session.Ask{*t.pending.plan}
	case failed:
		// Only the transcript can tell a rate limit from another error.
		says.Status, says.Outcome, says.Unsure = session.Idle, session.Failed, true
		says.Started, says.Ended = t.started, t.since
	case working:
		// The transcript makes a wait of an aside.
		says.Status, says.Started = session.Working, t.started
		for _, q := range t.pending.asides {
			says.Asks = append(says.Asks, q.ask)
		}
	case questioning:
		says.Status, says.Reason, says.Started = session.Blocked, session.Question, t.started
	case awaitingApproval:
		says.Status, says.Reason, says.Started = session.Blocked, session.Permission, t.started
	default:
		says.Status = session.Unknown
	}
	return says
}
