//go:build linux

package replay

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/all"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// uncovered names the actions before which no signal shows the truth, by scenario.
// docs/agents.md has the same cells.
var uncovered = map[string][]string{
	// A dialog shows only in the pid file.
	"claude/plain-rename-exit/hooks": {"key: Down", "key: Enter (keep manual mode)"},
	// Gemini deleted these sessions' transcripts, which alone show a denial or a headless failure.
	"gemini/headless-error/hooks": {"its result"},
	"gemini/headless-error/all":   {"its result"},
	"gemini/tool-denied/hooks":    {"type: /quit"},
	"gemini/tool-denied/all":      {"type: /quit"},
}

func TestCapturedTimelines(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(agenttest.Captures(), "*", "hooks", "*.jsonl"))
	must(t, err)
	if len(paths) != 69 {
		t.Fatalf("found %d timelines", len(paths))
	}
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(filepath.Dir(path)))
		for _, mode := range []string{"all", "hooks"} {
			scenario := name + "/" + strings.TrimSuffix(filepath.Base(path), ".jsonl") + "/" + mode
			t.Run(scenario, func(t *testing.T) {
				t.Parallel()
				replay(t, name, path, mode == "all", uncovered[scenario])
			})
		}
	}
}

func agentIn(env agent.Env, name string) agent.Agent {
	all := all.Agents(env)
	return all[slices.IndexFunc(all, func(a agent.Agent) bool { return a.Name == name })]
}

func replay(t *testing.T, name, path string, allSources bool, skip []string) {
	t.Helper()
	// Processes are real, so fake time must lie after their start where a lock is
	// dated by it, and before it where an approved command is.
	start := session.Now().Add(-24 * time.Hour)
	if name == "codex" && allSources {
		start = session.Now().Add(24 * time.Hour)
	}
	events, shift := load(t, path, start)
	home := agenttest.NewHome(t)
	a := agentIn(home.Env(), name)
	hearDaemon(t, a, events)
	captured := agenttest.Home{T: t, Dir: filepath.Join(agenttest.Captures(), name)}
	end := events[len(events)-1].at.Add(time.Second)
	events = append(events, transcripts(t, agentIn(captured.Env(), name), events, shift)...)
	events = slices.DeleteFunc(events, func(e event) bool { return e.at > end })
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })

	synctest.Test(t, func(t *testing.T) {
		time.Sleep(start.Sub(session.Now()))
		s := newStage(t, home, a, allSources, shift)
		u := &user{stage: s, skip: skip}
		for _, e := range events {
			s.waitUntil(e.at)
			if e.kind == "action" {
				u.does(e.line.Get("action").Str)
			}
			s.play(e)
		}
		s.waitUntil(end.Add(time.Second))
		u.leaves()
	})
}

// user knows, from the actions alone, what the agent must be doing.
type user struct {
	*stage
	skip []string

	prompt    string // that began the latest turn; empty if the session has had none
	answered  bool   // the last action answered an ask
	cancelled bool
	left      bool // the user closed or killed the agent
	results   int  // turns that were left to finish
	acted     bool
}

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// expected returns what Now must show at the moment of an action, or "" if
// the action does not tell.
func (u *user) expected(action string) string {
	switch {
	case hasAny(action, "start:", "run:") || u.prompt == "" && !hasAny(action, "key:"):
		return ""
	case u.prompt == "":
		return "blocked dialog"
	case hasAny(action, "while streaming", "while tool runs", "kill -9") || action == "key: Escape" && hasAny(u.prompt, "[hang]"):
		return "working"
	case hasAny(action, "hook is told") && (u.answered || u.agent.Name == "codex" && u.allSources):
		return "" // nothing is being asked, or Codex hides its prompt while a hook runs
	case hasAny(action, "type:", "C-u", "terminal closed"):
		return u.atRest()
	case hasAny(u.prompt, "[ask]"):
		return "blocked question Which database should we use?"
	default:
		return "blocked permission"
	}
}

func (u *user) atRest() string {
	switch {
	case u.cancelled:
		return "idle"
	case hasAny(u.prompt, "[error]"):
		return "done error"
	default:
		return "done completed"
	}
}

func (u *user) does(action string) {
	u.T.Helper()
	u.read()
	if want := u.expected(action); want != "" {
		if got := u.shown(); slices.Contains(u.skip, action) {
			u.T.Logf("uncovered: %q before %q", got, action)
		} else if got != want {
			u.T.Errorf("before %q: shows %q, want %q", action, got, want)
		}
	}
	u.acted, u.answered = true, hasAny(action, "(approve)")
	switch {
	case hasAny(action, "start:"):
		u.killAll()
		u.prompt, u.left = "", false
	case hasAny(action, "/exit", "/quit", "terminal closed"):
		u.left = true
	case action == "kill -9":
		u.killAll()
		u.left = true
	case hasAny(action, "/clear", "/new", "/compact"):
		u.prompt = ""
		if hasAny(action, "/compact") && u.agent.Name == "codex" && u.allSources {
			u.results++ // Codex runs it as a turn, which fires none of our hooks
		}
	case hasAny(action, "type: /"):
	case hasAny(action, "type:", "run:"):
		u.prompt, u.cancelled = action, false
		if !hasAny(action, "[hang]") {
			u.results++
		}
	case hasAny(action, "Escape", "(No)") && !u.cancelled:
		u.cancelled = true
		if !hasAny(u.prompt, "[hang]") {
			u.results--
		}
	case u.answered && hasAny(u.prompt, "[slow]"):
		u.runCommand()
	}
	u.read()
}

// shown describes the row of the session that changed last.
func (u *user) shown() string {
	newest := u.hub.Recent(1, func(e *session.Transition) bool { return e.To != session.Gone })
	rows := u.hub.View().Rows
	i := slices.IndexFunc(rows, func(r *live.Row) bool { return len(newest) > 0 && r.ID == newest[0].SessionID })
	if i < 0 {
		return "nothing"
	}
	switch r := rows[i]; {
	case r.Status == session.Done:
		return fmt.Sprint("done ", r.Outcome)
	case r.Status != session.Blocked:
		return string(r.Status)
	case r.Reason == session.Dialog:
		return "blocked dialog"
	case r.Ask == nil || u.command != "" && r.Reason == session.Permission && !strings.HasSuffix(r.Ask.Summary, u.command):
		return fmt.Sprintf("blocked, but asking %+v", r.Ask)
	case r.Reason == session.Question && len(r.Ask.Options) == 2:
		return "blocked question " + r.Ask.Summary
	default:
		return fmt.Sprint("blocked ", r.Reason)
	}
}

// leaves checks how the scenario ended, and then that nothing outlives the processes.
func (u *user) leaves() {
	u.T.Helper()
	u.read()
	// A turn in Codex's daemon survives its terminal.
	survives := hasAny(u.prompt, "[hang]") && !u.left && !u.cancelled
	if got := u.shown(); hasAny(got, "working", "blocked") != survives && len(u.skip) == 0 {
		u.T.Errorf("ends %s", got)
	} else if u.prompt != "" && !u.left && !survives && !hasAny(u.prompt, "run:") && got != u.atRest() {
		u.T.Errorf("ends %q, want %q", got, u.atRest())
	}
	u.killAll()
	u.read()
	u.hub.Update("socket", nil)
	u.waitUntil(session.Now().Add(time.Second))
	if connected := u.hub.Connected(); len(connected) > 0 {
		u.T.Errorf("still connected: %v", connected)
	}

	var line []string
	results, last := 0, map[string]session.Status{}
	for _, e := range slices.Backward(u.hub.Recent(1000, func(*session.Transition) bool { return true })) {
		line = append(line, strings.TrimSpace(fmt.Sprint(e.To, " ", e.Outcome)))
		if e.To == last[e.SessionID] || e.PrevMS != nil && *e.PrevMS < 0 {
			u.T.Errorf("a repeat, or a negative duration: %+v", e)
		}
		last[e.SessionID] = e.To
		if e.To == session.Done {
			results++
		}
	}
	u.T.Log(strings.Join(line, " > "))
	if u.acted && results != u.results && !slices.Contains(u.skip, "its result") {
		u.T.Errorf("%d results for %d finished turns", results, u.results)
	}
}
