package doctor

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/history/store"
	"whowaits/internal/install/setup"
	"whowaits/internal/source/hook"
)

// recentSessions is how many of an agent's sessions have their folders' settings read.
const recentSessions = 50

// inspectHooks reads the user's settings, and then those of the projects in which an agent is likely to run.
func (d Doctor) inspectHooks(ctx context.Context, a agent.Agent) setup.Finding {
	found := setup.Inspect(a, d.Env.Data)
	if found.State != setup.Installed || a.Folder != "" || len(a.Hooks.ProjectFiles) == 0 {
		return found
	}
	for _, folder := range d.projectsOf(ctx, a) {
		if off := setup.InspectProject(a, folder); off.State == setup.SwitchedOff {
			return off
		}
	}
	return found
}

// projectsOf returns the folders of an agent's latest sessions or, with no daemon, the current one.
func (d Doctor) projectsOf(ctx context.Context, a agent.Agent) (folders []string) {
	if d.History == nil {
		if here, err := os.Getwd(); err == nil {
			return []string{here}
		}
		return nil
	}
	page, _ := d.History.List(ctx, store.ListFilter{Client: &a.Name, Limit: recentSessions}) // the database has a check of its own
	for _, s := range page.Sessions {
		if filepath.IsAbs(s.Directory) && !slices.Contains(folders, s.Directory) {
			folders = append(folders, s.Directory)
		}
	}
	return folders
}

// checkHookCalls has a check if the last call of an agent's hooks, in any of its folders, failed.
func (d Doctor) checkHookCalls(a agent.Agent) []Check {
	failure, failed := hook.LastFailure(d.Env.Data, hook.Spare(d.Env.Home, d.Env.Data), a.Name)
	if !failed {
		return nil
	}
	when := time.UnixMilli(int64(failure.At)).Format("2006-01-02 15:04:05 MST")
	check := Check{
		Name: "Last hook call", State: Broken, Detail: "failed at " + when + ": " + failure.Error,
		Fix: "this goes once a call succeeds; until then, a session's status may be out of date",
	}
	if failure.Spared {
		check.State = Attention
		check.Detail = "could not write to the data folder at " + when + ": " + failure.Error + ". Status and asks still show, but take no answers"
		check.Fix = "none, if " + a.Label + " runs in a sandbox; else let this user write to " + d.Env.Data
	}
	return []Check{check}
}

// checkStatusLine says whether an agent's status line passes on its usage windows. That is the user's choice, so no fault if not.
func (d Doctor) checkStatusLine(a agent.Agent) Check {
	found := setup.InspectLine(a, d.Env.Data)
	check := Check{Name: "Status line", State: Attention, Detail: found.Detail, Fix: found.Fix}
	switch {
	case found.State == setup.Installed:
		check.State = OK
	case found.State == setup.NotInstalled, found.State == setup.Unreadable, a.Folder != "" && setup.ForOtherData(a, d.Env.Data):
		check.State = Absent // the check of the hooks tells of the latter two
	}
	return check
}
