// Package doctor reports what was found of each agent, which of its sources
// work, and what to do about the others. It changes nothing.
package doctor

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whowaits/internal/agent"
	"whowaits/internal/control/host"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/store"
	"whowaits/internal/install/setup"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

// hooksName is the feedName of the feed that takes an agent's hook calls.
const hooksName = "Hooks"

// Doctor examines the sources of one user.
type Doctor struct {
	Env     agent.Env
	Sources []agent.Agent
	// Transcripts is a running index's Health. Nil means that there is no daemon:
	// transcripts are then only counted, and feeds are not asked.
	Transcripts func(context.Context) ([]ingest.Health, error)
	// Hosted, if set, returns the agents that can be hosted.
	Hosted func() []host.Agent
	// Database, if set, reports on a shared database.
	Database func() Source
	// History, if set, is asked what the settings hide.
	History *store.Store
	// Live, if set with History, returns the sessions that run.
	Live func() live.View
}

// Examine returns a report with one Source for each of d's, in their order, then the user's own agents, the Database,
// the hidden sessions if there are any, and the data folder if something is wrong with it.
func (d Doctor) Examine(ctx context.Context) (Report, error) {
	report := Report{Watching: d.watching(), Now: session.Now().Seconds(), Sources: []Source{}}
	transcripts, err := d.transcripts(ctx)
	if err != nil {
		return Report{}, err
	}
	for _, a := range d.Sources {
		report.Sources = append(report.Sources, d.examine(ctx, a, transcripts[a.Key()]))
	}
	if d.Hosted != nil {
		report.Sources = d.addHosting(report.Sources)
	}
	if d.Database != nil {
		report.Sources = append(report.Sources, d.Database())
	}
	if d.History != nil {
		if hidden := hiddenSessions(ctx, d.History); len(hidden.Checks) > 0 {
			report.Sources = append(report.Sources, hidden)
		}
	}
	if folder := dataFolder(datadir.Dir(d.Env.Data)); len(folder.Checks) > 0 {
		report.Sources = append(report.Sources, folder)
	}
	return report, nil
}

func (d Doctor) watching() bool { return d.Transcripts != nil }

func (d Doctor) examine(ctx context.Context, a agent.Agent, transcripts ingest.Health) Source {
	s := Source{Name: a.Key(), Label: a.Label, Home: a.Home, Checks: []Check{}, Skipped: []Skip{}, MoreSkipped: transcripts.MoreProblems}
	if a.Folder != "" {
		s.Label, s.Home, s.Found = a.Label+", further folder", a.Folder, true
	}
	if a.Away() {
		s.Checks = append(s.Checks, Check{
			Name: "Folder", State: Attention, Detail: a.Folder + " is missing, empty or closed to this user; what was read from it is kept",
			Fix: "mount it, and it is read again; or correct agent_folders",
		})
		return s
	}
	program := setup.Locate(a.Name, d.Env.Getenv)
	if a.Hooks != nil && a.Folder == "" {
		s.Program = program
	}
	if len(transcripts.Locations) > 0 {
		s.Checks = append(s.Checks, checkTranscripts(transcripts))
		s.Checks = append(s.Checks, d.checkDrift(ctx, a, transcripts.Newest, program)...)
	}
	if transcripts.MoreWatches != "" {
		s.Checks = append(s.Checks, Check{
			Name: "Watches", State: Attention, Fix: transcripts.MoreWatches,
			Detail: "the agents have more folders than whowaits may watch, so changes in the oldest show later",
		})
	}
	for _, problem := range transcripts.Problems {
		s.Skipped = append(s.Skipped, Skip(problem))
	}
	var calls Check
	for _, feed := range a.Feeds {
		if check := d.checkFeed(a, feed); a.Hooks != nil && check.Name == hooksName {
			calls = check
		} else {
			s.Checks = append(s.Checks, check)
		}
	}
	_, err := os.Stat(a.Home)
	s.Found = s.Found || s.Program != "" || !os.IsNotExist(err) || transcripts.Files+len(transcripts.Problems) > 0 ||
		slices.ContainsFunc(s.Checks, func(c Check) bool { return c.SpokeAt != 0 || c.State == Broken })
	if a.Hooks != nil {
		hooks := checkHooks(a, d.inspectHooks(ctx, a), calls, s.Found)
		if a.Folder != "" && setup.ForOtherData(a, d.Env.Data) {
			hooks.State, hooks.Fix = Absent, "if it is run on this machine with that folder, "+hooks.Fix
		}
		s.Checks, s.Found = append(s.Checks, hooks), s.Found || hooks.State != Absent
		if a.Hooks.StatusLine != nil && s.Found {
			s.Checks = append(s.Checks, d.checkStatusLine(a))
		}
		if a.Folder == "" {
			failure := d.checkHookCalls(a)
			s.Checks, s.Found = append(s.Checks, failure...), s.Found || len(failure) > 0
		}
	}
	return s
}

func (d Doctor) checkFeed(a agent.Agent, feed agent.Feed) Check {
	name := feedName(a, feed)
	if !d.watching() {
		return Check{Name: name, State: Unchecked, Detail: `needs "whowaits serve"`}
	}
	h := feed.Health()
	return Check{Name: name, State: cmp.Or(State(h.State), Unchecked), Detail: h.Detail, Fix: h.Fix, SpokeAt: h.Spoke.Seconds()}
}

// feedName shortens a name for use under its agent's: "codex locks" becomes "Locks".
func feedName(a agent.Agent, feed agent.Feed) string {
	name := strings.TrimSuffix(feed.Name(), a.InFolder())
	if first, rest, _ := strings.Cut(name, " "); rest != "" && strings.EqualFold(first, a.Name) {
		name = rest
	}
	initial, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(initial)) + name[size:]
}

// checkHooks joins what the agent's settings say with how the feed of its calls is doing.
func checkHooks(a agent.Agent, settings setup.Finding, calls Check, found bool) Check {
	check := Check{Name: hooksName, State: Attention, Detail: settings.Detail, Fix: settings.Fix, SpokeAt: calls.SpokeAt}
	if a.Hooks.Plugin != nil {
		check.Name = "Plugin"
	}
	switch {
	case calls.State == Broken:
		check.State, check.Detail, check.Fix = Broken, calls.Detail, calls.Fix
	case settings.State == setup.Installed:
		check.State = OK
	case settings.State == setup.Unreadable:
		check.State = Broken
	case settings.State == setup.NotInstalled && a.Folder != "":
		check.State, check.Fix = Absent, "if it is run on this machine with that folder, "+check.Fix
	case settings.State == setup.NotInstalled && !found:
		check.State, check.Fix = Absent, ""
	}
	return check
}
