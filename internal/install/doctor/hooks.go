package doctor

import (
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/install/setup"
	"whowaits/internal/source/hook"
)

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
