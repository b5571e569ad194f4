package live

import (
	"slices"

	"whowaits/internal/session"
)

const (
	noPane   = "It runs in no tmux or Herdr pane that whowaits can reach."
	useAPane = " Run it in one, or start it from whowaits."
	restart  = " A running session may need a restart."
)

// whyNot returns the reason and the remedy for each thing that a user may want to do to r now, and cannot.
func (e *entry) whyNot(r *Row, agent Steering) map[session.Ability]string {
	if !e.connected {
		return nil
	}
	all, hooked := map[session.Ability]string{}, e.hooked(agent)
	if _, offered := e.offers(); r.Status == session.Blocked && !offered {
		all[session.CanAnswer] = e.whyNoAnswer(r, agent, hooked)
		if e.mayBeApproved() {
			all[session.CanAnswer] += " It may have been approved in the terminal already, which shows only when the tool ends."
		}
	}
	if !r.Able(session.CanReply) {
		all[session.CanReply] = whyNoReply(agent, hooked)
	}
	if r.Status == session.Working && !r.Able(session.CanStop) {
		all[session.CanStop] = whyNoStop(agent, hooked)
	}
	if len(all) == 0 {
		return nil // as it comes back from another machine
	}
	return all
}

// hooked reports whether e's process runs our hooks or our plugin.
func (e *entry) hooked(agent Steering) bool {
	return slices.ContainsFunc(e.evidence().observations, func(o session.Observation) bool {
		return o.Source == session.SourceHook || agent.Plugin && o.Source == session.SourceAgent
	})
}

func (e *entry) whyNoAnswer(r *Row, agent Steering, hooked bool) string {
	_, hasChannel := e.sourceThat(func(o session.Observation) bool { return o.TakesReplies && o.Source != session.SourceHerdr })
	switch carried := agent.HookAnswers && r.Reason != session.Dialog && !hasChannel; {
	case carried && agent.HidesPrompt:
		return "To answer such asks here, and no longer in the terminal, run `whowaits setup " + r.Client + " --hide-prompt`."
	case carried && !hooked:
		return "To answer such asks here, run `whowaits setup`." + restart
	case r.Able(session.CanScreen):
		return "This can be answered only in the agent's terminal, or with the keys of Screen."
	case e.reportsItself():
		return "This can be answered only in the agent's terminal. In tmux, Screen would show it here."
	default:
		return "This can be answered only in the agent's terminal. In tmux or Herdr, Screen would show it here."
	}
}

func whyNoReply(agent Steering, hooked bool) string {
	switch {
	case !agent.Typeable:
		return "whowaits has no way to send text to this agent."
	case agent.HookWaits && hooked:
		return noPane + " In away mode (`whowaits away on`), a turn that completes from then on waits for your reply."
	case agent.HookWaits:
		return noPane + " After `whowaits setup` and `whowaits away on`, a turn that completes waits for your reply."
	default:
		return noPane + useAPane
	}
}

func whyNoStop(agent Steering, hooked bool) string {
	switch {
	case !agent.Typeable:
		return "whowaits has no way to stop this agent."
	case agent.HookStops && !hooked:
		return noPane + " To stop such sessions here, run `whowaits setup`." + restart
	default:
		return noPane + useAPane
	}
}
