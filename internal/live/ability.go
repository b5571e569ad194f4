package live

import (
	"slices"

	"whowaits/internal/session"
)

// Able reports whether something can be done to r's session at present.
func (r *Row) Able(to session.Ability) bool { return slices.Contains(r.Can, to) }

// InTurn reports whether r's session works, or waits in mid-turn. A menu is no such wait.
func (r *Row) InTurn() bool {
	return r.Status == session.Working || r.Status == session.Blocked && r.Reason != session.Dialog
}

// addSteeringLocked completes e's new row with what can be done to it.
func (h *Hub) addSteeringLocked(e *entry, r *Row) {
	steering := h.Steering[r.Client]
	if e.reportsItself() {
		steering = Steering{} // whatever it calls itself, we cannot tell its input from a shell
	}
	r.Can, r.Queue, r.Held = e.abilities(r, steering), h.queues[e.id].items, h.queues[e.id].held
	r.WhyNot = e.whyNot(r, steering)
	r.Context = e.contextOf(h.contexts[e.id])
	if r.Status == session.Working && !e.reportsItself() { // a long job may well be silent
		r.Hint = h.hintLocked(e)
	}
}

// abilities returns what can be done to e, whose row is r.
func (e *entry) abilities(r *Row, steering Steering) (can []session.Ability) {
	if !e.connected {
		return nil
	}
	replier, replies := e.sourceThat(takesReplies)
	_, stops := e.sourceThat(takesStops)
	_, hosted := e.hosted()
	pane := r.Terminal.Kind == session.Tmux && r.Terminal.Socket != "" && r.PID != 0 || r.Terminal.Kind == session.Herdr && e.pane != ""
	typeable := pane && steering.Typeable
	running := r.InTurn()
	if replier.Source == session.SourceHook && replier.Running() && !running {
		replies = false // the turn ended with no hook, as at Esc, so none waits
	}
	for _, a := range []struct {
		session.Ability
		works bool
	}{
		{session.CanAnswer, len(r.Asks) > 0},
		{session.CanReply, replies || typeable},
		{session.CanStop, running && (stops || typeable)},
		{session.CanClose, hosted || pane && r.Terminal.Ours},
		{session.CanScreen, pane},
		{session.CanFocus, pane},
	} {
		if a.works {
			can = append(can, a.Ability)
		}
	}
	return can
}

// Steering is what the hub knows of the ways to act on one agent.
type Steering struct {
	Typeable bool // we can read its input on a screen
	// These say what its hooks can carry, and that they are a plugin.
	HookAnswers, HookStops, HookWaits, Plugin bool
	HidesPrompt                               bool // its hooks carry answers only if the user opts in
}

func takesReplies(o session.Observation) bool { return o.TakesReplies }
func takesStops(o session.Observation) bool   { return o.TakesStops }

// sourceThat returns the strongest of e's sources that does something.
func (e *entry) sourceThat(does func(session.Observation) bool) (session.Observation, bool) {
	all := e.evidence().observations
	if i := slices.IndexFunc(all, does); i >= 0 && e.connected {
		return all[i], true
	}
	return session.Observation{}, false
}

// Replier returns the source that takes text for a session.
func (h *Hub) Replier(id string) (session.Observation, bool) { return h.sourceThat(id, takesReplies) }

// Stopper returns the source that can end a session's turn.
func (h *Hub) Stopper(id string) (session.Observation, bool) { return h.sourceThat(id, takesStops) }

func (h *Hub) sourceThat(id string, does func(session.Observation) bool) (session.Observation, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e := h.entries[id]; e != nil {
		return e.sourceThat(does)
	}
	return session.Observation{}, false
}

type queueState struct {
	items []string
	held  int
}

// SetQueue has a session's row show the ids of the prompts that are stored for it, and how many of them are held.
func (h *Hub) SetQueue(id string, items []string, held int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queues[id] = queueState{slices.Clone(items), held}
	if len(items) == 0 {
		delete(h.queues, id)
	}
	if e := h.entries[id]; e != nil && !h.closed {
		h.showLocked(e)
		h.publishLocked()
	}
}
